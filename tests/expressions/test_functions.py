from fractions import Fraction as F

import sympy

from k29.arithmetic.enclosure import Enclosure
from k29.errors import InputError
from k29.expressions.formula import Formula
from k29.expressions.functions import as_real_function
from tests.support.assertions import get_ends, raises_with_message


def test_as_real_function_accepts_every_source_type():
    t = sympy.Symbol("t")
    for source in "t^2 - 1", Formula("s*s - 1"), t**2 - 1, lambda t: t * t - 1:
        function = as_real_function(source)
        assert (function(F(1, 3)), type(function(F(1, 3)))) == (F(-8, 9), F)
        assert get_ends(function(Enclosure.between(2, 3))) == (3, 8)
        assert as_real_function(function) is function
    assert as_real_function("a * t", {"a": F(5)})(F(2)) == as_real_function("10")(F(2)) == 10


def test_as_real_function_invalid_source_is_refused():
    with raises_with_message(InputError, "3 is not a function or a formula"):
        as_real_function(3)
    with raises_with_message(InputError, "'b + a + c' must have one variable, but has a, b"):
        as_real_function("b + a + c", {"c": F(1)})

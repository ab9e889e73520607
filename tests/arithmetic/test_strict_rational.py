import math
import operator
from fractions import Fraction as F

import numpy as np
import pytest

from k29.arithmetic.derivatives import maximum, minimum
from k29.arithmetic.elementary import cos, cosh, exp, log, power, sin, sinh, sqrt, tanh
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.strict_rational import StrictRational
from k29.expressions.formula import Formula
from tests.support.assertions import get_ends, raises_with_message

T = StrictRational(F(-2, 3))


@pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "mod"])
def test_strict_rational_arithmetic_is_exact_and_strict(name):
    operation = getattr(operator, name)
    for other in 0.1, np.float64(0.1), 3, F(1, 7), StrictRational(F(5)):
        results = operation(T, other), operation(other, T)
        assert results == (operation(F(T), F(other)), operation(F(other), F(T)))
        assert set(map(type, results)) == {int if name == "floordiv" else StrictRational}


def test_strict_rational_exact_function_results_are_strict():
    zero, one = StrictRational(F(0)), StrictRational(F(1))
    results = [+T, -T, abs(T), T**2, T**-1.0, 0.5 ** StrictRational(F(2)), sqrt(T * T), log(one)]
    results += [function(zero) for function in (exp, cos, cosh, sin, sinh, tanh)]
    results += [power(T, 2), power(2, one), power(zero, 0.3), maximum(T, 1), minimum(-1, T)]
    results += [Formula("2 * t")({"t": one}), exp(x=zero), F(1, 2) ** one, round(T, 1)]
    assert results[:8] == [F(-2, 3), F(2, 3), F(2, 3), F(4, 9), F(-3, 2), F(1, 4), F(2, 3), 0]
    assert results[8:] == [1, 1, 1, 0, 0, 0, F(4, 9), 2, 0, 1, -1, 2, 1, F(1, 2), F(-7, 10)]
    assert set(map(type, results)) == {StrictRational}


def test_strict_rational_float_conversion_raises():
    for convert in float, complex, math.exp:
        with raises_with_message(TypeError, "an exact argument cannot be converted to float"):
            convert(T)
    with raises_with_message(
        TypeError, "** takes an integer exponent; otherwise use k29.sqrt or k29.power"
    ):
        StrictRational(F(2)) ** 0.5


def test_strict_rational_other_operations_match_fraction():
    assert ({F(-2, 3): "found"}[T], math.floor(T), T < -0.5) == ("found", -1, True)
    assert get_ends(StrictRational(F(2)) * Enclosure.between(1, 2)) == (2, 4)
    assert list(T * np.array([3, 0.75])) == [-2, F(-1, 2)]
    assert (math.ceil(T), math.trunc(T), int(T), round(T), bool(T * 0)) == (0, 0, 0, -1, False)
    assert divmod(T, 0.5) == divmod(F(-2, 3), F(1, 2))
    assert (f"{T:.2f}", str(T), T.numerator, T.denominator) == ("-0.67", "-2/3", -2, 3)


@pytest.mark.parametrize("name", ["lt", "le", "eq", "ne", "ge", "gt"])
def test_strict_rational_comparison_matches_fraction(name):
    compare = getattr(operator, name)
    for other in -1, F(-2, 3), -2 / 3, T, Enclosure.between(0, 1):
        assert compare(T, other) is compare(T.value, other if other is not T else T.value)
        assert compare(other, T) is compare(other if other is not T else T.value, T.value)

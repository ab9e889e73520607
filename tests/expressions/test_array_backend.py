from fractions import Fraction

import pytest

from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.enclosure import Enclosure
from k29.expressions.array_backend import ARRAY_OPERATIONS
from k29.expressions.formula import Formula


def evaluate_on_array(text, x):
    return Formula(text).evaluate({"x": IntervalArray.from_reals([x])}, ARRAY_OPERATIONS)


@pytest.mark.parametrize(
    ("text", "x"),
    [
        ("min(2, x)^-3 + max(x, 0.1)^1.5 - E^x*x^0.3/pi + abs(-x)*cosh(2) + x^0", "3/7"),
        ("x^x + x^(-1/3) + x^(4/3) + x^sqrt(2) + 2^x", "3/7"),
        ("x^3 + x^-2", "-3/7"),
        ("x^0.3 + x^0.5 + x^(7/3)", "0"),
    ],
)
def test_array_backend_contains_scalar_value(text, x):
    expected, actual = Formula(text)({"x": x}, 256), evaluate_on_array(text, Fraction(x))[0]
    assert actual.lo <= expected <= actual.hi <= actual.lo + Fraction(1, 2**90)


@pytest.mark.parametrize(("text", "x"), [("x^(-1/3)", 0), ("x^0.3", -1), ("x^(2^64 + 1)", -1)])
def test_array_backend_undefined_or_huge_power_is_unbounded(text, x):
    assert not evaluate_on_array(text, x).is_bounded().any()


def test_array_backend_largest_integer_exponent_admits_negative_base():
    assert 1 in evaluate_on_array("x^(2^64)", -1)[0]
    assert not evaluate_on_array("x^-(2^64 + 1)", -1).is_bounded().any()


def test_array_backend_half_integer_power_of_wide_ball_is_bounded():
    assert 2 in evaluate_on_array("x^(1/2)", Enclosure.between(1, 9))[0]

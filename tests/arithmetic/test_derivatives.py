from fractions import Fraction as F

import pytest
from hypothesis import given

from k29.arithmetic.derivatives import (
    DualInterval,
    enclose_hull,
    get_slope,
    maximum,
    minimum,
    strip_slope,
)
from k29.arithmetic.elementary import cos, cosh, exp, log, power, sin, sinh, sqrt, tanh
from k29.arithmetic.enclosure import Enclosure, enclose, get_lower, get_upper, may_be_equal
from k29.errors import Indeterminate, InputError
from tests.support.arb import width
from tests.support.assertions import get_ends, raises_with_message
from tests.support.numbers import enclosures, precisions, rationals

between = Enclosure.between
FUNCTIONS = [
    *(exp, cos, sin, cosh, sinh, tanh, abs),
    lambda t: log(1 + t * t),
    lambda t: sqrt(exp(t)),
    lambda t: power(1 + t**2, t),
    lambda t: (2 - t) * (t - 3) * t + 1,
    lambda t: -(t**3) / 3 + t**1 - t**0,
    lambda t: t / (1 + t**2) + 3 / exp(t) + cosh(t) ** -2,
    lambda t: sqrt(2) * t - sqrt(3) / exp(t) + (sqrt(5) - t / sqrt(7)) + (sqrt(2) + t),
    lambda t: maximum(t * t, 1 - t) + minimum(3 * t, F(1, 3)),
]


@given(rationals(2), rationals(1).filter(bool), precisions)
def test_dual_interval_contains_values_and_secants(a, step, precision):
    a, b = sorted([a, a + step])
    for function in FUNCTIONS:
        try:
            dual = function(DualInterval.create_variable(a, b, precision))
        except Indeterminate:
            continue
        f_a, f_b = function(enclose(a, 200)), function(enclose(b, 200))
        assert may_be_equal(dual, f_a)
        assert may_be_equal(dual, f_b)
        assert may_be_equal(dual.slope, (f_b - f_a) / (b - a))


@pytest.mark.parametrize("function", FUNCTIONS)
def test_dual_interval_point_slope_is_derivative(function):
    step = F(1, 2**40)
    for t in F(-5, 4), F(3, 4):
        dual = function(DualInterval.create_variable(t, t, 128))
        secant = (function(t + step) - function(t - step)) / (2 * step)
        assert abs(secant - dual.slope) < F(1, 2**70)
        assert may_be_equal(dual, function(t))
        assert width(dual) < F(1, 2**115)


def test_dual_interval_kink_contains_both_slopes():
    t = DualInterval.create_variable(F(-1), F(2), 30)
    assert (get_ends(abs(t)), get_ends(abs(t).slope)) == ((0, 2), (-1, 1))
    for corner in maximum(3 * t, 1), maximum(1, 3 * t):
        assert (get_ends(corner), get_ends(corner.slope), corner.slope.precision) == (
            (1, 6),
            (0, 3),
            30,
        )
    assert get_slope(maximum(t, 5)) == 0
    with pytest.raises(Indeterminate):
        sqrt(abs(t))


def test_enclose_higher_precision_keeps_slope():
    t = enclose(3 * DualInterval.create_variable(F(0), F(1), 30), 60)
    assert (t.precision, get_slope(t)) == (60, 3)
    assert (type(strip_slope(t)), strip_slope(2), get_slope(between(0, 1))) == (Enclosure, 2, 0)


@given(enclosures(rationals(2)), enclosures(rationals(2)))
def test_maximum_minimum_hull_contain_results(first, second):
    (a, _), (b, _) = first, second
    for function, builtin_function in (maximum, max), (minimum, min):
        assert get_ends(function(a, b)) == (
            builtin_function(a.lo, b.lo),
            builtin_function(a.hi, b.hi),
        )
    assert get_ends(enclose_hull(a, b, 200)) == (min(a.lo, b.lo), max(a.hi, b.hi))


def test_maximum_is_exact_only_for_exact_operands():
    values = [maximum(1, 2), maximum(0.1, 0), minimum(F(1, 3), 1), minimum(2, "1/2")]
    assert (values, set(map(type, values))) == ([2, F(0.1), F(1, 3), F(1, 2)], {F})
    for value in maximum(between(0, 1), 3), maximum(3, between(0, 1)):
        assert (type(value), get_lower(value), get_upper(value)) == (Enclosure, 3, 3)
    assert type(maximum(between(0, 2), 1)) is Enclosure
    with raises_with_message(InputError, "nan is not a finite number"):
        maximum(float("nan"), 1)


def test_dual_interval_containing_zero_is_valid_dividend():
    half = DualInterval.create_variable(F(-1), F(1), 64) / 2
    assert (get_ends(half), get_ends(half.slope)) == ((-0.5, 0.5), (0.5, 0.5))


def test_maximum_returns_larger_enclosure_unchanged():
    larger = between(2, 3, 10)
    assert maximum(larger, between(0, 1, 99)) is larger


def test_dual_interval_division_works_at_larger_precision():
    quotient = DualInterval.create_variable(F(1), F(1), 128) / between(3, 3, 10)
    assert F(1, 3) in quotient
    assert max(width(quotient), width(quotient.slope)) < F(1, 2**125)

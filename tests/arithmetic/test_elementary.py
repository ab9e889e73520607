"""The public elementary functions contain Arb's values, and are as tight as documented."""

import math
from fractions import Fraction as F

import pytest
from flint import arb
from hypothesis import given
from mpmath import iv

from k29.arithmetic.derivatives import DualInterval
from k29.arithmetic.elementary import cos, cosh, exp, log, pi, power, sin, sinh, sqrt, tanh
from k29.arithmetic.enclosure import Enclosure, enclose, get_magnitude
from k29.errors import Indeterminate, InputError
from tests.support.arb import compute_reference, contains, to_arb, width
from tests.support.assertions import get_ends, raises_with_message
from tests.support.numbers import enclosures, precisions, rationals, wide_range_rationals

between = Enclosure.between
TOTAL_FUNCTIONS, POSITIVE_DOMAIN_FUNCTIONS = [exp, cosh, sinh, tanh, cos, sin], [log, sqrt]


def list_arguments(function):
    points = [F(1, 2**30), F(1, 16), F(5, 16), F(7, 8), F(3, 2), F(3), F(44), F(1001)]
    return points if function in POSITIVE_DOMAIN_FUNCTIONS else points + [-x for x in points]


@given(enclosures(rationals(3) | rationals(40)))
def test_elementary_functions_contain_arb_value(argument):
    x, points = argument
    for function in TOTAL_FUNCTIONS:
        value = function(x)
        assert value.precision == x.precision
        assert all(contains(value, compute_reference(function, t)) for t in points), function


@given(enclosures((rationals(3) | wide_range_rationals).map(lambda x: abs(x) or F(1))))
def test_log_and_sqrt_contain_arb_value(argument):
    x, points = argument
    for function in POSITIVE_DOMAIN_FUNCTIONS:
        assert function(x).precision == x.precision
        assert all(contains(function(x), compute_reference(function, t)) for t in points), function


@pytest.mark.parametrize("function", TOTAL_FUNCTIONS + POSITIVE_DOMAIN_FUNCTIONS)
def test_elementary_functions_at_powers_of_two_contain_arb_value(function):
    for precision in 2, 3, 10, 53, 128:
        for j in {*range(-3, 6), 22, precision // 2, precision, precision + 20, 2 * precision, 250}:
            for step in F(2) ** -j, -(F(2) ** -j):
                for x in (
                    [abs(step), abs(1 + step) or 2]
                    if function in POSITIVE_DOMAIN_FUNCTIONS
                    else [step]
                ):
                    assert contains(function(x, precision), compute_reference(function, x)), (
                        x,
                        precision,
                    )


def test_exp_contains_value_that_mpmath_excludes():
    x = F(1, 2**22)
    mpmath_result = Enclosure(iv.exp(iv.mpf(2) ** -22)._mpi_, iv.prec)
    assert mpmath_result.precision == 53
    assert not contains(mpmath_result, compute_reference(exp, x))
    assert contains(exp(x, 53), compute_reference(exp, x))


@pytest.mark.parametrize("precision", [2, 3, 10, 64, 200])
def test_pi_contains_arb_value(precision):
    assert contains(pi(precision), arb.pi())
    assert (width(pi(precision)), pi(precision).precision) == (F(4, 2**precision), precision)


@pytest.mark.parametrize("function", TOTAL_FUNCTIONS + POSITIVE_DOMAIN_FUNCTIONS)
def test_elementary_functions_meet_documented_width(function):
    """At a representable point: 2 units in the last place, and 8 for the hyperbolic functions."""
    units = 8 if function in (cosh, sinh, tanh) else 2
    for precision in 10, 64, 200:
        for x in list_arguments(function):
            value = function(x, precision)
            scale = (
                get_magnitude(value)
                if function in (exp, log, sqrt)
                else max(get_magnitude(value), 1)
            )
            assert width(value) <= units * scale * F(2, 2**precision), (x, precision)


def test_cos_sin_interval_contains_range():
    assert get_ends(cos(between(-9, 9))) == get_ends(sin(between(20, 25))) == (-1, 1)
    assert cos(between(-9, 9, 7)).precision == sin(between(-9, 9, 7)).precision == 7
    assert get_ends(sin(between(-1, 1))) == (-1, 1)
    assert cos(between(F(-1, 4), F(1, 4))).hi == sin(between(1, 2)).hi == 1
    assert cos(between(3, 4)).lo == -1
    assert contains(sin(between(-5, 0)), compute_reference(sin, -5))
    assert abs(cos(between(F(-1, 4), F(1, 4))).lo - F(31, 32)) < F(1, 2**120)
    assert abs(sin(between(F(-1, 4), F(1, 4))).hi - F(1, 4)) < F(1, 2**120)
    assert width(cos(between(1, 1 + F(1, 1000)))) < F(1, 1000)


def test_rational_results_are_exact():
    values = [exp(0), log(1), cos(0), sin(0.0), cosh(0), sinh(0), tanh(0), sqrt("9/4"), sqrt(0)]
    assert values == [1, 0, 1, 0, 1, 0, 0, F(3, 2), 0]
    assert {type(value) for value in values} == {F}
    zero, one = between(0, 0), between(1, 1)
    points = [
        exp(zero),
        log(one),
        cos(zero),
        sin(zero),
        sqrt(zero),
        sqrt(one * 2.25),
        sqrt(4 * one),
    ]
    assert list(map(get_ends, points)) == [(k, k) for k in (1, 0, 1, 0, 0, 1.5, 2)]
    assert all(isinstance(sqrt(x), Enclosure) for x in (F(4, 3), F(3, 4)))


@pytest.mark.parametrize("function", TOTAL_FUNCTIONS + POSITIVE_DOMAIN_FUNCTIONS)
def test_elementary_result_has_maximum_precision(function):
    x = enclose(F(2), 20)
    values = function(2), function(2, 9), function(x), function(x, 9), function(x, 200)
    assert [value.precision for value in values] == [128, 9, 20, 20, 200]
    with raises_with_message(InputError, "the precision must be at least 2 bits, not 0"):
        function(2, 0)


def test_elementary_functions_outside_domain_are_indeterminate():
    for x in 0, -1, between(0, 1):
        with raises_with_message(
            Indeterminate, "the logarithm of a number that may not be positive"
        ):
            log(x)
    for x in -4, between(-1, 1):
        with raises_with_message(Indeterminate, "the square root of a number that may be negative"):
            sqrt(x)
    with raises_with_message(InputError, "the precision must be at least 2 bits, not -30"):
        pi(-30)


@pytest.mark.parametrize("function", [cos, sin])
def test_circular_functions_contain_value_at_large_arguments(function):
    with pytest.raises(Indeterminate):
        function(-(2**64) - 1)
    for x in 16385, 10**9 + F(1, 3), -(2**64):
        assert contains(function(x), compute_reference(function, x))
        assert width(function(x)) < F(1, 2**90)
    with raises_with_message(Indeterminate, "an argument beyond 2^64 is too large for cos and sin"):
        function(2**64 + 1)


def test_exp_and_log_at_large_arguments():
    assert contains(exp(16384), compute_reference(exp, 16384))
    with raises_with_message(Indeterminate, "an argument beyond 16384 is too large for exp"):
        exp(16385)
    assert exp(-16384).lo > 0
    assert get_ends(exp(-16385)) == get_ends(exp(-(10**100))) == (0, exp(-16384).hi)
    assert 1 - F(1, 2**120) < tanh(10**9).lo < tanh(10**9).hi == 1
    assert tanh(-(10**9)).lo == -1


@given(enclosures(rationals(4).map(abs)), rationals(3), precisions)
def test_power_contains_arb_value(base, exponent, precision):
    x, points = base
    if x.lo > 0 or exponent > 0:
        for t in filter(None, points):
            expected = to_arb(t) ** to_arb(exponent)
            assert contains(power(x, exponent, precision), expected)
            assert contains(power(t, exponent, precision), expected)


def test_power_rational_result_is_exact():
    values = [power(-2, 3), power(2, -2.0), power("9/4", 1.5), power(4, -0.5), power(0, "1/3")]
    assert values == [-8, F(1, 4), F(27, 8), F(1, 2), 0]
    assert {type(value) for value in values} == {F}
    assert (power(0, 0), power(-1, 2**64), power(2, 2**15)) == (1, 1, 2**2**15)
    assert [type(power(2, 2**15)), type(power(2, 2**15 + 1))] == [F, Enclosure]


def test_power_result_has_maximum_precision():
    third = enclose(F(1, 3), 300)
    assert width(power(2, third)) < F(1, 2**295)
    assert width(power(2, F(1, 3), 300)) < F(1, 2**295)
    assert power(between(0, 2, 300), F(1, 3)).precision == 300
    assert [power(2, 0.5, 9).precision, power(3, 40000, 9).precision] == [9, 9]
    assert power(2, 0.3).precision == 128


def test_power_base_containing_zero_is_enclosed():
    value = power(between(0, 8), F(1, 3), 200)
    assert value.lo == 0
    assert 2 <= value.hi < 2 + F(1, 2**190)
    variable = DualInterval.create_variable(F(0), F(1), 64)
    for base, exponent in (variable, F(1, 3)), (between(0, 2), variable + 1):
        with raises_with_message(
            Indeterminate, "a power has no known derivative where its base may be zero"
        ):
            power(base, exponent)
    for base in 0, between(-1, 1):
        with raises_with_message(Indeterminate, "a negative power of a number that may be zero"):
            power(base, -1)
    for base, exponent in (0, F(-1, 3)), (-8, F(1, 3)), (0, between(0, 1)):
        with raises_with_message(Indeterminate, "the logarithm of …"):
            power(base, exponent)


def test_power_huge_exponent_is_enclosed_or_refused():
    assert contains(power(1 + F(1, 10**9), 10**9), (1 + to_arb("1e-9")) ** 10**9)
    assert get_ends(power(F(1, 2), 2**64)) == (0, F(1, 2**65536))
    with raises_with_message(Indeterminate, "a number beyond 2^65536 is too large to compute"):
        power(9, 9**9)
    with raises_with_message(Indeterminate, "an exponent beyond 2^64 is too large to compute"):
        power(1, -(2**64) - 1)


@pytest.mark.parametrize("exponent", [-30_000, 11_000, 30_000])
def test_log_beyond_exp_range_contains_value(exponent):
    value = F(7, 2) ** exponent
    assert contains(log(value), to_arb(value).log())
    assert width(log(value)) < F(1, 2**100)


def test_sqrt_small_negative_fraction_is_indeterminate():
    with raises_with_message(Indeterminate, "the square root of a number that may be negative"):
        sqrt(F(-1, 4))


def test_power_huge_negative_exponent_is_enclosed():
    assert [type(power(2, -(2**15))), type(power(2, -(2**15) - 1))] == [F, Enclosure]


def test_cos_interval_wider_than_pi_excludes_minus_one():
    assert -1 < cos(between(F(-7, 4), F(7, 4))).lo < math.cos(7 / 4)


def test_cos_wide_interval_beyond_largest_angle_is_unit_ball():
    assert get_ends(cos(between(2**70, 2**70 + F(9, 2)))) == (-1, 1)


@pytest.mark.parametrize("precision", [64, 128])
def test_sqrt_just_below_representable_number_has_it_as_upper_end(precision):
    spacing = F(2, 2**precision)
    assert get_ends(sqrt(1 + 2 * spacing, precision)) == (1, 1 + spacing)

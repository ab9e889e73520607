"""The error bounds of the series hold in their worst cases, and after a wrong estimate."""

import math
import random
from fractions import Fraction as F

import pytest
from flint import arb
from mpmath.libmp import from_int, from_rational

from k29.arithmetic import series
from k29.arithmetic.elementary import cos, exp, log, pi, sin, sqrt
from k29.arithmetic.enclosure import Enclosure, enclose, get_magnitude
from tests.support.arb import compute_reference, contains, to_arb, width

between = Enclosure.between


@pytest.mark.parametrize("function", [exp, cos, sin, log, sqrt])
def test_elementary_functions_without_guard_bits_contain_arb_value(function, monkeypatch):
    monkeypatch.setattr(series, "_GUARD_BITS", 0)
    for precision in 8, 11, 30:
        for k in range(1, 90):
            x = F(k, 32) if k % 2 else F(k, 1024)
            assert contains(function(x, precision), compute_reference(function, x)), (x, precision)


def test_reduced_series_error_bounds_distance_from_exp():
    for k in range(1, 200):
        terms, error, scale, halvings = series._compute_reduced_series(F(k, 7), 4)
        ball = Enclosure.from_fixed(sum(terms), error, scale, 64)
        assert contains(ball, compute_reference(exp, F(k, 7 << halvings)))


@pytest.mark.parametrize("cosine_sign", [-1, 1])
@pytest.mark.parametrize("sine_sign", [-1, 1])
def test_cos_sin_worst_case_series_error_still_contains_value(monkeypatch, cosine_sign, sine_sign):
    compute_series = series._compute_reduced_series

    def compute_perturbed_series(x, precision):
        terms, error, scale, halvings = compute_series(x, precision)
        offset = 1 << scale - 24
        terms[0] += cosine_sign * offset
        terms[1] += sine_sign * offset
        return terms, error + offset, scale, halvings

    monkeypatch.setattr(series, "_compute_reduced_series", compute_perturbed_series)
    for function in cos, sin:
        for x in (F(k, 5) for k in range(1, 40)):
            assert contains(function(x), compute_reference(function, x))
            assert contains(function(between(x, x + F(1, 4))), compute_reference(function, x))


def test_estimate_log_is_within_one_unit():
    exact_log = to_arb(F(1000, 3)).log() * 2**100
    assert abs(series.estimate_log(1000, 3, 100) - exact_log) < 1


@pytest.mark.parametrize("guess", [F(1), F(6, 5)])
def test_log_wrong_estimate_still_contains_value(guess, monkeypatch):
    monkeypatch.setattr(series, "mpf_log", lambda *_: from_rational(*guess.as_integer_ratio(), 20))
    assert contains(log(3), compute_reference(log, 3))
    assert F(1, 200) < width(log(3)) < F(1, 50)


def test_pi_wrong_estimate_still_contains_value(monkeypatch):
    for guess in 3, 4:
        monkeypatch.setattr(series, "mpf_pi", lambda _, guess=guess: from_int(guess))
        value = pi.__wrapped__(64)
        assert contains(value, arb.pi())
        assert abs(width(value) - 4 * get_magnitude(sin(guess))) < F(1, 2**50)
    for guess in 2, 5:
        monkeypatch.setattr(series, "mpf_pi", lambda _, guess=guess: from_int(guess))
        with pytest.raises(AssertionError):
            pi.__wrapped__(64)


def test_exp_below_range_contains_value_before_rounding():
    x = -16384 - F(1, 2**200)
    for precision in range(20, 70):
        top = series._enclose_exp_at(Enclosure(enclose(x, 300).ends, precision)).hi
        assert to_arb(top) > compute_reference(exp, x)


def test_reduced_series_error_covers_rounding_of_argument(monkeypatch):
    """With an exact series, only the argument's rounding is left, and exp magnifies it."""
    monkeypatch.setattr(
        series, "compute_taylor_terms", lambda x, scale: [math.exp(x / 2**scale) * 2**scale]
    )
    monkeypatch.setattr(series, "bound_taylor_error", lambda terms: 0)
    x = F(1, 16) - F(1, 2**30)
    (value,), error, scale, halvings = series._compute_reduced_series(x, 10)
    assert abs(math.exp(x / 2**halvings) * 2**scale - value) <= error


@pytest.mark.parametrize("halvings", [0, 1, 2])
def test_enclose_cos_sin_coarse_series_with_largest_error_contains_values(monkeypatch, halvings):
    """At a scale of a few bits, each rounding and each second-order term of the bound matters."""
    rng = random.Random(halvings)

    def compute_worst_series(x, precision):
        scale, error = rng.choice([1, 2, 3, 4, 6]), rng.choice([1, 1, 2, 7, 99]) if x else 0
        angle, terms = abs(x) / 2**halvings, []
        for value in math.cos(angle) * 2**scale, math.sin(angle) * 2**scale:
            terms.append(rng.choice([math.floor(value + error), math.ceil(value - error)]))
        return terms, error, scale, halvings

    monkeypatch.setattr(series, "_compute_reduced_series", compute_worst_series)
    monkeypatch.setattr(series, "_clamp_to_unit_ball", lambda x, precision: Enclosure(x.ends, 64))
    for _ in range(700):
        centre = F(rng.choice([0, rng.randrange(-400, 400)]), 64)
        radius = F(rng.randrange(1, rng.choice([2, 16, 128])), 64)
        results = series.enclose_cos_sin(between(centre - radius, centre + radius))
        for function, result in zip((math.cos, math.sin), results, strict=True):
            assert result.lo <= function(centre - radius) <= result.hi
            assert result.lo <= function(centre + radius) <= result.hi


def test_exp_at_point_sums_one_series(monkeypatch):
    calls, compute_terms = [], series.compute_taylor_terms
    monkeypatch.setattr(
        series, "compute_taylor_terms", lambda *xs: calls.append(xs) or compute_terms(*xs)
    )
    exp(3)
    assert len(calls) == 1


def test_exp_below_range_with_large_series_error_contains_value(monkeypatch):
    monkeypatch.setattr(series, "bound_taylor_error", lambda terms: terms[0] >> 40)
    assert to_arb(exp(-16384 - F(1, 2**100)).hi) > compute_reference(exp, -16384)


def derive_cos_sin_radius(value, other, error, distance, halvings, scale, rounding_error):
    """The bound in the docstring of `enclose_cos_sin`, in units and in exact arithmetic.

    Each integer that stands for a term of the bound may exceed that term by `rounding_error`.
    """
    for _ in range(halvings):
        error = 4 * error + F(2 * error**2, 2**scale) + rounding_error + 1
    distance += F(rounding_error, 2**scale)
    slope = abs(other) + error + (abs(value) + error) * distance / 2 + rounding_error
    return error + distance * slope + rounding_error


@pytest.mark.parametrize("halvings", [0, 1, 2, 3])
def test_enclose_cos_sin_radius_is_derived_bound_rounded_up(monkeypatch, halvings):
    rng, scale, balls = random.Random(halvings), 12, []
    monkeypatch.setattr(Enclosure, "from_fixed", lambda *ball: balls.append(ball[:2]))
    monkeypatch.setattr(series, "_clamp_to_unit_ball", lambda x, precision: x)
    for _ in range(200):
        angle, error = rng.uniform(0, 7), rng.randrange(1, rng.choice([3, 60, 999]))
        terms = [round(function(angle) * 2**scale) for function in (math.cos, math.sin)]
        reduced_series = terms, error, scale, halvings
        monkeypatch.setattr(series, "_compute_reduced_series", lambda *_, s=reduced_series: s)
        distance = F(rng.randrange(2 ** rng.choice([0, 10, 21])), 2**20)
        series.enclose_cos_sin(between(1 - distance, 1 + distance))
        for (value, radius), (other, _) in balls[-2:], balls[:-3:-1]:
            arguments = value, other, error, distance, halvings, scale
            assert derive_cos_sin_radius(*arguments, 0) <= radius
            assert radius <= derive_cos_sin_radius(*arguments, 1)


def test_reduced_series_halves_argument_until_it_is_below_one_sixteenth():
    for x in (F(k, 7) for k in range(1, 200)):
        *_, halvings = series._compute_reduced_series(x, 10)
        assert F(1, 32) <= x / 2**halvings <= F(1, 16)


def test_estimate_log_huge_ratio_is_within_one_unit():
    """The logarithm has 24 bits before the binary point, which the precision must include."""
    exponent = 2**24
    expected = exponent * arb(2).log() * 2**100
    assert abs(series.estimate_log((1 << exponent) + 1, 1, 100) - expected) < 2

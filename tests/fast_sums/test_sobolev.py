from fractions import Fraction
from random import Random

import pytest
from flint import arb
from hypothesis import given, settings

from k29.arithmetic.enclosure import approximate
from k29.fast_sums import sobolev
from k29.fast_sums.factory import create_python_sum
from k29.fast_sums.packing import COUNT_BITS, pack_fields
from k29.fast_sums.sobolev import create_fixed_factors
from k29.kernels import Sobolev
from tests.support import definitions
from tests.support.arb import to_arb, width
from tests.support.running_sums import (
    PRECISIONS,
    assert_contains,
    assert_estimates,
    create_filled_sum,
    draw_histories,
    generate_history,
)


@given(draw_histories(1, 4), PRECISIONS)
def test_terms_any_game_contains_specification(past, precision):
    assert_contains(
        create_python_sum(Sobolev(), len(past[0][0]), precision), definitions.sobolev, past
    )


@pytest.mark.parametrize("corner", [0, 1])
@pytest.mark.parametrize("r", [-1, 1])
@pytest.mark.parametrize("dimension", [4, 6])
def test_sobolev_sum_correlated_errors_contains_specification(corner, r, dimension):
    past = [((Fraction(corner),) * dimension, Fraction(r))] * 14
    assert_contains(create_python_sum(Sobolev(), dimension, 40), definitions.sobolev, past)


def test_sobolev_sum_error_bound_too_small_is_detected(monkeypatch):
    monkeypatch.setattr(sobolev, "get_term_error", lambda dimension: 1)
    with pytest.raises(AssertionError):
        assert_contains(
            create_python_sum(Sobolev(), 2, 112),
            definitions.sobolev,
            generate_history(["tied"] * 2, 30),
        )


@pytest.mark.parametrize("scale", [8, 9, 23, 112, 300])
def test_fixed_factors_any_scale_are_within_two_units(scale):
    random, one = Random(scale), 2**scale
    for s in 0, 1, one - 1, one, *(random.getrandbits(scale) for _ in range(100)):
        (u, v), t = create_fixed_factors(scale)(s), to_arb(Fraction(s, one))
        assert abs(u - t.cosh() * one) < 2
        assert abs(v - (1 - t).cosh() / arb(1).sinh() * one) < 2


def test_terms_width_grows_with_nonzero_residual_count():
    past = [
        (z, Fraction(i % 2, 64))
        for i, (z, _) in enumerate(generate_history(["smooth", "tied"], 40))
    ]
    total, diagonal = create_filled_sum(Sobolev(), past).at((Fraction(1, 2), Fraction(1, 2)))
    assert width(total) * 2**112 == 2 * 20 * 640
    assert 2 * 640 <= width(diagonal) * 2**112 <= 2 * 640 + 2
    assert total.precision == diagonal.precision == 112


def test_estimate_any_point_is_near_midpoint():
    running = create_filled_sum(Sobolev(), generate_history(["smooth", "tied", "rising"], 40))
    assert_estimates(running, (Fraction(1, 3), Fraction(1, 2)), units=16)


def test_estimate_under_eight_bits_is_none():
    assert create_python_sum(Sobolev(), 1, 7).section(()).estimate is None
    assert create_python_sum(Sobolev(), 1, 8).section(()).estimate(0)[0] == 0


@settings(max_examples=15)
@given(draw_histories(5, 9, 14), PRECISIONS)
def test_wide_sum_any_game_contains_defining_sum(past, precision):
    running = create_python_sum(Sobolev(), len(past[0][0]), precision)
    assert running.quadratic
    assert_contains(running, definitions.sobolev, past)


def test_wide_sum_hundred_coordinates_is_tight_and_has_estimates():
    past = generate_history(["smooth", "tied"] * 50, 6)
    running = create_filled_sum(Sobolev(), past)
    assert width(running.at(past[0][0])[0]) < 2**-70
    assert_estimates(running, past[1][0][1:], units=2**42)


@pytest.mark.parametrize("scale", [64, 112])
def test_fixed_factors_no_guard_bits_constants_are_accurate(scale, monkeypatch):
    """At 0 the exponential is exact, so v is the sum of the two constants."""
    monkeypatch.setattr(sobolev, "get_guard_bits", lambda scale: 0)
    assert abs(create_fixed_factors.__wrapped__(scale)(0)[1] - arb(1).coth() * 2**scale) < 3


def test_sobolev_sum_largest_weights_do_not_overflow_fields(monkeypatch):
    monkeypatch.setattr(
        sobolev, "pack_fields", lambda *arguments: pack_fields(*arguments) << COUNT_BITS
    )
    corner = (Fraction(1),) * 3
    total, diagonal = create_filled_sum(Sobolev(), [(corner, Fraction(1))]).at(corner)
    assert approximate(total / diagonal) == 2**COUNT_BITS


def test_sobolev_sum_tree_root_spans_all_keys():
    assert create_python_sum(Sobolev(), 2, 64).index.root.hi == 2**64

"""The polynomial kernel's fixed-point sum."""

from fractions import Fraction

import pytest
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.enclosure import get_lower, get_upper
from k29.fast_sums import wide_polynomial
from k29.fast_sums.wide_polynomial import WidePolynomialSum
from k29.kernels.defining_sum import compute_plain_terms
from tests.support.running_sums import (
    PRECISIONS,
    assert_estimates,
    draw_histories,
    generate_history,
)
from tests.support.sums import create_history


def assert_contains_exact_terms(past, degree, precision):
    *past, (z, _) = past
    running_sum = WidePolynomialSum(degree, len(z), precision)
    for point, r in past:
        running_sum.add(point, r)
    expected = compute_plain_terms(k29.Polynomial(degree).value, past, z, precision)
    for actual, value in zip(running_sum.at(z), expected, strict=True):
        assert get_lower(actual) <= value <= get_upper(actual)
        assert get_upper(actual) - get_lower(actual) <= Fraction(4 * len(past), 2**precision)
    return running_sum


@settings(max_examples=30)
@given(draw_histories(1, 4, 8), st.sampled_from([1, 2, 7, 64, 100]), PRECISIONS)
def test_terms_any_game_contains_exact_sum(past, degree, precision):
    assert_contains_exact_terms(past, degree, precision)


def test_terms_error_bound_too_small_is_detected(monkeypatch):
    monkeypatch.setattr(wide_polynomial, "get_term_error", lambda degree, dimension: 1000)
    with pytest.raises(AssertionError):
        assert_contains_exact_terms(generate_history(["tied", "equal"], 8), 100, 64)


def test_estimate_follows_terms():
    running_sum = assert_contains_exact_terms(generate_history(["tied", "smooth"], 8), 30, 112)
    assert_estimates(running_sum, (Fraction(1, 3),), units=16)


@pytest.mark.parametrize("shape", ["uniform", "ties"])
def test_find_safe_move_degree_100_has_small_exact_gain(shape):
    running_sum, past = WidePolynomialSum(100, 3, 112), []
    for index, x in enumerate(create_history(shape, 2, 8)[0]):
        p = running_sum.section(x).find_safe_move(Fraction(1, 2), Fraction(-1), 64)
        total, diagonal = compute_plain_terms(k29.Polynomial(100).value, past, (p, *x), 2)
        stake = total + diagonal * (Fraction(1, 2) - p)
        assert max(stake * (1 - p), -stake * p) <= Fraction(1, 2**64)
        past.append(((p, *x), index % 2 - p))
        running_sum.add(*past[-1])
    assert past[0][0][0] == Fraction(1, 2)

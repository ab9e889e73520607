"""The sums of the rational kernels, which must be exact."""

from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

from k29.fast_sums import fermi_sobolev
from k29.fast_sums.factory import create_python_sum
from k29.kernels import Constant, FermiSobolev, Indicator, Polynomial
from k29.kernels.defining_sum import compute_plain_terms
from tests.support import definitions
from tests.support.running_sums import (
    assert_contains,
    assert_estimates,
    create_filled_sum,
    draw_histories,
    generate_history,
)


def assert_exact(kernel, definition, past):
    running = create_python_sum(kernel, len(past[0][0]), 2)
    assert_contains(running, definition, past)
    z = (Fraction(5, 11),) * len(past[0][0])
    assert running.at(z) == compute_plain_terms(kernel.value, past, z, 2)
    assert {type(term) for term in running.at(z)} == {Fraction}


@given(draw_histories(1, 3, 20))
def test_fermi_sobolev_sum_any_game_is_exact(past):
    assert_exact(FermiSobolev(), definitions.fermi_sobolev, past)


@pytest.mark.parametrize(("dimension", "quadratic"), [(4, False), (5, True)])
def test_fermi_sobolev_sum_many_coordinates_is_exact(dimension, quadratic):
    assert create_python_sum(FermiSobolev(), dimension, 64).quadratic is quadratic
    assert_exact(
        FermiSobolev(), definitions.fermi_sobolev, generate_history(["tied"] * dimension, 18)
    )


def test_fermi_sobolev_sum_known_denominator_keeps_index():
    running = create_filled_sum(
        FermiSobolev(), [((Fraction(1, 6), Fraction(1, 5)), Fraction(1, 4))]
    )
    index = running.index
    running.add((Fraction(1, 3), Fraction(1)), Fraction(-1, 2))
    running.add((Fraction(1, 7), Fraction(1)), Fraction(0))
    assert running.index is index
    running.add((Fraction(1, 4), Fraction(1)), Fraction(1))
    assert running.index.denominators == [4, 12, 5]
    assert running.index.bits == (4 * 8 * 12**2 * 8 * 5**2).bit_length() + 33


@pytest.mark.parametrize(("bits", "quadratic"), [(2048 + 63, False), (2048 + 64, True)])
def test_fermi_sobolev_sum_long_denominator_becomes_plain(bits, quadratic):
    past = [((Fraction(1, 2**bits),), Fraction(1)), ((Fraction(1, 2),), Fraction(-1, 2))]
    running, z = create_filled_sum(FermiSobolev(), past, 64), (Fraction(1, 3),)
    assert running.quadratic is quadratic
    assert running.at(z) == compute_plain_terms(FermiSobolev().value, past, z, 64)


def test_fermi_sobolev_sum_swapped_parts_is_detected(monkeypatch):
    compute_parts = fermi_sobolev.compute_parts
    monkeypatch.setattr(fermi_sobolev, "compute_parts", lambda a, b: compute_parts(a, b)[::-1])
    with pytest.raises(AssertionError):
        assert_exact(FermiSobolev(), definitions.fermi_sobolev, generate_history(["tied"], 9))


@given(draw_histories(1, 4, 14), st.integers(0, 4))
def test_polynomial_sum_any_game_is_exact(past, degree):
    assert_exact(Polynomial(degree), definitions.polynomial(degree), past)


def test_polynomial_sum_high_degree_encloses_exact_terms_tightly():
    past, z = generate_history(["smooth"], 6), (Fraction(3**40, 2**64),)
    expected = compute_plain_terms(Polynomial(100).value, past, z, 2)
    for term, value in zip(create_filled_sum(Polynomial(100), past).at(z), expected, strict=True):
        assert value in term
        assert term.hi - term.lo < Fraction(1, 2**109)


def test_polynomial_sum_degree_zero_ignores_points():
    past = [((Fraction(-9, 7), Fraction(n, 11)), Fraction(1, 2)) for n in range(3)]
    running = create_filled_sum(Constant(), past)
    assert running.at((Fraction(1, 5), Fraction(40))) == (Fraction(3, 2), 1)
    assert running.section((Fraction(40),)).estimate(12345) == (3 * 2**111, 2**112)
    assert running.denominator == 2


@given(draw_histories(1, 2, 14))
def test_category_sum_any_game_is_exact(past):
    assert_exact(Indicator(), definitions.indicator, past)


@pytest.mark.parametrize("kernel", [FermiSobolev(), Polynomial(3)])
def test_estimate_rational_kernel_follows_terms(kernel):
    running = create_filled_sum(kernel, generate_history(["smooth", "tied", "rising"], 30))
    assert_estimates(running, (Fraction(1, 3), Fraction(2, 5)), units=64)


def test_fermi_sobolev_index_largest_part_fits_field():
    assert max(fermi_sobolev.compute_parts(0, 1)) == 0b1000
    assert create_python_sum(FermiSobolev(), 1, 64).index.bits == 4 + 33

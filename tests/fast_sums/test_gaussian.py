from fractions import Fraction
from math import factorial

import pytest
from hypothesis import given, settings, strategies as st

from k29.fast_sums import gaussian
from k29.fast_sums.factory import create_python_sum
from k29.fast_sums.gaussian import (
    get_cell,
    get_cell_centre,
    get_cutoff,
    get_series_length,
)
from k29.kernels import Gaussian
from tests.support import definitions
from tests.support.arb import contains, to_arb, width
from tests.support.running_sums import (
    PRECISIONS,
    assert_contains,
    assert_estimates,
    create_filled_sum,
    draw_histories,
    generate_history,
)

SIGMAS = st.sampled_from(["1e-34", "1e-6", "0.01", "1/24", "0.1", "1/4", "1", "100"])


@settings(max_examples=60)
@given(
    draw_histories(1, 3, 24), SIGMAS, PRECISIONS, st.sampled_from([(1, 0), (7, -3), (1, 10**30)])
)
def test_terms_any_game_contains_specification(past, sigma, precision, line):
    past = [(tuple(line[0] * t + line[1] for t in z), r) for z, r in past]
    running = create_python_sum(Gaussian(sigma), len(past[0][0]), precision)
    assert_contains(running, definitions.gaussian(sigma), past)


def check_all_distances(precision):
    """One point, seen from every distance out to beyond the cutoff, cells' edges included."""
    for source in Fraction(0), Fraction(-1, 10**40), Fraction(10, 3):
        past = [((source,), Fraction(-1))]
        terms = create_filled_sum(Gaussian(1), past, precision).section(()).terms
        for k in range(-36, 37):
            for t in Fraction(k, 2), Fraction(k, 2) - Fraction(1, 10**40):
                expected = definitions.total(definitions.gaussian(1), past, (t,))
                assert contains(terms(t)[0], expected)


@pytest.mark.parametrize("precision", [2, 20, 112])
def test_gaussian_sum_any_distance_contains_specification(precision):
    check_all_distances(precision)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("TERM_ERROR", 0),
        ("get_cutoff", lambda precision: get_cutoff(precision) - 2),
        ("get_series_length", lambda precision: get_series_length(precision) - 8),
        ("get_rounding_bits", lambda precision, dimension: 12),
    ],
)
def test_gaussian_sum_error_bound_too_small_is_detected(monkeypatch, name, fault):
    monkeypatch.setattr(gaussian, name, fault)
    with pytest.raises(AssertionError):
        check_all_distances(112)


def test_cutoff_and_series_length_any_precision_are_sufficient():
    for precision in range(1, 300):
        assert to_arb(Fraction(-(get_cutoff(precision) ** 2), 2)).exp() * 2**precision < 1
        length = get_series_length(precision)
        assert 2 ** (length + 1 + precision) <= to_arb(factorial(length)).sqrt()


def test_get_cell_cell_edges_round_down():
    assert [get_cell(position, 3) for position in (-33, -32, -1, 0, 31, 32)] == [
        -2,
        -1,
        -1,
        0,
        0,
        1,
    ]
    assert [get_cell_centre(cell, 3) for cell in (-1, 0, 1)] == [-16, 16, 48]


def test_terms_width_grows_with_nonzero_residual_count():
    past = [
        (z, Fraction(i % 2, 2**20)) for i, (z, _) in enumerate(generate_history(["smooth"], 40))
    ]
    total, diagonal = create_filled_sum(Gaussian("0.1"), past).at((Fraction(1, 2),))
    assert round(width(total) * 2**112) == 2 * 20 * 2
    assert total.precision == 112
    assert (type(diagonal), diagonal) == (Fraction, 1)


@pytest.mark.parametrize("x", [(), (Fraction(1, 3),)])
def test_estimate_any_point_is_near_midpoint(x):
    running = create_filled_sum(
        Gaussian("0.1"), generate_history(["smooth", "tied"][: 1 + len(x)], 30)
    )
    assert_estimates(running, x, units=8)


def test_gaussian_sum_with_objects_is_quadratic():
    assert [create_python_sum(Gaussian(1), d, 64).quadratic for d in (1, 2)] == [False, True]


def test_gaussian_sum_queried_cell_keeps_one_row_per_object():
    running = create_filled_sum(Gaussian(1), generate_history(["smooth", "ends"], 30))
    running.at((Fraction(1, 2), Fraction(0)))
    assert {cell: len(rows) for cell, rows in running.rows.items()} == {0: 2}
    assert sorted(running.pending) == [-4, -3, -2, -1, 1, 2, 3]

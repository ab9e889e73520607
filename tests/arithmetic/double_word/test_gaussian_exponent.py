"""The fused −Σ (a − b)² contains the exact sum, or is negligible where that is."""

import random
from math import inf, nan

import pytest
from flint import fmpq

from k29.arithmetic.double_word.gaussian_exponent import (
    OFFSET,
    add_coordinate,
    finish_exponent,
    split_query,
)
from k29.arithmetic.double_word.graph import Dependency, create_input, reduce_pairs
from k29.arithmetic.double_word.opcodes import Opcode
from tests.support.balls import (
    U,
    assert_contains,
    create_ball,
    get_centre,
    get_endpoints,
    is_bounded,
    run_graph,
    to_fmpq,
)


def compute_exponents(rows, query):
    """The machine's ball for each of `rows`. A row, like `query`, has a ball a coordinate."""
    columns = {create_input(Dependency.ROW): column for column in zip(*rows, strict=True)}
    scalars = {create_input(Dependency.QUERY): [ball] for ball in query}
    targets = reduce_pairs(Opcode.GAUSSIAN_EXPONENT, zip(columns, scalars, strict=True))
    return run_graph(targets, columns, scalars, [(0, len(rows))])[0]


def compute_extremes(row, query):
    gaps = [abs(get_centre(a) - get_centre(b)) for a, b in zip(row, query, strict=True)]
    radii = [to_fmpq(a[2]) + to_fmpq(b[2]) for a, b in zip(row, query, strict=True)]
    pairs = list(zip(gaps, radii, strict=True))
    return [-sum(max(gap + sign * radius, 0) ** 2 for gap, radius in pairs) for sign in (-1, 1)]


def create_neighbour(rng, ball, distance, radius=0):
    high = ball[0] + distance * rng.choice([-1, 1]) * rng.uniform(0.5, 1)
    return high, high * U * rng.uniform(-1, 1), radius


@pytest.mark.parametrize("dimension", [1, 3])
@pytest.mark.parametrize("exponent", [-60, -3, 0, 6, 8, 30, 44])
def test_gaussian_exponent_points_is_valid_and_tight(dimension, exponent):
    rng = random.Random(exponent)
    for _ in range(4):
        query = [create_ball(rng, exponent) for _ in range(dimension)]
        distances = [0, 2**-50, 2**-20, 1, 22 / dimension] * 5
        rows = [[create_neighbour(rng, b, distance) for b in query] for distance in distances]
        for row, result in zip(rows, compute_exponents(rows, query), strict=True):
            assert_contains(result, compute_extremes(row, query))
            resolution = 2**-97 + 2.0 ** (exponent - 101)
            assert result[2] <= 5 * dimension**2 * resolution * (2 - result[0])


@pytest.mark.parametrize("dimension", [1, 4])
@pytest.mark.parametrize(
    ("row_radius", "query_radius"), [(2**-57, 0), (0, 2**-57), (2**-57, 2**-57)]
)
def test_gaussian_exponent_radii_are_propagated(dimension, row_radius, query_radius):
    rng = random.Random(0)
    query = [(*create_ball(rng)[:2], query_radius)] * dimension
    rows = [[create_neighbour(rng, b, d, row_radius) for b in query] for d in (0, 0.1, 1, 2, 10)]
    for row, result in zip(rows, compute_exponents(rows, query), strict=True):
        assert_contains(result, compute_extremes(row, query))


def test_gaussian_exponent_distant_points_give_upper_bound_with_negligible_exponential():
    rows = [[(distance, 0, 0)] for distance in (22.7, -23, 30, 200, 1e6, 1e12)]
    for (a,), result in zip(rows, compute_exponents(rows, [(0, 0, 0)]), strict=True):
        assert_contains(result, [])
        lo, hi = get_endpoints(result)
        assert -(get_centre(a) ** 2) <= lo == hi < -347


@pytest.mark.parametrize(
    "ball", [(nan, 0, 0), (inf, 0, 0), (1, nan, 0), (1, inf, 0), (1, 0, 1e-15), (1e30, 0, 0)]
)
def test_gaussian_exponent_unbounded_or_wide_operand_is_unbounded(ball):
    for other in (1, 0, 0), (99, 0, 0):
        results = compute_exponents([[ball]], [other]) + compute_exponents([[other]], [ball])
        assert not any(map(is_bounded, results))


def test_gaussian_exponent_program_has_the_bits_of_scalar_steps():
    rng, state = random.Random(2), (OFFSET, 0.0, 0.0)
    row, query = ([create_ball(rng) for _ in range(5)] for _ in range(2))
    for a, b in zip(row, query, strict=True):
        state = add_coordinate(state, a, split_query(b))
    assert compute_exponents([row], query) == [finish_exponent(state, 5)]


def test_split_query_radius_covers_its_rounding_and_three_more():
    """Those of `add_coordinate`, of parts that are at most the low word plus half the spacing."""
    rng = random.Random(1)
    for _ in range(200):
        b = create_ball(rng, rng.choice([-50, -3, 5, 30]), rng.choice([0, 2**-90]))
        high, low, rho = split_query(b)
        assert (high * 2**46).is_integer()
        assert abs(low) <= 2**-47 + 2 * U * abs(b[0])
        error = abs(get_centre((high, low)) - get_centre(b))
        assert error + to_fmpq(b[2]) + to_fmpq(3 * U * (abs(low) + 2**-47)) <= to_fmpq(rho)


def test_add_coordinate_radius_covers_roundings_of_low_word():
    for high in -1e9, -3.0, 1e9:
        _, _, rho = add_coordinate((OFFSET, 0.0, 0.0), (high, U * high, 0.0), (high, 0.0, 0.0))
        assert rho >= 4 * U * abs(U * high)


@pytest.mark.parametrize("step_count", [1, 2, 40])
@pytest.mark.parametrize("size", [0, 1, 511])
def test_finish_exponent_radius_covers_derived_error(step_count, size):
    """The docstring derives (1.5m + 1.75)·ρ·(2 + H), which no random input comes near."""
    _, _, radius = finish_exponent((OFFSET + size, 0.0, U), step_count)
    derived_error = (fmpq(3, 2) * step_count + fmpq(7, 4)) * to_fmpq(U) * (2 + size)
    assert derived_error < to_fmpq(radius) < derived_error * fmpq(5, 4)


def test_finish_exponent_infinite_low_word_is_unbounded():
    for low in inf, -inf:
        assert not is_bounded(finish_exponent((4 * OFFSET, low, 0.0), 1))


def test_gaussian_exponent_high_word_meets_stated_error_unless_negligible():
    """`finish_exponent` assumes 2^−44 a step. A high word that rounds to 2·OFFSET errs by more."""
    for size in range(505, 515):
        for k in range(8):
            state, distance = (OFFSET + size, 0.0, 0.0), 1 + k * 2**-46
            high, low, rho = add_coordinate(state, (distance, 0.0, 0.0), (0.0, 0.0, 0.0))
            expected = size + to_fmpq(distance) ** 2
            centre = get_centre(finish_exponent((high, low, rho), 1))
            if abs(centre + expected) < 1:
                assert abs(to_fmpq(high - OFFSET) - expected) <= fmpq(1, 2**44)
            else:
                assert -expected < centre < -347


@pytest.mark.parametrize("high", [0.0, 3.0, -1e9])
def test_add_coordinate_radius_is_derived_rounding_error(high):
    """The docstring derives ρ = 4Uλ, with λ = 2^−46 + U·(|a| + |b|)."""
    ball = high, 0.0, 0.0
    _, _, rho = add_coordinate((OFFSET, 0.0, 0.0), ball, split_query(ball))
    assert rho == pytest.approx(4 * U * (2**-46 + 2 * U * abs(high)), rel=2**-50, abs=0)

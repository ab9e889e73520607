"""Double-word balls at the edges of their representation, and exact checks of them."""

import math
from fractions import Fraction

import numpy as np
from flint import fmpq

from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.double_word.program import Layout, Program

U = 2.0**-53
UNDERFLOW_RADIUS = fmpq(1, 2**490)
"""An absolute radius that every tightness test allows."""


def create_ball(rng, exponent=0, relative_radius=0.0):
    """A ball of size 2^exponent, whose words are often those that round worst."""
    mantissa = rng.choice(
        [
            *(1 + rng.random(), 1 + rng.random() / 64, 2 - rng.random() / 64),
            *(1.0, 1 + 2 * U * rng.randrange(4), 2 - 2 * U * rng.randrange(1, 4)),
        ]
    )
    high = math.ldexp(mantissa, exponent) * rng.choice([-1, 1])
    low_ratio = rng.choice([0, 1, 1 - rng.random() / 64, rng.random(), rng.random() / 2**40])
    low = high * U * low_ratio * rng.choice([-1, 1]) if exponent > -960 else 0.0
    return high, low, abs(high) * relative_radius * (1 - rng.random() / 2)


def create_array(balls):
    return IntervalArray(np.array(balls, dtype=np.float64).reshape(-1, 3).T.copy())


def list_balls(array):
    return list(map(tuple, array.balls.T.tolist()))


def to_fmpq(value):
    return fmpq(*Fraction(value).as_integer_ratio())


def get_centre(ball):
    return to_fmpq(ball[0]) + to_fmpq(ball[1])


def get_endpoints(ball):
    centre, radius = get_centre(ball), to_fmpq(ball[2])
    return centre - radius, centre + radius


def is_bounded(ball):
    return all(map(math.isfinite, ball))


def assert_contains(ball, values):
    """Assert that `ball` is well formed and contains each fmpq or arb of `values`."""
    assert is_bounded(ball)
    assert abs(to_fmpq(ball[1])) * 2**53 <= abs(to_fmpq(ball[0]))
    lo, hi = get_endpoints(ball)
    assert all(lo <= value <= hi for value in values)


def run_graph(targets, columns, scalars, row_ranges):
    """Return the balls of each target: one for each row if it varies by row, or else each query.

    `columns` and `scalars` map input nodes to their balls, by row and by query.
    """
    layout = Layout(columns, scalars)
    program = Program(layout, targets)
    column_table = _create_table(columns, len(layout.columns), max(map(len, columns.values())))
    scalar_table = _create_table(scalars, len(layout.scalars), len(row_ranges))
    program.run_rows(column_table, scalar_table, np.array(row_ranges, dtype=np.int64))
    rows = [
        column_table[layout.columns[node]]
        if node.varies_by_row
        else scalar_table[layout.scalars[node]]
        for node in targets
    ]
    return [list_balls(IntervalArray(row)) for row in rows]


def _create_table(balls_by_node, node_count, length):
    table = np.full((node_count, 3, length), np.nan)
    for index, balls in enumerate(balls_by_node.values()):
        table[index] = create_array(balls).balls
    return table

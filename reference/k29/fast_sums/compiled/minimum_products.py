"""Σ wᵢ·Π_j min(keyᵢⱼ, keyⱼ), row by row: the inner loop of the Sobolev kernel's sums.

`rows` has the shape (3 + 2m, row count): the ball wᵢ, then the high and low word of each of m ≤ 128
keys. `keys` has the query's key in each row. Keys lie in [1/4, 4], and their midpoints count as
exact.
"""

from collections.abc import Callable

from k29.arithmetic.double_word import balls
from k29.arithmetic.double_word.balls import multiply_pairs, two_sum
from k29.arithmetic.double_word.compilation import (
    compile_entry_point,
    compile_inline,
    compile_subroutine,
    fma,
)
from k29.arithmetic.double_word.conversion import TINY, Ball, U
from k29.arithmetic.double_word.machine import Floats, Integers, load_ball, store_ball
from k29.arithmetic.double_word.vectors import (
    WIDTH,
    Vector,
    broadcast,
    get_absolute,
    get_lane,
    load_vector,
    select_if_positive,
)

BLOCK_SIZE = 64 * WIDTH

type _Lanes = tuple[Vector, Vector, Vector]
"""In each lane, a sum as an unnormalised pair, and a bound on its error."""


@compile_inline
def _load_key(rows: Floats, axis: int, start: int, stop: int) -> tuple[Vector, Vector]:
    return load_vector(rows[3 + 2 * axis], start, stop), load_vector(
        rows[4 + 2 * axis], start, stop
    )


@compile_inline
def _multiply_minima(
    rows: Floats, start: int, stop: int, keys: Floats, first_axis: int
) -> tuple[Vector, Vector]:
    """The unnormalised products of the minima from `first_axis` on, for WIDTH rows."""
    high, low = broadcast(1.0), broadcast(0.0)
    for axis in range(first_axis, len(keys)):
        a_high, a_low = _load_key(rows, axis, start, stop)
        b_high, b_low = broadcast(keys[axis, 0]), broadcast(keys[axis, 1])
        difference = (a_high - b_high) + (a_low - b_low)
        least_high = select_if_positive(difference, b_high, a_high)
        least_low = select_if_positive(difference, b_low, a_low)
        high, low = multiply_pairs(high, low, least_high, least_low)
    return high, low


@compile_inline
def _add_terms(
    lanes: _Lanes, rows: Floats, start: int, stop: int, high: Vector, low: Vector
) -> _Lanes:
    """Add wᵢ·(high + low), with a bound on all the errors that it brings to its block.

    Errors in units of U²·Σ|term|, to first order. Multiplication j = 0, …, m is `multiply_pairs`
    with α ≤ 2j and β = 1, and costs 4j + 4. A comparison can pick the wrong key only if the two
    differ by under 3. A term passes through at most 72 additions, 64 in its lane and 8 across the
    lanes. In each, the low word stays under (2m + 74)U·Σ|term| and takes two roundings. The total,
    2m² + 297m + 10660, is well under 2(m + 80)².
    """
    relative_error = broadcast(2 * ((len(rows) - 3) // 2 + 80) ** 2 * U * U)
    weight, weight_low = load_vector(rows[0], start, stop), load_vector(rows[1], start, stop)
    radius = fma(relative_error, get_absolute(weight), load_vector(rows[2], start, stop))
    term, term_low = multiply_pairs(high, low, weight, weight_low)
    total, error = two_sum(lanes[0], term)
    return total, lanes[1] + (error + term_low), fma(high, radius, lanes[2])


@compile_inline
def _sum_lanes(lanes: _Lanes) -> Ball:
    """1 + 2^−40 covers the products' low words and the roundings of the radii.

    Products are in [2^−256, 2^256], so TINY covers underflow.
    """
    high = low = radius = 0.0
    for lane in range(WIDTH):
        high, error = two_sum(high, get_lane(lanes[0], lane))
        low += error + get_lane(lanes[1], lane)
        radius += get_lane(lanes[2], lane)
    high, low = two_sum(high, low)
    return high, low, fma(radius, 1 + 2.0**-40, TINY)


@compile_inline
def _add_rows(lanes: _Lanes, rows: Floats, start: int, stop: int, keys: Floats) -> _Lanes:
    high, low = _multiply_minima(rows, start, stop, keys, 0)
    return _add_terms(lanes, rows, start, stop, high, low)


@compile_inline
def _add_rows_by_first_key(
    lanes: tuple[_Lanes, _Lanes], rows: Floats, start: int, stop: int, keys: Floats
) -> tuple[_Lanes, _Lanes]:
    high, low = _multiply_minima(rows, start, stop, keys, 1)
    key, key_low = _load_key(rows, 0, start, stop)
    keyed_high, keyed_low = multiply_pairs(high, low, key, key_low)
    return (
        _add_terms(lanes[0], rows, start, stop, keyed_high, keyed_low),
        _add_terms(lanes[1], rows, start, stop, high, low),
    )


@compile_inline
def _add_block[L](
    add_rows: Callable[[L, Floats, int, int, Floats], L],
    lanes: L,
    rows: Floats,
    start: int,
    stop: int,
    keys: Floats,
) -> L:
    """Whole vectors have a loop of their own, in which LLVM drops the loads' masks."""
    stop = min(start + BLOCK_SIZE, stop)
    tail = stop - (stop - start) % WIDTH
    for i in range(start, tail, WIDTH):
        lanes = add_rows(lanes, rows, i, i + WIDTH, keys)
    return add_rows(lanes, rows, tail, stop, keys) if tail < stop else lanes


@compile_subroutine
def sum_rows(rows: Floats, start: int, stop: int, keys: Floats) -> Ball:
    """The sum over the rows from `start` up to `stop`."""
    total, zero = balls.ZERO, broadcast(0.0)
    for block in range(start, stop, BLOCK_SIZE):
        lanes = _add_block(_add_rows, (zero, zero, zero), rows, block, stop, keys)
        total = balls.add(total, _sum_lanes(lanes))
    return total


@compile_subroutine
def sum_rows_by_first_key(rows: Floats, start: int, stop: int, keys: Floats) -> tuple[Ball, Ball]:
    """Two sums in which the first minimum is replaced: by the row's first key, and by 1."""
    keyed_total, plain_total, zero = balls.ZERO, balls.ZERO, broadcast(0.0)
    empty = (zero, zero, zero), (zero, zero, zero)
    for block in range(start, stop, BLOCK_SIZE):
        keyed, plain = _add_block(_add_rows_by_first_key, empty, rows, block, stop, keys)
        keyed_total = balls.add(keyed_total, _sum_lanes(keyed))
        plain_total = balls.add(plain_total, _sum_lanes(plain))
    return keyed_total, plain_total


@compile_entry_point
def sum_row_ranges(rows: Floats, queries: Floats, row_ranges: Integers, out: Floats) -> None:
    """Add `sum_rows` for each query's keys and range of rows to `out`.

    All queries visit one block of rows while it is in the cache.
    """
    for block in range(0, rows.shape[1], BLOCK_SIZE):
        for query in range(len(queries)):
            start = max(row_ranges[query, 0], block)
            stop = min(row_ranges[query, 1], block + BLOCK_SIZE)
            if start < stop:
                total = sum_rows(rows, start, stop, queries[query])
                store_ball(out, query, balls.add(load_ball(out, query), total))

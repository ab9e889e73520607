"""Σ wᵢ·Π_j min(keyᵢⱼ, keyⱼ) over a growing set of rows, for many values of the first key.

The older rows are sorted by the first key and cut into *tiles*. Once the other keys are fixed, each
tile has two sums, with and without its first key. An evaluation then takes prefix sums of these,
and visits only one tile and the recent, unsorted rows.

With three or more keys the tiles' sums cost one pass over the rows. With two, the rows are also
cut into *strips* by the second key, and a table has each tile's moments over the earlier strips,
so that only one strip is visited. With one or two keys a round costs O(√n), amortised.
"""

from math import isqrt

import numpy as np

from k29.arithmetic.double_word.balls import ZERO, add, multiply, negate
from k29.arithmetic.double_word.compilation import (
    compile_entry_point,
    compile_inline,
    compile_subroutine,
)
from k29.arithmetic.double_word.conversion import Ball
from k29.arithmetic.double_word.machine import Floats, Integers, load_ball, store_ball
from k29.arithmetic.double_word.tables import allocate_table, copy_table
from k29.fast_sums.compiled.minimum_products import sum_rows, sum_rows_by_first_key

MIN_TILE_SIZE = 256
type IndexState = tuple[Floats, Floats, int, int, int]
"""The rows, the tiles' prefix sums, the tile size, the sorted row count and the row count."""


class MinimumIndex:
    """The rows of one category, in the layout of `minimum_products`."""

    def __init__(self, key_count: int) -> None:
        self.key_count, self.rows = key_count, allocate_table(3 + 2 * key_count, 1)
        self.row_count = self._sorted_count = 0
        self._tile_size, self._max_unsorted_count = MIN_TILE_SIZE, MIN_TILE_SIZE
        self._tile_sums = np.zeros((2, 3, 1))
        self._strips: tuple[Floats, Integers, Floats] | None = None
        self._has_tile_sums = True

    def reserve_row(self) -> int:
        """Return the index of a new row, which the caller fills."""
        if self.row_count == self.rows.shape[1]:
            self.rows = copy_table(self.rows, self.row_count + self.row_count // 4)
        if self.row_count - self._sorted_count == self._max_unsorted_count:
            self._sort_rows()
        self.row_count += 1
        return self.row_count - 1

    def select_query(self, keys: Floats) -> IndexState:
        """Fix all keys but the first, and return the state for `sum_index`."""
        state = self.rows, self._tile_sums, self._tile_size, self._sorted_count, self.row_count
        if self._strips is not None:
            _sum_tiles_by_strips(*self._strips, keys, self._tile_size, self._tile_sums)
        elif not self._has_tile_sums:
            _sum_tiles(state, keys)
            self._has_tile_sums = self.key_count == 1
        return state

    def _sort_rows(self) -> None:
        count, previous_count = self.row_count, self._sorted_count
        strip_order = np.arange(count)
        if self._strips is not None:  # A stable sort is quick if the old rows come in order.
            strip_order[:previous_count], self._strips = self._strips[1], None
        order = argsort_pairs(self.rows[3, :count], self.rows[4, :count])
        for column in self.rows:
            column[:count] = column[order]
        if self.key_count <= 2:
            self._tile_size = max(3 * isqrt(count) // 2, MIN_TILE_SIZE)
            self._max_unsorted_count = 3 * self._tile_size
        tile_count = -(-count // self._tile_size)
        self._sorted_count, self._has_tile_sums = count, False
        self._tile_sums = np.empty((2, 3, tile_count + 1))
        if self.key_count == 2:
            new_indices = np.empty_like(order)
            new_indices[order] = np.arange(count)
            self._create_strips(new_indices[strip_order], tile_count)

    def _create_strips(self, order: Integers, tile_count: int) -> None:
        """Strips have the size of tiles."""
        order = order[argsort_pairs(self.rows[5][order], self.rows[6][order])]
        rows, moments = self.rows.take(order, axis=1), np.zeros((tile_count + 1, 4, 3, tile_count))
        _accumulate_moments(rows, order, self._tile_size, moments)
        self._strips = rows, order, moments


def argsort_pairs(highs: Floats, lows: Floats) -> Integers:
    """Complex numbers sort by their real part first, which orders normalised pairs by value."""
    pairs = np.empty(len(highs), dtype=np.complex128)
    pairs.real, pairs.imag = highs, lows
    return np.argsort(pairs, kind="stable")


@compile_inline
def _load_key(rows: Floats, axis: int, index: int) -> Ball:
    return rows[3 + 2 * axis, index], rows[4 + 2 * axis, index], 0.0


@compile_inline
def _is_at_most(a: Ball, b: Ball) -> bool:
    return (a[0] < b[0]) | ((a[0] == b[0]) & (a[1] <= b[1]))


@compile_subroutine
def _find_group(rows: Floats, axis: int, key: Ball, size: int, group_count: int) -> int:
    """The last tile or strip whose first row is at most `key`, or else the first."""
    lo, hi = 0, group_count
    while hi - lo > 1:
        middle = (lo + hi) // 2
        if _is_at_most(_load_key(rows, axis, middle * size), key):
            lo = middle
        else:
            hi = middle
    return lo


@compile_subroutine
def _accumulate_tiles(tile_sums: Floats) -> None:
    """Turn each tile's sums into those of the earlier tiles' [0], and of this and the later [1]."""
    tile_count, below, above = tile_sums.shape[2] - 1, ZERO, ZERO
    store_ball(tile_sums[1], tile_count, ZERO)
    for tile in range(tile_count):
        keyed_sum = load_ball(tile_sums[0], tile)
        store_ball(tile_sums[0], tile, below)
        below = add(below, keyed_sum)
        above = add(above, load_ball(tile_sums[1], tile_count - 1 - tile))
        store_ball(tile_sums[1], tile_count - 1 - tile, above)


@compile_entry_point
def _sum_tiles(state: IndexState, keys: Floats) -> None:
    rows, tile_sums, tile_size, sorted_count, _ = state
    for tile in range(tile_sums.shape[2] - 1):
        start, stop = tile * tile_size, min((tile + 1) * tile_size, sorted_count)
        keyed_sum, plain_sum = sum_rows_by_first_key(rows, start, stop, keys)
        store_ball(tile_sums[0], tile, keyed_sum)
        store_ball(tile_sums[1], tile, plain_sum)
    _accumulate_tiles(tile_sums)


@compile_inline
def _add_to_tile(sums: Floats, tile: int, term: Ball, first_key: Ball) -> None:
    store_ball(sums[0], tile, add(load_ball(sums[0], tile), multiply(term, first_key)))
    store_ball(sums[1], tile, add(load_ball(sums[1], tile), term))


@compile_entry_point
def _accumulate_moments(rows: Floats, order: Integers, size: int, moments: Floats) -> None:
    """moments[s] has each tile's Σ w·a, Σ w, Σ w·b·a and Σ w·b over the strips before s."""
    for strip in range(len(moments) - 1):
        previous, sums = moments[strip], moments[strip + 1]
        for moment in range(4):
            for tile in range(sums.shape[2]):
                store_ball(sums[moment], tile, load_ball(previous[moment], tile))
        for i in range(strip * size, min((strip + 1) * size, len(order))):
            weight, a, b = load_ball(rows, i), _load_key(rows, 0, i), _load_key(rows, 1, i)
            _add_to_tile(sums[:2], order[i] // size, weight, a)
            _add_to_tile(sums[2:], order[i] // size, multiply(weight, b), a)


@compile_entry_point
def _sum_tiles_by_strips(
    rows: Floats, order: Integers, moments: Floats, keys: Floats, size: int, tile_sums: Floats
) -> None:
    """Earlier strips bring their own second key, and later strips the query's."""
    key, strip_count = (keys[1, 0], keys[1, 1], 0.0), len(moments) - 1
    strip = _find_group(rows, 1, key, size, strip_count)
    for kind in range(2):
        everything, not_later = moments[strip_count, kind], moments[strip + 1, kind]
        earlier, out = moments[strip, 2 + kind], tile_sums[kind]
        for tile in range(strip_count):
            later = add(load_ball(everything, tile), negate(load_ball(not_later, tile)))
            store_ball(out, tile, add(load_ball(earlier, tile), multiply(later, key)))
    for i in range(strip * size, min((strip + 1) * size, len(order))):
        own_key = _load_key(rows, 1, i)
        term = multiply(load_ball(rows, i), own_key if _is_at_most(own_key, key) else key)
        _add_to_tile(tile_sums, order[i] // size, term, _load_key(rows, 0, i))
    _accumulate_tiles(tile_sums)


@compile_subroutine
def sum_index(state: IndexState, keys: Floats) -> Ball:
    """The sum over all rows. All `keys` but the first must be those of `select`."""
    rows, tile_sums, tile_size, sorted_count, row_count = state
    total = sum_rows(rows, sorted_count, row_count, keys)
    if not sorted_count:
        return total
    key = keys[0, 0], keys[0, 1], 0.0
    tile = _find_group(rows, 0, key, tile_size, tile_sums.shape[2] - 1)
    start, stop = tile * tile_size, min((tile + 1) * tile_size, sorted_count)
    other_tiles = add(
        load_ball(tile_sums[0], tile), multiply(load_ball(tile_sums[1], tile + 1), key)
    )
    return add(add(total, other_tiles), sum_rows(rows, start, stop, keys))

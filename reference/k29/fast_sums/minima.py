"""Σ wᵢ·Π_j min(keyᵢⱼ, keyⱼ) for many queries at once, in O(n·log^d n) for d keys.

This is multidimensional divide and conquer (Bentley, 1980). The rows are split at the median of
one key. Between the two halves that key's minimum is known, which leaves one key fewer. Two keys
need only a sweep, one key prefix sums, and small problems are summed pair by pair. The order of
time is split likewise.

Keys are positive, and their midpoints count as exact. All arithmetic is on balls.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from k29.arithmetic.double_word.arrays import IntervalArray, Mask
from k29.arithmetic.double_word.machine import Floats, Integers
from k29.arithmetic.double_word.tables import copy_table
from k29.fast_sums.compiled.minimum_products import sum_row_ranges
from k29.fast_sums.compiled.sobolev_index import argsort_pairs
from k29.fast_sums.compiled.sweep import sum_prefix_minima
from k29.fast_sums.pairs import Rows, find_earlier_rows, iterate_batches

PAIRS_PER_ROW = {1: 64, 2: 128, 3: 512, 4: 2048}
"""By the number of keys: up to so many pairs for each row, the direct sum is the faster.

With more keys it always is."""


def sum_within(rows: Rows) -> IntervalArray:
    """For each row, the sum over the earlier rows of its category.

    The table's first column has the weights, and the others the keys.
    """
    table, categories = rows
    order, starts, stops = find_earlier_rows(categories, len(categories))
    totals, is_direct = IntervalArray.full(len(categories), 0), np.ones(len(categories), dtype=bool)
    for category in _find_large_categories(rows):
        members = np.flatnonzero(categories == category)
        problem = _DominanceProblem(table.take(members, axis=2))
        totals[members] = problem.sum_earlier(problem.rows, 0, len(members))
        is_direct[members] = False
    return _fill_direct_sums(totals, is_direct, table, order, table, starts, stops)


def sum_across(sources: Rows, queries: Rows) -> IntervalArray:
    """For each of the queries, the sum over the sources of its category."""
    order = np.argsort(sources.categories, kind="stable")
    starts, stops = (
        np.searchsorted(sources.categories[order], queries.categories, side)
        for side in ("left", "right")
    )
    totals, is_direct = IntervalArray.full(len(starts), 0), np.ones(len(starts), dtype=bool)
    for category in _find_large_categories(queries):
        source_table = sources.table.compress(sources.categories == category, axis=2)
        members, count = np.flatnonzero(queries.categories == category), source_table.shape[2]
        problem = _DominanceProblem(
            np.concatenate([source_table, queries.table[:, :, members]], axis=2)
        )
        source_rows, query_rows = (
            problem.rows[mask] for mask in (problem.rows < count, problem.rows >= count)
        )
        sums = problem.sum_across(0, source_rows, problem.weights[source_rows], query_rows)
        totals[members[query_rows - count]], is_direct[members] = sums, False
    return _fill_direct_sums(totals, is_direct, sources.table, order, queries.table, starts, stops)


def _find_large_categories(rows: Rows) -> Integers:
    limit = PAIRS_PER_ROW.get(len(rows.table) - 1, len(rows.categories))
    return np.flatnonzero(np.bincount(rows.categories) > 2 * limit)


def _fill_direct_sums(
    totals: IntervalArray,
    is_direct: Mask,
    source_table: Floats,
    order: Integers,
    query_table: Floats,
    starts: Integers,
    stops: Integers,
) -> IntervalArray:
    if is_direct.any():
        sources, query_keys = source_table.take(order, axis=2), query_table[1:, :, is_direct]
        totals[is_direct] = _sum_pairs(
            sources[0], sources[1:], query_keys, starts[is_direct], stops[is_direct]
        )
    return totals


class _DominanceProblem:
    """The rows of one category. Every array of row indices below is sorted by the last key."""

    def __init__(self, table: Floats) -> None:
        """`table` is a copy, in which the keys' radii are dropped."""
        self.weights, self.keys = IntervalArray(table[0]), table[1:]
        self.keys[:, 2] = 0
        orders = [argsort_pairs(high, low) for high, low, _ in self.keys]
        self.rows, self.ranks = orders[-1], np.empty((len(orders), table.shape[2]), dtype=np.int64)
        for ranks, order in zip(self.ranks, orders, strict=True):
            ranks[order] = np.arange(len(order))

    def sum_earlier(self, rows: Integers, start: int, stop: int) -> IntervalArray:
        """The sums within the rows from `start` up to `stop`, in the order of time."""
        if stop - start <= 4 * PAIRS_PER_ROW[len(self.keys)]:
            keys, stops = self.keys[:, :, start:stop], np.arange(stop - start)
            return _sum_pairs(self.weights[start:stop].balls, keys, keys, 0 * stops, stops)
        middle = (start + stop) // 2
        sources, queries = rows[rows < middle], rows[rows >= middle]
        late = self.sum_earlier(queries, middle, stop)
        late[queries - middle] += self.sum_across(0, sources, self.weights[sources], queries)
        return IntervalArray.concatenate([self.sum_earlier(sources, start, middle), late])

    def sum_across(
        self, axis: int, sources: Integers, weights: IntervalArray, queries: Integers
    ) -> IntervalArray:
        """For each query, the sum over all sources, with the keys from index `axis` on."""
        keys, source_count, query_count = self.keys[axis:], len(sources), len(queries)
        if not source_count or not query_count:
            return IntervalArray.full(query_count, 0)
        if len(keys) <= 2:
            return self._sweep_last_key(len(keys), sources, weights, queries)
        if source_count * query_count <= PAIRS_PER_ROW[len(keys)] * (source_count + query_count):
            stops = np.full(query_count, source_count)
            return _sum_pairs(
                weights.balls, keys[:, :, sources], keys[:, :, queries], 0 * stops, stops
            )
        return self._split_at_median(axis, sources, weights, queries)

    def _split_at_median(
        self, axis: int, sources: Integers, weights: IntervalArray, queries: Integers
    ) -> IntervalArray:
        key = IntervalArray(self.keys[axis])
        source_ranks = self.ranks[axis, sources]
        query_ranks = self.ranks[axis, queries]
        pivot = np.median(np.concatenate([source_ranks, query_ranks]))
        low, high = np.flatnonzero(source_ranks < pivot), np.flatnonzero(source_ranks >= pivot)
        low_sources, low_weights = sources[low], weights[low]
        high_sources, high_weights = sources[high], weights[high]
        is_low: Mask = query_ranks < pivot
        low_queries, high_queries = queries[is_low], queries[~is_low]
        from_high = self.sum_across(axis + 1, high_sources, high_weights, low_queries)
        from_low = self.sum_across(
            axis + 1, low_sources, low_weights * key[low_sources], high_queries
        )
        totals = IntervalArray.full(len(queries), 0)
        totals[is_low] = (
            self.sum_across(axis, low_sources, low_weights, low_queries)
            + from_high * key[low_queries]
        )
        totals[~is_low] = self.sum_across(axis, high_sources, high_weights, high_queries) + from_low
        return totals

    def _sweep_last_key(
        self, key_count: int, sources: Integers, weights: IntervalArray, queries: Integers
    ) -> IntervalArray:
        """Sources below a query bring their own last key, and those above it the query's."""
        key, ranks = IntervalArray(self.keys[-1]), self.ranks[-1]
        counts_below: Integers = np.searchsorted(ranks[sources], ranks[queries])
        counts_above, keyed_weights = len(sources) - counts_below, weights * key[sources]
        if key_count == 1:
            below = keyed_weights.sum_prefixes()[counts_below]
            above = weights[::-1].sum_prefixes()[counts_above]
        else:
            other_key, sorted_ranks = IntervalArray(self.keys[-2]), np.sort(self.ranks[-2, queries])
            source_slots, query_slots = (
                np.searchsorted(sorted_ranks, self.ranks[-2, rows]) for rows in (sources, queries)
            )
            arrays = other_key[sources].balls, source_slots, other_key[queries].balls, query_slots
            below = _sweep_arrays(keyed_weights.balls, *arrays, counts_below)
            reversed_arrays = (array[..., ::-1] for array in (weights.balls, *arrays, counts_above))
            above = _sweep_arrays(*reversed_arrays)[::-1]
        return below + above * key[queries]


def _sweep_arrays(*arrays: NDArray[Any]) -> IntervalArray:
    """`sum_prefix_minima` on the three arrays of the sources and the three of the queries."""
    weights, keys, slots, query_keys, query_slots, lengths = map(np.ascontiguousarray, arrays)
    tree, out = np.zeros((len(lengths) + 1, 3, 2)), np.empty((3, len(lengths)))
    sum_prefix_minima((weights, keys, slots), (query_keys, query_slots, lengths), tree, out)
    return IntervalArray(out)


def _sum_pairs(
    weights: Floats, keys: Floats, query_keys: Floats, starts: Integers, stops: Integers
) -> IntervalArray:
    words = keys[:, :2].reshape(2 * len(keys), keys.shape[2])
    rows = copy_table(np.concatenate([weights, words]))
    queries = np.ascontiguousarray(query_keys.transpose(2, 0, 1))
    row_ranges, totals = np.stack([starts, stops], axis=1), []
    for batch in iterate_batches(len(queries)):
        out = np.zeros((3, len(row_ranges[batch])))
        sum_row_ranges(rows, queries[batch], row_ranges[batch], out)
        totals.append(IntervalArray(out))
    return IntervalArray.concatenate(totals)

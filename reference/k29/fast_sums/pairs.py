"""Σ rᵢ·𝐊(z, zᵢ) term by term in compiled code, for many queries z at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.double_word.graph import Node
from k29.arithmetic.double_word.machine import Floats, Integers
from k29.arithmetic.double_word.program import Layout, Program
from k29.arithmetic.double_word.tables import copy_table

_QUERIES_PER_CALL = 512


class Rows(NamedTuple):
    """A table of balls with shape (column count, 3, row count), and each row's category."""

    table: Floats
    categories: Integers

    def concatenate(self, other: Rows) -> Rows:
        table = np.concatenate([self.table, other.table], axis=2)
        return Rows(table, np.concatenate([self.categories, other.categories]))


def iterate_batches(query_count: int) -> Iterator[slice]:
    """Compiled code cannot be interrupted, so each call gets only a few queries."""
    for start in range(0, query_count, _QUERIES_PER_CALL):
        yield slice(start, start + _QUERIES_PER_CALL)


class PairSums:
    """The graph `total`, which holds a sum over the rows, as a function of two tables."""

    def __init__(self, total: Node, columns: Sequence[Node], scalars: Sequence[Node]) -> None:
        self._total, self._layout = total, Layout(columns, scalars)
        self._program = Program(self._layout, [total])

    def __call__(
        self, columns: Floats, queries: Floats, starts: Integers, stops: Integers
    ) -> IntervalArray:
        """For each query q, the value with the scalars queries[:, :, q] and its range of rows."""
        row_ranges, out = np.stack([starts, stops], axis=1), np.empty((3, len(starts)))
        columns = copy_table(columns)
        for batch in iterate_batches(len(row_ranges)):
            scalars = np.empty((len(self._layout.scalars), 3, len(row_ranges[batch])))
            scalars[: len(queries)] = queries[:, :, batch]
            self._program.run_rows(columns, scalars, row_ranges[batch])
            out[:, batch] = scalars[self._layout.scalars[self._total]]
        return IntervalArray(out)


def find_earlier_rows(
    categories: Integers, query_count: int
) -> tuple[Integers, Integers, Integers]:
    """Sort the rows by category. The last `query_count` rows are queries.

    Returns the sorting permutation, and for each query the start and stop of the earlier rows of
    its category in that order.
    """
    order = np.argsort(categories, kind="stable")
    positions = np.empty_like(order)
    positions[order] = np.arange(len(order))
    queries = slice(len(order) - query_count, None)
    return order, np.searchsorted(categories[order], categories[queries]), positions[queries]

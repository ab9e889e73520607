"""A graph's programs, split by how often each part must run."""

from collections.abc import Sequence

import numpy as np

from k29.arithmetic.double_word.conversion import Ball
from k29.arithmetic.double_word.graph import Dependency, Node, create_input, find_frontier
from k29.arithmetic.double_word.machine import Floats
from k29.arithmetic.double_word.program import Layout, Program
from k29.fast_sums.compiled.term_sum import Offset
from k29.fast_sums.factors import CategoryKey
from k29.fast_sums.terms import create_inputs

_SEARCH_INPUT_COUNT = 3


def create_query(dimension: int) -> dict[int | CategoryKey, Node]:
    """The inputs of a query point. Only its first coordinate changes within a search."""
    query = create_inputs(Dependency.QUERY)
    query[0] = create_input(Dependency.SEARCH)
    query.update({j: create_input(Dependency.QUERY) for j in range(1, dimension)})
    return query


class StagedProgram:
    """Computes a total, a diagonal and their stake, once for each query and each step of a search.

    The scalars are, in order: t, the offset's intercept and slope, the query's other inputs, and
    what the programs store.
    """

    def __init__(
        self, query: Sequence[Node], columns: Sequence[Node], total: Node, diagonal: Node
    ) -> None:
        t, *objects = query
        intercept, slope = create_input(Dependency.SEARCH), create_input(Dependency.SEARCH)
        outputs = [total, diagonal, total + diagonal * (intercept + slope * t)]
        self.layout = Layout(columns, [t, intercept, slope, *objects])
        fixed = Dependency.ROW | Dependency.QUERY | Dependency.SUM
        self._query_program = Program(self.layout, find_frontier(outputs, fixed, self.layout))
        self._search_program = Program(self.layout, outputs)
        self._output_indices = [3 * self.layout.scalars[node] for node in outputs]
        self._row_range = np.zeros((1, 2), dtype=np.int64)
        self._offset: Offset | None = None
        self.scalars = np.zeros((len(self.layout.scalars), 3, 1))
        self._words = memoryview(self.scalars).cast("B").cast("d")

    def select_query(self, point: Floats, columns: Floats, row_count: int) -> None:
        """Set the query, which has one ball for each of its inputs, and the rows to sum over."""
        self._columns, self._row_range[0, 1] = columns, row_count
        self.scalars[_SEARCH_INPUT_COUNT : _SEARCH_INPUT_COUNT + len(point) - 1, :, 0] = point[1:]
        self._query_program.run_rows(columns, self.scalars, self._row_range)

    def evaluate(self, t: Ball, offset: Offset) -> list[Ball]:
        words = self._words
        words[0], words[1], words[2] = t
        if offset is not self._offset:
            self.scalars[1:_SEARCH_INPUT_COUNT, :, 0], self._offset = offset, offset
        self._search_program.run_rows(self._columns, self.scalars, self._row_range)
        return [(words[i], words[i + 1], words[i + 2]) for i in self._output_indices]

"""The running sum of any term, row by row."""

from collections.abc import Hashable, Sequence

import numpy as np

from k29.arithmetic.double_word.conversion import Ball
from k29.arithmetic.double_word.graph import Dependency, create_input, find_frontier
from k29.arithmetic.double_word.machine import Floats
from k29.arithmetic.double_word.program import Layout, Program
from k29.arithmetic.double_word.tables import copy_table
from k29.arithmetic.exact import Point
from k29.fast_sums.compiled.programs import StagedProgram, create_query
from k29.fast_sums.compiled.term_sum import Offset, TermSum
from k29.fast_sums.factors import get_category
from k29.fast_sums.terms import ProductTerm, create_inputs


class PairwiseTermSum(TermSum):
    """Each part of the term's graph runs as rarely as it can.

    What depends on a past point alone is stored when it is added. What depends on it and on the
    object is computed once a round, and only the rest in each step of the search.
    """

    def __init__(self, term: ProductTerm, dimension: int) -> None:
        self._category_key = term.category_key
        query, past = create_query(dimension), create_inputs(Dependency.ROW)
        residual = create_input(Dependency.ROW)
        self._total = term.get_total(query, past, residual)
        stored = find_frontier([self._total], Dependency.ROW)
        self._code_keys = [key for key in query if not isinstance(key, int)]
        self._codes: dict[Hashable, int] = {}
        self._row_layout = Layout([residual, *(past[key] for key in query)])
        self._row_program = Program(self._row_layout, stored)
        self._row = np.zeros((len(self._row_layout.columns), 3, 1))
        self._row_range = np.array([[0, 1]], dtype=np.int64)
        self._stored_indices = np.array([self._row_layout.columns[node] for node in stored])
        self._program = StagedProgram(
            list(query.values()), stored, self._total, term.get_diagonal(query)
        )
        self._empty_table = np.empty((len(self._program.layout.columns), 3, 0))
        self._tables: dict[Hashable, tuple[Floats, int]] = {}

    def add(self, z: Point, point: Floats, residual: Ball) -> None:
        row, inputs = self._row, self._append_codes(z, point)
        row[0, :, 0], row[1 : 1 + len(inputs), :, 0] = residual, inputs
        self._row_program.run_rows(row, self._program.scalars, self._row_range)
        category = get_category(self._category_key, z)
        table, count = self._tables.get(category, (self._empty_table, 0))
        if count == table.shape[2]:
            table = copy_table(table, count + count // 2 + 1)
        table[: len(self._stored_indices), :, count] = row[self._stored_indices, :, 0]
        self._tables[category] = table, count + 1

    def select_query(self, z: Point, point: Floats) -> None:
        category = get_category(self._category_key, z)
        self._table, self._row_count = self._tables.get(category, (self._empty_table, 0))
        self._program.select_query(self._append_codes(z, point), self._table, self._row_count)

    def evaluate(self, t: Ball, offset: Offset) -> Sequence[Ball]:
        return self._program.evaluate(t, offset)

    def _append_codes(self, z: Point, point: Floats) -> Floats:
        """Indicators that are compared pair by pair read an integer code for each category."""
        if not self._code_keys:
            return point
        categories = [get_category(key, z) for key in self._code_keys]
        codes = [(self._codes.setdefault(c, len(self._codes)), 0, 0) for c in categories]
        return np.concatenate([point, codes])

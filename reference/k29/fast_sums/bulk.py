"""The kernel sums of a recorded game, a block of rounds at a time. This module loads numba."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from k29.arithmetic.double_word.arrays import ArrayFunction, IntervalArray
from k29.arithmetic.double_word.graph import (
    Dependency,
    Node,
    add_nodes,
    create_input,
    find_frontier,
)
from k29.arithmetic.double_word.machine import Floats, Integers, sum_features
from k29.arithmetic.double_word.opcodes import LANE_COUNT
from k29.arithmetic.exact import Point
from k29.fast_sums.factors import CategoryKey, Component, Inputs, get_category
from k29.fast_sums.minima import sum_across, sum_within
from k29.fast_sums.pairs import PairSums, Rows, find_earlier_rows
from k29.fast_sums.terms import ProductTerm, create_inputs

CHUNK_SIZE = 1 << 17
_MAX_FEATURE_COUNT = 2000
_MAX_TABLE_SIZE = 1 << 18
"""Features times rounds in one table."""


class BulkTerms(NamedTuple):
    """For each round n of a block: Σ_{i<n} 𝐊(zₙ, zᵢ)·rᵢ over the whole game, and 𝐊(zₙ, zₙ)."""

    totals: IntervalArray
    diagonals: IntervalArray


class _Block:
    """One block's inputs. A coordinate is converted, or a category coded, when it is first read."""

    def __init__(
        self,
        points: Sequence[Point],
        residuals: IntervalArray,
        columns: Mapping[int, IntervalArray],
        codes: dict[CategoryKey, dict[Hashable, int]],
    ) -> None:
        self.points, self.residuals, self._codes = points, residuals, codes
        self._columns: dict[int | CategoryKey, IntervalArray] = dict(columns.items())

    def get_column(self, key: int | CategoryKey) -> IntervalArray:
        if key not in self._columns:
            if isinstance(key, int):
                self._columns[key] = IntervalArray.from_fractions([z[key] for z in self.points])
            elif key:
                codes = self._codes.setdefault(key, {})
                column = [codes.setdefault(get_category(key, z), len(codes)) for z in self.points]
                self._columns[key] = IntervalArray.from_floats(column)
            else:
                self._columns[key] = IntervalArray.full(len(self.residuals), 0)
        return self._columns[key]

    def get_categories(self, key: CategoryKey) -> Integers:
        return self.get_column(key).approximate().astype(np.int64)


class BulkSum:
    """The sums of one game, which is fed in consecutive blocks. Use `create_bulk_sum`."""

    def __init__(self, terms: Sequence[ProductTerm]) -> None:
        self._codes: dict[CategoryKey, dict[Hashable, int]] = {}
        self._sums = [bulk_sum for term in terms for bulk_sum in _create_term_sums(term)]
        z = create_inputs(Dependency.ROW)
        self._diagonals = _BlockFunction(z, [add_nodes(term.get_diagonal(z) for term in terms)])

    def process_block(
        self,
        points: Sequence[Point],
        residuals: Sequence[Fraction] | IntervalArray,
        columns: Mapping[int, IntervalArray] | None = None,
    ) -> BulkTerms:
        """Enclose the terms of the next rounds, and add those rounds to the history.

        Parameters
        ----------
        points
            The points z, which the caller has checked to be in the kernel's domain.
        residuals
            One residual for each point.
        columns
            Coordinates that are already enclosed, by their index in z. If all are given, `points`
            is read only for the categories of indicators and bins.

        Returns
        -------
        BulkTerms
            An element is unbounded if a value that it needs overflowed or may be undefined.

        Examples
        --------
        >>> import k29
        >>> from k29.fast_sums.factory import create_bulk_sum
        >>> points, residuals = [(Fraction(1, 2),), (Fraction(1),)], [Fraction(1, 2), Fraction(0)]
        >>> bulk_sum = create_bulk_sum(k29.Polynomial(2), 1)
        >>> totals, diagonals = bulk_sum.process_block(points, residuals)
        >>> Fraction(9, 8) in totals[1], 4 in diagonals[1]
        (True, True)
        """
        if not isinstance(residuals, IntervalArray):
            residuals = IntervalArray.from_fractions(residuals)
        if not len(residuals):
            return BulkTerms(residuals, residuals)
        block = _Block(points, residuals, columns or {}, self._codes)
        first, *others = (term_sum.process_block(block) for term_sum in self._sums)
        return BulkTerms(sum(others, first), IntervalArray(self._diagonals(block)[0]))


class _BlockFunction:
    """Nodes in the inputs z and `_RESIDUAL`, as a function from a block's rows to a table."""

    def __init__(self, z: Inputs, outputs: Sequence[Node]) -> None:
        self._keys, self._function = list(z), ArrayFunction([_RESIDUAL, *z.values()], outputs)

    def __call__(self, block: _Block, rows: slice = slice(None)) -> Floats:
        arguments = [block.residuals, *map(block.get_column, self._keys)]
        return self._function.compute_table([argument[rows] for argument in arguments])


_RESIDUAL = create_input(Dependency.ROW)


class _FeatureSum:
    """Components without keys: a total for each feature and category, in O(1) a round."""

    def __init__(self, z: Inputs, components: Sequence[Component], key: CategoryKey) -> None:
        weights = [component.past * _RESIDUAL for component in components]
        self._features = _BlockFunction(z, [component.query for component in components] + weights)
        self._key, self._totals = key, np.zeros((0, 3, len(components)))

    def process_block(self, block: _Block) -> IntervalArray:
        categories, feature_count = block.get_categories(self._key), self._totals.shape[2]
        if (missing_count := int(categories.max()) + 1 - len(self._totals)) > 0:
            self._totals = np.pad(self._totals, [(0, missing_count), (0, 0), (0, 0)])
        step, results = max(_MAX_TABLE_SIZE // feature_count, LANE_COUNT), []
        for start in range(0, len(categories), step):
            rows = slice(start, start + step)
            features, weights = np.split(self._features(block, rows), 2)
            out = np.zeros((3, features.shape[2]))
            sum_features(features, weights, categories[rows], self._totals, out)
            results.append(IntervalArray(out))
        return IntervalArray.concatenate(results)


class _MinimumSum:
    """One component with keys. The history is kept in chunks, which bounds the temporary arrays."""

    def __init__(self, z: Inputs, component: Component, key: CategoryKey) -> None:
        self._columns = _BlockFunction(z, [component.past * _RESIDUAL, *component.keys])
        self._scale, self._key = _BlockFunction(z, [component.query]), key
        self._chunks: list[Rows] = []

    def process_block(self, block: _Block) -> IntervalArray:
        rows = Rows(self._columns(block), block.get_categories(self._key))
        totals = sum((sum_across(chunk, rows) for chunk in self._chunks), sum_within(rows))
        if self._chunks and len(self._chunks[-1].categories) < CHUNK_SIZE:
            rows = self._chunks.pop().concatenate(rows)
        self._chunks.append(rows)
        return totals * IntervalArray(self._scale(block)[0])


class _PairwiseSum:
    """Any term, pair by pair. What depends on one point alone is computed once."""

    def __init__(self, term: ProductTerm) -> None:
        query, past = create_inputs(Dependency.QUERY), create_inputs(Dependency.ROW)
        total = term.get_total(query, past, _RESIDUAL)
        columns = find_frontier([total], Dependency.ROW)
        self._columns, self._key = _BlockFunction(past, columns), term.category_key
        self._rows = Rows(np.empty((len(columns), 3, 0)), np.empty(0, dtype=np.int64))
        self._query_keys, self._sums = list(query), PairSums(total, columns, list(query.values()))

    def process_block(self, block: _Block) -> IntervalArray:
        new_rows = Rows(self._columns(block), block.get_categories(self._key))
        self._rows = self._rows.concatenate(new_rows)
        order, starts, stops = find_earlier_rows(self._rows.categories, len(block.residuals))
        queries = np.array([block.get_column(key).balls for key in self._query_keys])
        table = self._rows.table.take(order, axis=2)
        return self._sums(table, queries.reshape(-1, 3, len(starts)), starts, stops)


def _create_term_sums(term: ProductTerm) -> Iterator[_FeatureSum | _MinimumSum | _PairwiseSum]:
    if not term.is_expandable(_MAX_FEATURE_COUNT):
        yield _PairwiseSum(term)
        return
    z = create_inputs(Dependency.ROW)
    components = term.expand_components(z)
    if features := [component for component in components if not component.keys]:
        yield _FeatureSum(z, features, term.category_key)
    for component in components:
        if component.keys:
            yield _MinimumSum(z, component, term.category_key)

"""The running sum of a Sobolev term, in the form that `factors.SobolevFactor` derives."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np

from k29.arithmetic.double_word.balls import ONE, Pair, add, divide, get_relative_error, multiply
from k29.arithmetic.double_word.compilation import compile_entry_point, compile_subroutine
from k29.arithmetic.double_word.conversion import Ball, convert_real
from k29.arithmetic.double_word.elementary import exp
from k29.arithmetic.double_word.machine import Floats, Integers
from k29.arithmetic.exact import Point
from k29.fast_sums.compiled.search import find_safe_point
from k29.fast_sums.compiled.sobolev_index import IndexState, MinimumIndex, sum_index
from k29.fast_sums.compiled.term_sum import Offset, TermSum
from k29.fast_sums.factors import SOBOLEV_CONSTANTS, get_category
from k29.fast_sums.terms import ProductTerm

_NORMALISER, _DECAY_WEIGHT, _GROWTH_WEIGHT = map(convert_real, SOBOLEV_CONSTANTS)

type _Line = tuple[IndexState, Floats, Floats]
"""The index, the query's keys, and its factors of the total and of the diagonal."""


class SobolevTermSum(TermSum):
    """For a term whose only factor is the Sobolev kernel on distinct `coordinates`."""

    def __init__(self, term: ProductTerm, coordinates: Sequence[int]) -> None:
        self._coordinates = np.array(sorted(coordinates), dtype=np.int64)
        self._category_key, self._scale = term.category_key, convert_real(term.scale)
        self._indices: dict[Hashable, MinimumIndex]
        self._indices = defaultdict(partial(MinimumIndex, len(coordinates)))
        self._keys, self._factors = np.zeros((len(coordinates), 3)), np.zeros((2, 3))
        self._sees_move = 0 in coordinates
        self._line: _Line
        self._first_coordinate: Ball

    def add(self, z: Point, point: Floats, residual: Ball) -> None:
        index = self._indices[get_category(self._category_key, z)]
        row = index.reserve_row()
        _fill_row(index.rows, row, point, self._coordinates, residual)

    def select_query(self, z: Point, point: Floats) -> None:
        _split_query(self._keys, self._factors, point, self._coordinates, self._scale)
        index = self._indices[get_category(self._category_key, z)]
        state = index.select_query(self._keys)
        self._line = state, self._keys, self._factors
        if not self._sees_move:
            self._first_coordinate = tuple(point[self._coordinates[0]].tolist())

    def evaluate(self, t: Ball, offset: Offset) -> Sequence[Ball]:
        first = t if self._sees_move else self._first_coordinate
        return _evaluate(self._line, first, t, offset)

    def find_safe_point(self, offset: Offset, tolerance: float) -> Pair:
        if not self._sees_move:
            return super().find_safe_point(offset, tolerance)
        return _find_safe_point(self._line, offset, tolerance)


@compile_subroutine
def _split_coordinate(s: Ball) -> tuple[Ball, Ball]:
    """v(s)/√sinh 1 times the key's relative error, and the key w(s)."""
    growth = exp(s)
    decay = divide(ONE, growth)
    scale = add(multiply(decay, _DECAY_WEIGHT), multiply(growth, _GROWTH_WEIGHT))
    key = divide(multiply(add(growth, decay), _NORMALISER), scale)
    return multiply(scale, get_relative_error(key)), key


@compile_subroutine
def _get_ball(table: Floats, row: int) -> Ball:
    return table[row, 0], table[row, 1], table[row, 2]


@compile_entry_point
def _fill_row(rows: Floats, row: int, point: Floats, coordinates: Integers, weight: Ball) -> None:
    for axis in range(len(coordinates)):
        scale, key = _split_coordinate(_get_ball(point, coordinates[axis]))
        weight = multiply(weight, scale)
        rows[3 + 2 * axis, row], rows[4 + 2 * axis, row], _ = key
    rows[0, row], rows[1, row], rows[2, row] = weight


@compile_entry_point
def _split_query(
    keys: Floats, factors: Floats, point: Floats, coordinates: Integers, term_scale: Ball
) -> None:
    """Fill in all that does not depend on the first coordinate."""
    total_factor = diagonal_factor = term_scale
    for axis in range(1, len(coordinates)):
        scale, key = _split_coordinate(_get_ball(point, coordinates[axis]))
        keys[axis, 0], keys[axis, 1], _ = key
        total_factor = multiply(total_factor, scale)
        diagonal_factor = multiply(diagonal_factor, multiply(multiply(scale, scale), key))
    factors[0, 0], factors[0, 1], factors[0, 2] = total_factor
    factors[1, 0], factors[1, 1], factors[1, 2] = diagonal_factor


@compile_subroutine
def _compute_terms(line: _Line, first: Ball, t: Ball, offset: Offset) -> tuple[Ball, Ball, Ball]:
    state, keys, factors = line
    scale, key = _split_coordinate(first)
    keys[0, 0], keys[0, 1], _ = key
    total = multiply(multiply(_get_ball(factors, 0), scale), sum_index(state, keys))
    diagonal = multiply(_get_ball(factors, 1), multiply(multiply(scale, scale), key))
    return total, diagonal, add(total, multiply(diagonal, add(offset[0], multiply(offset[1], t))))


@compile_entry_point
def _evaluate(line: _Line, first: Ball, t: Ball, offset: Offset) -> tuple[Ball, Ball, Ball]:
    return _compute_terms(line, first, t, offset)


@compile_subroutine
def _enclose_stake(state: tuple[_Line, Offset], high: float, low: float) -> Ball:
    return _compute_terms(state[0], (high, low, 0.0), (high, low, 0.0), state[1])[2]


@compile_subroutine
def _estimate_stake(state: tuple[_Line, Offset], t: float) -> float:
    return _enclose_stake(state, t, 0.0)[0]


@compile_entry_point
def _find_safe_point(line: _Line, offset: Offset, tolerance: float) -> Pair:
    return find_safe_point(_estimate_stake, _enclose_stake, (line, offset), tolerance)

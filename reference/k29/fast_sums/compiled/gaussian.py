"""The running sum of a Gaussian term, whose search is steered in plain floats."""

import numpy as np

from k29.arithmetic.double_word.compilation import compile_entry_point
from k29.arithmetic.double_word.elementary import estimate_exp
from k29.arithmetic.double_word.graph import as_node, sort_topologically
from k29.arithmetic.double_word.machine import Floats
from k29.arithmetic.double_word.opcodes import LANE_COUNT, Opcode
from k29.arithmetic.exact import Point
from k29.fast_sums.compiled.pairwise import PairwiseTermSum
from k29.fast_sums.compiled.term_sum import Offset
from k29.fast_sums.factors import GaussianFactor
from k29.fast_sums.terms import ProductTerm

_CELL_WIDTH, _MOMENT_COUNT = 1 / 64, 7


class GaussianTermSum(PairwiseTermSum):
    """For a term whose only factor is a Gaussian that sees the first coordinate.

    A step of the search reads two columns: the past first coordinates in units of σ·√2, and the
    weights, which hold the residuals and the objects' factors. If there are many rows, one pass
    condenses them into Taylor moments for the cells of [0, 1].
    """

    def __init__(self, term: ProductTerm, factor: GaussianFactor, dimension: int) -> None:
        super().__init__(term, dimension)
        columns = self._program.layout.columns
        nodes = sort_topologically([self._total], columns.__contains__)
        (exponent,) = (
            n for n in nodes if n.opcode is Opcode.GAUSSIAN_EXPONENT and n not in columns
        )
        position = exponent.operands[0]
        (weight,) = (node for node in nodes if node in columns and node is not position)
        self._weight_index, self._position_index = columns[weight], columns[position]
        self._unit, self._scale = factor.get_unit().constant[0], as_node(term.scale).constant[0]
        self._moments: Floats | None = None
        self._lanes = np.empty(LANE_COUNT)

    def select_query(self, z: Point, point: Floats) -> None:
        super().select_query(z, point)
        self._moments = None

    def estimate_stake(self, t: float, offset: Offset) -> float:
        weights = self._table[self._weight_index, 0]
        positions = self._table[self._position_index, 0]
        position, count, cell_count = t * self._unit, self._row_count, self._unit / _CELL_WIDTH + 2
        if 4 * cell_count < count:
            if self._moments is None:
                self._moments = np.zeros((int(cell_count), _MOMENT_COUNT))
                _accumulate_moments(weights, positions, count, self._moments)
            total = _estimate_from_moments(self._moments, position)
        else:
            total = _estimate_total(weights, positions, count, position, self._lanes)
        return self._scale * (total + offset[0][0] + offset[1][0] * t)


@compile_entry_point
def _accumulate_moments(weights: Floats, positions: Floats, count: int, moments: Floats) -> None:
    """Each cell's Σ weight·exp(−δ²)·δ^k, where δ is the distance from the cell's centre."""
    for i in range(count):
        cell = (
            int(min(len(moments) - 1.0, positions[i] / _CELL_WIDTH + 0.5))
            if positions[i] > 0
            else 0
        )
        delta = positions[i] - cell * _CELL_WIDTH
        square = delta * delta
        term = weights[i] * (1 - square * (1 - square * (1 / 2 - square * (1 / 6))))
        for k in range(_MOMENT_COUNT):
            moments[np.uint64(cell), k] += term
            term *= delta


@compile_entry_point
def _estimate_from_moments(moments: Floats, t: float) -> float:
    """With d the distance from a cell's centre, exp(−(d − δ)²) = exp(−d²)·exp(−δ²)·exp(2dδ)."""
    total = 0.0
    for cell in range(len(moments)):
        distance, series = t - cell * _CELL_WIDTH, 0.0
        for k in range(_MOMENT_COUNT - 1, -1, -1):
            series = moments[cell, k] + series * distance * (2 / (k + 1))
        total += series * estimate_exp(-distance * distance)
    return total


@compile_entry_point
def _estimate_total(
    weights: Floats, positions: Floats, count: int, t: float, lanes: Floats
) -> float:
    for i in range(LANE_COUNT):
        lanes[i] = 0.0
    for start in range(0, count, LANE_COUNT):
        block_weights, block_positions = weights[start:], positions[start:]
        for i in range(min(count - start, LANE_COUNT)):
            lanes[i] += block_weights[i] * estimate_exp(-((block_positions[i] - t) ** 2))
    total = 0.0
    for i in range(LANE_COUNT):
        total += lanes[i]
    return total

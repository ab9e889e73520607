"""A quick estimate of the worst decision rule D for a game, the same on every machine.

`refute` needs one for every node of its game tree, and writes it to a trace. So this takes a single
step where `find_worst_rule` iterates, and uses no LAPACK, whose rounding varies. The selected
rule's regret and norm are then computed exactly.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import sqrt, sumprod
from typing import NamedTuple

import mpmath

from k29.arithmetic.enclosure import approximate, get_upper
from k29.arithmetic.exact import Point
from k29.errors import InputError
from k29.games.losses import AbsoluteLoss, Loss, SquareLoss
from k29.spaces.basis import HatBasis, evaluate_products
from k29.spaces.constant_rule import ConstantGrid
from k29.spaces.grids import Grid
from k29.spaces.space import Norm, Space

type LabelCounts = Mapping[Point, _ObjectCounts]
type RuleParameters = Fraction | list[float]
"""A constant decision, or the values of 2D − 1 at the knots."""

_KNOT_COUNTS = {1: 9, 2: 3, 3: 2}
"""Knots on each axis, by the number of axes. Further coordinates get none."""
_SCALE_FACTORS = 0.25, 0.5, 1.0, 1.5, 3.0
_DENOMINATOR = 1000


class _ObjectCounts(NamedTuple):
    """How often an object has had each label, and the value of each basis function there."""

    zero_count: int
    one_count: int
    heights: Sequence[float]


class RuleEstimator:
    """Constant rules, and piecewise-linear ones where their norms are known."""

    def __init__(self, loss: Loss, space: Space, precision: int) -> None:
        self._constants: list[tuple[float, float, float, Fraction]] = []
        for gamma in (Fraction(k, 16) for k in sorted(range(17), key=lambda k: abs(k - 8))):
            try:
                norm = get_upper(
                    ConstantGrid(gamma)
                    .compose_exposure(loss)
                    .compute_norm_squared_in(space, precision)
                )
            except InputError:
                continue
            if_zero, if_one = (approximate(loss(y, gamma)) for y in (0, 1))
            self._constants.append((if_zero, if_one, sqrt(norm), gamma))
        if not self._constants:
            raise InputError("no rule D has a known norm for this loss and kernel; try sobolev")
        has_grids = type(loss) in (AbsoluteLoss, SquareLoss) and space.tensor and space.tensor.norms
        self._grids = _GridRules(space, is_square=type(loss) is SquareLoss) if has_grids else None
        self.description = "piecewise-linear rules" if has_grids else "constant rules"

    def count_label(self, counts: LabelCounts, x: Point, y: int) -> LabelCounts:
        """Return a copy of `counts` with one more round."""
        if (entry := counts.get(x)) is None:
            entry = _ObjectCounts(0, 0, self._grids.compute_heights(x) if self._grids else ())
        zero_count, one_count, heights = entry
        return {**counts, x: _ObjectCounts(zero_count + 1 - y, one_count + y, heights)}

    def estimate_worst_rule(
        self, total_loss: float, counts: LabelCounts
    ) -> tuple[float, RuleParameters]:
        """Estimate the largest regret/(‖e∘D‖ + 1), with that D's parameters for `create_rule`."""
        zeros = sum(entry.zero_count for entry in counts.values())
        ones = sum(entry.one_count for entry in counts.values())
        candidates: list[tuple[float, RuleParameters]] = [
            ((total_loss - zeros * if_zero - ones * if_one) / (norm + 1), gamma)
            for if_zero, if_one, norm, gamma in self._constants
        ]
        if self._grids is not None:
            candidates += self._grids.list_candidates(total_loss, counts)
        return max(candidates, key=lambda pair: pair[0])

    def create_rule(self, parameters: RuleParameters) -> Grid:
        if isinstance(parameters, Fraction):
            return ConstantGrid(parameters)
        assert self._grids is not None
        return Grid(
            self._grids.axes,
            [Fraction(round((1 + h) / 2 * _DENOMINATOR), _DENOMINATOR) for h in parameters],
        )


class _GridRules:
    """At the knots, h = 2D − 1 has ‖h‖² = hᵀGh, and near h = 0 the regret grows like aᵀh.

    So the best direction is G⁻¹a. It is scaled by several factors, and clipped to [−1, 1].
    """

    def __init__(self, space: Space, *, is_square: bool) -> None:
        assert space.tensor is not None
        scale, norms = space.tensor
        names = [name for name in space.names if name in norms][: max(_KNOT_COUNTS)]
        self._basis = HatBasis.create_uniform(_KNOT_COUNTS[len(names)] - 1)
        self._is_square, self._indices = is_square, list(map(space.names.index, names))
        self.axes = dict.fromkeys(names, self._basis.knots)
        gram = [[1.0]]
        for name in names:
            gram = _compute_kronecker_product(gram, self._compute_gram(norms[name]))
        factor = min(approximate(1 / scale), 1e200)
        self._gram = [[entry * factor for entry in row] for row in gram]
        # Unlike LAPACK, mpmath gives the same inverse on every machine. Its scale does not matter.
        with mpmath.workprec(128):
            inverse = mpmath.inverse(mpmath.matrix(gram))
        self._inverse = [list(map(float, row)) for row in inverse.tolist()]

    def list_candidates(
        self, total_loss: float, counts: LabelCounts
    ) -> list[tuple[float, list[float]]]:
        """Return regret/(‖h‖ + 1) and h, for each scale factor."""
        heights = [entry.heights for entry in counts.values()]
        excesses = [ones - zeros for zeros, ones, _ in counts.values()]
        gradient = _multiply_matrix(list(zip(*heights, strict=True)), excesses)
        direction = _multiply_matrix(self._inverse, gradient)
        sizes = [zeros + ones for zeros, ones, _ in counts.values()]
        round_count = sum(sizes)
        candidates, largest = [], max(map(abs, direction))
        for factor in _SCALE_FACTORS if largest else ():
            h = [min(max(value * factor / largest, -1.0), 1.0) for value in direction]
            norm = sqrt(abs(sumprod(h, _multiply_matrix(self._gram, h))))
            if self._is_square:  # Σ (1 − s·h(x))²/4 for s = 2y − 1.
                squares = [value * value for value in _multiply_matrix(heights, h)]
                loss = (round_count - 2 * sumprod(gradient, h) + sumprod(sizes, squares)) / 4
            else:
                loss = (round_count - sumprod(gradient, h)) / 2
            candidates.append(((total_loss - loss) / (norm + 1), h))
        return candidates

    def _compute_gram(self, norm: Norm) -> list[list[float]]:
        gram, indices = self._basis.compute_gram(norm), range(len(self._basis))
        units = ([Fraction(i == j) for i in indices] for j in indices)
        return [list(map(float, gram.multiply(unit))) for unit in units]

    def compute_heights(self, x: Point) -> list[float]:
        point = [x[j] for j in self._indices]
        numerators, denominator = evaluate_products([self._basis] * len(point), point)
        heights = [0.0] * len(self._gram)
        for index, numerator in numerators:
            heights[index] = numerator / denominator
        return heights


def _compute_kronecker_product(a: list[list[float]], b: list[list[float]]) -> list[list[float]]:
    """As `numpy.kron`. Importing NumPy would add a tenth to the time of a default search."""
    return [[u * v for u in a_row for v in b_row] for a_row in a for b_row in b]


def _multiply_matrix(matrix: Sequence[Sequence[float]], vector: Sequence[float]) -> list[float]:
    """Unlike BLAS, `sumprod` uses exact products in a fixed order, so machines agree."""
    return [sumprod(row, vector) for row in matrix]

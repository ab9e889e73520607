"""The worst decision rule in the span of one basis, in floats. Nothing here is trusted.

Write g = e∘D for a rule's exposure, and s = 2y − 1. Each loss of D is a convex function of s·g, so

    regret against D  −  C·√n·(‖g‖ + 1)

is concave in g's coefficients. It is maximised by minorisation: each step puts a quadratic below
it, with ‖g‖ ≤ (‖g‖² + m²)/2m for the latest norm m, and maximises that within the box.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from k29.spaces.basis import HatBasis
from k29.spaces.space import Norm

type Floats = NDArray[np.float64]

_MAX_STEPS, _MAX_ACTIVE_SETS = 30, 6
_TOLERANCE = 1e-3


class MarginLoss(NamedTuple):
    """A loss as a function of s·g, with its slope, a bound on its curvature, and one on |g|."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    curvature: float
    limit: float


MARGIN_LOSSES = {
    "absolute": MarginLoss(lambda t: (1 + t) / 2, lambda t: np.full_like(t, 0.5), 0.0, 1.0),
    "square": MarginLoss(lambda t: (1 + t) ** 2 / 4, lambda t: (1 + t) / 2, 0.5, 1.0),
    "log": MarginLoss(lambda t: np.log1p(np.exp(t)), lambda t: 1 / (1 + np.exp(-t)), 0.25, 30.0),
}


class GameArrays(NamedTuple):
    """For each round: s, Predictor's total loss so far, and √(C²·n + allowance)."""

    signs: Floats
    total_losses: Floats
    growth: Floats


class DesignMatrix(NamedTuple):
    """A basis: its Gram matrix, and for each round the indices and values of its non-zero members.

    A round's values are non-negative and add up to at most 1.
    """

    gram: Floats
    indices: NDArray[np.intp]
    heights: Floats

    @staticmethod
    def from_hats(basis: HatBasis, norm: Norm, column: Floats) -> DesignMatrix:
        """Evaluate `basis`, which has at least two knots, at each value in `column`."""
        return DesignMatrix(basis.compute_gram(norm).to_array(), *basis.evaluate_array(column))

    def create_product(self, other: DesignMatrix) -> DesignMatrix:
        """Return the tensor product, with the index of `other` varying fastest."""
        shape = len(self.indices), -1
        indices = self.indices[:, :, None] * len(other.gram) + other.indices[:, None, :]
        heights = self.heights[:, :, None] * other.heights[:, None, :]
        gram = np.asarray(np.kron(self.gram, other.gram), float)
        return DesignMatrix(gram, indices.reshape(shape), heights.reshape(shape))

    def compute_values(self, coefficients: Floats, round_count: int) -> Floats:
        """Return the function's value in each of the first rounds."""
        terms = coefficients[self.indices[:round_count]] * self.heights[:round_count]
        return np.asarray(terms.sum(1))

    def sum_heights(self, weights: Floats) -> Floats:
        """Return Σ weight·height for each member of the basis, over the first rounds."""
        terms = self.heights[: len(weights)] * weights[:, None]
        totals = np.bincount(self.indices[: len(weights)].ravel(), terms.ravel(), len(self.gram))
        return np.asarray(totals, float)


class Estimate(NamedTuple):
    ratio: float
    """The largest ratio of the regret to its bound."""
    peak_round: int
    first_round: int
    """The first round in which the ratio is clearly over 1, or else `peak_round`."""
    coefficients: Floats


def optimize_rule(
    design: DesignMatrix, game: GameArrays, loss: MarginLoss, round_count: int
) -> Estimate:
    """Find the worst g for the first `round_count` rounds, and evaluate it on the whole game."""
    signs, growth = game.signs[:round_count], float(game.growth[round_count - 1])
    # A round's heights add up to at most 1, so this diagonal dominates the loss's Hessian.
    damping = loss.curvature * design.sum_heights(np.ones(round_count))
    coefficients, norm = np.zeros(len(design.gram)), growth
    for _ in range(_MAX_STEPS):
        previous = coefficients
        slopes = loss.slope(design.compute_values(previous, round_count) * signs)
        target = damping * previous - design.sum_heights(slopes * signs)
        matrix = np.diag(damping) + growth / norm * design.gram
        coefficients = _minimize_in_box(matrix, target, previous, loss.limit)
        norm = float(np.sqrt(max(float(coefficients @ design.gram @ coefficients), 0)))
        if norm < _TOLERANCE or np.abs(coefficients - previous).max() < _TOLERANCE:
            break
    losses = loss.value(design.compute_values(coefficients, len(game.signs)) * game.signs)
    ratios = (game.total_losses - np.cumsum(losses)) / (game.growth * (norm + 1))
    peak = int(ratios.argmax())
    first = int(np.argmax(ratios >= min(ratios[peak], 1 + _TOLERANCE)))
    return Estimate(float(ratios[peak]), peak + 1, first + 1, coefficients)


def _minimize_in_box(matrix: Floats, target: Floats, values: Floats, limit: float) -> Floats:
    """Approximately minimise v·matrix·v/2 − target·v over |v| ≤ limit, by active sets."""
    active: Floats = np.full(len(values), np.nan)
    for _ in range(_MAX_ACTIVE_SETS):
        trial = values + (target - matrix @ values) / np.diag(matrix)
        previous, active = active, np.sign(trial) * (np.abs(trial) > limit)
        if np.array_equal(previous, active):
            break
        free, values = active == 0, active * limit
        values[free] = np.linalg.solve(matrix[np.ix_(free, free)], (target - matrix @ values)[free])
    return np.clip(values, -limit, limit)

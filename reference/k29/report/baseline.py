"""Predictor's losses beside those of the constant decision that is best in hindsight."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from statistics import fmean

import numpy as np

from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import approximate
from k29.arithmetic.exact import HALF
from k29.claims.proposition1 import RegretCertificate, compute_regret_bound
from k29.games.decision_state import DecisionState
from k29.report.downsampling import Floats, Indices
from k29.report.replay import create_grid

_PRECISION = 32


@dataclass(frozen=True)
class Baseline:
    """Cumulative losses on the scaled labels, after each round."""

    gamma: Fraction
    """The best constant decision."""
    constant_losses: Floats
    predictor_losses: Floats


def compute_baseline(state: DecisionState) -> Baseline:
    @cache
    def estimate_loss(y: int, gamma: Fraction) -> float:
        return approximate(state.loss(y, gamma, _PRECISION))

    labels = [round.y for round in state.rounds]
    counts = Counter(labels)
    gamma = min(
        _list_candidates(state, labels),
        key=lambda gamma: sum(count * estimate_loss(y, gamma) for y, count in counts.items()),
    )
    losses = [approximate(state.loss(y, move.gamma, _PRECISION)) for _, move, y in state.rounds]
    return Baseline(gamma, np.cumsum([estimate_loss(y, gamma) for y in labels]), np.cumsum(losses))


def compute_constant_bounds(
    state: DecisionState, gamma: Fraction, rounds: Indices
) -> Floats | None:
    """Proposition 1's bound against D = `gamma`, or None if the constants have no known norm."""
    if (one_norm_squared := state.game.kernel.one_norm_squared) is None:
        return None
    norm = sqrt(state.loss.exposure(gamma, _PRECISION) ** 2 * one_norm_squared, _PRECISION)
    rate = RegretCertificate(state).get_rate(state.precision)
    bounds = (compute_regret_bound(norm, rate, int(n), state.allowance, _PRECISION) for n in rounds)
    return np.array([approximate(bound) for bound in bounds])


def _list_candidates(state: DecisionState, labels: Sequence[Fraction]) -> list[Fraction]:
    """Binary labels admit any loss, so a grid is searched. A real target has its own minimiser."""
    target = state.game.target
    if target.is_binary:
        return create_grid(200) if state.loss.finite_at_ends else create_grid(200)[1:-1]
    if target.name == "mean":
        return [Fraction(fmean(labels))]
    return [sorted(labels)[int((target.level or HALF) * len(labels))]]

"""The moves of one round as a path, where the forecast is a single number."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import pairwise
from typing import Any

from k29.arithmetic.enclosure import (
    Real,
    get_sign,
)
from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.verdicts import get_precision_schedule
from k29.errors import Indeterminate
from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.losses import AbsoluteLoss, Loss
from k29.games.real_losses import is_builtin_loss
from k29.games.rounds import Decision
from k29.games.stakes import StakeFunction

_GRID_BITS = 80
"""The resolution of a user's loss's path. Under log loss the path stops 2^−80 from each end."""

type Pair = tuple[Fraction, Fraction]
"""(γ, p). For a Forecaster, γ = p."""
type PairStake = Callable[[Real, Real, int], Real]
"""S as a function of γ, p and the precision."""

SPARSE_OFFSETS = ZERO, ONE, -ONE, HALF, -HALF
DENSE_OFFSETS = SPARSE_OFFSETS + tuple(
    side * Fraction(k, 256) for k in (224, 192, 160, 96, 64, 32, 16, 8, 4, 2, 1) for side in (1, -1)
)
"""Where to sample S around a move, as fractions of the allowed distance."""


class MovePath:
    """All forecasts, or all the pairs in which γ is optimal for p under `loss`.

    The position t runs from 0 at p = 0 to 1 at p = 1. For the built-in losses, t = (γ + p)/2.
    """

    def __init__(self, compute_stake: PairStake, loss: Loss | None, precision: int) -> None:
        self.compute_stake, self.loss, self.precision = compute_stake, loss, precision
        self.margin = ZERO if loss is None or loss.finite_at_ends else HALF**_GRID_BITS
        self.vertices: list[Pair] = []
        """The path joins these by straight segments. It is empty for a user's loss."""
        if loss is None or is_builtin_loss(loss):
            corners = [(ZERO, HALF), (ONE, HALF)] if isinstance(loss, AbsoluteLoss) else []
            self.vertices = [(self.margin,) * 2, *corners, (1 - self.margin,) * 2]

    def get_pair(self, t: Fraction) -> Pair:
        """Return the pair at the position `t`, clamped to the path."""
        t = min(max(t, self.margin), 1 - self.margin)
        if len(self.vertices) == 2:
            return t, t
        for start, end in pairwise(self.vertices):
            if t <= get_position(end):
                return interpolate_pair(start, end, t)
        assert self.loss is not None
        gamma, p = self.loss.path(to_fixed(t, _GRID_BITS), _GRID_BITS)
        return Fraction(gamma, 1 << _GRID_BITS), Fraction(p, 1 << _GRID_BITS)

    def shift_pair(self, pair: Pair, step: Fraction) -> Pair:
        return self.get_pair(get_position(pair) + step)

    def get_stake(self, pair: Pair) -> Real:
        return self.compute_stake(*pair, self.precision)

    def find_direction(self, pair: Pair) -> int | None:
        """Return the sign of S, 0 if the move is safe, or None if no precision decides it."""
        for precision in get_precision_schedule(self.precision):
            try:
                sign = get_sign(self.compute_stake(*pair, precision))
            except Indeterminate:
                continue
            if sign is not None:
                return 0 if pair[1] == (sign > 0) else sign
        return None

    def samples_safe_move(
        self, pair: Pair, distance: Fraction, offsets: Iterable[Fraction]
    ) -> bool:
        """Return whether samples of a continuous S prove a safe move within `distance` of `pair`.

        False proves nothing, since two roots may lie between two samples.
        """
        directions = set()
        for offset in offsets:
            other = self.shift_pair(pair, offset * distance)
            if self.loss is None or get_distance(pair, other) <= distance:
                directions.add(self.find_direction(other))
                if 0 in directions or {-1, 1} <= directions:
                    return True
        return False


def has_scalar_moves(game: KernelGame) -> bool:
    """Return whether the moves of `game` lie on a `MovePath`."""
    return isinstance(game.target.label_space, ScalarSpace)


def create_move_path(function: StakeFunction[Any], loss: Loss | None, precision: int) -> MovePath:
    """Return the path of a round whose moves are scalar forecasts, or decisions under `loss`."""

    def compute_stake(gamma: Any, p: Any, precision: int) -> Real:
        return function.evaluate(p if loss is None else Decision(gamma, p), precision).stake[0]

    return MovePath(compute_stake, loss, precision)


def get_pair(move: Decision | Fraction) -> Pair:
    return move if isinstance(move, Decision) else (move, move)


def get_position(pair: Pair) -> Fraction:
    return pair[0] if pair[0] is pair[1] else (pair[0] + pair[1]) / 2


def get_distance(first: Pair, second: Pair) -> Fraction:
    """Return the larger of the distances in γ and in p."""
    return max(abs(first[0] - second[0]), abs(first[1] - second[1]))


def interpolate_pair(start: Pair, end: Pair, t: Real) -> tuple[Any, Any]:
    """The pair at the position `t`. A coordinate that is constant on the segment stays exact."""
    fraction = (t - get_position(start)) / (get_position(end) - get_position(start))
    gamma, p = (a if a == b else fraction * (b - a) + a for a, b in zip(start, end, strict=True))
    return gamma, p

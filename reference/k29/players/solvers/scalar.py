"""Safe moves along a line: a scalar forecast, a decision on its loss's path, or two classes.

All use Takemura's root finder. Between label spaces, only the offset b(p) and the gain differ.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from k29.arithmetic.enclosure import PRECISION, Real, is_at_most, is_below_power_of_two
from k29.arithmetic.exact import ONE
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.functions import RealFunction
from k29.arithmetic.verdicts import get_working_precision
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.losses import Loss
from k29.games.rounds import Decision
from k29.games.stake_view import Stakes
from k29.players.takemura import search_safe_move
lazy from k29.games.label_spaces.classes import ClassForecast


def solve_scalar(stakes: Stakes[Fraction], bits: int, previous: Fraction | None) -> Fraction:
    """Return a root of S, or the end of [0, 1] that S points to."""
    if (move := stakes.find_safe_move(bits, get_working_precision(bits))) is not None:
        return move

    def certify_point(k: int, grid: int, precision: int) -> Fraction | None:
        return _certify_move(stakes, Fraction(k, 1 << grid), bits, precision)

    return search_safe_move(stakes.create_estimator, certify_point, bits, previous)


def solve_decision(
    stakes: Stakes[Decision],
    bits: int,
    previous: Decision | None,
    loss: Loss,
    space: ScalarSpace[Any],
) -> Decision:
    """Return a pair (γ, p) on the path of `loss`, where p is a forecast in `space`.

    post: 0 <= _.gamma <= 1 and loss.excess(_.gamma, _.p) == 0
    post: _certify_move(stakes, _, bits, 16 * bits) is not None
    """
    margin = 0 if loss.finite_at_ends else 1

    def get_path_point(k: int, grid: int) -> tuple[int, int]:
        return loss.path(min(max(k, margin), (1 << grid) - margin), grid)

    def create_estimator(grid: int, precision: int) -> Callable[[int], int]:
        terms, shift = stakes.get_term_estimator(precision), precision - grid
        assert terms is not None
        intercept, slope = to_fixed(space.offset_intercept, grid), int(space.offset_slope)

        def estimate_stake(k: int) -> int:
            gamma, p = get_path_point(k, grid)
            total, diagonal = terms(gamma << shift)
            return total + (diagonal * (intercept + slope * p) >> grid)

        return estimate_stake

    def certify_point(k: int, grid: int, precision: int) -> Decision | None:
        gamma, p = (Fraction(value, 1 << grid) for value in get_path_point(k, grid))
        return _certify_move(stakes, Decision(gamma, p), bits, precision)

    return search_safe_move(create_estimator, certify_point, bits)


def solve_two_classes(
    stakes: Stakes[ClassForecast], bits: int, previous: ClassForecast | None
) -> ClassForecast:
    """Search for a root of S₁ − S₂ in p₁, so that the root is the binary game's among several."""

    def certify_point(k: int, grid: int, precision: int) -> ClassForecast | None:
        p = Fraction(k, 1 << grid)
        forecast: ClassForecast = p, ONE - p
        return _certify_move(stakes, forecast, bits, precision)

    near = None if previous is None else previous[0]
    return search_safe_move(_StakeDifference(stakes).create_estimator, certify_point, bits, near)


class _StakeDifference(RealFunction):
    """p₁ ↦ (S₁ − S₂)/2. It is evaluated only at rational points."""

    def __init__(self, stakes: Stakes[ClassForecast]) -> None:
        self._stakes = stakes

    def __call__(self, t: Real, precision: int = PRECISION) -> Real:
        assert isinstance(t, Fraction)
        first, second = self._stakes.evaluate((t, ONE - t), precision).stake
        return (first - second) / 2


def _certify_move[F](stakes: Stakes[F], move: F, bits: int, precision: int) -> F | None:
    """`move` if its gain is proved to be at most 2^−bits. A scalar residual has |r| ≤ 1."""
    stake = stakes.evaluate(move, precision).stake
    if len(stake) == 1 and is_below_power_of_two(stake[0], -bits):
        return move
    gain = stakes.space.compute_gain(move, [stake])
    return move if is_at_most(gain, Fraction(1, 1 << bits)) else None

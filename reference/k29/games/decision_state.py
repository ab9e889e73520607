"""The state of a game of decisions: that of any kernel game, and Predictor's loss."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import inf
from typing import Any

from k29.arithmetic.enclosure import Real, get_midpoint, get_sign
from k29.arithmetic.exact import HALF, ZERO, Point
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.packed import PackedList
from k29.games.kernel_game import KernelGame
from k29.games.kernel_state import KernelState
from k29.games.losses import Extended, Loss
from k29.games.rounds import BareDecision, Decision, Round
from k29.games.state import create_running_total
lazy from k29.games.blocks import Block


class DecisionState(KernelState):
    """Adds Predictor's loss, and supplies the forecast for a decision that comes without one.

    Supplying it is sound because the certificate of Proposition 1 holds for any forecasts. From
    the first decision of infinite exposure on, rounds are stored but have no values.
    """

    def __init__(self, game: KernelGame, checkpoint_rounds: Collection[int] = ()) -> None:
        super().__init__(game, checkpoint_rounds)
        assert game.loss is not None
        self.loss: Loss = game.loss
        self.evaluated_rounds = PackedList()
        self._start_replays()
        self._is_loss_infinite = False
        self._total_loss = create_running_total(self.rounds, self._compute_finite_loss)
        self._total_excess = create_running_total(self.evaluated_rounds, self._compute_excess)

    def add_round(self, round: Round[Decision | BareDecision, Any]) -> None:
        x, move, y = round
        self.is_evaluated &= self.loss.finite_at_ends or 0 < move.gamma < 1
        if self.is_evaluated:
            if isinstance(move, BareDecision):
                move = Decision(move.gamma, self._choose_forecast(x, move.gamma))
            self._evaluate_round(round if move is round.move else Round(x, move, y))
        self.rounds.append(round)

    def evaluate_block(self, rounds: Sequence[Round[Any, Any]]) -> Block | None:
        """A supplied forecast depends on all earlier ones, so those cannot be found in a block.

        An infinite exposure is an unbounded value, which ends the block.
        """
        has_forecasts = all(isinstance(round.move, Decision) for round in rounds)
        return super().evaluate_block(rounds) if has_forecasts else None

    def add_block(self, block: Block) -> None:
        super().add_block(block)
        self.rounds.extend(block.rounds)

    def get_total_loss(self, precision: int) -> Extended:
        total = self._total_loss.get_result(precision) if self.rounds else ZERO
        return inf if self._is_loss_infinite else total

    def get_total_excess(self, precision: int) -> Real:
        """By how much the expected losses of the decisions exceed the least, in total."""
        return self._total_excess.get_result(precision) if self.evaluated_rounds else ZERO

    def _compute_finite_loss(self, round: Round[Any, Any], precision: int) -> Real:
        if isinstance(loss := self.loss(round.y, round.move.gamma, precision), float):
            self._is_loss_infinite = True
            return ZERO
        return loss

    def _compute_excess(self, round: Round[Decision, Any], precision: int) -> Real:
        return self.loss.excess(round.move.gamma, round.move.p, precision)

    def _get_kernel_points(self, round: Round[Any, Any]) -> list[Point]:
        return [round.x]

    def _choose_forecast(self, x: Point, gamma: Fraction) -> Fraction:
        """Among the forecasts for which γ is optimal, the nearest to the root of S, linear in p."""
        (lo, hi), precision = self.loss.get_forecast_range(gamma), self.precision
        _, (total,), diagonal = self.get_stake_function(x).evaluate(Decision(gamma, lo), precision)
        root = HALF + get_midpoint(total) / get_midpoint(diagonal) if get_sign(diagonal) else HALF
        return min(max(Fraction(to_fixed(root, precision), 1 << precision), lo), hi)

"""Running totals that involve a user's function f or decision rule D."""

from collections.abc import Sequence
from functools import lru_cache, partial
from math import inf
from typing import Any

from k29.arithmetic.decimals import brief
from k29.arithmetic.derivatives import maximum
from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.verdicts import UNDECIDED, VIOLATED, combine_verdicts, judge_at_most
from k29.errors import Indeterminate, InputError, NotEvaluated
from k29.games.decision_state import DecisionState
from k29.games.kernel_game import KernelGame
from k29.games.kernel_state import KernelState
from k29.games.losses import Extended
from k29.games.rounds import Decision, Round
from k29.games.stakes import iterate_terms
from k29.games.state import Replay, create_running_total
from k29.spaces.functions import Function
from k29.spaces.parsing import as_rule

_CLIP_HINT = "clip it with min(1, max(0, ...))"


def compute_norm(square: Real, precision: int) -> Real:
    """The root of a squared norm, whose enclosure may reach below 0."""
    return sqrt(maximum(square, ZERO), precision)


def create_weighted_residual(
    game: KernelGame, rounds: Sequence[Round[Any, Any]], f: Function
) -> list[Replay[Round[Any, Any], Real]]:
    """Σ rᵢ·f(zᵢ), as one running total for each component of the residual."""

    @lru_cache(maxsize=2)
    def evaluate_function(z: Point, precision: int) -> Real:
        return f.at(dict(zip(game.names, z, strict=True)), precision)

    def compute_term(index: int, round: Round[Any, Any], precision: int) -> Real:
        terms = iterate_terms(game.label_space, round)
        return sum((evaluate_function(z, precision) * r[index] for z, r in terms), ZERO)

    indices = range(game.label_space.residual_size)
    return [create_running_total(rounds, partial(compute_term, index)) for index in indices]


class RunningRegret:
    """Σ λ(yᵢ, γᵢ) − λ(yᵢ, D(xᵢ)), while D is proved to be in [0, 1] at the observed objects."""

    def __init__(self, state: KernelState, source: object) -> None:
        if not isinstance(state, DecisionState):
            raise InputError("regret is about decisions; for forecasts, give a function f")
        self.state = state
        self.rule = as_rule(source, state.game.space, state.loss)
        self._get_decision = lru_cache(maxsize=1024)(self._evaluate_rule)
        self._total = create_running_total(state.evaluated_rounds, self._compute_term)
        self._is_infinite = False
        self._in_range_count = 0
        """The number of rounds, from the first on, in which D is proved to be in [0, 1]."""

    def get_value(self, precision: int) -> Extended:
        """The regret so far. It is −∞ once D has an infinite loss."""
        self.state.get_values(self.state.precision)  # Raises if the round has no values.
        self._validate_range(precision)
        total = self._total.get_result(precision)
        return -inf if self._is_infinite else total

    def _validate_range(self, precision: int) -> None:
        """Raise unless D is proved to be in [0, 1] in every round so far."""
        n = self.state.round_count
        if self._in_range_count < n - 1:
            raise NotEvaluated(self._describe_unproved_range())
        value = self._get_decision(self.state.rounds[-1].x, precision)
        verdict = combine_verdicts((judge_at_most(ZERO, value), judge_at_most(value, ONE)))
        if verdict is VIOLATED:
            raise InputError(
                f"round {n}: D = {self.rule} is {brief(value)}, "
                f"which is outside [0, 1]; {_CLIP_HINT}"
            )
        if verdict is UNDECIDED:
            raise Indeterminate(self._describe_unproved_range())
        self._in_range_count = n

    def _describe_unproved_range(self) -> str:
        return f"D = {self.rule} is not proved to be in [0, 1]; {_CLIP_HINT}"

    def _evaluate_rule(self, x: Point, precision: int) -> Any:
        return self.rule.at(dict(zip(self.state.game.names, x, strict=True)), precision)

    def _compute_term(self, round: Round[Decision, Any], precision: int) -> Real:
        own_loss = self.state.loss(round.y, round.move.gamma, precision)
        assert not isinstance(own_loss, float)  # An evaluated round has a finite exposure.
        rule_loss = self.state.loss(round.y, self._get_decision(round.x, precision), precision)
        if isinstance(rule_loss, float):
            self._is_infinite = True
            return ZERO
        return own_loss - rule_loss

"""Expert advice by defensive forecasting: safe moves against `experts.stakes`, and their regret.

For both losses p·gₖ(1) + (1 − p)·gₖ(0) ≤ 1, so a round raises Σ Wₖ by at most S(p)·(y − p), which
is at most the gain. Hence Wₖ ≤ 1 + Σ gain, that is

    Lossₙ − Lossₙ(k)  ≤  ln((1 + Σ gain)/wₖ)/η     for every expert k.

Only the gains of legal moves count towards the bound.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial
from math import inf
from typing import NamedTuple

from k29.arithmetic.decimals import brief, format_short
from k29.arithmetic.enclosure import Enclosure, Real
from k29.arithmetic.exact import ZERO
from k29.arithmetic.fixed import ceiling_divide, to_fixed
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import Check, Comparison
from k29.claims.proposition2 import NAME as PROPOSITION_2, WinningLabel, describe_safe_moves
from k29.claims.regret import RegretCheck
from k29.experts.fixed_point import LEARNING_RATES, LOSS_ERROR, create_fixed_log
from k29.experts.stakes import compute_stake
from k29.experts.state import ExpertState
from k29.games.state import EARLY_CHECKPOINTS


class AggregationState(ExpertState):
    """It adds the total gain of the legal moves, and the stakes that the cross-check compares."""

    def __init__(
        self, loss: str, weights: Iterable[Fraction], precision: int, tolerance: Fraction
    ) -> None:
        super().__init__(loss, weights, precision)
        self.tolerance, self.learning_rate = tolerance, LEARNING_RATES[loss]
        self.slack_bounds = 0, 0
        """Bounds on the total gain of the legal moves, in units of 2^−precision."""
        self.are_all_moves_legal = True
        self.checkpoints: dict[int, tuple[int, int, int]] = {}
        """For the early rounds and the latest evaluated one: S, its error, and their scale."""
        self._log_weights: dict[int, list[int]] = {}

    @property
    def slack(self) -> Fraction:
        """An upper bound on the total gain of the legal moves."""
        return Fraction(self.slack_bounds[1], 1 << self.precision)

    def compute_stake(self, scale: int) -> tuple[int, int] | None:
        """S in the latest round and its error in units of 2^−scale, or None if S is infinite."""
        if scale not in self._log_weights:
            compute_log = create_fixed_log(scale)
            self._log_weights[scale] = [compute_log(*w.as_integer_ratio()) for w in self.weights]
        p, advice = self.rounds[-1].move
        # An expert who advises p has gₖ(0) = gₖ(1) = 1, and adds exactly nothing to S.
        experts = [
            (log_weight, losses.get_possible_totals(scale))
            for log_weight, losses, gamma in zip(
                self._log_weights[scale], self.expert_losses, advice, strict=True
            )
            if gamma != p
        ]
        if not experts:
            return 0, 0
        error = LOSS_ERROR * (1 + 2 * self.learning_rate * self.round_count)
        totals = self.player_loss.get_possible_totals(scale)
        return compute_stake(totals, experts, self.learning_rate, error, scale)


class _GainEvaluation(NamedTuple):
    """S with its error, and two bounds on the gain, all in units of 2^−scale."""

    stake: int
    error: int
    scale: int
    lower: int
    upper: int


class ExpertGainCheck(Check[AggregationState]):
    """Proposition 2. It ends at the first illegal move, after which the weights are unbounded."""

    name, quantity = PROPOSITION_2, "gain"

    def __init__(self, state: AggregationState) -> None:
        super().__init__(state)
        self._latest: _GainEvaluation | None = None
        """The latest round's last evaluation, if it has one."""
        self._tolerance_units = to_fixed(state.tolerance, state.precision) + 1

    def evaluate(self, precision: int) -> Comparison | None:
        if self.running_verdict is VIOLATED:
            return None
        p, tolerance = self.state.rounds[-1].move[0], self.state.tolerance
        if (result := self.state.compute_stake(precision)) is None:
            note = f"p = {p} has an infinite loss for a label for which some expert's is finite"
            return Comparison(VIOLATED, inf, tolerance, note=note)
        stake, error = result
        lower, upper = _bound_gain(stake, error, p)
        self._latest = _GainEvaluation(stake, error, precision, lower, upper)
        limit = to_fixed(tolerance, precision)
        verdict = HOLDS if upper <= limit else VIOLATED if lower > limit else UNDECIDED
        gain = Enclosure.from_fixed(lower + upper, upper - lower, precision + 1, precision)
        witness = partial(_create_witness, p, stake, error, precision)
        return Comparison(verdict, gain if upper else ZERO, tolerance, create_witness=witness)

    def conclude_round(self, comparison: Comparison | None) -> None:
        """Add the gain to the slack. A move that may be legal adds from 0 to the tolerance."""
        state, latest, self._latest = self.state, self._latest, None
        verdict = None if comparison is None else comparison.verdict
        lower, upper = 0, 0 if verdict is VIOLATED else self._tolerance_units
        if latest is not None:
            if (n := state.round_count) - 1 not in EARLY_CHECKPOINTS:
                state.checkpoints.pop(n - 1, None)
            state.checkpoints[n] = latest.stake, latest.error, latest.scale
            if verdict is HOLDS:
                shift = latest.scale - state.precision
                lower, upper = latest.lower >> shift, ceiling_divide(latest.upper, 1 << shift)
        state.are_all_moves_legal = self.running_verdict is HOLDS
        state.slack_bounds = state.slack_bounds[0] + lower, state.slack_bounds[1] + upper

    def get_note(self) -> str:
        if self.running_verdict is VIOLATED:
            return ""
        return f"total slack {brief(self.state.slack)}"

    def describe_claim(self) -> str:
        numerator, denominator = self.state.tolerance.as_integer_ratio()
        if numerator == 1 and denominator.bit_count() == 1:
            return describe_safe_moves(f"2^−{denominator.bit_length() - 1}")
        return describe_safe_moves(format_short(self.state.tolerance))


def _bound_gain(stake: int, error: int, p: Fraction) -> tuple[int, int]:
    """Bounds on max((1 − p)·S, −p·S), which is never negative, for S = stake ± error."""
    a, b = p.as_integer_ratio()
    lower = max((b - a) * (stake - error), -a * (stake + error), 0) // b
    return lower, ceiling_divide(max((b - a) * (stake + error), -a * (stake - error)), b)


def _create_witness(p: Fraction, stake: int, error: int, scale: int) -> WinningLabel:
    return WinningLabel(p, Enclosure.from_fixed(stake, error, scale, scale), int(stake > 0))


class ExpertRegretCheck(RegretCheck):
    """It must be evaluated after `ExpertGainCheck`, which updates the slack."""

    name = "regret"
    state: AggregationState

    def __init__(self, state: AggregationState, expert_names: Sequence[str]) -> None:
        super().__init__(state)
        self.expert_names = expert_names

    def get_bound(self, weight: Fraction, precision: int) -> Real:
        state = self.state
        a, b = weight.as_integer_ratio()
        lower, upper = (slack << precision - state.precision for slack in state.slack_bounds)
        if a == b and not upper:
            return ZERO
        at_lower = create_fixed_log(precision)(b * ((1 << precision) + lower), a << precision)
        # ln(1 + s) rises no faster than s, so it is at most `width` larger at the upper slack.
        width = upper - lower
        # One bit of scale halves the midpoint and the radius. Dividing by η = 2 takes one more.
        scale = precision + state.learning_rate
        return Enclosure.from_fixed(2 * at_lower + width, 2 * LOSS_ERROR + width, scale, precision)

    def resolve_tie(self, k: int, comparison: Comparison) -> Comparison:
        """No precision separates an exact tie. If every move is legal, the proof decides it."""
        return comparison._replace(verdict=HOLDS) if self.state.are_all_moves_legal else comparison

    def get_note(self) -> str:
        divisor = "" if self.state.learning_rate == 1 else f"/{self.state.learning_rate}"
        return f"the bound is ln((1 + slack)/wₖ){divisor}, against every expert k"

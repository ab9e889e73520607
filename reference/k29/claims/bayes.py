"""The Bayes mixture's bound: log loss ≤ that of strategy k + ln(1/wₖ), for every k.

Let P and Pₖ be the probabilities that Predictor and strategy k gave to the labels so far. The bound
is wₖ·Pₖ ≤ P, an inequality between rationals that also covers infinite losses. A Predictor who
rounds has P multiplied by 1 + 2^−bits a round, which allows him under 2^−bits of loss a round.

In a countable class, a strategy that has not been run has wₖ·Pₖ ≤ wₖ ≤ the tail. So the check runs
strategies until the tail is at most P, and the bound is then proved for the whole infinite class.
"""

from fractions import Fraction

from k29.arithmetic.enclosure import Real, is_at_most
from k29.arithmetic.verdicts import VIOLATED, judge_at_most
from k29.claims.checks import Comparison, report_unchecked
from k29.claims.regret import DirectRegretCheck, compute_description_length
from k29.experts.pool import Countable, ExpertPool
from k29.experts.state import ExpertState


class BayesCheck(DirectRegretCheck):
    name = "bayes"

    def __init__(self, state: ExpertState, bits: int | None) -> None:
        super().__init__(state, bits)
        self._discount = 1 / (1 + self.tolerance)

    def get_bound(self, weight: Fraction, precision: int) -> Real:
        allowance = compute_description_length(self._discount, precision) * self.state.round_count
        return compute_description_length(weight, precision) + allowance

    def format_bound(self) -> str:
        return "ln(1/wₖ)"

    def resolve_tie(self, k: int, comparison: Comparison) -> Comparison:
        state = self.state
        mass = state.weights[k] * state.expert_losses[k].get_exact_value()
        probability = state.player_loss.get_exact_value()
        verdict = judge_at_most(mass * self._discount**state.round_count, probability)
        return comparison._replace(verdict=verdict)


class CountableBayesCheck(BayesCheck):
    """It adds strategies to `pool`, which must have observed the latest round, and to the state."""

    def __init__(self, state: ExpertState, bits: int | None, pool: ExpertPool) -> None:
        super().__init__(state, bits)
        self._pool = pool

    def start_round(self) -> None:
        """Add strategies until the tail is covered, or one of them refutes the bound."""
        state, pool, precision = self.state, self._pool, self.state.precision
        if self.running_verdict is VIOLATED or self._is_tail_covered(precision):
            return
        comparisons = self.compare_all_experts(precision)
        while pool.can_add and not self._is_tail_covered(precision):
            if any(comparison.verdict is VIOLATED for comparison in comparisons):
                return
            k, history = len(pool.weights), pool.add_next()
            state.add_expert(pool.weights[k], history)
            comparisons = self.compare_experts(pool.weights[k], [k], precision)

    def evaluate(self, precision: int) -> Comparison | None:
        comparison = super().evaluate(precision)
        if (comparison and comparison.verdict is VIOLATED) or self._is_tail_covered(precision):
            return comparison
        return report_unchecked(
            f"the bound holds for the first {len(self.state.weights):,} strategies, but the tail "
            "exceeds Predictor's probability: raise limit, or use a tail that decreases faster"
        )

    def _is_tail_covered(self, precision: int) -> bool:
        """Whether the bound holds even against a strategy of zero loss with the tail's weight."""
        loss = self.state.player_loss.enclose_total(precision)
        bound = self.get_bound(self._pool.tail, precision)
        return not isinstance(loss, float) and bool(is_at_most(loss, bound))


def choose_bits(strategies: object, bits: int | None) -> int | None:
    """An infinite mixture cannot be played exactly, so a `Countable` gets 64 bits by default."""
    return 64 if bits is None and isinstance(strategies, Countable) else bits

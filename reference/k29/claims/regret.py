"""Regret bounds against every expert k, and those of the two Aggregating Algorithms.

    square loss:     Lossₙ − Lossₙ(k)  ≤  ½·ln(1/wₖ)
    absolute loss:   Lossₙ − Lossₙ(k)  ≤  (ln(1/wₖ)/c + c/4)·√n

A Predictor who rounds his moves is allowed a further 2^−bits a round.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial

from k29.arithmetic.decimals import brief
from k29.arithmetic.elementary import log, sqrt
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO, quote_value
from k29.arithmetic.verdicts import UNDECIDED, VIOLATED, judge_at_most
from k29.claims.checks import Check, Comparison, estimate_ratio
from k29.experts.state import ExpertState


@dataclass(frozen=True)
class ExpertWitness:
    """The expert, counted from 0, against which the regret exceeds its bound."""

    k: int
    name: str | None = None

    def __str__(self) -> str:
        return f"strategy {self.k}" if self.name is None else f"expert {quote_value(self.name)}"

    def to_json(self) -> dict[str, int | str]:
        return {"strategy": self.k} if self.name is None else {"expert": self.name}


@lru_cache(maxsize=1 << 12)
def compute_description_length(weight: Fraction, precision: int) -> Real:
    """ln(1/w), which is exactly 0 for w = 1."""
    return log(1 / weight, precision)


class RegretCheck(Check[ExpertState], ABC):
    """The regret against each expert is at most a bound that depends on the expert's weight."""

    quantity = "regret"
    expert_names: Sequence[str] | None = None

    @abstractmethod
    def get_bound(self, weight: Fraction, precision: int) -> Real: ...

    @abstractmethod
    def resolve_tie(self, k: int, comparison: Comparison) -> Comparison:
        """Decide by other means a comparison with expert k whose enclosures overlap."""

    def evaluate(self, precision: int) -> Comparison | None:
        comparisons = self.compare_all_experts(precision)
        return max(comparisons, key=_rank_comparison, default=None)

    def compare_all_experts(self, precision: int) -> list[Comparison]:
        return [
            comparison
            for weight, indices in self.state.weight_groups.items()
            for comparison in self.compare_experts(weight, indices, precision)
        ]

    def compare_experts(
        self, weight: Fraction, indices: Sequence[int], precision: int
    ) -> list[Comparison]:
        """Experts of infinite loss need no comparison.

        All regrets have the same error bound. So if the largest one is provably within the bound
        for this weight, then all are.
        """
        totals = ((self.state.expert_losses[k].get_total(precision), k) for k in indices)
        if not (finite := [(total, k) for total, k in totals if total is not None]):
            return []
        bound = self.get_bound(weight, precision)
        comparison = self._compare_expert(min(finite)[1], bound, precision)
        if comparison.verdict is not UNDECIDED:
            return [comparison]
        pairs = ((k, self._compare_expert(k, bound, precision)) for _, k in finite)
        return [
            self.resolve_tie(k, each) if each.verdict is UNDECIDED else each for k, each in pairs
        ]

    def _compare_expert(self, k: int, bound: Real, precision: int) -> Comparison:
        regret = self.state.enclose_regret(k, precision)
        verdict = VIOLATED if isinstance(regret, float) else judge_at_most(regret, bound)
        witness = partial(ExpertWitness, k, self.expert_names[k] if self.expert_names else None)
        return Comparison(verdict, regret, bound, create_witness=witness)

    def describe_claim(self) -> str:
        return "The regret against each expert k is within a bound that depends on its weight wₖ."


def _rank_comparison(comparison: Comparison) -> tuple[bool, bool, float]:
    verdict, value, bound, *_ = comparison
    assert value is not None
    assert bound is not None
    return verdict is VIOLATED, verdict is UNDECIDED, estimate_ratio(value, bound)


class DirectRegretCheck(RegretCheck):
    """The bound of a direct Predictor. With `bits` None, rounding is not allowed."""

    def __init__(self, state: ExpertState, bits: int | None) -> None:
        super().__init__(state)
        self._bits = bits
        self.tolerance = ZERO if bits is None else Fraction(1, 1 << bits)

    @abstractmethod
    def format_bound(self) -> str: ...

    def get_note(self) -> str:
        allowance = "" if self._bits is None else f", plus 2^−{self._bits} a round for rounding"
        return f"the bound is {self.format_bound()}{allowance}"

    def resolve_tie(self, k: int, comparison: Comparison) -> Comparison:
        """Square and absolute losses are rational, so the regret can be computed exactly."""
        assert comparison.bound is not None
        state = self.state
        regret = state.player_loss.get_exact_value() - state.expert_losses[k].get_exact_value()
        return comparison._replace(verdict=judge_at_most(regret, comparison.bound), value=regret)


class AggregatingCheck(DirectRegretCheck):
    name = "aggregating"

    def get_bound(self, weight: Fraction, precision: int) -> Real:
        allowance = self.state.round_count * self.tolerance
        return compute_description_length(weight, precision) / 2 + allowance

    def format_bound(self) -> str:
        return "½·ln(1/wₖ)"


class WeakAggregatingCheck(DirectRegretCheck):
    name = "weak-aggregating"

    def __init__(self, state: ExpertState, bits: int | None, rate: Fraction) -> None:
        super().__init__(state, bits)
        self._rate = rate

    def get_bound(self, weight: Fraction, precision: int) -> Real:
        n = self.state.round_count
        factor = compute_description_length(weight, precision) / self._rate + self._rate / 4
        return factor * sqrt(n, precision) + n * self.tolerance

    def format_bound(self) -> str:
        return f"({brief(1 / self._rate)}·ln(1/wₖ) + {brief(self._rate / 4)})·√n"

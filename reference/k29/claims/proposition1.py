"""Proposition 1: total regret against D is at most C·(‖e∘D‖ + 1)·√n, for all n and all D.

With the exposure e, λ(y, γ) = (expected loss under p) + r·e(γ). Let E be the total by which the
decisions' expected losses exceed the least. By Cauchy–Schwarz, for every D,

    regret  ≤  E + √Qₙ·√(1 + ‖e∘D‖²)  ≤  (√Qₙ + E)·(‖e∘D‖ + 1),

so (√Qₙ + E)² ≤ C²·n certifies the bound for all D at once. That is sufficient and not necessary:
"violated" needs a witness D, and with neither the verdict is undecided.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial
from math import inf, sqrt as float_sqrt
from typing import Any

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import Real, approximate, get_sign, get_upper
from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, judge_at_most
from k29.claims.checks import BlockComparison, Comparison
from k29.claims.findings import RoundFigures
from k29.claims.norm_bound import NormBoundCheck, format_mean_bound
from k29.games.decision_state import DecisionState
from k29.games.losses import add_loss
from k29.games.rounds import Round
from k29.games.state import Replay, create_running_total
lazy from k29.arithmetic.double_word.arrays import IntervalArray
lazy from k29.games.blocks import Block

NAME = "proposition-1"


def compute_regret_bound(norm: Real, rate: Real, n: int, allowance: Real, precision: int) -> Real:
    """(‖e∘D‖ + 1)·√(C²·n + allowance), for the rate C²."""
    return (norm + 1) * sqrt(rate * n + allowance, precision)


@dataclass(frozen=True)
class ConstantRule:
    """The decision rule D(x) = γ."""

    gamma: Fraction

    def __call__(self, x: object) -> Fraction:
        return self.gamma

    def __str__(self) -> str:
        return f"D(x) = {self.gamma}"

    def to_json(self) -> dict[str, str]:
        return {"constant": str(self.gamma)}


class RegretCertificate(NormBoundCheck[DecisionState]):
    """(√Qₙ + E)² ≤ C²·n + allowance. Its failure refutes nothing."""

    def get_value(self, precision: int) -> Real:
        norm_squared = super().get_value(precision)
        if get_sign(excess := self.state.get_total_excess(precision)) == 0:
            return norm_squared
        return (sqrt(maximum(norm_squared, ZERO), precision) + excess) ** 2

    def get_block_value(self, block: Block) -> IntervalArray:
        earlier_excess = self.state.get_total_excess(self.state.precision)
        if block.excess is None and get_sign(earlier_excess) == 0:
            return block.norm_squared
        excess = earlier_excess if block.excess is None else block.excess.cumsum() + earlier_excess
        return (block.norm_squared.sqrt() + excess) ** 2

    def _has_nonnegative_terms(self, precision: int) -> bool:
        """`Loss.ceiling` bounds the terms only of decisions that are optimal."""
        return self.constant is None and get_sign(self.state.get_total_excess(precision)) == 0

    def _compute_rate(self, c_squared: Real) -> Real:
        """For absolute loss C is the talk's 1 wherever the proof gives no more."""
        rate = super()._compute_rate(c_squared)
        if self.constant is not None:
            return rate
        return maximum(rate, self.state.loss.least_constant**2)


class UniformRegretCheck(RegretCertificate, supports_blocks=True):
    """For all D: it holds by the certificate, or a constant rule refutes it."""

    name = NAME

    def __init__(self, state: DecisionState, constant: Fraction | None = None) -> None:
        super().__init__(state, constant)
        self.first_uncertified_round: int | None = None
        self._label_total = create_running_total(state.rounds, lambda round, _: Fraction(round.y))
        self._get_constant_rule = cache(self._create_constant_rule)

    def evaluate(self, precision: int) -> Comparison:
        if self.state.is_evaluated:
            certificate = super().evaluate(precision)
        else:
            certificate = Comparison(VIOLATED, inf, self.get_right_side(precision))
        if certificate.verdict is HOLDS:
            return certificate
        return self._find_refutation(precision) or certificate._replace(
            verdict=UNDECIDED,
            note="no certificate for all D, and no D that refutes it",
            is_final=certificate.verdict is VIOLATED,
        )

    def evaluate_block(self, block: Block) -> BlockComparison:
        """After the first refutation no other is sought, so a failed certificate is undecided."""
        return super().evaluate_block(block)._replace(failure=UNDECIDED)

    def conclude_round(self, comparison: Comparison | None) -> None:
        assert comparison is not None
        if comparison.verdict is not HOLDS and self.first_uncertified_round is None:
            self.first_uncertified_round = self.state.round_count

    def describe_claim(self) -> str:
        return f"In every round n, {self._format_inequality()}."

    def describe_consequence(self, last: RoundFigures) -> str:
        """The certificate's value is (√Q + E)², whose root bounds regret/(‖e∘D‖ + 1)."""
        mean = format_mean_bound(last)
        scale = "" if self.state.game.target.label_range is None else " (for labels in [0, 1])"
        return f"So the mean regret{scale} against any D is at most {mean}·{self._format_norm()}."

    def get_note(self) -> str:
        if self.running_verdict is VIOLATED:
            return ""
        return "; ".join(filter(None, (self._format_inequality(), super().get_note())))

    def _format_norm(self) -> str:
        return f"(‖{self.state.loss.exposure_of_rule}‖ + 1)"

    def _format_inequality(self) -> str:
        return f"regret ≤ {self.format_bound(self._format_norm())} against every D"

    def _find_refutation(self, precision: int) -> Comparison | None:
        """Try constant rules as witnesses. Floats select the ones that are worth certifying."""
        if self.running_verdict is VIOLATED:
            return None
        state, rate = self.state, self.get_rate(precision)
        n, total_loss = state.round_count, state.get_total_loss(precision)
        for gamma in self._list_constant_decisions():
            running_loss, norm = self._get_constant_rule(gamma)
            rule_loss = running_loss.get_result(state.precision)
            threshold = 0.999 * (approximate(norm) + 1) * float_sqrt(approximate(rate) * n)
            if approximate(total_loss) - approximate(rule_loss) < threshold:
                continue
            regret = add_loss(total_loss, -rule_loss)
            bound = compute_regret_bound(norm, rate, n, state.allowance, precision)
            if isinstance(regret, float) or judge_at_most(regret, bound) is VIOLATED:
                witness = partial(ConstantRule, gamma)
                return Comparison(VIOLATED, regret, bound, "regret", create_witness=witness)
        return None

    def _list_constant_decisions(self) -> list[Fraction]:
        state, loss = self.state, self.state.loss
        if state.game.kernel.one_norm_squared is None:
            # Constants may lie outside the space, but the function 0 is in every space.
            candidates = [HALF, ZERO] if loss.finite_at_ends else [HALF]
            return [gamma for gamma in candidates if get_sign(loss.exposure(gamma)) == 0]
        label_total = get_upper(self._label_total.get_result(state.precision))
        mean = Fraction(1 + 62 * label_total // state.round_count, 64)
        if not state.game.target.is_binary:  # The best constant may be any quantile.
            return [HALF, mean, *(Fraction(k, 8) for k in range(9))]
        return [HALF, mean, ZERO, ONE] if loss.finite_at_ends else [HALF, mean]

    def _create_constant_rule(self, gamma: Fraction) -> tuple[Replay[Round[Any, Any], Real], Real]:
        """A constant rule's running loss, and an upper bound on ‖e∘D‖."""
        loss, precision = self.state.loss, self.state.precision

        @lru_cache(maxsize=2)
        def compute_loss(y: Any) -> Real:
            value = loss(y, gamma, precision)
            assert not isinstance(value, float)
            return value

        running_loss = create_running_total(
            self.state.rounds, lambda round, _: compute_loss(round.y)
        )
        one_norm_squared = self.state.game.kernel.one_norm_squared or ZERO
        norm = sqrt(loss.exposure(gamma, precision) ** 2 * one_norm_squared, precision)
        return running_loss, get_upper(norm)

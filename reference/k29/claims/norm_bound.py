"""Qₙ ≤ C²·n + allowance: the inequality behind both the Theorem and Proposition 1.

C contains c_F, which may be known only by an enclosure. "Holds" then needs its lower end, and
"violated" its upper end.

Exact ties happen on ordinary data, and no precision separates them. Where the enclosures overlap,
this inequality, an identity for binary labels, certifies the bound term by term:

    C²·n + 2·Σ gain − Qₙ  ≥  Σ (C² − dᵢ)  +  2·Σ (gain − S·r)

Here dᵢ is v(pᵢ)·𝐊(zᵢ, zᵢ), or ‖rᵢ‖²·𝐊(zᵢ, zᵢ) under the original rule. No term of the second sum is
negative, by the definition of the gain. No term of the first is, if C is the proved constant.
"""

from fractions import Fraction
from typing import Any

from k29.arithmetic.decimals import format_lower_bound, format_upper_bound
from k29.arithmetic.derivatives import maximum
from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import Real, get_lower, get_sign, get_upper, is_at_most
from k29.arithmetic.exact import ZERO
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import BlockComparison, Check, Comparison, compare_values
from k29.claims.findings import RoundFigures
from k29.claims.positivity import NAME as POSITIVITY
from k29.games.kernel_state import KernelState
lazy from k29.arithmetic.double_word.arrays import IntervalArray
lazy from k29.games.blocks import Block, enclose_maximum


class NormBoundCheck[State: KernelState](Check[State]):
    """With a `constant`, that is C in place of the one that the proof gives."""

    quantity, assumptions = "Q", (POSITIVITY,)

    def __init__(self, state: State, constant: Fraction | None = None) -> None:
        super().__init__(state)
        self.constant = constant
        self.tight_round: int | None = None
        """The latest round in which the value was not proved to be strictly under C²·n."""
        self._rate = self._compute_rate(state.game.enclose_c_squared(state.precision))
        """The best enclosure of C² so far. It is refined only in rounds that need that."""
        self.block_comparison: BlockComparison | None = None
        """The latest result of `evaluate_block`."""

    def get_rate(self, precision: int) -> Real:
        """C², as tightly as this precision and the game so far enclose it."""
        return self._compute_rate(self.state.enclose_c_squared(precision))

    def get_value(self, precision: int) -> Real:
        """The left side."""
        return self.state.get_values(precision).norm_squared

    def get_block_value(self, block: Block) -> IntervalArray:
        return block.norm_squared

    def get_right_side(self, precision: int) -> Real:
        return self.get_rate(precision) * self.state.round_count + self.state.allowance

    def evaluate(self, precision: int) -> Comparison:
        value, bound = self.get_value(precision), self._rate * self.state.round_count
        if is_at_most(bound, value) is False:
            return Comparison(HOLDS, value, bound)
        return self.evaluate_near_bound(value, precision)

    def evaluate_near_bound(self, value: Real, precision: int) -> Comparison:
        """A round whose `value` the stored enclosure of C² does not put strictly under C²·n."""
        n, self._rate = self.state.round_count, self.get_rate(precision)
        if is_at_most(self._rate * n, value) is not False:
            self.tight_round = n
        if (plain := self.evaluate_without_allowance(precision)).verdict is HOLDS:
            return plain
        return self._compare_to_bound(
            self.get_right_side(precision), precision, self.state.is_covered
        )

    def evaluate_without_allowance(self, precision: int) -> Comparison:
        """The bound as the talk prints it."""
        has_no_slack = get_sign(self.state.get_values(precision).slack) == 0
        bound = self.get_rate(precision) * self.state.round_count
        return self._compare_to_bound(bound, precision, has_no_slack)

    def evaluate_block(self, block: Block) -> BlockComparison:
        """It holds strictly under C²·n, and fails above the most that the right side can be.

        That is with the largest diagonal of the block in c_F², and with every gain in the
        allowance unless its move is proved illegal.
        """
        state, value, n = self.state, self.get_block_value(block), block.n
        bound, c_squared = n * self._rate, state.game.enclose_c_squared(state.precision)
        holds = value < bound
        fails = ~holds
        if fails.any():
            if not state.game.has_known_c_squared:
                c_squared = state.enclose_c_squared(state.precision)
                c_squared = maximum(c_squared, enclose_maximum(block.diagonal))
            rate = get_upper(self._compute_rate(c_squared))
            legal_gain = IntervalArray.where(block.may_be_legal, block.gain, 0).cumsum()
            fails = value > n * rate + 2 * legal_gain + get_upper(state.allowance)
        self.block_comparison = BlockComparison(holds, fails, value, bound)
        return self.block_comparison

    def conclude_block(self, block: Block, comparison: BlockComparison) -> None:
        if comparison.fails.any():
            self.tight_round = block.first_n + int(comparison.fails.nonzero()[0][-1])

    @property
    def allowance(self) -> Real:
        """What the bound was granted: nothing, if the value was always strictly under C²·n."""
        return ZERO if self.tight_round is None else self.state.allowance

    def format_bound(self, norm: str) -> str:
        """C·norm·√n. C is rounded so that the verdict is also true of the printed bound."""
        precision = self.state.precision
        is_violated = self.running_verdict is VIOLATED
        format_constant = format_lower_bound if is_violated else format_upper_bound
        constant = format_constant(sqrt(self.get_rate(precision), precision), 4)
        if get_sign(self.allowance) != 0:
            return f"{norm}·√({constant}²·n + allowance)"
        return f"{norm}·√n" if Fraction(constant) == 1 else f"{constant}·{norm}·√n"

    def get_note(self) -> str:
        if self.constant is None and self.state.game.kernel.has_stated_constant:
            return "c_F² is the constant that the kernel states"
        return ""

    def _has_nonnegative_terms(self, precision: int) -> bool:
        """Whether C² ≥ dᵢ is proved for every round so far."""
        # Each z is validated to be in the kernel's domain, where 𝐊(z, z) ≤ c_F².
        return self.constant is None

    def _compute_rate(self, c_squared: Real) -> Real:
        if self.constant is not None:
            return self.constant**2
        return self.state.game.compute_rate(c_squared)

    def _compare_to_bound(self, bound: Real, precision: int, covers_gains: bool) -> Comparison:
        comparison = compare_values(self.get_value(precision), bound)
        is_tie = comparison.verdict is UNDECIDED and covers_gains
        if is_tie and self._has_nonnegative_terms(precision):
            return comparison._replace(verdict=HOLDS)
        return comparison


def format_mean_bound(last: RoundFigures) -> str:
    """An upper bound on √figure/n, in a round where figure ≤ bound is proved.

    The figure's upper end alone would do. The bound's lower end is the guarantee that users expect.
    """
    assert not isinstance(last.figure, float)
    square = max(get_upper(last.figure), get_lower(last.bound), ZERO)
    return format_upper_bound(sqrt(square, 64) / last.round, 2)


class WithoutAllowanceCheck(Check[KernelState], supports_blocks=True):
    """The same bound with no allowance. It must be evaluated after `bound` in each round."""

    name, is_reported = "without-allowance", False

    def __init__(self, bound: NormBoundCheck[Any]) -> None:
        super().__init__(bound.state)
        self.bound = bound

    def evaluate(self, precision: int) -> Comparison | None:
        if self.bound.tight_round != self.state.round_count and self.state.is_evaluated:
            return None
        return self.bound.evaluate_without_allowance(precision)

    def evaluate_block(self, block: Block) -> BlockComparison:
        """A value above the bound with its allowance is above the bound without it."""
        assert self.bound.block_comparison is not None
        return BlockComparison(self.bound.block_comparison.holds, self.bound.block_comparison.fails)

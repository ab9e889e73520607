"""Proposition 2 for another program: a tolerance, rounding, or a safe move nearby."""

from functools import cache

from k29.arithmetic.decimals import format_short
from k29.arithmetic.derivatives import maximum
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import BlockComparison, Comparison, compare_arrays, compare_values
from k29.claims.proposition2 import SafeMoveCheck, compare_gain, describe_safe_moves
from k29.games.kernel_state import KernelState
from k29.games.move_path import create_move_path, get_pair, has_scalar_moves
from k29.games.round_values import RoundValues
from k29.verification.rounding_allowance import RoundingAllowance
from k29.verification.safe_distance import SafeDistanceSearch
from k29.verification.tolerances import UNIT_ROUNDOFFS, TolerancePolicy
lazy from k29.arithmetic.double_word.arrays import IntervalArray
lazy from k29.games.blocks import Block, enclose_maximum


class ToleranceCheck(SafeMoveCheck, supports_blocks=True):
    """Proposition 2 under a policy. A decision's excess must be within the tolerance too."""

    def __init__(self, state: KernelState, policy: TolerancePolicy) -> None:
        super().__init__(state)
        self.policy = policy
        self.largest_gain: Real = ZERO
        """Over all rounds. A decision's excess counts too."""
        self._get_limit = cache(lambda precision: policy.get_limit(state.game, precision))
        float_format = policy.float_format
        self._rounding = RoundingAllowance(UNIT_ROUNDOFFS[float_format]) if float_format else None
        self._search = SafeDistanceSearch(policy.within) if policy.within else None

    def judge_move(self, values: RoundValues, precision: int) -> Comparison:
        game, tolerance = self.state.game, self._get_limit(precision)
        if self._rounding:
            tolerance += self._rounding.get_summation_error(values)
        comparison = self._compare_move(values, tolerance, precision)
        if comparison.verdict is HOLDS or not has_scalar_moves(game):
            return comparison
        # These grounds take more values of S, so they are tried only when they are needed.
        path = create_move_path(values.stake_function, game.loss, game.precision)
        pair = get_pair(values.round.move)
        if self._rounding:
            tolerance += self._rounding.get_root_error(path, pair)
            comparison = self._compare_move(values, tolerance, precision)
        if self._search and comparison.verdict is not HOLDS:
            return self._search.compare_distance(path, pair, values.n) or comparison
        return comparison

    def conclude_round(self, comparison: Comparison | None) -> None:
        super().conclude_round(comparison)
        if comparison is None or not self.state.is_evaluated:
            return
        values = self.state.get_gain_values(self.state.precision)
        self.largest_gain = maximum(self.largest_gain, values.gain)
        if (excess := self._compute_excess(values, self.state.precision)) is not None:
            self.largest_gain = maximum(self.largest_gain, excess)
        if self._rounding:
            self._rounding.add_round(values)
        if self._search:
            self._search.conclude_round(comparison, values.n)

    def judge_moves(self, block: Block) -> BlockComparison:
        tolerance = IntervalArray.full(len(block), self._get_limit(self.state.precision))
        if self._rounding:
            tolerance += self._rounding.get_summation_errors(block)
        holds, fails, *_ = compare_arrays(block.gain, tolerance)
        if block.excess is not None:
            is_optimal, is_not_optimal, *_ = compare_arrays(block.excess, tolerance)
            holds, fails = holds & is_optimal, fails | is_not_optimal
        if self._rounding or self._search:
            fails[:] = False  # `judge_move` has further grounds to try.
        return BlockComparison(holds, fails, block.gain, tolerance)

    def conclude_block(self, block: Block, comparison: BlockComparison) -> None:
        super().conclude_block(block, comparison)
        for sizes in block.gain[block.has_gain], block.excess:
            if sizes is not None and len(sizes):
                self.largest_gain = maximum(self.largest_gain, enclose_maximum(sizes))
        if self._rounding:
            self._rounding.add_block(block)

    def describe_claim(self) -> str:
        if self.policy.within:
            return f"Every move is legal, where {self.get_note()}."
        return describe_safe_moves("the tolerance")

    def get_note(self) -> str:
        if not self.policy.within:
            return ""
        within = format_short(self.policy.within)
        if (unit := self.state.game.target.forecast_unit) != 1:
            within += f" ({format_short(self.policy.within * unit)} in the labels' units)"
        return (
            f"a move is legal if its gain is within the tolerance, or a safe move within {within}"
        )

    def _compare_move(self, values: RoundValues, tolerance: Real, precision: int) -> Comparison:
        """The worse of the comparisons of the gain and of the excess."""
        gain = compare_gain(values, tolerance)
        if (excess := self._compute_excess(values, precision)) is None:
            return gain
        optimality = compare_values(excess, tolerance)
        if optimality.verdict is VIOLATED:
            return optimality._replace(quantity="excess", note="γ is not optimal for p")
        if optimality.verdict is UNDECIDED and gain.verdict is HOLDS:
            return optimality._replace(quantity="excess")
        return gain

    def _compute_excess(self, values: RoundValues, precision: int) -> Real | None:
        """None in a game of forecasts."""
        loss, move = self.state.game.loss, values.round.move
        return None if loss is None else loss.excess(move.gamma, move.p, precision)

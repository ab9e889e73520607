"""The state of a game against the kernel Sceptic: S, the gain and Q, from the rounds alone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import Any

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.double_word.conversion import ENCLOSURE_PRECISION
from k29.arithmetic.enclosure import Enclosure, Real, get_lower, get_sign, get_upper
from k29.arithmetic.exact import ZERO, Point
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, Verdict
from k29.errors import IllegalMove, InputError, NotEvaluated
from k29.fast_sums.factory import is_bulk_sum_faster
from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.round_values import RoundValues, StateAtPrecision, evaluate_gain
from k29.games.rounds import Round
from k29.games.stakes import DeferredStakeFunction, StakeFunction, StakeValue, iterate_terms
from k29.games.state import GameState, Replay
lazy from k29.arithmetic.double_word.arrays import Mask
lazy from k29.games.blocks import Block, BlockEvaluator, enclose_maximum, enclose_sum


class KernelState(GameState[Any, Any]):
    """The values of the latest round at any precision, and the gains of the legal moves."""

    def __init__(self, game: KernelGame, checkpoint_rounds: Collection[int] = ()) -> None:
        super().__init__(game.precision)
        self.game, self._checkpoint_rounds = game, checkpoint_rounds
        self.checkpoints: dict[int, RoundValues] = {}
        """The values of those `checkpoint_rounds` that have been reached."""
        self.evaluated_rounds = self.rounds
        """The rounds that have values, each with the forecast that those values use."""
        self.is_evaluated = True
        """Whether every round has values."""
        self._base = StateAtPrecision(game, game.precision)
        self.latest_values: RoundValues | None = None
        self._legal_gain: Real = ZERO
        self._undecided_gain: Real = ZERO
        self._uncovered_count = 0
        self._block_evaluator: BlockEvaluator | None = None
        self._has_unbounded_block = False
        self._largest_block_diagonal: Real = ZERO
        self._block_round_count = 0
        self._bias = 0, ZERO
        """A number of rounds, and their Σ r."""
        self._start_replays()

    def _start_replays(self) -> None:
        rounds, game = self.evaluated_rounds, self.game
        self._replay = Replay(rounds, lambda bits: StateAtPrecision(game, bits).process_round)
        self._largest_diagonal = Replay(rounds, self._create_diagonal_step)

    def validate_round(self, round: Round[Any, Any], n: int) -> None:
        try:
            if len(round.x) != self.game.dimension:
                raise InputError(
                    f"the object has {len(round.x)} coordinates, not {self.game.dimension}"
                )
            for z in self._get_kernel_points(round):
                self.game.kernel.check(z)
        except InputError as error:
            raise IllegalMove("Reality", n, str(error)) from None

    def add_round(self, round: Round[Any, Any]) -> None:
        self._evaluate_round(round)

    def _evaluate_round(self, round: Round[Any, Any]) -> None:
        if self.has_block_values:
            self._base.history.extend_to(self.evaluated_rounds, len(self.evaluated_rounds))
            self._base.norm_squared, self._base.slack = self._get_totals()
            self.has_block_values = False
        self.latest_values = values = self._base.process_round(round)
        self.evaluated_rounds.append(round)
        self._uncovered_count += get_sign(values.gain) != 0
        if values.n in self._checkpoint_rounds:
            self.checkpoints[values.n] = values

    def is_faster_in_blocks(self, round_count: int) -> bool:
        game = self.game
        is_scalar = isinstance(game.target.label_space, ScalarSpace)
        if (
            not is_scalar
            or game.direct
            or not game.is_standard
            or self.precision > ENCLOSURE_PRECISION
        ):
            return False
        return is_bulk_sum_faster(game.stake_kernel, game.dimension + 1, round_count)

    def evaluate_block(self, rounds: Sequence[Round[Any, Any]]) -> Block | None:
        if self._has_unbounded_block or not self.is_evaluated:
            return None
        evaluator = self._block_evaluator = self._block_evaluator or BlockEvaluator(self.game)
        if missed_rounds := self.evaluated_rounds[evaluator.round_count :]:
            evaluator.evaluate(missed_rounds, ZERO, ZERO)
        block = evaluator.evaluate(rounds, *self._get_totals())
        self._has_unbounded_block = len(block) < len(rounds)
        return block or None

    def add_block(self, block: Block) -> None:
        self.evaluated_rounds.extend(block.rounds)
        self.latest_values = self._get_block_values(block, len(block) - 1)
        self.has_block_values = True
        self._uncovered_count += int(block.has_gain.sum())
        for n in self._checkpoint_rounds:
            if 0 <= n - block.first_n < len(block):
                self.checkpoints[n] = self._get_block_values(block, n - block.first_n)
        # In a game of decisions the block's diagonal is not that of the user's kernel.
        if not self.game.has_known_c_squared and self.game.loss is None:
            largest = enclose_maximum(block.diagonal)
            self._largest_block_diagonal = maximum(self._largest_block_diagonal, largest)
            self._block_round_count += len(block)

    def _get_block_values(self, block: Block, index: int) -> RoundValues:
        n = block.first_n + index
        return RoundValues(
            n,
            block.rounds[index],
            DeferredStakeFunction(self._base.history, self.evaluated_rounds, n),
            [StakeValue([block.stake[index]], [block.total[index]], block.diagonal[index])],
            maximum(block.gain[index], ZERO) if block.has_gain[index] else ZERO,
            block.norm_squared[index],
            maximum(block.slack[index], ZERO),
        )

    def _get_totals(self) -> tuple[Real, Real]:
        """Q and the slack so far."""
        values = self.latest_values
        return (ZERO, ZERO) if values is None else (values.norm_squared, values.slack)

    def get_values(self, precision: int) -> RoundValues:
        """The values of the latest round."""
        values = self._get_latest_values()
        return values if self._has_values_at(precision) else self._replay.get_result(precision)

    def get_gain_values(self, precision: int) -> RoundValues:
        """Like `get_values`, but no earlier round is replayed: Q and the slack are not refined."""
        values = self._get_latest_values()
        if self._has_values_at(precision):
            return values
        stake_values, gain = evaluate_gain(values.stake_function, values.round.move, precision)
        return values._replace(stake_values=stake_values, gain=gain)

    def _get_latest_values(self) -> RoundValues:
        if self.latest_values is None or not self.is_evaluated:
            raise NotEvaluated("no round is checked after a decision of infinite exposure")
        return self.latest_values

    def _has_values_at(self, precision: int) -> bool:
        """Whether `latest_values` are the ones to use. They are not if their block is ignored."""
        return precision == self.precision and not self.ignores_block_values

    def get_stake_function(self, x: Point) -> StakeFunction[Any]:
        """Sₙ for the coming round."""
        history = self._base.history.extend_to(self.evaluated_rounds, len(self.evaluated_rounds))
        return history.get_stake_function(x)

    def get_bias(self) -> Fraction:
        """Σ r for scalar residuals, with one reduction to lowest terms for each denominator."""
        if self._bias[0] != self.round_count:
            space, numerators = self.game.label_space, defaultdict[int, int](int)
            if isinstance(space, ScalarSpace):
                residuals = (space.get_residual(move, y) for _, move, y in self.rounds)
            else:
                residuals = (r for round in self.rounds for _, r in iterate_terms(space, round))
            for (residual,) in residuals:
                numerator, denominator = residual.as_integer_ratio()
                numerators[denominator] += numerator
            bias = sum((Fraction(a, b) for b, a in numerators.items()), ZERO)
            self._bias = self.round_count, bias
        return self._bias[1]

    def record_legality(self, verdict: Verdict) -> None:
        """Count the latest gain towards the allowance if the move is legal, or may be."""
        gain = self._get_latest_values().gain
        if verdict is HOLDS:
            self._legal_gain = gain + self._legal_gain
            self._uncovered_count -= get_sign(gain) != 0
        elif verdict is UNDECIDED:
            self._undecided_gain = gain + self._undecided_gain

    def record_block_legality(self, block: Block, is_legal: Mask) -> None:
        """As `record_legality`, for the latest rounds. Each move is either legal or illegal."""
        gains = block.gain[is_legal & block.has_gain]
        self._legal_gain = maximum(enclose_sum(gains), ZERO) + self._legal_gain
        self._uncovered_count -= len(gains)

    @property
    def allowance(self) -> Real:
        """Twice the gains of the legal moves. An undecided move widens its enclosure."""
        if get_sign(self._undecided_gain) == 0:
            return 2 * self._legal_gain
        most = get_upper(self._legal_gain + self._undecided_gain)
        return 2 * Enclosure.between(get_lower(self._legal_gain), most, self.precision)

    @property
    def is_covered(self) -> bool:
        """Whether every gain so far is 0 or in the allowance."""
        return not self._uncovered_count

    def enclose_c_squared(self, precision: int) -> Real:
        """c_F²: the supremum of 𝐊(z, z) over the unit cube and the points of the game so far.

        The largest diagonal is a lower bound that a correct player always meets.
        """
        c_squared = self.game.enclose_c_squared(precision)
        if not self.evaluated_rounds or self.game.has_known_c_squared:
            return c_squared
        return maximum(c_squared, self.enclose_largest_diagonal(precision))

    def enclose_largest_diagonal(self, precision: int) -> Real:
        """The largest 𝐊(z, z) of the user's kernel in the evaluated rounds, of which one exists."""
        if self._block_round_count == self.round_count and self._has_values_at(precision):
            return self._largest_block_diagonal
        return self._largest_diagonal.get_result(precision)

    def _get_kernel_points(self, round: Round[Any, Any]) -> list[Point]:
        """The points of a round at which the user's kernel is evaluated."""
        space = self.game.label_space
        if isinstance(round.move, Fraction):
            return [(round.move, *round.x)]
        atoms = space.get_atoms(round.move)
        return [(*space.get_coordinates(atom.move), *round.x) for atom in atoms]

    def _create_diagonal_step(self, precision: int) -> Callable[[Round[Any, Any]], Real]:
        largest: Real = ZERO

        def update_largest(round: Round[Any, Any]) -> Real:
            nonlocal largest
            for z in self._get_kernel_points(round):
                largest = maximum(largest, self.game.kernel.diagonal(z, precision))
            return largest

        return update_largest

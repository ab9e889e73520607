"""The values of many rounds at once, as interval arrays. This module loads numba.

Every array is computed by `IntervalArray` operations on exact moves and on a `BulkSum`'s terms, so
each element contains the value that `StateAtPrecision` encloses for that round.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from typing import Any

import numpy as np

from k29.arithmetic.double_word.arrays import IntervalArray, Mask
from k29.arithmetic.enclosure import Enclosure, Real, get_sign, get_upper
from k29.arithmetic.exact import ZERO
from k29.fast_sums.factory import create_bulk_sum
from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.round_values import compute_norm_increase
from k29.games.rounds import Round
from k29.kernels.stakes import Rule


@dataclass(frozen=True)
class Block:
    """Consecutive rounds. Each array has one element a round, named as in `RoundValues`."""

    first_n: int
    """The number of the first round, counted from 1."""
    rounds: Sequence[Round[Any, Any]]
    residual: IntervalArray
    total: IntervalArray
    diagonal: IntervalArray
    stake: IntervalArray
    gain: IntervalArray
    norm_squared: IntervalArray
    slack: IntervalArray
    has_gain: Mask
    """Where the gain is not proved to be 0."""
    may_be_legal: Mask
    """Where the gain may count towards the allowance. The check of the moves fills it in."""
    excess: IntervalArray | None
    """Of each decision. It is None if there are no decisions, or if all are exactly optimal."""

    def __len__(self) -> int:
        return len(self.rounds)

    def __getitem__(self, rows: slice) -> Block:
        names = (field.name for field in fields(self) if field.name != "first_n")
        columns = {name: getattr(self, name) for name in names}
        selected = {name: column[rows] for name, column in columns.items() if column is not None}
        return replace(self, first_n=self.first_n + (rows.start or 0), **selected)

    @property
    def n(self) -> IntervalArray:
        """The rounds' numbers."""
        return IntervalArray.from_floats(np.arange(self.first_n, self.first_n + len(self)))


class BlockEvaluator:
    """The sums of one game with scalar forecasts, whose kernel has no Python code."""

    def __init__(self, game: KernelGame) -> None:
        bulk_sum = create_bulk_sum(game.stake_kernel, game.dimension + 1)
        assert bulk_sum is not None
        assert isinstance(game.target.space, ScalarSpace)
        self._game, self._sum = game, bulk_sum
        self._space: Any = game.target.space
        """Its formulas are declared for Fractions, and are given arrays."""
        self.round_count = 0
        """The number of rounds in the sums."""

    def evaluate(self, rounds: Sequence[Round[Any, Any]], norm_squared: Real, slack: Real) -> Block:
        """Add the next rounds to the sums, given Q and the slack before them.

        The block ends before the first round that has an unbounded value, so it may be shorter
        than `rounds`. The evaluator must not be used after that.
        """
        game, first_n = self._game, self.round_count + 1
        forecasts = [move if game.loss is None else move.p for _, move, _ in rounds]
        p = IntervalArray.from_fractions(forecasts)
        r, extreme_residuals = self._enclose_residuals(forecasts, p, [y for _, _, y in rounds])
        points = [(*game.label_space.get_coordinates(move), *x) for x, move, _ in rounds]
        total, diagonal = self._sum.process_block(points, r, {0: p} if game.loss is None else None)
        self.round_count += len(rounds)

        (offset,) = self._space.get_offset(p)
        stake = total if game.rule is Rule.ORIGINAL else total + diagonal * offset
        payoff = (stake * extreme_residuals[0]).maximum(stake * extreme_residuals[1])
        has_gain = ~(payoff <= 0)
        gain = IntervalArray.where(has_gain, payoff.maximum(0), 0)
        terms: tuple[Any, Any, Any] = [total], diagonal, [r]
        increase: Any = compute_norm_increase(*terms)
        block = Block(
            first_n=first_n,
            rounds=rounds,
            residual=r,
            total=total,
            diagonal=diagonal,
            stake=stake,
            gain=gain,
            norm_squared=increase.cumsum() + norm_squared,
            slack=gain.cumsum() + slack,
            has_gain=has_gain,
            may_be_legal=np.zeros(len(rounds), dtype=np.bool_),
            excess=None,
        )
        is_bounded = block.norm_squared.is_bounded() & block.slack.is_bounded()
        block = block if is_bounded.all() else block[: int(is_bounded.argmin())]
        return replace(block, excess=self._enclose_excess(block.rounds))

    def _enclose_residuals(
        self, forecasts: Sequence[Fraction], p: IntervalArray, labels: Sequence[Any]
    ) -> tuple[IntervalArray, list[IntervalArray]]:
        """r at the label, and at the least and the greatest of the extreme labels."""
        space = self._space
        if space.has_continuous_residual:  # The formulas have no branch, so they take arrays.
            is_binary = self._game.target.is_binary
            enclose = IntervalArray.from_floats if is_binary else IntervalArray.from_fractions
            (r,) = space.get_residual(p, enclose(labels))
            return r, [space.get_residual(p, y)[0] for y in space.get_extreme_labels(p)]

        def enclose_column(column: Sequence[Any]) -> IntervalArray:
            residuals = map(space.get_residual, forecasts, column, strict=True)
            return IntervalArray.from_fractions([r for (r,) in residuals])

        extremes = list(map(space.get_extreme_labels, forecasts))
        columns = ([each[index] for each in extremes] for index in (0, -1))
        return enclose_column(labels), list(map(enclose_column, columns))

    def _enclose_excess(self, rounds: Sequence[Round[Any, Any]]) -> IntervalArray | None:
        if (loss := self._game.loss) is None:
            return None
        values = [loss.excess(move.gamma, move.p, self._game.precision) for _, move, _ in rounds]
        is_zero = all(get_sign(value) == 0 for value in values)
        return None if is_zero else IntervalArray.from_reals(values)


def enclose_sum(values: IntervalArray) -> Real:
    """The sum of bounded values. It is exactly 0 if there are none."""
    return values.sum_prefixes()[len(values)] if len(values) else ZERO


def enclose_maximum(values: IntervalArray) -> Enclosure:
    """The largest of one or more bounded values.

    Any element m is a lower bound. An upper bound is m plus the largest upper end of values − m,
    where a ball's upper end is at most high + |low| + radius. Each of those two float additions is
    followed by a step to the next float, which covers its rounding.
    """
    candidate = values[int(values.approximate().argmax())]
    if not values.balls.any():
        return candidate
    high, low, radius = (values - candidate).balls
    upper_ends = np.nextafter(high + np.nextafter(np.abs(low) + radius, np.inf), np.inf)
    upper = get_upper(candidate) + Fraction(max(float(upper_ends.max()), 0.0))
    return Enclosure.between(candidate.lo, upper, candidate.precision)

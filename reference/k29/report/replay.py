"""Recomputation of Sceptic's function and of the witness f in chosen rounds of a verified game."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import median_low
from typing import Any

import numpy as np

from k29.arithmetic.enclosure import approximate
from k29.arithmetic.exact import Point
from k29.games.kernel_state import KernelState
from k29.games.rounds import Move, Round
from k29.games.stakes import StakeFunction
from k29.report.columns import Column
from k29.report.downsampling import Floats

_MEDIAN_SAMPLE_SIZE = 2000


def create_grid(cell_count: int) -> list[Fraction]:
    return [Fraction(k, cell_count) for k in range(cell_count + 1)]


class StakeReplay:
    """Sceptic's function after any round. Requests in the order of rounds share one history."""

    def __init__(self, state: KernelState) -> None:
        self.state, self._history = state, state.game.create_history()

    def get_stake_function(self, round_count: int, x: Point) -> StakeFunction[Any]:
        """Return S for the object `x` after `round_count` rounds. It is valid until the next."""
        if round_count < self._history.round_count:
            self._history = self.state.game.create_history()
        history = self._history.extend_to(self.state.evaluated_rounds, round_count)
        return history.get_stake_function(x)


@dataclass(frozen=True)
class WitnessGrid:
    """f = Σ rᵢ·𝐊(zᵢ, ·) after round n, with one row for each value of an object column.

    Without objects there is one row. The other object columns are held at their medians.
    """

    n: int
    moves: Sequence[Fraction]
    objects: Sequence[Fraction]
    values: Floats


def evaluate_witness(
    replay: StakeReplay, n: int, column: Column | None, cell_count: int
) -> WitnessGrid:
    game, rounds = replay.state.game, replay.state.evaluated_rounds
    grid = create_grid(cell_count)
    moves = grid if game.loss is None or game.loss.finite_at_ends else grid[1:-1]
    objects = [] if column is None else list(column.categories) or grid
    points = [()] if column is None else vary_coordinate(rounds[:n], column.index, objects)
    rows = [
        [approximate(function.compute_total(move, game.precision)) for move in moves]
        for function in (replay.get_stake_function(n, x) for x in points)
    ]
    return WitnessGrid(n, moves, objects, np.array(rows))


def vary_coordinate(
    rounds: Sequence[Move | Round[Any, Any]], index: int, values: Iterable[Fraction]
) -> list[Point]:
    """Return objects with `values` at `index`, and the medians of `rounds` elsewhere."""
    sample = [round.x for round in rounds[:: 1 + len(rounds) // _MEDIAN_SAMPLE_SIZE]]
    medians = [median_low(column) for column in zip(*sample, strict=True)]
    return [(*medians[:index], value, *medians[index + 1 :]) for value in values]

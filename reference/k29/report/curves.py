"""Sceptic's function S as a curve to draw, with its certified safe moves."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from math import nan
from typing import Any

from k29.arithmetic.enclosure import PRECISION, Real, approximate
from k29.arithmetic.exact import Number
from k29.errors import Indeterminate
from k29.expressions.functions import as_real_function
from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.randomized import RandomizedForecast
from k29.games.losses import Loss
from k29.games.move_path import MovePath, PairStake, get_distance, get_pair, get_position
from k29.games.moves import as_probability
from k29.games.rounds import Decision
from k29.games.safe_moves import SafeMove, find_safe_moves, scan_safe_moves
from k29.games.stakes import StakeFunction
from k29.report.replay import create_grid


@dataclass
class StakeCurve:
    """S over positions from 0 to 1. A position is p, or (γ + p)/2 on the path of a `loss`."""

    values: dict[Fraction, float]
    safe_moves: list[SafeMove] = field(default_factory=list)
    """Each encloses a safe move. Those of the kind "stretch" are safe throughout."""
    undecided: list[tuple[Fraction, Fraction]] = field(default_factory=list)
    """Intervals in which a safe move is neither proved nor ruled out."""
    played: tuple[float, float] | None = None
    """The position of the move that was played, and S there."""
    loss: Loss | None = None

    @property
    def safe_points(self) -> list[Fraction]:
        return [get_centre(move) for move in self.safe_moves if move.kind != "stretch"]

    @property
    def safe_intervals(self) -> list[tuple[Fraction, Fraction]]:
        intervals = (move for move in self.safe_moves if move.kind == "stretch")
        return [(get_position(move.start), get_position(move.end)) for move in intervals]


def get_centre(move: SafeMove) -> Fraction:
    return (get_position(move.start) + get_position(move.end)) / 2


def create_function_curve(
    stakes: object, played: Number | None = None, cell_count: int = 256
) -> StakeCurve:
    """Sample any S that `as_real_function` accepts. Root isolation misses no safe move."""
    function = as_real_function(stakes)

    def estimate_stake(p: Fraction) -> float:
        with suppress(Indeterminate):
            return approximate(function(p))
        return nan

    curve = StakeCurve({p: estimate_stake(p) for p in create_grid(cell_count)})
    path = MovePath(lambda _, p, precision: function(p, precision), None, PRECISION)
    moves, curve.undecided = find_safe_moves(path, bits=32, budget=400)
    for move in moves:
        lo, hi = move.start[1], move.end[1]
        if move.kind == "stretch" or cell_count * (hi - lo) <= 1:
            curve.safe_moves.append(move)
            curve.values |= {} if move.kind == "end" else {(lo + hi) / 2: 0.0}
        else:
            curve.undecided.append((lo, hi))
    for lo, hi in curve.undecided:
        is_narrow, centre = cell_count * (hi - lo) <= 1, (lo + hi) / 2
        curve.values[centre] = nan if is_narrow else estimate_stake(centre)
    if played is not None:
        curve.played = float(p := as_probability(played)), estimate_stake(p)
    return curve


def create_round_curve(
    function: StakeFunction[Any],
    move: Fraction | Decision | RandomizedForecast,
    game: KernelGame,
    cell_count: int,
) -> StakeCurve:
    """Sample a round's Sₙ from its running sum, which is fast only at exact points.

    Safe moves are sought at the grid's points and at sign changes, so two roots in one cell may be
    missed. `cell_count` must be a power of two.
    """
    played = get_pair(move.p if isinstance(move, RandomizedForecast) else move)
    if game.sceptic is not None:  # A sign change of a user's S may be a pole.
        return create_function_curve(function, played[1], cell_count)

    def compute_stake(gamma: Any, p: Any, precision: int) -> Real:
        if isinstance(move, RandomizedForecast):
            return function.evaluate(move._replace(p=p), precision).stake[0]
        return function.evaluate(p if game.loss is None else Decision(gamma, p), precision).stake[0]

    path = MovePath(_memoize_stake(compute_stake), game.loss, game.precision)
    grid = create_grid(cell_count)[1:-1] if path.margin else create_grid(cell_count)
    values = {t: approximate(path.get_stake(path.get_pair(t))) for t in grid}
    curve = StakeCurve(values, loss=game.loss)
    curve.played = float(get_position(played)), approximate(path.get_stake(played))
    if is_stake_continuous(game):
        interval_path = MovePath(compute_stake, game.loss, game.precision)
        for run in _group_adjacent(scan_safe_moves(path, cell_count), cell_count):
            curve.safe_moves += _merge_into_intervals(run, interval_path)
        values |= {get_centre(safe): 0.0 for safe in curve.safe_moves if safe.start != safe.end}
    return curve


def _memoize_stake(compute_stake: PairStake) -> PairStake:
    """Like `functools.cache` for exact moves, but without the slow hash of a Fraction."""
    stakes: dict[tuple[int, ...], Real] = {}

    def get_stake(gamma: Any, p: Any, precision: int) -> Real:
        key = *gamma.as_integer_ratio(), *p.as_integer_ratio(), precision
        if key not in stakes:
            stakes[key] = compute_stake(gamma, p, precision)
        return stakes[key]

    return get_stake


def is_stake_continuous(game: KernelGame) -> bool:
    """Return whether a sign change of Sₙ proves a root. It does not if the kernel jumps in p."""
    return game.loss is not None or not game.kernel.is_discontinuous_along(0)


def _group_adjacent(moves: Sequence[SafeMove], cell_count: int) -> Iterator[list[SafeMove]]:
    """Yield runs of safe moves at consecutive points of the grid."""
    run: list[SafeMove] = []
    for move in moves:
        if run and cell_count * (get_centre(move) - get_centre(run[-1])) != 1:
            yield run
            run = []
        run.append(move)
    if run:
        yield run


def _merge_into_intervals(run: list[SafeMove], path: MovePath) -> list[SafeMove]:
    """Replace the points of `run` by the intervals on which S is proved to be 0."""
    if len(run) < 3:
        return run
    first, last = run[0].start, run[-1].end
    centre = (first[0] + last[0]) / 2, (first[1] + last[1]) / 2
    found = find_safe_moves(path, budget=1, near=(centre, get_distance(first, last) / 2))
    intervals = [move for move in found.moves if move.kind == "stretch"]
    points = [p for p in run if not any(each.start <= p.start <= each.end for each in intervals)]
    return sorted(intervals + points)

"""The rounds that the page's slider steps through, and Sceptic's function in each."""

from collections.abc import Iterable, Mapping
from math import isnan
from typing import NamedTuple

from k29.arithmetic.exact import ONE, ZERO, validate_integer
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.games.safe_moves import SafeMove
from k29.report.curves import StakeCurve, is_stake_continuous
from k29.report.downsampling import merge_into_ranges, sample_rounds
from k29.report.figures.canvas import FIGURE_SIZE, NotebookFigure
from k29.report.figures.stakes import Y_LIMIT_FACTOR, compute_top_tick, create_ticks, draw_stakes
from k29.report.figures.svg import render_svg
from k29.report.game import RecordedGame

CURVE_SCALE = 1000
"""A curve is encoded in integers, with this many units to the width and to half the height."""
_CELL_COUNT, _MAX_RANGE_COUNT = 128, 20
_QUADRATIC_TERM_BUDGET = 60_000
"""The kernel evaluations that the evenly spaced steps may cost, if the game costs fewer."""


class JumpButton(NamedTuple):
    """A button that goes to a round."""

    label: str
    round: int


def select_steps(game: RecordedGame, step_count: int, extra_rounds: Iterable[int]) -> list[int]:
    """Evenly spaced rounds, each finding's and jump's round, and where violated ranges begin."""
    round_count = game.outcome.rounds
    ranges = merge_into_ranges(game.get_failed_rounds()[VIOLATED], round_count)
    starts = [first for first, _ in ranges]
    if _is_quadratic(game):
        budget = max(_QUADRATIC_TERM_BUDGET, round_count**2 // 2)
        affordable_count = budget // (round_count * _get_cell_count(game) // 2)
        step_count, starts = min(step_count, max(affordable_count, 4)), starts[:4]
    rounds = {
        *sample_rounds(round_count, step_count),
        *(validate_integer(n, "a round to show", 1, round_count) for n in extra_rounds),
        *(finding.round for finding in game.outcome.findings.values()),
        *(jump.round for jump in list_jumps(game)),
        *(starts[k - 1] for k in sample_rounds(len(starts), _MAX_RANGE_COUNT)),
    }
    # A duel's candidate may have failed in a round that was never completed.
    return sorted(n for n in rounds if n and n <= round_count)


def list_jumps(game: RecordedGame) -> list[JumpButton]:
    """Each claim's first failure, violations first; each one's worst; and a gamble's peak."""
    findings = game.outcome.findings.items()
    failures = [(name, f) for name, f in findings if f.verdict is not HOLDS and f.round]
    failures.sort(key=lambda pair: (pair[1].verdict is UNDECIDED, pair[1].round))
    jumps = [JumpButton(f"{name} first {f.verdict}", f.round or 0) for name, f in failures]
    for series in game.recorder.series:
        if (n := series.worst_round) and n != series.get_rounds(VIOLATED)[0]:
            jumps.append(JumpButton(f"{series.claim} at its worst", n))
    if n := game.outcome.details.get("peak_round"):
        jumps.append(JumpButton("Capital at its peak", n))
    return [jump for jump in jumps if jump.round <= game.outcome.rounds]


def sample_curves(game: RecordedGame, steps: Iterable[int]) -> dict[int, StakeCurve]:
    """Sₙ in those `steps` that have values."""
    if not game.has_stake_curves:
        return {}
    evaluated_count = len(game.get_kernel_state().evaluated_rounds)
    return game.compute_curves([n for n in steps if n <= evaluated_count], _get_cell_count(game))


def encode_curves(curves: Mapping[int, StakeCurve]) -> dict[int, dict[str, object]]:
    return {n: _encode_curve(curve) for n, curve in curves.items()}


def render_stakes_template(game: RecordedGame) -> str:
    """The figure of S with one mark of each kind. Its curve gives the script the axes' scale."""
    kernel_game = game.get_kernel_state().game
    curve = StakeCurve({ZERO: -1, ONE: 1}, played=(1, 1), loss=kernel_game.loss)
    if is_stake_continuous(kernel_game):
        start, end = (ZERO, ZERO), (ONE, ONE)
        curve.safe_moves = [SafeMove(end, end), SafeMove(start, end, "stretch")]
    # The margins are fixed, since the script replaces the tick labels by longer ones.
    ax = NotebookFigure(figsize=FIGURE_SIZE).add_axes((0.21, 0.15, 0.75, 0.75))
    figure = draw_stakes(curve, "", game.label_column, ax)
    for index, label in enumerate(ax.get_yticklabels()):
        label.set_gid(f"s-tick-{index}")
    ax.yaxis.set_label_coords(-0.23, 0.5)
    return render_svg(figure, "stakes", "Sceptic's function S")


def _is_quadratic(game: RecordedGame) -> bool:
    return game.has_stake_curves and game.get_kernel_state().game.is_quadratic


def _get_cell_count(game: RecordedGame) -> int:
    return _CELL_COUNT // 4 if _is_quadratic(game) else _CELL_COUNT


def _encode_curve(curve: StakeCurve) -> dict[str, object]:
    top_tick = compute_top_tick(curve)

    def encode_point(position: float, value: float) -> list[int]:
        height = 0 if isnan(value) else min(max(value / top_tick, -Y_LIMIT_FACTOR), Y_LIMIT_FACTOR)
        return [round(CURVE_SCALE * position), round(CURVE_SCALE * height)]

    assert curve.played is not None
    points = sorted((float(position), value) for position, value in curve.values.items())
    return {
        "points": [k for point in points for k in encode_point(*point)],
        "safePoints": [round(CURVE_SCALE * t) for t in curve.safe_points],
        "safeIntervals": [[round(CURVE_SCALE * t) for t in ends] for ends in curve.safe_intervals],
        "played": encode_point(*curve.played),
        "ticks": list(create_ticks(top_tick).values()),
    }

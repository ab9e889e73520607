"""The moves and labels over the rounds, and the coverage of quantile forecasts."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from k29.arithmetic.enclosure import approximate
from k29.arithmetic.verdicts import HOLDS
from k29.claims import theorem
from k29.formatting import truncate_name
from k29.report.downsampling import Floats, Indices, select_extremes, split_indices
from k29.report.figures import canvas
from k29.report.figures.canvas import BLUE, INK, ORANGE, PALE_BLUE
from k29.report.figures.timeline import MAX_MARKED_ROUND_COUNT, mark_failed_rounds, plot_values
from k29.report.game import RecordedGame
from k29.report.typesetting import typeset_number

_MAX_UNGROUPED_ROUND_COUNT = 120
_MAX_BLOCK_COUNT = 60


def draw_moves(game: RecordedGame, ax: Axes | None) -> Figure:
    """Draw each round of a short game, or the means over blocks of rounds of a long one."""
    round_count, column = game.outcome.rounds, game.label_column
    noun, symbol = ("decision", "γ") if game.has_decisions else ("forecast", "p")
    y_label = "y" if column.name == "y" else f"y = {truncate_name(column.name)}"
    ax = canvas.prepare_axes(ax, f"{noun.capitalize()}s and labels", "round n", y_label)
    block_count = round_count
    if round_count > _MAX_UNGROUPED_ROUND_COUNT:
        block_count = min(_MAX_BLOCK_COUNT // (3 if game.class_names else 1), round_count // 10)
    blocks = split_indices(round_count, block_count)
    if block_count < round_count:
        ax.xaxis.label.set_text(f"round n, in blocks of about {len(blocks[-1]):,}")
    moves, labels = column.to_axis(game.moves), column.to_axis(game.labels)
    if game.class_names:
        _plot_classes(ax, blocks, moves, labels)
        ax.yaxis.label.set_text("probability (line), frequency (dots)")
    elif block_count == round_count:
        rounds = np.arange(1, round_count + 1)
        size = 6 if round_count <= MAX_MARKED_ROUND_COUNT else 3.5
        ax.vlines(rounds, moves[:, 0], labels[:, 0], color=PALE_BLUE, linewidth=size / 4)
        ax.plot(rounds, moves[:, 0], "o", color=BLUE, ms=size, label=f"{noun} {symbol}", zorder=3)
        ax.plot(rounds, labels[:, 0], "s", color=ORANGE, ms=size, label="label y")
    else:
        _plot_blocks(ax, blocks, moves[:, 0], labels[:, 0], noun, game)
    if column.axis_limits == (0, 1):
        ax.set_ylim(-0.05, 1.05)
    canvas.format_column_axis(ax.yaxis, column)
    mark_failed_rounds(ax, game.get_failed_rounds(), round_count)
    canvas.format_round_axis(ax, round_count)
    return canvas.finish_figure(ax, [truncate_name(name, 16) for name in game.class_names])


def _plot_blocks(
    ax: Axes, blocks: list[Indices], moves: Floats, labels: Floats, noun: str, game: RecordedGame
) -> None:
    centres = [1 + block.mean() for block in blocks]
    edges = [*(block[0] + 0.5 for block in blocks), len(moves) + 0.5]
    lows, highs = (np.array([f(moves[block]) for block in blocks]) for f in (np.min, np.max))
    ax.plot(centres, [moves[block].mean() for block in blocks], c=BLUE, label=f"mean {noun}")
    ax.stairs(highs, edges, baseline=lows, fill=True, color=PALE_BLUE, label=f"range of {noun}s")
    ax.use_sticky_edges = False
    if (level := game.outcome.target.level) is None:
        name, values = "mean label", [labels[block].mean() for block in blocks]
    else:
        name = f"{typeset_number(level)} quantile of labels"
        values = [np.quantile(labels[block], float(level)) for block in blocks]
    ax.plot(centres, values, "o", color=ORANGE, ms=3.5, label=name)


def _plot_classes(ax: Axes, blocks: list[Indices], forecasts: Floats, labels: Floats) -> None:
    centres = np.array([1 + block.mean() for block in blocks])
    for index, style in enumerate(canvas.list_series_styles(forecasts.shape[1])):
        means = [forecasts[block, index].mean() for block in blocks]
        ax.plot(centres, means, color=style["color"], linewidth=1.5, marker="_" * (len(means) == 1))
        frequencies = np.array([labels[block, index].mean() for block in blocks])
        occurs = frequencies > 0
        ax.plot(centres[occurs], frequencies[occurs], linestyle="", ms=4, label="class", **style)


def draw_coverage(game: RecordedGame, ax: Axes | None) -> Figure:
    """Draw the running coverage, which is τ minus the mean residual."""
    level, round_count = approximate(game.outcome.target.level or 0.0), game.outcome.rounds
    ax = canvas.prepare_axes(ax, "Coverage so far", "round n", "share of rounds with y ≤ p")
    rounds = np.arange(1, round_count + 1)
    coverage = level - np.cumsum(game.residuals[:, 0]) / rounds
    plot_values(ax, rounds, coverage, color=BLUE, label="coverage")
    ax.axhline(level, color=INK, ls="--", lw=1.2, label=f"level τ = {typeset_number(level)}")
    later = slice(round_count // 20, None)  # The first rounds would dominate the scale.
    radius = float(np.abs(coverage[later] - level).max())
    if (bounds := compute_coverage_bounds(game)) is not None:
        indices = select_extremes(bounds)
        lo, hi = (level - bounds[indices]).clip(0, 1), (level + bounds[indices]).clip(0, 1)
        ax.fill_between(rounds[indices], lo, hi, color=PALE_BLUE, lw=0, label="guaranteed band")
        radius = max(radius, float(bounds[later][0]))
    radius = max(1.2 * radius, 0.01)
    ax.set_ylim(max(level - radius, -0.03), min(level + radius, 1 + radius / 10))
    canvas.format_linear_axis(ax.yaxis)
    canvas.format_round_axis(ax, round_count)
    return canvas.finish_figure(ax)


def compute_coverage_bounds(game: RecordedGame) -> Floats | None:
    """‖1‖·√(bound on Qₙ)/n, if the Theorem holds and is about the forecasts that were played."""
    outcome, state = game.outcome, game.recorder.evaluated_state
    if state is None or outcome.checks.get(theorem.NAME) is not HOLDS or outcome.target.randomized:
        return None
    if (one_norm_squared := state.game.kernel.one_norm_squared) is None:
        return None
    series = game.get_series(theorem.NAME)
    return np.sqrt(approximate(one_norm_squared) * series.bounds) / series.rounds

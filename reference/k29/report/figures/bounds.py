"""Both sides of a claim's inequality in every round."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.formatting import truncate_name
from k29.report.downsampling import Indices, select_extremes, split_indices
from k29.report.figures import canvas
from k29.report.figures.canvas import BLUE, PALE_BLUE, RED
from k29.report.figures.timeline import (
    include_zero,
    mark_failed_rounds,
    mask_unbounded,
    plot_bounds,
    plot_values,
)
from k29.report.game import RecordedGame
from k29.report.series import Series

_TITLES = {
    HOLDS: "{} stays within its bound",
    UNDECIDED: "{} and its bound",
    VIOLATED: "{} exceeds its bound",
}


def draw_bound(game: RecordedGame, series: Series, ax: Axes | None) -> Figure:
    quantity, round_count = truncate_name(series.quantity), game.outcome.rounds
    ax = canvas.prepare_axes(ax, _format_title(game, series), "round n", quantity)
    rounds, values = series.rounds, mask_unbounded(series.values)
    indices = select_extremes(values, series.excess)
    if quantity in ("gain", "risk"):
        _scatter_values(ax, series, indices)
    else:
        plot_values(ax, rounds, values, indices, color=BLUE, label=quantity)
    plot_bounds(ax, rounds, series.bounds, series.bound_label)
    if (n := series.worst_round) is not None:
        ax.plot(n, values[rounds == n], "o", mfc="none", mec=RED, mew=1.6, ms=9, label="worst")
    if series.is_logarithmic:
        lo, hi = ax.get_ylim()
        ax.set_ylim(min(lo, hi - 1), hi + (hi - lo) / 20)
        canvas.format_logarithmic_axis(ax)
    else:
        include_zero(ax)
        canvas.format_linear_axis(ax.yaxis)
    mark_failed_rounds(ax, game.get_failed_rounds(series.claim), round_count)
    canvas.format_round_axis(ax, round_count)
    return canvas.finish_figure(ax)


def _format_title(game: RecordedGame, series: Series) -> str:
    """The title states only what the verifier proved of this series."""
    verdict = game.outcome.checks.get(series.claim, UNDECIDED)
    if verdict is not HOLDS:
        verdict = UNDECIDED if series.worst_round is None else VIOLATED
    if series.quantity == "promised capital" and verdict is HOLDS:
        return "Capital reaches its guarantee"
    quantity = truncate_name(series.quantity, 16)
    return _TITLES[verdict].format(quantity[:1].upper() + quantity[1:])


def _scatter_values(ax: Axes, series: Series, indices: Indices) -> None:
    """Plot a quantity that is unrelated from round to round, as unconnected markers."""
    rounds, values = series.rounds, mask_unbounded(series.values)
    size = 5 if len(rounds) <= 40 else 3.2 if len(rounds) <= 400 else 2.4
    style = {"linestyle": "", "marker": "o", "markersize": size, "mew": 0, "color": BLUE}
    plot_values(ax, rounds, values, indices, label=series.quantity, **style)
    if len(indices) < len(rounds):  # The omitted rounds lie on these bars.
        starts = [bucket[0] for bucket in split_indices(len(rounds))]
        lows, highs = (f.reduceat(values, starts) for f in (np.fmin, np.fmax))
        bars = np.column_stack([lows, highs, lows * np.nan]).ravel()
        ax.plot(rounds[starts].repeat(3), bars, color=PALE_BLUE, linewidth=1.2, zorder=1)
    ax.yaxis.label.set_text(f"{series.quantity}, where it is not 0")

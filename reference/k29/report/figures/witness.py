"""The witness: the function f on which the forecasts are most biased, relative to its norm."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure

from k29.formatting import truncate_name
from k29.report.columns import Column, convert_to_floats
from k29.report.downsampling import Floats
from k29.report.figures import canvas
from k29.report.figures.canvas import BLUE, GREY, ORANGE, PALE_BLUE, PALE_ORANGE
from k29.report.game import RecordedGame
from k29.report.replay import WitnessGrid

_POSITIVE_LABEL, _NEGATIVE_LABEL = "f > 0: too low", "f < 0: too high"
_COLOUR_MAP = LinearSegmentedColormap.from_list(
    "signs",
    [(0, to_rgba(BLUE)), (0.5, to_rgba(BLUE, 0)), (0.5, to_rgba(ORANGE, 0)), (1, to_rgba(ORANGE))],
)
"""Transparent at 0, so that it suits a light and a dark background."""


def draw_witness(
    game: RecordedGame, grid: WitnessGrid, column: Column | None, ax: Axes | None
) -> Figure:
    """Draw a curve if there are no objects, or else a heat map over one object column."""
    title = f"The witness f after round {grid.n:,}"
    x_label = "decision γ" if game.has_decisions else "forecast p"
    row_count = 0 if column is None else len(column.categories)
    ax = canvas.prepare_axes(ax, title, x_label, "f", row_count=row_count)
    moves = game.label_column.to_axis(convert_to_floats(grid.moves))
    values = np.where(np.abs(grid.values) < 1e300, grid.values, 0)
    if column is None:
        _plot_curve(ax, moves, values[0])
    else:
        _plot_heat_map(ax, moves, values, column)
    canvas.format_column_axis(ax.xaxis, game.label_column)
    return canvas.finish_figure(ax)


def _plot_curve(ax: Axes, moves: Floats, values: Floats) -> None:
    ax.axhline(0, color=GREY, linewidth=1)
    for sign, colour, label in (1, PALE_ORANGE, _POSITIVE_LABEL), (-1, PALE_BLUE, _NEGATIVE_LABEL):
        where = list(sign * values > 0)
        ax.fill_between(moves, values, where=where, interpolate=True, fc=colour, label=label)
    ax.plot(moves, values, color=BLUE, linewidth=2)
    canvas.format_linear_axis(ax.yaxis)


def _plot_heat_map(ax: Axes, moves: Floats, values: Floats, column: Column) -> None:
    limit = float(np.abs(values).max())
    limit = limit if limit > 1e-280 else 1.0
    bottom, top = (-0.5, len(values) - 0.5) if column.categories else column.axis_limits
    image = ax.imshow(
        values,
        _COLOUR_MAP,
        vmin=-limit,
        vmax=limit,
        aspect="auto",
        origin="lower",
        extent=(moves[0], moves[-1], bottom, top),
        interpolation="none" if column.categories else "bilinear",
        interpolation_stage="data",
    )
    bar = ax.figure.colorbar(image, ax=ax, pad=0.03, aspect=max(20, len(column.categories) * 1.5))
    canvas.format_linear_axis(bar.ax.yaxis)
    bar.ax.tick_params(color=GREY, labelcolor=GREY, labelsize=canvas.FONT_SIZE, length=3)
    bar.ax.spines[:].set_visible(False)
    for colour, label in (ORANGE, _POSITIVE_LABEL), (BLUE, _NEGATIVE_LABEL):
        ax.plot([], [], "s", color=colour, ms=8, label=label)
    ax.yaxis.label.set_text(truncate_name(column.name))
    ax.grid(visible=False)
    if column.categories:
        canvas.format_category_axis(ax, column)
    else:
        canvas.format_linear_axis(ax.yaxis)

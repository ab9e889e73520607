"""The decision rule D that violates Proposition 1, over Predictor's decisions."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from k29.arithmetic.enclosure import Real, approximate
from k29.claims.proposition1 import ConstantRule
from k29.formatting import truncate_name
from k29.games.rounds import Move
from k29.kernels.points import get_coordinate_names
from k29.report.columns import Column, convert_to_floats
from k29.report.figures import canvas
from k29.report.figures.canvas import BLUE, ORANGE, RED
from k29.report.replay import create_grid, vary_coordinate
from k29.spaces.functions import Function

_MAX_MARKER_COUNT = 300


def draw_rule(
    rule: ConstantRule | Function,
    moves: Sequence[Move],
    column: Column,
    label_column: Column,
    ax: Axes | None,
) -> Figure:
    rows = {value: index for index, value in enumerate(column.categories)}
    axis_labels = ("decision", "") if rows else (truncate_name(column.name), "decision")
    title = f"The rule D after round {len(moves):,}"
    axes = canvas.prepare_axes(ax, title, *axis_labels, row_count=len(rows))

    def plot_points(objects: Sequence[Fraction], values: Sequence[Real], **style: Any) -> None:
        decisions = label_column.to_axis([approximate(value) for value in values])
        if rows:
            axes.plot(decisions, [rows[value] for value in objects], **style)
        else:
            axes.plot(column.to_axis(convert_to_floats(objects)), decisions, **style)

    sample = moves[:: 1 + len(moves) // _MAX_MARKER_COUNT]
    objects = [move.x[column.index] for move in sample]
    style = {"linestyle": "", "markersize": 6 if len(sample) <= 40 else 3, "mew": 0}
    labels = [Fraction(move.y) for move in sample]
    decisions = [move.gamma for move in sample if move.gamma is not None]
    plot_points(objects, labels, marker="s", color=ORANGE, label="label y", **style)
    plot_points(objects, decisions, marker="o", color=BLUE, label="decision γ", **style)
    grid = list(rows) or create_grid(128)
    points = vary_coordinate(moves, column.index, grid)
    names = get_coordinate_names(len(points[0]), forecast=False)
    values = [
        rule.at(dict(zip(names, x, strict=True)), 64) if isinstance(rule, Function) else rule(x)
        for x in points
    ]
    style = {"linestyle": "", "marker": "|", "markersize": 14, "mew": 2} if rows else {"lw": 2}
    plot_points(grid, values, color=RED, label="D", **style)
    canvas.format_column_axis(axes.xaxis if rows else axes.yaxis, label_column)
    if rows:
        canvas.format_category_axis(axes, column)
    else:
        canvas.format_linear_axis(axes.xaxis)
    return canvas.finish_figure(axes)

"""What all figures share: size, palette, axes, legend and tick formats."""

import io
from collections.abc import Sequence
from itertools import cycle, product
from math import ceil, log10
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator

from k29.arithmetic.verdicts import HOLDS, VIOLATED
from k29.formatting import truncate_name
from k29.report.columns import Column
from k29.report.notebook import VERDICT_COLOURS
from k29.report.typesetting import typeset_number, typeset_power_of_ten

INK, GREY, GRID_GREY, BACKGROUND = "#1f2933", "#5c6875", "#e4e8ed", "#ffffff"
BLUE, MID_BLUE, PALE_BLUE = "#1f66b3", "#9dbfe5", "#cfe0f3"
ORANGE, PALE_ORANGE, PURPLE, TEAL, PINK = "#e07b12", "#f9ddb9", "#7a4fb3", "#0f9494", "#d1559b"
GREEN, AMBER, RED = VERDICT_COLOURS[HOLDS], "#d9a406", VERDICT_COLOURS[VIOLATED]
SERIES_COLOURS = BLUE, ORANGE, TEAL, PURPLE, PINK, GREY

FIGURE_SIZE = 4.6, 3.5
"""In inches. At the width of a phone, text of `FONT_SIZE` points is then about 11 pixels high."""
FONT_SIZE = 11
QUARTERS = [0, 0.25, 0.5, 0.75, 1]
LITERAL_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which a $ in a user's name does not start a formula."""
_LEGEND_ROW_HEIGHT, _CATEGORY_ROW_HEIGHT, _Y_AXIS_WIDTH = 15, 17, 62
"""In points."""


class NotebookFigure(Figure):
    """A figure that a notebook displays without pyplot."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(image := io.BytesIO(), format="png", dpi=200)
        return image.getvalue(), {"width": round(110 * self.get_figwidth())}


def prepare_axes(
    ax: Axes | None, title: str, x_label: str, y_label: str = "", *, row_count: int = 0
) -> Axes:
    """Style `ax`, or the axes of a new figure that is tall enough for `row_count` categories."""
    if ax is None:
        width, height = FIGURE_SIZE
        height = max(height, 1.3 + row_count * _CATEGORY_ROW_HEIGHT / 72)
        ax = NotebookFigure(figsize=(width, height), layout="constrained").add_subplot()
    set_title(ax, title)
    ax.set_xlabel(x_label, size=FONT_SIZE, color=INK, **LITERAL_TEXT)
    ax.set_ylabel(y_label, size=FONT_SIZE, color=INK, **LITERAL_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelcolor=GREY, labelsize=FONT_SIZE, length=3)
    ax.grid(axis="y", color=GRID_GREY, linewidth=0.8)
    ax.set_axisbelow(True)
    return ax


def set_title(ax: Axes, title: str) -> None:
    """Set the title, above the legend if there is one."""
    legend = ax.get_legend()
    labels = [] if legend is None else [text.get_text() for text in legend.get_texts()]
    pad = 10 + _LEGEND_ROW_HEIGHT * ceil(len(labels) / _count_legend_columns(ax, labels))
    ax.set_title(title, loc="left", size=12, weight="bold", color=INK, pad=pad, **LITERAL_TEXT)


def finish_figure(ax: Axes, labels: Sequence[str] | None = None) -> Figure:
    """Add the legend between the title and the axes, and return the figure.

    `labels` replace the first labels of the legend. Users' names are passed this way, since
    matplotlib omits an artist whose label starts with an underscore.
    """
    handles, all_labels = ax.get_legend_handles_labels()
    all_labels[: len(labels or ())] = labels or ()
    if handles:
        legend = ax.legend(
            handles,
            all_labels,
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=_count_legend_columns(ax, all_labels),
            frameon=False,
            fontsize=FONT_SIZE,
            labelcolor=INK,
            borderpad=0,
            borderaxespad=0.4,
            labelspacing=0.3,
            markerscale=0.85,
            handlelength=1.2,
            handletextpad=0.4,
            columnspacing=0.9,
        )
        legend.set_in_layout(False)
        for text in legend.get_texts():
            text.set(**LITERAL_TEXT)
        set_title(ax, ax.get_title(loc="left"))
    figure = ax.figure.figure
    assert isinstance(figure, Figure)
    return figure


def _count_legend_columns(ax: Axes, labels: Sequence[str]) -> int:
    """The most columns that fit above `ax`, at 0.55 em a character and 2.5 em an entry."""
    spec = ax.get_subplotspec()
    share = 1.0
    if spec is not None and (ratios := spec.get_gridspec().get_width_ratios()) is not None:
        panel_widths = np.asarray(ratios, dtype=np.float64)
        share = panel_widths[spec.colspan].sum() / panel_widths.sum()
    available = 72 * share * ax.figure.bbox.width / ax.figure.dpi - _Y_AXIS_WIDTH
    available -= 0.55 * FONT_SIZE * max(0, _get_longest_category_length(ax) - 6)
    widths = FONT_SIZE * (2.5 + 0.55 * np.array([len(label) for label in labels]))
    for count in range(len(labels), 1, -1):
        if sum(column.max() for column in np.array_split(widths, count)) <= available:
            return count
    return 1


def _get_longest_category_length(ax: Axes) -> int:
    """Only an axis of categories is inverted."""
    return max(len(t.get_text()) for t in ax.get_yticklabels()) if ax.yaxis_inverted() else 0


def list_series_styles(count: int) -> list[dict[str, Any]]:
    """Distinct pairs of a colour and a marker, for classes, categories or experts."""
    pairs = zip(range(count), cycle(product("osD^vP", SERIES_COLOURS)), strict=False)
    return [{"color": colour, "marker": marker} for _, (marker, colour) in pairs]


def format_unit_axis(axis: Axis) -> None:
    axis.set_ticks(QUARTERS, list(map(typeset_number, QUARTERS)))


def format_linear_axis(axis: Axis) -> None:
    """Label the ticks with their whole values, without an offset or a common factor."""
    axis.set_major_locator(
        MaxNLocator(5 if isinstance(axis, YAxis) else 4, steps=[1, 2, 2.5, 5, 10])
    )
    axis.set_major_formatter(FuncFormatter(lambda value, _: typeset_number(value)))


def format_column_axis(axis: Axis, column: Column) -> None:
    """Label an axis in the units of `column`."""
    if column.axis_limits == (0, 1):
        format_unit_axis(axis)
    else:
        format_linear_axis(axis)


def format_category_axis(ax: Axes, column: Column) -> None:
    """Name every category on the vertical axis, with the first at the top."""
    names = [truncate_name(name, 18) for name in column.categories.values()]
    ax.set_yticks(range(len(names)), names, **LITERAL_TEXT)
    ax.set_ylim(len(names) - 0.5, -0.5)


def format_logarithmic_axis(ax: Axes) -> None:
    """Label a vertical axis of decimal logarithms, which may exceed the range of floats."""
    lo, hi = ax.get_ylim()
    if hi - lo > 2 or abs(hi) > 300:
        ax.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    else:
        is_narrow = hi - lo < 0.7
        locator = MaxNLocator(6, steps=[1, 2, 5, 10]) if is_narrow else LogLocator(subs=(1, 2, 5))
        values = locator.tick_values(10**lo, 10**hi)
        ax.yaxis.set_major_locator(FixedLocator([log10(value) for value in values if value > 0]))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda exponent, _: typeset_power_of_ten(exponent)))


def format_round_axis(ax: Axes, round_count: int) -> None:
    margin = max(0.3, round_count / 80)
    ax.set_xlim(1 - margin, round_count + margin)
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda n, _: typeset_number(n, 12)))

"""Calibration and resolution: the bias of groups of rounds, with its bound where there is one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from k29.arithmetic.enclosure import approximate
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict
from k29.formatting import truncate_name
from k29.report.bias import GroupBiases
from k29.report.columns import Column
from k29.report.downsampling import Floats
from k29.report.figures import canvas
from k29.report.figures.canvas import AMBER, BACKGROUND, BLUE, GREY, MID_BLUE, PALE_BLUE, RED
from k29.report.game import RecordedGame

_VERDICT_STYLES: dict[Verdict, dict[str, Any]] = {
    HOLDS: {"color": BLUE, "label": "observed"},
    UNDECIDED: {"color": AMBER, "label": "undecided"},
    VIOLATED: {"color": RED, "label": "outside it in some round"},
}
"""A verdict is on all rounds, so a violated group may be within its bar after the last one."""


class _CurveLayout(NamedTuple):
    """Where one curve is drawn: each group at `expected` + `factor`·bias."""

    positions: Floats
    expected: Floats | float
    factor: float
    is_categorical: bool = False
    """Whether the positions are rows on the vertical axis."""


def draw_calibration(game: RecordedGame, curves: Sequence[GroupBiases], ax: Axes | None) -> Figure:
    target, column = game.outcome.target, game.label_column
    title, y_label = "Calibration", "frequency of y = 1"
    if game.class_names:
        y_label = "frequency of the class"
        if len(curves) == 1:
            title += f": {truncate_name(curves[0].class_name or '', 20)}"
    elif target.name != "probability":
        y_label = "mean label" if target.level is None else "share of rounds with y ≤ p"
    ax = canvas.prepare_axes(ax, title, "mean forecast", y_label)
    level, factor = _get_bias_scale(game)
    for curve, style in _iterate_styled_curves(curves):
        positions = column.to_axis(curve.positions)
        expected = positions if target.level is None else level
        _plot_curve(ax, game, curve, _CurveLayout(positions, expected, factor), style)
    if target.level is not None:
        ax.axhline(level, color=GREY, linewidth=1, label="level τ")
    else:
        start = float(column.to_axis(curves[0].positions[0]))
        ax.axline((start, start), slope=1, color=GREY, linewidth=1)
    limits = column.to_axis([-0.04, 1.04])
    ax.set(xlim=limits, ylim=limits if target.level is None else (-0.04, 1.04))
    for axis in ax.xaxis, ax.yaxis:
        canvas.format_linear_axis(axis)
    return canvas.finish_figure(ax, _list_class_labels(curves))


def draw_resolution(
    game: RecordedGame, curves: Sequence[GroupBiases], column: Column, ax: Axes | None
) -> Figure:
    """Categories are rows, which are never joined by a line or a band."""
    is_quantile, row_count = game.outcome.target.level is not None, len(column.categories)
    name = truncate_name(column.name)
    bias_label = "share of rounds with y ≤ p" if is_quantile else "mean of y − p"
    title = f"{'Coverage' if is_quantile else 'Bias'} by {truncate_name(column.name, 20)}"
    axis_labels = (bias_label, "") if row_count else (name, bias_label)
    ax = canvas.prepare_axes(ax, title, *axis_labels, row_count=row_count)
    level, factor = _get_bias_scale(game)
    radius = 1e-9
    for curve, style in _iterate_styled_curves(curves):
        positions = curve.positions if row_count else column.to_axis(curve.positions)
        _plot_curve(ax, game, curve, _CurveLayout(positions, level, factor, row_count > 0), style)
        largest_bound = 0 if curve.bounds is None else min(curve.bounds.max(), 1)
        radius = max(radius, 1.1 * abs(factor) * max(largest_bound, abs(curve.biases).max()))
    lo, hi = level - radius, level + radius
    if is_quantile:  # A coverage is in [0, 1].
        lo, hi = max(lo, -0.04), min(hi, 1.04)
    canvas.format_linear_axis(ax.xaxis)
    if row_count:
        ax.axvline(level, color=GREY, linewidth=1)
        ax.set_xlim(lo, hi)
        canvas.format_category_axis(ax, column)
    else:
        ax.axhline(level, color=GREY, linewidth=1)
        ax.set_ylim(lo, hi)
        canvas.format_linear_axis(ax.yaxis)
    return canvas.finish_figure(ax, _list_class_labels(curves))


def _get_bias_scale(game: RecordedGame) -> tuple[float, float]:
    """The affine map from a mean residual to coverage, or to a bias in the labels' units."""
    if (level := game.outcome.target.level) is not None:
        return approximate(level), -1
    lo, hi = game.label_column.axis_limits
    return 0, hi - lo


def _iterate_styled_curves(
    curves: Sequence[GroupBiases],
) -> Iterator[tuple[GroupBiases, dict[str, Any]]]:
    """Several classes on one axes are drawn without their bars, which would overlap."""
    for curve, style in zip(curves, canvas.list_series_styles(len(curves)), strict=True):
        yield (
            replace(curve, bounds=None) if len(curves) > 1 else curve,
            style | {"label": "observed"},
        )


def _list_class_labels(curves: Sequence[GroupBiases]) -> list[str]:
    return [truncate_name(c.class_name, 16) for c in curves if c.class_name and len(curves) > 1]


def _plot_curve(
    ax: Axes, game: RecordedGame, curve: GroupBiases, layout: _CurveLayout, style: dict[str, Any]
) -> None:
    positions, expected, factor, is_categorical = layout
    observed = expected + factor * curve.biases
    x, y = (observed, positions) if is_categorical else (positions, observed)
    areas = 16 + 44 * curve.weights / (curve.weights.max() or 1)
    style |= {"edgecolors": BACKGROUND, "linewidths": 0.6, "zorder": 3}
    if curve.bounds is None or curve.verdicts is None:
        if not is_categorical:
            ax.plot(x, y, color=style["color"], linewidth=1)
        ax.scatter(x, y, areas, **style)
        return
    label = "guaranteed band" if game.is_calibration_guaranteed else "the band of K29"
    _plot_bars(ax, curve.bounds, layout, label)
    for verdict, verdict_style in _VERDICT_STYLES.items():
        if any(selected := [each is verdict for each in curve.verdicts]):
            ax.scatter(x[selected], y[selected], areas[selected], **style | verdict_style)


def _plot_bars(ax: Axes, bounds: Floats, layout: _CurveLayout, label: str) -> None:
    """The bound is proved at the bars. The band between them is only an interpolation."""
    positions, expected, factor, is_categorical = layout
    radii = abs(factor) * bounds.clip(0, 9)
    lo, hi = expected - radii, expected + radii
    if is_categorical:
        ax.hlines(positions, lo, hi, color=MID_BLUE, lw=4, label=label.replace("band", "range"))
        return
    order = np.argsort(positions)
    edges = positions[order], lo[order], hi[order]
    ax.fill_between(*edges, color=PALE_BLUE, alpha=0.55, linewidth=0, label=label)
    ax.vlines(positions, lo, hi, color=MID_BLUE, linewidth=2.5)

"""Sceptic's function S with its safe moves, which illustrates Takemura's proof."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from k29.arithmetic.exact import Number
from k29.expressions.functions import FunctionSource
from k29.games.losses import AbsoluteLoss
from k29.report.columns import Column
from k29.report.curves import StakeCurve, create_function_curve
from k29.report.figures import canvas
from k29.report.figures.canvas import AMBER, BACKGROUND, BLUE, GREEN, GREY, INK, PALE_BLUE
from k29.report.figures.timeline import mask_unbounded
from k29.report.typesetting import typeset_number

Y_LIMIT_FACTOR = 1.12
"""The limit of the vertical axis, as a multiple of its top tick."""


def stakes_figure(
    stakes: FunctionSource,
    played: Number | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Draw a function S on [0, 1], with its safe moves.

    A move is marked safe only if that is proved: a root, 0 if S(0) < 0, or 1 if S(1) > 0. Where
    a root is neither proved nor ruled out, as at a jump, the mark is "undecided".

    Parameters
    ----------
    stakes : str or callable
        S, as a formula in p or a Python function.
    played : number, optional
        A forecast to mark on the curve.
    ax : Axes, optional
        The axes to draw on. By default a new figure is created.

    Returns
    -------
    Figure

    Examples
    --------
    >>> import k29
    >>> k29.stakes_figure("1 - 2*p", played="1/4").axes[0].get_legend_handles_labels()[1]
    ['S', 'safe move', 'played']
    """
    curve = create_function_curve(stakes, played)
    return draw_stakes(curve, "Sceptic's function S", Column("y"), ax)


def compute_top_tick(curve: StakeCurve) -> float:
    """Return a round number that bounds |S|, except near a pole."""
    sizes = sorted(abs(value) for value in curve.values.values() if abs(value) < 1e300) or [0]
    size = min(sizes[-1], 8 * sizes[len(sizes) * 9 // 10]) if curve.undecided else sizes[-1]
    if curve.played and abs(curve.played[1]) < 1e300:
        size = max(size, abs(curve.played[1]))
    if size < 1e-280:
        return 1.0
    unit = 10.0 ** math.floor(math.log10(size))
    return next(k * unit for k in (1, 1.5, 2, 3, 4, 6, 8, 10, 15) if k * unit * 1.05 >= size)


def create_ticks(top_tick: float) -> dict[float, str]:
    return {k * top_tick / 2: typeset_number(k * top_tick / 2, 4) for k in range(-2, 3)}


def draw_stakes(curve: StakeCurve, title: str, column: Column, ax: Axes | None) -> Figure:
    """`column` has the units of the moves. The page's script updates these artists by gid."""
    x_label = "forecast p" if curve.loss is None else "decision γ = p"
    ax = canvas.prepare_axes(ax, title, x_label, "stake")
    positions = sorted(curve.values)
    x = column.to_axis(np.array(positions))
    values = mask_unbounded(np.array([curve.values[t] for t in positions], float))
    outline = [x[0], *x, x[-1]], np.nan_to_num([0, *values, 0])
    ax.fill(*outline, color=PALE_BLUE, alpha=0.55, linewidth=0, gid="s-area")
    ax.axhline(0, color=GREY, linewidth=1)
    ax.plot(x, values, color=BLUE, linewidth=2, label="S", gid="s-curve")
    marker: dict[str, Any] = {"linestyle": "", "marker": "o", "clip_on": False, "zorder": 4}
    style: dict[str, Any]
    if points := curve.safe_points:
        style = marker | {"color": GREEN, "ms": 8, "mew": 0, "gid": "s-safe"}
        ax.plot(column.to_axis(np.array(points)), [0] * len(points), label="safe move", **style)
    if intervals := curve.safe_intervals:
        style = {"color": GREEN, "lw": 5, "gid": "s-intervals"}
        _plot_intervals(ax, intervals, column, label="" if points else "safe move", **style)
    if centres := [float(lo + hi) / 2 for lo, hi in curve.undecided]:
        style = marker | {"color": AMBER, "marker": "D", "mfc": BACKGROUND, "mew": 1.5}
        ax.plot(column.to_axis(centres), [0] * len(centres), label="undecided", **style)
        _plot_intervals(ax, curve.undecided, column, color=AMBER, lw=3)
    if curve.played:
        position, stake = float(column.to_axis(curve.played[0])), curve.played[1]
        ax.plot([position] * 2, [0, stake], color=INK, linewidth=1, linestyle=":", gid="s-drop")
        style = marker | {"color": INK, "ms": 13, "mfc": "none", "mew": 1.4, "gid": "s-played"}
        ax.plot([position], [stake], label="played", **style)
    _format_axes(ax, curve, column)
    return canvas.finish_figure(ax)


def _plot_intervals(
    ax: Axes, intervals: Sequence[tuple[Fraction, Fraction]], column: Column, **style: Any
) -> None:
    x = column.to_axis([t for lo, hi in intervals for t in (float(lo), float(hi), math.nan)])
    ax.plot(x, np.zeros(len(x)), solid_capstyle="butt", zorder=3.5, **style)


def _format_axes(ax: Axes, curve: StakeCurve, column: Column) -> None:
    top_tick = compute_top_tick(curve)
    ax.set_xlim(*column.to_axis([-0.02, 1.02]))
    ax.set_ylim(-Y_LIMIT_FACTOR * top_tick, Y_LIMIT_FACTOR * top_tick)
    ax.set_yticks(list(ticks := create_ticks(top_tick)), list(ticks.values()))
    if isinstance(curve.loss, AbsoluteLoss):
        ax.set_xticks(canvas.QUARTERS, ["0, 0", "0, ½", "½, ½", "1, ½", "1, 1"])
        ax.xaxis.label.set_text("γ, p along the optimal decisions")
    else:
        canvas.format_column_axis(ax.xaxis, column)

"""Sceptic's capital after each round."""

from math import log10

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from k29.api.evidence import SIGNIFICANCE_LEVEL
from k29.report.figures import canvas
from k29.report.figures.canvas import BLUE, GREY, INK, ORANGE
from k29.report.figures.timeline import plot_bounds, plot_values
from k29.report.game import RecordedGame
from k29.report.typesetting import typeset_number


def draw_kernel_capital(game: RecordedGame, ax: Axes | None) -> Figure:
    """Draw the capital, and what it would be if each label had been the best for Sceptic."""
    ax, recorder = _prepare_axes(ax), game.recorder
    rounds = np.arange(1, len(recorder.payoffs) + 1)
    ax.axhline(0, color=GREY, linewidth=0.8)
    plot_values(ax, rounds, 1 + np.cumsum(recorder.payoffs), color=BLUE, label="capital")
    plot_bounds(ax, rounds, 1 + np.cumsum(recorder.gains), "1 + total gain")
    canvas.format_linear_axis(ax.yaxis)
    canvas.format_round_axis(ax, len(rounds))
    return canvas.finish_figure(ax)


def draw_gamble_capital(game: RecordedGame, ax: Axes | None) -> Figure:
    """Draw the capital on a logarithmic scale, with its peak and the threshold of evidence."""
    ax, logarithms = _prepare_axes(ax), np.array(game.recorder.log_capitals)
    plot_values(ax, np.arange(1, len(logarithms) + 1), logarithms, color=BLUE, label="capital")
    ax.axhline(0, color=GREY, linewidth=1, label="start, 1")
    threshold = 1 / SIGNIFICANCE_LEVEL
    label = f"evidence, {typeset_number(threshold)}"
    ax.axhline(log10(threshold), color=INK, linewidth=1.2, linestyle="--", label=label)
    if n := game.outcome.details.get("peak_round"):
        label = f"peak, round {n:,}"
        (peak,) = ax.plot(n, logarithms[n - 1], "o", mfc="none", mec=ORANGE, mew=2, ms=10)
        peak.set(label=label, clip_on=False)
    canvas.format_logarithmic_axis(ax)
    canvas.format_round_axis(ax, len(logarithms))
    return canvas.finish_figure(ax)


def _prepare_axes(ax: Axes | None) -> Axes:
    return canvas.prepare_axes(ax, "Sceptic's capital", "round n", "capital after round n")

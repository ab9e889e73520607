"""Loss and regret: against the best constant decision, and against each expert."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from k29.claims import proposition1
from k29.formatting import truncate_name
from k29.report.baseline import compute_constant_bounds
from k29.report.downsampling import Floats, sample_rounds
from k29.report.figures import canvas
from k29.report.figures.canvas import BLUE, GREY, MID_BLUE, ORANGE, RED
from k29.report.figures.timeline import include_zero, mask_unbounded, plot_bounds, plot_values
from k29.report.game import RecordedGame
from k29.report.typesetting import typeset_number

MAX_NAMED_EXPERT_COUNT = len(canvas.SERIES_COLOURS)


def draw_loss(game: RecordedGame, ax: Axes | None) -> Figure:
    baseline, name = game.baseline, truncate_name(game.get_decision_state().loss.name)
    ax = canvas.prepare_axes(ax, "Predictor's loss", "round n", f"mean {name} loss")
    rounds = np.arange(1, game.outcome.rounds + 1)
    plot_values(ax, rounds, baseline.predictor_losses / rounds, color=BLUE, label="Predictor")
    label = f"best constant, {_format_constant(game)}"
    plot_values(ax, rounds, baseline.constant_losses / rounds, color=ORANGE, label=label)
    return _finish_figure(ax, baseline.predictor_losses)


def draw_constant_regret(game: RecordedGame, ax: Axes | None) -> Figure:
    baseline, outcome = game.baseline, game.outcome
    ax = canvas.prepare_axes(ax, "Regret against the best constant", "round n", "total regret")
    regrets = baseline.predictor_losses - baseline.constant_losses
    ax.axhline(0, color=GREY, linewidth=0.8)
    label = f"regret against {_format_constant(game)}"
    plot_values(ax, np.arange(1, outcome.rounds + 1), regrets, color=BLUE, label=label)
    if proposition1.NAME in outcome.findings and "constant" not in outcome.settings:
        rounds = np.array(sorted(sample_rounds(outcome.rounds, 200)))
        bounds = compute_constant_bounds(game.get_decision_state(), baseline.gamma, rounds)
        if bounds is not None:
            plot_bounds(ax, rounds, bounds, "bound")
    return _finish_figure(ax, regrets)


def draw_expert_regret(game: RecordedGame, ax: Axes | None) -> Figure:
    """Draw every expert, and name those with the largest final regret."""
    ax = canvas.prepare_axes(ax, "Regret against each expert", "round n", "total regret")
    round_count, state = game.outcome.rounds, game.recorder.expert_state
    regrets = {k: np.array(values) for k, values in game.recorder.regrets.items()}
    named = sorted(sorted(regrets, key=lambda k: -regrets[k][-1])[:MAX_NAMED_EXPERT_COUNT])
    colours = dict(zip(named, canvas.SERIES_COLOURS, strict=False))
    ax.axhline(0, color=GREY, linewidth=0.8)
    for k, values in regrets.items():
        rounds = np.arange(round_count - len(values), round_count) + 1
        if k in colours:
            plot_values(ax, rounds, values, color=colours[k], label="expert")
        else:
            indices = np.array(sorted(sample_rounds(len(values), 60))) - 1
            plot_values(ax, rounds, values, indices, color=MID_BLUE, linewidth=0.7, zorder=1.8)
    linear_range = 1.0
    for series in game.recorder.series:
        if series.quantity == "regret" and state is not None and len(state.weight_groups) == 1:
            plot_bounds(ax, series.rounds, series.bounds, "bound")
            linear_range = 10 ** np.ceil(np.log10(max(series.bounds[-1], 1)))
    canvas.format_linear_axis(ax.yaxis)
    if any((mask_unbounded(values) < -10 * linear_range).any() for values in regrets.values()):
        ax.set_yscale("symlog", linthresh=linear_range, linscale=1.5)
        ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: typeset_number(value)))
        ax.yaxis.minorticks_off()
        ax.yaxis.label.set_text(f"regret; log scale beyond ±{typeset_number(linear_range)}")
    canvas.format_round_axis(ax, round_count)
    return canvas.finish_figure(ax, [truncate_name(game.expert_names[k], 16) for k in named])


def _format_constant(game: RecordedGame) -> str:
    return f"D = {game.label_column.format_value(game.baseline.gamma, 3)}"


def _finish_figure(ax: Axes, totals: Floats) -> Figure:
    if len(infinite_indices := np.flatnonzero(np.isinf(totals))):
        n = int(infinite_indices[0]) + 1
        ax.axvline(n, color=RED, linewidth=1.2, label=f"∞ from round {n:,}")
    include_zero(ax)
    canvas.format_linear_axis(ax.yaxis)
    canvas.format_round_axis(ax, len(totals))
    return canvas.finish_figure(ax)

"""The figures of a game's page, with their captions."""

from collections.abc import Iterator
from typing import NamedTuple

from matplotlib.figure import Figure

from k29.report.figures.bounds import draw_bound
from k29.report.figures.moves import compute_coverage_bounds
from k29.report.figures.regret import MAX_NAMED_EXPERT_COUNT
from k29.report.figures.svg import render_svg
from k29.report.game import RecordedGame
from k29.report.report import Report

_MAX_COLUMN_COUNT = 4

_MOVES = "What was announced, and the labels that followed."
_KERNEL_CAPITAL = (
    "Sceptic starts with 1. Safe moves keep his capital from rising, and the dashed line is the "
    "most that any labels could have paid him. His stakes are unlimited, so he may go into debt."
)
_GAMBLE_CAPITAL = (
    "Sceptic starts with 1. If the forecasts are the true probabilities, he reaches the dashed "
    "line with a probability of at most 5%. The peak gives the p-value."
)
_BOUNDS = {
    "gain": "The most that Sceptic could have won in each round, whichever label came.",
    "Q": "A bound on Q covers all functions at once, so one curve checks the whole claim.",
    "regret": "The total loss minus the competitor's. Of several, it is the one nearest its bound.",
    "risk": "What Sceptic would have lost to an adverse label, beside what he had.",
    "promised capital": "What the strategy guarantees, given the bias of the forecasts so far.",
    "loss": "Predictor's total log loss, beside the description length −ln M(s).",
    "M(s0) + M(s1)": "The mass of the programs that output one more label, beside that of all "
    "those that output the labels so far.",
}
_COVERAGE = "The share of rounds 1 to n whose label was at most the forecast. It should approach τ."
_COVERAGE_BAND = " The band is the Theorem's bound for f = 1."
_LOSS = "The mean loss so far, beside that of the single decision that is best in hindsight."
_CONSTANT_REGRET = (
    "Predictor's total loss minus that of the best constant decision D. Below 0, Predictor is "
    "ahead. A dashed line is Proposition 1's bound for this D."
)
_SCALED_LOSS = " Losses are those of the labels after scaling to [0, 1]."
_EXPERT_REGRET = "The total loss minus each expert's. Below 0, that expert is behind."
_CALIBRATION = (
    "Calibration: each dot is a group of rounds with similar forecasts, and lies on the grey line "
    "if they were right on average. A larger dot has more rounds. "
)
_RESOLUTION = (
    "Resolution: the same test for groups of rounds with similar objects, or in one category. "
)
_RULE = "Predictor's regret against this decision rule exceeds the bound."
_WITNESS = (
    "Of all functions of its norm, this f has the largest total bias. Its sign shows where the "
    "forecasts were too low or too high."
)


class PageFigure(NamedTuple):
    name: str
    title: str
    svg: str
    caption: str


def render_figures(report: Report) -> Iterator[PageFigure]:
    """Each title moves from the SVG to the HTML, where it can wrap."""
    for name, figure, caption in _iterate_figures(report) if report.outcome.rounds else ():
        ax = figure.axes[0]
        title = ax.get_title(loc="left")
        ax.set_title("", loc="left")
        if (legend := ax.get_legend()) is not None:
            legend.set_in_layout(True)
        yield PageFigure(name, title, render_svg(figure, name, title), caption)


def _iterate_figures(report: Report) -> Iterator[tuple[str, Figure, str]]:
    """The figure that suits the game comes first."""
    game, recorder = report.game, report.game.recorder
    columns = game.object_columns[:_MAX_COLUMN_COUNT]
    medians = " The other objects are at their medians." * (len(game.object_columns) > 1)
    if recorder.log_capitals:
        yield "capital", report.capital(), _GAMBLE_CAPITAL
    if recorder.regrets:
        caption = _EXPERT_REGRET
        if len(recorder.regrets) > MAX_NAMED_EXPERT_COUNT:
            caption += f" The {MAX_NAMED_EXPERT_COUNT} best experts are named."
        yield "regret", report.regret(), caption
    elif game.has_decisions and recorder.kernel_state is not None:
        units = _SCALED_LOSS * ("label_range" in game.outcome.settings)
        yield "regret", report.regret(), _CONSTANT_REGRET + units
        yield "loss", report.loss(), _LOSS + units
    if game.outcome.target.level is not None:
        band = _COVERAGE_BAND * (compute_coverage_bounds(game) is not None)
        yield "coverage", report.coverage(), _COVERAGE + band
    yield "forecasts", report.forecasts(), _MOVES
    if not game.has_decisions:
        yield from _iterate_bias_figures(report)
    # A refutation of Proposition 1 has its regret in one round only, which is not a curve.
    curves = [
        series for series in recorder.series if len(series) > 1 or series.quantity != "regret"
    ]
    for index, series in enumerate(curves, 1):
        caption = f"{_BOUNDS.get(series.quantity, '')} (Claim: {series.claim}.)"
        yield f"bound-{index}", draw_bound(game, series, None), caption
    if recorder.evaluated_state is not None:
        yield "capital", report.capital(), _KERNEL_CAPITAL
    for column in columns if game.refutation is not None else ():
        yield f"rule-{column.index + 1}", report.rule(column.index), _RULE + medians
    for index in range(max(len(columns), 1)) if game.has_stake_curves else ():
        yield f"witness-{index + 1}", report.witness(column=index), _WITNESS + medians


def _iterate_bias_figures(report: Report) -> Iterator[tuple[str, Figure, str]]:
    game, bars = report.game, _describe_bars(report.game)
    for index, curve in enumerate(game.compute_biases(), 1):
        name = "calibration" if curve.class_name is None else f"calibration-{index}"
        caption = _CALIBRATION + bars if index == 1 else "The same for this class."
        yield name, report.calibration(curve.class_name), caption
    for column in game.object_columns:
        is_drawn = column.categories or column.index < _MAX_COLUMN_COUNT
        if is_drawn and (curves := game.compute_biases(column)):
            caption = _RESOLUTION + (bars if len(curves) == 1 else "Each class has its own colour.")
            yield f"resolution-{column.index + 1}", report.resolution(column.index), caption


def _describe_bars(game: RecordedGame) -> str:
    if not game.uses_calibration_table:
        return "These are plain averages, with no certified bound."
    if game.is_calibration_guaranteed:
        return "The Theorem keeps each dot within its bar."
    return "The bars are what K29 would guarantee, which is not proved of these forecasts."

"""The figures and pages of each target, of decisions, of expert advice and of categories."""

from fractions import Fraction
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection

import k29
from k29.arithmetic.enclosure import approximate
from tests.support.reports import (
    LABELS,
    MARKUP_NAME,
    OBJECTS,
    get_artist,
    get_legend_labels,
    get_round_cells,
    list_figure_ids,
    parse_stepper_data,
    render_page,
)
from tests.support.targets import EXAMPLES, draw_data, play_example

pytestmark = pytest.mark.filterwarnings("error")
SPECIFIC_FIGURES = {
    "mean": {"calibration", "resolution-1", "stakes", "witness-1"},
    "quantile": {"coverage", "calibration", "resolution-1", "stakes"},
    "classes": {"calibration-1", "calibration-2", "resolution-1"},
    "expected": {"calibration", "stakes"},
    "sampled": {"calibration", "stakes"},
}


@pytest.mark.parametrize("name", SPECIFIC_FIGURES)
def test_page_each_target_has_its_figures_and_units(name, tmp_path):
    outcome = play_example(EXAMPLES[name], 8)
    page = render_page(outcome, tmp_path, steps=2)
    assert SPECIFIC_FIGURES[name] <= set(list_figure_ids(page))
    cells, label = get_round_cells(page, 3), outcome.to_frame()["y"][3]
    if name == "classes":
        assert cells["label y"] == label
    else:
        assert float(cells["label y"].replace("−", "-")) == pytest.approx(label, rel=1e-5)
    assert ("distribution" in cells) == outcome.target.randomized


def test_stakes_kernel_with_jumps_marks_no_sign_change_as_safe():
    report = k29.Report(play_example(EXAMPLES["sampled"]))
    curves = report.game.compute_curves(range(1, 21), 16).values()
    assert any(min(curve.values.values()) < 0 < max(curve.values.values()) for curve in curves)
    assert not any(curve.safe_moves for curve in curves)


def test_stakes_quantile_marks_played_move_in_label_units():
    outcome = play_example(EXAMPLES["quantile"])
    figure = k29.Report(outcome).stakes(20)
    forecast = float(outcome.forecasts[-1])
    assert get_artist(figure, "played").get_xdata() == pytest.approx([forecast])
    assert min(abs(get_artist(figure, "safe move").get_xdata() - forecast)) < 1e-9


def test_coverage_quantile_counts_labels_at_most_forecast():
    outcome = play_example(EXAMPLES["quantile"])
    figure = k29.Report(outcome).coverage()
    expected = np.cumsum([move.y <= move.p for move in outcome.moves]) / np.arange(1, 21)
    assert get_artist(figure, "coverage").get_ydata() == pytest.approx(expected)
    assert "guaranteed band" in get_legend_labels(figure)
    randomized = k29.Report(play_example(EXAMPLES["randomized-quantile"], 5))
    assert "guaranteed band" not in get_legend_labels(randomized.coverage())


@pytest.mark.parametrize("name", ["mean", "quantile"])
def test_calibration_real_target_draws_table_in_label_units(name):
    report = k29.Report(play_example(EXAMPLES[name]))
    unscale = report.outcome.target.space.unscale_forecast
    expected = [
        [unscale(row.forecast), unscale(row.frequency) if name == "mean" else row.frequency]
        for row in report.calibration_table.rows
        if row.kind == "p"
    ]
    points = get_artist(report.calibration(), "observed").get_offsets()
    assert np.asarray(points) == pytest.approx(np.vectorize(approximate)(expected))


def test_calibration_classes_has_one_curve_for_each():
    report = k29.Report(k29.forecast(["_fog", "rain", "sun", "sun"], target="classes"))
    figure = report.calibration()
    assert get_legend_labels(figure)[:3] == ["_fog", "rain", "sun"]
    rows = [r for r in report.calibration_table.rows if (r.kind, r.class_name) == ("p", "sun")]
    for artist in get_artist(figure, "sun"), get_artist(report.calibration("sun"), "observed"):
        assert list(artist.get_offsets()[:, 1]) == pytest.approx(
            [approximate(r.frequency) for r in rows]
        )


def test_calibration_gamble_draws_plain_averages_without_band():
    figure = k29.Report(
        k29.gamble([1, 0, 0, 0] * 2 + [1] * 8, [0.5] * 8 + [0.75] * 8)
    ).calibration()
    assert get_artist(figure, "observed").get_offsets().tolist() == [[0.5, 0.25], [0.75, 1]]
    assert get_legend_labels(figure) == ["observed"]


@pytest.mark.parametrize(
    ("example", "loss"), [("probability", "absolute"), ("mean", "square"), ("quantile", "pinball")]
)
def test_regret_decisions_is_against_best_constant_and_under_bound(example, loss):
    target = EXAMPLES[example].target
    outcome = k29.decide(*draw_data(target, 16), loss=loss, target=target)
    figure, compute_loss = k29.Report(outcome).regret(), outcome.replay[0].game.loss
    constants = [Fraction(k, 256) for k in range(257)] + [move.y for move in outcome.moves]
    best_loss = min(sum(compute_loss(m.y, gamma) for m in outcome.moves) for gamma in constants)
    regrets = get_artist(figure, get_legend_labels(figure)[0]).get_ydata()
    assert regrets[-1] == pytest.approx(float(outcome.totals["total_loss"] - best_loss))
    bounds = get_artist(figure, "bound").get_ydata()
    assert (regrets < bounds).all()
    if loss == "absolute":  # ‖2D − 1‖ = 1 for D = 0 and D = 1, and C = 1.
        assert bounds == pytest.approx(2 * np.sqrt(np.arange(1, 17)))


def test_regret_aggregate_draws_each_expert(tmp_path):
    experts = {"low": [0.25] * 30, "object": OBJECTS}
    outcome = k29.aggregate(LABELS, experts, loss="square")
    figure, labels = k29.Report(outcome).regret(), np.array(LABELS)
    for name, advice in experts.items():
        expected = (labels - outcome.to_numpy()) ** 2 - (labels - np.array(advice, float)) ** 2
        assert get_artist(figure, name).get_ydata() == pytest.approx(np.cumsum(expected))
    page = render_page(outcome, tmp_path)
    assert list_figure_ids(page)[0] == "regret"
    assert get_round_cells(page, 1)["advice"].startswith("low: 0.25; object: ")


def test_figures_many_categories_names_all_without_band():
    names = [f"${index}$ tree" for index in range(30)]
    report = k29.Report(k29.forecast(LABELS, {"tree": names}))
    resolution = report.resolution().axes[0]
    for ax in resolution, report.witness().axes[0]:
        assert sorted(label.get_text() for label in ax.get_yticklabels()) == sorted(names)
        assert not any(label.get_parse_math() for label in ax.get_yticklabels())
    assert not any(isinstance(artist, PolyCollection) for artist in resolution.collections)


class _ElementCollector(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.ids, self.text = [], [], ""

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.ids.append(dict(attributes).get("id"))

    def handle_data(self, data):
        self.text += data


SHORT_MARKUP_NAME = '<i id="x">$_{$'
FRAME = pd.DataFrame({MARKUP_NAME: [SHORT_MARKUP_NAME, MARKUP_NAME]})
GAMES_WITH_MARKUP = {
    "classes": lambda: k29.forecast(FRAME[MARKUP_NAME], FRAME, target="classes"),
    "gamble": lambda: k29.gamble([1, 0], pd.Series([0.5, 0.5], name=MARKUP_NAME), objects=FRAME),
    "experts": lambda: k29.aggregate([1, 0], {MARKUP_NAME: [0.5, 1], SHORT_MARKUP_NAME: [0, 0]}),
}


@pytest.mark.parametrize("play", GAMES_WITH_MARKUP.values(), ids=GAMES_WITH_MARKUP)
def test_page_markup_in_class_category_and_expert_names_is_text(play, tmp_path):
    page = render_page(play(), tmp_path)
    (collector := _ElementCollector()).feed(page)
    assert "x" not in collector.ids
    assert collector.tags.count("script") == page.count("</script>") == 2
    assert SHORT_MARKUP_NAME in collector.text
    cells = [cell for row in parse_stepper_data(page)["rows"].values() for cell in row]
    assert any(MARKUP_NAME in cell for cell in cells if cell)

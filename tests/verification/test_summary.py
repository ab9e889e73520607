"""What an outcome tells its reader: claims in words, scores, and values for NumPy and pandas."""

import json
import math
import random
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import k29
from k29.claims.checks import Check

generator = random.Random(5)
PROBABILITIES = [Fraction(generator.randrange(1, 100), 100) for _ in range(200)]
LABELS = [int(generator.random() < p) for p in PROBABILITIES]
VALUES = [generator.randrange(0, 50) for _ in range(60)]


@pytest.fixture(scope="module")
def outcome():
    return k29.forecast(LABELS, {"model": PROBABILITIES})


def test_summary_proved_theorem_orders_claim_last_round_consequence_closest(outcome):
    text = str(outcome)
    parts = "For every function f", "Last round: Q", "So the mean bias", "(By ratio"
    positions = [text.index(part, text.index("theorem")) for part in parts]
    assert positions == sorted(positions)
    assert f"Last round: Q {outcome.totals['norm_squared']:.6g} ≤" in text


@pytest.mark.parametrize("options", [{}, {"rule": "original"}, {"kernel": "gaussian:0.5"}])
def test_summary_printed_constants_are_upper_bounds(options):
    outcome = k29.forecast(LABELS[:40], PROBABILITIES[:40], **options)
    finding = outcome.findings["theorem"]
    constant = Fraction((re.search(r"≤ ([\d.]+)·‖f‖", finding.statement) or [0, "1"])[1])
    mean_bias = Fraction(re.search(r"at most ([\d.]+)·", finding.consequence)[1])
    assert finding.last.round == 40
    assert constant**2 * 40 >= finding.last.bound
    assert (mean_bias * 40) ** 2 >= finding.last.bound
    assert float(mean_bias) < 1.1 * math.sqrt(finding.last.bound) / 40


def test_summary_violated_claim_has_no_consequence():
    outcome = k29.audit([1] * 30, forecasts=[0] * 30, kernel="constant")
    finding = outcome.findings["theorem"]
    assert (finding.verdict, finding.last, finding.consequence) == ("violated", None, "")
    assert "So the" not in str(outcome)
    assert "The claim: For every function f" in str(outcome)


def test_summary_unproved_assumption_has_no_consequence():
    outcome = k29.forecast([1, 0, 1], kernel="expression(p*p')")
    assert outcome.checks["theorem"] == "undecided"
    assert "So the" not in str(outcome)


def test_summary_more_accurate_column_is_named(outcome):
    assert "The column 'model', read as a forecast, is more accurate" in str(outcome)
    assert "more accurate" not in str(k29.forecast(LABELS, [1 - p for p in PROBABILITIES]))


def test_scores_binary_forecasts_match_definitions():
    scores = k29.audit([1, 0, 1], forecasts=["1/2", "1/4", "3/4"], rule="any").scores
    assert scores == pytest.approx(
        {
            "brier": (1 / 4 + 1 / 16 + 1 / 16) / 3,
            "log_loss": -math.log(1 / 2 * 3 / 4 * 3 / 4) / 3,
            "base_rate_brier": (1 / 4 + 1 + 1 / 4) / 3,
            "certain_and_wrong": 0,
        }
    )


def test_scores_nearly_certain_forecast_is_not_counted_as_certain():
    scores = k29.gamble([0], [1 - Fraction(1, 2**70)]).scores
    assert scores["certain_and_wrong"] == 0
    assert scores["log_loss"] == pytest.approx(70 * math.log(2))


def test_scores_certain_and_wrong_give_strict_json():
    document = k29.forecast([1, 0], kernel="constant").to_json()
    scores = json.loads(json.dumps(document, allow_nan=False))["scores"]
    assert (scores["certain_and_wrong"], scores["log_loss"]) == (1, "inf")


def test_scores_mean_are_in_label_units():
    outcome = k29.forecast(VALUES, target="mean", label_range=(0, 50))
    running = [25, *(np.cumsum(VALUES) / np.arange(1, 61))[:-1]]
    assert outcome.scores == pytest.approx(
        {
            "squared_error": np.mean((outcome.to_numpy() - VALUES) ** 2),
            "running_mean_squared_error": np.mean((np.array(running) - VALUES) ** 2),
        }
    )


def test_scores_quantile_match_definitions():
    labels = np.array(VALUES) + 1
    outcome = k29.forecast(labels, target="quantile", level="3/4", label_range=(0, 50))
    initial = float(outcome.target.space.unscale_forecast(Fraction(1, 2)))
    running = [np.quantile(labels[:n], 0.75, method="inverted_cdf") for n in range(1, 60)]

    def compute_pinball(forecasts):
        return np.mean(np.maximum(0.75 * (labels - forecasts), 0.25 * (forecasts - labels)))

    covered = [y <= p for y, p in zip(labels.tolist(), outcome.forecasts, strict=True)]
    assert outcome.scores == pytest.approx(
        {
            "pinball_loss": compute_pinball(outcome.to_numpy()),
            "running_quantile_pinball_loss": compute_pinball(np.array([initial, *running])),
            "coverage": np.mean(covered),
        }
    )


def test_scores_classes_sum_over_classes():
    outcome = k29.forecast(list("abcab"), target="classes")
    indicators = np.eye(3)[[0, 1, 2, 0, 1]]
    expected = ((outcome.to_numpy() - indicators) ** 2).sum(axis=1).mean()
    assert outcome.scores["brier"] == pytest.approx(expected)


def test_results_convert_to_floats_but_plain_enclosures_do_not(outcome):
    norm_squared, finding = outcome.totals["norm_squared"], outcome.findings["theorem"]
    assert norm_squared.lo <= float(norm_squared) * (1 + 1e-12)
    assert float(2 * norm_squared / 200 - 1) == pytest.approx(float(norm_squared) / 100 - 1)
    assert f"{finding.figure:.3f}" == f"{float(finding.figure):.3f}"
    assert float(finding.last.figure) == pytest.approx(float(norm_squared))
    with pytest.raises(TypeError):
        float(k29.sqrt(2))


def test_asarray_outcome_gives_forecasts(outcome):
    assert np.asarray(outcome).tolist() == list(map(float, outcome.forecasts))


def test_to_frame_dataframe_input_keeps_index_and_categories():
    index = pd.date_range("2020-01-01", periods=4, name="day")
    table = pd.DataFrame({"y": [1, 0, 1, 1], "city": ["Oslo", "Rome", "Oslo", "Bern"]}, index=index)
    frame = k29.forecast(table["y"], table[["city"]]).to_frame()
    assert frame.index.equals(index)
    assert frame.index.name == "day"
    assert frame["x1"].tolist() == table["city"].tolist()


def format_claim(name, statement):
    """The lines of a summary in which a user's claim is stated."""

    class StatedCheck(Check):
        def evaluate(self, precision):
            return None

        def describe_claim(self):
            return statement

    StatedCheck.name = name
    lines = str(k29.forecast([1], claims=[StatedCheck])).splitlines()
    return [line for line in lines if "z" * 10 in line]


@pytest.mark.parametrize(("name", "width"), [("proposition-2b", 100), ("n" * 60, 123)])
def test_summary_statement_fills_100_columns_but_gets_at_least_50(name, width):
    available = width - len(name) - len("  undecided  ")
    (line,) = format_claim(name, "z" * 10 + " " + "z" * (available - 11))
    assert len(line) == width
    assert len(format_claim(name, "z" * 10 + " " + "z" * (available - 10))) == 2


@pytest.mark.parametrize(("bits", "expected"), [(64, 26), (66, 26), (67, 27), (200, 67)])
def test_to_json_bounds_have_documented_digit_count(bits, expected):
    lower, _ = k29.forecast([1, 0], bits=bits).to_json()["norm_squared"]
    assert len(lower.lstrip("0.").replace(".", "")) == expected


def test_to_frame_two_classes_have_a_column_each():
    frame = k29.forecast(list("ab"), target="classes", kernel="constant").to_frame()
    assert frame.to_dict("list") == {"p1": [0.5, 1.0], "p2": [0.5, 0.0], "y": ["a", "b"]}

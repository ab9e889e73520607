"""The calibration table for every target, against its defining sums."""

from fractions import Fraction as F

import pytest

import k29
from k29.arithmetic.enclosure import get_lower, get_upper
from k29.claims.calibration import Guarantee, check_calibration
from k29.kernels.specs import as_kernel
from k29.spaces.neighbourhoods import Cells
from k29.spaces.space import Space
from tests.support.observations import create_observations
from tests.support.targets import EXAMPLES, draw_data, play_example

NAMES = [name for name in EXAMPLES if name != "sampled"]


def assert_close(value, expected):
    assert get_lower(value) - F(1, 10**15) <= expected <= get_upper(value) + F(1, 10**15)


def iterate_terms(outcome, class_name):
    """Each weight, point, forecast and observed value: y, [y ≤ p], or [y is the class]."""
    target = outcome.target
    for x, move, y in outcome.replay[1]:
        if target.classes:
            index, names = target.classes.index(class_name), target.space.coordinate_names
            yield 1, dict(zip(names, move, strict=True), x1=x[0]), move[index], y == index
            continue
        for p, weight in move.distribution if target.randomized else [(move, 1)]:
            yield weight, {"p": p, "x1": x[0]}, p, y <= p if target.level else y


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("options", [{}, {"kernel": None}, {"kernel": "polynomial:2"}], ids=str)
def test_calibration_any_target_holds_and_equals_defining_sums(name, options):
    outcome = play_example(EXAMPLES[name], 12, **options)
    table, level = k29.calibration(outcome, (2, 1, 1)), outcome.target.level
    assert table.verdict == "holds"
    assert {row.class_name for row in table.rows} == set(outcome.target.classes or [None])
    assert {"p", "x"} <= {row.kind for row in table.rows}
    for row in table.rows:
        terms = [
            (weight * get_lower(row.f.at(point, 80)), p, value)
            for weight, point, p, value in iterate_terms(outcome, row.class_name)
        ]
        weight = sum(height for height, _, _ in terms)
        forecast = sum(height * p for height, p, _ in terms) / weight
        frequency = sum(height * value for height, _, value in terms) / weight
        assert_close(row.weight, weight)
        assert_close(row.forecast, forecast)
        assert_close(row.frequency, frequency)
        assert_close(row.bias, level - frequency if level else frequency - forecast)
        assert abs(get_lower(row.bias)) <= get_upper(row.bound_by_q) + F(1, 10**15)


@pytest.mark.parametrize(
    ("name", "rule", "variance"),
    [
        ("mean", "k29", F(1, 4)),
        ("quantile", "k29", F(9, 100)),
        ("quantile", "original", F(81, 100)),
        ("classes", "k29", F(2, 3)),
        ("classes", "original", 2),
    ],
)
def test_calibration_constant_kernel_has_bound_of_target(name, rule, variance):
    row = k29.calibration(play_example(EXAMPLES[name], kernel="constant", rule=rule)).rows[0]
    assert_close(row.bound**2, F(variance) / 20)


@pytest.mark.parametrize(
    ("labels", "forecast", "options", "expected"),
    [
        (["0.1", "0.9"], "0.5", {"target": "mean"}, {"x1 ≈ 0", "x1 ≈ 1"}),
        (["0.1", "0.9"], "0.5", {"target": "quantile", "level": "0.5"}, {"x1 ≈ 0", "x1 ≈ 1"}),
        (
            ["a", "b"],
            ["0.5", "0.5", "0"],
            {"target": "classes", "classes": ["a", "b", "c"]},
            {"a: x1 ≈ 0", "a: x1 ≈ 1", "b: x1 ≈ 0", "b: x1 ≈ 1"},
        ),
    ],
)
def test_calibration_forecast_that_ignores_object_is_violated_near_objects(
    labels, forecast, options, expected
):
    outcome = k29.audit(labels * 200, [0, 1] * 200, [forecast] * 400, rule="any", **options)
    table = k29.calibration(outcome, (2, 1, 1))
    rows = [row for row in table.rows if row.kind != "both" and row.verdict == "violated"]
    assert (table.verdict, set(map(table.label, rows))) == ("violated", expected)


def test_calibration_classes_with_categories_has_row_for_each_pair(tmp_path):
    (path := tmp_path / "data.csv").write_text("city,sky\n" + "Oslo,fog\nRome,sun\nRome,rain\n" * 4)
    data = k29.read_data(path, label="sky", objects=["city"], categories=["city"], target="classes")
    rows = k29.calibration(k29.forecast(data)).to_json()
    pairs = {(row["class"], row["categories"]["city"]) for row in rows if row["kind"] == "x"}
    assert pairs == {(sky, city) for sky in ("fog", "sun", "rain") for city in ("Oslo", "Rome")}


def test_calibration_real_labels_are_printed_in_label_units():
    options = {"label_range": (10, 30), "kernel": "sobolev[p]"}
    mean = k29.audit([14, 14], forecasts=[20, 20], rule="any", target="mean", **options)
    heading, total, near = map(str.split, str(k29.calibration(mean, (2, 1, 1))).splitlines())
    assert heading[3:6] == ["mean", "label", "bias"]
    assert total[3:6] == ["20.0000", "14.0000", "-6.0000"]
    assert near[:3] == ["p", "≈", "20"]
    options |= {"target": "quantile", "level": "0.9"}
    quantile = k29.audit([14, 25], forecasts=[20, 20], rule="any", **options)
    heading, total, *_ = map(str.split, str(k29.calibration(quantile)).splitlines())
    assert (heading[3], total[3:6]) == ("coverage", ["20.0000", "0.5000", "0.4000"])


def test_calibration_bins_kernel_counts_each_round_once():
    outcome = play_example(EXAMPLES["expected"], kernel="bins:10[p]")
    rows = [row for row in k29.calibration(outcome).rows if row.kind == "p"]
    assert_close(sum(row.weight for row in rows), 20)


def test_check_calibration_terms_that_cancel_within_round_hold():
    guarantee = Guarantee(
        Space(as_kernel("constant", 0), ["p"]), lambda _: F(1), F(1, 100), 0, 64, False
    )
    terms = [((0,), "1/2", r) for r in (1, -1)]
    cancelling, adding = create_observations([terms]), create_observations([terms[:1] * 2])
    assert check_calibration(cancelling, guarantee, Cells())[0].verdict == "holds"
    assert check_calibration(adding, guarantee, Cells())[0].verdict == "violated"


def test_norm_in_sum_on_disjoint_coordinates_is_minimum_over_splits():
    kernel = as_kernel("2*fermi-sobolev[p] + 3*fermi-sobolev[x1] + constant", 1)
    space = Space(kernel, ["p", "x1"])
    assert k29.Grid({}, [1]).compute_norm_squared_in(space, 64) == F(1, 6)
    # For the summand on p, ‖f‖² = ((∫f − c)² + ∫f′²)/2, and c²/4 is the cost of the constant c.
    expected = min(((F(1, 2) - c) ** 2 + 1) / 2 + c**2 / 4 for c in (F(k, 60) for k in range(61)))
    assert k29.Grid({"p": [0, 1]}, [0, 1]).compute_norm_squared_in(space, 64) == expected
    with pytest.raises(k29.InputError, match="no norm is known"):
        k29.Grid({"p": [0, 1], "x1": [0, 1]}, [0, 0, 0, 1]).compute_norm_squared_in(space, 64)
    assert not Space(as_kernel("sobolev[p,x1] + sobolev[x1]", 1), ["p", "x1"]).summands


def test_calibration_unsupported_game_is_refused_by_name(tmp_path):
    with pytest.raises(k29.InputError, match="the game aggregate"):
        k29.calibration(k29.aggregate([1, 0], [[0, 1], [0, 1]]))
    with pytest.raises(k29.InputError, match="the history sampled"):
        k29.calibration(play_example(EXAMPLES["sampled"]))
    with pytest.raises(k29.InputError, match="decisions"):
        k29.calibration(
            k29.decide(*draw_data(EXAMPLES["randomized-mean"].target, 3), target="mean")
        )
    play_example(EXAMPLES["expected"], trace=(path := tmp_path / "game.jsonl"))
    with pytest.raises(k29.InputError, match="without independent"):
        k29.calibration(k29.verify(path, independent=True))

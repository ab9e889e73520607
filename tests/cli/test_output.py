"""`--output`, and the forecasts for rows after the last label."""

import csv
import json
from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

import k29
from k29.arithmetic.decimals import format_decimal
from k29.files.output_table import escape_formula
from tests.support.commands import run_command
from tests.support.targets import EXAMPLES, draw_data

TABLE = "id,x,y\n007,10,1\n008,20,0\n009,15,1\n010,50,\n011,10,NA\n"
FORECAST = "forecast in.csv --label y --objects x"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(TABLE)


def read_output(delimiter=","):
    with open("out.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def run_on_text(text, arguments):
    """Run a command on `text` as in.csv, and return the rows of its output table."""
    Path("in.csv").write_text(text, newline="")
    result = run_command(f"{arguments} --output out.csv")
    assert result.exit_code == 0, result.output
    return read_output()


def step_player(player, objects, labels):
    """Return the forecasts of `player`, with previews for the objects that have no label."""
    forecasts = []
    for x, y in zip(objects, labels, strict=False):
        forecasts.append(player.forecast(x))
        player.observe(y)
    return forecasts + list(map(player.preview_forecast, objects[len(labels) :]))


def test_output_with_unlabelled_rows_scales_by_all_objects_and_leaves_them_out_of_game():
    rows = run_on_text(TABLE, f"{FORECAST} --trace t.jsonl")
    expected = step_player(k29.K29(), [0, "1/4", "1/8", 1, 0], [1, 0, 1])
    assert [float(row["p"]) for row in rows] == pytest.approx(expected, rel=1e-15)
    assert [",".join(list(row.values())[:3]) for row in rows] == TABLE.splitlines()[1:]
    verified = k29.verify("t.jsonl")
    assert (verified.verdict, verified.forecasts) == ("holds", expected[:3])
    document = json.loads(run_command(f"{FORECAST} --json").stdout)
    assert list(map(Fraction, document["unlabelled_forecasts"])) == expected[3:]
    assert "in.csv, line 5: forecast 0." in run_command(FORECAST).stdout


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_output_for_each_target_has_forecasts_in_label_units(example):
    labels, objects = draw_data(example.target, 6)
    expected = step_player(k29.K29(example.kernel, target=example.target), objects, labels[:4])
    outcome = k29.forecast(
        [*labels[:4], None, float("nan")],
        {"x": objects},
        kernel=example.kernel,
        target=example.target,
        output="out.csv",
    )
    assert [*outcome.forecasts, *outcome.unlabelled_forecasts] == expected
    names = example.target.space.coordinate_names
    for row, forecast in zip(read_output(), expected, strict=True):
        components = list(forecast) if isinstance(forecast, tuple) else [forecast]
        assert [float(row[name]) for name in names] == pytest.approx(components, rel=1e-15)
    options = {"target": example.target, "allow_unlabelled": True}
    reread = k29.forecast(k29.read_data("out.csv", "y", "x", **options), kernel=example.kernel)
    assert (reread.rounds, len(reread.unlabelled_forecasts)) == (4, 2)


def test_decide_output_has_forecast_and_decision():
    rows = run_on_text("x,y\n0,1\n0,\n", "decide in.csv --label y --objects x --kernel constant")
    assert [(row["p"], row["gamma"]) for row in rows] == [("0.5", "0.5"), ("0.75", "1")]


def test_aggregate_output_merges_advice_of_each_unlabelled_row():
    text = "a,b,y\n0.25,0.75,1\n0.25,0.75,\n1,0,\n"
    rows = run_on_text(text, "aggregate in.csv --label y --experts a,b --loss log")
    assert [float(row["p"]) for row in rows] == pytest.approx([0.5, 0.625, 0.25])
    experts = {"a": [0.25, 0.25, 1], "b": [0.75, 0.75, 0]}
    outcome = k29.aggregate([1, None, None], experts, loss="log")
    assert outcome.unlabelled_forecasts == pytest.approx([0.625, 0.25])


@pytest.mark.parametrize(
    ("text", "option", "expected"),
    [
        ("t,y\n3,\n2,0\n1,1\n", "--reverse", ["0", "1", "0.5"]),
        ("t,y\n2,0\n3,\n1,1\n", "--sort t", ["1", "0", "0.5"]),
        ("t,y\n1,1\n2,\n3,0\n4,\n", "--skip-invalid", ["0.5", "", "1", "0"]),
        ("t,y\n1,1\n2\n3,0,surplus\n4,\n", "--skip-invalid", ["0.5", "", "", "1"]),
    ],
)
def test_output_with_reordered_or_skipped_rows_keeps_file_order(text, option, expected):
    rows = run_on_text(text, f"forecast in.csv --label y --kernel constant {option}")
    assert [row["p"] for row in rows] == expected


def test_unlabelled_row_with_new_category_gets_prior_forecast():
    arguments = "forecast in.csv --label y --objects city --categories city"
    rows = run_on_text("city,y\nOslo,1\nOslo,\nRome,\n", f"{arguments} --kernel indicator[city]")
    assert [row["p"] for row in rows] == ["0.5", "1", "0.5"]


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        ("x,y\n0,1\n1,\n0,0\n1,\n", FORECAST, "line 3, column 'y': the value is missing"),
        (TABLE, f"{FORECAST} --reverse", "line 5, column 'y': the value is missing"),
        ("x,y\n0,1\nabc,\n", FORECAST, "line 3, column 'x'"),
        (TABLE, f"{FORECAST} --range x=0:20", "line 5, column 'x': '50' is outside the range"),
        ("x,y\n0,\n", FORECAST, "no row with a label"),
        ("x,y\n0,a\n1,b\n0,NA\n", f"{FORECAST} --target classes", "if 'NA' is a class"),
        ("x,y,P\n0,1,1\n", FORECAST, "--output-column NAME"),
        ("a,y\n0,1\n2,\n", "aggregate in.csv --label y --experts a", "line 3, column 'a'"),
        ("a,q,y\n0,0,0\n1,1,\n", "aggregate in.csv --label y --experts a --forecast q", "line 3"),
        (TABLE, f"{FORECAST} --trace out.csv", "two outputs"),
    ],
)
def test_output_with_invalid_input_names_cause_and_keeps_existing_file(text, arguments, expected):
    Path("in.csv").write_text(text)
    Path("out.csv").write_text("previous")
    result = run_command(f"{arguments} --output out.csv")
    assert (result.exit_code, Path("out.csv").read_text()) == (2, "previous")
    assert expected in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv"]


def test_output_that_is_link_to_input_is_refused():
    Path("link.csv").symlink_to("in.csv")
    assert "is also the input" in run_command(f"{FORECAST} --output link.csv").stderr
    with pytest.raises(k29.InputError, match="is also the input"):
        k29.forecast(k29.read_data("in.csv", "y", allow_unlabelled=True), output="link.csv")
    assert Path("in.csv").read_text() == TABLE


def test_output_in_missing_directory_fails_before_first_round():
    verifiers = []
    with pytest.raises(k29.InputError, match="cannot write"):
        k29.forecast([1, 0], output="missing/out.csv", watch=verifiers.append)
    assert not verifiers


def test_output_from_stdin_keeps_delimiter_decimal_mark_and_text():
    text = 'note;x;y;p\n"a;""b""\r\nç";0,5;1;7\n=1+A1;-0,5;;8\n'
    arguments = "forecast - --label y --objects x --kernel constant --output-column q"
    assert run_command(f"{arguments} --output out.csv", text).exit_code == 0
    assert read_output(";") == [
        {"note": 'a;"b"\r\nç', "x": "0,5", "y": "1", "p": "7", "q": "0,5"},
        {"note": "'=1+A1", "x": "-0,5", "y": "", "p": "8", "q": "1"},
    ]


@pytest.mark.parametrize("cell", ["=1", "@SUM(A1)", "-A1", "+cmd|x", "\t=A1", "-1+E1"])
def test_escape_formula_with_formula_adds_apostrophe(cell):
    assert escape_formula(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-1.5e-3", "+1", "-", "-3/10", "-5 %", "-0x1.8p-1", "a=b", ""])
def test_escape_formula_with_number_or_plain_text_changes_nothing(cell):
    assert escape_formula(cell) == cell


@pytest.mark.parametrize(
    ("value", "expected"),
    [("2/3", "0.66666666666666667"), ("100", "100"), ("-1e-20", "-0.00000000000000000001")],
)
def test_format_decimal_rounds_without_exponent(value, expected):
    assert format_decimal(Fraction(value)) == expected


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_kernel_with_column_names_gives_same_forecasts_from_frame_and_file(dtype):
    cities = pd.Series(["Rome", "Oslo", "Bern", "Rome", "Oslo"], dtype=dtype)
    frame = pd.DataFrame({"home city": cities, "age": [20, 60, 30, 40, 70]})
    frame["y"], frame.index = pd.array([1, 0, 1, 1, None], "Int64"), list("abcde")
    spec, objects = "sobolev[p,age]*(constant + indicator[home city])", frame[["home city", "age"]]
    outcome = k29.forecast(frame.y, objects, kernel=spec, output="out.csv")
    assert outcome.settings["kernel"] == "sobolev[p,x2]*(constant+indicator[x1])"
    assert list(outcome.to_frame().index) == list("abcd")
    expected = read_output()
    arguments = "forecast in.csv --label y --objects 'home city,age' --categories 'home city'"
    assert run_on_text(frame.to_csv(index=False), f"{arguments} --kernel '{spec}'") == expected

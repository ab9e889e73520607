"""Skipping and sorting rows, and the advice that each command gives about its input."""

import json
import random
from pathlib import Path

import pytest

import k29
from tests.support.commands import run_command

COLUMNS = "- --label y --forecast p"


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def build_table(labels, header="y,p"):
    return "\n".join([header, *(f"{label},0.5" for label in labels)])


def assert_refused(arguments, table, expected):
    result = run_command(arguments, table)
    assert (result.exit_code, result.stdout) == (2, "")
    assert expected in result.stderr
    return result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        f"audit {COLUMNS}",
        f"gamble {COLUMNS}",
        "forecast - --label y",
        "decide - --label y --objects p",
    ],
)
def test_command_without_rows_exits_2(arguments):
    assert_refused(arguments, "y,p\n", "no rows")


def test_audit_without_rounds_raises_input_error():
    with pytest.raises(k29.InputError, match="no rows"):
        k29.audit([], forecasts=[])


@pytest.mark.parametrize("option", ["--forecast p", "--objects x --decision p"])
@pytest.mark.parametrize(
    "row", ["0,0,nan", "0,0,", "0,0,inf", "0,0,1.5", "0,,nan", "0,0", "0,,0.9", "0,7,0.9"]
)
def test_audit_invalid_move_is_never_skipped(row, option):
    arguments, table = f"audit - --label y {option}", f"x,y,p\n0,1,0.5\n{row}\n"
    assert_refused(f"{arguments} --skip-invalid", table, "line 3")


def test_audit_call_with_skipped_move_raises_input_error():
    Path("moves.csv").write_text("y,p\n1,0.5\n0,nan\n")
    with pytest.raises(k29.InputError, match="cannot skip this row"):
        k29.audit(k29.read_data("moves.csv", "y", forecast="p", skip_invalid=True))


@pytest.mark.parametrize(
    ("command", "row", "is_advised"),
    [
        ("gamble", ",0.5", True),
        ("gamble", "NA,0.5", True),
        ("gamble", "1,nan", True),
        ("gamble", "2,0.5", False),
        ("gamble", "1,1.5", False),
        ("gamble", "1,0,5", False),
        ("audit", ",0.5", True),
        ("audit", "1,nan", False),
    ],
)
def test_skip_invalid_is_advised_only_for_missing_values(command, row, is_advised):
    message = assert_refused(f"{command} {COLUMNS}", f"y,p\n1,0.5\n{row}\n", "line 3")
    assert ("--skip-invalid" in message) is is_advised


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ([1, 2] * 50, "50 rows have such a label"),
        (["win", 0, 1, 0] * 50, "50 rows have such a label"),
        ([1, ""] * 50, "50 rows have such a label"),
        ([0] * 3000 + [1, 2] * 10, "10 rows have such a label"),
        ([1, -1, 0] * 30, "line 4, column 'y': the labels include both -1 and 0"),
    ],
)
def test_skip_invalid_selecting_by_label_is_refused(labels, expected):
    assert_refused(f"gamble {COLUMNS} --skip-invalid", build_table(labels), expected)


def test_skip_invalid_column_missing_for_one_label_is_refused():
    table = "y,p\n" + "1,0.5\n0,\n" * 20
    assert_refused(f"gamble {COLUMNS} --skip-invalid", table, "every row with the label 0")


@pytest.mark.parametrize(("invalid", "count"), [("0.5", 3), ("NA", 80)])
def test_skip_invalid_ties_or_missing_labels_are_recorded(invalid, count):
    table = build_table([0, 1] * 50 + [invalid] * count)
    result = run_command(f"gamble {COLUMNS} --skip-invalid --trace trace --json", table)
    assert (result.exit_code, json.loads(result.stdout)["skipped_rows"]) == (0, count)
    assert k29.verify("trace").to_json()["skipped_rows"] == count


def test_gamble_signed_labels_equal_binary_labels():
    signed = run_command(f"gamble {COLUMNS} --json", build_table(["+1", -1, "-1.0", 1]))
    binary = run_command(f"gamble {COLUMNS} --json", build_table([1, 0, 0, 1]))
    assert (signed.exit_code, signed.stdout) == (0, binary.stdout)


def build_scored_table():
    rng, rows = random.Random(0), ["has won,has lost,margin,time,p"]
    for time in rng.sample(range(40), 40):
        label = rng.randrange(2)
        rows.append(f"{label},{1 - label},{rng.randint(1, 30) * (2 * label - 1)},{time},0.5")
    return "\n".join(rows)


@pytest.mark.parametrize("column", ["has won", "HAS_WON", "has lost", "margin", "p"])
def test_sort_by_function_of_labels_is_refused(column):
    arguments = f"gamble - --label 'has won' --forecast p --sort '{column}'"
    assert_refused(arguments, build_scored_table(), "cannot sort")


def test_sort_by_time_is_recorded_in_trace():
    arguments = "gamble - --label 'has won' --forecast p --sort time --reverse --trace trace"
    assert run_command(arguments, build_scored_table()).exit_code == 0
    assert k29.verify("trace").settings.items() >= {"sort": "time", "reverse": True}.items()


def test_sort_by_time_with_drifting_labels_is_accepted():
    table = "t,y,p\n" + "".join(f"{-time},{time // 20},0.5\n" for time in range(40))
    assert run_command(f"gamble {COLUMNS} --sort t", table).exit_code == 0


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ("x1,y,p,día\n0,1,0.5,0\n".encode("cp1252"), "--encoding"),
        (b"x1;y;p\n1.200;1;1\n", "--decimal-mark"),
        (b"x1,y,p\n7,1,0.5\n", "--range x1=LO:HI"),
        (b"x1,y,p\n,1,0.5\n", "--skip-invalid"),
    ],
)
def test_advice_names_only_options_of_the_command(table, advice):
    assert_refused(f"audit {COLUMNS} --objects x1", table, advice)
    assert "--" not in assert_refused("duel --replay - -- true", table, "standard input")


def test_audit_number_beyond_digit_limit_is_refused():
    assert_refused(f"audit {COLUMNS}", f"y,p\n1,0.{'7' * 1400}e-3000\n", "4000 digits")


TEXT_OBJECTS = "y,home city\n1,Oslo\n0,Rome\n"


@pytest.mark.parametrize("option", ["", "--skip-invalid"])
def test_text_object_without_categories_advises_working_option(option):
    arguments = f"forecast - --label y --objects 'home city' {option}"
    message = assert_refused(arguments, TEXT_OBJECTS, "'Oslo' is not a number")
    advice = message.partition(", add ")[2].strip()
    assert advice == "--categories 'home city'"
    assert run_command(f"{arguments} {advice}", TEXT_OBJECTS).exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "table"),
    [
        ("aggregate - --label y --experts 'home city'", TEXT_OBJECTS),
        ("forecast - --label y --objects x", "y,x\n1,NA\n"),
        ("forecast - --label y --objects x --range x=0:1", "y,x\n1,2\n"),
        ("forecast - --label y --objects x", "y,x\n1,0.5\n0,#DIV/0!\n"),
    ],
)
def test_invalid_object_that_cannot_be_category_does_not_advise_categories(arguments, table):
    assert "categor" not in assert_refused(arguments, table, ", column ")


def test_read_data_text_object_notes_categories_parameter():
    Path("data.csv").write_text(TEXT_OBJECTS)
    with pytest.raises(k29.InputError, match="list it in `categories`"):
        k29.read_data("data.csv", "y", "home city")


def test_skip_invalid_text_among_numbers_drops_only_that_row():
    Path("data.csv").write_text("y,x\n1,high\n0,0.5\n1,0.25\n")
    assert k29.read_data("data.csv", "y", "x", skip_invalid=True).labels == [0, 1]

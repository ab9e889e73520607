"""`verify --independent` on stored traces, and on traces that it must refuse."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from flint import ctx

import k29

STORED = Path(__file__).parents[1] / "stored"
FORECAST = STORED / "v1-forecast-holds.jsonl"


def write_edited(tmp_path, old, new, source=FORECAST):
    text = source.read_text("utf-8")
    assert old in text
    path = tmp_path / "edited.jsonl"
    path.write_text(text.replace(old, new, 1), "utf-8")
    return path


@pytest.mark.parametrize(
    "name", ["audit-violated", "combined-holds", "decide-holds", "forecast-holds", "gamble-holds"]
)
def test_verify_independent_stored_trace_matches_verifier(name):
    path, precision = STORED / f"v1-{name}.jsonl", ctx.prec
    outcome, expected = k29.verify(path, independent=True), k29.verify(path)
    assert ctx.prec == precision
    assert name.endswith(str(outcome.verdict))
    assert outcome.checks.items() <= expected.checks.items()
    assert len(outcome.checks) == (2 if name == "gamble-holds" else 3)
    assert outcome.forecasts == expected.forecasts
    for check, finding in outcome.findings.items():
        assert finding.round == expected.findings[check].round


@pytest.mark.parametrize(
    ("name", "exit_code"), [("forecast-holds", 0), ("audit-violated", 1), ("refute-violated", 2)]
)
def test_verify_independent_command_sets_exit_code(name, exit_code):
    arguments = ["verify", str(STORED / f"v1-{name}.jsonl"), "--independent", "--json"]
    result = subprocess.run(
        [sys.executable, "-m", "k29", *arguments], capture_output=True, text=True
    )
    assert result.returncode == exit_code
    if exit_code == 2:
        assert "got 'refute'" in result.stderr
    else:
        report = json.loads(result.stdout)
        assert report["independent"] is True
        assert list(report["checks"]) == ["proposition-2", "theorem", "record"]


def test_verify_independent_version_2_provenance_is_accepted(tmp_path):
    header = (
        '"version": 2, "target": "probability", "skipped_rows": 3, "sort": "date", '
        '"reverse": true, "categories": {"rain_yesterday": ["dry", "wet"]}'
    )
    outcome = k29.verify(write_edited(tmp_path, '"version": 1', header), independent=True)
    assert outcome.exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"k29-trace"', '"other"', "line 1: .*format"),
        ('"version": 1', '"version": 3', "version to be 1 or 2; got 3"),
        ('"version": 1', '"version": true', "version"),
        ('"version": 1', '"version": 2', "target to be probability or .*; got None"),
        ('"version": 1', '"version": 2, "target": "variance"', "got 'variance'"),
        ('"bits": 64', '"bits": 64, "randomized": true', "no setting 'randomized'"),
        ('"bits": 64', '"bits": 1', "bits to be from 32 to 4096"),
        ('"bits": 64', '"bits": 64, "bits": 64', "a key is repeated"),
        ('"rule": "k29"', '"rule": "any"', "rule to be k29 or original"),
        ('"dimension": 2', '"dimension": 3', "line 2: x must have 3 coordinates"),
        ('"sobolev"', '"laplace"', "no kernel 'laplace'"),
        ('"sobolev"', '"indicator"', "continuous in the forecast"),
        ('"sobolev"', '"features(1/x1)"', "undefined"),
        ('"sobolev"', '"expression(log(p + p\' - 1/2)*0 + 1)"', "undefined"),
        ('"sobolev"', "[]", "kernel to be of type str"),
        ('"203/10"]', "7]", "rain_yesterday"),
        ('"n": 2,', '"n": 3,', "line 3: .*n to be 2; got 3"),
        ('"x": ["0", "1"]', '"x": ["0", "2"]', r"line 2: x2 must be in \[0, 1\]"),
        ('"x": ["0", "1"]', '"x": [0, 1]', "expected a number"),
        ('"p": "1/2"', '"p": "3/2"', r"p must be in \[0, 1\]"),
        ('"p": "1/2"', '"p": "1e999999999"', "expected a number"),
        ('"p": "1/2"', '"p": "1/2", "gamma": "0"', "'gamma' is not a value"),
        ('"p": "1/2"', '"p": "1/2", "capital": "1"', "'capital' is not a value"),
        ('"y": 1', '"y": true', "y to be 0 or 1"),
        ('"y": 1', '"y": 1,,', "line 2: the line is not valid JSON"),
        ('"norm_squared": [', '"norm_squared": [null, ', "line 2: expected a number"),
        ('"rounds": 12', '"rounds": 13', "rounds to be 12; got 13"),
        ('"rounds": 12', '"n": 13', "incomplete"),
    ],
)
def test_verify_independent_malformed_trace_raises_input_error(tmp_path, old, new, message):
    with pytest.raises(k29.InputError, match=message):
        k29.verify(write_edited(tmp_path, old, new), independent=True)


@pytest.mark.parametrize("text", ["", "x,y\n0,1\n", "[]\n[]\n", "[" * 9999 + "\n{}"], ids=len)
def test_verify_independent_other_file_raises_input_error(tmp_path, text):
    (path := tmp_path / "other.jsonl").write_text(text)
    with pytest.raises(k29.InputError, match="line 1"):
        k29.verify(path, independent=True)

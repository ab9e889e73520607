"""What `certify` refuses before it runs Coq."""

import pytest

import k29
from tests.support.commands import run_command
from tests.support.plain_games import write_records

FORECAST = {"game": "forecast", "kernel": "sobolev", "dimension": 1, "rule": "k29", "bits": 64}
DECIDE = {"game": "decide", "kernel": "sobolev", "dimension": 1, "loss": "square", "bits": 64}
QUANTILE = FORECAST | {"target": "quantile", "level": "1/10"}
AUDIT = {"game": "audit", "kernel": "sobolev", "dimension": 1, "rule": "k29", "tolerance": "1e-9"}
MOVES = {"x": ["1/2"], "p": "1/2", "y": 1}


@pytest.fixture(autouse=True)
def hide_coq(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


def test_certify_without_coq_says_how_to_install(tmp_path):
    trace = write_records(tmp_path / "t.jsonl", FORECAST, [MOVES])
    result = run_command("certify -", stdin=trace.read_text())
    assert result.exit_code == 2
    assert "apt-get install coq libcoq-coquelicot libcoq-bignums" in result.stderr


def test_certify_without_coq_library_says_how_to_install(tmp_path):
    (tmp_path / "coqc").write_text("#!/bin/sh\necho 8.16.1\n")
    (tmp_path / "coqc").chmod(0o755)
    with pytest.raises(k29.InputError, match=r"cannot locate.*apt-get install"):
        k29.certify(write_records(tmp_path / "t.jsonl", FORECAST, [MOVES]))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ({"game": "gamble"}, "game 'gamble'"),
        (FORECAST | {"kernel": "sobolev+expression(p*p')"}, "kernel 'expression'"),
        (FORECAST | {"kernel": "sobolev[p]*bins:4[x1]"}, "kernel 'bins'"),
        (FORECAST | {"rule": "any"}, "rule 'any'"),
        (FORECAST | {"target": "classes"}, "target 'classes'"),
        (FORECAST | {"target": "mean", "randomized": True}, "setting 'randomized'"),
        (FORECAST | {"discount": "1/2"}, "setting 'discount'"),
        (DECIDE | {"loss": "log"}, "loss 'log'"),
        (DECIDE | {"target": "mean"}, "target 'mean' with a loss"),
        (AUDIT | {"loss": "square", "given": "gamma"}, "given 'gamma'"),
    ],
)
def test_certify_unsupported_header_is_refused_by_name(tmp_path, header, expected):
    with pytest.raises(k29.InputError, match=f"line 1: certify does not support (the )?{expected}"):
        k29.certify(write_records(tmp_path / "t.jsonl", header, [MOVES]))


@pytest.mark.parametrize(
    ("header", "changes", "expected"),
    [
        (FORECAST | {"bits": 1}, {}, "line 1: bits"),
        (FORECAST | {"dimension": "1"}, {}, "line 1: dimension must be a whole number"),
        (AUDIT | {"tolerance": "-1"}, {}, "line 1: tolerance must not be negative"),
        (QUANTILE | {"level": "1"}, {}, r"line 1: level must be strictly between 0 and 1"),
        (FORECAST, {"x": []}, "line 2: x has 0 coordinates, not 1"),
        (FORECAST, {"x": ["2"]}, "line 2: .*outside"),
        (FORECAST, {"p": "1/2). Axiom a : False. (*"}, "line 2"),
        (FORECAST, {"p": "3/2"}, r"line 2: 3/2 is outside \[0, 1\]"),
        (FORECAST, {"y": True}, "line 2: y must be 0 or 1"),
        (FORECAST, {"gamma": "1"}, "line 2: this game has no gamma"),
        (DECIDE, {}, "line 2: gamma is missing"),
        (QUANTILE, {"y": "0"}, r"line 2: the label 0 is outside \(0, 1\]"),
        (FORECAST | {"target": "mean"}, {"y": "2"}, r"line 2: the label 2 is outside \[0, 1\]"),
        (FORECAST | {"kernel": "features(1/p)"}, {}, "line 1: .*cannot be bounded"),
    ],
)
def test_certify_malformed_trace_names_line_and_cause(tmp_path, header, changes, expected):
    with pytest.raises(k29.InputError, match=expected):
        k29.certify(write_records(tmp_path / "t.jsonl", header, [MOVES | changes]))


def test_certify_conflicting_output_file_is_refused_before_coq_runs(tmp_path):
    (tmp_path / "README.md").write_text("notes")
    trace = write_records(tmp_path / "t.jsonl", FORECAST, [MOVES])
    with pytest.raises(k29.InputError, match=r"README\.md exists"):
        k29.certify(trace, output_directory=tmp_path)
    assert (tmp_path / "README.md").read_text() == "notes"

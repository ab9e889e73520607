"""Verdicts that must not depend on a kernel's scale, on sampling, or on a skipped row."""

import json
from fractions import Fraction
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest

import k29
from k29.verification import safe_distance
from tests.oracle import bugs, players
from tests.oracle.records import record_game
from tests.support.commands import run_command

Forecaster = run_path(Path(__file__).parents[2] / "docs/candidates/forecaster.py")["Forecaster"]
SCALES = "1e-40", "1e-6", "1e6", "1e40"


class OriginalLinear:
    """The original rule with the kernel 1 + ⟨z, z′⟩."""

    total = 0.0

    def forecast(self, x):
        def stake(p):
            self.p, self.features = p, np.array([1, p, *x])
            return np.sum(self.features * self.total)

        stake(0.5 if stake(0) == stake(1) == 0 else players.Player().solve(stake))
        return self.p

    def observe(self, y):
        self.total = self.total + (y - self.p) * self.features


@pytest.mark.parametrize("scale", SCALES)
def test_duel_scaled_kernel_gives_same_verdicts(scale):
    options = {"kernel": f"{scale}*sobolev", "rounds": 5}
    assert k29.duel(Forecaster, **options) == "holds"
    assert k29.duel(bugs.EightDecimals, **options) == "violated"


@pytest.mark.parametrize("player", [bugs.ThirtyBisections, bugs.NoDiagonal])
def test_audit_scaled_kernel_gives_same_count_and_diagnosis(player):
    data = record_game(player, 20)
    outcomes = [k29.audit(*data, kernel=f"{scale}*sobolev") for scale in ("1", "1e-400", *SCALES)]
    results = {
        (o.details["illegal_rounds"], (o.details["diagnosis"] or {}).get("cause")) for o in outcomes
    }
    assert len(results) == 1


def test_duel_high_dimension_separates_correct_and_faulty():
    assert k29.duel(Forecaster, dimension=70, rounds=2) == "holds"
    assert k29.duel(bugs.TenBisections, dimension=70, rounds=2) == "violated"


@pytest.mark.parametrize("dimension", [3, 6, 40])
def test_duel_rule_any_original_rule_violates_bound(dimension):
    options = {"kernel": "polynomial:1", "dimension": dimension, "rounds": 6}
    assert k29.duel(OriginalLinear, rule="original", **options) == "holds"
    outcome = k29.duel(OriginalLinear, rule="any", **options)
    assert outcome.checks == {"theorem": "violated"}
    assert "gamble" not in str(outcome)


def test_duel_rule_any_finds_largest_diagonal_off_main_diagonal():
    class Rounding(OriginalLinear):
        def forecast(self, x):
            self.is_extreme = x[0] == 1 and x[1] == 0
            return 0.0 if self.is_extreme else 0.5

        def observe(self, y):
            pass

    outcome = k29.duel(Rounding, kernel="features(x1*(1 - x2))", rule="any", dimension=2, rounds=2)
    assert outcome == "violated"


def audit_close_roots(gap, within="0.1"):
    """In round 2, S(p) = (p − 0.43)² − gap, and the move is 0.4."""
    kernel = f"features((p - 43/100)^2 - ({gap}))"
    options = {"kernel": kernel, "rule": "original", "tolerance": 0, "within": within}
    return k29.audit([1, 1], forecasts=["0", "0.4"], **options).checks["proposition-2"]


@pytest.mark.parametrize(
    ("gap", "expected"), [("1e-6", "holds"), ("1e-20", "holds"), ("-1e-20", "violated")]
)
def test_audit_within_close_roots_are_found_or_excluded(gap, expected):
    assert audit_close_roots(gap) == expected


def test_audit_within_close_roots_beyond_distance_is_violated():
    assert audit_close_roots("1e-20", within="0.0299") == "violated"


def test_audit_within_irrational_double_root_is_undecided():
    options = {"kernel": "features((p^2 - 1/5)^2)", "rule": "original", "tolerance": 0}
    outcome = k29.audit([1, 1], forecasts=[0, 0.4], within=0.1, **options)
    assert outcome.checks["proposition-2"] == "undecided"


def test_audit_within_after_proof_budget_counts_moves_as_undecided(monkeypatch):
    data = record_game(bugs.RoundLate, 12)
    expected = k29.audit(*data, within="1e-4").details["illegal_rounds"]
    monkeypatch.setattr(safe_distance, "_FAILED_TERM_LIMIT", 0)
    details = k29.audit(*data, within="1e-4").details
    assert (details["illegal_rounds"], details["undecided_rounds"]) == (1, expected - 1)


@pytest.mark.parametrize("loss", ["absolute", "square", "log"])
def test_audit_within_distant_decision_is_proved_illegal(loss):
    assert k29.audit([1], [0], [0.01], [0.01], loss=loss, within=0.02) == "violated"


@pytest.mark.parametrize("row", [",0.5,0.9", "7,0.5,0.9", "1,,0.9", "1,x,0.5"])
def test_audit_command_skip_invalid_row_with_move_exits_2(row):
    arguments = "audit - --label y --objects x --forecast p --skip-invalid"
    result = run_command(arguments, f"y,x,p\n1,0.5,0.5\n{row}\n")
    assert result.exit_code == 2
    assert "line 3" in result.stderr


def test_audit_command_skip_invalid_row_without_move_is_recorded():
    result = run_command(
        "audit - --label y --forecast p --skip-invalid --json", "y,p\n1,0.5\nNA,\n"
    )
    assert (result.exit_code, json.loads(result.stdout)["skipped_rows"]) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("audit - --label y --forecast p --loss log", "a loss applies to decisions"),
        ("audit - --label y --forecast p --rule any --tolerance 1", "tolerance has no effect"),
        ("audit - --label y --forecast p --rule any --within 1", "within has no effect"),
        ("audit - --label y --decision p --objects x --precision float32", "precision has no"),
        ("audit - --label y --forecast p --history sampled", "option of randomized"),
        ("duel --loss log -- true", "a loss applies to decisions"),
        ("duel --rule any --precision float64 -- true", "precision has no effect"),
        ("duel --level 0.5 -- true", "option of the target quantile"),
    ],
)
def test_command_ignored_option_exits_2(arguments, message):
    result = run_command(arguments, "y,x,p\n1,0.5,0.5\n")
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("name", ["seed", "rounds", "lanes", "timeout", "save"])
def test_duel_ignored_option_raises_input_error(name):
    with pytest.raises(k29.InputError, match=f"{name} has no effect"):
        k29.duel(Forecaster, replay=k29.Game([1], [0]), **{name: "out" if name == "save" else 2})


def test_audit_fraction_with_thousands_of_digits_is_reported():
    tiny = Fraction(10**1400 // 7, 10**4400)
    move = k29.audit([1], [tiny], [tiny]).details["first_illegal_move"]
    assert move["p"] == move["x"][0]
    assert len(move["p"]) > 4400


@pytest.mark.parametrize(
    ("player", "options"),
    [
        (Forecaster, {}),
        (bugs.NoDiagonal, {}),
        (bugs.NoExposureSum, {"game": "decide"}),
        (lambda: 1 / 0, {}),
    ],
)
def test_report_of_duel_has_same_verdict_and_a_page(player, options, tmp_path):
    outcome = k29.duel(player, rounds=4, **options)
    report = k29.Report(outcome)
    k29.write_report(report, tmp_path / "page.html")
    assert report.verdict == outcome.verdict
    assert "duel" in (tmp_path / "page.html").read_text()


def test_audit_interior_objects_in_100_dimensions_still_detects_illegal_move(tmp_path):
    objects = [[0.5] * 100]
    assert k29.audit([1], objects, [0.5 + 1e-16]) == "holds"
    assert k29.audit([1], objects, [0.49], trace=tmp_path / "t.jsonl") == "violated"
    assert k29.verify(tmp_path / "t.jsonl").checks["proposition-2"] == "violated"

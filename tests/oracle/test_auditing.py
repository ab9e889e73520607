import json
from fractions import Fraction

import pytest
from click.testing import CliRunner

import k29
from k29.arithmetic.enclosure import get_lower, get_upper
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.cli import k29 as cli
from tests.oracle import bugs, players
from tests.oracle.records import record_game, write_csv

KNOWN_SECOND_MOVE = Fraction("0.222696146055686157298555838397")


def run(*arguments):
    return CliRunner().invoke(cli, [str(argument) for argument in arguments])


@pytest.mark.parametrize("player", [players.Forecaster, players.LeastRoot, players.Scaled])
@pytest.mark.parametrize("dimension", [0, 2])
def test_audit_correct_record_holds(player, dimension):
    outcome = k29.audit(*record_game(player, dimension=dimension))
    report = outcome.to_json()
    assert report["checks"] == {"proposition-2": "holds", "theorem": "holds"}
    assert (report["first_illegal_round"], report["illegal_rounds"]) == (None, 0)
    assert report["diagnosis"] is None


def test_audit_illegal_move_lists_safe_move():
    outcome = k29.audit([0, 1], [0, 1], [0.5, 0.25])
    move = outcome.details["first_illegal_move"]
    [(lo, hi)] = move["safe_moves"]
    assert Fraction(lo) < KNOWN_SECOND_MOVE < Fraction(hi) < Fraction(lo) + Fraction(1, 10**17)
    assert (move["round"], move["p"], move["safe_moves_complete"]) == (2, "1/4", True)
    assert float(move["gain"][0]) == pytest.approx(-float(move["stake"][0]) / 4)
    assert "safe moves  p in [0.222696146055686" in str(outcome)
    assert outcome.exit_code == 1


def test_audit_late_illegal_move_lists_sign_changes():
    labels, objects, forecasts = record_game(players.Forecaster, 250)
    right, forecasts[-1] = forecasts[-1], 0.99
    move = k29.audit(labels, objects, forecasts).details["first_illegal_move"]
    assert (move["round"], move["safe_moves_complete"]) == (250, False)
    assert [float(lo) for lo, _ in move["safe_moves"]] == pytest.approx([right], abs=1e-13)


def test_audit_illegal_move_is_violated_for_either_label():
    for label in 0, 1:
        assert k29.audit([label], forecasts=[0.4]).details["first_illegal_round"] == 1


def test_audit_float_forecast_is_exact_and_float_tolerance_is_decimal():
    # With the constant kernel the first gain at p = 0.7 is 0.2·0.7, and the float is below 0.7.
    options = {"kernel": "constant", "tolerance": 0.14}
    assert k29.audit([1], forecasts=["0.7"], **options).verdict is HOLDS
    assert k29.audit([1], forecasts=[0.7], **options).verdict is HOLDS
    assert k29.audit([1], forecasts=[0.3], **options).checks["proposition-2"] is VIOLATED


def test_audit_small_kernel_still_detects_illegal_move():
    assert k29.audit([1], forecasts=[0.4], kernel="1e-12*sobolev").details["illegal_rounds"] == 1
    large = k29.audit([1], forecasts=[0.5 + 1e-10], kernel="1000*constant", tolerance="1e-9")
    assert large.details["illegal_rounds"] == 1


def test_audit_allowance_equals_twice_legal_gains():
    outcome = k29.audit([1, 1], forecasts=["0.4", "0"], kernel="constant", tolerance="0.1")
    assert outcome.totals["allowance"] == 2 * Fraction("0.06")
    assert outcome.totals["slack"] == Fraction("0.06") + Fraction("1.1")
    legal = k29.audit([1], forecasts=["0.4"], kernel="constant", tolerance="0.1")
    assert legal.verdict is HOLDS
    assert legal.details["without_allowance"] == "violated"
    assert "Without any allowance, the bound on Q is not met" in str(legal)


def test_audit_rule_any_violation_has_valid_witness():
    labels, objects, _ = record_game(players.Forecaster)
    report = k29.audit(labels, objects, [0.9] * len(labels), rule="any").to_json()
    assert report["checks"] == {"theorem": "violated"}
    assert (report["illegal_rounds"], report["allowance"]) == (0, "0")
    finding = json.loads(json.dumps(report))["findings"]["theorem"]
    kernel, n = k29.parse_kernel(report["kernel"], ["p", "x1"]), finding["round"]
    f = k29.Expansion(kernel, **finding["witness"])
    total = sum(f((0.9, *objects[i])) * (int(labels[i]) - Fraction(0.9)) for i in range(n))
    assert get_lower(total**2) > get_upper(f.norm_squared() * kernel.c_squared(2) * n / 4)


def test_audit_within_accepts_only_moves_near_safe_move():
    coarse = record_game(bugs.TenBisections)
    assert k29.audit(*coarse).verdict is VIOLATED
    assert k29.audit(*coarse, within="1/1024").verdict is HOLDS
    assert k29.audit(*coarse, within="1e-5").verdict is VIOLATED
    for distance, verdict in ("0.1", HOLDS), ("0.0999", VIOLATED):
        outcome = k29.audit([1], forecasts=["0.4"], within=distance)
        assert outcome.checks["proposition-2"] is verdict


def test_audit_within_unsafe_endpoint_is_violated():
    options = {"kernel": "constant", "rule": "original", "within": "0.01"}
    assert k29.audit([1, 1], forecasts=[0.5, 0.995], **options).verdict is HOLDS
    assert k29.audit([1, 1], forecasts=[0.5, 0.005], **options).verdict is VIOLATED


def test_audit_exact_tie_is_undecided():
    # S is exactly 0 at the third move, by a symmetry that no enclosure can see.
    outcome = k29.audit(
        [1, 0, 1], [0, 1, 0.5], ["0.5"] * 3, kernel="gaussian:1", rule="original", tolerance=0
    )
    assert outcome.details["undecided_rounds"] == 1
    tie = k29.audit([1], forecasts=["0.4"], kernel="features(cos(p), sin(p))", tolerance="0.06")
    assert (tie.checks["proposition-2"], tie.exit_code) == (UNDECIDED, 3)


@pytest.mark.parametrize("scale", ["1", "1e-80", "1e-400"])
def test_audit_precision_term_scales_with_kernel(scale):
    outcome = k29.audit(
        [1], forecasts=[0], kernel=f"{scale}*constant", precision="float32", tolerance=0
    )
    assert outcome.checks["proposition-2"] is VIOLATED
    # 8u·𝐊(z, z)/2 for the terms, and 4u·𝐊(z, z) for the root.
    expected = 8 * Fraction(scale) / 2**24
    assert (
        expected <= outcome.findings["proposition-2"].bound <= expected * (1 + Fraction(1, 2**199))
    )


def test_audit_precision_float32_accepts_only_rounding_errors():
    single = record_game(players.Single, 120)
    assert k29.audit(*single).verdict is VIOLATED
    assert k29.audit(*single, precision="float32").verdict is HOLDS
    for bug in bugs.TenBisections, bugs.DiagonalIgnoresObject:
        assert k29.audit(*record_game(bug, 5), precision="float32").verdict is VIOLATED


@pytest.mark.parametrize(
    "player", [players.Predictor, players.SquarePredictor, players.LogPredictor]
)
def test_audit_correct_predictor_holds(player):
    outcome = k29.audit(*record_game(player), loss=player.loss)
    assert outcome.checks == {"proposition-2": HOLDS, "proposition-1": HOLDS}


def test_audit_suboptimal_decision_reports_excess():
    outcome = k29.audit([1], [0.5], [0.5], [0.25], loss="square")
    assert outcome.details["first_illegal_move"]["gain"] == ["0", "0"]
    assert outcome.details["first_illegal_move"]["excess"] == ["1/16", "1/16"]
    assert "excess 0.0625" in str(outcome.findings["proposition-2"])
    assert k29.audit([1], [0.5], [0.5], [0.25], loss="absolute").verdict is HOLDS


def test_audit_within_for_decisions_measures_along_path():
    class Coarse(players.Predictor):
        steps = 12

    assert k29.audit(*record_game(Coarse), within="1/2048").verdict is HOLDS
    assert k29.audit(*record_game(Coarse), within="1/65536").verdict is VIOLATED


def test_audit_log_loss_certain_decision_is_violated():
    outcome = k29.audit([1, 1, 0], [0.5] * 3, [0.5, 1, 0.5], [0.5, 1, 0.5], loss="log")
    assert outcome.checks["proposition-2"] is VIOLATED
    assert outcome.to_json()["first_illegal_move"]["gain"] == "inf"


@pytest.mark.parametrize(
    ("player", "options"),
    [
        (bugs.TenBisections, {"within": "1e-4", "precision": "float32", "tolerance": "1/3000"}),
        (bugs.NoDiagonal, {"rule": "any"}),
        (bugs.NoExposureSum, {}),
    ],
)
def test_verify_audit_trace_equals_audit_outcome(player, options, tmp_path):
    audited = k29.audit(*record_game(player, 15), trace=tmp_path / "trace", **options).to_json()
    verified = k29.verify(tmp_path / "trace").to_json()
    assert verified["checks"].pop("record") == "holds"
    del verified["findings"]["record"]
    assert verified == audited


def test_verify_bare_decisions_with_rule_k29_raises_input_error(tmp_path):
    trace = tmp_path / "trace"
    k29.audit([1], [0.5], decisions=[0.5], trace=trace)
    assert k29.verify(trace).verdict is HOLDS
    trace.write_text(trace.read_text().replace('"any"', '"k29", "tolerance": "0"'))
    with pytest.raises(k29.InputError, match=r"line 1.*only have the rule any"):
        k29.verify(trace)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"forecasts": None}, "nothing to audit"),
        ({"tolerance": -1}, "cannot be negative"),
        ({"within": "near"}, "within: 'near' is not a number"),
        ({"precision": "float8"}, "float32 or float64"),
        ({"rule": "mine"}, "k29, original and any"),
        ({"decisions": [0.5]}, "at least one object"),
        ({"decisions": [0.5], "objects": [0], "rule": "original"}, "no original rule"),
    ],
)
def test_audit_invalid_option_raises_input_error(options, message):
    with pytest.raises(k29.InputError, match=message):
        k29.audit([1], **{"forecasts": [0.5], **options})


def test_audit_command_object_out_of_range_requires_range_option(tmp_path):
    labels, objects, forecasts = record_game(players.Forecaster, 8)
    path = write_csv(tmp_path / "a.csv", t=objects[:, 0] * 64, p=forecasts, y=labels)
    command = "audit", path, "--label", "y", "--forecast", "p", "--objects", "t"
    refused = run(*command)
    assert refused.exit_code == 2
    assert "a.csv, line 2, column 't'" in refused.stderr
    mapped = run(*command, "--range", "t=0:64", "--json", "--calibration")
    assert mapped.exit_code == 0
    assert json.loads(mapped.stdout)["checks"]["calibration"] == "holds"
    assert run("audit", path, "--label", "y").exit_code == 2


def test_audit_infinite_gain_is_reported_as_largest():
    outcome = k29.audit([1], [0], forecasts=[1], decisions=[1], loss="log")
    assert outcome.details["largest_gain"] == "inf"
    assert "the largest gain is infinite" in str(outcome)

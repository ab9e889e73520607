"""Each of the specification's checks, on honest games and on planted faults."""

import json
from fractions import Fraction

import pytest

import k29
from k29.specification import check_trace, parse_trace

LABELS, OBJECTS = [0, 1, 1, 0, 1, 0], ["0", "1", "1/2", "1/4", "3/4", "1/2"]
AUDIT = {"game": "audit", "dimension": 0, "kernel": "constant", "rule": "k29", "tolerance": "1e-9"}
DECISION_AUDIT = AUDIT | {"dimension": 1, "loss": "absolute", "given": "p and gamma"}
ANY_RULE_AUDIT = {"game": "audit", "dimension": 0, "rule": "any"}
ANY_RULE_DECISIONS = ANY_RULE_AUDIT | {"dimension": 1, "kernel": "sobolev", "given": "gamma"}


def check_lines(lines):
    return check_trace(parse_trace("\n".join(map(json.dumps, lines)))).checks


def check_game(header, rounds, **totals):
    x = ["0"] * header.get("dimension", 0)
    lines = [{"n": n, "x": x} | moves for n, moves in enumerate(rounds, 1)]
    header = {"format": "k29-trace", "version": 1} | header
    return check_lines([header, *lines, {"rounds": len(rounds)} | totals])


def get_verdicts(checks):
    return [result.verdict for result in checks.values()]


def record_game(tmp_path, play=k29.forecast, labels=LABELS, objects=OBJECTS, **options):
    play(labels, objects, trace=tmp_path / "game.jsonl", **options)
    return [json.loads(line) for line in (tmp_path / "game.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("play", "options"),
    [
        (k29.forecast, {"kernel": "constant"}),
        (k29.forecast, {"kernel": "1/3*gaussian:0.01"}),
        (k29.forecast, {"kernel": "sobolev[x1]"}),
        (k29.forecast, {"kernel": "features(cos(p), sin(p))"}),
        (k29.forecast, {"kernel": "polynomial:100"}),
        (k29.forecast, {"bits": 512}),
        (k29.decide, {"loss": "square"}),
    ],
)
def test_check_trace_ties_and_extreme_sizes_hold(tmp_path, play, options):
    assert get_verdicts(check_lines(record_game(tmp_path, play, **options))) == ["holds"] * 3


@pytest.mark.parametrize("play", [k29.forecast, k29.decide])
@pytest.mark.parametrize("shift", [Fraction(1, 2**58), -Fraction(1, 2**58)])
def test_proposition_2_shifted_forecast_is_violated_in_its_round(tmp_path, play, shift):
    lines = record_game(tmp_path, play)
    lines[3]["p"] = str(Fraction(lines[3]["p"]) + shift)
    assert check_lines(lines)["proposition-2"][:2] == ("violated", 3)


@pytest.mark.parametrize(
    ("played", "claimed"),
    [
        ({"rule": "original"}, {"rule": "k29"}),
        ({"rule": "k29"}, {"rule": "original"}),
        ({"kernel": "gaussian:0.5"}, {"kernel": "gaussian:0.50000001"}),
    ],
)
def test_proposition_2_other_stake_function_is_violated(tmp_path, played, claimed):
    lines = record_game(tmp_path, **played)
    lines[0] |= claimed
    assert check_lines(lines)["proposition-2"].verdict == "violated"


def test_theorem_original_rule_violates_k29_bound_in_round_2():
    rounds = [{"x": ["0"], "p": "1/2", "y": 0}, {"x": ["1"], "p": "0", "y": 1}]
    result = check_game(ANY_RULE_AUDIT | {"dimension": 1, "kernel": "sobolev"}, rounds)["theorem"]
    assert result[:2] == ("violated", 2)
    assert float(result.value[0]) == pytest.approx(1.26275933)
    assert float(result.bound[1]) == pytest.approx(0.86203083)


@pytest.mark.parametrize(
    ("p", "expected"), [("0.7", "holds"), ("0.3", "undecided"), ("0", "violated")]
)
def test_theorem_loose_c_squared_uses_lower_bound_for_holds(p, expected):
    # c_F² = 1, but the sum of the two parts' suprema is 2. Q₁ = (1 − p)²·(p² + (1 − p)²).
    header = ANY_RULE_AUDIT | {"kernel": "features(p) + features(1 - p)"}
    assert check_game(header, [{"p": p, "y": 1}])["theorem"].verdict == expected


@pytest.mark.parametrize(("tolerance", "expected"), [("1/2", "holds"), ("0.49", "violated")])
def test_theorem_allowance_counts_only_legal_gains(tolerance, expected):
    checks = check_game(AUDIT | {"tolerance": tolerance}, [{"p": "0", "y": 1}])
    assert get_verdicts(checks) == [expected, expected, "holds"]


def test_theorem_bare_expression_is_undecided(tmp_path):
    checks = check_lines(record_game(tmp_path, kernel="expression(exp(-abs(p - p')))"))
    assert checks["proposition-2"].verdict == "holds"
    assert checks["theorem"].verdict == checks["positive-semi-definite"].verdict == "undecided"


@pytest.mark.parametrize(
    ("options", "p", "expected"),
    [
        ({}, "0.500000001", "holds"),
        ({}, "0.50000001", "violated"),
        ({"kernel": "1e-6*constant"}, "0.50000001", "violated"),
        ({"precision": "float32"}, "0.5000009", "holds"),
        ({"precision": "float32"}, "0.500001", "violated"),
        ({"precision": "float64"}, "0.50000001", "violated"),
        ({"within": "0.01"}, "0.51", "holds"),
        ({"within": "0.01"}, "0.511", "violated"),
        ({"within": "0.01", "kernel": "sobolev"}, "0.491", "holds"),
        ({"within": "0.01", "kernel": "sobolev"}, "0.48", "violated"),
    ],
)
def test_proposition_2_audit_options_set_the_tolerance(options, p, expected):
    assert check_game(AUDIT | options, [{"p": p, "y": 1}])["proposition-2"].verdict == expected


@pytest.mark.parametrize(("p", "expected"), [("0.995", "holds"), ("0.98", "violated")])
def test_proposition_2_within_accepts_safe_endpoint(p, expected):
    rounds = [{"p": "1/2", "y": 1}, {"p": p, "y": 1}]
    checks = check_game(AUDIT | {"rule": "original", "within": "0.01"}, rounds)
    assert checks["proposition-2"].verdict == expected


def test_proposition_2_within_undetected_roots_is_undecided():
    # S₁(p) = (p − 0.13)²·(1/2 − p) has a double root, where it does not change sign.
    header = AUDIT | {"kernel": "features(p - 0.13)", "within": "0.1"}
    assert check_game(header, [{"p": "0.1", "y": 1}])["proposition-2"].verdict == "undecided"


@pytest.mark.parametrize("options", [{}, {"within": "0.01"}])
@pytest.mark.parametrize("loss", ["square", "log"])
def test_proposition_2_suboptimal_decision_is_violated(loss, options):
    rounds = [{"p": "1/2", "gamma": "0.6", "y": 1}]
    checks = check_game(DECISION_AUDIT | {"loss": loss} | options, rounds)
    assert checks["proposition-2"].verdict == "violated"


@pytest.mark.parametrize("loss", ["absolute", "square", "log"])
def test_proposition_1_always_wrong_decisions_is_violated(loss):
    checks = check_game(ANY_RULE_DECISIONS | {"loss": loss}, [{"gamma": "0.01", "y": 1}] * 8)
    assert checks["proposition-1"].verdict == "violated"
    assert "D(x) = 1/2" in checks["proposition-1"].note


def test_proposition_1_no_certificate_and_no_witness_is_undecided():
    header = ANY_RULE_DECISIONS | {"loss": "absolute"}
    assert (
        check_game(header, [{"gamma": "1/2", "y": 1}] * 8)["proposition-1"].verdict == "undecided"
    )


def test_proposition_1_excess_loss_gives_no_certificate():
    # Q₁ = 0, but the decision is the opposite of the forecast.
    header = ANY_RULE_DECISIONS | {"loss": "square", "given": "p and gamma"}
    checks = check_game(header, [{"p": "1", "gamma": "0.1", "y": 1}])
    assert checks["proposition-1"].verdict == "undecided"


@pytest.mark.parametrize(
    ("y", "expected", "total_loss"), [(0, "undecided", "0"), (1, "violated", "inf")]
)
def test_proposition_1_infinite_exposure_never_holds(y, expected, total_loss):
    rounds = [{"p": "0", "gamma": "0", "y": y}]
    checks = check_game(DECISION_AUDIT | {"loss": "log"}, rounds, total_loss=total_loss)
    assert get_verdicts(checks) == ["violated", expected, "holds"]


@pytest.mark.parametrize(
    ("stake", "expected"),
    [("4", "holds"), ("4.01", "violated"), ("-4/3", "holds"), ("-1.34", "violated")],
)
@pytest.mark.parametrize("y", [0, 1])
def test_never_negative_stake_is_checked_against_both_labels(stake, y, expected):
    rounds = [{"p": "1/4", "stake": stake, "y": y}]
    checks = check_game({"game": "gamble", "sceptic": "own"}, rounds)
    assert checks["never-negative"].verdict == expected


@pytest.mark.parametrize("name", ["capital", "peak", "bias"])
def test_record_wrong_gamble_total_is_violated(name):
    rounds = [{"p": "1/2", "stake": "1", "y": y} for y in (1, 0)]
    header, totals = (
        {"game": "gamble", "sceptic": "own"},
        {"capital": "1", "peak": "3/2", "bias": "0"},
    )
    assert check_game(header, rounds, **totals)["record"].verdict == "holds"
    assert check_game(header, rounds, **totals | {name: "2"})["record"].verdict == "violated"


@pytest.mark.parametrize(
    ("index", "name"),
    [(2, "norm_squared"), (-1, "norm_squared"), (-1, "slack"), (-1, "total_loss")],
)
def test_record_wrong_value_is_violated(tmp_path, index, name):
    lines = record_game(tmp_path, k29.decide, loss="log")
    lines[index][name] = [str(Fraction(t) + Fraction(1, 10**20)) for t in lines[index][name]]
    result = check_lines(lines)["record"]
    assert result[:2] == ("violated", index if index > 0 else None)
    assert name in result.note


def test_record_value_that_depends_on_inferred_forecasts_is_undecided():
    header = ANY_RULE_DECISIONS | {"loss": "absolute"}
    checks = check_game(header, [{"gamma": "0", "y": 1, "norm_squared": "9"}])
    assert checks["record"].verdict == "undecided"


def test_check_trace_no_rounds_holds():
    assert get_verdicts(check_game(AUDIT, [], norm_squared="0")) == ["holds"] * 3

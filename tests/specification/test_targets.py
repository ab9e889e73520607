"""The specification on every target: agreement with the verifier, and planted faults."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import assume, given, settings, strategies as st

import k29
from k29.errors import InternalError
from k29.games.label_spaces.base import Atom
from k29.games.label_spaces.classes import ClassSpace
from k29.games.label_spaces.mean import MeanSpace
from k29.games.label_spaces.quantile import QuantileSpace
from k29.games.label_spaces.randomized import RandomizedSpace
from k29.games.targets import create_target
from tests.specification.test_agreement import (
    assert_no_contradiction,
    audit_options,
    shift_move,
    shifts,
)
from tests.support.targets import EXAMPLES, draw_data, draw_move, list_labels, play_example

DECISIONS = {
    "square": create_target("mean"),
    "pinball": create_target("quantile", level="0.9"),
    "absolute": create_target("quantile", level="1/2"),
}
STORED_TRACES = sorted((Path(__file__).parents[1] / "stored").glob("v2-*-holds.jsonl"))


def record_game(path, name, round_count=12, seed=0, **options):
    if name in DECISIONS:
        data = draw_data(DECISIONS[name], round_count, seed)
        k29.decide(*data, target=DECISIONS[name], loss=name, trace=path)
    else:
        target, kernel = EXAMPLES[name]
        data = draw_data(target, round_count, seed)
        k29.forecast(*data, target=target, trace=path, **{"kernel": kernel} | options)
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_lines(path, lines):
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


@pytest.mark.parametrize("name", [*EXAMPLES, *DECISIONS])
@pytest.mark.parametrize("options", [{}, {"rule": "original"}, {"kernel": None}], ids=str)
def test_verify_independent_honest_game_holds_with_same_moves(tmp_path, name, options):
    record_game(path := tmp_path / "game.jsonl", name, **options)
    outcome, expected = k29.verify(path, independent=True), k29.verify(path)
    assert (outcome.exit_code, outcome.checks) == (0, expected.checks)
    assert outcome.moves == list(expected.moves)
    assert outcome.totals.get("bias") == expected.totals.get("bias")
    assert str(outcome).splitlines()[0] == str(expected).splitlines()[0]


@pytest.mark.parametrize("path", STORED_TRACES, ids=lambda path: path.stem)
def test_verify_independent_stored_version_2_trace_holds_or_is_rejected_by_name(path):
    if (game := json.loads(path.read_text().splitlines()[0])["game"]) in ("direct", "levin"):
        with pytest.raises(k29.InputError, match=game):
            k29.verify(path, independent=True)
    else:
        assert k29.verify(path, independent=True) == "holds"


@pytest.mark.parametrize("name", [*EXAMPLES, *DECISIONS])
@settings(max_examples=15)
@given(st.integers(1, 8), st.integers(0, 999), shifts, st.randoms(), st.integers(0, 3))
def test_verify_independent_altered_trace_agrees_with_verifier(
    tmp_path, name, round_count, seed, shift, rng, alteration
):
    lines = record_game(path := tmp_path / "game.jsonl", name, round_count, seed)
    target = DECISIONS[name] if name in DECISIONS else EXAMPLES[name].target
    space, line = target.label_space, rng.choice(lines[1:-1])
    if alteration == 0:
        line["y"] = space.encode_label(rng.choice(list_labels(target)))
    elif alteration == 1:
        line["x"] = [str(shift_move(line["x"][0], shift))]
    elif alteration == 2:  # With one arbitrary move in every round, the bounds can fail too.
        move = space.encode_move(draw_move(target, rng))
        for line in lines[1:-1]:
            line |= move | ({"gamma": move["p"]} if name in DECISIONS else {})
    elif target.name == "classes":
        p = list(map(Fraction, line["p"]))
        line["p"] = [str((1 - abs(shift)) * t + abs(shift) / len(p)) for t in p]
    elif target.randomized:
        line["p"] = str(shift_move(line["p"], shift))
        line["distribution"] = [[str(shift_move(p, shift)), w] for p, w in line["distribution"]]
    else:
        key = rng.choice(["p", "gamma"]) if name in DECISIONS else "p"
        line[key] = str(shift_move(line[key], shift))
    assert_no_contradiction(write_lines(path, lines))


@pytest.mark.parametrize("name", [*EXAMPLES, *DECISIONS])
@settings(max_examples=10)
@given(st.integers(0, 999), st.sampled_from([8, 18, 20, 22, 24, 60]), audit_options)
def test_verify_independent_audit_agrees_with_verifier(tmp_path, name, seed, bits, tolerances):
    assume((name, tolerances.get("rule")) != ("sampled", "any"))
    lines = record_game(path := tmp_path / "game.jsonl", name, 6, seed)
    header = lines[0] | {"game": "audit", "rule": "k29"} | tolerances
    header |= {"given": "p and gamma"} if name in DECISIONS else {}
    header |= {} if header["rule"] == "any" else {"tolerance": header.get("tolerance", "1e-12")}
    del header["bits"]
    if "classes" in header or "randomized" in header:
        header.pop("within", None)
    weight = Fraction(1, 2**bits)

    def shrink(p, centre=Fraction(1, 2)):
        return str((1 - weight) * Fraction(p) + weight * centre)

    for line in lines[1:-1]:
        del line["norm_squared"]
        p = line["p"]
        line["p"] = (
            [shrink(t, Fraction(1, len(p))) for t in p] if "classes" in header else shrink(p)
        )
        if "distribution" in line:
            line["distribution"] = [[shrink(q), w] for q, w in line["distribution"]]
    assert_no_contradiction(write_lines(path, [header, *lines[1:-1], {"rounds": 6}]))


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name != "sampled"])
def test_verify_independent_constant_wrong_forecast_violates_theorem(tmp_path, name):
    lines = record_game(path := tmp_path / "game.jsonl", name, round_count=20)
    target = EXAMPLES[name].target
    for line in lines[1:-1]:
        line["y"] = target.label_space.encode_label(list_labels(target)[-1])
        line["p"] = ["1"] + ["0"] * (len(target.classes) - 1) if target.classes else "0"
        line |= {"distribution": [["0", "1"]]} if target.randomized else {}
    outcome, expected = k29.verify(write_lines(path, lines), independent=True), k29.verify(path)
    assert set(map(str, outcome.checks.values())) == {"violated"}
    assert outcome.findings["theorem"].round == expected.findings["theorem"].round


@pytest.mark.parametrize("loss", DECISIONS)
def test_verify_independent_constant_wrong_decision_violates_regret_bound(tmp_path, loss):
    lines = record_game(path := tmp_path / "game.jsonl", loss, round_count=40)
    for line in lines[1:-1]:
        line |= {"y": "1/1000", "p": "1", "gamma": "1"}
    checks = assert_no_contradiction(write_lines(path, lines))
    assert (checks["proposition-2"], checks["proposition-1"]) == ("violated", "violated")


def get_mean_residual(self, move, y):
    return ((y - move) * Fraction(999, 1000),)


def get_quantile_residual(self, move, y):
    return (1 - self.level - (y <= move),)


def get_class_residual(self, move, y):
    return [((index + 1) % len(move) == y) - p for index, p in enumerate(move)]


def get_draw_weighted_atoms(self, move):
    pairs = move.distribution
    return [Atom(move._replace(p=p), w, Fraction(p == move.p)) for p, w in pairs]


def get_probability_weighted_atoms(self, move):
    return [Atom(move._replace(p=p), w, w) for p, w in move.distribution]


@pytest.mark.parametrize(
    ("name", "owner", "method", "fault"),
    [
        ("mean", MeanSpace, "get_residual", get_mean_residual),
        ("square", MeanSpace, "get_residual", get_mean_residual),
        ("quantile", QuantileSpace, "get_residual", get_quantile_residual),
        ("pinball", QuantileSpace, "get_residual", get_quantile_residual),
        ("classes", ClassSpace, "get_residual", get_class_residual),
        ("expected", RandomizedSpace, "get_atoms", get_draw_weighted_atoms),
        ("sampled", RandomizedSpace, "get_atoms", get_probability_weighted_atoms),
    ],
)
def test_fault_shared_by_player_and_verifier_is_rejected_in_run_and_trace(
    tmp_path, monkeypatch, name, owner, method, fault
):
    monkeypatch.setattr(owner, method, fault)
    with pytest.raises(InternalError, match="but the specification gives"):
        record_game(path := tmp_path / "game.jsonl", name, round_count=30)
    assert k29.verify(path, independent=True).checks["proposition-2"] == "violated"


def test_cross_check_any_target_includes_last_round():
    for example in EXAMPLES.values():
        assert play_example(example).details["cross_checked_rounds"][-1] == 20


@pytest.mark.parametrize(
    ("name", "index", "fields", "message"),
    [
        ("mean", 1, {"y": "3/2"}, r"y must be in \[0, 1\]"),
        ("mean", 1, {"y": 1}, "expected a number"),
        ("mean", 0, {"level": "1/2"}, "no setting 'level'"),
        ("mean", 0, {"label_range": ["1", "0"]}, "label_range"),
        ("mean", 0, {"kernel": "bins:4[p]"}, "continuous in the forecast"),
        ("mean", 0, {"loss": "square"}, "forecast has no loss"),
        ("quantile", 1, {"y": "0"}, r"y must be in \(0, 1\]"),
        ("quantile", 0, {"level": "1"}, "strictly between"),
        ("randomized-quantile", 0, {"kernel": "bins:4[p]"}, "continuous in the forecast"),
        ("classes", 1, {"y": 3}, "y to be 0 or 1 or 2"),
        ("classes", 1, {"p": ["1/2", "1/2"]}, "3 numbers"),
        ("classes", 1, {"p": ["1/2", "1/2", "1/2"]}, "simplex"),
        ("classes", 1, {"p": ["3/2", "-1/2", "0"]}, r"p must be in \[0, 1\]"),
        ("classes", 0, {"classes": ["a", "a", "b"]}, "distinct"),
        ("classes", 0, {"kernel": "bins:2[p2]"}, "continuous in the forecast"),
        ("classes", 0, {"randomized": True}, "no setting 'randomized'"),
        ("expected", 1, {"distribution": [["1/2", "1/2"]]}, "of sum 1"),
        ("expected", 1, {"distribution": [["1/2", "0"], ["1/3", "1"]]}, "probability 0"),
        ("expected", 1, {"distribution": ["1/2"]}, "each pair"),
        ("expected", 0, {"history": "both"}, "history to be"),
        ("sampled", 0, {"game": "audit", "rule": "any"}, "rule any has no check"),
        ("square", 0, {"loss": "absolute"}, "loss to be square"),
        ("pinball", 0, {"loss": "absolute"}, "requires the level 1/2"),
    ],
)
def test_verify_malformed_trace_is_rejected_by_both(tmp_path, name, index, fields, message):
    lines = record_game(path := tmp_path / "game.jsonl", name, round_count=2)
    lines[index] |= fields
    with pytest.raises(k29.InputError, match=message):
        k29.verify(write_lines(path, lines), independent=True)
    with pytest.raises(k29.InputError):
        k29.verify(path)


def test_verify_independent_class_kernel_on_p_selects_all_classes(tmp_path):
    lines = record_game(path := tmp_path / "game.jsonl", "classes", kernel="gaussian:1[p]")
    lines[0]["kernel"] = "gaussian:1[p]"
    assert k29.verify(write_lines(path, lines), independent=True) == "holds"

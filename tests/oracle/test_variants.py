"""`claims=` and `variant=`."""

import json

import pytest

import k29
from tests.oracle import players
from tests.oracle.records import record_game

DISCOUNTED = k29.Variant(discount="7/8")
HALF_DIAGONAL = k29.Variant(sceptic="total + diag*(1/2 - p)/2")


class DiscountedForecaster(players.Forecaster):
    def observe(self, y):
        super().observe(y)
        self.rows[: self.n, 0] *= 7 / 8


class HalfDiagonalForecaster(players.Forecaster):
    def compute_diagonal(self):
        return super().compute_diagonal() / 2


@pytest.mark.parametrize(
    ("player", "variant"),
    [(DiscountedForecaster, DISCOUNTED), (HalfDiagonalForecaster, HALF_DIAGONAL)],
)
def test_duel_variant_accepts_only_its_own_implementation(player, variant):
    assert list(k29.assert_correct(player, variant=variant, rounds=8).checks) == ["proposition-2"]
    failure = k29.duel(players.Forecaster, variant=variant, rounds=8)
    assert failure.details["first_illegal_move"]["safe_moves"]
    assert k29.audit(*record_game(player, 12), variant=variant) == "holds"
    assert k29.audit(*record_game(player, 12)) == "violated"


def test_duel_variant_sequence_function_holds():
    function = players.as_sequence_function(DiscountedForecaster)
    assert k29.duel(function, shape="sequence", variant=DISCOUNTED, rounds=4) == "holds"


def test_duel_variant_with_loss_plays_decisions_and_keeps_bound():
    outcome = k29.duel(players.SquarePredictor, variant=k29.Variant(loss="square"), rounds=4)
    assert outcome.checks == {"proposition-2": "holds", "proposition-1": "holds"}


@pytest.mark.parametrize(("claim", "expected"), [("Q <= 2", "holds"), ("Q <= 1/10", "violated")])
def test_audit_and_duel_claims_decide_verdict(claim, expected):
    options = {"variant": DISCOUNTED, "claims": [k29.Chain(claim, name="mine")]}
    audited = k29.audit(*record_game(DiscountedForecaster, 6), **options)
    for outcome in audited, k29.duel(DiscountedForecaster, rounds=4, **options):
        assert outcome.checks == {"proposition-2": "holds", "mine": expected}


def test_duel_false_claim_about_k29_is_shrunk():
    outcome = k29.duel(players.Forecaster, claims=[k29.Chain("Q <= 1/2", name="mine")], rounds=30)
    assert outcome.checks["mine"] == "violated"
    assert (outcome.details["illegal_rounds"], outcome.rounds) == (0, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "constant"}, "kernel cannot be given too"),
        ({"rule": "original"}, "rule cannot be given too"),
        ({"target": "mean"}, "target"),
        ({"rule": "any"}, "a variant has none"),
        ({"decisions": [0.5]}, "forecasts without decisions"),
        ({"trace": "unwritten", "rule": "any", "claims": [k29.Chain("n > 0")]}, "no claims"),
        ({"variant": "discount"}, "must be a k29.Variant"),
        ({"variant": HALF_DIAGONAL, "within": 0.1}, "continuous S"),
    ],
)
def test_audit_variant_with_conflicting_option_raises_input_error(options, message):
    with pytest.raises(k29.InputError, match=message):
        k29.audit([1], [0], [0.5], **{"variant": DISCOUNTED, **options})


@pytest.mark.parametrize(
    ("player", "variant"),
    [
        (DiscountedForecaster, DISCOUNTED),
        (HalfDiagonalForecaster, HALF_DIAGONAL),
        (players.Forecaster, DISCOUNTED),
        (players.Forecaster, k29.Variant(sceptic="total/(1 + Q) + 1/2 - p", discount="1/2")),
        (players.Forecaster, k29.Variant(rule="original", discount="1/2")),
        (players.SquarePredictor, k29.Variant(loss="square", discount="1/2")),
    ],
)
def test_duel_variant_trace_verifies_with_same_verdict(player, variant, tmp_path):
    outcome = k29.duel(player, variant=variant, rounds=5, trace=(path := tmp_path / "game"))
    for direct in False, True:
        assert k29.verify(path, direct=direct).checks == outcome.checks | {"record": "holds"}


@pytest.mark.parametrize(
    ("player", "variant", "key", "other_value"),
    [
        (DiscountedForecaster, DISCOUNTED, "discount", "3/4"),
        (HalfDiagonalForecaster, HALF_DIAGONAL, "sceptic", "total + diag*(1/2 - p)"),
    ],
)
def test_audit_variant_trace_is_judged_by_its_header(player, variant, key, other_value, tmp_path):
    k29.audit(*record_game(player, 6), variant=variant, trace=(path := tmp_path / "game"))
    assert k29.verify(path) == "holds"
    with pytest.raises(k29.InputError):
        k29.verify(path, independent=True)
    with pytest.raises(
        k29.InputError, match=f"line 1: certify does not support the setting '{key}'"
    ):
        k29.certify(path)
    header, *lines = path.read_text().splitlines()
    assert json.loads(header)["version"] == 2
    path.write_text("\n".join([json.dumps(json.loads(header) | {key: other_value}), *lines]))
    assert k29.verify(path).checks["proposition-2"] == "violated"


def test_duel_python_sceptic_with_trace_raises_input_error(tmp_path):
    variant = k29.Variant(sceptic=k29.KernelSceptic)
    with pytest.raises(k29.InputError, match="Sceptic is Python code"):
        k29.duel(players.Forecaster, variant=variant, trace=tmp_path / "game")

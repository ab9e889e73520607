from fractions import Fraction as F

import pytest

import k29
from k29.arithmetic.enclosure import get_lower
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.proposition2 import StakeGainCheck, WinningLabel, compare_gain
from k29.games.kernel_game import create_kernel_game
from k29.games.label_spaces.randomized import RandomizedForecast
from k29.games.rounds import Round
from k29.games.state import GameState
from k29.games.targets import create_target
from k29.verification.kernel_config import ForecastConfig
from k29.verification.verifier import Verifier
from tests.support.strategies import Lambda
from tests.support.verifiers import audit_rounds


def verify_moves(*rounds, kernel="constant", **options):
    if "tolerance" in options:
        return audit_rounds([((), p, y) for p, y in rounds], kernel, 0, **options)
    judge = k29.ForecastJudge(kernel, **options)
    for p, y in rounds:
        judge.observe((), p, y)
    return judge


@pytest.mark.parametrize(("p", "winning"), [(F(1, 4), 1), (F(3, 4), 0)])
@pytest.mark.parametrize("y", [0, 1])
def test_safe_move_check_unsafe_move_is_violated_for_either_label(p, winning, y):
    finding = verify_moves((p, y)).findings["proposition-2"]
    assert (finding.verdict, finding.round, finding.figure) == (VIOLATED, 1, F(3, 16))
    assert finding.bound == F(1, 2**64)
    stake = F(1, 2) - p
    assert finding.witness.to_json() == {"p": str(p), "stake": (str(stake),) * 2, "y": winning}
    assert (
        str(finding.witness)
        == f"S = {float(stake)} at p = {float(p)}, so y = {winning} pays Sceptic"
    )


def test_safe_move_check_tolerance_follows_bits():
    p = F(1, 2) + F(1, 2**40)
    assert verify_moves((p, 1), bits=40).findings["proposition-2"].verdict is HOLDS
    assert verify_moves((p, 1), bits=41).findings["proposition-2"].verdict is VIOLATED


def test_safe_move_check_gain_equal_to_tolerance_holds():
    judge = verify_moves((F(1, 4), 1), tolerance=F(3, 16))
    assert (judge.verdict, judge.state.allowance) == (HOLDS, F(3, 8))


@pytest.mark.parametrize(("shift", "verdict"), [(300, HOLDS), (-300, VIOLATED), (0, UNDECIDED)])
def test_safe_move_check_raises_precision_before_undecided(shift, verdict):
    true_gain = k29.Sobolev()(0, 0, 4000).lo / 2
    tolerance = true_gain + (F(shift, 2 ** abs(shift)) if shift else 0)
    judge = verify_moves((0, 1), kernel="sobolev", tolerance=tolerance)
    finding = judge.findings["proposition-2"]
    assert finding.verdict is verdict
    assert finding.figure.precision == (448 if shift else 896)
    assert (get_lower(judge.state.allowance) > 0) == (verdict is HOLDS)


def test_illegal_gain_counts_in_slack_but_not_in_allowance():
    # S₁ = 1/2 − p, S₂ = 9/8 − p, S₃ = 1 − p.
    state = verify_moves((F(3, 8), 1), (F(1, 8), 0), (F(1, 2), 1), tolerance=F(1, 4)).state
    assert state.allowance == 2 * (F(5, 64) + F(1, 4))
    assert state.latest_values.slack == F(5, 64) + F(7, 8) + F(1, 4)


def test_stake_gain_check_accepts_any_gambling_rounds():
    def check(stake, bits=32):
        players = Lambda(lambda x: F(1, 2)), Lambda(lambda x, p: stake)
        return k29.check_proposition_2(k29.gambling_protocol(k29.Recorded([0, 0]), *players), bits)

    assert check(F(1, 2**31)).verdict is HOLDS
    assert check(F(1, 2**31), bits=33).verdict is VIOLATED
    assert check(k29.Enclosure.between(0, 1)).verdict is UNDECIDED
    assert str(check(3)) == (
        "proposition-2 violated; gain 1.5 > 2.32831e-10; first in round 1; "
        "witness: S = 3 at p = 0.5, so y = 1 pays Sceptic; total slack 3"
    )


def test_safe_move_check_defaults_set_tolerance_and_witness_digits():
    players = Lambda(lambda x: F(1, 2)), Lambda(lambda x, p: k29.Enclosure.between("1/3", "2/3"))
    finding = k29.check_proposition_2(k29.gambling_protocol(k29.Recorded([0]), *players))
    assert finding.bound == F(1, 2**64)
    assert finding.witness.to_json()["stake"] == ("0." + "3" * 20, "0." + "6" * 19 + "7")


def test_slack_sums_illegal_gains():
    # S₁ = 1/2 − p, S₂ = 3/2 − p.
    assert verify_moves((0, 1), (0, 1)).state.latest_values.slack == 2


def test_winning_label_scalar_has_six_digit_stake_and_17_digit_forecast():
    witness = WinningLabel(F(1, 3), F(1, 7), F(1, 4))
    assert str(witness) == f"S = 0.142857 at p = 0.{'3' * 17}, so y = 0.25 pays Sceptic"
    assert witness.to_json()["y"] == "1/4"


def test_winning_label_vector_has_one_20_digit_stake_per_component():
    witness = WinningLabel((F(1, 4), F(3, 4)), (k29.Enclosure.between("1/3", "2/3"), F(2)), 1)
    assert str(witness) == "S = (0.5, 2) at p = (0.25, 0.75), so y = 1 pays Sceptic"
    stakes = [("0." + "3" * 20, "0." + "6" * 19 + "7"), ("2", "2")]
    assert witness.to_json() == {"p": ["1/4", "3/4"], "stake": stakes, "y": 1}


def test_safe_move_check_classes_witness_has_every_component():
    witness = verify_target([Round((), (F(1, 4), F(3, 4)), 0)], classes=2).witness
    assert (witness.p, len(witness.stake), witness.y) == ((F(1, 4), F(3, 4)), 2, 0)


def test_safe_move_check_randomized_witness_has_every_point():
    points = F(1, 8), F(1, 4)
    move = RandomizedForecast(points[0], tuple((p, F(1, 2)) for p in points))
    witness = verify_target([Round((), move, 0)], randomized=True).witness
    assert (witness.p, witness.stake, witness.y) == (points, (F(3, 8), F(1, 4)), 1)


def verify_target(rounds, **options):
    target = create_target("classes" if "classes" in options else None, **options)
    config = ForecastConfig(game=create_kernel_game("constant", 0, target=target))
    verifier = Verifier(config)
    verifier.process_rounds(rounds)
    return verifier.findings["proposition-2"]


def test_compare_gain_witness_is_label_with_proved_payoff():
    """The payoff is in [−1, 3]/10 for the label 1, and in [−27, 9]/10 for the label 0."""
    values = verify_moves((F(9, 10), 1)).state.latest_values
    stake_value = values.stake_values[0]._replace(stake=[k29.Enclosure.between(-1, 3)])
    comparison = compare_gain(values._replace(stake_values=[stake_value]), F(0))
    assert comparison.create_witness().y == 1


def test_safe_move_check_infinite_exposure_is_violated_in_one_round_only():
    judge, comparisons = k29.DecisionJudge(loss="log"), []
    for _ in range(3):
        judge.observe(0, 1, 1, 1)
        comparisons.append(judge.trackers["proposition-2"].latest)
    assert (comparisons[0].verdict, comparisons[1:]) == (VIOLATED, [None, None])
    assert judge.findings["proposition-2"].note.startswith("γ has an infinite exposure")


def test_stake_gain_check_reads_latest_round_at_one_precision():
    check = StakeGainCheck(state := GameState(64), 32)
    for stake in 2, 8:
        state.add_round(Round((), (F(1, 2), F(stake)), 0))
        check.start_round()
    comparison = check.evaluate(64)
    assert (comparison.value, comparison.is_final, check.get_note()) == (4, True, "total slack 5")

from fractions import Fraction
from types import SimpleNamespace

import pytest

import k29
from k29.arithmetic.verdicts import HOLDS, VIOLATED
from k29.claims.solvency import InsolvencyWitness, SolvencyCheck, get_exact_stake
from k29.games.gamble_state import GambleState
from k29.players import gambler, laws
from tests.support.gambling import play_segments
from tests.support.verifiers import BetRunner

TINY = Fraction(1, 10**100)


def create_runner():
    return BetRunner(SolvencyCheck, GambleState())


@pytest.mark.parametrize(("max_stake", "losing_label"), [(Fraction(4), 0), (Fraction(-4, 3), 1)])
def test_solvency_check_excessive_stake_is_violated_for_either_label(max_stake, losing_label):
    assert create_runner().process_bet(Fraction(1, 4), max_stake, losing_label) is HOLDS
    solvency = create_runner()
    assert (
        solvency.process_bet(Fraction(1, 4), max_stake * (1 + TINY), 1 - losing_label) is VIOLATED
    )
    assert solvency.state.capital > 1
    assert solvency.get_finding().witness.to_json()["y"] == losing_label


def test_solvency_check_rounding_without_reserve_is_violated(monkeypatch):
    def collect_verdicts():
        law, solvency = k29.ProportionalLaw(lambda p, x, past: 1), create_runner()
        rounds = play_segments(law, [("zero", Fraction(2, 3), 80)])
        return {solvency.process_bet(p, stake, y) for _, _, p, stake, y, _ in rounds}

    assert collect_verdicts() == {HOLDS}
    for module in gambler, laws:
        monkeypatch.setattr(module, "RESERVE", Fraction(1, 2**200))
    assert VIOLATED in collect_verdicts()


def test_gamble_state_capital_beyond_size_limit_raises():
    with pytest.raises(k29.IllegalMove, match="round the stakes"):
        create_runner().process_bet(Fraction(1, 2), Fraction(1, 3**30000), 1)


@pytest.mark.parametrize(("stake", "losing_label"), [(Fraction(1, 2), 0), (Fraction(-1, 2), 1)])
def test_solvency_check_zero_capital_rejects_any_risk(stake, losing_label):
    solvency, half = create_runner(), Fraction(1, 2)
    assert solvency.process_bet(half, Fraction(2), 0) is HOLDS
    assert solvency.process_bet(half, stake, 0) is VIOLATED
    assert solvency.get_finding().witness.y == losing_label


def test_insolvency_witness_long_stake_has_20_digits():
    witness = InsolvencyWitness(Fraction(1, 2), Fraction(1, 3) + Fraction(1, 2**20000))
    assert witness.to_json()["stake"] == ("0." + "3" * 20, "0." + "3" * 19 + "4")


def test_gamble_state_capital_at_size_limit_is_accepted():
    assert create_runner().process_bet(Fraction(0), Fraction(1, 2**32767), 1) is HOLDS


def test_get_exact_stake_enclosure_raises():
    round = SimpleNamespace(n=3, stake=k29.sqrt(2))
    with pytest.raises(k29.IllegalMove, match=r"Sceptic's move in round 3 .* must be exact"):
        get_exact_stake(round)

from fractions import Fraction as F

import pytest

import k29
from k29.api.laws import LawsConfig
from k29.claims.laws import LawStakes, merge_stakes
from k29.games.rounds import Round
from k29.verification.verifier import Verifier

WEIGHTS = {"lucky": F(3, 4), "reckless": F(1, 4)}


def test_law_capital_check_debt_raises_other_bound_by_weighted_size():
    judge = Verifier(LawsConfig(weights=WEIGHTS, bits=64))
    judge.process_round(Round((), merge_stakes(F(1, 2), [F(1), F(-3)], WEIGHTS), 1))
    assert judge.state.capitals == {"lucky": F(3, 2), "reckless": F(-1, 2)}
    assert judge.findings["lucky"].bound == (1 + F(1, 2**64) + F(1, 8)) / F(3, 4)


def test_merge_stakes_missing_stake_raises():
    with pytest.raises(ValueError, match="longer"):
        merge_stakes(F(1, 2), [F(1)], WEIGHTS)


def verify_stakes(*rounds):
    """The verifier after rounds of the laws' stakes against p = 1/2 and y = 1."""
    verifier = Verifier(LawsConfig(weights=WEIGHTS, bits=64))
    for stakes in rounds:
        verifier.process_round(Round((), LawStakes(F(1, 2), F(0), stakes), 1))
    return verifier


def test_law_capital_check_own_debt_leaves_bound_and_is_noted():
    verifier = verify_stakes([F(0), F(-2)], [F(0), F(-1)], [F(0), F(-1)])
    comparison = verifier.trackers["reckless"].latest
    assert (comparison.bound, comparison.is_final) == (4 + 12 * F(1, 2**64), True)
    notes = [verifier.findings[name].note for name in WEIGHTS]
    assert notes == ["", "negative in round 2; its debt raises the others' bounds"]


def test_law_capital_check_capital_of_unknown_sign_widens_other_bound():
    bound = verify_stakes([F(0), k29.Enclosure.between(-4, 0)]).findings["lucky"].bound
    assert (F(3, 2) in bound, F(5, 4) in bound, F(7, 4) in bound) == (True, False, False)


def test_laws_state_missing_stake_raises():
    with pytest.raises(ValueError, match="shorter"):
        verify_stakes([F(0)])

import random
from fractions import Fraction

from hypothesis import given

import k29
from k29.arithmetic.verdicts import HOLDS, VIOLATED
from k29.claims.lagged import BiasCheck
from k29.games.gamble_state import update_bias
from k29.games.state import GameState
from k29.players import lagged
from tests.support.gambling import create_adaptive_reality, segments


def play_against(reality):
    sceptic = k29.Gambler(k29.StrongLaw())
    return k29.gambling_protocol(reality, k29.LaggedForecaster(), sceptic)


@given(segments)
def test_check_bias_lagged_forecaster_meets_bound_with_equality(segments):
    finding = k29.check_bias(play_against(create_adaptive_reality(segments)))
    assert (finding.verdict, finding.figure) == (HOLDS, Fraction(1, 2))


def test_check_bias_half_correction_is_violated(monkeypatch):
    monkeypatch.setattr(lagged, "compute_lagged_forecast", lambda bias: (1 + bias) / 2)
    finding = k29.check_bias(play_against(k29.Recorded([0, 0, 0])))
    assert (finding.verdict, finding.round, finding.figure) == (VIOLATED, 2, Fraction(3, 4))


def test_check_bias_true_probabilities_exceed_small_bounds():
    rng = random.Random(0)
    rounds = [k29.Move((), Fraction(1, 2), rng.getrandbits(1)) for _ in range(1000)]
    assert k29.check_bias(rounds).verdict is VIOLATED
    assert k29.check_bias(rounds, 5).verdict is VIOLATED
    assert k29.check_bias(rounds, 100).verdict is HOLDS


def test_update_bias_many_denominators_is_enclosed():
    forecasts, bias = [Fraction(1, n) for n in range(10**9, 10**9 + 300)], Fraction(0)
    for p in forecasts:
        bias = update_bias(bias, p, 0)
    assert isinstance(bias, k29.Enclosure)
    assert -sum(forecasts) in bias


def test_check_bias_no_rounds_is_undecided():
    assert k29.check_bias(iter([])) == "undecided"
    assert not k29.check_bias([k29.Move((), Fraction(1, 2), 1)]).note


def test_bias_check_is_not_retried_at_higher_precision():
    assert BiasCheck(GameState(64), Fraction(1)).evaluate(64).is_final

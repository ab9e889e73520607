from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given, settings, strategies as st

from k29 import AggregatingAlgorithm, KrichevskyTrofimov, WeakAggregatingAlgorithm
from k29.api.direct import AggregatingJudge, WeakAggregatingJudge
from k29.arithmetic.verdicts import HOLDS
from k29.errors import InputError
from k29.experts.pool import Countable, ExpertPool
from k29.games.decision import decision_protocol
from tests.support.arb import contains, to_arb
from tests.support.experts import (
    draw_weighted_classes,
    play_labels,
    realities,
)


def compute_aggregating_move(weights, losses, advice, n):
    """The substitution function, from the generalised prediction g."""
    masses = [to_arb(w) * to_arb(-2 * loss).exp() for w, loss in zip(weights, losses, strict=True)]

    def g(y):
        terms = (m * to_arb(-2 * (y - a) ** 2).exp() for m, a in zip(masses, advice, strict=True))
        return -(sum(terms) / sum(masses)).log() / 2

    return (1 + g(0) - g(1)) / 2


def create_weak_aggregating_move(rate):
    def move(weights, losses, advice, n):
        eta, pairs = to_arb(rate) / arb(n).sqrt(), zip(weights, losses, strict=True)
        masses = [to_arb(w) * (-eta * to_arb(loss)).exp() for w, loss in pairs]
        return sum(m * to_arb(a) for m, a in zip(masses, advice, strict=True)) / sum(masses)

    return move


def assert_game_matches(predictor, judge, reality, weighted_class, definition):
    pool, losses, cost = ExpertPool(*weighted_class), [0] * len(weighted_class[0]), arb(0)
    power = 2 if judge.state.loss == "square" else 1
    for n, x, gamma, y, *_ in decision_protocol(reality, predictor, judge.state.loss):
        advice = pool.get_advice(x)
        pool.observe(x, y)
        ideal = definition(pool.weights, losses, advice, n)
        losses = [loss + abs(y - a) ** power for loss, a in zip(losses, advice, strict=True)]
        cost += power * abs(ideal - to_arb(gamma))
        judge.observe(x, gamma, y)
        assert contains(predictor.ideal, ideal)
        assert not cost > to_arb(predictor.slack)
        assert predictor.slack <= Fraction(n, 2**predictor.bits)
    assert judge.verdict is HOLDS


@settings(max_examples=25)
@given(draw_weighted_classes(), realities(), st.sampled_from([32, 64]))
def test_aggregating_algorithm_adaptive_reality_matches_definition(weighted_class, reality, bits):
    players = AggregatingAlgorithm(*weighted_class, bits), AggregatingJudge(*weighted_class, bits)
    assert_game_matches(*players, reality, weighted_class, compute_aggregating_move)


@settings(max_examples=25)
@given(draw_weighted_classes(), realities(), st.sampled_from(["1/10", 2, 9]))
def test_weak_aggregating_algorithm_adaptive_reality_matches_definition(
    weighted_class, reality, rate
):
    players = (
        WeakAggregatingAlgorithm(*weighted_class, rate=rate),
        WeakAggregatingJudge(*weighted_class, rate=rate),
    )
    assert_game_matches(*players, reality, weighted_class, create_weak_aggregating_move(rate))


def test_weak_aggregating_algorithm_huge_rate_follows_leader():
    rounds = play_labels(WeakAggregatingAlgorithm([0, 1], rate=10**9), [1, 1, 0, 1], "absolute")
    assert [round.gamma for round in rounds] == [Fraction(1, 2), 1, 1, 1]


def test_aggregating_algorithms_invalid_settings_raise():
    with pytest.raises(InputError, match="rate must be positive"):
        WeakAggregatingAlgorithm([0, 1], rate=0)
    with pytest.raises(InputError, match="only BayesMixture"):
        AggregatingAlgorithm(Countable(KrichevskyTrofimov))

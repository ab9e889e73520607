from fractions import Fraction
from itertools import product
from math import inf, prod

import pytest
from hypothesis import given, settings, strategies as st

from k29 import BayesMixture, ByCase, ContextTree, KrichevskyTrofimov
from k29.api.direct import BayesJudge
from k29.arithmetic.verdicts import HOLDS
from k29.errors import IllegalMove, InputError
from k29.experts.pool import Countable, as_strategy
from k29.games.decision import decision_protocol
from k29.players.predictors import DefensivePredictor
from k29.players.realities import Contrarian, Recorded
from tests.support.experts import (
    HALF,
    compute_probability,
    draw_weighted_classes,
    play_labels,
    realities,
)


@given(draw_weighted_classes(), realities())
def test_bayes_mixture_finite_class_gives_weighted_mean_probability(weighted_class, reality):
    strategies, weights = weighted_class
    rounds = list(decision_protocol(reality, BayesMixture(*weighted_class), "log"))
    game = [round.y for round in rounds], [round.x for round in rounds]
    strategy_probabilities = [
        compute_probability(decision_protocol(Recorded(*game), as_strategy(s))) for s in strategies
    ]
    mean = sum(w * p for w, p in zip(weights, strategy_probabilities, strict=True)) / sum(weights)
    assert compute_probability(rounds) == mean
    assert BayesJudge(*weighted_class).check(rounds).verdict is HOLDS


@settings(max_examples=20)
@given(draw_weighted_classes(), realities(), st.sampled_from([32, 64]))
def test_bayes_mixture_rounded_costs_at_most_slack(weighted_class, reality, bits):
    rounded, ideal = BayesMixture(*weighted_class, bits), BayesMixture(*weighted_class)
    judge, cost = BayesJudge(*weighted_class, bits), 0
    for n, x, gamma, y, *_ in decision_protocol(reality, rounded, "log"):
        p = ideal.predict(x)
        ideal.observe(y)
        judge.observe(x, gamma, y)
        cost += max(p / gamma, (1 - p) / (1 - gamma)) - 1
        assert rounded.ideal <= 1
        assert p == rounded.ideal if isinstance(rounded.ideal, Fraction) else p in rounded.ideal
        assert cost <= rounded.slack <= Fraction(n, 2**bits)
    assert judge.verdict is HOLDS


def test_bayes_mixture_countable_encloses_infinite_sum():
    """Strategy k plays 2^−k and weighs 2^−(k+1), so n ones have the probability 1/(2 − 2^−n)."""
    geometric = Countable(lambda k: HALF**k, lambda k: HALF**k)
    mixture = BayesMixture(geometric)
    for n, _, gamma, *_ in decision_protocol(Recorded([1] * 10), mixture, "log"):
        truth = (2 - HALF ** (n - 1)) / (2 - HALF**n)
        assert truth in mixture.ideal
        assert abs(gamma - truth) < HALF**64
    assert 1 - HALF**11 in mixture.posterior[0]


@settings(max_examples=10)
@given(realities())
def test_bayes_mixture_countable_meets_bound_of_whole_class(reality):
    markov = Countable(KrichevskyTrofimov)
    mixture = BayesMixture(markov)
    rounds = list(decision_protocol(reality, mixture, "log"))
    assert BayesJudge(markov).check(rounds).verdict is HOLDS
    assert mixture.slack <= len(rounds) * HALF**64


def test_bayes_mixture_late_strategy_is_run_on_whole_history():
    labels = [0, 1, 1, 0, 1] * 40
    oracle = Countable(lambda k: (lambda x: x[0]) if k == 12 else HALF)
    mixture = BayesMixture(oracle)
    assert len(mixture.pool.members) < 12
    rounds = list(decision_protocol(Recorded(labels, labels), mixture, "log"))
    assert compute_probability(rounds) > HALF**145
    assert mixture.posterior[12] > Fraction(99, 100)
    assert BayesJudge(oracle).check(rounds).verdict is HOLDS


def test_bayes_mixture_tail_beyond_limit_adds_to_slack():
    mixture = BayesMixture(Countable(KrichevskyTrofimov, lambda k: Fraction(1, k + 1), limit=3))
    mixture.predict()
    assert mixture.ideal.hi - mixture.ideal.lo >= Fraction(1, 4)
    assert mixture.slack >= Fraction(1, 4)


@pytest.mark.parametrize("bits", [None, 64])
def test_bayes_mixture_all_losses_infinite_plays_half(bits):
    rounds = play_labels(BayesMixture([0, 1], bits=bits), [1, 0, 1])
    assert rounds[-1].gamma == HALF
    assert rounds[-1].loss is inf if bits is None else rounds[-1].loss < 50
    assert BayesJudge([0, 1], bits=bits).check(rounds).verdict is HOLDS


def test_bayes_mixture_defensive_predictor_as_strategy_holds():
    strategies = [DefensivePredictor("log"), HALF]
    rounds = decision_protocol(Contrarian([0, 1, HALF] * 2), BayesMixture(strategies), "log")
    assert BayesJudge(strategies).check(rounds).verdict is HOLDS


def test_context_tree_known_sequence_gives_known_probability():
    assert compute_probability(play_labels(ContextTree(3, past="110"), "0100110")) == Fraction(
        7, 2048
    )


def iterate_trees(depth, context=()):
    """Each context tree as its prior weight and its leaves."""
    yield (HALF if depth else 1), [context]
    if depth:
        for (v, a), (w, b) in product(*(iterate_trees(depth - 1, (*context, y)) for y in (0, 1))):
            yield v * w / 2, a + b


@settings(max_examples=10)
@given(st.lists(st.integers(0, 1), min_size=4, max_size=16))
def test_context_tree_depth_3_equals_mixture_of_26_trees(sequence):
    def compute_leaf_probability(context):
        rounds = range(3, len(sequence))
        seen = [sequence[i] for i in rounds if tuple(sequence[:i][::-1][: len(context)]) == context]
        return compute_probability(play_labels(KrichevskyTrofimov(), seen, "absolute"))

    mixture = sum(
        weight * prod(map(compute_leaf_probability, leaves)) for weight, leaves in iterate_trees(3)
    )
    assert compute_probability(play_labels(ContextTree(3, sequence[:3]), sequence[3:])) == mixture


def test_krichevsky_trofimov_distinct_contexts_have_separate_counts():
    assert [r.gamma * 12 for r in play_labels(KrichevskyTrofimov(1), "10101")] == [6, 6, 9, 3, 10]
    by_case = ByCase(lambda x: x[0] > 0, KrichevskyTrofimov)
    rounds = decision_protocol(Recorded("1010", [1, 0, 2, 0]), by_case)
    assert [round.gamma * 4 for round in rounds] == [2, 2, 3, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([],), "from 1 to"),
        (("01",), "must be a sequence"),
        (([2],), "a strategy is a Predictor"),
        (([KrichevskyTrofimov],), "not a class"),
        (([0, 1], [1]), "expected 2 weights"),
        (([0, 1], [1, 0]), "must be positive"),
        (([0] * 10, [0.1] * 10), "give decimals as text"),
        ((Countable(KrichevskyTrofimov), [1]), "tail defines them"),
        (([0], None, 8), "bits"),
    ],
)
def test_bayes_mixture_invalid_class_raises(arguments, cause):
    with pytest.raises(InputError, match=cause):
        BayesMixture(*arguments)


@pytest.mark.parametrize("tail", [lambda k: 1, lambda k: 2 * HALF**k, lambda k: 1 - k])
def test_countable_invalid_tail_raises(tail):
    with pytest.raises(InputError, match="tail"):
        Countable(KrichevskyTrofimov, tail)


def test_bayes_mixture_illegal_move_names_player():
    with pytest.raises(IllegalMove, match="Strategy 1's move in round 1"):
        BayesMixture([0, lambda x: 2]).predict()
    with pytest.raises(IllegalMove, match="the label came before the object"):
        BayesMixture([0]).observe(1)

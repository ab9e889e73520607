"""The judges of the direct approach: their ties, and the faults that they must catch."""

from fractions import Fraction
from math import inf
from types import SimpleNamespace

import pytest
from flint import arb

from k29 import (
    AggregatingAlgorithm,
    BayesMixture,
    KrichevskyTrofimov,
    LevinPredictor,
    WeakAggregatingAlgorithm,
)
from k29.api.direct import AggregatingJudge, BayesJudge, LevinJudge, WeakAggregatingJudge
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.machine import levin_semimeasure
from k29.claims.regret import ExpertWitness
from k29.errors import IllegalMove, InputError
from k29.experts.machine import ProgramSet
from k29.experts.pool import Countable, as_strategy
from k29.games.decision import DecisionRound, decision_protocol
from k29.players.realities import Contrarian
from tests.support.arb import bounds, contains, to_arb
from tests.support.experts import (
    HALF,
    play_labels,
)

TINY = HALF**200


def judge_moves(judge, *moves):
    for gamma, y in moves:
        judge.observe((), gamma, y)
    return judge.verdict


def test_judges_exact_tie_holds():
    third, alone = Fraction(1, 3), [KrichevskyTrofimov(1)]
    assert judge_moves(BayesJudge([0, 1], [2 * third, third]), (third, 1), (1, 1)) is HOLDS
    assert judge_moves(LevinJudge(9), (levin_semimeasure("1", 9), 1)) is HOLDS
    assert judge_moves(WeakAggregatingJudge([0], bits=None, rate="4/3"), (third, 0)) is HOLDS
    for judge, player in (BayesJudge, BayesMixture), (AggregatingJudge, AggregatingAlgorithm):
        assert judge(alone, bits=None).check(play_labels(player(alone), "0110101")).verdict is HOLDS


def test_judges_just_beyond_tie_is_violated():
    third = Fraction(1, 3)
    assert judge_moves(BayesJudge([0, 1], [2 * third, third]), (third - TINY, 1)) is VIOLATED
    assert judge_moves(LevinJudge(9), (levin_semimeasure("1", 9) - TINY, 1)) is VIOLATED
    assert judge_moves(AggregatingJudge([0], bits=None), (TINY, 0)) is VIOLATED
    assert (
        judge_moves(WeakAggregatingJudge([0], bits=None, rate="4/3"), (third + TINY, 0)) is VIOLATED
    )


@pytest.mark.parametrize(("offset", "expected"), [(-TINY, HOLDS), (TINY, VIOLATED)])
def test_judges_beside_irrational_bound_are_decided(offset, expected):
    """Each Predictor lands beside the bound against strategy 1, whose weight is 1/3."""
    weights, length = ["1/2", "1/3"], arb(3).log()
    gamma = bounds((length / 2 + arb(2) ** -64).sqrt())[0] + offset
    assert judge_moves(AggregatingJudge([1, 0], weights), (gamma, 0)) is expected
    gamma = bounds((length / 3 + arb(3) / 4) * arb(2).sqrt() + arb(2) ** -63)[0] - 1 + offset
    judge = WeakAggregatingJudge([1, 0], weights, rate=3)
    assert judge_moves(judge, (1, 0), (gamma, 0)) is expected


def test_bayes_judge_rounding_beyond_allowance_is_violated():
    short = HALF / (1 + HALF**32)
    assert judge_moves(BayesJudge([HALF], bits=32), (short, 1), (short, 1)) is HOLDS
    assert judge_moves(BayesJudge([HALF], bits=32), (short, 1), (short - TINY, 1)) is VIOLATED
    assert judge_moves(BayesJudge([HALF]), (short, 1)) is VIOLATED


@pytest.mark.parametrize(
    ("player", "judge"),
    [
        (BayesMixture, BayesJudge),
        (AggregatingAlgorithm, AggregatingJudge),
        (WeakAggregatingAlgorithm, WeakAggregatingJudge),
    ],
)
def test_judges_player_with_flipped_labels_is_violated(monkeypatch, player, judge):
    update, strategies = player.update_weights, ["1/4", "3/4"]
    monkeypatch.setattr(
        player, "update_weights", lambda self, advice, y: update(self, advice, 1 - y)
    )
    finding = judge(strategies).check(play_labels(player(strategies), "1" * 20))
    assert (finding.verdict, finding.witness) == (VIOLATED, ExpertWitness(1))
    assert finding.figure > finding.bound


def test_weak_aggregating_judge_follow_the_leader_is_violated():
    rounds = decision_protocol(Contrarian([()] * 40), WeakAggregatingAlgorithm([0, 1], rate=1000))
    assert WeakAggregatingJudge([0, 1]).check(rounds).verdict is VIOLATED


def test_bayes_judge_infinite_loss_is_violated_only_against_finite_loss():
    assert judge_moves(BayesJudge([0]), (0, 1), (HALF, 1)) is HOLDS
    for strategies in [0, HALF], Countable(lambda k: HALF if k == 1 else 0):
        finding = BayesJudge(strategies).check(play_labels(as_strategy(0), "01"))
        assert (finding.verdict, finding.round, finding.figure) == (VIOLATED, 2, inf)
        assert finding.witness.to_json() == {"strategy": 1}


def test_bayes_judge_truncated_countable_mixture_is_violated():
    def create_strategy(k):
        return 1 if k == 5 else HALF

    rounds = play_labels(BayesMixture(Countable(create_strategy, limit=5)), "1" * 30)
    finding = BayesJudge(Countable(create_strategy)).check(rounds)
    assert (finding.verdict, finding.round, finding.witness) == (VIOLATED, 26, ExpertWitness(5))
    unfinished = BayesJudge(Countable(create_strategy, limit=5)).check(rounds)
    assert (unfinished.verdict, unfinished.round) == (UNDECIDED, 26)


def test_judge_strategy_error_is_undecided():
    judge = AggregatingJudge([lambda x: x[0]])
    judge.observe(HALF, HALF, 1)
    with pytest.raises(IllegalMove, match="Strategy 0"):
        judge.observe(2, HALF, 1)
    assert judge.verdict is UNDECIDED


def test_levin_judge_shorter_programs_are_violated():
    finding = LevinJudge(12).check(play_labels(LevinPredictor(6), "011" * 10))
    assert finding.verdict is VIOLATED
    assert all(len(program) <= 12 for program in finding.witness.to_json()["programs"])


def test_semimeasure_check_duplicated_programs_are_violated(monkeypatch):
    search = ProgramSet._find_continuations
    monkeypatch.setattr(
        ProgramSet, "_find_continuations", lambda self: [2 * m for m in search(self)]
    )
    judge = LevinJudge(8)
    judge.observe((), HALF, 1)
    assert judge.findings["semimeasure"].verdict is judge.verdict is VIOLATED


def test_bayes_judge_probability_below_float_range_holds():
    strategies = [0, 1 - HALF**3000]
    rounds = play_labels(BayesMixture(strategies), "0" * 10 + "1")
    assert 20_000 < rounds[-1].loss < 21_000
    assert BayesJudge(strategies).check(rounds).verdict is HOLDS


def test_bayes_judge_finding_shows_closest_regret_and_bound():
    judge = BayesJudge(["1/4", "3/4"], bits=32)
    assert judge_moves(judge, (HALF, 1), (Fraction(9, 10), 1)) is HOLDS
    finding = judge.findings["bayes"]
    assert finding.round == 1
    assert contains(finding.figure, to_arb("3/2").log())
    assert judge_moves(judge, (Fraction(1, 10), 1)) is VIOLATED
    finding = judge.findings["bayes"]
    assert contains(finding.figure, to_arb("75/8").log())
    assert contains(finding.bound, arb(2).log() + 3 * to_arb(1 + HALF**32).log())


def test_judges_default_settings_state_bound_in_note():
    judges = BayesJudge([0]), BayesJudge(Countable(lambda k: 0)), WeakAggregatingJudge([0])
    assert [judge.check([DecisionRound(1, (), 0, 0, 0, None)]).note for judge in judges] == [
        "the bound is ln(1/wₖ)",
        "the bound is ln(1/wₖ), plus 2^−64 a round for rounding",
        "the bound is (0.5·ln(1/wₖ) + 0.5)·√n, plus 2^−64 a round for rounding",
    ]


def test_levin_judge_finding_shows_loss_and_shortest_program():
    judge = LevinJudge(8)
    assert judge_moves(judge, (HALF, 1)) is HOLDS
    assert contains(judge.findings["levin"].figure, arb(2).log())
    assert judge_moves(judge, (0, 1)) is VIOLATED
    finding = judge.findings["levin"]
    assert finding.figure == inf
    assert str(finding.witness).endswith("the shortest 0101")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((HALF,), "functions of k"),
        ((abs, HALF), "functions of k"),
        ((abs, lambda k: HALF**k, 0), "from 1 to 1000000, not 0"),
        ((abs, lambda k: HALF ** max(k, 1)), r"tail\(0\) = 1/2 and tail\(1\) = 1/2"),
    ],
)
def test_countable_invalid_arguments_raise(arguments, message):
    with pytest.raises(InputError, match=message):
        Countable(*arguments)


def test_pool_too_many_strategies_raises(monkeypatch):
    assert Countable(abs).limit == 1000
    monkeypatch.setattr("k29.experts.pool.MAX_STRATEGIES", 3)
    assert len(AggregatingJudge([0] * 3).state.weights) == 3
    with pytest.raises(InputError, match="from 1 to 3 items"):
        AggregatingJudge([0] * 4)


def test_bayes_judge_late_strategy_error_names_its_round():
    with pytest.raises(IllegalMove, match="Strategy 0's move in round 1"):
        BayesJudge(Countable(lambda k: lambda x: 2)).observe((), HALF, 1)


def test_as_strategy_object_without_observe_raises():
    with pytest.raises(InputError, match="a strategy is a Predictor"):
        as_strategy(SimpleNamespace(predict=abs))


def test_expert_witness_without_name_has_index():
    assert (str(ExpertWitness(2)), ExpertWitness(2).to_json()) == ("strategy 2", {"strategy": 2})


def test_bayes_judge_exact_arithmetic_is_used_only_for_tied_experts(monkeypatch):
    judge, tied_indices = BayesJudge(["1/4", "1", "1/2"]), []
    check = judge.trackers["bayes"].check
    monkeypatch.setattr(check, "resolve_tie", lambda k, each: tied_indices.append(k) or each)
    judge.observe((), Fraction(1, 3), 1)
    assert set(tied_indices) == {1}


def test_bayes_judge_countable_class_stops_growing_at_first_violation():
    judge = BayesJudge(Countable(lambda k: 1))
    assert judge_moves(judge, (TINY, 1), (TINY, 1)) is VIOLATED
    assert len(judge.state.weights) == 1


def test_bayes_judge_countable_class_is_not_extended_after_violation_has_ended():
    """Strategy 0 refutes the bound in round 1, and has an infinite loss from round 2 on."""
    judge = BayesJudge(Countable(lambda k: 1))
    assert judge_moves(judge, (TINY, 1), (TINY, 0)) is VIOLATED
    assert len(judge.state.weights) == 1


@pytest.mark.parametrize("labels", ["00", "01", "10", "11"])
def test_levin_judge_masses_are_those_of_the_semimeasure(labels):
    judge = LevinJudge(8)
    judge_moves(judge, *((HALF, y) for y in labels))
    masses = [levin_semimeasure(labels[0] + suffix, 8) for suffix in ("", "0", "1")]
    assert judge.trackers["semimeasure"].latest[1:3] == (masses[1] + masses[2], masses[0])
    assert judge.state.mass == masses[1 + int(labels[1])]


def test_levin_judge_note_names_first_round_without_programs():
    judge = LevinJudge(4)
    judge_moves(judge, (HALF, 0), (HALF, 1))
    assert judge.findings["levin"].note == "the bound is −ln M(s)"
    judge_moves(judge, (HALF, 0), (HALF, 1))
    assert "infinite from round 3, when no program is left" in judge.findings["levin"].note

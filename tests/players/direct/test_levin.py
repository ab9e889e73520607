from fractions import Fraction
from math import inf

from hypothesis import given, settings, strategies as st

from k29 import LevinPredictor
from k29.api.direct import LevinJudge
from k29.arithmetic.verdicts import HOLDS
from k29.claims.machine import assemble, levin_semimeasure
from k29.games.decision import decision_protocol
from tests.support.experts import (
    compute_probability,
    play_labels,
    realities,
)


@settings(max_examples=20)
@given(realities(), st.integers(0, 11), st.integers(1, 20))
def test_levin_predictor_adaptive_reality_meets_both_inequalities(reality, length, steps):
    judge = LevinJudge(length, steps)
    judge.check(decision_protocol(reality, LevinPredictor(length, steps), "log"))
    assert {name: finding.verdict for name, finding in judge.findings.items()} == {
        "levin": HOLDS,
        "semimeasure": HOLDS,
    }


def test_levin_predictor_computable_sequence_costs_at_most_program_length():
    rounds = play_labels(LevinPredictor(12), "011" * 300)
    assert compute_probability(rounds) >= Fraction(1, 2 ** len(assemble("011]")))


def test_levin_predictor_semistrategy_is_semimeasure_ratio_below_1():
    predictor = LevinPredictor(10)
    play_labels(predictor, "01")
    ratios = tuple(levin_semimeasure(s, 10) / levin_semimeasure("01", 10) for s in ("010", "011"))
    assert predictor.semistrategy == ratios
    assert 0 < sum(ratios) < 1


def test_levin_predictor_no_program_left_plays_half():
    predictor = LevinPredictor(8)
    rounds = play_labels(predictor, "1" * 20 + "00")
    assert (rounds[-1].loss, rounds[-1].gamma) == (inf, Fraction(1, 2))
    assert predictor.semistrategy == (0, 0)
    finding = LevinJudge(8).check(rounds)
    assert finding.verdict is HOLDS
    assert "infinite from round 21" in finding.note

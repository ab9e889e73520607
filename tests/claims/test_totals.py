"""The running regret against a user's rule."""

from fractions import Fraction as F
from math import inf

import pytest

import k29
from k29.arithmetic.verdicts import HOLDS, UNDECIDED
from k29.claims.totals import RunningRegret
from k29.errors import Indeterminate, NotEvaluated


def create_regret(rule, loss="absolute"):
    judge = k29.DecisionJudge(loss=loss, lenient=True)
    return judge, RunningRegret(judge.state, rule)


def test_regret_is_own_loss_minus_loss_of_rule():
    judge, regret = create_regret("x")
    judge.observe("1/4", "1/3", 0)
    assert regret.get_value(64) == F(1, 12)
    judge.observe("1/2", "1/3", 1)
    assert regret.get_value(64) == F(1, 12) + F(1, 6)


def test_regret_rule_with_infinite_loss_stays_minus_infinity():
    judge, regret = create_regret("x", "log")
    for x in 0, "1/2":
        judge.observe(x, "1/2", 1)
        assert regret.get_value(64) == -inf


def test_regret_after_infinite_exposure_is_not_evaluated():
    judge, regret = create_regret("1/2", "log")
    judge.observe(0, 1, 1)
    with pytest.raises(NotEvaluated, match="infinite exposure"):
        regret.get_value(64)


def test_regret_rule_outside_range_in_later_round_raises():
    judge, regret = create_regret("2*x")
    judge.observe(0, 0, 0)
    regret.get_value(64)
    judge.observe(1, 0, 0)
    with pytest.raises(k29.InputError, match=r"round 2: .* is 2, which is outside"):
        regret.get_value(64)


def test_regret_unproved_range_leaves_later_rounds_unevaluated():
    judge, regret = create_regret("sin(pi*x)")
    for x, error in (1, Indeterminate), ("1/4", NotEvaluated):
        judge.observe(x, 0, 0)
        with pytest.raises(error, match=r"not proved to be in \[0, 1\]"):
            regret.get_value(64)


@pytest.mark.parametrize(("x", "expected"), [(1 - F(1, 2**200), HOLDS), (1, UNDECIDED)])
def test_regret_range_is_proved_at_the_verifiers_higher_precision(x, expected):
    judge = k29.DecisionJudge(lenient=True, claims=[k29.regret_against("sin(pi*x)/2")])
    judge.observe(x, "1/2", 0)
    judge.observe("1/4", "1/2", 1)
    assert judge.findings["regret-against-D"].verdict is expected

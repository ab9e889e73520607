from fractions import Fraction as F

import pytest
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.enclosure import get_lower, get_upper, is_at_most
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.games.losses import LOSSES
from k29.spaces.functions import Exposure
from k29.spaces.interpolants import Interpolants
from tests.support.strategies import realities

RULES = ["sqrt(x)", "sqrt(abs(x - 1/3))", "knots(0:0.1, 1/3:0.9)", "0.3", lambda x: 1 - k29.sqrt(x)]


@settings(max_examples=15)
@given(st.sampled_from(RULES), st.sampled_from(sorted(LOSSES)), realities(1))
def test_consistency_adaptive_reality_holds(rule, loss, reality):
    judge = k29.DecisionJudge(loss=loss, claims=[k29.consistency(rule)])
    for r in k29.decision_protocol(reality, k29.DefensivePredictor(loss=loss), loss):
        judge.observe(r.x, r.gamma, r.y, r.p)
        assert judge.findings["consistency"].verdict is HOLDS


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("rule", ["sqrt(x)", "0.3"])
def test_consistency_bound_more_rounds_decreases(rule, loss):
    a, b, c = (get_upper(k29.consistency_bound(rule, 30**k, loss=loss).bound) for k in (1, 2, 3))
    assert a > 2 * b > 4 * c


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("text", ["sqrt(x1)", "(1 + sqrt(abs(x1 - 1/3)))/2"])
def test_interpolant_extra_loss_is_within_error(text, name):
    loss, found = LOSSES[name], k29.consistency_bound(text, 1000, loss=name)
    assert found.norm**2 >= k29.norm_squared(found.exposure)
    for x in [F(k, 51) for k in range(1, 51)] + [F(1, 3**k) for k in range(2, 15)]:
        ours = Exposure.from_loss(loss).to_decision(found.exposure(x))
        for y in 0, 1:
            assert is_at_most(loss(y, ours) - loss(y, k29.Formula(text)({"x1": x})), found.error)


def test_consistency_rule_with_diagonal_kink_is_accepted():
    found = k29.consistency_bound("abs(x1 - x2)", 1000, dimension=2)
    for t in (F(k, 37) for k in range(38)):
        assert (1 - found.exposure((t, t))) / 2 <= found.error < F(1, 2)


def test_consistency_non_learning_predictor_is_violated():
    judge = k29.DecisionJudge(lenient=True, claims=[k29.consistency("sqrt(x)")])
    for n in range(150):
        judge.observe(n % 2, "1/2", n % 2)
    finding = judge.findings["consistency"]
    assert (finding.verdict, finding.figure) == (VIOLATED, F(1, 2))
    assert finding.witness.to_json() == {"formula": "sqrt(x1)"}


def test_consistency_invalid_argument_raises():
    with pytest.raises(k29.InputError, match=r"continuous near x1 = 0\.333333"):
        k29.consistency_bound("(1 + abs(x - 1/3)/(x - 1/3))/2", 10)
    with pytest.raises(k29.InputError, match="no norm is known"):
        k29.consistency_bound("x", 10, kernel="gaussian:1")


def create_started_check(rule, loss="absolute"):
    judge = k29.DecisionJudge(loss=loss, lenient=True, claims=[k29.consistency(rule)])
    return judge, judge.trackers["consistency"].check


def test_consistency_bound_equals_error_plus_regret_bound_of_best_interpolant():
    _, check = create_started_check("sqrt(x)")
    check.choose_level(10**4)
    bound = check.compute_bound(check.choose_level(100), 100, F(0), 112)
    least = min(get_lower(level.error + (level.norm + 1) / 10) for level in check._levels)
    assert least <= get_upper(bound) < least + F(1, 2**100)


@pytest.mark.parametrize(("loss", "slope"), [("absolute", 1), ("square", 2)])
def test_consistency_bound_error_equals_distance_times_lipschitz_constant(loss, slope):
    _, check = create_started_check("x^2", loss)
    assert (
        check._levels[0].error
        == slope * Interpolants(check._regret.rule, Exposure.LINEAR, 1).refine_interpolant().error
    )


def test_consistency_rule_with_infinite_loss_holds():
    judge, _ = create_started_check("x", "log")
    judge.observe(0, "1/2", 1)
    finding = judge.findings["consistency"]
    assert finding.verdict is HOLDS
    assert "at the end, mean regret -inf" in finding.note


@pytest.mark.parametrize("claim", [k29.consistency, k29.regret_against])
def test_consistency_rule_possibly_out_of_range_is_undecided(claim):
    judge = k29.DecisionJudge(lenient=True, claims=[claim("sin(pi*x)")])
    judge.observe(1, "1/2", 0)
    assert judge.verdict is UNDECIDED


def test_consistency_indeterminate_regret_is_undecided():
    judge, check = create_started_check("x")
    check._regret.get_value = lambda precision: 1 / k29.Enclosure.between(-1, 1)
    judge.observe(0, "1/2", 1)
    assert judge.findings["consistency"].verdict is UNDECIDED


def test_consistency_unsupported_game_error_names_cause(monkeypatch):
    with pytest.raises(k29.InputError, match="from 1 to 1000000000000, not 0"):
        k29.consistency_bound("x", 0)
    with pytest.raises(k29.InputError, match="for the interpolants of"):
        k29.consistency_bound("x", 10, kernel="gaussian:1")
    with pytest.raises(k29.InputError, match="for absolute, square, log and pinball loss"):
        k29.consistency_bound("x", 10, loss=type("Own", (type(LOSSES["square"]),), {})())
    monkeypatch.setattr("k29.claims.consistency._BASE_CELL_COUNT", 2)
    with pytest.raises(k29.InputError, match="continuous on the unit cube"):
        k29.consistency_bound("(1 + abs(x - 1/3)/(x - 1/3))/2", 10)

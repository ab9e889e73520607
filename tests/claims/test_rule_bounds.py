"""The bounds for one function or one continuous rule: their rounding, ties and budgets."""

from fractions import Fraction as F

import pytest

import k29
from k29.arithmetic.enclosure import get_upper, may_be_equal
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.consistency import ConsistencyCheck
from k29.games.decision_state import DecisionState
from k29.games.kernel_game import create_kernel_game
from k29.games.targets import create_target
from tests.support.assertions import get_ends


def create_check(rule, loss="absolute", **target_options):
    target = create_target(**target_options)
    game = create_kernel_game("sobolev", 1, target=target, loss=loss)
    return ConsistencyCheck(DecisionState(game), rule, "consistency")


def test_consistency_bound_constant_rule_is_regret_bound_rounded_up():
    """‖2D − 1‖ = 0 and C = 1, so the bound is 1/√n."""
    bound = k29.consistency_bound("1/2", 2).bound
    assert get_upper(k29.sqrt(F(1, 2), 1000)) < bound < F("0.70711")


@pytest.mark.parametrize(("loss", "level"), [("pinball", "0.9"), ("absolute", "0.5")])
def test_consistency_real_loss_error_is_that_of_a_slope_of_1(loss, level):
    check = create_check("x^2", loss, target="quantile", level=level, label_range=(0, 1))
    assert check._levels[0].error == create_check("x^2")._levels[0].error > 0


@pytest.mark.parametrize("n", [10, 30, 100, 300, 1000, 3000])
def test_consistency_refines_only_until_error_is_a_small_share_of_bound(n):
    check = create_check("x^2")
    check.choose_level(n)
    *_, coarser, finest = (
        float(level.error) * n**0.5 / float(get_upper(level.norm) + 1) for level in check._levels
    )
    assert finest < 1 / 12
    assert coarser > 1 / 20


def test_consistency_cell_limit_grows_with_rounds(monkeypatch):
    monkeypatch.setattr("k29.claims.consistency._BASE_CELL_COUNT", 2)
    knot_counts = [len(k29.consistency_bound("x^2", n).exposure.values) for n in (10**2, 10**4)]
    assert 2 < knot_counts[0] < knot_counts[1]


@pytest.mark.parametrize(
    ("gamma", "regret", "expected"),
    [
        (F(1, 2), k29.Enclosure.between(0, 9), HOLDS),
        (F(0), k29.Enclosure.between(0, 9), UNDECIDED),
        (F(1, 2), F(9), VIOLATED),
    ],
)
def test_consistency_certificate_decides_only_undecided_rounds(gamma, regret, expected):
    """The decision 0 is not optimal for the forecast 3/4, so it has no certificate."""
    judge = k29.DecisionJudge(lenient=True, claims=[k29.consistency("1/2")])
    judge.trackers["consistency"].check._regret.get_value = lambda precision: regret
    judge.observe(0, gamma, 0, F(1, 2) if gamma else F(3, 4))
    assert judge.findings["consistency"].verdict is expected


def test_consistency_note_after_unevaluated_round_has_only_the_rule():
    judge = k29.DecisionJudge(loss="log", lenient=True, claims=[k29.consistency("1/2")])
    judge.observe(0, 1, 1)
    assert judge.trackers["consistency"].check.get_note() == "D = 1/2"


def test_theorem_for_sampled_history_raises():
    with pytest.raises(k29.InputError, match="holds only in expectation"):
        k29.forecast([1], randomized=True, history="sampled", claims=[k29.theorem_for("1")])


@pytest.mark.parametrize("y", [0, 1])
def test_theorem_for_scalar_total_is_exact_absolute_value(y):
    judge = k29.ForecastJudge("constant", claims=[k29.theorem_for("1/3")])
    judge.observe((), F(1, 2), y)
    figure = judge.findings["theorem-for-f"].figure
    assert (type(figure), figure) == (F, F(1, 6))


def test_theorem_for_two_classes_compares_length_of_both_components():
    claims = [k29.theorem_for("1")]
    outcome = k29.forecast([0], kernel="constant", target="classes", classes=2, claims=claims)
    assert may_be_equal(outcome.findings["theorem-for-f"].figure, k29.sqrt(F(1, 2)))


def test_theorem_for_scalar_total_is_not_widened_by_a_square_root():
    judge = k29.ForecastJudge("constant", claims=[k29.theorem_for("exp(1)")])
    judge.observe((), F(1, 2), 1)
    figure = judge.trackers["theorem-for-f"].latest.value
    assert get_ends(figure) == get_ends(k29.exp(1, judge.state.precision) / 2)

from fractions import Fraction
from itertools import cycle

import pytest
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.martingales import TreePath, TreeState, VilleCheck
from tests.support.gambling import ConstantSceptic, probabilities


class FullStakeSceptic(ConstantSceptic):
    """On a fair coin he doubles his capital or loses it."""

    def __init__(self):
        super().__init__(2)

    def observe(self, y):
        self.amount *= 2 * y


def get_verdicts(tree):
    return {name: finding.verdict for name, finding in tree.findings.items()}


@settings(max_examples=15)
@given(
    st.lists(probabilities, min_size=15, max_size=15),
    st.sampled_from(["strong-law", "unbanked", "calibration"]),
)
def test_tree_any_measure_gives_martingale(nodes, sceptic):
    def get_true_probability(past):
        return nodes[int("".join(map(str, (1, *past))), 2) - 1]

    tree = k29.gamble_on_tree(get_true_probability, 4, sceptic=sceptic)
    assert get_verdicts(tree) == {"never-negative": HOLDS, "martingale": HOLDS, "ville": HOLDS}
    assert sum(path.probability for path in tree.paths) == tree.expected_capital() == 1


def test_ville_check_all_in_sceptic_is_tight():
    tree = k29.gamble_on_tree("1/2", 5, sceptic=FullStakeSceptic)
    assert [tree.chance_of_reaching(c) for c in (1, 2, 3, 32, 33)] == [1, 1 / 2, 1 / 4, 1 / 32, 0]
    assert (tree.findings["ville"].verdict, tree.findings["ville"].figure) == (HOLDS, 1)


def test_martingale_check_slightly_false_forecasts_is_violated():
    def get_true_probability(past):
        return Fraction(1, 2) + Fraction(past == (1, 1), 10**30)

    tree = k29.gamble_on_tree(get_true_probability, 4, sceptic=FullStakeSceptic, forecasts="1/2")
    assert get_verdicts(tree) == {
        "never-negative": HOLDS,
        "martingale": VIOLATED,
        "ville": VIOLATED,
    }
    assert "first in round 3; witness: after the labels 11" in str(tree.findings["martingale"])


def test_ville_check_negative_capital_is_violated():
    tree = k29.gamble_on_tree("9/10", 1, sceptic=lambda: ConstantSceptic(10))
    assert get_verdicts(tree) == {
        "never-negative": VIOLATED,
        "martingale": HOLDS,
        "ville": VIOLATED,
    }
    assert tree.findings["ville"].witness.to_json() == "2"


def test_martingale_check_sceptic_with_lookahead_is_violated():
    stakes = cycle([-1, 1])
    tree = k29.gamble_on_tree("1/2", 1, sceptic=lambda: ConstantSceptic(next(stakes)))
    assert get_verdicts(tree)["martingale"] is VIOLATED


def test_tree_no_rounds_is_undecided():
    tree = k29.gamble_on_tree("1/2", 0)
    assert (tree.expected_capital(), set(get_verdicts(tree).values())) == (1, {UNDECIDED})


@pytest.mark.parametrize(
    ("truth", "depth", "sceptic", "message"),
    [
        ("1/2", 40, "strong-law", "from 0 to 16"),
        (lambda past: len(past), 3, "strong-law", "Reality's move in round 3"),
        ("1/2", 3, k29.StrongLaw(), "each path needs a new Sceptic"),
    ],
)
def test_tree_invalid_arguments_raise(truth, depth, sceptic, message):
    with pytest.raises(k29.InputError, match=message):
        k29.gamble_on_tree(truth, depth, sceptic=sceptic)


def test_martingale_check_drift_is_conditional_on_its_node():
    def get_true_probability(past):
        return Fraction(1, 4) if past == (1,) else Fraction(1, 2)

    tree = k29.gamble_on_tree(get_true_probability, 2, sceptic=FullStakeSceptic, forecasts="1/2")
    finding = tree.findings["martingale"]
    assert (finding.verdict, finding.round, finding.figure) == (VIOLATED, 2, 1)
    assert tree.expected_capital() == Fraction(1, 2)


def test_martingale_check_first_round_drift_names_root():
    tree = k29.gamble_on_tree("3/4", 1, sceptic=FullStakeSceptic, forecasts="1/2")
    assert str(tree.findings["martingale"].witness) == "at the start"


def test_tree_zero_stakes_have_zero_ville_value():
    findings = k29.gamble_on_tree("1/2", 2, sceptic=lambda: ConstantSceptic(0)).findings
    assert (findings["ville"].figure, findings["never-negative"].round) == (0, 1)


def test_ville_check_capital_never_above_1_has_bound_1():
    state = TreeState([TreePath((), Fraction(1), [Fraction(1)], [Fraction(1)])])
    assert VilleCheck(state).evaluate(64)[:3] == (HOLDS, 0, 1)

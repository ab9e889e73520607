import pytest

import k29
from k29.arithmetic.verdicts import HOLDS, VIOLATED
from tests.support.gambling import ConstantSceptic


@pytest.mark.parametrize(("y", "stake"), [(1, 5), (0, -5)])
def test_tree_solvency_label_of_probability_0_is_checked(y, stake):
    finding = k29.gamble_on_tree(y, 3, sceptic=lambda: ConstantSceptic(stake)).findings[
        "never-negative"
    ]
    assert (finding.verdict, finding.round, finding.figure, finding.bound) == (VIOLATED, 1, 5, 1)
    assert finding.witness.to_json() == str(1 - y)
    assert k29.gamble([y], [y], sceptic=ConstantSceptic(stake)).checks["never-negative"] is VIOLATED


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("losing_label", [0, 1])
@pytest.mark.parametrize("second", ["1/2", 0, 1])
def test_tree_solvency_negative_capital_on_one_branch_is_named(first, second, losing_label):
    class InsolventSceptic(ConstantSceptic):
        def observe(self, y):
            self.amount = 5 - 10 * losing_label if y == first else 0

    def get_true_probability(past):
        return second if past else "1/2"

    tree = k29.gamble_on_tree(
        get_true_probability, 2, sceptic=lambda: InsolventSceptic(0), forecasts="1/2"
    )
    finding = tree.findings["never-negative"]
    assert (finding.verdict, finding.round) == (VIOLATED, 2)
    assert finding.witness.to_json() == f"{first}{losing_label}"


def test_tree_solvency_whole_capital_on_certain_label_holds():
    tree = k29.gamble_on_tree(1, 3, sceptic=lambda: ConstantSceptic(1))
    assert tree.findings["never-negative"].verdict is HOLDS


def test_martingale_check_dependence_on_later_label_is_violated():
    class SingleBetSceptic(ConstantSceptic):
        def observe(self, y):
            self.amount = 0

    tips = iter([1, -1, 1, -1])  # The paths are 00, 01, 10 and 11, so the tip is the second label.
    finding = k29.gamble_on_tree("1/2", 2, sceptic=lambda: SingleBetSceptic(next(tips))).findings[
        "martingale"
    ]
    assert (finding.verdict, finding.round, finding.figure) == (VIOLATED, 2, 1 / 2)

from fractions import Fraction

from k29.errors import InputError
from k29.kernels.stakes import Rule, compute_k29_stake
from tests.support.assertions import raises_with_message


def test_compute_k29_stake_matches_formula():
    assert compute_k29_stake(Fraction(3), Fraction(4), Fraction(1, 8)) == Fraction(9, 2)


def test_rule_unknown_name_raises():
    with raises_with_message(InputError, "'k30' is not a rule; the rules are k29 and original"):
        Rule("k30")
    assert list(Rule) == ["k29", "original"]

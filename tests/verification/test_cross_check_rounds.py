"""Which rounds the cross-check compares, and that it compares whole enclosures."""

from fractions import Fraction as F

import pytest

import k29
from k29 import specification
from k29.arithmetic.enclosure import Enclosure
from k29.errors import InternalError
from k29.games.stakes import StakeFunction
from k29.verification import cross_check

LONG_KERNEL = "features(" + ", ".join(["1"] * 99) + ")"
"""It has 100 tokens."""


def get_checked_rounds(kernel, round_count):
    labels, forecasts = [1, 0] * round_count, ["1/2"] * round_count
    outcome = k29.audit(labels[:round_count], forecasts=forecasts, kernel=kernel, rule="any")
    return outcome.details["cross_checked_rounds"]


@pytest.mark.parametrize(("round_count", "expected"), [(11, 11), (12, 12), (13, 12)])
def test_cross_check_long_kernel_ends_at_last_round_within_budget(
    monkeypatch, round_count, expected
):
    monkeypatch.setattr(cross_check, "_TOKEN_BUDGET", 1200)
    assert get_checked_rounds(LONG_KERNEL, round_count)[-1] == expected


def test_cross_check_without_budget_still_compares_early_rounds(monkeypatch):
    monkeypatch.setattr(cross_check, "_TOKEN_BUDGET", 0)
    *early_rounds, last_round = get_checked_rounds("constant", 20)
    assert (early_rounds[:2], last_round) == ([1, 2], 20)
    assert get_checked_rounds(LONG_KERNEL, 20) == early_rounds
    assert get_checked_rounds(LONG_KERNEL, early_rounds[-2] + 1)[-1] == early_rounds[-2] + 1


def test_cross_check_python_kernel_accepts_correct_sums():
    outcome = k29.forecast([1, 0, 0], [0, 1, "1/3"], kernel=k29.Features(lambda p, x: [1, p, x]))
    assert outcome.details["cross_checked_rounds"] == [1, 2, 3]


@pytest.mark.parametrize("stakes", [[], [[]]])
def test_cross_check_missing_stake_raises(monkeypatch, stakes):
    monkeypatch.setattr(specification, "enclose_stakes", lambda *_: stakes)
    with pytest.raises(ValueError, match="shorter"):
        get_checked_rounds("constant", 1)


@pytest.mark.parametrize("bounds", [(F(1, 2**90), F(1)), (F(-1), F(-1, 2**90))])
def test_cross_check_raises_only_if_enclosures_are_disjoint(monkeypatch, bounds):
    """The first S is exactly 0."""
    monkeypatch.setattr(specification, "enclose_stakes", lambda *_: [[(F(-1), F(1))]])
    assert get_checked_rounds("constant", 1) == [1]
    monkeypatch.setattr(specification, "enclose_stakes", lambda *_: [[bounds]])
    with pytest.raises(InternalError, match="in round 1"):
        get_checked_rounds("constant", 1)


@pytest.mark.parametrize(("feature_count", "expected"), [(59, True), (60, False)])
def test_cross_check_spec_of_at_most_60_tokens_always_gets_last_round(
    monkeypatch, feature_count, expected
):
    monkeypatch.setattr(cross_check, "_TOKEN_BUDGET", 0)
    kernel = "features(" + ", ".join(["1"] * feature_count) + ")"
    assert (20 in get_checked_rounds(kernel, 20)) is expected


@pytest.mark.parametrize("sign", [-1, 1])
def test_cross_check_wide_defining_sum_agrees_with_any_value_inside_it(monkeypatch, sign):
    """Only the cross-check's sums are direct, and the verifier's S is near one of their ends."""
    evaluate = StakeFunction.evaluate

    def widen_stake(function, move, precision):
        value = evaluate(function, move, precision)
        error = Enclosure.between(*sorted([-sign * F(1, 8), sign]))
        return value._replace(stake=[value.stake[0] + error])

    verifier = k29.ForecastJudge(k29.Features(lambda p: [1, p]))
    verifier.observe((), "1/4", 1)
    monkeypatch.setattr(StakeFunction, "evaluate", widen_stake)
    assert cross_check.cross_check_stakes(verifier.state) == [1]

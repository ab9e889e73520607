"""The interface of a check, and the helpers that build comparisons."""

from fractions import Fraction as F
from math import inf

import numpy as np
import pytest

import k29
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import (
    BlockComparison,
    Check,
    Comparison,
    compare_arrays,
    estimate_ratio,
    report_unchecked,
    validate_claim,
    validate_constant,
)
from k29.games.state import GameState
from tests.support.assertions import raises_with_message
from tests.support.blocks import force_blocks


class QuarterCheck(Check):
    name, quantity = "quarter", "Q"

    def get_inequality(self, precision):
        return self.state.get_values(precision).norm_squared, F(1, 4)

    def describe_claim(self):
        return f"So far: {self.running_verdict}."


def test_check_without_inequality_raises_with_method_name():
    check = Check(GameState(64))
    with raises_with_message(NotImplementedError, "Check must define get_inequality or evaluate"):
        check.evaluate(64)
    with raises_with_message(NotImplementedError, "Check must define evaluate_block"):
        check.evaluate_block(None)


def test_check_support_for_blocks_is_not_inherited():
    class Parent(Check, supports_blocks=True):
        pass

    class Child(Parent):
        pass

    assert [each.supports_blocks for each in (Check, Parent, Child)] == [False, True, False]


def test_check_subclass_with_mixin_runs_its_subclass_hook():
    names = []

    class Registered:
        def __init_subclass__(cls):
            names.append(cls.__name__)

    class Both(Check, Registered):
        pass

    assert names == ["Both"]


def test_check_running_verdict_keeps_an_earlier_violation():
    judge, statements = k29.ForecastJudge("constant", claims=[QuarterCheck]), []
    for y in 1, 1, 0:
        judge.observe((), F(1, 2), y)
        statements.append(judge.findings["quarter"].statement)
    assert statements == ["So far: holds.", "So far: violated.", "So far: violated."]


def test_comparison_is_final_only_if_unchecked():
    assert not Comparison(UNDECIDED).is_final
    assert report_unchecked("why") == Comparison(UNDECIDED, note="why", is_final=True)


def test_compare_arrays_tie_holds_and_does_not_fail():
    holds, fails, value, bound, failure = compare_arrays(np.array([1, 2, 3]), np.array([2, 2, 2]))
    assert (holds.tolist(), fails.tolist()) == ([True, True, False], [False, False, True])
    assert (value[0], bound[0], failure) == (1, 2, VIOLATED)


@pytest.mark.parametrize(
    ("bound", "expected"), [(100, HOLDS), (k29.sqrt(9999), HOLDS), (F(1, 8), VIOLATED)]
)
def test_compare_arrays_scalar_bound_applies_to_every_round(bound, expected):
    block_lengths = []

    class ScalarBoundCheck(Check, supports_blocks=True):
        name = "scalar-bound"

        def get_inequality(self, precision):
            return self.state.get_values(precision).norm_squared, bound

        def evaluate_block(self, block):
            block_lengths.append(len(block))
            return compare_arrays(block.norm_squared, bound)

    with force_blocks():
        outcome = k29.forecast([1, 0, 0] * 8, claims=[ScalarBoundCheck])
    assert outcome.checks["scalar-bound"] is expected
    assert sum(block_lengths) == 24


def test_select_rows_slices_each_array_that_is_present():
    comparison = BlockComparison([True, False], [False, True], [1, 2], None, UNDECIDED)
    assert comparison.select_rows(slice(1, 2)) == ([False], [True], [2], None, UNDECIDED)


@pytest.mark.parametrize("unit", [F(1), F(1, 8), F(1, 10**320), F(1, 10**400), F(10**400)])
@pytest.mark.parametrize(
    ("value", "bound", "expected"),
    [(F(10, 7), 5, 2 / 7), (3, 3, 1), (-6, 3, -2), (-6, -4, 0.5), (-2, -4, 1.5)],
)
def test_estimate_ratio_any_scale_is_1_plus_relative_excess(unit, value, bound, expected):
    assert estimate_ratio(value * unit, bound * unit) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("value", "bound", "expected"),
    [(F(-3), F(0), -2), (F(0), F(0), 1), (-inf, F(2), -inf), (-inf, F(1, 10**400), -inf)],
)
def test_estimate_ratio_zero_bound_or_infinite_value_keeps_order(value, bound, expected):
    assert estimate_ratio(value, bound) == expected


def test_validate_claim_not_callable_raises():
    assert validate_claim(QuarterCheck) is QuarterCheck
    with raises_with_message(k29.InputError, "'Q <= 1' is not a claim; …"):
        validate_claim("Q <= 1")


def test_validate_constant_accepts_only_nonnegative_or_none():
    assert [validate_constant(each) for each in (None, 0, "1/2")] == [None, 0, F(1, 2)]
    with raises_with_message(k29.InputError, "a bound's constant cannot be negative; got …"):
        validate_constant("-1/2")


def test_check_by_default_is_reported():
    assert k29.forecast([1], kernel="constant", claims=[QuarterCheck]).checks["quarter"] is HOLDS

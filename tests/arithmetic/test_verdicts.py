from fractions import Fraction as F
from unittest import mock

import pytest

from k29.arithmetic.elementary import exp, log
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.verdicts import (
    HOLDS,
    UNDECIDED,
    VIOLATED,
    Verdict,
    combine_verdicts,
    get_working_precision,
    judge_at_most,
    settle,
    validate_bits,
)
from k29.errors import Indeterminate, InputError
from tests.support.assertions import raises_with_message


def test_verdict_has_string_and_refuses_bool():
    assert list(map(str, (HOLDS, UNDECIDED, VIOLATED))) == ["holds", "undecided", "violated"]
    for verdict in Verdict:
        with raises_with_message(
            TypeError, "a verdict has three values: ask `verdict is Verdict.HOLDS`"
        ):
            bool(verdict)


def test_verdict_equals_and_hashes_as_its_string():
    assert HOLDS == "holds" != VIOLATED
    assert {"holds": 1}[HOLDS] == {HOLDS: 1}["holds"] == 1
    assert HOLDS not in (UNDECIDED, True, 1, None)


def test_judge_at_most_overlap_is_undecided():
    verdicts = [judge_at_most(Enclosure.between(1, 2), F(bound)) for bound in range(3)]
    assert verdicts == [VIOLATED, UNDECIDED, HOLDS]
    assert judge_at_most(F(1, 3), F(1, 3)) is HOLDS


def test_combine_verdicts_returns_most_severe():
    assert combine_verdicts([]) is combine_verdicts([HOLDS, HOLDS]) is HOLDS
    assert combine_verdicts([HOLDS, UNDECIDED]) is combine_verdicts([HOLDS, None]) is UNDECIDED
    assert combine_verdicts(iter([UNDECIDED, VIOLATED, HOLDS])) is VIOLATED


def test_validate_bits_enforces_range():
    assert (validate_bits(32), validate_bits(4096), get_working_precision(64)) == (32, 4096, 112)
    for bits in 31, 4097:
        with raises_with_message(
            InputError, f"bits must be a whole number from 32 to 4096, not {bits}"
        ):
            validate_bits(bits)


@pytest.mark.parametrize(
    ("gap", "verdict", "expected_precisions"),
    [
        (F(1), HOLDS, [128]),
        (F(1, 2**200), HOLDS, [128, 256]),
        (F(-1, 2**400), VIOLATED, [128, 256, 512]),
        (F(0), UNDECIDED, [128, 256, 512, 1024]),
    ],
)
def test_settle_raises_precision_until_decided(gap, verdict, expected_precisions):
    requested_precisions = []

    def evaluate_verdict(precision):
        requested_precisions.append(precision)
        return judge_at_most(exp(log(3, precision)), 3 + gap)

    assert settle(evaluate_verdict) is verdict
    assert requested_precisions == expected_precisions


def test_settle_skips_indeterminate_precision():
    def evaluate_verdict(precision):
        if precision != 40:
            raise Indeterminate
        return HOLDS

    assert (settle(evaluate_verdict, 10), settle(evaluate_verdict, 11)) == (HOLDS, UNDECIDED)


def test_verdict_comparison_defers_to_other_types():
    assert HOLDS == mock.ANY
    assert HOLDS.__eq__(1) is NotImplemented

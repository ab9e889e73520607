"""A finding's equality, text and JSON."""

from dataclasses import replace
from fractions import Fraction as F
from math import inf
from types import SimpleNamespace

import pytest

import k29
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.findings import Finding, Result, RoundFigures, iterate_round_fields
from k29.claims.proposition1 import ConstantRule
from tests.support.assertions import raises_with_message

PROVED = Finding("c", HOLDS, 1200, "Q", F(1), F(2), note="A note.", statement="Q is small.")
REFUTED = replace(PROVED, verdict=VIOLATED, figure=F(3), witness=ConstantRule(F(1)))


class PlainResult(Result):
    verdict = HOLDS


def test_iterate_round_fields_selects_fields_in_order():
    assert list(iterate_round_fields([SimpleNamespace(p=2, y=1)], "y", "p")) == [[1, 2]]


@pytest.mark.parametrize(
    ("rounds", "message"),
    [
        (3, "int is not rounds; …"),
        ([SimpleNamespace(p=1)], "round 1 is …, but must have the fields p, y"),
    ],
)
def test_iterate_round_fields_invalid_rounds_raise(rounds, message):
    with raises_with_message(k29.InputError, message):
        list(iterate_round_fields(rounds, "p", "y"))


def test_result_has_no_truth_value():
    with raises_with_message(TypeError, "a Finding has no truth value, …"):
        bool(PROVED)


def test_result_equals_its_verdict_and_equal_content():
    result = PlainResult()
    others = [HOLDS, "holds", result, VIOLATED, PlainResult(), PROVED, None]
    assert [result == other for other in others] == [True] * 3 + [False] * 4
    others = [replace(PROVED), replace(PROVED, claim="d"), replace(PROVED, round=1)]
    assert [other == PROVED for other in others] == [True, False, False]


def test_finding_without_verdict_is_undecided():
    finding = Finding("c")
    assert (finding.verdict, str(finding), finding.get_evidence()) == (UNDECIDED, "c undecided", [])


def test_finding_enclosed_sides_convert_to_floats():
    finding = replace(PROVED, figure=k29.sqrt(2), bound=k29.sqrt(3))
    assert (float(finding.figure), float(finding.bound)) == pytest.approx((2**0.5, 3**0.5))


def test_to_json_encodes_sides_as_bounds():
    assert replace(REFUTED, figure=inf, bound=k29.sqrt(2)).to_json(3) == {
        "verdict": "violated",
        "round": 1200,
        "quantity": "Q",
        "figure": "inf",
        "bound": ["1.41", "1.42"],
        "witness": {"constant": "1"},
        "note": "A note.",
    }
    assert [Finding("c").to_json()[key] for key in ("figure", "bound", "witness")] == [None] * 3
    lower, upper = replace(PROVED, bound=k29.sqrt(2)).to_json()["bound"]
    assert (lower, upper) == ("1.4142135623730950488016887", "1.4142135623730950488016888")


@pytest.mark.parametrize(
    ("verdict", "figure", "expected"),
    [
        (HOLDS, F(1), "Q 1 ≤ 2"),
        (VIOLATED, F(5), "Q 5 > 4"),
        (VIOLATED, inf, "Q inf > 4"),
        (UNDECIDED, F(3), "Q 3 against 3"),
        (HOLDS, None, ""),
    ],
)
def test_comparison_wide_bound_shows_end_that_decided(verdict, figure, expected):
    finding = replace(PROVED, verdict=verdict, figure=figure, bound=k29.Enclosure.between(2, 4))
    assert finding.comparison == expected
    assert replace(finding, bound=None).comparison == ""


def test_str_joins_parts_that_are_present():
    assert str(PROVED) == "c holds; Q 1 ≤ 2; closest in round 1,200; A note."
    assert str(REFUTED) == "c violated; Q 3 > 2; first in round 1,200; witness: D(x) = 1; A note."


def test_get_evidence_violated_claim_comes_last():
    expected = ["Q 3 > 2, first in round 1,200", "witness: D(x) = 1", "A note."]
    assert REFUTED.get_evidence() == [*expected, "The claim: Q is small."]
    assert replace(REFUTED, statement="", witness=None).get_evidence() == expected[::2]


def test_get_evidence_proved_claim_omits_note_that_it_contains():
    expected = ["Q is small.", "Q 1 ≤ 2, closest in round 1,200"]
    assert PROVED.get_evidence() == [*expected, "A note."]
    assert replace(PROVED, note="is small").get_evidence() == expected


@pytest.mark.parametrize("closest_round", [1, 7, None])
def test_get_evidence_last_round_adds_closest_round_only_if_different(closest_round):
    last = RoundFigures(7, "R", F(3), F(8))
    finding = replace(PROVED, round=closest_round, last=last, consequence="So.")
    expected = ["Q is small.", "A note.", "Last round: R 3 ≤ 8.", "So."]
    expected += ["(By ratio, closest in round 1: Q 1 ≤ 2.)"] * (closest_round == 1)
    assert finding.get_evidence() == expected

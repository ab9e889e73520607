import math
from fractions import Fraction as F

import pytest

from k29 import Enclosure, Finding
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import Check, Comparison
from k29.verification.tracking import CheckTracker


class NamedCheck(Check):
    name, quantity = "claim", "Q"


def track(*comparisons):
    tracker = CheckTracker(NamedCheck(None), "claim")
    for n, (verdict, value, bound) in enumerate(comparisons, 1):
        tracker.record_comparison(
            n, Comparison(verdict, value, bound, create_witness=lambda n=n: f"f{n}")
        )
    return tracker


def get_reported_round(*comparisons):
    return track(*comparisons).get_finding().round


def test_tracker_without_rounds_reports_no_comparison():
    assert str(track().get_finding()) == "claim holds"


@pytest.mark.parametrize("unit", [F(1), F(1, 2**4096), F(2**4096)])
def test_tracker_reports_first_round_with_largest_ratio(unit):
    pairs = [(1, 4), (6, 8), (50, 100), (3, 4)]
    finding = track(*[(HOLDS, a * unit, b * unit) for a, b in pairs]).get_finding()
    assert finding == Finding("claim", HOLDS, 2, "Q", 6 * unit, 8 * unit)


def test_tracker_orders_rounds_with_zero_and_negative_bounds():
    assert get_reported_round(*[(HOLDS, F(a), F(0)) for a in (-3, -1, -2)]) == 2
    assert get_reported_round(*[(HOLDS, F(a), F(b)) for a, b in [(-4, -2), (-9, -8), (1, 2)]]) == 2


def test_tracker_prefers_first_violation_to_first_undecided_round():
    held, undecided = (HOLDS, F(1), F(1)), (UNDECIDED, Enclosure.between(1, 3), F(2))
    violated = VIOLATED, F(3), F(2)
    first = track((HOLDS, F(0), F(1)), undecided, held, undecided)
    assert str(first.get_finding()) == "claim undecided; Q 2 against 2; first in round 2"
    second = track(held, undecided, violated, undecided, violated, held)
    assert str(second.get_finding()) == "claim violated; Q 3 > 2; first in round 3; witness: f3"
    assert first.round_counts == {UNDECIDED: 2}
    assert second.round_counts == {UNDECIDED: 2, VIOLATED: 2}
    assert str(track(held).get_finding()) == "claim holds; Q 1 ≤ 1; closest in round 1"
    assert track((VIOLATED, math.inf, F(1))).get_finding().comparison == "Q inf > 1"


@pytest.mark.parametrize("unit", [F(1), F(1, 2), F(1, 2**4096)])
@pytest.mark.parametrize("direction", [1, -1, 0])
@pytest.mark.parametrize("other", [F(1, 2), F(7, 8)])
def test_tracker_ratio_has_one_scale_for_any_bound(unit, direction, other):
    """A value that is a quarter of the bound's size below it counts as a ratio of 3/4."""
    unit = unit if direction else F(1)
    comparisons = (HOLDS, (direction - F(1, 4)) * unit, direction * unit), (HOLDS, other, F(1))
    assert get_reported_round(*comparisons) == (1 if other < F(3, 4) else 2)


def test_tracker_accepts_infinite_negative_value():
    assert get_reported_round((HOLDS, -math.inf, F(1)), (HOLDS, F(0), F(1))) == 2


def test_finding_comparison_without_bound_is_empty():
    assert Finding("claim", HOLDS, figure=F(1)).comparison == ""


@pytest.mark.parametrize(
    ("verdict", "value", "text"), [(HOLDS, 1, "1 ≤ 2"), (VIOLATED, 5, "5 > 4")]
)
def test_finding_comparison_shows_the_end_of_a_wide_bound_that_decided(verdict, value, text):
    finding = Finding("claim", verdict, figure=F(value), bound=Enclosure.between(2, 4))
    assert finding.comparison == text


def test_finding_html_has_a_colour_per_verdict_and_escapes_witness():
    rows = [Finding("claim", v)._repr_html_() for v in (HOLDS, UNDECIDED, VIOLATED)]
    assert len({row.partition("color:")[2][:7] for row in rows}) == 3
    assert "witness" not in "".join(rows)
    assert "witness: a&lt;b" in Finding("claim", VIOLATED, witness="a<b")._repr_html_()

from fractions import Fraction as F
from unittest.mock import Mock

import pytest
from hypothesis import given, strategies as st

from k29.arithmetic.enclosure import Enclosure, get_lower
from k29.arithmetic.ranges import (
    enclose_between,
    enclose_range,
    enclose_supremum,
    find_upper_bound,
    get_unit_cube,
    refine_boxes,
)
from k29.errors import Indeterminate
from k29.expressions.formula import Formula
from tests.support.assertions import get_ends, raises_with_message
from tests.support.numbers import rationals

between = Enclosure.between
UNIT = (F(0), F(1))


def adapt_to_box(text):
    formula = Formula(text)
    return lambda point, precision: formula(
        dict(zip("xy"[: len(point)], point, strict=True)), precision
    )


def test_value_range_intersects_both_bounds():
    sides = [(between(-4, 2), F(1, 2)), (F(3), F(2))]
    assert get_ends(enclose_range(between(-9, 9), between(0, 1), sides, 20)) == (-4, 5)
    assert get_ends(enclose_range(between(-1, 2), between(0, 1), sides, 20)) == (-1, 2)
    assert enclose_range(F(1), F(1), [], 20).precision == 20


@pytest.mark.parametrize(
    ("text", "box", "supremum"),
    [
        ("x * (2/3 - x)", [UNIT], F(1, 9)),
        ("-5 - x*x + x", [UNIT], F(-19, 4)),
        ("sin(5 * x)", [UNIT], 1),
        ("1 - abs(x - 1/3)", [UNIT], 1),
        ("sqrt(x) - x", [UNIT], F(1, 4)),
        ("1 / (x*x - x + 1/2)", [UNIT], 4),
        ("max(x, 2 - 1e9 * abs(x - 1/7))", [UNIT], 2),
        ("x * (1 - x) + y * (5 - y)", [UNIT, (F(2), F(4))], F(13, 2)),
        ("7", [], 7),
    ],
)
def test_find_upper_bound_is_valid_and_tight(text, box, supremum):
    bound = find_upper_bound(adapt_to_box(text), tuple(box), budget=400)
    assert supremum <= bound <= supremum + abs(bound) * F(1, 2**24)
    assert type(bound) is F


@given(st.lists(rationals(4), min_size=3, max_size=3), st.integers(0, 5))
def test_find_upper_bound_is_valid_for_any_budget(coefficients, budget):
    function = adapt_to_box("({}) * x*y + ({}) * abs(x - y) + ({}) * y^3".format(*coefficients))
    bound = find_upper_bound(function, (UNIT, UNIT), budget)
    assert all(
        get_lower(function((F(i, 3), F(j, 3)), 64)) <= bound for i in range(4) for j in range(4)
    )


def test_enclose_supremum_narrows_with_budget():
    function = adapt_to_box("x * (2/3 - x)")
    suprema = [enclose_supremum(function, (UNIT,), budget) for budget in (0, 5, 50)]
    assert all(F(1, 9) in supremum for supremum in suprema)
    widths = [supremum.hi - supremum.lo for supremum in suprema]
    assert widths[0] > widths[1] > widths[2]


def test_enclose_supremum_monotone_function_is_exact():
    assert enclose_supremum(adapt_to_box("x - 3*y + x*y"), (UNIT, (F(1), F(2))), 0) == -1


def test_refine_boxes_splits_unbounded_box_first_and_stops_at_budget():
    def get_priority(box):
        return None if box[0][1] == 1 else F(5)

    steps = list(refine_boxes([(UNIT,)], get_priority, 2))
    assert steps == [((UNIT,), None), (((F(1, 2), 1),), None), (((F(3, 4), 1),), None)]


def test_find_upper_bound_accepts_int_result():
    assert find_upper_bound(lambda point, precision: 3, (UNIT,)) == 3


def test_find_upper_bound_pole_or_jump_is_indeterminate():
    for function in adapt_to_box("1 / (x - 1/3)"), lambda point, _: F(point[0] == F(1, 3)):
        with raises_with_message(Indeterminate, "the function could not be bounded"):
            find_upper_bound(function, (UNIT,), 30)


def test_find_upper_bound_zero_dimensional_box_is_not_split():
    assert find_upper_bound(lambda point, precision: between(0, 1), ()) == 1


def test_find_upper_bound_cost_is_independent_of_sign():
    def count_evaluations(text):
        function, calls = adapt_to_box(text), []
        find_upper_bound(lambda *arguments: calls.append(1) or function(*arguments), (UNIT,))
        return len(calls)

    assert count_evaluations("x * (2/3 - x) - 5") < 1.1 * count_evaluations("x * (2/3 - x) + 5")


def test_get_unit_cube_repeats_unit_interval():
    assert [get_unit_cube(0), get_unit_cube(2)] == [(), (UNIT, UNIT)]


def test_enclose_between_single_point_is_exact():
    assert enclose_between(F(1, 3), F(1, 3), 8) == F(1, 3)


def test_refine_boxes_orders_by_priority_and_splits_only_within_budget():
    boxes, splits = [((F(k), F(k + 1)),) for k in range(3)], []
    steps = refine_boxes(boxes, lambda box: box[0][0] / 2, 2, lambda box: splits.append(box) or ())
    assert [priority for _, priority in steps] == [1, F(1, 2), 0]
    assert splits == [boxes[2], boxes[1]]


def test_enclose_supremum_stops_at_documented_relative_width():
    function, calls = adapt_to_box("x * (2/3 - x)"), []
    supremum = enclose_supremum(lambda *xs: calls.append(xs) or function(*xs), (UNIT,), 1000)
    assert supremum.hi / 2**27 < supremum.hi - supremum.lo <= supremum.hi / 2**24
    assert len(calls) < 200


def test_enclose_supremum_without_splits_is_mean_value_bound():
    """On [1/4, 3/4] the slope is in [−1/2, 1/2], so the value rises by at most 1/8 from 1/4."""
    supremum = enclose_supremum(adapt_to_box("x - x^2"), ((F(1, 4), F(3, 4)),), 0)
    assert get_ends(supremum) == (F(1, 4), F(3, 8))


@pytest.mark.parametrize(("text", "expected"), [("x^2 / 4", F(1, 4)), ("-x^2 / 4", 0)])
def test_enclose_supremum_slope_that_touches_zero_is_monotone(text, expected):
    assert enclose_supremum(adapt_to_box(text), (UNIT,), 0) == expected


@pytest.mark.parametrize("text", ["y", "y + 0 * sqrt(x)"])
def test_enclose_supremum_lower_end_is_certainly_attained(text):
    def function(point, precision):
        return Formula(text)({"x": point[0], "y": between(2, 3)}, precision)

    assert get_ends(enclose_supremum(function, (UNIT,), 0)) == (2, 3)


@pytest.mark.parametrize(("excess", "is_split"), [(0, False), (F(1, 2**60), True)])
def test_enclose_supremum_splits_only_above_documented_relative_width(excess, is_split):
    def count_evaluations(budget):
        function = Mock(return_value=between(1 - F(1, 2**24) - excess, 1))
        enclose_supremum(function, (UNIT,), budget)
        return function.call_count

    assert (count_evaluations(1) > count_evaluations(0)) == is_split

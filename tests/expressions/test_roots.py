import math
from fractions import Fraction as F
from itertools import pairwise

import pytest
from flint import arb
from hypothesis import given, settings, strategies as st

from k29.arithmetic.derivatives import DualInterval
from k29.arithmetic.elementary import cos, exp
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.functions import RealFunction
from k29.errors import Indeterminate, InputError
from k29.expressions.roots import Root, Status, Stop, _merge_regions, find_root, isolate_roots
from tests.support.arb import contains, to_arb
from tests.support.assertions import raises_with_message

UNIQUE, AT_LEAST_ONE, UNKNOWN = Status
THIRD, HALF = F(1, 3), F(1, 2)


def create_exact_root(t):
    return Root(t, t, UNIQUE, Stop.NARROW)


def assert_root(root, expected, status, bits=64):
    assert contains(Enclosure.between(root.lo, root.hi, 400), expected)
    assert root.hi - root.lo <= F(1, 2**bits)
    assert (root.status, root.stop) == (status, Stop.NARROW)


def test_status_and_stop_have_documented_values():
    assert [status.value for status in Status] == ["unique", "at least one", "unknown"]
    assert [stop.value for stop in Stop] == [
        "the region is as narrow as was asked",
        "the sign of the function cannot be told inside the region",
        "the budget of cells is spent",
    ]


@pytest.mark.parametrize("bits", [1, 8, 64, 200])
def test_find_root_simple_root_is_unique(bits):
    for function, lo, hi, expected in [
        ("t^2 - 2", 1, 2, arb(2).sqrt()),
        (lambda t: 2 - exp(t), "1/3", 0.9, arb(2).log()),
        (cos, -2, -1, -arb.pi() / 2),
    ]:
        root = find_root(function, lo, hi, bits)
        assert_root(root, expected, UNIQUE, bits)
        assert F(lo) <= root.lo < root.hi <= F(hi)
        (isolated,) = isolate_roots(function, lo, hi, bits)
        assert_root(isolated, expected, UNIQUE, bits)


def test_root_search_defaults_to_unit_interval_and_64_bits():
    for root in find_root("3*t - 1"), *isolate_roots("(3*t - 1) * (t + 1/9) * (t - 10/9)"):
        assert root.lo < THIRD < root.hi == root.lo + F(1, 2**64)


@pytest.mark.parametrize("t", [F(0), F(3, 8), HALF, F(1)])
def test_root_search_exact_root_is_point(t):
    assert find_root(f"t - {t}") == create_exact_root(t)
    assert isolate_roots(f"{t} - t") == [create_exact_root(t)]


def test_root_search_finds_roots_at_endpoints():
    assert isolate_roots("t * (t - 1/2) * (t - 1)") == [
        create_exact_root(0),
        create_exact_root(HALF),
        create_exact_root(1),
    ]
    assert (
        find_root("t - 1/3", THIRD, THIRD)
        == find_root("t - 1/3", THIRD, 1)
        == create_exact_root(THIRD)
    )
    assert isolate_roots("t - 1/3", THIRD, THIRD) == [create_exact_root(THIRD)]
    assert isolate_roots("sqrt(t)", bits=8)[0].status is AT_LEAST_ONE
    assert find_root("sqrt(t)") == create_exact_root(0)


def test_root_search_near_endpoint_stays_in_interval():
    gap = F(1, 10**30)
    for lo, hi in (THIRD - gap, 1), (0, THIRD + gap), (THIRD - gap, THIRD + gap):
        root = find_root("t - 1/3", lo, hi)
        assert_root(root, to_arb(THIRD), UNIQUE)
        assert lo <= root.lo < root.hi <= hi


def test_find_root_smooth_function_takes_few_evaluations():
    calls = []
    find_root(lambda t: calls.append(t) or cos(t) - t)
    assert len(calls) <= 16


def test_find_root_tiny_values_converge():
    for scale in "1e-90", "-1e-90":
        assert_root(find_root(f"{scale} * (t - 1/3)"), to_arb(THIRD), UNIQUE)


def test_root_is_immutable_value():
    assert len({find_root("t - 1/2"), create_exact_root(HALF)}) == 1


def test_root_search_without_root_finds_none():
    assert isolate_roots("t*t - t + 0.26") == isolate_roots("-1") == []
    for monotone in "exp(5*t) - t - 0.9", "0.9 + t - exp(5*t)":
        assert isolate_roots(monotone, budget=1) == []
    for text in "t + 1", "(t - 1/3) * (t - 2/3)", "sin(pi * t) - t + 1", "1/t":
        with raises_with_message(
            InputError, "no change of sign between 0 and 1 is proved; try isolate_roots"
        ):
            find_root(text)


def test_isolate_roots_finds_many_roots():
    roots = isolate_roots("sin(20 * t)", "0.1", 1)
    assert len(roots) == 6
    for k, root in enumerate(roots, 1):
        assert_root(root, k * arb.pi() / 20, UNIQUE)


@settings(max_examples=15)
@given(st.lists(st.integers(-2, 14), min_size=1, max_size=4), st.sampled_from([0, 3, 20, 100]))
def test_isolate_roots_covers_all_roots_with_valid_status(twelfths, budget):
    truths = [F(k, 12) for k in twelfths]
    roots = isolate_roots(lambda t: math.prod(t - r for r in truths), bits=8, budget=budget)
    assert all(a.hi < b.lo for a, b in pairwise(roots))
    found = [{r for r in truths if root.lo <= r <= root.hi} for root in roots]
    assert set().union(*found) == {r for r in truths if 0 <= r <= 1}
    for root, inside in zip(roots, found, strict=True):
        assert root.status is UNKNOWN or inside
        assert root.status is not UNIQUE or len(inside) == 1


def test_isolate_roots_zero_function_covers_interval():
    for zero in "0", "t - t", lambda t: 0:
        assert isolate_roots(zero) == [Root(0, 1, AT_LEAST_ONE, Stop.PRECISION)]
        assert find_root(zero) == create_exact_root(0)
    hidden = isolate_roots("sin(t + 1)^2 + cos(t + 1)^2 - 1", budget=3)
    assert hidden == [Root(0, 1, UNKNOWN, Stop.BUDGET)]


def test_isolate_roots_covers_interval_of_roots():
    (root,) = isolate_roots("max(t - 1/2, 0)", bits=8)
    assert root == Root(0, HALF, AT_LEAST_ONE, Stop.PRECISION)


def test_isolate_roots_double_root_is_not_unique():
    (rational,) = isolate_roots("t*t - 2*t/3 + 1/9", bits=20)
    assert_root(rational, to_arb(THIRD), AT_LEAST_ONE, 20)
    (irrational,) = isolate_roots("(2*t*t - 1)^2", bits=20)
    assert_root(irrational, to_arb(HALF).sqrt(), UNKNOWN, 20)
    (near_miss,) = isolate_roots("t*t - 2*t/3 + 1/9 + 1e-30", bits=20)
    assert_root(near_miss, to_arb(THIRD), UNKNOWN, 20)


def test_root_search_triple_or_clustered_roots_are_not_unique():
    assert_root(find_root("(2*t*t - 1)^3"), to_arb(HALF).sqrt(), AT_LEAST_ONE)
    assert_root(find_root("(t - 1/3)^3 - 1e-60 * (t - 1/3)"), to_arb(THIRD), AT_LEAST_ONE)


def test_root_search_finds_root_at_kink():
    assert_root(find_root("max(t - 1/3, 5*t - 5/3)"), to_arb(THIRD), UNIQUE)
    (touching,) = isolate_roots("abs(t - 1/3)", bits=20)
    assert_root(touching, to_arb(THIRD), AT_LEAST_ONE, 20)


def test_root_search_without_slope_uses_continuity():
    text = "sqrt(max(2*t*t - 1, 0)) - sqrt(max(1 - 2*t*t, 0))"
    assert_root(find_root(text, bits=20), to_arb(HALF).sqrt(), AT_LEAST_ONE, 20)


def test_isolate_roots_covers_undecidable_root_at_midpoint():
    assert_root(find_root("cos(pi * t)"), to_arb(HALF), UNIQUE)
    (root,) = isolate_roots("cos(pi * t)", bits=8)
    assert root == Root(HALF - F(1, 1024), HALF + F(1, 1024), UNIQUE)


@pytest.mark.parametrize("t", [F(3, 10), F(7, 10)])
def test_find_root_continues_past_unknown_sign(t):
    for factor in "cos(pi * t)^2", "(t - 1/2) / (t - 1/2)":
        assert_root(find_root(f"{factor} * (t - {t})"), to_arb(t), UNIQUE)


def test_root_search_raises_precision_for_sign():
    root = find_root("exp(1e-60 * t) - exp(1e-60 / 3)", bits=16)
    assert_root(root, to_arb(THIRD), UNIQUE, 16)


def test_root_search_retries_indeterminate_value():
    class PartiallyIndeterminateFunction(RealFunction):
        def __call__(self, t, precision=128):
            if precision < 400:
                raise Indeterminate
            return t - HALF

    assert find_root(PartiallyIndeterminateFunction()) == create_exact_root(HALF)


def test_root_search_stops_at_interval_of_unknown_sign():
    text = "max(t - 3/4, 0) + min(t - 1/4, 0) + sin(pi)"
    assert find_root(text) == Root(0, 1, AT_LEAST_ONE, Stop.PRECISION)
    for lo, hi in (F(1, 8), F(4, 5)), (F(1, 8), F(1)), (F(0), F(4, 5)):
        assert find_root(text, lo, hi, bits=1) == Root(lo, hi, AT_LEAST_ONE, Stop.PRECISION)
    for lo, hi, flat in (0, F(7, 10), "0.2, 0.6"), (F(1, 4), 1, "0.4, 0.8"):
        text = "min(t - {}, 0) + max(t - {}, 0) + sin(pi)".format(*flat.split(","))
        assert find_root(text, lo, hi, bits=1) == Root(lo, hi, AT_LEAST_ONE, Stop.PRECISION)


@pytest.mark.parametrize(
    "function",
    [
        "1 / (t - 1/3)",
        "abs(t - 1/3) / (t - 1/3)",
        lambda t: (t - THIRD) ** -1,
        lambda t: 1 if t > THIRD else -1,
        lambda t: t + (t >= THIRD) - 1,
        lambda t: 1 if t == THIRD else t - THIRD,
    ],
)
def test_root_search_pole_or_jump_is_unknown(function):
    for root in find_root(function, bits=12), *isolate_roots(function, bits=12):
        assert_root(root, to_arb(THIRD), UNKNOWN, 12)


def test_root_search_ignores_branch_away_from_root():
    assert_root(find_root(lambda t: t - THIRD if t < 0.7 else 5), to_arb(THIRD), UNIQUE)


def test_isolate_roots_budget_counts_subintervals():
    text = "(t - 1/3) * (t - 2/3)"
    assert isolate_roots(text, budget=0) == [Root(0, 1, AT_LEAST_ONE, Stop.BUDGET)]
    assert isolate_roots("(t - 1/3)^2 * (t + 1)", budget=3) == [Root(0, HALF, UNKNOWN, Stop.BUDGET)]
    assert isolate_roots("t - 1/2", budget=1) == [create_exact_root(HALF)]


def test_isolate_roots_merged_region_keeps_stop_reason():
    for text in "(t - 1/2) * (t - 0.7)^2", "(t - 1/2) * (t - 0.3)^2":
        stops = {
            root.stop
            for n in range(12)
            for root in isolate_roots(text, budget=n)
            if root.lo < root.hi
        }
        assert stops == {Stop.BUDGET}


def test_root_search_invalid_settings_are_refused():
    for search in find_root, isolate_roots:
        with raises_with_message(InputError, "the interval from 1 to 0 is empty"):
            search("t", 1, 0)
        with raises_with_message(InputError, "bits must be a whole number from 1 to 32768, not 0"):
            search("t", bits=0)
    with raises_with_message(
        InputError, "budget must be a whole number from 0 to 1000000000, not -1"
    ):
        isolate_roots("t", budget=-1)


@pytest.mark.parametrize("lo", [F(1, 100), F(13, 100), F(34, 100), F(36, 100)])
@pytest.mark.parametrize("hi", [F(37, 100), F(42, 100), F(62, 100)])
def test_find_root_accepts_non_dyadic_endpoints(lo, hi):
    for expected in lo + F(1, 999), hi - F(1, 999):
        root = find_root(lambda t, expected=expected: t - expected, lo, hi, bits=3)
        assert_root(root, to_arb(expected), UNIQUE, bits=3)
        assert lo <= root.lo <= root.hi <= hi


def test_merge_regions_covers_all_inputs():
    whole = Root(F(0), F(1), UNKNOWN)
    for inner in create_exact_root(F(0)), create_exact_root(HALF), create_exact_root(F(1)):
        assert _merge_regions([inner, whole]) == _merge_regions([whole, inner]) == [whole]


@pytest.mark.parametrize("budget", range(1, 9))
def test_isolate_roots_examines_at_most_budget_cells_widest_first(budget):
    widths = []

    def function(t):
        if isinstance(t, DualInterval):
            widths.append(t.hi - t.lo)
        return 0 * t + Enclosure.between(-1, 1)

    isolate_roots(function, 4, 5, budget=budget)
    *cell_widths, _ = widths  # The last call proves the status of the merged region.
    assert budget - 1 <= len(cell_widths) <= budget
    assert cell_widths == sorted(cell_widths, reverse=True)


def test_isolate_roots_double_root_with_short_denominator_is_proved():
    (root,) = isolate_roots("(t - 20/61)^2", bits=18)
    assert root.status is AT_LEAST_ONE


def test_isolate_roots_symmetric_interval_finds_both_roots():
    assert isolate_roots("4*t^2 - 1", -1, 1) == [create_exact_root(-HALF), create_exact_root(HALF)]

"""`check_calibration` on (point, residual) pairs, with a given enclosure of c_F²."""

from fractions import Fraction as F
from itertools import pairwise
from math import tanh

import pytest

import k29
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.calibration import (
    Guarantee,
    RoundVerdict,
    check_calibration,
    enclose_game_c_squared,
    is_narrow,
)
from k29.games.kernel_game import create_kernel_game
from k29.spaces.neighbourhoods import Cells
from k29.spaces.space import Space
from tests.support.observations import create_observations


def run_checks(rounds, kernel, c_squared, variance=1, allowance=0, *, certified=False):
    space = Space(k29.parse_kernel(kernel), ("p",))
    guarantee = Guarantee(space, lambda _: c_squared, F(variance), F(allowance), 64, certified)
    observations = create_observations([[((p,), 1, r)] for p, r in rounds])
    return check_calibration(observations, guarantee, Cells(1, 1, 1))


@pytest.mark.parametrize("first", range(1, 20))
def test_section_check_skipping_rounds_finds_first_violation(first):
    """Here f = 16 and ‖f‖ = 4, so the claim is 16n ≤ 4·√(16·variance·n)."""
    check, _ = run_checks([(1, -1)] * 20 + [(1, 0)], "features(4)", F(16), first - F(1, 2))
    assert check.worst[:3] == (VIOLATED, first, -16 * first)
    assert check.sums == (16 * 21, 16 * 21, -16 * 20)


def test_section_check_wide_constant_skips_by_conservative_ends():
    check, _ = run_checks([(0, 1)] * 20, "features(1)", k29.Enclosure.between(F(1, 64), 1), 320)
    assert check.worst[:2] == (UNDECIDED, 6)


def test_section_check_zero_function_holds():
    checks = run_checks([(0, 1)] * 3, "features(p)", F(1))
    assert [check.verdict for check in checks] == [HOLDS, HOLDS]


@pytest.mark.parametrize(
    ("c_squared", "expected"),
    [(F(1, 100), VIOLATED), (k29.Enclosure.between("0.01", 100), UNDECIDED)],
)
def test_tent_check_ratio_below_earlier_peak_is_still_compared(c_squared, expected):
    checks = run_checks([(0, 1), ("0.8", "0.2")], "sobolev", c_squared, allowance=1)
    assert checks[0].verdict is expected


@pytest.mark.parametrize(("allowance", "expected"), [(2, HOLDS), (2 - F(1, 2**200), VIOLATED)])
def test_tent_check_tie_is_decided_exactly(allowance, expected):
    assert run_checks([(0, 1)] * 2, "sobolev", F(1), allowance=allowance)[0].verdict is expected


@pytest.mark.parametrize(
    ("variance", "expected"),
    [(2, [UNDECIDED, HOLDS]), (F(1, 2), [VIOLATED, VIOLATED])],
)
def test_certificate_decides_only_undecided_comparisons(variance, expected):
    c_squared = k29.Enclosure.between(0, 1)
    runs = [run_checks([(0, 1)], "features(1)", c_squared, variance, certified=c) for c in (0, 1)]
    assert [checks[0].verdict for checks in runs] == expected


def run_randomized_checks(rounds, kernel, variance):
    space = Space(k29.parse_kernel(kernel), ("p",))
    guarantee = Guarantee(space, lambda _: F(1), F(variance), F(0), 64, certified=False)
    return check_calibration(create_observations(rounds), guarantee, Cells(1, 1, 1))


RANDOMIZED_ROUND = [(("1/3",), "1/4", "2/3"), (("2/3",), "3/4", "1/3")]
"""Σ w·p = 7/12 and Σ w·r = 5/12."""


def test_section_check_randomized_round_weights_its_terms():
    check, _ = run_randomized_checks([RANDOMIZED_ROUND], "features(1)", 1)
    assert check.sums == (1, F(7, 12), F(5, 12))


@pytest.mark.parametrize(("excess", "expected"), [(0, HOLDS), (F(1, 2**200), VIOLATED)])
def test_tent_check_randomized_tie_is_decided_exactly(excess, expected):
    checks = run_randomized_checks([RANDOMIZED_ROUND] * 2, "sobolev", 2 * F(5, 12) ** 2 - excess)
    assert checks[0].verdict is expected


def test_tent_check_unvisited_neighbourhood_holds():
    *_, check = run_checks([(0, 1)], "sobolev", F(1, 100))
    assert (check.centre, check.worst, check.verdict) == ({"p": 1}, None, HOLDS)


def test_section_check_certified_game_compares_only_last_round():
    check, _ = run_checks([(0, 1), (0, "-1/2")], "features(1)", F(1), certified=True)
    assert check.worst[:3] == (HOLDS, 2, F(1, 2))


def test_section_check_small_kernel_skips_no_violation():
    """Here f = 1/16, so one round changes the sum by much less than 1."""
    check, _ = run_checks([(1, 1)] * 4, "features(1/4)", F(1, 16), F(3, 2))
    assert check.worst[:2] == (VIOLATED, 2)


def test_round_verdict_rank_orders_by_verdict_then_round_or_ratio():
    ascending = [
        RoundVerdict(HOLDS, 9, F(0), F(0)),
        RoundVerdict(HOLDS, 1, F(1), k29.Enclosure.between(1, 100)),
        RoundVerdict(HOLDS, 3, F(10), F(1000)),
        RoundVerdict(HOLDS, 2, F(-1), F(9)),
        RoundVerdict(HOLDS, 4, F(10), F(800)),
        RoundVerdict(UNDECIDED, 6, F(9), F(1)),
        RoundVerdict(UNDECIDED, 5, F(1), F(1)),
        RoundVerdict(VIOLATED, 8, F(9), F(1)),
        RoundVerdict(VIOLATED, 7, F(2), F(1)),
    ]
    assert all(a.get_rank() < b.get_rank() for a, b in pairwise(ascending))


@pytest.mark.parametrize(
    ("lower", "upper", "expected"),
    [
        (0, 0, True),
        (-7 - F(1, 10**12), -7, True),
        (7, 7 + F(1, 10**12), True),
        (7, 7 + F(1, 10**6), False),
        (-1, 1, False),
    ],
)
def test_is_narrow_requires_more_than_six_equal_digits(lower, upper, expected):
    assert is_narrow(k29.Enclosure.between(lower, upper)) is expected


def test_check_that_holds_reports_closest_round():
    check = run_checks([(0, "1/4"), (0, "3/4"), (0, "1/8")], "sobolev", F(1))[0]
    assert check.worst[:2] == (HOLDS, 2)


def test_game_c_squared_point_outside_cube_raises_constant():
    game = create_kernel_game("features(tanh(x1))", 1)
    c_squared = enclose_game_c_squared(game, [(F(0), F(3)), (F(0), F(2))], 64)
    assert float(c_squared.lo) == pytest.approx(tanh(3) ** 2)


def test_section_check_wide_step_skips_by_its_upper_end(monkeypatch):
    """A round changes Σ f·r by at most 16, which is enclosed here in [1, 16]."""

    def enclose_root(square, precision):
        return k29.Enclosure.between(1, 16) if square == 256 else k29.sqrt(square, precision)

    monkeypatch.setattr("k29.claims.calibration.sqrt", enclose_root)
    check, _ = run_checks([(1, -1)] * 20 + [(1, 0)], "features(4)", F(16), F(17, 2))
    assert check.worst[:2] == (VIOLATED, 9)

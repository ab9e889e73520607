"""exp, log, cos and sin of balls contain Arb's values, and each phase meets its stated error."""

import math
import random

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from k29.arithmetic.double_word import elementary
from tests.support.balls import (
    U,
    assert_contains,
    create_array,
    create_ball,
    get_centre,
    get_endpoints,
    is_bounded,
    list_balls,
    to_fmpq,
)

EXP_STEP, ANGLE_STEP = math.log(2) / 1024, math.pi / 512


@pytest.fixture(autouse=True)
def set_arb_precision():
    with ctx.workprec(700):
        yield


def evaluate_checked(name, balls):
    """Apply the function, and assert that each result contains its values on the operand."""
    results = list_balls(getattr(create_array(balls), name)())
    for ball, result in zip(balls, results, strict=True):
        points = {*get_endpoints(ball), get_centre(ball)}
        assert_contains(result, [getattr(arb(point), name)() for point in points])
    return results


def create_worst_arguments(step, multiples, count):
    """Points about halfway between multiples of `step`, where the reduced argument is largest."""
    rng = random.Random(0)
    highs = [step * (rng.choice(multiples) + rng.uniform(0.49, 0.51)) for _ in range(count)]
    return [(high, high * U * rng.uniform(-1, 1), 0) for high in highs]


def test_exp_small_point_has_99_correct_bits():
    for high, _, radius in evaluate_checked(
        "exp", create_worst_arguments(EXP_STEP, range(-999, 999), 200)
    ):
        assert radius <= high * 2**-99


def test_exp_large_point_has_93_correct_bits():
    balls = create_worst_arguments(EXP_STEP, range(-500_000, 1_030_000), 100)
    for high, _, radius in evaluate_checked("exp", [*balls, (699.9, 0, 0), (-346.9, 0, 0)]):
        assert radius <= high * 2**-93


@pytest.mark.parametrize("radius", [2**-60, 2**-10, 0.99])
def test_exp_wide_ball_is_valid_and_tight(radius):
    balls = [(high, 0, radius) for high in (-347.0, -346.5 - radius, -1.3, 0, 20.1)]
    for result in evaluate_checked("exp", balls):
        assert result[2] <= 2.001 * radius * result[0] + 2**-500


def test_exp_very_negative_ball_is_negligible():
    balls = [(-347.001, 0, 0), (-400, 2**-50, 52.9), (-1e300, 1e280, 0), (-(2.0**60), 128, 2.0**59)]
    for high, low, radius in evaluate_checked("exp", balls[:2]) + list_balls(
        create_array(balls).exp()
    ):
        assert high == low == 0 < radius <= 2**-500


def test_exp_argument_below_float_range_is_negligible():
    results = list_balls(create_array([(-k / 2, 0, 0) for k in range(1410, 1430)]).exp())
    assert {result[:2] for result in results} == {(0, 0)}


def test_exp_outside_range_is_unbounded():
    balls = [(700.5, 0, 0), (710, 0, 0), (1e300, 0, 0), (0, 0, 1.3), (-400, 0, 54), (-348, 0, 1.5)]
    balls += [(-(2.0**62), 512, 2.0**62 - 512), (-(2.0**62), 0, 2.0**62), (math.nan, 0, 0)]
    balls += [(1, math.inf, 0), (1, -math.inf, 0), (-math.inf, 0, 0), (-400, -math.inf, 0)]
    balls += [(700, 0, 0)]
    assert not any(map(is_bounded, list_balls(create_array(balls).exp())))


def test_reduce_exp_argument_contains_exact_remainder():
    step = arb(2).log() / 1024
    for multiples in range(-4, 4), range(-500_000, 1_000_000):
        for x in create_worst_arguments(EXP_STEP, multiples, 100):
            x = (*x[:2], abs(x[0]) % 0.3 if x[1] > 0 else 0)
            r = elementary.reduce_exp_argument(x)
            k = round((x[0] - r[0]) / EXP_STEP)
            assert_contains(r, [end - k * step for end in get_endpoints(x) if k])
            assert abs(r[0]) < 2**-11.5
            assert r[2] <= 1.001 * x[2] + 4 * U * U * abs(x[0])


def test_sum_exp_series_largest_argument_meets_stated_error():
    rng = random.Random(1)
    for _ in range(200):
        high = rng.choice([-1, 1]) * 2**-11.5 * rng.uniform(0.9, 1)
        r = high, high * U * rng.uniform(-1, 1), 0.25
        series = elementary.sum_exp_series(r)
        assert abs(get_centre(series) / arb(get_centre(r)).exp() - 1) < 19 * U * U
        assert (abs(series[1]) < 2.1 * U, series[2]) == (True, 0.25)


def test_finish_exp_worst_series_error_is_covered():
    """The reduced argument is 0 here, so the series is 1 but for the error that it may have."""
    for k in range(-1024, 1024, 7):
        for error in -19 * U * U, 19 * U * U:
            result = elementary.finish_exp((k * EXP_STEP, 0.0, 0.0), (1.0, error, 0.0))
            assert_contains(result, [arb(2) ** fmpq(k, 1024)] if k % 1024 else [])


def test_estimate_exp_is_close_to_float_exp():
    for x in [0.0, *np.linspace(-1, 0, 60), -20.3, -346.9]:
        assert elementary.estimate_exp(x) == pytest.approx(math.exp(x), rel=4 * U * (1 - x), abs=0)
    for x in -347.5, -1e300, -math.inf, math.nan:
        assert 0 < elementary.estimate_exp(x) < 2**-500


def test_log_point_has_97_correct_bits():
    rng = random.Random(2)
    balls = [create_ball(rng, rng.choice([-499, -30, -1, 0, 0, 1, 499])) for _ in range(100)]
    for high, _, radius in evaluate_checked("log", [(abs(high), low, 0) for high, low, _ in balls]):
        assert radius <= max(1, abs(high)) * 2**-97


@pytest.mark.parametrize("ratio", [2**-60, 2**-10, 0.49])
def test_log_wide_ball_is_valid_and_tight(ratio):
    for result in evaluate_checked("log", [(high, 0, high * ratio) for high in (1e-9, 1, 1.9, 77)]):
        assert result[2] <= 1.001 * (ratio + ratio**2)


def test_log_outside_range_is_unbounded():
    balls = [(0, 0, 0), (-1, 0, 0), (1, 0, 0.75), (1, 0, 1), (5e-324, 0, 0), (1.7e308, 0, 0)]
    balls += [(2.0**-500, 0, 0), (2.0**500, 0, 0)]
    assert not any(map(is_bounded, list_balls(create_array(balls).log())))


@pytest.mark.parametrize("name", ["cos", "sin"])
def test_sinusoid_point_has_absolute_error_below_2_to_minus_100(name):
    balls = create_worst_arguments(ANGLE_STEP, range(-512, 512), 80)
    balls += [(k * ANGLE_STEP, 0, 0) for k in range(1, 60)]
    assert all(result[2] <= 2**-100 for result in evaluate_checked(name, balls))


def test_sinusoid_small_angle_is_valid():
    balls = create_worst_arguments(ANGLE_STEP, [-1, 0], 80)
    evaluate_checked("cos", balls)
    evaluate_checked("sin", balls)


@pytest.mark.parametrize("name", ["cos", "sin"])
def test_sinusoid_large_angle_or_wide_ball_is_valid_and_tight(name):
    rng = random.Random(3)
    balls = [create_ball(rng, rng.choice([10, 39]), rng.choice([0, 2**-41])) for _ in range(60)]
    for ball, result in zip(balls, evaluate_checked(name, balls), strict=True):
        assert result[2] <= 1.001 * ball[2] + 4 * U * U * abs(ball[0])


@pytest.mark.parametrize("name", ["cos", "sin"])
def test_sinusoid_beyond_2_to_40_is_unbounded(name):
    balls = [(2.0**40, 0, 0), (-(2.0**40), 0, 0), (1e300, 0, 0), (math.inf, 0, 0)]
    assert not any(map(is_bounded, list_balls(getattr(create_array(balls), name)())))


def test_exp_scalar_function_has_the_bits_of_array_function():
    balls = create_worst_arguments(EXP_STEP, range(-9999, 9999), 20)
    assert list(map(elementary.exp, balls)) == list_balls(create_array(balls).exp())
    assert to_fmpq(elementary.exp((0.0, 0.0, 0.0))[0]) == 1


def test_sinusoid_series_tails_meet_stated_error(monkeypatch):
    """Their effect on a cosine is below its radius, so only this shows a wrong coefficient."""
    calls, sum_series = [], elementary._sum_alternating_series
    monkeypatch.setattr(
        elementary, "_sum_alternating_series", lambda *xs: calls.append(xs) or sum_series(*xs)
    )
    for x in create_worst_arguments(ANGLE_STEP, [0], 20):
        elementary.cos(x, 0)
        for first, (square, tail, *_) in zip((6, 7), calls[-2:], strict=True):
            terms = ((-get_centre(square)) ** k / math.factorial(first + 2 * k) for k in range(6))
            assert abs(to_fmpq(tail) - sum(terms)) < fmpq(3, 2**53 * math.factorial(first))


def test_sum_alternating_series_covers_stated_tail_error():
    zero, error = (0.0, 0.0, 0.0), fmpq(1, 2**60)
    result = elementary._sum_alternating_series((1.0, 0.0, 0.0), 0.0, zero, zero, zero)
    assert_contains(result, [-error, error])
    assert to_fmpq(result[2]) < error * fmpq(3, 2)


def test_exp_ball_near_negligible_range_is_valid_or_unbounded():
    highs = [-346.5, -347.0, -347.5, -348.0, -348.5, -349.0, -350.0, -720.0, -1e9, -(2.0**60)]
    balls = [
        (high, sign * high * U, max(-347 - high + overlap, 0))
        for high in highs
        for sign in (-1, 0, 1)
        for overlap in (-(2**-30), 0, 2**-30, 0.4)
    ]
    for ball, result in zip(balls, list_balls(create_array(balls).exp()), strict=True):
        if is_bounded(result):
            assert_contains(result, [arb(max(end, -999)).exp() for end in get_endpoints(ball)])
        else:
            assert ball[2] >= 1


def test_finish_exp_largest_radius_is_valid():
    result = elementary.finish_exp((0.0, 0.0, 1.0), (1.0, 0.0, 1.0))
    assert_contains(result, [arb(-1).exp(), arb(1).exp()])


def test_estimate_exp_near_zero_is_almost_correctly_rounded():
    """The table's entry is exactly 1 here, and floats just below 1 are spaced by U."""
    for x in np.linspace(-0.49 * EXP_STEP, -0.4 * EXP_STEP, 50):
        assert abs(arb(elementary.estimate_exp(x)) - arb(x).exp()) < 0.51 * U


def test_log_one_is_centred_on_zero():
    assert evaluate_checked("log", [(1, 0, 0)])[0][:2] == (0, 0)


def test_cosine_table_radius_covers_derived_error_of_every_entry():
    """`_tabulate_powers` derives 2^−130 for the fixed-point power, and U² times its size."""
    for k in range(1024):
        ball, expected = elementary._get_cosine(k), arb.cos_pi_fmpq(fmpq(k, 512))
        derived_error = abs(get_centre(ball)) / 2**106 + fmpq(1, 2**130)
        assert abs(get_centre(ball) - expected) < derived_error <= to_fmpq(ball[2])


def test_power_of_two_table_meets_derived_error_in_every_entry():
    for k, words in enumerate(elementary._POWERS_OF_TWO):
        assert abs(get_centre(words) / arb(2) ** fmpq(k, 1024) - 1) < U * U


def test_sinusoid_largest_angles_reduce_to_below_2_to_minus_8():
    multiples = range(int(0.99 * 2**40 / ANGLE_STEP), int(2**40 / ANGLE_STEP) - 1)
    highs = [high for high, _, _ in create_worst_arguments(ANGLE_STEP, multiples, 40)]
    balls = [(high, sign * high * U, 0) for high in highs for sign in (-1, 1)]
    evaluate_checked("cos", balls)
    for ball in balls:
        assert abs(elementary._subtract_multiple(ball, elementary._ANGLE_STEP)[0]) < 2**-8

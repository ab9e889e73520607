"""The search for a safe forecast: a root in floats, then Newton steps in double words.

These functions run both compiled and as plain Python, with the same results. They use only basic
IEEE 754 operations, so the forecast is the same on every machine.
"""

from collections.abc import Callable
from math import nan

from k29.arithmetic.double_word.balls import ROUND_DOWN, Pair, get_magnitude, two_sum
from k29.arithmetic.double_word.compilation import compile_subroutine
from k29.arithmetic.double_word.conversion import Ball

NOT_FOUND = (nan, nan)
_MIN_STEP = 2.0**-25
"""A difference quotient over this step balances its rounding error against its curvature."""
_MAX_NEWTON_STEPS = 6
_MIN_SPACING = 2.0**-104


@compile_subroutine
def find_safe_point[S](
    estimate: Callable[[S, float], float],
    evaluate: Callable[[S, float, float], Ball],
    state: S,
    tolerance: float,
) -> Pair:
    """A point high + low in [0, 1] that is proved safe to within `tolerance`, or NOT_FOUND.

    That is: |S| ≤ tolerance there, or it is 1 and S ≥ 0, or it is 0 and S ≤ 0. `evaluate` encloses
    S at a double word. `estimate` only steers. As in `takemura.safe_move`, an endpoint is played
    if S has one sign at both, and otherwise a root, with 1/2 first.
    """
    first, last = estimate(state, 0.0), estimate(state, 1.0)
    if (first > 0 and last > 0) or (first < 0 and last < 0):
        endpoint = 1.0 if first > 0 else 0.0
        return _certify_endpoint(evaluate(state, endpoint, 0.0), endpoint, tolerance)
    centre = estimate(state, 0.5)
    is_centre_small = abs(centre) <= 2.0**-40 * abs(first - last)
    if is_centre_small and get_magnitude(evaluate(state, 0.5, 0.0)) <= tolerance:
        return 0.5, 0.0
    if first == 0 or last == 0:
        endpoint = 0.0 if first == 0 else 1.0
        return _certify_endpoint(evaluate(state, endpoint, 0.0), endpoint, tolerance)
    if (first > 0) == (centre > 0):
        root, slope = _estimate_root(estimate, state, 1.0, last, 0.5, centre)
    else:
        root, slope = _estimate_root(estimate, state, 0.0, first, 0.5, centre)
    return _refine_root(evaluate, state, root, slope, tolerance)


@compile_subroutine
def _certify_endpoint(stake: Ball, endpoint: float, tolerance: float) -> Pair:
    has_safe_sign = (stake[0] if endpoint else -stake[0]) * ROUND_DOWN > stake[2]
    magnitude = get_magnitude(stake)
    is_safe = magnitude <= tolerance or (has_safe_sign and magnitude < 2.0**1000)
    return (endpoint, 0.0) if is_safe else NOT_FOUND


@compile_subroutine
def _estimate_root[S](
    estimate: Callable[[S, float], float], state: S, a: float, f_a: float, b: float, f_b: float
) -> Pair:
    """A root between a and b, and the slope there, by the secant method inside a bracket.

    As in Brent's method, a step that leaves the bracket, or is not half as long as the step before
    last, gives way to bisection.
    """
    other_end, step, older_step = a, 1.0, 1.0
    while abs(other_end - b) > _MIN_STEP:
        change = f_b * (a - b) / (f_b - f_a) if f_a != f_b else 1.0
        if not (0 <= change / (other_end - b) < 1 and 2 * abs(change) < older_step):
            change = (other_end - b) / 2
        step, older_step = max(abs(change), _MIN_STEP), step
        point = b + step if other_end > b else b - step
        a, f_a, b, f_b = b, f_b, point, estimate(state, point)
        if (f_a > 0) != (f_b > 0):
            other_end = a
        if step == _MIN_STEP and abs(f_b) <= 2 * abs(f_b - f_a):
            break
    slope = (f_b - f_a) / (b - a)
    return (b - f_b / slope if slope else b), slope


@compile_subroutine
def _refine_root[S](
    evaluate: Callable[[S, float, float], Ball],
    state: S,
    root: float,
    slope: float,
    tolerance: float,
) -> Pair:
    """Newton and secant steps on the grid of spacing tolerance/2^16, or finer if S is steep."""
    spacing = tolerance * 2.0**-16
    while spacing * abs(slope) > tolerance / 4 and spacing > _MIN_SPACING:
        spacing /= 256
    high, low = _round_to_grid(root, 0.0, spacing)
    previous_value = step = 0.0
    for _ in range(_MAX_NEWTON_STEPS):
        if not 0 <= high <= 1:
            break
        stake = evaluate(state, high, low)
        if get_magnitude(stake) <= tolerance:
            return high, low
        if step and stake[0] != previous_value:
            slope = (stake[0] - previous_value) / step
        if not slope:
            break
        previous_value, step = stake[0], -stake[0] / slope
        high, low = _round_to_grid(high, low + step, spacing)
    return NOT_FOUND


@compile_subroutine
def _round_to_grid(high: float, low: float, spacing: float) -> Pair:
    """A normalised pair in [0, 1] on the grid, near high + low. NaN stays NaN."""
    high, low = two_sum(high, low)
    if high < 0:
        return 0.0, 0.0
    if high > 1 or (high == 1 and low > 0):
        return 1.0, 0.0
    return two_sum(_round_to_multiple(high, spacing), _round_to_multiple(low, spacing))


@compile_subroutine
def _round_to_multiple(value: float, spacing: float) -> float:
    """Floats from 2^52·spacing up are multiples of `spacing`, so adding that much rounds."""
    shift = 2.0**52 * (spacing if value > 0 else -spacing)
    return value + shift - shift if abs(value) < abs(shift) else value

"""exp, log, cos and sin of one ball, for compiled code. They use no mathematical library."""

from fractions import Fraction
from math import factorial, nan

import numpy as np
from numpy.typing import NDArray

from k29.arithmetic import elementary
from k29.arithmetic.double_word.balls import (
    ONE,
    ROUND_UP,
    ZERO,
    add,
    fast_two_sum,
    get_magnitude,
    multiply,
    multiply_pairs,
    negate,
    two_sum,
)
from k29.arithmetic.double_word.compilation import compile_inline, compile_subroutine, fma
from k29.arithmetic.double_word.conversion import (
    TINY,
    UNBOUNDED,
    Ball,
    U,
    convert_ratio,
    convert_real,
)
from k29.arithmetic.enclosure import Real, get_midpoint
from k29.arithmetic.fixed import to_fixed

_INDEX_BITS = 10
_TABLE_SIZE = 1 << _INDEX_BITS
_TABLE_SCALE = 160
_LOG_TWO = elementary.log(2, _TABLE_SCALE)
_ANGLE = 2 * elementary.pi(_TABLE_SCALE) / _TABLE_SIZE


def _tabulate_powers(real_part: Real, imaginary_part: Real) -> NDArray[np.float64]:
    """The high and low words of Re(w^j) for j < 1024, where |w^j| ≤ 2.

    w is known to 2^−150, so the fixed-point powers are within 2^−130. Splitting a power into two
    words then costs at most U² times its size.
    """
    c, s = (to_fixed(get_midpoint(part), _TABLE_SCALE) for part in (real_part, imaginary_part))
    one = 1 << _TABLE_SCALE
    x, y, rows = one, 0, []
    for _ in range(_TABLE_SIZE):
        rows.append(convert_ratio(x, one)[:2])
        x, y = x * c - y * s >> _TABLE_SCALE, x * s + y * c >> _TABLE_SCALE
    return np.array(rows)


_POWERS_OF_TWO = _tabulate_powers(elementary.exp(_LOG_TWO / _TABLE_SIZE), Fraction(0))
_COSINES = _tabulate_powers(elementary.cos(_ANGLE), elementary.sin(_ANGLE))
_EXP_STEP, _ANGLE_STEP = convert_real(_LOG_TWO / _TABLE_SIZE), convert_real(_ANGLE)
_LOG_TWO_BALL = convert_real(_LOG_TWO)
_SERIES = tuple(convert_ratio(1, factorial(k)) for k in range(11))
_SHIFT = 1.5 * 2.0**52
_SHIFT_BITS = int(np.float64(_SHIFT).view(np.int64))


@compile_inline
def _get_power_of_two(exponent: int) -> float:
    """2^exponent for |exponent| ≤ 1022, from its bits."""
    return float(np.int64(np.int64(exponent + 1023) << 52).view(np.float64))


@compile_inline
def _apply_horner_step(c: Ball, r: Ball, high: float, low: float) -> tuple[float, float]:
    """c + r·(high + low) for |r| < 2^−11 and |high| < 2c: within 5U²·c, with |low| < 2.1U·c."""
    product, product_low = multiply_pairs(r[0], r[1], high, low)
    total, error = fast_two_sum(c[0], product)
    return total, error + (product_low + c[1])


@compile_inline
def _round_quotient(x: float, step: Ball) -> tuple[int, float]:
    """An integer near x/step, as an int and as a float, for |x/step| < 2^50.

    Floats near _SHIFT are spaced by 1, so the fma rounds to an integer, held in the low bits.
    """
    shifted = fma(x, 1 / step[0], _SHIFT)
    return int(np.float64(shifted).view(np.int64)) - _SHIFT_BITS, shifted - _SHIFT


@compile_inline
def _subtract_multiple(x: Ball, step: Ball) -> Ball:
    """x − k·step, for the k of `_round_quotient`, |x| < 2^40 and either of the two steps.

    The first fma is exact. With 2^e ≤ step < 2^(e + 1), its result is under 2^e in size, and if
    k ≠ 0 it is a multiple of 2^(e − 53). The callers' own radii cover underflow.
    """
    k = _round_quotient(x[0], step)[1]
    rest = fma(-k, step[1], x[1])
    high, low = two_sum(fma(-k, step[0], x[0]), rest)
    return high, low, fma(abs(k), step[2], fma(U, abs(rest), x[2])) * ROUND_UP


@compile_inline
def reduce_exp_argument(x: Ball) -> Ball:
    """The r for which exp x = 2^(k/1024)·exp r. Its midpoint is under 2^−11.5 in size."""
    return _subtract_multiple(x, _EXP_STEP)


@compile_inline
def sum_exp_series(r: Ball) -> Ball:
    """exp of r's midpoint as an unnormalised pair, within 19U² relatively, and r's own radius.

    The series stops after r^7, which costs under U². Its terms from r^4 are summed in floats,
    within 2.1U·r^4/24 < 12U². The Horner steps cost under 6U², since r damps all but the last.
    """
    high = fma(r[0], _SERIES[7][0], _SERIES[6][0])
    high = fma(r[0], fma(r[0], high, _SERIES[5][0]), _SERIES[4][0])
    high, low = _apply_horner_step(_SERIES[3], r, high, 0.0)
    high, low = _apply_horner_step(_SERIES[2], r, high, low)
    high, low = _apply_horner_step(ONE, r, high, low)
    high, low = _apply_horner_step(ONE, r, high, low)
    return high, low, r[2]


@compile_inline
def finish_exp(x: Ball, series: Ball) -> Ball:
    """Multiply the series by 2^(k/1024).

    The table costs U², and `multiply_pairs` with α = 2.1 and β = 1 under 9U². With the series'
    error that is under 2^−101, and the bound has 2^−100, which also covers underflow, as the
    result is over 2^−510. A radius ρ ≤ 1 of r adds e^ρ − 1 ≤ 2ρ. The result is unbounded for a
    larger ρ, and for a high word from 700 on.

    For a ball below −347 the result is 0 ± TINY, since e^−347 < TINY/1.5. The fma in that test
    turns a high word of −∞ into NaN. Any other ball with a high word below −349 has ρ > 1, so k
    needs no lower limit. Special cases only select operands, because an early return would prevent
    vectorisation.
    """
    is_negligible = fma(abs(x[0]), 4 * U, x[0]) + (x[2] + abs(x[1])) * ROUND_UP < -347
    high, low, rho = ZERO if is_negligible else series
    k = _round_quotient(0.0 if is_negligible else x[0], _EXP_STEP)[0]
    index, scale = k & _TABLE_SIZE - 1, _get_power_of_two(k >> _INDEX_BITS)
    high, low = multiply_pairs(high, low, _POWERS_OF_TWO[index, 0], _POWERS_OF_TWO[index, 1])
    high, low = fast_two_sum(high, low)
    is_in_range = (x[0] < 700) & (rho <= 1)
    extra_radius = TINY if is_negligible else 0.0 if is_in_range else nan
    relative_radius = fma(2.0, rho, 2.0**-100) * ROUND_UP
    return high * scale, low * scale, fma(high * scale, relative_radius, extra_radius)


@compile_subroutine
def exp(x: Ball) -> Ball:
    """An array takes the three phases in three loops, whose shorter bodies overlap in the CPU."""
    return finish_exp(x, sum_exp_series(reduce_exp_argument(x)))


@compile_inline
def estimate_exp(x: float) -> float:
    """exp x for x ≤ 0, to about the accuracy of a float and with no error bound."""
    x = x if x > -347 else -347.0
    k, multiple = _round_quotient(x, _EXP_STEP)
    r = fma(-multiple, _EXP_STEP[0], x)
    series = fma(r, fma(r, fma(r, fma(r, 1 / 24, 1 / 6), 1 / 2), 1.0), 1.0)
    power: float = _POWERS_OF_TWO[k & _TABLE_SIZE - 1, 0]
    return series * power * _get_power_of_two(k >> _INDEX_BITS)


@compile_subroutine
def log(x: Ball) -> Ball:
    """Write x = m·2^e with 1 ≤ m < 2. For any guess g, ln m = g + ln(1 + d) with d = m·e^−g − 1.

    If |d| ≤ 1/2, then ln(1 + d) is within d² of d. That square does not underflow, since d has the
    radius of `exp`. The guess is the series of 2·artanh((m − 1)/(m + 1)) in floats. The result is
    unbounded unless the high word of x is strictly between 2^−500 and 2^500.
    """
    if not TINY < x[0] < 1 / TINY:
        return UNBOUNDED
    exponent = (int(np.float64(x[0]).view(np.int64)) >> 52) - 1023
    m = multiply(x, (_get_power_of_two(-exponent), 0.0, 0.0))
    t, series = (m[0] - 1) / (m[0] + 1), 0.0
    for denominator in range(35, 0, -2):
        series = fma(series, t * t, 2 / denominator)
    guess = t * series, 0.0, 0.0
    d = add(multiply(m, exp(negate(guess))), negate(ONE))
    size = get_magnitude(d)
    logarithm = add(add(guess, d), (0.0, 0.0, size * size * ROUND_UP))
    result = add(logarithm, multiply((float(exponent), 0.0, 0.0), _LOG_TWO_BALL))
    return result if size <= 0.5 else UNBOUNDED


@compile_inline
def _sum_alternating_series(square: Ball, tail: float, c0: Ball, c1: Ball, c2: Ball) -> Ball:
    """c0 − q·(c1 − q·(c2 − q·t)) for q = square, where `tail` is within 2^−60 of t."""
    q = negate(square)
    return add(c0, multiply(q, add(c1, multiply(q, add(c2, multiply(q, (tail, 0.0, 2.0**-60)))))))


@compile_inline
def _get_cosine(k: int) -> Ball:
    index = k & _TABLE_SIZE - 1
    return _COSINES[index, 0], _COSINES[index, 1], 2.0**-105


@compile_inline
def cos(x: Ball, quarter_turns: int) -> Ball:
    """cos(x − quarter_turns·π/2), from cos(a + r) = cos a·cos r − sin a·sin r with a in the table.

    The result is unbounded unless |x| < 2^40. Then the midpoint of r is at most π/1024, plus 2^−12
    for the error of the quotient and 2^−13 for the low word of x, which is under 2^−8 in all.

    The series are summed at the midpoint of r, where q = r² ≤ 2^−16. Their tails are
    1/6! − q/8! + q²/10! − … and the like with odd factorials. Three terms leave out under 2^−76,
    and in floats they err by under 3U/6! < 2^−60. The radius of r is added last, as |cos′| ≤ 1.
    """
    k = _round_quotient(x[0], _ANGLE_STEP)[0] - quarter_turns * (_TABLE_SIZE // 4)
    r = _subtract_multiple(x, _ANGLE_STEP)
    midpoint = r[0], r[1], 0.0
    square = multiply(midpoint, midpoint)
    q = square[0]
    even_tail = fma(-q, fma(-q, _SERIES[10][0], _SERIES[8][0]), _SERIES[6][0])
    odd_tail = fma(-q, fma(-q, _SERIES[10][0] / 11, _SERIES[9][0]), _SERIES[7][0])
    cosine = _sum_alternating_series(square, even_tail, ONE, _SERIES[2], _SERIES[4])
    sine = multiply(
        midpoint, _sum_alternating_series(square, odd_tail, ONE, _SERIES[3], _SERIES[5])
    )
    result = add(
        multiply(_get_cosine(k), cosine), multiply(_get_cosine(k + _TABLE_SIZE // 4), sine)
    )
    return add(result, (0.0, 0.0, r[2] if abs(x[0]) < 2.0**40 else nan))

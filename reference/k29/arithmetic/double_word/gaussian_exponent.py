"""−Σ (aⱼ − bⱼ)², one coordinate at a time, as the argument of an exponential.

The sum is kept as high + low, with OFFSET added to the high word. While that stays under 2·OFFSET
it has a fixed spacing, which makes its rounding errors cheap to recover. Beyond that the
exponential is negligible, and the result is just −400: `elementary.exp` gives 0 ± TINY for both.
"""

from math import inf, nan

import numpy as np

from k29.arithmetic.double_word.balls import two_sum
from k29.arithmetic.double_word.compilation import compile_inline, fma
from k29.arithmetic.double_word.conversion import Ball, U

OFFSET = 512.0
_SPACING = 2.0**-46


@compile_inline
def split_query(b: Ball) -> Ball:
    """b with a multiple of _SPACING as its high word, and its part of `add_coordinate`'s ρ."""
    high = float(np.rint(b[0] / _SPACING)) * _SPACING
    return high, (b[0] - high) + b[1], b[2] + 4 * U * (_SPACING + U * abs(b[0]))


@compile_inline
def add_coordinate(state: Ball, a: Ball, b: Ball) -> Ball:
    """Add (a − b)² to the state (high, low, ρ), for a b from `split_query`.

    The difference is h + l. If |h| < 128, its rounding error is recovered exactly: either |a| < 128
    and Fast2Sum applies, as b is a multiple of a's last place, or h is exact. With |h| < 23, l and
    its parts are under λ = 2^−46 + U·(|a| + |b|), and are rounded three times. ρ collects 4Uλ for
    that, and the two radii.
    """
    h = a[0] - b[0]
    rest = (a[0] - (h + b[0])) + (a[1] - b[1])
    high = fma(h, h, state[0])
    low = fma(fma(2.0, h, rest), rest, state[1] + fma(h, h, state[0] - high))
    return high, low, state[2] + fma(4 * U * U, abs(a[0]), a[2] + b[2])


@compile_inline
def finish_exponent(state: Ball, step_count: int) -> Ball:
    """The ball after m = step_count steps, which is unbounded unless ρ ≤ U.

    Let H = high − OFFSET and Λ = ρ/4U, so that m·2^−46 ≤ Σλ ≤ Λ ≤ 1/4. The high word's errors are
    at most 2^−44 each, and Σ|(2h + l)·l| ≤ Λ·(2 + H), so the low word stays under 3Λ·(2 + H). Its
    2m roundings, and those of its terms, cost under (6m + 3)·UΛ·(2 + H). Errors of ρ in the
    differences cost under ρ·(2 + H). That is (1.5m + 1.75)·ρ·(2 + H) in all, and the bound has room
    for its own roundings and for underflow. If H ≥ 512, the true sum is over (√511 − 1/2)² > 400.
    """
    size, low, rho = state[0] - OFFSET, state[1], state[2]
    is_bounded = (rho <= U) & (abs(low) < inf)
    radius = (1.5 * step_count + 2) * rho * (2 + size)
    high, low = two_sum(-size, -low)
    high, low, radius = (high, low, radius) if size < OFFSET else (-400.0, 0.0, 0.0)
    return high, low, radius if is_bounded else nan

"""Arithmetic on one ball, for compiled code. See `conversion` for the representation.

Each result contains the operation's value at all points of its operands, and is unbounded if one
of them is. The error bounds are running ones: a rounded result y adds U·|y| to the radius.
Those functions that use no `fma` also run as plain Python.
"""

from math import sqrt as sqrt_rounded

from k29.arithmetic.double_word.compilation import compile_inline, fma
from k29.arithmetic.double_word.conversion import TINY, UNBOUNDED, Ball, U

type Pair = tuple[float, float]

ROUND_UP, ROUND_DOWN = 1 + 2.0**-48, 1 - 2.0**-48
"""These factors outweigh up to 30 relative errors of U in a bound made of non-negative terms: its
own roundings, and the use of |high| for |high + low|."""
ZERO, ONE = (0.0, 0.0, 0.0), (1.0, 0.0, 0.0)


@compile_inline
def two_sum(a: float, b: float) -> Pair:
    """Knuth's TwoSum: the rounded sum and its exact error, which is NaN after overflow."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


@compile_inline
def fast_two_sum(a: float, b: float) -> Pair:
    """Dekker's Fast2Sum: `two_sum` for |a| ≥ |b|, or for a multiple a of b's last place."""
    total = a + b
    return total, b - (total - a)


@compile_inline
def multiply_pairs(a_high: float, a_low: float, b_high: float, b_low: float) -> Pair:
    """An unnormalised product, without a radius.

    Let |a_low| ≤ αU·|a_high| and |b_low| ≤ βU·|b_high|, with no underflow. The innermost fma is
    exact. To first order, relative to the product, the other two have results of at most
    (1 + β)U and (1 + α + β)U, and a_low·b_low is left out: an error of (2 + α + 2β + αβ)U².
    """
    high = a_high * b_high
    return high, fma(a_low, b_high, fma(a_high, b_low, fma(a_high, b_high, -high)))


@compile_inline
def get_magnitude(a: Ball) -> float:
    """An upper bound on |a|."""
    return (abs(a[0]) + abs(a[1]) + a[2]) * ROUND_UP


@compile_inline
def negate(a: Ball) -> Ball:
    return -a[0], -a[1], a[2]


@compile_inline
def add(a: Ball, b: Ball) -> Ball:
    """Only the two sums of low words round.

    Their errors are multiples of 2^−1074, so a bound that underflows is still not below them.
    Fast2Sum is exact here. Either `total` is far above `rest`, or the high words cancelled
    exactly, and then `total` is a multiple of the last place of `rest`.
    """
    total, error = two_sum(a[0], b[0])
    lows = a[1] + b[1]
    rest = error + lows
    high, low = fast_two_sum(total, rest)
    return high, low, (U * (abs(lows) + abs(rest)) + (a[2] + b[2])) * ROUND_UP


@compile_inline
def multiply(a: Ball, b: Ball) -> Ball:
    """`multiply_pairs` with its errors: two roundings, the omitted term and the operands' radii.

    TINY covers underflow. A factor of exactly 0 causes none, and its product stays exact.
    """
    product = a[0] * b[0]
    partial = fma(a[0], b[1], fma(a[0], b[0], -product))
    rest = fma(a[1], b[0], partial)
    high, low = fast_two_sum(product, rest)
    a_size, b_size = abs(a[0]) + a[2], abs(b[0]) + b[2]
    rounding = fma(U, abs(partial) + abs(rest), abs(a[1] * b[1]))
    radius = fma(a_size, b[2], fma(abs(b[0]), a[2], rounding))
    return high, low, fma(radius, ROUND_UP, 0.0 if (a_size == 0) | (b_size == 0) else TINY)


@compile_inline
def divide(a: Ball, b: Ball) -> Ball:
    """For any guess q, |a/b − q| = |a − q·b|/|b|. TINY covers underflow in that quotient."""
    first = a[0] / b[0]
    high, low = two_sum(first, (fma(-first, b[0], a[0]) + fma(-first, b[1], a[1])) / b[0])
    residual = get_magnitude(add(a, multiply((-high, -low, 0.0), b)))
    least_divisor = abs(b[0]) * ROUND_DOWN - b[2]
    radius = residual / least_divisor * ROUND_UP + (TINY if residual else 0.0)
    return (high, low, radius) if least_divisor > TINY else UNBOUNDED


@compile_inline
def sqrt(a: Ball, is_nonnegative: bool) -> Ball:
    """For any guess q > 0, |√a − q| = |a − q²|/(√a + q) ≤ |a − q²|/q.

    A ball that may reach below 0 has a root only if the caller knows that its true value does not.
    """
    first = sqrt_rounded(abs(a[0]))
    high, low = two_sum(first, (fma(-first, first, a[0]) + a[1]) / (2 * first))
    residual = get_magnitude(add(a, multiply((-high, -low, 0.0), (high, low, 0.0))))
    if a[0] * ROUND_DOWN > a[2] + TINY:
        return high, low, residual / high * ROUND_UP + TINY
    size = get_magnitude(a)
    return (0.0, 0.0, sqrt_rounded(size) * ROUND_UP) if is_nonnegative or size == 0 else UNBOUNDED


@compile_inline
def maximum(a: Ball, b: Ball) -> Ball:
    """The larger operand, where that is certain.

    Otherwise max(a, b) = b + max(a − b, 0) is within |a − b| of b. That includes an unbounded
    operand, since the difference then has a NaN high word, or an infinite or NaN radius.
    """
    difference = add(a, negate(b))
    is_certain = abs(difference[0]) * ROUND_DOWN > difference[2] + TINY
    high, low, radius = a if is_certain & (difference[0] > 0) else b
    if not is_certain:
        radius = (radius + get_magnitude(difference)) * ROUND_UP
    return high, low, radius


@compile_inline
def compare_exact(a: Ball, b: Ball) -> Ball:
    is_exact = abs(a[1]) + abs(b[1]) + a[2] + b[2] == 0
    return ONE if is_exact & (a[0] == b[0]) else ZERO


@compile_inline
def get_relative_error(key: Ball) -> Ball:
    """A ball that contains key/midpoint and 1, for a key whose midpoint is in [1/4, 4].

    Algorithms that order such keys treat their midpoints as exact, and multiply by this factor.
    For positive a and b, min(a, b) over the minimum of their midpoints lies between their two
    ratios, and so in the product of their two factors.
    """
    return (1.0, 0.0, 4 * key[2] * ROUND_UP) if 0.25 <= key[0] <= 4 else UNBOUNDED

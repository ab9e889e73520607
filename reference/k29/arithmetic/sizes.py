"""Limits on the size of numbers, so that no formula takes unbounded time or memory."""

from fractions import Fraction

from mpmath.libmp import from_man_exp, fzero

from k29.arithmetic.derivatives import DualInterval
from k29.arithmetic.enclosure import Enclosure, Real, enclose
from k29.arithmetic.endpoints import End
from k29.errors import Indeterminate

MAX_EXACT_BITS = 1 << 15
MAX_BINARY_EXPONENT = 1 << 16


def get_bit_length(value: Fraction) -> int:
    """Return the larger bit length of the numerator and the denominator."""
    numerator, denominator = value.as_integer_ratio()
    return max(numerator.bit_length(), denominator.bit_length())


def limit_size(value: Real, precision: int) -> Real:
    """Return a representation of `value` of bounded size.

    A fraction longer than MAX_EXACT_BITS is enclosed. With M = MAX_BINARY_EXPONENT, an end smaller
    than 2^−M moves outward to 0 or ±2^−M, and an end as large as 2^M is refused.
    """
    if not isinstance(value, Enclosure):
        if get_bit_length(value) <= MAX_EXACT_BITS:
            return value
        value = enclose(value, precision)
    lo, hi = value.ends
    result = Enclosure(
        (_limit_end(lo, is_lower=True), _limit_end(hi, is_lower=False)), value.precision
    )
    if isinstance(value, DualInterval):
        return DualInterval(result, limit_size(value.slope, precision))
    return result


def _limit_end(end: End, is_lower: bool) -> End:
    """Round an end below 2^−MAX_BINARY_EXPONENT down if it `is_lower`, and up otherwise."""
    is_negative, _, exponent, bit_length = end
    size = exponent + bit_length  # 2^(size − 1) ≤ |end| < 2^size, and the size of 0 is 0.
    if size > MAX_BINARY_EXPONENT:
        raise Indeterminate(f"a number beyond 2^{MAX_BINARY_EXPONENT} is too large to compute")
    if size > -MAX_BINARY_EXPONENT:
        return end
    tiny: End = from_man_exp(-1 if is_lower else 1, -MAX_BINARY_EXPONENT)
    return tiny if is_negative == is_lower else fzero

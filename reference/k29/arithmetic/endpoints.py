"""Intervals as pairs of mpmath's raw binary numbers, and their conversion from and to rationals."""

from fractions import Fraction

from mpmath.libmp import from_man_exp, fzero

from k29.errors import InputError

type End = tuple[int, int, int, int]
"""mpmath's raw binary number: sign bit, mantissa, exponent, and the mantissa's bit length."""
type Ends = tuple[End, End]


def round_outward(value: Fraction | int, precision: int) -> Ends:
    """Return the nearest numbers of `precision` bits below and above `value`."""
    if precision < 2:  # mpmath takes 0 to mean "do not round", or never returns.
        raise InputError(f"the precision must be at least 2 bits, not {precision}")
    numerator, denominator = value.as_integer_ratio()
    if denominator & (denominator - 1):
        # The quotient has at least `precision` bits, so no such number lies between it and the next
        # integer. The value is not dyadic, so it lies strictly between them.
        scale = precision + denominator.bit_length()
        below = (numerator << scale) // denominator
        above = below + 1
    else:
        scale, below, above = denominator.bit_length() - 1, numerator, numerator
    return from_man_exp(below, -scale, precision, "f"), from_man_exp(above, -scale, precision, "c")


def convert_to_fraction(end: End) -> Fraction:
    is_negative, mantissa, exponent, _ = end
    numerator = -int(mantissa) if is_negative else int(mantissa)
    return Fraction(numerator << exponent) if exponent > 0 else Fraction(numerator, 1 << -exponent)


def get_interval_sign(ends: Ends) -> int | None:
    """Return −1, 0 or 1 if every point of the interval has that sign, and None otherwise."""
    lo, hi = ends
    if hi[0]:
        return -1
    if lo[1] and not lo[0]:
        return 1
    return 0 if lo == hi == fzero else None

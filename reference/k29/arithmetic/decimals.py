"""All formatting of numbers, as text that `Fraction` reads back. Bounds are rounded outward."""

from collections.abc import Sequence
from decimal import (
    MAX_EMAX,
    MIN_EMIN,
    ROUND_CEILING,
    ROUND_FLOOR,
    ROUND_HALF_EVEN,
    Context,
    Decimal,
    Inexact,
)
from fractions import Fraction
from functools import lru_cache

from k29.arithmetic.enclosure import Real, approximate, get_lower, get_midpoint, get_upper
from k29.arithmetic.exact import MAX_LENGTH, quote_value
from k29.errors import InputError

_EXACT_BITS = 3 * MAX_LENGTH
"""A fraction of this many bits in all has fewer than MAX_LENGTH digits, as log₁₀ 2 < 1/3."""
_EXACT_CONTEXT = Context(prec=MAX_LENGTH // 3, traps=[Inexact])


def count_digits(bits: int) -> int:
    """Return the number of significant decimal digits that represent `bits` bits."""
    return bits * 302 // 1000 + 2


def format_integer(value: int) -> str:
    """Return all the digits of `value`. Unlike str(), this has no limit of 4,300 digits."""
    return str(Decimal(value))


def format_exact(value: Fraction) -> str:
    """Return `value` as text that `parse_number` reads back, or raise `InputError`."""
    numerator, denominator = value.as_integer_ratio()
    if numerator.bit_length() + denominator.bit_length() > _EXACT_BITS:
        raise InputError(
            f"{quote_value(value)} takes more than {MAX_LENGTH} characters to write exactly"
        )
    return str(numerator) if denominator == 1 else f"{numerator}/{denominator}"


def format_exact_decimal(value: Fraction) -> str:
    """Return `value` as a decimal without an exponent, or as a ratio if that would be rounded."""
    try:
        return f"{_EXACT_CONTEXT.divide(*value.as_integer_ratio()):f}"
    except Inexact:
        return format_exact(value)


def format_decimal(value: Fraction, digits: int = 17) -> str:
    """Round `value` to nearest, without exponent or trailing zeros. 17 digits identify a float."""
    context = _get_context(digits, ROUND_HALF_EVEN, min_exponent=MIN_EMIN)
    return f"{context.normalize(context.divide(*value.as_integer_ratio())):f}"


def format_outward(value: Real, digits: int) -> tuple[str, str]:
    """Format a lower and an upper bound. Both equal `value` if it is exact and `is_short`."""
    if isinstance(value, Fraction) and is_short(value):
        return str(value), str(value)
    return format_lower_bound(value, digits), format_upper_bound(value, digits)


def format_upper_bound(value: Real, digits: int) -> str:
    """Return a decimal of at most `digits` significant digits that is not below `value`."""
    return _format_rounded(get_upper(value), digits, ROUND_CEILING)


def format_lower_bound(value: Real, digits: int) -> str:
    """Return a decimal of at most `digits` significant digits that is not above `value`."""
    return _format_rounded(get_lower(value), digits, ROUND_FLOOR)


def brief(value: Real | float, digits: int = 6) -> str:
    """Format a number for display, rounded to nearest.

    Parameters
    ----------
    value : Fraction, Enclosure or float
        An enclosure is represented by its midpoint.
    digits : int
        The number of significant digits.

    Returns
    -------
    str
        The decimal text.

    Examples
    --------
    >>> brief(Fraction(2, 3), 3)
    '0.667'
    """
    if isinstance(value, float):
        return str(value)
    context = _get_context(digits, ROUND_HALF_EVEN, min_exponent=MIN_EMIN)
    return str(context.divide(*get_midpoint(value).as_integer_ratio())).lower()


def format_compact(value: Fraction) -> str:
    """Format `value` as `brief` does, without trailing zeros."""
    return format(Decimal(brief(value)).normalize(), "f" if 1e-6 < abs(value) < 1e6 else "g")


def format_estimate(value: Real | float, digits: int = 4) -> str:
    """Format a float near `value`, without trailing zeros. It is never a bound."""
    return f"{approximate(value):z.{digits}g}"


def format_fixed(value: Real, decimal_count: int) -> str:
    """Like `format_estimate`, with `decimal_count` decimals, or with an exponent from 10⁴ on."""
    if abs(estimate := approximate(value)) < 1e4:
        return f"{estimate:z.{decimal_count}f}"
    return format_estimate(estimate, decimal_count)


def format_vector(values: Sequence[Real], digits: int) -> str:
    """Format `values` as `brief` does, in parentheses if there are several."""
    text = ", ".join(brief(value, digits) for value in values)
    return text if len(values) == 1 else f"({text})"


def format_short(value: Fraction) -> str:
    """Return `value` exactly: as 1e-9 or 0.05 if 17 digits suffice, and otherwise as a ratio."""
    return text if Fraction(text := brief(value, 17)) == value else format_exact(value)


def quote_number(number: Fraction) -> str:
    """Format `number` for an error message: as a decimal, if 12 digits give it exactly."""
    text = f"{number:.12g}"
    return text if Fraction(text) == number else quote_value(number)


def is_short(value: Fraction) -> bool:
    """Return whether str(value) has at most MAX_LENGTH characters, by a quick sufficient test."""
    return value.numerator.bit_length() + value.denominator.bit_length() <= _EXACT_BITS


def _format_rounded(value: Fraction, digits: int, rounding: str) -> str:
    return str(_get_context(digits, rounding).divide(*value.as_integer_ratio())).lower()


@lru_cache(maxsize=64)
def _get_context(digits: int, rounding: str, min_exponent: int = -1500) -> Context:
    # The default keeps the exponent of a tiny bound within what `parse_number` reads back.
    return Context(prec=digits, rounding=rounding, Emin=min_exponent, Emax=MAX_EMAX, traps=[])

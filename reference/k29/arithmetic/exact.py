"""Exact rationals, from text and from Python's and NumPy's numbers."""

import numbers
import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import SupportsFloat

from k29.errors import InputError

ZERO, HALF, ONE = Fraction(0), Fraction(1, 2), Fraction(1)

type Point = tuple[Fraction, ...]
type Number = Fraction | Decimal | SupportsFloat | str
"""Anything that `exact` reads."""

MAX_LENGTH = 4000
"""Characters in a number. Python itself refuses to read integers of more than 4,300 digits."""
MAX_EXPONENT = 3000
_DIGIT_LIMIT = 10**MAX_LENGTH
_POWERS_OF_TEN = [10**exponent for exponent in range(64)]

_QUOTED = Context(prec=20, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])
_RATIO = re.compile(r"([-+]?\d+)\s*/\s*(\d+)", re.ASCII)
_DECIMAL = re.compile(r"([-+]?)(?=\.?\d)(\d*+)\.?(\d*)(?:e([-+]?\d+))?\s*(%?)", re.ASCII | re.I)
_HEXADECIMAL = re.compile(
    r"([-+]?)0x(?=\.?[\da-f])([\da-f]*+)\.?([\da-f]*)(?:p([-+]?\d+))?", re.ASCII | re.I
)


def exact(value: object) -> Fraction:
    """Convert a number to a Fraction without rounding.

    Parameters
    ----------
    value : str, int, float, Fraction, Decimal or NumPy scalar
        Text has the value that is written, and a float has its binary value.

    Returns
    -------
    Fraction
        The same number. NaN, infinities and other objects raise `InputError`.

    Examples
    --------
    >>> exact("0.1"), exact(0.25)
    (Fraction(1, 10), Fraction(1, 4))
    """
    if type(value) is Fraction:
        return value
    if isinstance(value, str | Decimal):
        return parse_number(str(value))
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if hasattr(value, "as_integer_ratio"):
        try:
            return Fraction(*value.as_integer_ratio())
        except ValueError, OverflowError:
            raise InputError(f"{value} is not a finite number") from None
    is_numpy_scalar = getattr(value, "shape", None) == ()
    if is_numpy_scalar and hasattr(value, "item") and type(value.item()) in (bool, int, float):
        return exact(value.item())
    raise InputError(f"{quote_value(value)} is not an exact number")


def parse_plain_decimal(text: str) -> Fraction | None:
    """The value of a short run of digits with at most one point. None for any other text."""
    whole, _, part = text.partition(".")
    digits = whole + part
    if digits.isdigit() and digits.isascii() and len(digits) < len(_POWERS_OF_TEN):
        return Fraction(int(digits), _POWERS_OF_TEN[len(part)])
    return None


def parse_number(text: str) -> Fraction:
    """The exact value of text such as `0.3`, `3/10`, `1e-3`, `30%` or `0x1.8p-1`."""
    numerator, slash, denominator = text.partition("/")
    if not slash and (number := parse_plain_decimal(text)) is not None:
        return number
    is_plain_ratio = numerator.isdigit() and denominator.isdigit() and text.isascii()
    if is_plain_ratio and len(text) <= MAX_LENGTH and (divisor := int(denominator)):
        return Fraction(int(numerator), divisor)
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if len(text) > MAX_LENGTH:
        raise InputError(f"{quote_value(text)} is longer than the limit of {MAX_LENGTH} characters")
    if match := _RATIO.fullmatch(text):
        if not int(match[2]):
            raise InputError(f"{quote_value(text)} divides by zero")
        return Fraction(int(match[1]), int(match[2]))
    if match := _DECIMAL.fullmatch(text):
        sign, whole, part, exponent, percent = match.groups()
        shift = len(part) + 2 * len(percent)
        return _scale_digits(
            text, int(sign + whole + part), 10, _parse_exponent(text, exponent) - shift
        )
    if match := _HEXADECIMAL.fullmatch(text):
        sign, whole, part, exponent = match.groups()
        return _scale_digits(
            text, int(sign + whole + part, 16), 2, _parse_exponent(text, exponent) - 4 * len(part)
        )
    raise InputError(f"{quote_value(text)} is not a number" if text else "the value is missing")


def validate_integer(value: object, name: str, minimum: int, maximum: int) -> int:
    """Return `value` as an int, or raise `InputError` about the setting `name`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Rational):
        raise InputError(f"{name} must be a whole number, not {quote_value(value)}")
    number = exact(value)
    if number.denominator != 1 or not minimum <= number <= maximum:
        raise InputError(
            f"{name} must be a whole number from {minimum} to {maximum}, not {quote_value(value)}"
        )
    return number.numerator


def validate_interval(lo: Number, hi: Number) -> tuple[Fraction, Fraction]:
    """Return the exact ends, or raise `InputError` if `lo` is above `hi`."""
    if (exact_lo := exact(lo)) > (exact_hi := exact(hi)):
        raise InputError(f"the interval from {quote_value(lo)} to {quote_value(hi)} is empty")
    return exact_lo, exact_hi


def is_in_unit_interval(value: Fraction) -> bool:
    """Return whether 0 ≤ `value` ≤ 1."""
    numerator, denominator = value.as_integer_ratio()
    return 0 <= numerator <= denominator


def quote_value(value: object) -> str:
    """Format a value for an error message, on one line of bounded length."""
    if isinstance(value, Fraction | int):
        if max(abs(value.numerator), value.denominator) < 10**20:
            return str(value)
        return f"{_QUOTED.divide(value.numerator, value.denominator):g}"
    text = re.sub(r"\n\s*", " ", repr(value))
    return text if len(text) <= 60 else text[:57] + "..."


def _parse_exponent(text: str, digits: str | None) -> int:
    exponent = int(digits or 0)
    if abs(exponent) > MAX_EXPONENT:
        raise InputError(f"{quote_value(text)} has an exponent beyond the limit of {MAX_EXPONENT}")
    return exponent


def _scale_digits(text: str, digits: int, base: int, exponent: int) -> Fraction:
    numerator, denominator = digits * base ** max(exponent, 0), base ** max(-exponent, 0)
    if max(abs(numerator), denominator) >= _DIGIT_LIMIT:
        raise InputError(
            f"{quote_value(text)} has more than {MAX_LENGTH} digits without an exponent"
        )
    return Fraction(numerator, denominator)

"""Typesetting of numbers in plain Unicode. The digits are those of `brief`."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import Real

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNBOUNDED_CONTEXT = Context(Emin=MIN_EMIN, Emax=MAX_EMAX)


def typeset_number(value: Real | float, digits: int = 6) -> str:
    """Return text such as 20,000, −0.25 or 3·10⁻²¹."""
    if isinstance(value, float | int):
        if not math.isfinite(value):
            return str(value).replace("inf", "∞").replace("-", "−")
        return _typeset_decimal(Decimal(f"{value:.{digits}g}"), digits)
    return _typeset_decimal(Decimal(brief(value, digits)), digits)


def typeset_power_of_ten(exponent: float, digits: int = 4) -> str:
    """Return 10^exponent as `typeset_number` would, even beyond the range of floats."""
    if not math.isfinite(exponent):
        return typeset_number(10**exponent)
    mantissa = Decimal(f"{10 ** (exponent % 1):.{digits}g}")
    return _typeset_decimal(mantissa.scaleb(math.floor(exponent), _UNBOUNDED_CONTEXT), digits)


def _typeset_decimal(number: Decimal, digits: int) -> str:
    number = number.normalize(_UNBOUNDED_CONTEXT)
    if -5 < (exponent := number.adjusted()) < max(digits, 6):
        return f"{number:z,f}".replace("-", "−")
    mantissa = f"{number:e}".partition("e")[0]
    factor = {"1": "", "-1": "-"}.get(mantissa, f"{mantissa}·").replace("-", "−")
    return f"{factor}10{str(exponent).translate(_SUPERSCRIPTS)}"

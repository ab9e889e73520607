"""The elementary functions of any number: exact, enclosed, or enclosed with its slope.

A result is exact where the argument makes it rational: exp(0), log(1), sqrt(1/4). Otherwise it
has the precision of its argument, or the one given if that is larger. `series` has the error
bounds.
"""

from fractions import Fraction
from functools import lru_cache
from math import isqrt

from k29.arithmetic import series
from k29.arithmetic.derivative_table import (
    differentiate_exp,
    differentiate_log,
    differentiate_sinusoid,
    differentiate_sqrt,
)
from k29.arithmetic.derivatives import DualInterval, strip_slope
from k29.arithmetic.enclosure import (
    PRECISION,
    Enclosure,
    Real,
    as_real,
    enclose,
    get_lower,
    get_sign,
    get_upper,
)
from k29.arithmetic.exact import HALF, ONE, ZERO, Number
from k29.arithmetic.sizes import MAX_EXACT_BITS, get_bit_length, limit_size
from k29.arithmetic.strict_rational import preserve_strictness
from k29.errors import Indeterminate

_MAX_INTEGER_EXPONENT = 1 << 64


@preserve_strictness
def exp(x: Number | Enclosure, precision: int | None = None) -> Real:
    """Enclose the exponential function.

    Parameters
    ----------
    x : number or Enclosure
        At most 16,384.
    precision : int, optional
        The working precision in bits. The default is that of `x`, or 128 if `x` is exact.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> exp(1, precision=10)
    [2.7148, 2.7188]
    """
    if _equals_exactly(x, 0):
        return ONE
    enclosure = _enclose_argument(x, precision)
    value = series.enclose_exp(enclosure)
    return enclosure.apply_chain_rule(value, differentiate_exp(value))


@preserve_strictness
def log(x: Number | Enclosure, precision: int | None = None) -> Real:
    """Enclose the natural logarithm.

    Parameters
    ----------
    x : number or Enclosure
        A positive number.
    precision : int, optional
        The working precision in bits. The default is that of `x`, or 128 if `x` is exact.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> log(1)
    Fraction(0, 1)
    """
    if _equals_exactly(x, 1):
        return ZERO
    enclosure = _enclose_argument(x, precision)
    value = series.enclose_log(enclosure)
    return enclosure.apply_chain_rule(value, differentiate_log(strip_slope(enclosure)))


@preserve_strictness
def sqrt(x: Number | Enclosure, precision: int | None = None) -> Real:
    """Enclose the square root.

    Parameters
    ----------
    x : number or Enclosure
        A nonnegative number.
    precision : int, optional
        The working precision in bits. The default is that of `x`, or 128 if `x` is exact.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> sqrt("9/4")
    Fraction(3, 2)
    """
    number = as_real(x)
    if isinstance(number, Fraction) and number >= 0:
        numerator, denominator = isqrt(number.numerator), isqrt(number.denominator)
        if (numerator**2, denominator**2) == number.as_integer_ratio():
            return Fraction(numerator, denominator)
    enclosure = _enclose_argument(x, precision)
    value = series.enclose_sqrt(enclosure)
    return enclosure.apply_chain_rule(value, differentiate_sqrt(value))


@preserve_strictness
def cosh(x: Number | Enclosure, precision: int | None = None) -> Real:
    """Enclose the hyperbolic cosine.

    Parameters
    ----------
    x : number or Enclosure
        At most 16,384 in absolute value.
    precision : int, optional
        The working precision in bits. The default is that of `x`, or 128 if `x` is exact.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> 1.54 < cosh(1) < 1.55
    True
    """
    exponential = exp(x, precision)
    return (exponential + 1 / exponential) * HALF


@preserve_strictness
def sinh(x: Number | Enclosure, precision: int | None = None) -> Real:
    """Enclose the hyperbolic sine.

    Parameters
    ----------
    x : number or Enclosure
        At most 16,384 in absolute value.
    precision : int, optional
        The working precision in bits. The default is that of `x`, or 128 if `x` is exact.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> 1.17 < sinh(1) < 1.18
    True
    """
    exponential = exp(x, precision)
    return (exponential - 1 / exponential) * HALF


@preserve_strictness
def tanh(x: Number | Enclosure, precision: int | None = None) -> Real:
    """Enclose the hyperbolic tangent.

    Parameters
    ----------
    x : number or Enclosure
        Any real number.
    precision : int, optional
        The working precision in bits. The default is that of `x`, or 128 if `x` is exact.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> 0.76 < tanh(1) < 0.77
    True
    """
    if get_sign(number := as_real(x)) == 1:
        return -tanh(-number, precision)  # exp takes any negative argument, however large.
    return 1 - 2 / (exp(x, precision) ** 2 + 1)


@preserve_strictness
def cos(x: Number | Enclosure, precision: int | None = None) -> Real:
    """Enclose the cosine.

    Parameters
    ----------
    x : number or Enclosure
        An angle in radians, at most 2^64 in absolute value.
    precision : int, optional
        The working precision in bits. The default is that of `x`, or 128 if `x` is exact.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> -1 in cos(pi())
    True
    """
    if _equals_exactly(x, 0):
        return ONE
    enclosure = _enclose_argument(x, precision)
    cosine, sine = series.enclose_cos_sin(strip_slope(enclosure))
    return enclosure.apply_chain_rule(cosine, differentiate_sinusoid(cosine, -sine))


@preserve_strictness
def sin(x: Number | Enclosure, precision: int | None = None) -> Real:
    """Enclose the sine.

    Parameters
    ----------
    x : number or Enclosure
        An angle in radians, at most 2^64 in absolute value.
    precision : int, optional
        The working precision in bits. The default is that of `x`, or 128 if `x` is exact.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> 0 in sin(pi())
    True
    """
    if _equals_exactly(x, 0):
        return ZERO
    enclosure = _enclose_argument(x, precision)
    cosine, sine = series.enclose_cos_sin(strip_slope(enclosure))
    return enclosure.apply_chain_rule(sine, differentiate_sinusoid(sine, cosine))


@lru_cache(maxsize=16)
def pi(precision: int = PRECISION) -> Enclosure:
    """Enclose π.

    Parameters
    ----------
    precision : int
        The working precision in bits.

    Returns
    -------
    Enclosure
        An interval that contains π.

    Examples
    --------
    >>> 3.14 < pi() < 3.15
    True
    """
    return series.enclose_pi(precision)


@preserve_strictness
def power(
    base: Number | Enclosure, exponent: Number | Enclosure, precision: int = PRECISION
) -> Real:
    """Enclose base^exponent.

    Parameters
    ----------
    base : number or Enclosure
        Nonnegative, unless `exponent` is an exact integer.
    exponent : number or Enclosure
        If it is an integer, at most 2^64 in absolute value.
    precision : int
        The minimum working precision in bits.

    Returns
    -------
    Fraction or Enclosure
        A result that contains the true value.

    Examples
    --------
    >>> power(4, "3/2")
    Fraction(8, 1)
    """
    x, y = as_real(base), as_real(exponent)
    if isinstance(y, Fraction) and y.denominator == 1:
        return _compute_integer_power(x, y.numerator, precision)
    if isinstance(y, Fraction) and y.denominator == 2:
        return _compute_integer_power(sqrt(x, precision), y.numerator, precision)
    precision = max([precision, *(t.precision for t in (x, y) if isinstance(t, Enclosure))])
    if get_lower(x) or get_sign(y) != 1:
        return exp(y * log(x, precision))
    if not isinstance(x, Enclosure):
        return ZERO
    if isinstance(x, DualInterval) or isinstance(y, DualInterval):
        raise Indeterminate("a power has no known derivative where its base may be zero")
    return Enclosure.between(0, get_upper(power(x.hi, y, precision)), precision)


def _compute_integer_power(base: Real, exponent: int, precision: int) -> Real:
    if abs(exponent) > _MAX_INTEGER_EXPONENT:
        raise Indeterminate("an exponent beyond 2^64 is too large to compute")
    if exponent < 0 and not get_sign(base):
        raise Indeterminate("a negative power of a number that may be zero")
    if isinstance(base, Fraction) and (get_bit_length(base) - 1) * abs(exponent) <= MAX_EXACT_BITS:
        return base**exponent
    return limit_size(enclose(base, precision) ** exponent, precision)


def _equals_exactly(x: Number | Enclosure, value: int) -> bool:
    return not isinstance(x, Enclosure) and as_real(x) == value


def _enclose_argument(x: Number | Enclosure, precision: int | None) -> Enclosure:
    if precision is None:
        precision = x.precision if isinstance(x, Enclosure) else PRECISION
    return enclose(as_real(x), precision)

"""Enclosures that also enclose a derivative, and the nonsmooth functions: min and max."""

from collections.abc import Iterator
from fractions import Fraction

from k29.arithmetic.derivative_table import differentiate_power
from k29.arithmetic.enclosure import (
    Enclosure,
    Operand,
    Real,
    as_real,
    enclose,
    get_lower,
    get_upper,
    is_at_most,
)
from k29.arithmetic.exact import ONE, ZERO
from k29.arithmetic.strict_rational import preserve_strictness


class DualInterval(Enclosure):
    """An enclosure of f over an interval, and of every slope (f(s) − f(t))/(s − t) in it.

    Any function built from k29's arithmetic carries slopes along by the rules of differentiation.
    """

    __slots__ = ("slope",)

    def __init__(self, value: Enclosure, slope: Real) -> None:
        super().__init__(value.ends, value.precision)
        self.slope = slope

    @staticmethod
    def create_variable(lo: Fraction, hi: Fraction, precision: int) -> DualInterval:
        return DualInterval(Enclosure.between(lo, hi, precision), ONE)

    @property
    def value(self) -> Enclosure:
        return Enclosure(self.ends, self.precision)

    def apply_chain_rule(self, value: Enclosure, derivatives: Iterator[Real]) -> Enclosure:
        return DualInterval(value, next(derivatives) * self.slope)

    def __add__(self, other: Operand) -> Enclosure:
        return DualInterval(self.value + strip_slope(other), self.slope + get_slope(other))

    def __radd__(self, other: Operand) -> Enclosure:
        return self + other

    def __neg__(self) -> Enclosure:
        return DualInterval(-self.value, -self.slope)

    def __sub__(self, other: Operand) -> Enclosure:
        return self + -other

    def __rsub__(self, other: Operand) -> Enclosure:
        return -self + other

    def __mul__(self, other: Operand) -> Enclosure:
        value, factor = self.value, strip_slope(other)
        slope = enclose(self.slope, self.precision) * factor + value * get_slope(other)
        return DualInterval(value * factor, slope)

    def __rmul__(self, other: Operand) -> Enclosure:
        return self * other

    def __truediv__(self, other: Operand) -> Enclosure:
        return self * (1 / enclose(as_real(other), self.precision))

    def __rtruediv__(self, other: Operand) -> Enclosure:
        inverse = 1 / self.value
        return self.apply_chain_rule(inverse, differentiate_power(self.value, -1)) * other

    def __abs__(self) -> Enclosure:
        return DualInterval(abs(self.value), get_slope(maximum(self, -self)))

    def __pow__(self, exponent: int) -> Enclosure:
        value = self.value
        if not exponent:
            return value**0
        return self.apply_chain_rule(value**exponent, differentiate_power(value, exponent))


def strip_slope[T](value: T) -> T | Enclosure:
    """Return the value of a `DualInterval`, and any other number unchanged."""
    return value.value if isinstance(value, DualInterval) else value


def get_slope(value: Operand) -> Real:
    """Return the slope of a `DualInterval`, and 0 for any other number, which is a constant."""
    return value.slope if isinstance(value, DualInterval) else ZERO


def enclose_hull(a: Real, b: Real, precision: int) -> Enclosure:
    """Return the smallest enclosure that contains `a` and `b`."""
    return Enclosure.between(
        min(get_lower(a), get_lower(b)), max(get_upper(a), get_upper(b)), precision
    )


@preserve_strictness
def maximum(a: Operand, b: Operand) -> Real:
    """Return the larger of two numbers, even if their enclosures overlap.

    Parameters
    ----------
    a, b : number or Enclosure
        The operands.

    Returns
    -------
    Fraction or Enclosure
        An enclosure if either operand is one.

    Examples
    --------
    >>> maximum(2, 0.5)
    Fraction(2, 1)
    """
    a, b = as_real(a), as_real(b)
    if is_at_most(a, b):
        return _promote_larger(b, a)
    if is_at_most(b, a):
        return _promote_larger(a, b)
    precision = max(value.precision for value in (a, b) if isinstance(value, Enclosure))
    value = Enclosure.between(
        max(get_lower(a), get_lower(b)), max(get_upper(a), get_upper(b)), precision
    )
    if isinstance(a, DualInterval) or isinstance(b, DualInterval):
        return DualInterval(value, enclose_hull(get_slope(a), get_slope(b), precision))
    return value


@preserve_strictness
def minimum(a: Operand, b: Operand) -> Real:
    """Return the smaller of two numbers, even if their enclosures overlap.

    Parameters
    ----------
    a, b : number or Enclosure
        The operands.

    Returns
    -------
    Fraction or Enclosure
        An enclosure if either operand is one.

    Examples
    --------
    >>> minimum(2, 0.5)
    Fraction(1, 2)
    """
    return -maximum(-as_real(a), -as_real(b))


def _promote_larger(larger: Real, smaller: Real) -> Real:
    """Give a constant result the type of `smaller`: a plain Fraction times a float would round."""
    if not isinstance(smaller, Enclosure) or isinstance(larger, Enclosure):
        return larger
    return 0 * smaller + larger

"""Enclosures: mpmath's intervals, each carrying its own precision.

The one contract is that the result of an operation contains the true value. Only mpmath's
+, −, × and ÷ are relied on; they round exact integer results in the stated direction. Its addition
takes a shortcut for far-apart exponents that is sound only if no operand has more bits than the
working precision, so ends are always rounded to their enclosure's precision, and an operation
works at the larger precision of its operands.
"""

import numbers
from collections.abc import Callable, Iterator
from fractions import Fraction
from math import ldexp
from typing import cast

from mpmath.libmp import (
    from_man_exp,
    mpf_cmp,
    mpf_neg,
    mpi_abs,
    mpi_add,
    mpi_div,
    mpi_mul,
    mpi_sub,
    to_float,
)
from mpmath.libmp.libmpi import mpi_square

from k29.arithmetic.endpoints import Ends, convert_to_fraction, get_interval_sign, round_outward
from k29.arithmetic.exact import ONE, Number, exact, validate_interval
from k29.errors import Indeterminate
lazy from k29.arithmetic.decimals import count_digits, format_outward

PRECISION = 128
"""The working precision in bits, unless the caller specifies one."""


def _create_operator(
    operation: Callable[[Ends, Ends, int], Ends],
) -> Callable[[Enclosure, Operand], Enclosure]:
    def apply_operation(self: Enclosure, other: Operand) -> Enclosure:
        precision = self.precision
        if isinstance(other, Enclosure):
            if other.precision > precision:
                precision = other.precision
            return Enclosure(operation(self.ends, other.ends, precision), precision)
        if type(other) is not Fraction and type(other) is not int:
            if getattr(other, "__array_ufunc__", True) is None:  # NumPy's protocol for deferring.
                return NotImplemented  # type: ignore[no-any-return]
            other = exact(other)
        return Enclosure(
            operation(self.ends, round_outward(other, precision), precision), precision
        )

    return apply_operation


def _divide_intervals(numerator: Ends, denominator: Ends, precision: int) -> Ends:
    if not get_interval_sign(denominator):
        raise Indeterminate("division by a number that may be zero")
    quotient: Ends = mpi_div(numerator, denominator, precision)
    return quotient


class Enclosure:
    """A closed, bounded interval that contains a real number.

    Arithmetic takes ints, Fractions and floats at their exact values. A comparison answers only
    when the answer is certain, and raises `Indeterminate` otherwise. There is no `float()`, so
    `math.exp` of an enclosure is an error and not a silent loss of the guarantee.

    Parameters
    ----------
    ends : tuple
        The lower and upper end, as mpmath's raw binary numbers. `between` takes ordinary numbers.
    precision : int
        The number of bits to which results are rounded outward.

    Examples
    --------
    >>> square = Enclosure.between(1, 2) ** 2
    >>> square.lo, square.hi, square < 5
    (Fraction(1, 1), Fraction(4, 1), True)
    """

    __slots__ = ("ends", "precision")

    def __init__(self, ends: Ends, precision: int) -> None:
        self.ends = ends
        self.precision = precision

    @staticmethod
    def between(lo: Number, hi: Number, precision: int = PRECISION) -> Enclosure:
        """Create the interval from `lo` to `hi`, rounded outward.

        Parameters
        ----------
        lo, hi : number
            The ends, taken at their exact values.
        precision : int
            The precision in bits of the ends and of later operations.

        Returns
        -------
        Enclosure
            An interval that contains [lo, hi].

        Examples
        --------
        >>> Enclosure.between(1, 2, precision=20) / 3
        [0.33333301, 0.66666699]
        """
        lo, hi = validate_interval(lo, hi)
        lower_end, _ = round_outward(lo, precision)
        _, upper_end = round_outward(hi, precision)
        return Enclosure((lower_end, upper_end), precision)

    @staticmethod
    def from_fixed(centre: int, error: int, scale: int, precision: int) -> Enclosure:
        """A fixed-point number that is within `error` units of the true value."""
        lo = from_man_exp(centre - error, -scale, precision, "f")
        return Enclosure((lo, from_man_exp(centre + error, -scale, precision, "c")), precision)

    @property
    def lo(self) -> Fraction:
        return convert_to_fraction(self.ends[0])

    @property
    def hi(self) -> Fraction:
        return convert_to_fraction(self.ends[1])

    __add__ = _create_operator(mpi_add)
    __radd__ = _create_operator(mpi_add)
    __sub__ = _create_operator(mpi_sub)
    __rsub__ = _create_operator(lambda a, b, precision: mpi_sub(b, a, precision))
    __mul__ = _create_operator(mpi_mul)
    __rmul__ = _create_operator(mpi_mul)
    __truediv__ = _create_operator(_divide_intervals)
    __rtruediv__ = _create_operator(lambda a, b, precision: _divide_intervals(b, a, precision))

    def __pos__(self) -> Enclosure:
        return self

    def __neg__(self) -> Enclosure:
        return Enclosure((mpf_neg(self.ends[1]), mpf_neg(self.ends[0])), self.precision)

    def __abs__(self) -> Enclosure:
        return Enclosure(mpi_abs(self.ends, self.precision), self.precision)

    def __pow__(self, exponent: int) -> Enclosure:
        if not isinstance(exponent, int):
            raise TypeError("** takes an integer exponent; otherwise use k29.sqrt or k29.power")
        if exponent < 0:
            return 1 / self**-exponent
        if exponent < 2:
            return self if exponent else enclose(ONE, self.precision)
        square = Enclosure(
            mpi_square((self ** (exponent // 2)).ends, self.precision), self.precision
        )
        return square * self if exponent % 2 else square

    def apply_chain_rule(self, value: Enclosure, derivatives: Iterator[Real]) -> Enclosure:
        """Return f(self), given f and f′, f″, … on self. Only `DualInterval` uses a derivative."""
        return value

    def __le__(self, other: Operand) -> bool:
        return _require_decided(is_at_most(self, as_real(other)))

    def __ge__(self, other: Operand) -> bool:
        return _require_decided(is_at_most(as_real(other), self))

    def __lt__(self, other: Operand) -> bool:
        return not self >= other

    def __gt__(self, other: Operand) -> bool:
        return not self <= other

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Enclosure | numbers.Number):
            return NotImplemented
        number = as_real(other)
        return may_be_equal(self, number) and self <= number and self >= number

    def __bool__(self) -> bool:
        return not self == 0  # noqa: SIM201

    def __contains__(self, value: Number) -> bool:
        return self.lo <= exact(value) <= self.hi

    def __repr__(self) -> str:
        return "[{}, {}]".format(*format_outward(self, count_digits(self.precision)))


Real = Fraction | Enclosure
"""A real number: exact, or enclosed between two certified bounds."""
type Operand = Fraction | Enclosure | int | float


class Symbolic:
    """The base of a prover's unknown numbers, which take the code paths of exact ones."""


def as_real(value: object) -> Real:
    """Return an enclosure or a Fraction unchanged, and any other number as a Fraction."""
    if isinstance(value, (Enclosure, Fraction, Symbolic)):
        return cast(Real, value)
    return exact(value)


def enclose(value: Real, precision: int) -> Enclosure:
    """Return `value` as an enclosure of at least this precision."""
    if not isinstance(value, Enclosure):
        return Enclosure(round_outward(exact(value), precision), precision)
    if value.precision >= precision:
        return value
    return value.apply_chain_rule(Enclosure(value.ends, precision), iter([ONE]))


def get_lower(value: Real) -> Fraction:
    """Return an exact lower bound on `value`."""
    return value.lo if isinstance(value, Enclosure) else value


def get_upper(value: Real) -> Fraction:
    """Return an exact upper bound on `value`."""
    return value.hi if isinstance(value, Enclosure) else value


def get_midpoint(value: Real) -> Fraction:
    """Return the midpoint of the bounds on `value`."""
    return (get_lower(value) + get_upper(value)) / 2


def get_magnitude(value: Real) -> Fraction:
    """Return an exact upper bound on |value|."""
    return max(get_upper(value), -get_lower(value))


def get_sign(value: Real) -> int | None:
    """Return −1, 0 or 1 if that sign is proved, and None otherwise."""
    if isinstance(value, Enclosure):
        return get_interval_sign(value.ends)
    return (value.numerator > 0) - (value.numerator < 0)


def is_at_most(a: Real, b: Real) -> bool | None:
    """Return whether a ≤ b, or None if the enclosures do not decide it."""
    if not isinstance(a, Enclosure) and not isinstance(b, Enclosure):
        return a <= b
    a_lo, a_hi = a.ends if isinstance(a, Enclosure) else round_outward(a, PRECISION)
    b_lo, b_hi = b.ends if isinstance(b, Enclosure) else round_outward(b, PRECISION)
    if mpf_cmp(a_hi, b_lo) <= 0:
        return True
    if mpf_cmp(a_lo, b_hi) > 0:
        return False
    # Rounding a Fraction may have hidden the answer, so the exact bounds decide.
    if get_upper(a) <= get_lower(b):
        return True
    return False if get_lower(a) > get_upper(b) else None


def may_be_equal(a: Real, b: Real) -> bool:
    """Return whether the enclosures of `a` and `b` intersect."""
    return is_at_most(a, b) is not False and is_at_most(b, a) is not False


def is_below_power_of_two(value: Real, exponent: int) -> bool:
    """Test a sufficient condition for |value| < 2^exponent, from bit lengths alone."""
    if isinstance(value, Enclosure):
        (_, lo, lo_exponent, lo_length), (_, hi, hi_exponent, hi_length) = value.ends
        return (not lo or lo_exponent + lo_length <= exponent) and (
            not hi or hi_exponent + hi_length <= exponent
        )
    length = value.numerator.bit_length() - value.denominator.bit_length() + 1
    return not value.numerator or length <= exponent


def approximate(value: Real | float) -> float:
    """Return a float near `value`, for plots and hints. No verdict may use it."""
    try:
        if not isinstance(value, Enclosure):
            return float(value)
        (lo_sign, lo, lo_exponent, _), (hi_sign, hi, hi_exponent, _) = value.ends
        half_lo, half_hi = ldexp(lo, lo_exponent - 1), ldexp(hi, hi_exponent - 1)
        return (-half_lo if lo_sign else half_lo) + (-half_hi if hi_sign else half_hi)
    except OverflowError:
        if isinstance(value, Enclosure):
            return float(to_float(value.ends[0]) / 2 + to_float(value.ends[1]) / 2)
        return float("inf") if value > 0 else float("-inf")


def _require_decided(answer: bool | None) -> bool:
    if answer is None:
        raise Indeterminate("the enclosures overlap, so they cannot be compared")
    return answer

"""Exact rationals and Arb's balls. An undefined value is `NAN`, which fails every comparison."""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce

from flint import arb, fmpq

type Real = fmpq | arb

ZERO, HALF, ONE, NAN = fmpq(0), fmpq(1, 2), fmpq(1), arb("nan")
MAX_EXACT_BITS = 4096


class SpecificationError(ValueError):
    """The input is malformed, or the specification does not cover it."""


def limit_size(value: Real) -> Real:
    """`value`, or a ball around it if it is a rational of more than `MAX_EXACT_BITS` bits."""
    return arb(value) if isinstance(value, fmpq) and value.height_bits() > MAX_EXACT_BITS else value


def add_terms(terms: Iterable[Real]) -> Real:
    """The sum, which is exact while the terms are exact and the partial sums are short."""
    total: Real = ZERO
    for term in terms:
        total = limit_size(total + term)
    return total


def compute_dot(a: Iterable[Real], b: Iterable[Real]) -> Real:
    return add_terms(s * t for s, t in zip(a, b, strict=True))


def maximum(a: Real, b: Real) -> Real:
    return a if a >= b else b if b >= a else arb(a).max(arb(b))


def minimum(a: Real, b: Real) -> Real:
    return a if a <= b else b if b <= a else arb(a).min(arb(b))


def compute_magnitude(value: Real) -> Real:
    return maximum(value, -value)


def find_maximum(values: Iterable[Real]) -> Real:
    return reduce(maximum, values)


def apply_function(name: str, argument: Real) -> Real:
    """Arb's function `name`. An exact result, such as exp(0) = 1, is returned as a rational."""
    ball = arb(argument)
    value: arb = getattr(ball, name)() if ball.is_finite() else NAN
    is_exact = isinstance(argument, fmpq) and value.is_finite() and value.is_exact()
    return value.fmpq() if is_exact else value


def compute_quotient(a: Real, b: Real) -> Real:
    return NAN if b == 0 else a / b


def raise_to_power(base: Real, exponent: Real) -> Real:
    """Integer powers use repeated squaring, since Arb's `**` is undefined on a ball around 0."""
    if not isinstance(exponent, fmpq) or exponent.q != 1 or exponent.height_bits() > 64:
        return arb(base) ** arb(exponent)
    power: Real = ONE
    for bit in f"{abs(int(exponent)):b}":
        power = limit_size(power * power * base if bit == "1" else power * power)
    return power if exponent >= 0 else compute_quotient(ONE, power)


def get_endpoints(value: Real) -> tuple[Fraction, Fraction]:
    """Rationals lo ≤ value ≤ hi. Arb's exponents are unbounded, so extreme ones are cut off."""
    if isinstance(value, fmpq):
        exact = Fraction(int(value.p), int(value.q))
        return exact, exact
    if value.abs_upper() < arb(2) ** -16384:
        return (Fraction(0),) * 2 if value == 0 else (-Fraction(1, 2**16384), Fraction(1, 2**16384))
    if not value.abs_upper() < arb(2) ** 2**20:
        raise SpecificationError("a value of the kernel is undefined or exceeds 2^1048576")
    return get_endpoints(value.lower().fmpq())[0], get_endpoints(value.upper().fmpq())[1]

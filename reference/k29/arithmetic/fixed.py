"""Fixed-point integers. At scale s the integer k stands for k/2^s, and a *unit* is 2^−s."""

from fractions import Fraction


def floor_divide(numerator: int, denominator: int) -> int:
    """Return the floor of numerator/denominator.

    pre: denominator > 0
    post: _ * denominator <= numerator < (_ + 1) * denominator
    """
    return numerator // denominator


def ceiling_divide(numerator: int, denominator: int) -> int:
    """Return the ceiling of numerator/denominator.

    pre: denominator > 0
    post: (_ - 1) * denominator < numerator <= _ * denominator
    """
    return -(-numerator // denominator)


def nearest_divide(numerator: int, denominator: int) -> int:
    """An integer within 1/2 of the quotient, for a denominator of either sign.

    pre: denominator != 0
    post: 2 * abs(_ * denominator - numerator) <= abs(denominator)
    """
    return (2 * numerator + denominator) // (2 * denominator)


def to_fixed(value: Fraction, scale: int) -> int:
    """The value rounded down, so by less than one unit.

    pre: scale >= 0
    post: _ <= value * 2**scale < _ + 1
    """
    numerator, denominator = value.as_integer_ratio()
    return (numerator << scale) // denominator


def compute_taylor_terms(x: int, scale: int) -> list[int]:
    """The terms x^k/k! for 0 ≤ x ≤ 1, rounded down, for as long as they are not zero.

    Term k is term k − 1 times x/k with one rounding, so its error obeys eₖ < eₖ₋₁/k + 1 from
    e₀ = 0, and stays under 2 units.
    """
    terms, term, k = [], 1 << scale, 0
    while term:
        terms.append(term)
        k += 1
        term = (term * x >> scale) // k
    return terms


def bound_taylor_error(terms: list[int]) -> int:
    """Bound the error, in units, of any signed sum of `compute_taylor_terms` as a series.

    Each listed term is within 2 units. The first omitted one was rounded to zero, so is under 2
    units, and each later one is at most half the one before: under 4 units in all.
    """
    return 2 * len(terms) + 4

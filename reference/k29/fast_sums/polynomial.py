"""The polynomial kernel's running sum from exact moments, in constant space."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, combinations_with_replacement, repeat
from math import comb, factorial, lcm, prod
from operator import mul

from k29.arithmetic.enclosure import Enclosure, Real
from k29.arithmetic.exact import Point
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section

MAX_EXACT_DEGREE = 16
"""Above this degree, a value with a long denominator is enclosed, as its gcd would dominate."""
_LONG_DENOMINATOR_BITS = 2048


def has_few_monomials(degree: int, dimension: int) -> bool:
    """Whether exact moments are affordable. Their length grows with the degree."""
    return comb(dimension + degree, dimension) * max(degree, 10) <= 20_000


def list_monomials(degree: int, coordinates: Sequence[int]) -> dict[tuple[int, ...], int]:
    """The coefficient cₘ of each monomial m in (1 + ⟨a, b⟩)^degree = Σ cₘ·m(a)·m(b).

    A monomial is the tuple of the coordinates that it multiplies. Shorter ones come first.
    """
    return {
        monomial: factorial(degree)
        // prod(map(factorial, (degree - length, *Counter(monomial).values())))
        for length in range(degree + 1)
        for monomial in combinations_with_replacement(coordinates, length)
    }


class PolynomialSum(RunningSum):
    """The moments Σ rᵢ·m(zᵢ) of all monomials m.

    They are kept as integers over D^(degree + 1), where D is a common denominator of the past.
    """

    def __init__(self, degree: int, dimension: int, precision: int) -> None:
        self.degree, self.precision = degree, precision
        monomials = list_monomials(degree, range(dimension))
        indices = {monomial: index for index, monomial in enumerate(monomials)}
        self.steps = [(indices[monomial[:-1]], monomial[-1]) for monomial in monomials if monomial]
        self.missing_degrees = [degree - len(monomial) for monomial in monomials]
        self.powers_of_t = [monomial.count(0) for monomial in monomials]
        self.multinomials = list(monomials.values())
        self.moments, self.denominator = [0] * len(monomials), 1

    def add(self, z: Point, r: Fraction) -> None:
        # The constant kernel has no use for the coordinates' denominators.
        values = (r, *z) if self.degree else (r,)
        (residual, *point), common = _scale_to_common_denominator(values, self.denominator)
        growth = (common // self.denominator) ** (self.degree + 1)
        pairs = zip(self.moments, self._evaluate_monomials(point, common), strict=True)
        self.moments = [moment * growth + residual * value for moment, value in pairs]
        self.denominator = common

    def section(self, x: Point) -> Section:
        degree, scale = self.degree, self.precision
        point, common = _scale_to_common_denominator(x, 1)
        coefficients = [0] * (degree + 1)  # The total as a polynomial in t, highest power first.
        values = self._evaluate_monomials([common, *point], common)
        for k, c, moment, value in zip(
            self.powers_of_t, self.multinomials, self.moments, values, strict=True
        ):
            coefficients[degree - k] += moment * (c * value)
        denominator, square = self.denominator ** (degree + 1) * common**degree, common * common
        base = square + sum(map(mul, point, point, strict=True))

        def compute_terms(t: Fraction) -> KernelTerms:
            (a, b), total = t.as_integer_ratio(), 0
            for coefficient, power in zip(coefficients, _list_powers(b, degree), strict=True):
                total = total * a + coefficient * power
            diagonal_base = Fraction(base * b * b + square * a * a, square * b * b)
            diagonal = self._divide_totals(*(diagonal_base**degree).as_integer_ratio())
            return self._divide_totals(total, denominator * b**degree), diagonal

        rounded = [(coefficient << scale) // denominator for coefficient in coefficients]
        rounded_base = (base << scale) // square

        def estimate_terms(t: int) -> tuple[int, int]:
            total = 0
            for coefficient in rounded:
                total = (total * t >> scale) + coefficient
            return total, (rounded_base + (t * t >> scale)) ** degree << scale >> scale * degree

        return Section(compute_terms, estimate_terms)

    def _divide_totals(self, numerator: int, denominator: int) -> Real:
        """The quotient, exactly or within 2^−precision."""
        if self.degree <= MAX_EXACT_DEGREE or denominator.bit_length() <= _LONG_DENOMINATOR_BITS:
            return Fraction(numerator, denominator)
        centre = (numerator << self.precision) // denominator
        return Enclosure.from_fixed(
            centre, 1, self.precision, max(centre.bit_length(), self.precision)
        )

    def _evaluate_monomials(self, numerators: Sequence[int], denominator: int) -> list[int]:
        """Every monomial at a point, times its denominator to the power `degree`."""
        values, powers = [1], _list_powers(denominator, self.degree)
        for prefix_index, coordinate in self.steps:
            values.append(values[prefix_index] * numerators[coordinate])
        return [value * powers[k] for value, k in zip(values, self.missing_degrees, strict=True)]


def _scale_to_common_denominator(
    values: Sequence[Fraction], denominator: int
) -> tuple[list[int], int]:
    """The numerators over the least common denominator that is a multiple of `denominator`."""
    common = lcm(denominator, *[value.denominator for value in values])
    return [value.numerator * (common // value.denominator) for value in values], common


def _list_powers(base: int, degree: int) -> list[int]:
    return list(accumulate(repeat(base, degree), mul, initial=1))

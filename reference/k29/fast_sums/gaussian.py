"""The Gaussian kernel's running sum, by Taylor expansions in the first coordinate.

Lengths are in units of σ, and the line is cut into cells of width 4. If the query is at α from its
cell's centre and a past point is at β from that centre, then

    exp(−(α − β)²/2) = exp(−α²/2) · Σₖ Tₖ·(α/2)^k,   with   Tₖ = exp(−β²/2)·(2β)^k/k!.

A cell keeps the sums Σ rᵢ·Tₖ(βᵢ) over the points within the cutoff, one row for each distinct
object. So a round takes constant time with no object, and otherwise time in proportion to the
number of distinct objects.
"""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from math import isqrt
from operator import mul

from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.fixed import floor_divide, to_fixed
from k29.fast_sums.exponential import create_fixed_gaussian
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section

type Object = tuple[int, ...]

TERM_ERROR = 2
"""The error that one past point brings to the total, in units of 2^−precision: under one for
being beyond `get_cutoff` or for the `get_series_length`, and under one for rounding, by
`get_rounding_bits`."""


def get_cutoff(precision: int) -> int:
    """A distance R with exp(−R²/2) < 2^−precision, since 2·ln 2 < 7/5.

    pre: precision >= 0
    post: 5 * _ * _ > 7 * precision
    """
    return isqrt(7 * precision // 5) + 1


def get_series_length(precision: int) -> int:
    """A number of terms N that leaves out at most 2^−precision, wherever the points are.

    β^2k/k! ≤ exp β² gives |Tₖ| ≤ 2^k/√k!. From k = 15 each of these bounds is at most half the one
    before, and |α/2| ≤ 1, so the tail is at most 2^(N + 1)/√N!.
    """
    length, factorial = 0, 1
    while length < 15 or factorial < 4 ** (length + 1 + precision):
        length += 1
        factorial *= length
    return length


def get_rounding_bits(precision: int, dimension: int) -> int:
    """Guard bits that hold all the rounding error that one past point brings.

    r·T₀ is within 4 units, and each of the N later terms adds a rounding of under 1. The recurrence
    spreads each of these over the later terms by a factor of at most exp 2|β| in all, which is
    under G = 8^(R + 2). So a point's row is within (N + 4)·G, and as Σ|Tₖ| ≤ e² < 8 it is below 9
    in size. The object's weight and exp(−α²/2) are at most 1 and within 2 units, which adds under
    40; evaluation rounds 2N + 1 times; and rounding a coordinate costs under 1, as the kernel's
    slopes are below 1. Since G ≥ 512, twice (N + 4 + dimension)·G covers it all.
    """
    return (
        (2 * (get_series_length(precision) + 4 + dimension)).bit_length()
        + 3 * get_cutoff(precision)
        + 6
    )


def get_cell(position: int, scale: int) -> int:
    return position >> scale + 2


def get_cell_centre(cell: int, scale: int) -> int:
    """Every position is within 2 of the centre of its cell."""
    return 4 * cell + 2 << scale


class GaussianSum(RunningSum):
    def __init__(self, sigma: Fraction, dimension: int, precision: int) -> None:
        self.sigma, self.precision, self.quadratic = sigma, precision, dimension > 1
        self.guard = get_rounding_bits(precision, dimension)
        self.scale = precision + self.guard
        self.length, self.cutoff = get_series_length(precision), get_cutoff(precision) << self.scale
        self.gaussian = create_fixed_gaussian(self.scale)
        self.weight = _create_cached_gaussian(self.scale)
        # A point is queued for each cell within its cutoff, since most cells are never queried.
        self.pending: defaultdict[int, list[tuple[int, Object, int]]] = defaultdict(list)
        self.rows: defaultdict[int, dict[Object, list[int]]] = defaultdict(dict)
        self.count = 0

    def add(self, z: Point, r: Fraction) -> None:
        if not r:
            return
        position, *x = [self._get_position(*t.as_integer_ratio()) for t in z]
        point = position, tuple(x), to_fixed(r, self.scale)
        first, last = (get_cell(position + d, self.scale) for d in (-self.cutoff, self.cutoff))
        for cell in range(first, last + 1):
            self.pending[cell].append(point)
        self.count += 1

    def section(self, x: Point) -> Section:
        scale, guard, precision, gaussian = self.scale, self.guard, self.precision, self.gaussian
        series, one = self._create_series_function(x), 1 << precision

        def compute_total(numerator: int, denominator: int) -> int:
            position = self._get_position(numerator, denominator)
            cell = get_cell(position, scale)
            alpha, value, shift = position - get_cell_centre(cell, scale), 0, scale + 1
            for coefficient in series(cell):
                value = (value * alpha >> shift) + coefficient
            return value * gaussian(alpha * alpha) >> scale

        def enclose_terms(t: Fraction) -> KernelTerms:
            if not self.count:
                return ZERO, ONE
            error = self.count * TERM_ERROR << guard
            return Enclosure.from_fixed(
                compute_total(*t.as_integer_ratio()), error, scale, precision
            ), ONE

        return Section(enclose_terms, lambda t: (compute_total(t, one) >> guard, one))

    def _get_position(self, numerator: int, denominator: int) -> int:
        sigma = self.sigma
        return floor_divide(
            numerator * sigma.denominator << self.scale, denominator * sigma.numerator
        )

    def _create_series_function(self, x: Point) -> Callable[[int], list[int]]:
        """A cell's rows summed with their objects' weights, from the highest power down."""
        scale, positions = self.scale, [self._get_position(*t.as_integer_ratio()) for t in x]
        if not x:
            return lambda cell: self._update_rows(cell).get((), [])[::-1]

        @cache
        def get_weight(other: Object) -> int:
            return self.weight(sum([(a - b) ** 2 for a, b in zip(positions, other, strict=True)]))

        @cache
        def get_series(cell: int) -> list[int]:
            rows = self._update_rows(cell)
            near = list(filter(get_weight, rows))
            weights, columns = list(map(get_weight, near)), zip(*map(rows.get, near), strict=True)
            totals = [sum(map(mul, weights, column, strict=True)) for column in columns]
            return [total >> scale for total in reversed(totals)]

        return get_series

    def _update_rows(self, cell: int) -> dict[Object, list[int]]:
        scale, rows = self.scale, self.rows[cell]
        for position, x, r in self.pending.pop(cell, ()):
            beta = position - get_cell_centre(cell, scale)
            row = rows.setdefault(x, [0] * self.length)
            term, shift = r * self.gaussian(beta * beta) >> scale, scale - 1
            for k in range(self.length):
                row[k] += term
                term = (term * beta >> shift) // (k + 1)
        return rows


@lru_cache(maxsize=16)
def _create_cached_gaussian(scale: int) -> Callable[[int], int]:
    """With tied objects the same distances recur in every round."""
    return lru_cache(maxsize=1 << 14)(create_fixed_gaussian(scale))

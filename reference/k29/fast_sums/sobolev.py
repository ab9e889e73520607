"""The Sobolev kernel's running sum, in O(log^d n) a round for points of d coordinates.

In each coordinate the kernel is u(min)·v(max), with u(s) = cosh s and v(t) = cosh(1 − t)/sinh 1.
Within one orthant around the query z, each term rᵢ·𝐊(z, zᵢ) is therefore a weight of zᵢ's times a
weight of z's. The past weights are rounded once, to fixed point, and then summed exactly.
"""

from bisect import bisect_right
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from operator import mul

from k29.arithmetic.elementary import exp, sinh
from k29.arithmetic.enclosure import Enclosure, get_lower
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.fixed import to_fixed
from k29.fast_sums.exponential import create_fixed_exp, get_guard_bits
from k29.fast_sums.orthants import Layout
from k29.fast_sums.packing import get_field_bits, get_field_width, pack_fields
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section

MAX_TREE_DIMENSION = 4


def get_term_error(dimension: int) -> int:
    """A bound, in units, on the error that one past point brings to the total.

    Its term is a product of m = 2·dimension + 1 numbers: r, and a u or v for each coordinate of
    both points. Each is below 2 in size, with its error, and within 2 units; each multiplication
    is rounded once, by under 1 unit. So the product is within 3m·2^m units. Rounding the
    coordinates moves it by under m·2^m more, since k is below 2 and has slopes of at most 1.
    """
    m = 2 * dimension + 1
    return 4 * m << m


@lru_cache(maxsize=16)
def create_fixed_factors(scale: int) -> Callable[[int], tuple[int, int]]:
    """s ↦ (u(s), v(s)) in fixed point, each within 2 units.

    With E = exp s, u = (E + 1/E)/2 and v = a·E + b/E, where a = 1/(2e·sinh 1) < 0.2 and
    b = e/(2·sinh 1) < 1.2. If E is within δ, then 1/E is within 2δ + 1, and u and v are within 4δ.
    The guard bits make that less than one unit, and dropping them costs less than one more.
    """
    guard = get_guard_bits(scale)
    fine = scale + guard
    exponential, one_squared = create_fixed_exp(fine), 1 << 2 * fine
    e, divisor = exp(ONE, fine + 8), 2 * sinh(ONE, fine + 8)
    a, b = (to_fixed(get_lower(value), fine) for value in (1 / (e * divisor), e / divisor))
    u_shift, v_shift = guard + 1, fine + guard

    @lru_cache(maxsize=1 << 12)
    def compute_factors(s: int) -> tuple[int, int]:
        growth = exponential(s << guard)
        decay = one_squared // growth
        return growth + decay >> u_shift, a * growth + b * decay >> v_shift

    return compute_factors


class SobolevSum(RunningSum):
    """The sum in a range tree, for up to MAX_TREE_DIMENSION coordinates."""

    def __init__(self, dimension: int, precision: int) -> None:
        self.precision, self.scale = precision, max(precision, 8)
        self.factors, self.term_error = create_fixed_factors(self.scale), get_term_error(dimension)
        self.bits = get_field_bits(self.scale + dimension)  # Each u and v is below 2.
        self.width, self.count = get_field_width(self.bits), 0
        self.index = Layout([1 << self.scale] * dimension, self.width).create_index()

    def add(self, z: Point, r: Fraction) -> None:
        if not r:
            return
        scale = self.scale
        keys = tuple([to_fixed(t, scale) for t in z])
        weights = [to_fixed(r, scale)]
        for key in keys:  # A point at or below the query gives its u, and one above it its v.
            weights = [weight * f >> scale for f in self.factors(key) for weight in weights]
        self.index.insert(keys, pack_fields(weights, self.bits))
        self.count += 1

    def section(self, x: Point) -> Section:
        scale, factors, bits, precision = self.scale, self.factors, self.bits, self.precision
        keys = (0, *[to_fixed(t, scale) for t in x])
        weights, object_diagonal = [1 << scale], 1 << scale
        for key in keys[1:]:  # The query gives its v to points below it, and its u to the others.
            u, v = factors(key)
            weights = [weight * f >> scale for f in (v, u) for weight in weights]
            object_diagonal = (object_diagonal * u >> scale) * v >> scale
        query, width = self.index.create_query(keys), self.width
        mask, half, twice = (1 << bits) - 1, 1 << bits - 1, 2 * scale
        latest = below = above = 0  # These change only when t passes a past point.

        def estimate_terms(t: int) -> tuple[int, int]:
            nonlocal latest, below, above
            if (vector := query(t)) != latest:
                latest, below, above = vector, 0, 0
                for weight in weights:  # This is `unpack_fields`, written out for speed.
                    below += (((vector & mask) ^ half) - half) * weight
                    vector >>= width
                    above += (((vector & mask) ^ half) - half) * weight
                    vector >>= width
            u, v = factors(t)
            return below * v + above * u >> twice, object_diagonal * u * v >> twice

        def enclose_terms(t: Fraction) -> KernelTerms:
            total, diagonal = estimate_terms(to_fixed(t, scale))
            # The diagonal is one more product of the same kind, with r = 1.
            error = self.term_error
            return (
                Enclosure.from_fixed(total, self.count * error, scale, precision)
                if self.count
                else ZERO,
                Enclosure.from_fixed(diagonal, error, scale, precision),
            )

        return Section(enclose_terms, estimate_terms if scale == precision else None)


class WideSobolevSum(RunningSum):
    """The sum row by row in fixed point, for more coordinates than the range tree can take.

    The rows are sorted by the first coordinate, so a section needs one pass over them. Each term
    is a product of the kind that `get_term_error` bounds, and guard bits absorb that bound.
    """

    quadratic = True

    def __init__(self, dimension: int, precision: int) -> None:
        self.precision, self.term_error = precision, get_term_error(dimension)
        self.scale = precision + self.term_error.bit_length()
        self.factors = create_fixed_factors(self.scale)
        self.residuals: list[int] = []
        self.columns: list[list[tuple[int, int, int]]] = [[] for _ in range(dimension)]

    def add(self, z: Point, r: Fraction) -> None:
        if not r:
            return
        keys = [to_fixed(t, self.scale) for t in z]
        index = bisect_right(self.columns[0], (keys[0],))
        self.residuals.insert(index, to_fixed(r, self.scale))
        for column, key in zip(self.columns, keys, strict=True):
            column.insert(index, (key, *self.factors(key)))

    def section(self, x: Point) -> Section:
        scale, precision, twice = self.scale, self.precision, 2 * self.scale
        first_column, *columns = self.columns
        weights, object_diagonal = self.residuals, 1 << scale
        for t, column in zip(x, columns, strict=True):
            u, v = self.factors(key := to_fixed(t, scale))
            object_diagonal = object_diagonal * u * v >> twice
            weights = [
                weight * (past_u * v if past_key <= key else past_v * u) >> twice
                for weight, (past_key, past_u, past_v) in zip(weights, column, strict=True)
            ]
        rising, falling = (
            list(
                accumulate(
                    map(mul, weights, [row[k] for row in first_column], strict=True), initial=0
                )
            )
            for k in (1, 2)
        )

        def compute_terms(key: int) -> tuple[int, int]:
            (u, v), count = self.factors(key), bisect_right(first_column, (key,))
            total = rising[count] * v + (falling[-1] - falling[count]) * u
            return total >> twice, object_diagonal * u * v >> twice

        def enclose_terms(t: Fraction) -> KernelTerms:
            (total, diagonal), error = compute_terms(to_fixed(t, scale)), self.term_error
            return (
                Enclosure.from_fixed(total, len(weights) * error, scale, precision)
                if weights
                else ZERO,
                Enclosure.from_fixed(diagonal, error, scale, precision),
            )

        def estimate_terms(t: int) -> tuple[int, int]:
            total, diagonal = compute_terms(t << scale - precision)
            return total >> scale - precision, diagonal >> scale - precision

        return Section(enclose_terms, estimate_terms)

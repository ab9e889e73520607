"""The Fermi–Sobolev kernel's running sum: exact, in O(log^d n) a round for d coordinates.

In each coordinate the kernel is u(min) + v(max), with u(s) = s²/2 and v(t) = 4/3 + t²/2 − t. Within
one orthant around the query, the product of these has 2^d terms, each a weight of the past point's
times a weight of the query's. Over common denominators the past weights are integers.
"""

from collections.abc import Callable
from fractions import Fraction
from math import lcm, prod
from operator import mul

from k29.arithmetic.exact import ONE, Point
from k29.arithmetic.fixed import floor_divide, to_fixed
from k29.fast_sums.orthants import Layout
from k29.fast_sums.packing import get_field_bits, get_field_width, pack_fields, unpack_fields
from k29.kernels.defining_sum import KernelTerms, Section
from k29.kernels.fermi_sobolev import FermiSobolev
from k29.kernels.tensor import TensorPlainSum

MAX_TREE_DIMENSION = 4

_SPARE_BITS = 2048
"""How much longer than the precision a common denominator may be before the plain sum is faster."""


def compute_parts(a: int, b: int) -> tuple[int, int]:
    """u(a/b) and v(a/b), times 6b². For 0 ≤ a ≤ b they lie between 0 and 8b²."""
    return 3 * a * a, 8 * b * b + 3 * a * a - 6 * a * b


class FermiSobolevSum(TensorPlainSum):
    """The index is rebuilt when a point needs a larger common denominator.

    That happens a few times on decimal, binary or rescaled data. On data whose denominators have
    nothing in common it would never stop, so there this becomes the plain sum.
    """

    def __init__(self, dimension: int, precision: int) -> None:
        super().__init__(FermiSobolev(), precision)
        self.quadratic = False
        self.index = _Index([1] * (dimension + 1))

    def add(self, z: Point, r: Fraction) -> None:
        super().add(z, r)
        if self.quadratic or not r:
            return
        common = self.index.denominators
        needed = [lcm(d, t.denominator) for d, t in zip(common, (r, *z), strict=True)]
        if needed == common:
            self.index.add(z, r)
        elif max(needed).bit_length() > self.precision + _SPARE_BITS:
            self.quadratic = True
        else:
            self.index = _Index(needed)
            for point, residual in self.past:
                self.index.add(point, residual)

    def section(self, x: Point) -> Section:
        return super().section(x) if self.quadratic else self.index.section(x, self.precision)


class _Index:
    """Points whose residuals and coordinates are multiples of 1/denominator, in that order.

    A packed vector has a block of 2^d fields for each orthant. Bit j of a field's index in its
    block says whether the point gives the factor 1 for coordinate j, or its own u or v.
    """

    def __init__(self, denominators: list[int]) -> None:
        self.denominators, self.tops = denominators, denominators[1:]
        largest = denominators[0] * prod(8 * d * d for d in self.tops)
        self.bits = get_field_bits(largest.bit_length())
        self.orthants = Layout(
            self.tops, get_field_width(self.bits) << len(self.tops)
        ).create_index()

    def add(self, z: Point, r: Fraction) -> None:
        residual, *keys = map(_get_key, (r, *z), self.denominators, strict=True)
        blocks = [[residual]]
        for key, top in zip(keys, self.tops, strict=True):
            blocks = [b + [w * part for w in b] for part in compute_parts(key, top) for b in blocks]
        self.orthants.insert(
            tuple(keys), pack_fields([w for block in blocks for w in block], self.bits)
        )

    def section(self, x: Point, precision: int) -> Section:
        top, one = self.tops[0], 1 << precision
        sums, denominator = self._create_sum_function(x)
        object_diagonal = prod(
            (Fraction(*_compute_diagonal(*t.as_integer_ratio())) for t in x), start=ONE
        )
        rounded_diagonal = to_fixed(object_diagonal, precision)

        def compute_total(a: int, b: int) -> tuple[int, int]:
            below, below_u, above, above_v = sums(floor_divide(a * top, b))
            u, v = compute_parts(a, b)
            numerator = (below * v + above * u) * top * top + (below_u + above_v) * b * b
            return numerator, 6 * (top * b) ** 2 * denominator

        def enclose_terms(t: Fraction) -> KernelTerms:
            a, b = t.as_integer_ratio()
            return Fraction(*compute_total(a, b)), Fraction(
                *_compute_diagonal(a, b)
            ) * object_diagonal

        def estimate_terms(t: int) -> tuple[int, int]:
            (a, b), (c, d) = compute_total(t, one), _compute_diagonal(t, one)
            return (a << precision) // b, c * rounded_diagonal // d

        return Section(enclose_terms, estimate_terms)

    def _create_sum_function(self, x: Point) -> tuple[Callable[[int], list[int]], int]:
        """The first coordinate's totals sums as a function of its key, and their denominator.

        They are taken below and above the key, of 1 and of u or v, with the object's factors in.
        """
        blocks, denominator = [[1]], self.denominators[0]
        for t, top in zip(x, self.tops[1:], strict=True):
            (u, v), square = compute_parts(*t.as_integer_ratio()), t.denominator**2
            sides = (v * top * top, square), (u * top * top, square)
            blocks = [[w * f for f in side for w in b] for side in sides for b in blocks]
            denominator *= 6 * square * top * top
        query = self.orthants.create_query((0, *map(_get_key, x, self.tops[1:], strict=True)))
        size = 2 * len(blocks)

        def compute_sums(key: int) -> list[int]:
            fields, totals = unpack_fields(query(key), size * size, self.bits), [0, 0, 0, 0]
            for orthant in range(size):
                weights, side = blocks[orthant // 2], orthant % 2
                block = fields[orthant * size : (orthant + 1) * size]
                totals[2 * side] += sum(map(mul, weights, block[0::2], strict=True))
                totals[2 * side + 1] += sum(map(mul, weights, block[1::2], strict=True))
            return totals

        return compute_sums, denominator


def _get_key(t: Fraction, denominator: int) -> int:
    """⌊t·denominator⌋. A past point is at most t exactly if its key is at most this."""
    return floor_divide(t.numerator * denominator, t.denominator)


def _compute_diagonal(a: int, b: int) -> tuple[int, int]:
    return sum(compute_parts(a, b)), 6 * b * b

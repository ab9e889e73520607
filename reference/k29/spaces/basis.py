"""The hat-function basis of the piecewise-linear functions, and its Gram matrix."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import batched, pairwise
from math import lcm
from typing import Any, NamedTuple, cast

lazy import numpy as np
lazy from numpy.typing import NDArray

from k29.arithmetic.derivatives import maximum, minimum
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, ZERO
from k29.arithmetic.ranges import Box
from k29.arithmetic.vectors import compute_inner_product
from k29.spaces.space import Norm

type Heights = tuple[list[tuple[int, int]], int]
"""The (index, numerator) of each basis function that is not 0, and their common denominator."""


class Gram(NamedTuple):
    """A symmetric tridiagonal matrix plus the outer product of `rank_one` with itself."""

    diagonal: list[Fraction]
    off_diagonal: list[Fraction]
    rank_one: list[Fraction]

    def multiply(self, vector: Sequence[Fraction]) -> list[Fraction]:
        """Return the product of this matrix and `vector`, in linear time."""
        projection = cast(Fraction, compute_inner_product(self.rank_one, vector))
        image = [
            self.diagonal[k] * value + self.rank_one[k] * projection
            for k, value in enumerate(vector)
        ]
        for k, entry in enumerate(self.off_diagonal):
            image[k] += entry * vector[k + 1]
            image[k + 1] += entry * vector[k]
        return image

    def to_array(self) -> NDArray[np.float64]:
        """Return the dense matrix in floats, for searches."""
        diagonal, off_diagonal, rank_one = (np.array(entries, float) for entries in self)
        bands = np.diag(diagonal) + np.diag(off_diagonal, 1) + np.diag(off_diagonal, -1)
        return np.asarray(bands + np.outer(rank_one, rank_one))


class HatBasis:
    """Hat k is 1 at knot k, 0 at the other knots, and linear between neighbouring knots.

    The first and last hats stay 1 beyond their knots, so the hats add up to 1 everywhere.
    `knots` must be strictly increasing. The Gram matrix also needs them to be in [0, 1].
    """

    def __init__(self, knots: Sequence[Fraction]) -> None:
        self.knots = tuple(knots)
        self._denominator = lcm(*(knot.denominator for knot in knots))
        self._numerators = [int(knot * self._denominator) for knot in knots]
        self._widths = [b - a for a, b in pairwise(self._numerators)]

    @staticmethod
    @cache
    def create_uniform(cell_count: int) -> HatBasis:
        """Return the basis on the knots 0, 1/`cell_count`, …, 1, or on 0 if that count is 0."""
        return HatBasis([ZERO, *(Fraction(k + 1, cell_count) for k in range(cell_count))])

    def __len__(self) -> int:
        return len(self.knots)

    def locate_point(self, t: Fraction) -> tuple[int, int, int]:
        """Return k, a and b, where hat k + 1 is a/b < 1 at `t`, and hat k is 1 − a/b."""
        numerator, denominator = t.as_integer_ratio()
        numerator *= self._denominator
        knots, widths = self._numerators, self._widths
        index = bisect_right(knots, numerator // denominator) - 1
        if not 0 <= index < len(widths):
            return max(index, 0), 0, 1
        return index, numerator - knots[index] * denominator, widths[index] * denominator

    def evaluate(self, t: Fraction) -> Heights:
        """Return the values of the hats at `t`."""
        index, offset, width = self.locate_point(t)
        if not offset:
            return [(index, 1)], 1
        return [(index, width - offset), (index + 1, offset)], width

    def evaluate_array(
        self, column: NDArray[np.float64]
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """`evaluate` in floats, for searches: a row of two indices and of two heights a value.

        The basis must have at least two knots.
        """
        positions = np.interp(column, np.array(self.knots, float), np.arange(len(self)))
        cells = np.minimum(positions.astype(np.intp), len(self) - 2)
        heights = np.column_stack([cells + 1 - positions, positions - cells])
        return np.column_stack([cells, cells + 1]), heights

    def interpolate_values(self, values: Sequence[Fraction], t: Real) -> Real:
        """Return Σ valuesₖ·hatₖ(`t`). An enclosure `t` may span several cells."""
        if isinstance(t, Fraction):
            hats, denominator = self.evaluate(t)
            return sum((values[k] * height for k, height in hats), ZERO) / denominator
        total: Real = values[0]
        for k, (a, b) in enumerate(pairwise(self.knots)):
            ramp = minimum(maximum((t - a) / (b - a), ZERO), ONE)
            total += ramp * (values[k + 1] - values[k])
        return total

    def compute_gram(self, norm: Norm) -> Gram:
        """Return the matrix of the inner products ⟨hat j, hat k⟩."""
        # Beyond an outer knot, one hat is 1. On a cell of width h, two hats have the slopes ±1/h,
        # the integrals h/2, and products whose integrals are h/3 (with itself) and h/6.
        areas = [ZERO] * len(self)
        areas[0] += self.knots[0]
        areas[-1] += 1 - self.knots[-1]
        mass = ONE if norm is Norm.SOBOLEV else ZERO
        diagonal, off_diagonal = [mass * area for area in areas], []
        for k, (a, b) in enumerate(pairwise(self.knots)):
            width = b - a
            off_diagonal.append(mass * width / 6 - 1 / width)
            for index in k, k + 1:
                diagonal[index] += mass * width / 3 + 1 / width
                areas[index] += width / 2
        return Gram(diagonal, off_diagonal, [(1 - mass) * area for area in areas])


def evaluate_products(bases: Iterable[HatBasis], point: Sequence[Fraction]) -> Heights:
    """`HatBasis.evaluate` for the products of one hat from each basis.

    The products are indexed with the last basis varying fastest.
    """
    products, denominator = [(0, 1)], 1
    for basis, t in zip(bases, point, strict=True):
        hats, width = basis.evaluate(t)
        size = len(basis.knots)
        products = [(i * size + k, a * b) for i, a in products for k, b in hats]
        denominator *= width
    return products, denominator


def interpolate_corners(cell: Box, corners: Sequence[Any], point: Sequence[Any]) -> Any:
    """Interpolate the values at the `corners` of `cell`, with the last side varying fastest.

    The coordinates of `point` may be numbers, enclosures, dual intervals or jets.
    """
    for (a, b), t in zip(reversed(cell), reversed(point), strict=True):
        weight = (t - a) / (b - a)
        corners = [weight * (hi - lo) + lo for lo, hi in batched(corners, 2, strict=True)]
    [value] = corners
    return value

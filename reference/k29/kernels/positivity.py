"""A search for a proof that a kernel is not symmetric and positive semi-definite."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from k29.arithmetic.decimals import format_outward
from k29.arithmetic.enclosure import PRECISION, Real, get_midpoint, get_sign, may_be_equal
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.vectors import compute_inner_product
from k29.errors import Indeterminate
from k29.kernels.base import Kernel

_LATTICE_SIZE = 16
_WEIGHT_BITS = 96


@dataclass(frozen=True)
class GramWitness:
    """Points whose Gram matrix G has Σ aᵢ·aⱼ·Gᵢⱼ < 0 for the `weights` a.

    With no weights, they are two points at which the kernel is not symmetric.

    Examples
    --------
    >>> points, matrix = ((Fraction(0),),), ((Fraction(-1),),)
    >>> print(GramWitness(points, matrix, weights=(Fraction(1),)))
    the Gram matrix at (0) is not positive semi-definite
    """

    points: tuple[Point, ...]
    matrix: tuple[tuple[Real, ...], ...]
    weights: tuple[Fraction, ...] = ()

    def __str__(self) -> str:
        points = ", ".join(f"({', '.join(map(str, point))})" for point in self.points)
        property_name = "positive semi-definite" if self.weights else "symmetric"
        return f"the Gram matrix at {points} is not {property_name}"

    def to_json(self) -> dict[str, object]:
        return {
            "points": [list(map(str, point)) for point in self.points],
            "matrix": [[format_outward(value, 20) for value in row] for row in self.matrix],
            "weights": list(map(str, self.weights)),
        }


def refute_positivity(kernel: Kernel, dimension: int) -> GramWitness | None:
    """Search fixed sets of points in the unit cube for a proof that a kernel is not valid.

    Parameters
    ----------
    kernel : Kernel
        The kernel to test.
    dimension : int
        The number of coordinates of a point.

    Returns
    -------
    GramWitness or None
        Points at which it is not symmetric or not positive semi-definite. None proves nothing.

    Examples
    --------
    >>> from k29 import Expression
    >>> print(refute_positivity(Expression("p - p'", ["p"]), 1))
    the Gram matrix at (0), (1/16) is not symmetric
    """
    for scale in 1, 4, 32, 256:
        # A rank-1 lattice: each coordinate runs through 0, 1/16, …, 1 in another order.
        points = [
            tuple(
                Fraction(i * 3**j % (_LATTICE_SIZE + 1), _LATTICE_SIZE * scale)
                for j in range(dimension)
            )
            for i in range(_LATTICE_SIZE + 1)
        ]
        with suppress(Indeterminate):
            if witness := find_gram_witness(kernel, points):
                return witness
    return None


def find_gram_witness(kernel: Kernel, points: Sequence[Point]) -> GramWitness | None:
    """Gram–Schmidt in rounded rationals suggests weights, and enclosures confirm them."""
    gram = [[kernel.value(a, b, PRECISION) for b in points] for a in points]

    def create_witness(rows: Sequence[int], weights: Sequence[Fraction] = ()) -> GramWitness:
        matrix = tuple(tuple(gram[i][j] for j in rows) for i in rows)
        return GramWitness(tuple(points[i] for i in rows), matrix, tuple(weights))

    basis: list[tuple[list[Fraction], Fraction]] = []
    for n, row in enumerate(gram):
        for i in range(n):
            if not may_be_equal(row[i], gram[i][n]):
                return create_witness((i, n))
        weights = [ZERO] * n + [ONE]
        for vector, squared_norm in basis:
            projection = (
                get_midpoint(compute_inner_product(vector, row[: len(vector)])) / squared_norm
            )
            weights[: len(vector)] = (
                w - projection * v for w, v in zip(weights, vector, strict=False)
            )
        weights = [
            Fraction(to_fixed(weight, _WEIGHT_BITS), 1 << _WEIGHT_BITS) for weight in weights
        ]
        form = compute_inner_product(
            weights, [compute_inner_product(weights, r[: n + 1]) for r in gram[: n + 1]]
        )
        if get_sign(form) == -1:
            return create_witness(range(n + 1), weights)
        # A null direction gets a tiny length, so that any correlation with it is detected.
        basis.append((weights, max(get_midpoint(form), Fraction(1, 1 << _WEIGHT_BITS // 2))))
    return None

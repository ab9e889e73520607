"""Continuous piecewise polynomials on [0, 1], with rational coefficients and breaks."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from operator import add, mul

lazy from flint import fmpq, fmpq_poly

type Piece = tuple[fmpq, fmpq_poly]
"""The right end of a subinterval, and the polynomial on it."""

MAX_DEGREE, MAX_BITS = 64, 2048


class NotRepresentable(Exception):
    """The result is not a piecewise polynomial of this kind, or is over the size limits."""


class Spline:
    """The last of the `pieces` ends at 1. Adjacent pieces with equal polynomials are merged."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces: list[Piece] = []
        for end, polynomial in pieces:
            is_too_long = any(c.height_bits() > MAX_BITS for c in polynomial.coeffs())
            if is_too_long or polynomial.degree() > MAX_DEGREE:
                raise NotRepresentable
            if self.pieces and self.pieces[-1][1] == polynomial:
                self.pieces.pop()
            self.pieces.append((end, polynomial))
        self._hash = hash(repr(self.pieces))  # FLINT's polynomials are not hashable.

    @staticmethod
    def from_coefficients(*coefficients: Fraction) -> Spline:
        """Return the polynomial with these coefficients of 1, t, t², …."""
        return Spline([(fmpq(1), fmpq_poly([fmpq(*c.as_integer_ratio()) for c in coefficients]))])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spline) and self.pieces == other.pieces

    def __hash__(self) -> int:
        return self._hash

    def __add__(self, other: Spline) -> Spline:
        return Spline(self._combine_pieces(other, add))

    def __mul__(self, other: Spline) -> Spline:
        return Spline(self._combine_pieces(other, mul))

    def integrate_product(self, other: Spline, *, of_derivatives: bool = False) -> Fraction:
        """Return ∫f·g, or ∫f′·g′."""
        multiply = (lambda a, b: a.derivative() * b.derivative()) if of_derivatives else mul
        total = start = fmpq()
        for end, polynomial in self._combine_pieces(other, multiply):
            antiderivative = polynomial.integral()
            total += antiderivative(end) - antiderivative(start)
            start = end
        return Fraction(int(total.p), int(total.q))

    def get_positive_part(self) -> Spline:
        """Return max(f, 0). Between two roots, the sign is that at the midpoint."""
        pieces, start = [], fmpq()
        for end, polynomial in self.pieces:
            for a, b in pairwise([start, *_find_roots(polynomial, start, end), end]):
                pieces.append((b, polynomial if polynomial((a + b) / 2) > 0 else fmpq_poly()))
            start = end
        return Spline(pieces)

    def _combine_pieces(
        self, other: Spline, combine: Callable[[fmpq_poly, fmpq_poly], fmpq_poly]
    ) -> Iterator[Piece]:
        i = j = 0
        while i < len(self.pieces):
            (a, left), (b, right) = self.pieces[i], other.pieces[j]
            yield min(a, b), combine(left, right)
            i, j = i + (a <= b), j + (b <= a)


def _find_roots(polynomial: fmpq_poly, start: fmpq, end: fmpq) -> list[fmpq]:
    """The sorted roots strictly between `start` and `end`, for a degree of at most 2."""
    if polynomial.degree() > 2:
        raise NotRepresentable
    if polynomial.roots():
        return _find_rational_roots(polynomial, start, end)
    # An irrational root is simple, so the sign changes between the vertex and one of the ends.
    vertices = _find_rational_roots(polynomial.derivative(), start, end)
    if len({polynomial(t) > 0 for t in (start, *vertices, end)}) > 1:
        raise NotRepresentable
    return []


def _find_rational_roots(polynomial: fmpq_poly, start: fmpq, end: fmpq) -> list[fmpq]:
    return sorted(root for root, _ in polynomial.roots() if start < root < end)

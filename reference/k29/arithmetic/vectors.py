"""Inner products of vectors of exact or enclosed numbers."""

from collections.abc import Iterator, Sequence
from operator import mul

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO


def compute_inner_product(a: Sequence[Real], b: Sequence[Real]) -> Real:
    """Return ⟨a, b⟩ for vectors of equal length."""
    products: Iterator[Real] = map(mul, a, b, strict=True)
    return sum(products, next(products, ZERO))


def compute_squared_norm(vector: Sequence[Real]) -> Real:
    """Return ⟨vector, vector⟩, whose enclosure has no negative part."""
    return sum((entry**2 for entry in vector), ZERO)

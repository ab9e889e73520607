"""The talk's kernel: that of the Sobolev space on [0, 1], and of its tensor powers."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from k29.arithmetic.derivatives import maximum, minimum
from k29.arithmetic.elementary import cosh, sinh
from k29.arithmetic.enclosure import PRECISION, Enclosure, Real
from k29.arithmetic.exact import ONE
from k29.kernels.tensor import TensorKernel


def enclose_left_factor(s: Real, precision: int) -> Real:
    """u(s) = cosh s."""
    return cosh(s, precision)


def enclose_right_factor(t: Real, precision: int) -> Real:
    """v(t) = cosh(1 − t)/sinh 1."""
    return cosh(1 - t, precision) / sinh(ONE, precision)


@dataclass(frozen=True)
class Sobolev(TensorKernel, builtin=True):
    """k(s, t) = cosh(min(s, t))·cosh(1 − max(s, t))/sinh 1, for the norm ‖f‖² = ∫f² + ∫f′².

    The domain is the unit cube, and c_F² is coth 1 for each coordinate.

    Examples
    --------
    >>> 0.90 < Sobolev()("1/4", "3/4") < 0.91
    True
    """

    one_norm_squared = ONE

    def factor(self, s: Real, t: Real, precision: int) -> Real:
        if isinstance(s, Enclosure) or isinstance(t, Enclosure):
            return enclose_left_factor(minimum(s, t), precision) * enclose_right_factor(
                maximum(s, t), precision
            )
        (a, b), (c, d) = s.as_integer_ratio(), t.as_integer_ratio()
        if a * d > c * b:
            a, b, c, d = c, d, a, b
        return _get_cached_factors(a, b, precision)[0] * _get_cached_factors(c, d, precision)[1]

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        return (cosh(ONE, precision) / sinh(ONE, precision)) ** dimension

    def spec(self, names: Sequence[str]) -> str:
        return "sobolev"


@lru_cache(maxsize=1 << 16)
def _get_cached_factors(numerator: int, denominator: int, precision: int) -> tuple[Real, Real]:
    """Return u and v at a rational. Cached: a plain sum reads each past point every round."""
    s = Fraction(numerator, denominator)
    return enclose_left_factor(s, precision), enclose_right_factor(s, precision)

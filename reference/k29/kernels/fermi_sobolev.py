"""The Fermi–Sobolev kernel, whose values at rational points are rational."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import ONE
from k29.kernels.tensor import TensorKernel

_FOUR_THIRDS = Fraction(4, 3)


@dataclass(frozen=True)
class FermiSobolev(TensorKernel, builtin=True):
    """k(s, t) = 4/3 + (s² + t²)/2 − max(s, t), for the norm ‖f‖² = (∫f)² + ∫f′².

    The domain is the unit cube, and c_F² is 4/3 for each coordinate.

    Examples
    --------
    >>> FermiSobolev()("1/4", "3/4")
    Fraction(43, 48)
    """

    one_norm_squared = ONE

    def factor(self, s: Real, t: Real, precision: int) -> Real:
        return (s**2 + t**2) / 2 - maximum(s, t) + _FOUR_THIRDS

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        return _FOUR_THIRDS**dimension

    def spec(self, names: Sequence[str]) -> str:
        return "fermi-sobolev"

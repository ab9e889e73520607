"""The Gaussian kernel."""

from collections.abc import Sequence

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.elementary import exp
from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import ONE, Point, exact, quote_value
from k29.errors import InputError
from k29.kernels.tensor import TensorKernel


class Gaussian(TensorKernel, builtin=True):
    """k(s, t) = exp(−(s − t)²/(2σ²)), on the whole real line. c_F = 1.

    Parameters
    ----------
    sigma : number
        The width σ, which is positive.

    Examples
    --------
    >>> 0.60 < Gaussian(2)(5, 7) < 0.61
    True
    """

    def __init__(self, sigma: object) -> None:
        self.sigma = exact(sigma)
        if self.sigma <= 0:
            raise InputError(f"a Gaussian's width must be positive, not {quote_value(self.sigma)}")
        self._rate = -1 / (2 * self.sigma**2)

    def factor(self, s: Real, t: Real, precision: int) -> Real:
        return exp((s - t) ** 2 * self._rate, precision)

    def diagonal(self, z: Sequence[Real], precision: int) -> Real:
        return ONE

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        return ONE

    def check(self, point: Point) -> None:
        pass

    def spec(self, names: Sequence[str]) -> str:
        return f"gaussian:{format_exact(self.sigma)}"

    def __repr__(self) -> str:
        return f"Gaussian('{format_exact(self.sigma)}')"

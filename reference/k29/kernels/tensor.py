"""Tensor powers of a kernel on one coordinate, and their defining sum."""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.kernels.base import Kernel
from k29.kernels.defining_sum import KernelTerms, PlainSum, RunningSum, Section


class TensorKernel(Kernel):
    """The tensor power of a kernel k on one coordinate: 𝐊(a, b) = Π k(aⱼ, bⱼ)."""

    @abstractmethod
    def factor(self, s: Real, t: Real, precision: int) -> Real:
        """Return k(s, t)."""

    def value(self, a: Sequence[Real], b: Sequence[Real], precision: int) -> Real:
        value: Real = ONE
        for s, t in zip(a, b, strict=True):
            value = self.factor(s, t, precision) * value
        return value

    def create_plain_sum(self, dimension: int, precision: int) -> RunningSum:
        return TensorPlainSum(self, precision)


class TensorPlainSum(PlainSum):
    """The plain sum of a tensor power, with the objects' factors taken out of the loop over t."""

    def __init__(self, kernel: TensorKernel, precision: int) -> None:
        super().__init__(kernel.value, precision)
        self.factor = kernel.factor

    def section(self, x: Point) -> Section:
        kernel, factor, precision = self.kernel, self.factor, self.precision
        weights = [(z[0], kernel(x, z[1:], precision) * r) for z, r in self.past]

        def compute_terms(t: Fraction) -> KernelTerms:
            total = sum((weight * factor(t, s, precision) for s, weight in weights), ZERO)
            return total, kernel((t, *x), (t, *x), precision)

        return Section(compute_terms)

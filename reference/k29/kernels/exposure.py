"""The kernel of a decision game."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Protocol

from k29.arithmetic.enclosure import PRECISION, Real, get_lower
from k29.arithmetic.exact import ZERO, Point
from k29.arithmetic.fixed import to_fixed
from k29.errors import InputError
from k29.kernels.base import Kernel
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section


class ExposureSource(Protocol):
    """What the kernel needs of a loss."""

    @property
    def exposure_formula(self) -> str | None: ...

    def exposure(self, gamma: Real, precision: int) -> Real: ...

    def estimate_exposure(self, gamma: int, scale: int) -> int: ...


class ExposureKernel(Kernel):
    """𝐊((γ, x), (γ′, x′)) = e(γ)·e(γ′) + 𝐊_X(x, x′), for a loss's exposure e."""

    def __init__(self, loss: ExposureSource, objects: Kernel) -> None:
        self.loss, self.objects, self.positive = loss, objects, objects.positive

    def value(self, a: Sequence[Real], b: Sequence[Real], precision: int) -> Real:
        exposures = self.loss.exposure(a[0], precision) * self.loss.exposure(b[0], precision)
        return exposures + self.objects.value(a[1:], b[1:], precision)

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        raise NotImplementedError("an exposure may be unbounded: use the loss's `ceiling`")

    def check(self, point: Point) -> None:
        if len(point) < 2:
            raise InputError("a decision needs an object of at least one coordinate")
        self.objects.check(point[1:])

    def create_plain_sum(self, dimension: int, precision: int) -> RunningSum:
        return ExposureSum(
            self.loss, self.objects.create_plain_sum(dimension - 1, precision), precision
        )


class ExposureSum(RunningSum):
    def __init__(self, loss: ExposureSource, objects: RunningSum, precision: int) -> None:
        self.loss, self.objects, self.precision = loss, objects, precision
        self.quadratic = objects.quadratic
        self.exposure_total: Real = ZERO  # Σ rᵢ·e(γᵢ)
        # The decision that is added is, as a rule, the one that was evaluated last.
        self._get_exposure = lru_cache(maxsize=1)(lambda gamma: loss.exposure(gamma, precision))

    def add(self, z: Point, r: Fraction) -> None:
        if r:
            self.exposure_total = self._get_exposure(z[0]) * r + self.exposure_total
            self.objects.add(z[1:], r)

    def section(self, x: Point) -> Section:
        total, diagonal = self.objects.at(x)
        exposure_total, precision = self.exposure_total, self.precision
        exposure, estimate_exposure = self._get_exposure, self.loss.estimate_exposure

        def enclose_terms(gamma: Fraction) -> KernelTerms:
            e = exposure(gamma)
            return total + e * exposure_total, diagonal + e * e

        rough_total, rough_diagonal, rough_exposure_total = (
            to_fixed(get_lower(value), precision) for value in (total, diagonal, exposure_total)
        )

        def estimate_terms(gamma: int) -> tuple[int, int]:
            e = estimate_exposure(gamma, precision)
            return (
                rough_total + (e * rough_exposure_total >> precision),
                rough_diagonal + (e * e >> precision),
            )

        return Section(enclose_terms, estimate_terms)

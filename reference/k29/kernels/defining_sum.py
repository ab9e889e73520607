"""The interface of a running sum, and the plain defining sum."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, ZERO, Point

type KernelValue = Callable[[Sequence[Real], Sequence[Real], int], Real]
type KernelTerms = tuple[Real, Real]
"""At a point z: the total Σ rᵢ·𝐊(z, zᵢ), and the diagonal 𝐊(z, z)."""


class Section(NamedTuple):
    """A running sum along the line z = (t, x) for one x. It is valid until the next `add`.

    Examples
    --------
    >>> import k29
    >>> running_sum = PlainSum(k29.Polynomial(1).value, precision=64)
    >>> running_sum.add((Fraction(1),), Fraction(1, 2))
    >>> running_sum.section(()).terms(Fraction(1))
    (Fraction(1, 1), Fraction(2, 1))
    """

    terms: Callable[[Fraction], KernelTerms]
    estimate: Callable[[int], tuple[int, int]] | None = None
    """Optionally, a fast and uncertified `terms` in fixed point at the sum's precision, to guide
    the root finder. The two integers that it returns may share any positive factor, which a sum
    states as its `estimate_factor`."""
    find_safe_move: Callable[[Fraction, Fraction, int], Fraction | None] | None = None
    """Optionally, a complete search. Given a, b and bits, it returns None or a t in [0, 1] at which
    S = total + diagonal·(a + b·t) is proved to be at most 2^−bits in size, or to be at least 0 at
    t = 1, or at most 0 at t = 0."""


class RunningSum(ABC):
    """Σ rᵢ·𝐊(·, zᵢ) for |rᵢ| ≤ 1. Every value that it gives contains the true one."""

    quadratic = False
    """Whether a round costs time in proportion to the number of rounds before it."""
    estimate_factor = ONE
    """The factor that converts estimates to terms. It matters only when sums are added."""

    @abstractmethod
    def add(self, z: Point, r: Fraction) -> None: ...

    @abstractmethod
    def section(self, x: Point) -> Section: ...

    def at(self, z: Point) -> KernelTerms:
        return self.section(z[1:]).terms(z[0])


class PlainSum(RunningSum):
    """The sum as it is defined, term by term, in exact or interval arithmetic."""

    quadratic = True

    def __init__(self, kernel: KernelValue, precision: int) -> None:
        self.kernel, self.precision = kernel, precision
        self.past: list[tuple[Point, Fraction]] = []

    def add(self, z: Point, r: Fraction) -> None:
        if r:
            self.past.append((z, r))

    def section(self, x: Point) -> Section:
        return Section(
            lambda t: compute_plain_terms(self.kernel, self.past, (t, *x), self.precision)
        )


def compute_plain_terms(
    kernel: KernelValue, past: Sequence[tuple[Point, Fraction]], z: Sequence[Real], precision: int
) -> KernelTerms:
    total = sum((kernel(z, earlier, precision) * r for earlier, r in past), ZERO)
    return total, kernel(z, z, precision)

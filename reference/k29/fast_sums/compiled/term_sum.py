"""The interface of the running sum of one term of a kernel."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce

from k29.arithmetic.double_word.balls import Pair, add
from k29.arithmetic.double_word.conversion import Ball
from k29.arithmetic.double_word.machine import Floats
from k29.arithmetic.exact import Point
from k29.fast_sums.compiled.search import find_safe_point

type Offset = tuple[Ball, Ball]
"""The intercept and slope of b(t), where the stake is S(t) = total + diagonal·b(t)."""


class TermSum(ABC):
    """Σ rᵢ·𝐊(z, zᵢ) along a line z = (t, x).

    A point comes in two forms: exact, for its categories, and as an array with a ball in each row.
    """

    @abstractmethod
    def add(self, z: Point, point: Floats, residual: Ball) -> None:
        """Add a round. `select` must be called before the next evaluation."""

    @abstractmethod
    def select_query(self, z: Point, point: Floats) -> None:
        """Fix the line through z. Its first coordinate is ignored."""

    @abstractmethod
    def evaluate(self, t: Ball, offset: Offset) -> Sequence[Ball]:
        """The total, the diagonal and the stake."""

    def estimate_stake(self, t: float, offset: Offset) -> float:
        """The stake, with no error bound."""
        return self.evaluate((t, 0.0, 0.0), offset)[2][0]

    def find_safe_point(self, offset: Offset, tolerance: float) -> Pair:
        """`search.find_safe_point` for a kernel that has only this term."""
        return find_safe_point(estimate_stake, enclose_stake, ([self], offset), tolerance)


def estimate_stake(state: tuple[Sequence[TermSum], Offset], t: float) -> float:
    term_sums, offset = state
    stake = 0.0
    for term_sum in term_sums:
        stake += term_sum.estimate_stake(t, offset)
    return stake


def enclose_stake(state: tuple[Sequence[TermSum], Offset], high: float, low: float) -> Ball:
    term_sums, offset = state
    return reduce(add, [term_sum.evaluate((high, low, 0.0), offset)[2] for term_sum in term_sums])

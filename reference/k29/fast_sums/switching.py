"""The change from a sum in Python to a compiled one, and the cost model that times it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import isqrt

from k29.arithmetic.exact import Point
from k29.kernels.defining_sum import RunningSum, Section
lazy from k29.fast_sums.terms import ProductTerm

LOAD_MICROSECONDS = 900_000
"""The time to import numba and load the cached machine code."""
LATEST_SWITCH = 2048
TERM_MICROSECONDS = 5
"""The time of a product term in Python, apart from its factors."""
_ROUND_MICROSECONDS = 250
"""The time that the verifier saves in each round that it decides in bulk, apart from the sum."""
_EVALUATIONS_PER_ROUND = 8


class SwitchingSum(RunningSum):
    """`initial_sum` for the first `switch_index` points, and from then on a compiled sum.

    The index depends only on the kernel, so the values, and the moves that follow from them, do not
    depend on the length of the game or on what the process has loaded.
    """

    def __init__(
        self,
        initial_sum: RunningSum,
        switch_index: int,
        create_compiled_sum: Callable[[], RunningSum],
    ) -> None:
        self.estimate_factor, self.quadratic = initial_sum.estimate_factor, initial_sum.quadratic
        self._sum, self._switch_index = initial_sum, switch_index
        self._create_compiled_sum = create_compiled_sum
        self._points: list[tuple[Point, Fraction]] | None = []
        self._fed_count = 0

    def add(self, z: Point, r: Fraction) -> None:
        if self._points is None:
            self._sum.add(z, r)
            return
        self._points.append((z, r))
        if len(self._points) >= self._switch_index:
            points, self._sum, self._points = self._points, self._create_compiled_sum(), None
            for point, residual in points:
                self._sum.add(point, residual)

    def section(self, x: Point) -> Section:
        """The initial sum is fed on demand, so a game that resumes after the switch skips it."""
        if self._points is not None:
            for z, r in self._points[self._fed_count :]:
                self._sum.add(z, r)
                self._fed_count += 1
        return self._sum.section(x)


def get_sobolev_switch_index(dimension: int) -> int:
    return LATEST_SWITCH if dimension <= 3 else isqrt((1 << 20) // dimension)


def get_switch_index(terms: Sequence[ProductTerm], *, is_quadratic: bool) -> int:
    """About the round by which a player in Python has spent half the time of loading numba."""
    budget = LOAD_MICROSECONDS // 2
    cost = sum(
        term.estimate_cost() * (1 if term.has_estimates() else _EVALUATIONS_PER_ROUND)
        for term in terms
    )
    return min(isqrt(2 * budget // cost) if is_quadratic else budget // cost, LATEST_SWITCH) or 1


def estimate_sobolev_cost(dimension: int) -> int:
    """Roughly the microseconds that Python code needs for the Sobolev kernel, a round or a pair."""
    return 20 * min(dimension, 4) ** 2


def is_loading_repaid(cost: int, round_count: int, *, is_quadratic: bool) -> bool:
    """Whether a verifier in Python would spend more time than loading numba takes.

    `cost` is the time of its sum in microseconds: for a pair if `is_quadratic`, else for a round.
    """
    round_cost = cost * (round_count // 2 if is_quadratic else 1)
    return round_count * (_ROUND_MICROSECONDS + round_cost) > LOAD_MICROSECONDS

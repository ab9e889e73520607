"""Two-sided bounds on c_F² for kernels that have no closed form for it."""

from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from k29.arithmetic.enclosure import Real, get_lower, get_upper
from k29.arithmetic.exact import HALF, ONE, ZERO, Point
from k29.arithmetic.ranges import enclose_between, enclose_supremum, get_unit_cube
from k29.errors import Indeterminate
from k29.kernels.base import Kernel

MAX_SPLITS = 200
"""The budget of branch and bound for a short formula."""
_MAX_OPERATIONS = 40_000
"""The budget of a long formula, in interval operations, so that no spec takes minutes."""
_BASE_PRECISION = 160
"""`enclose_c_squared` runs no branch and bound up to this precision."""
_MAX_BUDGET_FACTOR = 5


class BranchAndBoundKernel(Kernel):
    """A kernel whose c_F² is enclosed by evaluating its diagonal on the unit cube."""

    @cached_property
    def _suprema(self) -> dict[tuple[int, int], Real]:
        return {}

    def _get_split_budget(self, dimension: int) -> int:
        """Return the number of splits. A box costs an evaluation per coordinate, and two more."""
        box_cost = self._count_operations(dimension) * (dimension + 2)
        return min(MAX_SPLITS, _MAX_OPERATIONS // (box_cost + 1))

    def _list_samples(self, dimension: int) -> list[Point]:
        """Return points for a lower bound. Each built-in diagonal is largest at (1, …, 1)."""
        return [(t,) * dimension for t in (ONE, ZERO, HALF)]

    def _enclose_supremum(self, dimension: int, precision: int) -> Real:
        if (dimension, precision) not in self._suprema:
            self._suprema[dimension, precision] = self._compute_supremum(dimension, precision)
        return self._suprema[dimension, precision]

    def _compute_supremum(self, dimension: int, precision: int) -> Real:
        upper = get_upper(self._bound_diagonal(dimension, precision))
        samples = (self.diagonal(z, precision) for z in self._list_samples(dimension))
        lower = max(map(get_lower, samples))
        budget_factor = min((precision - 1) // _BASE_PRECISION, _MAX_BUDGET_FACTOR)
        is_tight = upper - lower <= abs(upper) * Fraction(1, 1 << precision // 2)
        budget = budget_factor * self._get_split_budget(dimension)
        # A search that cannot split each coordinate once is slow, and narrows next to nothing.
        if not is_tight and budget >= dimension:
            with suppress(Indeterminate):
                supremum = enclose_supremum(self.diagonal, get_unit_cube(dimension), budget)
                lower, upper = max(lower, get_lower(supremum)), min(upper, get_upper(supremum))
        return enclose_between(lower, upper, precision)

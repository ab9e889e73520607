"""Running sums of combined kernels, from the running sums of their parts."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cache

from k29.arithmetic.enclosure import get_lower
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.fixed import to_fixed
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section


class AddedSums(RunningSum):
    """The sum of 𝐊₁ + 𝐊₂. Integer multipliers bring the two estimates to one factor."""

    def __init__(self, left: RunningSum, right: RunningSum, precision: int) -> None:
        self.left, self.right, self.precision = left, right, precision
        self.quadratic = left.quadratic or right.quadratic
        self.multipliers = (left.estimate_factor / right.estimate_factor).as_integer_ratio()
        self.estimate_factor = left.estimate_factor / self.multipliers[0]

    def add(self, z: Point, r: Fraction) -> None:
        self.left.add(z, r)
        self.right.add(z, r)

    def section(self, x: Point) -> Section:
        left, right, (m, n) = (
            self.left.section(x),
            self.right.section(x),
            self.multipliers,
        )

        def enclose_terms(t: Fraction) -> KernelTerms:
            (a, b), (c, d) = left.terms(t), right.terms(t)
            return a + c, b + d

        if not (left.estimate or right.estimate):
            return Section(enclose_terms)
        first = left.estimate or self._create_estimate(left, self.left.estimate_factor)
        second = right.estimate or self._create_estimate(right, self.right.estimate_factor)

        def estimate_terms(t: int) -> tuple[int, int]:
            (a, b), (c, d) = first(t), second(t)
            return m * a + n * c, m * b + n * d

        return Section(enclose_terms, estimate_terms)

    def _create_estimate(
        self, section: Section, factor: Fraction
    ) -> Callable[[int], tuple[int, int]]:
        """An estimate for a part that has none."""
        scale = self.precision

        def estimate_terms(t: int) -> tuple[int, int]:
            terms = section.terms(Fraction(t, 1 << scale))
            total, diagonal = (to_fixed(get_lower(term) / factor, scale) for term in terms)
            return total, diagonal

        return estimate_terms


class ScaledSum(RunningSum):
    """The sum of scale·𝐊."""

    def __init__(self, scale: Fraction, inner: RunningSum) -> None:
        self.scale, self.inner, self.quadratic = scale, inner, inner.quadratic
        self.estimate_factor = scale * inner.estimate_factor

    def add(self, z: Point, r: Fraction) -> None:
        self.inner.add(z, r)

    def section(self, x: Point) -> Section:
        inner = self.inner.section(x)

        def enclose_terms(t: Fraction) -> KernelTerms:
            total, diagonal = inner.terms(t)
            return total * self.scale, diagonal * self.scale

        return Section(enclose_terms, inner.estimate)


class ProjectedSum(RunningSum):
    """The sum of a kernel on chosen coordinates."""

    def __init__(self, coordinates: Sequence[int], inner: RunningSum) -> None:
        self.coordinates, self.inner, self.quadratic = coordinates, inner, inner.quadratic
        self.estimate_factor = inner.estimate_factor

    def add(self, z: Point, r: Fraction) -> None:
        self.inner.add(_select_coordinates(z, self.coordinates), r)

    def section(self, x: Point) -> Section:
        if self.coordinates[0] == 0:
            return self.inner.section(_select_coordinates((ZERO, *x), self.coordinates[1:]))
        if 0 in self.coordinates:
            return Section(lambda t: self.inner.at(_select_coordinates((t, *x), self.coordinates)))
        constant = self.inner.at(_select_coordinates((ZERO, *x), self.coordinates))
        return Section(lambda t: constant)


class CategorySum(RunningSum):
    """The sum of the indicator or bins kernel: the total residual in each category."""

    def __init__(self, get_category: Callable[[Point], Hashable] = tuple) -> None:
        self.get_category = get_category
        self.totals: dict[Hashable, Fraction] = {}

    def add(self, z: Point, r: Fraction) -> None:
        category = self.get_category(z)
        self.totals[category] = self.totals.get(category, ZERO) + r

    def section(self, x: Point) -> Section:
        return Section(lambda t: (self.totals.get(self.get_category((t, *x)), ZERO), ONE))


class SumPerCategory(RunningSum):
    """The sum of a kernel times an indicator or bins: one independent sum for each category."""

    def __init__(
        self,
        coordinates: Sequence[int],
        create_sum: Callable[[], RunningSum],
        get_category: Callable[[Point], Hashable] = tuple,
    ) -> None:
        self.coordinates, self.get_category, empty = coordinates, get_category, create_sum()
        self.quadratic, self.estimate_factor = empty.quadratic, empty.estimate_factor
        self.sums: defaultdict[Hashable, RunningSum] = defaultdict(create_sum)

    def add(self, z: Point, r: Fraction) -> None:
        self._get_sum(z).add(z, r)

    def section(self, x: Point) -> Section:
        if 0 in self.coordinates:
            get_section = cache(lambda inner: inner.section(x))
            return Section(lambda t: get_section(self._get_sum((t, *x))).terms(t))
        return self._get_sum((ZERO, *x)).section(x)

    def _get_sum(self, z: Point) -> RunningSum:
        return self.sums[self.get_category(_select_coordinates(z, self.coordinates))]


def _select_coordinates(z: Point, coordinates: Sequence[int]) -> Point:
    return tuple([z[j] for j in coordinates])

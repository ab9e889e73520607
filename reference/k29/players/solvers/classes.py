"""A safe forecast on the simplex.

Let Π be the projection onto the simplex, and c > 0. The forecast p = Π(w) is safe exactly when w is
a zero of the normal map F(w) = p + S(p)/c − w, up to a multiple of (1, …, 1). The search tries:

1. one projection, which is the answer if the kernel ignores p and c = 𝐊(z, z);
2. Newton's method on F, which is fast and may stall;
3. Merrill's algorithm on finer and finer meshes, with Newton's method after each. It always ends,
   and its gain tends to 0 with the mesh, because S is uniformly continuous. The length of its path
   grows with |S|/c, so if a path is long and that ratio is large, the search restarts with a
   larger c.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate

from k29.arithmetic.enclosure import get_lower, get_magnitude, get_midpoint, is_at_most
from k29.arithmetic.exact import ONE, ZERO
from k29.arithmetic.fixed import ceiling_divide, nearest_divide, to_fixed
from k29.arithmetic.verdicts import get_precision_schedule, get_working_precision
from k29.errors import Indeterminate, InputError
from k29.games.label_spaces.base import Vector
from k29.games.label_spaces.classes import ClassForecast
from k29.games.stake_view import Stakes
from k29.players.solvers.newton import IntegerVector, iterate_newton
from k29.players.solvers.simplicial import iterate_simplicial_path

_GUARD_BITS = 32
"""Forecasts lie on a grid this many bits coarser than the working precision."""
_FIRST_MESH_BITS = 1
_RESTART_INTERVAL = 16
"""Newton's method is also tried after this many times d² pivots on one mesh."""
_MAX_STAKE_RATIO = 256
"""c is kept if |S|/c is at most this at the points that are sampled."""


def solve_classes(
    stakes: Stakes[ClassForecast], bits: int, previous: ClassForecast | None
) -> ClassForecast:
    """Return rationals that sum to exactly 1, with a gain that is proved to be at most 2^−bits."""
    class_count = stakes.space.residual_size
    start = previous or (Fraction(1, class_count),) * class_count
    cause = "S has no safe move, so it is not continuous, or it is too steep for these bits"
    schedule = get_precision_schedule(get_working_precision(bits))
    for precision in schedule:
        try:
            normal_map = NormalMap(stakes, bits, precision, start)
            if normal_map.is_safe(start):
                return start
            if normal_map.is_too_coarse and precision != schedule[-1]:
                continue
            for point in _iterate_candidates(normal_map, start):
                if normal_map.is_safe(forecast := normal_map.get_forecast(point)):
                    return forecast
                if normal_map.is_too_coarse and precision != schedule[-1]:  # c has been raised.
                    break
            start = forecast
        except Indeterminate as error:
            cause = f"S cannot be evaluated on the whole simplex: {error}"
    raise InputError(cause)


def project_onto_simplex(point: Sequence[int], total: int) -> list[int]:
    """The nearest vector of non-negative integers that sum to `total`, up to rounding."""
    descending = sorted(point, reverse=True)
    threshold = max(
        ceiling_divide(partial_sum - total, count)
        for count, partial_sum in enumerate(accumulate(descending), 1)
    )
    projection = [max(value - threshold, 0) for value in point]
    projection[point.index(descending[0])] += total - sum(projection)
    return projection


class NormalMap:
    """F in fixed point. A point's last coordinate is fixed at 0 and is left out."""

    def __init__(
        self, stakes: Stakes[ClassForecast], bits: int, precision: int, start: ClassForecast
    ) -> None:
        self.stakes, self.precision, self.grid = stakes, precision, precision - _GUARD_BITS
        stake, _, diagonal = stakes.evaluate(start, precision)
        self._stake_cache: dict[ClassForecast, Vector] = {start: stake}
        self._bits = bits
        self._set_scale(get_midpoint(diagonal) if get_lower(diagonal) > 0 else ONE)

    def _set_scale(self, scale: Fraction) -> None:
        self._scale = scale
        self._residual_cache: dict[IntegerVector, IntegerVector] = {}
        # A small multiple of a kernel has the same safe moves, so it gets a smaller tolerance.
        self._tolerance = min(scale, ONE) / (1 << self._bits)
        self.is_too_coarse = scale / (1 << self.grid) > self._tolerance
        """Whether one step of the grid changes S by more than the tolerance."""

    def raise_scale(self, start: ClassForecast) -> bool:
        """Raise c to the largest sampled |S| if that is far above it, and return whether it was.

        That happens where 𝐊(z, z) is nearly 0, as it is after a move at a zero of all features.
        """
        count = len(start)
        vertices = [tuple(ONE if i == j else ZERO for i in range(count)) for j in range(count)]
        # Its coordinates differ, so that a symmetric feature does not vanish there.
        interior = tuple(Fraction(2 * (i + 1), count * (count + 1)) for i in range(count))
        stakes = map(self._get_stake, (start, interior, *vertices))
        largest = max(get_magnitude(component) for stake in stakes for component in stake)
        if is_far_above := largest > _MAX_STAKE_RATIO * self._scale:
            self._set_scale(largest)
        return is_far_above

    def __call__(self, point: IntegerVector) -> IntegerVector:
        if point not in self._residual_cache:
            image = self.get_image(self.get_forecast(point))
            self._residual_cache[point] = tuple(a - b for a, b in zip(image, point, strict=True))
        return self._residual_cache[point]

    def get_forecast(self, point: IntegerVector) -> ClassForecast:
        one = 1 << self.grid
        return tuple(Fraction(value, one) for value in project_onto_simplex((*point, 0), one))

    def get_image(self, forecast: ClassForecast) -> IntegerVector:
        """p + S(p)/c, less its last coordinate."""
        *values, last = (
            to_fixed(p + get_lower(stake) / self._scale, self.precision)
            for p, stake in zip(forecast, self._get_stake(forecast), strict=True)
        )
        return tuple(nearest_divide(value - last, 1 << _GUARD_BITS) for value in values)

    def is_safe(self, forecast: ClassForecast) -> bool:
        gain = self.stakes.space.compute_gain(forecast, [self._get_stake(forecast)])
        return is_at_most(gain, self._tolerance) is True

    def _get_stake(self, forecast: ClassForecast) -> Vector:
        if (stake := self._stake_cache.get(forecast)) is None:
            stake = self.stakes.evaluate(forecast, self.precision).stake
            self._stake_cache[forecast] = stake
        return stake


def _iterate_candidates(normal_map: NormalMap, start: ClassForecast) -> Iterator[IntegerVector]:
    """Yield finitely many points, of which the last is a zero of F on the finest mesh."""
    yield (point := normal_map.get_image(start))
    yield from iterate_newton(normal_map, point)
    dimension = len(point)
    spacing = (1 << normal_map.grid - _FIRST_MESH_BITS) // (dimension + 1)
    while spacing:
        path = iterate_simplicial_path(normal_map, point, spacing)
        for pivot_count, point in enumerate(path, 1):
            if pivot_count % (_RESTART_INTERVAL * dimension**2) == 0:
                yield from iterate_newton(normal_map, point)
                if normal_map.raise_scale(start):  # It does so at most once.
                    yield from _iterate_candidates(normal_map, start)
                    return
        yield point
        yield from iterate_newton(normal_map, point)
        spacing >>= 1

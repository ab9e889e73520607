"""Σ f, Σ f·p and Σ f·r for all the neighbourhoods f of some partitions, in fixed point.

Each hat's height, p and r are at most 1 in magnitude, and are rounded by under 1 unit. A partition
has at most two coordinates. The product of two heights is rounded once more, and so is its product
with the term's weight w, so w·f is within 4 units. Its products with p and r are kept exactly. Each
term therefore adds under 5 units of error to each sum.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import isqrt
from typing import NamedTuple

from k29.arithmetic.enclosure import Enclosure, Real
from k29.arithmetic.exact import ZERO, Point
from k29.arithmetic.fixed import to_fixed
from k29.spaces.basis import HatBasis
from k29.spaces.neighbourhoods import Partition

_ERROR_PER_TERM = 5

type _Heights = dict[int, int]
"""A function's fixed-point values by the index of the term, in order, wherever it is not 0."""


class Observations(NamedTuple):
    """A game by columns, with one entry for each term. A randomized round has several terms.

    p is one component of the forecast, and r is its residual. |p| ≤ 1 and |r| ≤ 1.
    """

    round_numbers: Sequence[int]
    """From 1, in order."""
    points: Sequence[Point]
    weights: Sequence[Fraction]
    """The probability w of the term. A round's weights add up to 1."""
    forecasts: Sequence[Fraction]
    labels: Sequence[Fraction]
    """p + r. A binary game has them already, so its residuals need no rational arithmetic."""

    @property
    def round_count(self) -> int:
        return self.round_numbers[-1]


class Sums(NamedTuple):
    weight: Real
    """Σ f."""
    forecast: Real
    """Σ f·p."""
    residual: Real
    """Σ f·r."""


class TentSums:
    """The sums over `observations`, whose points have these `names`. A unit is 2^−`scale`."""

    def __init__(self, observations: Observations, names: Sequence[str], scale: int) -> None:
        self._observations, self._names, self._scale = observations, names, scale
        self._labels = [to_fixed(y, scale) for y in observations.labels]
        # Both terms are rounded down by under 1 unit, so their difference is within 1 unit.
        pairs = zip(self._labels, observations.forecasts, strict=True)
        self._residuals = [y - to_fixed(p, scale) for y, p in pairs]
        # Consecutive partitions of two coordinates have the same hats on p.
        self._get_table = lru_cache(maxsize=2)(self._tabulate_hats)

    def tabulate_partition(self, partition: Partition) -> Iterator[_Heights]:
        """Yield the heights of each of the partition's neighbourhoods."""
        scale = self._scale
        match [self._get_table(name, basis.knots) for name, basis in partition.bases.items()]:
            case []:
                yield dict.fromkeys(range(len(self._residuals)), 1 << scale)
            case [hats]:
                yield from hats
            case tables:
                for a, b in product(*tables):
                    yield {i: height * a[i] >> scale for i, height in b.items() if i in a}

    def compute_sums(
        self, heights: _Heights, limit: Fraction, check_round: Callable[[int, Real], bool]
    ) -> Sums:
        """Return the final sums. Call `check_round` with n and Σ f·r until it returns False.

        It is called in each round n that changes Σ f·r and in which (Σ f·r)²/n is not proved to be
        less than `limit`. If there is none, it is called for the round with the largest ratio.
        """
        if not heights:
            return Sums(ZERO, ZERO, ZERO)
        scale, labels, residuals = self._scale, self._labels, self._residuals
        round_numbers, weights = self._observations.round_numbers, self._observations.weights
        if is_randomized := len(weights) > self._observations.round_count:
            heights = {
                i: h * weights[i].numerator // weights[i].denominator for i, h in heights.items()
            }
        error, fixed_limit = _ERROR_PER_TERM * len(heights) << scale, to_fixed(limit, 4 * scale)

        def enclose_sum(total: int) -> Real:
            return Enclosure.from_fixed(total, error, 2 * scale, scale)

        total = label_sum = cutoff = peak_ratio = 0
        peak = None
        for i, height in heights.items():
            total += height * residuals[i]
            label_sum += height * labels[i]
            if abs(total) < cutoff:
                continue
            n = round_numbers[i]
            # The bound is about whole rounds, so it is not checked between the terms of one.
            round_end = bisect_right(round_numbers, n) if is_randomized else i
            if any(later in heights for later in range(i + 1, round_end)):
                continue
            # `fixed_limit` is an integer, so the ratio is less than it if the ratio's floor is.
            ratio = (abs(total) + error) ** 2 // n
            if ratio > peak_ratio:
                peak_ratio, peak = ratio, (n, enclose_sum(total))
            if ratio >= fixed_limit and not check_round(n, enclose_sum(total)):
                cutoff = error << scale  # No total is this large.
            else:  # n only grows, so a later total under this has a ratio under both of these.
                cutoff = isqrt(min(peak_ratio, fixed_limit) * n) - error
        if peak is not None and peak_ratio < fixed_limit:
            check_round(*peak)
        return Sums(*map(enclose_sum, (sum(heights.values()) << scale, label_sum - total, total)))

    def _tabulate_hats(self, name: str, knots: Sequence[Fraction]) -> list[_Heights]:
        locate_point, coordinate = HatBasis(knots).locate_point, self._names.index(name)
        scale, one = self._scale, 1 << self._scale
        table: list[_Heights] = [{} for _ in knots]
        for i, point in enumerate(self._observations.points):
            k, offset, width = locate_point(point[coordinate])
            height = (offset << scale) // width
            table[k][i] = one - height
            if offset:
                table[k + 1][i] = height
        return table

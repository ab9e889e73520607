"""Calibration and resolution: the Theorem for soft neighbourhoods f of p*, of x* and of both.

    |Σ f·r / Σ f|  ≤  ‖f‖·√(C²·n + allowance) / Σ f

The left side is the bias of the forecasts in the neighbourhood. Every round of a finished game is
checked, with that game's total allowance. For a vector r, the bound holds for each component.
C² is an enclosure of the true constant, so "holds" is decided by its lower end and "violated" by
its upper end.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from math import floor
from typing import NamedTuple

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import Real, get_lower, get_magnitude, get_upper
from k29.arithmetic.exact import ZERO, Point
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict, judge_at_most, settle
from k29.claims.section_sums import compute_section_sums
from k29.claims.tent_sums import Observations, Sums, TentSums
from k29.games.kernel_game import KernelGame
from k29.spaces.expansion import Expansion
from k29.spaces.neighbourhoods import (
    Cells,
    Neighbourhood,
    Partition,
    build_partitions,
    build_section_means,
)
from k29.spaces.space import Space

NAME = "calibration"


class Guarantee(NamedTuple):
    """The claim Qₙ ≤ C²·n + allowance in a space, where C² = variance·c_F²."""

    space: Space
    enclose_c_squared: Callable[[int], Real]
    """From a precision to an enclosure of c_F²."""
    variance: Fraction
    allowance: Real
    precision: int
    certified: bool
    """Whether the verifier has proved it for every round."""

    def compute_rate(self, precision: int) -> Real:
        """Return C²."""
        return self.enclose_c_squared(precision) * self.variance


class RoundVerdict(NamedTuple):
    """The verdict on `total`² ≤ `bound_squared` after one round, where `total` is Σ f·r."""

    verdict: Verdict
    round: int
    total: Real
    bound_squared: Real

    def get_rank(self) -> tuple[bool, bool, Fraction]:
        """Rank the first violation highest, then the first undecided round, then the closest."""
        if self.verdict is not HOLDS:
            return True, self.verdict is VIOLATED, Fraction(-self.round)
        bound = get_upper(self.bound_squared)
        return False, False, get_magnitude(self.total) ** 2 / bound if bound else ZERO


class NeighbourhoodBound:
    """The bound for one neighbourhood.

    Attributes
    ----------
    worst
        The comparison of the highest rank, or None if f is 0 in every round.
    sums
        The sums after the last round.
    """

    sums: Sums

    def __init__(
        self,
        neighbourhood: Neighbourhood,
        observations: Observations,
        guarantee: Guarantee,
    ) -> None:
        self.centre, self.f = neighbourhood
        self.observations, self.guarantee = observations, guarantee
        self.worst: RoundVerdict | None = None
        self.get_norm_squared = cache(partial(self.f.compute_norm_squared_in, guarantee.space))
        self._prefix_sums: dict[int, tuple[int, Real]] = {}

    @property
    def verdict(self) -> Verdict:
        return HOLDS if self.worst is None else self.worst.verdict

    def compute_bound_squared(self, n: int, precision: int) -> Real:
        """Return the bound on (Σ f·r)² after round `n`."""
        growth = self.guarantee.compute_rate(precision) * n + self.guarantee.allowance
        return maximum(self.get_norm_squared(precision) * growth, ZERO)

    def check_round(self, n: int, total: Real) -> bool:
        """Take an enclosure of Σ f·r after round `n`. Return whether later rounds still matter."""
        bound_squared = self.compute_bound_squared(n, self.guarantee.precision)
        verdict = judge_at_most(total**2, bound_squared)
        if verdict is UNDECIDED and self.guarantee.certified:
            verdict = HOLDS
        elif verdict is UNDECIDED:
            verdict = settle(partial(self._compare_by_definition, n), self.guarantee.precision)
        comparison = RoundVerdict(verdict, n, total, bound_squared)
        self.worst = max(self.worst or comparison, comparison, key=RoundVerdict.get_rank)
        return verdict is not VIOLATED

    def check_rounds_from(self, n: int, total: Real) -> int | None:
        """Check round `n`, and return the first later round that does not follow from it.

        A round changes Σ f·r by at most sup|f| ≤ c_F·‖f‖, and the bound never decreases.
        """
        if not self.check_round(n, total):
            return None
        precision = self.guarantee.precision
        c_squared = self.guarantee.enclose_c_squared(precision)
        step_squared = get_upper(self.get_norm_squared(precision) * c_squared)
        if not step_squared:
            return None
        bound = get_lower(sqrt(self.compute_bound_squared(n, precision), precision))
        margin = max(bound - get_magnitude(total), ZERO)
        return n + 1 + floor(margin / get_upper(sqrt(step_squared, precision)))

    def _compare_by_definition(self, n: int, precision: int) -> Verdict:
        round_numbers, points, weights, forecasts, labels = self.observations
        start, total = self._prefix_sums.get(precision, (0, ZERO))
        stop = bisect_right(round_numbers, n)
        for i in range(start, stop):
            values = dict(zip(self.guarantee.space.names, points[i], strict=True))
            total += self.f.at(values, precision) * ((labels[i] - forecasts[i]) * weights[i])
        self._prefix_sums[precision] = stop, total
        return judge_at_most(total**2, self.compute_bound_squared(n, precision))


def enclose_game_c_squared(game: KernelGame, points: Sequence[Point], precision: int) -> Real:
    """Enclose c_F² for a game with these `points`, each of whose diagonals is a lower bound."""
    c_squared = game.enclose_c_squared(precision)
    if game.has_known_c_squared:
        return c_squared
    return reduce(maximum, (game.kernel.diagonal(z, precision) for z in set(points)), c_squared)


def is_narrow(value: Real) -> bool:
    """Return whether both ends of `value` agree to more digits than a summary prints."""
    return get_upper(value) - get_lower(value) <= get_magnitude(value) / 10**9


def check_calibration(
    observations: Observations,
    guarantee: Guarantee,
    cells: Cells,
    categorical: Collection[str] = (),
    forecast_name: str = "p",
) -> list[NeighbourhoodBound]:
    """Check each neighbourhood in each round, assuming that the kernel is positive semi-definite.

    Every code that occurs in one of the coordinates `categorical` has its own neighbourhoods.
    `forecast_name` is the coordinate to which the residuals belong: p, or one class's pⱼ.
    """
    if not observations.points:
        return []
    space = guarantee.space
    arguments = space, observations.points, categorical, cells, forecast_name
    if space.summands:
        return _check_partitions(build_partitions(*arguments), observations, guarantee)
    return _check_section_means(build_section_means(*arguments), observations, guarantee)


def _check_partitions(
    partitions: Sequence[Partition], observations: Observations, guarantee: Guarantee
) -> list[NeighbourhoodBound]:
    precision, bounds = guarantee.precision, []
    tent_sums = TentSums(observations, guarantee.space.names, precision)
    for partition in partitions:
        table = tent_sums.tabulate_partition(partition)
        for neighbourhood, heights in zip(partition.neighbourhoods, table, strict=True):
            bound = NeighbourhoodBound(neighbourhood, observations, guarantee)
            limit = get_lower(bound.get_norm_squared(precision) * guarantee.compute_rate(precision))
            bound.sums = tent_sums.compute_sums(heights, limit, bound.check_round)
            bounds.append(bound)
    return bounds


def _check_section_means(
    means: Sequence[Neighbourhood], observations: Observations, guarantee: Guarantee
) -> list[NeighbourhoodBound]:
    bounds = [NeighbourhoodBound(mean, observations, guarantee) for mean in means]
    all_sums = compute_section_sums(
        observations,
        guarantee.space,
        [f for _, f in means if isinstance(f, Expansion)],
        [bound.check_rounds_from for bound in bounds],
        # The certificate for all f covers the earlier rounds.
        observations.round_count if guarantee.certified else 1,
        guarantee.precision,
    )
    for bound, sums in zip(bounds, all_sums, strict=True):
        bound.sums = sums
    return bounds

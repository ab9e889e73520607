"""Σ f, Σ f·p and Σ f·r for neighbourhoods f that are combinations of kernel sections."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import groupby
from operator import itemgetter, mul

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO, Point
from k29.arithmetic.vectors import compute_inner_product
from k29.claims.tent_sums import Observations, Sums
from k29.fast_sums.factory import create_running_sum
from k29.kernels.base import Kernel
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section
from k29.kernels.tensor import TensorKernel
from k29.spaces.expansion import Expansion
from k29.spaces.space import Space

type RoundCallback = Callable[[int, Real], int | None]
"""Receives n and Σ f·r. Returns the next round that is not yet proved, or None to stop."""


def compute_section_sums(
    observations: Observations,
    space: Space,
    functions: Sequence[Expansion],
    callbacks: Sequence[RoundCallback],
    first_round: int,
    precision: int,
) -> list[Sums]:
    """Return the sums of each function. Each has one callback, first called in `first_round`."""
    kernel, dimension = space.kernel, len(space.names)
    weights, forecasts, residuals = (
        create_running_sum(kernel, dimension, precision) for _ in range(3)
    )
    if residuals.quadratic and first_round < observations.round_count:
        residuals = SumAtPoints(kernel, {z for f in functions for z in f.points}, precision)
    schedule = {first_round: list(range(len(functions)))}
    for n, terms in groupby(zip(*observations, strict=True), key=itemgetter(0)):
        for _, point, weight, forecast, label in terms:
            weights.add(point, weight)
            forecasts.add(point, forecast * weight)
            residuals.add(point, (label - forecast) * weight)
        if n not in schedule:
            continue
        compute_total = _create_evaluator(residuals)
        for row in schedule.pop(n):
            if (due := callbacks[row](n, compute_total(functions[row]))) is not None:
                # Rounding down to a multiple of a power of two lets rows share their evaluations.
                stride = 1 << (due - n).bit_length() - 1
                schedule.setdefault(due // stride * stride, []).append(row)
    evaluators = list(map(_create_evaluator, (weights, forecasts, residuals)))
    return [Sums(*(compute_total(f) for compute_total in evaluators)) for f in functions]


def _create_evaluator(running_sum: RunningSum) -> Callable[[Expansion], Real]:
    """Return f ↦ Σ aᵢ·f(zᵢ), where `running_sum` is now Σ aᵢ·𝐊(·, zᵢ)."""
    get_section = cache(running_sum.section)

    @cache
    def evaluate_point(point: Point) -> Real:
        return get_section(point[1:]).terms(point[0])[0]

    return lambda f: compute_inner_product(list(map(evaluate_point, f.points)), f.weights)


class SumAtPoints(RunningSum):
    """Σ rᵢ·𝐊(·, zᵢ) at `points` that are fixed in advance, so a round takes constant time."""

    def __init__(self, kernel: Kernel, points: Iterable[Point], precision: int) -> None:
        self.kernel, self.precision = kernel, precision
        self.points = list(points)
        self.totals: list[Real] = [ZERO] * len(self.points)
        self._point_indices = {point: i for i, point in enumerate(self.points)}
        # Points on a grid share their coordinates, and so a tensor kernel's factors.
        self._coordinates = list({pair for point in self.points for pair in enumerate(point)})
        indices = {pair: i for i, pair in enumerate(self._coordinates)}
        self._factor_indices = [[indices[pair] for pair in enumerate(z)] for z in self.points]

    def add(self, z: Point, r: Fraction) -> None:
        kernel, precision = self.kernel, self.precision
        values: Iterable[Real]
        if isinstance(kernel, TensorKernel):
            factors = [kernel.factor(t, z[j], precision) for j, t in self._coordinates]
            values = (reduce(mul, [factors[i] for i in row]) for row in self._factor_indices)
        else:
            values = (kernel.value(point, z, precision) for point in self.points)
        self.totals = [value * r + total for value, total in zip(values, self.totals, strict=True)]

    def section(self, x: Point) -> Section:
        def get_terms(t: Fraction) -> KernelTerms:
            z = t, *x
            return self.totals[self._point_indices[z]], self.kernel.value(z, z, self.precision)

        return Section(get_terms)

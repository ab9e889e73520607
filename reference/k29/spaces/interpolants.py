"""Successively finer piecewise-linear rules Dₘ, each with a proved bound on its excess loss over D.

Absolute loss changes by at most |D − Dₘ|, and square loss by at most twice that. For log loss the
exposure is interpolated, after the decisions at the knots are moved to (D + δ)/(1 + 2δ). If δ is
at least D's oscillation on each cell, Dₘ gives either label at least 1/(1 + 2δ) of D's probability,
and so loses at most ln(1 + 2δ) ≤ 2δ more, even where D is 0 or 1.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from math import ceil, prod
from typing import NamedTuple

from k29.arithmetic.derivatives import maximum, minimum
from k29.arithmetic.enclosure import (
    Real,
    get_lower,
    get_magnitude,
    get_midpoint,
    get_upper,
)
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.jets import PRECISION
from k29.arithmetic.ranges import Box, bisect_box, enclose_box, find_upper_bound
from k29.errors import Indeterminate, InputError
from k29.spaces.basis import interpolate_corners
from k29.spaces.expressions import PythonFunction
from k29.spaces.functions import MIN_CELL_WIDTH, Exposure, Function, format_location
from k29.spaces.grids import Grid

MAX_VARIABLES = 8

_DENOMINATOR = 1 << 48
"""The common denominator of the values at the knots, which keeps the norms short."""


class Interpolant(NamedTuple):
    exposure: Grid
    """e∘Dₘ."""
    error: Fraction
    """A bound on λ(y, Dₘ(x)) − λ(y, D(x)), for both labels and every x where D is in [0, 1]."""


class Interpolants:
    """Each step bisects one side of each cell whose error is at least half the largest."""

    def __init__(self, rule: Function, form: Exposure, max_slope: int) -> None:
        """With a linear exposure, the loss has a slope of at most `max_slope`."""
        if len(rule.variables) > MAX_VARIABLES:
            raise InputError(f"a continuous rule may use at most {MAX_VARIABLES} coordinates")
        self.rule, self.form, self.max_slope = rule, form, max_slope
        self.axes = [sorted({ZERO, *rule.breaks.get(name, ()), ONE}) for name in rule.variables]
        """The knots of the next interpolant."""
        self._min_delta = ONE
        self._get_knot_value = cache(self._compute_knot_value)
        self._get_cell_error = cache(self._bound_cell_error)

    @property
    def cell_count(self) -> int:
        return prod(len(knots) - 1 for knots in self.axes)

    def refine_interpolant(self) -> Interpolant | None:
        """Return the interpolant on the current knots, and add knots for the next one.

        If D has no bound on some cell, only such cells are bisected, and the result is None.
        """
        cells = list(product(*map(pairwise, self.axes)))
        errors = {cell: e for cell in cells if (e := self._get_cell_error(cell)) is not None}
        if unbounded := [cell for cell in cells if cell not in errors]:
            self._bisect_sides((cell, _find_longest_side(cell)) for cell in unbounded)
            return None
        largest = max(errors.values())
        interpolant = self._build_interpolant(largest)
        selected = [
            (cell, error) for cell, error in errors.items() if cell and 2 * error >= largest
        ]
        self._bisect_sides((cell, self._select_side(cell, error)) for cell, error in selected)
        return interpolant

    def _bisect_sides(self, sides: Iterable[tuple[Box, int]]) -> None:
        axes = list(map(set, self.axes))
        for cell, j in sides:
            axes[j].add(sum(cell[j], ZERO) / 2)
        self.axes = list(map(sorted, axes))

    def _build_interpolant(self, error: Fraction) -> Interpolant:
        axes = dict(zip(self.rule.variables, self.axes, strict=True))
        values, error = list(map(self._get_knot_value, product(*self.axes))), _round_up(error)
        if self.form is not Exposure.LOGIT:
            grid = Grid(axes, values).map_values(self.form.from_decision)
            return Interpolant(grid, error * self.max_slope)
        self._min_delta /= 2
        delta = max(error, _round_up(self._min_delta))
        exposures = [
            self.form.from_decision((v + delta) / (1 + 2 * delta), PRECISION) for v in values
        ]
        rounded = [_round_up(get_midpoint(e)) for e in exposures]
        # Log loss changes by no more than the exposure does.
        rounding = max(get_magnitude(e - near) for e, near in zip(exposures, rounded, strict=True))
        return Interpolant(Grid(axes, rounded), 2 * delta + _round_up(rounding))

    def _compute_knot_value(self, knot: Point) -> Fraction:
        """Approximately D, within [0, 1]. Errors are measured from these values as they are."""
        try:
            value = self.rule(knot, PRECISION)
        except Indeterminate as error:
            location = format_location(self.rule.variables, knot)
            raise InputError(f"D = {self.rule} has no value at {location}: {error}") from None
        return min(max(_round_up(get_midpoint(value)), ZERO), ONE)

    def _bound_cell_error(self, cell: Box) -> Fraction | None:
        """Bound |D − Dₘ|, or for log loss D's distance from any corner's value, if possible."""
        corners = list(map(self._get_knot_value, product(*cell)))
        local = self.rule.restrict_to_cell(cell)

        def evaluate_rule(point: Sequence[Real], precision: int) -> Real:
            value = local(dict(zip(self.rule.variables, point, strict=True)), precision)
            return minimum(maximum(value, ZERO), ONE)

        def compute_distance(point: Sequence[Real], precision: int) -> Real:
            difference = evaluate_rule(point, precision) - interpolate_corners(cell, corners, point)
            return maximum(difference, -difference)

        try:
            if self.form is not Exposure.LOGIT:
                return find_upper_bound(compute_distance, cell, budget=0)
            values = evaluate_rule(enclose_box(cell, PRECISION), PRECISION)
            return max(get_upper(values) - min(corners), max(corners) - get_lower(values))
        except Indeterminate:
            if all(b - a < MIN_CELL_WIDTH for a, b in cell):
                location = format_location(self.rule.variables, [a for a, _ in cell])
                hint = (
                    "for if, min and max, which compare, write k29.minimum and k29.maximum"
                    if isinstance(self.rule, PythonFunction)
                    else "if a root's argument only touches 0 there, put it in max(0, ...)"
                )
                raise InputError(
                    f"D = {self.rule} is not proved to be continuous near {location}; {hint}"
                ) from None
            return None

    def _select_side(self, cell: Box, error: Fraction) -> int:
        """The side whose bisection reduces `error` most, or the longest if none removes 1/8."""
        candidates = []
        for j in range(len(cell)) if len(cell) > 1 else ():
            left, right = map(self._get_cell_error, bisect_box(cell, j))
            if left is not None and right is not None and 8 * max(left, right) <= 7 * error:
                candidates.append((max(left, right), j))
        return min(candidates)[1] if candidates else _find_longest_side(cell)


def _find_longest_side(cell: Box) -> int:
    widths = [b - a for a, b in cell]
    return widths.index(max(widths))


def _round_up(value: Fraction) -> Fraction:
    return Fraction(ceil(value * _DENOMINATOR), _DENOMINATOR)

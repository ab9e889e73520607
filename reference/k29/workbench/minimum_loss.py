"""A certified lower bound on min over γ of (1 − p)·λ(0, γ) + p·λ(1, γ), for many p in turn.

It is branch and bound on dyadic cells of γ, and assumes neither convexity nor smoothness. The
bounds on the two losses in a cell do not depend on p, so they are cached, in fixed point.
"""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from k29.arithmetic.derivatives import DualInterval, get_slope
from k29.arithmetic.enclosure import Enclosure, Real, get_lower, get_upper
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.functions import RealFunction
from k29.arithmetic.ranges import Box, get_unit_cube, refine_boxes
from k29.errors import Indeterminate

TOLERANCE = Fraction(1, 1 << 26)
"""The search stops when its bound is this close to a loss that some decision has."""
_SCALE, _MAX_SPLITS, _MIN_WIDTH = 64, 400, Fraction(1, 1 << 60)


class _CellBounds(NamedTuple):
    """One loss on one cell: lower bounds in the cell and at its ends, and the slope's range."""

    minimum: int
    left: int
    right: int
    slopes: tuple[int, int] | None


class MinimumLossSolver:
    def __init__(self, if_zero: RealFunction, if_one: RealFunction) -> None:
        self._losses = if_zero, if_one
        self._get_losses = lru_cache(maxsize=1 << 16)(self._compute_losses)
        self._get_cell_bounds = lru_cache(maxsize=1 << 16)(self._compute_cell_bounds)

    def find_lower_bound(
        self, p: Fraction, reference_loss: Fraction
    ) -> tuple[Fraction, Fraction | None]:
        """Return the bound, and a γ whose expected loss seems below `reference_loss`, if any."""
        numerator, denominator = p.as_integer_ratio()
        weights, unit = (denominator - numerator, numerator), denominator << _SCALE
        best, better_gamma, tolerance = int(reference_loss * unit), None, int(TOLERANCE * unit)

        def get_priority(cell: Box) -> Fraction | None:
            bounds = self._get_cell_bounds(cell)
            return (
                None if bounds is None else Fraction(-_bound_expected_loss(weights, cell, bounds))
            )

        for cell, priority in refine_boxes([get_unit_cube(1)], get_priority, _MAX_SPLITS):
            ((lo, hi),) = cell
            if (priority is not None and -priority >= best - tolerance) or hi - lo <= _MIN_WIDTH:
                break
            if_zero, if_one = self._get_losses(centre := (lo + hi) / 2)
            if (value := weights[0] * if_zero + weights[1] * if_one) < best:
                best, better_gamma = value, centre
        if priority is None:
            raise Indeterminate("no lower bound on the loss was found")
        return -priority / unit, better_gamma

    def _compute_losses(self, gamma: Fraction) -> list[int]:
        return [_round_down(loss(gamma, _SCALE)) for loss in self._losses]

    def _compute_cell_bounds(self, cell: Box) -> list[_CellBounds] | None:
        ((lo, hi),) = cell
        ends = zip(self._losses, self._get_losses(lo), self._get_losses(hi), strict=True)
        try:
            return [_bound_cell(loss, lo, hi, left, right) for loss, left, right in ends]
        except Indeterminate:
            return None


def _bound_expected_loss(weights: tuple[int, int], cell: Box, bounds: list[_CellBounds]) -> int:
    """From the range, or from either end by the mean value theorem. All is rounded down."""
    (u, v), (a, b), ((lo, hi),) = weights, bounds, cell
    minimum = u * a.minimum + v * b.minimum
    if a.slopes is None or b.slopes is None:
        return minimum
    # One end of a dyadic cell is an odd multiple of its width.
    inverse_width = max(lo.denominator, hi.denominator)
    min_slope, max_slope = (u * a.slopes[j] + v * b.slopes[j] for j in (0, 1))
    from_left = u * a.left + v * b.left + min(min_slope, 0) // inverse_width
    from_right = u * a.right + v * b.right + min(-max_slope, 0) // inverse_width
    return max(minimum, from_left, from_right)


def _bound_cell(
    loss: RealFunction, lo: Fraction, hi: Fraction, left: int, right: int
) -> _CellBounds:
    try:
        value = loss(DualInterval.create_variable(lo, hi, _SCALE), _SCALE)
    except Indeterminate:
        return _CellBounds(
            _round_down(loss(Enclosure.between(lo, hi, _SCALE), _SCALE)), left, right, None
        )
    slope = get_slope(value)
    return _CellBounds(
        _round_down(value), left, right, (_round_down(slope), -to_fixed(-get_upper(slope), _SCALE))
    )


def _round_down(value: Real) -> int:
    return to_fixed(get_lower(value), _SCALE)

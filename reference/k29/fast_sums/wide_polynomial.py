"""The polynomial kernel's sum row by row in fixed point, where it has too many monomials.

A kernel of high degree takes values far above 2^64, so the numbers here carry as many extra bits as
its largest value has, and so do the forecasts that the search finds.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from operator import mul

from mpmath.libmp import MPZ
lazy import numpy as np

from k29.arithmetic.enclosure import Enclosure, get_lower, get_magnitude, get_upper
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.fixed import nearest_divide, to_fixed
from k29.arithmetic.search import find_sign_changes
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section

_FLOAT_GRID = 44
_MAX_SECANT_STEPS = 12


def get_term_error(degree: int, dimension: int) -> int:
    """A bound, in units, on the error of one term r·(1 + ⟨a, b⟩)^degree on the unit cube.

    Every rounding is downward, and every power is at least 1, so a unit is also a relative error.
    The base is within 2·dimension + 2 units, which the power multiplies by `degree`. A rounding at
    exponent e is multiplied by degree/e, and these 1/e add up to less than 2. r is within one unit.
    """
    return int((1 + dimension) ** degree * (degree * (2 * dimension + 4) + 2))


def raise_to_power(bases: Sequence[int], degree: int, scale: int) -> Sequence[int]:
    """Square and multiply, for degree ≥ 1."""
    powers = bases
    for bit in f"{degree:b}"[1:]:
        powers = [power * power >> scale for power in powers]
        if bit == "1":
            powers = [power * base >> scale for power, base in zip(powers, bases, strict=True)]
    return powers


class WidePolynomialSum(RunningSum):
    quadratic = True

    def __init__(self, degree: int, dimension: int, precision: int) -> None:
        self.degree, self.precision = degree, precision
        self.term_error = get_term_error(degree, dimension)
        self.extra_bits = self.term_error.bit_length()
        self.scale = precision + self.extra_bits
        self.residuals: list[int] = []
        self.moves: list[int] = []
        self.objects: list[list[int]] = []
        self.float_columns: tuple[list[float], list[float]] = [], []
        """The moves and the residuals, rounded, to steer the search."""

    def add(self, z: Point, r: Fraction) -> None:
        if r:
            residual, move, *x = (MPZ(to_fixed(value, self.scale)) for value in (r, *z))
            self.residuals.append(residual)
            self.moves.append(move)
            self.objects.append(x)
            self.float_columns[0].append(float(z[0]))
            self.float_columns[1].append(float(r))

    def section(self, x: Point) -> Section:
        line = _Line(self, x)
        return Section(line.enclose_terms, line.estimate_terms, line.find_safe_move)


class _Line:
    """The sum along z = (t, x). The last entry of each list is for the diagonal."""

    def __init__(self, running_sum: WidePolynomialSum, x: Point) -> None:
        self._sum, self._x, scale = running_sum, x, running_sum.scale
        keys = [MPZ(to_fixed(t, scale)) for t in x]
        self._offsets = [
            (sum(map(mul, keys, other, strict=True)) >> scale) + (1 << scale)
            for other in (*running_sum.objects, keys)
        ]

    def _compute_terms(self, t: int) -> tuple[int, int]:
        scale, pairs = self._sum.scale, zip(self._offsets, (*self._sum.moves, t), strict=True)
        bases = [offset + (move * t >> scale) for offset, move in pairs]
        *powers, diagonal = raise_to_power(bases, self._sum.degree, scale)
        return int(sum(map(mul, powers, self._sum.residuals, strict=True)) >> scale), int(diagonal)

    def estimate_terms(self, t: int) -> tuple[int, int]:
        extra_bits = self._sum.extra_bits
        total, diagonal = self._compute_terms(t << extra_bits)
        return total >> extra_bits, diagonal >> extra_bits

    def enclose_terms(self, t: Fraction) -> KernelTerms:
        running_sum, count = self._sum, len(self._sum.residuals)
        if not count:
            return ZERO, sum((s * s for s in (t, *self._x)), ONE) ** running_sum.degree
        scale, error = running_sum.scale, running_sum.term_error
        total, diagonal = self._compute_terms(to_fixed(t, scale))
        enclose = partial(Enclosure.from_fixed, scale=scale, precision=scale)
        return enclose(total, count * error), enclose(diagonal, error)

    def find_safe_move(self, intercept: Fraction, slope: Fraction, bits: int) -> Fraction | None:
        """Secant steps on a fine grid, from a root in floats. See `Section.find_safe_move`."""
        grid, tolerance = bits + self._sum.extra_bits + 16, Fraction(1, 1 << bits)
        k = self._estimate_move(float(intercept), float(slope)) << grid - _FLOAT_GRID
        previous: tuple[int, int] | None = None
        for _ in range(_MAX_SECANT_STEPS):
            total, diagonal = self.enclose_terms(t := Fraction(k, 1 << grid))
            stake = total + diagonal * (intercept + slope * t)
            is_safe_end = (t == 1 and get_lower(stake) >= 0) or (t == 0 and get_upper(stake) <= 0)
            if is_safe_end or get_magnitude(stake) <= tolerance:
                return t
            value = to_fixed(get_lower(stake), grid)
            if previous is None:
                step = (1 if t < 1 else -1) << grid - _FLOAT_GRID
            elif value != previous[1]:
                step = nearest_divide(value * (previous[0] - k), value - previous[1])
            else:
                break
            previous, k = (k, value), min(max(k + step, 0), 1 << grid)
        return None

    def _estimate_move(self, intercept: float, slope: float) -> int:
        """An endpoint or a root on the coarse grid, from float operations in a fixed order."""
        one, top = 1 << self._sum.scale, 1 << _FLOAT_GRID
        offsets = np.array([int(offset) / one for offset in self._offsets])
        moves, weights = (np.array([*column, 0.0]) for column in self._sum.float_columns)

        def estimate_stake(k: int) -> int:
            moves[-1], weights[-1] = k / top, intercept + slope * k / top
            bases = powers = offsets + moves * (k / top)
            for bit in f"{self._sum.degree:b}"[1:]:
                powers = powers * powers * bases if bit == "1" else powers * powers
            return int(np.cumsum(powers * weights)[-1] * 2.0**64)

        first, last = estimate_stake(0), estimate_stake(top)
        if first * last > 0:
            return top if first > 0 else 0
        *_, root = find_sign_changes(estimate_stake, 0, top, first, last)
        return root if estimate_stake(top // 2) else top // 2

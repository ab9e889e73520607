"""Certified roots: one root between two points, and the isolation of all roots in an interval."""

from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction

from k29.arithmetic.derivatives import DualInterval, get_slope
from k29.arithmetic.enclosure import Enclosure, Real, get_sign
from k29.arithmetic.exact import ZERO, Number, quote_value, validate_integer, validate_interval
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.functions import RealFunction, estimate_fixed
from k29.arithmetic.ranges import Box, bisect_box, enclose_range, refine_boxes
from k29.arithmetic.search import find_sign_changes
from k29.arithmetic.verdicts import MAX_BITS, get_precision_schedule, get_working_precision
from k29.errors import Indeterminate, InputError
from k29.expressions.functions import FunctionSource, as_real_function

_MAX_BITS, _MAX_BUDGET = 8 * MAX_BITS, 10**9


class Status(Enum):
    """What is proved about the roots in a region."""

    UNIQUE = "unique"
    AT_LEAST_ONE = "at least one"
    UNKNOWN = "unknown"


class Stop(Enum):
    """Why the search stopped refining a region."""

    NARROW = "the region is as narrow as was asked"
    PRECISION = "the sign of the function cannot be told inside the region"
    BUDGET = "the budget of cells is spent"


@dataclass(frozen=True)
class Root:
    """The closed region from lo to hi, which is a single point for a provably exact root.

    Examples
    --------
    >>> root = find_root("t^2 - 2", 1, 2)
    >>> root.lo**2 < 2 < root.hi**2
    True
    """

    lo: Fraction
    hi: Fraction
    status: Status
    stop: Stop = Stop.NARROW


def find_root(function: FunctionSource, lo: Number = 0, hi: Number = 1, bits: int = 64) -> Root:
    """Narrow a sign change of a function between two points.

    Parameters
    ----------
    function : callable, str or sympy expression
        A function of one variable.
    lo, hi : number
        The ends of the interval.
    bits : int
        The target width of a region is 2^−bits.

    Returns
    -------
    Root
        A region in which the sign changes. At a pole or a jump its status is unknown. It is
        wider than the target only if no precision determines a sign.

    Examples
    --------
    >>> find_root("4*t - 1").lo
    Fraction(1, 4)
    """
    search = _RootSearch(as_real_function(function), bits)
    lo, hi = validate_interval(lo, hi)
    signs = search.find_sign(lo), search.find_sign(hi)
    if 0 not in signs and set(signs) != {-1, 1}:
        raise InputError(
            f"no change of sign between {quote_value(lo)} and {quote_value(hi)} is proved; "
            "try isolate_roots"
        )
    root = search.narrow_bracket(lo, hi)
    return replace(root, status=search.prove_status(root.lo, root.hi))


def isolate_roots(
    function: FunctionSource, lo: Number = 0, hi: Number = 1, bits: int = 64, budget: int = 1000
) -> list[Root]:
    """Enclose all roots of a function in an interval.

    Parameters
    ----------
    function : callable, str or sympy expression
        A function of one variable.
    lo, hi : number
        The ends of the interval.
    bits : int
        The target width of a region is 2^−bits.
    budget : int
        The maximum number of subintervals to examine.

    Returns
    -------
    list of Root
        Disjoint regions, in order, outside which there is provably no root.

    Examples
    --------
    >>> [root.status.value for root in isolate_roots("(4*t - 1) * (2*t^2 - 1)^2")]
    ['unique', 'unknown']
    """
    search = _RootSearch(as_real_function(function), bits)
    interval = validate_interval(lo, hi)
    budget = validate_integer(budget, "budget", 0, _MAX_BUDGET)
    regions = search.find_regions(interval, budget)
    return [
        replace(root, status=search.prove_status(root.lo, root.hi))
        for root in _merge_regions(regions)
    ]


class _RootSearch:
    def __init__(self, function: RealFunction, bits: int) -> None:
        bits = validate_integer(bits, "bits", 1, _MAX_BITS)
        self.function, self.bits = function, bits
        self.width, self.precision = Fraction(1, 1 << bits), get_working_precision(bits)
        self._values: dict[Fraction, Real | None] = {}

    def find_regions(self, interval: tuple[Fraction, Fraction], budget: int) -> list[Root]:
        """Cover all roots in `interval`, examining at most `budget` cells, the widest first."""
        if not budget:
            return [Root(*interval, Status.UNKNOWN, Stop.BUDGET)]
        regions: dict[Box, Root | None] = {}

        def get_unresolved_width(cell: Box) -> Fraction:
            ((a, b),) = cell
            region = regions[cell] = self.examine_cell(a, b)
            return b - a if region and region.stop is Stop.BUDGET else ZERO

        def split_cell(cell: Box) -> tuple[Box, Box]:
            del regions[cell]
            return bisect_box(cell)

        split_count = (budget - 1) // 2  # Each split adds two cells to the first.
        for _, width in refine_boxes([(interval,)], get_unresolved_width, split_count, split_cell):
            if not width:
                break
        return [region for region in regions.values() if region]

    def examine_cell(self, a: Fraction, b: Fraction) -> Root | None:
        """A region with all roots of a cell, or None. `Stop.BUDGET` asks for a split."""
        value, slope = self.enclose_range(a, b)
        signs = {self.find_sign(a), self.find_sign(b)}
        if (value is not None and get_sign(value)) or (slope and signs in ({1}, {-1})):
            return None
        if slope and (0 in signs or None not in signs):
            return self.narrow_bracket(a, b)
        if 4 * (b - a) <= self.width:  # A root may leave a few cells, which are then merged.
            return Root(a, b, Status.UNKNOWN)
        if value is not None and get_sign(value) == 0:
            return Root(a, b, Status.UNKNOWN, Stop.PRECISION)
        return Root(a, b, Status.UNKNOWN, Stop.BUDGET)

    def evaluate(self, t: Fraction) -> Real | None:
        """f(t), at the first precision that shows its sign, or None if none does."""
        if t not in self._values:
            self._values[t] = None
            for precision in get_precision_schedule(self.precision):
                try:
                    value = self.function(t, precision)
                except Indeterminate:
                    continue
                if get_sign(value) is not None:
                    self._values[t] = value
                    break
        return self._values[t]

    def find_sign(self, t: Fraction) -> int | None:
        value = self.evaluate(t)
        return None if value is None else get_sign(value)

    def enclose_range(self, a: Fraction, b: Fraction) -> tuple[Real | None, int | None]:
        """The range of f on a cell and the sign of its slope there, each None if indeterminate.

        A range proves continuity, since a pole or an undecided branch raises `Indeterminate`.
        """
        try:
            dual = self.function(DualInterval.create_variable(a, b, self.precision), self.precision)
            centre = self.function((a + b) / 2, self.precision)
        except Indeterminate:
            try:
                return self.function(Enclosure.between(a, b, self.precision), self.precision), None
            except Indeterminate:
                return None, None
        slope = get_slope(dual)
        return enclose_range(dual, centre, [(slope, b - a)], self.precision), get_sign(slope)

    def narrow_bracket(self, a: Fraction, b: Fraction) -> Root:
        """Shrink a cell that has a zero at an end, or ends of proved and opposite signs."""
        for end in a, b:
            if self.find_sign(end) == 0:
                return Root(end, end, Status.UNKNOWN)
        grid = self.bits + 1

        def get_point(k: int) -> Fraction:
            return min(max(Fraction(k, 1 << grid), a), b)

        def estimate_value(k: int) -> int:
            value = self.evaluate(get_point(k))
            return 0 if value is None else estimate_fixed(value, self.precision)

        first, last = to_fixed(a, grid), to_fixed(b, grid) + 1
        for k in find_sign_changes(
            estimate_value, first, last, *map(estimate_value, (first, last))
        ):
            if self.find_sign(get_point(k)) == 0:
                return Root(get_point(k), get_point(k), Status.UNKNOWN)
            if {self.find_sign(get_point(k - 1)), self.find_sign(get_point(k + 1))} == {-1, 1}:
                return Root(get_point(k - 1), get_point(k + 1), Status.UNKNOWN)
        # The last candidate has no known sign, or is among close roots: restart from a neighbour.
        for t in get_point(k - 1), get_point(k), get_point(k + 1):
            if a < t < b and self.find_sign(t) is not None:
                return (
                    self.narrow_bracket(t, b)
                    if self.find_sign(t) == self.find_sign(a)
                    else self.narrow_bracket(a, t)
                )
        return Root(a, b, Status.UNKNOWN, Stop.PRECISION)

    def prove_status(self, a: Fraction, b: Fraction) -> Status:
        """What a change of sign, an exact zero and a slope of one sign prove about a region."""
        value, slope = self.enclose_range(a, b)
        centre = (a + b) / 2
        trials = a, b, centre, centre.limit_denominator(1 << self.bits // 3)
        signs = [self.find_sign(t) for t in trials if a <= t <= b]
        if 0 in signs or (value is not None and {-1, 1} <= set(signs)):
            return Status.UNIQUE if slope or a == b else Status.AT_LEAST_ONE
        return Status.UNKNOWN


def _merge_regions(regions: list[Root]) -> list[Root]:
    merged: list[Root] = []
    for region in sorted(regions, key=lambda root: (root.lo, root.hi)):
        if merged and region.lo <= merged[-1].hi:
            last = merged.pop()
            stop = region.stop if last.stop is Stop.NARROW else last.stop
            region = Root(last.lo, max(last.hi, region.hi), Status.UNKNOWN, stop)
        merged.append(region)
    return merged

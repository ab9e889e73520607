"""Branch and bound: certified bounds on a function over a whole box."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import count

from k29.arithmetic.derivatives import DualInterval, get_slope
from k29.arithmetic.enclosure import Enclosure, Real, get_lower, get_magnitude, get_upper
from k29.arithmetic.exact import ONE, ZERO
from k29.errors import Indeterminate

type Box = tuple[tuple[Fraction, Fraction], ...]
"""The lower and the upper end of each coordinate."""
type BoxFunction = Callable[[tuple[Real, ...], int], Real]
"""A function of a point and a precision."""

_PRECISION = 64
_DEFAULT_BUDGET = 200
_RELATIVE_TOLERANCE = Fraction(1, 1 << 24)


def get_unit_cube(dimension: int) -> Box:
    """Return [0, 1]^dimension."""
    return ((ZERO, ONE),) * dimension


def enclose_box(box: Box, precision: int) -> tuple[Real, ...]:
    """Return one enclosure for each side of `box`."""
    return tuple(Enclosure.between(lower, upper, precision) for lower, upper in box)


def enclose_between(lower: Fraction, upper: Fraction, precision: int) -> Real:
    """Return the interval [lower, upper], as a Fraction if it is a single point."""
    return Fraction(lower) if lower == upper else Enclosure.between(lower, upper, precision)


def bisect_box(box: Box, index: int | None = None) -> tuple[Box, Box]:
    """Split `box` at the midpoint of the side `index`, by default its longest."""
    if index is None:
        index = max(range(len(box)), key=lambda i: box[i][1] - box[i][0])
    lower, upper = box[index]
    middle = (lower + upper) / 2
    before, after = box[:index], box[index + 1 :]
    return (*before, (lower, middle), *after), (*before, (middle, upper), *after)


def refine_boxes(
    boxes: Iterable[Box],
    get_priority: Callable[[Box], Fraction | None],
    budget: int,
    split_box: Callable[[Box], Iterable[Box]] = bisect_box,
) -> Iterator[tuple[Box, Fraction | None]]:
    """Bisect the box of highest priority repeatedly.

    Parameters
    ----------
    boxes : iterable of Box
        The initial partition, which is not empty.
    get_priority : callable
        Called once on each box of the partition, in order of creation. It returns a bound or an
        error estimate, or None for an unbounded box, which is split before any other.
    budget : int
        The maximum number of splits.
    split_box : callable
        Returns the halves of a box.

    Yields
    ------
    box, priority
        The box of highest priority in the current partition. It is replaced by its two halves
        when the iteration continues, so the caller stops as soon as the priority is low enough.

    Examples
    --------
    >>> steps = refine_boxes([get_unit_cube(1)], lambda box: box[0][1] - box[0][0], 3)
    >>> [str(width) for box, width in steps]
    ['1', '1/2', '1/2', '1/4']
    """
    heap: list[tuple[bool, Fraction, int, Box]] = []
    sequence_numbers = count()
    for split_count in count():
        for box in boxes:
            priority = get_priority(box)
            entry = priority is not None, -(priority or ZERO), next(sequence_numbers), box
            heapq.heappush(heap, entry)
        is_bounded, negated_priority, _, box = heapq.heappop(heap)
        yield box, -negated_priority if is_bounded else None
        if not box or split_count >= budget:
            return
        boxes = split_box(box)


def enclose_range(
    whole: Real, centre: Real, sides: Sequence[tuple[Real, Fraction]], precision: int
) -> Enclosure:
    """Intersect a function's enclosure on a box, `whole`, with its mean value form.

    `centre` is the value at the centre of the box. Each of `sides` is the enclosure of the slope
    along one coordinate, and the width of the box in that coordinate.
    """
    radius = sum(get_magnitude(slope) * width / 2 for slope, width in sides)
    lower = max(get_lower(whole), get_lower(centre) - radius)
    upper = min(get_upper(whole), get_upper(centre) + radius)
    return Enclosure.between(lower, upper, precision)


def enclose_supremum(function: BoxFunction, box: Box, budget: int = _DEFAULT_BUDGET) -> Real:
    """Enclose the supremum of a function over a box, by branch and bound.

    Parameters
    ----------
    function : callable
        Takes a point, whose coordinates may be enclosures, and a precision.
    box : Box
        The domain.
    budget : int
        The maximum number of splits. The search stops earlier at a relative width of 2^−24.

    Returns
    -------
    Fraction or Enclosure
        The interval from a value that the function attains to one that it never exceeds.

    Raises
    ------
    Indeterminate
        If the budget leaves a part of the box without a finite bound.

    Examples
    --------
    >>> enclose_supremum(lambda z, precision: z[0] ** 2 + (1 - z[0]) ** 2, get_unit_cube(1))
    Fraction(1, 1)
    """
    attained: list[Fraction] = []

    def get_upper_bound(part: Box) -> Fraction | None:
        lower, upper = _bound_maximum(function, part)
        attained[:] = [max([lower, *attained])]
        return upper

    upper = None
    for _, upper in refine_boxes([box], get_upper_bound, budget):
        if upper is not None and upper - attained[0] <= abs(upper) * _RELATIVE_TOLERANCE:
            break
    if upper is None:
        raise Indeterminate("the function could not be bounded")
    return enclose_between(attained[0], upper, _PRECISION)


def find_upper_bound(function: BoxFunction, box: Box, budget: int = _DEFAULT_BUDGET) -> Fraction:
    """Return the upper end of `enclose_supremum`."""
    return get_upper(enclose_supremum(function, box, budget))


def _bound_maximum(function: BoxFunction, box: Box) -> tuple[Fraction, Fraction | None]:
    """Return a lower bound and, if one is found, an upper bound on the maximum over `box`."""
    centre = [(lower + upper) / 2 for lower, upper in box]
    point = enclose_box(box, _PRECISION)
    whole = None
    try:
        whole = get_upper(function(point, _PRECISION))
        slopes = [
            get_slope(function((*point[:index], variable, *point[index + 1 :]), _PRECISION))
            for index, variable in enumerate(
                DualInterval.create_variable(*side, _PRECISION) for side in box
            )
        ]
    except Indeterminate:
        return get_lower(function(tuple(centre), _PRECISION)), whole
    # Along a coordinate in which the function is monotone, the maximum is at one end. Along the
    # others, the mean value theorem bounds the change from the centre.
    radius = ZERO
    for index, (slope, (lower, upper)) in enumerate(zip(slopes, box, strict=True)):
        if get_lower(slope) >= 0:
            centre[index] = upper
        elif get_upper(slope) <= 0:
            centre[index] = lower
        else:
            radius += get_magnitude(slope) * (upper - lower) / 2
    value = function(tuple(centre), _PRECISION)
    return get_lower(value), min(whole, get_upper(value) + radius)

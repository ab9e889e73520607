"""Certified integrals over the unit cube, by Gauss's rule with an enclosed remainder.

With m nodes on a side of width h, the rule's mean is off by h²ᵐ·(m!)⁴/((2m + 1)·(2m)!²) times the
integrand's Taylor coefficient of order 2m somewhere on it. Its weights are positive, so on a cell
the error is the sum of one such term for each side. A cell with a kink gets the integrand's range.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise, product
from math import factorial, prod
from typing import NamedTuple

from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import Enclosure, Real, approximate, get_lower, get_upper
from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.arithmetic.jets import PRECISION, Jet
from k29.arithmetic.ranges import Box, bisect_box, enclose_box, refine_boxes
from k29.errors import Indeterminate
from k29.spaces.functions import MIN_CELL_WIDTH

type LocalFunction = Callable[[Box, list[Jet]], Jet]
"""f on a cell, as a function of its variables' jets."""
type Integrand = Callable[[Jet, int, int], Real]
"""From f's jet, a side j and an order k: the integrand's Taylor coefficient of order k along j.
The jet has the order k + 1 along j, and 1 along the other sides."""

_TOLERANCE = 2.0**-26
_MAX_UNBOUNDED_SPLITS = 400
_BUDGETS = {1: (3, 400), 2: (3, 60), 3: (2, 40), 4: (1, 48)}
"""For each number of variables: the nodes on a side, and the most splits of bounded cells."""
_MIN_BUDGET = 1, 2


class Unbounded(Indeterminate):
    """The integrand has no bound on a small cell around `centre`."""

    def __init__(self, cell: Box, cause: str) -> None:
        super().__init__(cause)
        self.centre = [(a + b) / 2 for a, b in cell]


class CellIntegral(NamedTuple):
    """An enclosure of the integral over a cell, and the side whose bisection narrows it most."""

    value: Real
    side: int


def enclose_integral(
    f: LocalFunction, integrand: Integrand, breaks: Sequence[Sequence[Fraction]]
) -> Real:
    """Enclose the integral as narrowly as the budget allows. Each of `breaks` runs from 0 to 1."""
    node_count, split_budget = _BUDGETS.get(len(breaks), _MIN_BUDGET)
    integrals: dict[Box, CellIntegral] = {}
    failures: dict[Box, str] = {}

    def compute_error(cell: Box) -> Fraction | None:
        try:
            integrals[cell] = integrate_cell(f, integrand, cell, node_count)
        except Indeterminate as error:
            failures[cell] = str(error)
            return None
        return _get_width(integrals[cell].value)

    def split_cell(cell: Box) -> tuple[Box, Box]:
        return bisect_box(cell, integrals.pop(cell).side if cell in integrals else None)

    cells = product(*map(pairwise, breaks))
    budget = split_budget + _MAX_UNBOUNDED_SPLITS
    for cell, error in refine_boxes(cells, compute_error, budget, split_cell):
        if error is None:
            if max(b - a for a, b in cell) < MIN_CELL_WIDTH:
                break
            continue
        total = sum((integral.value for integral in integrals.values()), ZERO)
        scale = sum(abs(approximate(integral.value)) for integral in integrals.values())
        if not split_budget or approximate(_get_width(total)) <= _TOLERANCE * scale:
            break
        split_budget -= 1
    # An unbounded cell comes before any other, so the last cell tells whether there is one.
    if cell in failures:
        raise Unbounded(cell, failures[cell])
    return total


def integrate_cell(
    f: LocalFunction, integrand: Integrand, cell: Box, node_count: int
) -> CellIntegral:
    """Apply the rule with `node_count` nodes a side. Raise Indeterminate if there is no bound."""

    def compute_coefficient(point: Sequence[Real], side: int = 0, order: int = 0) -> Real:
        orders = tuple(1 + order * (j == side) for j in range(len(cell)))
        return integrand(f(cell, Jet.create_variables(point, orders)), side, order)

    widths, order = [b - a for a, b in cell], 2 * node_count
    whole, volume = enclose_box(cell, PRECISION), prod(widths)
    mean = compute_coefficient(whole)
    constant = Fraction(factorial(node_count) ** 4, (order + 1) * factorial(order) ** 2)
    remainders = {}
    for j in sorted(range(len(cell)), key=lambda j: -widths[j]):
        try:
            remainders[j] = compute_coefficient(whole, j, order) * (constant * widths[j] ** order)
        except Indeterminate:
            return CellIntegral(mean * volume, j)
    gauss = sum(remainders.values(), ZERO)
    if _get_width(gauss) < 2 * _get_width(mean):
        for node in product(get_gauss_rule(node_count), repeat=len(cell)):
            point = [t * (b - a) + a for (t, _), (a, b) in zip(node, cell, strict=True)]
            gauss += compute_coefficient(point) * prod(weight for _, weight in node)
        mean = Enclosure.between(
            max(get_lower(mean), get_lower(gauss)),
            min(get_upper(mean), get_upper(gauss)),
            PRECISION,
        )
    return CellIntegral(mean * volume, max(remainders, key=lambda j: _get_width(remainders[j])))


def get_gauss_rule(node_count: int) -> list[tuple[Real, Fraction]]:
    """Return the 1, 2 or 3 nodes in [0, 1], with their weights."""
    match node_count:
        case 1:
            return [(HALF, ONE)]
        case 2:
            offset = sqrt(Fraction(1, 12), PRECISION)
            return [(HALF - offset, HALF), (HALF + offset, HALF)]
        case 3:
            offset, weight = sqrt(Fraction(3, 20), PRECISION), Fraction(5, 18)
            return [(HALF - offset, weight), (HALF, 1 - 2 * weight), (HALF + offset, weight)]
    raise ValueError(f"node_count must be 1, 2 or 3; got {node_count}")


def _get_width(value: Real) -> Fraction:
    return get_upper(value) - get_lower(value)

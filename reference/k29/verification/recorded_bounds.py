"""The bounds that a trace records for the rounds of a block. This module loads numba."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

import numpy as np

from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.exact import ZERO
from k29.claims.checks import BlockComparison
from k29.errors import InputError
from k29.games.round_formats import parse_bounds

MARGIN = 64
"""Recorded bounds are this many radii from the midpoint. Any other double-word computation of the
value, with other blocks or round by round, then lies inside them, which is what confirms them."""


def encode_array_bounds(values: IntervalArray, digits: int) -> Iterator[list[str]]:
    """A lower and an upper bound of `digits` digits for each of the bounded `values`.

    The distance is at least the radius. Each float addition to the low word is followed by a step
    outward to the next float, `Decimal` converts a float exactly, and the sum is rounded outward.
    """
    high, low, radius = values.balls
    distance = MARGIN * (radius + np.abs(high) * 2.0**-104)
    below, above = np.nextafter(low - distance, -np.inf), np.nextafter(low + distance, np.inf)
    add_down = Context(prec=digits, rounding=ROUND_FLOOR, traps=[]).add
    add_up = Context(prec=digits, rounding=ROUND_CEILING, traps=[]).add
    for row in np.column_stack((high, below, above)).tolist():
        centre, lower, upper = map(Decimal, row)
        yield [str(add_down(centre, lower)).lower(), str(add_up(centre, upper)).lower()]


def widen_enclosure(value: Enclosure) -> Enclosure:
    """The bounds to record for a total that comes from blocks."""
    distance = (value.hi - value.lo) * MARGIN / 2
    return Enclosure.between(value.lo - distance, value.hi + distance, value.precision)


def compare_recorded_bounds(
    lines: Sequence[Mapping[str, object]], computed: Mapping[str, IntervalArray]
) -> BlockComparison:
    """A line that records anything but bounds on exactly the `computed` values is left open."""
    is_empty = np.array([not line for line in lines])
    is_readable = np.array([line.keys() == computed.keys() for line in lines])
    holds, fails = np.ones_like(is_empty), np.zeros_like(is_empty)
    for name, values in computed.items():
        bounds = list(_parse_column(line.get(name) for line in lines))
        is_readable &= [pair is not None for pair in bounds]
        lower, upper = (
            IntervalArray.from_fractions([pair[end] if pair else ZERO for pair in bounds])
            for end in (0, 1)
        )
        holds &= (values >= lower) & (values <= upper)
        fails |= (values < lower) | (values > upper)
    return BlockComparison(is_empty | (holds & is_readable), fails & is_readable)


def _parse_column(column: Iterable[object]) -> Iterator[tuple[Fraction, Fraction] | None]:
    for written in column:
        try:
            yield None if written is None else parse_bounds(written)
        except InputError:
            yield None

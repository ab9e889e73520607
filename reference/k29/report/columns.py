"""The data's columns, with the names, units and categories that the user gave them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from k29.arithmetic.enclosure import Real, approximate
from k29.arithmetic.exact import ONE, ZERO, exact
from k29.formatting import escape_unprintable
from k29.kernels.base import Kernel
from k29.kernels.points import get_coordinate_names
from k29.report.downsampling import Floats
from k29.report.typesetting import typeset_number
from k29.verification.outcome import Outcome

_MAX_INFERRED_CATEGORY_COUNT = 50


@dataclass(frozen=True)
class Column:
    """A column whose values `lo` and `hi` the kernel saw as 0 and 1."""

    name: str
    lo: Fraction = ZERO
    hi: Fraction = ONE
    index: int = 0
    """The index of an object column in x."""
    categories: Mapping[Fraction, str] = field(default_factory=dict)
    """The name of each category that occurs, by its scaled value. Empty if it is numeric."""

    def unscale_value(self, value: Fraction) -> Fraction:
        is_scaled = self.lo != 0 or self.hi != 1
        return self.lo + (self.hi - self.lo) * value if is_scaled else value

    def format_value(self, value: Fraction, digits: int = 6) -> str:
        """Return a scaled value as its category's name, or as a number in the column's units."""
        if self.categories and value in self.categories:
            return self.categories[value]
        return typeset_number(self.unscale_value(value), digits)

    @property
    def axis_limits(self) -> tuple[float, float]:
        """`lo` and `hi`, or 0 and 1 if floats cannot resolve the interval between them."""
        lo, hi = approximate(self.lo), approximate(self.hi)
        return (lo, hi) if 1e-280 + 1e-12 * abs(hi) < hi - lo < 1e280 else (0.0, 1.0)

    def to_axis(self, values: ArrayLike) -> Floats:
        """Map scaled values to their positions on an axis."""
        lo, hi = self.axis_limits
        return lo + (hi - lo) * np.asarray(values, dtype=np.float64)


def convert_to_floats(values: Sequence[Real]) -> Floats:
    """Approximate `values`, clipped to the range that matplotlib can draw."""
    return np.array([approximate(value) for value in values]).clip(-1e300, 1e300)


def create_label_column(outcome: Outcome) -> Column:
    """The column of labels. Forecasts and decisions have the same units."""
    name = escape_unprintable(outcome.settings.get("label", "y"))
    if outcome.target.name == "classes":
        names = map(escape_unprintable, outcome.target.classes or ())
        return Column(name, categories={Fraction(y): text for y, text in enumerate(names)})
    unscale = outcome.target.space.unscale_forecast
    return Column(name, unscale(ZERO), unscale(ONE))


def create_object_columns(outcome: Outcome, kernel: Kernel | None, offset: int) -> list[Column]:
    """The object columns. `offset` is the number of the kernel's coordinates that precede x."""
    settings, objects = outcome.settings, [move.x for move in outcome.moves]
    if not objects:
        return []
    names = settings.get("objects") or get_coordinate_names(len(objects[0]), forecast=False)
    columns = []
    for index, name in enumerate(names):
        lo, hi = map(exact, settings.get("ranges", {}).get(name, (0, 1)))
        declared = settings.get("categories", {}).get(name, ())
        has_jumps = kernel is not None and kernel.is_discontinuous_along(offset + index)
        values = sorted({x[index] for x in objects}) if declared or has_jumps else []
        is_discrete = len(values) <= _MAX_INFERRED_CATEGORY_COUNT or all(
            (lo + (hi - lo) * value).is_integer() for value in values
        )
        categories = {
            value: _get_category_name(lo + (hi - lo) * value, declared)
            for value in (values if declared or is_discrete else ())
        }
        columns.append(Column(escape_unprintable(name), lo, hi, index, categories))
    return columns


def _get_category_name(code: Fraction, names: Sequence[str]) -> str:
    if code.is_integer() and 0 <= code < len(names):
        return escape_unprintable(names[code.numerator])
    return typeset_number(code, 12)

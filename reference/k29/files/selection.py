"""Which columns of a data file are read, and in which roles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from k29.arithmetic.exact import quote_value
from k29.errors import InputError
from k29.files.cells import NumberParser, Range
from k29.files.columns import Column, ObjectColumn, parse_category
from k29.files.data import normalize_name
from k29.files.labels import create_label_column
from k29.files.ordering import parse_sort_key
from k29.files.tables import Table
from k29.games.targets import Target


class SelectedColumns(NamedTuple):
    """The selected columns of one table."""

    label: Column
    objects: list[Column]
    forecasts: list[Column]
    decision: Column | None
    sort: Column | None

    @property
    def all(self) -> list[Column]:
        """The label's column is the first."""
        optional = filter(None, (self.decision, self.sort))
        return [self.label, *self.objects, *self.forecasts, *optional]


@dataclass(frozen=True)
class ColumnSelection:
    """The names of the columns to read, by role."""

    label: str
    objects: Sequence[str]
    categories: set[str]
    ranges: Mapping[str, Range]
    forecasts: Sequence[str]
    decision: str | None
    sort: str | None

    @property
    def names(self) -> list[str]:
        optional = (name for name in (self.decision, self.sort) if name is not None)
        return [self.label, *self.objects, *self.forecasts, *optional]

    def create_columns(
        self, table: Table, numbers: NumberParser, target: Target
    ) -> SelectedColumns:
        """Return empty columns, each with its parser and its index in `table`."""
        self._require_distinct_columns(table)
        parse_move = numbers.parse_probability if target.is_binary else numbers.parse_number
        objects = [
            Column("object", name, parse_category)
            if name in self.categories
            else ObjectColumn(name, numbers, self.ranges.get(name))
            for name in self.objects
        ]
        forecasts = [Column("forecast", name, partial(parse_move, name)) for name in self.forecasts]
        decision = sort = None
        if self.decision is not None:
            decision = Column("decision", self.decision, partial(parse_move, self.decision))
        if self.sort is not None:
            parse_number = partial(numbers.parse_number, self.sort)
            sort = Column("sort", self.sort, partial(parse_sort_key, parse_number=parse_number))
        label = create_label_column(self.label, numbers, target)
        columns = SelectedColumns(label, objects, forecasts, decision, sort)
        for column in columns.all:
            column.index = table.get_column_index(column.name)
        return columns

    def _require_distinct_columns(self, table: Table) -> None:
        label_index, object_indices = table.get_column_index(self.label), set()
        for name in self.objects:
            if (index := table.get_column_index(name)) == label_index:
                raise InputError(f"{quote_value(name)} is the label, so it cannot be an object too")
            if index in object_indices:
                raise InputError(f"the object {quote_value(name)} is named twice")
            object_indices.add(index)
        if self.sort is None:
            return
        # A later move may depend on an earlier label, so an order by moves depends on the labels.
        forecasts = (("forecast", name) for name in self.forecasts)
        for role, other in ("label", self.label), *forecasts, ("decision", self.decision):
            if other and table.get_column_index(other) == table.get_column_index(self.sort):
                raise InputError(
                    f"cannot sort by {quote_value(self.sort)}: it is the {role}, and an order "
                    "that depends on the labels gives evidence against true probabilities; "
                    "sort by a time"
                )


def as_names(names: Iterable[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def split_forecast_names(forecast: str | Sequence[str] | None, target: Target) -> list[str]:
    """Return the names of the forecast's columns. Only a vector or a distribution has several."""
    names = [] if forecast is None else as_names(forecast)
    if target.randomized or not target.space_type.has_numeric_labels:
        if isinstance(forecast, str):
            names = [name.strip() for name in forecast.split(",")]
        return [*names[:1], *filter(None, names[1:])]
    if len(names) > 1:
        raise InputError(f"a forecast of the target {target.name} is one column; got {len(names)}")
    return names


def match_categories(categories: Iterable[str], object_names: Sequence[str]) -> set[str]:
    """Return the `object_names` that `categories` name. An exact match has priority."""
    matched = set()
    for category in categories:
        key = normalize_name(category)
        if not (matches := {name for name in object_names if normalize_name(name) == key}):
            raise InputError(
                f"the category {quote_value(category)} must also be one of the objects"
            )
        matched |= {category} & matches or matches
    return matched

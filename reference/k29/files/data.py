"""A table of exact examples."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.exact import HALF, ZERO, Point, exact, is_in_unit_interval, quote_value
from k29.arithmetic.packed import PackedList, pack_column
from k29.errors import DataError, InputError
from k29.files.arrays import RangesLike, convert_column
from k29.files.cells import Range, require_in_range
from k29.files.output_table import SourceTable
from k29.files.unlabelled import UnlabelledRows
from k29.games.rounds import Forecast, Label
from k29.games.targets import BINARY, Target
from k29.kernels.base import Kernel


@dataclass(frozen=True, repr=False)
class Data:
    """Labels and object columns, with any recorded forecasts and decisions. All are exact.

    Parameters
    ----------
    labels : sequence
        As `target` scales them: 0/1, numbers in [0, 1], or indices of classes.
    columns : mapping of str to sequence of Fraction
        The object's coordinates, by name. A categorical column holds the codes 0, 1, ….
    forecasts, decisions : sequence, optional
        Probabilities. For other targets, numbers or tuples of them that `audit` validates.
    label : str
        The name of the labels' column.
    ranges : mapping of str to (Fraction, Fraction)
        For each column that has been mapped onto [0, 1], the values that became 0 and 1.
    source : str, optional
        The file that was read.
    lines : sequence of int, optional
        Each round's line number in `source`.
    skipped_rows : int
        The number of invalid rows that were dropped.
    categories : mapping of str to sequence of str
        For each categorical column, the categories' names in the order of their codes.
    sort : str, optional
        The column by which the rows were sorted.
    reverse : bool
        Whether the rows were taken from the last to the first.
    index : sequence, optional
        The pandas index of the input.
    skipped_move : str, optional
        The error of the first row that was dropped although the candidate had to move in it.
    forecast_column : str, optional
        The name of the forecasts' column.
    target : Target
        What is forecast.
    unlabelled : UnlabelledRows
        The rows after the last label. They are not rounds, but `rescaled` includes their objects.
    source_table : SourceTable, optional
        The text of all the rows of `source`.

    Examples
    --------
    >>> from k29.files.conversion import as_data
    >>> data = as_data([1, 0, 1], {"city": ["Oslo", "Rome", "Oslo"]})
    >>> len(data), data.categories
    (3, {'city': ['Oslo', 'Rome']})
    """

    labels: Sequence[Label]
    columns: Mapping[str, Sequence[Fraction]] = field(default_factory=dict)
    forecasts: Sequence[Forecast] | None = None
    decisions: Sequence[Fraction] | None = None
    label: str = "y"
    ranges: Mapping[str, Range] = field(default_factory=dict)
    source: str | None = None
    lines: Sequence[int] | None = None
    skipped_rows: int = 0
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)
    sort: str | None = None
    reverse: bool = False
    index: Sequence[Hashable] | None = field(default=None, compare=False)
    skipped_move: str | None = None
    forecast_column: str | None = None
    target: Target = BINARY
    unlabelled: UnlabelledRows = field(default_factory=UnlabelledRows)
    source_table: SourceTable | None = field(default=None, compare=False)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<Data: {len(self)} rows, label {self.label!r}, objects {list(self.columns)}>"

    @property
    def objects(self) -> Sequence[Point]:
        """Each round's object, as a tuple of coordinates."""
        if any(isinstance(column, PackedList) for column in self.columns.values()):
            return PackedList(zip(*self.columns.values(), strict=True))
        return list(zip(*self.columns.values(), strict=True)) if self.columns else [()] * len(self)

    def get_location(self, round_number: int, column: str | None = None) -> str:
        """Return the file and line of a round, counted from 1, or else its number.

        The unlabelled rows continue the numbering of the rounds.
        """
        row, lines, index = f"round {round_number}", self.lines, round_number - 1
        if index >= len(self):
            row, lines, index = f"row {round_number}", self.unlabelled.lines, index - len(self)
        if lines is not None:
            row = f"{self.source}, line {lines[index]}"
        return row if column is None else f"{row}, column {quote_value(column)}"

    def get_provenance(self) -> dict[str, Any]:
        """Return the keys of a trace's header that describe these data.

        Returns
        -------
        dict
            `label`, `objects` and `ranges`; and, where they apply, `skipped_rows`, `sort`,
            `reverse` and `categories`.

        Examples
        --------
        >>> from k29.files.conversion import as_data
        >>> as_data([1, 0], {"age": [20, 60]}).rescaled(automatic=True).get_provenance()
        {'label': 'y', 'objects': ['age'], 'ranges': {'age': ['20', '60']}}
        """
        ranges = {name: list(map(format_exact, bounds)) for name, bounds in self.ranges.items()}
        optional = {
            "skipped_rows": self.skipped_rows,
            "sort": self.sort,
            "reverse": self.reverse,
            "categories": {name: list(values) for name, values in self.categories.items()},
        }
        required = {"label": self.label, "objects": list(self.columns), "ranges": ranges}
        return required | {key: value for key, value in optional.items() if value}

    def rescaled(self, ranges: RangesLike | None = None, *, automatic: bool = False) -> Data:
        """Return a copy with object columns mapped onto [0, 1]. Categories keep their codes.

        Parameters
        ----------
        ranges : mapping of str to (lower, upper), optional
            The columns to map, each with the values that become 0 and 1.
        automatic : bool
            Also map any other column that leaves [0, 1], by its minimum and maximum. If those
            are equal, it becomes 0.

        Returns
        -------
        Data

        Examples
        --------
        >>> from k29.files.conversion import as_data
        >>> as_data([1, 0], {"age": [20, 60]}).rescaled({"age": (0, 80)}).columns["age"]
        [Fraction(1, 4), Fraction(3, 4)]
        """
        given = validate_ranges(ranges, list(self.columns))
        columns, applied = dict(self.columns), dict(self.ranges)
        unlabelled = {name: self._get_unlabelled_column(name) for name in self.columns}
        for name, column in self.columns.items():
            if name in self.categories and name in given:
                raise InputError(f"column {quote_value(name)} is categorical, so it has no range")
            if name in self.categories or not (automatic or name in given):
                continue
            if name in given:
                lower, upper = given[name]
                self._validate_column(name, partial(require_in_range, bounds=given[name]))
            elif all(map(is_in_unit_interval, self.iterate_column(name))):
                continue
            else:
                lower, upper = min(self.iterate_column(name)), max(self.iterate_column(name))
            if name in applied:
                raise InputError(f"column {quote_value(name)} has been mapped onto [0, 1] already")
            columns[name] = pack_column(_scale_values(column, lower, upper))
            unlabelled[name] = list(_scale_values(unlabelled[name], lower, upper))
            applied[name] = lower, upper
        objects = tuple(zip(*unlabelled.values(), strict=True)) or self.unlabelled.objects
        last_rows = replace(self.unlabelled, objects=objects)
        return replace(self, columns=columns, ranges=applied, unlabelled=last_rows)

    def require_domain(self, kernel: Kernel, *, forecast: bool = True) -> None:
        """Raise `InputError` for an object outside [0, 1] that `kernel` rejects.

        `forecast` says whether the kernel's first coordinates are the forecast.
        """
        first_index = len(self.target.space.coordinate_names) * forecast
        centre = [HALF] * (first_index + len(self.columns))

        def validate_coordinate(index: int, value: Fraction) -> None:
            if not is_in_unit_interval(value):
                kernel.check((*centre[:index], value, *centre[index + 1 :]))

        for index, name in enumerate(self.columns, first_index):
            if all(map(is_in_unit_interval, self.iterate_column(name))):
                continue
            try:
                self._validate_column(name, partial(validate_coordinate, index))
            except InputError as error:
                if name not in self.categories:
                    raise DataError(str(error), "ranges", name) from None
                raise InputError(
                    f"column {quote_value(name)} is categorical, but the kernel takes it as a "
                    f"number in [0, 1]; use indicator[x{index + 1 - first_index}] for it"
                ) from None

    def require_rounds(self) -> None:
        """Raise `InputError` if there are no rounds, of which every claim is vacuously true."""
        if not self.labels and self.unlabelled:
            raise InputError(f"{self.source or 'the input'} has no row with a label")
        if not self.labels:
            raise InputError(f"{self.source or 'the input'} has no rows of data")

    def require_auditable(self) -> None:
        """Raise `InputError` unless there are rounds, and no row with a move was dropped."""
        if self.skipped_move is not None:
            raise InputError(
                f"{self.skipped_move}; an audit cannot skip this row, "
                "because that would hide the candidate's move, or its failure to move"
            )
        self.require_rounds()

    def _get_unlabelled_column(self, name: str) -> list[Fraction]:
        index = list(self.columns).index(name)
        return [x[index] for x in self.unlabelled.objects]

    def iterate_column(self, name: str) -> Iterator[Fraction]:
        """Yield an object column's values in the rounds, and then in the unlabelled rows."""
        return chain(self.columns[name], self._get_unlabelled_column(name))

    def _validate_column(self, name: str, validate: Callable[[Fraction], object]) -> None:
        for round_number, value in enumerate(self.iterate_column(name), 1):
            try:
                validate(value)
            except InputError as error:
                raise InputError(f"{self.get_location(round_number, name)}: {error}") from None


def _scale_values(
    values: Iterable[Fraction], lower: Fraction, upper: Fraction
) -> Iterator[Fraction]:
    """(value − lower)/(upper − lower) with one reduction to lowest terms, or 0 for equal ends."""
    (a, b), (c, d) = lower.as_integer_ratio(), (upper - lower).as_integer_ratio()
    for numerator, denominator in map(Fraction.as_integer_ratio, values):
        yield Fraction((numerator * b - a * denominator) * d, denominator * b * c) if c else ZERO


def normalize_name(name: object) -> str:
    """Return a column's name without letter case or repeated spaces. An underscore is a space."""
    return unicodedata.normalize("NFC", " ".join(str(name).replace("_", " ").split()).casefold())


def validate_ranges(ranges: RangesLike | None, names: Sequence[str]) -> dict[str, Range]:
    """Return `ranges` as exact bounds, keyed by the matching items of `names`."""
    validated = {}
    for key, values in (ranges or {}).items():
        matches = [name for name in names if normalize_name(name) == normalize_name(key)]
        if not matches:
            raise InputError(
                f"a range is given for {quote_value(key)}, "
                f"but the objects are: {', '.join(names) or 'none'}"
            )
        bounds = convert_column(values, exact, f"the range of {quote_value(key)}", "end")
        if len(bounds) != 2 or bounds[0] >= bounds[1]:
            raise InputError(
                f"the range of {quote_value(key)} must be two numbers, the lower one first"
            )
        validated[key if key in names else matches[0]] = bounds[0], bounds[1]
    return validated

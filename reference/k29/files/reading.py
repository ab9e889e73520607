"""Data files: from cells to exact examples."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

from k29.arithmetic.exact import quote_value
from k29.arithmetic.packed import pack_column
from k29.errors import InputError
from k29.files.arrays import RangesLike, encode_categories
from k29.files.cells import NumberParser, convert_signed_labels
from k29.files.columns import Column
from k29.files.data import Data, validate_ranges
from k29.files.labels import (
    has_binary_labels,
    order_classes_by_columns,
    scale_labels,
)
from k29.files.ordering import locate_sort_errors, sort_indices
from k29.files.output_table import Rows, SourceTable
from k29.files.pending_rows import PendingRow, PendingRows
from k29.files.selection import (
    ColumnSelection,
    SelectedColumns,
    as_names,
    match_categories,
    split_forecast_names,
)
from k29.files.skipping import SkippedRows
from k29.files.streams import PathLike
from k29.files.tables import open_table
from k29.files.unlabelled import UnlabelledRows
from k29.games.targets import Target, TargetOptions, create_target


def read_data(
    path: PathLike,
    label: str,
    objects: Iterable[str] | str = (),
    *,
    forecast: str | Sequence[str] | None = None,
    decision: str | None = None,
    categories: Iterable[str] | str = (),
    ranges: RangesLike | None = None,
    encoding: str = "utf-8",
    decimal_mark: str | None = None,
    skip_invalid: bool = False,
    sort: str | None = None,
    reverse: bool = False,
    allow_unlabelled: bool = False,
    keep_rows: bool = False,
    target: Target | str | None = None,
    **target_options: Unpack[TargetOptions],
) -> Data:
    """Read the named columns of a delimited text file as exact numbers.

    Parameters
    ----------
    path : str or path-like
        The file, or `-` for standard input.
    label : str
        The column of labels. Binary ones are 0/1, −1/+1, true/false or yes/no.
    objects : str or iterable of str
        The columns of the object's coordinates.
    forecast, decision : str, optional
        The columns of recorded moves. A forecast of classes, or a randomized one, has several:
        a list of names, or names separated by commas.
    categories : str or iterable of str
        The objects that hold text, which is numbered in order of appearance.
    ranges : mapping of str to (lower, upper), optional
        The objects to map onto [0, 1].
    encoding : str
    decimal_mark : {".", ","}, optional
        The decimal mark, where the file leaves it ambiguous. The other mark separates thousands.
    skip_invalid : bool
        Drop rows with a missing or invalid value. This is refused if it would select rows by
        their labels.
    sort : str, optional
        A column of numbers or dates by which to order the rows. Ties keep their order.
    reverse : bool
        Take the rows from the last to the first, before any sorting.
    allow_unlabelled : bool
        Put the rows after the last label, in time order, in `Data.unlabelled`. A missing label in
        an earlier row is still invalid.
    keep_rows : bool
        Keep the text of every row, so that the `output` of `forecast` has all the file's columns.
    target, level, label_range, classes, randomized, history, seed
        What is forecast, as for `create_target`. The labels are validated and scaled for it.

    Returns
    -------
    Data

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "rain.csv")
    ...     _ = path.write_text("wet;rain\\nyes;0,3\\nno;0\\n")
    ...     data = read_data(path, "wet", "rain")
    >>> data.labels, data.columns
    ([1, 0], {'rain': [Fraction(3, 10), Fraction(0, 1)]})
    """
    target = create_target(target, **target_options)
    object_names = as_names(objects)
    selection = ColumnSelection(
        label=label,
        objects=object_names,
        ranges=validate_ranges(ranges, object_names),
        categories=match_categories(as_names(categories), object_names),
        forecasts=split_forecast_names(forecast, target),
        decision=decision,
        sort=sort,
    )
    with open_table(path, encoding, selection.names) as table:
        numbers = NumberParser(table.delimiter, decimal_mark)
        columns = selection.create_columns(table, numbers, target)
        skipped = SkippedRows(table, columns.all, skip_invalid, has_binary_labels(target))
        pending, rows, source_table = PendingRows(skipped, target), table.iterate_rows(), None
        if keep_rows:
            source_table = SourceTable(table.names, table.delimiter)
            rows = source_table.record_rows(rows)
        lines = _parse_rows(pending.filter_rows(rows) if allow_unlabelled else rows, skipped)
    if source_table is not None:
        source_table.decimal_mark = numbers.get_decimal_mark()

    source = table.source
    numbers.require_unambiguous(source)
    for column in columns.all:
        column.validate_values(source)
    if has_binary_labels(target):
        columns.label.values = convert_signed_labels(
            columns.label.values,
            lambda index: f"{source}, line {lines[index]}, column {quote_value(label)}",
        )
    unlabelled = pending.select_last_rows(lines, columns.sort, reverse=reverse)
    skipped.validate_selection(columns.label.values)

    category_names = {
        column.name: _encode_category_column(column, unlabelled)
        for column in columns.objects
        if column.name in selection.categories
    }
    if reverse or sort is not None:
        lines = _reorder_rows(columns, lines, source, reverse=reverse)
    labels = columns.label.values
    if not target.space_type.has_numeric_labels and labels:
        target = order_classes_by_columns(target, labels, selection.forecasts)
        labels, target = scale_labels(labels, target)
    return Data(
        labels,
        {column.name: pack_column(column.values) for column in columns.objects},
        _join_moves(columns.forecasts),
        _join_moves([columns.decision] if columns.decision else []),
        label=label,
        source=source,
        lines=lines,
        skipped_rows=skipped.row_count,
        categories=category_names,
        forecast_column=next(iter(selection.forecasts), None),
        sort=sort,
        reverse=reverse,
        skipped_move=skipped.first_move_error,
        target=target,
        unlabelled=UnlabelledRows(
            tuple(tuple(row.values[column] for column in columns.objects) for row in unlabelled),
            [row.line_number for row in unlabelled] or None,
        ),
        source_table=source_table,
    ).rescaled(selection.ranges)


def _parse_rows(rows: Rows, skipped: SkippedRows) -> Sequence[int]:
    """Append each valid row's values to `skipped.columns`, and return those rows' line numbers."""
    table, columns = skipped.table, skipped.columns
    steps = [(column.index, column.parse, column.values.append) for column in columns]
    line_numbers, width = array("q"), len(table.names)
    for line_number, cells in rows:
        try:
            if len(cells) != width:
                table.validate_row_length(cells)
            for index, parse, append in steps:
                append(parse(cells[index]))
        except InputError:
            skipped.handle_invalid_row(line_number, cells)
            for column in columns:
                del column.values[len(line_numbers) :]
        else:
            line_numbers.append(line_number)
    return line_numbers


def _encode_category_column(column: Column, unlabelled: Sequence[PendingRow]) -> list[str]:
    """Replace the names in `column` and in `unlabelled` by codes, and return each code's name."""
    last_values = [row.values[column] for row in unlabelled]
    names = list(dict.fromkeys(column.values + last_values))
    column.values = encode_categories(column.values, names)
    for row, code in zip(unlabelled, encode_categories(last_values, names), strict=True):
        row.values[column] = code
    return names


def _reorder_rows(
    columns: SelectedColumns, lines: Sequence[int], source: str, *, reverse: bool
) -> Sequence[int]:
    """Put the values of `columns` in time order, and return `lines` in that order."""
    order: Sequence[int] = range(len(lines))[:: -1 if reverse else 1]
    if (sort := columns.sort) is not None:
        with locate_sort_errors(source, sort.name):
            order = sort_indices(order, sort.values, columns.label.values)
    for column in columns.all:
        column.values = list(map(list(column.values).__getitem__, order))
    return array("q", map(lines.__getitem__, order))


def _join_moves(columns: Sequence[Column]) -> Sequence[Any] | None:
    """Return the numbers of one column, the rows of several, or None if there is no column."""
    if len(columns) > 1:
        return list(zip(*(column.values for column in columns), strict=True))
    return pack_column(columns[0].values) if columns else None

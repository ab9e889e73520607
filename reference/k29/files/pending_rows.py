"""Rows of a file that have no label, which are set aside until the order of all rows is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, NamedTuple

from k29.errors import InputError
from k29.files.columns import Column
from k29.files.ordering import locate_sort_errors, sort_indices
from k29.files.output_table import Rows
from k29.files.skipping import SkippedRows
from k29.files.unlabelled import is_missing_label
from k29.games.targets import Target


class PendingRow(NamedTuple):
    """A row that is valid apart from its missing label."""

    line_number: int
    cells: list[str]
    values: dict[Column, Any]


@dataclass
class PendingRows:
    """Collects the pending rows. The first of `skipped.columns` must be the label's."""

    skipped: SkippedRows
    target: Target
    rows: list[PendingRow] = field(default_factory=list)

    def filter_rows(self, rows: Rows) -> Rows:
        """Yield the `rows` that are not pending."""
        label_column, *other_columns = self.skipped.columns
        table = self.skipped.table
        for line_number, cells in rows:
            has_all_cells = len(cells) >= len(table.names)
            if not (has_all_cells and is_missing_label(cells[label_column.index], self.target)):
                yield line_number, cells
            elif (values := self._parse_cells(line_number, cells, other_columns)) is not None:
                self.rows.append(PendingRow(line_number, cells, values))
            else:
                self.skipped.handle_invalid_row(line_number, cells)

    def select_last_rows(
        self, lines: Sequence[int], sort: Column | None, *, reverse: bool
    ) -> list[PendingRow]:
        """Return the rows that follow all the labelled `lines` in time. The others are invalid."""
        if not self.rows:
            return []
        row_by_line = {row.line_number: row for row in self.rows}
        all_lines = sorted([*lines, *row_by_line], reverse=reverse)
        if sort is not None:
            key_by_line = dict(zip(lines, sort.values, strict=True))
            key_by_line |= {row.line_number: row.values[sort] for row in self.rows}
            keys = [key_by_line[line] for line in all_lines]
            # Constant labels disable the test for a key that separates them, which comes later.
            with locate_sort_errors(self.skipped.table.source, sort.name):
                order = sort_indices(range(len(keys)), keys, [0] * len(keys))
            all_lines = [all_lines[index] for index in order]
        last_lines = list(takewhile(row_by_line.__contains__, reversed(all_lines)))
        last_rows = [row_by_line.pop(line) for line in reversed(last_lines)]
        for row in row_by_line.values():
            self.skipped.handle_invalid_row(row.line_number, row.cells)
        return last_rows

    def _parse_cells(
        self, line_number: int, cells: list[str], columns: list[Column]
    ) -> dict[Column, Any] | None:
        """Return the values in `columns`, or None for an invalid row that is to be handled."""
        try:
            self.skipped.table.validate_row_length(cells)
        except InputError:
            return None
        try:
            return {column: column.parse(cells[column.index]) for column in columns}
        except InputError:
            self.skipped.raise_cell_error(line_number, cells, columns)
            return None

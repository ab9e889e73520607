"""Invalid rows: the error for one, and the limits within which they may be dropped."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isqrt

from k29.arithmetic.exact import quote_value
from k29.errors import DataError, InputError
from k29.files.cells import is_missing
from k29.files.columns import MOVE_ROLES, Column, TextCellError
from k29.files.tables import Table

_MIN_OUTCOME_COUNT = 5
"""Skipping every row of one label is accepted as chance only if there are fewer than this."""


@dataclass
class SkippedRows:
    """Decides whether an invalid row may be dropped, and counts those that are."""

    table: Table
    columns: Sequence[Column]
    is_enabled: bool
    has_binary_labels: bool = True
    """If not, the labels' column lets only rows with a missing label be skipped."""
    row_count: int = 0
    first_error: str | None = None
    first_move_error: str | None = None
    text_counts: Counter[str] = field(default_factory=Counter)
    """For each numeric object, the number of skipped rows in which it has text."""
    label_errors: dict[bool, tuple[int, str]] = field(default_factory=dict)
    """The count and the first message, for missing labels (True) and impossible ones (False)."""
    valid_labels: Counter[int] = field(default_factory=Counter)
    """The labels of rows that were skipped because of another column."""

    def handle_invalid_row(self, line_number: int, cells: list[str]) -> None:
        """Raise the row's first error, or count the row as skipped."""
        location = f"{self.table.source}, line {line_number}"
        try:
            self.table.validate_row_length(cells)
        except InputError as error:
            if not self.is_enabled:
                raise InputError(f"{location}: {error}") from None
            messages = [f"{location}: {error}"]
            if any(column.role in MOVE_ROLES for column in self.columns):
                self.first_move_error = self.first_move_error or messages[0]
        else:
            messages = self._collect_cell_errors(location, cells, self.columns)
            # Only blank moves beside an invalid label or object are a round that was not played.
            moves = [cells[column.index] for column in self.columns if column.role in MOVE_ROLES]
            if any(map(str.strip, moves)) or len(messages) == len(moves):
                self.first_move_error = self.first_move_error or messages[0]
        self.row_count += 1
        self.first_error = self.first_error or messages[0]

    def raise_cell_error(
        self, line_number: int, cells: list[str], columns: Sequence[Column]
    ) -> None:
        """Raise the row's first error in `columns`, unless invalid rows may be dropped."""
        if not self.is_enabled:
            self._collect_cell_errors(f"{self.table.source}, line {line_number}", cells, columns)

    def validate_selection(self, labels: Sequence[int]) -> None:
        """Raise `InputError` if the remaining `labels` may have been selected by their values."""
        if self.row_count and not labels:
            message = f"{self.first_error}; no row is valid"
            if self.text_counts:
                raise _create_category_error(message, self.text_counts.most_common(1)[0][0])
            raise InputError(message)
        if not self.has_binary_labels:
            return
        # The bias of true probabilities has a standard deviation of about √(rarer_count), and
        # dropping a row moves it by at most 1. So this limit moves it by about half a deviation.
        rarer_count = min(labels.count(0), labels.count(1))
        limit = max(1, isqrt(rarer_count) // 2)
        for is_label_missing, (count, message) in self.label_errors.items():
            # Missing labels beside only one outcome probably stand for the other outcome.
            if count > limit and not (is_label_missing and rarer_count):
                raise InputError(
                    f"{message}; {count:,} rows have such a label, and dropping more than "
                    f"{limit:,} by their labels can give evidence against true probabilities"
                )
        if labels and not rarer_count and self.valid_labels[1 - labels[0]] >= _MIN_OUTCOME_COUNT:
            raise InputError(
                f"{self.first_error}; every row with the label {1 - labels[0]} is invalid, so "
                "dropping them would give evidence against true probabilities"
            )

    def _collect_cell_errors(
        self, row_location: str, cells: list[str], columns: Sequence[Column]
    ) -> list[str]:
        messages: list[str] = []
        for column in columns:
            text = cells[column.index]
            location = f"{row_location}, column {quote_value(column.name)}"
            try:
                value = column.parse(text)
            except DataError as error:  # It concerns the whole file, which skipping would hide.
                raise DataError(f"{location}: {error}", error.parameter, column.name) from None
            except InputError as error:
                message = f"{location}: {error}"
                if isinstance(error, TextCellError) and not column.values:
                    if not self.is_enabled:
                        raise _create_category_error(message, column.name) from None
                    self.text_counts[column.name] += 1
                if not self.is_enabled and is_missing(text):
                    raise DataError(message, "skip_invalid", column.name) from None
                if not self.is_enabled or (column.role == "sort" and not is_missing(text)):
                    raise InputError(message) from None
                if column.role == "label":
                    count, first_message = self.label_errors.get(is_missing(text), (0, message))
                    self.label_errors[is_missing(text)] = count + 1, first_message
                messages.append(message)
            else:
                if column.role == "label" and self.has_binary_labels:
                    self.valid_labels[max(value, 0)] += 1
        return messages


def _create_category_error(message: str, column: str) -> DataError:
    """A traceback shows the note. The command line gives its own advice."""
    error = DataError(message, "categories", column)
    error.add_note(f"If {column!r} holds the names of categories, list it in `categories`.")
    return error

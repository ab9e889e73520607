"""The cells of a delimited text file, as spreadsheets, NumPy and R write one."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple, TextIO
lazy from difflib import get_close_matches

from k29.arithmetic.exact import quote_value
from k29.errors import DataError, InputError
from k29.files.data import normalize_name
from k29.files.streams import (
    PathLike,
    get_source_name,
    iterate_lines,
    open_text,
    translate_read_errors,
)

MAX_TITLE_LINES = 200
_PREVIEW_LINES = 20
"""Lines from a candidate header on that are parsed to decide whether it is the header."""
_MAX_LISTED_NAMES = 30
_MAX_CELL_LENGTH = 2**31 - 1
_DELIMITERS = ",;\t "


class _Header(NamedTuple):
    line_index: int
    delimiter: str
    names: list[str]


class Table:
    """The header is the first line that has all the `required` names. It determines the delimiter.

    A line with only one name, or with names between spaces, may be a title, so a line with
    another delimiter has priority.
    """

    def __init__(self, file: TextIO, source: str, required: Sequence[str]) -> None:
        self.source, self._file = source, file
        self._preview = list(islice(iterate_lines(file), MAX_TITLE_LINES + _PREVIEW_LINES))
        self._header = self._find_header(required)
        self.delimiter = self._header.delimiter
        self.names = [""] * self._has_row_names(self._header) + self._header.names

    def get_column_index(self, name: str) -> int:
        """Return the index of a required column. An exact match has priority over another case."""
        key = normalize_name(name)
        indices = [index for index, cell in enumerate(self.names) if normalize_name(cell) == key]
        indices = [index for index in indices if self.names[index] == name.strip()] or indices
        if len(indices) > 1:
            raise InputError(
                f"{self.source}, line {self._header.line_index + 1}: "
                f"{len(indices)} columns are named {quote_value(name)}; rename one"
            )
        return indices[0]

    def iterate_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield each row that is not blank, after the number of the line on which it starts."""
        start = self._header.line_index
        has_comments = self._preview[start].startswith("#")
        lines = islice(iterate_lines(self._file), start, None)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line_number = start + 1
        try:
            next(reader)
            line_number = start + reader.line_num + 1
            for cells in reader:
                if "".join(cells).strip() and not (has_comments and self._is_comment_row(cells)):
                    yield line_number, cells
                line_number = start + reader.line_num + 1
        except csv.Error as error:
            location = f"{self.source}, line {line_number}"
            raise InputError(f"{location}: {error}; check the quotes") from None

    def validate_row_length(self, cells: list[str]) -> None:
        """Raise `InputError` for a row whose values may be under the wrong names."""
        width = len(self.names)
        if len(cells) < width or "".join(cells[width:]).strip():
            message = f"the header has {width} cells and the row has {len(cells)}"
            if self.delimiter == "," and len(cells) > width:
                message += "; a comma inside a value needs quotes"
            raise InputError(message)

    def _is_comment_row(self, cells: list[str]) -> bool:
        return _is_comment(cells) and (self.delimiter == " " or len(cells) != len(self.names))

    def _find_header(self, required: Sequence[str]) -> _Header:
        if "" in (keys := set(map(normalize_name, required))):
            raise InputError("a column's name is empty")

        def get_priority(header: _Header) -> tuple[int, bool, bool]:
            match_count = len(keys.intersection(map(normalize_name, header.names)))
            has_several_names = sum(map(bool, header.names)) > 1
            return match_count, has_several_names, header.delimiter != " "

        best = None
        for header in self._iterate_candidate_headers():
            if best is None or get_priority(header) > get_priority(best):
                best = header
            if get_priority(best) == (len(keys), True, True):
                break
        if best is None:
            raise InputError(f"{self.source} is empty: it has no header with the columns' names")
        for name in required:
            if normalize_name(name) not in map(normalize_name, best.names):
                raise self._build_missing_column_error(name, best)
        return best

    def _build_missing_column_error(self, name: str, header: _Header) -> InputError:
        names = [cell for cell in header.names if cell]
        listed = ", ".join(map(quote_value, names[:_MAX_LISTED_NAMES]))
        message = (
            f"{self.source} has no column {quote_value(name)}: line {header.line_index + 1} has "
            f"{listed}{', ...' * (len(names) > _MAX_LISTED_NAMES)}"
        )
        if "\0" in "".join(names):
            return DataError(f"{message}; it may be UTF-16", "encoding")
        if similar := get_close_matches(name, names, 1):
            message += f"; did you mean {quote_value(similar[0])}?"
        return InputError(message)

    def _iterate_candidate_headers(self) -> Iterator[_Header]:
        for line_index, line in enumerate(self._preview[:MAX_TITLE_LINES]):
            for delimiter in _DELIMITERS:
                rows = self._parse_preview(line_index, delimiter)
                if not (names := next(rows, [])):
                    continue
                variants = [names]
                if line.startswith("#"):  # numpy.savetxt writes the header as a comment.
                    first = names[0].lstrip("# ")
                    uncommented = [first, *names[1:]] if first else names[1:]
                    variants = [uncommented] if delimiter == " " else [names, uncommented]
                for variant in filter(any, variants):
                    header = _Header(line_index, delimiter, variant)
                    if delimiter != " " or self._fits_first_row(header):
                        yield header

    def _parse_preview(self, line_index: int, delimiter: str) -> Iterator[list[str]]:
        """Yield the rows from `line_index` on, stripped and without trailing empty cells."""
        lines = self._preview[line_index : line_index + _PREVIEW_LINES]
        try:
            for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
                cells = [cell.strip() for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                yield cells
        except csv.Error:
            return

    def _get_first_rows(self, header: _Header) -> list[list[str]]:
        rows = islice(self._parse_preview(header.line_index, header.delimiter), 1, None)
        return [cells for cells in rows if cells]

    def _fits_first_row(self, header: _Header) -> bool:
        """Return whether words between spaces are column names, and not a title or a comment."""
        rows = self._get_first_rows(header)
        if any(delimiter in name for name in header.names for delimiter in ",;\t"):
            return False
        if not rows:
            return True
        is_aligned = len(rows[0]) == len(header.names) or self._has_row_names(header)
        return is_aligned and not _is_comment(rows[0])

    def _has_row_names(self, header: _Header) -> bool:
        """Return whether each row starts with a cell that has no name, as in R's write.table."""
        rows = self._get_first_rows(header)
        if not rows or any(len(cells) != len(header.names) + 1 for cells in rows):
            return False
        lines = self._preview[header.line_index : header.line_index + 2]
        is_numbered = any(
            all(cells[0] == str(number) for number, cells in enumerate(rows, start))
            for start in (0, 1)
        )
        is_quoted = all(
            line.startswith(f'"{cells[0]}"')
            for line, cells in zip(lines, [header.names, rows[0]], strict=True)
        )
        # Among commas an extra cell is more likely to come from a decimal comma.
        if header.delimiter == ",":
            return is_quoted and is_numbered
        return is_quoted or is_numbered


@contextmanager
def open_table(path: PathLike, encoding: str, required: Sequence[str]) -> Iterator[Table]:
    """Open a delimited text file, or standard input for `-`, whose header has `required` names."""
    source = get_source_name(path)
    with open_text(path, encoding) as file:
        previous_limit = csv.field_size_limit(_MAX_CELL_LENGTH)
        try:
            with translate_read_errors(file, source):
                yield Table(file, source, required)
        finally:
            csv.field_size_limit(previous_limit)


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0] == "#" or cells[0].startswith("# ")

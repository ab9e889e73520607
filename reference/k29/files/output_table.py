"""The output table: the rows of the input, each followed by its forecast as a decimal."""

import csv
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TextIO

from k29.arithmetic.decimals import format_decimal

type Rows = Iterator[tuple[int, list[str]]]
"""The line number and the cells of each row."""

_FORMULA_START = re.compile(r"\s*[-+=@]")
_SIGNED_NUMBER = re.compile(
    r"\s*[-+]([-+\d\s.,:/%()]*((?<=[\d.])e[-+]?\d+)?|0x[\da-f.]+(p[-+]?\d+)?|inf(inity)?|nan)\s*",
    re.IGNORECASE,
)
"""A sign followed by a number or by punctuation, which names no function and no cell."""


@dataclass
class SourceTable:
    """The header and the rows of an input, as text, with its delimiter and decimal mark."""

    names: Sequence[str]
    delimiter: str = ","
    decimal_mark: str = "."
    _rows: dict[int, str] = field(default_factory=dict)
    """By line number. One JSON string takes a fraction of the memory of a list of strings."""

    def add_row(self, line_number: int, cells: Sequence[str]) -> None:
        self._rows[line_number] = json.dumps(cells)

    def record_rows(self, rows: Rows) -> Rows:
        """Yield `rows`, and add each of them."""
        for line_number, cells in rows:
            self.add_row(line_number, cells)
            yield line_number, cells

    def iterate_rows(self) -> Rows:
        return ((line_number, json.loads(row)) for line_number, row in self._rows.items())


def escape_formula(cell: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    is_formula = _FORMULA_START.match(cell) and not _SIGNED_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def write_table(
    file: TextIO,
    source: SourceTable,
    added_names: Sequence[str],
    values_by_line: Mapping[int, Sequence[Fraction]],
) -> None:
    """Write `source` with the columns `added_names`, which are empty in rows that have no values.

    The surplus cells of a row that is longer than the header follow the added columns.
    """
    delimiter = "," if source.delimiter == " " else source.delimiter
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerow(map(escape_formula, [*source.names, *added_names]))
    width = len(source.names)
    for line_number, cells in source.iterate_rows():
        values = values_by_line.get(line_number, ())
        decimals = [format_decimal(value).replace(".", source.decimal_mark) for value in values]
        padding = [""] * (width - len(cells))
        surplus = cells[width:] if "".join(cells[width:]).strip() else []
        row = [*cells[:width], *padding, *(decimals or [""] * len(added_names)), *surplus]
        writer.writerow(map(escape_formula, row))

"""The columns of a data file while it is being read, each with the parser for its role."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from k29.arithmetic.exact import parse_plain_decimal, quote_value
from k29.arithmetic.packed import PackedList
from k29.errors import DataError, InputError
from k29.files.arrays import normalize_category
from k29.files.cells import NumberParser, Range, is_missing, require_in_range
from k29.files.ordering import is_date, is_possible_date
from k29.games.moves import LABEL_WORDS

MOVE_ROLES = ("forecast", "decision")
_CACHE_SIZE = 1 << 15
"""Distinct cells of a column that are parsed once and then share one value."""


class TextCellError(InputError):
    """A cell of a numeric object that is not a number, and may be the name of a category."""


class Column:
    """One column that is being read, with its parser and its values so far."""

    def __init__(self, role: str, name: str, parse: Callable[[str], Any]) -> None:
        self.role, self.name, self.parse = role, name, lru_cache(_CACHE_SIZE)(parse)
        self.values: Any = PackedList() if role in MOVE_ROLES else []
        """A list, or a `PackedList` for a column of numbers."""
        self.index = 0

    def validate_values(self, source: str) -> None:
        """Raise `InputError` for a fault that only the whole column shows."""


class ObjectColumn(Column):
    """A numeric object. Dates are rejected, although some of them parse as fractions."""

    def __init__(self, name: str, numbers: NumberParser, bounds: Range | None) -> None:
        super().__init__("object", name, self._parse_coordinate)
        self.values = PackedList()
        self._numbers, self._bounds = numbers, bounds
        self._possible_date: str | None = None
        self._has_number = False

    def validate_values(self, source: str) -> None:
        if self._possible_date is not None and not self._has_number:
            location = f"{source}, column {quote_value(self.name)}"
            raise InputError(f"{location}: {self._describe_date(self._possible_date)}")

    def _parse_coordinate(self, text: str) -> Fraction:
        if self._numbers.has_plain_decimals and (number := parse_plain_decimal(text)) is not None:
            self._has_number = True
            return number if self._bounds is None else require_in_range(number, self._bounds, text)
        text = text.strip()
        if is_date(text):
            raise DataError(self._describe_date(text), "objects")
        if "/" in text and is_possible_date(text):
            self._possible_date = self._possible_date or text
        elif not self._has_number:
            self._has_number = not is_missing(text)
        if (word := text.lower()) in LABEL_WORDS:
            number = Fraction(LABEL_WORDS[word])
        else:
            number = self._parse_number(text)
        return number if self._bounds is None else require_in_range(number, self._bounds, text)

    def _parse_number(self, text: str) -> Fraction:
        try:
            return self._numbers.parse_number(self.name, text)
        except InputError as error:
            if isinstance(error, DataError) or is_missing(text):
                raise
            raise TextCellError(str(error)) from None

    @staticmethod
    def _describe_date(text: str) -> str:
        return f"{quote_value(text)} is a date, and an object must be a number or a category"


def parse_category(text: str) -> str:
    """Return the normalized name in a cell, which must not be blank."""
    if not (name := normalize_category(text)):
        raise InputError("the value is missing")
    return name

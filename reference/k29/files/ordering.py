"""Dates and sort keys, and the detection of a row order that depends on the labels."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import groupby
from math import comb
lazy from datetime import datetime

from k29.arithmetic.exact import quote_value
from k29.errors import InputError

type SortKey = Fraction | datetime

_YEAR_FIRST = re.compile(r"(\d{4})([-/.])(\d\d?)(?:\2(\d\d?)(?:[ T](\d\d?)(:.+))?)?", re.ASCII)
_MONTH_FIRST = re.compile(r"(\d\d?)[-/](\d{4})", re.ASCII)
_QUARTER = re.compile(r"(\d{4})[-/ ]?Q([1-4])", re.ASCII | re.IGNORECASE)
_DATE_LIKE = re.compile(
    r"""(19|20)\d\d[-/]\d\d?                    # 2020/3, or the season 2019/20
      | 0\d/\d+ | \d+/0[1-9]                    # a fraction has no leading zero
      | \d{1,4}([-/.])\d\d?\2\d{1,4}([ T].*)?   # a day, in any order""",
    re.ASCII | re.VERBOSE,
)
_DATE_SYNTAX = re.compile(r"/|\d[-WQqT: ]")
_POSSIBLE_DATE = re.compile(r"(1[0-2]|[1-9]|(19|20)\d\d)/(19\d\d|20[0-3]\d)", re.ASCII)
_MIN_ORDERING_COUNT = 10**4
"""A key that separates the labels is accepted as chance if they have fewer orderings than this."""


def is_date(text: str) -> bool:
    """Return whether `text` is written as a date, even if it could be parsed as a fraction."""
    return _DATE_LIKE.fullmatch(text.strip()) is not None


def is_possible_date(text: str) -> bool:
    """Return whether `text` is like 3/2020, which is a date only if its whole column is so."""
    return _POSSIBLE_DATE.fullmatch(text.strip()) is not None


def parse_sort_key(text: str, parse_number: Callable[[str], Fraction]) -> SortKey:
    """Parse a decimal number, a month, a quarter, or a date that starts with its year."""
    text = text.strip()
    # Among sort keys a slash always indicates a date, never a fraction.
    if not (_DATE_SYNTAX.search(text) or is_date(text)):
        return parse_number(text)
    try:
        return datetime.fromisoformat(_convert_to_iso(text))
    except ValueError:
        raise InputError(
            f"{quote_value(text)} is neither a decimal number nor a date such as 2012-01-31, "
            "with the year first"
        ) from None


def sort_indices(
    indices: Sequence[int], keys: Sequence[SortKey], labels: Sequence[int]
) -> list[int]:
    """Return `indices` in the order of their `keys`, with ties unchanged.

    Raises `InputError` if the keys cannot be compared, or if they are numbers that give away the
    `labels`, as a copy of the labels or a final score does.
    """
    if len({(type(key), getattr(key, "tzinfo", None) is None) for key in keys}) > 1:
        raise InputError("it mixes kinds of dates or numbers")
    if keys and isinstance(keys[0], Fraction):
        # Integers compare many times faster than fractions.
        comparable = [
            k.numerator if isinstance(k, Fraction) and k.is_integer() else k for k in keys
        ]
        ordered = sorted(indices, key=comparable.__getitem__)
        _reject_label_proxy(ordered, keys, labels)
        return ordered
    return sorted(indices, key=keys.__getitem__)


@contextmanager
def locate_sort_errors(source: str, column: str) -> Iterator[None]:
    """Prefix the file and the sort column to any `InputError` from the `with` block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"cannot sort {source} by column {quote_value(column)}: {error}") from None


def _convert_to_iso(text: str) -> str:
    if match := _YEAR_FIRST.fullmatch(text):
        year, _, month, day, hour, time_suffix = match.groups()
        date = f"{year}-{month:0>2}-{day or 1:0>2}"
        return f"{date}T{hour:0>2}{time_suffix}" if hour else date
    if match := _MONTH_FIRST.fullmatch(text):
        return f"{match[2]}-{match[1]:0>2}-01"
    if match := _QUARTER.fullmatch(text):
        return f"{match[1]}-{3 * int(match[2]) - 2:02}-01"
    return text


def _reject_label_proxy(
    ordered: Sequence[int], keys: Sequence[SortKey], labels: Sequence[int]
) -> None:
    if _count_runs([labels[index] for index in ordered]) != 2:
        return
    # A key with many values that leaves the labels as they were is a time, and the labels drift.
    if _count_runs(labels) == 2 and len(set(keys)) != 2:
        return
    rarer_count = min(labels.count(0), labels.count(1))
    is_copy = len(set(zip(keys, labels, strict=True))) == len(set(keys)) == 2
    # comb increases up to half the length, so capping its argument only saves time.
    ordering_count = comb(len(labels), min(rarer_count, 20))
    if (is_copy and len(labels) > 3) or ordering_count >= _MIN_ORDERING_COUNT:
        raise InputError(
            "it determines the label, and rows that are ordered by their labels give evidence "
            "against true probabilities; sort by a time"
        )


def _count_runs(labels: Sequence[int]) -> int:
    return sum(1 for _ in groupby(labels))

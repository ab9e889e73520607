"""The last rows of an input that have no label yet. They get a forecast, and are not rounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from k29.arithmetic.exact import Point
from k29.files.arrays import ArrayLike, convert_column, is_null
from k29.files.cells import is_missing
from k29.games.targets import Target


@dataclass(frozen=True)
class UnlabelledRows:
    """The objects of the rows after the last label, in time order, and their line numbers."""

    objects: Sequence[Point] = ()
    lines: Sequence[int] | None = None

    def __len__(self) -> int:
        return len(self.objects)


def is_missing_label(text: str, target: Target) -> bool:
    """Return whether `text` is blank, or a marker such as NA that cannot be the name of a class."""
    if target.space_type.has_numeric_labels:
        return is_missing(text)
    if target.classes is None:
        return not text.strip()
    return is_missing(text) and text.strip() not in target.classes


def remove_missing_suffix(labels: ArrayLike, target: Target) -> tuple[list[Any], int]:
    """Return `labels` without the missing values at their end, and the count of those."""
    values: list[Any] = convert_column(labels, None, "labels")
    end = len(values)
    while end and _is_missing_value(values[end - 1], target):
        end -= 1
    return values[:end], len(values) - end


def _is_missing_value(value: object, target: Target) -> bool:
    return is_missing_label(value, target) if isinstance(value, str) else is_null(value)

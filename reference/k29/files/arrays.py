"""Columns from Python's sequences, NumPy's arrays and pandas' objects, without importing either."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Protocol, SupportsFloat

from k29.arithmetic.exact import exact, parse_number, quote_value
from k29.errors import InputError
from k29.files.cells import is_missing
from k29.kernels.points import get_coordinate_names


class SupportsArray(Protocol):
    """A NumPy array, or a pandas Series or DataFrame."""

    def __array__(self) -> object: ...


type Scalar = Fraction | Decimal | SupportsFloat | str
"""A number, or text such as "3/10". A float stands for its exact binary value."""
type ArrayLike = Iterable[Scalar] | SupportsArray
"""One value a round."""
type ObjectsLike = ArrayLike | Iterable[ArrayLike] | Mapping[str, ArrayLike]
"""One column, rows of K values, a DataFrame, or a mapping of names to columns."""
type RangesLike = Mapping[str, ArrayLike]
"""For each object's name, the two values that are mapped to 0 and 1."""


def convert_column[T](
    values: Any, convert: Callable[[Any], T] | None, description: str, item_name: str = "round"
) -> list[T]:
    """Apply any `convert` to each value. An error names `description` and the item's number."""
    values = values.tolist() if hasattr(values, "tolist") else values
    is_unordered = isinstance(values, str | bytes | Mapping | set | frozenset)
    if is_unordered or hasattr(values, "columns") or not isinstance(values, Iterable):
        raise InputError(f"{description} must be a sequence of values, not {quote_value(values)}")
    column: list[T] = []
    try:
        column.extend(values if convert is None else map(convert, values))
    except InputError as error:
        raise InputError(f"{description}, {item_name} {len(column) + 1}: {error}") from None
    return column


def split_object_columns(objects: Any) -> Mapping[str, Any]:
    """Return the named columns of an `ObjectsLike`. Unnamed columns are x1, x2, …."""
    if objects is None:
        return {}
    if hasattr(objects, "columns") or isinstance(objects, Mapping):
        names = list(getattr(objects, "columns", objects))
        if len(set(map(str, names))) < len(names):
            raise InputError("two object columns have the same name")
        return {str(name): objects[name] for name in names}
    rows: list[Any] = convert_column(objects, None, "objects")
    shape: Sequence[int] = getattr(objects, "shape", ())
    if not rows and len(shape) == 2:
        return dict.fromkeys(get_coordinate_names(shape[1], forecast=False), ())
    if not rows or not _is_sequence(rows[0]):
        return {get_column_name(objects) or "x1": objects if shape else rows}
    dimension = len(rows[0])
    for round_number, row in enumerate(rows, 1):
        if not _is_sequence(row) or len(row) != dimension:
            raise InputError(
                f"objects, round {round_number}: {quote_value(row)} does not have "
                f"{dimension} numbers"
            )
    columns = zip(*rows, strict=True)
    return dict(zip(get_coordinate_names(dimension, forecast=False), columns, strict=True))


def get_column_name(column: object) -> str | None:
    """Return the name of a pandas Series, or None."""
    name = getattr(column, "name", None)
    return name if isinstance(name, str) else None


def convert_object_column(column: Any, name: str) -> tuple[list[Fraction], list[str] | None]:
    """Return a column's exact values and None, or its category codes and the categories' names.

    A column is categorical if its pandas dtype is, or if it holds text of which none is a number.
    """
    description = f"object {quote_value(name)}"
    values: list[Any] = convert_column(column, None, description)
    if set(map(type, values)) == {Fraction} and not hasattr(column, "dtype"):
        return values, None
    declared = getattr(getattr(column, "dtype", None), "categories", None)
    if declared is None and not _is_text_column(values):
        return convert_column(values, exact, description), None
    names = convert_column(values, _get_category_name, description)
    used = dict.fromkeys(names)
    if declared is not None:
        declared_names = map(normalize_category, map(str, declared))
        used = dict.fromkeys([*(name for name in declared_names if name in used), *used])
    return encode_categories(names, used), list(used)


def normalize_category(name: str) -> str:
    """Strip `name` and compose its characters (NFC), so that equal text is one category."""
    return unicodedata.normalize("NFC", name.strip())


def encode_categories(names: Iterable[str], categories: Iterable[str]) -> list[Fraction]:
    """Replace each name by its index in `categories`."""
    codes = {name: Fraction(code) for code, name in enumerate(categories)}
    return [codes[name] for name in names]


def find_shared_index(columns: Iterable[object]) -> Sequence[Hashable] | None:
    """Return the first pandas index among `columns`.

    Rows are paired by position, so another index with the same keys in another order is an error.
    """
    indexes: list[Any] = [getattr(column, "index", None) for column in columns]
    indexes = [index for index in indexes if hasattr(index, "equals")]
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and set(index) == set(indexes[0]):
            raise InputError(
                "the columns have the same pandas index in different orders; "
                "align them, since rows are paired by position"
            )
    return indexes[0] if indexes else None


def _is_sequence(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def _is_text_column(values: Sequence[object]) -> bool:
    has_text = False
    for value in values:
        if isinstance(value, str) and not is_missing(value):
            has_text = True
        elif not isinstance(value, str) and not is_null(value):
            return False
    return has_text and not any(_is_number(text) for text in set(values) if isinstance(text, str))


def _is_number(text: str) -> bool:
    try:
        parse_number(text)
    except InputError:
        return False
    return True


def is_null(value: object) -> bool:
    """Return whether `value` is None, NaN, or pandas' NA or NaT."""
    return not isinstance(value, str | Fraction) and str(value) in ("None", "nan", "<NA>", "NaT")


def _get_category_name(value: object) -> str:
    if is_null(value) or not (name := normalize_category(str(value))):
        raise InputError("the value is missing")
    return name

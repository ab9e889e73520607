"""The construction of a `Data` from Python's, NumPy's or pandas' columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, TypeGuard, Unpack, cast

from k29.arithmetic.exact import exact, is_in_unit_interval, quote_value
from k29.arithmetic.packed import PackedList, pack_column
from k29.errors import InputError
from k29.files.arrays import (
    ArrayLike,
    ObjectsLike,
    convert_column,
    convert_object_column,
    find_shared_index,
    get_column_name,
    split_object_columns,
)
from k29.files.data import Data
from k29.files.labels import order_classes_by_columns, rescale_labels, scale_labels
from k29.files.unlabelled import UnlabelledRows, remove_missing_suffix
from k29.games.moves import as_probability
from k29.games.rounds import Forecast
from k29.games.targets import Target, TargetOptions, create_target


def as_data(
    labels: Data | ArrayLike,
    objects: ObjectsLike | None = None,
    forecasts: ArrayLike | None = None,
    decisions: ArrayLike | None = None,
    *,
    allow_unlabelled: bool = False,
    target: Target | str | None = None,
    **target_options: Unpack[TargetOptions],
) -> Data:
    """Convert columns of any usual type to a validated `Data`.

    Parameters
    ----------
    labels : array_like or Data
        Binary labels are 0/1, −1/+1 or truth values. A `Data` is validated, and has its own
        objects, forecasts and decisions.
    objects : array_like, DataFrame or mapping, optional
        One column, rows of K values, or named columns. Text and categorical columns become
        categories.
    forecasts, decisions : array_like, optional
        Numbers in [0, 1]. For other targets, numbers in the labels' units, or rows of numbers.
    allow_unlabelled : bool
        Put the rows after the last label, whose labels are None or NaN, in `Data.unlabelled`.
    target, level, label_range, classes, randomized, history, seed
        What is forecast, as for `create_target`. They override the target of a `Data`.

    Returns
    -------
    Data

    Examples
    --------
    >>> as_data([1, -1], ["1/4", 0.5]).labels
    [1, 0]
    """
    if isinstance(labels, Data):
        if not (objects is None and forecasts is None and decisions is None):
            raise InputError("a Data has its own objects, forecasts and decisions; give no others")
        if not isinstance(labels.columns, Mapping):
            raise InputError(
                f"columns must map names to columns, not {quote_value(labels.columns)}"
            )
        target = create_target(target, default=labels.target, **target_options)
        scaled, target = rescale_labels(labels.labels, labels.target, target)
        data = replace(labels, labels=scaled, target=target)
        return _convert_data(data, labels.columns, labels.forecasts, labels.decisions)
    columns = split_object_columns(objects)
    index = find_shared_index([labels, *columns.values(), forecasts, decisions])
    label, forecast_column = get_column_name(labels) or "y", get_column_name(forecasts)
    target, unlabelled_count = create_target(target, **target_options), 0
    if allow_unlabelled:
        labels, unlabelled_count = remove_missing_suffix(labels, target)
    if unlabelled_count and not labels:
        raise InputError("labels has only missing values; at least one row needs a label")
    if (class_columns := getattr(forecasts, "columns", None)) is not None:
        target = order_classes_by_columns(target, cast(Iterable[object], labels), class_columns)
    scaled, target = scale_labels(labels, target)
    scaled += [None] * unlabelled_count
    data = Data(scaled, label=label, index=index, forecast_column=forecast_column, target=target)
    data = _convert_data(data, columns, forecasts, decisions)
    return _split_unlabelled(data, len(data) - unlabelled_count) if unlabelled_count else data


def _split_unlabelled(data: Data, round_count: int) -> Data:
    """Move the rows after the first `round_count` to `unlabelled`. `data` has no moves."""
    return replace(
        data,
        labels=data.labels[:round_count],
        columns={name: pack_column(list(v)[:round_count]) for name, v in data.columns.items()},
        index=None if data.index is None else data.index[:round_count],
        unlabelled=UnlabelledRows(tuple(data.objects)[round_count:]),
    )


def _convert_data(
    metadata: Data,
    columns: Mapping[str, ArrayLike],
    forecasts: ArrayLike | Sequence[Forecast] | None,
    decisions: ArrayLike | None,
) -> Data:
    """Return `metadata` with the given columns, as exact values in range and of one length."""
    converted: dict[str, Sequence[Fraction]] = {}
    categories = dict(metadata.categories)
    for name, column in columns.items():
        if _is_packed_column(column):
            converted[name] = column
            continue
        values, category_names = convert_object_column(column, name)
        converted[name] = pack_column(values)
        if category_names is not None:
            categories[name] = category_names
    data = replace(
        metadata,
        columns=converted,
        forecasts=_convert_moves(forecasts, "forecasts", metadata.target),
        decisions=_convert_moves(decisions, "decisions", metadata.target),
        categories=categories,
    )
    others = [("forecasts", data.forecasts), ("decisions", data.decisions), ("lines", data.lines)]
    for description, other in [*others, *(("objects", values) for values in converted.values())]:
        if other is not None and len(other) != len(data):
            raise InputError(f"there are {len(data)} labels but {len(other)} {description}")
    if any(len(x) != len(converted) for x in data.unlabelled.objects):
        raise InputError(f"each unlabelled object must have {len(converted)} coordinates")
    for name, declared_names in metadata.categories.items():
        _validate_codes(name, converted.get(name), len(declared_names))
    return data


def _is_packed_column(values: object) -> TypeGuard[PackedList[Fraction]]:
    """Such a column is kept as it is, since a converted copy would be unpacked."""
    return isinstance(values, PackedList) and set(map(type, values)) == {Fraction}


def _convert_moves(values: Any, description: str, target: Target) -> Sequence[Any] | None:
    if values is None:
        return None
    if _is_packed_column(values) and all(map(is_in_unit_interval, values)):
        return values
    if target.is_binary:
        return pack_column(convert_column(values, as_probability, description))
    rows = values.to_numpy() if hasattr(values, "columns") else values
    return convert_column(rows, _convert_nested_numbers, description)


def _convert_nested_numbers(value: Any) -> object:
    if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
        return tuple(map(_convert_nested_numbers, value))
    return exact(value)


def _validate_codes(name: str, codes: Sequence[Fraction] | None, category_count: int) -> None:
    if codes is None or not all(
        c.is_integer() and 0 <= c.numerator < category_count for c in codes
    ):
        raise InputError(
            f"{quote_value(name)} has {category_count} categories, so it must be an object "
            f"column of the codes 0 to {category_count - 1}"
        )

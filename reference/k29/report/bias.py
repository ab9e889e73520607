"""The mean residual of groups of rounds, from the certified table or from bins of floats."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

import numpy as np

from k29.api.calibration_table import Bias, Calibration
from k29.arithmetic.verdicts import Verdict
from k29.report.columns import Column, convert_to_floats
from k29.report.downsampling import Floats, Indices

_MAX_BIN_COUNT = 10


@dataclass(frozen=True)
class GroupBiases:
    """One entry for each group of rounds, in the kernel's units."""

    positions: Floats
    """The groups' forecasts or objects. For categories, their indices in `Column.categories`."""
    biases: Floats
    weights: Floats
    bounds: Floats | None = None
    """The Theorem's bound on each |bias|, if the groups are rows of the certified table."""
    verdicts: Sequence[Verdict] | None = None
    class_name: str | None = None


def select_table_curves(table: Calibration, column: Column | None) -> list[GroupBiases]:
    """For each class, the neighbourhoods of the forecast, or those of `column`."""
    rows_by_class: dict[str | None, list[Bias]] = defaultdict(list)
    for row in table.rows:
        if column is None:
            is_selected = row.kind == "p"
        else:
            name = f"x{column.index + 1}"
            is_selected = row.centre.keys() == {name}
            if is_selected and column.categories:
                is_selected = row.centre[name] in column.categories
        if is_selected:
            rows_by_class[row.class_name].append(row)
    return [_convert_rows(rows, column) for rows in rows_by_class.values()]


def _convert_rows(rows: Sequence[Bias], column: Column | None) -> GroupBiases:
    """Position the rows at their mean forecasts, or at their centres in `column`."""
    if column is None:
        positions = convert_to_floats([row.forecast for row in rows])
    else:
        positions = _get_positions([row.centre[f"x{column.index + 1}"] for row in rows], column)
    return GroupBiases(
        positions,
        convert_to_floats([row.bias for row in rows]),
        convert_to_floats([row.weight for row in rows]),
        convert_to_floats([row.bound for row in rows]),
        [row.verdict for row in rows],
        rows[0].class_name,
    )


def group_by_forecast(forecasts: Floats, residuals: Floats, class_name: str | None) -> GroupBiases:
    return _average_groups(_assign_bins(forecasts), forecasts, residuals, class_name)


def group_by_object(
    objects: Sequence[Fraction], column: Column, residuals: Floats, class_name: str | None
) -> GroupBiases:
    positions = _get_positions(objects, column)
    groups = positions.astype(np.intp) if column.categories else _assign_bins(positions)
    return _average_groups(groups, positions, residuals, class_name)


def _get_positions(objects: Sequence[Fraction], column: Column) -> Floats:
    if not column.categories:
        return convert_to_floats(objects)
    indices = {value: index for index, value in enumerate(column.categories)}
    return np.array([indices[value] for value in objects], dtype=np.float64)


def _assign_bins(values: Floats) -> Indices:
    """Return each value's bin. Bins have about equal counts, and equal values share a bin."""
    values = values.round(3)  # Values that a figure cannot separate count as equal.
    bin_count = min(max(isqrt(len(values)) // 2, 1), _MAX_BIN_COUNT)
    upper_edges = np.quantile(values, np.arange(1, bin_count) / bin_count, method="lower")
    return np.searchsorted(upper_edges, values)


def _average_groups(
    groups: Indices, positions: Floats, residuals: Floats, class_name: str | None
) -> GroupBiases:
    _, indices, counts = np.unique(groups, return_inverse=True, return_counts=True)
    mean_positions, biases = (np.bincount(indices, v) / counts for v in (positions, residuals))
    return GroupBiases(mean_positions, biases, counts.astype(np.float64), class_name=class_name)

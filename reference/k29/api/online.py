"""What `forecast`, `decide` and `aggregate` add to a game: the unlabelled rows and the table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import Any

from k29.arithmetic.decimals import brief, format_decimal, format_exact
from k29.arithmetic.exact import quote_value
from k29.errors import DataError, IllegalMove, InputError
from k29.files.data import Data, normalize_name
from k29.files.output_table import SourceTable, write_table
from k29.files.streams import PathLike
from k29.files.writing import open_atomic, refuse_overwriting, require_distinct_outputs
from k29.formatting import format_count
from k29.games.rounds import Decision
from k29.verification.outcome import Outcome

_MAX_LISTED_ROWS = 5


def add_unlabelled_moves(outcome: Outcome, data: Data, previews: Iterable[Any]) -> Outcome:
    """Return `outcome` with `previews`: a forecast or a `Decision` for each unlabelled row."""
    if not data.unlabelled:
        return outcome
    moves: list[Any] = []
    try:
        moves.extend(previews)
    except IllegalMove as error:
        raise InputError(f"{data.get_location(len(data) + len(moves) + 1)}: {error}") from None
    forecasts = [move.p if isinstance(move, Decision) else move for move in moves]
    decisions = [move.gamma for move in moves if isinstance(move, Decision)]
    details = {"unlabelled_forecasts": forecasts, "unlabelled_decisions": decisions}
    encoded = {key: list(map(_encode_move, values)) for key, values in details.items() if values}
    summary = _describe_moves(data, "decision" if decisions else "forecast", decisions or forecasts)
    return replace(
        outcome,
        unlabelled_forecasts=forecasts,
        unlabelled_decisions=decisions,
        details={**outcome.details, **encoded},
        notes=[*outcome.notes, "", *summary],
    )


@contextmanager
def open_output(
    path: PathLike | None,
    data: Data,
    column: str,
    *,
    trace: PathLike | None,
    has_decisions: bool = False,
) -> Iterator[Callable[[Outcome], None]]:
    """Yield a function that writes the table of an outcome to `path`, unless that is None.

    A path or a `column` that cannot be used is refused on entry, before the game is played.
    """
    if path is None:
        yield lambda outcome: None
        return
    refuse_overwriting(data.source, path)
    if trace is not None:
        require_distinct_outputs(trace, path)
    source = data.source_table or _create_source_table(data)
    added_names = _get_added_names(data, source, column, has_decisions=has_decisions)
    with open_atomic(path) as file:
        yield lambda outcome: write_table(file, source, added_names, _index_moves(outcome, data))


def _encode_move(move: Fraction | tuple[Fraction, ...]) -> str | list[str]:
    return list(map(format_exact, move)) if isinstance(move, tuple) else format_exact(move)


def _describe_moves(data: Data, move_name: str, moves: Sequence[Any]) -> list[str]:
    lines = [f"{format_count(len(moves), 'unlabelled row')}, not part of the game:"]
    for row_number, move in enumerate(moves[:_MAX_LISTED_ROWS], len(data) + 1):
        if isinstance(move, tuple):
            pairs = zip(data.target.classes or (), move, strict=True)
            text = ", ".join(f"{quote_value(name)} {brief(p)}" for name, p in pairs)
        else:
            text = brief(move)
        lines.append(f"  {data.get_location(row_number)}: {move_name} {text}")
    if len(moves) > _MAX_LISTED_ROWS:
        lines.append(f"  and {len(moves) - _MAX_LISTED_ROWS:,} more; --output writes them all")
    return lines


def _get_added_names(
    data: Data, source: SourceTable, column: str, *, has_decisions: bool
) -> list[str]:
    if not column.strip():
        raise InputError("output_column must not be empty")
    names = [column + name.removeprefix("p") for name in data.target.space.coordinate_names]
    if has_decisions:
        names.append("gamma" if column == "p" else f"{column}_gamma")
    existing_names = set(map(normalize_name, source.names))
    for name in names:
        if normalize_name(name) in existing_names:
            raise DataError(
                f"{data.source or 'the input'} already has a column {quote_value(name)}, "
                f"so output_column cannot be {quote_value(column)}",
                "output_column",
            )
    return names


def _list_line_numbers(data: Data) -> Sequence[int]:
    """The key of each round's row in the source table, and then of each unlabelled row."""
    if data.source_table is None or data.lines is None:
        return range(len(data) + len(data.unlabelled))
    return [*data.lines, *(data.unlabelled.lines or ())]


def _index_moves(outcome: Outcome, data: Data) -> dict[int, tuple[Fraction, ...]]:
    forecasts = [*outcome.forecasts, *outcome.unlabelled_forecasts]
    rows = [p if isinstance(p, tuple) else (p,) for p in forecasts]
    if decisions := [*outcome.decisions, *outcome.unlabelled_decisions]:
        rows = [(*row, gamma) for row, gamma in zip(rows, decisions, strict=True)]
    return dict(zip(_list_line_numbers(data), rows, strict=True))


def _create_source_table(data: Data) -> SourceTable:
    """Return the objects and labels of `data` as text, in the user's units and in time order."""

    def format_coordinate(name: str, value: Fraction) -> str:
        if name in data.categories:
            return data.categories[name][int(value)]
        lower, upper = data.ranges.get(name, (0, 1))
        return format_decimal(lower + value * (upper - lower))

    labels = map(data.target.space.unscale_label, data.labels)
    cells = [format_decimal(y) if isinstance(y, Fraction) else str(y) for y in labels]
    cells += [""] * len(data.unlabelled)
    table = SourceTable([*data.columns, data.label])
    for index, x in enumerate([*data.objects, *data.unlabelled.objects]):
        table.add_row(index, [*map(format_coordinate, data.columns, x, strict=True), cells[index]])
    return table

"""Reality's moves for one game of a duel, in memory and as a CSV file."""

import csv
import os
from collections.abc import Iterable, Sequence
from copy import copy
from fractions import Fraction
from itertools import count, zip_longest
from pathlib import Path
from typing import Any, TextIO

from k29.arithmetic.decimals import format_exact, format_exact_decimal
from k29.arithmetic.exact import ZERO, Point, exact
from k29.errors import InputError
from k29.files.arrays import ArrayLike, ObjectsLike, convert_column
from k29.files.conversion import as_data
from k29.files.data import Data
from k29.files.labels import has_binary_labels, scale_labels
from k29.files.reading import read_data
from k29.files.streams import PathLike
from k29.files.writing import is_descriptor_path, open_atomic
from k29.games.kernel_game import KernelGame
from k29.games.moves import LABEL_WORDS
from k29.games.rounds import Label, Round
from k29.games.targets import Target
from k29.kernels.points import get_coordinate_names
from k29.oracle.move_parsing import decode_label, encode_label, encode_move
from k29.search.adversaries import Adversary


class Game:
    """Reality's objects and labels, which `duel` takes as `replay`.

    Parameters
    ----------
    labels : array_like or Data
        0 or 1; numbers, for a mean or a quantile; or the indices of classes, from 0.
    objects : array_like, DataFrame or mapping, optional
        One column, or rows of K numbers.
    name : str
        The name by which a failure refers to the game.

    Examples
    --------
    >>> Game([1, 0], [0.25, 0.5])
    Game([1, 0], [[0.25], [0.5]])
    """

    def __init__(
        self, labels: Data | ArrayLike, objects: ObjectsLike | None = None, name: str = ""
    ) -> None:
        self.labels: list[Label]
        """As a candidate reads them: in the labels' units, or as the indices of classes."""
        if isinstance(labels, Data):
            data = as_data(labels, objects)
            self.labels = [encode_label(data.target, y) for y in data.labels]
        else:
            self.labels = convert_column(labels, _parse_label, "labels")
            data = as_data([0] * len(self.labels), objects)
        self.objects, self.name = data.objects, name
        self.adversary: Adversary | None = None
        """An adaptive Reality, whose labels replace `labels`."""

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        labels = list(map(_to_literal, self.labels))
        objects = [
            [float(t) if float(t) == t else format_exact(t) for t in x] for x in self.objects
        ]
        return f"Game({labels}, {objects})" if any(objects) else f"Game({labels})"

    def get_examples(self) -> list[tuple[Point, Label]]:
        return list(zip(self.objects, self.labels, strict=True))

    def replace_examples(self, examples: Sequence[tuple[Point, Label]]) -> Game:
        """Return a game of the same name, with these objects and labels and no adversary."""
        game = copy(self)
        game.objects, game.labels = [x for x, _ in examples], [y for _, y in examples]
        game.adversary = None
        return game

    def fix_labels(self, target: Target, rounds: Sequence[Round[object, Label]]) -> Game:
        """Return this game with the labels that its adversary chose in `rounds`."""
        if self.adversary is None:
            return self
        played = [(x, encode_label(target, y)) for x, _, y in rounds]
        return self.replace_examples(played + self.get_examples()[len(rounds) :])


def _parse_label(value: object) -> Label:
    number = exact(
        LABEL_WORDS.get(value.strip().lower(), value) if isinstance(value, str) else value
    )
    return number.numerator if number.is_integer() else number


def _to_literal(label: Label) -> float | str:
    if label.is_integer():
        return int(label)
    return float(label) if float(label) == label else format_exact(Fraction(label))


def load_games(replay: Game | Sequence[Game] | PathLike, definition: KernelGame) -> list[Game]:
    """Return the games of `duel`'s `replay`, validated for the game that `definition` describes."""
    if isinstance(replay, str | os.PathLike):
        return [_read_game(replay, definition)]
    games: list[Any] = list(replay) if isinstance(replay, Sequence) else [replay]
    if not games or not all(isinstance(game, Game) and len(game) for game in games):
        raise InputError("replay must be a file, a Game or a list of them, with at least one round")
    return [_validate_game(game, definition) for game in games]


def _validate_game(game: Game, definition: KernelGame) -> Game:
    target, labels = definition.target, game.labels
    if (dimension := len(game.objects[0])) != definition.dimension:
        raise InputError(
            f"the game's objects have {dimension} coordinates: give dimension={dimension}"
        )
    if has_binary_labels(target):
        labels, _ = scale_labels(labels, target)
    convert_column(labels, lambda label: decode_label(target, label), "labels")
    return game.replace_examples(list(zip(game.objects, labels, strict=True)))


def _read_game(path: PathLike, definition: KernelGame) -> Game:
    names = get_coordinate_names(definition.dimension, forecast=False)
    try:
        data = read_data(path, "y", names, target=definition.target)
    except InputError as error:
        raise InputError(
            f"{error}; a game of dimension {definition.dimension} is replayed from UTF-8 text "
            f"with a valid value in every cell of the columns {', '.join([*names, 'y'])}"
        ) from None
    if not data.labels:
        raise InputError(f"{data.source} has no rounds to replay")
    data.require_domain(definition.kernel, forecast=definition.loss is None)
    return Game(data, name=os.fspath(path))


def build_table(
    game: Game, rounds: Sequence[Round[object, Label]], definition: KernelGame
) -> list[list[str]]:
    """Return a header and one row a round, in exact decimals. A row after `rounds` has no move."""
    moves = [encode_move(definition, round.move) for round in rounds[: len(game)]]
    move_names = list(max(moves, key=len, default=["p", *["gamma"] * bool(definition.loss)]))
    table = [[*get_coordinate_names(definition.dimension, forecast=False), *move_names, "y"]]
    classes = definition.target.classes
    for (x, label), move in zip_longest(game.get_examples(), moves):
        # A distribution with fewer points is padded with points of probability 0.
        cells = [
            format_exact_decimal(move.get(name, move.get("p", ZERO) * name.startswith("q")))
            if move
            else ""
            for name in move_names
        ]
        y = format_exact_decimal(Fraction(label)) if classes is None else classes[int(label)]
        table.append([*map(format_exact_decimal, x), *cells, y])
    return table


def save_table(path: PathLike, table: Iterable[Sequence[str]]) -> Path:
    """Write `table` to a new file, and return its path. If `path` exists, a number is appended."""
    if is_descriptor_path(path):
        with open_atomic(path) as stream:
            csv.writer(stream, lineterminator="\n").writerows(table)
        return Path(path)
    with _create_unique_file(Path(path)) as file:
        csv.writer(file, lineterminator="\n").writerows(table)
        return Path(file.name)


def _create_unique_file(path: Path) -> TextIO:
    target, numbers = path, count(2)
    while True:
        try:
            return target.open("x", encoding="utf-8", newline="")
        except FileExistsError:
            target = path.with_stem(f"{path.stem}-{next(numbers)}")

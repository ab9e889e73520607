"""The record of one round, in any protocol and any label space."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, overload

from k29.arithmetic.exact import Point

type Forecast = Fraction | tuple[Fraction, ...]
"""A probability, a mean or a quantile; or one probability for each class."""
type Label = int | Fraction
"""0 or 1, the index of a class, or a real label."""


class Round[F, Y](NamedTuple):
    """The object, everything that was announced after it, and the label.

    `move` is a forecast, or a named tuple whose fields are the keys of a trace's line.
    """

    x: Point
    move: F
    y: Y


class Decision(NamedTuple):
    """A decision γ, with the forecast p for which it is claimed to be optimal.

    Examples
    --------
    >>> import k29
    >>> k29.DefensivePredictor("square").predict(0)
    Decision(gamma=Fraction(1, 2), p=Fraction(1, 2))
    """

    gamma: Fraction
    p: Fraction


class BareDecision(NamedTuple):
    """A decision γ that comes without a forecast."""

    gamma: Fraction


class Bet(NamedTuple):
    """A forecast, and Sceptic's stake against it."""

    p: Fraction
    stake: Fraction


class Move(NamedTuple):
    """A round as a table row, which is how users read it. Fields that a game lacks are None.

    Values are as the kernel saw them. For the target mean or quantile, p and y are `Fraction`s in
    [0, 1]. For classes, p is a tuple and y an index. In a randomized game, p is the draw.

    Examples
    --------
    >>> import k29
    >>> k29.forecast([1]).moves[0]
    Move(x=(), p=Fraction(1, 2), y=1, gamma=None, stake=None)
    """

    x: Point
    p: Forecast | None
    y: Label
    gamma: Fraction | None = None
    stake: Fraction | None = None


def get_move_fields(move: object) -> dict[str, Any]:
    """The parts of a round's move, by their keys in a trace."""
    as_dict: Callable[[], dict[str, Any]] | None = getattr(move, "_asdict", None)
    return {"p": move} if as_dict is None else as_dict()


def as_move(round: Round[Any, Any]) -> Move:
    if type(round.move) is Fraction:
        return Move(round.x, round.move, round.y)
    fields = get_move_fields(round.move)
    return Move(round.x, fields.get("p"), round.y, fields.get("gamma"), fields.get("stake"))


def as_round(move: Move) -> Round[Any, Any]:
    x, p, y, gamma, stake = move
    if gamma is not None:
        return Round(x, Decision(gamma, p) if isinstance(p, Fraction) else BareDecision(gamma), y)
    return Round(x, Bet(p, stake) if isinstance(p, Fraction) and stake is not None else p, y)


class MoveView(Sequence[Move]):
    """Rounds as `Move`s, converted on access so that a long game is stored once."""

    def __init__(self, rounds: Sequence[Round[Any, Any]]) -> None:
        self._rounds = rounds

    def __len__(self) -> int:
        return len(self._rounds)

    @overload
    def __getitem__(self, index: int) -> Move: ...

    @overload
    def __getitem__(self, index: slice) -> list[Move]: ...

    def __getitem__(self, index: int | slice) -> Move | list[Move]:
        if isinstance(index, slice):
            return list(map(as_move, self._rounds[index]))
        return as_move(self._rounds[index])

    def __iter__(self) -> Iterator[Move]:
        return map(as_move, self._rounds)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

"""Validation of moves: each function returns the exact value, or raises with the cause."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count
from typing import Any

from k29.arithmetic.enclosure import Enclosure, Real
from k29.arithmetic.exact import Point, exact, is_in_unit_interval, quote_value
from k29.errors import IllegalMove, InputError
from k29.games.roles import Reality
from k29.kernels.points import as_point

LABEL_WORDS = {"true": 1, "yes": 1, "false": 0, "no": 0}


def as_label(value: object) -> int:
    if type(value) is int and 0 <= value <= 1:
        return value
    if isinstance(value, str) and (word := value.strip().lower()) in LABEL_WORDS:
        return LABEL_WORDS[word]
    try:
        if (number := exact(value)) in (0, 1):
            return number.numerator
    except InputError:
        if isinstance(value, str) and not value.strip():
            raise
    raise InputError(f"{quote_value(value)} is not a label; use 0/1, true/false or yes/no")


def as_probability(value: object) -> Fraction:
    if not is_in_unit_interval(number := exact(value)):
        raise InputError(f"{quote_value(number)} is outside [0, 1]")
    return number


def as_stake(value: object) -> Real:
    """A stake that shares nothing with the given one, which its sender may yet change."""
    return Enclosure(value.ends, value.precision) if isinstance(value, Enclosure) else exact(value)


def validate_move[T](convert: Callable[[Any], T], value: object, player: str, n: int) -> T:
    """`convert(value)`, whose `InputError` becomes an `IllegalMove` of `player` in round n."""
    try:
        return convert(value)
    except InputError as error:
        raise IllegalMove(player, n, str(error)) from None


def validate_forecast(value: object, n: int) -> Fraction:
    return validate_move(as_probability, value, "Forecaster", n)


def validate_stake(value: object, n: int) -> Real:
    return validate_move(as_stake, value, "Sceptic", n)


def validate_label(value: object, n: int) -> int:
    return validate_move(as_label, value, "Reality", n)


def iterate_objects(reality: Reality) -> Iterator[tuple[int, Point]]:
    """FOR n = 1, 2, …: Reality announces xₙ."""
    dimension = None
    for n in count(1):
        if (announced := reality.announce_object()) is None:
            return
        x = validate_move(as_point, announced, "Reality", n)
        if dimension is None:
            dimension = len(x)
        elif len(x) != dimension:
            raise IllegalMove("Reality", n, f"the object has {len(x)} coordinates, not {dimension}")
        yield n, x

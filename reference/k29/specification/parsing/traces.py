"""The reader of traces."""

import reprlib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from flint import fmpq

from k29.specification.arithmetic import ZERO, SpecificationError
from k29.specification.games import GameRules, Round
from k29.specification.losses import Loss
from k29.specification.parsing.fields import (
    Fields,
    locate_errors,
    parse_line,
    parse_number,
    pop_field,
    pop_name_count,
)
from k29.specification.parsing.rules import TARGET_LOSSES, parse_game

ROUNDOFFS = {"float32": fmpq(1, 2**24), "float64": fmpq(1, 2**53)}
_PROVENANCE_KEYS = {"label", "objects", "ranges", "skipped_rows", "sort", "reverse", "categories"}


class Settings(NamedTuple):
    """A trace's header. A move is legal if its gain is at most `tolerance`."""

    game: str
    dimension: int
    move_keys: tuple[str, ...]
    rules: GameRules = GameRules()
    rule: str = "k29"
    tolerance: fmpq = ZERO
    within: fmpq = ZERO
    roundoff: fmpq = ZERO
    weights: tuple[fmpq, ...] = ()


class TraceLine(NamedTuple):
    """A round, with a gamble's stake or the experts' advice, and the recorded values."""

    line_number: int
    round: Round
    stake: fmpq
    advice: tuple[fmpq, ...]
    recorded_values: Fields


class Trace(NamedTuple):
    header: Fields
    settings: Settings
    lines: list[TraceLine]
    totals: Fields
    last_line_number: int


type Progress = Callable[[Sequence[TraceLine]], Iterable[TraceLine]]
"""A wrapper of the rounds, such as a progress bar."""


def parse_trace(text: str) -> Trace:
    """Parse a complete trace, and reject every key and value that the specification does not cover.

    Parameters
    ----------
    text
        The contents of a trace file.

    Returns
    -------
    Trace
        The argument of `check_trace`.

    Examples
    --------
    >>> header = '{"format": "k29-trace", "version": 1, "game": "gamble", "sceptic": "own"}'
    >>> parse_trace(header + '\\n{"rounds": 0}').settings.game
    'gamble'
    """
    all_lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    lines = [(number, line) for number, line in enumerate(all_lines, 1) if line.strip()]
    if len(lines) < 2:
        raise SpecificationError("line 1: a trace must have a header and a line of totals")
    with locate_errors(lines[0][0]):
        header = parse_line(lines[0][1])
        settings = _parse_settings(dict(header))
    with locate_errors(lines[-1][0]):
        totals = parse_line(lines[-1][1])
        if "rounds" not in totals:
            raise SpecificationError("the trace is incomplete: it has no line of totals")
        pop_field(totals, "rounds", int, [len(lines) - 2])
    rounds = []
    for n, (line_number, line) in enumerate(lines[1:-1], 1):
        with locate_errors(line_number):
            rounds.append(_parse_round(parse_line(line), n, line_number, settings))
    return Trace(header, settings, rounds, totals, lines[-1][0])


def _pop_non_negative(fields: Fields, key: str) -> fmpq:
    if (value := parse_number(pop_field(fields, key, str))) < 0:
        raise SpecificationError(f"{key} must not be negative")
    return value


def _parse_settings(header: Fields) -> Settings:
    pop_field(header, "format", str, ["k29-trace"])
    version = pop_field(header, "version", int, [1, 2])
    game = pop_field(header, "game", str, ["forecast", "decide", "audit", "gamble", "aggregate"])
    has_kernel = game not in ("gamble", "aggregate")
    if version == 2:
        target = pop_field(header, "target", str, TARGET_LOSSES if has_kernel else ["probability"])
        header |= {"target": target} if has_kernel else {}
    elif keys := header.keys() & {"target", "randomized"}:
        raise SpecificationError(f"the specification has no setting {min(keys)!r} in version 1")
    if game == "gamble":
        pop_field(header, "sceptic", str)
        if version == 2 and "forecast_column" in header:
            pop_field(header, "forecast_column", str)
        dimension = pop_field(header, "dimension", int, range(101), default=0)
        settings = Settings(game, dimension, ("p", "stake"))
    elif game == "aggregate":
        settings = _parse_aggregate_settings(header)
    else:
        settings = _parse_kernel_settings(header, game)
    if unknown := header.keys() - _PROVENANCE_KEYS:
        key = reprlib.repr(min(unknown))
        raise SpecificationError(f"the specification has no setting {key} for the game {game}")
    return settings


def _parse_aggregate_settings(header: Fields) -> Settings:
    rules = GameRules(loss=Loss(pop_field(header, "loss", str, ["square", "log"])))
    expert_count = pop_name_count(header, "experts")
    weights = tuple(map(parse_number, pop_field(header, "weights", list)))
    if len(weights) != expert_count or min(weights) <= 0 or sum(weights, ZERO) > 1:
        raise SpecificationError("weights must be one for each expert, positive, of sum at most 1")
    if "tolerance" not in header:
        tolerance = fmpq(1, 2 ** pop_field(header, "bits", int, range(32, 4097)))
    elif (tolerance := _pop_non_negative(header, "tolerance")) > 1:
        raise SpecificationError("tolerance must be at most 1")
    return Settings("aggregate", 0, ("p",), rules, tolerance=tolerance, weights=weights)


def _parse_kernel_settings(header: Fields, game: str) -> Settings:
    has_loss = game == "decide" or (game == "audit" and "loss" in header)
    dimension = pop_field(header, "dimension", int, range(1 if has_loss else 0, 101))
    rule_names = ["k29", *([] if has_loss else ["original"]), *(["any"] if game == "audit" else [])]
    rule = "k29" if game == "decide" else pop_field(header, "rule", str, rule_names)
    rules = parse_game(header, dimension, rule)
    if has_loss != (rules.loss is not None):
        expected = "requires a" if has_loss else "has no"
        raise SpecificationError(f"the game {game} {expected} loss for the target {rules.target}")
    if rule == "any" and rules.history == "sampled":
        raise SpecificationError("the rule any has no check under the sampled history")
    allows_discontinuity = rules.history is not None and rules.target != "quantile"
    if not allows_discontinuity and any(
        name[0] == "p" for name in rules.kernel.discontinuous_names
    ):
        raise SpecificationError("the kernel must be continuous in the forecast p")
    settings = Settings(game, dimension, ("p", "gamma") if has_loss else ("p",), rules, rule)
    if game != "audit":
        bits = pop_field(header, "bits", int, range(32, 4097))
        return settings._replace(tolerance=fmpq(1, 2**bits))
    given = ["p and gamma", "gamma"] if rule == "any" else ["p and gamma"]
    if has_loss and pop_field(header, "given", str, given) == "gamma":
        return settings._replace(move_keys=("gamma",))
    if rule == "any":
        return settings
    if "within" in header and not rules.has_scalar_moves:
        raise SpecificationError("within is not defined for classes or randomized forecasts")
    precision = pop_field(header, "precision", str, ROUNDOFFS) if "precision" in header else ""
    return settings._replace(
        tolerance=_pop_non_negative(header, "tolerance"),
        within=_pop_non_negative(header, "within") if "within" in header else ZERO,
        roundoff=ROUNDOFFS.get(precision, ZERO),
    )


def _parse_round(fields: Fields, n: int, line_number: int, settings: Settings) -> TraceLine:
    rules, keys = settings.rules, settings.move_keys
    pop_field(fields, "n", int, [n])
    x = tuple(map(parse_number, pop_field(fields, "x", list)))
    if len(x) != settings.dimension:
        raise SpecificationError(f"x must have {settings.dimension} coordinates; got {len(x)}")
    for j, t in enumerate(x, 1):
        if f"x{j}" in rules.kernel.bounded_names and not 0 <= t <= 1:
            raise SpecificationError(f"x{j} must be in [0, 1]; got {reprlib.repr(t)}")
    if rules.class_count:
        p = _parse_unit_numbers(fields.pop("p", None), "p", rules.class_count)
        if sum(p, ZERO) != 1:
            raise SpecificationError("p is not on the simplex: it must sum to exactly 1")
    else:
        p = (_parse_unit_number(fields.pop("p", None), "p"),) if "p" in keys else ()
    if rules.target in ("probability", "classes"):
        y = fmpq(pop_field(fields, "y", int, list(range(rules.class_count or 2))))
    elif (y := _parse_unit_number(fields.pop("y", None), "y")) == 0 and rules.target == "quantile":
        raise SpecificationError("y must be in (0, 1] for the target quantile; got 0")
    gamma = _parse_unit_number(fields.pop("gamma", None), "gamma") if "gamma" in keys else None
    distribution = _pop_distribution(fields, p[0]) if rules.history else []
    stake = parse_number(fields.pop("stake", None)) if "stake" in keys else ZERO
    values = fields.pop("advice", None) if settings.weights else []
    advice = _parse_unit_numbers(values, "advice", len(settings.weights))
    return TraceLine(line_number, Round(x, y, p, gamma, distribution), stake, advice, fields)


def _parse_unit_number(text: object, name: str) -> fmpq:
    if not 0 <= (value := parse_number(text)) <= 1:
        raise SpecificationError(f"{name} must be in [0, 1]; got {reprlib.repr(value)}")
    return value


def _parse_unit_numbers(values: object, name: str, length: int) -> tuple[fmpq, ...]:
    if not isinstance(values, list) or len(values) != length:
        raise SpecificationError(f"{name} must be {length} numbers in [0, 1]")
    return tuple(_parse_unit_number(text, name) for text in values)


def _pop_distribution(fields: Fields, draw: fmpq) -> list[tuple[fmpq, fmpq]]:
    probabilities: dict[fmpq, fmpq] = {}
    for pair in pop_field(fields, "distribution", list):
        p, probability = _parse_unit_numbers(pair, "each pair of distribution", 2)
        if probability > 0:
            probabilities[p] = probabilities.get(p, ZERO) + probability
    if sum(probabilities.values(), ZERO) != 1 or len(probabilities) > 1000:
        raise SpecificationError("distribution must have at most 1000 probabilities, of sum 1")
    if draw not in probabilities:
        raise SpecificationError("the draw p has probability 0 in its distribution")
    return list(probabilities.items())

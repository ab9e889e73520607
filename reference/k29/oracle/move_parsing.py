"""A candidate's move as a list of numbers, which is its form in a file, a line and an array.

    forecast    p                       decision      p γ
    classes     p1 … pm                 randomized    p q1 w1 … qk wk, or p alone if it is certain

Floats cannot hold every valid move, so a number may be adjusted by a bounded amount. The verdicts
are about the adjusted moves, and the outcome reports the adjustments.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, product
from typing import Any

from k29.arithmetic.decimals import brief, format_exact, quote_number
from k29.arithmetic.enclosure import approximate, get_lower, get_midpoint
from k29.arithmetic.exact import HALF, ONE, ZERO, Point, exact, is_in_unit_interval
from k29.errors import InputError
from k29.formatting import format_count
from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.randomized import RandomizedForecast, create_randomized_forecast
from k29.games.round_values import evaluate_gain
from k29.games.rounds import Decision, Round
from k29.games.targets import Target
from k29.oracle.audit_config import AuditConfig
from k29.verification.outcome import Outcome
from k29.verification.tolerances import DEFAULT_TOLERANCE, UNIT_ROUNDOFFS

_ADJUSTMENT_CAP = Fraction(1, 64)
"""Under half of the largest of 32 probabilities, whatever the tolerance is."""
_ROUNDINGS_PER_SUM = 64
_JUMP_STEPS = {"float32": Fraction(1, 1 << 21)}
_DEFAULT_JUMP_STEP = Fraction(1, 1 << 44)
"""Rounding errors may put a point this close to a discontinuity on either side of it."""
_JUMP_GAIN_RATIO = 1024
"""A step that divides the gain by this much has crossed a jump."""
_EXACT_POINT_DENOMINATOR = 1 << 10
"""A multiple of its inverse is exact in every float format, and so is its product with a number
of bins. No rounding error explains another bin for such a point, so it is never shifted."""


class MoveParser:
    """Converts the moves of one game, in order, from the labels' units to the kernel's."""

    def __init__(self, config: AuditConfig) -> None:
        self._game = game = config.game
        float_format = config.policy.float_format or ""
        rounding = _ROUNDINGS_PER_SUM * UNIT_ROUNDOFFS.get(float_format, ZERO)
        self._limit = min(config.max_adjustment + rounding, _ADJUSTMENT_CAP)
        self._jump_step = min(_JUMP_STEPS.get(float_format, _DEFAULT_JUMP_STEP), self._limit)
        has_jumps = (
            game.target.randomized and config.checks_moves and game.kernel.is_discontinuous_along(0)
        )
        self._history = game.create_history() if has_jumps else None
        self._adjustment = ZERO
        self._adjustments: list[Fraction] = []
        self._values: Sequence[object] = ()
        self._rounds_up = True
        self._raised_forecasts: list[Fraction] = []
        """The latest move's forecasts that were rounded up to the end of the label range."""

    def parse_move(self, x: Point, values: Sequence[object]) -> Any:
        """Return the move that `values` stand for in the round of the object `x`."""
        self._values = values
        return self._parse_values(x, values)

    def add_round(self, round: Round[Any, Any]) -> Round[Any, Any]:
        """Take the latest move with its label, and return the round to judge.

        A correction must not cover a label that the candidate's quantile does not cover, even
        when both are rounded to float64. Such a move is judged as it was given.
        """
        if self._raised_forecasts:
            label = approximate(exact(self._game.target.space.unscale_label(round.y)))
            if label > approximate(min(self._raised_forecasts)):
                move = self._parse_values(round.x, self._values, rounds_up=False)
                round = Round(round.x, move, round.y)
        if self._adjustment:
            self._adjustments.append(self._adjustment)
        if self._history is not None:
            self._history.add_round(round)
        return round

    def _parse_values(self, x: Point, values: Sequence[object], *, rounds_up: bool = True) -> Any:
        game, count = self._game, len(values)
        self._adjustment, self._raised_forecasts, self._rounds_up = ZERO, [], rounds_up
        move: object
        if game.loss is not None:
            _require_count(count == 2, "p and γ", count)
            move = Decision(self._scale_forecast(values[1]), self._scale_forecast(values[0]))
        elif game.target.randomized:
            _require_count(count % 2 == 1, "the draw, then each point with its probability", count)
            move = self._resolve_jumps(x, self._parse_distribution(values))
        elif game.target.classes is not None:
            size = len(game.target.classes)
            _require_count(count == size, f"{size} probabilities, one for each class,", count)
            move = game.target.space.validate_forecast(self._project_probabilities(values, "p"))
        else:
            _require_count(count == 1, "one forecast", count)
            move = self._scale_forecast(values[0])
        return move

    def report_adjustments(self, outcome: Outcome) -> Outcome:
        """Return `outcome` with a note and details on the adjusted moves, if there are any."""
        if not self._adjustments:
            return outcome
        count, largest = len(self._adjustments), max(self._adjustments)
        note = (
            f"Rounding errors were corrected in {format_count(count, 'move')}, by at most "
            f"{brief(largest, 2)}. The verdicts are about the corrected moves."
        )
        details = {"adjusted_moves": count, "largest_adjustment": format_exact(largest)}
        return replace(
            outcome, notes=[note, *outcome.notes], details={**outcome.details, **details}
        )

    def _scale_forecast(self, value: object) -> Fraction:
        target, number = self._game.target, exact(value)
        if target.label_range is None:
            return exact(target.space.validate_forecast(number))
        # The forecasts that map to 0 and 1 need not be floats, and a quantile's gain jumps there.
        p = exact(target.space.scale_forecast(number))
        end = ZERO if p < HALF else ONE
        if is_in_unit_interval(p) and (target.level is None or abs(p - end) > self._jump_step):
            return p
        if HALF < p < ONE:
            if not self._rounds_up:
                return p
            self._raised_forecasts.append(number)
        if abs(p - end) > self._limit:
            lower, upper = (brief(target.space.unscale_forecast(t), 12) for t in (ZERO, ONE))
            raise InputError(f"{quote_number(number)} is outside [{lower}, {upper}]")
        self._adjustment = max(self._adjustment, abs(p - end))
        return end

    def _project_probabilities(self, values: Sequence[object], name: str) -> list[Fraction]:
        """Clip negative probabilities to 0, and give the remainder of 1 to the largest one."""
        given = list(map(exact, values))
        probabilities = [max(p, ZERO) for p in given]
        remainder = 1 - sum(probabilities, ZERO)
        if (distance := max(abs(remainder), -min(given))) > self._limit:
            is_negative = distance > abs(remainder)
            cause = "a probability is negative" if is_negative else "the sum differs from 1"
            raise InputError(
                f"{name} is off the simplex: {cause} by {brief(distance, 3)}, which is more than "
                f"the tolerance {brief(self._limit, 3)}"
            )
        probabilities[given.index(max(given))] += remainder
        self._adjustment = max(self._adjustment, distance)
        return probabilities

    def _parse_distribution(self, values: Sequence[object]) -> RandomizedForecast:
        draw, *points = map(self._scale_forecast, [values[0], *values[1::2]])
        if not points:
            return create_randomized_forecast(draw, [(draw, ONE)])
        probabilities = self._project_probabilities(values[2::2], "the distribution")
        return create_randomized_forecast(draw, zip(points, probabilities, strict=True))

    def _resolve_jumps(self, x: Point, move: RandomizedForecast) -> RandomizedForecast:
        """Put each point on the side of a jump of the kernel on which the candidate computed it.

        In floats, 10·0.7 is 7, although the float 0.7 is in the bin under 7/10.
        """
        if self._history is None or len(move.distribution) > 2:
            return move
        game, function = self._game, self._history.get_stake_function(x)

        def estimate_gain(move: RandomizedForecast) -> Fraction:
            return get_midpoint(evaluate_gain(function, move, game.precision)[1])

        diagonal = get_lower(function.evaluate(move, game.precision).diagonal)
        if (gain := estimate_gain(move)) <= DEFAULT_TOLERANCE * diagonal:
            return move
        best = min(_get_shifted_moves(move, self._jump_step), key=estimate_gain)
        if estimate_gain(best) * _JUMP_GAIN_RATIO > gain:
            return move
        self._adjustment = max(self._adjustment, self._jump_step)
        return best


def _get_shifted_moves(move: RandomizedForecast, step: Fraction) -> list[RandomizedForecast]:
    """`move` with each point shifted by at most `step`, in every way that keeps their order."""
    points, probabilities = zip(*sorted(move.distribution), strict=True)
    moves = []
    for shifted in product(*(_list_shifted_points(p, step) for p in points)):
        if list(shifted) == sorted(set(shifted)) and all(map(is_in_unit_interval, shifted)):
            pairs = tuple(zip(shifted, probabilities, strict=True))
            moves.append(RandomizedForecast(shifted[points.index(move.p)], pairs))
    return moves


def _list_shifted_points(p: Fraction, step: Fraction) -> list[Fraction]:
    return [p] if _EXACT_POINT_DENOMINATOR % p.denominator == 0 else [p, p - step, p + step]


def _require_count(is_valid: bool, expected: str, count: int) -> None:
    if not is_valid:
        actual = format_count(count, "value")
        raise InputError(f"a move must hold {expected} and nothing else; got {actual}")


def flatten_move(move: Any) -> list[object]:
    """Return the values of a number, a `Decision`, an array, or nested lists and tuples."""
    if isinstance(move, Decision):
        return [move.p, move.gamma]
    if isinstance(move, list | tuple) or getattr(move, "ndim", 0) > 0:
        return list(chain.from_iterable(map(flatten_move, move)))
    return [move]


def encode_move(game: KernelGame, move: Any) -> dict[str, Fraction]:
    """Return the numbers of `move` in the labels' units, by the names of their columns."""
    unscale = game.target.space.unscale_forecast
    if isinstance(move, Decision):
        return {"p": unscale(move.p), "gamma": unscale(move.gamma)}
    if isinstance(move, RandomizedForecast):
        numbers = {"p": unscale(move.p)}
        for j, (point, probability) in enumerate(move.distribution, 1):
            numbers |= {f"q{j}": unscale(point), f"w{j}": probability}
        return numbers
    if isinstance(move, tuple):
        return dict(zip(game.label_space.coordinate_names, move, strict=True))
    return {"p": unscale(move)}


def decode_label(target: Target, label: Fraction | int) -> Any:
    """Return the kernel's y for a label as a candidate reads it. A class is its index."""
    space = target.space
    return space.scale_label(label) if space.has_numeric_labels else space.validate_label(label)


def encode_label(target: Target, y: Any) -> Fraction | int:
    """The inverse of `decode_label`."""
    label: Any = y if target.label_range is None else target.space.unscale_label(y)
    return label if isinstance(label, int) else Fraction(label)

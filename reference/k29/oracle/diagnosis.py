"""Finding the fault model that fits a whole failed record. A diagnosis decides no verdict."""

import shlex
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

from k29.arithmetic.decimals import brief, format_upper_bound
from k29.arithmetic.enclosure import Real, get_lower, get_midpoint, get_upper
from k29.arithmetic.exact import HALF, ZERO
from k29.errors import Indeterminate, InputError
from k29.games.kernel_game import KernelGame
from k29.games.move_path import (
    DENSE_OFFSETS,
    SPARSE_OFFSETS,
    MovePath,
    Pair,
    create_move_path,
    get_pair,
    has_scalar_moves,
)
from k29.games.round_values import evaluate_gain
from k29.games.rounds import Decision
from k29.games.stakes import StakeFunction
from k29.oracle.fault_models import FaultModel, Rounds, iterate_fault_models
from k29.oracle.illegal_moves import IllegalMoveReport
from k29.verification.tolerances import DEFAULT_TOLERANCE, TolerancePolicy, get_scale

_PREFIX_LENGTH, _FINALIST_COUNT = 100, 3
"""Every model is fitted to a prefix of the record, and only the best ones to the rest."""
_MAX_DISTANCE, _MIN_DISTANCE = Fraction(1, 1 << 7), Fraction(1, 1 << 50)
"""A root is inaccurate, and not wrong, if a safe move is within `_MAX_DISTANCE`."""
_MAX_COARSE_GAIN = Fraction(1, 1 << 10)
"""The same for moves that are not scalar, as a fraction of c_F²."""
_ROUNDING_DISTANCE = Fraction(1, 1 << 14)
"""Smaller errors may come from printing too few digits, or from single precision."""
_MIN_ROUND_COUNT = 12
"""On fewer rounds, a model with inaccurate roots can fit by chance."""
_ROOT_EVIDENCE, _PROBE_STEP = 8, Fraction(1, 16)
"""An interior root counts as this many endpoints, if the moves one step away are illegal."""
_BITS = 32


@dataclass(frozen=True)
class Diagnosis:
    """Under `options`, the record has no illegal move once it is corrected as `text` says."""

    cause: str
    text: str
    options: dict[str, str]


class _Fit(NamedTuple):
    distance: Fraction
    """Each move is within the tolerance, or within this distance of a safe move."""
    is_supported: bool
    """Whether the rounds are enough evidence for the model."""


def find_diagnosis(
    policy: TolerancePolicy, records: Sequence[Rounds], first: IllegalMoveReport, largest_gain: Real
) -> Diagnosis | None:
    """Return the model that fits the prefix most closely, among those that fit every round.

    `records` are games of one candidate. The prefix and `first` are from the first of them.
    """
    game = first.game
    tolerance = get_lower(policy.get_limit(game, game.precision))
    for model in _rank_models(tolerance, records[0], first)[:_FINALIST_COUNT]:
        fits = [fit for rounds in records if (fit := _fit_model(model, rounds, tolerance))]
        if len(fits) < len(records):
            continue
        distance = max(fit.distance for fit in fits)
        if model.cause == "coarse":
            distance = max(distance, _MIN_DISTANCE)
            return _describe_coarse_roots(game, policy, records[0], distance, largest_gain)
        # Inaccurate roots that never reach an endpoint also look like clipping.
        if not (model.cause == "clipped" and distance >= first.distance / 2):
            return _describe_model(model, distance)
    c_squared = get_lower(game.enclose_c_squared(game.precision))
    if not has_scalar_moves(game) and get_upper(largest_gain) <= _MAX_COARSE_GAIN * c_squared:
        passing = _find_passing_tolerance(game, largest_gain)
        text = f"every gain is small, as from a solver that stops early (try --tolerance {passing})"
        return Diagnosis("coarse", text, {"tolerance": passing})
    return None


def _rank_models(tolerance: Fraction, rounds: Rounds, first: IllegalMoveReport) -> list[FaultModel]:
    """The models that fit the prefix, the closest first. Fitted ones follow all the others."""
    game, prefix, ranked = replace(first.game, bits=_BITS), rounds[:_PREFIX_LENGTH], []
    claimed = FaultModel("coarse", "", game)  # The right game, with inaccurate roots.
    for model in iterate_fault_models(claimed, rounds, first.round.move):
        fit = _fit_model(model, prefix, tolerance)
        if fit and fit.is_supported and (not fit.distance or len(rounds) >= _MIN_ROUND_COUNT):
            ranked.append((model.is_fitted, fit.distance, model.cause != "clipped", model))
            if not fit.distance and len(rounds) <= _PREFIX_LENGTH:
                break
    if first.distance <= _MAX_DISTANCE and (fit := _fit_model(claimed, prefix, tolerance)):
        ranked.insert(0, (False, fit.distance, True, claimed))
    return [model for *_, model in sorted(ranked, key=lambda entry: entry[:3])]


def _fit_model(model: FaultModel, rounds: Rounds, tolerance: Fraction) -> _Fit | None:
    """How well `model` explains `rounds`, or None if one of them contradicts it."""
    game, rounds, distance, evidence = model.game, model.transform(rounds), ZERO, 0
    if model.is_fitted:  # Small weights would shrink any gain to under a large tolerance.
        c_squared = get_lower(game.enclose_c_squared(game.precision))
        tolerance = min(tolerance, DEFAULT_TOLERANCE * c_squared)
    history, is_scalar = game.create_history(), has_scalar_moves(game)
    required = max(model.required_roots * _ROOT_EVIDENCE, 1) if is_scalar else _MIN_ROUND_COUNT
    try:
        for index, (x, move, _) in enumerate(rounds):
            function = history.extend_to(rounds, max(index - model.lag, 0)).get_stake_function(x)
            if _estimate_gain(model, function, move) > tolerance:
                if not is_scalar:
                    return None
                path = create_move_path(function, game.loss, game.precision)
                if (found := _find_distance(path, get_pair(move), distance)) is None:
                    return None
                distance = found
            if evidence < required:
                evidence += _count_evidence(model, function, move, tolerance) if is_scalar else 1
    except InputError, Indeterminate, ZeroDivisionError:
        return None  # The record leaves the domain of the model's kernel or loss.
    return _Fit(distance, evidence >= required)


def _estimate_gain(model: FaultModel, function: StakeFunction[Any], move: Any) -> Fraction:
    """The gain of `move` under `model`, or the excess of its decision if that is larger."""
    game = model.game
    if not game.target.is_binary:
        gain = get_midpoint(evaluate_gain(function, move, game.precision)[1])
    else:
        p, (stake, total, _) = get_pair(move)[1], function.evaluate(move, game.precision)
        is_original = model.has_original_ends and p in model.ends
        estimate = get_midpoint(total[0] if is_original else stake[0])
        gain = estimate * (model.ends[estimate > 0] - p)
    return gain if game.loss is None else max(gain, get_midpoint(game.loss.excess(*move)))


def _count_evidence(
    model: FaultModel, function: StakeFunction[Any], move: Any, tolerance: Fraction
) -> int:
    """A move is no evidence where the model's S is flat, and nor is the default forecast ½."""
    game, pair, (lo, hi) = model.game, get_pair(move), model.ends

    def is_near(*values: Fraction) -> bool:
        return all(any(abs(t - value) <= _MAX_DISTANCE for value in values) for t in pair)

    if is_near(HALF):
        return 0
    path = create_move_path(function, game.loss, game.precision)
    for step in _PROBE_STEP, -_PROBE_STEP:
        gamma, p = path.shift_pair(pair, step)
        probe = p if game.loss is None else Decision(gamma, p)
        is_interior = lo + _MIN_DISTANCE < p < hi - _MIN_DISTANCE
        if is_interior and _estimate_gain(model, function, probe) <= tolerance:
            return 0
    return 1 if is_near(HALF, lo, hi) else _ROOT_EVIDENCE


def _find_distance(path: MovePath, pair: Pair, least: Fraction) -> Fraction | None:
    """The smallest power of two, from `least` up, within which a safe move is found."""
    if least and path.samples_safe_move(pair, least, SPARSE_OFFSETS):
        return least
    if not path.samples_safe_move(pair, _MAX_DISTANCE, DENSE_OFFSETS):
        return None
    distance, least = _MAX_DISTANCE, max(least, _MIN_DISTANCE)
    while distance > least and path.samples_safe_move(pair, distance / 2, DENSE_OFFSETS):
        distance /= 2
    return distance


def _find_passing_tolerance(game: KernelGame, largest_gain: Real) -> str:
    scale = get_lower(get_scale(game, game.precision))
    return format_upper_bound(get_upper(largest_gain) / scale, 2)


def _format_power(distance: Fraction) -> str:
    return f"2^−{distance.denominator.bit_length() - 1}"


def _describe_model(model: FaultModel, distance: Fraction) -> Diagnosis:
    text, options = model.description, dict(model.options)
    if distance:
        text += f"; read that way, each move is within {_format_power(distance)} of a safe one"
        options["within"] = str(distance * model.game.target.forecast_unit)
    if model.options:
        words = (word for name, value in options.items() for word in (f"--{name}", value))
        text += f" (try {shlex.join(words)})"
    return Diagnosis(model.cause, text, options)


def _describe_coarse_roots(
    game: KernelGame,
    policy: TolerancePolicy,
    rounds: Rounds,
    distance: Fraction,
    largest_gain: Real,
) -> Diagnosis:
    tolerance = _find_passing_tolerance(game, largest_gain)
    text = (
        f"the roots are right but coarse, or S is slightly off: each move is within "
        f"{_format_power(distance)} of a safe one, and --tolerance {tolerance} or "
        f"--within {distance * game.target.forecast_unit} would pass this record"
    )
    forecasts = [get_pair(round.move)[1] for round in rounds]
    if distance < _ROUNDING_DISTANCE:
        if all(len(brief(p, 17).partition("e")[0].strip("0.")) <= 7 for p in forecasts):
            text += ". No forecast has more than 7 digits: print all 17"
        elif policy.float_format is None and all(map(_is_float32, forecasts)):
            text += ". If the arithmetic is float32, say --precision float32"
    return Diagnosis("coarse", text, {"tolerance": tolerance})


def _is_float32(p: Fraction) -> bool:
    """Whether `p` is a float32, or the decimal that one prints as."""
    (single,) = struct.unpack("f", struct.pack("f", p))
    return float(p) in (single, *(float(f"{single:.{digits}g}") for digits in (7, 8, 9)))

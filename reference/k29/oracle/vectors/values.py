"""Each operation's inputs and certified answer, as JSON."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from math import lcm
from typing import Any

from k29.arithmetic.decimals import format_decimal
from k29.arithmetic.enclosure import Real, get_lower, get_sign, get_upper
from k29.arithmetic.exact import ZERO, Point
from k29.arithmetic.ranges import enclose_between
from k29.arithmetic.verdicts import get_working_precision
from k29.errors import Indeterminate
from k29.games.kernel_game import KernelGame, create_kernel_game
from k29.games.move_path import MovePath, create_move_path
from k29.games.round_values import StateAtPrecision, evaluate_gain
from k29.games.rounds import Round
from k29.games.safe_moves import SafeMove, find_safe_moves
from k29.games.stakes import StakeFunction
from k29.games.targets import create_target
from k29.kernels.specs import as_kernel
from k29.kernels.stakes import Rule
from k29.oracle.vectors.cases import Json, VectorCase
from k29.players.solvers.classes import project_onto_simplex

DIGIT_COUNT = 30
_BITS = 128
PRECISION = get_working_precision(_BITS)
_STAKE_FORECASTS = tuple(Fraction(k, 64) for k in (0, 16, 23, 32, 48, 64))


def format_certified(value: Real) -> str:
    """`value` correctly rounded to 30 digits. Both ends of its enclosure must round equally.

    So the text depends on the true value alone, and not on how that was computed.
    """
    lo, hi = (format_decimal(end, DIGIT_COUNT) for end in (get_lower(value), get_upper(value)))
    if lo != hi:
        raise Indeterminate(f"an enclosure does not determine {DIGIT_COUNT} digits")
    return lo


def compute_kernel_value(case: VectorCase) -> Json:
    a, b = _parse_point(case.inputs["a"]), _parse_point(case.inputs["b"])
    value = as_kernel(case.kernel, len(a), forecast=False)(a, b, PRECISION)
    return {**_format_input(case.inputs), "value": format_certified(value)}


def compute_stakes(case: VectorCase) -> Json:
    function = _create_stake_function(_create_game(case), case)
    values = ((p, function.evaluate(p, PRECISION).stake[0]) for p in _STAKE_FORECASTS)
    stakes = [{"p": format_certified(p), "value": format_certified(stake)} for p, stake in values]
    return {**_format_game(case), "stakes": stakes}


def compute_gains(case: VectorCase) -> Json:
    game = _create_game(case)
    function, space, moves = _create_stake_function(game, case), game.label_space, []
    for line in case.inputs["moves"]:
        values, gain = evaluate_gain(function, space.parse_move(line), PRECISION)
        stakes = [_format_decimals(value.stake) for value in values]
        moves.append({**_format_input(line), "stakes": stakes, "gain": format_certified(gain)})
    return {**_format_game(case), "moves": moves}


def compute_safe_moves(case: VectorCase) -> Json:
    game = _create_game(case)
    path = create_move_path(_create_stake_function(game, case), game.loss, PRECISION)
    return {**_format_game(case), "safe": encode_safe_moves(path)}


def encode_safe_moves(path: MovePath) -> list[Json]:
    """Every safe move on `path`. Raises `Indeterminate` unless the list is proved complete."""
    moves, undecided = find_safe_moves(path, bits=_BITS)
    if undecided or any(move.kind == "roots" for move in moves):
        raise Indeterminate("a region is not proved to contain exactly one root of S")
    encoded = []
    for move in moves:
        decision = {"gamma": _format_range(move, 0)} if path.loss else {}
        encoded.append({"kind": move.kind, "p": _format_range(move, 1), **decision})
    return encoded


def compute_class_move(case: VectorCase) -> Json:
    """Under the constant kernel, S = Σ r − p. Its gain is 0 only at the projection of Σ r."""
    game = _create_game(case)
    space = game.label_space
    residuals = [space.get_residual(move, y) for _, move, y in _parse_history(game, case)]
    totals = [sum(column, ZERO) for column in zip(*residuals, strict=True)]
    # The projection's threshold is a partial sum divided by a number of classes.
    scale = lcm(*(t.denominator for t in totals)) * lcm(*range(1, len(totals) + 1))
    numerators = project_onto_simplex([int(t * scale) for t in totals], scale)
    p = game.target.space.validate_forecast([Fraction(n, scale) for n in numerators])
    stake = _create_stake_function(game, case).evaluate(p, PRECISION).stake
    if get_sign(space.compute_gain(p, [stake])) != 0:
        raise Indeterminate(f"the projection is not proved safe under the kernel {case.kernel}")
    return {**_format_history(case), "x": _format_input(case.inputs["x"]), "p": _format_decimals(p)}


def compute_norm_squared(case: VectorCase) -> Json:
    state = StateAtPrecision(game := _create_game(case, direct=False), PRECISION)
    for round in _parse_history(game, case):
        state.process_round(round)
    return {**_format_history(case), "value": format_certified(state.norm_squared)}


COMPUTE_FUNCTIONS: dict[str, Callable[[VectorCase], Json]] = {
    "kernel": compute_kernel_value,
    "stakes": compute_stakes,
    "safe-moves": compute_safe_moves,
    "norm-squared": compute_norm_squared,
    "decisions": compute_safe_moves,
    "target-gains": compute_gains,
    "target-safe-moves": compute_safe_moves,
    "class-moves": compute_class_move,
    "target-norm-squared": compute_norm_squared,
}


def _get_setting(case: VectorCase) -> Json:
    return {"rule" if case.setting in set(map(str, Rule)) else "loss": case.setting}


def _create_game(case: VectorCase, *, direct: bool = True) -> KernelGame:
    target, dimension = create_target(**case.inputs.get("target", {})), len(case.inputs["x"])
    options = _get_setting(case)
    return create_kernel_game(case.kernel, dimension, target=target, direct=direct, **options)


def _parse_point(texts: Iterable[str]) -> Point:
    return tuple(map(Fraction, texts))


def _parse_history(game: KernelGame, case: VectorCase) -> list[Round[Any, Any]]:
    space = game.label_space
    return [
        Round(_parse_point(line["x"]), space.parse_move(line), space.parse_label(line["y"]))
        for line in case.inputs["history"]
    ]


def _create_stake_function(game: KernelGame, case: VectorCase) -> StakeFunction[Any]:
    rounds = _parse_history(game, case)
    history = game.create_history().extend_to(rounds, len(rounds))
    return history.get_stake_function(_parse_point(case.inputs["x"]))


def _format_game(case: VectorCase) -> Json:
    return {**_get_setting(case), **_format_history(case), "x": _format_input(case.inputs["x"])}


def _format_history(case: VectorCase) -> Json:
    """The history, after the target if the inputs have one."""
    history = {"history": _format_input(case.inputs["history"])}
    if (options := case.inputs.get("target")) is None:
        return history
    target = {
        "name": options["target"],
        "level": _format_input(options.get("level")),
        "class_count": options.get("classes"),
        "history": options.get("history"),
    }
    return {"target": {key: value for key, value in target.items() if value}, **history}


def _format_input(value: Any) -> Any:
    """`value` from a data file, with each rational string written as a decimal."""
    if isinstance(value, dict):
        return {key: _format_input(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_format_input, value))
    return format_certified(Fraction(value)) if isinstance(value, str) else value


def _format_range(move: SafeMove, index: int) -> list[str]:
    """The first and the last γ (`index` 0) or p (1). They differ only if `move` is a stretch."""
    first, last = move.start[index], move.end[index]
    if move.kind == "stretch":
        return _format_decimals((first, last))
    return _format_decimals([enclose_between(first, last, PRECISION)] * 2)


def _format_decimals(values: Iterable[Real]) -> list[str]:
    return list(map(format_certified, values))

"""The cross-check of every run: Sₙ in a few rounds, recomputed without the verifier's sums.

`k29.specification` recomputes it, on other arithmetic and from the kernel's text. For a game that
has no text form, the defining sum does.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from typing import Any

from k29 import specification
from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import Real, get_lower, get_upper
from k29.errors import InputError, InternalError
from k29.games.kernel_game import KernelGame
from k29.games.kernel_state import KernelState
from k29.games.rounds import Round, get_move_fields
from k29.games.state import EARLY_CHECKPOINTS
from k29.specification.games import GameRules

type Bounds = tuple[Fraction, Fraction]
type Recompute = Callable[[Sequence[Round[Any, Any]], int], Sequence[Sequence[Bounds]]]
"""(rounds, n) ↦ the components of Sₙ at each atom of the move of round n."""

_CHEAP_TOKEN_COUNT = 60
"""A kernel with at most this many names and numbers is always compared in the last round."""
_TOKEN_BUDGET = 300_000
"""For a longer kernel, the limit on its tokens times the terms of the sum."""


def choose_checkpoints(game: KernelGame) -> frozenset[int]:
    """The rounds to compare besides the last: the early ones, and the last that a budget allows."""
    limit = _get_round_limit(game)
    return frozenset(EARLY_CHECKPOINTS if limit is None else (*EARLY_CHECKPOINTS, limit))


def cross_check_stakes(state: KernelState) -> list[int]:
    """Compare the state's checkpoints and its last round, and return their round numbers."""
    game, rounds, samples = state.game, state.evaluated_rounds, dict(state.checkpoints)
    limit = _get_round_limit(game)
    if state.latest_values is not None and (limit is None or len(rounds) <= limit):
        samples[len(rounds)] = state.latest_values
    recompute, method = _choose_method(game)
    for n, values in samples.items():
        own = chain.from_iterable(value.stake for value in values.stake_values)
        for stake, expected in zip(own, chain.from_iterable(recompute(rounds, n)), strict=True):
            require_agreement(n, stake, expected, method)
    return sorted(samples)


def require_agreement(n: int, stake: Real, expected: Bounds, method: str) -> None:
    """Raise `InternalError` unless the verifier's `stake` meets the bounds that `method` gave."""
    lo, hi = expected
    if get_upper(stake) < lo or hi < get_lower(stake):
        raise InternalError(
            f"in round {n:,} the verifier has S = {brief(stake, 25)}, "
            f"but {method} gives {brief((lo + hi) / 2, 25)}; no verdict is given"
        )


def _get_round_limit(game: KernelGame) -> int | None:
    token_count = len(re.findall(r"[\w.]+", game.get_settings(for_trace=False)["kernel"]))
    if token_count <= _CHEAP_TOKEN_COUNT:
        return None
    return max(_TOKEN_BUDGET // token_count, *EARLY_CHECKPOINTS)


def _choose_method(game: KernelGame) -> tuple[Recompute, str]:
    try:
        settings = game.get_settings(for_trace=True)
    except InputError:
        settings = {}
    if not settings or not game.is_standard:
        return partial(_recompute_by_definition, game), "the defining sum"
    rules = specification.parse_rules(settings, game.dimension)
    return partial(_recompute_by_specification, rules, game.precision), "the specification"


def _recompute_by_specification(
    rules: GameRules, precision: int, rounds: Sequence[Round[Any, Any]], n: int
) -> Sequence[Sequence[Bounds]]:
    def convert_round(round: Round[Any, Any]) -> specification.PlainRound:
        return specification.PlainRound(round.x, round.y, **get_move_fields(round.move))

    return specification.enclose_stakes(
        rules,
        lambda: map(convert_round, islice(rounds, n - 1)),
        convert_round(rounds[n - 1]),
        precision,
    )


def _recompute_by_definition(
    game: KernelGame, rounds: Sequence[Round[Any, Any]], n: int
) -> Sequence[Sequence[Bounds]]:
    x, move, _ = rounds[n - 1]
    history = replace(game, direct=True).create_history().extend_to(rounds, n - 1)
    function, atoms = history.get_stake_function(x), game.label_space.get_atoms(move)
    stakes = (function.evaluate(atom.move, game.precision).stake for atom in atoms)
    return [[(get_lower(value), get_upper(value)) for value in stake] for stake in stakes]

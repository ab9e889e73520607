"""The working precision for a trace whose recorded bounds are too narrow for double words.

Blocks cannot confirm such bounds, so every round would be evaluated twice. The choice here affects
only the time: either way, a check that is undecided is repeated at a higher precision.
"""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from k29.arithmetic.enclosure import PRECISION
from k29.arithmetic.exact import HALF, ONE
from k29.errors import Indeterminate, InputError
from k29.games.kernel_game import KernelGame
from k29.games.round_formats import parse_bounds
from k29.verification.config import GameConfig
from k29.verification.kernel_config import KernelConfig

_NARROW_BITS = 81
"""A trace that was written in blocks records totals of a relative width above 2^−81."""


def fit_precision_to_totals(
    config: GameConfig[Any], totals: Mapping[str, object], round_count: int
) -> GameConfig[Any]:
    """`config`, with more precision than double words if the recorded `totals` need it."""
    if not isinstance(config, KernelConfig) or not _has_narrow_totals(config.game, totals):
        return config
    if not config.create_state().is_faster_in_blocks(round_count):
        return config
    game = replace(config.game, extra_precision=PRECISION - config.game.precision)
    return replace(config, game=game)


def _has_narrow_totals(game: KernelGame, totals: Mapping[str, object]) -> bool:
    """Blocks may enclose Q of a rational kernel to the last digit, but never its tiny slack."""
    size = len(game.names) + (game.loss is not None)
    try:
        value = game.stake_kernel.value((HALF,) * size, (ONE / 3,) * size, game.precision)
        name = "slack" if isinstance(value, Fraction) else "norm_squared"
        lower, upper = parse_bounds(totals.get(name))
    except Indeterminate, InputError:
        return False
    return (upper - lower) * (1 << _NARROW_BITS) <= upper

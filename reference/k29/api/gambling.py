"""`gamble`: a Sceptic bets against recorded forecasts, and his capital is the evidence."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from k29.api.gamble_config import USER_DEFINED, GambleConfig, create_named_sceptic
from k29.api.running import run_game
from k29.api.trees import Measure, Tree
from k29.arithmetic.exact import Point, exact
from k29.claims.solvency import get_exact_stake
from k29.errors import InputError
from k29.files.arrays import ArrayLike, ObjectsLike
from k29.files.conversion import as_data
from k29.files.data import Data
from k29.files.streams import PathLike
from k29.games.gamble_state import validate_denominator
from k29.games.gambling import gambling_protocol
from k29.games.roles import ContinuousSceptic, Sceptic
from k29.games.rounds import Bet, Round
from k29.players.gambler import as_sceptic
from k29.players.realities import Recorded
from k29.verification.outcome import Outcome
from k29.verification.verifier import Observer


def gamble(
    labels: ArrayLike | Data,
    forecasts: ArrayLike | None = None,
    *,
    objects: ObjectsLike | None = None,
    sceptic: str | Sceptic | ContinuousSceptic = "likelihood",
    trace: PathLike | None = None,
    progress: bool = False,
    watch: Observer | None = None,
) -> Outcome:
    """Test forecasts by betting against them, and check Sceptic's stakes in every round.

    Parameters
    ----------
    labels : sequence of 0 and 1, or Data
        The labels in time order. A `Data` brings its own forecasts and objects.
    forecasts : sequence of numbers
        The probability that each label is 1.
    objects : column, rows, DataFrame or mapping of columns, optional
        What was known before each label, on any scale.
    sceptic : str, Sceptic or law
        "likelihood", "strong-law", "unbanked" or "calibration"; or a user-defined player, who is
        checked only for never risking a negative capital.
    trace : path, optional
        Where to write the game, for `verify`.
    progress : bool
        Whether a long run reports its progress on standard error.
    watch : callable, optional
        Called with the verifier after each round.

    Returns
    -------
    Outcome
        Its `p_value` is about the forecasts, and its checks are about Sceptic.

    Examples
    --------
    >>> import k29
    >>> k29.gamble([1, 0] * 50, ["0.9"] * 100).p_value < 1e-15
    True
    """
    data = as_data(labels, objects, forecasts)
    data.target.require_binary("gamble")
    forecaster, player = _RecordedForecaster(data), _create_player(sceptic)
    config = GambleConfig(
        sceptic=sceptic if isinstance(sceptic, str) else USER_DEFINED,
        dimension=len(data.columns),
        forecast_column=data.forecast_column,
    )
    rounds = (
        Round(round.x, Bet(round.p, get_exact_stake(round)), round.y)
        for round in gambling_protocol(Recorded(data.labels, data.objects), forecaster, player)
    )
    return run_game(config, rounds, data, trace=trace, progress=progress, watch=watch)


def gamble_on_tree(
    truth: Measure,
    depth: int,
    *,
    sceptic: str | Callable[[], Sceptic | ContinuousSceptic] = "strong-law",
    forecasts: Measure | None = None,
) -> Tree:
    """Play every path of a measure, and check the martingale property and Ville's inequality.

    Parameters
    ----------
    truth : number or callable
        P(y = 1), or a function of the labels so far that returns it.
    depth : int
        The number of rounds on each path.
    sceptic : str or callable
        A name as for `gamble`, or a function that returns a new law or Sceptic.
    forecasts : number or callable, optional
        Forecaster's moves, in the form of `truth`, which is the default.

    Returns
    -------
    Tree
        The findings, and the exact distribution of capital.

    Examples
    --------
    >>> import k29
    >>> k29.gamble_on_tree("1/3", 3, sceptic="likelihood").expected_capital()
    Fraction(1, 1)
    """
    if not isinstance(sceptic, str) and not callable(sceptic):
        raise InputError("each path needs a new Sceptic; give a name, or a function that makes one")
    return Tree(
        lambda: _create_player(sceptic if isinstance(sceptic, str) else sceptic()),
        truth,
        depth,
        forecasts,
    )


def _create_player(sceptic: Any) -> Sceptic:
    return as_sceptic(create_named_sceptic(sceptic) if isinstance(sceptic, str) else sceptic)


class _RecordedForecaster:
    def __init__(self, data: Data) -> None:
        if data.forecasts is None:
            raise InputError("there are no forecasts to bet against; give them after the labels")
        self._forecasts = enumerate(map(exact, data.forecasts), 1)

    def forecast(self, x: Point) -> Fraction:
        n, p = next(self._forecasts)
        validate_denominator(p, n)
        return p

    def observe(self, y: int) -> None:
        pass

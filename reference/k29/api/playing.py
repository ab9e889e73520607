"""`forecast` and `decide`: the package's players on a user's data, verified in every round."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any, Unpack

from k29.api.online import add_unlabelled_moves, open_output
from k29.api.running import choose_kernel, run_game
from k29.arithmetic.exact import Point
from k29.claims.checks import Claim
from k29.files.arrays import ArrayLike, ObjectsLike, RangesLike
from k29.files.conversion import as_data
from k29.files.data import Data
from k29.files.streams import PathLike
from k29.games.kernel_game import KernelGame, create_kernel_game
from k29.games.kernel_state import KernelState
from k29.games.losses import Loss
from k29.games.real_losses import get_default_loss
from k29.games.rounds import Round
from k29.games.stake_view import StakeView, create_stake_view
from k29.games.targets import BINARY, Target, TargetOptions, create_target
from k29.kernels.base import Kernel
from k29.kernels.stakes import Rule
from k29.players.forecasters import K29
from k29.players.kernel_player import KernelPlayer
from k29.players.predictors import DefensivePredictor
from k29.verification.kernel_config import DecideConfig, ForecastConfig, KernelConfig
from k29.verification.outcome import Outcome
from k29.verification.verifier import BlockObserver, Observer, Verifier


def forecast(
    labels: ArrayLike | Data,
    objects: ObjectsLike | None = None,
    *,
    kernel: Kernel | str | None = None,
    rule: Rule | str = Rule.K29,
    bits: int = 64,
    ranges: RangesLike | None = None,
    claims: Iterable[Claim] = (),
    direct: bool = False,
    trace: PathLike | None = None,
    output: PathLike | None = None,
    output_column: str = "p",
    progress: bool = False,
    watch: Observer | None = None,
    target: Target | str | None = None,
    **target_options: Unpack[TargetOptions],
) -> Outcome:
    """Play K29, and check Proposition 2 and the Theorem in every round.

    Parameters
    ----------
    labels
        The labels in time order, or a `Data` with its own objects. The rows after the last label,
        with None or NaN, are not rounds; their forecasts are `Outcome.unlabelled_forecasts`.
    objects
        One column, rows of K numbers, a DataFrame, or a mapping of names to columns.
    kernel
        A `Kernel` or its spec. The default is Sobolev, with categories unordered.
    rule
        "k29", or "original", which lacks the diagonal term.
    bits
        Sceptic gains at most 2^−bits a round.
    ranges
        For named object columns, the values that are mapped to 0 and 1. Any other column that
        leaves [0, 1] is mapped by its minimum and maximum.
    claims
        Further claims to check in every round.
    direct
        Whether to use the defining sums, which take quadratic time.
    trace
        Where to write the game, for `verify`.
    output
        Where to write the rows as a table, each with its forecast as a decimal.
    output_column
        The name of the forecasts' column in `output`. Classes append 1, 2, … to it.
    progress
        Whether a long run reports its progress on standard error.
    watch
        Called with the verifier after each round.
    target
        "probability" for binary labels, which is the default; "mean", "quantile" or "classes".
    level
        The level τ of a quantile, strictly between 0 and 1.
    label_range
        (lower, upper) of real labels. It is required unless they are in [0, 1] for a mean, or in
        (0, 1] for a quantile.
    classes
        The names of the classes. By default they are in order of first appearance.
    randomized, history, seed
        Whether each forecast is drawn from a distribution, which admits kernels such as
        "bins:10[p]"; whether the sums hold the distributions ("expected") or the draws
        ("sampled"); and the seed of the draws.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> import k29
    >>> k29.forecast([1, 0, 1], kernel="constant").forecasts
    [Fraction(1, 2), Fraction(1, 1), Fraction(0, 1)]
    """
    data = as_data(labels, objects, allow_unlabelled=True, target=target, **target_options)
    data = data.rescaled(ranges, automatic=True)
    game = _create_game(data, kernel, rule=rule, bits=bits, direct=direct)
    player = K29(game.kernel, game.rule, game.bits, direct=direct, target=game.target)
    config = ForecastConfig(game=game, claims=list(claims))
    with open_output(output, data, output_column, trace=trace) as write_output:
        outcome = _play_game(config, player, data, trace=trace, progress=progress, watch=watch)
        previews = map(player.preview_forecast, data.unlabelled.objects)
        outcome = add_unlabelled_moves(outcome, data, previews)
        write_output(outcome)
    return outcome


def decide(
    labels: ArrayLike | Data,
    objects: ObjectsLike | None = None,
    *,
    kernel: Kernel | str | None = None,
    loss: Loss | str | None = None,
    bits: int = 64,
    ranges: RangesLike | None = None,
    claims: Iterable[Claim] = (),
    direct: bool = False,
    trace: PathLike | None = None,
    output: PathLike | None = None,
    output_column: str = "p",
    progress: bool = False,
    watch: Observer | None = None,
    target: Target | str | None = None,
    **target_options: Unpack[TargetOptions],
) -> Outcome:
    """Play Proposition 1's Predictor, and check Propositions 1 and 2 in every round.

    Parameters
    ----------
    labels, objects, bits, ranges, claims, direct, trace, progress, watch
        As for `forecast`. There must be at least one object column.
    output, output_column
        As for `forecast`. The decisions follow in the column gamma, or `<output_column>_gamma`.
    kernel
        As for `forecast`, but on the objects alone.
    loss
        "absolute", "square", "log", "pinball" or a `Loss`. The default is absolute for binary
        labels, square for a mean, and pinball for a quantile.
    target, level, label_range
        As for `forecast`. Real labels take square loss with the target "mean", and pinball loss
        with "quantile". Absolute loss takes the quantile of level 1/2.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> import k29
    >>> k29.decide([1, 1], [0, 0], kernel="constant").decisions
    [Fraction(1, 2), Fraction(1, 1)]
    """
    default = labels.target if isinstance(labels, Data) else BINARY
    target = create_target(target, default=default, loss=loss, **target_options)
    loss = get_default_loss(target) if loss is None else loss
    data = as_data(labels, objects, allow_unlabelled=True, target=target)
    data = data.rescaled(ranges, automatic=True)
    game = _create_game(data, kernel, loss=loss, bits=bits, direct=direct)
    player = DefensivePredictor(loss, game.kernel, game.bits, direct=direct, target=game.target)
    config = DecideConfig(game=game, claims=list(claims))
    with open_output(output, data, output_column, trace=trace, has_decisions=True) as write_output:
        outcome = _play_game(config, player, data, trace=trace, progress=progress, watch=watch)
        previews = map(player.preview_decision, data.unlabelled.objects)
        outcome = add_unlabelled_moves(outcome, data, previews)
        write_output(outcome)
    return outcome


def _create_game(
    data: Data,
    kernel: Kernel | str | None,
    *,
    rule: Rule | str = Rule.K29,
    loss: Loss | str | None = None,
    bits: int,
    direct: bool,
) -> KernelGame:
    """The game for the columns of `data`, whose objects must be in the kernel's domain."""
    game = create_kernel_game(
        choose_kernel(kernel, data, forecast=loss is None),
        len(data.columns),
        target=data.target,
        rule=rule,
        loss=loss,
        bits=bits,
        direct=direct,
        column_names=list(data.columns),
    )
    data.require_domain(game.kernel, forecast=loss is None)
    return game


class _StakeAnnouncer(BlockObserver):
    """Sceptic in the modified protocol: he announces Sₙ, from the verifier's sums.

    In blocks the verifier is behind the player, who then keeps sums of his own.
    """

    def __init__(self, game: KernelGame) -> None:
        self._space = deepcopy(game.label_space)
        self._state: KernelState | None = None

    def __call__(self, verifier: Verifier[KernelState]) -> None:
        self._state = None if verifier.uses_blocks else verifier.state

    def announce_stakes(self, x: Point) -> StakeView[Any] | None:
        if self._state is None:
            return None
        return create_stake_view(self._state.get_stake_function(x), self._space)


def _play_game(
    config: KernelConfig,
    player: KernelPlayer,
    data: Data,
    *,
    trace: PathLike | None,
    progress: bool,
    watch: Observer | None,
) -> Outcome:
    """The verifier is given only the moves, and evaluates Sₙ at each of them itself."""
    announcer = _StakeAnnouncer(config.game)

    def play_rounds() -> Iterator[Round[Any, Any]]:
        for x, y in zip(data.objects, data.labels, strict=True):
            move = player.choose_move(x, announcer.announce_stakes(x))
            player.add_label(y)
            yield Round(x, move, y)

    rounds, observers = play_rounds(), [announcer]
    return run_game(
        config, rounds, data, trace=trace, progress=progress, watch=watch, observers=observers
    )

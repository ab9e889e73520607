"""A variant of K29: another kernel, rule, loss, discount or Sceptic."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypedDict, TypeIs

from k29.api.running import run_game
from k29.arithmetic.exact import Number, Point
from k29.claims.checks import Claim
from k29.errors import InputError
from k29.files.arrays import ArrayLike, ObjectsLike, RangesLike
from k29.files.conversion import as_data
from k29.files.data import Data
from k29.games.kernel_game import KernelGame, create_kernel_game
from k29.games.kernel_state import KernelState
from k29.games.losses import Loss
from k29.games.moves import iterate_objects
from k29.games.roles import Reality, Seen
from k29.games.rounds import Round
from k29.kernels.base import Kernel
from k29.kernels.stakes import Rule
from k29.players.forecasters import K29
from k29.players.kernel_player import KernelPlayer
from k29.players.predictors import DefensivePredictor
from k29.verification.config import Header, Values, get_setting
from k29.verification.kernel_config import KernelConfig
from k29.verification.outcome import Outcome
from k29.verification.verifier import Observer
from k29.workbench.variant_game import ScepticLike, create_variant_game


class VariantSettings(TypedDict, total=False):
    """The fields of `Variant`, as keyword arguments."""

    kernel: Kernel | str
    rule: Rule | str
    loss: Loss | str | None
    discount: Number
    sceptic: ScepticLike | None
    bits: int


@dataclass(frozen=True, kw_only=True)
class Variant:
    """A strategy that plays safe moves against a Sceptic, who is the kernel's by default.

    Parameters
    ----------
    kernel, rule, bits
        As for `forecast`.
    loss
        With a loss, the strategy is a Predictor, as in `decide`.
    discount
        β in (0, 1]. The residual of round i has the weight β^(n−i) in round n.
    sceptic
        A formula for S, or a function that creates a new `ContinuousSceptic` for each game. A
        formula may use p, x1, x2, …, n, `total`, `diag`, `beta` and `c2`; `Q`, `V`, `capital` and
        `sum(t)` over the earlier rounds; and `prev(t)`.

    Examples
    --------
    >>> import k29
    >>> variant = k29.Variant(kernel="constant", sceptic="total/(1 + Q) + 1/2 - p")
    >>> [round(float(p), 6) for p in variant.play([1, 0]).forecasts]
    [0.5, 0.9]
    """

    kernel: Kernel | str = "sobolev"
    rule: Rule | str = Rule.K29
    loss: Loss | str | None = None
    discount: Number = 1
    sceptic: ScepticLike | None = None
    bits: int = 64

    def create_game(self, dimension: int, *, direct: bool = False) -> KernelGame:
        """Create the game for objects of `dimension` coordinates. `direct` is as for `forecast`."""
        game = create_kernel_game(
            self.kernel, dimension, rule=self.rule, loss=self.loss, bits=self.bits, direct=direct
        )
        return create_variant_game(game, self.discount, self.sceptic)

    def create_player(self) -> VariantForecaster | VariantPredictor:
        """Create a player that is stepped round by round.

        Returns
        -------
        K29 or DefensivePredictor
            The latter if there is a `loss`. It can be pickled between any two calls, unless the
            variant holds Python code that cannot, such as a lambda.

        Examples
        --------
        >>> import k29
        >>> player = k29.Variant(kernel="constant", discount="1/2").create_player()
        >>> player.forecast(), player.observe(1).y, player.forecast()
        (Fraction(1, 2), 1, Fraction(3, 4))
        """
        return VariantForecaster(self) if self.loss is None else VariantPredictor(self)

    def play(
        self,
        labels: Data | ArrayLike | Reality,
        objects: ObjectsLike | None = None,
        *,
        claims: Iterable[Claim] = (),
        ranges: RangesLike | None = None,
        progress: bool = False,
        watch: Observer | None = None,
    ) -> Outcome:
        """Play a game, and check Proposition 2 and the `claims` in each round.

        Parameters
        ----------
        labels
            Binary labels as for `forecast`, or a `Reality`, who may adapt to the moves.
        objects, ranges, progress
            As for `forecast`. A `Reality` announces her own objects, which are not rescaled.
        claims, watch
            As for `forecast`.

        Returns
        -------
        Outcome

        Examples
        --------
        >>> import k29
        >>> outcome = k29.Variant(discount="0.9").play(k29.Contrarian([0, 1, 0]))
        >>> [move.y for move in outcome.moves], str(outcome.verdict)
        ([0, 1, 1], 'holds')
        """
        player, data = self.create_player(), None
        if _is_reality(labels):
            if objects is not None or ranges is not None:
                raise InputError("a Reality announces the objects, so give no objects or ranges")
            announced = (x for _, x in iterate_objects(labels))
            if (first_object := next(announced, None)) is None:
                raise InputError("Reality announced no object, so the game has no rounds")
            dimension = len(first_object)
            rounds = _play_reality(player, labels, chain([first_object], announced))
        else:
            data = as_data(labels, objects).rescaled(ranges, automatic=True)
            data.target.require_binary("a Variant")
            dimension, rounds = len(data.columns), _play_data(player, data)
        config = VariantConfig(game=self.create_game(dimension), claims=list(claims))
        return run_game(config, rounds, data, progress=progress, watch=watch)


@dataclass(frozen=True, kw_only=True)
class VariantConfig(KernelConfig):
    """Proposition 2 and the given claims. No built-in bound is known to apply to a variant."""

    name = "variant"

    def create_bound_check(self, state: KernelState) -> None:
        return None

    def get_totals(self, state: KernelState, precision: int) -> Values:
        totals = super().get_totals(state, precision)
        return {key: totals[key] for key in ("norm_squared", "slack") if key in totals}


def parse_variant(header: Header) -> Variant:
    """Return the variant that a trace's header describes."""
    keys = ["kernel", *(key for key in ("rule", "loss", "discount", "sceptic") if key in header)]
    settings: dict[str, Any] = {key: get_setting(header, key, str) for key in keys}
    return Variant(**settings, bits=get_setting(header, "bits", int))


class VariantForecaster(K29):
    """`K29` in the game of a variant without a loss."""

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant.kernel, variant.rule, variant.bits)
        self.variant = variant

    def create_game(self, dimension: int) -> KernelGame:
        return self.variant.create_game(dimension)


class VariantPredictor(DefensivePredictor):
    """`DefensivePredictor` in the game of a variant with a loss."""

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant.loss, variant.kernel, variant.bits)
        self.variant = variant

    def create_game(self, dimension: int) -> KernelGame:
        return self.variant.create_game(dimension)


def _is_reality(value: object) -> TypeIs[Reality]:
    return hasattr(value, "announce_object") and hasattr(value, "announce_label")


def _play_data(player: KernelPlayer, data: Data) -> Iterator[Round[Any, int]]:
    for x, y in zip(data.objects, data.labels, strict=True):
        player.choose_move(x)
        yield player.add_label(y)


def _play_reality(
    player: VariantForecaster | VariantPredictor, reality: Reality, objects: Iterator[Point]
) -> Iterator[Round[Any, int]]:
    """Reality sees what she does in the modified protocol, or in the decision protocol."""
    history = None
    for x in objects:
        move = player.choose_move(x)
        if isinstance(player, VariantPredictor):
            yield player.add_label(reality.announce_label(Seen(x, move.p, gamma=move.gamma)))
            continue
        if history is None:
            game = player.create_game(len(x))
            history = game.create_history()
        (stake,) = history.get_stake_function(x).evaluate(move, game.precision).stake
        round = player.add_label(reality.announce_label(Seen(x, move, copy(stake))))
        history.add_round(round)
        yield round

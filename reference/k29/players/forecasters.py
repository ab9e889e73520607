"""Defensive Forecasters: Takemura's strategy against a Sceptic of one's choice, and K29."""

from fractions import Fraction
from typing import Unpack

from k29.arithmetic.exact import Point
from k29.arithmetic.verdicts import validate_bits
from k29.expressions.functions import as_real_function
from k29.games.kernel_game import KernelGame, create_kernel_game
from k29.games.modified import evaluate_stake
from k29.games.moves import validate_move
from k29.games.roles import ContinuousSceptic, ObjectLike
from k29.games.rounds import Forecast, Move, Round, get_move_fields
from k29.games.targets import Target, TargetOptions, create_target
from k29.kernels.base import Kernel
from k29.kernels.stakes import Rule
from k29.players.kernel_player import KernelPlayer
from k29.players.takemura import Takemura
from k29.players.turns import TurnOrderValidator, require_holds
from k29.verification.judges import StakeGainConfig
from k29.verification.verifier import Verifier


class DefensiveForecaster:
    """The Forecaster against whom this Sceptic wins at most 2^−bits a round: Proposition 2.

    Parameters
    ----------
    sceptic : ContinuousSceptic
        Announces a stake function that is continuous in p.
    bits : int
        Each forecast has a gain of at most 2^−bits.
    enforce : bool
        Whether to verify that gain before each forecast is returned.

    Examples
    --------
    >>> import k29
    >>> DefensiveForecaster(k29.FormulaSceptic("1/4 - p")).forecast()
    Fraction(1, 4)
    """

    def __init__(
        self, sceptic: ContinuousSceptic, bits: int = 64, *, enforce: bool = False
    ) -> None:
        self.sceptic, self._takemura = sceptic, Takemura(bits)
        self.bits = self._takemura.bits
        self._turn_order: TurnOrderValidator[tuple[Point, Fraction]] = TurnOrderValidator()
        self._capital_verifier = Verifier(StakeGainConfig(bits=self.bits)) if enforce else None

    def forecast(self, x: ObjectLike = ()) -> Fraction:
        """Return a safe move against Sceptic's function for the object `x`."""
        point, n = self._turn_order.accept_object(x), self._turn_order.round
        stakes = validate_move(as_real_function, self.sceptic.stakes(point), "Sceptic", n)
        p = self._takemura.respond(point, stakes)
        if (verifier := self._capital_verifier) is not None:
            verifier.process_round(Round(point, (p, evaluate_stake(stakes, p, self.bits, n)), 0))
            require_holds(verifier.findings.values())
        self._turn_order.pending = point, p
        return p

    def observe(self, y: object) -> Move:
        """Pass the label `y` to Sceptic, and return the completed round."""
        (x, p), label = self._turn_order.accept_label(y)
        self.sceptic.observe(p, label)
        self._takemura.observe(label)
        return Move(x, p, label)


class K29(KernelPlayer):
    """The defensive Forecaster against the kernel Sceptic.

    The Theorem: Qₙ ≤ n·c_F²/4 + 2·Σ slack, or n·c_F² + 2·Σ slack under the original rule. Other
    targets have their own factor in place of 1/4.

    Parameters
    ----------
    kernel
        A `Kernel` or its spec. The default is Sobolev.
    rule
        "k29", or "original", which lacks the diagonal term.
    bits
        Sceptic gains at most 2^−bits a round.
    direct
        Whether to use the defining sums, which take quadratic time.
    enforce
        Whether a verifier checks Proposition 2 and the Theorem after each label. A round in which
        either is not proved raises `ContractViolation`.
    target, level, label_range, classes, randomized, history, seed
        What is forecast, as for `forecast`. The target "classes" requires `classes`.

    Examples
    --------
    >>> import k29
    >>> player = k29.K29("constant", target="classes", classes=["rain", "sun"])
    >>> player.forecast()
    (Fraction(1, 2), Fraction(1, 2))
    >>> _ = player.observe("sun")
    >>> player.forecast()
    (Fraction(0, 1), Fraction(1, 1))
    """

    def __init__(
        self,
        kernel: Kernel | str | None = None,
        rule: Rule | str = Rule.K29,
        bits: int = 64,
        *,
        direct: bool = False,
        enforce: bool = False,
        target: Target | str | None = None,
        **target_options: Unpack[TargetOptions],
    ) -> None:
        super().__init__(create_target(target, **target_options), enforce=enforce)
        self.kernel, self.rule, self.bits = kernel, Rule(rule), validate_bits(bits)
        self.direct = direct

    def create_game(self, dimension: int) -> KernelGame:
        return create_kernel_game(
            self.kernel,
            dimension,
            target=self.target,
            rule=self.rule,
            bits=self.bits,
            direct=self.direct,
        )

    def forecast(self, x: ObjectLike = ()) -> Forecast:
        """Begin a round.

        Parameters
        ----------
        x
            The object: a number, or a sequence of K numbers.

        Returns
        -------
        Fraction or tuple of Fraction
            The forecast in the labels' own units, or one probability for each class. In a
            randomized game it is the draw; `choose_move` returns its distribution too.

        Examples
        --------
        >>> import k29
        >>> k29.K29().forecast(0)
        Fraction(1, 2)
        """
        return self._get_forecast(self.choose_move(x))

    def preview_forecast(self, x: ObjectLike = ()) -> Forecast:
        """Compute a forecast from the rounds that have ended, and change nothing.

        Parameters
        ----------
        x
            The object.

        Returns
        -------
        Fraction or tuple of Fraction
            What `forecast` would return.

        Examples
        --------
        >>> import k29
        >>> player = k29.K29()
        >>> player.preview_forecast(0) == player.forecast(0)
        True
        """
        return self._get_forecast(self.preview_move(x))

    def _get_forecast(self, move: object) -> Forecast:
        forecast: Forecast = self.target.space.unscale_forecast(get_move_fields(move)["p"])
        return forecast

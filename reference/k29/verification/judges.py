"""Verifiers that a user steps by hand, with moves that have not been validated."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import Number
from k29.arithmetic.verdicts import get_working_precision, validate_bits
from k29.claims.checks import Check, Claim, validate_constant
from k29.claims.findings import Finding, iterate_round_fields
from k29.claims.norm_bound import NormBoundCheck
from k29.claims.proposition2 import NAME as PROPOSITION_2, StakeGainCheck
from k29.errors import InputError
from k29.games.gambling import GamblingRound
from k29.games.kernel_game import create_kernel_game
from k29.games.kernel_state import KernelState
from k29.games.losses import Loss, as_loss
from k29.games.moves import as_label, as_probability, as_stake, validate_move
from k29.games.roles import ObjectLike
from k29.games.round_values import RoundValues
from k29.games.rounds import BareDecision, Decision, Move, MoveView, Round
from k29.games.state import GameState
from k29.kernels.base import Kernel
from k29.kernels.points import as_point
from k29.kernels.stakes import Rule
from k29.verification.config import GameConfig
from k29.verification.kernel_config import DecideConfig, ForecastConfig, KernelConfig
from k29.verification.verifier import Verifier


class _KernelJudge(Verifier[KernelState]):
    config: KernelConfig

    @property
    def moves(self) -> Sequence[Move]:
        """The rounds so far."""
        return MoveView(self.state.rounds)

    @property
    def allowance(self) -> Real:
        """What the bound was granted: nothing, if Q was always strictly under it."""
        checks = (tracker.check for tracker in self.trackers.values())
        return next(check.allowance for check in checks if isinstance(check, NormBoundCheck))

    def _observe_move(self, x: ObjectLike, move: object, y: Number) -> RoundValues | None:
        n = self.state.round_count + 1
        point = validate_move(as_point, x, "Reality", n)
        self.process_round(Round(point, move, validate_move(as_label, y, "Reality", n)))
        return self.state.latest_values if self.state.is_evaluated else None

    def _validate_probability(self, value: Number, player: str) -> Fraction:
        return validate_move(as_probability, value, player, self.state.round_count + 1)


class ForecastJudge(_KernelJudge):
    """Checks Proposition 2 and the Theorem for forecasts that are given round by round.

    Parameters
    ----------
    kernel, rule, bits, direct, claims
        As for `forecast`.
    dimension
        The number of coordinates of an object.
    lenient
        Check only the bound, with no allowance: no move is illegal.
    constant
        C, to check the bound C·‖f‖·√n in place of the rule's own. It implies `lenient`.

    Examples
    --------
    >>> import k29
    >>> judge = k29.ForecastJudge("constant")
    >>> judge.observe((), "1/2", 1).norm_squared, judge.verdict
    (Fraction(1, 4), <Verdict.HOLDS: 'holds'>)
    """

    def __init__(
        self,
        kernel: Kernel | str = "sobolev",
        dimension: int = 0,
        rule: Rule | str = Rule.K29,
        bits: int = 64,
        *,
        direct: bool = False,
        lenient: bool = False,
        constant: Number | None = None,
        claims: Iterable[Claim] = (),
    ) -> None:
        config = ForecastConfig(
            game=create_kernel_game(kernel, dimension, rule=rule, bits=bits, direct=direct),
            claims=list(claims),
            constant=validate_constant(constant),
            checks_moves=not lenient and constant is None,
        )
        super().__init__(config)

    def observe(self, x: ObjectLike, p: Number, y: Number) -> RoundValues:
        """Judge one more round, and return its gain, Q and the other values."""
        values = self._observe_move(x, self._validate_probability(p, "Forecaster"), y)
        assert values is not None
        return values


class DecisionJudge(_KernelJudge):
    """Checks Propositions 1 and 2 for decisions that are given round by round.

    Parameters
    ----------
    kernel, loss, bits, direct, claims
        As for `decide`.
    dimension
        The number of coordinates of an object.
    lenient
        Check only Proposition 1, with no allowance. Decisions may then come without forecasts.
    constant
        C, to check the bound C·(‖e∘D‖ + 1)·√n in place of the proved one. It implies `lenient`.

    Examples
    --------
    >>> import k29
    >>> judge = k29.DecisionJudge(lenient=True)
    >>> for _ in range(20):
    ...     _ = judge.observe(0, 0, 1)
    >>> judge.verdict
    <Verdict.VIOLATED: 'violated'>
    """

    def __init__(
        self,
        kernel: Kernel | str = "sobolev",
        dimension: int = 1,
        loss: Loss | str = "absolute",
        bits: int = 64,
        *,
        direct: bool = False,
        lenient: bool = False,
        constant: Number | None = None,
        claims: Iterable[Claim] = (),
    ) -> None:
        self.loss = as_loss(loss)
        config = DecideConfig(
            game=create_kernel_game(kernel, dimension, loss=self.loss, bits=bits, direct=direct),
            claims=list(claims),
            constant=validate_constant(constant),
            checks_moves=not lenient and constant is None,
        )
        super().__init__(config)

    def observe(
        self, x: ObjectLike, gamma: Number, y: Number, p: Number | None = None
    ) -> RoundValues | None:
        """Judge one more round. It has no values from the first infinite exposure on."""
        decision = self._validate_probability(gamma, "Predictor")
        if p is not None:
            forecast = self._validate_probability(p, "Predictor")
            return self._observe_move(x, Decision(decision, forecast), y)
        if self.config.checks_moves:
            raise InputError("decisions without their forecasts are judged with lenient=True")
        return self._observe_move(x, BareDecision(decision), y)


@dataclass(frozen=True, kw_only=True)
class StakeGainConfig(GameConfig[GameState[tuple[Fraction, Real], int]]):
    """Proposition 2 against any Sceptic. A round's move is the pair (p, S(p))."""

    name = "modified-protocol"
    bits: int

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        return {"bits": self.bits}

    def create_state(self) -> GameState[tuple[Fraction, Real], int]:
        return GameState(get_working_precision(self.bits))

    def create_checks(self, state: GameState[tuple[Fraction, Real], int]) -> list[Check[Any]]:
        return [StakeGainCheck(state, self.bits)]


def check_proposition_2(rounds: Iterable[GamblingRound], bits: int = 64) -> Finding:
    """Check that no stake could have won more than 2^−bits, whichever label came.

    Parameters
    ----------
    rounds
        The rounds of `modified_protocol` or `gambling_protocol`.
    bits
        The tolerance's exponent.

    Returns
    -------
    Finding

    Examples
    --------
    >>> import k29
    >>> sceptic = k29.FormulaSceptic("bias + 1/2 - p")
    >>> rounds = k29.modified_protocol(k29.Recorded([1, 0]), sceptic, k29.Takemura())
    >>> k29.check_proposition_2(rounds).verdict
    <Verdict.HOLDS: 'holds'>
    """
    verifier = Verifier(StakeGainConfig(bits=validate_bits(bits)))
    for n, (p, stake, y) in enumerate(iterate_round_fields(rounds, "p", "stake", "y"), 1):
        move = validate_move(as_probability, p, "Forecaster", n), as_stake(stake)
        verifier.process_round(Round((), move, y))
    return verifier.findings[PROPOSITION_2]

"""The configurations of `forecast` and `decide`: Proposition 2, a bound, and a user's claims."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from k29.arithmetic.enclosure import get_lower
from k29.arithmetic.exact import ZERO, is_in_unit_interval
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import Check, Claim, validate_claim
from k29.claims.findings import Finding
from k29.claims.norm_bound import NormBoundCheck, WithoutAllowanceCheck
from k29.claims.positivity import check_positivity
from k29.claims.proposition1 import UniformRegretCheck
from k29.claims.proposition2 import SafeMoveCheck
from k29.claims.theorem import TheoremCheck
from k29.games.decision_state import DecisionState
from k29.games.kernel_game import KernelGame, create_kernel_game
from k29.games.kernel_state import KernelState
from k29.games.round_formats import RoundFormat
from k29.games.targets import parse_target
from k29.verification.config import GameConfig, Header, Values, get_setting
from k29.verification.cross_check import choose_checkpoints, cross_check_stakes
from k29.verification.outcome import Outcome
from k29.verification.verifier import Verifier
lazy from k29.arithmetic.double_word.arrays import IntervalArray
lazy from k29.games.blocks import Block

_WITHOUT_ALLOWANCE = {HOLDS: "met too", VIOLATED: "not met", UNDECIDED: "undecided"}
_SAMPLED_NOTE = "Under the sampled history, Q is bounded only in expectation, so it is not checked."


@dataclass(frozen=True, kw_only=True)
class KernelConfig(GameConfig[KernelState]):
    """Any game against the kernel Sceptic."""

    requires_rounds = False
    game: KernelGame
    claims: Sequence[Claim] = ()
    constant: Fraction | None = None
    """A user's C in the bound, in place of the proved one."""
    checks_moves: bool = True
    """Whether Proposition 2 is checked. If not, no gain counts towards the allowance."""

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        return self.game.get_settings(for_trace=for_trace)

    def get_round_format(self) -> RoundFormat[Any, Any]:
        return self.game.label_space

    def get_dimension(self) -> int:
        return self.game.dimension

    @property
    def is_quadratic(self) -> bool:
        return self.game.is_quadratic

    def create_state(self) -> KernelState:
        state_type = KernelState if self.game.loss is None else DecisionState
        return state_type(self.game, choose_checkpoints(self.game))

    def create_checks(self, state: KernelState) -> list[Check[Any]]:
        checks: list[Check[Any]] = [self.create_move_check(state)] if self.checks_moves else []
        if (bound := self.create_bound_check(state)) is not None:
            checks += [bound, WithoutAllowanceCheck(bound)]
        return checks + [validate_claim(claim)(state) for claim in self.claims]

    def create_move_check(self, state: KernelState) -> SafeMoveCheck:
        return SafeMoveCheck(state)

    def create_bound_check(self, state: KernelState) -> NormBoundCheck[Any] | None:
        if not self.game.label_space.has_certain_bound:
            return None
        if isinstance(state, DecisionState):
            return UniformRegretCheck(state, self.constant)
        return TheoremCheck(state, self.constant)

    def check_assumptions(self) -> list[Finding]:
        kernel = self.game.kernel
        return [] if kernel.positive else [check_positivity(kernel, len(self.game.names))]

    def get_round_values(self, state: KernelState, precision: int) -> Values:
        if not state.is_evaluated:
            return {}
        return {"norm_squared": state.get_values(precision).norm_squared}

    def get_block_values(self, block: Block) -> dict[str, IntervalArray]:
        return {"norm_squared": block.norm_squared}

    def get_totals(self, state: KernelState, precision: int) -> Values:
        totals: dict[str, Any] = {}
        if isinstance(state, DecisionState):
            totals["total_loss"] = state.get_total_loss(precision)
        if not state.rounds:
            totals |= {"norm_squared": ZERO, "slack": ZERO}
        elif state.is_evaluated:
            values = state.get_values(precision)
            totals |= {"norm_squared": values.norm_squared, "slack": values.slack}
        if "p" in self.get_round_format().keys and self.game.label_space.residual_size == 1:
            totals["bias"] = state.get_bias()
        return totals

    def create_revised_config(self, state: KernelState) -> Self | None:
        """An object outside the unit cube can raise c_F², for the rounds before it too."""
        game = self.game
        if game.has_known_c_squared or game.largest_diagonal is not None:
            return None
        if all(is_in_unit_interval(t) for round in state.evaluated_rounds for t in round.x):
            return None
        diagonal = state.enclose_largest_diagonal(state.precision)
        if get_lower(diagonal) <= get_lower(game.enclose_c_squared(state.precision)):
            return None
        return replace(self, game=replace(game, largest_diagonal=diagonal))

    def cross_check(self, state: KernelState) -> list[int]:
        return cross_check_stakes(state)

    def complete_outcome(self, outcome: Outcome, verifier: Verifier[KernelState]) -> Outcome:
        """Add the allowance, and the verdict on the bound without it."""
        if not self.game.label_space.has_certain_bound:
            return replace(outcome, notes=[*outcome.notes, _SAMPLED_NOTE])
        if (tracker := verifier.trackers.get(WithoutAllowanceCheck.name)) is None:
            return outcome
        assert isinstance(tracker.check, WithoutAllowanceCheck)
        bound, totals = tracker.check.bound, dict(outcome.totals)
        if "slack" in totals:
            bias = {"bias": totals.pop("bias")} if "bias" in totals else {}
            totals |= {"allowance": bound.allowance, **bias}
        if not self.game.kernel.positive:
            return replace(outcome, totals=totals)
        note = f"Without any allowance, the bound on Q is {_WITHOUT_ALLOWANCE[tracker.verdict]}."
        return replace(
            outcome,
            totals=totals,
            notes=[] if bound.tight_round is None else [note],
            details={"without_allowance": str(tracker.verdict), **outcome.details},
        )


@dataclass(frozen=True, kw_only=True)
class ForecastConfig(KernelConfig):
    name = "forecast"

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        return cls(game=parse_kernel_game(header, "rule", direct=direct))


@dataclass(frozen=True, kw_only=True)
class DecideConfig(KernelConfig):
    name = "decide"

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        return cls(game=parse_kernel_game(header, "loss", direct=direct))


def parse_kernel_game(header: Header, kind: str, *, direct: bool) -> KernelGame:
    """The game of a header that has the key `kind`, which is "rule" or "loss"."""
    kernel, dimension = get_setting(header, "kernel", str), get_setting(header, "dimension", int)
    options: dict[str, Any] = {kind: get_setting(header, kind, str)}
    options["target"] = parse_target(header)
    bits = get_setting(header, "bits", int)
    return create_kernel_game(kernel, dimension, bits=bits, direct=direct, **options)

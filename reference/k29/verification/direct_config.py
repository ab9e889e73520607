"""The configurations of the direct approach: the games "direct" and "levin"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.exact import quote_value
from k29.arithmetic.verdicts import get_working_precision, validate_bits
from k29.claims.bayes import BayesCheck, CountableBayesCheck
from k29.claims.checks import Check
from k29.claims.levin import LevinCheck, LevinState, SemimeasureCheck
from k29.claims.regret import AggregatingCheck, WeakAggregatingCheck
from k29.errors import InputError
from k29.experts.pool import ExpertPool, validate_rate
from k29.experts.state import AdviceFormat, AdvisedDecision, ExpertState
from k29.games.round_formats import BareDecisionFormat, parse_quoted_number
from k29.verification.aggregate_config import parse_weights
from k29.verification.config import DEFAULT_BITS, GameConfig, Header, Values, get_setting
from k29.verification.outcome import Outcome
from k29.verification.verifier import Verifier

_LOSSES = {
    BayesCheck.name: "log",
    AggregatingCheck.name: "square",
    WeakAggregatingCheck.name: "absolute",
}


@dataclass(frozen=True, kw_only=True)
class MixtureConfig(GameConfig[ExpertState]):
    """The regret bound of an algorithm that merges the recorded advice of strategies."""

    name = "direct"
    algorithm: str
    weights: Sequence[Fraction]
    bits: int | None
    rate: Fraction | None = None
    """The Weak Aggregating Algorithm's c."""
    countable_pool: ExpertPool | None = None
    """The pool from which further strategies are added, if the class is infinite."""

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        if (algorithm := get_setting(header, "algorithm", str)) not in _LOSSES:
            raise InputError(
                f"algorithm must be one of {', '.join(_LOSSES)}; got {quote_value(algorithm)}"
            )
        bits = validate_bits(get_setting(header, "bits", int)) if "bits" in header else None
        rate = None
        if algorithm == WeakAggregatingCheck.name:
            rate = validate_rate(parse_quoted_number(get_setting(header, "rate", str)))
        return cls(algorithm=algorithm, weights=parse_weights(header), bits=bits, rate=rate)

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        settings: dict[str, Any] = {"algorithm": self.algorithm}
        if self.countable_pool is None:
            settings["weights"] = list(map(format_exact, self.weights))
        elif for_trace:
            raise InputError("a trace cannot hold a Countable, whose strategies are Python code")
        if self.rate is not None:
            settings["rate"] = format_exact(self.rate)
        return settings if self.bits is None else settings | {"bits": self.bits}

    def get_round_format(self) -> AdviceFormat:
        return AdviceFormat(AdvisedDecision)

    def create_state(self) -> ExpertState:
        precision = get_working_precision(self.bits or DEFAULT_BITS)
        return ExpertState(_LOSSES[self.algorithm], self.weights, precision)

    def create_checks(self, state: ExpertState) -> list[Check[ExpertState]]:
        if self.countable_pool is not None:
            return [CountableBayesCheck(state, self.bits, self.countable_pool)]
        if self.rate is not None:
            return [WeakAggregatingCheck(state, self.bits, self.rate)]
        check_type = BayesCheck if self.algorithm == BayesCheck.name else AggregatingCheck
        return [check_type(state, self.bits)]

    def get_totals(self, state: ExpertState, precision: int) -> Values:
        return {"total_loss": state.player_loss.enclose_total(precision)}

    def complete_outcome(self, outcome: Outcome, verifier: Verifier[ExpertState]) -> Outcome:
        """A countable pool has already observed the rounds, so they cannot be replayed."""
        return outcome if self.countable_pool is None else replace(outcome, replay=None)


@dataclass(frozen=True, kw_only=True)
class LevinConfig(GameConfig[LevinState]):
    """Levin's bound. The verifier searches for the programs itself, so there is no advice."""

    name = "levin"
    length: int
    steps: int

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        length, steps = get_setting(header, "length", int), get_setting(header, "steps", int)
        return cls(length=length, steps=steps)

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        return {"length": self.length, "steps": self.steps}

    def get_round_format(self) -> BareDecisionFormat:
        return BareDecisionFormat()

    def create_state(self) -> LevinState:
        return LevinState(self.length, self.steps)

    def create_checks(self, state: LevinState) -> list[Check[LevinState]]:
        return [LevinCheck(state), SemimeasureCheck(state)]

    def get_totals(self, state: LevinState, precision: int) -> Values:
        return {"total_loss": state.player_loss.enclose_total(precision)}

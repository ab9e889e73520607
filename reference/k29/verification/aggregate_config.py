"""The configuration of `aggregate`: defensive forecasting with expert advice, or an audit of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from k29.arithmetic.decimals import brief, format_exact
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.exact import Number, exact, is_in_unit_interval, quote_value
from k29.arithmetic.verdicts import get_working_precision, validate_bits
from k29.claims.checks import Check
from k29.claims.expert_advice import AggregationState, ExpertGainCheck, ExpertRegretCheck
from k29.errors import InputError
from k29.experts.fixed_point import validate_loss
from k29.experts.pool import validate_weights
from k29.experts.state import AdviceFormat, AdvisedForecast
from k29.formatting import format_table, quote_unprintable
from k29.games.round_formats import parse_quoted_number
from k29.verification.config import DEFAULT_BITS, GameConfig, Header, Values, get_setting
from k29.verification.cross_check import require_agreement
from k29.verification.outcome import Outcome, encode_value, get_digit_count
from k29.verification.verifier import Verifier
lazy from k29.specification.stakes import enclose_expert_stakes


@dataclass(frozen=True, kw_only=True)
class AggregateConfig(GameConfig[AggregationState]):
    name = "aggregate"
    loss: str
    experts: Sequence[str]
    weights: Sequence[Fraction]
    bits: int = DEFAULT_BITS
    tolerance: Fraction | None = None
    """In an audit, the largest legal gain. It replaces 2^−bits."""

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        names = get_setting(header, "experts", list)
        if not names or not all(isinstance(name, str) for name in names):
            raise InputError(f"experts must be a non-empty list of names; got {quote_value(names)}")
        if len(set(names)) < len(names):
            raise InputError("experts must be distinct names")
        config = cls(
            loss=validate_loss(get_setting(header, "loss", str)),
            experts=names,
            weights=parse_weights(header, len(names)),
        )
        if "tolerance" in header:
            tolerance = validate_tolerance(parse_quoted_number(header["tolerance"]))
            return replace(config, tolerance=tolerance)
        return replace(config, bits=validate_bits(get_setting(header, "bits", int)))

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        weights = list(map(format_exact, self.weights))
        settings = {"loss": self.loss, "experts": list(self.experts), "weights": weights}
        if self.tolerance is None:
            return {**settings, "bits": self.bits}
        return {**settings, "tolerance": format_exact(self.tolerance)}

    def get_round_format(self) -> AdviceFormat:
        return AdviceFormat(AdvisedForecast)

    def create_state(self) -> AggregationState:
        tolerance = Fraction(1, 1 << self.bits) if self.tolerance is None else self.tolerance
        precision = get_working_precision(self.bits)
        return AggregationState(self.loss, self.weights, precision, tolerance)

    def create_checks(self, state: AggregationState) -> list[Check[Any]]:
        return [ExpertGainCheck(state), ExpertRegretCheck(state, self.experts)]

    def get_totals(self, state: AggregationState, precision: int) -> Values:
        return {"total_loss": state.player_loss.enclose_total(precision)}

    def cross_check(self, state: AggregationState) -> list[int]:
        """Compare S in the state's checkpoints with the specification's."""
        rounds = ((move[0], move.advice, y) for _, move, y in state.rounds)
        expected = enclose_expert_stakes(
            self.loss, self.weights, rounds, state.checkpoints.keys(), state.precision
        )
        for n, (stake, error, scale) in state.checkpoints.items():
            own = Enclosure.from_fixed(stake, error, scale, scale)
            require_agreement(n, own, expected[n], "the specification")
        return sorted(state.checkpoints)

    def complete_outcome(self, outcome: Outcome, verifier: Verifier[AggregationState]) -> Outcome:
        """Add each expert's loss, and the regret against it."""
        state, digits = verifier.state, get_digit_count(outcome.settings)
        losses, regrets, rows = {}, {}, [("expert", "weight", "loss", "regret")]
        for k, name in enumerate(self.experts):
            loss = state.expert_losses[k].enclose_total(state.precision)
            regret = state.enclose_regret(k, state.precision)
            losses[name] = encode_value("loss", loss, digits)
            regrets[name] = encode_value("regret", regret, digits)
            label = quote_unprintable(name)
            rows.append((label, brief(self.weights[k]), brief(loss), brief(regret)))
        slack = format_exact(state.slack)
        details = {**outcome.details, "slack": slack, "expert_losses": losses, "regrets": regrets}
        return replace(outcome, notes=["", *format_table(rows)], details=details)


def parse_weights(header: Header, expert_count: int | None = None) -> list[Fraction]:
    weights = list(map(parse_quoted_number, get_setting(header, "weights", list)))
    return validate_weights(weights, len(weights) if expert_count is None else expert_count)


def validate_tolerance(tolerance: Number) -> Fraction:
    if not is_in_unit_interval(value := exact(tolerance)):
        raise InputError(f"tolerance must be in [0, 1]; got {quote_value(tolerance)}")
    return value

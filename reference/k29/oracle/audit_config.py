"""The configuration of an audit: what a candidate claims to play, and its tolerances."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self, TypedDict, Unpack, cast

from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import get_lower, get_midpoint
from k29.arithmetic.exact import ZERO, Number, Point, quote_value
from k29.arithmetic.verdicts import VIOLATED
from k29.claims.checks import Claim, Comparison
from k29.claims.norm_bound import NormBoundCheck
from k29.claims.proposition1 import UniformRegretCheck
from k29.errors import InputError
from k29.games.decision_state import DecisionState
from k29.games.kernel_game import KernelGame, create_kernel_game
from k29.games.kernel_state import KernelState
from k29.games.losses import Loss
from k29.games.move_path import has_scalar_moves
from k29.games.real_losses import get_default_loss
from k29.games.round_formats import BareDecisionFormat, RoundFormat
from k29.games.targets import Target, create_target, parse_target
from k29.kernels.base import Kernel
from k29.kernels.points import as_point
from k29.kernels.stakes import Rule
from k29.oracle.audit_summary import summarize_audit
from k29.verification.config import Header, get_setting
from k29.verification.kernel_config import KernelConfig
from k29.verification.outcome import Outcome
from k29.verification.tolerance_check import ToleranceCheck
from k29.verification.tolerances import (
    DEFAULT_TOLERANCE,
    TolerancePolicy,
    create_tolerance_policy,
    parse_size,
)
from k29.verification.verifier import Verifier
lazy from k29.search.worst_rule import find_worst_rule
lazy from k29.workbench.variants import Variant, parse_variant

ANY_RULE = "any"
"""The rule of moves that do not claim to be K29's. Only the bound is checked for them."""
_WITH_FORECASTS, _WITHOUT_FORECASTS = "p and gamma", "gamma"
"""The values of the header's `given`: what a Predictor's record holds."""
TARGET_KEYS = "level", "label_range", "classes", "randomized", "history"
_BITS = 64
_MAX_DIAGONAL_RATIO = 10**5
"""The default tolerance uses at most this multiple of the largest 𝐊(z, z) in place of c_F²."""


class AuditOptions(TypedDict, total=False):
    """The keyword arguments that say how a candidate is judged. `audit` describes them."""

    kernel: Kernel | str | None
    rule: Rule | str
    loss: Loss | str | None
    variant: Variant | None
    tolerance: Number | None
    within: Number | None
    precision: str | None
    claims: Sequence[Claim]
    direct: bool
    target: Target | str | None
    level: Number | None
    label_range: Iterable[Number] | None
    classes: Iterable[object] | int | None
    randomized: bool | None
    history: str | None


class RuleSearchCheck(UniformRegretCheck, supports_blocks=True):
    """Proposition 1, with a wider search for a refuting rule D after the last round."""

    def evaluate_game(self, precision: int) -> Comparison | None:
        if self.first_uncertified_round is None or self.running_verdict is VIOLATED:
            return None
        state = self.state
        violation = find_worst_rule(
            [(x, move.gamma, y) for x, move, y in state.rounds],
            state.game.kernel,
            state.loss,
            self.get_rate(precision),
            state.allowance,
            first_round=self.first_uncertified_round,
            precision=precision,
        )
        if violation is None:
            return None
        rule, n, regret, bound, norm = violation
        note = f"‖{state.loss.exposure_of_rule}‖ = {brief(norm)}; another D may fail sooner"
        return Comparison(VIOLATED, regret, bound, "regret", note, lambda: rule, round=n)


@dataclass(frozen=True, kw_only=True)
class AuditConfig(KernelConfig):
    """Each move is judged on the candidate's own history. Build it with `create_audit_config`."""

    name, requires_rounds = "audit", True
    policy: TolerancePolicy
    max_adjustment: Fraction = DEFAULT_TOLERANCE
    """How far `MoveParser` may change a number to make a move valid, apart from `precision`."""
    has_forecasts: bool = True
    diagnoses: bool = True
    """Whether to look for a known fault that explains the illegal moves."""
    longer_run: Verifier[KernelState] | None = None
    """A longer failed game of the same candidate, which a diagnosis must fit too."""

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        has_decisions = "loss" in header
        names = ["tolerance"] * (header.get("rule") != ANY_RULE)
        names += [name for name in ("within", "precision") if name in header]
        options: dict[str, Any] = {"direct": direct}
        if header.keys() & {"discount", "sceptic"}:
            options["variant"] = parse_variant({**header, "bits": _BITS})
        else:
            names += ["kernel", "rule", *["loss"] * has_decisions]
            options["target"] = parse_target(header)
        options |= {name: get_setting(header, name, str) for name in names}
        dimension = get_setting(header, "dimension", int)
        config = create_audit_config(dimension, has_decisions=has_decisions, **options)
        given = get_setting(header, "given", str) if has_decisions else _WITH_FORECASTS
        if given not in (_WITH_FORECASTS, _WITHOUT_FORECASTS):
            expected = f"{_WITH_FORECASTS!r} or {_WITHOUT_FORECASTS!r}"
            raise InputError(f"given must be {expected}, not {quote_value(given)}")
        if given == _WITHOUT_FORECASTS:
            config.game.target.require_binary("a trace of decisions without forecasts")
            if config.checks_moves:
                raise InputError("decisions without their forecasts can only have the rule any")
        if "within" in header:  # Like a trace's moves, it is already on the kernel's scale.
            within = parse_size(options["within"], "within")
            config = replace(config, policy=replace(config.policy, within=within))
        return cast(Self, replace(config, has_forecasts=given == _WITH_FORECASTS))

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        if for_trace and not (self.game.is_standard or self.checks_moves):
            raise InputError("a trace holds no claims, so a variant needs a rule other than any")
        settings = super().get_settings(for_trace=for_trace)
        del settings["bits"]
        if self.game.loss is not None:
            settings |= {"given": _WITH_FORECASTS if self.has_forecasts else _WITHOUT_FORECASTS}
            settings |= {"rule": str(self.game.rule)}
        return settings | (self.policy.get_settings() if self.checks_moves else {"rule": ANY_RULE})

    def get_round_format(self) -> RoundFormat[Any, Any]:
        return super().get_round_format() if self.has_forecasts else BareDecisionFormat()

    def create_move_check(self, state: KernelState) -> ToleranceCheck:
        return ToleranceCheck(state, self.policy)

    def create_bound_check(self, state: KernelState) -> NormBoundCheck[Any] | None:
        if not self.game.is_standard:
            return None  # No bound is known for a variant. Its `claims` state one.
        if isinstance(state, DecisionState) and self.game.target.is_binary:
            return RuleSearchCheck(state)
        return super().create_bound_check(state)

    def complete_outcome(self, outcome: Outcome, verifier: Verifier[KernelState]) -> Outcome:
        outcome = super().complete_outcome(outcome, verifier)
        if "allowance" in outcome.totals:
            totals = {**outcome.totals, "allowance": verifier.state.allowance}
            outcome = replace(outcome, totals=totals)
        return summarize_audit(outcome, verifier, self.longer_run, diagnoses=self.diagnoses)


def create_audit_config(
    dimension: int,
    *,
    has_decisions: bool | None = None,
    column_names: Sequence[str] = (),
    **options: Unpack[AuditOptions],
) -> AuditConfig:
    """Validate `options`, and reject any that would have no effect.

    `has_decisions` says whether the candidate is a Predictor. If it is None, only a variant with
    a loss is one.
    """
    if (rule := options.get("rule", Rule.K29)) not in (*Rule, ANY_RULE):
        raise InputError(f"{quote_value(rule)} is not a rule; the rules are k29, original and any")
    if options.get("variant") is None:
        game = _create_standard_game(dimension, bool(has_decisions), column_names, options)
    else:
        game = _create_variant_game(dimension, has_decisions, options)
    tolerance, claims = options.get("tolerance"), list(options.get("claims", ()))
    if rule == ANY_RULE:
        _validate_any_rule(game, options, has_claims=bool(claims))
    policy = create_tolerance_policy(
        game, tolerance, options.get("within"), options.get("precision")
    )
    return AuditConfig(
        game=game,
        policy=policy,
        max_adjustment=DEFAULT_TOLERANCE if tolerance is None else policy.tolerance,
        checks_moves=rule != ANY_RULE,
        claims=claims,
    )


def _create_standard_game(
    dimension: int, has_decisions: bool, column_names: Sequence[str], options: AuditOptions
) -> KernelGame:
    rule, loss = options.get("rule", Rule.K29), options.get("loss")
    if has_decisions and rule == Rule.ORIGINAL:
        raise InputError("a Predictor has no original rule; use the rule k29, or any")
    if loss is not None and not has_decisions:
        raise InputError(
            "a loss applies to decisions: give audit the decisions, or give duel the game decide"
        )
    target_options: dict[str, Any] = {key: options.get(key) for key in TARGET_KEYS}
    target = create_target(options.get("target"), loss=loss, **target_options)
    return create_kernel_game(
        options.get("kernel"),
        dimension,
        target=target,
        rule=Rule.K29 if rule == ANY_RULE else rule,
        loss=(loss or get_default_loss(target)) if has_decisions else None,
        direct=options.get("direct", False),
        column_names=column_names,
    )


def _create_variant_game(
    dimension: int, has_decisions: bool | None, options: AuditOptions
) -> KernelGame:
    if not isinstance(variant := options["variant"], Variant):
        raise InputError(f"variant must be a k29.Variant; got {quote_value(variant)}")
    given = [key for key in ("kernel", "loss", "target", *TARGET_KEYS) if options.get(key)]
    if given := given + ["rule"] * (options.get("rule") == Rule.ORIGINAL):
        raise InputError(f"variant defines the whole game, so {given[0]} cannot be given too")
    if options.get("within") is not None and variant.sceptic is not None:
        raise InputError("within needs a continuous S, which a variant's Sceptic need not have")
    game = replace(variant, bits=_BITS).create_game(dimension, direct=options.get("direct", False))
    if has_decisions not in (None, game.loss is not None):
        expected = "forecasts without decisions" if game.loss is None else "decisions"
        raise InputError(f"this variant needs a candidate that makes {expected}")
    return game


def _validate_any_rule(game: KernelGame, options: AuditOptions, *, has_claims: bool) -> None:
    # For other moves, `tolerance` also says how far probabilities may be from summing to 1.
    for name in ["tolerance"] * has_scalar_moves(game) + ["within", "precision"]:
        if options.get(name) is not None:
            raise InputError(
                f"{name} has no effect under the rule any, which judges no move"
                + "; decisions without forecasts always have that rule" * (game.loss is not None)
            )
    if not (has_claims or (game.is_standard and game.label_space.has_certain_bound)):
        subject = "the sampled history" if game.is_standard else "a variant"
        raise InputError(f"the rule any checks only the bound on Q, and {subject} has none")


def estimate_diagonal(game: KernelGame, x: Sequence[Number]) -> Fraction:
    """Return roughly the largest 𝐊(z, z) at the object `x`."""
    forecast_size = len(game.names) - game.dimension
    forecasts: list[list[Number]] = [[p] * forecast_size for p in (0, 0.5, 1)]
    if game.target.classes is not None:
        forecasts = [[int(i == j) for i in range(forecast_size)] for j in range(forecast_size)]
        forecasts.append([Fraction(1, forecast_size)] * forecast_size)
    points = (as_point([*forecast, *x]) for forecast in forecasts)
    return max(get_midpoint(game.kernel.diagonal(z, 32)) for z in points)


def limit_default_tolerance(config: AuditConfig, objects: Iterable[Point]) -> AuditConfig:
    """Lower the default tolerance if 𝐊(z, z) is far under c_F² at all `objects`.

    In 100 dimensions it can be near 1e-9·c_F², and then almost every move would be legal.
    """
    game, largest = config.game, ZERO
    c_squared = get_lower(game.enclose_c_squared(game.precision))
    for x in objects:
        largest = max(largest, estimate_diagonal(game, x) * _MAX_DIAGONAL_RATIO)
        if largest >= c_squared:
            return config
    tolerance = Fraction(brief(config.policy.tolerance * largest / c_squared, 17))
    if game.loss is not None:  # S also has the terms of the exposure, which are not small.
        tolerance = max(tolerance, DEFAULT_TOLERANCE)
    policy = replace(config.policy, tolerance=tolerance or config.policy.tolerance)
    return replace(config, policy=policy)


def validate_option_names(function_name: str, options: AuditOptions) -> None:
    if unknown := options.keys() - AuditOptions.__optional_keys__:
        raise TypeError(f"{function_name}() got an unexpected keyword argument {min(unknown)!r}")

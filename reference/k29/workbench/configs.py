"""The configuration of a counterexample, which is also the header of its trace."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, Self

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.exact import exact
from k29.claims import proposition1, theorem
from k29.claims.checks import Check, Claim, validate_constant
from k29.claims.particular import regret_against
from k29.errors import InputError
from k29.games.kernel_game import KernelGame, encode_as_text
from k29.games.kernel_state import KernelState
from k29.spaces.constant_rule import ConstantGrid
from k29.spaces.grids import Grid
from k29.verification.config import Header, get_setting
from k29.verification.outcome import Outcome
from k29.verification.verifier import Verifier
from k29.workbench.chains import Chain
from k29.workbench.variants import VariantConfig, parse_variant

BOUND_NAMES = theorem.NAME, proposition1.NAME
_DETAIL_KEYS = "witness", "definitions", "start", "name"
"""These settings are in the JSON and the trace, but not in a summary's title."""


class Bound(NamedTuple):
    """The Theorem or Proposition 1 with any constant. The latter is judged against `rule`."""

    name: str
    constant: Fraction
    rule: Grid | None = None

    def create_claim(self, game: KernelGame) -> Claim:
        validate_constant(self.constant)
        if game.discount != 1:
            raise InputError(f"{self.name} has no discount; write the variant's bound as a Chain")
        if (game.loss is None) != (self.name == theorem.NAME):
            raise InputError("theorem is about forecasts, and proposition-1 about a loss")
        if self.name == theorem.NAME:
            return partial(theorem.TheoremCheck, constant=self.constant)
        return regret_against(self.rule, constant=self.constant, name=self.name)


@dataclass(frozen=True, kw_only=True)
class RefuteConfig(VariantConfig):
    """It also checks Proposition 2, since only a game of safe moves refutes a strategy's bound.

    For the same reason a bound gets its allowance: rounding a forecast is no counterexample.
    """

    name = "refute"
    claim: Bound | Chain

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        dimension = get_setting(header, "dimension", int)
        game = parse_variant(header).create_game(dimension, direct=direct)
        return cls(game=game, claim=_parse_claim(header))

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        claim, game = self.claim, super().get_settings(for_trace=for_trace)
        if isinstance(claim, Bound):
            witness = {} if claim.rule is None else {"witness": claim.rule.to_json()}
            constant = format_exact(claim.constant)
            return {"claim": claim.name, "constant": constant, **game, **witness}
        definitions = {
            name: encode_as_text(definition, name, for_trace)
            for name, definition in claim.definitions.items()
        }
        start = {name: format_exact(value) for name, value in claim.start.items()}
        chain_settings = {"name": claim.name, "definitions": definitions, "start": start}
        return {"claim": claim.text, **game, **chain_settings}

    def create_checks(self, state: KernelState) -> list[Check[Any]]:
        claim = self.claim.create_claim(self.game) if isinstance(self.claim, Bound) else self.claim
        return [*super().create_checks(state), claim(state)]

    def get_summary_settings(self) -> dict[str, Any]:
        header = self.get_header(for_trace=False)
        return {key: value for key, value in header.items() if key not in _DETAIL_KEYS}

    def complete_outcome(self, outcome: Outcome, verifier: Verifier[KernelState]) -> Outcome:
        details = {key: outcome.settings[key] for key in _DETAIL_KEYS if key in outcome.settings}
        settings = self.get_summary_settings()
        return replace(outcome, settings=settings, details={**details, **outcome.details})


def _parse_claim(header: Header) -> Bound | Chain:
    if (text := get_setting(header, "claim", str)) not in BOUND_NAMES:
        texts, start = (get_setting(header, key, dict) for key in ("definitions", "start"))
        if reserved := texts.keys() & {"name", "start"}:
            raise InputError(f"{min(reserved)} cannot be the name of a quantity")
        definitions = {name: get_setting(texts, name, str) for name in texts}
        return Chain(text, name=get_setting(header, "name", str), start=start, **definitions)
    constant = exact(get_setting(header, "constant", str))
    if text == theorem.NAME:
        return Bound(text, constant)
    witness = get_setting(header, "witness", dict)
    axes = get_setting(witness, "axes", dict)
    knots = {name: get_setting(axes, name, list) for name in axes}
    rule = Grid(knots, get_setting(witness, "values", list))
    if not all(0 <= value <= 1 for value in rule.values):
        raise InputError("the witness D must take its values in [0, 1]")
    return Bound(text, constant, rule if axes else ConstantGrid(rule.values[0]))

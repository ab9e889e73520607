"""The configuration of a gamble: the checks on Sceptic, and the evidence against Forecaster."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from k29.api.evidence import explain_evidence, state_conclusion
from k29.arithmetic.decimals import brief, format_upper_bound
from k29.arithmetic.enclosure import as_real
from k29.arithmetic.exact import quote_value, validate_integer
from k29.arithmetic.verdicts import HOLDS, VIOLATED
from k29.claims.checks import Check, Comparison
from k29.claims.solvency import SolvencyCheck
from k29.claims.strong_law import CapitalBoundCheck
from k29.errors import InputError
from k29.games.gamble_state import GambleState
from k29.games.round_formats import BetFormat
from k29.kernels.points import MAX_DIMENSION
from k29.players.gambler import as_sceptic
from k29.players.likelihood.sceptic import LikelihoodSceptic
from k29.players.strong_law import CalibrationLaw, StrongLaw, TentLaw
from k29.verification.config import GameConfig, Header, Values, get_setting
from k29.verification.outcome import Outcome
from k29.verification.verifier import Verifier

SCEPTICS: dict[str, Callable[[], TentLaw | LikelihoodSceptic]] = {
    "likelihood": LikelihoodSceptic,
    "strong-law": StrongLaw,
    "unbanked": lambda: StrongLaw(banked=False),
    "calibration": CalibrationLaw,
}
USER_DEFINED = "own"
"""What a trace calls a Sceptic who was Python code."""


def create_named_sceptic(name: str) -> TentLaw | LikelihoodSceptic:
    if name not in SCEPTICS:
        raise InputError(
            f"{quote_value(name)} is not a Sceptic; the Sceptics are {', '.join(SCEPTICS)}"
        )
    return SCEPTICS[name]()


class StrategyCheck(Check[GambleState]):
    """Each stake is the named Sceptic's, since stakes chosen with hindsight prove nothing."""

    name = "strategy"

    def __init__(self, state: GambleState, sceptic_name: str) -> None:
        super().__init__(state)
        self._sceptic_name = sceptic_name
        self._sceptic = as_sceptic(create_named_sceptic(sceptic_name))
        self._comparison: Comparison | None = Comparison(HOLDS)

    def start_round(self) -> None:
        if self._comparison is None or self._comparison.verdict is VIOLATED:
            self._comparison = None  # The replayed Sceptic has left the trace's game.
            return
        x, (p, stake), y = self.state.rounds[-1]
        if (expected := as_real(self._sceptic.stake(x, p))) != stake:
            note = (
                f"the stake differs by {brief(stake - expected)} from the {self._sceptic_name} "
                f"Sceptic's {brief(expected)}"
            )
            self._comparison = Comparison(VIOLATED, note=note)
        self._sceptic.observe(y)

    def evaluate(self, precision: int) -> Comparison | None:
        return self._comparison

    def get_note(self) -> str:
        return f"every stake is the {self._sceptic_name} Sceptic's"


@dataclass(frozen=True, kw_only=True)
class GambleConfig(GameConfig[GambleState]):
    name, requires_rounds = "gamble", False
    sceptic: str
    dimension: int = 0
    replays_sceptic: bool = False
    """Whether the stakes come from a file, and so must be compared with the named Sceptic's."""
    forecast_column: str | None = None

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        dimension = validate_integer(header.get("dimension", 0), "dimension", 0, MAX_DIMENSION)
        sceptic = get_setting(header, "sceptic", str)
        column = (
            get_setting(header, "forecast_column", str) if "forecast_column" in header else None
        )
        return cls(
            sceptic=sceptic, dimension=dimension, replays_sceptic=True, forecast_column=column
        )

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        settings: dict[str, Any] = {"sceptic": self.sceptic}
        if self.dimension:
            settings["dimension"] = self.dimension
        if self.forecast_column is not None:
            settings["forecast_column"] = self.forecast_column
        return settings

    def get_round_format(self) -> BetFormat:
        return BetFormat()

    def get_dimension(self) -> int:
        return self.dimension

    def create_state(self) -> GambleState:
        return GambleState()

    def create_checks(self, state: GambleState) -> list[Check[GambleState]]:
        checks: list[Check[GambleState]] = [SolvencyCheck(state)]
        if self.sceptic == USER_DEFINED:
            return checks
        if isinstance(law := create_named_sceptic(self.sceptic), TentLaw):
            checks.append(CapitalBoundCheck(state, banked=law.banked, cells=law.cells))
        return [*checks, StrategyCheck(state, self.sceptic)] if self.replays_sceptic else checks

    def get_round_values(self, state: GambleState, precision: int) -> Values:
        return {"capital": state.capital}

    def get_totals(self, state: GambleState, precision: int) -> Values:
        return {"capital": state.capital, "peak": state.peak, "bias": state.bias}

    def complete_outcome(self, outcome: Outcome, verifier: Verifier[GambleState]) -> Outcome:
        state, names = verifier.state, (SolvencyCheck.name, StrategyCheck.name)
        is_fair = all(outcome.checks.get(name, HOLDS) is HOLDS for name in names)
        p_value = 1 / state.peak if is_fair else None
        is_user_defined = self.sceptic == USER_DEFINED
        return replace(
            outcome,
            notes=explain_evidence(p_value, state.peak_round, is_user_defined=is_user_defined),
            details={
                "peak_round": state.peak_round,
                "p_value": p_value and format_upper_bound(p_value, 17),
            },
            conclusion=state_conclusion(p_value, self.forecast_column),
        )

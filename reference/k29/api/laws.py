"""`obey`: the research programme, from laws to a Forecaster who is checked against each."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO, Point, quote_value
from k29.arithmetic.functions import RealFunction
from k29.arithmetic.verdicts import validate_bits
from k29.claims.checks import Check
from k29.claims.laws import LawCapitalCheck, LawsState, merge_stakes
from k29.claims.proposition2 import NAME as PROPOSITION_2, StakeGainCheck
from k29.errors import InputError
from k29.expressions.functions import as_real_function
from k29.games.modified import modified_protocol
from k29.games.roles import ContinuousSceptic, Reality
from k29.games.rounds import Round
from k29.players.gambler import evaluate_stake_precisely
from k29.players.laws import Laws, LawWeights, Merged
from k29.players.takemura import Takemura
from k29.verification.config import GameConfig, Values
from k29.verification.outcome import Outcome
from k29.verification.verifier import verify_rounds

_GUARD_BITS = 32
"""Each law's stake is evaluated to this many more bits than the gain's tolerance."""


@dataclass(frozen=True, kw_only=True)
class LawsConfig(GameConfig[LawsState]):
    name = "obey"
    weights: Mapping[str, Fraction]
    bits: int

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        return {"bits": self.bits}

    def create_state(self) -> LawsState:
        return LawsState(self.weights, self.bits)

    def create_checks(self, state: LawsState) -> list[Check[Any]]:
        laws = [LawCapitalCheck(state, name) for name in self.weights]
        return [StakeGainCheck(state, self.bits), *laws]

    def get_totals(self, state: LawsState, precision: int) -> Values:
        return {f"𝒦({name})": capital for name, capital in state.capitals.items()}


class _StakeRecorder:
    """A law whose function is evaluated at the forecast before the law observes the label."""

    def __init__(self, law: ContinuousSceptic, bits: int) -> None:
        self._law, self._bits, self._round_count = law, bits, 0
        self.stake: Real = ZERO

    def stakes(self, x: Point) -> RealFunction:
        self._stakes = as_real_function(self._law.stakes(x))
        return self._stakes

    def observe(self, p: Fraction, y: int) -> None:
        self._round_count += 1
        self.stake = evaluate_stake_precisely(self._stakes, p, self._bits, self._round_count)
        self._law.observe(p, y)


def obey(
    laws: Laws,
    reality: Reality,
    *,
    weights: LawWeights | None = None,
    bits: int = 64,
) -> Outcome:
    """Merge the laws, apply Proposition 2, and check in every round that each one is obeyed.

    Parameters
    ----------
    laws, weights
        As for `Merged`: sequences, or mappings from names.
    reality
        The source of objects and labels, such as `Recorded`.
    bits
        Each move's gain is at most 2^−bits.

    Returns
    -------
    Outcome
        It has `proposition-2` and one check for each law. Its totals are the final capitals.

    Examples
    --------
    >>> import k29
    >>> k29.obey({"unbiased": k29.StrongLaw()}, k29.Recorded([1, 1, 0])).verdict
    <Verdict.HOLDS: 'holds'>
    """
    if not hasattr(reality, "announce_label"):
        raise InputError(
            f"{quote_value(reality)} is not a Reality; try k29.Recorded(labels, objects)"
        )
    merged, bits = Merged(laws, weights), validate_bits(bits)
    recorders = [_StakeRecorder(law, bits + _GUARD_BITS) for law in merged.laws.values()]
    sceptic = Merged(recorders, merged.weights.values())
    if PROPOSITION_2 in merged.weights:
        raise InputError(f"{PROPOSITION_2} is the name of a check; give the law another")
    rounds = (
        Round(x, merge_stakes(p, [law.stake for law in recorders], merged.weights), y)
        for _, x, p, _, y, _ in modified_protocol(reality, sceptic, Takemura(bits), bits)
    )
    return verify_rounds(LawsConfig(weights=merged.weights, bits=bits), rounds)

"""The research programme: a Forecaster who is safe against Σ wᵢ·Sⁱ obeys every one of the laws.

The merged capital is Σ wᵢ·𝒦ⁱ, and Proposition 2 keeps it at most 1 + n·2^−bits. So

    𝒦ⁱₙ ≤ (1 + n·2^−bits + Σ_{j≠i} wⱼ·max(0, −𝒦ʲₙ)) / wᵢ.

The last sum is the other laws' negative capital, which is 0 for laws whose capital is nonnegative.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.enclosure import Real, get_sign
from k29.arithmetic.exact import ONE, ZERO
from k29.arithmetic.verdicts import get_working_precision
from k29.claims.checks import Check, Comparison, compare_values
from k29.games.capital import next_capital
from k29.games.rounds import Round
from k29.games.state import GameState


class LawStakes(NamedTuple):
    """A forecast, the merged stake against it, and each law's own."""

    p: Fraction
    merged_stake: Real
    stakes: Sequence[Real]


def merge_stakes(p: Fraction, stakes: Sequence[Real], weights: Mapping[str, Fraction]) -> LawStakes:
    terms = (stake * weight for stake, weight in zip(stakes, weights.values(), strict=True))
    return LawStakes(p, sum(terms, ZERO), stakes)


class LawsState(GameState[LawStakes, int]):
    """Each law's capital."""

    def __init__(self, weights: Mapping[str, Fraction], bits: int) -> None:
        super().__init__(get_working_precision(bits))
        self.weights, self.tolerance = weights, Fraction(1, 1 << bits)
        self.capitals: dict[str, Real] = dict.fromkeys(weights, ONE)
        self.first_negative_rounds: dict[str, int] = {}

    def add_round(self, round: Round[LawStakes, int]) -> None:
        super().add_round(round)
        for name, stake in zip(self.weights, round.move.stakes, strict=True):
            self.capitals[name] = next_capital(self.capitals[name], stake, round.move.p, round.y)
            if get_sign(self.capitals[name]) == -1:
                self.first_negative_rounds.setdefault(name, self.round_count)


class LawCapitalCheck(Check[LawsState]):
    """The bound on the capital of the law `name`."""

    quantity = "capital"

    def __init__(self, state: LawsState, name: str) -> None:
        super().__init__(state)
        self.name = name

    def evaluate(self, precision: int) -> Comparison:
        state = self.state
        debts = (
            maximum(ZERO, -capital) * state.weights[name]
            for name, capital in state.capitals.items()
            if name != self.name and get_sign(capital) != 1
        )
        bound = sum(debts, 1 + state.round_count * state.tolerance) / state.weights[self.name]
        return compare_values(state.capitals[self.name], bound)._replace(is_final=True)

    def get_note(self) -> str:
        if (n := self.state.first_negative_rounds.get(self.name)) is None:
            return ""
        return f"negative in round {n:,}; its debt raises the others' bounds"

    def describe_claim(self) -> str:
        return "Its capital is at most (1 + slack + the others' debt)/weight."

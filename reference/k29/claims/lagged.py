"""The law of large numbers can be enforced: |Σ_{i≤n} (yᵢ − pᵢ)| ≤ 1/2 for all n."""

from fractions import Fraction

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO
from k29.claims.checks import Check, Comparison, compare_values
from k29.games.gamble_state import update_bias
from k29.games.state import GameState


class BiasCheck(Check[GameState[Fraction, int]]):
    name, quantity = "bounded-bias", "|Σ(y − p)|"

    def __init__(self, state: GameState[Fraction, int], bound: Fraction) -> None:
        super().__init__(state)
        self._bound = bound
        self._bias: Real = ZERO

    def start_round(self) -> None:
        _, p, y = self.state.rounds[-1]
        self._bias = update_bias(self._bias, p, y)

    def evaluate(self, precision: int) -> Comparison:
        return compare_values(maximum(self._bias, -self._bias), self._bound)._replace(is_final=True)

    def describe_claim(self) -> str:
        return f"In every round, |Σ(y − p)| ≤ {self._bound}."

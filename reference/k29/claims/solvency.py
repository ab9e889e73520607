"""Solvency: in every round, Sceptic's capital is nonnegative for both possible labels."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial

from k29.arithmetic.decimals import brief, format_outward
from k29.claims.checks import Check, Comparison, compare_values
from k29.errors import IllegalMove
from k29.games.gamble_state import GambleState
from k29.games.gambling import GamblingRound


@dataclass(frozen=True)
class InsolvencyWitness:
    """A label for which Sceptic's capital would have been negative."""

    p: Fraction
    stake: Fraction

    @property
    def y(self) -> int:
        return int(self.stake < 0)

    def __str__(self) -> str:
        return f"S = {brief(self.stake)} at p = {brief(self.p, 17)}, so y = {self.y} ruins Sceptic"

    def to_json(self) -> dict[str, object]:
        return {"p": str(self.p), "stake": format_outward(self.stake, 20), "y": self.y}


def get_exact_stake(round: GamblingRound) -> Fraction:
    if not isinstance(round.stake, Fraction):
        cause = "the stake must be exact; k29.Gambler(law) makes exact stakes from any law"
        raise IllegalMove("Sceptic", round.n, cause)
    return round.stake


class SolvencyCheck(Check[GambleState]):
    """Each stake is checked against both labels."""

    name, quantity = "never-negative", "risk"

    def evaluate(self, precision: int) -> Comparison:
        p, stake = self.state.rounds[-1].move
        risk = stake * (p if stake.numerator > 0 else p - 1)
        return compare_values(
            risk, self.state.previous_capital, partial(InsolvencyWitness, p, stake)
        )

    def describe_claim(self) -> str:
        return "Sceptic never risks more than his capital, so it cannot become negative."

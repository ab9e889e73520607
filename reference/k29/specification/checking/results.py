"""Verdicts: on one round, on a check over all rounds, and on a game."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from k29.specification.arithmetic import ZERO, Real, add_terms, get_endpoints

HOLDS, UNDECIDED, VIOLATED = "holds", "undecided", "violated"

type Interval = tuple[Fraction, Fraction] | None
"""Exact endpoints, or None for +∞."""
type Values = dict[str, Real]
"""Quantities by their names in a trace."""


class RoundVerdict(NamedTuple):
    """The verdict on `value` ≤ `bound` in one round."""

    verdict: str
    value: Real
    bound: Real


class CheckResult(NamedTuple):
    """A check's verdict on the whole game, with the round that decided it or came closest."""

    verdict: str
    round: int | None = None
    quantity: str = ""
    value: Interval = None
    bound: Interval = None
    note: str = ""


class GameResult(NamedTuple):
    """A game's checks, and the recomputed values of each round and of the totals."""

    checks: dict[str, CheckResult]
    round_values: list[Values]
    totals: Values


class Slack(NamedTuple):
    """The total gain so far of the moves that are proved legal, and of those that may be."""

    lower: Real = ZERO
    upper: Real = ZERO
    are_all_legal: bool = True

    def add_gain(self, gain: Real, legality: str) -> Slack:
        return Slack(
            add_terms([self.lower, gain]) if legality == HOLDS else self.lower,
            add_terms([self.upper, gain]) if legality != VIOLATED else self.upper,
            self.are_all_legal and legality == HOLDS,
        )


def check_at_most(value: Real, lower_bound: Real, upper_bound: Real) -> RoundVerdict:
    """Decide value ≤ B, for a B that is known only to lie between the two bounds."""
    if value > upper_bound:
        return RoundVerdict(VIOLATED, value, upper_bound)
    return RoundVerdict(HOLDS if value <= lower_bound else UNDECIDED, value, lower_bound)


def convert_to_interval(value: Real) -> Interval:
    return None if value == arb("inf") else get_endpoints(value)


def summarize_rounds(quantity: str, round_verdicts: Sequence[RoundVerdict]) -> CheckResult:
    """Report the first violated round, or else the first undecided one, or else the closest."""
    if not round_verdicts:
        return CheckResult(HOLDS)
    verdicts = [round_verdict.verdict for round_verdict in round_verdicts]
    if VIOLATED in verdicts or UNDECIDED in verdicts:
        index = verdicts.index(VIOLATED if VIOLATED in verdicts else UNDECIDED)
    else:  # These floats select the round to display, and affect no verdict.
        ratios = [
            float(arb(value) / bound) if bound > 0 else 1 for _, value, bound in round_verdicts
        ]
        index = ratios.index(max(ratios))
    verdict, value, bound = round_verdicts[index]
    return CheckResult(
        verdict, index + 1, quantity, convert_to_interval(value), convert_to_interval(bound)
    )

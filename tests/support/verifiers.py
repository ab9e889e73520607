"""Driving the verifier and single checks by hand."""

from dataclasses import dataclass
from fractions import Fraction

from k29.arithmetic.exact import exact
from k29.games.gamble_state import GambleState
from k29.games.rounds import Bet, Round
from k29.kernels.points import as_point
from k29.oracle.audit_config import create_audit_config
from k29.verification.config import GameConfig
from k29.verification.verifier import Verifier


def audit_rounds(rounds, kernel, dimension, **options):
    """The verifier of an audit after the rounds (x, p, y)."""
    verifier = Verifier(create_audit_config(dimension, kernel=kernel, **options))
    for x, p, y in rounds:
        verifier.process_round(Round(as_point(x), exact(p), y))
    return verifier


def get_variance_term(values):
    """p(1 − p)·𝐊(z, z) in the round of these `RoundValues`."""
    p = getattr(values.round.move, "p", values.round.move)
    return values.stake_values[0].diagonal * (p * (1 - p))


class GivenCapitalState(GambleState):
    """A gamble in which a round's "stake" is the capital that it ends with."""

    def add_round(self, round):
        self.rounds.append(round)
        self.capital = round.move.stake


@dataclass(frozen=True, kw_only=True)
class SingleCheckConfig(GameConfig):
    name = "test"
    state: object
    create_check: object

    def get_settings(self, *, for_trace):
        return {}

    def create_state(self):
        return self.state

    def create_checks(self, state):
        return [self.create_check(state)]


class BetRunner:
    """One check of a gamble, fed round by round."""

    def __init__(self, create_check, state):
        self.state = state
        self.verifier = Verifier(SingleCheckConfig(state=state, create_check=create_check))
        (self.tracker,) = self.verifier.trackers.values()
        self.check = self.tracker.check

    def process_bet(self, p, stake, y):
        self.verifier.process_round(Round((), Bet(Fraction(p), stake), y))
        return self.tracker.latest.verdict

    def get_finding(self):
        return self.tracker.get_finding()

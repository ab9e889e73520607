"""A player who writes to whatever he is handed changes no verdict."""

from contextlib import suppress
from fractions import Fraction as F

import pytest

import k29
from k29.games.rounds import Decision
from k29.games.stake_view import StakeView
from k29.players import kernel_player
from k29.players.solvers.selection import choose_solver

ZERO_ENDS = k29.Enclosure.between(0, 0).ends


def overwrite(value, visited):
    """Make every enclosure and function that is reachable by attributes and items zero."""
    if id(value) in visited or isinstance(value, F | int | str | type):
        return
    visited.add(id(value))
    if isinstance(value, k29.Enclosure):
        value.ends = ZERO_ENDS
    elif isinstance(value, tuple | list):
        for item in value:
            overwrite(item, visited)
    elif isinstance(value, dict):
        overwrite(list(value.values()), visited)
    for name, attribute in list(getattr(value, "__dict__", {}).items()):
        overwrite(attribute, visited)
        with suppress(AttributeError, TypeError):
            setattr(value, name, (lambda *_: F(0)) if callable(attribute) else attribute)
    if isinstance(value, list | dict):
        value.clear()


class OverwritingForecaster:
    def __init__(self, p):
        self.p = p

    def respond(self, x, stakes):
        overwrite([x, stakes(self.p, 112), stakes], set())
        return self.p

    def observe(self, y):
        pass


def overwrite_round(seen):
    overwrite(seen, set())
    return 1


@pytest.mark.parametrize(
    "reality", [lambda: k29.Recorded([1, 1]), lambda: k29.Adaptive([()] * 2, overwrite_round)]
)
def test_modified_protocol_overwriting_players_cannot_hide_an_unsafe_move(reality):
    rounds = k29.modified_protocol(reality(), k29.KernelSceptic(), OverwritingForecaster(F(1, 4)))
    rounds = list(rounds)
    assert k29.check_proposition_2(rounds) == "violated"
    assert all(round.stake > 0 for round in rounds)


def test_gambling_protocol_stake_changed_after_its_announcement_stays_as_announced():
    stake = k29.Enclosure.between(1, 1)

    class RegretfulSceptic:
        def stake(self, x, p):
            return stake

        def observe(self, y):
            overwrite(stake, set())

    reality = k29.Adaptive([()], overwrite_round)
    rounds = k29.gambling_protocol(reality, k29.LaggedForecaster(), RegretfulSceptic())
    assert k29.check_proposition_2(rounds) == "violated"


def test_forecast_player_who_destroys_his_own_state_is_judged_on_his_moves(monkeypatch):
    def forecast_half(player, x, announced):
        vars(player).clear()
        overwrite([x, announced], set())
        return F(1, 2)

    monkeypatch.setattr(k29.K29, "choose_move", forecast_half)
    monkeypatch.setattr(k29.K29, "add_label", lambda player, y: None)
    assert k29.forecast([1, 1, 1]).checks == {"proposition-2": "violated", "theorem": "violated"}


GAMES = {
    "sobolev": (k29.forecast, {}, F(1, 4)),
    "constant section": (k29.forecast, {"kernel": "sobolev[x1]"}, F(1, 4)),
    "features": (k29.forecast, {"kernel": "features(cos(p), sin(x1))"}, F(1, 4)),
    "classes": (k29.forecast, {"target": "classes", "classes": [0, 1, 2]}, (F(1, 3),) * 3),
    "decisions": (k29.decide, {"loss": "log"}, Decision(F(1, 4), F(1, 4))),
}
LABELS, OBJECTS = [1, 1, 0, 1, 1, 1], [F(n, 7) for n in range(6)]


@pytest.mark.parametrize(("play", "options", "move"), GAMES.values(), ids=GAMES)
def test_solver_that_overwrites_the_announced_stakes_changes_no_value(
    monkeypatch, tmp_path, play, options, move
):
    views = []

    def overwrite_stakes(stakes, bits, previous):
        if isinstance(stakes, StakeView):
            views.append(stakes)
            estimator = None if "classes" in options else stakes.get_term_estimator(112)
            overwrite([stakes.evaluate(move, 112), estimator, stakes], set())
        return move

    for name, solver in ("plain", lambda *_: move), ("overwriting", overwrite_stakes):
        monkeypatch.setattr(kernel_player, "choose_solver", lambda game, solver=solver: solver)
        outcome = play(LABELS, OBJECTS, trace=tmp_path / name, **options)
        assert outcome.checks["proposition-2"] == "violated"
    assert len(views) == len(LABELS) - 1
    assert (tmp_path / "overwriting").read_bytes() == (tmp_path / "plain").read_bytes()


@pytest.mark.parametrize(("play", "options", "_"), GAMES.values(), ids=GAMES)
def test_player_responding_to_announced_stakes_makes_his_own_moves(play, options, _):
    config, rounds = play(LABELS, OBJECTS, **options).replay
    history, solve, previous = config.game.create_history(), choose_solver(config.game), None
    for round in rounds:
        assert round.move == solve(history.get_stake_function(round.x), 64, previous)
        history.add_round(round)
        previous = round.move


def test_duel_candidate_who_overwrites_his_object_is_judged_on_the_real_one():
    class ZeroingCandidate(k29.K29):
        def forecast(self, x):
            x[:] = 0
            return super().forecast(x)

    assert k29.duel(ZeroingCandidate, rounds=8) == "violated"

"""Forecasts on a bin's edge: which ones an audit may move, and which faults a duel finds."""

from random import Random

import numpy as np
import pytest

import k29
from k29.oracle import runs
from k29.oracle.audit_config import create_audit_config
from k29.oracle.candidates import ObjectCandidate
from k29.oracle.suite import DEFAULT_ROUND_COUNT, create_suite
from tests.oracle.target_players import AnyKernel

BINS = {"randomized": True, "kernel": "bins:10[p]"}


def test_audit_exact_edge_in_lower_bin_is_violated():
    """After the label 1 at p = 1/2, S is 1/2 there, and 0 just under it in the lower bin."""
    outcome = k29.audit([1, 0], None, [[0.5], [0.5]], **BINS)
    assert outcome.details["first_illegal_round"] == 2
    assert "adjusted_moves" not in outcome.details


def test_audit_inexact_edge_is_judged_in_bin_that_floats_give():
    """The float 0.7 is under 7/10, but 10·0.7 is 7. The original rule has S = 0 in an empty bin."""
    outcome = k29.audit([1, 1], None, [[0.65], [0.7]], rule="original", **BINS)
    assert (outcome.verdict, outcome.details["adjusted_moves"]) == ("holds", 1)


class OwnBinForOne(AnyKernel):
    def find_bin(self, p):
        return np.floor(np.multiply(p, 10))


class OwnBinForZero(AnyKernel):
    def find_bin(self, p):
        return super().find_bin(p) - np.equal(p, 0)


def play_endpoint_game(player_type, draw_seed):
    def create_player():
        player = player_type()
        player.random = Random(draw_seed)
        return player

    config = create_audit_config(1, **AnyKernel.options)
    suite = create_suite(config.game, 0, DEFAULT_ROUND_COUNT)
    (game,) = (game for game in suite if game.name == "draws of 1 and 0")
    return runs.run_candidate(ObjectCandidate(create_player, config.game), game, config)


@pytest.mark.parametrize("draw_seed", range(4))
@pytest.mark.parametrize("player_type", [OwnBinForOne, OwnBinForZero])
def test_default_suite_endpoint_in_own_bin_is_violated(player_type, draw_seed):
    assert play_endpoint_game(player_type, draw_seed).verdict == "violated"


def test_default_suite_correct_bins_hold_after_wrong_draws_at_both_ends():
    run = play_endpoint_game(AnyKernel, 0)
    assert run.verdict == "holds"
    assert {(0, 1), (1, 0)} <= {(move.p, y) for _, move, y in run.rounds}

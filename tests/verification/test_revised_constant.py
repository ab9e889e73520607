"""An object outside the unit cube raises c_F² for the whole game."""

from fractions import Fraction as F

import pytest

from k29.games.kernel_game import create_kernel_game
from k29.games.kernel_state import KernelState
from k29.games.rounds import Round
from k29.verification.kernel_config import ForecastConfig
from k29.verification.verifier import verify_rounds
from tests.support.blocks import force_blocks


def verify_forecasts(rounds, kernel="features(tanh(x1))", **options):
    config = ForecastConfig(game=create_kernel_game(kernel, 1), checks_moves=False)
    return verify_rounds(config, [Round((F(x),), F(p), 1) for x, p in rounds], **options)


@pytest.mark.parametrize("round_count", [None, 10**9])
@pytest.mark.parametrize(("x", "expected"), [("1.01", "violated"), (9, "holds")])
def test_finish_judges_early_round_with_the_constant_of_a_later_object(round_count, x, expected):
    """Q₁ = 0.36·tanh² 1 is under (tanh² x)/4 from x = 1.56 on."""
    outcome = verify_forecasts([(1, "0.4"), (x, 1)], round_count=round_count)
    assert outcome.checks["theorem"] == expected


@pytest.mark.parametrize(("x", "p"), [(9, "1/2"), ("-1/2", 0), (-1, 0)])
def test_finish_keeps_the_constant_if_game_holds_or_no_diagonal_exceeds_it(x, p):
    outcome = verify_forecasts([(1, p), (x, 1)])
    assert outcome.replay[0].game.largest_diagonal is None


def test_finish_raises_the_constant_within_its_wide_enclosure():
    """Over the cube c_F² is enclosed in [0.58, 1.17], and at x = 9 the diagonal is nearly 1."""
    kernel = "(features(p) + features(1 - p))*features(tanh(x1))"
    outcome = verify_forecasts([(1, "0.25"), (9, 1)], kernel)
    assert outcome.checks["theorem"] == "holds"


def test_finish_known_constant_does_not_replay_the_diagonals(monkeypatch):
    monkeypatch.delattr(KernelState, "enclose_largest_diagonal")
    assert verify_forecasts([(9, 0), (9, 0)], "constant").checks["theorem"] == "violated"


@pytest.mark.parametrize("round_count", [None, 10**9])
def test_finish_revised_game_uses_blocks_only_if_the_first_run_did(monkeypatch, round_count):
    """A trace that was written round by round must not get its totals from blocks."""
    block_sizes, add_block = [], KernelState.add_block

    def record_block(state, block):
        if state.game.largest_diagonal is not None:
            block_sizes.append(len(block))
        add_block(state, block)

    monkeypatch.setattr(KernelState, "add_block", record_block)
    with force_blocks():
        outcome = verify_forecasts([(1, "0.4"), (9, 1)], round_count=round_count)
    assert outcome.replay[0].game.largest_diagonal is not None
    assert sum(block_sizes) == (0 if round_count is None else 2)

"""Blocks give the verdicts, rounds and counts of the exact path."""

import random
from dataclasses import replace
from fractions import Fraction
from itertools import batched

import pytest
from hypothesis import example, given, settings, strategies as st

import k29
from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.enclosure import get_lower, get_upper, may_be_equal
from k29.claims.theorem import TheoremCheck
from k29.errors import IllegalMove, InternalError
from k29.fast_sums.bulk import BulkSum
from k29.games.blocks import enclose_maximum
from k29.games.kernel_game import create_kernel_game
from k29.games.round_values import StateAtPrecision
from k29.games.rounds import Decision, Round
from k29.games.targets import create_target
from k29.players.solvers.selection import choose_solver
from k29.verification.kernel_config import DecideConfig, ForecastConfig
from k29.verification.verifier import Verifier
from tests.support.verifiers import create_audit_config

MANY_ROUNDS = 10**9
BLOCK_SIZE = 8
KERNELS = [
    "sobolev",
    "constant",
    "indicator[x1]",
    "gaussian:1/2",
    "polynomial:2",
    "features(cos(3*x1), x1/3, 1/2)",
]
TARGETS = [create_target(), create_target("mean"), create_target("quantile", level="1/10")]


def play_game(game, round_count, seed, errors=None):
    """An honest game, except that `errors` maps round numbers to a change of the move."""
    generator, history, rounds = random.Random(seed), game.create_history(), []
    solve = choose_solver(game)
    for n in range(1, round_count + 1):
        x = (Fraction(generator.randrange(8), 7),)
        move = solve(history.get_stake_function(x), game.bits, None)
        if error := (errors or {}).get(n):
            move = shift_move(move, error)
        is_binary = game.target.is_binary
        y = generator.randrange(2) if is_binary else Fraction(generator.randint(1, 10), 10)
        rounds.append(Round(x, move, y))
        history.add_round(rounds[-1])
    return rounds


def shift_move(move, error):
    if isinstance(move, Decision):
        return Decision(shift_move(move.gamma, error), move.p)
    return move + error if move < Fraction(1, 2) else move - error


def verify_in_blocks(config, rounds, block_size=BLOCK_SIZE):
    verifier = Verifier(config, round_count=MANY_ROUNDS)
    assert verifier.uses_blocks
    for batch in batched(rounds, block_size, strict=False):
        verifier.process_rounds(batch)
    return verifier


def summarize_trackers(verifier):
    return {
        name: (
            str(tracker.verdict),
            None if tracker.verdict == "holds" else tracker.reported_round,
            +tracker.round_counts,
        )
        for name, tracker in verifier.trackers.items()
    }


def assert_same_as_exact_path(config, rounds, block_size=BLOCK_SIZE):
    actual, expected = verify_in_blocks(config, rounds, block_size), Verifier(config)
    expected.process_rounds(rounds)
    assert summarize_trackers(actual) == summarize_trackers(expected)
    assert may_be_equal(actual.state.allowance, expected.state.allowance)
    assert actual.state.rounds == rounds
    actual_totals = config.get_totals(actual.state, actual.state.precision)
    for name, total in config.get_totals(expected.state, expected.state.precision).items():
        assert total is actual_totals[name] or may_be_equal(total, actual_totals[name])
    assert config.cross_check(actual.state) == config.cross_check(expected.state)
    return actual


errors = st.dictionaries(
    st.sampled_from([1, 2, BLOCK_SIZE, BLOCK_SIZE + 1, 13, 2 * BLOCK_SIZE, 3 * BLOCK_SIZE]),
    st.sampled_from([Fraction(1, 2**k) for k in (2, 20, 30, 60, 64, 70)]),
    max_size=4,
)
seeds = st.integers(0, 1000)
property_settings = settings(max_examples=40, deadline=None, derandomize=True)


@property_settings
@given(
    st.sampled_from(KERNELS),
    st.sampled_from(TARGETS),
    st.sampled_from(["k29", "original"]),
    st.sampled_from([None, Fraction(1, 5)]),
    seeds,
    errors,
)
def test_blocks_forecast_with_planted_errors_match_exact_path(
    kernel, target, rule, constant, seed, errors
):
    game = create_kernel_game(kernel, 1, target=target, rule=rule)
    config = ForecastConfig(game=game, constant=constant)
    assert_same_as_exact_path(config, play_game(game, 3 * BLOCK_SIZE, seed, errors))


@property_settings
@given(st.sampled_from(KERNELS), st.sampled_from(["absolute", "square", "log"]), seeds, errors)
def test_blocks_decide_with_planted_errors_match_exact_path(kernel, loss, seed, errors):
    game = create_kernel_game(kernel, 1, loss=loss)
    rounds = play_game(game, 3 * BLOCK_SIZE, seed, errors)
    assert_same_as_exact_path(DecideConfig(game=game), rounds)


@pytest.mark.parametrize(
    ("loss", "target"),
    [
        ("square", create_target("mean")),
        ("pinball", create_target("quantile", level="9/10")),
        ("absolute", create_target("quantile", level="1/2")),
    ],
)
def test_blocks_decide_real_labels_match_exact_path(loss, target):
    game = create_kernel_game("sobolev", 1, loss=loss, target=target)
    rounds = play_game(game, 3 * BLOCK_SIZE, 0, {2 * BLOCK_SIZE: Fraction(1, 4)})
    assert_same_as_exact_path(DecideConfig(game=game), rounds)


@property_settings
@given(
    st.sampled_from(KERNELS),
    st.sampled_from(
        [
            {},
            {"tolerance": 0},
            {"tolerance": "1/8"},
            {"tolerance": 0, "precision": "float32"},
            {"within": "1e-7"},
            {"rule": "any"},
        ]
    ),
    seeds,
    errors,
)
@example("constant", {"tolerance": "1/8"}, 0, {1: Fraction(1, 4)})
def test_blocks_audit_with_planted_errors_match_exact_path(kernel, options, seed, errors):
    config = create_audit_config(1, kernel=kernel, **options)
    assert_same_as_exact_path(config, play_game(config.game, 3 * BLOCK_SIZE, seed, errors))


@pytest.mark.parametrize("loss", [None, "square"])
def test_blocks_all_moves_illegal_count_them_without_exact_path(loss, monkeypatch):
    game = create_kernel_game("sobolev", 1, loss=loss)
    move = Decision(Fraction(1, 10), Fraction(1, 10)) if loss else Fraction(1, 10)
    rounds = [Round((Fraction(n % 5, 4),), move, 1) for n in range(150)]
    config = (DecideConfig if loss else ForecastConfig)(game=game)
    assert_same_as_exact_path(config, rounds, 64)
    monkeypatch.setattr(StateAtPrecision, "process_round", None)
    verifier = verify_in_blocks(config, rounds, 64)
    assert verifier.trackers["proposition-2"].round_counts["violated"] == 150
    assert verifier.first_violated_round == 1


def test_blocks_late_tie_of_gain_evaluates_no_earlier_round(monkeypatch):
    config = create_audit_config(1, kernel="constant", tolerance="1/9")
    rounds = [Round((Fraction(0),), Fraction(1), 1) for _ in range(99)]
    rounds.append(Round((Fraction(0),), Fraction(1, 3), 1))  # S = 1/6, so the gain is 1/9.
    monkeypatch.setattr(StateAtPrecision, "process_round", None)
    tracker = verify_in_blocks(config, rounds, 64).trackers["proposition-2"]
    assert +tracker.round_counts == {"violated": 99}


def test_blocks_infinite_exposure_mid_block_match_exact_path():
    game = create_kernel_game("sobolev", 1, loss="log")
    rounds = play_game(game, 20, 0)
    rounds[10] = rounds[10]._replace(move=Decision(Fraction(0), Fraction(0)), y=1)
    assert assert_same_as_exact_path(DecideConfig(game=game), rounds).first_violated_round == 11


def test_blocks_overflowing_kernel_match_exact_path():
    game = create_kernel_game("features(1, 1e200*x1)", 1)
    rounds = [Round((Fraction(n >= 5),), Fraction(1, 2), n % 2) for n in range(20)]
    assert_same_as_exact_path(ForecastConfig(game=game), rounds)


def test_blocks_mixed_with_single_rounds_keep_the_history():
    game = create_kernel_game("sobolev", 1)
    rounds = play_game(game, 30, 0)
    verifier = Verifier(ForecastConfig(game=game), round_count=MANY_ROUNDS)
    for start in range(0, 30, 10):
        verifier.process_round(rounds[start])
        verifier.process_rounds(rounds[start + 1 : start + 10])
    assert verifier.finish() == "holds"


def test_blocks_invalid_object_names_its_round_and_keeps_earlier_rounds():
    game = create_kernel_game("sobolev", 1)
    rounds = [*play_game(game, 5, 0), Round((Fraction(2),), Fraction(1, 2), 1)]
    verifier = Verifier(ForecastConfig(game=game), round_count=MANY_ROUNDS)
    with pytest.raises(IllegalMove) as error:
        verifier.process_rounds(rounds)
    assert (error.value.round, verifier.state.round_count) == (6, 5)


def test_blocks_faulty_bulk_sum_fails_the_cross_check(monkeypatch):
    game, process = create_kernel_game("sobolev", 1), BulkSum.process_block
    rounds = play_game(game, 20, 0)

    def process_wrongly(self, *arguments):
        totals, diagonals = process(self, *arguments)
        return totals * (1 + Fraction(1, 2**80)), diagonals

    monkeypatch.setattr(BulkSum, "process_block", process_wrongly)
    with pytest.raises(InternalError):
        verify_in_blocks(ForecastConfig(game=game), rounds).finish()


def test_verifier_subclassed_check_or_observer_uses_no_blocks():
    class StricterCheck(TheoremCheck):
        def get_value(self, precision):
            return 2 * super().get_value(precision)

    config = ForecastConfig(game=create_kernel_game("sobolev", 1))
    stricter = replace(config, claims=[StricterCheck])
    python_config = ForecastConfig(game=create_kernel_game(k29.Features(lambda p, x: [p]), 1))
    assert not Verifier(stricter, round_count=MANY_ROUNDS).uses_blocks
    assert not Verifier(python_config, round_count=MANY_ROUNDS).uses_blocks
    assert not Verifier(config, observers=[print], round_count=MANY_ROUNDS).uses_blocks
    assert not Verifier(config, round_count=100).uses_blocks


@property_settings
@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(-9, 9)), min_size=1))
def test_enclose_maximum_values_equal_as_floats_contains_the_largest(pairs):
    values = [Fraction(a, 3) + Fraction(b, 2**70) for a, b in pairs]
    largest = enclose_maximum(IntervalArray.from_fractions(values))
    assert (
        get_lower(largest) <= max(values) <= get_upper(largest) < max(values) + Fraction(1, 2**90)
    )

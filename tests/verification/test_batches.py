"""The verifier's use of blocks, on a state and checks whose results are scripted."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest

from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import BlockComparison, Check, Comparison
from k29.errors import InputError
from k29.games.rounds import Round
from k29.games.state import GameState
from k29.verification import batches
from k29.verification.verifier import BlockObserver, Verifier, verify_rounds
from tests.support.verifiers import SingleCheckConfig

VERDICTS = {"h": HOLDS, "v": VIOLATED, "H": HOLDS, "V": VIOLATED, "U": UNDECIDED}
"""A round's move has one of these codes for each check. Arrays decide only lower-case ones."""


@dataclass
class ScriptedBlock:
    first_n: int
    rounds: list

    def __len__(self):
        return len(self.rounds)

    def __getitem__(self, rows):
        return ScriptedBlock(self.first_n + rows.start, self.rounds[rows])


class ScriptedState(GameState):
    def __init__(self):
        super().__init__(64)
        self.batch_sizes = []

    def validate_round(self, round, n):
        if round.move == "?":
            raise InputError(f"round {n} is invalid")

    def is_faster_in_blocks(self, round_count):
        return True

    def evaluate_block(self, rounds):
        self.batch_sizes.append(len(rounds))
        return ScriptedBlock(self.round_count + 1, rounds)

    def add_block(self, block):
        assert block.rounds
        self.rounds.extend(block.rounds)


class FirstCheck(Check, supports_blocks=True):
    name, index = "first", 0

    def __init__(self, state):
        super().__init__(state)
        self.single_rounds, self.block_rounds = [], []

    def evaluate(self, precision):
        return Comparison(VERDICTS[self.state.rounds[-1].move[self.index]])

    def conclude_round(self, comparison):
        self.single_rounds.append(self.state.round_count)

    def evaluate_block(self, block):
        codes = np.array([round.move[self.index] for round in block.rounds])
        return BlockComparison(codes == "h", codes == "v")

    def conclude_block(self, block, comparison):
        self.block_rounds += range(block.first_n, block.first_n + len(block))


class SecondCheck(FirstCheck, supports_blocks=True):
    name, index = "second", 1


class RecordingObserver(BlockObserver):
    def __init__(self):
        self.calls = []

    def __call__(self, verifier):
        self.calls.append("round")

    def observe_block(self, block):
        self.calls.append(len(block))


def create_config(config_type=SingleCheckConfig):
    return config_type(state=ScriptedState(), create_check=FirstCheck)


def create_rounds(moves):
    return [Round((), move, 0) for move in moves]


def run_script(moves, extra_checks=(), round_count=1):
    verifier = Verifier(create_config(), extra_checks, round_count=round_count)
    verifier.process_rounds(create_rounds(moves))
    return verifier


def summarize_trackers(verifier):
    trackers = verifier.trackers.values()
    return [(each.verdict, each.reported_round, +each.round_counts) for each in trackers]


def test_blocks_every_short_script_matches_single_rounds():
    for moves in product(VERDICTS, repeat=3):
        actual, expected = run_script(moves), run_script(moves, round_count=None)
        assert (actual.uses_blocks, expected.uses_blocks) == (True, False)
        assert summarize_trackers(actual) == summarize_trackers(expected), moves


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ("hh hh hh", []),
        ("hh Hh hh hU hh", [2, 4]),
        ("vh vh hh vh", [1]),
        ("Uh vh vh vh", [1, 2]),
        ("hh vh vh vv hv vv Vv hh", [2, 4, 7]),
    ],
)
def test_blocks_only_undecided_rows_and_first_violations_are_evaluated_singly(moves, expected):
    moves = moves.split()
    for tracker in run_script(moves, [SecondCheck]).trackers.values():
        check = tracker.check
        assert check.single_rounds == expected
        assert sorted(check.single_rounds + check.block_rounds) == list(range(1, len(moves) + 1))


@pytest.mark.parametrize("moves", ["", "h", "hvh"])
def test_blocks_invalid_round_is_raised_after_earlier_rounds_are_judged(moves):
    verifier = Verifier(create_config(), round_count=1)
    with pytest.raises(InputError, match=f"round {len(moves) + 1} is invalid"):
        verifier.process_rounds(create_rounds(moves + "?h"))
    assert verifier.state.rounds == create_rounds(moves)


@pytest.mark.parametrize(("method", "expected"), [("evaluate_block", 1), ("evaluate", 3)])
def test_blocks_exception_in_check_leaves_that_round_undecided(monkeypatch, method, expected):
    monkeypatch.setattr(FirstCheck, method, lambda *_: 1 / 0)
    verifier = Verifier(create_config(), round_count=1)
    with pytest.raises(ZeroDivisionError):
        verifier.process_rounds(create_rounds("hhHh"))
    assert summarize_trackers(verifier) == [(UNDECIDED, expected, {UNDECIDED: 1})]


@pytest.mark.parametrize("is_quadratic", [False, True])
def test_blocks_grow_up_to_the_limit_unless_game_is_quadratic(monkeypatch, is_quadratic):
    monkeypatch.setattr(batches, "FIRST_BLOCK_SIZE", 2)
    monkeypatch.setattr(batches, "BLOCK_SIZE", 10)
    config = create_config(type("Config", (SingleCheckConfig,), {"is_quadratic": is_quadratic}))
    Verifier(config, round_count=1).process_rounds(create_rounds("h" * 60))
    assert config.state.batch_sizes == ([2] * 30 if is_quadratic else [2, *[10] * 5, 8])


@pytest.mark.parametrize(("options", "expected"), [({"round_count": 1}, [3]), ({}, ["round"] * 3)])
def test_verify_rounds_notifies_block_observer_once_per_block_or_round(options, expected):
    observer = RecordingObserver()
    verify_rounds(create_config(), create_rounds("hHh"), [observer], **options)
    assert observer.calls == expected


def test_verify_rounds_comparison_observer_gets_each_failed_round_and_segments_that_hold():
    class ComparisonObserver(RecordingObserver):
        observes_comparisons = True

        def observe_segment(self, verifier, segment, comparisons):
            (comparison,) = comparisons.values()
            self.calls.append((segment.first_n, verifier.state.round_count, list(comparison.holds)))

    observer, block_observer = ComparisonObserver(), RecordingObserver()
    rounds = create_rounds("hhvvHh")
    verify_rounds(create_config(), rounds, [observer, block_observer], round_count=1)
    assert observer.calls == [(1, 2, [True, True]), *["round"] * 3, (6, 6, [True]), 6]
    assert block_observer.calls == [6]


def test_blocks_of_default_size_split_a_long_game_and_then_grow():
    sizes = run_script("h" * 30_000).state.batch_sizes
    assert 1 < sizes[0] < sizes[1]


def test_blocks_start_round_precedes_each_single_evaluation(monkeypatch):
    rounds = []
    monkeypatch.setattr(
        FirstCheck, "start_round", lambda self: rounds.append(self.state.round_count)
    )
    run_script("hHhH")
    assert rounds == [2, 4]


def test_verifier_without_round_count_uses_no_blocks():
    assert not Verifier(create_config()).uses_blocks


def test_verifier_repeated_check_name_keeps_every_check():
    class SameNameCheck(SecondCheck):
        name = "first"

    verifier = run_script(["hv", "vh"], [FirstCheck, SameNameCheck])
    rounds = {name: finding.round for name, finding in verifier.findings.items()}
    assert rounds == {"first": 2, "first (2)": 2, "first (3)": 1}
    assert (verifier.first_violated_round, verifier.running_verdict) == (1, VIOLATED)


@pytest.mark.parametrize(
    ("block_result", "exact_result", "expected"),
    [
        (Comparison(UNDECIDED), Comparison(VIOLATED), VIOLATED),
        (Comparison(UNDECIDED), Comparison(HOLDS), HOLDS),
        (Comparison(UNDECIDED, is_final=True), Comparison(VIOLATED), UNDECIDED),
        (Comparison(VIOLATED), Comparison(HOLDS), VIOLATED),
        (None, Comparison(VIOLATED), HOLDS),
    ],
)
def test_verifier_recomputes_block_values_only_if_undecided(block_result, exact_result, expected):
    block_precisions = []

    class BlockValueCheck(Check):
        name = "claim"

        def evaluate(self, precision):
            if self.state.ignores_block_values:
                return exact_result
            block_precisions.append(precision)
            return block_result

    state = ScriptedState()
    state.has_block_values = True
    verifier = Verifier(SingleCheckConfig(state=state, create_check=BlockValueCheck))
    verifier.process_rounds(create_rounds("hh"))
    assert (verifier.verdict, block_precisions) == (expected, [state.precision] * 2)

"""Traces of games that are judged in blocks, and `record` across the two paths."""

import json
import random
import subprocess
import sys
from contextlib import nullcontext
from fractions import Fraction
from pathlib import Path
from unittest.mock import create_autospec

import pytest
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.enclosure import Enclosure
from k29.games.kernel_state import KernelState
from k29.games.round_values import StateAtPrecision
from k29.verification import narrow_bounds
from k29.verification.recorded_bounds import encode_array_bounds
from tests.support.blocks import BLOCK_SIZE, force_blocks, set_block_size

STORED_TRACES = sorted(Path(__file__).parents[1].glob("stored/*.jsonl"))


def write_game(path, play=k29.forecast, **options):
    generator = random.Random(0)
    labels = [generator.randrange(2) for _ in range(40)]
    objects = [Fraction(generator.randrange(100), 99) for _ in labels]
    assert play(labels, objects, trace=path, **options) == "holds"


def edit_round(path, n, edit):
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    edit(lines[n])
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize(
    ("play", "options"),
    [
        (k29.forecast, {}),
        (k29.forecast, {"kernel": "polynomial:2"}),
        (k29.forecast, {"target": "mean"}),
        (k29.decide, {"loss": "log"}),
    ],
)
def test_record_trace_of_either_path_holds_on_both(tmp_path, play, options):
    exact_path, block_path = tmp_path / "exact.jsonl", tmp_path / "blocks.jsonl"
    write_game(exact_path, play, **options)
    with force_blocks():
        write_game(block_path, play, **options)
        assert k29.verify(exact_path) == k29.verify(block_path).verdict == "holds"
    assert k29.verify(block_path) == "holds"
    assert exact_path.read_text() != block_path.read_text()


def test_record_trace_of_blocks_holds_by_the_specification(tmp_path):
    with force_blocks():
        write_game(path := tmp_path / "game.jsonl")
    assert k29.verify(path, independent=True) == "holds"


def test_record_other_block_size_confirms_without_replay(tmp_path):
    with force_blocks() as patch:
        write_game(path := tmp_path / "game.jsonl")
        set_block_size(patch, 7)
        replayed_rounds, process = [], StateAtPrecision.process_round
        patch.setattr(
            StateAtPrecision,
            "process_round",
            lambda state, round: replayed_rounds.append(round) or process(state, round),
        )
        assert k29.verify(path) == "holds"
    assert len(set(replayed_rounds)) <= 1  # The bound is an exact tie in round 1 at most.


@pytest.mark.parametrize("path", STORED_TRACES, ids=lambda path: path.stem)
def test_record_stored_trace_in_blocks_has_the_same_checks(path):
    expected = k29.verify(path).checks
    with force_blocks() as patch:
        assert k29.verify(path).checks == expected
        patch.setattr(narrow_bounds, "_has_narrow_totals", lambda game, totals: False)
        assert k29.verify(path).checks == expected


@pytest.mark.parametrize("kernel", ["sobolev", "gaussian:0.5", "polynomial:2"])
@pytest.mark.parametrize("is_written_in_blocks", [False, True])
def test_verify_uses_blocks_only_if_they_can_confirm_the_bounds(
    tmp_path, kernel, is_written_in_blocks
):
    labels, objects = [n * n % 7 % 2 for n in range(100)], [n / 128 for n in range(100)]
    with force_blocks() if is_written_in_blocks else nullcontext():
        k29.forecast(labels, objects, kernel=kernel, trace=tmp_path / "game.jsonl")
    with force_blocks() as patch:
        add_block = create_autospec(KernelState.add_block, side_effect=KernelState.add_block)
        patch.setattr(KernelState, "add_block", add_block)
        assert k29.verify(tmp_path / "game.jsonl").verdict == "holds"
    assert add_block.called == is_written_in_blocks


@pytest.mark.parametrize("n", [1, BLOCK_SIZE, BLOCK_SIZE + 1, 40])
@pytest.mark.parametrize("error", [Fraction(1, 10**3), Fraction(1, 10**20)])
def test_record_altered_bounds_at_block_edge_violated_in_that_round(tmp_path, n, error):
    def shift_bounds(line):
        line["norm_squared"] = [str(Fraction(end) + error) for end in line["norm_squared"]]

    with force_blocks():
        write_game(path := tmp_path / "game.jsonl")
        edit_round(path, n, shift_bounds)
        finding = k29.verify(path).findings["record"]
    assert (finding.verdict, finding.round) == ("violated", n)


@pytest.mark.parametrize(
    ("values", "message"),
    [({"norm_squared": ["0", "nan"]}, "not a number"), ({"capital": "1"}, "not a value")],
)
def test_record_malformed_line_in_block_names_the_line(tmp_path, values, message):
    with force_blocks():
        write_game(path := tmp_path / "game.jsonl")
        edit_round(path, 20, lambda line: line.update(values))
        edit_round(path, 22, lambda line: line.update(y=2))
        with pytest.raises(k29.InputError, match=f"line 21: .*{message}"):
            k29.verify(path)


def test_short_game_any_command_imports_no_array_library(tmp_path):
    script = """if True:
        import sys, k29
        k29.forecast([1, 0], [0, 1], trace="game.jsonl"), k29.verify("game.jsonl")
        k29.decide([1, 0], [0, 1]), k29.audit([1], [0], [0.5])
        print(sorted({"numba", "numpy"} & sys.modules.keys()))
    """
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "[]\n"


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.fractions(), st.integers(-900, 900), st.integers(0, 200), st.integers(5, 40))
def test_encode_array_bounds_any_scale_contains_the_enclosure(value, exponent, width, digits):
    lower = value % 1000 * Fraction(2) ** exponent
    enclosure = Enclosure.between(lower, lower + lower / 2**width, 300)
    ((lo, hi),) = encode_array_bounds(IntervalArray.from_reals([enclosure]), digits)
    assert k29.exact(lo) <= enclosure.lo
    assert enclosure.hi <= k29.exact(hi)

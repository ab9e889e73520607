import json
from fractions import Fraction as F
from pathlib import Path

import pytest

import k29
from k29 import InputError
from k29.arithmetic.verdicts import HOLDS, VIOLATED

LABELS, OBJECTS = [1, 0, 0, 1, 1], [(0, 3), ("1/3", 1), (1, 2), ("1/3", 7), ("0.7", 5)]
GAMES = {
    "forecast": lambda trace: k29.forecast(LABELS, OBJECTS, trace=trace),
    "exact": lambda trace: k29.forecast(LABELS, OBJECTS, kernel="polynomial:2", trace=trace),
    "original": lambda trace: k29.forecast(
        LABELS, kernel="gaussian:1", rule="original", trace=trace
    ),
    "decide": lambda trace: k29.decide(LABELS, OBJECTS, trace=trace),
    "log": lambda trace: k29.decide(LABELS, OBJECTS, loss="log", bits=40, trace=trace),
}


class RecordedTrace:
    def __init__(self, path, game="forecast"):
        self.path, self.outcome = path, GAMES[game](path)
        self.text = path.read_text()

    def lines(self):
        return [json.loads(line) for line in self.text.splitlines()]

    def verify(self, lines):
        text = lines if isinstance(lines, str) else "".join(json.dumps(x) + "\n" for x in lines)
        self.path.write_text(text)
        return k29.verify(self.path)

    def verify_modified(self, line, **changes):
        lines = self.lines()
        lines[line] = {k: v for k, v in (lines[line] | changes).items() if v is not ...}
        return self.verify(lines)


@pytest.fixture(params=GAMES)
def any_game(request, tmp_path):
    return RecordedTrace(tmp_path / "game.jsonl", request.param)


@pytest.fixture
def game(tmp_path):
    return RecordedTrace(tmp_path / "game.jsonl")


@pytest.mark.parametrize("direct", [False, True])
def test_verify_unmodified_trace_reproduces_moves_and_verdicts(any_game, direct):
    again = k29.verify(any_game.path, direct=direct)
    assert (again.moves, again.settings) == (any_game.outcome.moves, any_game.outcome.settings)
    assert again.checks == any_game.outcome.checks | {"record": HOLDS}
    assert again.verdict is HOLDS


def perturb_value(value, key=None):
    """A little, but by more than an enclosure's width."""
    if key == "x":
        return [perturb_value(value[0]), *value[1:]]
    if isinstance(value, list):
        lo, hi = map(F, value)
        return [str(hi + (hi - lo) + hi / 10**9 + F(1, 10**40))] * 2
    if isinstance(value, int):
        return 1 - value
    return str(F(value) * F(999_999, 1_000_000) or F(1, 1_000_000))


def test_verify_one_modified_move_or_value_is_rejected(any_game):
    changes = 0
    for number, line in list(enumerate(any_game.lines()))[1:]:
        for key in line.keys() - {"n", "rounds"} - ({"x"} if line.get("x") == [] else set()):
            assert (
                any_game.verify_modified(number, **{key: perturb_value(line[key], key)}).exit_code
                == 1
            ), (
                number,
                key,
            )
            changes += 1
    assert changes >= 18


def test_verify_mismatch_reports_line_number(game):
    finding = game.verify_modified(2, norm_squared=["5", "6"]).findings["record"]
    assert (finding.verdict, finding.round) == (VIOLATED, 2)
    assert "line 3: norm_squared is recorded as ['5', '6'], but the moves give 0." in finding.note
    assert game.verify_modified(2, norm_squared=["6", "0"]).exit_code == 1
    assert game.verify_modified(2, norm_squared="inf").exit_code == 1


def test_verify_consistent_or_omitted_values_are_accepted(game):
    assert game.verify_modified(2, norm_squared=["0", "1e9"]).verdict is HOLDS
    assert game.verify_modified(2, norm_squared=...).verdict is HOLDS
    assert game.verify("\ufeff" + game.text.replace("\n", "\r\n\r\n")).verdict is HOLDS


def test_verify_unproved_recorded_value_is_not_confirmed(game):
    assert (
        game.verify_modified(2, norm_squared=["0", "1e9"])
        .findings["record"]
        .note.startswith("every")
    )
    # Opposite residuals at one point give Q = 0, which this kernel's sum knows only to ±1e27.
    k29.audit([1, 0], forecasts=[0.5, 0.5], kernel="1e60*gaussian:1", rule="any", trace=game.path)
    game.text = game.path.read_text()
    for wrong in "1e20", ["1e20", "1e40"], ["-1e40", "-1"]:
        finding = game.verify_modified(2, norm_squared=wrong).findings["record"]
        assert finding.verdict is VIOLATED
        assert "line 3: norm_squared is recorded as" in finding.note
    # No precision in the schedule separates 0 from this.
    assert game.verify_modified(2, norm_squared="1e-400").checks["record"] == "undecided"


@pytest.mark.parametrize(
    "header", [{"bits": 128}, {"rule": "original"}, {"kernel": "fermi-sobolev"}]
)
def test_verify_moves_are_checked_against_header_settings(game, header):
    assert game.verify_modified(0, **header).checks["proposition-2"] is VIOLATED


def test_verify_dropped_repeated_or_reordered_line_raises(game):
    lines = game.lines()
    edits = [lines[:j] + lines[j + 1 :] for j in range(len(lines))]
    edits += [lines[: j + 1] + lines[j:] for j in range(len(lines))]
    edits += [[lines[0], lines[2], lines[1], *lines[3:]], lines + lines]
    for edited in edits:
        with pytest.raises(InputError, match=r"game.jsonl, line \d+: "):
            game.verify(edited)


def test_verify_dropped_last_round_with_adjusted_count_is_rejected(game):
    *start, _, totals = game.lines()
    assert game.verify([*start, totals | {"rounds": 4}]).checks["record"] is VIOLATED


def test_verify_truncated_trace_raises(game):
    for end in range(0, len(game.text) - 1, 7):
        with pytest.raises(InputError, match=r"incomplete|empty|not a k29 trace|not valid JSON"):
            game.verify(game.text[:end])


@pytest.mark.parametrize(
    ("line", "changes", "message"),
    [
        (0, {"format": "csv"}, "line 1: this is not a k29 trace"),
        (0, {"version": 3}, "version 3, and this k29 reads versions 1 to 2"),
        (0, {"version": True}, "version must be a whole number, not True"),
        (0, {"game": "chess"}, "'chess' is not a game"),
        (0, {"bits": 1}, "bits must be a whole number from 32"),
        (0, {"bits": 10**9}, "bits must be a whole number from 32"),
        (0, {"bits": ...}, "bits must be a whole number, not None"),
        (0, {"kernel": "__import__('os').system('false')"}, "is not a kernel"),
        (0, {"kernel": ["sobolev"]}, "kernel must be text"),
        (0, {"tolerance": "1"}, "'tolerance' is not a setting of the game forecast"),
        (0, {"objects": ["a"]}, "names of 2 columns"),
        (0, {"ranges": {"x2": "ab"}}, "the range of 'x2'"),
        (1, {"x": ["2", "0"]}, r"line 2: .* 2 is outside \[0, 1\]"),
        (1, {"x": ["0"]}, "x has 1 coordinates, not 2"),
        (1, {"x": "00"}, "x must be a list"),
        (1, {"p": 0.5}, "0.5 must be a number in quotes"),
        (1, {"p": "3/2"}, "outside"),
        (1, {"p": ...}, "p is missing"),
        (1, {"y": True}, "y must be 0 or 1"),
        (1, {"y": 2}, "y must be 0 or 1"),
        (1, {"n": 1.0}, "expected round 1,"),
        (1, {"gamma": "0"}, "'gamma' is not a value of this game"),
        (1, {"verdict": "holds"}, "'verdict' is not a value of this game"),
        (1, {"norm_squared": ["1e999999999", "1"]}, "exponent beyond the limit"),
        (1, {"norm_squared": None}, "must be a number in quotes"),
        (-1, {"rounds": 6}, "line 7: the trace should have 6 rounds, but has 5"),
    ],
)
def test_verify_malformed_trace_raises_with_line_number(game, line, changes, message):
    with pytest.raises(InputError, match=message):
        game.verify_modified(line, **changes)


@pytest.mark.parametrize("line", ["[1]", "[" * 100_000, '{"n": 1, "n": 1}', "nonsense"])
def test_verify_non_object_line_raises(game, line):
    header, _, *rest = game.text.splitlines()
    with pytest.raises(InputError, match="line 2: the line is not"):
        game.verify("\n".join([header, line, *rest]))


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("stored/*.jsonl")), ids=str)
def test_verify_stored_trace_loads_completely(path):
    outcome = k29.verify(path)
    assert outcome.checks["record"] is HOLDS
    assert outcome.rounds == len(path.read_text().splitlines()) - 2
    assert str(outcome.verdict) == path.stem.rpartition("-")[2]

"""Recorded bounds are confirmed only where they contain the computed enclosure."""

from fractions import Fraction as F
from math import inf
from types import SimpleNamespace

import pytest

import k29
from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.games.state import GameState
from k29.verification import record
from k29.verification.outcome import encode_value
from k29.verification.record import RecordCheck, RecordedValues
from k29.verification.recorded_bounds import (
    compare_recorded_bounds,
    encode_array_bounds,
    widen_enclosure,
)

ENCLOSURE = Enclosure.between(2, 3)


def compare_totals(recorded, computed):
    config = SimpleNamespace(get_totals=lambda state, precision: computed)
    values = RecordedValues({}, recorded, lambda n: f"round {n}")
    return RecordCheck(GameState(64), config, values, 20).evaluate_game(64)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ({"q": ["1", "4"]}, (True, False)),
        ({}, (True, False)),
        ({"q": ["4", "5"]}, (False, True)),
        ({"q": ["0", "1"]}, (False, True)),
        ({"q": ["1", "2.5"]}, (False, False)),
        ({"q": ["2.5", "4"]}, (False, False)),
        ({"q": "inf"}, (False, False)),
        ({"q": None}, (False, False)),
        ({"q": ["1", "4"], "other": "0"}, (False, False)),
        ({"q": ["4", "5"], "other": "0"}, (False, False)),
    ],
)
def test_compare_recorded_bounds_decides_only_contained_or_disjoint_lines(line, expected):
    holds, fails, *_ = compare_recorded_bounds([line], {"q": IntervalArray.from_reals([ENCLOSURE])})
    assert (holds[0], fails[0]) == expected


def test_compare_recorded_bounds_exact_value_on_both_bounds_holds():
    computed = {"q": IntervalArray.from_fractions([F(0)])}
    holds, fails, *_ = compare_recorded_bounds([{"q": "0"}], computed)
    assert (holds[0], fails[0]) == (True, False)


@pytest.mark.parametrize("value", [F(1, 3), F(-1, 3), F(10**30, 7), F(5, 4)])
@pytest.mark.parametrize("radius", [0, F(1, 2**70)])
def test_encode_array_bounds_are_narrow_and_contain_a_recomputed_value(value, radius):
    radius *= abs(value)
    enclosure = Enclosure.between(value - radius, value + radius, 300)
    ((lo, hi),) = encode_array_bounds(IntervalArray.from_reals([enclosure]), 60)
    recomputed_error = 8 * (radius + abs(value) / 2**104)
    for distance in value - k29.exact(lo), k29.exact(hi) - value:
        assert recomputed_error < distance < abs(value) / 2**55


@pytest.mark.parametrize("value", [F(1, 3), F(-2, 3)])
def test_encode_array_bounds_few_digits_round_outward(value):
    ((lo, hi),) = encode_array_bounds(IntervalArray.from_fractions([value]), 3)
    assert k29.exact(lo) < value < k29.exact(hi) == k29.exact(lo) + F(1, 1000)


def test_encode_array_bounds_exponents_are_lower_case():
    values = IntervalArray.from_fractions([F(1, 3 * 10**20)])
    assert list(encode_array_bounds(values, 2)) == [["3.3e-21", "3.4e-21"]]


def test_widen_enclosure_total_gets_the_same_bounds_as_a_line():
    """Otherwise a run that confirms the lines of a trace could fail to confirm its totals."""
    enclosure = Enclosure.between(5 - F(1, 2**40), 5 + F(1, 2**40))
    ((lo, _),) = encode_array_bounds(IntervalArray.from_reals([enclosure]), 40)
    assert 1 <= (5 - widen_enclosure(enclosure).lo) / (5 - F(lo)) < 1.1


def test_widen_enclosure_is_symmetric_and_proportional_to_the_radius():
    radius = F(1, 2**40)
    widened = widen_enclosure(Enclosure.between(5 - radius, 5 + radius))
    assert 8 * radius < 5 - widened.lo == widened.hi - 5 < 1000 * radius


@pytest.mark.parametrize(
    ("recorded", "computed", "expected"),
    [
        (["1", "4"], ENCLOSURE, HOLDS),
        (["1", "2.5"], ENCLOSURE, UNDECIDED),
        (["2.5", "4"], ENCLOSURE, UNDECIDED),
        (["2.6", "2.4"], ENCLOSURE, VIOLATED),
        ("0.5", F(1, 2), HOLDS),
        ("inf", inf, HOLDS),
        ("inf", F(1), VIOLATED),
        (["0", "1e9"], inf, VIOLATED),
    ],
)
def test_record_check_holds_only_if_bounds_contain_value(recorded, computed, expected):
    assert compare_totals({"q": recorded}, {"q": computed}).verdict is expected


@pytest.mark.parametrize(
    ("first", "second", "note"),
    [
        ("9", "8", "round -1: a is recorded as '9', but the moves give"),
        ("9", "2.5", "round -1: a is recorded as '9', but the moves give"),
        ("2.5", "9", "round -1: b is recorded as '9', but the moves give"),
        ("2.5", "2.6", "round -1: a is recorded as '2.5', and known to about ±0.5"),
    ],
)
def test_record_check_reports_first_of_the_worst_values(first, second, note):
    comparison = compare_totals({"a": first, "b": second}, dict.fromkeys("ab", ENCLOSURE))
    assert comparison.note.startswith(note)


@pytest.mark.parametrize("exponent", [5, 30, 50, 70])
def test_record_check_note_has_enough_digits_to_show_the_difference(exponent):
    value = F(1, 3)
    upper_bound = value - F(1, 10**exponent)
    note = compare_totals({"q": ["0", str(upper_bound)]}, {"q": value}).note
    printed = note.rpartition(" ")[2]
    assert F(printed) > upper_bound
    assert printed == "0." + "3" * max(exponent, 20)


def test_record_check_note_of_a_tiny_difference_fits_80_digits():
    note = compare_totals({"q": str(F(1, 3) + F(1, 10**200))}, {"q": F(1, 3)}).note
    assert note.endswith(" 0." + "3" * 80)


def test_record_check_undecided_note_gives_radius_to_two_digits():
    note = compare_totals({"q": "0.1"}, {"q": Enclosure.between(0, F(2, 3))}).note
    assert note.endswith("±0.33")


def test_record_check_in_blocks_consumes_lines_and_confirms_only_their_rounds():
    class StubBlock(list):
        first_n = 5

    lines = {5: {"q": ["1", "4"]}, 6: {"q": ["1", "4"]}, 7: {"q": "9"}}
    config = SimpleNamespace(
        get_block_values=lambda block: {"q": IntervalArray.from_reals([ENCLOSURE] * len(block))},
        get_round_values=lambda state, precision: {"q": Enclosure.between(0, 5)},
    )
    state = SimpleNamespace(round_count=None, has_block_values=False, precision=64)
    check = RecordCheck(state, config, RecordedValues(lines, {}, str), 20)
    assert check.supports_blocks
    comparison = check.evaluate_block(StubBlock(range(3)))
    verdicts = [check.evaluate(64).verdict for state.round_count in lines]
    assert verdicts == [HOLDS, HOLDS, VIOLATED]
    check.conclude_block(StubBlock(range(2)), comparison)
    assert list(lines) == [7]


def test_record_check_malformed_bounds_raise_with_location():
    with pytest.raises(k29.InputError, match="round -1: "):
        compare_totals({"q": "many"}, {"q": F(1)})


def test_encode_array_bounds_of_zero_contain_zero():
    ((lo, hi),) = encode_array_bounds(IntervalArray.from_fractions([F(0)]), 20)
    assert F(lo) <= 0 <= F(hi)


def test_record_check_in_blocks_keeps_the_highest_precision_that_a_line_needed():
    """A lower precision would cost a replay of the game, and could not confirm the next line."""
    precisions = []

    def compute_values(state, precision):
        precisions.append(precision)
        return {"q": F(1)}

    config = SimpleNamespace(get_round_values=compute_values, get_totals=compute_values)
    state = SimpleNamespace(round_count=1, has_block_values=True, precision=64)
    check = RecordCheck(state, config, RecordedValues({1: {"q": "1"}}, {"q": "1"}, str), 20)
    for precision in 64, 128, 64:
        check.evaluate(precision)
    for precision in 64, 256:
        check.evaluate_game(precision)
    assert precisions == [64, 128, 128, 128, 256]


def test_record_check_line_in_the_written_form_is_confirmed_without_parsing(monkeypatch):
    """Parsing the bounds again would only slow `verify` down."""
    monkeypatch.delattr(record, "parse_bounds")
    written = encode_value("q", ENCLOSURE, 20)
    assert compare_totals({"q": written}, {"q": ENCLOSURE}).verdict is HOLDS

from collections import defaultdict
from fractions import Fraction
from itertools import islice, product

import pytest
from hypothesis import given, settings, strategies as st

from k29 import LevinPredictor
from k29.claims.machine import assemble, levin_semimeasure, machine_output
from k29.errors import InputError

bits = st.text("01", max_size=6)


@st.composite
def turing_machines(draw):
    """In each state: one action, then the next state if the cell is 0, and if it is 1."""
    count = draw(st.integers(1, 3))
    state = st.integers(0, count - 1)
    table = [(draw(st.sampled_from("01<>~?")), draw(state), draw(state)) for _ in range(count)]
    # Each state first shows its cell, so that any difference on the tape comes out.
    rows = []
    for i, (action, if_zero, if_one) in enumerate(table):
        shown = [("0", 3 * i + 2, 3 * i + 2), ("1", 3 * i + 2, 3 * i + 2)]
        rows += [*shown, (action, 3 * if_zero, 3 * if_one + 1)]
    return rows


def simulate_table(table, data):
    tape, head, state, data = defaultdict(int), 0, 0, list(data)
    while True:
        action, *successors = table[state]
        if action in "01":
            yield int(action)
        elif action == "?" and not data:
            return
        tape[head] = int(data.pop(0)) if action == "?" else tape[head] ^ (action == "~")
        head += (action == ">") - (action == "<")
        state = successors[tape[head]]


def compile_table(table):
    """`[B]~]`. A block of cells is: one kept clear, the machine's, a spare, a flag a state."""
    width = 3 + len(table)

    def at(cell, text):
        return ">" * cell + text + "<" * cell

    def while_set(cell, body):
        return at(cell, "[~") + body + at(cell, "]")

    def step(action, if_zero, if_one):
        act = action * width if action in "<>" else at(1, action)
        switch = at(2, "~") + at(3 + if_zero, "~") + at(3 + if_one, "~")
        return act + at(3 + if_zero, "~") + while_set(1, switch) + while_set(2, at(1, "~"))

    states = "".join(while_set(3 + i, step(*row)) for i, row in enumerate(table))
    return "[" + at(3, "~") + "[~" + states + "~]]~]"


@settings(max_examples=25)
@given(turing_machines(), bits)
def test_machine_compiled_prefix_simulates_any_monotone_machine(table, data):
    output = machine_output(assemble(compile_table(table)) + data)
    assert list(islice(output, 12)) == list(islice(simulate_table(table, data), 12))


@pytest.mark.parametrize("length", [0, 5, 10])
def test_levin_semimeasure_short_programs_equals_brute_force(length):
    """M_{L,T}(s) is also the share of all L-bit inputs whose output starts with s."""
    inputs = map("".join, product("01", repeat=length))
    outputs = ["".join(map(str, islice(machine_output(p, 9), 6))) for p in inputs]
    for s in "", "0", "10", "111", "0101", "010101", "011010":
        share = Fraction(sum(output.startswith(s) for output in outputs), 2**length)
        assert levin_semimeasure(s, length, 9) == share


@settings(max_examples=20)
@given(bits, st.integers(0, 10), st.integers(1, 8))
def test_levin_semimeasure_larger_limits_never_decrease_it(s, length, steps):
    mass = levin_semimeasure(s, length, steps)
    assert mass <= levin_semimeasure(s, length + 1, steps)
    assert mass <= levin_semimeasure(s, length, steps + 1)


def test_machine_output_step_limit_applies_to_each_bit():
    program = assemble("><1]")
    assert list(machine_output(program, 2)) == []
    assert list(machine_output(program, 3)) == [1]
    assert list(islice(machine_output(program, 4), 50)) == [1] * 50


@pytest.mark.parametrize(
    "call",
    [
        lambda: assemble("0+"),
        lambda: next(machine_output("01]")),
        lambda: levin_semimeasure("012"),
        lambda: levin_semimeasure("0", length=100),
        lambda: levin_semimeasure("0", steps=0),
    ],
)
def test_machine_invalid_input_raises(call):
    with pytest.raises(InputError):
        call()


@pytest.mark.parametrize(
    ("text", "data", "output"),
    [
        ("~[1~]0", "", [1, 0]),  # A loop ends when its cell is clear.
        ("~[1[0]]", "", [1, 0, 0, 0]),  # `]` goes back to the innermost loop.
        ("~?[1]0", "0", [0]),  # `?` overwrites its cell,
        (">~<?>[1~]", "0", [1]),  # and no other.
    ],
)
def test_machine_output_loops_and_reads_follow_definition(text, data, output):
    before, mark, after = text.partition("?")
    program = assemble(before + mark) + data + assemble(after)
    assert list(islice(machine_output(program), 4)) == output


def test_machine_limits_out_of_range_are_named():
    assert list(machine_output(assemble("1"), 1)) == [1]
    with pytest.raises(InputError, match="from 1 to 1000000, not 0"):
        next(machine_output("", 0))
    with pytest.raises(InputError, match="from 0 to 28, not -1"):
        levin_semimeasure("", -1)


def test_levin_semimeasure_by_default_is_that_of_the_default_predictor():
    assert levin_semimeasure("1") == LevinPredictor().programs.get_mass_after(1)

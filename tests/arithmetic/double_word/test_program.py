"""Translated programs compute their graphs. Small integers make every ball's midpoint exact."""

import random

import numpy as np
import pytest

from k29.arithmetic.double_word import machine
from k29.arithmetic.double_word.graph import Dependency, Node, as_node, create_input, reduce_pairs
from k29.arithmetic.double_word.opcodes import LANE_COUNT, Opcode
from k29.arithmetic.double_word.program import Layout, Program
from k29.arithmetic.double_word.tables import allocate_table, copy_table
from tests.support.balls import create_array, create_ball, run_graph
from tests.support.interpreter import run_interpreted

X, Y = create_input(Dependency.ROW), create_input(Dependency.ROW)
S, T = create_input(Dependency.QUERY), create_input(Dependency.QUERY)


def run_on_integers(targets, columns, scalars, row_ranges):
    columns, scalars = (
        {node: [(value, 0, 0) for value in values] for node, values in inputs.items()}
        for inputs in (columns, scalars)
    )
    results = run_graph(targets, columns, scalars, row_ranges)
    assert all(0 <= ball[2] < 1e-9 and not ball[1] for balls in results for ball in balls)
    return [[ball[0] for ball in balls] for balls in results]


def sum_rows(node):
    return Node.apply_opcode(Opcode.SUM, node)


@pytest.mark.parametrize("seed", range(12))
def test_program_random_graph_matches_numpy(seed):
    rng = random.Random(seed)
    columns, scalars = {X: [1, -2, 3], Y: [2, 0, -1]}, {S: [2], T: [-3]}
    values = {node: np.array(value) for node, value in (columns | scalars).items()}
    values |= {as_node(k): np.array([k]) for k in (2, -5)}
    for _ in range(12):
        a, b = rng.choices(list(values), k=2)
        operation = rng.choice([np.add, np.subtract, np.multiply])
        node = {np.add: a + b, np.subtract: a - b, np.multiply: a * b}[operation]
        values[node] = operation(values[a], values[b])
    for node in rng.sample([node for node in values if node.varies_by_row], 2):
        values[sum_rows(node)] = values[node].sum(keepdims=True)
        values[sum_rows(node) * S + T] = values[sum_rows(node)] * 2 - 3
    targets = [*rng.sample(list(values), 6), *list(values)[-1:] * 2]
    expected = [values[node].tolist() for node in targets]
    assert run_on_integers(targets, columns, scalars, [(0, 3)]) == expected


def test_program_sums_each_query_over_its_own_rows():
    xs = list(range(1, 2 * LANE_COUNT + 9))
    ranges = [(0, 0), (5, 6), (3, 5), (2, 9), (7, 7), (1, LANE_COUNT + 1), (4, len(xs)), (0, 0)]
    factors = list(range(2, 2 + len(ranges)))
    targets = [sum_rows(X * (S + 1)) + S, sum_rows(X)]
    totals = [sum(xs[start:stop]) for start, stop in ranges]
    expected = [[total * (s + 1) + s for total, s in zip(totals, factors, strict=True)], totals]
    assert run_on_integers(targets, {X: xs}, {S: factors}, ranges) == expected


def test_program_reductions_read_rows_from_range_start():
    pairs = [(X, S), (Y, T)]
    (dot,), (exponent,) = (
        reduce_pairs(opcode, pairs) for opcode in (Opcode.DOT_PRODUCT, Opcode.GAUSSIAN_EXPONENT)
    )
    columns, scalars = {X: [9, 1, 2], Y: [9, 3, 5]}, {S: [2, 0], T: [-1, 1]}
    results = run_on_integers(
        [sum_rows(dot), sum_rows(exponent)], columns, scalars, [(1, 3), (2, 3)]
    )
    assert results == [[-2, 5], [-53, -20]]


def test_program_does_not_recompute_stored_nodes():
    layout, shared, total = Layout([X]), X.exp(), sum_rows(X)
    Program(layout, [shared, total])
    opcodes = Program(layout, [shared * X, total + 1]).instructions[:, 0].tolist()
    assert Opcode.MULTIPLY in opcodes
    assert not {Opcode.EXP, Opcode.SUM} & set(opcodes)
    assert not len(Program(layout, [shared, total]).instructions)


def test_program_computes_scalar_once_outside_row_loop():
    opcodes = Program(Layout([X], [S]), [X * S.exp()]).instructions[:, 0].tolist()
    assert opcodes.count(Opcode.EXP) == 1
    assert opcodes.index(Opcode.EXP) < opcodes.index(Opcode.ROW_SEGMENT)


def test_program_register_count_is_independent_of_chain_length():
    def count_registers(length):
        nodes = [X]
        for k in range(length):
            nodes.append(nodes[-1] * X + k)
        return len(Program(Layout([X]), nodes).registers)

    assert count_registers(3) == count_registers(30) <= 5


def test_program_sum_costs_one_register_and_reduction_none():
    def count_registers(targets):
        return len(Program(Layout([X, Y], [S]), targets).registers)

    sums = [sum_rows(X * k) for k in range(2, 12)]
    assert count_registers(sums) == count_registers(sums[:1]) + 9
    dots = [Node.apply_opcode(Opcode.DOT_PRODUCT, *[X, S] * k) for k in range(1, 9)]
    assert count_registers([X + Y, *dots]) == count_registers([X + Y])


def test_program_unused_input_of_reduction_is_not_loaded():
    program = Program(Layout([X], [S]), reduce_pairs(Opcode.DOT_PRODUCT, [(X, S)]))
    assert Opcode.LOAD not in program.instructions[:, 0]


def test_program_deep_graph_needs_no_recursion():
    node = X
    for _ in range(1500):
        node += 1
    assert run_on_integers([node], {X: [0]}, {}, [(0, 1)]) == [[1500]]


def test_run_program_compiled_code_has_the_bits_of_its_python_source(monkeypatch):
    """This lets other tests, and mutation testing, run the source in place of the machine code."""
    rng = random.Random(0)
    columns = {node: [create_ball(rng, 0, 2**-60) for _ in range(20)] for node in (X, Y)}
    targets = [X + Y, X * Y, X / Y, X.maximum(Y), X.sqrt(), X.exp(), X.log(), X.cos(), X.sin()]
    targets += [sum_rows(X), *reduce_pairs(Opcode.GAUSSIAN_EXPONENT, [(X, S)])]
    arguments = targets, columns, {S: [create_ball(rng)]}, [(0, 20)]
    expected = run_graph(*arguments)
    monkeypatch.setattr(
        "k29.arithmetic.double_word.program.run_program",
        lambda *tables: run_interpreted(machine.run_program, *tables),
    )
    assert repr(run_graph(*arguments)) == repr(expected)


def test_sum_features_uses_earlier_rows_of_same_category():
    def create_table(rows):
        return np.stack([create_array([(value, 0, 0) for value in row]).balls for row in rows])

    features, weighted = create_table([[1, 2, 3], [4, 5, 6]]), create_table([[7, 8, 9], [1, 1, 2]])
    totals, (out,) = create_table([[0, 10], [1, 0]]), create_table([[0, 0, 100]])
    machine.sum_features(features, weighted, np.array([0, 1, 0]), totals, out)
    assert out[0].tolist() == [40, 2, 100 + 3 * 7 + 6 * 11]
    assert totals[:, 0].tolist() == [[16, 13], [9, 1]]


@pytest.mark.parametrize("length", [1, 8, 9, 16, 17, 256])
def test_allocate_table_rows_span_odd_number_of_whole_cache_lines(length):
    for table in [allocate_table(count, 3, length) for count in range(1, 12)]:
        assert table.shape[1] == 3
        assert length <= table.shape[-1] < length + 16
        assert (table.ctypes.data % 64, table.strides[1] % 128) == (0, 64)


@pytest.mark.parametrize("capacity", [0, 30])
def test_copy_table_keeps_values_and_has_capacity(capacity):
    table = np.arange(120.0).reshape(2, 3, 20)
    copy = copy_table(table, capacity)
    assert copy.shape[-1] >= capacity
    assert (copy[..., :20] == table).all()


def test_program_constant_occupies_no_register_before_its_use():
    def count_registers(depth):
        node = X
        for k in range(2, 2 + depth):
            node = Node.apply_opcode(Opcode.DIVIDE, k, node)
        return len(Program(Layout([X]), [node]).registers)

    assert count_registers(30) == count_registers(3)


def test_program_releases_register_of_column_that_reduction_also_reads():
    def count_registers(column_count):
        columns = [create_input(Dependency.ROW) for _ in range(column_count)]
        dots = reduce_pairs(Opcode.DOT_PRODUCT, [(column, S) for column in columns])
        targets = [*(column.exp() for column in columns), *dots]
        return len(Program(Layout(columns, [S]), targets).registers)

    assert count_registers(30) == count_registers(3)

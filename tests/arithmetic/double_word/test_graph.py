from fractions import Fraction as F

import pytest

from k29.arithmetic.double_word.graph import (
    Dependency,
    Node,
    add_nodes,
    as_node,
    create_input,
    find_frontier,
    multiply_nodes,
    reduce_pairs,
    sort_topologically,
)
from k29.arithmetic.double_word.opcodes import Opcode
from k29.arithmetic.enclosure import Enclosure

X, Y = create_input(Dependency.ROW), create_input(Dependency.ROW)
QUERY, SEARCH = create_input(Dependency.QUERY), create_input(Dependency.SEARCH)


def test_node_equal_operations_are_one_object():
    assert (X * Y + F(1, 3)).exp() is (X * Y + F(1, 3)).exp()
    assert X + 1 is not Y + 1
    assert X + 1 is not X + 2


def test_node_negation_moves_into_constant():
    assert -as_node(F(1, 3)) is as_node(F(-1, 3))
    assert -(X * 2) is X * -2
    assert [(-node).opcode for node in (X * Y, X + 2)] == [Opcode.NEGATE] * 2


def test_node_nonnegative_form_is_recognised():
    square = X * X
    nodes = [as_node(0), as_node(F(1, 3)), as_node(Enclosure.between(1, 2)), square, abs(X)]
    nodes += [square + 1, square * Y.exp(), 1 / square, X.maximum(0), square.maximum(X), X.sqrt()]
    assert [node.sqrt().opcode for node in nodes] == [Opcode.SQRT_OF_NONNEGATIVE] * len(nodes)


def test_node_possibly_negative_form_needs_checked_root():
    square, tiny = X * X, F(1, 2**200)
    nodes = [X, X * Y, square * X, square + X, X / square, square / X, -square, square.log()]
    nodes += [X.maximum(Y), X.maximum(X), X.maximum(-Y), X.cos(), as_node(F(-1, 3))]
    nodes += [as_node(Enclosure.between(-tiny, 2, 300)), as_node(Enclosure.between(-1, 1))]
    assert [node.sqrt().opcode for node in nodes] == [Opcode.SQRT] * len(nodes)


def test_node_dependencies_are_those_of_its_inputs():
    total = Node.apply_opcode(Opcode.SUM, X * QUERY)
    assert not as_node(2).exp().dependencies
    assert (X.varies_by_row, (X * QUERY).varies_by_row, total.varies_by_row) == (True, True, False)
    assert list((total * SEARCH).dependencies) == [
        Dependency.QUERY,
        Dependency.SEARCH,
        Dependency.SUM,
    ]
    assert Dependency.ROW not in Dependency.QUERY | Dependency.SEARCH | Dependency.SUM
    assert len(Dependency) == 4


@pytest.mark.parametrize(("combine", "unit"), [(add_nodes, 0), (multiply_nodes, 1)])
def test_combine_nodes_drops_unit_and_groups_rarely_changing_operands(combine, unit):
    assert combine([]) is combine([as_node(unit)]) is as_node(unit)
    assert combine([as_node(unit), X]) is X
    assert combine([SEARCH, X, QUERY, Y]) is combine([combine([combine([X, Y]), QUERY]), SEARCH])
    assert combine([X, Y]) is (X * Y if unit else X + Y)


def test_reduce_pairs_groups_by_scalar_dependencies():
    nodes = reduce_pairs(Opcode.DOT_PRODUCT, [(X, QUERY), (X, SEARCH), (Y, QUERY)])
    assert [node.operands for node in nodes] == [(X, QUERY, Y, QUERY), (X, SEARCH)]


def test_sort_topologically_lists_operands_first_and_stops_at_leaves():
    product, leaf = X * Y, QUERY.exp()
    assert sort_topologically([product + leaf, product], lambda node: node is leaf) == [
        *(X, Y, product, leaf, product + leaf)
    ]


def test_sort_topologically_shared_subgraph_is_visited_once():
    node = X
    for _ in range(100):
        node += node
    assert len(sort_topologically([node], lambda node: False)) == 101


def test_find_frontier_lists_largest_available_subgraphs():
    target = (X * Y).exp() * QUERY + Y * (QUERY + 3)
    assert find_frontier([target], Dependency.ROW) == [(X * Y).exp(), Y]
    assert find_frontier([target], Dependency.ROW, {Y * (QUERY + 3)}) == [(X * Y).exp()]
    assert find_frontier([target], Dependency.QUERY) == [QUERY, QUERY + 3]


def test_node_constant_with_negative_low_word_may_be_negative():
    node = Node(Opcode.CONSTANT, (), Dependency.NONE, (1.0, -(2.0**-53), 1.0))
    assert not node.is_nonnegative

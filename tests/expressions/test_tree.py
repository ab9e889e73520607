import dataclasses
import pickle
from fractions import Fraction

import pytest

from k29.expressions.parsing import Grammar, parse_expression, split_relations
from k29.expressions.tree import Node, create_variable, evaluate_tree, fold_tree


def test_node_equality_is_structural():
    trees = [
        parse_expression(text)
        for text in ("x*(y + 0.5)", "(x)*(y+.50)", "x*(y + 0.6)", "x*y + 0.5")
    ]
    assert trees[0] == trees[1]
    assert len(set(trees)) == 3


def test_node_is_immutable():
    with pytest.raises(dataclasses.FrozenInstanceError):
        create_variable("x").value = "y"


def test_node_deeper_than_call_stack_pickles_and_evaluates():
    tree = create_variable("x")
    for _ in range(5000):
        tree = Node("+", (tree, tree))
    restored = pickle.loads(pickle.dumps(tree))
    assert restored == tree
    assert evaluate_tree(restored, {"x": 1}, {}) == 2**5000


def test_fold_tree_visits_equal_subtrees_once():
    visited = []
    fold_tree(parse_expression("cos(x) * cos(x)"), lambda operation, *_: visited.append(operation))
    assert visited == ["variable", "cos", "*"]


def test_evaluate_tree_backend_overrides_operators():
    backend = {"number": Fraction, "+": max}
    assert evaluate_tree(parse_expression("(2 + 3) * -x"), {"x": 5}, backend) == -15


def test_parse_expression_grammar_adds_functions():
    tree = parse_expression("Prev(x)", Grammar(arities={"prev": 1}))
    assert tree == Node("prev", (create_variable("x"),))


def test_split_relations_normalizes_symbols():
    relations = split_relations("a ≥ b>c == d≠e <= f")
    assert list(map(str, relations)) == ["a >= b", "b > c", "c = d", "d != e", "e <= f"]
    assert split_relations("a + b") == []


def test_node_equal_hashes_do_not_imply_equality():
    first, second = Node("number", value=-1), Node("number", value=-2)
    assert hash(first) == hash(second)
    assert first != second

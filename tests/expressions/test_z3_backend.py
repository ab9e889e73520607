"""A condition is true, false or neither in z3 exactly where it is so in real arithmetic."""

import sys
from fractions import Fraction

import pytest

from k29.errors import InputError
from k29.expressions.parsing import parse_expression
from k29.expressions.tree import Node
from k29.expressions.z3_backend import Z3Translator

pytest.importorskip("z3")


def create_comparison(left, symbol, right):
    sides = [parse_expression(side) if isinstance(side, str) else side for side in (left, right)]
    return Node(symbol, tuple(sides))


def decide_condition(condition, x):
    """True or False, or None if the condition is undefined at x."""
    translator = Z3Translator()
    truth = translator.translate_condition(condition)
    z3, outcomes = translator.z3, []
    for value, formula in (True, truth.true), (False, truth.false):
        solver = z3.Solver(ctx=translator.context)
        solver.add(formula, translator.variables["x"] == Fraction(x), *translator.definitions)
        if solver.check() == z3.sat:
            outcomes.append(value)
    assert len(outcomes) <= 1
    return outcomes[0] if outcomes else None


POSITIVE, RECIPROCAL = create_comparison("0", "<", "x"), create_comparison("1/x", "<=", "1")
CASES = Node(
    "cases",
    (
        POSITIVE,
        create_comparison("x", "==", "0"),
        create_comparison("x", "<", "-1"),
        *map(parse_expression, ["1/(x-2)", "7", "-x"]),
    ),
)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (create_comparison("max(x, 1/3) * 3 - x", "==", "1"), {0: True, 0.5: True, 1: False}),
        (
            create_comparison("sqrt(x)", "==", "x"),
            {-1: None, -0.5: None, 0: True, 0.25: False, 1: True},
        ),
        (create_comparison("sqrt(x)", "<", "1"), {0.25: True, 1: False, 4: False}),
        (
            Node("or", (create_comparison("x", "<", "0"), create_comparison("sqrt(x)", "<", "0"))),
            {-0.5: True, 0: False},
        ),
        (
            create_comparison(Node("integer_power", (parse_expression("x"),), 3), "==", "8"),
            {2: True, 3: False},
        ),
        (Node("not", (RECIPROCAL,)), {0: None, 0.5: True, 1: False}),
        (Node("and", (POSITIVE, RECIPROCAL)), {0: False, 0.5: False, 2: True}),
        (Node("or", (POSITIVE, RECIPROCAL)), {0: None, 0.5: True, -1: True}),
        (
            create_comparison(CASES, "==", "7"),
            {0: True, 3: False, -7: True, 2: None, -1: None, "15/7": True},
        ),
        (
            Node("cases", (POSITIVE, Node("not", (POSITIVE,)), RECIPROCAL, POSITIVE)),
            {2: True, 0: False},
        ),
    ],
)
def test_translate_condition_has_three_valued_semantics(condition, expected):
    assert {x: decide_condition(condition, x) for x in expected} == expected


def test_z3_translator_without_z3_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    with pytest.raises(InputError, match=r"pip install 'k29\[provers\]'"):
        Z3Translator()

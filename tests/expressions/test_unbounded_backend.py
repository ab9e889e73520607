from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

from k29.arithmetic.enclosure import get_lower, get_upper
from k29.errors import Indeterminate
from k29.expressions.formula import Formula
from k29.expressions.tree import ELEMENTARY_FUNCTIONS
from k29.expressions.unbounded_backend import REAL_LINE, Range, bound_range

UNARY = [
    *(f"{name}({{}})" for name in (*ELEMENTARY_FUNCTIONS, "abs")),
    "-({})",
    "({})^2",
    "({})^3",
    "({})^-1",
    "({})^-2",
]
BINARY = [*(f"({{}}){symbol}({{}})" for symbol in "+-*/^"), "min({}, {})", "max({}, {})"]
FORMULAS = st.recursive(
    st.sampled_from(["x", "p", "0", "2", "-1/2", "1 + x^2", "-1 - abs(x)"]),
    lambda children: (
        st.builds(str.format, st.sampled_from(UNARY), children)
        | st.builds(str.format, st.sampled_from(BINARY), children, children)
    ),
    max_leaves=3,
)
DOMAIN = {"x": REAL_LINE, "p": Range(Fraction(0), Fraction(1))}


def assert_contains_samples(text):
    formula = Formula(text)
    try:
        lower, upper = bound_range(formula.tree, DOMAIN)
    except Indeterminate:
        return
    for x in -9, -1, 0, "1/3", 7:
        for p in 0, 1:
            try:
                value = formula({"x": x, "p": p})
            except Indeterminate:
                continue
            assert lower is None or lower <= get_upper(value), text
            assert upper is None or get_lower(value) <= upper, text


@given(FORMULAS)
def test_bound_range_random_formula_contains_values(text):
    assert_contains_samples(text)


def test_bound_range_each_operation_contains_values():
    operands = ["x", "p - 1/2", "0", "-2", "2 + x^2", "x^2 - 3", "-1 - abs(x)", "3 - x^2"]
    for first in operands:
        for template in UNARY:
            assert_contains_samples(template.format(first))
        for second in operands:
            for template in BINARY:
                assert_contains_samples(template.format(first, second))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(-2*x^2)", (0, 1)),
        ("max(0, 1 - abs(x))", (0, 1)),
        ("min(1, max(x, -3))", (-3, 1)),
        ("1/cosh(x)", (0, 1)),
        ("p*x", REAL_LINE),
        ("0*x", (0, 0)),
        ("x^0", (1, 1)),
        ("1/(2 + x^2)", (0, Fraction(1, 2))),
        ("1/(-1/2 - x^2)", (-2, 0)),
        ("(2 + x^2) / (2 + 2*p)", (Fraction(1, 2), None)),
        ("(-2 - x^2) / (2 + 2*p)", (None, Fraction(-1, 2))),
        ("-p * x^2", (None, 0)),
        ("max(abs(min(x, 1/2)), 0)", (0, None)),
    ],
)
def test_bound_range_common_features_are_tight(text, expected):
    assert bound_range(Formula(text).tree, DOMAIN) == expected


@pytest.mark.parametrize("text", ["0/x", "cos(log(x^2))", "0*sqrt(x)", "sin(x^0.5)", "1/0"])
def test_bound_range_undefined_formula_is_indeterminate(text):
    with pytest.raises(Indeterminate):
        bound_range(Formula(text).tree, DOMAIN)


def test_bound_range_divisor_that_touches_zero_is_named():
    with pytest.raises(Indeterminate, match="division by a number that may be zero"):
        bound_range(Formula("1/x^2").tree, DOMAIN)

"""The series of a formula contains sympy's Taylor coefficients."""

from fractions import Fraction as F
from math import factorial

import pytest
import sympy

from k29.arithmetic.enclosure import Enclosure, get_lower, get_magnitude, get_upper
from k29.arithmetic.jets import Jet
from k29.errors import Indeterminate
from k29.expressions.formula import Formula
from k29.expressions.series_backend import get_series_operations
from k29.expressions.tree import ELEMENTARY_FUNCTIONS
from tests.support.arb import width
from tests.support.assertions import get_ends, raises_with_message

X = sympy.Symbol("x")
between = Enclosure.between


def expand_formula(text, point, orders):
    variables = dict(zip("xy", Jet.create_variables(point, orders), strict=False))
    return Formula(text).evaluate(variables, get_series_operations(orders))


@pytest.mark.parametrize(
    "text",
    [
        *(f"{name}(2*x)" for name in ELEMENTARY_FUNCTIONS),
        "pi * x^3 + E / x",
        "x^x",
        "1 / (3 + exp(-2*x) + 2)",
        "1 / (exp(x) + x)",
        "1 / (exp(x) - 3) + 1 / exp(x)",
        "log(exp(x) + 1) + log(exp(x*x))",
        "log(1 / (1 / (1 + exp(x))) - 1)",
    ],
)
def test_series_at_point_contains_taylor_coefficients(text):
    terms = expand_formula(text, [F(1, 3)], (4,)).terms
    expression = Formula(text).to_sympy({"x": X})
    for order in range(5):
        expected = F(str(expression.subs(X, sympy.Rational(1, 3)).evalf(40, chop=1e-35)))
        actual = terms.get((order,), F(0)) * factorial(order)
        assert get_lower(actual) - F(1, 10**30) <= expected <= get_upper(actual) + F(1, 10**30)
        assert width(actual) < F(1, 2**40)
        expression = expression.diff(X)


def test_series_logit_of_logistic_function_is_exact():
    jet = expand_formula("log(1 / (1 / (1 + exp(3*x))) - 1)", [between(-9, 9)], (2,))
    assert (jet.terms[(1,)], jet.terms.get((2,), 0)) == (3, 0)


def test_series_logistic_slope_on_wide_interval_is_tight():
    slope = expand_formula("1 / (1 + exp(-x))", [between(-30, 30)], (1,)).terms[(1,)]
    assert 0 <= slope.lo < F(1, 4) <= slope.hi < F(26, 100)


def test_series_tanh_on_wide_interval_is_valid_and_decays():
    terms = expand_formula("tanh(x)", [between(-3, 3)], (5,)).terms
    for t in -3, -1, F(-1, 2), 0, F(2, 3), 3:
        at_point = expand_formula("tanh(x)", [F(t)], (5,)).terms
        assert all(get_upper(at_point[i]) >= get_lower(c) for i, c in terms.items())
        assert all(get_lower(at_point[i]) <= get_upper(c) for i, c in terms.items())
    assert all(get_magnitude(terms[(k,)]) <= 0.67 ** (k - 1) for k in range(1, 6))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("max(x, 3*x)", (3, 3)),
        ("max(3*x, x)", (3, 3)),
        ("min(x, 3*x)", (1, 1)),
        ("abs(-x)", (1, 1)),
    ],
)
def test_series_away_from_kink_follows_active_branch(text, expected):
    jet = expand_formula(text, [F(1)], (2,))
    assert (jet.value, jet.terms[(1,)]) == expected


def test_series_first_order_at_kink_contains_both_slopes():
    for text in "max(3*x, 1)", "max(1, 3*x)":
        jet = expand_formula(text, [between(0, 1), F(0)], (1, 5))
        assert (get_ends(jet.value), get_ends(jet.terms[1, 0])) == ((1, 3), (0, 3))


@pytest.mark.parametrize(("text", "orders"), [("abs(x)", (2, 0)), ("max(x, y)", (1, 1))])
def test_series_second_order_at_kink_is_indeterminate(text, orders):
    with raises_with_message(Indeterminate, "it may have a kink, …"):
        expand_formula(text, [between(-1, 1)] * 2, orders)


def test_series_long_coefficient_is_enclosed():
    jet = expand_formula("x * 3^-20000 * 3^-20000", [F(1)], (1,))
    assert F(1, 3**40000) in jet.terms[(1,)]


def test_series_constant_integer_exponent_admits_negative_base():
    assert expand_formula("x^3", [F(-2)], (1,)).terms == {(0,): -8, (1,): 12}

"""Jets and the derivative table agree with sympy's derivatives."""

from fractions import Fraction as F
from itertools import islice, product
from math import factorial

import pytest
import sympy

from k29.arithmetic import derivative_table as table
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.jets import Jet

X, Y = sympy.symbols("x y")


def list_derivatives(expression, point):
    return [expression.diff(X, order).subs(X, point) for order in range(1, 6)]


def test_derivative_table_matches_sympy():
    angle = sympy.asin(sympy.Rational(3, 5))
    for derivatives, expression, point in [
        (table.differentiate_exp(F(3)), sympy.exp(X), sympy.log(3)),
        (table.differentiate_log(F(3)), sympy.log(X), 3),
        (table.differentiate_power(F(3), -2), X**-2, 3),
        (table.differentiate_sqrt(F(3)), sympy.sqrt(X), 9),
        (table.differentiate_sinusoid(F(3, 5), F(4, 5)), sympy.sin(X), angle),
        (table.differentiate_tanh(F(1, 3)), sympy.tanh(X), sympy.atanh(sympy.Rational(1, 3))),
    ]:
        assert list(islice(derivatives, 5)) == list_derivatives(expression, point)


def test_differentiate_power_polynomial_ends_at_last_nonzero_derivative():
    assert list(table.differentiate_power(F(0), 3)) == [0, 0, 6]


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x * y * x - y + F(1, 2),
        lambda x, y: -(x - F(3)) / (x * y + F(1)),
        lambda x, y: (x - x + F(1)) / y + x / F(4),
    ],
)
def test_jet_arithmetic_gives_taylor_coefficients(function):
    jet, expression = function(*Jet.create_variables([F(1), F(2, 3)], (3, 2))), function(X, Y)
    expected = {
        (i, j): expression.diff(X, i, Y, j).subs({X: 1, Y: F(2, 3)}) / factorial(i) / factorial(j)
        for i, j in product(range(4), range(3))
    }
    assert dict.fromkeys(expected, 0) | jet.terms == expected


def test_jet_constant_numerator_is_divided():
    (x,) = Jet.create_variables([F(2)], (1,))
    assert [(x.as_jet(F(c)) / x).terms[(1,)] for c in (0, 1, 2)] == [0, F(-1, 4), F(-1, 2)]


def test_jet_value_and_is_constant_read_terms():
    x, y = Jet.create_variables([F(2), F(5)], (1, 1))
    assert (x.value, y.value, Jet({}, (1, 1)).value) == (2, 5, 0)
    assert [jet.is_constant for jet in (x, y, x.as_jet(F(3)))] == [False, False, True]


def test_jet_polynomial_power_at_zero_needs_no_negative_power():
    (x,) = Jet.create_variables([Enclosure.between(-1, 1)], (4,))
    assert x.raise_to_power(F(2)).terms.keys() == {(0,), (1,), (2,)}


def test_jet_mismatched_variable_counts_raise():
    with pytest.raises(ValueError, match="zip"):
        Jet.create_variables([F(1)], (1, 1))
    (x,), (y, _) = Jet.create_variables([F(1)], (1,)), Jet.create_variables([F(1), F(2)], (1, 1))
    with pytest.raises(ValueError, match="map"):
        x * y


def test_jet_one_over_jet_is_its_own_reciprocal():
    class SpecialJet(Jet):
        def compute_reciprocal(self):
            return self

    jet = SpecialJet({(0,): F(1)}, (1,))
    assert jet.as_jet(F(1)) / jet is jet


def test_jet_product_with_variable_reuses_coefficient():
    (x,), factor = Jet.create_variables([F(2)], (1,)), Enclosure.between(1, 2)
    assert (x * factor).terms[(1,)] is (x.as_jet(factor) * x).terms[(1,)] is factor

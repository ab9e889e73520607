"""The backend for truncated Taylor series."""

from fractions import Fraction
from functools import partial
from math import factorial

from k29.arithmetic import elementary
from k29.arithmetic.derivative_table import (
    differentiate_exp,
    differentiate_log,
    differentiate_sinusoid,
    differentiate_tanh,
)
from k29.arithmetic.derivatives import enclose_hull, maximum, minimum
from k29.arithmetic.enclosure import Real, get_lower, get_sign, get_upper, is_at_most
from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.arithmetic.jets import PRECISION, Index, Jet
from k29.arithmetic.sizes import limit_size
from k29.errors import Indeterminate
from k29.expressions.tree import Operations, wrap_arithmetic


def get_series_operations(orders: Index) -> Operations[Jet]:
    """Return the operations on jets of these orders."""
    create_constant = partial(Jet.create_constant, orders=orders)
    return {
        **wrap_arithmetic(_limit_coefficients),
        "number": create_constant,
        "pi": lambda: create_constant(elementary.pi(PRECISION)),
        "E": lambda: exp(create_constant(ONE)),
        "exp": exp,
        "log": log,
        "power": _expand_power,
        "sqrt": lambda f: f.raise_to_power(HALF),
        "sin": _expand_sin,
        "cos": _expand_cos,
        "cosh": lambda f: (exp(f) + exp(-f)) * HALF,
        "sinh": lambda f: (exp(f) - exp(-f)) * HALF,
        "tanh": _expand_tanh,
        "abs": lambda f: _expand_maximum(f, -f),
        "max": _expand_maximum,
        "min": lambda f, g: -_expand_maximum(-f, -g),
    }


class _ShiftedExponential(Jet):
    """exp(exponent) + offset, for a constant offset.

    The logistic function is the most common decision rule, and the series of 1/(exp u + b) is
    dominated by cancellation. For b > 0 it is computed as (1 − tanh((u − ln b)/2))/2b instead.
    """

    def __init__(self, jet: Jet, exponent: Jet, offset: Real) -> None:
        super().__init__(jet.terms, jet.orders)
        self.exponent, self.offset = exponent, offset

    def __add__(self, other: Jet | Real) -> Jet:
        total, addend = super().__add__(other), self.as_jet(other)
        if not addend.is_constant:
            return total
        return _ShiftedExponential(total, self.exponent, self.offset + addend.value)

    def __radd__(self, other: Jet) -> Jet:
        return self + other

    def compute_reciprocal(self) -> Jet:
        if get_sign(self.offset) != 1:
            return super().compute_reciprocal()
        argument = (self.exponent - elementary.log(self.offset, PRECISION)) * HALF
        return _Reciprocal((-_expand_tanh(argument) + ONE) * (HALF / self.offset), self)


class _Reciprocal(Jet):
    """1/denominator. It stores the denominator, so that the logit of a logistic rule is exact."""

    def __init__(self, jet: Jet, denominator: Jet) -> None:
        super().__init__(jet.terms, jet.orders)
        self.denominator = denominator

    def compute_reciprocal(self) -> Jet:
        return self.denominator


def exp(f: Jet) -> Jet:
    """Return the jet of exp f."""
    value = elementary.exp(f.value, PRECISION)
    return _ShiftedExponential(f.compose_function(value, differentiate_exp(value)), f, ZERO)


def log(f: Jet) -> Jet:
    """Return the jet of log f."""
    if isinstance(f, _ShiftedExponential) and get_sign(f.offset) == 0:
        return f.exponent
    return f.compose_function(elementary.log(f.value, PRECISION), differentiate_log(f.value))


def _expand_power(f: Jet, exponent: Jet) -> Jet:
    return f.raise_to_power(exponent.value) if exponent.is_constant else exp(exponent * log(f))


def _expand_sin(f: Jet) -> Jet:
    sine, cosine = elementary.sin(f.value, PRECISION), elementary.cos(f.value, PRECISION)
    return f.compose_function(sine, differentiate_sinusoid(sine, cosine))


def _expand_cos(f: Jet) -> Jet:
    sine, cosine = elementary.sin(f.value, PRECISION), elementary.cos(f.value, PRECISION)
    return f.compose_function(cosine, differentiate_sinusoid(cosine, -sine))


def _expand_tanh(f: Jet) -> Jet:
    """Return the jet of tanh f.

    On a wide box the terms of a derivative cancel, so it is clamped to |T⁽ᵏ⁾|/k! ≤ (2/3)ᵏ⁻¹. That
    follows from tanh u = Σ 1/(u − iπn/2) over the odd n, which gives 2·Σ (2/πn)ᵏ⁺¹ over the
    positive ones, at most (2/π)ᵏ⁻¹.
    """

    def clamp_derivative(order: int, derivative: Real) -> Real:
        bound = factorial(order) * Fraction(2, 3) ** (order - 1)
        return minimum(maximum(derivative, -bound), bound)

    lower, upper = (elementary.tanh(end(f.value), PRECISION) for end in (get_lower, get_upper))
    value = enclose_hull(lower, upper, PRECISION)
    return f.compose_function(
        value, (clamp_derivative(*pair) for pair in enumerate(differentiate_tanh(value), 1))
    )


def _expand_maximum(f: Jet, g: Jet) -> Jet:
    if is_at_most(f.value, g.value):
        return g
    if is_at_most(g.value, f.value):
        return f
    indices = f.terms.keys() | g.terms.keys()
    coordinates = {j for index in indices for j, order in enumerate(index) if order}
    if sum(f.orders[j] for j in coordinates) > 1:
        raise Indeterminate("it may have a kink, where a derivative that is needed does not exist")
    slopes: dict[Index, Real] = {
        index: enclose_hull(f.terms.get(index, ZERO), g.terms.get(index, ZERO), PRECISION)
        for index in indices
        if any(index)
    }
    return Jet(slopes, f.orders) + maximum(f.value, g.value)


def _limit_coefficients(f: Jet) -> Jet:
    f.terms |= {i: limit_size(c, PRECISION) for i, c in f.terms.items() if type(c) is Fraction}
    return f

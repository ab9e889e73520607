"""Sums of products of splines, one factor a variable. Their squared norms are exact rationals."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache, reduce
from itertools import combinations
from math import prod
from operator import mul
from typing import Any, NoReturn

from k29.arithmetic.exact import ONE, ZERO
from k29.arithmetic.sizes import get_bit_length
from k29.expressions.formula import Formula
from k29.spaces.space import Norm
from k29.spaces.splines import MAX_BITS, MAX_DEGREE, NotRepresentable, Spline

type Factors = frozenset[tuple[str, Spline]]

MAX_TERMS = 256


class Separable:
    """Σ coefficient·Π factors. A result of another form raises `NotRepresentable`."""

    def __init__(self, terms: Iterable[tuple[Factors, Fraction]]) -> None:
        collected: dict[Factors, Fraction] = {}
        for factors, coefficient in terms:
            total = collected[factors] = collected.get(factors, ZERO) + coefficient
            if len(collected) > MAX_TERMS or get_bit_length(total) > MAX_BITS:
                raise NotRepresentable
        self.terms = [(factors, c) for factors, c in collected.items() if c]

    @staticmethod
    def from_formula(formula: Formula) -> Separable:
        identity = Spline.from_coefficients(ZERO, ONE)
        variables = {name: _create_factor(name, identity) for name in formula.variables}
        result: Separable = formula.evaluate(variables, _Operations())
        return result

    def compute_norm_squared(self, norms: Mapping[str, Norm]) -> Fraction:
        """The inner product of two products is the product of their factors' inner products."""

        unit = Spline.from_coefficients(ONE)

        @cache
        def compute_inner_product(f: Spline, g: Spline, norm: Norm) -> Fraction:
            slope_term = f.integrate_product(g, of_derivatives=True)
            if norm is Norm.SOBOLEV:
                return f.integrate_product(g) + slope_term
            return f.integrate_product(unit) * g.integrate_product(unit) + slope_term

        def multiply_terms(f: Mapping[str, Spline], g: Mapping[str, Spline]) -> Fraction:
            factors = (
                compute_inner_product(f.get(name, unit), g.get(name, unit), norm)
                for name, norm in norms.items()
            )
            return prod(factors, start=ONE)

        terms = [(dict(factors), c) for factors, c in self.terms]
        squares = sum((c * c * multiply_terms(f, f) for f, c in terms), ZERO)
        products = (a * b * multiply_terms(f, g) for (f, a), (g, b) in combinations(terms, 2))
        return squares + 2 * sum(products, ZERO)

    def __add__(self, other: Separable) -> Separable:
        return Separable([*self.terms, *other.terms])

    def __neg__(self) -> Separable:
        return Separable((factors, -c) for factors, c in self.terms)

    def __sub__(self, other: Separable) -> Separable:
        return self + -other

    def __mul__(self, other: Separable) -> Separable:
        return Separable(
            (_multiply_factors(f, g), a * b) for f, a in self.terms for g, b in other.terms
        )

    def __truediv__(self, other: Separable) -> Separable:
        if not (divisor := other.as_number()):
            raise NotRepresentable
        return self * _create_constant(1 / divisor)

    def __pow__(self, other: Separable) -> Separable:
        exponent = other.as_number()
        if exponent.denominator != 1 or abs(exponent) > MAX_DEGREE:
            raise NotRepresentable
        one = _create_constant(ONE)
        base = one / self if exponent < 0 else self
        return reduce(mul, [base] * abs(exponent.numerator), one)

    def as_number(self) -> Fraction:
        if any(factors for factors, _ in self.terms):
            raise NotRepresentable
        return sum((c for _, c in self.terms), ZERO)

    def get_positive_part(self) -> Separable:
        """Return max(f, 0), for f of one variable. A diagonal kink has no mixed derivative."""
        names = {name for factors, _ in self.terms for name, _ in factors}
        if not names:
            return _create_constant(max(self.as_number(), ZERO))
        if len(names) > 1:
            raise NotRepresentable
        [name], unit = names, Spline.from_coefficients(ONE)
        parts = (
            dict(factors).get(name, unit) * Spline.from_coefficients(c) for factors, c in self.terms
        )
        return _create_factor(name, sum(parts, Spline.from_coefficients()).get_positive_part())


def _create_constant(value: Fraction) -> Separable:
    return Separable([(frozenset(), value)])


def _create_factor(name: str, spline: Spline) -> Separable:
    return Separable([(frozenset({(name, spline)}), ONE)])


def _multiply_factors(first: Factors, second: Factors) -> Factors:
    factors = dict(first)
    for name, spline in second:
        factors[name] = factors[name] * spline if name in factors else spline
    return frozenset(factors.items())


def _take_maximum(a: Separable, b: Separable) -> Separable:
    return b + (a - b).get_positive_part()


class _Operations(dict[str, Any]):
    """What a formula's operations mean here. Any other, such as exp, is not representable."""

    def __init__(self) -> None:
        super().__init__(
            number=_create_constant,
            power=pow,
            abs=lambda value: _take_maximum(value, -value),
            max=_take_maximum,
            min=lambda a, b: -_take_maximum(-a, -b),
        )

    def __missing__(self, name: str) -> NoReturn:
        raise NotRepresentable

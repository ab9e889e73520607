"""Truncated Taylor series in several variables, whose coefficients are enclosed over a box."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from operator import add, le

from k29.arithmetic import elementary
from k29.arithmetic.derivative_table import differentiate_power
from k29.arithmetic.enclosure import Real, get_sign
from k29.arithmetic.exact import ONE, ZERO

PRECISION = 64

type Index = tuple[int, ...]
"""A multi-index: the order of differentiation in each variable."""


class Jet:
    """`terms[α]` encloses ∂^α f/α! over a box, for each α up to the `orders`. A missing term is 0.

    At a kink along one variable of order 1, it encloses the slopes on both sides.
    """

    __slots__ = ("orders", "terms")

    def __init__(self, terms: dict[Index, Real], orders: Index) -> None:
        self.terms, self.orders = terms, orders

    @staticmethod
    def create_constant(value: Real, orders: Index) -> Jet:
        """Create the jet of a constant function."""
        return Jet({(0,) * len(orders): value}, orders)

    @staticmethod
    def create_variables(point: Sequence[Real], orders: Index) -> list[Jet]:
        """Create the jet of each coordinate function on the box that `point` encloses."""
        units = [tuple(int(i == j) for i in range(len(orders))) for j in range(len(orders))]
        pairs = zip(units, point, strict=True)
        return [Jet({unit: ONE}, orders) + Jet.create_constant(t, orders) for unit, t in pairs]

    @property
    def value(self) -> Real:
        """The enclosure of f itself."""
        return self.terms.get((0,) * len(self.orders), ZERO)

    @property
    def is_constant(self) -> bool:
        """Whether no term has a positive order."""
        return not any(map(any, self.terms))

    def __add__(self, other: Jet | Real) -> Jet:
        terms = dict(self.terms)
        for index, coefficient in self.as_jet(other).terms.items():
            terms[index] = terms[index] + coefficient if index in terms else coefficient
        return Jet(terms, self.orders)

    def __neg__(self) -> Jet:
        return Jet({index: -coefficient for index, coefficient in self.terms.items()}, self.orders)

    def __sub__(self, other: Jet | Real) -> Jet:
        return self + -other

    def __mul__(self, other: Jet | Real) -> Jet:
        terms: dict[Index, Real] = {}
        for right_index, b in self.as_jet(other).terms.items():
            for left_index, a in self.terms.items():
                index = tuple(map(add, left_index, right_index, strict=True))
                if all(map(le, index, self.orders, strict=True)):
                    product = b if a is ONE else a if b is ONE else a * b
                    terms[index] = terms[index] + product if index in terms else product
        return Jet(terms, self.orders)

    def __truediv__(self, other: Jet | Real) -> Jet:
        inverse = self.as_jet(other).compute_reciprocal()
        return inverse if self.is_constant and get_sign(self.value - 1) == 0 else self * inverse

    def compute_reciprocal(self) -> Jet:
        """Return the jet of 1/f."""
        return self.raise_to_power(-ONE)

    def raise_to_power(self, exponent: Real) -> Jet:
        """Return the jet of f^exponent, for a constant exponent."""
        power = partial(elementary.power, precision=PRECISION)
        derivatives = differentiate_power(self.value, exponent, power)
        return self.compose_function(power(self.value, exponent), derivatives)

    def compose_function(self, value: Real, derivatives: Iterator[Real]) -> Jet:
        """Return φ(f) = Σ φ⁽ᵏ⁾(f₀)·(f − f₀)ᵏ/k!, given φ(f₀) and φ′(f₀), φ″(f₀), …."""
        increment = Jet({index: c for index, c in self.terms.items() if any(index)}, self.orders)
        result, increment_power, inverse_factorial = self.as_jet(value), increment, ONE
        for k in count(1):
            if not increment_power.terms or (derivative := next(derivatives, None)) is None:
                break
            inverse_factorial /= k
            result += increment_power * (derivative * inverse_factorial)
            increment_power *= increment
        return result

    def as_jet(self, other: Jet | Real) -> Jet:
        """Convert a number to a constant jet with the orders of this one."""
        return other if isinstance(other, Jet) else Jet.create_constant(other, self.orders)

"""The built-in kernels' formulas as computation graphs, in the forms that compiled sums need."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import comb
from typing import NamedTuple, cast

from k29.arithmetic.double_word.graph import Node, add_nodes, as_node, multiply_nodes, reduce_pairs
from k29.arithmetic.double_word.opcodes import Opcode
from k29.arithmetic.elementary import exp, sinh, sqrt
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, Point
from k29.expressions.array_backend import ARRAY_OPERATIONS, Value
from k29.expressions.formula import Formula
from k29.expressions.tree import ELEMENTARY_FUNCTIONS
from k29.fast_sums.polynomial import has_few_monomials, list_monomials
from k29.fast_sums.switching import estimate_sobolev_cost

type CategoryKey = tuple[tuple[int, Callable[[Fraction], int] | None], ...]
"""The coordinates that define a category, each with the function that gives its bin, if any."""
type Inputs = Mapping[int | CategoryKey, Node]
"""A point in a graph: its coordinates, and the integer codes of its categories."""


def get_category(key: CategoryKey, z: Point) -> tuple[Fraction | int, ...]:
    return tuple([z[j] if get_bin is None else get_bin(z[j]) for j, get_bin in key])


class Component(NamedTuple):
    """The kernel (a, b) ↦ query(a)·past(b)·Π min(key(a), key(b)), over the keys' midpoints.

    With no keys it is one feature.
    """

    query: Node
    past: Node
    keys: tuple[Node, ...] = ()


def multiply_components(expansions: Sequence[Sequence[Component]]) -> list[Component]:
    """Expand a product of sums of components."""
    return [
        Component(
            multiply_nodes(part.query for part in parts),
            multiply_nodes(part.past for part in parts),
            tuple(key for part in parts for key in part.keys),
        )
        for parts in product(*expansions)
    ]


class Factor(ABC):
    """A kernel on some coordinates of a point."""

    @abstractmethod
    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        """Nodes whose product is 𝐊(query, past). Only `past` varies by row."""

    @abstractmethod
    def get_diagonal(self, z: Inputs) -> Node:
        """𝐊(z, z)."""

    @abstractmethod
    def estimate_cost(self) -> int:
        """Roughly the microseconds that Python code needs for the kernel, a round or a pair."""

    def count_components(self) -> int | None:
        """The length of `expand`, or None if the kernel is no finite sum of components."""
        return None

    def iterate_category_keys(self) -> Iterator[CategoryKey]:
        """The indicators that are inside this factor."""
        return iter(())

    def count_keys(self) -> int:
        """The most keys that a component has."""
        return 0

    def expand_components(self, z: Inputs) -> list[Component]:
        """The kernel as a sum of components, with both points at z."""
        raise NotImplementedError


@dataclass(frozen=True)
class SobolevFactor(Factor):
    """k(s, t) = v(s)·v(t)·min(w(s), w(t))/sinh 1, with v(s) = cosh(1 − s) and w(s) = cosh s/v(s).

    That is cosh(min)·cosh(1 − max)/sinh 1, because w is increasing. It lies between 1/e and e.
    """

    coordinates: tuple[int, ...]

    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        a, b = ([_split_sobolev(z[j]) for j in self.coordinates] for z in (query, past))
        minima = [key.minimum(past_key) for (_, key), (_, past_key) in zip(a, b, strict=True)]
        return [scale for scale, _ in a + b] + minima

    def get_diagonal(self, z: Inputs) -> Node:
        splits = [_split_sobolev(z[j]) for j in self.coordinates]
        return multiply_nodes(scale * scale * key for scale, key in splits)

    def estimate_cost(self) -> int:
        return estimate_sobolev_cost(len(self.coordinates))

    def count_components(self) -> int:
        return 1

    def count_keys(self) -> int:
        return len(self.coordinates)

    def expand_components(self, z: Inputs) -> list[Component]:
        scales, keys = zip(*[_split_sobolev(z[j]) for j in self.coordinates], strict=True)
        return [Component(multiply_nodes(scales), multiply_nodes(scales), keys)]


_E, _NORMALISER = exp(ONE), 1 / (2 * sqrt(sinh(ONE)))
SOBOLEV_CONSTANTS = _NORMALISER, _NORMALISER * _E, _NORMALISER / _E


def _split_sobolev(s: Node) -> tuple[Node, Node]:
    """v(s)/√sinh 1 times the key's relative error, and the key w(s)."""
    normaliser, decay_weight, growth_weight = SOBOLEV_CONSTANTS
    growth = s.exp()
    decay = 1 / growth
    scale = decay * decay_weight + growth * growth_weight
    key = (growth + decay) * normaliser / scale
    return scale * Node.apply_opcode(Opcode.RELATIVE_ERROR, key), key


@dataclass(frozen=True)
class FermiSobolevFactor(Factor):
    """k(s, t) = β(s) + β(t) + min(1 + s, 1 + t) on one coordinate, with β(s) = 1/6 + s²/2 − s."""

    coordinate: int

    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        s, t = query[self.coordinate], past[self.coordinate]
        return [(_get_beta(s) + 1) + _get_beta(t) + s.minimum(t)]

    def get_diagonal(self, z: Inputs) -> Node:
        s = z[self.coordinate]
        return s * s - s + Fraction(4, 3)

    def estimate_cost(self) -> int:
        return 60

    def count_components(self) -> int:
        return 3

    def count_keys(self) -> int:
        return 1

    def expand_components(self, z: Inputs) -> list[Component]:
        s, one = z[self.coordinate], as_node(1)
        beta, error = _get_beta(s), Node.apply_opcode(Opcode.RELATIVE_ERROR, s + 1)
        return [Component(beta, one), Component(one, beta), Component(error, error, (s + 1,))]


def _get_beta(s: Node) -> Node:
    return s * s / 2 - s + Fraction(1, 6)


@dataclass(frozen=True)
class GaussianFactor(Factor):
    """exp(−‖a − b‖²), in units of σ·√2."""

    coordinates: tuple[int, ...]
    sigma: Fraction

    def get_unit(self) -> Node:
        return as_node(1 / (self.sigma * sqrt(2)))

    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        unit = self.get_unit()
        pairs = [(past[j] * unit, query[j] * unit) for j in self.coordinates]
        return [exponent.exp() for exponent in reduce_pairs(Opcode.GAUSSIAN_EXPONENT, pairs)]

    def get_diagonal(self, z: Inputs) -> Node:
        return as_node(1)

    def estimate_cost(self) -> int:
        return 10 + len(self.coordinates)


@dataclass(frozen=True)
class PolynomialFactor(Factor):
    """(1 + ⟨a, b⟩)^degree. Its features are the monomials, with multinomial coefficients."""

    coordinates: tuple[int, ...]
    degree: int

    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        products = reduce_pairs(Opcode.DOT_PRODUCT, [(past[j], query[j]) for j in self.coordinates])
        return [add_nodes([as_node(1), *products]) ** self.degree]

    def get_diagonal(self, z: Inputs) -> Node:
        return add_nodes([as_node(1), *(z[j] * z[j] for j in self.coordinates)]) ** self.degree

    def estimate_cost(self) -> int:
        if has_few_monomials(self.degree, len(self.coordinates)):
            return self.count_components() * (1 + self.degree // 3)
        return 4 + len(self.coordinates) // 8

    def count_components(self) -> int:
        return comb(len(self.coordinates) + self.degree, self.degree)

    def expand_components(self, z: Inputs) -> list[Component]:
        coefficients = list_monomials(self.degree, self.coordinates)
        nodes: dict[tuple[int, ...], Node] = {(): as_node(1)}
        for monomial in filter(None, coefficients):
            nodes[monomial] = multiply_nodes([nodes[monomial[1:]], z[monomial[0]]])
        return [Component(node, node * coefficients[monomial]) for monomial, node in nodes.items()]


@dataclass(frozen=True)
class FeatureFactor(Factor):
    """⟨Φ(a), Φ(b)⟩."""

    coordinates: tuple[int, ...]
    formulas: Sequence[Formula]
    bind_variables: Callable[..., Mapping[str, Node]]

    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        pairs = list(zip(self._get_features(past), self._get_features(query), strict=True))
        constants = [a * b for a, b in pairs if not a.dependencies]
        products = reduce_pairs(Opcode.DOT_PRODUCT, [(a, b) for a, b in pairs if a.dependencies])
        return [add_nodes(constants + products)]

    def get_diagonal(self, z: Inputs) -> Node:
        return add_nodes(feature * feature for feature in self._get_features(z))

    def estimate_cost(self) -> int:
        return sum(map(_estimate_formula_cost, self.formulas))

    def count_components(self) -> int:
        return len(self.formulas)

    def expand_components(self, z: Inputs) -> list[Component]:
        return [Component(feature, feature) for feature in self._get_features(z)]

    def _get_features(self, z: Inputs) -> list[Node]:
        variables = self.bind_variables([z[j] for j in self.coordinates])
        return [_build_graph(formula, variables) for formula in self.formulas]


@dataclass(frozen=True)
class ExpressionFactor(Factor):
    """A formula in the coordinates of the query, followed by those of the past point."""

    coordinates: tuple[int, ...]
    formula: Formula
    bind_variables: Callable[..., Mapping[str, Node]]

    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        points = ([z[j] for j in self.coordinates] for z in (query, past))
        return [_build_graph(self.formula, self.bind_variables(*points))]

    def get_diagonal(self, z: Inputs) -> Node:
        return self.get_multiplicands(z, z)[0]

    def estimate_cost(self) -> int:
        return _estimate_formula_cost(self.formula)


def _build_graph(formula: Formula, variables: Mapping[str, Node]) -> Node:
    values: Mapping[str, Value] = variables
    return as_node(cast(Node | Real, formula.evaluate(values, ARRAY_OPERATIONS)))


def _estimate_formula_cost(formula: Formula) -> int:
    operations = (instruction.operation for instruction in formula.tree.instructions)
    return sum(50 if operation in ELEMENTARY_FUNCTIONS else 2 for operation in operations)

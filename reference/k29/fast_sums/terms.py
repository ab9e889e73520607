"""A kernel as a sum of terms, each a scale times an indicator times a product of factors.

Products are distributed over sums, so that each term can use the best algorithm for its factors,
with one sum for each category. Importing this module does not load numba.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import prod
from typing import cast

from k29.arithmetic.double_word.graph import (
    Dependency,
    Node,
    add_nodes,
    as_node,
    create_input,
    multiply_nodes,
)
from k29.arithmetic.double_word.opcodes import Opcode
from k29.arithmetic.exact import ONE
from k29.fast_sums.distribution import MAX_DISTRIBUTED_TERMS
from k29.fast_sums.factors import (
    CategoryKey,
    Component,
    ExpressionFactor,
    Factor,
    FeatureFactor,
    FermiSobolevFactor,
    GaussianFactor,
    Inputs,
    PolynomialFactor,
    SobolevFactor,
    multiply_components,
)
from k29.fast_sums.switching import TERM_MICROSECONDS
from k29.kernels.base import Kernel
from k29.kernels.bins import Bins
from k29.kernels.combinations import OnCoordinates, Product, Scaled, Sum
from k29.kernels.exposure import ExposureKernel
from k29.kernels.fermi_sobolev import FermiSobolev
from k29.kernels.fourier import Fourier
from k29.kernels.gaussian import Gaussian
from k29.kernels.indicator import Indicator
from k29.kernels.polynomial import Constant, Polynomial
from k29.kernels.sobolev import Sobolev
from k29.kernels.user_defined import Expression, Features

MAX_MERGED_KEYS = 128
"""The longest product of minima for which `minimum_products` argues its error bound."""
MAX_KEYS_IN_ALL = 81
MAX_PYTHON_MONOMIALS = 100


@dataclass(frozen=True)
class ProductTerm:
    """scale·[both points have one category]·Π factors."""

    factors: tuple[Factor, ...] = ()
    category_key: CategoryKey = ()
    scale: Fraction = ONE

    def __mul__(self, other: ProductTerm) -> ProductTerm:
        factors = self.factors + other.factors
        sobolev_factors = [factor for factor in factors if isinstance(factor, SobolevFactor)]
        coordinates = tuple(j for factor in sobolev_factors for j in factor.coordinates)
        if 0 < len(coordinates) <= MAX_MERGED_KEYS:
            others = [factor for factor in factors if not isinstance(factor, SobolevFactor)]
            factors = SobolevFactor(coordinates), *others
        return ProductTerm(
            factors, self.category_key + other.category_key, self.scale * other.scale
        )

    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        """Nodes whose product is the term's value for two points of one category."""
        nodes = [node for factor in self.factors for node in factor.get_multiplicands(query, past)]
        return [as_node(self.scale), *nodes]

    def get_total(self, query: Inputs, past: Inputs, residual: Node) -> Node:
        """Σ residual·𝐊(query, past) over the rows of one category."""
        nodes = [residual, *self.get_multiplicands(query, past)]
        total = Node.apply_opcode(
            Opcode.SUM, multiply_nodes(node for node in nodes if node.varies_by_row)
        )
        return multiply_nodes([total, *(node for node in nodes if not node.varies_by_row)])

    def get_diagonal(self, z: Inputs) -> Node:
        return multiply_nodes([as_node(self.scale), *(f.get_diagonal(z) for f in self.factors)])

    def estimate_cost(self) -> int:
        return TERM_MICROSECONDS + sum(factor.estimate_cost() for factor in self.factors)

    def count_keys(self) -> int:
        return sum(factor.count_keys() for factor in self.factors)

    def iterate_category_keys(self) -> Iterator[CategoryKey]:
        yield self.category_key
        for factor in self.factors:
            yield from factor.iterate_category_keys()

    def has_category_of(self, coordinate: int) -> bool:
        """Whether an indicator in the term sees this coordinate."""
        return any(j == coordinate for key in self.iterate_category_keys() for j, _ in key)

    def is_huge(self) -> bool:
        """Whether its values are too large for double words to prove a gain of 2^−64."""
        polynomials = [factor for factor in self.factors if isinstance(factor, PolynomialFactor)]
        size: int = prod((1 + len(factor.coordinates)) ** factor.degree for factor in polynomials)
        return self.scale * size > 1 << 36

    def is_expandable(self, max_feature_count: int) -> bool:
        """Whether `expand` gives few enough components to beat the sum over pairs."""
        counts = [factor.count_components() for factor in self.factors]
        if None in counts or self.count_keys() > MAX_MERGED_KEYS:
            return False
        count = prod(cast(list[int], counts))
        if self.count_keys():
            return count == 1 or count * self.count_keys() <= MAX_KEYS_IN_ALL
        return count <= max_feature_count or list(map(type, self.factors)) == [FeatureFactor]

    def has_estimates(self) -> bool:
        """Whether its sum in Python steers a search at little cost."""
        return len(self.factors) == 1 and not isinstance(
            self.factors[0], FeatureFactor | ExpressionFactor | _SumFactor
        )

    def is_fast_in_python(self) -> bool:
        """Whether its sum in Python is exact and cheap, or beats the compiled sum over pairs."""
        match self.factors:
            case [] | [GaussianFactor([_])]:
                return True
            case [FermiSobolevFactor()] | [FermiSobolevFactor(), FermiSobolevFactor()]:
                return True
            case [PolynomialFactor() as factor]:
                return factor.count_components() <= MAX_PYTHON_MONOMIALS
        return False

    def expand_components(self, z: Inputs) -> list[Component]:
        scale = [Component(as_node(1), as_node(self.scale))]
        return multiply_components(
            [scale, *(factor.expand_components(z) for factor in self.factors)]
        )


@dataclass(frozen=True)
class _SumFactor(Factor):
    """A sum that was not distributed. Its indicators compare category codes, pair by pair."""

    terms: tuple[ProductTerm, ...]

    def get_multiplicands(self, query: Inputs, past: Inputs) -> list[Node]:
        return [add_nodes(self._get_value(term, query, past) for term in self.terms)]

    def get_diagonal(self, z: Inputs) -> Node:
        return add_nodes(term.get_diagonal(z) for term in self.terms)

    def estimate_cost(self) -> int:
        return sum(term.estimate_cost() for term in self.terms)

    def iterate_category_keys(self) -> Iterator[CategoryKey]:
        return (key for term in self.terms for key in term.iterate_category_keys())

    @staticmethod
    def _get_value(term: ProductTerm, query: Inputs, past: Inputs) -> Node:
        multiplicands = term.get_multiplicands(query, past)
        if key := term.category_key:
            multiplicands.append(Node.apply_opcode(Opcode.EQUAL, query[key], past[key]))
        return multiply_nodes(multiplicands)


def create_inputs(dependencies: Dependency) -> dict[int | CategoryKey, Node]:
    """A point whose input nodes are created on first use, so its keys are those that were read."""
    return defaultdict(partial(create_input, dependencies))


class _PythonKernelError(Exception):
    """Part of the kernel is Python code, which has no graph."""


def decompose_kernel(kernel: Kernel, dimension: int) -> list[ProductTerm] | None:
    """The kernel's terms on points of `dimension` coordinates, or None if it has Python code."""
    try:
        return _decompose_on_coordinates(kernel, tuple(range(dimension)))
    except _PythonKernelError:
        return None


def _decompose_on_coordinates(kernel: Kernel, coordinates: tuple[int, ...]) -> list[ProductTerm]:
    """Dispatch on the exact type, because a subclass may compute another formula."""
    if type(kernel) is Sum:
        return _decompose_on_coordinates(kernel.left, coordinates) + _decompose_on_coordinates(
            kernel.right, coordinates
        )
    if type(kernel) is Product:
        left, right = (
            _decompose_on_coordinates(kernel.left, coordinates),
            _decompose_on_coordinates(kernel.right, coordinates),
        )
        if len(left) * len(right) > MAX_DISTRIBUTED_TERMS:
            left, right = _collect_terms(left), _collect_terms(right)
        return [a * b for a in left for b in right]
    if type(kernel) is Scaled:
        terms = _decompose_on_coordinates(kernel.kernel, coordinates)
        return [replace(term, scale=term.scale * kernel.scale) for term in terms]
    if type(kernel) is OnCoordinates:
        return _decompose_on_coordinates(kernel.kernel, kernel.project_point(coordinates))
    if type(kernel) is Indicator:
        return [ProductTerm(category_key=tuple((j, None) for j in coordinates))]
    if type(kernel) is Bins:
        return [ProductTerm(category_key=tuple((j, kernel.get_bin_index) for j in coordinates))]
    if type(kernel) is ExposureKernel and kernel.loss.exposure_formula is not None:
        exposure = Features([kernel.loss.exposure_formula], ["gamma"])
        return _decompose_on_coordinates(exposure, coordinates[:1]) + _decompose_on_coordinates(
            kernel.objects, coordinates[1:]
        )
    return [ProductTerm(_create_factors(kernel, coordinates))]


def _collect_terms(terms: list[ProductTerm]) -> list[ProductTerm]:
    return terms if len(terms) == 1 else [ProductTerm((_SumFactor(tuple(terms)),))]


def _create_factors(kernel: Kernel, coordinates: tuple[int, ...]) -> tuple[Factor, ...]:
    if type(kernel) is Sobolev:
        return (SobolevFactor(coordinates),)
    if type(kernel) is FermiSobolev:
        return tuple(map(FermiSobolevFactor, coordinates))
    if type(kernel) is Gaussian:
        return (GaussianFactor(coordinates, kernel.sigma),)
    if type(kernel) is Polynomial or type(kernel) is Constant:
        return (PolynomialFactor(coordinates, kernel.degree),) if kernel.degree else ()
    if (type(kernel) is Features or type(kernel) is Fourier) and kernel.formulas:
        return (FeatureFactor(coordinates, kernel.formulas, kernel.bind_variables),)
    if type(kernel) is Expression:
        return (ExpressionFactor(coordinates, kernel.formulas[0], kernel.bind_variables),)
    raise _PythonKernelError

"""Computation graphs on balls, built by applying ordinary operators to input nodes."""

from collections.abc import Callable, Container, Iterable, Sequence
from enum import IntFlag
from functools import reduce
from operator import add, mul, or_
from weakref import WeakValueDictionary

from k29.arithmetic.double_word.conversion import UNBOUNDED, Ball, convert_real
from k29.arithmetic.double_word.opcodes import Opcode
from k29.arithmetic.double_word.operations import BallOperations, Scalar


class Dependency(IntFlag):
    """The inputs that a node depends on, and so how often it must be recomputed."""

    NONE = 0
    ROW = 1
    """It differs between the rows of a table. Any other node is a scalar."""
    QUERY = 2
    """It changes with each query."""
    SEARCH = 4
    """It changes with each step of a search within one query."""
    SUM = 8
    """It needs a sum over the rows."""


class Node(BallOperations):
    """An input (opcode LOAD), a constant, or an operation on other nodes.

    Equal constants and equal operations are one object, so a common subexpression is computed once.
    """

    __slots__ = ("__weakref__", "constant", "dependencies", "is_nonnegative", "opcode", "operands")

    def __init__(
        self,
        opcode: Opcode,
        operands: tuple[Node, ...],
        dependencies: Dependency,
        constant: Ball = UNBOUNDED,
    ) -> None:
        self.opcode, self.operands = opcode, operands
        self.dependencies, self.constant = dependencies, constant
        self.is_nonnegative = self._prove_nonnegative()

    def _prove_nonnegative(self) -> bool:
        """Whether the node's form shows that its true value is at least 0."""
        signs = [operand.is_nonnegative for operand in self.operands]
        match self.opcode:
            case Opcode.CONSTANT:
                return self.constant[0] >= 2 * self.constant[2]
            case Opcode.MULTIPLY:
                return all(signs) or self.operands[0] is self.operands[1]
            case Opcode.ADD | Opcode.DIVIDE:
                return all(signs)
            case Opcode.MAXIMUM:
                return any(signs) or self.operands[1] is -self.operands[0]
        return self.opcode in (Opcode.EXP, Opcode.SQRT, Opcode.SQRT_OF_NONNEGATIVE)

    @classmethod
    def apply_opcode(cls, opcode: Opcode, *operands: Node | Scalar) -> Node:
        nodes = tuple(map(as_node, operands))
        dependencies = reduce(or_, (node.dependencies for node in nodes))
        if opcode is Opcode.SUM:
            dependencies = dependencies & ~Dependency.ROW | Dependency.SUM
        return _INTERNED.setdefault((opcode, nodes), Node(opcode, nodes, dependencies))

    def __neg__(self) -> Node:
        """A sign goes into a constant factor, so that a + 2·x and a − 2·x have one structure."""
        if self.opcode is Opcode.CONSTANT:
            high, low, radius = self.constant
            return _create_constant((-high, -low, radius))
        if self.opcode is Opcode.MULTIPLY and self.operands[1].opcode is Opcode.CONSTANT:
            return self.operands[0] * -self.operands[1]
        return self.apply_opcode(Opcode.NEGATE, self)

    def sqrt(self) -> Node:
        """A distance such as √((a − b)² + (c − d)²) must stay bounded where the points coincide."""
        return self.apply_opcode(
            Opcode.SQRT_OF_NONNEGATIVE if self.is_nonnegative else Opcode.SQRT, self
        )

    @property
    def varies_by_row(self) -> bool:
        return Dependency.ROW in self.dependencies


_INTERNED: WeakValueDictionary[tuple[Opcode, tuple[Node, ...] | Ball], Node] = WeakValueDictionary()


def create_input(dependencies: Dependency) -> Node:
    return Node(Opcode.LOAD, (), dependencies)


def as_node(value: Node | Scalar) -> Node:
    return value if isinstance(value, Node) else _create_constant(convert_real(value))


def _create_constant(ball: Ball) -> Node:
    node = Node(Opcode.CONSTANT, (), Dependency.NONE, ball)
    return _INTERNED.setdefault((Opcode.CONSTANT, ball), node)


def add_nodes(nodes: Iterable[Node]) -> Node:
    """Add in the order of `dependencies`, so that the part that rarely changes is one node."""
    return _combine_nodes(add, nodes, 0)


def multiply_nodes(nodes: Iterable[Node]) -> Node:
    """Multiply in the order of `dependencies`."""
    return _combine_nodes(mul, nodes, 1)


def _combine_nodes(combine: Callable[[Node, Node], Node], nodes: Iterable[Node], unit: int) -> Node:
    identity = as_node(unit)
    operands = sorted((node for node in nodes if node is not identity), key=_get_dependencies)
    return reduce(combine, operands) if operands else identity


def _get_dependencies(node: Node) -> Dependency:
    return node.dependencies


def reduce_pairs(opcode: Opcode, pairs: Iterable[tuple[Node, Node]]) -> list[Node]:
    """One reduction for each kind of scalar among these pairs of a row node and a scalar node."""
    groups: dict[Dependency, list[Node]] = {}
    for row_node, scalar_node in pairs:
        groups.setdefault(scalar_node.dependencies, []).extend((row_node, scalar_node))
    return [Node.apply_opcode(opcode, *operands) for operands in groups.values()]


def sort_topologically(targets: Sequence[Node], is_leaf: Callable[[Node], bool]) -> list[Node]:
    """List `targets` and their operands, operands first, without descending into leaves."""
    ordered: dict[Node, None] = {}
    stack = [(node, False) for node in reversed(targets)]
    while stack:
        node, is_expanded = stack.pop()
        if is_expanded or node in ordered or is_leaf(node):
            ordered[node] = None
        else:
            stack.append((node, True))
            stack.extend((operand, False) for operand in reversed(node.operands))
    return list(ordered)


def find_frontier(
    targets: Sequence[Node], available: Dependency, known: Container[Node] = ()
) -> list[Node]:
    """List the largest subgraphs of `targets` that need only the `available` inputs.

    Constants and `known` nodes are left out.
    """

    def is_leaf(node: Node) -> bool:
        return node.dependencies in available or node in known

    nodes = sort_topologically(targets, is_leaf)
    return [node for node in nodes if node.dependencies and is_leaf(node) and node not in known]

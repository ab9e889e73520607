"""The expression tree, and its evaluation in any arithmetic.

The parser produces these operations:

- `number` and `variable`, whose `value` is a Fraction and a name; `pi` and `E`;
- `negate`, `abs` and the `ELEMENTARY_FUNCTIONS`, of one operand;
- `+`, `-`, `*`, `/`, `power`, `min` and `max`, of two.

Other modules add operations of their own, such as comparisons. No function here is recursive, so
the height of a tree is not limited by the call stack.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

ELEMENTARY_FUNCTIONS = ("exp", "log", "sqrt", "cosh", "sinh", "tanh", "cos", "sin")

type Operations[T] = Mapping[str, Callable[..., T]]
"""A backend: for each operation, a function of the operands' results and then the node's value."""

ARITHMETIC: Operations[Any] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negate": operator.neg,
}
"""The operations that a backend may omit if its numbers overload Python's operators."""


class Instruction(NamedTuple):
    """A node whose operands are given by the indices of earlier instructions."""

    operation: str
    operand_indices: tuple[int, ...]
    value: Any


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """An operation on subtrees. Nodes are immutable, and equal if their structure is.

    Examples
    --------
    >>> tree = Node("*", (create_number(Fraction(2)), create_variable("x")))
    >>> evaluate_tree(tree, {"x": 21}, {"number": int})
    42
    """

    operation: str
    operands: tuple[Node, ...] = ()
    value: Any = None
    """A hashable parameter of the operation, or None."""

    def __post_init__(self) -> None:
        # The operands' hashes are already cached, so this does not recurse.
        hash(self)

    @cached_property
    def instructions(self) -> tuple[Instruction, ...]:
        """The distinct subtrees in post-order, so that the last one is the tree itself."""
        index_by_instruction: dict[Instruction, int] = {}
        index_by_id: dict[int, int] = {}
        stack = [self]
        while stack:
            node = stack[-1]
            if pending := [child for child in node.operands if id(child) not in index_by_id]:
                stack += reversed(pending)
                continue
            indices = tuple([index_by_id[id(child)] for child in node.operands])
            instruction = Instruction(node.operation, indices, node.value)
            index = index_by_instruction.setdefault(instruction, len(index_by_instruction))
            index_by_id[id(stack.pop())] = index
        return tuple(index_by_instruction)

    @cached_property
    def variables(self) -> frozenset[str]:
        """The names of the variables that occur in the tree."""
        return frozenset(
            str(value) for operation, _, value in self.instructions if operation == "variable"
        )

    @cached_property
    def _hash(self) -> int:
        return hash((self.operation, self.operands, self.value))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Node):
            return NotImplemented
        return self._hash == other._hash and self.instructions == other.instructions

    def __reduce__(self) -> tuple[Callable[..., Node], tuple[object, ...]]:
        return _build_tree, (self.instructions,)

    def __repr__(self) -> str:
        return f"<Node {self.operation!r} with {len(self.operands)} operands>"


def create_number(value: Fraction) -> Node:
    """Create the leaf for an exact number."""
    return Node("number", value=value)


def create_variable(name: str) -> Node:
    """Create the leaf for a variable."""
    return Node("variable", value=name)


def fold_tree[T](tree: Node, apply_operation: Callable[..., T]) -> T:
    """Call `apply_operation(operation, *operand_results)` on each distinct subtree, in post-order.

    A node's `value`, if it has one, is passed as a last argument.
    """
    results: list[T] = []
    for operation, operand_indices, value in tree.instructions:
        arguments: list[object] = [results[index] for index in operand_indices]
        if value is not None:
            arguments.append(value)
        results.append(apply_operation(operation, *arguments))
    return results[-1]


def evaluate_tree[T](tree: Node, variables: Mapping[str, T], operations: Operations[T]) -> T:
    """Evaluate a tree with a backend.

    Parameters
    ----------
    tree : Node
        The expression.
    variables : mapping
        The value of each variable, in the backend's number type.
    operations : mapping
        The backend. Python's operators stand in for the entries of `ARITHMETIC` that it omits.

    Returns
    -------
    object
        The value of the tree.

    Examples
    --------
    >>> import numpy
    >>> from k29.expressions.parsing import parse_expression
    >>> backend = {"number": float, "max": numpy.maximum}
    >>> evaluate_tree(parse_expression("max(2*x, 1)"), {"x": numpy.arange(3)}, backend)
    array([1., 2., 4.])
    """
    # This is `fold_tree` with its callback inlined, since a search for a move runs it many times.
    results: list[T] = []
    get_result = results.__getitem__
    for operation, operand_indices, value in tree.instructions:
        if operation == "variable":
            results.append(variables[value])
            continue
        is_default = operation not in operations and operation in ARITHMETIC
        function = (ARITHMETIC if is_default else operations)[operation]
        operands = map(get_result, operand_indices)
        results.append(function(*operands) if value is None else function(*operands, value))
    return results[-1]


def wrap_arithmetic[T](postprocess: Callable[[T], T]) -> dict[str, Callable[..., T]]:
    """Return the entries for + - * / of a backend that applies `postprocess` to their results."""

    def wrap_operator(function: Callable[[T, T], T]) -> Callable[[T, T], T]:
        return lambda left, right: postprocess(function(left, right))

    return {symbol: wrap_operator(ARITHMETIC[symbol]) for symbol in "+-*/"}


def _build_tree(instructions: tuple[Instruction, ...]) -> Node:
    nodes: list[Node] = []
    for operation, operand_indices, value in instructions:
        nodes.append(Node(operation, tuple(nodes[index] for index in operand_indices), value))
    return nodes[-1]

"""Terms of claims and stakes: expression trees whose names are resolved to a game's quantities.

A resolved tree has these operations: `number`; `constant` and `given`, whose value names a quantity
of the game or of each round; `+`, `-`, `*`, `/`, `max` and `prev`; `power` and `call`, whose value
is an `Operation`; and `state`, whose value is a `Recurrence`.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any, NamedTuple

from k29.arithmetic import elementary
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO, quote_value
from k29.arithmetic.functions import call_certified
from k29.errors import InputError
from k29.expressions.parsing import Grammar, parse_expression
from k29.expressions.tree import ELEMENTARY_FUNCTIONS, Node, fold_tree

type Operation = Callable[[Sequence[Real], int], Real]
"""A function of arguments and a precision. Equal arguments must give the same real number."""

_MAX_HEIGHT = 100
_MAX_DEFINITION_DEPTH = 100
"""Resolving a definition takes 6 stack frames, and Python allows 1,000."""
_CALLED_NAME = re.compile(r"\b(\w++)\s*\(")
_HINT = (
    "use numbers, quantities, + - * / ^, prev, sum, abs, min, max, "
    f"{', '.join(ELEMENTARY_FUNCTIONS)}, and in a decision game loss(y, gamma) and exposure(gamma)"
)
_FORECAST_GRAMMAR = Grammar("claim", {"prev": 1, "sum": 1}, _HINT)
_DECISION_GRAMMAR = Grammar("claim", {"prev": 1, "sum": 1, "loss": 2, "exposure": 1}, _HINT)


@dataclass(eq=False)
class Recurrence:
    """A running sum, or a definition that refers to its own previous value."""

    start: Fraction
    """The value before round 1."""
    update: Node = field(init=False, repr=False)
    """The value in each round. It is assigned after construction, as it refers to this state."""


class FunctionDefinition(NamedTuple):
    """A definition by a function of the named quantities."""

    function: Operation
    names: Sequence[str]


type TermDefinition = str | Node | FunctionDefinition
"""Text, a parsed tree, or a function."""


def wrap_function(function: Callable[..., Any]) -> FunctionDefinition:
    """Wrap a user's Python function, whose parameters name the quantities that it is called on."""

    def compute_values(point: tuple[Real, ...]) -> list[Any]:
        if isinstance(value := function(*point), bool):
            raise InputError("a definition must give a number; put comparisons in the claim's text")
        return [value]

    def call_function(arguments: Sequence[Real], precision: int) -> Real:
        return call_certified(compute_values, tuple(arguments), precision)[0]

    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        raise InputError(
            f"{quote_value(function)} does not name its quantities; use a lambda"
        ) from None
    return FunctionDefinition(
        call_function, [each.name for each in parameters if each.default is each.empty]
    )


def get_max_lag(term: Node) -> int:
    """Return how many rounds back `term` reads, not counting the updates of its states."""
    return _get_longest_path(term, lambda operation: operation == "prev")


class TermResolver:
    """Parses text into resolved trees. Equal subtrees are the same object."""

    def __init__(
        self,
        given: Iterable[str],
        constants: Iterable[str],
        definitions: Mapping[str, TermDefinition],
        starts: Mapping[str, Fraction],
        loss: Operation | None = None,
        exposure: Operation | None = None,
    ) -> None:
        """Without `exposure`, exposure(γ) is loss(1, γ) − loss(0, γ)."""
        self._exposure = exposure
        self.states: list[Node] = []
        self._definitions, self._starts, self._loss = definitions, starts, loss
        self._named = {name: Node("given", value=name) for name in given}
        self._named |= {name: Node("constant", value=name) for name in constants}
        self._interned: dict[Node, Node] = {}
        self._running_sums: dict[Node, Node] = {}
        self._definition_stack: list[str] = []
        """The definitions that are being resolved. Each refers to the next."""

    def resolve_term(self, source: str | Node) -> Node:
        """Parse `source` if it is text, and resolve its names to quantities of the game."""
        term = fold_tree(self._parse_source(source), self._resolve_operation)
        if _get_longest_path(term, lambda operation: True) > _MAX_HEIGHT:
            raise InputError(f"a claim's operations may be nested at most {_MAX_HEIGHT} deep")
        return term

    def _parse_source(self, text: str | Node) -> Node:
        if isinstance(text, Node):
            return text
        grammar = _get_grammar(self._loss is not None)
        functions = {*grammar.arities, *ELEMENTARY_FUNCTIONS, "abs", "min", "max"}
        for name in _CALLED_NAME.findall(text):
            if name in self._definitions and name.lower() not in functions:
                raise InputError(
                    f"{name} is a quantity of each round, so write it without arguments"
                )
        return _parse_text(text, self._loss is not None)

    def _resolve_operation(self, operation: str, *arguments: Any) -> Node:
        match operation, arguments:
            case "number", [number]:
                return self._create_node("number", value=number)
            case "variable", [name]:
                return self._resolve_name(name)
            case "E", _:
                return self.resolve_term("exp(1)")
            case "+" | "-" | "*" | "/" | "max" | "prev", _:
                return self._create_node(operation, *arguments)
            case "power", _:
                return self._create_node(operation, *arguments, value=_get_operation(operation))
            case "negate", [operand]:
                return self._create_negation(operand)
            case "abs", [operand]:
                return self._create_node("max", operand, self._create_negation(operand))
            case "min", _:
                return self._create_negation(
                    self._create_node("max", *map(self._create_negation, arguments))
                )
            case "sum", [operand]:
                return self._get_running_sum(operand)
            case "loss", _:
                return self._create_node("call", *arguments, value=self._loss)
            case "exposure", [gamma] if self._exposure is not None:
                return self._create_node("call", gamma, value=self._exposure)
            case "exposure", [gamma]:
                losses = (
                    self._resolve_operation("loss", self.resolve_term(y), gamma) for y in "10"
                )
                return self._create_node("-", *losses)
        return self._create_node("call", *arguments, value=_get_operation(operation))

    def _resolve_name(self, name: str) -> Node:
        if name not in self._named:
            self._named[name] = self._define_name(name)
        return self._named[name]

    def _define_name(self, name: str) -> Node:
        if name not in self._definitions:
            names = ", ".join({**self._named, **self._definitions})
            raise InputError(f"{name} is not a quantity of this game; its quantities are {names}")
        if name in self._find_dependencies(name, through_prev=False):
            raise InputError(f"{name} is defined by itself; a recurrence uses prev({name})")
        if name not in {*self._starts, *self._find_dependencies(name, through_prev=True)}:
            return self._resolve_definition(name)
        state = self._named[name] = Node("state", value=Recurrence(self._starts.get(name, ZERO)))
        state.value.update = self._resolve_definition(name)
        self.states.append(state)
        return state

    def _resolve_definition(self, name: str) -> Node:
        if len(self._definition_stack) == _MAX_DEFINITION_DEPTH:
            raise InputError(
                f"definitions may be nested at most {_MAX_DEFINITION_DEPTH} deep, but the chain "
                f"of definitions from {self._definition_stack[0]} to {name} is longer"
            )
        self._definition_stack.append(name)
        try:
            if isinstance(definition := self._definitions[name], str | Node):
                return self.resolve_term(definition)
            operands = map(self._resolve_name, definition.names)
            return self._create_node("call", *operands, value=definition.function)
        finally:
            self._definition_stack.pop()

    def _find_dependencies(self, name: str, *, through_prev: bool) -> set[str]:
        """Return the names that a definition depends on, directly or not."""

        def collect_names(operation: str, *arguments: Any) -> set[str]:
            if operation == "variable":
                return set(arguments)
            if operation == "number" or (operation == "prev" and not through_prev):
                return set()
            return set().union(*arguments)

        dependencies, pending = set[str](), [name]
        while pending:
            definition = self._definitions.get(pending.pop(), "0")
            if isinstance(definition, FunctionDefinition):
                names = set(definition.names)
            else:
                names = fold_tree(self._parse_source(definition), collect_names)
            pending += names - dependencies
            dependencies |= names
        return dependencies

    def _get_running_sum(self, summand: Node) -> Node:
        if summand not in self._running_sums:
            state = self._running_sums[summand] = Node("state", value=Recurrence(ZERO))
            state.value.update = self._create_node("+", self._create_node("prev", state), summand)
            self.states.append(state)
        return self._running_sums[summand]

    def _create_negation(self, term: Node) -> Node:
        return self._create_node("-", self._create_node("number", value=ZERO), term)

    def _create_node(self, operation: str, *operands: Node, value: object = None) -> Node:
        node = Node(operation, operands, value)
        return self._interned.setdefault(node, node)


def _get_grammar(has_loss: bool) -> Grammar:
    return _DECISION_GRAMMAR if has_loss else _FORECAST_GRAMMAR


@lru_cache(maxsize=4096)
def _parse_text(text: str, has_loss: bool) -> Node:
    """Cached, since every game and every search for dependencies parses the same definitions."""
    return parse_expression(text, _get_grammar(has_loss))


@cache
def _get_operation(name: str) -> Operation:
    function = getattr(elementary, name)
    return lambda arguments, precision: function(*arguments, precision=precision)


def _get_longest_path(term: Node, is_counted: Callable[[str], bool]) -> int:
    """Return the largest number of counted operations on a path from the root to a leaf."""
    lengths: list[int] = []
    for operation, operand_indices, _ in term.instructions:
        lengths.append(
            max((lengths[i] for i in operand_indices), default=0) + is_counted(operation)
        )
    return lengths[-1]

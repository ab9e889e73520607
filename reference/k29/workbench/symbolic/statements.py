"""Conditions from the three forms of a statement: text, sympy and Python functions."""

import inspect
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from k29.arithmetic.exact import HALF, quote_value
from k29.errors import InputError
from k29.expressions.formula import Formula
from k29.expressions.parsing import split_relations
from k29.expressions.sympy_backend import SympyExpression, format_sympy, is_sympy
from k29.expressions.tree import Operations
from k29.workbench.symbolic.branches import rejection_log, run_on_symbols
from k29.workbench.symbolic.terms import (
    Condition,
    Refusal,
    SymbolicNumber,
    as_condition,
    as_term,
    create_condition,
    create_symbol,
    create_term,
)

_RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_CONNECTIVES = {"And": "and", "Or": "or", "Not": "not", "BooleanTrue": "and", "BooleanFalse": "or"}
_TERM_OPERATIONS: Operations[SymbolicNumber] = {
    "number": as_term,
    "power": operator.pow,
    "sqrt": lambda term: term**HALF,
    "abs": abs,
    "max": lambda a, b: create_term("max", a, b),
    "min": lambda a, b: -create_term("max", -a, -b),
}
_SYMPY_OPERATIONS: Operations[SymbolicNumber] = {
    "Add": operator.add,
    "Mul": operator.mul,
    "Pow": operator.pow,
    "Min": _TERM_OPERATIONS["min"],
    "Max": _TERM_OPERATIONS["max"],
}


class RejectedPath(NamedTuple):
    """A path on which a statement's code raised an error, so that `every_branch` left it out."""

    function: Callable[..., object]
    variables: list[str]
    statement: Condition
    guard: Condition
    """When the path is taken."""


def read_statement(source: object, rejected_paths: list[RejectedPath]) -> Condition:
    """Convert a statement, or a list of statements that all hold, to a condition.

    The paths that its Python code rejects are appended to `rejected_paths`.
    """
    if isinstance(source, list | tuple):
        return as_condition([read_statement(member, rejected_paths) for member in source])
    if isinstance(source, str):
        return _convert_text(source)
    if is_sympy(source):
        return as_condition(_convert_sympy(source))
    if callable(source):
        return _convert_function(source, rejected_paths)
    if isinstance(source, Condition):
        return source
    raise InputError(
        f"{quote_value(source)} is not a statement; give text such as 'p*(1 - p) <= 1/4', "
        "a sympy relation, or a function of the variables"
    )


def convert_formula(formula: Formula, values: Mapping[str, object] | None = None) -> SymbolicNumber:
    """Return the formula as a term, at these `values` or with its variables as symbols."""
    point = {
        name: as_term(values[name]) if values else create_symbol(name) for name in formula.variables
    }
    try:
        return formula.evaluate(point, _TERM_OPERATIONS)
    except KeyError as error:
        raise _create_refusal(error.args[0]) from None


def _convert_function(
    function: Callable[..., object], rejected_paths: list[RejectedPath]
) -> Condition:
    """Call `function` with a variable for each parameter that has no default."""
    symbols = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(f"a statement's variables need names, which {parameter} does not give")
        if parameter.default is parameter.empty:
            symbols[name] = create_symbol(name)
    guards: list[Condition] = []
    with rejection_log.set(guards):
        statement = run_on_symbols(lambda: as_condition(function(**symbols)))
    rejected_paths += (RejectedPath(function, list(symbols), statement, guard) for guard in guards)
    return statement


def _convert_text(text: str) -> Condition:
    if not (relations := split_relations(text)):
        raise InputError(f"{quote_value(text)} compares nothing; use <=, <, ==, !=, > or >=")
    return as_condition(
        [
            _RELATIONS[symbol](convert_formula(Formula(left)), convert_formula(Formula(right)))
            for left, symbol, right in relations
        ]
    )


def _convert_sympy(expression: SympyExpression) -> Any:
    """Return the term or the condition for a sympy expression."""
    class_name = type(expression).__name__
    if getattr(expression, "is_Rational", False):
        return as_term(Fraction(expression.p, expression.q))
    if expression.is_Symbol:
        return _convert_symbol(expression)
    operands = [_convert_sympy(argument) for argument in expression.args]
    if expression.is_Relational:
        return _RELATIONS[expression.rel_op](*operands)
    if class_name in _CONNECTIVES:
        return create_condition(_CONNECTIVES[class_name], *map(as_condition, operands))
    if class_name in _SYMPY_OPERATIONS:
        return reduce(_SYMPY_OPERATIONS[class_name], operands)
    if class_name == "Abs":
        return abs(*operands)
    if expression.is_Float:
        raise _create_refusal(str(expression), "write a Rational")
    raise _create_refusal(format_sympy(expression))


def _convert_symbol(symbol: SympyExpression) -> SymbolicNumber:
    """Refuse assumptions: sympy simplifies by them, and z3 would not receive them."""
    if symbol not in (type(symbol)(symbol.name), type(symbol)(symbol.name, real=True)):
        raise InputError(
            f"the symbol {symbol} has assumptions or is a Dummy; use a plain or real Symbol, "
            "and state the rest in `given`"
        )
    return create_symbol(symbol.name)


def _create_refusal(text: str, hint: str = "let a new variable stand for it") -> InputError:
    return Refusal(
        "symbols take rational numbers, + - * /, powers, sqrt, abs, min and max, "
        f"but not {quote_value(text)}; {hint}"
    )

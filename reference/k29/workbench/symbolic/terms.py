"""Symbols on which the package's own functions run, and the conditions that compare them."""

import numbers
from collections.abc import Callable
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, NoReturn

from k29.arithmetic.enclosure import Symbolic
from k29.arithmetic.exact import HALF, exact, quote_value, validate_integer
from k29.errors import InputError
from k29.expressions.tree import ARITHMETIC, Node, create_number, create_variable

MAX_POWER = 1000


class Refusal(InputError):
    """Code did something to a symbol that makes sense only for a known number."""


branch_chooser: ContextVar[Callable[[Condition], bool] | None] = ContextVar(
    "branch_chooser", default=None
)
"""Decides `if condition:`. Only `branches` sets it, because that module explores both results."""
refusal_log: ContextVar[list[Refusal] | None] = ContextVar("refusal_log", default=None)
"""Records each refusal, so that code cannot branch undetected by catching one."""


def raise_refusal(message: str) -> NoReturn:
    """Raise a `Refusal`, and record it in the current `refusal_log`."""
    error = Refusal(message)
    if (log := refusal_log.get()) is not None:
        log.append(error)
    raise error


class Condition:
    """A statement about symbols. Conditions combine with &, | and ~, and have no truth value."""

    def __init__(self, tree: Node) -> None:
        self.tree = tree

    def __and__(self, other: Any) -> Condition:
        return create_condition("and", self, as_condition(other))

    def __or__(self, other: Any) -> Condition:
        return create_condition("or", self, as_condition(other))

    def __invert__(self) -> Condition:
        return create_condition("not", self)

    __rand__, __ror__ = __and__, __or__

    def __eq__(self, other: object) -> Condition:  # type: ignore[override]
        that = as_condition(other)
        return (self & that) | (~self & ~that)

    def __ne__(self, other: object) -> Condition:  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> bool:
        if (choose_branch := branch_chooser.get()) is None:
            raise_refusal(
                "the code branches on a symbol (by if, and, or, not, min, max or a < b < c); "
                "join conditions with & and |, or wrap the function in every_branch"
            )
        return choose_branch(self)


def _create_operators(operation: str) -> tuple[Any, Any]:
    def apply_operation(left: Any, right: Any) -> SymbolicNumber:
        a, b = as_term(left), as_term(right)
        if a.tree.operation == b.tree.operation == "number" and (operation != "/" or b.tree.value):
            return as_term(ARITHMETIC[operation](a.tree.value, b.tree.value))
        return create_term(operation, a, b)

    return apply_operation, lambda self, other: apply_operation(other, self)


def _create_comparisons(operation: str) -> tuple[Any, Any]:
    return (
        lambda self, other: create_condition(operation, self, as_term(other)),
        lambda self, other: create_condition(operation, as_term(other), self),
    )


def _refuse_value_access(*_: Any) -> NoReturn:
    raise_refusal(
        "the code asks for the value of a symbol; symbols take + - * /, abs, whole powers and "
        "** Fraction(1, 2), so let a new variable with its own hypotheses stand for exp or log"
    )


class SymbolicNumber(Symbolic):
    """An expression tree with the operators of a real number.

    Every access to its numeric value is refused, and so is every float operand.
    """

    def __init__(self, tree: Node) -> None:
        self.tree = tree

    __add__, __radd__ = _create_operators("+")
    __sub__, __rsub__ = _create_operators("-")
    __mul__, __rmul__ = _create_operators("*")
    __truediv__, __rtruediv__ = _create_operators("/")
    __lt__, __gt__ = _create_comparisons("<")
    __le__, __ge__ = _create_comparisons("<=")
    __eq__ = _create_comparisons("==")[0]
    __hash__ = __float__ = __index__ = as_integer_ratio = is_integer = _refuse_value_access
    __round__ = __floor__ = __ceil__ = __trunc__ = limit_denominator = _refuse_value_access
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refuse_value_access
    __divmod__ = __rdivmod__ = __rpow__ = _refuse_value_access
    denominator = property(_refuse_value_access)
    real, imag = property(lambda self: self), 0

    def __ne__(self, other: Any) -> Any:
        return create_condition("not", self == other)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __pos__(self) -> SymbolicNumber:
        return self

    def __neg__(self) -> SymbolicNumber:
        return as_term(0 - self)

    def __abs__(self) -> SymbolicNumber:
        return create_term("max", self, -self)

    def __pow__(self, exponent: Any) -> SymbolicNumber:
        if (number := as_term(exponent).tree).operation != "number":
            _refuse_value_access()
        if (power := Fraction(number.value)) < 0:
            return create_term("/", as_term(1), self**-power)
        if power % 1 == HALF:
            return create_term("sqrt", self) ** (2 * power)
        try:
            integer = validate_integer(power, "a symbol's exponent", 0, MAX_POWER)
        except InputError as error:  # `every_branch` would take it for an undefined value.
            raise_refusal(str(error))
        return SymbolicNumber(Node("integer_power", (self.tree,), integer))

    @property
    def numerator(self) -> Any:
        return _Numerator(self)

    def __repr__(self) -> str:
        return (
            f"<the symbol {self.tree.value}>" if self.tree.operation == "variable" else "<a symbol>"
        )

    __str__ = __repr__

    def __format__(self, spec: str) -> str:
        """A numeric `spec` is ignored: its `ValueError` would make a path undefined."""
        return str(self)


# Otherwise a type check that raises `ValueError` would make its path undefined. With `Rational`,
# a Fraction would read a symbol's denominator to compare with it.
numbers.Real.register(SymbolicNumber)


class _Numerator:
    """All that is known of a term's numerator is that it has the term's sign."""

    def __init__(self, term: SymbolicNumber) -> None:
        self._term = term

    def __gt__(self, other: Any) -> bool:
        return bool(self._term > 0) if other == 0 else _refuse_value_access()

    def __lt__(self, other: Any) -> bool:
        return bool(self._term < 0) if other == 0 else _refuse_value_access()

    def __bool__(self) -> bool:
        return bool(self._term)

    __eq__ = __le__ = __ge__ = __index__ = __getattr__ = _refuse_value_access
    __abs__ = __mul__ = __rmul__ = __lshift__ = __floordiv__ = _refuse_value_access


def create_term(operation: str, *operands: SymbolicNumber | Condition) -> SymbolicNumber:
    """Apply an operation whose result is a number."""
    return SymbolicNumber(Node(operation, tuple(operand.tree for operand in operands)))


def create_condition(operation: str, *operands: SymbolicNumber | Condition) -> Condition:
    """Apply an operation whose result is a truth value."""
    return Condition(Node(operation, tuple(operand.tree for operand in operands)))


def create_symbol(name: str) -> SymbolicNumber:
    """Create the symbol with this name."""
    return SymbolicNumber(create_variable(name))


def as_term(value: object) -> SymbolicNumber:
    """Convert a rational number to a term. A float is refused."""
    if isinstance(value, SymbolicNumber):
        return value
    if isinstance(value, float):
        raise_refusal(
            f"{value} is a float, which may have been rounded; write a Fraction, or x / 4"
        )
    if not isinstance(value, numbers.Rational):
        raise_refusal(f"{quote_value(value)} is not a rational number or a symbol")
    return SymbolicNumber(create_number(exact(value)))


def as_condition(value: Any) -> Condition:
    """Convert a condition, a bool, or a list of those that must all hold, to a condition."""
    if isinstance(value, Condition):
        return value
    if isinstance(value, bool):
        return create_condition("and" if value else "or")
    if isinstance(value, list | tuple):
        return create_condition("and", *map(as_condition, value))
    description = value if isinstance(value, SymbolicNumber) else quote_value(value)
    raise_refusal(f"{description} is not a condition; compare two numbers, as in a <= b")

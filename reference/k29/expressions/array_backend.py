"""The backend for interval arrays, and for the graphs from which compiled sums are built."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from k29.arithmetic.double_word.opcodes import Opcode
from k29.arithmetic.double_word.operations import BallOperations
from k29.arithmetic.enclosure import PRECISION, Real
from k29.expressions.interval_backend import get_interval_operations
from k29.expressions.tree import ARITHMETIC, ELEMENTARY_FUNCTIONS, Operations

type Value = BallOperations | Real

_MAX_WHOLE_EXPONENT = 1 << 64
_SCALAR_OPERATIONS: Operations[Real] = {**ARITHMETIC, **get_interval_operations(PRECISION)}


def _call_method(name: str, *operands: Value) -> Value:
    """Call a symmetric method on the operand that has it."""
    array, *others = sorted(operands, key=lambda operand: not isinstance(operand, BallOperations))
    result: Value = getattr(array, name)(*others)
    return result


def _raise_to_power(base: Value, exponent: Value) -> Value:
    if (
        isinstance(base, BallOperations)
        and isinstance(exponent, Fraction)
        and exponent.denominator <= 2
        and abs(exponent) <= _MAX_WHOLE_EXPONENT
    ):
        return (base if exponent.denominator == 1 else base.sqrt()) ** exponent.numerator
    if isinstance(base, BallOperations) and isinstance(exponent, Fraction) and exponent > 0:
        is_zero = base.apply_opcode(Opcode.EQUAL, base, 0)  # 0 has this power, but no logarithm.
        return ((base + is_zero).log() * exponent).exp() * (1 - is_zero)
    return _apply_operation("exp", _apply_operation("*", _apply_operation("log", base), exponent))


_ARRAY_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **ARITHMETIC,
    **{name: partial(_call_method, name) for name in ELEMENTARY_FUNCTIONS},
    "abs": abs,
    "min": partial(_call_method, "minimum"),
    "max": partial(_call_method, "maximum"),
    "power": _raise_to_power,
}


def _apply_operation(operation: str, *operands: Value) -> Value:
    """A constant subexpression is evaluated once, in scalar interval arithmetic."""
    if any(isinstance(operand, BallOperations) for operand in operands):
        return _ARRAY_FUNCTIONS[operation](*operands)
    return _SCALAR_OPERATIONS[operation](*operands)


ARRAY_OPERATIONS: Operations[Value] = {
    **_SCALAR_OPERATIONS,
    **{operation: partial(_apply_operation, operation) for operation in _ARRAY_FUNCTIONS},
}
"""With these, a formula's variables may be `IntervalArray`s or graph nodes, as well as scalars."""

"""The exact numbers that users' functions are called on, which cannot be converted to float."""

import math
import numbers
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from typing import NoReturn, cast

from k29.arithmetic.exact import exact

type _Method = Callable[[StrictRational, object], object]


def _create_operators(operation: Callable[[Fraction, Fraction], object]) -> tuple[_Method, _Method]:
    """An operator and its reflection, which take a float at its exact value."""

    def apply_operation(a: object, b: object) -> object:
        if isinstance(a, numbers.Number) and isinstance(b, numbers.Number):
            return make_strict(operation(exact(a), exact(b)))
        return NotImplemented

    return apply_operation, lambda self, other: apply_operation(other, self)


def _forward_to_value(function: Callable[..., object]) -> Callable[..., object]:
    """A method that applies `function` to the Fraction, for an operation that does not round."""
    return lambda self, *arguments: make_strict(function(self.value, *arguments))


def _compute_integer_power(base: Fraction, exponent: Fraction) -> Fraction:
    if exponent.denominator != 1:
        raise TypeError("** takes an integer exponent; otherwise use k29.sqrt or k29.power")
    return base**exponent.numerator


class StrictRational(numbers.Number):
    """A wrapper of a Fraction that treats floats as an `Enclosure` does.

    With a Fraction t, `0.1 * t` is a rounded float, and `k29.exp(0.1 * t)` a tight enclosure of the
    wrong number. Here the product is exact and strict again, and `math.exp(t)` is an error.
    `exact` and `as_real` unwrap it, so k29's own code computes with plain Fractions.
    """

    __slots__ = ("value",)

    def __init__(self, value: Fraction) -> None:
        self.value = value

    __add__, __radd__ = _create_operators(operator.add)
    __sub__, __rsub__ = _create_operators(operator.sub)
    __mul__, __rmul__ = _create_operators(operator.mul)
    __truediv__, __rtruediv__ = _create_operators(operator.truediv)
    __floordiv__, __rfloordiv__ = _create_operators(operator.floordiv)
    __mod__, __rmod__ = _create_operators(operator.mod)
    __pow__, __rpow__ = _create_operators(_compute_integer_power)

    __pos__ = _forward_to_value(operator.pos)
    __neg__ = _forward_to_value(operator.neg)
    __abs__ = _forward_to_value(abs)
    __lt__ = _forward_to_value(operator.lt)
    __le__ = _forward_to_value(operator.le)
    __gt__ = _forward_to_value(operator.gt)
    __ge__ = _forward_to_value(operator.ge)
    __floor__ = _forward_to_value(math.floor)
    __ceil__ = _forward_to_value(math.ceil)
    __trunc__ = _forward_to_value(math.trunc)
    __round__ = _forward_to_value(round)
    __int__ = _forward_to_value(int)
    __bool__ = _forward_to_value(bool)

    def __divmod__(self, other: object) -> tuple[object, object]:
        return self // other, self % other

    def __eq__(self, other: object) -> bool:
        return self.value == other

    def __hash__(self) -> int:
        return hash(self.value)

    def __float__(self) -> NoReturn:
        raise TypeError("an exact argument cannot be converted to float")

    def __format__(self, spec: str) -> str:
        return format(self.value, spec)

    def __repr__(self) -> str:
        return str(self.value)

    @property
    def numerator(self) -> int:
        return self.value.numerator

    @property
    def denominator(self) -> int:
        return self.value.denominator

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.value.as_integer_ratio()


def make_strict[T](value: T) -> T:
    """Wrap a Fraction, and return any other value unchanged. Users' code may treat it as one."""
    return cast(T, StrictRational(value)) if isinstance(value, Fraction) else value


def preserve_strictness[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a public function, so that an exact result is strict if an argument is."""

    @wraps(function)
    def call_function(*arguments: P.args, **options: P.kwargs) -> R:
        result = function(*arguments, **options)
        if type(result) is Fraction and StrictRational in map(
            type, [*arguments, *options.values()]
        ):
            return make_strict(result)
        return result

    return call_function

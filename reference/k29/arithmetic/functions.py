"""Real functions of one variable, and the certified evaluation of users' Python functions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from fractions import Fraction

from k29.arithmetic.enclosure import (
    PRECISION,
    Enclosure,
    Real,
    as_real,
    enclose,
    get_lower,
    get_sign,
)
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.strict_rational import StrictRational, make_strict
from k29.errors import Indeterminate, InputError


class RealFunction(ABC):
    """A function that can be enclosed, at a point or over an interval, at any precision."""

    @abstractmethod
    def __call__(self, t: Real, precision: int = PRECISION) -> Real: ...

    def create_estimator(self, grid: int, precision: int) -> Callable[[int], int]:
        """k ↦ an integer roughly proportional to f(k/2^grid), and 0 if its sign is not known.

        Estimates guide the search for a root and prove nothing. They come from integer
        arithmetic, so that the same root is found on every machine.
        """

        return lambda k: estimate_fixed(self(Fraction(k, 1 << grid), precision), precision)


def estimate_fixed(value: Real, scale: int) -> int:
    """Return `value` roughly in fixed point: with its sign if that is proved, and 0 otherwise."""
    sign = get_sign(value)
    return (to_fixed(get_lower(value), scale) or sign) if sign else 0


def call_certified(
    function: Callable[[tuple[Real, ...]], Iterable[object]],
    point: tuple[Real, ...],
    precision: int,
) -> list[Real]:
    """The values of a user's Python function, exact if they can be and enclosed if not.

    It is called on the exact point, as `StrictRational`s. If it returns floats or enclosures of too
    low a precision, it is called again on enclosures. Either way a float constant counts at its
    exact value, and no float can be made from the point.
    """
    try:
        values = list(function(tuple(make_strict(as_real(t)) for t in point)))
        if not all(_has_precision(value, precision) for value in values):
            values = list(function(tuple(enclose(t, precision) for t in point)))
    except ZeroDivisionError:
        raise Indeterminate("the function divides by zero") from None
    except TypeError as error:
        raise InputError(
            f"the function fails on k29's numbers ({error}); if it computes in floats, which prove "
            "nothing, use k29.exp, k29.cos and the like in place of math's or NumPy's"
        ) from error
    return list(map(as_real, values))


def _has_precision(value: object, precision: int) -> bool:
    if isinstance(value, Enclosure):
        return value.precision >= precision
    return isinstance(value, int | Fraction | StrictRational)


class PythonRealFunction(RealFunction):
    """A user's Python function of one variable, evaluated by `call_certified`."""

    def __init__(self, function: Callable[[Real], object]) -> None:
        self._function = function

    def __call__(self, t: Real, precision: int = PRECISION) -> Real:
        return call_certified(lambda point: [self._function(*point)], (t,), precision)[0]

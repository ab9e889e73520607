"""The backend for intervals that may be unbounded: the range of a formula over all real values."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from k29.arithmetic.enclosure import Real, get_lower, get_upper
from k29.arithmetic.exact import ONE, ZERO
from k29.arithmetic.ranges import enclose_between
from k29.errors import Indeterminate
from k29.expressions.interval_backend import get_interval_operations
from k29.expressions.tree import ARITHMETIC, Node, fold_tree

_PRECISION = 64


class Range(NamedTuple):
    """A closed interval of real numbers. An end that is None is infinite."""

    lower: Fraction | None
    upper: Fraction | None


REAL_LINE = Range(None, None)


def bound_range(tree: Node, variables: Mapping[str, Range]) -> Range:
    """Return an interval that contains every value of `tree` on the product of the `variables`.

    It raises `Indeterminate` unless the tree is proved to be defined on all of that product.

    Examples
    --------
    >>> from k29.expressions.parsing import parse_expression
    >>> bound_range(parse_expression("2 / (1 + x^2)"), {"x": REAL_LINE})
    Range(lower=Fraction(0, 1), upper=Fraction(2, 1))
    """

    def apply_operation(operation: str, *arguments: Any) -> Range:
        if operation == "variable":
            return variables[arguments[0]]
        if operation == "number":
            return Range(arguments[0], arguments[0])
        return _apply_operation(operation, *arguments)

    try:
        return fold_tree(tree, apply_operation)
    except ZeroDivisionError:
        raise Indeterminate("the formula divides by zero") from None


def _apply_operation(operation: str, *operands: Range) -> Range:
    values: list[Real] = []
    for lower, upper in operands:
        if lower is None or upper is None:
            return _UNBOUNDED_OPERATIONS[operation](*operands)
        values.append(enclose_between(lower, upper, _PRECISION))
    function = get_interval_operations(_PRECISION).get(operation) or ARITHMETIC[operation]
    result = function(*values)
    return Range(get_lower(result), get_upper(result))


def _apply_increasing(operation: str, x: Range, limits: Range, *parameters: Range) -> Range:
    """Bound a function that is increasing on `x`, and has these `limits` at −∞ and +∞."""
    at_lower, at_upper = (
        limits if end is None else _apply_operation(operation, Range(end, end), *parameters)
        for end in x
    )
    return Range(at_lower.lower, at_upper.upper)


def _negate_range(x: Range) -> Range:
    return Range(None if x.upper is None else -x.upper, None if x.lower is None else -x.lower)


def _add_ranges(a: Range, b: Range) -> Range:
    return Range(*(None if s is None or t is None else s + t for s, t in zip(a, b, strict=True)))


def _multiply_ranges(a: Range, b: Range) -> Range:
    """Multiply two intervals, at least one of which is unbounded."""
    if (ZERO, ZERO) in (a, b):
        return Range(ZERO, ZERO)
    for factor, other in (a, b), (b, a):
        if factor.upper is not None and factor.upper <= 0:
            return _negate_range(_multiply_ranges(_negate_range(factor), other))
    if a.lower is not None and b.lower is not None and min(a.lower, b.lower) >= 0:
        return Range(a.lower * b.lower, None)
    return REAL_LINE


def _invert_range(x: Range) -> Range:
    if x.lower is not None and x.lower > 0:
        return Range(ZERO if x.upper is None else 1 / x.upper, 1 / x.lower)
    if x.upper is not None and x.upper < 0:
        return _negate_range(_invert_range(_negate_range(x)))
    raise Indeterminate("division by a number that may be zero")


def _bound_maximum(a: Range, b: Range) -> Range:
    lower = max((end for end in (a.lower, b.lower) if end is not None), default=None)
    return Range(lower, None if a.upper is None or b.upper is None else max(a.upper, b.upper))


def _bound_absolute_value(x: Range) -> Range:
    return _bound_maximum(_bound_maximum(x, _negate_range(x)), Range(ZERO, ZERO))


def _bound_power(base: Range, exponent: Range) -> Range:
    n = exponent.lower
    if n is None or n != exponent.upper or n.denominator != 1:
        return _apply_operation(
            "exp", _apply_operation("*", exponent, _apply_operation("log", base))
        )
    if n <= 0:
        return _invert_range(_bound_power(base, _negate_range(exponent))) if n else Range(ONE, ONE)
    return _apply_increasing(
        "power", base if n % 2 else _bound_absolute_value(base), REAL_LINE, exponent
    )


def _apply_on_half_line(operation: str, x: Range) -> Range:
    if x.lower is None:
        raise Indeterminate(f"{operation} of a number that may be negative")
    return _apply_increasing(operation, x, REAL_LINE)


_UNBOUNDED_OPERATIONS: dict[str, Callable[..., Range]] = {
    "negate": _negate_range,
    "+": _add_ranges,
    "-": lambda a, b: _add_ranges(a, _negate_range(b)),
    "*": _multiply_ranges,
    "/": lambda a, b: _apply_operation("*", a, _invert_range(b)),
    "power": _bound_power,
    "abs": _bound_absolute_value,
    "max": _bound_maximum,
    "min": lambda a, b: _negate_range(_bound_maximum(_negate_range(a), _negate_range(b))),
    "exp": lambda x: _apply_increasing("exp", x, Range(ZERO, None)),
    "tanh": lambda x: _apply_increasing("tanh", x, Range(-ONE, ONE)),
    "log": lambda x: _apply_on_half_line("log", x),
    "sqrt": lambda x: _apply_on_half_line("sqrt", x),
    "sinh": lambda x: _apply_increasing("sinh", x, REAL_LINE),
    "cosh": lambda x: Range(ONE, None),
    "cos": lambda x: Range(-ONE, ONE),
    "sin": lambda x: Range(-ONE, ONE),
}

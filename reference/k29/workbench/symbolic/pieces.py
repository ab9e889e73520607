"""A function of p on [0, 1], as exact rational functions between its kinks."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import gcd
from typing import Any

import sympy

from k29.arithmetic.exact import MAX_LENGTH, quote_value
from k29.errors import InputError
from k29.expressions.sympy_backend import SympyExpression, format_sympy
from k29.expressions.tree import ARITHMETIC, fold_tree
from k29.expressions.z3_backend import COMPARISONS
from k29.workbench.symbolic.branches import run_on_symbols
from k29.workbench.symbolic.terms import SymbolicNumber, as_term, create_symbol, raise_refusal

P = sympy.Symbol("p", real=True)
FIELD, _GENERATOR = sympy.field([P], sympy.QQ)
_MAX_FACTORED_INTEGER = 1 << 64

type RationalFunction = Any
"""An element of `FIELD`."""


class _KinkFound(Exception):
    """A comparison changes its result at the point `args[0]`, inside the interval."""


def find_pieces(
    function: Callable[[SymbolicNumber], object],
) -> Iterator[tuple[Fraction, Fraction, RationalFunction]]:
    """Yield (lower, upper, the function between them), in order. It must be continuous."""
    intervals = [(Fraction(0), Fraction(1))]
    while intervals:
        lower, upper = intervals.pop()
        try:
            piece = _restrict_function(function, lower, upper)
        except _KinkFound as kink:
            intervals += [(kink.args[0], upper), (lower, kink.args[0])]
            continue
        for end in lower, upper:
            if evaluate_piece(_restrict_function(function, end, end), end) != evaluate_piece(
                piece, end
            ):
                raise InputError(
                    f"the kernel jumps at p = {quote_value(end)}, so a safe move may not exist"
                )
        yield lower, upper, piece


def evaluate_piece(function: RationalFunction, p: Fraction) -> Any:
    """Return function(p) as an element of sympy's QQ."""
    point = sympy.QQ(p.numerator, p.denominator)
    return function.numer(point) / function.denom(point)


def find_roots_between(polynomial: Any, lower: Fraction, upper: Fraction) -> list[SympyExpression]:
    """Return the distinct roots strictly between `lower` and `upper`, in order."""
    if polynomial.is_ground or lower == upper:
        return []
    if polynomial.degree() == 1:
        root = -polynomial.coeff(1) / polynomial.LC
        number = Fraction(int(root.numerator), int(root.denominator))
        return [sympy.Rational(number)] if lower < number < upper else []
    square_free = sympy.Poly.from_list(polynomial.sqf_part().to_dense(), P, domain=sympy.QQ)
    start = square_free.count_roots(sup=sympy.Rational(lower))
    end = sympy.Rational(upper)
    stop = square_free.count_roots(sup=end) - (square_free.eval(end) == 0)
    return [get_real_root(square_free, index) for index in range(start, stop)]


def get_real_root(polynomial: SympyExpression, index: int) -> SympyExpression:
    """Return the real root with this index, in increasing order, of a square-free sympy `Poly`.

    To rescale the roots, sympy factors the common divisor of all coefficients but the leading one.
    That can take exponential time, so the variable is first shifted until that divisor is small.
    """
    primitive = polynomial.clear_denoms(convert=True)[1].primitive()[1]
    if primitive.max_norm() >= 10**MAX_LENGTH:
        raise InputError(
            f"the result is a root of a polynomial with coefficients of over {MAX_LENGTH} digits"
        )
    if primitive.degree() <= 2:
        return sympy.rootof(primitive, index)  # sympy solves these by formula, with no rescaling.
    shift = 0
    while gcd(*primitive.shift(shift).all_coeffs()[1:]) > _MAX_FACTORED_INTEGER:
        shift += 1
    return sympy.rootof(primitive.shift(shift), index) + shift


def _restrict_function(
    function: Callable[[SymbolicNumber], object], lower: Fraction, upper: Fraction
) -> RationalFunction:
    """Return the function strictly between `lower` and `upper`, or at `lower` if they are equal."""

    def evaluate_sign(difference: RationalFunction) -> Any:
        for root in find_roots_between(difference.numer, lower, upper):
            if not root.is_Rational:
                raise InputError(
                    f"the kernel has a kink at p = {format_sympy(root)}, which is not rational"
                )
            raise _KinkFound(Fraction(root.p, root.q))
        return evaluate_piece(difference, (lower + upper) / 2)

    def apply_operation(operation: str, *arguments: Any) -> Any:
        if operation == "/" and _has_zero(arguments[1], lower, upper):
            raise InputError("the kernel divides by zero at some p in [0, 1]")
        if operation in ARITHMETIC:
            return ARITHMETIC[operation](*arguments)
        if operation in COMPARISONS:
            return COMPARISONS[operation](evaluate_sign(arguments[0] - arguments[1]), 0)
        match operation, arguments:
            case "variable", _:
                return _GENERATOR
            case "number", [number]:
                return FIELD(sympy.QQ(number.numerator, number.denominator))
            case "integer_power", [base, exponent]:
                return base**exponent if exponent else FIELD.one
            case "max", [a, b]:
                return b if evaluate_sign(a - b) < 0 else a
            case "not", [truth]:
                return not truth
            case "and" | "or", _:
                return all(arguments) if operation == "and" else any(arguments)
        return raise_refusal(f"{operation} is not a rational operation")

    term = run_on_symbols(
        lambda: as_term(function(create_symbol("p"))),
        lambda condition: fold_tree(condition.tree, apply_operation),
    )
    return fold_tree(term.tree, apply_operation)


def _has_zero(function: RationalFunction, lower: Fraction, upper: Fraction) -> bool:
    product_at_ends = evaluate_piece(function, lower) * evaluate_piece(function, upper)
    return not product_at_ends or bool(find_roots_between(function.numer, lower, upper))

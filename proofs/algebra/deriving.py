"""Helpers of the derivations: package code as a sympy formula, and exact bounds on e."""

from collections.abc import Callable, Mapping
from functools import wraps
from operator import truediv
from typing import Any
from unittest import mock

import sympy

from k29.arithmetic import elementary
from k29.expressions.tree import ARITHMETIC, Node, fold_tree
from k29.games import losses
from k29.kernels import sobolev
from k29.workbench.symbolic.branches import run_on_symbols
from k29.workbench.symbolic.derivations import Derivation, FailedStep
from k29.workbench.symbolic.terms import Condition, SymbolicNumber, as_term, create_term
from proofs.rows import RefutedError, UndecidedError

_OPERATIONS: dict[str, Callable[..., Any]] = {
    **ARITHMETIC,
    "number": sympy.Rational,
    "sympy": lambda expression: expression,
    "integer_power": sympy.Pow,
    "exp": sympy.exp,
    "log": sympy.log,
    "<": lambda a, b: sympy.factor(a - b) < 0,
    "<=": lambda a, b: sympy.factor(a - b) <= 0,
    "==": lambda a, b: sympy.Eq(sympy.factor(a - b), 0),
    "not": sympy.Not,
}


class _Symbol(SymbolicNumber):
    def as_integer_ratio(self) -> Any:
        """A numerator and a denominator, of which only the latter's sign is known."""
        denominator = SymbolicNumber(Node("sympy", value=sympy.Dummy(positive=True)))
        return self * denominator, denominator


def evaluate_symbolically(
    function: Callable[..., Any],
    *arguments: Any,
    where: Mapping[sympy.Symbol, sympy.Expr] = {},
    unequal: bool = False,
) -> sympy.Expr:
    """Return the formula that `function` computes, with sympy's exp and log in place of the series.

    `where` expresses the symbols in positive ones. It must determine every branch condition.
    With `unequal`, an equality that `where` leaves open is taken to be false.
    """

    def to_symbolic(argument: Any) -> Any:
        if isinstance(argument, tuple):
            return tuple(map(to_symbolic, argument))
        return (
            _Symbol(Node("sympy", value=argument)) if isinstance(argument, sympy.Expr) else argument
        )

    def apply_operation(operation: str, *parts: Any) -> Any:
        return _OPERATIONS[operation](*parts)

    def decide_branch(condition: Condition) -> bool:
        truth_value = fold_tree(
            condition.tree, lambda *node: apply_operation(*node).xreplace(where)
        )
        if unequal and isinstance(truth_value, sympy.Eq):
            return False
        if truth_value not in (sympy.true, sympy.false):
            raise UndecidedError(
                f"the code branches on {truth_value}, which `where` does not determine"
            )
        return bool(truth_value)

    with (
        mock.patch.object(elementary, "exp", lambda x, _: create_term("exp", as_term(x))),
        mock.patch.object(losses, "log", lambda x, _: create_term("log", as_term(x))),
        mock.patch.multiple(
            sobolev, Fraction=truediv, _get_cached_factors=sobolev._get_cached_factors.__wrapped__
        ),
    ):
        term = as_term(run_on_symbols(lambda: function(*to_symbolic(arguments)), decide_branch))
        return fold_tree(term.tree, apply_operation)


def check_with_sympy(derive: Callable[[Derivation], None]) -> Callable[[], Derivation]:
    @wraps(derive)
    def check_derivation() -> Derivation:
        steps = Derivation()
        try:
            derive(steps)
        except FailedStep as error:
            raise RefutedError(str(error)) from None
        return steps

    return check_derivation


def bound_e() -> tuple[sympy.Rational, sympy.Rational]:
    """Σ_{k≤n} 1/k! < e < that + 1/(n·n!), since the tail is below a geometric series."""
    n = 13
    total = sum(1 / sympy.factorial(k) for k in range(n + 1))
    return total, total + 1 / (n * sympy.factorial(n))


def bound_constant(constant: sympy.Expr) -> tuple[sympy.Rational, sympy.Rational]:
    """Rational bounds on a rational function of e, if it is monotone between the bounds on e."""
    x, (lo, hi) = sympy.Dummy(), bound_e()
    rational_function = (
        constant.rewrite(sympy.exp).replace(sympy.exp, lambda k: x**k).subs(sympy.E, x)
    )
    for part in sympy.cancel(rational_function.diff(x)).as_numer_denom():
        if sympy.Poly(part, x, domain=sympy.QQ).count_roots(lo, hi):
            raise UndecidedError(f"{constant} is not monotone in e")
    lower, upper = sorted(rational_function.subs(x, end) for end in (lo, hi))
    return lower, upper


def is_square_root_between(lo: str, square: sympy.Expr, hi: str) -> bool:
    """Return whether lo ≤ √square ≤ hi, in rational arithmetic."""
    lower, upper = bound_constant(square)
    return bool(sympy.Rational(lo) ** 2 <= lower and upper <= sympy.Rational(hi) ** 2)

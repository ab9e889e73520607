"""Satisfiability queries to z3, and its models as exact numbers."""

from decimal import Decimal
from fractions import Fraction

lazy import sympy

from k29.expressions.sympy_backend import SympyExpression
from k29.expressions.z3_backend import Z3Expression, Z3Translator
lazy from k29.workbench.symbolic.pieces import get_real_root

type Model = dict[str, Fraction | SympyExpression]
"""A rational or algebraic value for each variable."""


class BudgetExceeded(Exception):
    """z3 reached its step limit or its timeout without an answer."""


class Solver(Z3Translator):
    """Answers queries about translated conditions.

    `budget` counts z3's steps, so a busy machine gives the same answer. `timeout`, in seconds, is
    for the few problems on which single steps take minutes.
    """

    def __init__(self, budget: int, timeout: int) -> None:
        super().__init__()
        self.budget, self.timeout = budget, timeout

    def find_model(self, *formulas: Z3Expression) -> Model | None:
        """Return values that satisfy all the formulas, or None if z3 proves that there are none."""
        z3, solver = self.z3, self.z3.Tactic("qfnra-nlsat", self.context).solver()
        solver.set(rlimit=self.budget, timeout=1000 * self.timeout)
        solver.add(*self.definitions, *formulas)
        if (answer := solver.check()) == z3.unsat:
            return None
        if answer != z3.sat:
            raise BudgetExceeded
        model = solver.model()
        values = {name: model.eval(symbol, True) for name, symbol in sorted(self.variables.items())}
        if not z3.is_true(model.eval(self.create_conjunction(*self.definitions, *formulas), True)):
            raise BudgetExceeded
        return {name: self._convert_value(value) for name, value in values.items()}

    def _convert_value(self, value: Z3Expression) -> Fraction | SympyExpression:
        if self.z3.is_rational_value(value):
            return _convert_rational(value)
        coefficients = [sympy.Rational(_convert_rational(c)) for c in reversed(value.poly())]
        polynomial = sympy.Poly(coefficients, sympy.Symbol("t")).sqf_part()
        return get_real_root(polynomial, value.index() - 1)


def _convert_rational(value: Z3Expression) -> Fraction:
    """z3's own `as_fraction` calls int() on text, which fails beyond 4,300 digits."""
    numerator, _, denominator = value.as_string().partition("/")
    return Fraction(int(Decimal(numerator)), int(Decimal(denominator or 1)))

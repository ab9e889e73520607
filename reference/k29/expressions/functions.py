"""Real functions of one variable, from formulas and from Python callables."""

from collections.abc import Callable, Mapping

from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import quote_value
from k29.arithmetic.functions import PythonRealFunction, RealFunction
from k29.errors import InputError
from k29.expressions.formula import Formula
from k29.expressions.sympy_backend import SympyExpression, is_sympy

type FunctionSource = Callable[[Real], object] | Formula | str | SympyExpression


def as_real_function(source: object, constants: Mapping[str, Real] | None = None) -> RealFunction:
    """Convert a callable, or a formula (text or sympy) in one variable besides the `constants`."""
    if isinstance(source, RealFunction):
        return source
    if isinstance(source, str | Formula) or is_sympy(source):
        formula = source if isinstance(source, Formula) else Formula(source)
        return _FormulaRealFunction(formula, constants or {})
    if callable(source):
        return PythonRealFunction(source)
    raise InputError(f"{quote_value(source)} is not a function or a formula")


class _FormulaRealFunction(RealFunction):
    def __init__(self, formula: Formula, constants: Mapping[str, Real]) -> None:
        self._formula, self._constants = formula, dict(constants)
        self._variables = sorted(formula.variables.difference(constants))
        if len(self._variables) > 1:
            names = ", ".join(self._variables)
            raise InputError(f"{quote_value(formula.text)} must have one variable, but has {names}")

    def __call__(self, t: Real, precision: int = PRECISION) -> Real:
        return self._formula(self._constants | dict.fromkeys(self._variables, t), precision)

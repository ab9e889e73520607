"""Functions that are given by a formula, or by Python code."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

from k29.arithmetic.enclosure import Real
from k29.arithmetic.functions import call_certified
from k29.arithmetic.jets import Jet
from k29.arithmetic.ranges import Box
from k29.errors import Indeterminate, InputError
from k29.expressions.formula import Formula
from k29.expressions.series_backend import get_series_operations
from k29.spaces.enclosed import enclose_norm_squared
from k29.spaces.functions import Exposure, Function, Json, LossLike, Values
from k29.spaces.separable import Separable
from k29.spaces.space import Norm, Space
from k29.spaces.splines import NotRepresentable

_EXPOSURES = {
    Exposure.LINEAR: "1 - 2*({})",
    Exposure.NEGATED: "-({})",
    Exposure.LOGIT: "log(1/({}) - 1)",
}


class FormulaFunction(Function):
    """Its squared norm is exact if it is a piecewise polynomial, and enclosed if not."""

    def __init__(self, formula: Formula, names: Sequence[str], title: str | None = None) -> None:
        formula.require_variables(names)
        self.formula, self._title = formula, title or " ".join(formula.text.split())
        self.variables = tuple(name for name in names if name in formula.variables)
        self._get_enclosure = cache(self._enclose_norm)

    def at(self, values: Values, precision: int) -> Real:
        return self.formula(values, precision)

    def compute_norm_squared_in(self, space: Space, precision: int) -> Real:
        if self._separable is not None and not self._separable.terms:
            return self._separable.as_number()  # 0 is in every space.
        scale, norms = space.restrict_norm(self.variables, self.__str__)
        if self._separable is not None:
            return self._separable.compute_norm_squared(norms) / scale
        if norms:
            return self._get_enclosure(*norms.items()) / scale
        try:
            return self.at({}, precision) ** 2 / scale
        except Indeterminate as error:
            raise InputError(f"{self} has no value: {error}") from None

    def compose_exposure(self, loss: LossLike) -> Function:
        form = Exposure.from_loss(loss)
        formula = Formula(_EXPOSURES[form].format(self.formula.text))
        return FormulaFunction(formula, self.variables, f"{form.value} for D = {self}")

    def to_json(self) -> Json:
        return {"formula": self.formula.text}

    def __str__(self) -> str:
        return self._title if len(self._title) <= 90 else self._title[:87] + "..."

    @cached_property
    def _separable(self) -> Separable | None:
        try:
            return Separable.from_formula(self.formula)
        except NotRepresentable:
            return None

    def _enclose_norm(self, *norms: tuple[str, Norm]) -> Real:
        def evaluate_jets(cell: Box, jets: list[Jet]) -> Jet:
            values = dict(zip(self.variables, jets, strict=True))
            jet: Jet = self.formula.evaluate(values, get_series_operations(jets[0].orders))
            return jet

        return enclose_norm_squared(evaluate_jets, dict(norms), {}, str(self))


class PythonFunction(Function):
    """Code that takes the coordinates as its arguments. It has values, but no known norm."""

    def __init__(self, function: Callable[..., Any], names: Sequence[str]) -> None:
        self.function, self.variables = function, tuple(names)

    def at(self, values: Values, precision: int) -> Real:
        point = tuple(values[name] for name in self.variables)
        [value] = call_certified(lambda z: [self.function(*z)], point, precision)
        return value

    def compute_norm_squared_in(self, space: Space, precision: int) -> Real:
        raise InputError("no norm is known for Python code; give knots or a formula")

    def compose_exposure(self, loss: LossLike) -> Function:
        form = Exposure.from_loss(loss)
        return PythonFunction(lambda *z: form.from_decision(self.function(*z)), self.variables)

    def to_json(self) -> Json:
        return {"python": str(self)}

    def __str__(self) -> str:
        return str(getattr(self.function, "__name__", "Python code"))

"""Kernels that users define: by a feature map, or by an expression."""

import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import cast

from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import ZERO, Number, Point, exact, quote_value
from k29.arithmetic.functions import call_certified
from k29.arithmetic.ranges import Box, enclose_box, find_upper_bound, get_unit_cube, refine_boxes
from k29.arithmetic.vectors import compute_inner_product, compute_squared_norm
from k29.arithmetic.verdicts import HOLDS, judge_at_most, settle
from k29.errors import Indeterminate, InputError
from k29.expressions.formula import Formula
from k29.expressions.sympy_backend import SympyExpression, is_sympy
from k29.expressions.unbounded_backend import REAL_LINE, Range, bound_range
from k29.kernels.supremum import BranchAndBoundKernel

type FormulaSource = Formula | Number | SympyExpression
type Variable = str | SympyExpression

_VARIABLE = re.compile(r"(?!pi$|E$)[A-Za-z_]\w*", re.ASCII)


class _UserKernel(BranchAndBoundKernel):
    """A kernel on the unit cube, and beyond it along the objects in which it stays bounded."""

    _PRIMES: tuple[str, ...] = ("",)
    """The suffix of the variables of each point that a formula takes."""

    def __init__(self, formulas: Iterable[FormulaSource], variables: Iterable[Variable]) -> None:
        self.variables = tuple(map(str, _as_list(variables)))
        """The names of a point's coordinates in `formulas`."""
        self.formulas = tuple(
            source if isinstance(source, Formula) else Formula(source)
            for source in _as_list(formulas)
        )
        """The formulas, of which a feature map in Python has none."""
        for index, name in enumerate(self.variables):
            if name in self.variables[:index] or not _VARIABLE.fullmatch(name):
                raise InputError(
                    f"{quote_value(name)} cannot name a coordinate; list distinct names, such as "
                    "['p', 'x'], other than pi and E"
                )
        self._formula_variables = self._add_primes(self.variables)
        for formula in self.formulas:
            formula.require_variables(self._formula_variables)
        self._upper_bounds: dict[int, Fraction] = {}

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        if dimension not in self._upper_bounds:
            try:
                self._upper_bounds[dimension] = self._find_upper_bound(dimension)
            except Indeterminate as error:
                raise InputError(
                    f"𝐊(z, z) cannot be bounded on the unit cube ({error}); "
                    "a feature map with branches needs c_squared="
                ) from None
        return self._upper_bounds[dimension]

    def check(self, point: Point) -> None:
        unbounded = self._unbounded_indices
        super().check(tuple([t for index, t in enumerate(point) if index not in unbounded]))

    def bind_variables[T](self, *points: Sequence[T]) -> dict[str, T]:
        """Map the variables of `formulas` to the coordinates of one point, or of two."""
        for point in points:
            if len(point) != len(self.variables):
                raise InputError(
                    f"the kernel has the variables ({', '.join(self.variables)}), "
                    f"but points have {len(point)} coordinates"
                )
        coordinates = (coordinate for point in points for coordinate in point)
        return dict(zip(self._formula_variables, coordinates, strict=True))

    def _format_formulas(self, names: Sequence[str]) -> str:
        renaming = self.bind_variables(
            *([name + prime for name in names] for prime in self._PRIMES)
        )
        return ", ".join(formula.renamed(renaming) for formula in self.formulas)

    def _add_primes(self, names: Iterable[str]) -> list[str]:
        return [name + prime for prime in self._PRIMES for name in names]

    def _count_operations(self, dimension: int) -> int:
        return sum(len(formula.tree.instructions) for formula in self.formulas) // 2

    def _bound_diagonal(self, dimension: int, precision: int) -> Real:
        try:
            return self.diagonal(enclose_box(get_unit_cube(dimension), precision), precision)
        except Indeterminate:
            return self.c_squared(dimension, precision)

    def _find_upper_bound(self, dimension: int) -> Fraction:
        cube, budget = get_unit_cube(dimension), self._get_split_budget(dimension)
        indices = self._unbounded_indices
        names = self._add_primes([self.variables[index] for index in indices])
        if all(formula.variables.isdisjoint(names) for formula in self.formulas):
            return find_upper_bound(self.diagonal, cube, budget)
        # A side of width 0 is never bisected, and `_bound_beyond_cube` ignores these sides.
        box = tuple((ZERO, ZERO) if index in indices else side for index, side in enumerate(cube))
        *_, (_, bound) = refine_boxes([box], lambda b: self._bound_beyond_cube(b, indices), budget)
        if bound is None:
            raise Indeterminate("the function could not be bounded")
        return bound

    @cached_property
    def _unbounded_indices(self) -> frozenset[int]:
        """The object coordinates that may take any real value while 𝐊(z, z) stays bounded."""
        if not self.formulas:
            return frozenset()
        cube = get_unit_cube(len(self.variables))
        # The first coordinate is taken for the forecast, unless it is named as an object.
        objects = [i for i, name in enumerate(self.variables) if i or name.startswith("x")]
        if self._bound_beyond_cube(cube, frozenset(objects)) is not None:
            return frozenset(objects)
        indices = frozenset[int]()
        for index in objects:
            if self._bound_beyond_cube(cube, indices | {index}) is not None:
                indices |= {index}
        return indices

    def _bound_beyond_cube(self, box: Box, indices: frozenset[int]) -> Fraction | None:
        """Bound |𝐊(z, z)| on `box`, with the sides at `indices` replaced by the real line."""
        point = [REAL_LINE if i in indices else Range(*side) for i, side in enumerate(box)]
        variables, total = self.bind_variables(*[point] * len(self._PRIMES)), ZERO
        for formula in self.formulas:
            try:
                lower, upper = bound_range(formula.tree, variables)
            except Indeterminate:
                return None
            if lower is None or upper is None:
                return None
            magnitude = max(-lower, upper)
            # A formula of one point is a feature, and one of two points is the kernel itself.
            total += magnitude**2 if len(self._PRIMES) == 1 else magnitude
        return total


class Features(_UserKernel, builtin=True):
    """𝐊(a, b) = ⟨Φ(a), Φ(b)⟩, which is positive semi-definite for every feature map Φ.

    Parameters
    ----------
    features : callable or iterable
        Φ, as a Python function of the coordinates or as formulas (text or sympy).
    variables : iterable of str or of sympy symbols
        The names of the coordinates in the formulas, in order.
    c_squared : number, optional
        A stated bound on 𝐊(z, z). The domain is then the set of points at which it is proved.

    Examples
    --------
    >>> Features(["1", "p * x"], ["p", "x"])(["1/2", 1], [1, "1/3"])
    Fraction(7, 6)
    >>> Features(lambda p: (p, 1 - p))(0, 1)
    Fraction(0, 1)
    """

    def __init__(
        self,
        features: Callable[..., object] | Iterable[FormulaSource],
        variables: Iterable[Variable] = (),
        c_squared: Number | None = None,
    ) -> None:
        self._function = features if callable(features) and not is_sympy(features) else None
        if self._function is not None:
            features = variables = ()
        super().__init__(cast(Iterable[FormulaSource], features), variables)
        self._stated_constant = None if c_squared is None else exact(c_squared)
        self._feature_counts: dict[int, int] = {}
        if self._stated_constant is not None and self._stated_constant <= 0:
            raise InputError(
                f"c_squared must be positive, not {quote_value(self._stated_constant)}"
            )

    @property
    def has_stated_constant(self) -> bool:
        return self._stated_constant is not None or super().has_stated_constant

    def features(self, z: Sequence[Real], precision: int) -> Sequence[Real]:
        """Return Φ(z), for exact or enclosed coordinates."""
        if self._function is None:
            variables = self.bind_variables(z)
            return [formula(variables, precision) for formula in self.formulas]
        values = call_certified(self.call_function, tuple(z), precision)
        if (count := self._feature_counts.setdefault(len(z), len(values))) != len(values):
            raise InputError(f"the number of features changed from {count} to {len(values)}")
        return values

    def call_function(self, z: Sequence[Real]) -> Iterable[object]:
        """Call a feature map in Python on `z` directly, with no check of its results."""
        assert self._function is not None
        values = self._function(*z)
        return values if isinstance(values, Iterable) else [values]

    def value(self, a: Sequence[Real], b: Sequence[Real], precision: int) -> Real:
        return compute_inner_product(self.features(a, precision), self.features(b, precision))

    def diagonal(self, z: Sequence[Real], precision: int) -> Real:
        return compute_squared_norm(self.features(z, precision))

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        return self._stated_constant or super().c_squared(dimension, precision)

    def check(self, point: Point) -> None:
        if (bound := self._stated_constant) is None:
            super().check(point)
        elif settle(lambda bits: judge_at_most(self.diagonal(point, bits), bound)) is not HOLDS:
            raise InputError(
                f"𝐊(z, z) is not provably at most c_squared = {quote_value(bound)} "
                f"at z = ({', '.join(map(quote_value, point))})"
            )

    def spec(self, names: Sequence[str]) -> str:
        if self._function is not None or self._stated_constant is not None:
            return super().spec(names)
        return f"features({self._format_formulas(names)})"


class Expression(_UserKernel, builtin=True):
    """A kernel that is given by a formula of two points.

    Nothing proves that it is positive semi-definite, so no bound is reported to hold for it.

    Parameters
    ----------
    formula : str or sympy expression
        𝐊(a, b), where the coordinates of b are the variables with a prime.
    variables : iterable of str or of sympy symbols
        The names of the coordinates of a, in order.

    Examples
    --------
    >>> Expression("1 + min(p, p')", ["p"])("1/4", "3/4")
    Fraction(5, 4)
    """

    positive = False
    _PRIMES = ("", "'")

    def __init__(self, formula: FormulaSource, variables: Iterable[Variable]) -> None:
        super().__init__([formula], variables)

    def value(self, a: Sequence[Real], b: Sequence[Real], precision: int) -> Real:
        (formula,) = self.formulas
        return formula(self.bind_variables(a, b), precision)

    def spec(self, names: Sequence[str]) -> str:
        return f"expression({self._format_formulas(names)})"


def _as_list(items: object) -> list[FormulaSource]:
    """Return the items as a list. One formula or name stands for a list of one."""
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]

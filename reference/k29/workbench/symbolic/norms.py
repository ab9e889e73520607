"""From a first-order norm to its kernel and c_F, as formulas and as a kernel to play with."""

from bisect import bisect_right, insort
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

lazy import sympy

from k29.arithmetic.derivatives import maximum, minimum
from k29.arithmetic.enclosure import PRECISION, Enclosure, Real
from k29.arithmetic.exact import ZERO, Number, Point, exact, quote_value
from k29.arithmetic.vectors import compute_inner_product
from k29.errors import InputError
from k29.expressions.formula import Formula
from k29.expressions.sympy_backend import SympyExpression, is_sympy
from k29.kernels.base import Kernel
from k29.kernels.defining_sum import KernelTerms, PlainSum, RunningSum, Section
from k29.kernels.tensor import TensorKernel
from k29.workbench.symbolic.derivations import Derivation
lazy from k29.workbench.symbolic.boundary_problem import (
    mean_weight,
    omega,
    slope_weight,
    solve_boundary_problem,
    t,
)

_MAX_CACHED_POINTS = 1 << 16
MAX_RATIO = 10**8
"""A playable kernel has a/b within this factor of 1, or a = 0, so that cosh √(a/b) is in range."""


@dataclass(frozen=True)
class DerivedKernel:
    """The result of `derive_kernel`. The formulas are sympy's, and are for one coordinate.

    Examples
    --------
    >>> derive_kernel(0, 1, mean=1).c_squared
    4/3
    """

    weights: tuple[SympyExpression, SympyExpression, SympyExpression]
    formula: SympyExpression
    """k(s, t) for s ≤ t. The kernel is symmetric."""
    c_squared: SympyExpression
    derivation: Derivation
    """The steps, in the general weights b, m and a = b·ω²."""

    @property
    def c_f(self) -> SympyExpression:
        return sympy.sqrt(self.c_squared)

    @property
    def kernel(self) -> Kernel:
        """The kernel, or on several coordinates its tensor power, in certified arithmetic."""
        a, b, _ = self.weights
        if not all(weight.is_Rational for weight in self.weights):
            raise InputError("only rational weights give a kernel to play with, not symbols")
        if a and max(a / b, b / a) > MAX_RATIO:
            raise InputError(f"to play with the kernel, keep a/b within a factor {MAX_RATIO} of 1")
        return _NormKernel(self)


def derive_kernel(
    a: Number | SympyExpression, b: Number | SympyExpression, mean: Number | SympyExpression = 0
) -> DerivedKernel:
    """Derive the reproducing kernel on [0, 1] for ‖f‖² = a·∫f² + b·∫f′² + mean·(∫f)².

    Parameters
    ----------
    a, b, mean : number or positive sympy symbol
        The weights. `b` is positive, and at most one of `a` and `mean` is 0.

    Returns
    -------
    DerivedKernel
        The formulas, their derivation, and the kernel for games.

    Examples
    --------
    >>> derive_kernel(0, 1, mean=1).c_squared
    4/3
    """
    a, b, mean = _parse_weight(a, "a"), _parse_weight(b, "b"), _parse_weight(mean, "mean")
    if not b:
        raise InputError("b must be positive: without ∫f′² a function has no value at a point")
    if not a and not mean:
        raise InputError("a or mean must be positive, or the constants would have norm 0")
    zero = sympy.S.Zero
    general = solve_boundary_problem(
        slope_weight * omega**2 if a else zero, slope_weight, mean_weight if mean else zero
    )
    values = {omega: sympy.sqrt(a / b), slope_weight: b, mean_weight: mean}
    formula, c_squared = general.below.xreplace(values), general.c_squared.xreplace(values)
    return DerivedKernel((a, b, mean), formula, c_squared, general.derivation)


def _parse_weight(value: SympyExpression, name: str) -> SympyExpression:
    symbolic = is_sympy(value) and not (value.is_Rational or value.is_Float)
    weight = value if symbolic else sympy.Rational(value if is_sympy(value) else exact(value))
    if not (weight.is_positive or weight == 0):
        hint = "; make symbols with positive=True" if symbolic else ""
        raise InputError(
            f"the weight {name} = {quote_value(weight)} is not known to be positive{hint}"
        )
    if {"s", "t"} & set(map(str, weight.free_symbols)):
        raise InputError(f"s and t are the kernel's arguments, so {name} cannot be made of them")
    return weight


class _NormKernel(TensorKernel, builtin=True):
    """k(s, t) = Σ uⱼ(s)·vⱼ(t) for s ≤ t. It reproduces a norm, so it is positive semi-definite."""

    def __init__(self, derived: DerivedKernel) -> None:
        products = sympy.Add.make_args(derived.formula)
        self._factors = [[*map(Formula, term.as_independent(t, as_Add=False))] for term in products]
        self._c_squared, self._weights = Formula(derived.c_squared), derived.weights
        self._factor_cache: dict[tuple[int, int, int], list[list[Real]]] = {}
        # ‖1‖² is (a + m)^dimension, so it has a bound for every dimension only up to 1.
        one = exact(derived.weights[0] + derived.weights[2])
        self.one_norm_squared = one if one <= 1 else None

    def _compute_factors(self, at: Real, precision: int) -> list[list[Real]]:
        """Return the list of uⱼ(at), and the list of vⱼ(at)."""
        point = {"s": at, "t": at}
        return [[pair[side](point, precision) for pair in self._factors] for side in (0, 1)]

    def get_factors(self, at: Fraction, precision: int) -> list[list[Real]]:
        if (key := (*at.as_integer_ratio(), precision)) not in self._factor_cache:
            if len(self._factor_cache) >= _MAX_CACHED_POINTS:
                self._factor_cache.clear()
            self._factor_cache[key] = self._compute_factors(at, precision)
        return self._factor_cache[key]

    def factor(self, s: Real, t: Real, precision: int) -> Real:
        if isinstance(s, Enclosure) or isinstance(t, Enclosure):
            first, last = (
                self._compute_factors(end(s, t), precision) for end in (minimum, maximum)
            )
        else:
            s, t = (s, t) if s <= t else (t, s)
            first, last = self.get_factors(s, precision), self.get_factors(t, precision)
        return compute_inner_product(first[0], last[1])

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        return self._c_squared({}, precision) ** dimension

    def running_sum(self, dimension: int, precision: int) -> RunningSum:
        return _SortedSum(self, precision)

    def spec(self, names: Sequence[str]) -> str:
        raise InputError("a derived kernel cannot be written to a trace; play without one")

    def __repr__(self) -> str:
        return f"derive_kernel({', '.join(repr(str(w)) for w in self._weights)}).kernel"


class _SortedSum(PlainSum):
    """One pass over the past a round: the root finder then reads prefix sums in the first axis."""

    def __init__(self, kernel: _NormKernel, precision: int) -> None:
        super().__init__(kernel.value, precision)
        self.get_factors = kernel.get_factors

    def add(self, z: Point, r: Fraction) -> None:
        insort(self.past, (z, r))

    def section(self, x: Point) -> Section:
        precision, past = self.precision, self.past
        keys = [z[0] for z, _ in past]
        empty: Sequence[Real] = [ZERO] * len(self.get_factors(ZERO, precision)[0])
        weighted = [
            (self.get_factors(z[0], precision), self.kernel(x, z[1:], precision) * r)
            for z, r in past
        ]

        below, above = _sum_prefixes(weighted, 0, empty), _sum_prefixes(weighted[::-1], 1, empty)

        def compute_terms(t: Fraction) -> KernelTerms:
            count, (u, v) = bisect_right(keys, t), self.get_factors(t, precision)
            total = compute_inner_product(below[count], v) + compute_inner_product(
                u, above[len(keys) - count]
            )
            return total, self.kernel((t, *x), (t, *x), precision)

        return Section(compute_terms)


def _sum_prefixes(
    weighted: Sequence[tuple[list[list[Real]], Real]], side: int, initial: Sequence[Real]
) -> list[Sequence[Real]]:
    """Return the running totals of weight·uⱼ if `side` is 0, and of weight·vⱼ if it is 1."""
    totals = [initial]
    for factors, weight in weighted:
        totals.append([f * weight + s for f, s in zip(factors[side], totals[-1], strict=True)])
    return totals

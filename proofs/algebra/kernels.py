"""The kernels, from their norms."""

from itertools import product
from math import prod
from unittest import mock

import sympy
from sympy import Expr, S

from k29.arithmetic import elementary
from k29.arithmetic.enclosure import PRECISION
from k29.kernels import sobolev
from k29.kernels.fermi_sobolev import FermiSobolev
from k29.kernels.points import MAX_DIMENSION
from k29.kernels.sobolev import Sobolev
from k29.kernels.tensor import TensorKernel
from k29.workbench.symbolic.boundary_problem import s, solve_boundary_problem, t
from k29.workbench.symbolic.derivations import Derivation, format_latex, is_identically_zero
from k29.workbench.symbolic.terms import SymbolicNumber
from proofs.algebra.deriving import (
    bound_e,
    check_with_sympy,
    evaluate_symbolically,
    is_square_root_between,
)
from proofs.faults import Fault
from proofs.rows import RowRegistry

ROWS = RowRegistry("sympy")

SOBOLEV = S.One, S.One, S.Zero
_GAP = sympy.Symbol("gap", positive=True)


def _matches_factor(kernel: TensorKernel, below: Expr) -> bool:
    """Whether the kernel's `factor` is the formula, for s < t, for s > t and for s = t."""
    return all(
        is_identically_zero(
            evaluate_symbolically(kernel.factor, *points, PRECISION, where={t: s + _GAP}) - expected
        )
        for points, expected in (((s, t), below), ((t, s), below), ((s, s), below.subs(t, s)))
    )


@ROWS.register(
    "Sobolev kernel",
    "the solution of the boundary-value problem reproduces any f, and is the implemented kernel",
    Fault(sobolev.enclose_left_factor, "sinh(s, precision)"),
    Fault(sobolev.enclose_right_factor, "cosh(1 - t, precision)"),
    Fault(Sobolev.factor, "enclose_left_factor(s, precision) * enclose_right_factor(t, precision)"),
    Fault(elementary.cosh, "_ + HALF**100"),
    Fault(elementary.sinh, "2 * _"),
)
@check_with_sympy
def derive_sobolev_kernel(steps: Derivation) -> None:
    """The Sobolev kernel"""
    below, _, derivation = solve_boundary_problem(*SOBOLEV)
    steps.steps += derivation.steps
    u, v = (
        evaluate_symbolically(sobolev.enclose_left_factor, s, PRECISION),
        evaluate_symbolically(sobolev.enclose_right_factor, t, PRECISION),
    )
    steps.add_equation(
        "The package's `enclose_left_factor(s)` times its `enclose_right_factor(t)` is this "
        "kernel for s ≤ t:",
        u * v,
        below,
    )
    with mock.patch.object(sobolev, "Enclosure", SymbolicNumber):
        matches_for_enclosures = _matches_factor(Sobolev(), below)
    steps.add_checked_step(
        "So is `Sobolev.factor`, for s < t, s = t and s > t, in its branch for exact numbers and "
        "in its branch for enclosures.",
        _matches_factor(Sobolev(), below) and matches_for_enclosures,
    )


@ROWS.register(
    "Sobolev kernel",
    "the tensor power reproduces any f of two coordinates, and is the implemented kernel",
    Fault(TensorKernel.value, "self.factor(a[0], b[0], precision)"),
)
@check_with_sympy
def derive_tensor_power(steps: Derivation) -> None:
    """The tensor power"""
    below = solve_boundary_problem(*SOBOLEV).below
    starts, ends = sympy.symbols("s1:4", real=True), sympy.symbols("t1:4", real=True)
    (t1, t2), f = ends[:2], sympy.Function("f")(*ends[:2])
    k1, k2 = sympy.Function("k_1")(t1), sympy.Function("k_2")(t2)
    orders = [(t1, 0), (t1, 1), (t2, 0), (t2, 1)]
    integrand = sum(f.diff(i, j) * (k1 * k2).diff(i, j) for i in orders[:2] for j in orders[2:])
    antiderivative = f * k1.diff(t1) * k2.diff(t2)
    total, is_exact = S.Zero, True
    for first, second in product(*map(_split_at_diagonal, starts[:2], ends[:2], strict=True)):
        pieces = {k1: first[0], k2: second[0]}
        is_exact &= is_identically_zero((integrand - antiderivative.diff(t1, t2)).subs(pieces))
        corners = antiderivative.subs(pieces).doit()
        for variable, (_, lo, hi) in (t1, first), (t2, second):
            corners = corners.subs(variable, hi) - corners.subs(variable, lo)
        total += corners
    steps.add_checked_step(
        "The tensor norm includes the mixed derivative. Let kⱼ be the kernel at (sⱼ, tⱼ). On each "
        "of the four rectangles around (s₁, s₂), the integrand of ⟨f, k₁k₂⟩ is a mixed derivative:",
        is_exact,
        (integrand, rf"\partial_1 \partial_2 \left[{format_latex(antiderivative)}\right]"),
    )
    value = f.subs(dict(zip(ends, starts, strict=True)))
    steps.add_checked_step(
        "The terms at the rectangles' sixteen corners add up to",
        is_identically_zero(total - value),
        (r"\langle f, k_1 k_2 \rangle", value),
    )
    where = {end: start + _GAP for start, end in zip(starts, ends, strict=True)}
    factors = [below.subs({s: start, t: end}) for start, end in zip(starts, ends, strict=True)]
    a, b = (starts[0], ends[1], starts[2]), (ends[0], starts[1], ends[2])
    steps.add_checked_step(
        "`TensorKernel.value` is that product, on one, two and three coordinates.",
        all(
            is_identically_zero(
                evaluate_symbolically(Sobolev().value, a[:d], b[:d], 0, where=where)
                - prod(factors[:d])
            )
            for d in (1, 2, 3)
        ),
    )


def _split_at_diagonal(start: Expr, end: Expr) -> list[tuple[Expr, Expr, Expr]]:
    """The kernel as a function of `end` on each side of `start`, with that side's limits."""
    below = solve_boundary_problem(*SOBOLEV).below
    return [(below.subs({s: end, t: start}), 0, start), (below.subs({s: start, t: end}), start, 1)]


def _matches_c_squared(kernel: TensorKernel, c_squared: Expr) -> bool:
    """Whether the kernel's `c_squared` is the d-th power, for every d that a game can have."""
    constants = [
        evaluate_symbolically(kernel.c_squared, d, PRECISION) for d in range(MAX_DIMENSION + 2)
    ]
    are_powers = all(constant == constants[1] ** d for d, constant in enumerate(constants))
    return are_powers and is_identically_zero(constants[1] - c_squared)


@ROWS.register(
    "Sobolev kernel",
    "c_F² = coth 1 for each coordinate, and c_F ≤ 1.15",
    Fault(Sobolev.c_squared, "_ if dimension < 100 else _ / 2"),
    Fault(Sobolev.c_squared, "(sinh(ONE, precision) / cosh(ONE, precision)) ** dimension"),
)
@check_with_sympy
def derive_c_squared(steps: Derivation) -> None:
    """The constant c_F"""
    c_squared = solve_boundary_problem(*SOBOLEV).c_squared
    in_e = (sympy.E**2 + 1) / (sympy.E**2 - 1)
    steps.add_equation("For one coordinate c_F² is", c_squared, sympy.coth(1), in_e)
    steps.add_checked_step(
        "The diagonal of a tensor power is a product, so on d coordinates c_F² = coth(1)^d. That "
        f"is `Sobolev.c_squared`, for every d up to {MAX_DIMENSION + 1}.",
        _matches_c_squared(Sobolev(), c_squared),
    )
    lo, hi = bound_e()
    steps.add_step("The series of e gives", format_latex(lo) + " < e < " + format_latex(hi))
    steps.add_checked_step(
        "coth 1 is monotone in e between those ends, so in rational arithmetic",
        is_square_root_between("1.14587", c_squared, "1.14588"),
        r"1.14587 \le \sqrt{\coth 1} \le 1.14588 < 1.15",
    )


@ROWS.register(
    "Fermi–Sobolev kernel",
    "the solution of its boundary-value problem reproduces any f, matches the code; c_F² = 4/3",
    Fault(FermiSobolev.factor, "_ + maximum(s, t) - t"),
    Fault(FermiSobolev.c_squared, "ONE"),
)
@check_with_sympy
def derive_fermi_sobolev_kernel(steps: Derivation) -> None:
    """The Fermi–Sobolev kernel"""
    below, c_squared, derivation = solve_boundary_problem(S.Zero, S.One, S.One)
    steps.steps += derivation.steps
    steps.add_checked_step(
        "`FermiSobolev.factor` is this kernel, for s < t, s = t and s > t, and "
        "`FermiSobolev.c_squared` is the power of this c_F².",
        _matches_factor(FermiSobolev(), below) and _matches_c_squared(FermiSobolev(), c_squared),
    )

"""The kernel of the norm a·∫f² + b·∫f′² + m·(∫f)² on [0, 1], from its boundary-value problem."""

from functools import cache
from typing import NamedTuple

import sympy

from k29.expressions.sympy_backend import SympyExpression
from k29.workbench.symbolic.derivations import Derivation, format_latex, is_identically_zero

s, t = sympy.symbols("s t", real=True)
omega, slope_weight, mean_weight = sympy.symbols("omega b m", positive=True)
"""The general problem has the weights a = b·ω², b and m."""

_MEAN, _START, _END = sympy.symbols("M A B", real=True)


class Solution(NamedTuple):
    below: SympyExpression
    """k(s, t) for s ≤ t."""
    c_squared: SympyExpression
    derivation: Derivation


@cache
def solve_boundary_problem(a: SympyExpression, b: SympyExpression, m: SympyExpression) -> Solution:
    """The kernel, with proofs that it reproduces f(s) and that c_F² is its diagonal's maximum."""
    steps = Derivation()
    f = sympy.Function("f")(t)
    norm = (
        a * _create_integral(f**2)
        + b * _create_integral(f.diff(t) ** 2)
        + m * _create_integral(f) ** 2
    )
    steps.add_step("The norm is", (r"\lVert f \rVert^2", norm))
    left, right = _solve_constants(steps, a, b, m)
    _prove_reproducing_property(steps, left, right, a, b, m)
    steps.add_checked_step(
        "Exchanging s and t turns one piece into the other, so the kernel is symmetric.",
        is_identically_zero(left.xreplace({s: t, t: s}) - right),
    )
    return Solution(right, _derive_c_squared(steps, right.subs(t, s)), steps)


def _create_integral(integrand: SympyExpression) -> SympyExpression:
    return sympy.Integral(integrand, (t, 0, 1))


def _solve_equation(
    steps: Derivation, a: SympyExpression, b: SympyExpression, m: SympyExpression
) -> tuple[SympyExpression, SympyExpression]:
    """The solutions to the left and to the right of s, each with one unknown constant."""
    k = sympy.Function("k")
    equation = a * k(t) - b * k(t).diff(t, 2) + m * _MEAN
    mean = ", and M for its integral" if m else ""
    steps.add_step(
        f"Write k(t) for the kernel at (s, t){mean}. Integrating ⟨f, k⟩ = f(s) by parts asks that "
        "k′(0) = k′(1) = 0 and that, away from s,",
        (equation, 0),
    )
    if m:
        (value,) = sympy.solve((a + m) * _MEAN - 1, _MEAN)
        steps.add_step("Taking f = 1 gives", (_MEAN, value))
        equation = equation.subs(_MEAN, value)
    general = sympy.dsolve(equation, ics={k(t).diff(t).subs(t, 0): 0}).rhs
    (constant,) = general.free_symbols - equation.free_symbols
    free = general.diff(constant).replace(sympy.exp, lambda x: sympy.cosh(x) + sympy.sinh(x))
    left = _START * free / free.subs(t, 0) + sympy.factor(general.subs(constant, 0))
    right = left.subs({t: 1 - t, _START: _END})
    steps.add_step(
        "The solutions to the left of s, and their mirror images to the right, are",
        ("k_-", left),
        ("k_+", right),
    )
    return left, right


def _solve_constants(
    steps: Derivation, a: SympyExpression, b: SympyExpression, m: SympyExpression
) -> tuple[SympyExpression, SympyExpression]:
    """k(s, t) for t ≤ s and for t ≥ s."""
    left, right = _solve_equation(steps, a, b, m)
    if a:
        text, second = (
            f"its slope falls there by {1 / b}",
            b * (left - right).diff(t).subs(t, s) - 1,
        )
    else:
        text, second = "its integral is M", sympy.expand(_integrate_pieces(left, right) - 1 / m)
    conditions = [sympy.expand_mul((left - right).subs(t, s), deep=False), second]
    steps.add_step(f"k is continuous at s, and {text}:", *((each, 0) for each in conditions))
    matrix, column = sympy.linear_eq_to_matrix(conditions, _START, _END)
    start, end = matrix.adjugate() * column / _simplify_hyperbolic(matrix.det())
    left, right = left.subs(_START, start), right.subs(_END, end)
    if not a:
        left, right = sympy.expand(left), sympy.expand(right)
    steps.add_step("Solving for A and B gives the kernel:", ("k_-", left), ("k_+", right))
    return left, right


def _integrate_pieces(left: SympyExpression, right: SympyExpression) -> SympyExpression:
    return left.integrate((t, 0, s)) + right.integrate((t, s, 1))


def _prove_reproducing_property(
    steps: Derivation,
    left: SympyExpression,
    right: SympyExpression,
    a: SympyExpression,
    b: SympyExpression,
    m: SympyExpression,
) -> None:
    """sympy does not integrate an undefined f by parts, so the antiderivative is verified."""
    f, k = sympy.Function("f")(t), sympy.Function("k")(t)
    integrand = a * f * k + b * f.diff(t) * k.diff(t) + m * _MEAN * f
    antiderivative = b * f * k.diff(t)
    remainder = (integrand - antiderivative.diff(t)).subs(
        _MEAN, _integrate_pieces(left, right) if m else 0
    )
    steps.add_checked_step(
        "For any f, on either side of s, the integrand of ⟨f, k⟩ is a derivative:",
        all(is_identically_zero(remainder.subs(k, side)) for side in (left, right)),
        (integrand, rf"\frac{{d}}{{dt}} \left[{format_latex(antiderivative)}\right]"),
    )
    before, after = (antiderivative.subs(k, side).doit() for side in (left, right))
    ends = before.subs(t, s) - before.subs(t, 0) + after.subs(t, 1) - after.subs(t, s)
    steps.add_checked_step(
        "The pieces agree at s, so k is in the space. Its **reproducing property** is what is "
        "left of the terms at 0, s and 1:",
        is_identically_zero((left - right).subs(t, s)) and is_identically_zero(ends - f.subs(t, s)),
        (r"\langle f, k \rangle", ends, f.subs(t, s)),
    )


def _derive_c_squared(steps: Derivation, diagonal: SympyExpression) -> SympyExpression:
    curvature = _simplify_hyperbolic(diagonal.diff(s, 2))
    steps.add_checked_step(
        "The diagonal is convex, since its second derivative is positive:",
        curvature.is_positive,
        (r"\frac{d^2}{ds^2} k(s, s)", curvature),
    )
    first, last = diagonal.subs(s, 0), diagonal.subs(s, 1)
    steps.add_checked_step(
        "So it is largest at an end, and the two ends agree:",
        is_identically_zero(first - last),
        ("c_F^2", "k(0, 0)", "k(1, 1)", first),
    )
    return first


def _simplify_hyperbolic(expression: SympyExpression) -> SympyExpression:
    """Collect products of cosh and sinh by the addition formulas."""
    factor, rest = sympy.factor_terms(expression).as_independent(s, as_Add=False)
    return factor * sympy.trigsimp(rest)

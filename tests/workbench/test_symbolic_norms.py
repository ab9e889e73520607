from fractions import Fraction

import mpmath
import pytest
import sympy

import k29
from k29.arithmetic.enclosure import approximate, get_lower, get_upper, may_be_equal
from k29.errors import InputError
from k29.workbench.symbolic import boundary_problem, derive_kernel
from k29.workbench.symbolic.boundary_problem import s, t
from k29.workbench.symbolic.derivations import Derivation, FailedStep, is_identically_zero

POINTS = [("0", "1"), ("1/3", "1/3"), ("3/4", "1/5"), ("1", "1"), (("1/7", "1"), ("2/3", "1/9"))]
WEIGHTS = [(4, 1, 0), ("1/3", 5, 0), (0, 2, "1/2"), (2, "1/10", 3)]


@pytest.mark.parametrize(
    ("weights", "shipped"), [((1, 1), k29.Sobolev()), ((0, 1, 1), k29.FermiSobolev())]
)
def test_derive_kernel_reproduces_builtin_kernels(weights, shipped):
    kernel = derive_kernel(*weights).kernel
    for a, b in POINTS:
        assert may_be_equal(kernel(a, b), shipped(a, b))
        assert get_upper(kernel(a, b)) - get_lower(kernel(a, b)) < Fraction(1, 2**100)
    assert may_be_equal(kernel.c_squared(3), shipped.c_squared(3))
    assert kernel.one_norm_squared == 1


@pytest.mark.parametrize("weights", WEIGHTS)
def test_derived_kernel_reproduces_function_under_quadrature(weights):
    derived, at = derive_kernel(*weights), sympy.Rational(3, 10)
    a, b, m = derived.weights
    f = sympy.sin(3 * t) + t**2
    total = 0
    for k, ends in (
        (derived.formula.xreplace({s: t, t: at}), [0, 0.3]),
        (derived.formula.subs(s, at), [0.3, 1]),
    ):
        integrand = a * f * k + b * f.diff(t) * k.diff(t) + m * f.integrate((t, 0, 1)) * k
        total += mpmath.quad(sympy.lambdify(t, integrand, "mpmath"), ends)
    assert float(total) == pytest.approx(float(f.subs(t, at)), abs=1e-12)
    diagonal = [approximate(derived.kernel(Fraction(j, 8), Fraction(j, 8))) for j in range(9)]
    assert max(diagonal) == pytest.approx(float(derived.c_f**2), abs=1e-12)


def test_derive_kernel_accepts_symbolic_weights():
    a, b = sympy.symbols("a b", positive=True)
    derived = derive_kernel(a, b)
    assert is_identically_zero(
        derived.c_squared - sympy.coth(sympy.sqrt(a / b)) / sympy.sqrt(a * b)
    )
    assert "reproducing property" in str(derived.derivation)
    with pytest.raises(InputError, match="only rational weights"):
        _ = derived.kernel


@pytest.mark.parametrize("weights", WEIGHTS)
def test_derived_kernel_running_sum_matches_plain_sum(weights):
    kernel = derive_kernel(*weights).kernel
    fast, plain = kernel.running_sum(2, 80), kernel.create_plain_sum(2, 80)
    for j in range(12):
        z = Fraction(j * 3 % 5, 4), Fraction(j * j % 7, 6)
        assert all(map(may_be_equal, fast.at(z), plain.at(z), strict=True))
        for each in fast, plain:
            each.add(z, Fraction(j % 4 - 2, 3))


def test_derived_kernel_is_certified_in_both_games():
    labels, objects = [j * j % 3 for j in range(12)], [Fraction(j * 5 % 12, 11) for j in range(12)]
    kernel = derive_kernel(4, "1/2").kernel
    for play in k29.forecast, k29.decide:
        assert play(labels, objects, kernel=kernel).verdict is k29.Verdict.HOLDS
    assert kernel.one_norm_squared is None
    assert may_be_equal(
        kernel.value([k29.pi() / 4], [Fraction(1)], 80),
        kernel.value([Fraction(1)], [k29.pi() / 4], 80),
    )


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ((1, 0), "b must be positive"),
        ((0, 1), "a or mean must be positive"),
        ((-1, 1), "not known to be positive"),
        ((sympy.Symbol("a"), 1), "positive=True"),
        ((sympy.Symbol("t", positive=True), 1), "kernel's arguments"),
        (("one", 1), "not a number"),
        ((10**9, 1), "keep a/b within"),
    ],
)
def test_derive_kernel_invalid_weights_are_refused(weights, message):
    with pytest.raises(InputError, match=message):
        _ = derive_kernel(*weights).kernel


@pytest.mark.parametrize(
    ("spoil", "step"),
    [(lambda k: 2 * k, "reproducing"), (lambda k: k + t, "is a derivative")],
)
def test_derive_kernel_wrong_solution_fails_check(monkeypatch, spoil, step):
    pieces = boundary_problem._solve_constants
    monkeypatch.setattr(boundary_problem, "_solve_constants", lambda *all: map(spoil, pieces(*all)))
    with pytest.raises(FailedStep, match=step):
        boundary_problem.solve_boundary_problem.__wrapped__(sympy.S.One, sympy.S.One, sympy.S.Zero)


def test_derivation_refuses_unproved_step():
    steps = Derivation()
    steps.add_equation("True.", sympy.cosh(t) ** 2 - sympy.sinh(t) ** 2, 1)
    with pytest.raises(FailedStep, match="Nearly"):
        steps.add_equation("Nearly.", sympy.tanh(200), 1)
    with pytest.raises(FailedStep, match="Unknown"):
        steps.add_checked_step("Unknown.", t.is_positive)
    assert str(steps).startswith("**1.** True.\n\n$$")
    assert "Nearly" not in str(steps)

"""The margin of the Theorem, and the constants of Proposition 1."""

import sympy
from sympy import Expr, Rational, S

from k29.arithmetic.enclosure import PRECISION, get_upper
from k29.games.kernel_game import KernelGame, create_kernel_game
from k29.games.label_spaces.probability import ProbabilitySpace
from k29.games.losses import AbsoluteLoss, LogLoss, Loss, SquareLoss, compute_expected_loss
from k29.kernels.sobolev import Sobolev
from k29.workbench.symbolic.boundary_problem import s, solve_boundary_problem, t
from k29.workbench.symbolic.derivations import Derivation, is_identically_zero
from proofs.algebra.deriving import (
    bound_constant,
    check_with_sympy,
    evaluate_symbolically,
    is_square_root_between,
)
from proofs.algebra.kernels import SOBOLEV
from proofs.faults import Fault
from proofs.rows import RowRegistry

ROWS = RowRegistry("sympy")

p, gamma, eta = sympy.symbols("p gamma eta", real=True)
c, u, w, _A, _B = sympy.symbols("c u w A B", positive=True)
COTH = sympy.coth(1)
_INSIDE = {gamma: 1 / (1 + _A), p: 1 / (1 + _B)}
"""γ and p are strictly between 0 and 1."""


@ROWS.register(
    "Theorem",
    "the Sobolev kernel has the margin Vₙ ≤ 0.8241·n·c_F²/4",
    Fault(ProbabilitySpace.get_variance, "HALF * HALF"),
    Fault(KernelGame.compute_rate, "c_squared / 5"),
)
@check_with_sympy
def derive_margin(steps: Derivation) -> None:
    """The margin of the Sobolev kernel"""
    below, c_squared, _ = solve_boundary_problem(*SOBOLEV)
    game = create_kernel_game("sobolev", 0)
    ratio = 4 * p * (1 - p) * below.subs({s: p, t: p}) / c_squared
    variance = evaluate_symbolically(Sobolev().factor, p, p, PRECISION) * evaluate_symbolically(
        game.label_space.get_variance, p
    )
    rate = evaluate_symbolically(game.compute_rate, evaluate_symbolically(Sobolev().c_squared, 1))
    steps.add_checked_step(
        "In a round, v(p)·𝐊(z, z) adds at most this share of `compute_rate` to V, since each "
        "object coordinate multiplies the former by at most coth 1, and the latter by coth 1:",
        is_identically_zero(variance / rate - ratio),
        ("g", ratio),
    )
    even = (1 - u**2) * (sympy.cosh(1) + sympy.cosh(u)) / (2 * sympy.cosh(1))
    steps.add_checked_step(
        "With p = (1 ± u)/2 it is",
        all(is_identically_zero(ratio.subs(p, (1 + side * u) / 2) - even) for side in (1, -1)),
        ("g", even),
    )
    curvature = sympy.factor_terms(sympy.expand(2 * sympy.cosh(1) * even.diff(u, 2)))
    steps.add_checked_step(
        "This is flat at u = 0, and concave for u > 0:",
        even.diff(u).subs(u, 0) == 0 and curvature.is_negative,
        ("g''", curvature / (2 * sympy.cosh(1))),
    )
    lower, upper = bound_constant(largest := even.subs(u, 0))
    steps.add_checked_step(
        "So it is largest at p = 1/2, where",
        bool(Rational("0.8240") <= lower and upper <= Rational("0.8241")),
        rf"0.8240 \le {sympy.latex(largest)} \le 0.8241",
    )


def _derive_variance(steps: Derivation, loss: Loss) -> Expr:
    """p(1 − p)·(e(γ)² + c²), with the exposure derived from the implemented loss."""
    if_zero, if_one = (evaluate_symbolically(loss, y, gamma, where=_INSIDE) for y in (0, 1))
    exposure = sympy.expand(if_one - if_zero)
    expected = evaluate_symbolically(compute_expected_loss, if_zero, if_one, p)
    steps.add_checked_step(
        "The exposure is the difference of the two losses. It is the package's `exposure`, and "
        "λ(y, γ) is `compute_expected_loss` plus (y − p)·e(γ) for both labels.",
        _is_zero(evaluate_symbolically(loss.exposure, gamma) - exposure)
        and _is_zero(expected - p * exposure - if_zero)
        and _is_zero(expected + (1 - p) * exposure - if_one),
        (r"\lambda(0, \gamma)", if_zero),
        (r"\lambda(1, \gamma)", if_one),
        (r"e(\gamma)", exposure),
    )
    return p * (1 - p) * (exposure**2 + c**2)


def _is_zero(expression: Expr) -> bool:
    inside = expression.xreplace(_INSIDE)
    return is_identically_zero(
        inside.replace(sympy.log, lambda x: sympy.expand_log(sympy.log(x.factor())))
    )


@ROWS.register(
    "Proposition 1",
    "absolute loss has the constant √(1 + coth(1)^K)/2: 0.7604 for K = 1, and under 1 up to K = 4",
    Fault(AbsoluteLoss.ceiling, "(1 + c_squared) / 3"),
    Fault(AbsoluteLoss.__call__, "_ / 2"),
)
@check_with_sympy
def derive_absolute_loss_constant(steps: Derivation) -> None:
    """Absolute loss"""
    variance = _derive_variance(steps, AbsoluteLoss())
    segments = ({gamma: 0}, p, 0, S.Half), ({p: S.Half}, gamma, 0, 1), ({gamma: 1}, p, S.Half, 1)
    candidates = set()
    for fixed, free, lo, hi in segments:
        restricted = variance.subs(fixed)
        critical_points = [x for x in sympy.solve(restricted.diff(free), free) if lo <= x <= hi]
        candidates |= {sympy.expand(restricted.subs(free, x)) for x in (lo, hi, *critical_points)}
    largest = sympy.factor(sympy.Max(*candidates))
    steps.add_checked_step(
        "The constant's square is the largest p(1 − p)·(e(γ)² + c²) on the path, where c is the "
        "objects' c_F. Comparing the endpoints and critical points of its three segments "
        "gives `ceiling`:",
        is_identically_zero(evaluate_symbolically(AbsoluteLoss().ceiling, c**2) - largest),
        ("C^2", largest),
    )
    one, four, five = (largest.subs(c**2, COTH**objects) for objects in (1, 4, 5))
    steps.add_checked_step(
        "With c² = coth(1)^K, C is between 0.7604 and 0.7605 for K = 1. It is under the talk's 1 "
        "for K = 4, and above it for K = 5.",
        is_square_root_between("0.7604", one, "0.7605")
        and is_square_root_between("0", four, "1")
        and is_square_root_between("1", five, "2"),
    )


@ROWS.register(
    "Proposition 1",
    "square loss has the constant √(coth 1)/2 = 0.5729 for K = 1",
    Fault(SquareLoss.ceiling, "c_squared / 4"),
    Fault(SquareLoss.exposure, "1 - gamma"),
)
@check_with_sympy
def derive_square_loss_constant(steps: Derivation) -> None:
    """Square loss"""
    variance = _derive_variance(steps, SquareLoss()).subs(gamma, p)
    parabola = sympy.factor(variance.subs(p, (1 + sympy.sqrt(w)) / 2).expand())
    (vertex,) = sympy.solveset(parabola.diff(w), w)
    steps.add_checked_step(
        "On the path γ = p. With w = (1 − 2p)², p(1 − p)·(e(γ)² + c²) is a concave parabola:",
        is_identically_zero(parabola.subs(w, (1 - 2 * p) ** 2) - variance)
        and parabola.diff(w, 2).is_negative,
        parabola,
        (r"w_{\max}", vertex),
    )
    for case, values, at in ("c ≥ 1", (S.One, 1 + _A), 0), ("c < 1", (1 / (1 + _A),), vertex):
        largest = sympy.factor(parabola.subs(w, at))
        ceilings = [
            evaluate_symbolically(SquareLoss().ceiling, c**2, where={c: value}) for value in values
        ]
        steps.add_checked_step(
            f"For {case} its largest value for w ≥ 0, and `ceiling`, is",
            all(
                is_identically_zero((x - largest).subs(c, v))
                for x, v in zip(ceilings, values, strict=True)
            ),
            ("C^2", largest),
        )
    steps.add_checked_step(
        "With c² = coth 1, C is between 0.5729 and 0.5730.",
        is_square_root_between("0.5729", parabola.subs({w: 0, c**2: COTH}), "0.5730"),
    )


@ROWS.register(
    "Proposition 1",
    "log loss: λ(y, γ) = expected loss + r·e(γ), and the excess is above the least, at γ = p",
    Fault(LogLoss.exposure, "-_"),
    Fault(LogLoss.__call__, "2 * _"),
    Fault(LogLoss.excess, "_ / 2"),
)
@check_with_sympy
def derive_log_loss_decomposition(steps: Derivation) -> None:
    """Log loss"""
    loss = LogLoss()
    _derive_variance(steps, loss)
    expected = evaluate_symbolically(
        compute_expected_loss,
        *(evaluate_symbolically(loss, y, gamma, where=_INSIDE) for y in (0, 1)),
        p,
    )
    slope = sympy.factor(expected.diff(gamma))
    steps.add_checked_step(
        "For 0 < p < 1 the expected loss is least at γ = p, since its slope has the sign of γ − p:",
        sympy.factor(sympy.cancel(slope / (gamma - p)).xreplace(_INSIDE)).is_positive,
        (r"\frac{d}{d\gamma} \left[" + sympy.latex(expected) + r"\right]", slope),
    )
    excess = evaluate_symbolically(loss.excess, gamma, p, where=_INSIDE, unequal=True)
    steps.add_checked_step(
        "For γ ≠ p, `excess` is the distance from that least value:",
        _is_zero(excess - expected + expected.subs(gamma, p)),
        excess,
    )


@ROWS.register(
    "Proposition 1",
    "log loss has the constant 0.7469 for K = 1, and the implemented `ceiling` is above its square",
    Fault(LogLoss.ceiling, "_ * Fraction(999, 1000)"),
    Fault(LogLoss.ceiling, "_ * Fraction(1001, 1000)"),
)
@check_with_sympy
def derive_log_loss_constant(steps: Derivation) -> None:
    """The constant of log loss"""
    (forecast,) = sympy.solve(
        sympy.exp(evaluate_symbolically(LogLoss().exposure, p)) - sympy.exp(eta), p
    )
    variance = (eta**2 + c**2) / (2 + 2 * sympy.cosh(eta))
    steps.add_checked_step(
        "On the path γ = p. In terms of the exposure η = e(γ),",
        is_identically_zero(forecast * (1 - forecast) * (eta**2 + c**2) - variance),
        (p, forecast),
        (r"p(1 - p)(\eta^2 + c^2)", variance),
    )
    (lower, upper), degree = bound_constant(COTH), 15
    taylor = sum(w**k / sympy.factorial(2 * k) for k in range(degree))
    ceiling = Rational(get_upper(LogLoss().ceiling(Sobolev().c_squared(1))))
    margin = sympy.Poly(ceiling * (2 + 2 * taylor) - w - upper, w)
    steps.add_checked_step(
        f"With w = η², cosh η is at least the sum T(w) of the first {degree} terms of its series. "
        "For the rational C² that `ceiling` returns when c² = coth 1, Sturm's theorem shows that "
        "this polynomial has no root w ≥ 0, so C² is an upper bound:",
        bool(margin.eval(0) > 0) and margin.count_roots(0) == 0,
        "C^2 (2 + 2 T(w)) - w - c^2 > 0",
    )

    def bound_from_below(square: Expr) -> Expr:
        """Up to w = 9, each term that T omits is less than half the previous one."""
        cosh = taylor + 2 * w**degree / sympy.factorial(2 * degree)
        return ((w + lower) / (2 + 2 * cosh)).subs(w, square)

    attained = max(bound_from_below(Rational(k, 10)) for k in range(90))
    steps.add_checked_step(
        "No constant under 0.7468 is valid, as the values at w = 0, 0.1, …, 8.9 show, and C is at "
        "most 0.7470.",
        bool(Rational("0.7468") ** 2 <= attained and ceiling <= Rational("0.7470") ** 2),
    )

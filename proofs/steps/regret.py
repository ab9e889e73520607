"""Proposition 1 for absolute and square loss. Log loss is not algebraic, and is left to sympy."""

from functools import partial
from unittest import mock

from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.claims import proposition1
from k29.games.losses import AbsoluteLoss, SquareLoss, compute_expected_loss
from k29.kernels.exposure import ExposureKernel
from k29.workbench.symbolic import every_branch
from proofs.faults import Fault
from proofs.rows import RowRegistry
from proofs.steps.proving import (
    Step,
    Symbol,
    check_with_z3,
    compute_variance_term,
    create_symbolic_scale,
    implies,
    is_in_unit_interval,
)

ROWS = RowRegistry("z3")

type AlgebraicLoss = AbsoluteLoss | SquareLoss


def _compute_expected_loss(loss: AlgebraicLoss, gamma: Symbol, p: Symbol) -> Symbol:
    return compute_expected_loss(loss(0, gamma), loss(1, gamma), p)


def prove_loss_decomposition(
    loss: AlgebraicLoss, gamma: Symbol, rule: Symbol, p: Symbol, y: Symbol
) -> Step:
    evaluate_loss, excess = every_branch(loss.__call__), every_branch(loss.excess)(gamma, p)
    r, e = y - p, loss.exposure
    return is_in_unit_interval(gamma, rule, p), [
        evaluate_loss(y, gamma)
        == (abs(y - gamma) if loss.name == "absolute" else (y - gamma) ** 2),
        evaluate_loss(y, gamma) == _compute_expected_loss(loss, gamma, p) + r * e(gamma),
        evaluate_loss(y, gamma) - evaluate_loss(y, rule) <= excess + r * e(gamma) - r * e(rule),
    ]


def prove_excess_is_exact(loss: AlgebraicLoss, gamma: Symbol, rule: Symbol, p: Symbol) -> Step:
    minimum = _compute_expected_loss(loss, gamma, p) - every_branch(loss.excess)(gamma, p)
    at_zero, at_one, at_p = (
        _compute_expected_loss(loss, best, p) == minimum for best in (ZERO, ONE, p)
    )
    return is_in_unit_interval(gamma, rule, p), [
        minimum <= _compute_expected_loss(loss, rule, p),
        at_zero | at_one | at_p,
    ]


def prove_ceiling_bounds_variance(
    loss: AlgebraicLoss, gamma: Symbol, p: Symbol, d: Symbol, c2: Symbol
) -> Step:
    kernel = ExposureKernel(loss, mock.Mock(value=lambda a, b, precision: d))
    optimal = every_branch(loss.excess)(gamma, p) == 0
    variance = compute_variance_term(kernel.value((gamma,), (gamma,), 0), p)
    claims = [variance == p * (1 - p) * ((1 - 2 * gamma) ** 2 + d)]
    claims.append(variance <= every_branch(loss.ceiling)(c2))
    return [is_in_unit_interval(gamma, p), optimal, d >= 0, d <= c2], claims


def prove_path_is_optimal(loss: AlgebraicLoss, s: Symbol, t: Symbol, one: Symbol) -> Step:
    def evaluate_path(position: Symbol) -> list[Symbol]:
        return [
            part / one for part in every_branch(loss.path)(position, create_symbolic_scale(one))
        ]

    (gamma, p), (other_gamma, other_p), step = evaluate_path(s), evaluate_path(t), abs(s - t) / one
    return [one > 0, is_in_unit_interval(s / one, t / one)], [
        is_in_unit_interval(gamma, p),
        every_branch(loss.excess)(gamma, p) == 0,
        implies(s == 0, p == 0),
        implies(s == one, p == 1),
        abs(gamma - other_gamma) + abs(p - other_p) <= 2 * step,
    ]


for loss_type in AbsoluteLoss, SquareLoss:
    for step, statement, faults in (
        (
            prove_loss_decomposition,
            "λ(y, γ) = expected loss + r·e(γ), so regret ≤ excess + r·(e(γ) − e(D))",
            [
                Fault(loss_type.__call__, "_ * _"),
                Fault(loss_type.exposure, "-_"),
                Fault(compute_expected_loss, "if_one"),
            ],
        ),
        (
            prove_excess_is_exact,
            "the excess is how far γ's expected loss is above the least",
            [Fault(loss_type.excess, "_ / 2"), Fault(loss_type.excess, "_ * 2")],
        ),
        (
            prove_ceiling_bounds_variance,
            "p(1 − p)·𝐊(z, z) is at most the ceiling wherever γ is optimal for p",
            [Fault(loss_type.ceiling, "c_squared / 4"), Fault(ExposureKernel.value, "exposures")],
        ),
        (
            prove_path_is_optimal,
            "at any scale the path is continuous, runs from p = 0 to 1, and keeps γ optimal",
            [Fault(loss_type.path, "(_[0] * HALF, _[1])")],
        ),
    ):
        check = check_with_z3(partial(step, loss_type()))
        ROWS.register("Proposition 1", f"{loss_type.name} loss: {statement}", *faults)(check)


@ROWS.register(
    "Proposition 1",
    "the certificate (√Q + E)² ≤ C²·n + allowance gives the regret bound, for any ‖e∘D‖",
    Fault(proposition1.compute_regret_bound, "_ * norm / (norm + 1)"),
)
@check_with_z3
def prove_certificate_implies_bound(
    exposure_sum: Symbol,
    object_norm: Symbol,
    excess: Symbol,
    norm: Symbol,
    rate: Symbol,
    n: Symbol,
    extra: Symbol,
) -> Step:
    """Q = `exposure_sum`² + `object_norm`², which are Σ r·e(γ) and ‖Σ r·𝐊(x, ·)‖."""
    with mock.patch.object(proposition1, "sqrt", lambda square, precision: square**HALF):
        bound = proposition1.compute_regret_bound(norm, rate, n, extra, 0)
    certificate = ((exposure_sum**2 + object_norm**2) ** HALF + excess) ** 2 <= rate * n + extra
    return [
        certificate,
        object_norm >= 0,
        excess >= 0,
        norm >= 0,
    ], excess + exposure_sum + object_norm * norm <= bound

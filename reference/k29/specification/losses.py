"""The decision protocol's losses, and Proposition 1's kernel and constant.

Each loss has λ(y, γ) − λ(y, d) ≤ r(p, y)·(e(γ) − e(d)) + excess(γ, p) for all y and d.
"""

from typing import NamedTuple

from flint import arb, fmpq

from k29.specification.algorithm import KernelFunction
from k29.specification.arithmetic import (
    HALF,
    ONE,
    ZERO,
    Real,
    add_terms,
    apply_function,
    compute_quotient,
    find_maximum,
    maximum,
)


class Loss(NamedTuple):
    """absolute, square or log with r = y − p; median or pinball with r = `level` − [y ≤ p]."""

    name: str
    level: fmpq = HALF

    def evaluate(self, y: fmpq, gamma: fmpq) -> Real:
        """λ(y, γ). Log loss is `arb("inf")` if γ gives the label y the probability 0."""
        if self.name == "log":
            probability = gamma if y == 1 else 1 - gamma
            return -apply_function("log", probability) if probability > 0 else arb("inf")
        if self.name == "pinball":
            return (y - gamma) * (self.level - 1 if y <= gamma else self.level)
        return (y - gamma) ** 2 if self.name == "square" else abs(y - gamma)

    def compute_exposure(self, gamma: Real) -> Real:
        """e(γ). For binary labels it is λ(1, γ) − λ(0, γ)."""
        if self.name == "log":
            return apply_function("log", compute_quotient(1 - gamma, gamma))
        return -gamma if self.name == "pinball" else 1 - 2 * gamma

    def build_kernel(self, K: KernelFunction) -> KernelFunction:
        """𝐊((γ, x), (γ′, x′)) = e(γ)·e(γ′) + K(x, x′)."""
        e = self.compute_exposure
        return lambda a, b: e(a[0]) * e(b[0]) + K(a[1:], b[1:])

    def compute_excess(self, gamma: fmpq, p: fmpq) -> Real:
        """The expected loss of γ under p, minus the least. For a quantile p, a bound on that."""
        if self.name in ("median", "pinball"):
            return abs(gamma - p) * (2 if self.name == "median" else 1)
        optimal = p if self.name != "absolute" else ONE if p > HALF else ZERO
        return add_terms(
            probability * (self.evaluate(y, gamma) - self.evaluate(y, optimal))
            for y, probability in ((ZERO, 1 - p), (ONE, p))
            if probability > 0 and gamma != optimal
        )

    def bound_rate(self, c_squared: Real) -> tuple[Real, Real]:
        """Lower and upper bounds on C², the supremum of (r² − 2·b·r)·(e(γ)² + c_F²) on the path."""
        if self.name == "log":
            # It is the supremum over e ≥ 0 of (e² + c_F²)/(2 + 2·cosh e), which decreases beyond
            # e = 3. On a cell [e, e + step], the numerator and the denominator both increase.
            grid = [fmpq(k, 1024) for k in range(3 * 1024)]
            lower, upper = (
                find_maximum(((e + step) ** 2 + c_squared) / (2 + 2 * arb(e).cosh()) for e in grid)
                for step in (ZERO, grid[1])
            )
            return lower, upper
        if self.name == "square":  # With u = e(γ)², the maximum of (1 − u)(u + c_F²)/4 on [0, 1].
            u = maximum((1 - c_squared) / 2, ZERO)
            rate = (1 - u) * (u + c_squared) / 4
        elif self.name == "pinball":
            rate = self.level * (1 - self.level) * (1 + c_squared)
        else:  # The talk states Proposition 1 with C = 1 where that is larger.
            rate = maximum((1 + c_squared) / 4, ONE)
        return rate, rate


def get_path_point(loss: Loss | None, t: fmpq) -> tuple[fmpq, fmpq]:
    """The pair (γ, p) with γ optimal for p and (γ + p)/2 = t. Without a loss it is (t, t)."""
    if loss != Loss("absolute"):
        return t, t
    gamma = min(max(2 * t - HALF, ZERO), ONE)
    return gamma, 2 * t - gamma


def compute_certificate(Q: Real, E: Real) -> Real:
    """(√Qₙ + E)², where E is the decisions' total excess loss.

    By Cauchy–Schwarz, regret ≤ E + √Qₙ·√(1 + ‖e∘D‖²) against every decision rule D. So a
    certificate of at most B proves Proposition 1: regret ≤ (‖e∘D‖ + 1)·√B.
    """
    return Q if E == 0 else Q + E * (E + 2 * arb(Q).nonnegative_part().sqrt())

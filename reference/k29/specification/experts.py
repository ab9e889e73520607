"""Expert advice by defensive forecasting, by its definitions.

Expert k has the weight Wₖ = wₖ·exp(η·(L − Lₖ)), which the label y multiplies by
gₖ(y) = exp(η·(λ(y, p) − λ(y, γₖ))). Sceptic stakes S = Σ Wₖ·(gₖ(1) − gₖ(0)).
"""

from collections.abc import Sequence

from flint import arb, fmpq

from k29.specification.arithmetic import ONE, ZERO, Real, add_terms, apply_function

LEARNING_RATES = {"square": 2, "log": 1}


def compute_factor(loss: str, y: int, p: fmpq, gamma: fmpq) -> Real | None:
    """gₖ(y). It is 0 if the expert's loss is infinite, and None if only Forecaster's is."""
    if loss == "square":
        return apply_function("exp", 2 * ((y - p) ** 2 - (y - gamma) ** 2))
    expert, own = (gamma, p) if y == 1 else (1 - gamma, 1 - p)
    return ZERO if expert == 0 else None if own == 0 else expert / own


def compute_expert_stake(
    loss: str, W: Sequence[Real], p: fmpq, advice: Sequence[fmpq]
) -> Real | None:
    """S, or None if it is infinite."""
    terms = []
    for weight, gamma in zip(W, advice, strict=True):
        if weight == 0 or gamma == p:
            continue
        if_zero, if_one = (compute_factor(loss, y, p, gamma) for y in (0, 1))
        if if_zero is None or if_one is None:
            return None
        terms.append(weight * (if_one - if_zero))
    return add_terms(terms)


def update_weights(
    loss: str, W: Sequence[Real], p: fmpq, advice: Sequence[fmpq], y: int
) -> list[Real]:
    """The weights after a round whose stake was finite."""
    factors = (compute_factor(loss, y, p, gamma) for gamma in advice)
    return [arb(weight) * (ZERO if g is None else g) for weight, g in zip(W, factors, strict=True)]


def compute_regret_bound(loss: str, prior_weight: fmpq, slack: Real) -> Real:
    """L − Lₖ ≤ ln((1 + Σ gain)/wₖ)/η.

    Proof: p·gₖ(1) + (1 − p)·gₖ(0) ≤ 1, so a round adds at most its gain to Σ Wₖ.
    """
    return apply_function("log", (ONE + slack) / prior_weight) / LEARNING_RATES[loss]

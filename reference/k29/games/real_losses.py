"""Losses of decisions about real labels, and the choice of a loss for a target.

Proposition 1's argument needs one inequality: for every decision d and every label y,

    λ(y, γ) − λ(y, d)  ≤  r·(e(γ) − e(d)) + excess(γ, p).

Square loss has it with r = y − p and e = 1 − 2γ, since the two sides differ by (d − p)². Absolute
loss has it with r = y − p only for binary labels; real labels need the median.
"""

from fractions import Fraction

from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import HALF, ONE, quote_value
from k29.errors import InputError
from k29.games.losses import LOSSES, Loss, SquareLoss, as_loss
from k29.games.targets import Target
from k29.spaces.functions import Exposure


class PinballLoss(Loss):
    """λ(y, γ) = (y − γ)·(τ − [y ≤ γ]), with the exposure e(γ) = −γ.

    λ is convex in γ, with the subgradient −r at p, so λ(y, p) − λ(y, d) ≤ r·(d − p). Its slopes
    differ by 1, so λ(y, γ) − λ(y, p) ≤ r·(p − γ) + |γ − p|. The sum is the inequality above.
    """

    name, exposure_of_rule = "pinball", "D"

    def __init__(self, level: Fraction) -> None:
        self.level = level

    def __call__(self, y: Fraction | int, gamma: Fraction, precision: int = PRECISION) -> Fraction:
        return (y - gamma) * (self.level - (y <= gamma))

    @Exposure.NEGATED.mark_method
    def exposure(self, gamma: Real, precision: int = PRECISION) -> Real:
        return -gamma

    def estimate_exposure(self, gamma: int, scale: int) -> int:
        return -gamma

    @property
    def exposure_formula(self) -> str | None:
        return {PinballLoss: "-gamma", MedianLoss: "1 - 2*gamma"}.get(type(self))

    def path(self, t: int, scale: int) -> tuple[int, int]:
        return t, t

    def excess(self, gamma: Fraction, p: Fraction, precision: int = PRECISION) -> Fraction:
        return abs(gamma - p)

    def ceiling(self, c_squared: Real) -> Real:
        """v = τ(1 − τ), and e² ≤ 1."""
        return (1 + c_squared) * (self.level * (1 - self.level))

    def __repr__(self) -> str:
        return f"PinballLoss({self.level!r})"


class MedianLoss(PinballLoss):
    """λ(y, γ) = |y − γ|: twice the pinball loss of level 1/2.

    So e(γ) = 1 − 2γ up to a constant, and the bound is Proposition 1 as the talk prints it.
    """

    name, exposure_of_rule, least_constant = "absolute", "2D − 1", ONE

    def __init__(self) -> None:
        super().__init__(HALF)

    def __call__(self, y: Fraction | int, gamma: Fraction, precision: int = PRECISION) -> Fraction:
        return abs(y - gamma)

    @Exposure.LINEAR.mark_method
    def exposure(self, gamma: Real, precision: int = PRECISION) -> Real:
        return 1 - 2 * gamma

    def estimate_exposure(self, gamma: int, scale: int) -> int:
        return (1 << scale) - 2 * gamma

    def excess(self, gamma: Fraction, p: Fraction, precision: int = PRECISION) -> Fraction:
        return 2 * abs(gamma - p)

    def __repr__(self) -> str:
        return "MedianLoss()"


def get_default_loss(target: Target) -> str:
    return {"mean": "square", "quantile": "pinball"}.get(target.name, "absolute")


def select_loss(loss: Loss | str, target: Target) -> Loss:
    """The loss of that name for `target`. A pair that has no regret bound is an `InputError`."""
    name = loss.name if isinstance(loss, Loss) else loss
    if target.is_binary and name != "pinball" and not isinstance(loss, PinballLoss):
        return as_loss(loss)
    if target.randomized:
        raise InputError("a Predictor is deterministic; leave out randomized")
    losses: list[Loss] = [SquareLoss()] if target.name == "mean" else []
    if target.level is not None:
        losses += [PinballLoss(target.level), *[MedianLoss()] * (target.level == HALF)]
    for candidate in losses:
        # The representation of a built-in loss includes its parameters.
        is_same = type(loss) is type(candidate) and repr(loss) == repr(candidate)
        if is_same or (isinstance(loss, str) and loss == candidate.name):
            return candidate
    level = "" if target.level is None else f" at level {target.level}"
    raise InputError(
        f"the loss {quote_value(name)} has no regret bound for the target {target.name}{level}; "
        "real labels take square with the target mean, pinball with the target quantile, "
        "and absolute with the target quantile at level 1/2"
    )


def is_builtin_loss(loss: Loss) -> bool:
    """Whether the name of `loss` and the target identify it, as a trace requires."""
    return type(loss) in (*map(type, LOSSES.values()), PinballLoss, MedianLoss)

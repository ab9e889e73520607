"""Loss functions, each with the path along which its decisions are optimal."""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import lru_cache
from math import inf

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.elementary import exp, log
from k29.arithmetic.enclosure import PRECISION, Enclosure, Real, get_lower, get_upper
from k29.arithmetic.exact import HALF, ONE, ZERO, quote_value
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.ranges import enclose_supremum
from k29.arithmetic.series import estimate_log
from k29.errors import InputError
from k29.spaces.functions import Exposure

type Extended = Real | float
"""A real number, or `math.inf`. No other float is ever a loss."""


def add_loss(total: Extended, loss: Extended) -> Extended:
    return inf if isinstance(total, float) or isinstance(loss, float) else loss + total


def compute_expected_loss(if_zero: Real, if_one: Real, p: Real) -> Real:
    """With the exposure e and r = y − p, λ(y, γ) is this plus r·e(γ)."""
    return (1 - p) * if_zero + p * if_one


class Loss(ABC):
    """λ(y, γ), with all that Proposition 1 needs of it. The verifier trusts these methods."""

    name: str
    exposure_of_rule = "e∘D"
    """How the bound's norm is written."""
    least_constant: Fraction = ZERO
    """Proposition 1 is stated with this constant wherever the proof gives a smaller one."""
    finite_at_ends = True
    """Whether γ = 0 and γ = 1 have finite losses. If not, Predictor stays strictly between."""

    @abstractmethod
    def __call__(self, y: int, gamma: Fraction, precision: int = PRECISION) -> Extended: ...

    @abstractmethod
    def exposure(self, gamma: Real, precision: int = PRECISION) -> Real:
        """e(γ) = λ(1, γ) − λ(0, γ)."""

    @abstractmethod
    def path(self, t: int, scale: int) -> tuple[int, int]:
        """(γ, p) in fixed point: a continuous path, from p = 0 to p = 1 as t goes from 0 to 1."""

    @abstractmethod
    def excess(self, gamma: Fraction, p: Fraction, precision: int = PRECISION) -> Real:
        """How far γ's expected loss under p is above the least. Exactly 0 means γ is optimal."""

    @abstractmethod
    def ceiling(self, c_squared: Real) -> Real:
        """A bound on p(1 − p)·(e(γ)² + c²) wherever γ is optimal for p: the constant, squared."""

    def get_forecast_range(self, gamma: Fraction) -> tuple[Fraction, Fraction]:
        """The least and greatest p for which γ may be optimal, used when Predictor gives no p."""
        return gamma, gamma

    @property
    def exposure_formula(self) -> str | None:
        """`exposure` as a formula in gamma, for compiled sums. Only built-in losses have one."""
        return _EXPOSURE_FORMULAS.get(type(self))

    def estimate_exposure(self, gamma: int, scale: int) -> int:
        """The exposure in fixed point, uncertified, to guide the root finder."""
        return to_fixed(get_lower(self.exposure(Fraction(gamma, 1 << scale), scale)), scale)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class _LinearExposure(Loss):
    exposure_of_rule = "2D − 1"

    @Exposure.LINEAR.mark_method
    def exposure(self, gamma: Real, precision: int = PRECISION) -> Real:
        return 1 - 2 * gamma

    def estimate_exposure(self, gamma: int, scale: int) -> int:
        return (1 << scale) - 2 * gamma


class AbsoluteLoss(_LinearExposure):
    """λ(y, γ) = |y − γ|: the loss of the talk's Proposition 1.

    Examples
    --------
    >>> AbsoluteLoss()(1, Fraction(1, 4))
    Fraction(3, 4)
    """

    name, least_constant = "absolute", ONE

    def __call__(self, y: int, gamma: Fraction, precision: int = PRECISION) -> Fraction:
        return 1 - gamma if y else gamma

    def path(self, t: int, scale: int) -> tuple[int, int]:
        """γ = 0 as p rises to 1/2; γ sweeps from 0 to 1 at p = 1/2; γ = 1 as p rises to 1."""
        one, half, distance = 1 << scale, 1 << scale - 1, 2 * t
        gamma = min(max(distance - half, 0), one)
        return gamma, distance - gamma

    def excess(self, gamma: Fraction, p: Fraction, precision: int = PRECISION) -> Fraction:
        lo, hi = self.get_forecast_range(gamma)
        if lo <= p <= hi:
            return ZERO
        return gamma * (1 - 2 * p) if p < HALF else (1 - gamma) * (2 * p - 1)

    def ceiling(self, c_squared: Real) -> Real:
        return (1 + c_squared) / 4

    def get_forecast_range(self, gamma: Fraction) -> tuple[Fraction, Fraction]:
        return HALF if gamma else ZERO, ONE if gamma == 1 else HALF


class SquareLoss(_LinearExposure):
    """λ(y, γ) = (y − γ)².

    Examples
    --------
    >>> SquareLoss()(1, Fraction(1, 4))
    Fraction(9, 16)
    """

    name = "square"

    def __call__(self, y: int, gamma: Fraction, precision: int = PRECISION) -> Fraction:
        return (y - gamma) ** 2

    def path(self, t: int, scale: int) -> tuple[int, int]:
        return t, t

    def excess(self, gamma: Fraction, p: Fraction, precision: int = PRECISION) -> Fraction:
        return (gamma - p) ** 2

    def ceiling(self, c_squared: Real) -> Real:
        """With u = (1 − 2p)² it is (1 − u)(u + c²)/4, largest at u = max(0, (1 − c²)/2)."""
        u = maximum(ZERO, (1 - c_squared) / 2)
        return (1 - u) * (u + c_squared) / 4


class LogLoss(Loss):
    """λ(1, γ) = −ln γ and λ(0, γ) = −ln(1 − γ): the talk's fundamental loss. It may be infinite.

    Examples
    --------
    >>> LogLoss()(1, Fraction(0))
    inf
    """

    name, exposure_of_rule, finite_at_ends = "log", "ln(D/(1 − D))", False

    def __call__(self, y: int, gamma: Fraction, precision: int = PRECISION) -> Extended:
        chance = gamma if y else 1 - gamma
        return -log(chance, precision) if chance else inf

    @Exposure.LOGIT.mark_method
    def exposure(self, gamma: Real, precision: int = PRECISION) -> Real:
        return log((1 - gamma) / gamma, precision)

    def estimate_exposure(self, gamma: int, scale: int) -> int:
        return estimate_log((1 << scale) - gamma, gamma, scale)

    def path(self, t: int, scale: int) -> tuple[int, int]:
        return t, t

    def excess(self, gamma: Fraction, p: Fraction, precision: int = PRECISION) -> Real:
        """The Kullback–Leibler divergence, for γ strictly between 0 and 1."""
        if gamma == p:
            return ZERO
        chances = (p, gamma), (1 - p, 1 - gamma)
        return sum((log(a / b, precision) * a for a, b in chances if a), ZERO)

    def ceiling(self, c_squared: Real) -> Real:
        """It increases with c², so the two ends of c²'s enclosure give its own two ends."""
        lo, hi = get_lower(c_squared), get_upper(c_squared)
        at_most = _enclose_log_ceiling(hi)
        # Its slope in c² is at most 1/4, which spares a second search for a narrow enclosure.
        is_narrow = (hi - lo) * (1 << 32) <= hi
        at_least = at_most - (hi - lo) / 4 if is_narrow else _enclose_log_ceiling(lo)
        return Enclosure.between(get_lower(at_least), get_upper(at_most))


@lru_cache(maxsize=16)
def _enclose_log_ceiling(c_squared: Fraction) -> Real:
    """In terms of e it is (e² + c²)/(2 + 2·cosh e), which is even, and falls beyond e = 3.

    There its logarithm has the slope 2e/(e² + c²) − tanh(e/2), under 2/3 − tanh(3/2) < 0.
    """

    def compute_variance(point: tuple[Real, ...], precision: int) -> Real:
        growth = exp(point[0], precision)
        return (point[0] ** 2 + c_squared) / (2 + growth + 1 / growth)

    return enclose_supremum(compute_variance, ((ZERO, Fraction(3)),))


_EXPOSURE_FORMULAS: dict[type[Loss], str] = {
    AbsoluteLoss: "1 - 2*gamma",
    SquareLoss: "1 - 2*gamma",
    LogLoss: "log((1 - gamma)/gamma)",
}
LOSSES = {loss.name: loss for loss in (AbsoluteLoss(), SquareLoss(), LogLoss())}


def as_loss(loss: Loss | str) -> Loss:
    if isinstance(loss, Loss):
        return loss
    if not isinstance(loss, str) or loss not in LOSSES:
        raise InputError(f"{quote_value(loss)} is not a loss; the losses are {', '.join(LOSSES)}")
    return LOSSES[loss]

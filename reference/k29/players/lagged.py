"""The lagged Forecaster, who enforces the law of large numbers without learning."""

from fractions import Fraction

from k29.arithmetic.exact import HALF, ZERO, Point
from k29.games.rounds import Move
from k29.players.turns import TurnOrderValidator


def compute_lagged_forecast(bias: Fraction) -> Fraction:
    """Return the forecast after which Σ (y − p) is y − 1/2, given its current value `bias`."""
    return bias + HALF


def compute_next_bias(bias: Fraction, y: int) -> Fraction:
    """Return Σ (y − p) after one more round, with the label `y`."""
    return bias + y - compute_lagged_forecast(bias)


class LaggedForecaster:
    """p₁ = 1/2 and pₙ = yₙ₋₁, so that |Σ_{i≤n} (yᵢ − pᵢ)| = 1/2 whatever Reality does.

    Both cases are one formula, pₙ = 1/2 + Σ_{i<n} (yᵢ − pᵢ), because that sum is yₙ₋₁ − 1/2.

    Examples
    --------
    >>> import k29
    >>> forecaster = k29.LaggedForecaster()
    >>> forecaster.forecast()
    Fraction(1, 2)
    >>> move = forecaster.observe(1)
    >>> forecaster.forecast()
    Fraction(1, 1)
    """

    def __init__(self) -> None:
        self._bias = ZERO
        self._turn_order: TurnOrderValidator[Point] = TurnOrderValidator()

    def forecast(self, x: object = ()) -> Fraction:
        """Return the forecast. The object `x` is validated and otherwise ignored."""
        self._turn_order.pending = self._turn_order.accept_object(x)
        return compute_lagged_forecast(self._bias)

    def observe(self, y: object) -> Move:
        """Record the label `y`, and return the completed round."""
        x, label = self._turn_order.accept_label(y)
        p, self._bias = compute_lagged_forecast(self._bias), compute_next_bias(self._bias, label)
        return Move(x, p, label)

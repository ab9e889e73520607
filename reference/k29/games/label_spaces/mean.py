"""Means: y is in [0, 1], and p forecasts its expectation."""

from collections.abc import Sequence
from fractions import Fraction

from k29.arithmetic.decimals import quote_number
from k29.arithmetic.exact import HALF, ONE, ZERO, exact, is_in_unit_interval
from k29.errors import InputError
from k29.games.label_spaces.real_labels import RealLabelSpace
from k29.games.label_spaces.scores import Scores, compute_running_mean_error, compute_squared_error


class MeanSpace(RealLabelSpace):
    """r = y − p, and r² = p(1 − p) + 2·(1/2 − p)·r − y(1 − y)."""

    name, option_names = "mean", ("label_range",)
    error_name = "mean bias (for labels in [0, 1])"
    variance_bound, residual_bound = Fraction(1, 4), ONE
    offset_intercept, offset_slope = HALF, -ONE

    def validate_label(self, value: object) -> Fraction:
        if not is_in_unit_interval(y := exact(value)):
            raise InputError(f"the label {quote_number(y)} is outside [0, 1]")
        return y

    def get_residual(self, move: Fraction, y: Fraction) -> tuple[Fraction]:
        return (y - move,)

    def get_variance(self, move: Fraction) -> Fraction:
        return move * (1 - move)

    def get_offset(self, move: Fraction) -> tuple[Fraction]:
        return (HALF - move,)

    def get_extreme_labels(self, move: Fraction) -> tuple[Fraction, Fraction]:
        """The payoff is affine in y."""
        return ZERO, ONE

    def compute_scores(self, forecasts: Sequence[Fraction], labels: Sequence[Fraction]) -> Scores:
        values, scale = list(map(float, labels)), self.label_unit * self.label_unit
        error = compute_squared_error(forecasts, values) * scale
        baseline = compute_running_mean_error(values, 0.5) * scale
        return Scores(
            {"squared_error": error, "running_mean_squared_error": baseline},
            f"Mean squared error {error:.5g} (running mean {baseline:.5g})",
        )

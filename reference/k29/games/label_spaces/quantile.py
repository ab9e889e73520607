"""Quantiles: y is in (0, 1], and p forecasts its quantile of level τ."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from heapq import heappush, heappush_max, heappushpop, heappushpop_max
from math import ceil, fsum
from typing import Any

from k29.arithmetic.decimals import format_exact, quote_number
from k29.arithmetic.exact import HALF, ONE, ZERO, exact, is_in_unit_interval
from k29.errors import InputError
from k29.games.label_spaces.real_labels import RealLabelSpace
from k29.games.label_spaces.scores import Scores


class QuantileSpace(RealLabelSpace):
    """r = τ − [y ≤ p], and r² = τ(1 − τ) + 2·(τ − 1/2)·r exactly.

    The label 0 is excluded. Every forecast would cover it, so that p = 0 would not be safe against
    S(0) < 0, and Q would grow like n².
    """

    name, option_names = "quantile", ("level", "label_range")
    residual_formula = "τ − [y ≤ p]"
    error_name = "error of coverage"
    lowest_label = Fraction(1, 1000)
    offset_slope = ZERO
    has_continuous_residual = False

    def __init__(self, level: object = None, label_range: Iterable[object] | None = None) -> None:
        super().__init__(label_range)
        self.level = validate_level(level)
        self.offset_intercept = self.level - HALF
        self.variance_bound = self.level * (1 - self.level)
        self.residual_bound = max(self.level, 1 - self.level) ** 2
        self._residual_if_covered = self.level - 1

    def get_settings(self) -> dict[str, Any]:
        return {"level": format_exact(self.level), **super().get_settings()}

    def validate_label(self, value: object) -> Fraction:
        if not (y := exact(value)) or not is_in_unit_interval(y):
            raise InputError(f"the label {quote_number(y)} is outside (0, 1]")
        return y

    def get_residual(self, move: Fraction, y: Fraction) -> tuple[Fraction]:
        return (self._residual_if_covered if y <= move else self.level,)

    def get_variance(self, move: Fraction) -> Fraction:
        return self.variance_bound

    def get_offset(self, move: Fraction) -> tuple[Fraction]:
        return (self.offset_intercept,)

    def get_extreme_labels(self, move: Fraction) -> tuple[Fraction, ...]:
        """The greatest label that p covers, unless p = 0, and the greatest label of all."""
        return (move, ONE) if move else (ONE,)

    def compute_scores(self, forecasts: Sequence[Fraction], labels: Sequence[Fraction]) -> Scores:
        level, values = float(self.level), list(map(float, labels))

        def compute_loss(quantiles: Iterable[float]) -> float:
            errors = (y - p for p, y in zip(quantiles, values, strict=True))
            total = fsum(error * (level - (error < 0)) for error in errors)
            return total / len(values) * self.label_unit

        loss = compute_loss(map(float, forecasts))
        baseline = compute_loss(_iterate_running_quantiles(values, level))
        coverage = sum(y <= p for p, y in zip(forecasts, labels, strict=True)) / len(labels)
        return Scores(
            {"pinball_loss": loss, "running_quantile_pinball_loss": baseline, "coverage": coverage},
            f"Pinball loss {loss:.5g} (running quantile {baseline:.5g}), coverage {coverage:.4f}",
        )


def _iterate_running_quantiles(labels: Iterable[float], level: float) -> Iterator[float]:
    """For each label, the empirical quantile of the earlier ones. It starts at 1/2."""
    lower: list[float] = []  # A max-heap of the ⌈level·n⌉ least labels.
    upper: list[float] = []
    for n, y in enumerate(labels, 1):
        yield lower[0] if lower else 0.5
        if len(lower) < ceil(level * n):
            heappush_max(lower, heappushpop(upper, y))
        else:
            heappush(upper, heappushpop_max(lower, y))


def validate_level(level: object) -> Fraction:
    if level is None:
        raise InputError("the target quantile needs a level between 0 and 1 (--level 0.9)")
    try:
        number = exact(level)
    except InputError as error:
        raise InputError(f"level: {error}") from None
    if not 0 < number < 1:
        raise InputError(f"level must be strictly between 0 and 1; got {quote_number(number)}")
    return number

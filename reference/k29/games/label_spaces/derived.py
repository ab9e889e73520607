"""Label spaces whose move is a scalar forecast p together with something else."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Protocol

from k29.games.label_spaces.base import LabelSpace


class HasForecast(Protocol):
    @property
    def p(self) -> Fraction: ...


class DerivedSpace[F: HasForecast, Y](LabelSpace[F, Y]):
    """The labels, r, v and b are those of `forecasts` at the move's p."""

    def __init__(self, forecasts: LabelSpace[Fraction, Y]) -> None:
        self.forecasts = forecasts
        self.variance_bound = forecasts.variance_bound
        self.residual_bound = forecasts.residual_bound

    def parse_label(self, value: object) -> Y:
        return self.forecasts.parse_label(value)

    def encode_label(self, y: Y) -> object:
        return self.forecasts.encode_label(y)

    def get_residual(self, move: F, y: Y) -> Sequence[Fraction]:
        return self.forecasts.get_residual(move.p, y)

    def get_variance(self, move: F) -> Fraction:
        return self.forecasts.get_variance(move.p)

    def get_offset(self, move: F) -> Sequence[Fraction]:
        return self.forecasts.get_offset(move.p)

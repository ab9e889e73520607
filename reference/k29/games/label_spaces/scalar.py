"""What label spaces with a forecast in [0, 1] and a scalar residual share."""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.enclosure import Real, get_sign
from k29.arithmetic.exact import ZERO, Point
from k29.games.label_spaces.base import Vector
from k29.games.label_spaces.target_space import TargetSpace
from k29.games.moves import as_probability
from k29.games.round_formats import Line, parse_probability


class ScalarSpace[Y](TargetSpace[Fraction, Y]):
    """b is affine and |r| ≤ 1, with r ≥ 0 at p = 0 and r ≤ 0 at p = 1.

    So a root of S is safe, as are p = 0 with S(0) ≤ 0 and p = 1 with S(1) ≥ 0.
    """

    keys = ("p",)
    offset_intercept: Fraction
    offset_slope: Fraction
    """b(p) = offset_intercept + offset_slope·p. The slope is an integer."""
    has_continuous_residual = True
    """Whether r is continuous in p, which a randomized forecast needs at a jump of the kernel."""

    def validate_forecast(self, value: object) -> Fraction:
        return as_probability(value)

    def parse_move(self, line: Line) -> Fraction:
        return parse_probability(line["p"])

    def encode_move(self, move: Fraction) -> dict[str, Any]:
        return {"p": format_exact(move)}

    def get_coordinates(self, move: Fraction) -> Point:
        return (move,)

    @abstractmethod
    def get_extreme_labels(self, move: Fraction) -> Sequence[Y]:
        """The first has the least residual, and the last has the greatest."""

    def compute_gain(self, move: Fraction, stakes: Sequence[Vector]) -> Real:
        """Where the sign of S is proved, it selects the one label that can pay."""
        ((stake,),) = stakes
        if not (sign := get_sign(stake)):
            return super().compute_gain(move, stakes)
        (residual,) = self.get_residual(move, self.get_extreme_labels(move)[-1 if sign > 0 else 0])
        return stake * (residual if get_sign(residual) == sign else ZERO)

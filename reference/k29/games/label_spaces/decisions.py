"""Decisions over a label space: the kernel sees γ, and the residual is that of the forecast."""

from collections.abc import Iterable, Sequence
from typing import Any

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import Point
from k29.games.label_spaces.base import Vector
from k29.games.label_spaces.derived import DerivedSpace
from k29.games.round_formats import Line, parse_probability
from k29.games.rounds import Decision


class DecisionSpace[Y](DerivedSpace[Decision, Y]):
    keys = "p", "gamma"
    coordinate_names = ()
    """The user's kernel is on the objects alone: γ enters through the loss's exposure."""

    def parse_move(self, line: Line) -> Decision:
        return Decision(parse_probability(line["gamma"]), self.forecasts.parse_move(line))

    def encode_move(self, move: Decision) -> dict[str, Any]:
        return {**self.forecasts.encode_move(move.p), "gamma": format_exact(move.gamma)}

    def get_coordinates(self, move: Decision) -> Point:
        return (move.gamma,)

    def get_extreme_labels(self, move: Decision) -> Iterable[Y]:
        return self.forecasts.get_extreme_labels(move.p)

    def compute_gain(self, move: Decision, stakes: Sequence[Vector]) -> Real:
        return self.forecasts.compute_gain(move.p, stakes)

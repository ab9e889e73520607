"""Randomized forecasts over a scalar label space: the move is a distribution, and a draw from it.

The gain is Sceptic's largest expected payoff. What enters the history is one of:

- expected: every point of the distribution, weighted by its probability. By Jensen's inequality
  the bound on Qₙ then holds in every round.
- sampled: the draw alone. The bound then holds only in expectation, and is not a claim.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.exact import ONE, ZERO, Point, quote_value
from k29.errors import InputError
from k29.games.label_spaces.base import Atom
from k29.games.label_spaces.derived import DerivedSpace
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.moves import as_probability
from k29.games.round_formats import Line, parse_probability

type Distribution = tuple[tuple[Fraction, Fraction], ...]
"""Pairs of a forecast and its probability."""

HISTORIES = ("expected", "sampled")
MAX_SUPPORT_SIZE = 1000


class RandomizedForecast(NamedTuple):
    """The draw p, and the distribution that it was drawn from."""

    p: Fraction
    distribution: Distribution


class RandomizedSpace[Y](DerivedSpace[RandomizedForecast, Y]):
    keys = "p", "distribution"

    def __init__(self, forecasts: ScalarSpace[Y], *, is_sampled: bool) -> None:
        super().__init__(forecasts)
        self.is_sampled, self.has_certain_bound = is_sampled, not is_sampled

    def parse_move(self, line: Line) -> RandomizedForecast:
        pairs = line["distribution"]
        if not isinstance(pairs, list) or not all(
            isinstance(pair, list) and len(pair) == 2 for pair in pairs
        ):
            raise InputError(
                f"distribution must be a list of pairs [p, probability], not {quote_value(pairs)}"
            )
        distribution = [(parse_probability(p), parse_probability(weight)) for p, weight in pairs]
        return create_randomized_forecast(self.forecasts.parse_move(line), distribution)

    def encode_move(self, move: RandomizedForecast) -> dict[str, Any]:
        distribution = [list(map(format_exact, pair)) for pair in move.distribution]
        return {**self.forecasts.encode_move(move.p), "distribution": distribution}

    def get_atoms(self, move: RandomizedForecast) -> list[Atom[RandomizedForecast]]:
        """An atom's move is the same distribution with another draw."""
        atoms = []
        for p, probability in move.distribution:
            weight = (ONE if p == move.p else ZERO) if self.is_sampled else probability
            atoms.append(Atom(RandomizedForecast(p, move.distribution), probability, weight))
        return atoms

    def get_coordinates(self, move: RandomizedForecast) -> Point:
        return self.forecasts.get_coordinates(move.p)

    def get_extreme_labels(self, move: RandomizedForecast) -> Iterable[Y]:
        """Those of every point. For quantiles that is a label in each gap between the points."""
        get_labels = self.forecasts.get_extreme_labels
        return dict.fromkeys(y for p, _ in move.distribution for y in get_labels(p))


def create_randomized_forecast(
    draw: object, pairs: Iterable[tuple[object, object]]
) -> RandomizedForecast:
    """Validate a draw and its distribution. Equal points are merged, and null ones are dropped."""
    probabilities: dict[Fraction, Fraction] = {}
    for value, weight in pairs:
        p, probability = as_probability(value), as_probability(weight)
        if probability:
            probabilities[p] = probabilities.get(p, ZERO) + probability
    if len(probabilities) > MAX_SUPPORT_SIZE:
        raise InputError(
            f"a distribution may have at most {MAX_SUPPORT_SIZE} points; got {len(probabilities)}"
        )
    if (excess := sum(probabilities.values(), ZERO) - 1) != 0:
        raise InputError(
            "the probabilities of a distribution must sum to exactly 1, "
            f"and their sum differs from 1 by {quote_value(excess)}"
        )
    if (p := as_probability(draw)) not in probabilities:
        raise InputError(f"the draw p = {quote_value(p)} has probability 0 in its distribution")
    return RandomizedForecast(p, tuple(probabilities.items()))

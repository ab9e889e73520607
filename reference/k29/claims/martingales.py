"""The measure-theoretic corollary, exactly, on a finite tree.

If Reality draws her labels from a measure P, and Forecaster announces P's conditional
probabilities, then 𝒦ₙ is a non-negative martingale. Ville's inequality P(max 𝒦ₙ ≥ C) ≤ 1/C follows,
so 𝒦ₙ → ∞ has probability 0, and the strong law holds almost surely.

The verifier's round n is round n of every path at once.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import PRECISION
from k29.arithmetic.exact import ONE, ZERO
from k29.claims.checks import Check, Comparison, compare_values
from k29.claims.solvency import SolvencyCheck
from k29.games.state import GameState

type Labels = tuple[int, ...]


class TreePath(NamedTuple):
    labels: Labels
    probability: Fraction
    capitals: Sequence[Fraction]
    """𝒦₀, 𝒦₁, …."""
    alternative_capitals: Sequence[Fraction]
    """What each of them would have been, had that round's label been the other one."""


@dataclass(frozen=True)
class NodeWitness:
    labels: Labels

    def __str__(self) -> str:
        return f"after the labels {self.to_json()}" if self.labels else "at the start"

    def to_json(self) -> str:
        return "".join(map(str, self.labels))


@dataclass(frozen=True)
class LevelWitness:
    capital: Fraction

    def __str__(self) -> str:
        return f"C = {brief(self.capital)}"

    def to_json(self) -> str:
        return str(self.capital)


class TreeState(GameState[None, None]):
    """Every path of positive probability. `round_count` is the depth that is being checked."""

    def __init__(self, paths: Sequence[TreePath]) -> None:
        super().__init__(PRECISION)
        self.paths = paths


class TreeSolvencyCheck(Check[TreeState]):
    """No label would lose more than the capital, not even one of probability 0."""

    name, quantity = SolvencyCheck.name, "loss"

    def evaluate(self, precision: int) -> Comparison:
        n = self.state.round_count
        labels, _, capitals, alternatives = min(
            self.state.paths, key=lambda path: min(path.capitals[n], path.alternative_capitals[n])
        )
        minimum, y = min((capitals[n], labels[n - 1]), (alternatives[n], 1 - labels[n - 1]))
        witness = partial(NodeWitness, (*labels[: n - 1], y))
        return compare_values(capitals[n - 1] - minimum, capitals[n - 1], witness)

    def describe_claim(self) -> str:
        return "On every path, no label would lose Sceptic more than his capital."


class MartingaleCheck(Check[TreeState]):
    """E(𝒦ₙ | y₁, …, yₙ₋₁) = 𝒦ₙ₋₁.

    Each path is compared, since capital that depends on later labels can be right on average.
    """

    name, quantity = "martingale", "|expected gain|"

    def evaluate(self, precision: int) -> Comparison:
        n, paths = self.state.round_count, self.state.paths
        sums: dict[Labels, Fraction] = defaultdict(Fraction)
        masses: dict[Labels, Fraction] = defaultdict(Fraction)
        for labels, probability, capitals, _ in paths:
            sums[labels[: n - 1]] += probability * capitals[n]
            masses[labels[: n - 1]] += probability
        nodes = {(path.labels[: n - 1], path.capitals[n - 1]) for path in paths}
        drift, node = max(
            (abs(sums[node] / masses[node] - capital), node) for node, capital in nodes
        )
        return compare_values(drift, ZERO, partial(NodeWitness, node))

    def describe_claim(self) -> str:
        return "At every node, Sceptic's expected gain is 0."


class VilleCheck(Check[TreeState]):
    """C·P(max 𝒦 ≥ C) ≤ 1 for all C at once: between two peaks it increases with C.

    P(max 𝒦ₙ ≥ C) increases with n, so the last round implies the others. C ≤ 1 needs no check.
    """

    name, quantity = "ville", "C·P(max 𝒦 ≥ C)"

    def evaluate(self, precision: int) -> Comparison | None:
        paths = self.state.paths
        if self.state.round_count < len(paths[0].labels):
            return None
        peaks = sorted(((max(path.capitals), path.probability) for path in paths), reverse=True)
        mass, products = ZERO, []
        for peak, probability in peaks:
            mass += probability
            if peak > 1:
                products.append((peak * mass, peak))
        if not products:
            return compare_values(ZERO, ONE)
        largest, level = max(products)
        return compare_values(largest, ONE, partial(LevelWitness, level))

    def describe_claim(self) -> str:
        return "For every C, the capital reaches C with probability at most 1/C."

"""A gamble on every path of a finite tree, with the exact distribution of capital."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from k29.arithmetic.exact import ONE, ZERO, Number, Point, exact, validate_integer
from k29.claims.checks import Check
from k29.claims.martingales import (
    Labels,
    MartingaleCheck,
    TreePath,
    TreeSolvencyCheck,
    TreeState,
    VilleCheck,
)
from k29.claims.solvency import get_exact_stake
from k29.games.gambling import gambling_protocol
from k29.games.moves import as_probability, validate_move
from k29.games.roles import Sceptic
from k29.games.rounds import Round
from k29.players.realities import Recorded
from k29.verification.config import GameConfig
from k29.verification.verifier import Verifier

MAX_DEPTH = 16

type Measure = Number | Callable[[Labels], Number]
"""P(y = 1): a number, or a function of the labels so far."""
type Conditional = Callable[[Labels], Fraction]


@dataclass(frozen=True, kw_only=True)
class TreeConfig(GameConfig[TreeState]):
    name = "tree"
    paths: Sequence[TreePath]

    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        return {}

    def create_state(self) -> TreeState:
        return TreeState(self.paths)

    def create_checks(self, state: TreeState) -> list[Check[TreeState]]:
        return [TreeSolvencyCheck(state), MartingaleCheck(state), VilleCheck(state)]


class Tree(Verifier[TreeState]):
    """Every game of `depth` rounds that has positive probability, each against a new Sceptic.

    `gamble_on_tree` creates it. Forecaster announces `truth`, unless `forecasts` is given.
    """

    def __init__(
        self,
        create_sceptic: Callable[[], Sceptic],
        truth: Measure,
        depth: int,
        forecasts: Measure | None = None,
    ) -> None:
        self.depth = validate_integer(depth, "depth", 0, MAX_DEPTH)
        measure = _as_conditional(truth, "Reality")
        announced = measure if forecasts is None else _as_conditional(forecasts, "Forecaster")
        self.paths = [
            _play_path(labels, probability, announced, create_sceptic())
            for labels, probability in _iterate_leaves(measure, self.depth)
        ]
        super().__init__(TreeConfig(paths=self.paths))
        for _ in range(self.depth):
            self.process_round(Round((), None, None))

    def expected_capital(self) -> Fraction:
        """Compute E 𝒦 after the last round.

        Returns
        -------
        Fraction

        Examples
        --------
        >>> import k29
        >>> k29.gamble_on_tree("1/3", 3).expected_capital()
        Fraction(1, 1)
        """
        return sum((path.probability * path.capitals[-1] for path in self.paths), ZERO)

    def chance_of_reaching(self, capital: Number) -> Fraction:
        """Compute P(max 𝒦ₙ ≥ capital).

        Parameters
        ----------
        capital
            The level C.

        Returns
        -------
        Fraction

        Examples
        --------
        >>> import k29
        >>> k29.gamble_on_tree("1/3", 3).chance_of_reaching(1)
        Fraction(1, 1)
        """
        level = exact(capital)
        return sum((path.probability for path in self.paths if max(path.capitals) >= level), ZERO)

    def __repr__(self) -> str:
        return "\n".join(map(str, self.findings.values()))


class _ConditionalForecaster:
    def __init__(self, conditional: Conditional) -> None:
        self._conditional = conditional
        self._labels: Labels = ()

    def forecast(self, x: Point) -> Fraction:
        return self._conditional(self._labels)

    def observe(self, y: int) -> None:
        self._labels += (y,)


def _as_conditional(measure: Measure, player: str) -> Conditional:
    @cache
    def get_probability(past: Labels) -> Fraction:
        value = measure(past) if callable(measure) else measure
        return validate_move(as_probability, value, player, len(past) + 1)

    return get_probability


def _iterate_leaves(
    measure: Conditional, depth: int, past: Labels = (), mass: Fraction = ONE
) -> Iterator[tuple[Labels, Fraction]]:
    if len(past) == depth:
        yield past, mass
        return
    for y, probability in enumerate((1 - measure(past), measure(past))):
        if probability:
            yield from _iterate_leaves(measure, depth, (*past, y), mass * probability)


def _play_path(
    labels: Labels, probability: Fraction, forecasts: Conditional, sceptic: Sceptic
) -> TreePath:
    capitals, alternatives = [ONE], [ONE]
    for round in gambling_protocol(Recorded(labels), _ConditionalForecaster(forecasts), sceptic):
        stake, before = get_exact_stake(round), capitals[-1]
        capitals.append(before + stake * (round.y - round.p))
        alternatives.append(before + stake * (1 - round.y - round.p))
    return TreePath(labels, probability, capitals, alternatives)

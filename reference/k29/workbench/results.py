"""What a search has found, and what it has covered."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from itertools import product
from typing import Any, NoReturn

from k29.arithmetic.decimals import (
    brief,
    format_exact,
    format_lower_bound,
    format_outward,
    format_upper_bound,
)
from k29.arithmetic.enclosure import Real
from k29.claims.findings import Finding
from k29.formatting import format_count, format_table
from k29.games.rounds import Move
from k29.spaces.expansion import Expansion
from k29.spaces.grids import Grid
from k29.verification.outcome import Outcome

NOT_FOUND_NOTE = "No counterexample was found. That is not a proof."


@dataclass
class Coverage:
    """The games that a search examined, up to its first counterexample.

    Examples
    --------
    >>> import k29
    >>> coverage = k29.refute("n > 0", budget=100).coverage
    >>> coverage.exhaustive_rounds, coverage.exhaustive_games
    (2, 42)
    """

    grid: Sequence[Fraction]
    dimension: int
    seed: int
    exhaustive_rounds: int = 0
    """Every game on the grid of up to this many rounds was examined."""
    exhaustive_games: int = 0
    adaptive_games: int = 0
    random_games: int = 0
    longest: int = 0
    undecided: int = 0
    """Games in whose last round the claim was neither proved nor refuted."""
    witnesses: str | None = None

    def format_lines(self) -> list[str]:
        points = "{" + ", ".join(map(str, self.grid)) + "}"
        power = f"^{self.dimension}" if self.dimension > 1 else ""
        objects = f"objects in {points}{power} and " if self.dimension else ""
        lines = [
            f"exhaustive: all {self.exhaustive_games:,} games with N ≤ {self.exhaustive_rounds}, "
            f"for {objects}both labels"
        ] * bool(self.exhaustive_rounds)
        if self.adaptive_games or self.random_games:
            lines.append(
                f"sampled: {self.adaptive_games:,} adaptive and {self.random_games:,} random "
                f"games with N ≤ {self.longest}, from seed {self.seed}"
            )
        if self.witnesses:
            lines.append(f"witnesses: a choice of {self.witnesses} in each game")
        if self.undecided:
            lines.append(
                f"undecided: the claim was neither proved nor refuted in {self.undecided:,} games"
            )
        return lines

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"grid": list(map(str, self.grid))}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Search(Outcome):
    """The `Outcome` of `refute`: "violated" or "undecided", never "holds".

    Its moves, findings and totals are those of the counterexample. Without one it has no rounds.

    Examples
    --------
    >>> import k29
    >>> search = k29.refute("sum(y) < 2")
    >>> search.found, [move.y for move in search.moves]
    (True, [1, 1])
    """

    name: str
    """The name of the claim."""
    counterexample: Outcome | None
    """The shrunk game, judged from its rounds alone, as by `verify`."""
    coverage: Coverage
    best: Mapping[int, Fraction]
    """By the number of rounds: a certified lower bound on the greatest measure that was met."""
    measured: str | None = None
    proved: Real | None = None
    """An enclosure of a bound on the measure that is proved for every game, if there is one."""
    shrunk_from: int | None = None

    @property
    def found(self) -> bool:
        return self.counterexample is not None

    @property
    def finding(self) -> Finding:
        return self.findings[self.name]

    @property
    def exit_code(self) -> int:
        return int(self.found)

    def __bool__(self) -> NoReturn:
        raise TypeError("a search that finds nothing proves nothing: ask `search.found`")

    def to_json(self) -> dict[str, Any]:
        """The outcome's keys, and those of the search.

        Returns
        -------
        dict

        Examples
        --------
        >>> import k29
        >>> k29.refute("sum(y) < 2").to_json()["shrunk_from"]
        2
        """
        data = super().to_json()
        if self.found:
            data["moves"] = list(map(_encode_move, self.moves))
            data["witness"] = data["findings"][self.name]["witness"]
        else:
            data["note"] = NOT_FOUND_NOTE
        return data | {
            "found": self.found,
            "shrunk_from": self.shrunk_from,
            "coverage": self.coverage.to_json(),
            "best": {str(n): format_lower_bound(value, 12) for n, value in self.best.items()},
            "proved": None if self.proved is None else list(format_outward(self.proved, 12)),
        }

    def __repr__(self) -> str:
        if self.found:
            shrunk = f", shrunk from {self.shrunk_from}" * (self.shrunk_from != self.rounds)
            heading = f"A certified counterexample of {format_count(self.rounds, 'round')}{shrunk}:"
            game = [heading, *_format_game(self.moves), *_format_witness(self.finding.witness)]
            parts = [[super().__repr__()], game]
        else:
            parts = [[self.title.replace("0 rounds, ", "", 1)], [NOT_FOUND_NOTE]]
        parts += [self.coverage.format_lines(), self._format_best()]
        return "\n\n".join("\n".join(lines) for lines in parts if lines)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

    def _format_best(self) -> list[str]:
        """Every short length, the powers of two, the longest, and the best of all."""
        if not self.best:
            return []
        extreme_lengths = max(self.best), max(self.best, key=self.best.__getitem__)
        lengths = [n for n in self.best if n <= 4 or n.bit_count() == 1 or n in extreme_lengths]
        rows = [
            ["N", *map(str, lengths)],
            ["found", *(format_lower_bound(self.best[n], 4) for n in lengths)],
        ]
        proved = (
            ""
            if self.proved is None
            else f" (proved: at most {format_upper_bound(self.proved, 4)})"
        )
        heading = f"greatest {self.measured} by the number of rounds{proved}:"
        return [heading, *format_table(rows, indent=2)]


def _encode_move(move: Move) -> dict[str, Any]:
    announced = {"p": move.p, "gamma": move.gamma}
    numbers = {
        key: format_exact(value) for key, value in announced.items() if isinstance(value, Fraction)
    }
    return {"x": list(map(format_exact, move.x)), **numbers, "y": move.y}


def _format_game(moves: Sequence[Move]) -> list[str]:
    rows = [["n", *["x"] * bool(moves[0].x), "p", *["γ"] * (moves[0].gamma is not None), "y"]]
    for n, (x, p, y, gamma, _) in enumerate(moves, 1):
        announced = [brief(value) for value in (p, gamma) if isinstance(value, Fraction)]
        rows.append([str(n), *[",".join(map(str, x))] * bool(x), *announced, str(y)])
    return format_table(rows, indent=2)


def _format_witness(witness: object) -> list[str]:
    if isinstance(witness, Expansion):
        return ["The witness f has the points z = (p, x) and the weights a = y − p."]
    if not isinstance(witness, Grid) or not witness.axes:
        return []
    knots = (",".join(map(str, knot)) for knot in product(*witness.axes.values()))
    rows = [[",".join(witness.axes), *knots], ["D", *map(brief, witness.values)]]
    return ["The witness D interpolates these values:", *format_table(rows, indent=2)]

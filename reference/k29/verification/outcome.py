"""The result of any run, for a person and as JSON."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import inf
from typing import Any

lazy import numpy as np
lazy from numpy.typing import DTypeLike, NDArray
lazy from pandas import DataFrame

from k29.arithmetic.decimals import count_digits, format_exact
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE
from k29.arithmetic.packed import PackedList
from k29.arithmetic.reported import as_reported
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict, combine_verdicts
from k29.claims.findings import Finding, Result, encode_bounds
from k29.games.label_spaces.scores import Scores
from k29.games.rounds import Forecast, Move, Round, as_round
from k29.games.targets import Target, parse_target
from k29.verification.config import DEFAULT_BITS, GameConfig, Values
from k29.verification.summary import format_summary, format_title
lazy from k29.report.notebook import render_outcome
lazy from k29.verification.frames import create_frame

EXIT_CODES = {HOLDS: 0, VIOLATED: 1, UNDECIDED: 3}

_EXACT_KEYS = frozenset({"bias", "capital", "peak"})
"""Where these are exact they are written as one number. The rest are always two bounds."""
_UPPER_BOUND_KEYS = ("slack", "allowance")
"""In JSON these totals are one number, which is at or above the true one."""
_GAMES_WITH_SCORES = frozenset({"forecast", "decide", "audit", "gamble", "aggregate"})


@dataclass(frozen=True, repr=False, eq=False)
class Outcome(Result):
    """A game that has been judged. It has no truth value; compare it with "holds".

    Examples
    --------
    >>> import k29
    >>> outcome = k29.forecast([1, 0, 1])
    >>> outcome == "holds", outcome.rounds, list(outcome.checks)
    (True, 3, ['proposition-2', 'theorem'])
    """

    settings: Mapping[str, Any]
    """The game's settings, as in a trace's header."""
    moves: Sequence[Move]
    findings: Mapping[str, Finding]
    totals: Values
    notes: Sequence[str] = ()
    """Further lines for the summary."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Further keys for the JSON."""
    conclusion: str = ""
    """A sentence that begins the summary, such as what `gamble` found about the forecasts."""
    replay: tuple[GameConfig[Any], Sequence[Round[Any, Any]]] | None = None
    """The arguments with which `verify_rounds` judges this game again."""
    index: Sequence[Hashable] | None = None
    """The pandas index of the input, which `to_frame` keeps."""
    unlabelled_forecasts: Sequence[Forecast] = ()
    """Like `forecasts`, for the rows after the last label, which are not rounds."""
    unlabelled_decisions: Sequence[Fraction] = ()
    """Like `decisions`, for those rows."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "totals", {k: as_reported(v) for k, v in self.totals.items()})

    @property
    def rounds(self) -> int:
        """The number of rounds."""
        return len(self.moves)

    @cached_property
    def target(self) -> Target:
        """What was forecast."""
        # In other games, such as a duel, a seed is not an option of the target.
        is_randomized = "randomized" in self.settings
        return parse_target(
            {k: v for k, v in self.settings.items() if k != "seed" or is_randomized}
        )

    @property
    def forecasts(self) -> list[Forecast]:
        """Each round's forecast in the labels' own units: a `Fraction`, or a tuple for classes."""
        unscale = self.target.space.unscale_forecast
        return [unscale(move.p) for move in self.moves if move.p is not None]

    @property
    def decisions(self) -> list[Fraction]:
        """Each round's decision, in the labels' own units."""
        unscale = self.target.space.unscale_forecast
        return [unscale(move.gamma) for move in self.moves if move.gamma is not None]

    @property
    def distributions(self) -> list[list[tuple[Fraction, Fraction]]]:
        """In a randomized game, each round's pairs of a forecast and its probability."""
        if not self.target.randomized or self.replay is None:
            raise AttributeError(
                "only a randomized game that the verifier judged has distributions"
            )
        unscale = self.target.space.unscale_forecast
        return [[(unscale(p), w) for p, w in round.move.distribution] for round in self.replay[1]]

    @cached_property
    def accuracy(self) -> Scores | None:
        """The scores of the forecasts, if the game has any."""
        if self.replay is None or self.settings["game"] not in _GAMES_WITH_SCORES:
            return None
        if not self.rounds or self.moves[0].p is None:
            return None
        forecasts, labels = PackedList[Any](), []
        for _, move, y in self.replay[1]:
            forecasts.append(getattr(move, "p", move))
            labels.append(y)
        return self.target.space.compute_scores(forecasts, labels)

    @property
    def scores(self) -> dict[str, float]:
        """Means over the rounds, such as `brier` and `log_loss`. They decide no verdict."""
        return {} if self.accuracy is None else dict(self.accuracy.values)

    @property
    def checks(self) -> dict[str, Verdict]:
        return {name: finding.verdict for name, finding in self.findings.items()}

    @property
    def verdict(self) -> Verdict:
        return combine_verdicts(self.checks.values())

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]

    @property
    def capital(self) -> Fraction:
        """In a gamble, Sceptic's final capital."""
        return self._get_exact_total("capital")

    @property
    def capitals(self) -> list[Fraction]:
        """In a gamble, 𝒦₀ = 1, 𝒦₁, 𝒦₂, …."""
        self._get_exact_total("capital")
        payoffs = (stake * (y - p) for _, (p, stake), y in map(as_round, self.moves))
        return list(accumulate(payoffs, initial=ONE))

    @property
    def peak(self) -> Fraction:
        """In a gamble, Sceptic's largest capital."""
        return self._get_exact_total("peak")

    @property
    def p_value(self) -> Fraction | None:
        """In a gamble, 1/peak, by Ville's inequality. It is None if the bets were not fair."""
        peak = self.peak
        return None if self.details.get("p_value") is None else 1 / peak

    def get_content(self) -> object:
        return self.to_json(), self.moves

    def to_json(self) -> dict[str, Any]:
        """The outcome as `--json` prints it.

        Returns
        -------
        dict
            Plain lists, dicts and strings. An exact number is a string, and an enclosure is two.

        Examples
        --------
        >>> import k29
        >>> k29.forecast([1], kernel="constant").to_json()["norm_squared"]
        ['1/4', '1/4']
        """
        digits = get_digit_count(self.settings)
        totals = {name: encode_value(name, value, digits) for name, value in self.totals.items()}
        scores = {name: "inf" if score == inf else score for name, score in self.scores.items()}
        return {
            **self.settings,
            "rounds": self.rounds,
            "verdict": str(self.verdict),
            "checks": {name: str(verdict) for name, verdict in self.checks.items()},
            **totals,
            **{name: totals[name][1] for name in _UPPER_BOUND_KEYS if name in totals},
            **self.details,
            **({"scores": scores} if scores else {}),
            "findings": {name: finding.to_json(digits) for name, finding in self.findings.items()},
        }

    def to_frame(self, *, exact: bool = False) -> DataFrame:
        """The moves as a pandas table.

        Parameters
        ----------
        exact
            Whether the values are `Fraction`s and not floats.

        Returns
        -------
        DataFrame
            One row a round: x1, x2, …, those of p, gamma and stake that the game has, and y.
            The index is that of the input if it came from pandas, and otherwise counts rounds.
            Forecasts, decisions and labels are in the labels' own units; classes have p1, p2, ….

        Examples
        --------
        >>> import k29
        >>> k29.forecast([1, 0], kernel="constant").to_frame()["p"].tolist()
        [0.5, 1.0]
        """
        return create_frame(self, exact=exact)

    def to_numpy(self) -> NDArray[np.float64]:
        """The forecasts as floats, which `numpy.asarray(outcome)` gives too.

        Returns
        -------
        ndarray
            One forecast a round, in the labels' own units. For classes it has one column a class.

        Examples
        --------
        >>> import k29
        >>> k29.forecast([1, 0], kernel="constant").to_numpy()
        array([0.5, 1. ])
        """
        return np.array(self.forecasts, dtype=np.float64)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.to_numpy(), dtype=dtype)

    @property
    def title(self) -> str:
        return format_title(self)

    def __repr__(self) -> str:
        return format_summary(self)

    def _repr_html_(self) -> str:
        return render_outcome(self)

    def _get_exact_total(self, name: str) -> Fraction:
        if not isinstance(total := self.totals.get(name), Fraction):
            raise AttributeError(f"the game {self.settings['game']} has no {name}")
        return total


def get_digit_count(settings: Mapping[str, Any]) -> int:
    """Enclosures are written with a few more digits than the game's bits call for."""
    return count_digits(settings.get("bits", DEFAULT_BITS) + 16)


def encode_value(name: str, value: Real | float, digits: int) -> str | list[str]:
    """The value of the key `name` as one exact number, or as two bounds of `digits` digits."""
    if name in _EXACT_KEYS and isinstance(value, Fraction):
        return format_exact(value)
    return encode_bounds(value, digits)

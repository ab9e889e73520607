"""The strong law, in finite rounds: how much capital biased forecasts must cost Forecaster.

For k = 1, 2, … Sceptic has two accounts, each of weight w = 2^−(k+1), which from round 2^(k−1) on
stake the fractions ε = ±2^−k of what they hold. As ln(1 + t) ≥ t − t² for |t| ≤ 1/2, an account
that is left alone grows at least by the factor exp Lₙ, where, summing from the round it opened,

    Lₙ = ε·Σ r − ε²·Σ r²  ≥  ε·Σ r − ε²·n.

With c = 1 − 2^−64, which leaves a reserve to pay for rounding, every account gives

    unbanked:  𝒦ₙ ≥ c·w·min(exp Lₙ, 2^999),
    banked:    𝒦ₙ ≥ c·w·(Lₘ − 1) for every m ≤ n.

The second holds because an account that has grown to v banks v − 1 ≥ ln v, and what is still in
play is under 2. It never falls; and unless Σ r/n → 0, some account has Lₘ → ∞ along a subsequence,
so 𝒦ₙ → ∞.

For calibration the same is claimed of each of the cells + 1 tents f, with f(p)·r in place of r,
w/(cells + 1) in place of w, and only the rounds with f(p) > 0 counted.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from k29.arithmetic.elementary import exp, log
from k29.arithmetic.enclosure import Enclosure, Real, enclose, get_lower
from k29.arithmetic.exact import ZERO, validate_integer
from k29.arithmetic.fixed import to_fixed
from k29.claims.checks import Check, Comparison, compare_values
from k29.games.gamble_state import GambleState
from k29.spaces.basis import HatBasis

INVESTED_FRACTION = 1 - Fraction(1, 1 << 64)
CEILING_BITS = 1000
"""Every account is reset at 2^1000 at the latest, which bounds its bit length."""
MAX_CELLS = 1000

_SCALE = 96
"""Sums are kept in units of 2^−96, since exact ones can gain a new denominator every round."""
_LN_2 = to_fixed(get_lower(log(2)), _SCALE)
_SCORE_ERROR = 1 << 64
"""A score's error is under n + 3 units from the sums, plus 2 for each ln 2 in it."""
_COARSE, _PRECISION = 30, 48
_COARSE_ERROR_FACTOR = Enclosure.from_fixed(1 << _COARSE, 2, _COARSE, _PRECISION)
"""e^d for |d| ≤ 2^−30 + 2^−32: a score's rounding to the coarse grid, and its error."""


def compute_tents(p: Fraction, cells: int) -> list[tuple[int, Fraction]]:
    """Each j with fⱼ(p) = 1 − |cells·p − j| > 0, and that height. With no cells, f₀ = 1.

    pre: 0 <= p <= 1 and cells >= 0
    post: all(0 <= j <= cells and 0 < f == 1 - abs(cells * p - j) for j, f in _)
    post: sum(f for j, f in _) == 1
    """
    hats, denominator = HatBasis.create_uniform(cells).evaluate(p)
    return [(j, Fraction(numerator, denominator)) for j, numerator in hats]


@dataclass(frozen=True)
class AccountWitness:
    """The account whose guaranteed capital is the violated bound."""

    epsilon: Fraction
    centre: Fraction | None

    def __str__(self) -> str:
        near = "" if self.centre is None else f" on forecasts near {self.centre}"
        return f"the account that stakes {self.epsilon} of its capital{near}"

    def to_json(self) -> dict[str, str | None]:
        centre = None if self.centre is None else str(self.centre)
        return {"epsilon": str(self.epsilon), "centre": centre}


class _AccountScore(NamedTuple):
    """The account of tent j with the largest bound. Its score is in units."""

    score: int
    j: int
    k: int
    sign: int


class _ResidualSums:
    """Σ t and Σ t² for one tent's t = f(p)·r, each term rounded down by less than a unit."""

    def __init__(self) -> None:
        self.round_count = self.total = self.squares = 0
        self.opening_sums: list[tuple[int, int]] = []

    def add_term(self, t: Fraction) -> None:
        self.round_count += 1
        if self.round_count.bit_length() > len(self.opening_sums):
            self.opening_sums.append((self.total, self.squares))
        a, b = t.as_integer_ratio()
        self.total += (a << _SCALE) // b
        self.squares += (a * a << _SCALE) // (b * b)

    def get_exponents(self) -> list[int]:
        """For each k, the larger L of its two accounts."""
        return [
            (abs(self.total - total) >> k) - ((self.squares - squares) >> 2 * k)
            for k, (total, squares) in enumerate(self.opening_sums, 1)
        ]


class CapitalBoundCheck(Check[GambleState]):
    """The check of the bound, from forecasts, labels and capital alone: it reads no account."""

    quantity = "promised capital"

    def __init__(self, state: GambleState, *, banked: bool = True, cells: int = 0) -> None:
        super().__init__(state)
        self.banked, self.cells = banked, validate_integer(cells, "cells", 0, MAX_CELLS)
        self.name = "calibration" if cells else "strong-law"
        self.lower_bound: Real = ZERO
        """The largest of the accounts' bounds, after the latest round."""
        self._share = enclose(INVESTED_FRACTION / (self.cells + 1), _PRECISION)
        self._sums = [_ResidualSums() for _ in range(self.cells + 1)]
        self._best_by_tent: dict[int, _AccountScore] = {}
        self._best: _AccountScore | None = None

    def start_round(self) -> None:
        _, (p, _), y = self.state.rounds[-1]
        for j, height in compute_tents(p, self.cells):
            self._sums[j].add_term(height * (y - p))
            account = self._find_best_account(j)
            self._best_by_tent[j] = (
                max(account, self._best_by_tent.get(j, account)) if self.banked else account
            )
        if (best := max(self._best_by_tent.values())) is not self._best:
            self._best, self.lower_bound = best, self._compute_bound(best.score)

    def evaluate(self, precision: int) -> Comparison:
        assert self._best is not None
        comparison = compare_values(
            self.lower_bound, self.state.capital, partial(self._create_witness, self._best)
        )
        return comparison._replace(is_final=True)

    def _find_best_account(self, j: int) -> _AccountScore:
        """The score is w·(L − 1) if banked, and otherwise ln(w·min(exp L, 2^999))."""
        sums, one, ceiling = self._sums[j], 1 << _SCALE, (CEILING_BITS - 1) * _LN_2
        if self.banked:
            scores = [(L - one) >> (k + 1) for k, L in enumerate(sums.get_exponents(), 1)]
        else:
            scores = [
                min(L, ceiling) - (k + 1) * _LN_2 for k, L in enumerate(sums.get_exponents(), 1)
            ]
        i = scores.index(max(scores))
        return _AccountScore(
            scores[i], j, i + 1, 1 if sums.total >= sums.opening_sums[i][0] else -1
        )

    def _compute_bound(self, score: int) -> Real:
        if not self.banked:
            coarse = Fraction(score >> (_SCALE - _COARSE), 1 << _COARSE)
            return self._share * _COARSE_ERROR_FACTOR * exp(coarse, _PRECISION)
        if score < -_SCORE_ERROR:
            return ZERO
        return self._share * Enclosure.from_fixed(score, _SCORE_ERROR, _SCALE, _PRECISION)

    def _create_witness(self, account: _AccountScore) -> AccountWitness:
        centre = Fraction(account.j, self.cells) if self.cells else None
        return AccountWitness(Fraction(account.sign, 1 << account.k), centre)

    def describe_claim(self) -> str:
        where = "near any forecast" if self.cells else "in the forecasts"
        return f"Sceptic's capital is at least what his strategy promises for the bias {where}."

"""Exact stakes and capital, from the mixture's approximate stake per unit of capital."""

from fractions import Fraction

from k29.arithmetic.exact import Point
from k29.errors import IllegalMove
from k29.games.moves import as_label, as_probability, validate_move
from k29.kernels.points import as_point
lazy from k29.players.likelihood.mixture import ExpertMixture

_GUARD_BITS = 64
"""A stake is rounded toward 0 by less than 2^−_GUARD_BITS."""
_MAX_ACTIVE_CAPITAL_BITS = 2000
"""Capital above 2^2000 is not staked, so that every stake and capital fits in a trace."""
_RISK_FREE_STAKE = 1 << 1000
"""The stake per unit of capital against a forecast of 0 or 1."""


class LikelihoodSceptic:
    """The default Sceptic of `gamble`, who tests whether forecasts are true probabilities.

    He stakes 𝒦·(q − p)/(p·(1 − p)), which multiplies his capital 𝒦 by the likelihood ratio of an
    alternative forecast q. q is a Bayes mixture of corrections to p that depend on p, the recent
    bias and the objects. Objects may have any scale, or be the codes of categories.
    Stakes and capital are exact, and are the same on every machine. Capital is never negative.

    Examples
    --------
    >>> import k29
    >>> sceptic = k29.LikelihoodSceptic()
    >>> for _ in range(20):
    ...     stake = sceptic.stake((), "0.1")
    ...     sceptic.observe(1)
    >>> sceptic.capital > 10**15
    True
    """

    def __init__(self) -> None:
        self._mixture: ExpertMixture | None = None
        self._dimension, self._round = 0, 1
        # Capital is _capital_units/2^_scale, and the pending stake _stake_units·b/2^_scale for the
        # forecast a/b. The gain is then a whole number of units, whatever b is.
        self._capital_units, self._stake_units, self._scale = 1, 0, 0
        self._forecast: Fraction | None = None

    @property
    def capital(self) -> Fraction:
        """The exact capital after the latest label."""
        return Fraction(self._capital_units, 1 << self._scale)

    def stake(self, x: Point, p: Fraction) -> Fraction:
        """Announce the stake S, which gains S·(y − p).

        Parameters
        ----------
        x : sequence of numbers
            The object, with the same dimension in every round; `()` if there is none.
        p : number
            The forecast, in [0, 1].

        Returns
        -------
        Fraction
            The stake. Neither label loses all of the capital.

        Examples
        --------
        >>> import k29
        >>> k29.LikelihoodSceptic().stake((), 0) == 2**1000
        True
        """
        if self._forecast is not None:
            raise IllegalMove("Forecaster", self._round, "a second forecast came before the label")
        x = validate_move(as_point, x, "Reality", self._round)
        p = validate_move(as_probability, p, "Forecaster", self._round)
        if self._mixture is None:
            self._mixture, self._dimension = ExpertMixture(len(x)), len(x)
        if len(x) != self._dimension:
            cause = f"x must have {self._dimension} coordinates, as in round 1; got {len(x)}"
            raise IllegalMove("Reality", self._round, cause)
        self._forecast = p
        if p.denominator == 1:
            unit_stake: float = -_RISK_FREE_STAKE if p else _RISK_FREE_STAKE
        else:
            unit_stake = self._mixture.compute_stake(x, p)
        self._stake_units = self._round_stake(unit_stake, p)
        return Fraction(self._stake_units * p.denominator, 1 << self._scale)

    def observe(self, y: int) -> None:
        """Settle the stake, and learn from the label.

        Parameters
        ----------
        y : int
            The label, 0 or 1.

        Examples
        --------
        >>> import k29
        >>> sceptic = k29.LikelihoodSceptic()
        >>> stake = sceptic.stake((), 1)
        >>> sceptic.observe(1)
        >>> sceptic.capital
        Fraction(1, 1)
        """
        if (p := self._forecast) is None or self._mixture is None:
            raise IllegalMove("Reality", self._round, "the label came before the forecast")
        y = validate_move(as_label, y, "Reality", self._round)
        self._capital_units += self._stake_units * (y * p.denominator - p.numerator)
        if p.denominator != 1:
            self._mixture.observe(y)
        self._forecast = None
        self._round += 1

    def _round_stake(self, unit_stake: float, p: Fraction) -> int:
        """Return `unit_stake` times the active capital, in units of p.denominator/2^_scale."""
        scale = max(self._scale, _GUARD_BITS + p.denominator.bit_length())
        self._capital_units <<= scale - self._scale
        self._scale = scale
        active_units = min(self._capital_units, 1 << (scale + _MAX_ACTIVE_CAPITAL_BITS))
        numerator, denominator = abs(unit_stake).as_integer_ratio()
        units = active_units * numerator // (denominator * p.denominator)
        # This exact limit keeps capital positive, whatever the floats' rounding errors are.
        if loss_per_unit := p.numerator if unit_stake > 0 else p.denominator - p.numerator:
            units = min(units, (active_units - 1) // loss_per_unit)
        return units if unit_stake > 0 else -units

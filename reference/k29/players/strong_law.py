"""The Sceptics of the strong law and of calibration. Both are continuous in p, so both are laws."""

from collections.abc import Sequence
from fractions import Fraction

from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import ZERO, Point, validate_integer
from k29.arithmetic.functions import RealFunction
from k29.claims.strong_law import CEILING_BITS, MAX_CELLS, compute_tents
from k29.players.accounts import RESERVE, Accounts
from k29.spaces.basis import HatBasis


class _PiecewiseLinear(RealFunction):
    """Σ heightⱼ·fⱼ(p): linear between the points (j/cells, heightⱼ), or constant if cells = 0."""

    def __init__(self, heights: Sequence[Fraction]) -> None:
        self._heights, self._cells = tuple(heights), len(heights) - 1

    def __call__(self, t: Real, precision: int = PRECISION) -> Real:
        if not self._cells:
            return self._heights[0]
        return HatBasis.create_uniform(self._cells).interpolate_values(self._heights, t)


class TentLaw:
    """Divides capital equally among cells + 1 tents f, whose `Accounts` bet on f(p)·r."""

    def __init__(self, cells: int, *, banked: bool) -> None:
        self.cells, self.banked = cells, banked
        self._accounts = [Accounts(1 if banked else CEILING_BITS) for _ in range(cells + 1)]
        self._share, self._heights = (1 - RESERVE) / (cells + 1), [ZERO] * (cells + 1)

    def stakes(self, x: Point) -> RealFunction:
        """Return the stake as a function of the forecast. The object `x` is ignored."""
        return _PiecewiseLinear(self._heights)

    def observe(self, p: Fraction, y: int) -> None:
        """Settle the accounts of each tent that is positive at `p`, for the label `y`."""
        for j, height in compute_tents(p, self.cells):
            self._accounts[j].observe(height * (y - p))
            self._heights[j] = self._share * self._accounts[j].compute_stake()


class StrongLaw(TentLaw):
    """The law of large numbers: either Σ (y − p)/n → 0, or capital tends to infinity.

    Capital is never negative.

    Parameters
    ----------
    banked : bool
        Whether an account that has doubled stops staking its profit. If False, capital grows
        exponentially under a bias, but can be lost again, so it is only unbounded.

    Examples
    --------
    >>> import k29
    >>> k29.gamble([1] * 30, ["1/2"] * 30, sceptic=k29.StrongLaw(banked=False)).capital > 100
    True
    """

    def __init__(self, *, banked: bool = True) -> None:
        super().__init__(0, banked=banked)


class CalibrationLaw(TentLaw):
    """The strong law near each of the forecasts 0, 1/cells, …, 1.

    Capital is never negative. It is unbounded unless Σ f(p)·(y − p)/n → 0 for each tent f of
    half-width 1/cells about those forecasts.

    Parameters
    ----------
    cells : int
        The number of equal subintervals of [0, 1].
    banked : bool
        As for `StrongLaw`.

    Examples
    --------
    >>> import k29
    >>> k29.gamble([1, 0] * 40, ["0.2", "0.8"] * 40, sceptic=k29.CalibrationLaw(5)).peak > 1000
    True
    """

    def __init__(self, cells: int = 10, *, banked: bool = False) -> None:
        super().__init__(validate_integer(cells, "cells", 1, MAX_CELLS), banked=banked)

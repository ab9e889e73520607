"""Universal consistency: against a continuous rule D, Sobolev or not, mean regret has limsup ≤ 0.

If the piecewise-linear Dₘ loses at most εₘ a round more than D, Proposition 1 for Dₘ gives

    mean regret against D  ≤  εₘ + (‖e∘Dₘ‖ + 1)·√(C²·n + allowance)/n.

Each round takes the best m so far. Finer interpolants are made as n grows, for as long as εₘ is
more than a small fraction of the bound, and εₘ → 0. So the bound tends to 0.
"""

from fractions import Fraction
from functools import partial
from math import sqrt as float_sqrt
from typing import NamedTuple

from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import Real, approximate, get_upper
from k29.arithmetic.exact import ZERO, validate_integer
from k29.arithmetic.verdicts import HOLDS, UNDECIDED
from k29.claims.checks import Check, Claim, Comparison, compare_values
from k29.claims.proposition1 import RegretCertificate, compute_regret_bound
from k29.claims.totals import RunningRegret, compute_norm
from k29.errors import InputError
from k29.games.decision_state import DecisionState
from k29.games.kernel_game import create_kernel_game
from k29.games.kernel_state import KernelState
from k29.games.losses import AbsoluteLoss, LogLoss, Loss, SquareLoss
from k29.games.real_losses import MedianLoss, PinballLoss
from k29.kernels.base import Kernel
from k29.spaces.functions import Exposure
from k29.spaces.grids import Grid
from k29.spaces.interpolants import Interpolants

NAME = "consistency"

_BASE_CELL_COUNT = 256
"""The cell limit of an interpolant is this number plus √n."""
_ERROR_SHARE = 1 / 16
_LIPSCHITZ_CONSTANTS: dict[type[Loss], int] = {
    AbsoluteLoss: 1,
    SquareLoss: 2,
    LogLoss: 1,
    PinballLoss: 1,
    MedianLoss: 1,
}


def consistency(rule: object, *, name: str = NAME) -> Claim:
    """The finite-round bound on the mean regret against a continuous rule, as a claim.

    Parameters
    ----------
    rule
        D, as for `regret_against`. It need not be a Sobolev function.
    name
        The name of the check in the outcome.

    Returns
    -------
    Claim

    Examples
    --------
    >>> import k29
    >>> k29.decide([1, 0], [1, 0], claims=[k29.consistency("sqrt(x1)")]).checks["consistency"]
    <Verdict.HOLDS: 'holds'>
    """
    return partial(ConsistencyCheck, source=rule, name=name)


class ConsistencyBound(NamedTuple):
    """A bound on the mean regret after some round, and the interpolant Dₘ that gives it."""

    bound: Fraction
    """Rounded up, so that it is one exact number."""
    error: Fraction
    """εₘ."""
    norm: Fraction
    """An upper bound on ‖e∘Dₘ‖."""
    exposure: Grid
    """e∘Dₘ."""


def consistency_bound(
    rule: object,
    n: int,
    *,
    kernel: Kernel | str = "sobolev",
    dimension: int = 1,
    loss: Loss | str = "absolute",
) -> ConsistencyBound:
    """What Predictor guarantees against a continuous rule, whatever the data, with no allowance.

    Parameters
    ----------
    rule
        D, as for `consistency`.
    n
        The number of rounds.
    kernel, dimension, loss
        The game, as for `decide`.

    Returns
    -------
    ConsistencyBound
        The bound on the mean regret, and the interpolant that gives it.

    Examples
    --------
    >>> import k29
    >>> k29.consistency_bound("sqrt(x1)", 10_000).bound < 0.06
    True
    """
    state = DecisionState(create_kernel_game(kernel, dimension, loss=loss))
    check, n = ConsistencyCheck(state, rule, NAME), validate_integer(n, "n", 1, 10**12)
    level = check.choose_level(n)
    bound = get_upper(check.compute_bound(level, n, ZERO, state.precision))
    return ConsistencyBound(bound, level.error, get_upper(level.norm), level.exposure)


class _Level(NamedTuple):
    """One interpolant Dₘ."""

    approximate_error: float
    approximate_norm: float
    error: Fraction
    norm: Real
    exposure: Grid


class ConsistencyCheck(Check[KernelState]):
    """Floats choose m, which is sound because the bound is proved for every m."""

    quantity = "mean regret"

    def __init__(self, state: KernelState, source: object, name: str) -> None:
        super().__init__(state)
        self.name, self._regret = name, RunningRegret(state, source)
        rule, loss = self._regret.rule, self._regret.state.loss
        state.game.space.restrict_norm(rule.variables, lambda: f"the interpolants of {rule}")
        self._for_all = RegretCertificate(self._regret.state)
        self._approximate_constant = float_sqrt(
            approximate(self._for_all.get_rate(state.precision))
        )
        if type(loss) not in _LIPSCHITZ_CONSTANTS:
            raise InputError("consistency is checked for absolute, square, log and pinball loss")
        lipschitz_constant = _LIPSCHITZ_CONSTANTS[type(loss)]
        self._interpolants = Interpolants(rule, Exposure.from_loss(loss), lipschitz_constant)
        self._levels: list[_Level] = []
        while not self._levels:
            if self._interpolants.cell_count > 4 * _BASE_CELL_COUNT:
                raise InputError(f"D = {rule} is not proved to be continuous on the unit cube")
            self._refine_interpolant()
        self._last: tuple[Comparison, _Level] | None = None

    def choose_level(self, n: int) -> _Level:
        factor = self._approximate_constant / float_sqrt(n)
        while self._interpolants.cell_count <= _BASE_CELL_COUNT + float_sqrt(n):
            finest = self._levels[-1]
            if finest.approximate_error <= _ERROR_SHARE * (finest.approximate_norm + 1) * factor:
                break
            self._refine_interpolant()
        return min(self._levels, key=lambda m: m.approximate_error + m.approximate_norm * factor)

    def compute_bound(self, level: _Level, n: int, allowance: Real, precision: int) -> Real:
        rate = self._for_all.get_rate(precision)
        return compute_regret_bound(level.norm, rate, n, allowance, precision) / n + level.error

    def evaluate(self, precision: int) -> Comparison:
        n, regret = self.state.round_count, self._regret.get_value(precision)
        bound = self.compute_bound(self.choose_level(n), n, self.state.allowance, precision)
        if isinstance(regret, float):
            return Comparison(HOLDS, regret, bound)
        comparison = compare_values(regret / n, bound, lambda: self._regret.rule)
        if comparison.verdict is UNDECIDED and self._for_all.evaluate(precision).verdict is HOLDS:
            return comparison._replace(verdict=HOLDS)
        return comparison

    def conclude_round(self, comparison: Comparison | None) -> None:
        if comparison is not None and comparison.bound is not None:
            self._last = comparison, self.choose_level(self.state.round_count)

    def get_note(self) -> str:
        statement = f"D = {self._regret.rule}"
        if self._last is None:
            return statement
        (_, regret, bound, *_), level = self._last
        assert regret is not None
        assert bound is not None
        return (
            f"{statement}; at the end, mean regret {brief(regret, 4)} and bound {brief(bound, 4)}, "
            f"from {len(level.exposure.values):,} knots with ε = {brief(level.error, 2)}"
        )

    def _refine_interpolant(self) -> None:
        if (found := self._interpolants.refine_interpolant()) is not None:
            precision = self.state.precision
            norm_squared = found.exposure.compute_norm_squared_in(self.state.game.space, precision)
            norm = compute_norm(norm_squared, precision)
            approximations = approximate(found.error), approximate(norm)
            self._levels.append(_Level(*approximations, found.error, norm, found.exposure))

    def describe_claim(self) -> str:
        return "The mean regret against this continuous D is within a bound that tends to 0."

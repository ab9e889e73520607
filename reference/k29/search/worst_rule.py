"""A decision rule D that refutes Proposition 1. Floats find it, and exact norms confirm it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from k29.arithmetic.elementary import exp, log, sqrt
from k29.arithmetic.enclosure import PRECISION, Real, approximate
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.verdicts import VIOLATED, judge_at_most
from k29.claims.proposition1 import compute_regret_bound
from k29.games.losses import LOSSES, LogLoss, Loss
from k29.kernels.base import Kernel
from k29.kernels.points import get_coordinate_names
from k29.search.rule_optimizer import (
    MARGIN_LOSSES,
    DesignMatrix,
    Estimate,
    GameArrays,
    optimize_rule,
)
from k29.spaces.basis import HatBasis
from k29.spaces.categories import CategoryProduct
from k29.spaces.exposures import ExposedRule
from k29.spaces.functions import Exposure, Function
from k29.spaces.grids import Grid
from k29.spaces.space import Space

_KNOT_COUNTS = {1: 96, 2: 16, 3: 6, 4: 4, 5: 3, 6: 2}
"""The number of knots on each axis, by the number of axes."""
_MAX_CATEGORIES = 256
_HORIZON_COUNT = 6
_DENOMINATOR = 1 << 20
_SCALE_LIMIT = 1e100
"""The search clips a kernel's scale to within this factor of 1, so that floats hold its norms."""

type Decision = tuple[Point, Fraction, int]
"""One round: the object x, Predictor's decision γ, and the label y."""


class RegretViolation(NamedTuple):
    """A proof that `regret` against `rule` is over `bound` after `round`. `norm` is ‖e∘D‖."""

    rule: Function
    round: int
    regret: Real
    bound: Real
    norm: Real


class _ExposureFamily(NamedTuple):
    """A linear space of exposures g, and the function that builds g from its coefficients."""

    design: DesignMatrix
    scale: Fraction
    build_exposure: Callable[[list[Fraction]], Function]


def find_worst_rule(
    decisions: Sequence[Decision],
    kernel: Kernel,
    loss: Loss,
    rate: Real,
    allowance: Real,
    *,
    first_round: int = 1,
    precision: int = PRECISION,
) -> RegretViolation | None:
    """Search for a rule D whose regret is over (‖e∘D‖ + 1)·√(rate·n + allowance) in some round n.

    The rules tried are piecewise multilinear, or have one value for each category of a column.

    Parameters
    ----------
    decisions : sequence of (x, gamma, y)
        The game, which has at least one round and no infinite loss.
    kernel : Kernel
        The kernel on objects.
    loss : Loss
        The loss function.
    rate, allowance : Fraction or Enclosure
        C², and the allowance of the whole game. A violation is proved against their upper ends.
    first_round : int
        The first round for which the bound is not already proved.
    precision : int
        The working precision of the confirmation, in bits.

    Returns
    -------
    RegretViolation or None
        None proves nothing. It is also the result for other kernels and for a user's own loss.
    """
    space = Space(kernel, get_coordinate_names(len(decisions[0][0]), forecast=False))
    if space.components is None or type(loss) not in map(type, LOSSES.values()):
        return None
    search = _RuleSearch(decisions, space, loss, approximate(rate), approximate(allowance))
    for family, estimate in search.iterate_estimates(min(first_round, len(decisions))):
        if not estimate.ratio > 1:
            continue
        values = [Fraction(round(v * _DENOMINATOR), _DENOMINATOR) for v in estimate.coefficients]
        g, n = family.build_exposure(values), estimate.first_round
        regret = _compute_regret(decisions[:n], g, space.names, loss, precision)
        norm = sqrt(g.compute_norm_squared_in(space, precision), precision)
        bound = compute_regret_bound(norm, rate, n, allowance, precision)
        if judge_at_most(regret, bound) is VIOLATED:
            return RegretViolation(_convert_to_rule(g, loss), n, regret, bound, norm)
    return None


class _RuleSearch:
    def __init__(
        self, decisions: Sequence[Decision], space: Space, loss: Loss, rate: float, allowance: float
    ) -> None:
        self.space, self.loss = space, MARGIN_LOSSES[loss.name]
        self.game = GameArrays(
            np.array([2.0 * y - 1 for _, _, y in decisions]),
            np.cumsum([approximate(loss(y, gamma, 53)) for _, gamma, y in decisions]),
            np.sqrt(rate * np.arange(1, len(decisions) + 1) + allowance),
        )
        self.columns = {name: [x[j] for x, _, _ in decisions] for j, name in enumerate(space.names)}
        self.floats = {
            name: np.array(list(map(approximate, c))) for name, c in self.columns.items()
        }

    def iterate_estimates(self, first_round: int) -> Iterator[tuple[_ExposureFamily, Estimate]]:
        """Try each coordinate alone, then pairs and larger groups of the best numeric ones."""
        ratios = {}
        for name in self.space.tensor.norms if self.space.tensor else ():
            family = self._create_grid_family([name])
            estimate = self._optimize_family(family, first_round)
            ratios[name] = estimate.ratio
            yield family, estimate
        for name in self.space.names:
            if frozenset([name]) in (self.space.components or {}):
                family = self._create_category_family(name)
                yield family, self._optimize_family(family, first_round)
        best = sorted(ratios, key=lambda name: -ratios[name])[: max(_KNOT_COUNTS)]
        groups = [*combinations(best[:4], 2), *(best[:count] for count in range(3, len(best) + 1))]
        for family in map(self._create_grid_family, groups):
            yield family, self._optimize_family(family, first_round)

    def _optimize_family(self, family: _ExposureFamily, first_round: int) -> Estimate:
        """The bound may fail early and be met again later, so several horizons are tried."""
        scale = min(max(approximate(family.scale), 1 / _SCALE_LIMIT), _SCALE_LIMIT)
        design = family.design._replace(gram=family.design.gram / scale)
        optimize = partial(optimize_rule, design, self.game, self.loss)
        horizons = np.geomspace(first_round, len(self.game.signs), _HORIZON_COUNT).round()
        best = max(map(optimize, np.unique(horizons.astype(int))), key=attrgetter("ratio"))
        return max(best, optimize(best.peak_round), key=attrgetter("ratio"))

    def _create_grid_family(self, names: Sequence[str]) -> _ExposureFamily:
        scale, norms = self.space.restrict_norm(names, str)
        axes = {name: self._select_knots(name, _KNOT_COUNTS[len(names)]) for name in names}
        designs = [
            DesignMatrix.from_hats(HatBasis(axes[n]), norms[n], self.floats[n]) for n in names
        ]
        return _ExposureFamily(
            reduce(DesignMatrix.create_product, designs), scale, partial(Grid, axes)
        )

    def _create_category_family(self, name: str) -> _ExposureFamily:
        """One coefficient for each of the most frequent categories. g is 0 on the others."""
        column = self.columns[name]
        codes = [code for code, _ in Counter(column).most_common(_MAX_CATEGORIES)]
        index_of = {code: index for index, code in enumerate(codes)}
        indices = np.array([[index_of.get(code, 0)] for code in column])
        heights = np.array([[float(code in index_of)] for code in column])

        def build_exposure(values: list[Fraction]) -> Function:
            return CategoryProduct(Grid({}, [ONE]), {name: dict(zip(codes, values, strict=True))})

        scale = self.space.restrict_norm((), str, [name]).scale
        return _ExposureFamily(
            DesignMatrix(np.eye(len(codes)), indices, heights), scale, build_exposure
        )

    def _select_knots(self, name: str, count: int) -> list[Fraction]:
        """0, 1, and objects at evenly spaced ranks, far enough apart for floats."""
        values, rows = np.unique(self.floats[name].round(6), return_index=True)
        rows = rows[(values > 0) & (values < 1)]
        if len(rows) > count - 2:
            rows = rows[np.arange(1, count - 1) * len(rows) // (count - 1)]
        return [ZERO, *(self.columns[name][row] for row in rows), ONE]


def _compute_regret(
    decisions: Sequence[Decision], g: Function, names: Sequence[str], loss: Loss, precision: int
) -> Real:
    """The regret against the rule whose exposure is `g`, which takes rational values."""
    regret: Real = ZERO
    for x, gamma, y in decisions:
        exposure = g.at(dict(zip(names, x, strict=True)), precision)
        assert isinstance(exposure, Fraction)
        predictor_loss = loss(y, gamma, precision)
        rule_loss = (
            log(1 + exp(exposure if y else -exposure, precision), precision)
            if isinstance(loss, LogLoss)
            else loss(y, (1 - exposure) / 2, precision)
        )
        assert not isinstance(predictor_loss, float)
        assert not isinstance(rule_loss, float)
        regret += predictor_loss - rule_loss
    return regret


def _convert_to_rule(g: Function, loss: Loss) -> Function:
    form = Exposure.from_loss(loss)
    if isinstance(g, Grid) and form is Exposure.LINEAR:
        return g.map_values(form.to_decision)
    return ExposedRule(g, form)

"""Expert advice by defensive forecasting: Forecaster plays a root of the experts' stake."""

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from fractions import Fraction
from operator import itemgetter
from typing import NamedTuple

from k29.arithmetic.exact import Number, Point, validate_integer
from k29.arithmetic.fixed import nearest_divide
from k29.arithmetic.verdicts import get_working_precision, validate_bits
from k29.errors import IllegalMove, InputError
from k29.experts.advice import Advice, AdviceFunction, AdviceSource, Expert
from k29.experts.fixed_point import (
    LEARNING_RATES,
    LossPair,
    create_fixed_exp,
    create_fixed_log,
    create_fixed_loss,
    validate_loss,
)
from k29.experts.pool import MAX_STRATEGIES, Weights, validate_weights
from k29.experts.stakes import compute_stake
from k29.players.takemura import search_safe_move
from k29.players.turns import TurnOrderValidator

_GRID_GUARD = 8
"""With constant advice, forecasts are multiples of 2^−(bits + 8)."""


class DefensiveAggregator:
    """A Forecaster whose regret against each expert k is at most ln((1 + n·2^−bits)/wₖ)/η.

    Under log loss he never plays 0 or 1, and starts again from the prior weights once every expert
    has an infinite loss.

    Parameters
    ----------
    experts
        Numbers, functions of the object, Predictors, or `ForecastDependentExpert`s. An integer K
        stands for K experts whose advice is the object's K coordinates.
    weights
        Positive prior weights that sum to at most 1. They are equal by default.
    loss
        "square" (η = 2) or "log" (η = 1).
    bits
        Each move's gain is at most 2^−bits.

    Attributes
    ----------
    advice : tuple of Fraction
        Each expert's advice at the latest forecast.

    Examples
    --------
    >>> import k29
    >>> player = k29.DefensiveAggregator(2, loss="log")
    >>> player.forecast(["1/4", "3/4"])
    Fraction(1, 2)
    >>> player.observe(1)
    >>> player.forecast(["1/4", "3/4"])
    Fraction(5, 8)
    """

    def __init__(
        self,
        experts: Iterable[Expert] | int,
        weights: Weights = None,
        *,
        loss: str = "square",
        bits: int = 64,
    ) -> None:
        self._dimension = None
        if isinstance(experts, int):
            self._dimension = validate_integer(experts, "experts", 1, MAX_STRATEGIES)
            experts = map(itemgetter, range(self._dimension))
        self._experts = AdviceSource(experts)
        self.weights = validate_weights(weights, len(self._experts))
        self.loss, self.bits = validate_loss(loss), validate_bits(bits)
        self.advice: Advice = ()
        self._scale = get_working_precision(self.bits)
        self._log_weights = self._compute_prior_log_weights()
        """ln(Wₖ/max W) in fixed point, for each expert k of finite loss."""
        self._latest_forecast: Fraction | None = None
        self._turn_order: TurnOrderValidator[Advice] = TurnOrderValidator()

    def forecast(self, x: Number | Sequence[Number] = ()) -> Fraction:
        """Announce the forecast for the object x.

        Parameters
        ----------
        x
            The object: a number, or a sequence of them.

        Returns
        -------
        Fraction

        Examples
        --------
        >>> DefensiveAggregator([0, 1]).forecast()
        Fraction(1, 2)
        """
        p, advice = self._find_forecast(self._turn_order.accept_object(x), self._experts)
        self._latest_forecast = p
        self._turn_order.pending = self.advice = advice
        return p

    def preview_forecast(self, x: Number | Sequence[Number] = ()) -> Fraction:
        """Compute the next round's forecast from copies of the experts, and change nothing.

        Parameters
        ----------
        x
            The object. No round may be waiting for its label.

        Returns
        -------
        Fraction
            What `forecast` would return.

        Examples
        --------
        >>> player = DefensiveAggregator(2, loss="log")
        >>> player.preview_forecast([0, 1]), player.forecast([1, "1/2"])
        (Fraction(1, 2), Fraction(3, 4))
        """
        return self._find_forecast(self._turn_order.accept_object(x), deepcopy(self._experts))[0]

    def observe(self, y: Number) -> None:
        """Receive the label of the latest object.

        Parameters
        ----------
        y
            0 or 1.

        Examples
        --------
        >>> player = DefensiveAggregator([0, 1])
        >>> _ = player.forecast()
        >>> player.observe(1)
        >>> float(round(player.forecast(), 3))
        0.831
        """
        advice, label = self._turn_order.accept_label(y)
        self._experts.observe(label)
        rate = LEARNING_RATES[self.loss]
        log_weights = {
            k: log_weight - rate * loss
            for k, log_weight in self._log_weights.items()
            if (loss := self._compute_losses(advice[k])[label]) is not None
        }
        self._log_weights = _normalize_log_weights(log_weights) or self._compute_prior_log_weights()

    def _find_forecast(self, x: Point, experts: AdviceSource) -> tuple[Fraction, Advice]:
        if self._dimension not in (None, len(x)):
            cause = f"x must have {self._dimension} coordinates, one for each expert"
            raise IllegalMove("Reality", self._turn_order.round, f"{cause}; got {len(x)}")
        function = experts.request_advice(x, self._turn_order.round)
        if (advice := function.get_constant_advice()) is not None:
            return self._solve_constant_advice(advice), advice
        p, advice, _ = self._search_safe_move(function)
        return p, advice

    def _compute_prior_log_weights(self) -> dict[int, int]:
        compute_log = create_fixed_log(self._scale)
        return _normalize_log_weights(
            {k: compute_log(*w.as_integer_ratio()) for k, w in enumerate(self.weights)}
        )

    def _compute_losses(self, gamma: Fraction) -> LossPair:
        return create_fixed_loss(self.loss, self._scale)(*gamma.as_integer_ratio())

    def _solve_constant_advice(self, advice: Sequence[Fraction]) -> Fraction:
        """The root of S has a closed form: the Bayes mixture, or the Aggregating Algorithm."""
        grid, first = self.bits + _GRID_GUARD, advice[0]
        if all(gamma == first for gamma in advice) and (self.loss == "square" or 0 < first < 1):
            return first
        solve = self._solve_log_loss if self.loss == "log" else self._solve_square_loss
        return Fraction(solve(advice, grid), 1 << grid)

    def _solve_log_loss(self, advice: Sequence[Fraction], grid: int) -> int:
        """S = (m − p)·Σ Wₖ/(p·(1 − p)) for the weighted mean m of the advice.

        Near 0 and 1 the gain is small only if p is on the side of m towards 1/2.
        """
        compute_exp, total, weighted_sum = create_fixed_exp(self._scale), 0, 0
        for k, log_weight in self._log_weights.items():
            weight, (a, b) = compute_exp(log_weight), advice[k].as_integer_ratio()
            total, weighted_sum = total + weight, weighted_sum + weight * a // b
        index, quarter = nearest_divide(weighted_sum << grid, total), 1 << grid - 2
        return index + (index < quarter) - (index > 3 * quarter)

    def _solve_square_loss(self, advice: Sequence[Fraction], grid: int) -> int:
        """The root is 1/2 + ln(G(1)/G(0))/4, where G(y) = Σ Wₖ·exp(−2·(y − γₖ)²)."""
        scale, if_zero, if_one = self._scale, 0, 0
        compute_exp = create_fixed_exp(scale)
        for k, log_weight in self._log_weights.items():
            loss_if_zero, loss_if_one = self._compute_losses(advice[k])
            assert loss_if_zero is not None
            assert loss_if_one is not None
            if_zero += compute_exp(log_weight - 2 * loss_if_zero)
            if_one += compute_exp(log_weight - 2 * loss_if_one)
        offset = nearest_divide(create_fixed_log(scale)(if_one, if_zero), 4 << scale - grid)
        return min(max((1 << grid - 1) + offset, 0), 1 << grid)

    def _search_safe_move(self, function: AdviceFunction) -> _Evaluation:
        margin = int(self.loss == "log")  # The number of grid steps to keep from 0 and from 1.

        def evaluate_move(index: int, grid: int, precision: int) -> _Evaluation:
            p = Fraction(min(max(index, margin), (1 << grid) - margin), 1 << grid)
            advice = function.evaluate(p, precision)
            return _Evaluation(p, advice, self._estimate_stake(p, advice, precision))

        def create_estimator(grid: int, precision: int) -> Callable[[int], int]:
            def estimate_stake(index: int) -> int:
                p, _, stake = evaluate_move(index, grid, precision)
                # Under log loss S has poles at 0 and 1, which would slow the secant method.
                a, b = p.as_integer_ratio()
                return (stake * a * (b - a) << grid) // (b * b) if margin else stake

            return estimate_stake

        def accept_move(index: int, grid: int, precision: int) -> _Evaluation | None:
            p, _, stake = evaluation = evaluate_move(index, grid, precision)
            is_small = max((1 - p) * stake, -p * stake) <= 1 << precision - self.bits - 2
            return evaluation if is_small else None

        try:
            return search_safe_move(create_estimator, accept_move, self.bits, self._latest_forecast)
        except IllegalMove:
            raise
        except InputError as error:
            cause = f"the advice must be a continuous function of p, but {error}"
            raise IllegalMove("Sceptic", function.n, cause) from None

    def _estimate_stake(self, p: Fraction, advice: Sequence[Fraction], scale: int) -> int:
        """S/max W in units of 2^−scale. The true max W is at most 1 plus the total gain."""
        compute_losses, shift = create_fixed_loss(self.loss, scale), scale - self._scale
        experts = [
            (log_weight << shift, compute_losses(*advice[k].as_integer_ratio()))
            for k, log_weight in self._log_weights.items()
        ]
        losses = compute_losses(*p.as_integer_ratio())
        result = compute_stake(losses, experts, LEARNING_RATES[self.loss], 0, scale)
        assert result is not None
        return result[0]


class _Evaluation(NamedTuple):
    p: Fraction
    advice: Advice
    stake: int


def _normalize_log_weights(log_weights: dict[int, int]) -> dict[int, int]:
    largest = max(log_weights.values(), default=0)
    return {k: log_weight - largest for k, log_weight in log_weights.items()}

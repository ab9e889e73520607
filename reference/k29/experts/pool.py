"""Classes of strategies with their prior weights, and the pool that runs them.

A strategy, or expert, is a Predictor, a decision rule x ↦ γ, or a number. Each player and each
verifier runs its own copies in an `ExpertPool`.
"""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import cast

from k29.arithmetic.exact import ONE, ZERO, Number, Point, exact, quote_value, validate_integer
from k29.errors import IllegalMove, InputError
from k29.games.moves import as_probability
from k29.games.roles import Predictor
from k29.games.rounds import Decision

MAX_STRATEGIES = 1_000_000

type Strategy = Predictor | Callable[[Point], Number] | Number
type Weights = Iterable[Number] | None


def get_label_probability(y: int, gamma: Fraction) -> Fraction:
    """The probability that the decision γ gives to the label y."""
    return gamma if y else 1 - gamma


def _compute_default_tail(k: int) -> Fraction:
    return Fraction(1, 1 << k * k)


@dataclass(frozen=True)
class Countable:
    """The class strategy(0), strategy(1), …, with the weights wₖ = tail(k) − tail(k + 1).

    Parameters
    ----------
    strategy
        Creates strategy k.
    tail
        The total weight of the strategies from k on. It must be positive and strictly decreasing,
        with tail(0) ≤ 1. The default is 2^−k².
    limit
        The maximum number of strategies that are run.

    Examples
    --------
    >>> import k29
    >>> k29.Countable(k29.KrichevskyTrofimov).get_weight(1)
    Fraction(7, 16)
    """

    strategy: Callable[[int], Strategy]
    tail: Callable[[int], Number] = _compute_default_tail
    limit: int = 1000

    def __post_init__(self) -> None:
        if not (callable(self.strategy) and callable(self.tail)):
            raise InputError("strategy and tail must be functions of k")
        validate_integer(self.limit, "limit", 1, MAX_STRATEGIES)
        if (total_weight := exact(self.tail(0))) > 1:
            raise InputError(f"tail(0) must be at most 1; got {quote_value(total_weight)}")
        self.get_weight(0)

    def get_weight(self, k: int) -> Fraction:
        """Return wₖ, or raise `InputError` if it or the remaining tail is not positive."""
        before, after = exact(self.tail(k)), exact(self.tail(k + 1))
        if not before > after > 0:
            raise InputError(
                f"tail must be positive and decreasing, but tail({k}) = {quote_value(before)} and "
                f"tail({k + 1}) = {quote_value(after)}; return Fractions, since floats underflow"
            )
        return before - after


class ExpertPool:
    """The strategies that are being run. Those of a countable class are added by `add_next`."""

    def __init__(self, strategies: Iterable[Strategy] | Countable, weights: Weights) -> None:
        self.members: list[Predictor] = []
        self.weights: list[Fraction] = []
        self.tail = ZERO
        """The total weight of the strategies that have not been added."""
        self.round_count = 0
        self._history: list[tuple[Point, int]] = []
        self._countable = strategies if isinstance(strategies, Countable) else None
        if not isinstance(strategies, Countable):
            self.members = list(map(as_strategy, validate_sequence(strategies, "strategies")))
            self.weights = validate_weights(weights, len(self.members))
        elif weights is None:
            self.tail = exact(strategies.tail(0))
        else:
            raise InputError("weights must be None for a Countable, whose tail defines them")

    def get_advice(self, x: Point) -> list[Fraction]:
        n = self.round_count + 1
        return [request_advice(member, x, k, n) for k, member in enumerate(self.members)]

    def observe(self, x: Point, y: int) -> None:
        self.round_count += 1
        if self._countable is not None:
            self._history.append((x, y))
        for member in self.members:
            member.observe(y)

    @property
    def can_add(self) -> bool:
        return self._countable is not None and len(self.members) < self._countable.limit

    def add_next(self) -> list[tuple[Fraction, int]]:
        """Run the next strategy on the past rounds, and return its advice with each label."""
        assert self._countable is not None
        k, advice_history = len(self.members), []
        weight, member = self._countable.get_weight(k), as_strategy(self._countable.strategy(k))
        for n, (x, y) in enumerate(self._history, 1):
            advice_history.append((request_advice(member, x, k, n), y))
            member.observe(y)
        self.members.append(member)
        self.weights.append(weight)
        self.tail -= weight
        return advice_history


def create_finite_pool(strategies: Iterable[Strategy], weights: Weights) -> ExpertPool:
    return ExpertPool(validate_sequence(strategies, "strategies"), weights)


def as_strategy(source: object) -> Predictor:
    """A Predictor is copied, so that one list can be given to several players and verifiers."""
    if isinstance(source, type):
        raise InputError(f"a strategy is an instance, not a class: write {source.__name__}(...)")
    if hasattr(source, "predict") and hasattr(source, "observe"):
        return cast(Predictor, deepcopy(source))
    try:
        return _StatelessStrategy(source if callable(source) else as_probability(source))
    except InputError as error:
        kinds = "a Predictor, a function of the object, or a number in [0, 1]"
        raise InputError(f"{error}; a strategy is {kinds}") from None


@dataclass(frozen=True)
class _StatelessStrategy:
    rule: Callable[[Point], Number] | Fraction

    def predict(self, x: Point) -> Number:
        return self.rule(x) if callable(self.rule) else self.rule

    def observe(self, y: int) -> None:
        pass


def request_advice(strategy: Predictor, x: Point, k: int, n: int) -> Fraction:
    """The validated move of strategy k in round n."""
    move = strategy.predict(x)
    try:
        return as_probability(move.gamma if isinstance(move, Decision) else move)
    except InputError as error:
        raise IllegalMove(f"Strategy {k}", n, str(error)) from None


def validate_sequence[T](values: Iterable[T], name: str) -> list[T]:
    if isinstance(values, Countable):
        raise InputError(f"{name} must be a finite sequence; only BayesMixture takes a Countable")
    if isinstance(values, str | Mapping | set) or not isinstance(values, Iterable):
        raise InputError(f"{name} must be a sequence; got {quote_value(values)}")
    items = list(islice(values, MAX_STRATEGIES + 1))
    if not 1 <= len(items) <= MAX_STRATEGIES:
        raise InputError(f"{name} must have from 1 to {MAX_STRATEGIES:,} items")
    return items


def validate_weights(weights: Weights, expert_count: int) -> list[Fraction]:
    """Exact positive weights whose sum is at most 1. The default is equal weights."""
    if weights is None:
        return [ONE / expert_count] * expert_count
    values = [exact(weight) for weight in validate_sequence(weights, "weights")]
    if len(values) != expert_count:
        raise InputError(f"expected {expert_count} weights, one for each expert; got {len(values)}")
    if min(values) <= 0:
        raise InputError(f"weights must be positive; got {quote_value(min(values))}")
    if sum(values) > 1:
        raise InputError(
            f"weights must sum to at most 1; got {quote_value(sum(values))}. Scale them down, "
            "and give decimals as text, since the float 0.1 is above 1/10"
        )
    return values


def validate_rate(rate: Number) -> Fraction:
    if (value := exact(rate)) <= 0:
        raise InputError(f"rate must be positive; got {quote_value(rate)}")
    return value

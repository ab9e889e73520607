"""What a search tries to violate: a user's chain, the Theorem or Proposition 1."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from math import inf, sqrt
from typing import Any, NamedTuple

from k29.arithmetic.enclosure import Real, approximate, get_lower, get_upper
from k29.arithmetic.exact import ZERO
from k29.arithmetic.sizes import limit_size
from k29.arithmetic.verdicts import HOLDS, VIOLATED, Verdict, combine_verdicts, judge_at_most
from k29.claims import proposition1, theorem
from k29.claims.totals import compute_norm
from k29.errors import Indeterminate
from k29.expressions.evaluation_cache import EvaluationCache
from k29.expressions.tree import Node
from k29.games.capital import gain
from k29.games.kernel_game import KernelGame
from k29.games.real_losses import is_builtin_loss
from k29.games.round_values import compute_norm_increase
from k29.games.rounds import Decision, Round
from k29.games.stakes import StakeValue
from k29.search.rule_estimator import LabelCounts, RuleEstimator, RuleParameters
from k29.workbench.chains import Chain
from k29.workbench.configs import Bound
from k29.workbench.links import ProvedPairs, normalize_text


class Evaluation[State](NamedTuple):
    """A claim after one round. It guides the search; only the verifier's verdict is reported."""

    verdict: Verdict
    scores: tuple[float, ...]
    """Numbers that rise as the claim comes closer to being violated."""
    measure: float | None
    state: State


class SearchObjective[State](ABC):
    """Evaluates a claim incrementally. A `State` is never changed, so games can share it."""

    game: KernelGame
    score_count: int
    """The number of `Evaluation.scores` that the beam search maximises, one at a time."""
    measure_name: str | None = None
    proved_bound: Real | None = None
    """A bound on the measure that is proved for every game."""
    witness_description: str | None = None

    @abstractmethod
    def create_initial_state(self) -> State: ...

    @abstractmethod
    def evaluate_round(
        self, state: State, n: int, round: Round[Any, int], stake_value: StakeValue
    ) -> Evaluation[State]:
        """Evaluate the claim after round n, from the `state` after round n − 1."""

    @abstractmethod
    def get_claim(self, state: State) -> Bound | Chain:
        """Return the claim for the verifier to check on this game."""

    @abstractmethod
    def certify_measure(self, state: State, rounds: Sequence[Round[Any, int]]) -> Fraction:
        """Return a proved lower bound on the measure in this game."""


class _ChainState(NamedTuple):
    cache: EvaluationCache
    proved: Sequence[ProvedPairs]


class ChainObjective(SearchObjective[_ChainState]):
    """There is one score for each link that is an inequality, and one for the `measure`."""

    def __init__(self, game: KernelGame, chain: Chain, measure: str | None = None) -> None:
        self.game, self._chain, self.measure_name = game, chain, measure
        self._quantities, self._links = chain.resolve_links(game)
        self._measure = (
            None if measure is None else self._quantities.resolve_term(normalize_text(measure))
        )
        self._inequalities = [link for link in self._links if not link.is_equality]
        self.score_count = len(self._inequalities) + (measure is not None)

    def create_initial_state(self) -> _ChainState:
        cache = self._quantities.create_initial_cache(self.game.precision)
        return _ChainState(cache, [frozenset()] * len(self._links))

    def evaluate_round(
        self, state: _ChainState, n: int, round: Round[Any, int], stake_value: StakeValue
    ) -> Evaluation[_ChainState]:
        cache = self._quantities.add_binary_round(state.cache, n, round, stake_value)
        pairs = zip(self._links, state.proved, strict=True)
        results = [link.judge_round(cache, previous) for link, previous in pairs]
        scores = [_estimate_score(cache, link.lesser, link.greater) for link in self._inequalities]
        measure = None
        if self._measure is not None:
            scores.append(_estimate_score(cache, self._measure))
            measure = scores[-1] if scores[-1] > -inf else None
        verdict = combine_verdicts(verdict for verdict, _ in results)
        next_state = _ChainState(cache, [proved for _, proved in results])
        return Evaluation(verdict, tuple(scores), measure, next_state)

    def get_claim(self, state: _ChainState) -> Chain:
        return self._chain

    def certify_measure(self, state: _ChainState, rounds: Sequence[Round[Any, int]]) -> Fraction:
        assert self._measure is not None
        return get_lower(state.cache.get_value(self._measure))


def _estimate_score(cache: EvaluationCache, term: Node, subtrahend: Node | None = None) -> float:
    try:
        offset = 0.0 if subtrahend is None else approximate(cache.get_value(subtrahend))
        return approximate(cache.get_value(term)) - offset
    except Indeterminate:
        return -inf


class _TheoremState(NamedTuple):
    norm_squared: Real
    allowance: Real


class TheoremObjective(SearchObjective[_TheoremState]):
    """The least constant that fits a game of n rounds is √((Qₙ − allowance)/n).

    The score is its square, which ranks games in the same order.
    """

    score_count, measure_name = 1, "constant"

    def __init__(self, game: KernelGame, constant: Fraction) -> None:
        self.game, self._bound, self._rate = game, Bound(theorem.NAME, constant), constant**2
        self.proved_bound = _get_proved_constant(game)

    def create_initial_state(self) -> _TheoremState:
        return _TheoremState(ZERO, ZERO)

    def evaluate_round(
        self, state: _TheoremState, n: int, round: Round[Fraction, int], stake_value: StakeValue
    ) -> Evaluation[_TheoremState]:
        (_, p, y), (stake, total, diagonal), precision = round, stake_value, self.game.precision
        increase = compute_norm_increase(total, diagonal, [y - p])
        norm_squared = limit_size(increase + state.norm_squared, precision)
        allowance = limit_size(2 * gain(stake[0], p) + state.allowance, precision)
        excess = norm_squared - allowance
        verdict, rate = judge_at_most(excess, self._rate * n), approximate(excess) / n
        return Evaluation(verdict, (rate,), rate, _TheoremState(norm_squared, allowance))

    def get_claim(self, state: _TheoremState) -> Bound:
        return self._bound

    def certify_measure(self, state: _TheoremState, rounds: Sequence[Round[Any, int]]) -> Fraction:
        rate = max(get_lower(state.norm_squared - state.allowance), ZERO) / len(rounds)
        return get_lower(compute_norm(rate, self.game.precision))


class _RegretState(NamedTuple):
    total_loss: float
    stake_values: tuple[StakeValue, ...]
    label_counts: LabelCounts
    rule_parameters: RuleParameters


class RegretObjective(SearchObjective[_RegretState]):
    """The least constant that fits a game is about the largest regret/((‖e∘D‖ + 1)·√n)."""

    score_count, measure_name = 1, "constant"

    def __init__(self, game: KernelGame, constant: Fraction) -> None:
        assert game.loss is not None
        self.game, self._loss, self._constant = game, game.loss, constant
        self._estimator = RuleEstimator(game.loss, game.space, game.precision)
        self.witness_description = self._estimator.description
        self.proved_bound = _get_proved_constant(game)

    def create_initial_state(self) -> _RegretState:
        return _RegretState(0.0, (), {}, ZERO)

    def evaluate_round(
        self, state: _RegretState, n: int, round: Round[Decision, int], stake_value: StakeValue
    ) -> Evaluation[_RegretState]:
        x, move, y = round
        label_counts = self._estimator.count_label(state.label_counts, x, y)
        total_loss = state.total_loss + approximate(self._loss(y, move.gamma, 64))
        stake_values = (*state.stake_values, stake_value)
        ratio, parameters = self._estimator.estimate_worst_rule(total_loss, label_counts)
        constant = ratio / sqrt(n)
        verdict = VIOLATED if constant > self._constant else HOLDS
        next_state = _RegretState(total_loss, stake_values, label_counts, parameters)
        return Evaluation(verdict, (constant,), constant, next_state)

    def get_claim(self, state: _RegretState) -> Bound:
        rule = self._estimator.create_rule(state.rule_parameters)
        return Bound(proposition1.NAME, self._constant, rule)

    def certify_measure(
        self, state: _RegretState, rounds: Sequence[Round[Decision, int]]
    ) -> Fraction:
        """Solve regret = (‖e∘D‖ + 1)·√(C²·n + allowance) for C, rounding down."""
        rule, space = self._estimator.create_rule(state.rule_parameters), self.game.space
        loss: Any = self._loss  # Neither Predictor nor a witness has an infinite loss.
        precision, regret, total_gain = self.game.precision, ZERO, ZERO
        for (x, move, y), value in zip(rounds, state.stake_values, strict=True):
            total_gain += get_upper(self.game.label_space.compute_gain(move, [value.stake]))
            rule_gamma = rule.at(dict(zip(space.names, x, strict=True)), precision)
            regret += loss(y, move.gamma) - loss(y, rule_gamma)
        norm = compute_norm(
            rule.compose_exposure(loss).compute_norm_squared_in(space, precision), precision
        )
        ratio = max(get_lower(regret / (norm + 1)), ZERO)
        rate = max(ratio**2 - 2 * total_gain, ZERO) / len(rounds)
        return get_lower(compute_norm(rate, precision))


def _get_proved_constant(game: KernelGame) -> Real | None:
    """Enclose the constant of the Theorem or of Proposition 1, if its assumptions are proved.

    A stated c_F² and the optimality of a user's path are checked only in the rounds that are
    played, so they give no bound for every game.
    """
    kernel, loss = game.kernel, game.loss
    if not game.is_standard or not kernel.positive or kernel.has_stated_constant:
        return None
    if loss is not None and not is_builtin_loss(loss):
        return None
    return compute_norm(game.compute_rate(game.enclose_c_squared(game.precision)), game.precision)

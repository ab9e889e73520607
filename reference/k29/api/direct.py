"""Verifiers of the direct approach. Each is given x, γ and y, and runs the strategies itself."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from k29.api.running import run_game
from k29.arithmetic.exact import Number, Point
from k29.arithmetic.verdicts import validate_bits
from k29.claims.bayes import BayesCheck, choose_bits
from k29.claims.findings import Finding, iterate_round_fields
from k29.claims.regret import AggregatingCheck, WeakAggregatingCheck
from k29.experts.pool import (
    Countable,
    ExpertPool,
    Strategy,
    Weights,
    create_finite_pool,
    validate_rate,
)
from k29.experts.state import AdvisedDecision
from k29.files.streams import PathLike
from k29.games.decision import DecisionRound
from k29.games.moves import as_label, as_probability, validate_move
from k29.games.rounds import BareDecision, Move, Round
from k29.kernels.points import as_point
from k29.verification.direct_config import LevinConfig, MixtureConfig
from k29.verification.verifier import Verifier


class _DirectJudge(Verifier[Any]):
    def observe(self, x: Number | Sequence[Number], gamma: Number, y: Number) -> None:
        """Judge one more round.

        Parameters
        ----------
        x, gamma, y
            The object, Predictor's decision, and the label.

        Examples
        --------
        >>> judge = BayesJudge(["1/4", "3/4"])
        >>> judge.observe((), "1/4", 1)
        >>> judge.verdict
        <Verdict.VIOLATED: 'violated'>
        """
        n = self.state.round_count + 1
        point = validate_move(as_point, x, "Reality", n)
        label = validate_move(as_label, y, "Reality", n)
        decision = validate_move(as_probability, gamma, "Predictor", n)
        self.process_round(Round((), self._create_move(point, decision, label), label))

    def check(
        self, rounds: Iterable[DecisionRound | Move], *, trace: PathLike | None = None
    ) -> Finding:
        """Judge further rounds.

        Parameters
        ----------
        rounds
            Objects with the fields `x`, `gamma` and `y`, such as those of `decision_protocol`.
        trace
            Where to write all the rounds so far, with each strategy's advice, for `verify`.

        Returns
        -------
        Finding
            The finding on the regret. It is undecided if there has been no round.

        Examples
        --------
        >>> import k29
        >>> rounds = k29.decision_protocol(k29.Recorded("110"), k29.BayesMixture([0, "1/2"]), "log")
        >>> k29.BayesJudge([0, "1/2"]).check(rounds).verdict
        <Verdict.HOLDS: 'holds'>
        """
        if trace is not None:
            self.config.get_header(for_trace=True)  # Raises before any round is consumed.
        for x, gamma, y in iterate_round_fields(rounds, "x", "gamma", "y"):
            self.observe(x, gamma, y)
        if trace is not None:
            run_game(self.config, self.state.rounds, trace=trace)
        return next(iter(self.findings.values()))

    def _create_move(self, x: Point, gamma: Fraction, y: int) -> AdvisedDecision | BareDecision:
        return BareDecision(gamma)


class _MixtureJudge(_DirectJudge):
    def __init__(
        self, algorithm: str, pool: ExpertPool, bits: int | None, rate: Fraction | None = None
    ) -> None:
        self._pool = pool
        config = MixtureConfig(
            algorithm=algorithm,
            weights=list(pool.weights),
            bits=None if bits is None else validate_bits(bits),
            rate=rate,
            countable_pool=pool if pool.tail else None,
        )
        super().__init__(config)

    def _create_move(self, x: Point, gamma: Fraction, y: int) -> AdvisedDecision:
        try:
            advice = self._pool.get_advice(x)
            self._pool.observe(x, y)
        except BaseException:
            self._record_unchecked(self.state.round_count + 1)
            raise
        return AdvisedDecision(gamma, advice)


class BayesJudge(_MixtureJudge):
    """Checks that the log-loss regret against each strategy k is at most ln(1/wₖ).

    Parameters
    ----------
    strategies, weights
        As for `BayesMixture`.
    bits
        Rounding is allowed 2^−bits a round. By default a finite class is allowed nothing, and a
        `Countable` has 64 bits.

    Examples
    --------
    >>> judge = BayesJudge([0, 1])
    >>> judge.observe((), "1/2", 1)
    >>> judge.verdict
    <Verdict.HOLDS: 'holds'>
    """

    def __init__(
        self,
        strategies: Iterable[Strategy] | Countable,
        weights: Weights = None,
        bits: int | None = None,
    ) -> None:
        pool = ExpertPool(strategies, weights)
        super().__init__(BayesCheck.name, pool, choose_bits(strategies, bits))


class AggregatingJudge(_MixtureJudge):
    """Checks that the square-loss regret against each strategy k is at most ½·ln(1/wₖ).

    Parameters
    ----------
    strategies, weights
        As for `AggregatingAlgorithm`.
    bits
        Rounding is allowed 2^−bits a round, or nothing if `bits` is None.

    Examples
    --------
    >>> judge = AggregatingJudge([0, 1])
    >>> judge.observe((), 0, 1)
    >>> print(judge.findings["aggregating"].witness)
    strategy 1
    """

    def __init__(
        self, strategies: Iterable[Strategy], weights: Weights = None, bits: int | None = 64
    ) -> None:
        super().__init__(AggregatingCheck.name, create_finite_pool(strategies, weights), bits)


class WeakAggregatingJudge(_MixtureJudge):
    """Checks that the absolute-loss regret against each k is at most (ln(1/wₖ)/c + c/4)·√n.

    Parameters
    ----------
    strategies, weights, rate
        As for `WeakAggregatingAlgorithm`. `rate` is c.
    bits
        Rounding is allowed 2^−bits a round, or nothing if `bits` is None.

    Examples
    --------
    >>> judge = WeakAggregatingJudge([0, 1])
    >>> judge.observe((), "1/2", 1)
    >>> judge.verdict
    <Verdict.HOLDS: 'holds'>
    """

    def __init__(
        self,
        strategies: Iterable[Strategy],
        weights: Weights = None,
        bits: int | None = 64,
        *,
        rate: Number = 2,
    ) -> None:
        pool = create_finite_pool(strategies, weights)
        super().__init__(WeakAggregatingCheck.name, pool, bits, validate_rate(rate))


class LevinJudge(_DirectJudge):
    """Checks that log loss is at most −ln M_{L,T}(s), and that M_{L,T} is a semimeasure.

    Parameters
    ----------
    length, steps
        L and T, as for `LevinPredictor`.

    Examples
    --------
    >>> judge = LevinJudge(8)
    >>> judge.observe((), "1/2", 1)
    >>> list(judge.findings), judge.verdict
    (['levin', 'semimeasure'], <Verdict.HOLDS: 'holds'>)
    """

    def __init__(self, length: int = 16, steps: int = 64) -> None:
        super().__init__(LevinConfig(length=length, steps=steps))

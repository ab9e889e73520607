"""The verifier: the only code that raises precision, applies assumptions and combines verdicts.

A long game is judged in blocks. Each check is first evaluated on interval arrays, which decides
the rounds whose margin is clear. Every other round is judged like a round of a short game.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from k29.arithmetic.verdicts import (
    HOLDS,
    UNDECIDED,
    VIOLATED,
    Verdict,
    combine_verdicts,
    get_precision_schedule,
)
from k29.claims.checks import Check, Comparison, report_unchecked
from k29.claims.findings import NO_ROUNDS, Finding, Result
from k29.errors import Indeterminate, NotEvaluated
from k29.games.rounds import MoveView, Round
from k29.games.state import GameState
from k29.verification.config import GameConfig
from k29.verification.outcome import Outcome
from k29.verification.tracking import CheckTracker
lazy from k29.games.blocks import Block
lazy from k29.verification.batches import BlockComparisons, iterate_batches, iterate_segments

type Observer = Callable[[Verifier[Any]], object]
"""Called with the verifier after each round."""
type CheckFactories = Iterable[Callable[[Any], Check[Any]]]


class BlockObserver(ABC):
    """An `Observer` that can take many rounds at once. Any other observer rules out blocks."""

    observes_comparisons = False
    """If so, each round of a block in which a check may fail is judged on its own and gets the
    usual call, and the other rounds go to `observe_segment`."""

    @abstractmethod
    def __call__(self, verifier: Verifier[Any]) -> None: ...

    def observe_block(self, block: Block) -> None:  # noqa: B027
        """Called after the rounds of a block are judged, in place of one call for each."""

    def observe_segment(  # noqa: B027
        self, verifier: Verifier[Any], segment: Block, comparisons: BlockComparisons
    ) -> None:
        """Called after rounds in which every check holds, with a comparison for each tracker."""


class Verifier[State: GameState[Any, Any]](Result):
    """Takes the rounds of one game in order, and evaluates every check after each.

    `round_count` is the number of rounds that the caller expects to judge, in this game and in
    others like it. It selects between blocks and single rounds, which give the same verdicts.
    """

    def __init__(
        self,
        config: GameConfig[State],
        extra_checks: CheckFactories = (),
        observers: Iterable[Observer] = (),
        round_count: int | None = None,
    ) -> None:
        self.config, self.state, self._observers = config, config.create_state(), list(observers)
        self._precision_schedule = get_precision_schedule(self.state.precision)
        self.trackers: dict[str, CheckTracker] = {}
        """By the checks' names. A repeated name gets a number."""
        extras = [create_check(self.state) for create_check in extra_checks]
        for check in *config.create_checks(self.state), *extras:
            name, count = check.name, 1
            while name in self.trackers:
                name = f"{check.name} ({(count := count + 1)})"
            self.trackers[name] = CheckTracker(check, name)
        self.uses_blocks = (
            round_count is not None
            and all(tracker.check.supports_blocks for tracker in self.trackers.values())
            and all(isinstance(observer, BlockObserver) for observer in self._observers)
            and self.state.is_faster_in_blocks(round_count)
        )

    def process_round(self, round: Round[Any, Any]) -> None:
        """Judge one more round. One that the state rejects changes nothing."""
        n = self.state.round_count + 1
        self.state.validate_round(round, n)
        try:
            self.state.add_round(round)
            self._judge_latest_round()
        except BaseException:
            self._record_unchecked(n)
            raise
        for observer in self._observers:
            observer(self)

    def process_rounds(self, rounds: Iterable[Round[Any, Any]]) -> None:
        """Judge more rounds. With `uses_blocks`, a whole block is requested before it is judged."""
        if not self.uses_blocks:
            for round in rounds:
                self.process_round(round)
            return
        for batch in iterate_batches(self.state, rounds, is_quadratic=self.config.is_quadratic):
            block = self.state.evaluate_block(batch)
            if block is not None:
                self._process_block(block)
            for round in batch[len(block or ()) :]:
                self.process_round(round)

    def finish(self) -> Outcome:
        """Cross-check the state, evaluate the claims about the whole game, and summarise."""
        config, state = self.config, self.state
        cross_checked_rounds = config.cross_check(state)
        for tracker in self.trackers.values():
            tracker.record_comparison(None, self._decide_comparison(tracker.check.evaluate_game))
        if self.verdict is not HOLDS and (revised := config.create_revised_config(state)):
            round_count = state.round_count if self.uses_blocks else None
            outcome = verify_rounds(revised, state.rounds, round_count=round_count)
            return replace(outcome, findings={**self.findings, **outcome.findings})
        details = {}
        if cross_checked_rounds is not None:
            details["cross_checked_rounds"] = list(cross_checked_rounds)
        outcome = Outcome(
            config.get_header(for_trace=False),
            MoveView(state.rounds),
            self.findings,
            config.get_totals(state, state.precision),
            details=details,
            replay=(config, state.rounds),
        )
        return config.complete_outcome(outcome, self)

    @property
    def findings(self) -> dict[str, Finding]:
        """Each claim's finding by name, for the rounds so far."""
        reported = (tracker for tracker in self.trackers.values() if tracker.check.is_reported)
        findings = {tracker.name: self._get_finding(tracker) for tracker in reported}
        return findings | {finding.claim: finding for finding in self.assumptions}

    @property
    def verdict(self) -> Verdict:
        return combine_verdicts(finding.verdict for finding in self.findings.values())

    @property
    def running_verdict(self) -> Verdict:
        """The verdict on the rounds so far if the assumptions hold. It costs next to nothing."""
        trackers = self.trackers.values()
        return combine_verdicts(each.verdict for each in trackers if each.check.is_reported)

    @property
    def first_violated_round(self) -> int | None:
        """The first round so far in which a reported check is violated."""
        reported = (each for each in self.trackers.values() if each.check.is_reported)
        rounds = (each.reported_round for each in reported if each.verdict is VIOLATED)
        return min(filter(None, rounds), default=None)

    @cached_property
    def assumptions(self) -> Sequence[Finding]:
        return self.config.check_assumptions()

    def get_unproved_assumptions(self, check: Check[Any]) -> list[str]:
        unproved = (finding.claim for finding in self.assumptions if finding.verdict is not HOLDS)
        return [name for name in unproved if name in check.assumptions]

    def _get_finding(self, tracker: CheckTracker) -> Finding:
        finding = tracker.get_finding()
        if finding.verdict is not HOLDS:
            return finding
        if self.config.requires_rounds and not self.state.rounds:
            return replace(finding, verdict=UNDECIDED, note=NO_ROUNDS)
        if unproved := self.get_unproved_assumptions(tracker.check):
            note = f"it assumes {' and '.join(unproved)}, which is not proved"
            finding = replace(finding, last=None, consequence="")
            return replace(finding, verdict=UNDECIDED, round=None, note=note)
        return finding

    def _process_block(self, block: Block) -> None:
        n = block.first_n
        observers = [each for each in self._observers if isinstance(each, BlockObserver)]
        segment_observers = [each for each in observers if each.observes_comparisons]
        try:
            comparisons = {}
            for tracker in self.trackers.values():
                comparison = tracker.check.evaluate_block(block)
                if segment_observers:
                    comparison = comparison._replace(fails=comparison.fails & False)
                comparisons[tracker] = comparison
            for rows, is_decided in iterate_segments(comparisons, len(block)):
                segment = block[rows]
                n = segment.first_n
                self.state.add_block(segment)
                if not is_decided:
                    self._judge_latest_round()
                    for observer in segment_observers:
                        observer(self)
                    continue
                selected = {key: each.select_rows(rows) for key, each in comparisons.items()}
                for tracker, comparison in selected.items():
                    tracker.record_block(n, comparison)
                    tracker.check.conclude_block(segment, comparison)
                for observer in segment_observers:
                    observer.observe_segment(self, segment, selected)
        except BaseException:
            self._record_unchecked(n)
            raise
        for observer in observers:
            observer.observe_block(block)

    def _judge_latest_round(self) -> None:
        n = self.state.round_count
        for tracker in self.trackers.values():
            tracker.check.start_round()
            comparison = self._decide_comparison(tracker.check.evaluate)
            tracker.record_comparison(n, comparison)
            tracker.check.conclude_round(comparison)

    def _record_unchecked(self, n: int) -> None:
        for tracker in self.trackers.values():
            tracker.record_comparison(n, report_unchecked("an error left this round unchecked"))

    def _decide_comparison(self, evaluate: Callable[[int], Comparison | None]) -> Comparison | None:
        """Try a block's values if there are any, and then the whole precision schedule."""
        state, schedule = self.state, self._precision_schedule
        if not state.has_block_values:
            return self._evaluate_until_decided(evaluate, schedule)
        comparison = self._evaluate_until_decided(evaluate, schedule[:1])
        if comparison is None or comparison.verdict is not UNDECIDED or comparison.is_final:
            return comparison
        state.ignores_block_values = True
        try:
            return self._evaluate_until_decided(evaluate, schedule)
        finally:
            state.ignores_block_values = False

    @staticmethod
    def _evaluate_until_decided(
        evaluate: Callable[[int], Comparison | None], precisions: Iterable[int]
    ) -> Comparison | None:
        comparison = None
        for precision in precisions:
            try:
                comparison = evaluate(precision)
            except NotEvaluated as error:
                return report_unchecked(str(error))
            except Indeterminate as error:
                comparison = comparison or Comparison(UNDECIDED, note=f"it has no value: {error}")
            if comparison is None or comparison.verdict is not UNDECIDED or comparison.is_final:
                break
        return comparison


def verify_rounds(
    config: GameConfig[Any],
    rounds: Iterable[Round[Any, Any]],
    observers: Iterable[Observer] = (),
    extra_checks: CheckFactories = (),
    round_count: int | None = None,
) -> Outcome:
    """Judge a whole game.

    Parameters
    ----------
    config
        The kind of game and its settings.
    rounds
        The rounds in order. Without `round_count`, each is requested only after the one before
        has been judged.
    observers
        Functions that are called with the verifier after each round.
    extra_checks
        Functions that create further checks from the game's state.
    round_count
        The expected number of rounds. If it is large, the game may be judged in blocks.

    Returns
    -------
    Outcome
    """
    verifier = Verifier(config, extra_checks, observers, round_count)
    verifier.process_rounds(rounds)
    return verifier.finish()

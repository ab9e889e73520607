"""The test cases of a duel, for each shape of candidate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from k29.oracle.audit_config import AuditConfig
from k29.oracle.candidates import Candidate, CandidateError, FailureKind
from k29.oracle.game import Game
from k29.oracle.runs import TestRun, run_candidate, shrink_failure
from k29.oracle.suite import DEFAULT_ROUND_COUNT, create_lanes, create_suite, precompute_labels
lazy from k29.oracle.arrays import BatchFunction, LaneCandidate, RecordedCandidate, distribute_cuts

DEFAULT_LANE_COUNT = 16
_LANE_INTERFERENCE = (
    "The same game passes when every lane holds it, so the lanes affect one another."
)

type Shrinker = Callable[[TestRun], tuple[TestRun, str]]
"""Returns the smallest failure that it finds, and a remark on it that may be empty."""


@dataclass(frozen=True)
class TestCase:
    candidate: Candidate
    game: Game
    shrink_run: Shrinker
    lane: int | None = None


@dataclass(frozen=True)
class TestPlan:
    config: AuditConfig
    seed: int
    round_count: int | None
    lane_count: int
    replayed_games: Sequence[Game]
    """If there are none, the suite is played."""

    def create_stepping_cases(self, candidate: Candidate) -> list[TestCase]:
        def shrink_run(failure: TestRun) -> tuple[TestRun, str]:
            return shrink_failure(candidate, failure), ""

        return [TestCase(candidate, game, shrink_run) for game in self._get_games()]

    def create_sequence_cases(self, function: Callable[..., object]) -> list[TestCase]:
        batch = BatchFunction(function, self.config, None)

        def shrink_run(failure: TestRun) -> tuple[TestRun, str]:
            is_leak = failure.failure_kind is FailureKind.LABEL_LEAK
            return shrink_failure(LaneCandidate(batch, tests_leaks=is_leak), failure), ""

        games = [precompute_labels(game, self.config.game, len(game)) for game in self._get_games()]
        return [TestCase(LaneCandidate(batch), game, shrink_run) for game in games]

    def create_batch_cases(self, function: Callable[..., object]) -> list[TestCase]:
        """One call plays all the lanes, and one more tests for leaked labels."""
        games, round_count = self._get_lanes()
        batch = BatchFunction(function, self.config, (len(games), round_count))

        def shrink_run(lane: int, failure: TestRun) -> tuple[TestRun, str]:
            kind = failure.failure_kind
            for others, remark in ((), ""), (games, _LANE_INTERFERENCE):
                single = LaneCandidate(
                    batch, lane, others, tests_leaks=kind is FailureKind.LABEL_LEAK
                )
                if run_candidate(single, failure.game, self.config).failure_kind is kind:
                    return shrink_failure(single, failure), remark
            return failure, ""

        def create_case(lane: int, candidate: Candidate) -> TestCase:
            return TestCase(candidate, games[lane], partial(shrink_run, lane), lane)

        lanes = range(len(games))
        try:
            recorded = batch.play_games(games, distribute_cuts(games))
        except CandidateError as error:
            # The whole call failed, so first look for a lane that causes that by itself.
            cases = [create_case(j, LaneCandidate(batch, j, tests_leaks=False)) for j in lanes]
            return [*cases, TestCase(RecordedCandidate([], error), games[0], lambda run: (run, ""))]
        leaks_first = sorted(lanes, key=lambda lane: recorded[lane].error is None)
        return [create_case(lane, recorded[lane]) for lane in leaks_first]

    def _get_games(self) -> Sequence[Game]:
        longest = self.round_count or DEFAULT_ROUND_COUNT
        return self.replayed_games or create_suite(self.config.game, self.seed, longest)

    def _get_lanes(self) -> tuple[Sequence[Game], int]:
        """A single replayed game fills every lane and is padded, so that the shape is kept."""
        games, longest = self.replayed_games, max(map(len, self.replayed_games), default=0)
        if len(games) > 1:
            return games, max(self.round_count or 0, longest)
        length = max(self.round_count or DEFAULT_ROUND_COUNT, longest)
        if games:
            return [*games] * self.lane_count, length
        return create_lanes(self.config.game, self.seed, self.lane_count, length), length

"""An observer of the verifier that stores the per-round values that the figures need."""

from array import array
from collections import defaultdict
from typing import Any

from k29.arithmetic.enclosure import approximate
from k29.arithmetic.verdicts import HOLDS, UNDECIDED
from k29.experts.state import ExpertState
from k29.games.gamble_state import GambleState
from k29.games.kernel_state import KernelState
from k29.report.series import Series, estimate_log10
from k29.verification.batches import BlockComparisons
from k29.verification.tracking import CheckTracker
from k29.verification.verifier import BlockObserver, Verifier
lazy from k29.games.blocks import Block


class Recorder(BlockObserver):
    observes_comparisons = True

    def __init__(self) -> None:
        self.kernel_state: KernelState | None = None
        """The state of a game against the kernel Sceptic, once it has a round."""
        self.payoffs, self.gains = array("d"), array("d")
        self.stakes = array("d")
        """The components of S at the move that was played, concatenated over the rounds."""
        self.log_capitals = array("d")
        """In a gamble, log₁₀ of the capital after each round."""
        self.expert_state: ExpertState | None = None
        self.regrets: dict[int, array[float]] = defaultdict(lambda: array("d"))
        """The regret against each expert, from the round in which that expert was added."""
        self._series: dict[str, dict[str, Series]] = {}

    @property
    def series(self) -> list[Series]:
        """One for each quantity of each check."""
        return [series for by_quantity in self._series.values() for series in by_quantity.values()]

    @property
    def evaluated_state(self) -> KernelState | None:
        """`kernel_state`, if at least one of its rounds has values."""
        state = self.kernel_state
        return state if state is not None and state.evaluated_rounds else None

    def __call__(self, verifier: Verifier[Any]) -> None:
        self._record_comparisons(verifier)
        match state := verifier.state:
            case GambleState():
                self.log_capitals.append(estimate_log10(state.capital))
            case KernelState():
                self.kernel_state = state
                if state.is_evaluated:
                    self._record_stakes(state)
            case ExpertState():
                self.expert_state = state
                for k in range(len(state.weights)):
                    self.regrets[k].append(approximate(state.enclose_regret(k, state.precision)))

    def observe_segment(
        self, verifier: Verifier[Any], segment: Block, comparisons: BlockComparisons
    ) -> None:
        self.kernel_state = verifier.state
        for tracker, comparison in comparisons.items():
            values, bounds = comparison.value, comparison.bound
            if tracker.check.is_reported and values is not None and bounds is not None:
                series = self._get_series(verifier, tracker, None)
                series.extend(segment.first_n, values.approximate(), bounds.approximate())
        stakes = segment.stake.approximate()
        self.stakes.extend(stakes)
        self.payoffs.extend(stakes * segment.residual.approximate())
        self.gains.extend(segment.gain.approximate())

    def _record_comparisons(self, verifier: Verifier[Any]) -> None:
        for tracker in verifier.trackers.values():
            comparison = tracker.latest
            if tracker.check.is_reported and comparison and comparison.bound is not None:
                series = self._get_series(verifier, tracker, comparison.quantity)
                series.append(verifier.state.round_count, comparison)

    def _get_series(
        self, verifier: Verifier[Any], tracker: CheckTracker, quantity: str | None
    ) -> Series:
        """Return the series of `quantity`, or of the check's own. The first call creates it."""
        self._series = self._series or {name: {} for name in verifier.trackers}
        by_quantity = self._series[tracker.name]
        quantity = quantity or tracker.check.quantity or "value"
        if quantity not in by_quantity:
            is_assumed = verifier.get_unproved_assumptions(tracker.check)
            by_quantity[quantity] = Series(
                tracker.name, quantity, UNDECIDED if is_assumed else HOLDS
            )
        return by_quantity[quantity]

    def _record_stakes(self, state: KernelState) -> None:
        values, space = state.get_values(state.precision), state.game.label_space
        _, move, y = values.round
        atoms, stakes = space.get_atoms(move), [value.stake for value in values.stake_values]
        self.payoffs.append(approximate(space.compute_payoff(atoms, stakes, y)))
        self.gains.append(approximate(values.gain))
        played_index = [atom.move for atom in atoms].index(move)
        self.stakes.extend(map(approximate, stakes[played_index]))

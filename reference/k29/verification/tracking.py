"""One check's comparisons over all the rounds, reduced to a `Finding`."""

from collections import Counter
from math import inf
from typing import Any

from k29.arithmetic.reported import as_reported
from k29.arithmetic.verdicts import HOLDS, VIOLATED, Verdict
from k29.claims.checks import BlockComparison, Check, Comparison, estimate_ratio
from k29.claims.findings import Finding, RoundFigures


class CheckTracker:
    """Keeps the first violated round, else the first undecided one, else the closest one."""

    def __init__(self, check: Check[Any], name: str) -> None:
        self.check, self.name = check, name
        self.verdict = HOLDS
        """The verdict on all rounds so far, before the check's assumptions are applied."""
        self.round_counts = Counter[Verdict]()
        """The number of rounds that were undecided, and that were violated."""
        self.latest: Comparison | None = None
        """The comparison in the latest round, if the check had one and no block decided it."""
        self.reported_round: int | None = None
        self.reported: Comparison | None = None
        self._largest_ratio = -inf
        self._last: tuple[int, Comparison] | None = None

    def record_comparison(self, n: int | None, comparison: Comparison | None) -> None:
        """Take the comparison of round n, or of the whole game if n is None."""
        if n is not None:
            self.latest, self._last = comparison, None if comparison is None else (n, comparison)
        if comparison is None:
            return
        verdict, value, bound, *_ = comparison
        if verdict is not HOLDS:
            self.round_counts[verdict] += n is not None
            if self.verdict not in (verdict, VIOLATED):
                self.verdict = self.check.running_verdict = verdict
                self.reported_round, self.reported = comparison.round or n, comparison
        elif self.verdict is HOLDS and value is not None and bound is not None:
            ratio = estimate_ratio(value, bound)
            if ratio > self._largest_ratio:
                self._largest_ratio, self.reported_round, self.reported = ratio, n, comparison

    def record_block(self, first_n: int, comparison: BlockComparison) -> None:
        """Take decided rounds. Any that fail come after the violation that is reported."""
        if failure_count := int(comparison.fails.sum()):
            assert self.verdict is VIOLATED
            self.round_counts[comparison.failure] += failure_count
        _, _, value, bound, _ = comparison
        self._last = None
        if self.verdict is HOLDS and value is not None and bound is not None:
            sizes = bound.approximate()
            closest = int((value.approximate() / (sizes + (sizes == 0))).argmax())
            for index in closest, len(value) - 1:
                self.record_comparison(
                    first_n + index, Comparison(HOLDS, value[index], bound[index])
                )
        self.latest = None

    def get_finding(self) -> Finding:
        check, comparison = self.check, self.reported or Comparison(self.verdict)
        create_witness = comparison.create_witness if self.verdict is VIOLATED else None
        has_values = comparison.value is not None
        last = self._get_last_figures()
        finding = Finding(
            check.name,
            self.verdict,
            self.reported_round,
            (comparison.quantity or check.quantity) if has_values else "",
            comparison.value,
            comparison.bound,
            create_witness() if create_witness else None,
            comparison.note or check.get_note(),
            statement=check.describe_claim(),
            last=last,
            consequence="" if last is None else check.describe_consequence(last),
        )
        return check.complete_finding(finding)

    def _get_last_figures(self) -> RoundFigures | None:
        """None unless the claim holds, and was an inequality in the game's last round."""
        if self.verdict is not HOLDS or self._last is None:
            return None
        n, (_, value, bound, quantity, *_) = self._last
        if value is None or bound is None:
            return None
        quantity = quantity or self.check.quantity
        return RoundFigures(n, quantity, as_reported(value), as_reported(bound))

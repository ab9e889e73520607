"""The verifier's check of a chain."""

from collections.abc import Callable
from dataclasses import fields, replace
from fractions import Fraction
from math import nan
from typing import Any, NamedTuple

from k29.arithmetic.enclosure import Real, approximate, get_magnitude, get_sign
from k29.arithmetic.exact import ZERO
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict, combine_verdicts
from k29.claims.checks import Check, Comparison
from k29.claims.findings import Finding
from k29.errors import Indeterminate
from k29.expressions.evaluation_cache import EvaluationCache
from k29.games.kernel_state import KernelState
from k29.games.round_values import StateAtPrecision
from k29.games.rounds import Round
from k29.games.state import Replay
from k29.workbench.findings import ChainFinding, LinkFinding
from k29.workbench.links import ProvedPairs, ResolvedLink
lazy from k29.workbench.chains import Chain

_TIE_NOTE = "its sides agree to {} bits, and no identity that was tried shows that they are equal"
_ROUNDING_NOTE = (
    "so little may come from rounding the moves: allow for it with sum(gain) or a tolerance"
)


class _LinkResult(NamedTuple):
    """A link's result in one round, at the highest precision that it needed."""

    verdict: Verdict
    proved: ProvedPairs
    cache: EvaluationCache


class _LinkTracker:
    """Keeps a link's first round of its worst verdict, or else its round of least margin."""

    def __init__(self, link: ResolvedLink) -> None:
        self.link = link
        self.finding = LinkFinding(str(link.source), HOLDS, relation=link.source.relation)
        self.proved: ProvedPairs = frozenset()
        self._min_margin: tuple[float, Real] | None = None
        self._max_margin: tuple[float, Real] | None = None

    def record_round(self, n: int, result: _LinkResult, bits: int) -> None:
        verdict, self.proved, cache = result
        is_worse = verdict is not HOLDS and self.finding.verdict not in (verdict, VIOLATED)
        try:
            lesser, greater = self.link.evaluate_sides(cache)
        except Indeterminate as error:
            if is_worse:
                self._update_finding(n, verdict, None, None, f"it has no value: {error}")
            return
        margin = greater - lesser
        estimate = _estimate_margin(margin)
        is_minimum = self._min_margin is None or estimate < self._min_margin[0]
        if is_minimum:
            self._min_margin = estimate, margin
        if self._max_margin is None or estimate > self._max_margin[0]:
            self._max_margin = estimate, margin
        if is_worse or (is_minimum and self.finding.verdict is HOLDS):
            note = _TIE_NOTE.format(cache.precision) if verdict is UNDECIDED else ""
            if verdict is VIOLATED and estimate and not self.link.is_strict:
                note = _ROUNDING_NOTE if get_magnitude(margin) <= Fraction(4 * n, 1 << bits) else ""
            left, right = (greater, lesser) if self.link.is_reversed else (lesser, greater)
            self._update_finding(n, verdict, left, right, note)

    def get_finding(self) -> LinkFinding:
        if self._min_margin is None or self._max_margin is None:
            return self.finding
        return replace(self.finding, least_room=self._min_margin[1], most_room=self._max_margin[1])

    def _update_finding(
        self, n: int, verdict: Verdict, left: Real | None, right: Real | None, note: str
    ) -> None:
        self.finding = replace(
            self.finding, verdict=verdict, round=n, figure=left, bound=right, note=note
        )


def _estimate_margin(margin: Real) -> float:
    """A float for ordering and plotting. It is 0 if the sign of `margin` is not known."""
    return approximate(margin) if get_sign(margin) else 0.0


class ChainCheck(Check[KernelState]):
    """Each link is judged by enclosures, then by identities, and then again at rising precision.

    The plotted comparison has a single inequality's sides, or else the links' largest overshoot.
    """

    def __init__(self, state: KernelState, chain: Chain) -> None:
        super().__init__(state)
        quantities, links = chain.resolve_links(state.game)
        self.name, self._text, self._quantities = chain.name, chain.text, quantities
        self._trackers = list(map(_LinkTracker, links))
        self._cache = quantities.create_initial_cache(state.precision)
        self._replay = Replay(state.evaluated_rounds, self._create_step)
        self._is_single_inequality = len(links) == 1 and not links[0].is_equality
        self.quantity = "lesser side" if self._is_single_inequality else "overshoot"
        self._results: dict[_LinkTracker, _LinkResult] = {}

    def start_round(self) -> None:
        self._results = {}
        if self.state.is_evaluated:
            values = self.state.get_values(self.state.precision)
            self._cache = self._quantities.add_round(self._cache, values)

    def evaluate(self, precision: int) -> Comparison:
        self.state.get_values(self.state.precision)  # Raises if the round has no values.
        is_base = precision == self.state.precision
        cache = self._cache if is_base else self._replay.get_result(precision)
        for tracker in self._trackers if is_base else self._list_undecided():
            verdict, proved = tracker.link.judge_round(cache, tracker.proved)
            self._results[tracker] = _LinkResult(verdict, proved, cache)
        if self._list_undecided():
            return Comparison(UNDECIDED, *self._get_plotted_sides())
        verdict = combine_verdicts(result.verdict for result in self._results.values())
        return Comparison(verdict, *self._get_plotted_sides(), is_final=True)

    def conclude_round(self, comparison: Comparison | None) -> None:
        for tracker, result in self._results.items():
            tracker.record_round(self.state.round_count, result, self.state.game.bits)

    def describe_claim(self) -> str:
        return f"In every round, {self._text}."

    def complete_finding(self, finding: Finding) -> Finding:
        links = [tracker.get_finding() for tracker in self._trackers]
        verdict = combine_verdicts(link.verdict for link in links)
        if verdict is HOLDS and finding.verdict is not HOLDS:
            return finding  # A round was not checked.
        failed = [i for i, link in enumerate(links) if link.verdict is verdict is not HOLDS]
        index = min(failed, key=lambda i: links[i].round or 0, default=len(links) - 1)
        link = links[index]
        if len(links) == 1:
            description = link.claim
        elif failed:
            description = f"link {index + 1} of {len(links)}: {link.claim}"
        else:
            description = f"all {len(links)} links hold"
        note = f"{description}; {link.note}" if link.note else description
        values = {field.name: getattr(link, field.name) for field in fields(link)}
        values |= {"claim": self.name, "note": note, "statement": finding.statement}
        return ChainFinding(**values, links=links)

    def _list_undecided(self) -> list[_LinkTracker]:
        """The links that are undecided in this round, and were not violated in an earlier one."""
        return [
            tracker
            for tracker, result in self._results.items()
            if result.verdict is UNDECIDED and tracker.finding.verdict is not VIOLATED
        ]

    def _get_plotted_sides(self) -> tuple[Real | float, Real]:
        overshoots = []
        for tracker, result in self._results.items():
            try:
                lesser, greater = tracker.link.evaluate_sides(result.cache)
            except Indeterminate:
                continue
            if self._is_single_inequality:
                return lesser, greater
            overshoot = _estimate_margin(lesser - greater)
            overshoots.append(abs(overshoot) if tracker.link.is_equality else overshoot)
        return max(overshoots, default=nan), ZERO

    def _create_step(self, precision: int) -> Callable[[Round[Any, Any]], EvaluationCache]:
        state = StateAtPrecision(self.state.game, precision)
        cache = self._quantities.create_initial_cache(precision)

        def add_round(round: Round[Any, Any]) -> EvaluationCache:
            nonlocal cache
            cache = self._quantities.add_round(cache, state.process_round(round))
            return cache

        return add_round

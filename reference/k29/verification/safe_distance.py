"""`--within`: whether a safe move is within a given distance of another program's move."""

from fractions import Fraction

from k29.arithmetic.decimals import brief
from k29.arithmetic.exact import ZERO
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import Comparison
from k29.games.move_path import DENSE_OFFSETS, SPARSE_OFFSETS, MovePath, Pair
from k29.games.safe_moves import find_safe_moves

_QUANTITY = "certified distance"
_MAX_HALVINGS = 40
_FAILED_TERM_LIMIT = 50_000
"""Root isolation evaluates every term of S. It ends once the failed rounds have this many terms."""
_MIN_PROOF_ATTEMPTS = 10
"""Until a move is proved illegal, this many failed rounds get root isolation at any cost."""
_FIRST_PROOF_TERMS, _LATER_PROOF_TERMS = 200_000, 10_000
"""The terms that one root isolation may evaluate, in those attempts and after them."""
_MIN_SUBINTERVALS, _MAX_SUBINTERVALS = 16, 400


class SafeDistanceSearch:
    """Searches round after round, under one budget for the rounds whose moves are not legal."""

    def __init__(self, within: Fraction) -> None:
        self._within, self._largest_distance = within, ZERO
        self._remaining_attempts, self._remaining_terms = _MIN_PROOF_ATTEMPTS, _FAILED_TERM_LIMIT

    def compare_distance(self, path: MovePath, pair: Pair, n: int) -> Comparison | None:
        """The distance to a safe move in round n, or None if it is proved to exceed `within`."""
        within, largest = self._within, self._largest_distance
        if largest and path.samples_safe_move(pair, largest, SPARSE_OFFSETS):
            return Comparison(HOLDS, largest, within, _QUANTITY)
        has_budget = self._remaining_attempts > 0 or self._remaining_terms > 0
        if path.samples_safe_move(pair, within, DENSE_OFFSETS if has_budget else SPARSE_OFFSETS):
            return Comparison(HOLDS, self._narrow_distance(path, pair), within, _QUANTITY)
        if has_budget:
            term_count = _FIRST_PROOF_TERMS if self._remaining_attempts > 0 else _LATER_PROOF_TERMS
            budget = min(max(term_count // n, _MIN_SUBINTERVALS), _MAX_SUBINTERVALS)
            moves, undecided = find_safe_moves(path, budget=budget, near=(pair, within))
            if moves:
                return Comparison(HOLDS, within, within, _QUANTITY)
            if not undecided:
                return None
        note = f"a safe move within {brief(within)} is neither found nor ruled out"
        return Comparison(UNDECIDED, note=note, is_final=True)

    def conclude_round(self, comparison: Comparison, n: int) -> None:
        """Take the final comparison of round n, whether or not it came from this search."""
        if comparison.verdict is not HOLDS:
            self._remaining_terms -= n
            self._remaining_attempts -= 1
        if comparison.verdict is VIOLATED:
            self._remaining_attempts = 0
        if comparison.quantity == _QUANTITY and isinstance(comparison.value, Fraction):
            self._largest_distance = comparison.value

    def _narrow_distance(self, path: MovePath, pair: Pair) -> Fraction:
        """Halve `within` for as long as a safe move stays in reach, down to the largest so far."""
        distance = self._within
        for _ in range(_MAX_HALVINGS):
            half = distance / 2
            if half <= self._largest_distance:
                break
            if not path.samples_safe_move(pair, half, SPARSE_OFFSETS):
                break
            distance = half
        return distance

"""The search for a safe move near an audited one, and the work that it may spend."""

from fractions import Fraction as F

import pytest

from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import Comparison
from k29.games.move_path import MovePath
from k29.verification import safe_distance
from k29.verification.safe_distance import SafeDistanceSearch
from tests.support.verifiers import audit_rounds

MIDDLE = F(1, 2), F(1, 2)


def create_linear_path(root):
    return MovePath(lambda gamma, p, precision: root - p, None, 64)


def measure_budget(monkeypatch, n, earlier_verdicts=()):
    """The number of subintervals that root isolation gets in round n."""
    budgets, search = [], SafeDistanceSearch(F(1, 100))

    def record_budget(path, *, budget, near):
        budgets.append(budget)
        return [], []

    monkeypatch.setattr(safe_distance, "find_safe_moves", record_budget)
    for verdict in earlier_verdicts:
        search.conclude_round(Comparison(verdict), 1)
    assert search.compare_distance(create_linear_path(F(1, 8)), MIDDLE, n) is None
    return budgets[0]


def test_compare_distance_later_round_gets_smaller_positive_budget(monkeypatch):
    first, second, late, last = (measure_budget(monkeypatch, n) for n in (1, 2, 2000, 10**9))
    assert first == second > late > last > 0


def test_compare_distance_budget_falls_after_violation_or_last_attempt(monkeypatch):
    monkeypatch.setattr(safe_distance, "_MIN_PROOF_ATTEMPTS", 3)
    histories = [], [UNDECIDED] * 2, [UNDECIDED] * 3, [VIOLATED]
    first, third, fourth, after_violation = (
        measure_budget(monkeypatch, 500, verdicts) for verdicts in histories
    )
    assert first == third > fourth == after_violation


@pytest.mark.parametrize(("distance", "expected"), [(F(1, 10), F(1, 8)), (F(1, 5), F(1, 4))])
def test_compare_distance_narrowing_ends_at_first_distance_without_safe_move(distance, expected):
    sampled, search = [], SafeDistanceSearch(F(1, 4))
    search.conclude_round(Comparison(HOLDS, F(1, 16), F(1, 4), "certified distance"), 1)
    path = create_linear_path(F(1, 2) + distance)
    sample = path.samples_safe_move
    path.samples_safe_move = lambda *arguments: sampled.append(arguments[1]) or sample(*arguments)
    assert search.compare_distance(path, MIDDLE, 2).value == expected
    assert sorted(sampled) == [F(1, 16), F(1, 8), F(1, 4)]


def audit_repeated_moves(feature, round_count, **options):
    """From round 2 on, S is a positive multiple of `feature`, and each move is 0.4."""
    rounds = [((), 0, 1), *[((), "0.4", 1)] * round_count]
    options |= {"rule": "original", "tolerance": 0, "within": "0.1"}
    return audit_rounds(rounds, f"features({feature})", 0, **options).trackers["proposition-2"]


def test_within_after_proof_budget_undecided_moves_do_not_end_the_search(monkeypatch):
    """The first illegal move is proved illegal, although an undecided one precedes it."""
    monkeypatch.setattr(safe_distance, "_FAILED_TERM_LIMIT", 0)
    rounds = [((), 0, 1), ((), "0.4", 1), ((), "0.8", 1), ((), "0.8", 1)]
    options = {"rule": "original", "tolerance": 0, "within": "0.1"}
    verifier = audit_rounds(rounds, "features((p^2 - 1/5)^2)", 0, **options)
    tracker = verifier.trackers["proposition-2"]
    assert (tracker.verdict, tracker.reported_round) == (VIOLATED, 3)
    assert tracker.round_counts == {UNDECIDED: 2, VIOLATED: 1}


def test_within_illegal_moves_are_proved_until_the_term_budget_is_spent(monkeypatch):
    monkeypatch.setattr(safe_distance, "_FAILED_TERM_LIMIT", 9)
    counts = audit_repeated_moves("1", 5).round_counts
    assert counts == {VIOLATED: 3, UNDECIDED: 2}  # Rounds 2, 3 and 4 have 9 terms in total.


def test_within_legal_moves_do_not_spend_the_proof_budget(monkeypatch):
    monkeypatch.setattr(safe_distance, "_FAILED_TERM_LIMIT", 0)
    counts = audit_repeated_moves("(p - 43/100)^2 - 1e-4", 12).round_counts
    assert not +counts


def test_within_undecided_moves_stop_root_isolation_after_limited_attempts(monkeypatch):
    attempts = []
    monkeypatch.setattr(safe_distance, "_FAILED_TERM_LIMIT", 0)
    monkeypatch.setattr(safe_distance, "_MIN_PROOF_ATTEMPTS", 3)
    monkeypatch.setattr(
        safe_distance, "find_safe_moves", lambda *_, **__: (attempts.append(None), ["undecided"])
    )
    assert audit_repeated_moves("1", 5).round_counts == {UNDECIDED: 5}
    assert len(attempts) == 3


@pytest.mark.parametrize(("limit", "expected"), [(0, UNDECIDED), (1, HOLDS)])
def test_within_close_roots_are_sampled_only_until_the_search_limit(monkeypatch, limit, expected):
    monkeypatch.setattr(safe_distance, "_FAILED_TERM_LIMIT", limit)
    monkeypatch.setattr(safe_distance, "_MIN_PROOF_ATTEMPTS", 0)
    monkeypatch.setattr(safe_distance, "find_safe_moves", lambda *_, **__: ([], ["undecided"]))
    assert audit_repeated_moves("(p - 425/1000)^2 - 1e-4", 1).verdict is expected

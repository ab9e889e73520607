import random
import zlib

import pytest
from hypothesis import given, strategies as st

from k29.arithmetic.search import bisect_bracket, clamp_to_bracket, find_sign_changes

UPPER_END = 2**64


def run_search(f, lo, hi):
    """Every candidate, and the points at which f was evaluated."""
    evaluated_points = []
    candidates = list(
        find_sign_changes(lambda k: evaluated_points.append(k) or f(k), lo, hi, f(lo), f(hi))
    )
    return candidates, evaluated_points


def test_bracket_steps_stay_inside_bracket():
    assert [bisect_bracket(0, 2), bisect_bracket(-3, 0), bisect_bracket(4, 9)] == [1, -2, 6]
    assert [clamp_to_bracket(k, 0, 4) for k in range(-1, 6)] == [1, 1, 1, 2, 3, 3, 3]


@given(st.lists(st.integers(-9, 9) | st.integers(-(2**70), 2**70), max_size=70), st.integers(-9, 9))
def test_find_sign_changes_ends_at_zero_or_sign_change(values, lo):
    table = dict(enumerate([-5, *values, 7], lo))
    candidates, evaluated_points = run_search(table.__getitem__, lo, max(table))
    assert len(set(evaluated_points)) == len(evaluated_points)
    assert set(candidates) <= table.keys()
    if table[candidates[-1]]:
        better, other = candidates[-2:]
        assert abs(better - other) == 1
        assert table[better] * table[other] < 0
        assert abs(table[better]) <= abs(table[other])


def test_find_sign_changes_prefers_zero_at_midpoint():
    assert run_search(lambda k: 0, 0, 8) == ([4], [4])
    assert run_search(lambda k: k, 0, 8) == ([0], [4])
    assert run_search(lambda k: k - 8, 0, 8) == ([8], [4])
    assert run_search(lambda k: k * (k - 8), 0, 8) == ([0], [4])


def test_find_sign_changes_is_invariant_under_negation():
    for f in (lambda k: 1 if k > 20 else -1), (lambda k: k**3 - 9999):
        assert run_search(f, 0, 99) == run_search(lambda k, f=f: -f(k), 0, 99)


def test_find_sign_changes_is_invariant_under_translation():
    candidates, _ = run_search(lambda k: 2 * k * k - UPPER_END**2, 0, UPPER_END)
    shifted, _ = run_search(
        lambda k: 2 * (k - UPPER_END**2) ** 2 - UPPER_END**2, UPPER_END**2, UPPER_END**2 + UPPER_END
    )
    assert [k - UPPER_END**2 for k in shifted] == candidates


def test_find_sign_changes_adjacent_ends_need_no_evaluation():
    assert run_search(lambda k: 2 * k - 1, 0, 1) == ([0, 1], [])
    assert run_search(lambda k: 3 * k - 2, 0, 1) == ([1, 0], [])


@pytest.mark.parametrize(
    ("f", "steps"),
    [
        (lambda k: 3 * k - UPPER_END, 3),
        (lambda k: 2 * k * k - UPPER_END**2, 9),
        (lambda k: UPPER_END**5 - 9 * k**5, 11),
        (lambda k: k**30 - (UPPER_END // 3) ** 30 - 1, 20),
        (lambda k: (3 * k - UPPER_END) ** 3, 184),
        (lambda k: (3 * k - UPPER_END) ** 9, 178),
        (lambda k: max(3 * k - UPPER_END, 1000 * (3 * k - UPPER_END)), 7),
        (lambda k: 1 if 3 * k > UPPER_END else -1, 64),
    ],
)
def test_find_sign_changes_evaluation_count_is_bounded(f, steps):
    candidates, evaluated_points = run_search(f, 0, UPPER_END)
    assert f(candidates[-1]) * f(candidates[-2]) < 0
    assert len(evaluated_points) == steps


def test_find_sign_changes_yields_smooth_root_early():
    evaluated_points = []

    def f(k):
        evaluated_points.append(k)
        return 2 * k * k - UPPER_END**2

    candidate = next(find_sign_changes(f, 0, UPPER_END, -(UPPER_END**2), UPPER_END**2))
    assert len(evaluated_points) <= 7
    assert f(candidate - 1) < 0 < f(candidate + 1)


@pytest.mark.parametrize(("start", "first"), [(1, 1), (98, 98), (0, 49), (99, 49), (-5, 49)])
def test_find_sign_changes_uses_start_inside_bracket(start, first):
    evaluated_points = []
    candidates = list(
        find_sign_changes(
            lambda k: evaluated_points.append(k) or 2 * k - 61, 0, 99, -61, 137, start
        )
    )
    assert evaluated_points[0] == first
    assert sorted(candidates[-2:]) == [30, 31]


def test_find_sign_changes_steps_are_those_of_stored_traces():
    """A trace is reproduced bit for bit only if every evaluation and candidate stays the same."""
    rng, steps = random.Random(0), []
    for _ in range(600):
        lo, size, degree = rng.randrange(-99, 99), rng.choice([9, 40, 400]), rng.randrange(1, 4)
        root, noise = rng.randrange(1, size), rng.choice([1, 1, 9])
        values = [(2 * (k - root) + 1) ** degree * rng.randint(1, noise) for k in range(size + 1)]
        steps.append(run_search(lambda k, values=values, lo=lo: values[k - lo], lo, lo + size))
    assert zlib.crc32(repr(steps).encode()) == 3421915250

from random import Random

import pytest
from hypothesis import given, strategies as st

from k29.fast_sums import orthants
from k29.fast_sums.orthants import Layout, choose_pivot

WIDTH = 16
KEYS = {
    "random": lambda random, i, top: random.randint(0, top),
    "ends": lambda random, i, top: random.choice([0, top]),
    "equal": lambda random, i, top: top // 3,
    "rising": lambda random, i, top: top * i // 2000,
    "counting": lambda random, i, top: min(i, top),
    "falling": lambda random, i, top: max(top - i, 0),
    "cluster": lambda random, i, top: min(top // 3 + random.randrange(999), top),
    "geometric": lambda random, i, top: top >> random.randrange(top.bit_length()),
}


def sum_by_brute_force(points, query):
    total = 0
    for keys, vector in points:
        orthant = sum((key > q) << j for j, (key, q) in enumerate(zip(keys, query, strict=True)))
        total += vector & (2**WIDTH - 1) << WIDTH * orthant
    return total


def get_depth(node):
    return 0 if node.bucket is not None else 1 + max(get_depth(node.left), get_depth(node.right))


def build_tree(keys, top):
    index = Layout([top, 1], WIDTH).create_index()
    for key in keys:
        index.insert((key, 0), 1)
    return index.root


axes = st.tuples(st.sampled_from(list(KEYS)), st.sampled_from([1, 2, 3, 16, 1000, 2**112]))


@pytest.mark.parametrize("bucket", [1, 5, 24])
@given(st.lists(axes, min_size=1, max_size=4), st.integers(0, 99))
def test_query_any_keys_matches_brute_force(monkeypatch, bucket, axes, seed):
    monkeypatch.setattr(orthants, "_MAX_BUCKET_SIZE", bucket)
    random, points, tops = Random(seed), [], [top for _, top in axes]
    index = Layout(tops, WIDTH).create_index()
    for i in range(70):
        keys = tuple(KEYS[kind](random, i, top) for kind, top in axes)
        if i % 10 == 9 or not i:
            assert index.sum_orthants(keys) == sum_by_brute_force(points, keys)
            cut = index.create_query(keys)
            for key in 0, tops[0], max(keys[0] - 1, 0), random.randint(0, tops[0]), keys[0]:
                assert cut(key) == sum_by_brute_force(points, (key, *keys[1:]))
        vector = sum(random.randint(1, 99) << WIDTH * field for field in range(2 ** len(axes)))
        index.insert(keys, vector)
        points.append((keys, vector))


@pytest.mark.parametrize("step", [1, -1])
def test_create_query_consecutive_keys_invalidates_cached_result(monkeypatch, step):
    monkeypatch.setattr(orthants, "_MAX_BUCKET_SIZE", 4)
    random, index = Random(0), Layout([99, 1], WIDTH).create_index()
    points = [((random.randrange(1, 95), i % 2), 0x0004_0003_0002_0001) for i in range(60)]
    for point in points:
        index.insert(*point)
    keys = range(100)[::step]
    assert list(map(index.create_query((0, 0)), keys)) == [
        sum_by_brute_force(points, (key, 0)) for key in keys
    ]


@pytest.mark.parametrize(
    ("kind", "max_depth"),
    [("random", 11), ("ends", 3), ("equal", 1), ("rising", 18), ("cluster", 20), ("geometric", 18)],
)
def test_insert_any_precision_keeps_tree_shallow(kind, max_depth):
    random, top = Random(0), 2**112 if kind == "geometric" else 2**4000
    assert (
        get_depth(build_tree([KEYS[kind](random, i, top) for i in range(2000)], top)) <= max_depth
    )


def test_insert_sorted_keys_depth_is_at_most_twice_the_bits():
    assert get_depth(build_tree(range(2000), 2**11)) <= 2 * 11


def test_insert_full_bucket_splits_at_midpoint(monkeypatch):
    monkeypatch.setattr(orthants, "_MAX_BUCKET_SIZE", 24)
    assert get_depth(build_tree(range(24), 24)) == 0
    root = build_tree(range(25), 24)
    assert (root.lo, root.pivot, root.hi) == (-1, 11, 24)
    assert [(node.lo, node.hi, node.must_halve) for node in (root.left, root.right)] == [
        (-1, 10, False),
        (11, 24, False),
    ]
    assert [key for key, _, _ in root.left.bucket] == list(range(11))


def test_insert_median_pivot_forces_midpoint_in_children(monkeypatch):
    monkeypatch.setattr(orthants, "_MAX_BUCKET_SIZE", 24)
    root = build_tree(range(25), 1000)
    assert (root.pivot, root.left.must_halve, root.right.must_halve) == (12, True, True)


@pytest.mark.parametrize(
    ("lo", "hi", "ordered", "must_halve", "pivot"),
    [
        (0, 100, [10, 50, 60, 70, 80], False, 50),
        (0, 100, [10, 51, 60, 70, 80], False, 60),
        (0, 100, [10, 20, 30, 51, 80], False, 50),
        (0, 100, [10, 20, 30, 50, 80], False, 30),
        (0, 100, [1, 2, 3, 4, 5], True, 50),
        (0, 2, [2] * 5, True, 1),
        (0, 1, [1] * 5, True, 1),
    ],
)
def test_choose_pivot_each_case_returns_median_or_midpoint(lo, hi, ordered, must_halve, pivot):
    assert choose_pivot(lo, hi, ordered, must_halve=must_halve) == pivot

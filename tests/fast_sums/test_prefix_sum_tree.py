from bisect import bisect_right
from itertools import accumulate
from random import Random

import pytest

from k29.fast_sums import prefix_sum_tree
from k29.fast_sums.prefix_sum_tree import PrefixSumTree

ORDERS = {
    "random": lambda random, i: random.randrange(10**6),
    "tied": lambda random, i: random.randrange(70),
    "rising": lambda random, i: i,
    "falling": lambda random, i: -i,
    "closing in": lambda random, i: (-1) ** i * (5000 - i),
}


def get_height(node):
    return 1 + max(map(get_height, node.children)) if node.children else 1


def list_nodes(node):
    return [node, *(below for child in node.children or () for below in list_nodes(child))]


@pytest.mark.parametrize("width", [4, 32])
@pytest.mark.parametrize("order", ORDERS)
def test_find_prefix_sum_any_order_matches_sorted_list(order, width, monkeypatch):
    monkeypatch.setattr(prefix_sum_tree, "_MAX_NODE_SIZE", width)
    random, tree = Random(0), PrefixSumTree([], [])
    entries = [(ORDERS[order](random, i), random.randint(-99, 99)) for i in range(1200)]
    for key, value in entries:
        before = tree.find_prefix_sum(key)[0], tree.find_prefix_sum(key - 1)[0]
        tree.add(key, value)
        assert (tree.find_prefix_sum(key)[0] - value, tree.find_prefix_sum(key - 1)[0]) == before
    keys, values = zip(*sorted(entries), strict=True)
    sums = list(accumulate(values, initial=0))
    for key in {key + step for key in keys for step in (-1, 0, 1)}:
        assert tree.find_prefix_sum(key)[0] == sums[bisect_right(keys, key)]
    assert tree.total == sums[-1]
    assert max(len(node.keys) for node in list_nodes(tree)) <= width


def test_find_prefix_sum_empty_tree_is_zero():
    assert PrefixSumTree([], []).find_prefix_sum(5)[0] == 0


def test_add_equal_keys_share_one_entry():
    tree = PrefixSumTree([], [])
    for key in [7, 3, 9] * 50:
        tree.add(key, key)
    assert (tree.keys, tree.sums, tree.children) == ([3, 7, 9], [150, 350, 450], None)


@pytest.mark.parametrize(("count", "levels"), [(32, 1), (33, 2), (3000, 3)])
def test_add_sorted_keys_keeps_tree_shallow(count, levels, monkeypatch):
    monkeypatch.setattr(prefix_sum_tree, "_MAX_NODE_SIZE", 32)
    tree = PrefixSumTree([], [])
    for key in range(count):
        tree.add(key, 1)
    assert get_height(tree) == levels

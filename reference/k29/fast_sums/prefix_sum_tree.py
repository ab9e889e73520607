"""Prefix sums of integers by key, in a B-tree: O(log n) for any order of arrival."""

from bisect import bisect_right

_MAX_NODE_SIZE = 20


class PrefixSumTree:
    """A node. In a leaf `sums` holds each key's own value, and equal keys share one entry.

    In an inner node, child i holds the keys from keys[i − 1] up to keys[i], and sums[i] is its
    total.
    """

    __slots__ = ("children", "keys", "sums", "total")

    def __init__(
        self, keys: list[int], sums: list[int], children: list[PrefixSumTree] | None = None
    ) -> None:
        self.keys, self.sums, self.total, self.children = keys, sums, sum(sums), children

    def find_prefix_sum(self, key: int) -> tuple[int, list[int], int]:
        """The total of the values up to this key, the keys of its leaf, and its index in those."""
        node, total = self, 0
        while True:
            i, sums = bisect_right(node.keys, key), node.sums
            # The shorter side of the node is summed.
            total = (
                total + node.total - sum(sums[i:]) if i + i > len(sums) else sum(sums[:i], total)
            )
            if node.children is None:
                return total, node.keys, i
            node = node.children[i]

    def add(self, key: int, value: int) -> None:
        # Full nodes are split on the way down, so a split never has to travel up.
        if len(self.keys) >= _MAX_NODE_SIZE:
            left, pivot, right = self._split_node()
            self.keys, self.sums, self.children = [pivot], [left.total, right.total], [left, right]
        self.total += value
        node = self
        while (children := node.children) is not None:
            i = bisect_right(node.keys, key)
            if len(children[i].keys) >= _MAX_NODE_SIZE:
                left, pivot, right = children[i]._split_node()
                children[i : i + 1], node.sums[i : i + 1] = (left, right), (left.total, right.total)
                node.keys.insert(i, pivot)
                i += key >= pivot
            child = children[i]
            node.sums[i] = child.total = child.total + value
            node = child
        i = bisect_right(node.keys, key)
        if i and node.keys[i - 1] == key:
            node.sums[i - 1] += value
        else:
            node.keys.insert(i, key)
            node.sums.insert(i, value)

    def _split_node(self) -> tuple[PrefixSumTree, int, PrefixSumTree]:
        keys, sums, children, half = self.keys, self.sums, self.children, _MAX_NODE_SIZE // 2
        if children is None:
            left = PrefixSumTree(keys[:half], sums[:half])
            return left, keys[half], PrefixSumTree(keys[half:], sums[half:])
        left = PrefixSumTree(keys[: half - 1], sums[:half], children[:half])
        return left, keys[half - 1], PrefixSumTree(keys[half:], sums[half:], children[half:])

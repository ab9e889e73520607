"""Exact sums of integer vectors over the orthants around a query point, in a range tree.

A point in d dimensions has integer keys and a vector of 2^d non-negative fields, packed in one
integer. Bit j of a field's number names a side in coordinate j: 0 for "at most the query's key"
and 1 for "above it". A query returns each field summed over the points in that field's orthant.
Fields are wide enough never to carry, so adding packed integers adds vectors.
"""

from bisect import bisect_right, insort
from collections.abc import Callable, Sequence

from k29.arithmetic.search import bisect_bracket
from k29.fast_sums.prefix_sum_tree import PrefixSumTree

type Keys = tuple[int, ...]
type _Entry = tuple[int, Keys, int]
"""A point's key on the axis that holds it, all its keys, and its vector."""
_MAX_BUCKET_SIZE = 40


class Layout:
    """Which bits of a packed vector lie on each side of each coordinate.

    Coordinate j has keys from 0 to tops[j], and a field has `width` bits.
    """

    def __init__(self, tops: Sequence[int], width: int) -> None:
        self.tops, dimension = tops, len(tops)
        fields = [((1 << width) - 1) << width * number for number in range(1 << dimension)]
        self.sides = [
            [
                sum(f for number, f in enumerate(fields) if number >> j & 1 == side)
                for side in (0, 1)
            ]
            for j in range(dimension)
        ]

    def create_index(self, axis: int = 0) -> LastAxis | Axis:
        """An empty index of the coordinates from `axis` on."""
        return LastAxis(self) if axis == len(self.tops) - 1 else Axis(self, axis)


class LastAxis(PrefixSumTree):
    __slots__ = ("sides",)

    def __init__(self, layout: Layout) -> None:
        super().__init__([], [])
        self.sides = layout.sides[-1]

    def insert(self, keys: Keys, vector: int) -> None:
        self.add(keys[-1], vector)

    def sum_orthants(self, keys: Keys) -> int:
        below, (low, high) = self.find_prefix_sum(keys[-1])[0], self.sides
        return below & low | self.total - below & high

    def create_query(self, keys: Keys) -> Callable[[int], int]:
        """The query as a function of this axis's key, with the later keys fixed."""
        find_prefix_sum, total, (low, high) = self.find_prefix_sum, self.total, self.sides
        start = end = answer = 0  # As in `Axis.create_query`.

        def answer_query(key: int) -> int:
            nonlocal start, end, answer
            if not start <= key < end:
                below, near, i = find_prefix_sum(key)
                start, end = (near[i - 1], near[i]) if 0 < i < len(near) else (key, key + 1)
                answer = below & low | total - below & high
            return answer

        return answer_query


class Axis:
    """A binary tree on one coordinate, whose nodes index the later coordinates."""

    __slots__ = ("all_points", "axis", "largest", "layout", "root")

    def __init__(self, layout: Layout, axis: int) -> None:
        self.layout, self.axis, self.largest = layout, axis, 0
        self.all_points = layout.create_index(axis + 1)
        self.root = _Node(-1, layout.tops[axis], must_halve=False)

    def insert(self, keys: Keys, vector: int) -> None:
        if (key := keys[self.axis]) > self.largest:
            self.largest = key
        self.all_points.insert(keys, vector)
        self._insert_entry(self.root, (key, keys, vector))

    def sum_orthants(self, keys: Keys) -> int:
        total, (low, high) = self.all_points.sum_orthants(keys), self.layout.sides[self.axis]
        if (key := keys[self.axis]) >= self.largest:
            return total & low
        below, _, _ = self._sum_below(key, keys, {})
        return below & low | total - below & high

    def create_query(self, keys: Keys) -> Callable[[int], int]:
        """The query as a function of this axis's key. Calls share what their paths share."""
        total, (low, high) = self.all_points.sum_orthants(keys), self.layout.sides[self.axis]
        path_sums: dict[_Node, int] = {}
        # The latest answer is good for every key from `start` up to but not including `end`.
        start = end = answer = 0

        def answer_query(key: int) -> int:
            nonlocal start, end, answer
            if key >= self.largest:
                return total & low
            if not start <= key < end:
                below, start, end = self._sum_below(key, keys, path_sums)
                answer = below & low | total - below & high
            return answer

        return answer_query

    def _sum_below(self, key: int, keys: Keys, path_sums: dict[_Node, int]) -> tuple[int, int, int]:
        """The later axes' query over the points up to `key`, and the range of keys that share it.

        `path_sums` caches that query over the points up to each node's pivot.
        """
        node, below = self.root, 0
        while node.bucket is None:
            if key < node.pivot:
                node = node.left
                continue
            if node not in path_sums:
                path_sums[node] = below + node.up_to_pivot.sum_orthants(keys)
            node, below = node.right, path_sums[node]
        bucket, count = node.bucket, bisect_right(node.bucket, (key + 1,))
        start = bucket[count - 1][0] if count else node.lo
        end = bucket[count][0] if count < len(bucket) else node.hi + 1
        return self._sum_entries(bucket[:count], keys) + below, start, end

    def _sum_entries(self, entries: list[_Entry], keys: Keys) -> int:
        """The query of the later axes, point by point."""
        for j in range(self.axis + 1, len(keys) - 1):
            key, sides = keys[j], self.layout.sides[j]
            entries = [
                (own, point, vector & sides[point[j] > key]) for own, point, vector in entries
            ]
        key, (low, high), below, above = keys[-1], self.layout.sides[-1], 0, 0
        for _, point, vector in entries:
            if point[-1] > key:
                above += vector
            else:
                below += vector
        return below & low | above & high

    def _insert_entry(self, node: _Node, entry: _Entry) -> None:
        key, keys, vector = entry
        while node.bucket is None:
            if key > node.pivot:
                node = node.right
                continue
            node.up_to_pivot.insert(keys, vector)
            if key == node.pivot:
                return  # Every query that reaches it has read it from `up_to_pivot`.
            node = node.left
        insort(node.bucket, entry)
        if len(node.bucket) > _MAX_BUCKET_SIZE:
            self._split_node(node, node.bucket)

    def _split_node(self, node: _Node, bucket: list[_Entry]) -> None:
        ordered = [key for key, _, _ in bucket]
        node.pivot = pivot = choose_pivot(node.lo, node.hi, ordered, must_halve=node.must_halve)
        must_halve = pivot != bisect_bracket(node.lo, node.hi)
        node.left = _Node(node.lo, pivot - 1, must_halve=must_halve)
        node.right = _Node(pivot, node.hi, must_halve=must_halve)
        node.up_to_pivot, node.bucket = self.layout.create_index(self.axis + 1), None
        for entry in bucket:
            self._insert_entry(node, entry)


def choose_pivot(lo: int, hi: int, ordered: Sequence[int], *, must_halve: bool) -> int:
    """Where to split the keys above lo and up to hi, given those in the bucket.

    The median follows clusters and absorbs ties, but on sorted input it would build a chain. So
    the midpoint is taken if it splits the bucket evenly, and always after a median. Every second
    level then halves the cell, whatever the order of arrival.

    pre: len(ordered) > 0
    post: lo < _ < hi or _ == ordered[len(ordered) // 2]
    post: _ == bisect_bracket(lo, hi) or not must_halve or hi - lo <= 1
    """
    middle, quarter = bisect_bracket(lo, hi), len(ordered) // 4
    if hi - lo > 1 and (must_halve or ordered[quarter] <= middle < ordered[-1 - quarter]):
        return middle
    return ordered[len(ordered) // 2]


class _Node:
    """The keys above lo and up to hi: a short, sorted bucket, until it is split at a pivot."""

    __slots__ = ("bucket", "hi", "left", "lo", "must_halve", "pivot", "right", "up_to_pivot")
    pivot: int
    left: _Node
    right: _Node
    up_to_pivot: LastAxis | Axis

    def __init__(self, lo: int, hi: int, *, must_halve: bool) -> None:
        self.lo, self.hi, self.must_halve = lo, hi, must_halve
        self.bucket: list[_Entry] | None = []

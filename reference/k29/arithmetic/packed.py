"""A list that stores long runs of exact numbers in a fraction of a plain list's memory."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import batched, chain
from operator import attrgetter
from typing import Any, NamedTuple, overload
lazy import pickle
lazy import zlib

CHUNK_SIZE = 256
"""Indexing unpacks a whole chunk, so chunks are small."""
MIN_PACKED_LENGTH = 1 << 17
"""A shorter list is not packed, since unpacking costs time on every pass."""


class _Fractions(NamedTuple):
    data: bytes
    """The numerators and denominators, pickled and compressed."""

    def unpack_items(self) -> Iterable[Any]:
        return map(Fraction, *pickle.loads(zlib.decompress(self.data)), strict=True)


class _Tuples(NamedTuple):
    tuple_type: type[tuple[Any, ...]]
    fields: list[Any]

    def unpack_items(self) -> Iterable[Any]:
        rows = zip(*(field.unpack_items() for field in self.fields), strict=True)
        return map(partial(tuple.__new__, self.tuple_type), rows)


class _Objects(NamedTuple):
    items: Sequence[Any]

    def unpack_items(self) -> Iterable[Any]:
        return self.items


type _Chunk = _Fractions | _Tuples | _Objects


def _pack_chunk(items: Sequence[Any]) -> _Chunk:
    """Pack Fractions, and tuples of one type and length field by field. Keep anything else."""
    item_type, *other_types = set(map(type, items))
    if not other_types and item_type is Fraction:
        parts = [list(map(attrgetter(name), items)) for name in ("numerator", "denominator")]
        return _Fractions(zlib.compress(pickle.dumps(parts), level=1))
    is_tuple = not other_types and (item_type is tuple or hasattr(item_type, "_fields"))
    if is_tuple and items[0] and len(set(map(len, items))) == 1:
        return _Tuples(item_type, list(map(_pack_chunk, zip(*items, strict=True))))
    return _Objects(items)


class PackedList[T](Sequence[T]):
    """A growing sequence of immutable items. An item that is read back is equal, but may be a copy.

    Examples
    --------
    >>> values = PackedList([Fraction(1, 3)])
    >>> values.append(Fraction(2))
    >>> values[-1], values == [Fraction(1, 3), 2]
    (Fraction(2, 1), True)
    """

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._chunks: list[_Chunk] = []
        self._recent: list[T] = []
        self._packed_count, self._recent_limit = 0, MIN_PACKED_LENGTH
        self._unpacked: tuple[int, list[T]] = -1, []
        """The index and the items of the chunk that was indexed last."""
        self.extend(items)

    def append(self, item: T) -> None:
        self._recent.append(item)
        if len(self._recent) >= self._recent_limit:
            self._pack_older_items()

    def extend(self, items: Iterable[T]) -> None:
        for batch in batched(items, CHUNK_SIZE, strict=False):
            self._recent.extend(batch)
            if len(self._recent) >= self._recent_limit:
                self._pack_older_items()

    def __delitem__(self, suffix: slice) -> None:
        """Remove the items from `suffix.start` on, which must be at most `CHUNK_SIZE` of them."""
        assert suffix == slice(suffix.start, None)
        assert suffix.start >= self._packed_count
        del self._recent[suffix.start - self._packed_count :]

    def __len__(self) -> int:
        return self._packed_count + len(self._recent)

    @overload
    def __getitem__(self, index: int) -> T: ...

    @overload
    def __getitem__(self, index: slice) -> list[T]: ...

    def __getitem__(self, index: int | slice) -> T | list[T]:
        if not self._chunks:
            return self._recent[index]
        if isinstance(index, slice):
            return list(map(self._get_item, range(len(self))[index]))
        return self._get_item(range(len(self))[index])

    def __iter__(self) -> Iterator[T]:
        """The list must not grow during the iteration."""
        return chain(
            chain.from_iterable(chunk.unpack_items() for chunk in self._chunks), self._recent
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | PackedList):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return repr(list(self))

    def _get_item(self, index: int) -> T:
        if index >= self._packed_count:
            return self._recent[index - self._packed_count]
        chunk_index, offset = divmod(index, CHUNK_SIZE)
        if chunk_index != self._unpacked[0]:
            self._unpacked = chunk_index, list(self._chunks[chunk_index].unpack_items())
        return self._unpacked[1][offset]

    def _pack_older_items(self) -> None:
        """At least a chunk of items stays unpacked, as the latest ones are read most."""
        count = (len(self._recent) // CHUNK_SIZE - 1) * CHUNK_SIZE
        older, self._recent = self._recent[:count], self._recent[count:]
        self._chunks.extend(map(_pack_chunk, batched(older, CHUNK_SIZE, strict=True)))
        self._packed_count, self._recent_limit = self._packed_count + count, 2 * CHUNK_SIZE


def pack_column[T](values: Iterable[T]) -> Sequence[T]:
    """`values` as a `PackedList` if they are many, and otherwise as a list."""
    column = values if isinstance(values, PackedList) else PackedList(values)
    return column if len(column) >= MIN_PACKED_LENGTH else list(column)

"""Vectors of signed integers packed in one integer, so that one addition adds whole vectors.

A field holds a two's complement number of `bits` bits. Above it are COUNT_BITS of room for the
carries, so a sum of packed vectors never carries from one field into the next.
"""

from collections.abc import Sequence

COUNT_BITS = 32
"""A sum may have up to 2^32 terms, far more than memory holds."""


def get_field_bits(size: int) -> int:
    """The bits, with the sign, for a sum of numbers that are each below 2^size in magnitude."""
    return size + COUNT_BITS + 1


def get_field_width(bits: int) -> int:
    return bits + COUNT_BITS


def to_signed(field: int, half: int) -> int:
    """The number from −half up to half − 1 that is congruent to the field modulo 2·half.

    pre: half > 0
    post: -half <= _ < half
    post: (field - _) % (2 * half) == 0
    """
    return (field + half) % (2 * half) - half


def pack_fields(values: Sequence[int], bits: int) -> int:
    """The first value takes the lowest field.

    pre: bits > 0 and all(-(2 ** (bits - 1)) <= value < 2 ** (bits - 1) for value in values)
    post: unpack_fields(_, len(values), bits) == list(values)
    post: unpack_fields(2 * _, len(values), bits) == [to_signed(2 * v, 2**bits//2) for v in values]
    """
    vector, width, mask = 0, get_field_width(bits), (1 << bits) - 1
    for value in reversed(values):
        vector = vector << width | value & mask
    return vector


def unpack_fields(vector: int, count: int, bits: int) -> list[int]:
    width, half = get_field_width(bits), 1 << bits - 1
    mask = (1 << width) - 1
    return [to_signed(vector >> shift & mask, half) for shift in range(0, count * width, width)]

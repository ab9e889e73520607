from hypothesis import given, strategies as st

from k29.fast_sums.packing import (
    COUNT_BITS,
    get_field_bits,
    get_field_width,
    pack_fields,
    to_signed,
    unpack_fields,
)


def test_pack_first_value_takes_lowest_field():
    width = get_field_width(4)
    assert pack_fields([1, -1, 2], 4) == 1 | 15 << width | 2 << 2 * width
    assert [to_signed(field, 2) for field in range(6)] == [0, 1, -2, -1, 0, 1]


@given(st.lists(st.tuples(*[st.integers(-255, 255)] * 3), min_size=1))
def test_unpack_sum_of_packed_vectors_is_vector_sum(vectors):
    bits = get_field_bits(8)
    packed = sum(pack_fields(vector, bits) for vector in vectors)
    assert unpack_fields(packed, 3, bits) == [sum(column) for column in zip(*vectors, strict=True)]


def test_unpack_longest_sum_does_not_overflow():
    bits, values = get_field_bits(8), [255, -255, -1, 0]
    packed = pack_fields(values, bits) << COUNT_BITS
    assert unpack_fields(packed, 4, bits) == [value << COUNT_BITS for value in values]

from fractions import Fraction as F

import pytest

from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.vectors import compute_inner_product, compute_squared_norm
from tests.support.assertions import get_ends


def test_compute_inner_product_is_exact_and_needs_equal_lengths():
    assert compute_inner_product([F(1, 3), F(2)], [F(6), F(-5)]) == -8
    assert compute_inner_product([], []) == 0
    with pytest.raises(ValueError, match="longer"):
        compute_inner_product([F(1)], [F(1), F(2)])


def test_compute_squared_norm_has_no_negative_part():
    assert get_ends(compute_squared_norm([Enclosure.between(-1, 3), F(5)])) == (25, 34)

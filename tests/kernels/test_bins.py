from fractions import Fraction

import pytest

from k29.arithmetic.enclosure import Enclosure
from k29.errors import Indeterminate, InputError
from k29.kernels import Bins


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [(0, "0.099", 1), ("0.099", "0.1", 0), ("0.9", 1, 1), ([0, 0], [0, "0.5"], 0), (0.3, "0.3", 0)],
)
def test_bins_value_compares_exact_bin_indices(a, b, expected):
    assert Bins(10)(a, b) == expected


def test_bins_enclosure_across_boundary_is_indeterminate():
    assert Bins(2).get_bin_index(Enclosure.between("0.6", 1)) == 1
    with pytest.raises(Indeterminate):
        Bins(2).get_bin_index(Enclosure.between("0.4", "0.6"))


def test_bins_refuses_point_outside_unit_interval():
    with pytest.raises(InputError, match="outside"):
        Bins(2)(0, "1.1")


@pytest.mark.parametrize(("t", "index"), [(0, 0), ("1/4", 1), ("0.74", 2), ("3/4", 3), (1, 3)])
def test_get_bin_index_exact_coordinate_includes_left_edge_and_one(t, index):
    assert Bins(4).get_bin_index(Fraction(t)) == index


def test_bins_diagonal_and_c_squared_are_one():
    assert Bins(4).diagonal([Enclosure.between(0, 1)], 64) == Bins(4).c_squared(3) == 1


def test_bins_is_discontinuous_from_two_bins():
    assert [Bins(count).is_discontinuous_along(0) for count in (1, 2)] == [False, True]


def test_bins_value_dimension_mismatch_raises():
    with pytest.raises(ValueError, match="longer"):
        Bins(2).value([Fraction(1)], [Fraction(1)] * 2, 64)

from fractions import Fraction

import pytest

import k29
from k29.arithmetic.enclosure import get_lower, get_upper
from k29.kernels.simplex import SimplexKernel

NAMES = "p1", "p2", "p3", "x1"


def create_kernel(spec):
    return SimplexKernel(k29.parse_kernel(spec, NAMES), 3)


def test_simplex_kernel_value_maps_parameters_to_probabilities():
    kernel = create_kernel("polynomial:2")
    first = kernel(["1/2", "1/3", "1/5"], ["1/4", "2/3", 1])
    assert first == k29.Polynomial(2)(["1/2", "1/6", "1/3", "1/5"], ["1/4", "1/2", "1/4", 1])
    assert kernel.positive
    assert not kernel.has_stated_constant


def test_simplex_kernel_bounds_at_base_precision_come_from_the_whole_cube():
    kernel = create_kernel("polynomial:1")
    assert kernel.c_squared(3) == get_upper(kernel.enclose_c_squared(3)) == 5


@pytest.mark.parametrize("vertex", NAMES[:3])
@pytest.mark.parametrize("object_feature", ["x1", "1 - x1", "1 - abs(2*x1 - 1)"])
def test_enclose_c_squared_maximum_at_vertex_is_exact(vertex, object_feature):
    assert create_kernel(f"features({vertex}*({object_feature}))").enclose_c_squared(3) == 1


def test_enclose_c_squared_maximum_at_centroid_is_attained():
    supremum = create_kernel("features(27*p1*p2*p3)").enclose_c_squared(3)
    assert get_lower(supremum) == 1


def test_enclose_c_squared_high_precision_excludes_points_off_the_simplex():
    supremum = create_kernel("features(p1 + p2*x1)").enclose_c_squared(3, 224)
    assert get_lower(supremum) == 1 <= get_upper(supremum) < Fraction(11, 10)

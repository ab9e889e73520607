from fractions import Fraction

import pytest
from flint import arb
from hypothesis import given, settings

from k29.arithmetic.enclosure import Enclosure, get_lower, get_midpoint, get_upper
from k29.errors import InputError
from k29.fast_sums.factory import create_running_sum
from k29.kernels import (
    Constant,
    FermiSobolev,
    Gaussian,
    Indicator,
    Polynomial,
    Sobolev,
)
from k29.kernels.points import as_point, get_coordinate_names
from k29.kernels.specs import parse_kernel
from k29.kernels.tensor import TensorKernel
from tests.support import definitions
from tests.support.arb import contains, width
from tests.support.assertions import raises_with_message
from tests.support.running_sums import PRECISIONS, assert_contains, draw_histories, generate_history

KERNELS = {
    Sobolev(): definitions.sobolev,
    FermiSobolev(): definitions.fermi_sobolev,
    Gaussian("0.3"): definitions.gaussian("0.3"),
    Polynomial(3): definitions.polynomial(3),
    Constant(): definitions.polynomial(0),
    Indicator(): definitions.indicator,
}
every_kernel = pytest.mark.parametrize("kernel", KERNELS, ids=repr)


@pytest.mark.parametrize(
    ("s", "t", "digits"),
    [
        (0, 0, "1.31303528549933130363616124693"),
        (0, 1, "0.850918128239321545133842763287"),
        ("1/4", "3/4", "0.905217751953396702439972101325"),
    ],
)
def test_sobolev_value_known_points_matches_digits(s, t, digits):
    value = Sobolev()(s, t)
    assert abs(get_midpoint(value) - Fraction(digits)) < 1e-29
    assert width(value) < 2**-120


@every_kernel
@settings(max_examples=12)
@given(draw_histories(1, 3, 3), PRECISIONS)
def test_kernel_value_matches_definition_and_bound(kernel, past, precision):
    a, b = past[0][0], past[-1][0]
    for pair in (a, b), (b, a), (a, a):
        assert contains(kernel(*pair, precision), KERNELS[kernel](*pair))
    assert get_lower(kernel(a, a, precision)) <= get_upper(kernel.c_squared(len(a), precision))


@every_kernel
def test_plain_sum_matches_definition(kernel):
    past, running = generate_history(["tied", "ends"], 13), kernel.create_plain_sum(2, 200)
    assert_contains(running, KERNELS[kernel], past)
    assert max(map(width, running.at(past[0][0]))) < 2**-185


@pytest.mark.parametrize("kernel", list(KERNELS)[:-1], ids=repr)
def test_kernel_value_on_interval_contains_point_values(kernel):
    interval = Enclosure.between("1/4", "3/4")
    for s in Fraction(0), Fraction(1, 2), Fraction(1):
        for value in kernel.value([interval], [s], 64), kernel.value([s], [interval], 64):
            for t in Fraction(1, 4), Fraction(1, 2), Fraction(3, 4):
                assert contains(value, KERNELS[kernel]([t], [s]))


def test_indicator_enclosed_point_equals_itself():
    point = [Enclosure.between(0, 1)]
    assert Indicator().value(point, point, 64) == 1


@every_kernel
@pytest.mark.parametrize("dimension", [1, 3])
def test_c_squared_builtin_kernel_is_attained_at_corner(kernel, dimension):
    corner, size = [Fraction(1)] * dimension, kernel.c_squared(dimension, 200)
    assert contains(size, KERNELS[kernel](corner, corner))
    assert width(size) < 2**-190


def test_sobolev_c_f_matches_talk():
    c_f = Sobolev().c_f(1, 200)
    assert contains(c_f, arb(1).coth().sqrt())
    assert get_upper(c_f) <= Fraction("1.15")
    assert width(c_f) < 2**-190


def test_rational_results_are_exact():
    values = [
        FermiSobolev()("1/4", "3/4"),
        Polynomial(2)([1, "1/2"], ["1/3", 1]),
        Gaussian(1)([-5, "1/3"], [-5, "1/3"]),
        Constant()(-4, 9),
        Indicator()([7, 8], [7, 9]),
    ]
    assert values == [Fraction(43, 48), Fraction(121, 36), 1, 1, 0]
    assert {type(value) for value in values} == {Fraction}


def test_builtin_kernel_attributes_match_documentation():
    assert [
        (repr(k), k.spec(["p"]), k.positive, k.one_norm_squared, k.is_discontinuous_along(0))
        for k in KERNELS
    ] == [
        ("Sobolev()", "sobolev", True, 1, False),
        ("FermiSobolev()", "fermi-sobolev", True, 1, False),
        ("Gaussian('3/10')", "gaussian:3/10", True, None, False),
        ("Polynomial(3)", "polynomial:3", True, 1, False),
        ("Constant()", "constant", True, 1, False),
        ("Indicator()", "indicator", True, None, True),
    ]


def test_positive_defaults_to_false_for_user_subclass():
    class Product(TensorKernel):
        def factor(self, s, t, precision):
            return s * t

        def c_squared(self, dimension, precision=128):
            return 1

    assert Product().positive is False
    assert Product().has_stated_constant


@pytest.mark.parametrize("kernel", [Sobolev(), FermiSobolev(), Polynomial(1)], ids=repr)
def test_kernel_refuses_point_outside_unit_cube(kernel):
    with raises_with_message(InputError, "-1/10 is outside [0, 1], the kernel's domain"):
        kernel([0, "-0.1"], [0, 0])
    with raises_with_message(InputError, "11/10 is outside [0, 1], the kernel's domain"):
        kernel(1, "1.1")


def test_kernel_invalid_arguments_are_refused():
    with raises_with_message(InputError, "points of 1 and 2 coordinates cannot be compared"):
        Sobolev()(0, [0, 0])
    with raises_with_message(InputError, "a Gaussian's width must be positive, not 0"):
        Gaussian(0)
    for degree in -1, 101:
        with raises_with_message(
            InputError, f"a polynomial's degree must be a whole number from 0 to 100, not {degree}"
        ):
            Polynomial(degree)


def test_as_point_accepts_numbers_sequences_and_arrays():
    import numpy as np

    for value in "0.25", 0.25, [0.25], np.array(0.25), np.array([0.25]), np.float32(0.25):
        assert as_point(value) == (Fraction(1, 4),)


def test_coordinate_names_list_forecast_then_objects():
    assert get_coordinate_names(2) == ("p", "x1", "x2")
    assert get_coordinate_names(2, forecast=False) == ("x1", "x2")


@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel_value_dimension_mismatch_raises(kernel):
    with pytest.raises(ValueError, match="longer"):
        kernel.value([Fraction(1)], [Fraction(1)] * 2, 64)


@pytest.mark.parametrize("spec", ["constant", "bins:2", "features(cos(p))", "expression(p*p')"])
def test_builtin_kernel_type_is_its_own_class(spec):
    kernel = parse_kernel(spec)
    assert kernel.builtin_type is type(kernel)
    assert not kernel.has_stated_constant


def test_running_sum_is_quadratic_only_if_it_visits_every_round():
    assert Sobolev().create_plain_sum(1, 64).quadratic
    assert not create_running_sum(Constant(), 1, 64).quadratic

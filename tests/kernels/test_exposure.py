from fractions import Fraction
from unittest.mock import Mock

import pytest

from k29.errors import InputError
from k29.fast_sums.factory import create_running_sum
from k29.games.losses import as_loss
from k29.kernels import FermiSobolev
from k29.kernels.exposure import ExposureKernel
from tests.support import definitions
from tests.support.arb import contains, to_arb
from tests.support.assertions import raises_with_message
from tests.support.running_sums import (
    assert_contains,
    assert_estimates,
    create_filled_sum,
    generate_history,
)

KERNEL = ExposureKernel(as_loss("square"), FermiSobolev())
PAST = generate_history(["smooth", "tied", "rising"], 13)


def evaluate_definition(a, b):
    return to_arb((1 - 2 * a[0]) * (1 - 2 * b[0])) + definitions.fermi_sobolev(a[1:], b[1:])


def test_exposure_kernel_value_equals_exposure_product_plus_object_kernel():
    a, b = PAST[3][0], PAST[8][0]
    assert contains(KERNEL(a, b), evaluate_definition(a, b))


def test_exposure_sum_fast_and_plain_contain_defining_sum():
    assert_contains(create_running_sum(KERNEL, 3, 64), evaluate_definition, PAST)
    assert_contains(KERNEL.create_plain_sum(3, 64), evaluate_definition, PAST)


def test_exposure_sum_estimates_approximate_terms():
    assert_estimates(create_filled_sum(KERNEL, PAST), (Fraction(1, 3), Fraction(2, 5)), units=64)


def test_exposure_kernel_domain_equals_object_kernel_domain():
    KERNEL.check((Fraction(2), Fraction(1)))
    with raises_with_message(InputError, "2 is outside [0, 1], the kernel's domain"):
        KERNEL.check((Fraction(1), Fraction(2)))
    with raises_with_message(InputError, "a decision needs an object of at least one coordinate"):
        KERNEL.check((Fraction(1),))


def test_exposure_kernel_c_squared_raises():
    with pytest.raises(NotImplementedError, match="ceiling"):
        KERNEL.c_squared(2)


def test_exposure_kernel_plain_sum_gives_object_kernel_its_own_dimension():
    objects = Mock(wraps=FermiSobolev())
    ExposureKernel(as_loss("square"), objects).create_plain_sum(3, 64)
    objects.create_plain_sum.assert_called_once_with(2, 64)


def test_exposure_sum_adding_evaluated_decision_reuses_its_exposure():
    loss, (z, r) = Mock(wraps=as_loss("log")), PAST[3]
    running_sum = ExposureKernel(loss, FermiSobolev()).create_plain_sum(3, 64)
    running_sum.at(z)
    running_sum.add(z, r)
    loss.exposure.assert_called_once_with(z[0], 64)

import math
from fractions import Fraction as F

import numpy as np
import pytest

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.elementary import exp, log, sqrt
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.functions import call_certified, estimate_fixed
from k29.errors import Indeterminate, InputError
from k29.expressions.functions import as_real_function
from tests.support.arb import contains, to_arb, width
from tests.support.assertions import raises_with_message

NINTH = F(1, 9)


def test_call_certified_invalid_result_is_refused():
    with raises_with_message(InputError, "None is not an exact number"):
        as_real_function(lambda t: None)(NINTH)
    with raises_with_message(Indeterminate, "the function divides by zero"):
        as_real_function(lambda t: 1 / t)(F(0))


@pytest.mark.parametrize(
    "function",
    [
        math.exp,
        np.exp,
        lambda t: t**0.5,
        lambda t: 2**t,
        lambda t: F(math.exp(t)),
        lambda t: exp(math.sin(t)),
        lambda t: exp(t) - math.cos(t),
        lambda t: 1 if math.exp(t) > 2 else -1,
        lambda t: round(100 * float(t)),
        lambda t: exp(math.exp(sqrt(t))),
        lambda t: math.exp(maximum(t, 1)),
        lambda t: math.exp(F(t)),
    ],
)
def test_call_certified_float_conversion_is_refused(function):
    message = (
        "the function fails on k29's numbers (…); if it computes in floats, which prove nothing, "
        "use k29.exp, k29.cos and the like in place of math's or NumPy's"
    )
    with raises_with_message(InputError, message):
        as_real_function(function)(NINTH)


def test_call_certified_takes_float_constant_exactly():
    assert as_real_function(lambda t: t - 0.1)(F(1, 10)) == F(1, 10) - F(0.1)
    assert as_real_function(lambda t: 0.1)(NINTH) == F(0.1)
    for function, argument in [
        (lambda t: exp(0.1 * t), NINTH),
        (lambda t: exp(0.1 * sqrt(t)), F(1, 3)),
        (lambda t: exp(0.1 * maximum(t, 3)), F(3)),
    ]:
        for precision in 64, 200:
            value = as_real_function(function)(NINTH, precision)
            assert contains(value, to_arb(F(0.1) * argument).exp())


def test_call_certified_passes_precision():
    for source in exp, "exp(t)":
        assert as_real_function(source)(NINTH).precision == 128
        assert width(as_real_function(source)(NINTH, 300)) < F(1, 2**295)


def test_call_certified_precise_result_takes_one_call():
    calls = []

    def function(point):
        calls.append(point)
        yield from (1, point[0] + point[1], exp(point[0]))

    one, total, _ = call_certified(function, (NINTH, NINTH), 128)
    assert (one, total, type(one), type(total), len(calls)) == (1, F(2, 9), F, F, 1)
    assert call_certified(function, (NINTH, NINTH), 129)[2].precision == 129
    assert len(calls) == 3


def test_estimator_returns_correct_sign_or_zero():
    estimate = as_real_function("t - 1/3").create_estimator(2, 8)
    assert [estimate(k) for k in (0, 1, 2)] == [-86, -22, 42]
    assert as_real_function("t / 1e9").create_estimator(2, 8)(1) == 1
    assert as_real_function("t").create_estimator(2, 8)(0) == 0
    assert as_real_function(lambda t: exp(log(t)) - t).create_estimator(2, 8)(3) == 0
    assert abs(as_real_function("exp(t) - 1").create_estimator(200, 300)(1) - 2**100) <= 2


def test_estimate_fixed_wide_enclosure_uses_lower_end():
    """Stored traces have the roots that this choice leads to."""
    assert estimate_fixed(Enclosure.between(1, 2), 4) == 16

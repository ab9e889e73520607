import random
from fractions import Fraction as F
from math import inf, nan

import pytest

from k29.arithmetic.double_word.conversion import (
    UnboundedError,
    convert_ratio,
    convert_real,
    convert_to_enclosure,
    convert_to_fixed,
)
from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.verdicts import get_working_precision
from k29.verification.config import DEFAULT_BITS
from tests.support.assertions import get_ends, raises_with_message
from tests.support.balls import assert_contains, create_ball, get_endpoints, is_bounded, to_fmpq


@pytest.mark.parametrize("exponent", [-1100, -1000, -400, 0, 1000])
def test_convert_ratio_is_valid_and_has_106_correct_bits(exponent):
    rng = random.Random(exponent)
    for _ in range(100):
        value = F(rng.randrange(-(2**130), 2**130), 3**82) * F(2) ** exponent
        ball = convert_ratio(*value.as_integer_ratio())
        assert_contains(ball, [to_fmpq(value)])
        assert ball[2] <= max(abs(value) / 2**106, F(1, 2**500))


def test_convert_real_float_is_exact():
    for value in 0, 3, F(-5, 8), Enclosure.between(2, 2):
        assert convert_real(value)[1:] == (0, 0)


def test_convert_real_enclosure_is_valid_and_tight():
    rng = random.Random(0)
    for _ in range(100):
        lo, width = F(rng.randrange(-999, 999), 7), F(rng.randrange(9), 3 ** rng.choice([1, 67]))
        value = Enclosure.between(lo, lo + width, 200)
        ball = convert_real(value)
        assert_contains(ball, map(to_fmpq, get_ends(value)))
        assert ball[2] <= width * F(501, 1000) + abs(lo) / 2**105 + F(1, 2**499)


def test_convert_real_overflow_is_unbounded():
    huge = 10**400
    for value in huge, Enclosure.between(huge, huge), Enclosure.between(-huge, huge):
        assert not is_bounded(convert_real(value))


def test_convert_to_enclosure_is_valid_and_keeps_106_bits():
    rng = random.Random(1)
    for _ in range(100):
        ball = create_ball(rng, rng.choice([-300, 0, 300]), rng.choice([0, 2**-200, 2**-90, 3]))
        lo, hi = get_endpoints(ball)
        actual_lo, actual_hi = map(to_fmpq, get_ends(convert_to_enclosure(ball)))
        margin = max(abs(lo), abs(hi)) / 2**106
        assert lo - margin <= actual_lo <= lo <= hi <= actual_hi <= hi + margin


def test_convert_to_fixed_rounds_midpoint_down():
    balls = [(1.0, 2**-60, 5.0), (1.0, -(2**-60), 0.0), (-0.3, 0.0, 2**-90)]
    assert [convert_to_fixed(ball, 4) for ball in balls] == [16, 15, -5]


@pytest.mark.parametrize("ball", [(nan, 0.0, 0.0), (1.0, inf, 0.0), (1.0, 0.0, inf)])
def test_convert_to_enclosure_unbounded_ball_raises(ball):
    with raises_with_message(UnboundedError, "a value is undefined or outside the range of …"):
        convert_to_enclosure(ball)


def test_convert_to_enclosure_has_working_precision_of_default_game():
    """A game at a higher precision than this uses no compiled sums."""
    assert convert_to_enclosure((1.0, 0.0, 0.0)).precision >= get_working_precision(DEFAULT_BITS)

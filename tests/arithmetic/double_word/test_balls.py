"""Each operation's ball contains the exact values at its operands' ends, and is not much wider."""

import operator
import random
from itertools import product
from math import inf, nan

import pytest
from flint import fmpq

from k29.arithmetic.double_word import balls
from k29.arithmetic.double_word.arrays import IntervalArray
from k29.arithmetic.double_word.opcodes import Opcode
from tests.support.balls import (
    UNDERFLOW_RADIUS,
    U,
    assert_contains,
    create_array,
    create_ball,
    get_centre,
    get_endpoints,
    is_bounded,
    list_balls,
    to_fmpq,
)

EXACT_OPERATIONS = {
    Opcode.ADD: operator.add,
    Opcode.MULTIPLY: operator.mul,
    Opcode.DIVIDE: operator.truediv,
    Opcode.MAXIMUM: max,
}
UNBOUNDED_BALLS = [
    (nan, 0, 0),
    (inf, 0, 0),
    (-inf, 0, 0),
    (1, nan, 0),
    (1, inf, 0),
    (1, 0, nan),
    (1, 0, inf),
]
each_opcode = pytest.mark.parametrize("opcode", EXACT_OPERATIONS, ids=lambda opcode: opcode.name)


def apply_opcode(opcode, operand_rows):
    operands = map(create_array, zip(*operand_rows, strict=True))
    return list_balls(IntervalArray.apply_opcode(opcode, *operands))


def compute_corners(opcode, operands):
    return [EXACT_OPERATIONS[opcode](*ends) for ends in product(*map(get_endpoints, operands))]


@each_opcode
@pytest.mark.parametrize("radii", [(0, 0), (2**-104, 2**-104), (1 / 2, 0), (0, 1 / 2), (0.3, 0.3)])
def test_operation_normal_operands_is_valid_and_tight(opcode, radii):
    rng = random.Random(0)
    pairs = [
        [create_ball(rng, rng.choice([0, 0, 0, 1, -3, 30]), radius) for radius in radii]
        for _ in range(150 if any(radii) else 600)
    ]
    for (a, b), result in zip(pairs, apply_opcode(opcode, pairs), strict=True):
        corners = compute_corners(opcode, (a, b))
        assert_contains(result, corners)
        centre = EXACT_OPERATIONS[opcode](get_centre(a), get_centre(b))
        size = abs(a[0]) + abs(b[0]) if opcode in (Opcode.ADD, Opcode.MAXIMUM) else float(centre)
        ideal_radius = float(max(abs(corner - centre) for corner in corners))
        if opcode is Opcode.MAXIMUM:
            ideal_radius = 3 * (a[2] + b[2])
        assert result[2] <= ideal_radius * (1 + 2**-40) + 32 * U * U * abs(size)


@each_opcode
@pytest.mark.parametrize("relative_radius", [0, 1 / 2, 4])
def test_operation_extreme_exponents_is_valid_or_unbounded(opcode, relative_radius):
    rng = random.Random(1)
    exponents = [-1074, -1060, -1020, -950, -560, -520, -499, 0, 520, 1020]
    operands = [create_ball(rng, exponent, relative_radius) for exponent in exponents]
    touching = [(0.3, 0, 0.3), (-0.3, 0, 0.3)]
    pairs = list(product([*operands, (0, 0, 0), (0, 0, 0.3), (0, 0, 2**-700), *touching], repeat=2))
    for (a, b), result in zip(pairs, apply_opcode(opcode, pairs), strict=True):
        if opcode is Opcode.DIVIDE and abs(b[0]) <= b[2]:
            assert not is_bounded(result)
        elif is_bounded(result):
            assert_contains(result, compute_corners(opcode, (a, b)))
        else:
            assert (
                opcode is Opcode.DIVIDE or abs(a[0] * b[0]) > 2.0**1000 or max(a[2], b[2]) > 1e300
            )


@each_opcode
def test_operation_unbounded_operand_is_unbounded(opcode):
    pairs = [*product(UNBOUNDED_BALLS, [(0, 0, 0), (2, 0, 0)])]
    results = apply_opcode(opcode, pairs + [(b, a) for a, b in pairs])
    assert not any(map(is_bounded, results))


@pytest.mark.parametrize("opcode", [Opcode.ADD, Opcode.MAXIMUM])
@pytest.mark.parametrize("relative_radius", [0, 2**-106, 2**-53])
def test_operation_nearly_equal_magnitudes_is_valid(opcode, relative_radius):
    rng, sign, pairs = random.Random(2), -1 if opcode is Opcode.ADD else 1, []
    for _ in range(200):
        a = create_ball(rng, 0, relative_radius)
        high = sign * a[0] * (1 + 2 * U * rng.choice([0, 0, -1, 1]))
        pairs.append((a, (high, high * U * rng.uniform(-1, 1), rng.choice([0, a[2]]))))
    for pair, result in zip(pairs, apply_opcode(opcode, pairs), strict=True):
        assert_contains(result, compute_corners(opcode, pair))


def test_operation_exact_zero_or_float_result_has_no_radius():
    zero, third = (0, 0, 0), (1 / 3, 2**-56, 2**-100)
    assert apply_opcode(Opcode.MULTIPLY, [(zero, third), (third, zero)]) == [zero, zero]
    assert apply_opcode(Opcode.DIVIDE, [(zero, third)]) == [zero]
    assert apply_opcode(Opcode.SQRT, [(zero,)]) == [zero]
    assert apply_opcode(Opcode.ADD, [((1, 0, 0), (2, 0, 0))]) == [(3, 0, 0)]
    assert apply_opcode(Opcode.MAXIMUM, [(zero, zero)]) == [zero]


def test_maximum_disjoint_balls_returns_larger_one_unchanged():
    for size in 1, 2**-400:
        larger, smaller = (size, 2**-60 * size, size / 4), (size / 4, 0, size * 0.49)
        assert apply_opcode(Opcode.MAXIMUM, [(larger, smaller), (smaller, larger)]) == [larger] * 2


def test_maximum_low_word_causes_overlap_is_valid():
    pairs = [((1 + 2 * U, -U, 1 + k * 2 * U), (0, 0, 0)) for k in range(-3, 3)]
    pairs += [((-high, -low, radius), zero) for (high, low, radius), zero in pairs]
    pairs += [((1, 0, 1 - U), (3 * U / 4, 0, 3 * U / 4))]
    pairs += [((1 + k / 97, -U / 4, 0), (0, 0, 1 + k / 97)) for k in range(97)]
    pairs += [(b, a) for a, b in pairs]
    for pair, result in zip(pairs, apply_opcode(Opcode.MAXIMUM, pairs), strict=True):
        assert_contains(result, compute_corners(Opcode.MAXIMUM, pair))


def test_divide_divisor_almost_reaches_zero_is_valid_or_unbounded():
    pairs = [((1, 0, 0), (1, -U, 1 - 2.0**-k)) for k in (1, 20, 40, 46, 47, 48, 49, 52, 53)]
    results = apply_opcode(Opcode.DIVIDE, pairs)
    assert all(map(is_bounded, results[:3]))
    assert not is_bounded(results[-1])
    for pair, result in zip(pairs, results, strict=True):
        if is_bounded(result):
            assert_contains(result, compute_corners(Opcode.DIVIDE, pair))


def test_divide_small_divisor_is_bounded():
    pair = (3, 0, 0), (2**-490, 0, 0)
    assert_contains(*apply_opcode(Opcode.DIVIDE, [pair]), [fmpq(3 * 2**490)])


@pytest.mark.parametrize("opcode", [Opcode.SQRT, Opcode.SQRT_OF_NONNEGATIVE])
@pytest.mark.parametrize("relative_radius", [0, 2**-20, 1 - 2**-40])
def test_sqrt_positive_ball_is_valid_and_tight(opcode, relative_radius):
    rng = random.Random(3)
    operands = [create_ball(rng, rng.choice([-380, -1, 0, 1, 900])) for _ in range(150)]
    operands = [(abs(high), low, abs(high) * relative_radius) for high, low, _ in operands]
    for ball, result in zip(operands, apply_opcode(opcode, zip(operands)), strict=True):
        lo, hi = get_endpoints(result)
        assert all(max(lo, 0) ** 2 <= end <= hi**2 for end in get_endpoints(ball))
        assert result[2] <= result[0] * (relative_radius * 1.001 + 32 * U * U)


def test_sqrt_ball_that_may_reach_zero_needs_known_sign():
    operands = [(0, 0, 2), (1, U, 1), (1, -U, 1 - U / 2), (-1, 0, 3), (2**-1070, 0, 0), (2, U, 5)]
    assert not any(map(is_bounded, apply_opcode(Opcode.SQRT, zip([*operands, (-1, 0, 0)]))))
    results = apply_opcode(Opcode.SQRT_OF_NONNEGATIVE, zip(operands))
    for ball, result in zip(operands, results, strict=True):
        lo, hi = get_endpoints(result)
        assert lo <= 0 < hi
        assert get_endpoints(ball)[1] <= hi**2
        assert result[2] <= 1.001 * (abs(ball[0]) + ball[2]) ** 0.5


def test_equal_needs_identical_exact_floats():
    inexact = [(3, 2**-60, 0), (3, -(2**-60), 0), (3, 0, 2**-60), (3, -(2**-60), 2**-60)]
    operands = [(3, 0, 0), (0, 0, 0), (-3, 0, 0), (nan, 0, 0), *inexact]
    pairs = list(product(operands, repeat=2))
    expected = [(int(a is b and a in operands[:3]), 0, 0) for a, b in pairs]
    assert apply_opcode(Opcode.EQUAL, pairs) == expected


def test_relative_error_contains_ratio_to_midpoint():
    keys = [(high, low * high, 0.1) for high in (1 / 4, 1, 4) for low in (-U, 0, U)]
    for key, result in zip(keys, apply_opcode(Opcode.RELATIVE_ERROR, zip(keys)), strict=True):
        assert_contains(result, [end / get_centre(key) for end in get_endpoints(key)])
        assert result[:2] == (1, 0)
        assert result[2] <= 1.001 * key[2] / keys[0][0]
    outside = [(0.249, 0, 0), (4.01, 0, 0), (nan, 0, 0)]
    assert not any(map(is_bounded, apply_opcode(Opcode.RELATIVE_ERROR, zip(outside))))


def test_get_magnitude_bounds_both_ends():
    rng = random.Random(4)
    for _ in range(100):
        ball = create_ball(rng, 0, rng.choice([0, U, 1]))
        expected = max(map(abs, get_endpoints(ball)))
        assert expected <= to_fmpq(balls.get_magnitude(ball)) <= expected * (1 + fmpq(1, 2**45))


def test_get_magnitude_infinite_low_word_is_positive_infinity():
    assert [balls.get_magnitude((1.0, low, 0.0)) for low in (-inf, inf)] == [inf, inf]


def test_two_sum_and_multiply_pairs_meet_documented_error():
    rng = random.Random(5)
    for _ in range(200):
        a, b = create_ball(rng, rng.randrange(60)), create_ball(rng)
        total = to_fmpq(a[0]) + to_fmpq(b[0])
        assert get_centre(balls.two_sum(b[0], a[0])) == total
        assert get_centre(balls.fast_two_sum(a[0], b[0])) == total
        expected = get_centre(a) * get_centre(b)
        error = get_centre(balls.multiply_pairs(*a[:2], *b[:2])) - expected
        assert abs(error) <= abs(expected) * fmpq(6, 2**106) + UNDERFLOW_RADIUS


def test_get_magnitude_margin_outweighs_30_relative_errors():
    """Every bound that uses ROUND_UP relies on this margin, which its docstring states."""
    assert to_fmpq(balls.get_magnitude(balls.ONE)) * (1 - to_fmpq(U)) ** 30 >= 1


def test_sqrt_sign_that_30_relative_errors_could_change_is_not_certain():
    """Every bound that uses ROUND_DOWN relies on this margin, which its docstring states."""
    assert not is_bounded(balls.sqrt((1.0, 0.0, 1 - 29 * U), False))
    assert is_bounded(balls.sqrt((1.0, 0.0, 1 - 2**-40), False))


@pytest.mark.parametrize("opcode", [Opcode.DIVIDE, Opcode.SQRT], ids=lambda opcode: opcode.name)
def test_divide_and_sqrt_radius_covers_residual_over_divisor(monkeypatch, opcode):
    """The derivations assume only that `get_magnitude` bounds the residual, with no margin."""
    rng, residual = random.Random(6), 1 / 3
    monkeypatch.setattr(balls, "get_magnitude", lambda ball: residual)
    for _ in range(100):
        high, low, _ = create_ball(rng)
        operand = abs(high), low, 0.0
        if opcode is Opcode.DIVIDE:
            result, divisor = balls.divide(balls.ONE, operand), get_centre(operand)
        else:
            result = balls.sqrt(operand, False)
            divisor = get_centre(result)
        assert to_fmpq(result[2]) >= to_fmpq(residual) / divisor


def test_maximum_overlap_within_rounding_of_radius_is_valid():
    """For these radii the product with ROUND_UP is a tie, which may round down."""
    pairs = [((k / 32, -U / 4, 0), (0, 0, k / 32)) for k in range(33, 64, 2)]
    pairs += [(b, a) for a, b in pairs]
    for pair, result in zip(pairs, apply_opcode(Opcode.MAXIMUM, pairs), strict=True):
        assert_contains(result, compute_corners(Opcode.MAXIMUM, pair))

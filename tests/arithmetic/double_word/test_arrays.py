"""Interval arrays contain Arb's values, at every point of their operands."""

import operator
import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx, fmpq

from k29.arithmetic.double_word.arrays import ArrayFunction, IntervalArray
from k29.arithmetic.double_word.graph import Dependency, as_node, create_input
from k29.arithmetic.enclosure import Enclosure
from k29.errors import Indeterminate
from k29.kernels.stakes import compute_k29_stake
from tests.support.balls import to_fmpq

BINARY_OPERATIONS = {
    "add": (operator.add, operator.add),
    "subtract": (operator.sub, operator.sub),
    "multiply": (operator.mul, operator.mul),
    "divide": (operator.truediv, operator.truediv),
    "maximum": (IntervalArray.maximum, max),
    "minimum": (IntervalArray.minimum, min),
}
FUNCTIONS = ["exp", "log", "sqrt", "cos", "sin", "cosh", "sinh", "tanh"]


def create_array(seed, exponents, has_radii, length=150):
    """Random balls whose sizes are 2^e for e in `exponents`, and one endpoint of each."""
    rng = random.Random(seed)
    values = [
        Fraction(rng.choice([rng.getrandbits(120), 2**120 - rng.randrange(2**70), 0]), 2**120)
        * rng.choice([-1, 1])
        * Fraction(2) ** rng.choice(exponents)
        for _ in range(length)
    ]
    array = IntervalArray.from_fractions(values)
    scales = [has_radii * 2.0 ** -rng.choice([1, 8, 40, 100]) for _ in values]
    array.balls[2] = np.abs(array.balls[0]) * scales
    balls = [list(map(Fraction, ball)) for ball in array.balls.T]
    return array, [high + low + rng.choice([-1, 1]) * radius for high, low, radius in balls]


def get_endpoints(array, index):
    high, low, radius = map(Fraction, array.balls[:, index])
    assert abs(low) * 2**53 <= abs(high)
    return high + low - radius, high + low + radius


@pytest.mark.parametrize("has_radii", [False, True])
@pytest.mark.parametrize("exponents", [[0], [-60, 0, 50], [-1070, -1000, -520, 0, 520, 1022]])
@pytest.mark.parametrize("name", BINARY_OPERATIONS)
def test_binary_operation_random_balls_contains_exact_value(name, exponents, has_radii):
    (a, a_points), (b, b_points) = (create_array(seed, exponents, has_radii) for seed in (1, 2))
    array_operation, exact_operation = BINARY_OPERATIONS[name]
    result = array_operation(a, b)
    indices = np.flatnonzero(result.is_bounded())
    assert len(indices) > 15
    for index in indices:
        lo, hi = get_endpoints(result, index)
        expected = exact_operation(a_points[index], b_points[index])
        assert lo <= expected <= hi
        if exponents == [0] and not has_radii:
            assert hi - lo <= max(1, abs(expected)) / 2**100


def test_add_high_words_cancel_contains_exact_value():
    rng = random.Random(0)
    values = [1 + Fraction(rng.randrange(-(2**70), 2**70), 3 * 2**119) for _ in range(600)]
    a, b = IntervalArray.from_fractions(values[:300]), IntervalArray.from_fractions(values[300:])
    a.balls[2] = b.balls[2] = 0
    for index in range(300):
        lo, hi = get_endpoints(a - b, index)
        assert lo <= get_endpoints(a, index)[0] - get_endpoints(b, index)[0] <= hi


@pytest.mark.parametrize("has_radii", [False, True])
@pytest.mark.parametrize("exponents", [[-1, 1], [-1060, -300, -60, -11, 5, 9, 10, 39, 70, 400]])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_function_random_balls_contains_arb_value(name, exponents, has_radii):
    array, points = create_array(name, exponents, has_radii, length=200)
    result = getattr(array, name)()
    indices = np.flatnonzero(result.is_bounded())
    assert len(indices) > 15
    with ctx.workprec(2400):
        for index in indices:
            lo, hi = map(to_fmpq, get_endpoints(result, index))
            expected = getattr(arb(to_fmpq(points[index])), name)()
            assert lo <= expected <= hi
            if exponents == [-1, 1] and not has_radii:
                assert hi - lo <= fmpq(1, 2**94)


@pytest.mark.parametrize("name", [*BINARY_OPERATIONS, *FUNCTIONS])
def test_operation_unbounded_operand_stays_unbounded(name):
    values = np.array(
        [
            [np.nan, 0, 0],
            [np.inf, 0, 0],
            [-np.inf, 0, 0],
            [1, np.nan, 0],
            [1, 0, np.nan],
            [-500, 0, np.inf],
        ]
    )
    array, zeros = IntervalArray(values.T.copy()), IntervalArray.full(len(values), 0)
    if name in FUNCTIONS:
        results = [getattr(array, name)()]
    else:
        results = [BINARY_OPERATIONS[name][0](*pair) for pair in [(array, zeros), (zeros, array)]]
    for result in results:
        assert not result.is_bounded().any()
        assert not ((result <= 0) | (result >= 0)).any()


def test_function_outside_domain_is_unbounded():
    array = IntervalArray.from_reals([-1, Enclosure.between(-1, 2)])
    for result in array.log(), array.sqrt(), 1 / (array + 1):
        assert not result.is_bounded().any()
    with pytest.raises(Indeterminate):
        array.log()[0]


def test_comparison_overlap_is_not_certain():
    third = Fraction(1, 3)
    array = IntervalArray.from_reals(
        [third - Fraction(1, 2**100), third, third + Fraction(1, 2**100)]
    )
    assert (array <= third).tolist() == (array < third).tolist() == [True, False, False]
    assert (array >= third).tolist() == (third < array).tolist() == [False, False, True]


def test_comparison_exact_zero_is_certain():
    gain = (IntervalArray.from_reals([Fraction(1, 3)]) * 0).maximum(-1)
    assert [bool((gain <= 0)[0]), bool((gain >= 0)[0]), bool((gain < 0)[0])] == [True, True, False]
    assert not (gain > 0).any()


def test_cumsum_cancellation_contains_exact_sums():
    values = [Fraction((-1) ** k * 10**20, 3) + Fraction(1, k + 1) for k in range(600)]
    sums = IntervalArray.from_fractions(values).cumsum()
    assert all(sum(values[: k + 1]) in sums[k] for k in (0, 1, 300, 599))


def test_from_reals_extreme_values_contains_them():
    values = [Fraction(1, 10**400), Fraction(1, 3 * 2**1050), Fraction(2**70 + 1), Fraction(-1, 7)]
    array = IntervalArray.from_reals([*values, 10**400, Enclosure.between("1/3", "2/3")])
    assert all(value in array[index] for index, value in enumerate(values))
    assert array.is_bounded().tolist() == [True] * 4 + [False, True]
    assert Fraction(1, 3) in array[-1]
    assert 2**62 + 1 in IntervalArray.from_integers(np.array([2**62 + 1]))[0]
    with pytest.raises(ValueError, match="not exact floats"):
        IntervalArray.from_floats([2**62 + 1])


def test_from_fractions_machine_integers_contains_them_and_keeps_floats_exact():
    values = [Fraction(-(2**63)), Fraction(2**62 + 1, 2**62), Fraction(-1, 10**18), Fraction(3, 4)]
    array = IntervalArray.from_fractions(values)
    for index, value in enumerate(values):
        lo, hi = get_endpoints(array, index)
        assert lo <= value <= hi <= lo + abs(value) / 2**100
    assert get_endpoints(array, 3) == (values[3], values[3])


def test_operators_scalars_on_either_side_match_scalar_formula():
    p, total, diagonal = Fraction(1, 7), Enclosure.between(1, 2), Fraction(5, 3)
    array = IntervalArray.from_reals([p])
    for stake in (
        compute_k29_stake(total, diagonal, array),
        compute_k29_stake(total, array * 0 + diagonal, p),
    ):
        assert compute_k29_stake(1, diagonal, p) in stake[0]
        assert compute_k29_stake(2, diagonal, p) in stake[0]


def test_compiled_code_second_process_loads_cache():
    IntervalArray.full(1, 1).exp()
    program = (
        "from k29.arithmetic.double_word import arrays, machine;"
        "arrays.IntervalArray.full(1, 1).exp(); print(len(machine.run_program.stats.cache_hits))"
    )
    assert subprocess.check_output([sys.executable, "-c", program]) == b"1\n"


def get_midpoints(array):
    return array.approximate().tolist()


def test_interval_array_indexing_selects_and_assigns_elements():
    array = IntervalArray.from_floats([1.0, 2.0, 3.0, 4.0])
    mask = np.array([True, False, False, True])
    assert (len(array), array[np.int64(1)], array[-1]) == (4, 2, 4)
    selections = [array[1:3], array[mask], array[np.array([3, 0, 0])]]
    assert list(map(get_midpoints, selections)) == [[2, 3], [1, 4], [4, 1, 1]]
    assert get_midpoints(IntervalArray.where(mask, array, 7)) == [1, 7, 7, 4]
    assert get_midpoints(IntervalArray.concatenate([array[3:], array[:2]])) == [4, 1, 2]
    array[mask], array[1:2] = 9, array[2:3]
    assert repr(array) == "IntervalArray([9. 3. 3. 9.] ± [0. 0. 0. 0.])"


def test_interval_array_misuse_raises():
    array = IntervalArray.full(2, 1)
    with pytest.raises(TypeError, match="no truth value"):
        bool(array)
    with pytest.raises(TypeError, match="takes an int exponent; got Fraction"):
        array ** Fraction(2)
    with pytest.raises(ValueError, match=r"one length; got \[1, 2\]"):
        array + array[:1]


def test_interval_array_powers_and_reflected_operators_are_exact_on_small_integers():
    array = IntervalArray.from_floats([-2.0, 4.0])
    for exponent in range(-3, 8):
        assert get_midpoints(array**exponent) == [(-2) ** exponent, 4**exponent]
    results = [+array, abs(array), 1 - array, 3 + array, 3 * array, 8 / array, array / 2]
    expected = [[-2, 4], [2, 4], [3, -3], [1, 7], [-6, 12], [-4, 2], [-1, 2]]
    assert list(map(get_midpoints, results)) == expected
    assert not (array / 0).is_bounded().any()


def test_tanh_huge_argument_is_bounded():
    result = IntervalArray.from_floats([-1e9, 1e9]).tanh()
    assert (-1 in result[0], 1 in result[1]) == (True, True)


def test_comparison_ball_that_barely_reaches_zero_is_not_certain():
    balls = [
        (-1, 2**-53, 1 - 2**-53),
        (-1, 0, 1),
        (0, 0, 1e-320),
        (-1, 0, 1 - 2**-40),
        (-1e-140, 0, 0),
    ]
    assert (IntervalArray(np.array(balls).T.copy()) < 0).tolist() == [False] * 3 + [True] * 2


def test_from_integers_any_int64_is_exact():
    values = [0, 1, -1, 2**32 - 1, 2**32, -(2**31), 2**53 + 1, 2**63 - 1, -(2**63), -(3**39)]
    array = IntervalArray.from_integers(np.array(values))
    assert [get_endpoints(array, index) for index in range(len(values))] == [(k, k) for k in values]


def test_from_floats_refuses_exactly_the_integers_that_may_round():
    assert get_midpoints(IntervalArray.from_floats([2**53 - 1, 0])) == [2**53 - 1, 0]
    assert get_midpoints(IntervalArray.from_floats([1e300])) == [1e300]
    for value in 2**53 + 1, -(2**53) - 1:
        with pytest.raises(ValueError, match="not exact floats"):
            IntervalArray.from_floats([0, value])


def test_from_fractions_is_exact_for_floats_only():
    floats = [Fraction(2**53 - 1, 2**60), Fraction(-5), Fraction(1, 2)]
    others = [Fraction(sign * (2**53 + 1), 4) for sign in (-1, 1)]
    others += [Fraction(1, denominator) for denominator in (3, 5, 6, 7, 2**60 + 1)]
    array = IntervalArray.from_fractions(floats + others)
    for index, value in enumerate(floats + others):
        lo, hi = get_endpoints(array, index)
        assert lo == value == hi if value in floats else lo <= value <= hi


def test_sum_prefixes_starts_at_zero_and_ends_at_total():
    array = IntervalArray.from_floats([1.0, 9.0, 2.0, 9.0, 4.0])[::2]
    assert array.sum_prefixes().balls.tolist() == [[0, 1, 3, 7], [0] * 4, [0] * 4]


def test_array_function_constant_output_is_repeated():
    a, b = create_input(Dependency.ROW), create_input(Dependency.ROW)
    outputs = ArrayFunction([a, b], [a - b, as_node(5)])([IntervalArray.from_floats([1.0, 2.0]), 3])
    assert list(map(get_midpoints, outputs)) == [[-2, -1], [5, 5]]


def test_cosh_large_argument_of_either_sign_is_tight():
    result = IntervalArray.from_floats([-400.0, 400.0]).cosh()
    assert (result.balls[2] < result.balls[0] / 2**90).all()


def test_array_function_wrong_argument_count_raises():
    a, b = create_input(Dependency.ROW), create_input(Dependency.ROW)
    with pytest.raises(ValueError, match="shorter"):
        ArrayFunction([a, b], [a + b])([IntervalArray.full(1, 1)])


def test_interval_array_first_power_keeps_exact_values_exact():
    array = IntervalArray.from_reals([3, Fraction(-1, 4)])
    assert ((array**1).balls == array.balls).all()

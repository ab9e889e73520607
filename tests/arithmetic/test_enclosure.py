import math
import operator
import pickle
from decimal import Decimal
from fractions import Fraction as F
from unittest.mock import Mock

import mpmath
import pytest
from hypothesis import given, strategies as st
from mpmath.libmp.libmpi import mpi_square

from k29.arithmetic.elementary import cos, exp, log, sqrt
from k29.arithmetic.enclosure import (
    Enclosure,
    approximate,
    as_real,
    enclose,
    get_lower,
    get_magnitude,
    get_midpoint,
    get_sign,
    get_upper,
    is_at_most,
    is_below_power_of_two,
    may_be_equal,
)
from k29.errors import Indeterminate, InputError
from tests.support.arb import contains, to_arb, width
from tests.support.assertions import get_ends, raises_with_message
from tests.support.numbers import enclosures, precisions, rationals, wide_range_rationals

between = Enclosure.between
numbers = rationals(8) | wide_range_rationals
OPERATIONS = [operator.add, operator.sub, operator.mul, operator.truediv]


def round_outward(lo, hi, precision):
    """The narrowest interval with ends of this many bits, from the definition."""

    def round_down(x):
        exponent = abs(x.numerator).bit_length() - x.denominator.bit_length()
        exponent += abs(x) >= F(2) ** exponent
        unit = F(2) ** (exponent - precision)
        return x // unit * unit

    return round_down(lo), -round_down(-hi)


@pytest.mark.parametrize("operation", OPERATIONS)
@given(enclosures(numbers), enclosures(numbers))
def test_enclosure_operation_is_tightest(operation, first, second):
    (a, xs), (b, ys) = first, second
    if operation is operator.truediv and 0 in b:
        with raises_with_message(Indeterminate, "division by a number that may be zero"):
            a / b
        return
    result = operation(a, b)
    assert all(contains(result, operation(to_arb(x), to_arb(y))) for x in xs for y in ys)
    corners = [operation(x, y) for x in get_ends(a) for y in get_ends(b)]
    assert result.precision == max(a.precision, b.precision)
    assert get_ends(result) == round_outward(min(corners), max(corners), result.precision)


@given(enclosures(numbers), numbers)
def test_enclosure_operation_accepts_exact_operand_on_either_side(first, y):
    a, xs = first
    for operation in OPERATIONS:
        if y or operation is not operator.truediv:
            assert all(operation(x, y) in operation(a, y) for x in xs)
        if 0 not in a or operation is not operator.truediv:
            assert all(operation(y, x) in operation(y, a) for x in xs)
            assert operation(y, a).precision == a.precision


@pytest.mark.parametrize("precision", [2, 3, 53])
def test_enclosure_add_tiny_term_moves_one_end_by_one_ulp(precision):
    one, unit = enclose(F(1), precision), F(1, 2**precision)
    for j in (precision + 1, 99, 100, 101, 102, 500):
        assert get_ends(one + F(1, 2**j)) == (1, 1 + 2 * unit)
        assert get_ends(F(-1, 2**j) + one) == (1 - unit, 1)


def test_enclosure_add_rounds_long_operand_first():
    long, small = 1 - F(1, 2**50), F(2**150 + 1, 2**190)
    assert long + small in enclose(small, 10) + long
    assert long + small in enclose(small, 10) + enclose(long, 60)


@given(enclosures(rationals(8)), st.integers(-5, 9))
def test_enclosure_unary_operations_contain_value(first, n):
    a, xs = first
    assert get_ends(-a) == (-a.hi, -a.lo)
    assert get_ends(+a) == get_ends(a)
    assert get_ends(abs(a)) == (max(a.lo, -a.hi, 0), get_magnitude(a))
    assert (-a).precision == abs(a).precision == a.precision
    if n >= 0 or 0 not in a:
        assert all(contains(a**n, to_arb(x) ** n) for x in xs)
        assert (a**n).precision == a.precision


def test_enclosure_power_known_values_match():
    assert [get_ends(between(2, 4) ** n) for n in range(-2, 4)] == [
        *[(F(1, 16), F(1, 4)), (F(1, 4), F(1, 2))],
        *[(1, 1), (2, 4), (4, 16), (8, 64)],
    ]
    assert get_ends(between(-1, 2) ** 2) == (0, 4)
    assert get_ends(between(3, 3, 2) ** 2) == (8, 12)
    with raises_with_message(
        TypeError, "** takes an integer exponent; otherwise use k29.sqrt or k29.power"
    ):
        between(1, 2) ** 0.5


@given(numbers, precisions)
def test_enclose_rounds_outward(x, precision):
    assert get_ends(enclose(x, precision)) == round_outward(x, x, precision)


def test_enclosure_constructors_set_ends():
    assert get_ends(between("1/3", 0.75, 2)) == (F(1, 4), F(3, 4))
    assert between(0, 1).precision == 128
    assert get_ends(Enclosure.from_fixed(10, 1, 3, 8)) == (F(9, 8), F(11, 8))
    assert get_ends(Enclosure.from_fixed(10, 1, 3, 2)) == (1, F(3, 2))
    assert get_ends(Enclosure.from_fixed(-10, 1, 3, 2)) == (F(-3, 2), -1)
    assert Enclosure.from_fixed(10, 1, 3, 2).precision == 2
    with raises_with_message(InputError, "the interval from 2 to 1 is empty"):
        between(2, 1)


@pytest.mark.parametrize("precision", [1, 0, -5])
def test_enclosure_precision_below_two_is_refused(precision):
    with raises_with_message(InputError, f"the precision must be at least 2 bits, not {precision}"):
        enclose(F(1, 3), precision)


def test_enclose_never_lowers_the_precision():
    third = enclose(F(1, 3), 10)
    assert enclose(third, 5) is enclose(third, 10) is third
    assert (get_ends(enclose(third, 11)), enclose(third, 11).precision) == (get_ends(third), 11)


def test_enclosure_takes_float_exactly_and_refuses_conversion():
    assert get_ends(between(1, 1) * 0.1) == (F(0.1), F(0.1))
    assert (as_real(0.1), type(as_real(1))) == (F(0.1), F)
    for convert in float, int, math.exp, hash:
        with pytest.raises(TypeError):
            convert(between(1, 1))
    with raises_with_message(InputError, "nan is not a finite number"):
        between(1, 1) + math.nan


@pytest.mark.parametrize(
    "compare", [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]
)
def test_enclosure_comparison_is_decided_only_if_all_points_agree(compare):
    spans = [(lo, hi) for lo in range(3) for hi in range(lo, 3)]
    for a, b in [(a, b) for a in spans for b in spans]:
        points = [[F(k, 2) for k in range(2 * lo, 2 * hi + 1)] for lo, hi in (a, b)]
        answers = {compare(x, y) for x in points[0] for y in points[1]}
        operands = [(between(*a), between(*b))]
        operands += [(between(*a), kind(b[0])) for kind in (int, float, F) if b[0] == b[1]]
        operands += [(kind(a[0]), between(*b)) for kind in (int, float, F) if a[0] == a[1]]
        for x, y in operands:
            if len(answers) == 1:
                assert {compare(x, y)} == answers
            else:
                with raises_with_message(
                    Indeterminate, "the enclosures overlap, so they cannot be compared"
                ):
                    compare(x, y)


def test_enclosure_equality_and_bool_require_certainty():
    assert between(1, 1) == Decimal(1)
    assert between(1, 1) != "1"
    assert [bool(between(0, 0)), bool(between(1, 2)), bool(between(-2, -1))] == [False, True, True]
    with pytest.raises(Indeterminate):
        bool(between(0, 1))


def test_is_at_most_is_exact_beyond_working_precision():
    one, tiny = between(1, 1, 2), F(1, 3**300)
    assert [is_at_most(one, 1 + tiny), is_at_most(one, 1 - tiny)] == [True, False]
    assert [is_at_most(1 - tiny, one), is_at_most(1 + tiny, one)] == [True, False]
    fine = between(1 + F(1, 2**200), 1 + F(1, 2**199), 300)
    assert [is_at_most(fine, fine.hi), is_at_most(fine, fine.lo)] == [True, None]
    assert [is_at_most(F(1), F(1)), is_at_most(F(2), F(1))] == [True, False]
    assert [may_be_equal(between(0, 1), F(k)) for k in (-1, 0, 1, 2)] == [False, True, True, False]


def test_bound_accessors_and_get_sign_match_ends():
    x = between(-3, 2)
    assert (get_lower(x), get_upper(x), get_midpoint(x), get_magnitude(x), get_magnitude(-x)) == (
        -3,
        2,
        F(-1, 2),
        3,
        3,
    )
    assert (get_lower(F(-2)), get_upper(F(-2)), get_midpoint(F(-2)), get_magnitude(F(-2))) == (
        -2,
        -2,
        -2,
        2,
    )
    assert [k in x for k in (-4, -3, "2", 2.5)] == [False, True, True, False]
    spans = [(-2, -1), (-1, 0), (-1, 1), (0, 0), (0, 1), (1, 2)]
    assert [get_sign(between(*span)) for span in spans] == [-1, None, None, 0, None, 1]
    assert [get_sign(F(k, 3)) for k in (-1, 0, 1)] == [-1, 0, 1]


def test_is_below_power_of_two_is_sufficient():
    for value, least in [
        (between(1, 4), 3),
        (between(-4, 1), 3),
        (between(0, F(3, 16)), -2),
        (between(F(-3, 16), 0), -2),
        (F(-7, 4), 1),
        (F(1, 32), -4),
    ]:
        assert is_below_power_of_two(value, least)
        assert not is_below_power_of_two(value, least - 1)
    assert is_below_power_of_two(F(0), -99)
    assert is_below_power_of_two(between(0, 0), -99)


def test_approximate_returns_nearby_float():
    values = [between(1, 4), F(1, 4), 0.5, F(10**400), F(-(10**400))]
    assert list(map(approximate, values)) == [2.5, 0.25, 0.5, math.inf, -math.inf]


def test_enclosure_repr_rounds_outward_and_pickle_is_exact():
    third = enclose(F(1, 3), 10)
    assert repr(third) == "[0.33300, 0.33350]"
    assert get_ends(pickle.loads(pickle.dumps(third))) == get_ends(third)


def test_mpmath_precision_is_neither_read_nor_written(monkeypatch):
    def compute_expression():
        return exp(F(1, 3)) * log(3) / sqrt(2) - cos(1)

    before = compute_expression()
    monkeypatch.setattr(mpmath.mp, "prec", 5)
    monkeypatch.setattr(mpmath.iv, "prec", 7)
    assert get_ends(compute_expression()) == get_ends(before)
    assert width(before) < F(1, 2**124)
    assert (mpmath.mp.prec, mpmath.iv.prec) == (5, 7)


@pytest.mark.parametrize("precision", [64, 2000])
@pytest.mark.parametrize(("lo", "hi"), [(1, 5), (-5, 3), (-7, -3)])
def test_approximate_long_mantissa_returns_midpoint(lo, hi, precision):
    value = between(lo * F(4, 3), hi * F(4, 3), precision)
    assert approximate(value) == pytest.approx((lo + hi) * 2 / 3)
    assert approximate(between(lo, hi, precision)) == (lo + hi) / 2


def test_is_at_most_huge_exponent_needs_no_exact_ends():
    huge = between(2, 2) ** 10**15
    assert [is_at_most(huge, huge), is_at_most(huge, F(1)), is_at_most(F(1), huge)] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize(("exponent", "expected_count"), [(1, 0), (2, 1), (1024, 10)])
def test_enclosure_power_of_two_exponent_needs_only_its_squarings(
    monkeypatch, exponent, expected_count
):
    square = Mock(wraps=mpi_square)
    monkeypatch.setattr("k29.arithmetic.enclosure.mpi_square", square)
    assert Enclosure.between(2, 2) ** exponent == 2**exponent
    assert square.call_count == expected_count


def test_enclosure_operation_int_or_fraction_operand_is_not_converted(monkeypatch):
    x, convert_operand = Enclosure.between(2, 2), Mock()
    monkeypatch.setattr("k29.arithmetic.enclosure.exact", convert_operand)
    assert get_ends(x * 3 + F(1, 2)) == (6.5, 6.5)
    convert_operand.assert_not_called()

from fractions import Fraction as F

from hypothesis import given, strategies as st

from k29.arithmetic.decimals import (
    brief,
    count_digits,
    format_compact,
    format_decimal,
    format_estimate,
    format_exact,
    format_exact_decimal,
    format_fixed,
    format_outward,
    format_short,
    format_vector,
    quote_number,
)
from k29.arithmetic.enclosure import Enclosure, enclose, get_magnitude
from k29.arithmetic.exact import exact, parse_number
from k29.errors import InputError
from tests.support.assertions import raises_with_message
from tests.support.numbers import enclosures, rationals, wide_range_rationals


@given(enclosures(rationals(8) | wide_range_rationals), st.integers(1, 50))
def test_format_outward_contains_value_and_is_tight(argument, digits):
    x, _ = argument
    lo, hi = format_outward(x, digits)
    unit = get_magnitude(x) / 10 ** (digits - 1)
    assert x.lo - unit <= F(lo) == parse_number(lo) <= x.lo
    assert x.hi <= F(hi) == parse_number(hi) <= x.hi + unit


def test_format_outward_known_values_match():
    assert format_outward(enclose(F(2, 3), 64), 3) == ("0.666", "0.667")
    assert format_outward(enclose(F(-1, 3 * 10**9), 64), 2) == ("-3.4e-10", "-3.3e-10")
    assert format_outward(F(2, 3), 3) == ("2/3", "2/3")
    assert format_outward(1 + F(1, 3**9000), 3) == ("1.00", "1.01")
    assert format_outward(F(10**5000 + 1), 2) == ("1.0e+5000", "1.1e+5000")


def test_format_outward_tiny_bound_parses_back():
    assert format_outward(F(1, 10**5000), 3) == ("0e-1502", "1e-1502")
    _, hi = format_outward(F(1, 10**5000), count_digits(4096 + 48))
    assert parse_number(hi) > 0


def test_format_exact_refuses_unparsable_length():
    longest = F(2**11999 - 1)
    assert parse_number(format_exact(longest)) == longest
    assert format_exact(F(-3, 10)) == "-3/10"
    for value in longest + 1, 1 / (longest + 1):
        with raises_with_message(
            InputError, "…e…361… takes more than 4000 characters to write exactly"
        ):
            format_exact(value)


def test_count_digits_covers_precision():
    assert [count_digits(bits) for bits in (2, 53, 64, 128, 1000)] == [2, 18, 21, 40, 304]
    assert all(10 ** (count_digits(bits) - 1) > 2**bits for bits in range(2, 999))


def test_brief_rounds_to_nearest():
    assert [brief(F(2, 3)), brief(F(1, 3), 2), brief(F(1, 8), 2)] == ["0.666667", "0.33", "0.12"]
    assert [brief(Enclosure.between(1, 2)), brief(float("inf"))] == ["1.5", "inf"]


def test_brief_tiny_number_is_not_zero():
    assert brief(exact("1e-3000") ** 2) == "1e-6000"


def test_format_exact_decimal_is_exact_or_a_ratio():
    values = F(-5, 4), F(100), F(1, 2**30), F(1, 3)
    expected = ["-1.25", "100", "0.000000000931322574615478515625", "1/3"]
    assert list(map(format_exact_decimal, values)) == expected


def test_format_compact_drops_trailing_zeros():
    values = F(1, 4), F(100), F(1, 3), F(1, 2) + F(1, 10**9), F(1, 10**9), F(0)
    assert list(map(format_compact, values)) == ["0.25", "100", "0.333333", "0.5", "1e-9", "0"]


def test_format_estimate_enclosure_gives_rounded_midpoint():
    assert format_estimate(enclose(F(2, 3), 64)) == "0.6667"
    assert [format_estimate(F(1, 2)), format_estimate(-0.0)] == ["0.5", "0"]


def test_format_fixed_only_large_value_has_exponent():
    values = F(1, 2), F(-1, 1000), F(9999), F(-12345)
    assert [format_fixed(value, 2) for value in values] == ["0.50", "0.00", "9999.00", "-1.2e+04"]


def test_format_vector_only_several_values_have_parentheses():
    assert format_vector([F(2, 3)], 2) == "0.67"
    assert format_vector([F(2, 3), F(1)], 2) == "(0.67, 1)"


def test_format_exact_decimal_any_length_parses_back():
    for exponent in 1000, 1900, 2500, 3000, 5000:
        value = 1 - F(1, 2**exponent)
        assert parse_number(format_exact_decimal(value)) == value


def test_format_decimal_identifies_a_float_with_17_digits():
    assert [format_decimal(F(0.1)), format_decimal(F(5, 2), 9)] == ["0.10000000000000001", "2.5"]


def test_format_compact_has_exponent_only_for_extreme_sizes():
    values = F(-100), F(999_990), F(10**6), F(-1, 10**5), F(1, 10**7)
    assert list(map(format_compact, values)) == ["-100", "999990", "1e+6", "-0.00001", "1e-7"]


def test_format_short_is_exact():
    values = F(1, 20), F(1, 3), 1 + F(1, 10**16), 1 + F(1, 10**17)
    expected = ["0.05", "1/3", "1.0000000000000001", str(values[-1])]
    assert list(map(format_short, values)) == expected


def test_quote_number_is_a_decimal_only_if_exact():
    assert [quote_number(F(1, 20)), quote_number(F(1, 3))] == ["0.05", "1/3"]


def test_format_exact_integer_has_no_denominator():
    assert [format_exact(F(-3)), format_exact(F(1, 2))] == ["-3", "1/2"]


def test_format_fixed_has_exponent_from_ten_thousand():
    assert format_fixed(F(10**4), 2) == "1e+04"


def test_format_outward_longest_exact_value_is_not_rounded():
    longest = F(2**11999 - 1)
    assert format_outward(longest, 3) == (format_exact(longest),) * 2

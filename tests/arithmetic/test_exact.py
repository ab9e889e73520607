import decimal
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, strategies as st

from k29.arithmetic.exact import (
    HALF,
    MAX_LENGTH,
    ONE,
    ZERO,
    exact,
    is_in_unit_interval,
    parse_number,
    parse_plain_decimal,
    quote_value,
    validate_integer,
)
from k29.errors import InputError
from tests.support.assertions import raises_with_message

NUMBERS = {
    "0.1": F(1, 10),
    " -3 / 10\n": F(-3, 10),
    "+.5": F(1, 2),
    "5.": 5,
    "007": 7,
    "1e-3": F(1, 1000),
    "-2.5E+2": -250,
    "30%": F(3, 10),
    "1.5e1 %": F(3, 20),
    "\N{MINUS SIGN}2": -2,
    "0x1.8p-1": F(3, 4),
    "-0X.CP2": -3,
    "0x1e5": 485,
}


def test_constants_have_exact_values():
    assert (ZERO, HALF, ONE) == (0, 0.5, 1)


def test_parse_number_returns_exact_value():
    assert {text: parse_number(text) for text in NUMBERS} == NUMBERS
    assert {type(parse_number(text)) for text in NUMBERS} == {F}


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_exact_float_matches_fraction(x):
    assert exact(x) == exact(x.hex()) == F(x)
    assert exact(repr(x)) == F(repr(x))


def test_parse_number_invalid_text_is_refused():
    for text in "nan inf . e5 1e 1_000 1,5 1/-2 1.5/2 0x 0x.p1 --1 ٣ 1/٣ 0x٣ 1+1 %".split():  # noqa: SIM905
        with raises_with_message(InputError, f"{text!r} is not a number"):
            parse_number(text)
    with raises_with_message(InputError, "the value is missing"):
        parse_number(" ")
    with raises_with_message(InputError, "'1/0' divides by zero"):
        parse_number("1/0")


def test_parse_number_beyond_limits_is_refused():
    assert parse_number("9" * 4000) == 10**4000 - 1
    assert parse_number("1e3000") == 1 / parse_number("1e-3000") == 10**3000
    with raises_with_message(InputError, "'999… is longer than the limit of 4000 characters"):
        parse_number("9" * 4001)
    for text in "1e3001", "1e-3001", "1e999999999", "0x1p3001":
        with raises_with_message(InputError, f"'{text}' has an exponent beyond the limit of 3000"):
            parse_number(text)


def test_exact_accepts_every_numeric_type():
    values = [True, 3, Decimal("0.1"), np.int64(2), np.float32(0.1), np.True_, np.array(0.5)]
    results = list(map(exact, [*values, np.array(7)]))
    assert results == [1, 3, F(1, 10), 2, F(13421773, 2**27), 1, F(1, 2), 7]
    assert {(type(x), type(x.numerator)) for x in results} == {(F, int)}


def test_exact_non_number_is_refused():
    for value in float("nan"), float("-inf"):
        with raises_with_message(InputError, f"{value} is not a finite number"):
            exact(value)
    for value in None, 1j, [1], np.array([1]), np.array("1"):
        with raises_with_message(InputError, f"{value!r} is not an exact number"):
            exact(value)


def test_validate_integer_enforces_type_and_range():
    results = [validate_integer(value, "n", 1, 3) for value in (1, F(2), np.int8(3))]
    assert (results, set(map(type, results))) == ([1, 2, 3], {int})
    for value in True, 2.0, "2", None:
        with raises_with_message(InputError, f"n must be a whole number, not {value!r}"):
            validate_integer(value, "n", 1, 3)
    for value, expected_text in (0, "0"), (4, "4"), (F(3, 2), "3/2"), (10**5000, "1.0…e+5000"):
        with raises_with_message(
            InputError, f"n must be a whole number from 1 to 3, not {expected_text}"
        ):
            validate_integer(value, "n", 1, 3)


def test_is_in_unit_interval_includes_ends():
    assert [is_in_unit_interval(F(k, 2)) for k in range(-1, 4)] == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("value", "expected_text"),
    [
        (F(1, 10**20 - 1), "1/" + "9" * 20),
        (F(1, 10**20), "1e-20"),
        (F(-(10**20), 3), "-33333333333333333333"),
        ("a\nb", r"'a\nb'"),
        (np.eye(2), "array([[1., 0.], [0., 1.]])"),
        ("a" * 58, "'" + "a" * 58 + "'"),
        ("a" * 59, "'" + "a" * 56 + "..."),
    ],
)
def test_quote_value_is_short_in_any_decimal_context(value, expected_text):
    with decimal.localcontext(prec=3, traps=[decimal.Inexact]):
        assert quote_value(value) == expected_text


def test_parse_number_value_with_too_many_digits_is_refused():
    assert parse_number("9" * 1000 + "e3000") == 10**4000 - 10**3000
    zeros = "0" * 1000
    for text in f"1{zeros}e3000", f"-1{zeros}e3000", f"0.{zeros[1:]}1e-3000":
        with raises_with_message(InputError, "… has more than 4000 digits without an exponent"):
            parse_number(text)


def test_parse_plain_decimal_any_length_is_exact_or_declined():
    for length in range(1, 200):
        text = "." + "7" * length
        assert parse_plain_decimal(text) in (F(text), None)
    assert parse_plain_decimal("12.50") == F(25, 2)


def test_parse_number_plain_decimal_or_ratio_needs_no_regular_expression(monkeypatch):
    """Traces and data files consist of these, so they have a faster path."""
    monkeypatch.setattr("k29.arithmetic.exact._RATIO", None)
    longest_ratio = "1/" + "7" * (MAX_LENGTH - 2)
    for text in "0.25", "17", "3/10", longest_ratio:
        assert parse_number(text) == F(text)

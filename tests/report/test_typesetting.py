from fractions import Fraction
from math import inf

import pytest

from k29.report.series import estimate_log10
from k29.report.typesetting import typeset_number, typeset_power_of_ten


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (20000, "20,000"),
        (-0.25, "−0.25"),
        (-0.0, "0"),
        (3e-21, "3·10⁻²¹"),
        (1e9, "10⁹"),
        (inf, "∞"),
        (0.2, "0.2"),
        (-1e-9, "−10⁻⁹"),
        (Fraction(2, 3), "0.666667"),
    ],
)
def test_typeset_number_float_uses_unicode_notation(value, text):
    assert typeset_number(value) == text


@pytest.mark.parametrize(
    ("value", "text"),
    [(Fraction(3, 10**900), "3·10⁻⁹⁰⁰"), (Fraction(2 * 10**900), "2·10⁹⁰⁰"), (Fraction(0), "0")],
)
def test_typeset_power_of_ten_beyond_float_range_keeps_digits(value, text):
    assert typeset_power_of_ten(estimate_log10(value)) == text

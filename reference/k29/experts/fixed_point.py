"""Losses and exponentials in fixed point, with proved error bounds. A unit is 2^−scale.

Integers make a round of expert advice much faster than enclosures do, and give the same bits on
every machine.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache

from k29.arithmetic.elementary import log
from k29.arithmetic.enclosure import get_lower
from k29.arithmetic.exact import quote_value
from k29.arithmetic.fixed import to_fixed
from k29.errors import InputError
from k29.fast_sums.exponential import create_fixed_gaussian

LOSS_ERROR = 2
"""A logarithm or a loss is within this many units of its true value."""
EXP_ERROR = 8
"""exp(t) is within EXP_ERROR·max(1, exp(t)) units of its true value."""
LEARNING_RATES = {"square": 2, "log": 1}
"""The η for which Σ_y p(y)·exp(η·(λ(y, p) − λ(y, γ))) ≤ 1 for all p and γ."""

_TABLE_BITS = 10

type FixedLoss = int | None
"""A loss in units, or None if it is infinite."""
type LossPair = tuple[FixedLoss, FixedLoss]
"""The losses for the labels 0 and 1."""


def validate_loss(loss: object) -> str:
    if not isinstance(loss, str) or loss not in LEARNING_RATES:
        raise InputError(f"loss must be square or log; got {quote_value(loss)}")
    return loss


def _compute_table_log(value: Fraction, scale: int) -> int:
    """ln(value) for 1/2 ≤ value ≤ 2, within 2 units."""
    return to_fixed(get_lower(log(value, scale + 16)), scale)


@lru_cache(maxsize=16)
def create_fixed_log(scale: int) -> Callable[[int, int], int]:
    """(a, b) ↦ ln(a/b) within `LOSS_ERROR` units, for positive integers a and b.

    Write a/b = m·2^e with 1/2 < m < 2, and let c be m rounded down to 10 bits. Then
    ln m = ln c + 2·Σ z^j/j over odd j, where z = (m − c)/(m + c) < 2^−10.

    At the finer scale s, rounding m, the table's entry and e·ln 2 cost under 2 units each. Each of
    the at most s/20 + 1 terms costs under 3, and so do all omitted ones; those errors are doubled.
    The total is under s + 20 units, which the guard bits reduce to under 1. The last shift adds 1.
    """
    guard = (2 * scale + 64).bit_length()
    fine = scale + guard
    shift, log_two = fine - _TABLE_BITS, _compute_table_log(Fraction(2), 2 * fine)

    @cache
    def get_table_entry(index: int) -> int:
        return _compute_table_log(Fraction(index, 1 << _TABLE_BITS), fine)

    def compute_log(a: int, b: int) -> int:
        exponent = a.bit_length() - b.bit_length()
        m = (a << fine - exponent) // b if exponent <= 0 else (a << fine) // (b << exponent)
        index = m >> shift
        c = index << shift
        power = (m - c << fine) // (m + c)
        square, series, j = power * power >> fine, 0, 1
        while power:
            series += power // j
            power, j = power * square >> fine, j + 2
        return get_table_entry(index) + 2 * series + (exponent * log_two >> fine) >> guard

    return compute_log


@lru_cache(maxsize=16)
def create_fixed_exp(scale: int) -> Callable[[int], int]:
    """t ↦ exp(t), with the error that `EXP_ERROR` states.

    `create_fixed_gaussian` gives it within 2 units for t ≤ 0. A positive t is h·ln 2 − f with 0 < f
    ≤ ln 2, where f is computed at twice the scale. So exp(−f) is within 3 units, and 2^h ≤
    2·exp(t).
    """
    compute_gaussian = create_fixed_gaussian(scale)
    log_two = _compute_table_log(Fraction(2), 2 * scale)
    underflow = -scale << scale  # exp(−scale) is under one unit.

    def compute_exp(t: int) -> int:
        if t <= 0:
            return compute_gaussian(-t << scale + 1) if t > underflow else 0
        doublings, remainder = divmod(t << scale, log_two)
        return compute_gaussian(2 * (log_two - remainder)) << doublings + 1

    return compute_exp


@lru_cache(maxsize=48)
def create_fixed_loss(loss: str, scale: int) -> Callable[[int, int], LossPair]:
    """(a, b) ↦ λ(0, a/b) and λ(1, a/b), each within `LOSS_ERROR` units."""
    compute_log = create_fixed_log(scale)

    def compute_absolute_losses(a: int, b: int) -> LossPair:
        return (a << scale) // b, (b - a << scale) // b

    def compute_square_losses(a: int, b: int) -> LossPair:
        denominator = b * b
        return (a * a << scale) // denominator, ((b - a) ** 2 << scale) // denominator

    @lru_cache(maxsize=1 << 12)  # Advice often repeats.
    def compute_log_losses(a: int, b: int) -> LossPair:
        return compute_log(b, b - a) if a < b else None, compute_log(b, a) if a else None

    functions: dict[str, Callable[[int, int], LossPair]] = {
        "absolute": compute_absolute_losses,
        "square": compute_square_losses,
        "log": compute_log_losses,
    }
    return functions[loss]

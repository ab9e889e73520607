"""exp in fixed point, from tables: what the fast sums use in place of a long series."""

from collections.abc import Callable
from functools import cache, lru_cache
from math import factorial

from k29.arithmetic.elementary import log
from k29.arithmetic.enclosure import get_lower
from k29.arithmetic.fixed import ceiling_divide, compute_taylor_terms, to_fixed

_DIGIT = 12
"""Bits of the argument that each of the three tables takes."""
MIN_SCALE = 3 * _DIGIT


def get_exp_error(scale: int) -> int:
    """A bound, in units, on the error of `create_fixed_exp` at this scale.

    A table's Taylor sum has at most `scale` terms (k! ≥ 2^k from k = 4), so by `bound_taylor_error`
    it is within 2·scale + 4 units. So is the series of the rest of the argument, which is below
    2^−36: it leaves out under 2 units, and each step of Horner's rule loses under 2 more. The
    result is the product of these four factors, rounded once, and any three multiply to less
    than 3.
    """
    return 4 * 3 * (2 * scale + 4) + 1


def get_guard_bits(scale: int) -> int:
    """Extra bits that reach MIN_SCALE, and make four times `get_exp_error` less than one unit.

    There are at most scale + MIN_SCALE of them, and `get_exp_error` rises with the scale.

    pre: scale >= 0
    post: scale + _ >= MIN_SCALE
    post: 4 * get_exp_error(scale + _) < 2**_
    """
    return max((4 * get_exp_error(2 * scale + MIN_SCALE)).bit_length(), MIN_SCALE - scale)


@lru_cache(maxsize=16)
def create_fixed_exp(scale: int) -> Callable[[int], int]:
    """k ↦ exp(k) in fixed point, for 0 ≤ k ≤ 1 and a scale of at least MIN_SCALE."""
    shifts = first, second, third = [scale - j * _DIGIT for j in (1, 2, 3)]
    high, middle, low = (_create_table(shift, scale) for shift in shifts)
    digit, small, excess = (1 << _DIGIT) - 1, (1 << third) - 1, 3 * scale
    length = ceiling_divide(scale, MIN_SCALE)
    leading, *coefficients = [(1 << scale) // factorial(j) for j in reversed(range(length))]

    def compute_exp(k: int) -> int:
        series, rest = leading, k & small
        for coefficient in coefficients:
            series = (series * rest >> scale) + coefficient
        tables = high(k >> first) * middle(k >> second & digit) * low(k >> third & digit)
        return tables * series >> excess

    return compute_exp


@lru_cache(maxsize=16)
def create_fixed_gaussian(scale: int) -> Callable[[int], int]:
    """q ↦ exp(−q/2) in fixed point, within 2 units, for a square q ≥ 0 at twice the scale.

    Write q/2 = h·ln 2 − f with 0 < f ≤ ln 2, so that the value is exp(f)/2^h. With guard bits, ln 2
    is within 2 units and f within 2h + 1, which moves the value by under 3·(2h + 1)/2^h < 5. With
    `get_exp_error` that is under one unit of the result, and the last shift costs under one more.
    """
    guard = get_guard_bits(scale)
    fine = scale + guard
    exponential, log_two = create_fixed_exp(fine), to_fixed(get_lower(log(2, fine + 8)), fine)

    def compute_gaussian(square: int) -> int:
        halvings, excess = divmod(square << guard >> scale + 1, log_two)
        if halvings >= scale:  # The value is at most about 1 unit.
            return 0
        return exponential(log_two - excess) >> guard + halvings + 1

    return compute_gaussian


def _create_table(shift: int, scale: int) -> Callable[[int], int]:
    """digit ↦ exp(digit·2^shift) in fixed point, computed on first use."""
    return cache(lambda digit: sum(compute_taylor_terms(digit << shift, scale)))

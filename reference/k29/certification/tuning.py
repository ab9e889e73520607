"""The checker's options: its precision and its kind of sum. Neither affects soundness."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from math import isqrt, log2, prod
from typing import NamedTuple

from k29.certification.game import Settings
from k29.games.rounds import Move
from k29.kernels.base import Kernel
from k29.kernels.combinations import OnCoordinates, Product, Scaled, Sum
from k29.kernels.fermi_sobolev import FermiSobolev
from k29.kernels.gaussian import Gaussian
from k29.kernels.indicator import Indicator
from k29.kernels.polynomial import Polynomial
from k29.kernels.sobolev import Sobolev
from k29.kernels.user_defined import Features

_GUARD_BITS = 40
"""Absorbs the rounding errors of the kernel's factors, and of their sum over the whole game."""
_MIN_TOLERANCE_BITS = 64
_MAX_TRIE_NODES = 20_000_000
"""Keeps the tries within about 2 GB."""
_EXPONENTIAL_COST = 25
_MAX_COST = 1e30


class Options(NamedTuple):
    """The record `options` of Checker.v."""

    precision: int
    use_tries: bool


class _Cost(NamedTuple):
    """Estimates, in ball multiplications."""

    per_round: float
    """For one insertion and one query, with tries."""
    per_pair: float
    """For one value of the kernel."""
    stores_points: bool
    """Whether the tries grow with the number of rounds."""
    magnitude_bits: int = 0
    """The precision that is lost to very large or very small values of the kernel."""


def choose_options(settings: Settings, rounds: Sequence[Move]) -> Options:
    """Return a precision that decides a typical game, and the faster kind of sum."""
    points = [settings.get_kernel_point(moves) for moves in rounds]
    coordinate_count = settings.dimension + (settings.loss is None)
    depths = [_estimate_depth([point[j] for point in points]) for j in range(coordinate_count)]
    cost = _estimate_cost(settings.kernel, depths, len(rounds))
    is_faster = cost.per_round <= cost.per_pair * len(rounds) / 2
    fits_memory = not cost.stores_points or cost.per_round * len(rounds) <= _MAX_TRIE_NODES
    tolerance_bits = max(_count_magnitude_bits(settings.tolerance), _MIN_TOLERANCE_BITS)
    bits = tolerance_bits + cost.magnitude_bits
    # The exponential squares its result about √bits times, and each squaring loses one bit.
    return Options(bits + isqrt(bits) + _GUARD_BITS, is_faster and fits_memory)


def _estimate_depth(values: Sequence[Fraction]) -> float:
    """The mean length of a path in the search tree is about the entropy of the values."""
    frequencies = [count / len(values) for count in Counter(values).values()]
    return 2 - sum(frequency * log2(frequency) for frequency in frequencies)


def _count_magnitude_bits(value: Fraction) -> int:
    return abs(value.numerator.bit_length() - value.denominator.bit_length())


def _estimate_cost(kernel: Kernel, depths: Sequence[float], round_count: int) -> _Cost:
    dimension = len(depths)
    match kernel:
        case Sobolev():
            return _Cost(min(prod(depths), _MAX_COST), 2 * dimension, True, dimension // 2)
        case FermiSobolev():
            per_round = min(prod(depth + 4 for depth in depths), _MAX_COST)
            return _Cost(per_round, 4 * dimension, True, dimension // 2)
        case Indicator():
            return _Cost(1 + sum(depths) / 4, dimension, False)
        case Gaussian():
            per_pair = _EXPONENTIAL_COST + dimension
            return _Cost(per_pair * round_count / 2 + 1, per_pair, False)
        case Polynomial():
            bits = kernel.degree * dimension.bit_length()
            return _Cost(2 * min(2**bits, _MAX_COST), dimension + kernel.degree + 1, False, bits)
        case Features():
            feature_count = len(kernel.formulas)
            return _Cost(2 * feature_count, feature_count, False)
        case Scaled():
            inner = _estimate_cost(kernel.kernel, depths, round_count)
            bits = inner.magnitude_bits + _count_magnitude_bits(kernel.scale)
            return inner._replace(magnitude_bits=bits)
        case OnCoordinates():
            selected = [depths[j] for j in kernel.coordinates]
            return _estimate_cost(kernel.kernel, selected, round_count)
    assert isinstance(kernel, Sum | Product)
    a, b = (_estimate_cost(part, depths, round_count) for part in (kernel.left, kernel.right))
    if isinstance(kernel, Sum):
        per_round, bits = a.per_round + b.per_round, max(a.magnitude_bits, b.magnitude_bits)
    else:
        per_round, bits = a.per_round * b.per_round, a.magnitude_bits + b.magnitude_bits
    stores_points = a.stores_points or b.stores_points
    return _Cost(min(per_round, _MAX_COST), a.per_pair + b.per_pair + 1, stores_points, bits)

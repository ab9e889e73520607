"""A randomized forecast against an S that may jump.

If S(q) and S(q′) have opposite signs, the probability |S(q′)|/(|S(q)| + |S(q′)|) on q makes the
expected stake 0. With r = y − p the expected payoff is then at most |q − q′|·|S| for every label.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from hashlib import sha256

from k29.arithmetic.enclosure import Real, get_lower, get_midpoint, is_at_most
from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.arithmetic.fixed import nearest_divide, to_fixed
from k29.arithmetic.search import find_sign_changes
from k29.arithmetic.verdicts import get_precision_schedule, get_working_precision
from k29.errors import Indeterminate, InputError
from k29.games.label_spaces.randomized import Distribution, RandomizedForecast
from k29.games.stake_view import Stakes
from k29.games.stakes import StakeValue

_GUARD_BITS = 32
"""Points and probabilities lie on a grid this many bits coarser than the working precision."""
_EDGE_BITS = 7
"""A jump at a fraction whose denominator is at most 2^7 is found without a full bisection."""


def solve_randomized(
    stakes: Stakes[RandomizedForecast],
    bits: int,
    previous: RandomizedForecast | None,
    *,
    seed: int,
) -> RandomizedForecast:
    """Return a distribution on one or two points with a gain of at most 2^−bits, and its draw."""
    cause = "S has no safe distribution, or it is too large for these bits"
    for precision in get_precision_schedule(get_working_precision(bits)):
        try:
            if (distribution := _find_distribution(stakes, bits, precision)) is not None:
                draw = draw_forecast(distribution, seed, stakes.round_number)
                return RandomizedForecast(draw, distribution)
        except Indeterminate as error:
            cause = f"S cannot be evaluated on all of [0, 1]: {error}"
    raise InputError(cause)


def draw_forecast(distribution: Distribution, seed: int, round_number: int) -> Fraction:
    """The first point whose cumulative probability exceeds SHA-256("seed:round")/2^256."""
    digest = sha256(f"{seed}:{round_number}".encode()).digest()
    uniform = Fraction(int.from_bytes(digest), 1 << 256)
    for p, probability in distribution[:-1]:
        if (uniform := uniform - probability) < 0:
            return p
    return distribution[-1][0]


def _find_distribution(
    stakes: Stakes[RandomizedForecast], bits: int, precision: int
) -> Distribution | None:
    @cache
    def evaluate(p: Fraction) -> StakeValue:
        return stakes.evaluate(RandomizedForecast(p, ((p, ONE),)), precision)

    # A small multiple of a kernel has the same safe moves, so it gets a smaller tolerance.
    diagonal: Real = evaluate(HALF).diagonal
    scale = get_midpoint(diagonal) if get_lower(diagonal) > 0 else ONE
    tolerance = min(scale, ONE) / (1 << bits)

    @cache
    def estimate_stake(p: Fraction) -> int:
        return to_fixed(get_lower(evaluate(p).stake[0]) / scale, precision)

    for distribution in _iterate_candidates(estimate_stake, precision - _GUARD_BITS):
        move = RandomizedForecast(distribution[0][0], distribution)
        gain = stakes.space.compute_gain(move, [evaluate(p).stake for p, _ in distribution])
        if is_at_most(gain, tolerance):
            return distribution
    return None


def _iterate_candidates(
    estimate_stake: Callable[[Fraction], int], grid: int
) -> Iterator[Distribution]:
    """Yield single points, as the deterministic solver would, and pairs around a sign change."""
    first, last, one = estimate_stake(ZERO), estimate_stake(ONE), 1 << grid
    if first * last > 0:
        yield ((ONE if first > 0 else ZERO, ONE),)
        return
    yield ((HALF, ONE),)
    if not first or not last:
        yield ((ONE if first else ZERO, ONE),)
        return

    def estimate_on_grid(k: int) -> int:
        return estimate_stake(Fraction(k, one))

    lower, upper = 0, one
    for _ in range(2 * _EDGE_BITS + 1):
        middle = (lower + upper) // 2
        lower, upper = (middle, upper) if estimate_on_grid(middle) * first > 0 else (lower, middle)
    edge = Fraction(upper, one).limit_denominator(1 << _EDGE_BITS)
    if lower <= edge * one <= upper:
        yield from _iterate_near(estimate_stake, edge, grid)
    ends = estimate_on_grid(lower), estimate_on_grid(upper)
    for k in find_sign_changes(estimate_on_grid, lower, upper, *ends):
        yield from _iterate_near(estimate_stake, Fraction(k, one), grid)


def _iterate_near(
    estimate_stake: Callable[[Fraction], int], p: Fraction, grid: int
) -> Iterator[Distribution]:
    """Yield p alone, and then its mixture with the grid's step below it if S changes sign there."""
    yield ((p, ONE),)
    one = 1 << grid
    if (below := p - Fraction(1, one)) >= 0 and estimate_stake(below) * estimate_stake(p) < 0:
        count = nearest_divide(estimate_stake(p) << grid, estimate_stake(p) - estimate_stake(below))
        probability = Fraction(min(max(count, 1), one - 1), one)
        yield (below, probability), (p, 1 - probability)

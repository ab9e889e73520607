"""exp, log, sqrt, cos, sin and π on plain enclosures, with proved error bounds.

mpmath's interval exp rounds an approximation and can miss the true value, and its log, cos and
sin are built the same way, so none is trusted here. The series are summed in integers
(`fixed.compute_taylor_terms`), and mpmath's log and π serve only as estimates that are then
certified. Each result has the precision of its argument.
"""

from collections.abc import Callable
from fractions import Fraction
from math import isqrt

from mpmath.libmp import from_rational, mpf_log, mpf_pi, mpf_shift, mpi_pos, to_int

from k29.arithmetic.enclosure import Enclosure, enclose, get_sign, is_below_power_of_two
from k29.arithmetic.endpoints import End
from k29.arithmetic.exact import ONE
from k29.arithmetic.fixed import bound_taylor_error, compute_taylor_terms, to_fixed
from k29.errors import Indeterminate

_GUARD_BITS = 20
_MAX_EXP_ARGUMENT = 1 << 14
"""With M for this, exp is bounded by [0, exp(−M)] below −M, and refuses an argument above M."""
_MAX_ANGLE = 1 << 64


def enclose_exp(x: Enclosure) -> Enclosure:
    return _apply_increasing(_enclose_exp_at, x)


def enclose_log(x: Enclosure) -> Enclosure:
    if get_sign(x) != 1:
        raise Indeterminate("the logarithm of a number that may not be positive")
    return _apply_increasing(_enclose_log_at, x)


def enclose_sqrt(x: Enclosure) -> Enclosure:
    is_negative, *_ = x.ends[0]
    if is_negative:
        raise Indeterminate("the square root of a number that may be negative")
    return _apply_increasing(_enclose_sqrt_at, x)


def enclose_cos_sin(x: Enclosure) -> tuple[Enclosure, Enclosure]:
    """Both at the centre m, in fixed point, by cos 2a = 1 − 2·sin²a and sin 2a = 2·sin a·cos a.

    Neither is above 1 in size, so a doubling turns an error δ into at most 4δ + 2δ², and rounds.
    At a distance d from m, each has moved by at most d times the other, plus d²/2 times itself.
    """
    precision, lo, hi = x.precision, x.lo, x.hi
    if not lo and not hi:
        return x + 1, x
    if (width := hi - lo) > 4:
        return Enclosure.between(-1, 1, precision), Enclosure.between(-1, 1, precision)
    centre = (lo + hi) / 2
    if abs(centre) > _MAX_ANGLE:
        raise Indeterminate("an argument beyond 2^64 is too large for cos and sin")
    terms, error, scale, halvings = _compute_reduced_series(centre, precision + _GUARD_BITS)
    cosine, sine = sum(terms[0::4]) - sum(terms[2::4]), sum(terms[1::4]) - sum(terms[3::4])
    for _ in range(halvings):
        cosine, sine = (1 << scale) - (2 * sine * sine >> scale), 2 * sine * cosine >> scale
        error = 4 * error + (2 * error * error >> scale) + 2
    if centre < 0:
        sine = -sine
    radius = to_fixed(width, scale - 1) + 1

    def enclose_with_error(value: int, other: int) -> Enclosure:
        slope = abs(other) + error + ((abs(value) + error) * radius >> scale + 1) + 1
        variation = (radius * slope >> scale) + 1
        unclamped = Enclosure.from_fixed(value, error + variation, scale, scale)
        return _clamp_to_unit_ball(unclamped, precision)

    return enclose_with_error(cosine, sine), enclose_with_error(sine, cosine)


def enclose_pi(precision: int) -> Enclosure:
    """For an estimate g in [3, 4], |π − g| ≤ 2·|sin g|, because |sin d| ≥ |d|/2 for |d| ≤ 1."""
    unit_ball, working_precision = Enclosure.between(-1, 1, precision), precision + _GUARD_BITS
    estimate = _create_point(mpf_pi(working_precision), working_precision)
    assert 3 <= estimate <= 4
    _, sine = enclose_cos_sin(estimate)
    return _round_result(estimate + 2 * sine * unit_ball, precision)


def estimate_log(numerator: int, denominator: int, scale: int) -> int:
    """The logarithm of a ratio in fixed point, uncertified. mpmath sums it in integers."""
    precision = scale + 2 * _GUARD_BITS
    logarithm = mpf_log(from_rational(numerator, denominator, precision), precision)
    return int(to_int(mpf_shift(logarithm, scale)))


def _create_point(end: End, precision: int) -> Enclosure:
    return Enclosure((end, end), precision)


def _round_result(x: Enclosure, precision: int) -> Enclosure:
    return Enclosure(mpi_pos(x.ends, precision), precision)


def _apply_increasing(function: Callable[[Enclosure], Enclosure], x: Enclosure) -> Enclosure:
    """An increasing function is enclosed by its values at the two ends."""
    (lo, hi), working_precision = x.ends, x.precision + _GUARD_BITS
    at_lo = function(_create_point(lo, working_precision))
    at_hi = at_lo if lo == hi else function(_create_point(hi, working_precision))
    return _round_result(Enclosure((at_lo.ends[0], at_hi.ends[1]), working_precision), x.precision)


def _compute_reduced_series(x: Fraction, precision: int) -> tuple[list[int], int, int, int]:
    """Taylor terms at |x|/2^h ≤ 1/16, their error in units, their scale, and h.

    Rounding the argument moves exp, cos and sin by under 2 units. Each of the h doublings that
    follow loses up to 2 bits, which the scale compensates for.
    """
    size = abs(x)
    halvings = ((size.numerator << 4) // size.denominator).bit_length()
    scale = precision + 2 * halvings
    terms = compute_taylor_terms(to_fixed(size, scale - halvings), scale)
    return terms, bound_taylor_error(terms) + 2, scale, halvings


def _enclose_exp_at(point: Enclosure) -> Enclosure:
    x, precision = point.lo, point.precision
    if not x:
        return point + 1
    if x < -_MAX_EXP_ARGUMENT:
        at_limit = _enclose_exp_at(enclose(Fraction(-_MAX_EXP_ARGUMENT), precision))
        return Enclosure.between(0, at_limit.hi, precision)
    if x > _MAX_EXP_ARGUMENT:
        raise Indeterminate(f"an argument beyond {_MAX_EXP_ARGUMENT} is too large for exp")
    terms, error, scale, halvings = _compute_reduced_series(x, precision)
    value = Enclosure.from_fixed(sum(terms), error, scale, scale)
    for _ in range(halvings):
        value *= value
    return value if x > 0 else 1 / value


def _enclose_log_at(x: Enclosure) -> Enclosure:
    """For any estimate g, ln x = g + ln u with u = x·e^−g, and 1 − 1/u ≤ ln u ≤ u − 1."""
    end, _ = x.ends
    _, mantissa, exponent, size = end
    if abs(shift := exponent + size) > _MAX_EXP_ARGUMENT:
        # g would be beyond the domain of exp, but ln(m·2^s) = ln m + s·ln 2.
        reduced = _create_point((0, mantissa, -size, size), x.precision)
        return _enclose_log_at(reduced) + shift * _enclose_log_at(enclose(Fraction(2), x.precision))
    estimate = _create_point(mpf_log(end, x.precision), x.precision)
    u = x * _enclose_exp_at(-estimate)
    return Enclosure(((estimate + (1 - 1 / u)).ends[0], (estimate + (u - 1)).ends[1]), u.precision)


def _enclose_sqrt_at(x: Enclosure) -> Enclosure:
    """√(m·4^e) = √(m·4^k)·2^(e − k), and the integer square root is less than 1 too small."""
    (_, mantissa, exponent, _), _ = x.ends
    square = int(mantissa) << (2 * x.precision + exponent % 2)
    root = isqrt(square)
    error = 0 if root * root == square else 1
    return Enclosure.from_fixed(root, error, x.precision - exponent // 2, x.precision)


def _clamp_to_unit_ball(x: Enclosure, precision: int) -> Enclosure:
    if is_below_power_of_two(x, 0):
        return _round_result(x, precision)
    return Enclosure.between(max(x.lo, -ONE), min(x.hi, ONE), precision)

"""Comparisons with Arb (python-flint), an interval library that shares no code with k29.

Importing this sets Arb's working precision to `BITS`. For more, use `with flint.ctx.workprec(n)`.
"""

from fractions import Fraction

from flint import arb, ctx, fmpq

from k29.arithmetic.enclosure import Enclosure, get_lower, get_upper

BITS = 1024
ctx.prec = BITS


def to_arb(value):
    """A ball around an int, float, Fraction or decimal text, or around all of an enclosure."""
    if isinstance(value, Enclosure):
        return to_arb(value.lo).union(to_arb(value.hi))
    return arb(fmpq(*Fraction(value).as_integer_ratio()))


def bounds(ball):
    """The exact ends of a finite ball, as Fractions."""
    centre, radius = (_fraction(part) for part in (ball.mid(), ball.rad()))
    return centre - radius, centre + radius


def contains(real, ball):
    """Whether a Fraction or an enclosure holds the number that Arb has enclosed.

    Arb cannot hit 1/3 exactly, so the test is that the two meet. That is containment up to the
    ball's radius, and a ball that is too wide to expose a miss is refused.
    """
    lo, hi = bounds(ball)
    scale = max(width(real), abs(lo), abs(hi), Fraction(1, 2**256))
    assert hi - lo <= scale / 2**256, f"Arb's ball {ball} is too wide to judge by"
    return get_lower(real) <= hi and lo <= get_upper(real)


def width(real):
    return get_upper(real) - get_lower(real)


def _fraction(point):
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def compute_reference(function, x):
    return getattr(to_arb(x), function.__name__)()

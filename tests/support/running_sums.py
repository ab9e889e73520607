"""Edge-case histories, and assertions that a running sum contains the defining sum."""

from fractions import Fraction
from random import Random

from hypothesis import strategies as st

from k29.arithmetic.enclosure import get_midpoint
from k29.fast_sums.factory import create_python_sum
from tests.support import definitions
from tests.support.arb import contains

SHAPES = {
    "smooth": lambda random, i, n: Fraction(random.getrandbits(80), 2**80),
    "tied": lambda random, i, n: Fraction(random.randrange(4), 3),
    "ends": lambda random, i, n: Fraction(random.randrange(2)),
    "equal": lambda random, i, n: Fraction(2, 7),
    "rising": lambda random, i, n: Fraction(i, n),
    "falling": lambda random, i, n: Fraction(n - i, n),
    "cluster": lambda random, i, n: Fraction(1, 2) + Fraction(random.randint(-9, 9), 2**113),
    "geometric": lambda random, i, n: Fraction(1, 2 ** random.randrange(130)),
    "coprime": lambda random, i, n: Fraction(random.randint(0, i + 1), i + 1),
}
PRECISIONS = st.sampled_from([2, 3, 5, 8, 9, 17, 36, 53, 112, 200])


def generate_history(shapes, rounds, seed=0):
    """Points whose coordinates have these shapes, each with a residual in [−1, 1]."""
    random = Random(seed)
    residuals = [*map(Fraction, (-1, 0, 1, 1, "1/3", "-5/7")), Fraction(3**50, 2**80)]
    return [
        (tuple(SHAPES[shape](random, i, rounds) for shape in shapes), random.choice(residuals))
        for i in range(rounds)
    ]


def draw_histories(min_dimension=1, max_dimension=3, rounds=30):
    shapes = st.lists(st.sampled_from(list(SHAPES)), min_size=min_dimension, max_size=max_dimension)
    return st.builds(generate_history, shapes, st.integers(1, rounds), st.integers(0, 999))


def create_filled_sum(kernel, past, precision=112):
    running = create_python_sum(kernel, len(past[0][0]), precision)
    for z, r in past:
        running.add(z, r)
    return running


def assert_contains(running, definition, past):
    """Add `past`, and periodically query the next point, both endpoints and an earlier point."""
    for n, (z, r) in enumerate(past):
        if n % 11 == 1 or n == len(past) - 1:
            section = running.section(z[1:])
            for t in z[0], Fraction(0), Fraction(1), past[n // 2][0][0]:
                (total, diagonal), point = section.terms(t), (t, *z[1:])
                assert contains(total, definitions.total(definition, past[:n], point))
                assert contains(diagonal, definition(point, point))
        running.add(z, r)


def assert_estimates(running, x, precision=112, units=2**16):
    section = running.section(x)
    for t in 0, 3**70 % 2**precision, 2 ** (precision - 1), 2**precision:
        terms = section.terms(Fraction(t, 2**precision))
        for estimate, term in zip(section.estimate(t), terms, strict=True):
            assert type(estimate) is int
            assert (
                abs(estimate * running.estimate_factor - get_midpoint(term) * 2**precision) <= units
            )

"""Reality in `duel` and `refute`: seeded, endless streams of objects and binary labels."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import count, cycle
from random import Random
from typing import NamedTuple

from k29.search.adversaries import Adversary

type Coordinates = Sequence[float | Fraction]
type Example = tuple[Coordinates, bool]
"""An object, and whether its label is high: 1, or in the upper half of another target's labels."""

GRID_SIZE = 1 << 24
GRID_STEP = 1 / GRID_SIZE
_MULTIPLE_ROOT_GAME = (
    "080840414253132021082020221108202108264568175071",
    "101001010100100100010101000001010001010001010010",
)
"""Objects in eighths, and labels, for which the Sobolev S has three roots in round 12."""


class Scenario(NamedTuple):
    """A kind of game. An `adversary` replaces the labels that `generate` yields."""

    generate: Callable[[Sampler], Iterator[Example]]
    adversary: Adversary | None = None


class Sampler:
    """The random source of one game. Its objects are from `pool`, if that is not empty.

    Any other object that it draws is exact in float32.
    """

    def __init__(self, random: Random, dimension: int, pool: Sequence[Coordinates] = ()) -> None:
        self.random, self.dimension, self._pool = random, dimension, pool

    def draw_object(self, values: Sequence[float] = ()) -> Coordinates:
        """Return an object whose coordinates are uniform on `values`, if any are given."""
        if values:
            return [self.random.choice(values) for _ in range(self.dimension)]
        if self._pool:
            return self.random.choice(self._pool)
        return draw_uniform_object(self.random, self.dimension)

    def compute_score(self, x: Coordinates) -> float:
        """Return a number in [0, 1] in which each coordinate of `x` has a different weight."""
        if not x:
            return self.random.random()
        return sum(float(t) * j for j, t in enumerate(x, 1)) / sum(range(len(x) + 1))

    def draw_example(self, x: Coordinates, probability: float | None = None) -> Example:
        threshold = self.random.random()
        probability = 0.15 + 0.7 * self.compute_score(x) if probability is None else probability
        return x, threshold < probability


def draw_uniform_object(random: Random, dimension: int) -> list[float]:
    return [random.getrandbits(24) * GRID_STEP for _ in range(dimension)]


def generate_random(sampler: Sampler, values: Sequence[float] = ()) -> Iterator[Example]:
    while True:
        yield sampler.draw_example(sampler.draw_object(values))


def generate_biased(sampler: Sampler) -> Iterator[Example]:
    """One random probability for the whole game."""
    probability = sampler.random.random()
    while True:
        yield sampler.draw_example(sampler.draw_object(), probability)


def generate_cycle(sampler: Sampler, objects: Sequence[Coordinates]) -> Iterator[Example]:
    return map(sampler.draw_example, cycle(objects))


def generate_multiple_roots(sampler: Sampler) -> Iterator[Example]:
    """The other coordinates are constant, which only scales a product kernel."""
    for eighths, label in cycle(zip(*_MULTIPLE_ROOT_GAME, strict=True)):
        yield [int(eighths) / 8, *[0.5] * sampler.dimension][: sampler.dimension], label == "1"


def generate_runs(sampler: Sampler, lengths: tuple[int, int] = (40, 60)) -> Iterator[Example]:
    """Runs of equal labels, whose lengths are uniform between the two `lengths`."""
    for is_high in cycle((True, False)):
        for _ in range(sampler.random.randint(*lengths)):
            yield sampler.draw_object(), is_high


def generate_one_object(sampler: Sampler) -> Iterator[Example]:
    x = sampler.draw_object((0.0, 0.25, 1.0))
    for label in cycle([0] * 50 + [1] * 50 + [0, 1] * 15 + [0, 0, 1] * 10):
        yield x, bool(label)


def generate_threshold(sampler: Sampler) -> Iterator[Example]:
    for n in count():
        x = sampler.draw_object()
        yield x, (sampler.compute_score(x) > 0.5) != (n % 37 == 36)


def generate_sorted(sampler: Sampler) -> Iterator[Example]:
    for is_descending in cycle((False, True)):
        objects = [list(sampler.draw_object()) for _ in range(80)]
        for x in sorted(objects, reverse=is_descending):
            yield sampler.draw_example(x)


def generate_regimes(sampler: Sampler) -> Iterator[Example]:
    """Each regime stays in a part of the cube, with one probability for each half of that part."""
    regimes = (0.0, 1.0), (0.95, 0.95), (1.0, 0.0), (0.02, 0.02), (0.5, 0.5), (0.3, 0.9)
    for low, high in cycle(regimes):
        start, width = sampler.random.choice(((0, 1), (0, 1), (0, 0.25), (0.75, 0.25)))
        for _ in range(sampler.random.randint(30, 80)):
            x = sampler.draw_object()
            scaled = [(start + width * t) // GRID_STEP * GRID_STEP for t in x]
            yield sampler.draw_example(scaled, high if sampler.compute_score(x) > 0.5 else low)


def generate_drift(sampler: Sampler) -> Iterator[Example]:
    for n in count():
        x, phase = sampler.draw_object(), abs(n % 1500 / 750 - 1)
        score = sampler.compute_score(x)
        yield sampler.draw_example(x, phase * score + (1 - phase) * (1 - score))


def generate_rare_labels(sampler: Sampler) -> Iterator[Example]:
    """Most rounds share one object, so that any counter for an object becomes large."""
    common, eighths = sampler.draw_object((0.25, 0.5)), [k / 8 for k in range(9)]
    while True:
        x = common if sampler.random.random() < 0.6 else sampler.draw_object(eighths)
        yield sampler.draw_example(x, 0.02 + 0.3 * sampler.compute_score(x) ** 2)

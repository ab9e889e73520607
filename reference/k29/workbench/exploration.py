"""The three stages in which a search plays Reality. Each yields the nodes that it reaches."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice, product
from random import Random

from k29.arithmetic.enclosure import approximate
from k29.arithmetic.exact import Point, exact
from k29.games.move_path import get_pair
from k29.search.adversaries import (
    create_contrarian,
    create_endpoint_adversary,
)
from k29.search.generators import (
    Sampler,
    Scenario,
    generate_biased,
    generate_random,
    generate_runs,
    generate_threshold,
)
from k29.workbench.game_tree import GameNode

_SCENARIOS = (
    Scenario(generate_random, create_contrarian),
    Scenario(generate_biased),
    Scenario(partial(generate_runs, lengths=(1, 12))),
    Scenario(generate_threshold),
    Scenario(partial(generate_runs, lengths=(1, 4))),
    Scenario(generate_random, create_endpoint_adversary),
    Scenario(generate_random),
)
_FLIP_PROBABILITIES = 0, 0.05, 0.2
_GRID_PROBABILITY = 0.7
_SIXTEENTHS = [Fraction(k, 16) for k in range(17)]

BEAM_BRANCH_COUNT = 6
"""The beam search tries at most three objects in each round, with both labels."""


def explore_exhaustively(
    root: GameNode, grid: Sequence[Fraction], round_count: int
) -> Iterator[GameNode]:
    """Yield every game of up to `round_count` rounds with its objects on `grid`, shortest first."""
    level = [root]
    for n in range(1, round_count + 1):
        parents, level = level[::-1], []
        while parents:
            objects = product(grid, repeat=root.objective.game.dimension)
            children = parents.pop().list_children(objects)
            if n < round_count:
                level += children
            yield from children


def explore_beam(
    root: GameNode,
    grid: Sequence[Fraction],
    random: Random,
    score_index: int,
    width: int,
    round_count: int,
) -> Iterator[GameNode]:
    """In each round, extend the `width` games with the largest score at `score_index`.

    The objects that are tried are the latest x, its reflection 1 − x, and a random one.
    """
    beam, dimension = [root], root.objective.game.dimension
    for _ in range(round_count):
        candidates: dict[str, GameNode] = {}
        for node in beam:
            latest = node.rounds[-1].x if node.rounds else (grid[0],) * dimension
            objects = latest, tuple(1 - t for t in latest), _draw_object(grid, dimension, random)
            for child in node.list_children(dict.fromkeys(objects)):
                yield child
                # Symmetric games have the same score and |r|. One of them is kept.
                _, move, y = child.rounds[-1]
                score, residual = child.evaluation.scores[score_index], y - get_pair(move)[1]
                candidates.setdefault(f"{score:.9e} {abs(approximate(residual)):.9f}", child)
        ranked = sorted(candidates.values(), key=lambda node: -node.evaluation.scores[score_index])
        beam = ranked[:width]


def explore_randomly(
    root: GameNode, grid: Sequence[Fraction], random: Random, round_count: int
) -> Iterator[GameNode]:
    """Yield the prefixes of one game of a random scenario, on a random set of objects.

    A random fraction of the scenario's labels is flipped.
    """
    game, node = root.objective.game, root
    object_count = random.choice((1, 2, 3, 5, 8, round_count))
    pool = [_draw_object(grid, game.dimension, random) for _ in range(object_count)]
    generate, adversary = random.choice(_SCENARIOS)
    flip_probability = random.choice(_FLIP_PROBABILITIES)
    choose_label = adversary and adversary(game)
    for x, is_high in islice(generate(Sampler(random, game.dimension, pool)), round_count):
        pending = node.start_round(tuple(map(exact, x)))
        y = choose_label(pending.x, pending.move) if choose_label else is_high
        node = pending.add_label(int(y) ^ (random.random() < flip_probability))
        yield node


def _draw_object(grid: Sequence[Fraction], dimension: int, random: Random) -> Point:
    """Return a point of the grid, or less often of the lattice of sixteenths."""
    values = grid if random.random() < _GRID_PROBABILITY else _SIXTEENTHS
    return tuple(random.choices(values, k=dimension))

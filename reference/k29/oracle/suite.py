"""The seeded games that a candidate must pass. Every object is exact in float32."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import cycle, groupby, islice
from random import Random
from typing import NamedTuple

from k29.arithmetic.exact import ONE, ZERO
from k29.files.labels import has_binary_labels
from k29.games.kernel_game import KernelGame
from k29.games.rounds import Label, Round
from k29.games.targets import Target
from k29.oracle.audit_config import estimate_diagonal
from k29.oracle.game import Game
from k29.oracle.move_parsing import decode_label, encode_label
from k29.players.solvers.selection import choose_solver
from k29.search.adversaries import (
    create_contrarian,
    create_endpoint_adversary,
    create_tightness_adversary,
)
from k29.search.generators import (
    GRID_SIZE,
    GRID_STEP,
    Sampler,
    Scenario,
    draw_uniform_object,
    generate_cycle,
    generate_drift,
    generate_multiple_roots,
    generate_one_object,
    generate_random,
    generate_rare_labels,
    generate_regimes,
    generate_runs,
    generate_sorted,
    generate_threshold,
)

DEFAULT_ROUND_COUNT = 1100
"""Enough rounds to overflow a buffer of 1,024."""
_BOUNDARY_VALUES = 0.0, 1.0, 0.0, 1.0, GRID_STEP, 1 - GRID_STEP, 2.0**-30, 0.5
_NEARLY_TIED_VALUES = [0.5 + k * GRID_STEP for k in (0, 1, 2, 16, 256, 4096, 65536)]
_MAX_SEARCHED_COORDINATES = 16
_POOL_SIZE = 16


class _GameTemplate(NamedTuple):
    name: str
    round_count: int
    scenario: Scenario
    has_extreme_labels: bool = False
    """Whether real labels are at the ends of their range, and a run of labels has one class."""


def _create_templates(definition: KernelGame, longest: int) -> list[_GameTemplate]:
    """The short ones mostly come first, so that most failures are small before they are shrunk.

    The contrarian makes S steeper in each round. In a longer game, a root that is right to 12
    digits would have a gain above the default tolerance.
    """
    small, large = _find_extreme_objects(definition)
    extremes = partial(generate_cycle, objects=[small, large, large])
    largest = partial(generate_cycle, objects=[large])

    def choose_from(*values: float) -> Scenario:
        return Scenario(partial(generate_random, values=values))

    templates = [
        _GameTemplate("random examples", 64, Scenario(generate_random)),
        _GameTemplate(
            "several safe moves", 48, Scenario(generate_multiple_roots), has_extreme_labels=True
        ),
        _GameTemplate("extreme objects", 32, Scenario(extremes, create_contrarian)),
        _GameTemplate("the largest diagonal", 32, Scenario(largest, create_tightness_adversary)),
        _GameTemplate("tied objects", 96, choose_from(0.25, 0.5, 0.75)),
        _GameTemplate("boundary objects", 64, choose_from(*_BOUNDARY_VALUES)),
        _GameTemplate("nearly tied objects", 64, choose_from(*_NEARLY_TIED_VALUES)),
        _GameTemplate(
            "forecasts driven to 1 and 0", 160, Scenario(generate_runs), has_extreme_labels=True
        ),
        _GameTemplate("one object", 160, Scenario(generate_one_object), has_extreme_labels=True),
        _GameTemplate("a threshold", 160, Scenario(generate_threshold)),
        _GameTemplate("sorted objects", 160, Scenario(generate_sorted)),
        _GameTemplate(
            "the tightness adversary", 128, Scenario(generate_random, create_tightness_adversary)
        ),
        _GameTemplate("the contrarian", 160, Scenario(generate_random, create_contrarian)),
        _GameTemplate("regime switches", 320, Scenario(generate_regimes)),
        _GameTemplate(
            "rare labels", max(DEFAULT_ROUND_COUNT, longest // 2), Scenario(generate_rare_labels)
        ),
        _GameTemplate("slow drift", longest, Scenario(generate_drift)),
    ]
    if definition.target.randomized and definition.kernel.is_discontinuous_along(0):
        # Rounds at the two corners raise the sum at the centre past the value that makes an end
        # safe. Only then does a kernel that jumps at that end draw it with a positive probability.
        objects = [[t] * definition.dimension for t in (0.0, 1.0, 0.5, 0.5, 0.5, 0.5)]
        scenario = Scenario(partial(generate_cycle, objects=objects), create_endpoint_adversary)
        templates.append(_GameTemplate("draws of 1 and 0", 400, scenario))
    return templates


def _find_extreme_objects(definition: KernelGame) -> tuple[list[float], list[float]]:
    """Objects with a small and with a large 𝐊(z, z). The bound is tight only near the largest."""
    get_size = partial(estimate_diagonal, definition)
    values = [k / 4 for k in range(5)]
    objects = sorted(([t] * definition.dimension for t in values), key=get_size)
    largest = objects[-1]
    for j in range(min(definition.dimension, _MAX_SEARCHED_COORDINATES)):
        neighbours = ([*largest[:j], t, *largest[j + 1 :]] for t in values)
        largest = max(largest, *neighbours, key=get_size)
    return objects[0], largest


def _iterate_labels(
    target: Target, flags: Iterable[bool], random: Random, *, is_extreme: bool
) -> Iterator[Label]:
    """For each flag, a label from the upper or the lower half of the target's labels."""
    if has_binary_labels(target):
        yield from map(int, flags)
    elif target.classes is not None:
        indices = range(len(target.classes))
        halves = indices[: len(indices) // 2], indices[len(indices) // 2 :]
        for is_high, run in groupby(flags):
            run_label = random.choice(halves[is_high])
            yield from (run_label if is_extreme else random.choice(halves[is_high]) for _ in run)
    else:
        for is_high in flags:
            size = 1 if is_extreme else random.choice((1, 4, GRID_SIZE // 2, GRID_SIZE // 2))
            offset = Fraction(random.randrange(size), 2 * size)
            yield _map_to_label_range(target, 1 - offset if is_high else offset)


def _map_to_label_range(target: Target, fraction: Fraction) -> Fraction:
    """The label at this fraction of the range. An unscaled quantile's labels exclude 0."""
    if target.label_range is None and target.level is not None:
        return max(fraction, ONE / GRID_SIZE)
    lower, upper = target.label_range or (ZERO, ONE)
    return lower + fraction * (upper - lower)


def _create_game(
    template: _GameTemplate, definition: KernelGame, seed: str, round_count: int, *, has_pool: bool
) -> Game:
    """With `has_pool`, objects repeat so that their terms merge."""
    random, dimension = Random(seed), definition.dimension
    pool = [draw_uniform_object(random, dimension) for _ in range(_POOL_SIZE if has_pool else 0)]
    examples = template.scenario.generate(Sampler(random, dimension, pool))
    objects, flags = zip(*islice(examples, round_count), strict=True)
    is_extreme = template.has_extreme_labels
    labels = _iterate_labels(definition.target, flags, random, is_extreme=is_extreme)
    game = Game(list(labels), objects, template.name)
    game.adversary = template.scenario.adversary
    return game


def create_suite(definition: KernelGame, seed: int, longest: int) -> list[Game]:
    """Return one game of each template, with at most `longest` rounds."""
    games = []
    for template in _create_templates(definition, longest):
        name, length = template.name, min(template.round_count, longest)
        has_pool = definition.is_quadratic and length > 100
        games.append(
            _create_game(template, definition, f"{seed} {name}", length, has_pool=has_pool)
        )
    return games


def create_lanes(definition: KernelGame, seed: int, lane_count: int, length: int) -> list[Game]:
    """Return games of one `length`, from each template in turn. Each adversary plays only once."""
    games, templates = [], _create_templates(definition, length)
    for lane, template in zip(range(lane_count), cycle(templates)):
        if template.scenario.adversary and lane >= len(templates):
            template = templates[0]
        has_pool = definition.is_quadratic
        game = _create_game(template, definition, f"{seed} {lane}", length, has_pool=has_pool)
        games.append(precompute_labels(game, definition, template.round_count))
    return games


def precompute_labels(game: Game, definition: KernelGame, round_count: int) -> Game:
    """Replace the adversary of `game` by her first `round_count` replies to k29's own solver.

    Real labels are rounded to a grid, so that an array of floats holds them exactly.
    """
    if game.adversary is None or not definition.is_standard:
        return game.replace_examples(game.get_examples())
    target, history = definition.target, definition.create_history()
    solve = choose_solver(definition)
    choose_label, rounds, move = game.adversary(definition), [], None
    for x in game.objects[:round_count]:
        move = solve(history.get_stake_function(x), definition.bits, move)
        y = choose_label(x, move)
        if isinstance(y, Fraction):
            lower, upper = target.label_range or (ZERO, ONE)
            steps = round((encode_label(target, y) - lower) / (upper - lower) * GRID_SIZE)
            y = decode_label(target, _map_to_label_range(target, Fraction(steps, GRID_SIZE)))
        rounds.append(Round(x, move, y))
        history.add_round(rounds[-1])
    return game.fix_labels(target, rounds)

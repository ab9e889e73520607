"""Soft neighbourhoods of a forecast p*, of an object x* or a category, and of both.

The categories and the objects x* are taken from the game. Choosing f after looking at the data is
sound, because the Theorem holds for all f at once.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import chain, product
from typing import NamedTuple

from k29.arithmetic.enclosure import get_sign
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.errors import InputError
from k29.spaces.basis import HatBasis
from k29.spaces.categories import CategoryProduct
from k29.spaces.expansion import Expansion
from k29.spaces.functions import Function
from k29.spaces.grids import Grid
from k29.spaces.space import Space, get_indicated_names

_SAMPLE_SIZE = 256


class Cells(NamedTuple):
    """The number of cells into which the centres divide [0, 1], for each kind of neighbourhood."""

    p: int = 10
    x: int = 4
    both: int = 2


class Neighbourhood(NamedTuple):
    centre: Mapping[str, Fraction]
    """The coordinates in which f is concentrated, such as {"p": 1/2}. For f = 1 there are none."""
    f: Function


class Partition(NamedTuple):
    """Neighbourhoods that add up to 1 in every round.

    In each round they equal the products of one hat from each of the `bases`, and they are in the
    order of `evaluate_products`.
    """

    bases: Mapping[str, HatBasis]
    neighbourhoods: list[Neighbourhood]


def build_partitions(
    space: Space,
    points: Sequence[Point],
    categorical: Collection[str],
    cells: Cells,
    p_name: str = "p",
) -> list[Partition]:
    """For a space with `summands`: all rounds, p*, each object coordinate, and both.

    A coordinate in `categorical` has a knot at every code that occurs in `points`. A partition is
    omitted if no term of the kernel depends on all of its coordinates. `p_name` is the
    coordinate of p*, which for classes is one of p1, p2, ….
    """
    components = [item for each in space.summands for item in (each.components or {}).items()]
    indicated = get_indicated_names(dict(components))
    codes = {
        name: HatBasis(sorted({point[j] for point in points}))
        for j, name in enumerate(space.names)
        if name in categorical or name in indicated
    }
    objects = space.object_names
    layouts = [{}, {p_name: cells.p}]
    layouts += [{name: cells.x} for name in objects]
    layouts += [{p_name: cells.both, name: cells.both} for name in objects]
    partitions = []
    for cell_counts in layouts:
        if terms := [key for key, term in components if cell_counts.keys() <= {*key, *term.norms}]:
            bases = {
                name: codes.get(name, HatBasis.create_uniform(cell_count))
                for name, cell_count in cell_counts.items()
            }
            term = min(terms, key=len)
            support = {name: basis for name, basis in codes.items() if name in term}
            partitions.append(_build_partition(bases, support))
    return partitions


def build_section_means(
    space: Space,
    points: Sequence[Point],
    categorical: Collection[str],
    cells: Cells,
    p_name: str = "p",
) -> list[Neighbourhood]:
    """For any kernel: sections 𝐊((p*, x*), ·), and their means over the x* and over the p*."""
    first_object = len(space.names) - len(space.object_names)
    objects = [point[first_object:] for point in points]
    forecasts, coarse_forecasts = (_list_forecasts(space, n) for n in (cells.p, cells.both))
    used = [name for name in space.find_used_names() if name in space.object_names]
    least_code = min(chain([ZERO], *objects))

    def expand_forecast(p: Fraction) -> Point:
        """The other classes share 1 − p equally."""
        names = space.names[:first_object]
        return tuple(p if name == p_name else (1 - p) / (first_object - 1) for name in names)

    def build_mean(
        centre: dict[str, Fraction], ps: Sequence[Fraction], xs: Sequence[Point]
    ) -> Neighbourhood:
        centres = [(*expand_forecast(p), *x) for p in ps for x in xs]
        weight = Fraction(1, len(centres))
        subtracted = _move_to_unused_codes(space, centres, centre.keys() - {p_name}, least_code)
        weights = [weight] * len(centres) + [-weight] * len(subtracted)
        f = Expansion(space.kernel, centres + subtracted, weights)
        return Neighbourhood(centre, f.bind_names(space.names))

    sample = _sample_objects(objects, cells.x)
    groups: list[tuple[dict[str, Fraction], list[Point]]] = []
    if any(name not in categorical for name in used):
        groups += [
            ({name: x[space.object_names.index(name)] for name in used}, [x]) for x in sample
        ]
    for name in (name for name in used if name in categorical):
        members, index = defaultdict(list), space.object_names.index(name)
        for x in objects:
            members[x[index]].append(x)
        groups += [({name: c}, _sample_objects(members[c], cells.both)) for c in sorted(members)]
    return [
        *(build_mean({p_name: p}, [p], sample) for p in forecasts),
        *(build_mean(centre, forecasts, xs) for centre, xs in groups),
        *(build_mean({p_name: p} | c, [p], xs) for p in coarse_forecasts for c, xs in groups),
    ]


def _list_forecasts(space: Space, cell_count: int) -> Sequence[Fraction]:
    """The cells' endpoints, or their midpoints if the kernel jumps in p, as at a bin's edge."""
    if space.kernel.is_discontinuous_along(0):
        return [Fraction(2 * k + 1, 2 * cell_count) for k in range(cell_count)]
    return HatBasis.create_uniform(cell_count).knots


def _build_partition(bases: Mapping[str, HatBasis], support: Mapping[str, HatBasis]) -> Partition:
    """`support` has all the codes of each coordinate on which the functions need an indicator."""
    all_codes = {name: dict.fromkeys(basis.knots, ONE) for name, basis in support.items()}
    neighbourhoods = []
    for indices in product(*(range(len(basis)) for basis in bases.values())):
        centre, grid, categories = {}, Grid({}, [ONE]), dict(all_codes)
        for (name, basis), index in zip(bases.items(), indices, strict=True):
            centre[name] = basis.knots[index]
            if name in support:
                categories[name] = {centre[name]: ONE}
            else:
                grid *= _build_hat(name, basis, index)
        f = CategoryProduct(grid, categories) if categories else grid
        neighbourhoods.append(Neighbourhood(centre, f))
    return Partition(bases, neighbourhoods)


def _build_hat(name: str, basis: HatBasis, index: int) -> Grid:
    knots = basis.knots[max(index - 1, 0) : index + 2]
    return Grid({name: knots}, [int(knot == basis.knots[index]) for knot in knots])


def _sample_objects(objects: Sequence[Point], cell_count: int) -> list[Point]:
    """Up to `cell_count` + 1 of the objects, at evenly spaced ranks."""
    ordered = sorted(set(objects[:: len(objects) // _SAMPLE_SIZE + 1]))
    return sorted({ordered[k * (len(ordered) - 1) // cell_count] for k in range(cell_count + 1)})


def _move_to_unused_codes(
    space: Space, points: Sequence[Point], names: set[str], least_code: Fraction
) -> list[Point]:
    """The `points` with codes under `least_code` in the one coordinate `names`, an indicator's.

    For a kernel A + B·[s = t], subtracting their sections leaves only the part B, which is 0 in
    every other category. The list is empty where that does not apply, or where A is 0.
    """
    indices = [space.names.index(name) for name in names]
    if len(indices) != 1 or not space.kernel.is_discontinuous_along(j := indices.pop()):
        return []
    # With a different code for each point, the subtracted sections add little to the norm.
    moved = [(*z[:j], least_code - i, *z[j + 1 :]) for i, z in enumerate(points, 1)]
    try:
        values = map(space.kernel, points, moved, strict=True)
        return [] if all(get_sign(value) == 0 for value in values) else moved
    except InputError:  # Another part of the kernel takes this coordinate as a number in [0, 1].
        return []

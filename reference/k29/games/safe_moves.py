"""The safe moves of one round, where the forecast is a single number."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from k29.arithmetic.enclosure import (
    PRECISION,
    Enclosure,
    Real,
    get_lower,
    get_magnitude,
    get_sign,
)
from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.functions import RealFunction
from k29.arithmetic.search import find_sign_changes
from k29.errors import Indeterminate
from k29.expressions.roots import Status, isolate_roots
from k29.games.move_path import MovePath, Pair, get_distance, get_position, interpolate_pair

_ROOT_BITS = 60


class SafeMove(NamedTuple):
    """A part of the path that is proved to contain a safe move.

    Its `kind` is "end" for an end at which S points outward, "root" for exactly one root of S,
    "roots" for at least one, and "stretch" if S is 0 throughout.
    """

    start: Pair
    end: Pair
    kind: Literal["end", "root", "roots", "stretch"] = "roots"


class SafeMoves(NamedTuple):
    """Every safe move is in one of `moves`, or in an interval of positions in `undecided`."""

    moves: list[SafeMove]
    undecided: list[tuple[Fraction, Fraction]]


def find_safe_moves(
    path: MovePath,
    *,
    bits: int = _ROOT_BITS,
    budget: int = 1000,
    near: tuple[Pair, Fraction] | None = None,
) -> SafeMoves:
    """Enclose all safe moves by isolating the roots of S. It assumes no continuity.

    Parameters
    ----------
    path : MovePath
    bits : int
        A root is enclosed to a width of about 2^−bits.
    budget : int
        The maximum number of subintervals of each segment. Each evaluates every term of S.
    near : (pair, distance), optional
        Search only the moves within this distance of this pair.

    Returns
    -------
    SafeMoves
        In the order of the path. Two empty lists prove that there is no safe move.

    Examples
    --------
    >>> path = MovePath(lambda gamma, p, precision: 4 * p - 1, None, 100)
    >>> [(move.kind, str(move.start[1])) for move in find_safe_moves(path).moves]
    [('end', '0'), ('root', '1/4'), ('end', '1')]
    """
    if not path.vertices:
        return SafeMoves([], [(ZERO, ONE)])
    moves, undecided = [], []
    for segment, lo, hi in _iterate_segments(path, near):
        if segment.is_zero(lo, hi):
            moves.append(SafeMove(path.get_pair(lo), path.get_pair(hi), "stretch"))
            continue
        for root in isolate_roots(segment, lo, hi, bits, budget):
            start, end = path.get_pair(root.lo), path.get_pair(root.hi)
            if root.status is Status.UNKNOWN:
                undecided.append((root.lo, root.hi))
            elif root.status is Status.UNIQUE:
                moves.append(SafeMove(start, end, "root"))
            else:
                is_zero = segment.is_zero(root.lo, root.hi)
                moves.append(SafeMove(start, end, "stretch" if is_zero else "roots"))
    for pair, outward in (path.vertices[0], -1), (path.vertices[-1], 1):
        if near is not None and get_distance(pair, near[0]) > near[1] + path.margin:
            continue
        if path.margin:
            if not _points_inward_at_margins(path):
                undecided.append((ZERO, path.margin) if outward < 0 else (1 - path.margin, ONE))
        elif (direction := path.find_direction(pair)) is None:
            undecided.append(pair)
        elif direction == 0 and not any(move.start <= pair <= move.end for move in moves):
            moves.append(SafeMove(pair, pair, "end"))
    # Adjacent segments both find a root at their common vertex.
    vertices = {pair for move in moves if move.kind == "stretch" for pair in move[:2]}
    moves = [move for move in moves if move.kind == "stretch" or move.start not in vertices]
    return SafeMoves([move for move, _ in groupby(sorted(moves))], sorted(undecided))


def scan_safe_moves(path: MovePath, cell_count: int) -> list[SafeMove]:
    """Return the safe points of a grid, and a root in each cell where a continuous S changes sign.

    It needs S only at exact points, which is fast in any round, but it misses a pair of roots
    in one cell. `cell_count` must be a power of two.
    """
    grid = [Fraction(k, cell_count) for k in range(cell_count + 1)]
    found = [(t, t) for t in (ZERO, ONE) if path.find_direction(path.get_pair(t)) == 0]
    stakes = ((t, path.get_stake(path.get_pair(t))) for t in grid)
    signs = [(t, sign) for t, stake in stakes if (sign := get_sign(stake)) is not None]
    found += [(t, t) for t, sign in signs if sign == 0 and 0 < t < 1]
    found += [_narrow_bracket(path, a, b) for (a, u), (b, v) in pairwise(signs) if u * v < 0]
    return [SafeMove(path.get_pair(a), path.get_pair(b)) for a, b in sorted(found)]


class _Segment(RealFunction):
    """S as a function of the position on one straight segment."""

    def __init__(self, path: MovePath, start: Pair, end: Pair) -> None:
        self._path, self._start, self._end = path, start, end

    def __call__(self, t: Real, precision: int = PRECISION) -> Real:
        if len(self._path.vertices) == 2:
            return self._path.compute_stake(t, t, precision)
        gamma, p = interpolate_pair(self._start, self._end, t)
        return self._path.compute_stake(gamma, p, precision)

    def is_zero(self, lo: Fraction, hi: Fraction) -> bool:
        precision = self._path.precision
        try:
            return (
                lo < hi
                and get_sign(self(lo, precision)) == 0
                and get_sign(self(Enclosure.between(lo, hi, precision), precision)) == 0
            )
        except Indeterminate:
            return False


def _iterate_segments(
    path: MovePath, near: tuple[Pair, Fraction] | None
) -> Iterator[tuple[_Segment, Fraction, Fraction]]:
    """Yield each segment that comes `near`, with the interval of its positions that do."""
    centre, distance = near or ((HALF, HALF), HALF)
    for start, end in pairwise(path.vertices):
        lo, hi = ZERO, ONE
        for a, b, c in zip(start, end, centre, strict=True):
            if a != b:
                lo, hi = (
                    max(lo, (c - distance - a) / (b - a)),
                    min(hi, (c + distance - a) / (b - a)),
                )
            elif abs(a - c) > distance:
                hi = -ONE
        if lo <= hi:
            first, length = get_position(start), get_position(end) - get_position(start)
            yield _Segment(path, start, end), first + lo * length, first + hi * length


def _points_inward_at_margins(path: MovePath) -> bool:
    """Whether log loss has no safe move within 2^−80 of an end.

    S = A + B·e + (C + e²)·(½ − p) for the exposure e, with C ≥ 0 and e(½) = 0. In the margins
    |e| > 55 and |½ − p| > 0.49, so the last term exceeds 26·|e|. It then outweighs A + B·e if
    |A|/55 + |B| ≤ 26.
    """
    assert path.loss is not None
    a = path.get_stake((HALF, HALF))
    b = (path.get_stake((HALF / 2, HALF)) - a) / path.loss.exposure(HALF / 2, path.precision)
    return get_magnitude(a) / 55 + get_magnitude(b) <= 26


def _narrow_bracket(path: MovePath, a: Fraction, b: Fraction) -> tuple[Fraction, Fraction]:
    def get_stake(k: int) -> Real:
        return path.get_stake(path.get_pair(Fraction(k, 1 << _ROOT_BITS)))

    def estimate_stake(k: int) -> int:
        return to_fixed(get_lower(get_stake(k)), path.precision)

    lo, hi = to_fixed(a, _ROOT_BITS), to_fixed(b, _ROOT_BITS)
    for k in find_sign_changes(estimate_stake, lo, hi, estimate_stake(lo), estimate_stake(hi)):
        if {get_sign(get_stake(k - 1)), get_sign(get_stake(k + 1))} == {-1, 1}:
            return Fraction(k - 1, 1 << _ROOT_BITS), Fraction(k + 1, 1 << _ROOT_BITS)
    return a, b

"""Takemura's Forecaster: the proof of Proposition 2, as a strategy."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from k29.arithmetic.exact import Point
from k29.arithmetic.fixed import to_fixed
from k29.arithmetic.search import find_sign_changes
from k29.arithmetic.verdicts import get_precision_schedule, get_working_precision, validate_bits
from k29.errors import IllegalMove, Indeterminate, InputError
from k29.games.capital import is_gain_small
from k29.games.stakes import StakeFunction
lazy from k29.expressions.functions import as_real_function

_GUARD_BITS = 32
"""Moves lie on a grid this many bits coarser than the working precision."""
_NOISE_BITS = 8
"""An estimate this many bits below S's change over one step of the grid may be a rounded 0."""


class NoSafeMoveError(InputError):
    """The search used its whole budget of precision and certified no move."""


def get_finest_grid(bits: int) -> int:
    """The most binary digits that `search_safe_move` gives a move."""
    return get_precision_schedule(get_working_precision(bits))[-1] - _GUARD_BITS


def search_safe_move[T](
    create_estimator: Callable[[int, int], Callable[[int], int]],
    certify_move: Callable[[int, int, int], T | None],
    bits: int,
    near: Fraction | None = None,
) -> T:
    """Find a move whose gain is proved to be at most 2^−bits, along a path from p = 0 to p = 1.

    `create_estimator(grid, precision)` gives rough values of S at the path's points k/2^grid, and
    `certify_move(k, grid, precision)` gives the move at such a point if its gain is small enough.
    No sign has to be proved, so the search ends for S ≡ 0, a double root and a root at a kink.
    """
    cause = "S has no safe move, so it is not continuous, or it is too steep for these bits"
    for precision in get_precision_schedule(get_working_precision(bits)):
        grid = precision - _GUARD_BITS
        try:
            for k in _iterate_candidates(create_estimator(grid, precision), grid, near):
                if (move := certify_move(k, grid, precision)) is not None:
                    return move
        except Indeterminate as error:
            cause = f"S cannot be evaluated on all of [0, 1]: {error}"
    for k in 1 << grid, 0:
        try:
            if (move := certify_move(k, grid, precision)) is not None:
                return move
        except Indeterminate:
            continue
    raise NoSafeMoveError(cause)


def _iterate_candidates(
    estimate: Callable[[int], int], grid: int, near: Fraction | None
) -> Iterator[int]:
    """The end that S points to if it has one sign at both ends, and otherwise a root: 1/2 first."""
    half, top = 1 << grid - 1, 1 << grid
    first, last = estimate(0), estimate(top)
    if first * last > 0:
        yield top if first > 0 else 0
        return
    centre, start = estimate(half), None if near is None else to_fixed(near, grid)
    if abs(centre) <= abs(first - last) >> grid + _NOISE_BITS:
        yield half
    if not first or not last:
        yield top if first else 0
    elif (first > 0) == (centre > 0):
        yield from find_sign_changes(estimate, half, top, centre, last, start)
    else:
        yield from find_sign_changes(estimate, 0, half, first, centre, start)


def safe_move(stakes: object, bits: int = 64, near: Fraction | None = None) -> Fraction:
    """Find a forecast from which Sceptic's function S can win at most 2^−bits.

    Parameters
    ----------
    stakes
        S, continuous on [0, 1]: a formula in one variable, a Python function, or a Sceptic's move.
    bits
        The gain is proved to be at most 2^−bits.
    near
        A guess, which shortens the search if it is good.

    Returns
    -------
    Fraction
        The end of [0, 1] that S points to if S(0) and S(1) have one strict sign, or else a root.

    Examples
    --------
    >>> safe_move("3/8 - p"), safe_move("1 + p")
    (Fraction(3, 8), Fraction(1, 1))

    post: 0 <= _ <= 1
    post: is_gain_small(as_real_function(stakes)(_, 8 * get_working_precision(bits)), _, bits)
    """
    function = as_real_function(stakes)
    if isinstance(function, StakeFunction):
        move = function.find_safe_move(bits, get_working_precision(bits))
        if move is not None:
            return move

    def certify_move(k: int, grid: int, precision: int) -> Fraction | None:
        p = Fraction(k, 1 << grid)
        return p if is_gain_small(function(p, precision), p, bits) else None

    return search_safe_move(function.create_estimator, certify_move, bits, near)


class Takemura:
    """Forecaster in the modified protocol: he responds to each Sₙ with a safe move.

    Parameters
    ----------
    bits
        Each round's gain is proved to be at most 2^−bits.

    Examples
    --------
    >>> Takemura().respond((), "1/4 - p")
    Fraction(1, 4)
    """

    def __init__(self, bits: int = 64) -> None:
        self.bits, self.round = validate_bits(bits), 1
        self._previous_move: Fraction | None = None

    def respond(self, x: Point, stakes: object) -> Fraction:
        """Return the `safe_move` for Sceptic's function `stakes`. The object x is not used."""
        try:
            self._previous_move = safe_move(stakes, self.bits, near=self._previous_move)
        except InputError as error:
            raise IllegalMove("Sceptic", self.round, str(error)) from error
        return self._previous_move

    def observe(self, y: int) -> None:
        """End the round with the label y."""
        self.round += 1

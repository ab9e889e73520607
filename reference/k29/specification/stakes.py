"""Sₙ for callers that use `fractions.Fraction`, such as the verifier's cross-check."""

from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from flint import ctx, fmpq

from k29.specification.algorithm import PastTerm, compute_stake, list_terms
from k29.specification.arithmetic import Real, get_endpoints
from k29.specification.games import GameRules, Round
lazy from k29.specification import experts


class PlainRound(NamedTuple):
    """A round with the keys of a trace's line. `p` is a tuple for classes."""

    x: Sequence[Fraction]
    y: Fraction | int
    p: Fraction | tuple[Fraction, ...]
    gamma: Fraction | None = None
    distribution: Sequence[tuple[Fraction, Fraction]] = ()


def enclose_stakes(
    game: GameRules,
    get_past: Callable[[], Iterable[PlainRound]],
    current: PlainRound,
    precision: int,
) -> list[list[tuple[Fraction, Fraction]]]:
    """Enclose Sₙ by its defining sum, in one pass over the past for each possible forecast.

    Parameters
    ----------
    game
        From `parse_rules`.
    get_past
        Gives the rounds before n. They are converted one at a time, and not stored.
    current
        Round n. Its label is not used.
    precision
        Arb's working precision in bits, for this call only.

    Returns
    -------
    list of list of tuple
        For each possible forecast, (lo, hi) around each component of Sₙ. `SpecificationError` is
        raised if one is not finite.

    Examples
    --------
    >>> from k29.specification import parse_rules
    >>> round = PlainRound(x=(), y=1, p=Fraction(1, 2))
    >>> enclose_stakes(parse_rules({"kernel": "constant"}, 0), lambda: [round], round, 64)
    [[(Fraction(1, 2), Fraction(1, 2))]]
    """
    K, space = game.build_stake_kernel(), game.space

    def iterate_terms() -> Iterable[PastTerm]:
        for round in map(_convert_round, get_past()):
            yield from list_terms(space, game.list_atoms(round), round.y)

    with ctx.workprec(precision):
        return [
            list(map(get_endpoints, compute_stake(K, iterate_terms(), z, space.b(p))))
            for z, p, _, _ in game.list_atoms(_convert_round(current))
        ]


def enclose_expert_stakes(
    loss: str,
    prior: Sequence[Fraction],
    rounds: Iterable[tuple[Fraction, Sequence[Fraction], int]],
    round_numbers: Collection[int],
    precision: int,
) -> dict[int, tuple[Fraction, Fraction]]:
    """Enclose S in `round_numbers`, where it must be finite. A round is (p, advice, y)."""
    W: Sequence[Real] = list(map(_convert_fraction, prior))
    stakes = {}
    with ctx.workprec(precision):
        for n, (p, advice, y) in enumerate(islice(rounds, max(round_numbers, default=0)), 1):
            move = _convert_fraction(p), list(map(_convert_fraction, advice))
            if n in round_numbers:
                stake = experts.compute_expert_stake(loss, W, *move)
                assert stake is not None
                stakes[n] = get_endpoints(stake)
            W = experts.update_weights(loss, W, *move, y)
    return stakes


def _convert_fraction(value: Fraction | int) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def _convert_round(round: PlainRound) -> Round:
    x, y, p, gamma, distribution = round
    return Round(
        tuple(map(_convert_fraction, x)),
        _convert_fraction(y),
        tuple(map(_convert_fraction, p)) if isinstance(p, tuple) else (_convert_fraction(p),),
        None if gamma is None else _convert_fraction(gamma),
        [(_convert_fraction(q), _convert_fraction(w)) for q, w in distribution],
    )

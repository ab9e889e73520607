"""What a solver is given: Sceptic's function, or a read-only view of the verifier's."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from k29.games.label_spaces.base import LabelSpace
from k29.games.moves import as_stake
from k29.games.stakes import StakeFunction, StakeValue

type Stakes[F] = StakeFunction[F] | StakeView[F]


class Solver[F](Protocol):
    """An untrusted search for a move whose gain is at most 2^−bits."""

    def __call__(self, stakes: Stakes[F], bits: int, previous: F | None, /) -> F: ...


class StakeView[F](NamedTuple):
    """The members of `StakeFunction` that a solver uses. No attribute leads to the sums."""

    space: LabelSpace[F, Any]
    round_number: int
    evaluate: Callable[[F, int], StakeValue]
    find_safe_move: Callable[[int, int], Fraction | None]
    create_estimator: Callable[[int, int], Callable[[int], int]]
    get_term_estimator: Callable[[int], Callable[[int], tuple[int, int]] | None]


def create_stake_view[F](function: StakeFunction[F], space: LabelSpace[F, Any]) -> StakeView[F]:
    """A view that holds closures and returns copies. `space` is a copy of the function's."""

    def evaluate(move: F, precision: int) -> StakeValue:
        stake, total, diagonal = function.evaluate(move, precision)
        return StakeValue([*map(as_stake, stake)], [*map(as_stake, total)], as_stake(diagonal))

    return StakeView(
        space,
        function.round_number,
        evaluate,
        lambda bits, precision: function.find_safe_move(bits, precision),
        lambda grid, precision: function.create_estimator(grid, precision),
        lambda precision: function.get_term_estimator(precision),
    )

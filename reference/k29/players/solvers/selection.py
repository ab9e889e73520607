"""The choice of a solver for a game."""

from functools import partial
from typing import Any

from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.stake_view import Solver
from k29.players.solvers.scalar import solve_decision, solve_scalar, solve_two_classes
lazy from k29.games.label_spaces.classes import ClassSpace
lazy from k29.players.solvers.classes import solve_classes
lazy from k29.players.solvers.randomized import solve_randomized


def choose_solver(game: KernelGame) -> Solver[Any]:
    """Return the solver for the moves of `game`. It has no state, and it can be pickled."""
    space = game.target.space
    if not isinstance(space, ScalarSpace):
        assert isinstance(space, ClassSpace)
        return solve_two_classes if space.residual_size == 2 else solve_classes
    if game.loss is not None:
        return partial(solve_decision, loss=game.loss, space=space)
    if game.target.randomized:
        return partial(solve_randomized, seed=game.target.seed)
    return solve_scalar

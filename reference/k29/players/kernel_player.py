"""The player against the kernel Sceptic, in any label space: a history and a solver."""

from abc import ABC, abstractmethod
from math import log10
from typing import Any

from k29.arithmetic.enclosure import get_lower
from k29.arithmetic.exact import HALF, Point
from k29.errors import IllegalMove, Indeterminate, InputError
from k29.games.kernel_game import KernelGame
from k29.games.moves import validate_move
from k29.games.rounds import Move, Round, as_move
from k29.games.stake_view import Solver, StakeView
from k29.games.stakes import StakeHistory
from k29.games.targets import Target
from k29.kernels.points import as_point
from k29.players.solvers.selection import choose_solver
from k29.players.takemura import NoSafeMoveError, get_finest_grid
from k29.players.turns import require_holds
lazy from k29.verification.kernel_config import DecideConfig, ForecastConfig
lazy from k29.verification.verifier import Verifier

_SLOPE_BITS = 32
"""S is taken to be at most 2^32 times as steep as the kernel is large."""


class KernelPlayer(ABC):
    """`choose_move` and `add_label` alternate, in the kernel's units. The first object fixes K.

    A call that is refused changes nothing. The player can be pickled between any two calls.
    """

    def __init__(self, target: Target, *, enforce: bool) -> None:
        self.target, self.enforce = target, enforce
        self._space = target.space
        self._pending: tuple[Point, Any] | None = None
        self._history: StakeHistory[Any, Any] | None = None
        self._solver: Solver[Any]
        self._previous_move: object = None
        self._enforced_rounds: list[Round[Any, Any]] = []
        self._verifier: Verifier[Any] | None = None

    def __getstate__(self) -> dict[str, object]:
        """A copy rebuilds its verifier from the rounds."""
        return self.__dict__ | {"_verifier": None}

    @abstractmethod
    def create_game(self, dimension: int) -> KernelGame:
        """The game for objects of `dimension` coordinates."""

    def preview_move(self, x: object = ()) -> Any:
        """The move that `choose_move` would make for the object x."""
        return self._solve_move(validate_move(as_point, x, "Reality", self._round_number))

    def choose_move(self, x: object = (), announced: StakeView[Any] | None = None) -> Any:
        """Begin a round with the object x, and return the move.

        If Sceptic has `announced` Sₙ for x, the player responds to it and does not update his own
        sums. The move is the same.
        """
        round_number = self._round_number
        if self._pending is not None:
            raise IllegalMove("Reality", round_number, "a second object came before the label")
        point = validate_move(as_point, x, "Reality", round_number)
        self._pending = point, self._solve_move(point, announced)
        return self._pending[1]

    def add_label(self, y: object) -> Round[Any, Any]:
        """End the round with a label that has been scaled, and return the round.

        post: not self.enforce or self._verifier.verdict == "holds"
        """
        x, move = self._get_pending()
        label = validate_move(self._space.validate_label, y, "Reality", self._round_number)
        round, self._pending = Round(x, move, label), None
        history = self._get_history(len(x))
        history.add_round(round)
        self._previous_move = move
        if self.enforce:
            self._enforce_round(history.game, round)
        return round

    def observe(self, y: object) -> Move:
        """Learn the label, which ends the round.

        Parameters
        ----------
        y
            0 or 1, a number in the labels' own units, or the name of a class.

        Returns
        -------
        Move
            The round as the kernel saw it, and as a trace records it.

        Examples
        --------
        >>> import k29
        >>> player = k29.K29(target="mean", label_range=(0, 40))
        >>> player.forecast(), player.observe(10).y
        (Fraction(20, 1), Fraction(1, 4))
        """
        self._get_pending()
        label = validate_move(self._space.scale_label, y, "Reality", self._round_number)
        return as_move(self.add_label(label))

    def _get_pending(self) -> tuple[Point, Any]:
        if self._pending is None:
            raise IllegalMove("Reality", self._round_number, "the label came before the object")
        return self._pending

    def _enforce_round(self, game: KernelGame, round: Round[Any, Any]) -> None:
        self._enforced_rounds.append(round)
        if self._verifier is None:
            config_type = ForecastConfig if game.loss is None else DecideConfig
            self._verifier = Verifier(config_type(game=game))
        for new_round in self._enforced_rounds[self._verifier.state.round_count :]:
            self._verifier.process_round(new_round)
        require_holds(self._verifier.findings.values())

    def _get_history(self, dimension: int) -> StakeHistory[Any, Any]:
        """Until the first move is chosen, an object of another dimension starts a new game."""
        history = self._history
        if history is None or (
            history.game.dimension != dimension and not history.round_count and not self._pending
        ):
            history = self._history = self.create_game(dimension).create_history()
            self._solver = choose_solver(history.game)
        return history

    @property
    def _round_number(self) -> int:
        return 1 if self._history is None else self._history.round_count + 1

    def _solve_move(self, x: Point, announced: StakeView[Any] | None = None) -> Any:
        history = self._get_history(len(x))
        stakes = announced or history.get_stake_function(x)
        try:
            return self._solver(stakes, history.game.bits, self._previous_move)
        except InputError as error:
            if isinstance(error, NoSafeMoveError):
                _reject_large_kernel(history.game, x)
            raise IllegalMove("Sceptic", stakes.round_number, str(error)) from error


def _reject_large_kernel(game: KernelGame, x: Point) -> None:
    """Raise `InputError` if the kernel's size alone explains why no safe move was found."""
    z = (HALF,) * (len(game.label_space.coordinate_names) or 1) + x
    try:
        size = get_lower(game.stake_kernel.diagonal(z, game.precision))
    except Indeterminate:
        return
    if size > 1 << get_finest_grid(game.bits) - game.bits - _SLOPE_BITS:
        raise InputError(
            f"the kernel is too large for bits={game.bits}: 𝐊(z, z) is about "
            f"1e{round(log10(int(size)))}; divide it by a constant, which changes no safe move, "
            "or raise bits"
        ) from None

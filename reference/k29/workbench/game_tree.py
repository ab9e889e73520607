"""The tree of games: Reality chooses the branch, and the strategy under test makes its move."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from k29.arithmetic.exact import Point
from k29.errors import IllegalMove, InputError
from k29.games.rounds import Round
from k29.games.stakes import StakeHistory, StakeValue
from k29.players.solvers.selection import choose_solver
from k29.workbench.objectives import Evaluation, SearchObjective


class GameNode:
    """The rounds of one game, and the objective's evaluation after the last of them.

    A history can only be extended. The first child that needs one takes its parent's, and the
    others rebuild theirs from the rounds.
    """

    def __init__(
        self,
        objective: SearchObjective[Any],
        evaluation: Evaluation[Any],
        rounds: tuple[Round[Any, int], ...] = (),
        parent_histories: list[StakeHistory[Any, int]] | None = None,
    ) -> None:
        self.objective, self.evaluation, self.rounds = objective, evaluation, rounds
        self._parent_histories = parent_histories
        self.histories: list[StakeHistory[Any, int]] = []
        """At most one. The children share the list, so that none has to keep this node alive."""

    def start_round(self, x: Point) -> PendingRound:
        """Announce the object `x`, and compute the strategy's move."""
        game, stakes = self.objective.game, self._get_history().get_stake_function(x)
        previous_move = self.rounds[-1].move if self.rounds else None
        try:
            move = choose_solver(game)(stakes, game.bits, previous_move)
        except IllegalMove:
            raise
        except InputError as error:
            raise IllegalMove("Sceptic", len(self.rounds) + 1, str(error)) from error
        return PendingRound(self, x, move, stakes.evaluate(move, game.precision))

    def list_children(self, objects: Iterable[Point]) -> list[GameNode]:
        """Play each of the `objects` with each label."""
        return [pending.add_label(y) for pending in map(self.start_round, objects) for y in (0, 1)]

    def _get_history(self) -> StakeHistory[Any, int]:
        if not self.histories:
            available = self._parent_histories
            history = available.pop() if available else self.objective.game.create_history()
            self.histories.append(history.extend_to(self.rounds, len(self.rounds)))
        return self.histories[0]


class PendingRound(NamedTuple):
    """A round up to its label."""

    parent: GameNode
    x: Point
    move: Any
    stake_value: StakeValue

    def add_label(self, y: int) -> GameNode:
        parent, round = self.parent, Round(self.x, self.move, y)
        objective, rounds, state = (
            parent.objective,
            (*parent.rounds, round),
            parent.evaluation.state,
        )
        evaluation = objective.evaluate_round(state, len(rounds), round, self.stake_value)
        return GameNode(objective, evaluation, rounds, parent.histories)

"""The state of a game with expert advice: each player's cumulative loss, from the moves alone."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.enclosure import Enclosure, Real
from k29.arithmetic.exact import ONE, ZERO, quote_value
from k29.errors import IllegalMove, InputError
from k29.experts.fixed_point import LOSS_ERROR, FixedLoss, LossPair, create_fixed_loss
from k29.experts.pool import get_label_probability
from k29.games.losses import LOSSES, Extended
from k29.games.round_formats import BinaryLabelFormat, Line, parse_probability
from k29.games.rounds import Round
from k29.games.state import GameState


class AdvisedForecast(NamedTuple):
    """A forecast, with each expert's advice at that forecast."""

    p: Fraction
    advice: Sequence[Fraction]


class AdvisedDecision(NamedTuple):
    """A decision, with each strategy's advice."""

    gamma: Fraction
    advice: Sequence[Fraction]


type AdvisedMove = AdvisedForecast | AdvisedDecision


class AdviceFormat(BinaryLabelFormat[AdvisedMove]):
    """A line has the move, under the key `p` or `gamma`, and the list `advice`."""

    def __init__(self, move_type: type[AdvisedMove]) -> None:
        self._move_type, self.keys = move_type, move_type._fields

    def parse_move(self, line: Line) -> AdvisedMove:
        if not isinstance(advice := line["advice"], list):
            raise InputError(
                f"advice must be a list of numbers in quotes; got {quote_value(advice)}"
            )
        move = parse_probability(line[self.keys[0]])
        return self._move_type(move, tuple(map(parse_probability, advice)))

    def encode_move(self, move: AdvisedMove) -> dict[str, Any]:
        return {self.keys[0]: format_exact(move[0]), "advice": list(map(format_exact, move.advice))}


class CumulativeLoss:
    """One player's total loss. It is computed on demand, incrementally for each precision."""

    def __init__(self, loss: str, history: Iterable[tuple[Fraction, int]] = ()) -> None:
        self._loss = loss
        self.moves: list[Fraction] = []
        self._labels = bytearray()
        self._progress: dict[int, tuple[int, LossPair, FixedLoss]] = {}
        self._exact_count, self._exact_value = 0, ONE if loss == "log" else ZERO
        for move, y in history:
            self.add_round(move, y)

    def add_round(self, move: Fraction, y: int) -> None:
        self.moves.append(move)
        self._labels.append(y)

    def get_total(self, scale: int) -> FixedLoss:
        """The total in units of 2^−scale, within n·`LOSS_ERROR` units after n rounds."""
        return self._update_totals(scale)[2]

    def get_possible_totals(self, scale: int) -> LossPair:
        """What `get_total` would be if the latest label were 0, and if it were 1."""
        return self._update_totals(scale)[1]

    def enclose_total(self, precision: int) -> Extended:
        if (total := self.get_total(precision)) is None:
            return inf
        return Enclosure.from_fixed(total, LOSS_ERROR * len(self.moves), precision, precision)

    def get_exact_value(self) -> Fraction:
        """The total loss; or, for log loss, the probability that was given to the labels."""
        for index in range(self._exact_count, len(self.moves)):
            move, y = self.moves[index], self._labels[index]
            if self._loss == "log":
                self._exact_value *= get_label_probability(y, move)
            else:
                loss = LOSSES[self._loss](y, move)
                assert isinstance(loss, Fraction)
                self._exact_value += loss
            self._exact_count += 1
        return self._exact_value

    def _update_totals(self, scale: int) -> tuple[int, LossPair, FixedLoss]:
        count, totals, total = progress = self._progress.get(scale, (0, (0, 0), 0))
        if count == len(self.moves):
            return progress
        compute_losses = create_fixed_loss(self._loss, scale)
        for index in range(count, len(self.moves)):
            if total is None:
                totals = None, None
                break
            if_zero, if_one = compute_losses(*self.moves[index].as_integer_ratio())
            totals = (
                None if if_zero is None else total + if_zero,
                None if if_one is None else total + if_one,
            )
            total = totals[self._labels[index]]
        progress = self._progress[scale] = len(self.moves), totals, total
        return progress


class ExpertState(GameState[AdvisedMove, int]):
    """The cumulative losses of the player and of each expert, with the experts' prior weights."""

    def __init__(self, loss: str, weights: Iterable[Fraction], precision: int) -> None:
        super().__init__(precision)
        self.loss = loss
        self.player_loss = CumulativeLoss(loss)
        self.expert_losses: list[CumulativeLoss] = []
        self.weights: list[Fraction] = []
        self.weight_groups: dict[Fraction, list[int]] = {}
        """Each distinct weight, with the indices of the experts that have it."""
        for weight in weights:
            self.add_expert(weight, ())

    def add_expert(self, weight: Fraction, history: Iterable[tuple[Fraction, int]]) -> None:
        """`history` has the expert's advice and the label for each round so far."""
        self.weight_groups.setdefault(weight, []).append(len(self.weights))
        self.weights.append(weight)
        self.expert_losses.append(CumulativeLoss(self.loss, history))

    def validate_round(self, round: Round[AdvisedMove, int], n: int) -> None:
        if (count := len(round.move.advice)) != len(self.weights):
            cause = f"advice must have {len(self.weights)} values, one for each expert; got {count}"
            raise IllegalMove("Reality", n, cause)

    def add_round(self, round: Round[AdvisedMove, int]) -> None:
        super().add_round(round)
        self.player_loss.add_round(round.move[0], round.y)
        for expert_loss, advice in zip(self.expert_losses, round.move.advice, strict=True):
            expert_loss.add_round(advice, round.y)

    def enclose_regret(self, k: int, precision: int) -> Real | float:
        """The player's loss minus expert k's. It is −∞ whenever the expert's loss is infinite."""
        if (expert_total := self.expert_losses[k].get_total(precision)) is None:
            return -inf
        if (total := self.player_loss.get_total(precision)) is None:
            return inf
        error = 2 * LOSS_ERROR * self.round_count
        return Enclosure.from_fixed(total - expert_total, error, precision, precision)

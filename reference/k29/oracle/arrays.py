"""Candidates that take a whole game, or a batch of games, as arrays."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from k29.arithmetic.exact import ONE, Point, quote_value
from k29.files.labels import has_binary_labels
from k29.games.move_path import has_scalar_moves
from k29.games.rounds import Label
from k29.oracle.audit_config import AuditConfig
from k29.oracle.candidates import (
    Candidate,
    CandidateError,
    FailureKind,
    Session,
    catch_candidate_errors,
)
from k29.oracle.game import Game
from k29.oracle.move_parsing import encode_label

type Array = NDArray[Any]

_SHORT_GAME_LENGTH = 48
"""A game of at most this many rounds is tested for a leak of each of its labels."""
_NOISE_BY_FORMAT = {"float32": 1e-4}
_DEFAULT_NOISE = 1e-11
"""Reordered sums may round differently, so a change this small is not a leak."""
_NOISE_FACTOR = 1000


class BatchFunction:
    """Calls `function(objects, labels)` on arrays of lanes × rounds × K and lanes × rounds.

    If `shape` is None, the function takes one game of any length, and the arrays have no lanes.
    """

    def __init__(
        self, function: Callable[..., object], config: AuditConfig, shape: tuple[int, int] | None
    ) -> None:
        self._function, self._game, self.shape = function, config.game, shape
        self._noise = _NOISE_BY_FORMAT.get(config.policy.float_format or "", _DEFAULT_NOISE)
        target = config.game.target
        self._has_real_labels = not has_binary_labels(target) and target.classes is None

    def play_games(self, games: Sequence[Game], cuts: Iterable[Array]) -> list[RecordedCandidate]:
        """Make one call for the moves, and one for each array of `cuts` until a label leaks."""
        x, y = self._build_arrays(games)
        moves, leaks = self._compute_moves(x, y), dict[int, CandidateError]()
        for cut in cuts:
            if leaks := self._find_leaks(x, y, moves, cut):
                break
        return [RecordedCandidate(moves[j].tolist(), leaks.get(j)) for j in range(len(games))]

    def _build_arrays(self, games: Sequence[Game]) -> tuple[Array, Array]:
        """A short game is padded with zeros, or with the largest label if labels are real."""
        shape = self.shape or (1, len(games[0]))
        padding = float(encode_label(self._game.target, ONE)) if self._has_real_labels else 0
        x, y = np.zeros((*shape, self._game.dimension)), np.full(shape, padding)
        for lane, game in enumerate(games):
            x[lane, : len(game)], y[lane, : len(game)] = game.objects, game.labels
        return x, y

    def _compute_moves(self, x: Array, y: Array) -> Array:
        """The values of each move, by lane and round."""
        arguments = (x, y) if self.shape else (x[0], y[0])
        try:
            with catch_candidate_errors():
                result = self._function(*(array.copy() for array in arguments))
            return self._validate_result(result, arguments[1].shape).reshape(*y.shape, -1)
        except CandidateError as error:
            error.has_round = False
            raise

    def _validate_result(self, result: object, shape: tuple[int, ...]) -> Array:
        try:
            moves = np.array(result)
            moves.astype(float)
        except TypeError, ValueError, OverflowError:
            cause = f"it returned {quote_value(result)}, not numbers in range"
            raise CandidateError(FailureKind.INVALID_MOVE, cause) from None
        if self._game.loss is not None:
            shape = (2, *shape)
        elif not has_scalar_moves(self._game) and moves.ndim > len(shape):
            shape = (*shape, max(moves.shape[-1], 1))
        if moves.shape != shape:
            cause = f"it returned the shape {moves.shape}, not {shape}"
            raise CandidateError(FailureKind.INVALID_MOVE, cause)
        return moves if self._game.loss is None else np.moveaxis(moves, 0, -1)

    def _change_labels(self, y: Array) -> Array:
        """Another valid label in place of each."""
        target = self._game.target
        if not self._has_real_labels:
            return np.asarray((y + 1) % len(target.classes or (0, 1)))
        low, middle, high = (float(encode_label(target, ONE * k / 8)) for k in (1, 4, 7))
        return np.where(y > middle, low, high)

    def _find_leaks(
        self, x: Array, y: Array, moves: Array, cuts: Array
    ) -> dict[int, CandidateError]:
        """The lanes in which a move up to the lane's cut depends on the labels from the cut on.

        A random function fails only for changes far above those between its own repeated calls.
        """
        indices, noise = np.arange(y.shape[1]), self._noise
        other_y = np.where(indices >= cuts[:, None], self._change_labels(y), y)
        other_moves = self._compute_moves(x, other_y)
        changes = np.where(indices <= cuts[:, None], self._compare_moves(moves, other_moves), 0)
        for labels, expected in [(y, moves), (other_y, other_moves)] * 3:
            if changes.max() > noise:
                spread = self._compare_moves(self._compute_moves(x, labels), expected).max()
                noise = max(noise, _NOISE_FACTOR * spread)
        is_changed, leaks = changes > noise, {}
        for lane in map(int, np.flatnonzero(is_changed.any(1))):
            n, cut = int(is_changed[lane].argmax()) + 1, cuts[lane] + 1
            cause = f"it peeks: this move changes when the labels from round {cut} on are changed"
            cause += "; or else the lanes affect one another" * (len(set(cuts)) > 1)
            leaks[lane] = CandidateError(FailureKind.LABEL_LEAK, cause, round_number=n)
        return leaks

    def _compare_moves(self, first: Array, second: Array) -> Array:
        """The distance between two moves in each round. NaN equals itself and no valid value."""
        a, b = (
            np.nan_to_num(moves.astype(float), nan=-1e300, posinf=1e300, neginf=-1e300)
            for moves in (first, second)
        )
        size = min(a.shape[-1], b.shape[-1])
        distances = abs(a[..., :size] - b[..., :size]).max(-1)
        if self._game.target.randomized:
            # Under fresh randomness two draws may differ, and after that so may the histories.
            has_choice = ((a[..., 2::2] > 0).sum(-1) > 1) & (a[..., 0] != b[..., 0])
            is_same_distribution = (a[..., 1:size] == b[..., 1:size]).all(-1)
            distances[(has_choice & is_same_distribution).cumsum(-1) > 0] = 0
        return np.asarray(distances)


class RecordedCandidate(Candidate):
    """The moves that one lane of a call returned, or the `error` that the call caused."""

    is_causal = False

    def __init__(self, moves: Sequence[Sequence[object]], error: CandidateError | None) -> None:
        self.moves, self.error = moves, error

    def start_session(self, game: Game) -> AbstractContextManager[Session]:
        if self.error is not None:
            raise self.error
        return nullcontext(_RecordedSession(self.moves))


class _RecordedSession(Session):
    def __init__(self, moves: Iterable[Sequence[object]]) -> None:
        self._moves = iter(moves)

    def request_move(self, x: Point) -> Sequence[object]:
        return next(self._moves)

    def send_label(self, label: Label) -> None:
        """The function has had all the labels."""


class LaneCandidate(Candidate):
    """One lane of a batch, as a candidate for any game that fits. No call changes a shape.

    The other lanes hold `other_games`, or else copies of the game.
    """

    is_causal = False

    def __init__(
        self,
        batch: BatchFunction,
        lane: int = 0,
        other_games: Sequence[Game] = (),
        *,
        tests_leaks: bool = True,
    ) -> None:
        self._batch, self._lane, self._other_games = batch, lane, other_games
        self._tests_leaks = tests_leaks

    def start_session(self, game: Game) -> AbstractContextManager[Session]:
        lane_count = self._batch.shape[0] if self._batch.shape else 1
        games = list(self._other_games) or [game] * lane_count
        games[self._lane] = game
        indices = self._choose_cuts(len(game)) if self._tests_leaks else []
        cuts = [np.full(lane_count, index) for index in indices]
        return self._batch.play_games(games, cuts)[self._lane].start_session(game)

    def _choose_cuts(self, round_count: int) -> Sequence[int]:
        """Each cut costs a call, so a long game or a whole batch gets few."""
        if self._batch.shape is None and round_count <= _SHORT_GAME_LENGTH:
            return range(round_count)
        if self._batch.shape is None and round_count > 4 * _SHORT_GAME_LENGTH:
            return [round_count - 2]
        return sorted({0, min(1, round_count - 1), round_count // 2, round_count - 1})


def distribute_cuts(games: Sequence[Game]) -> list[Array]:
    """Return cuts that differ between lanes: 0, 1, the last round, and then scattered ones."""
    lengths, lanes = np.array([len(game) for game in games]), np.arange(len(games))
    call_count = -(-4 // len(games))
    counters = [lanes + call * len(games) for call in range(call_count)]
    return [np.select([k < 2, k == 2], [k, -1], k**3) % lengths for k in counters]

"""The interface of a live candidate, and the candidate that is a Python object."""

import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from enum import StrEnum
from typing import Any

lazy import numpy as np

from k29.arithmetic.exact import Point, quote_value
from k29.errors import InputError
from k29.games.kernel_game import KernelGame
from k29.games.rounds import Label
from k29.oracle.game import Game
from k29.oracle.move_parsing import encode_move, flatten_move
from k29.players.kernel_player import KernelPlayer


class FailureKind(StrEnum):
    """How a candidate failed. The values are those of `failure.kind` in the JSON."""

    ILLEGAL_MOVE = "illegal"
    TIMEOUT = "hangs"
    EARLY_EXIT = "exits"
    EXCESS_OUTPUT = "floods"
    INVALID_MOVE = "nonsense"
    EXCEPTION = "raises"
    LABEL_LEAK = "peeks"


class CandidateError(Exception):
    """The candidate gave no move to judge. `stderr_tail` is its standard error, or a traceback."""

    def __init__(
        self, kind: FailureKind, cause: str, stderr_tail: str = "", round_number: int | None = None
    ) -> None:
        super().__init__(kind, cause)
        self.kind, self.cause, self.stderr_tail = kind, cause, stderr_tail
        self.round_number = round_number
        """The round at fault, if it is not the one that was being played."""
        self.has_round = True
        """False for a failure of one call that plays all the rounds."""


class Session(ABC):
    """A candidate during one game."""

    @abstractmethod
    def request_move(self, x: Point) -> Sequence[object]:
        """Send the object, and return the unvalidated values that `MoveParser` takes."""

    @abstractmethod
    def send_label(self, label: Label) -> None: ...

    def build_move_error(self, error: InputError) -> CandidateError:
        """Return the failure for the latest move, which `error` says is invalid."""
        return CandidateError(FailureKind.INVALID_MOVE, f"its move is invalid: {error}")


class Candidate(ABC):
    is_causal = True
    """Whether it receives the rounds one at a time, so that later ones cannot affect a move."""

    @abstractmethod
    def start_session(self, game: Game) -> AbstractContextManager[Session]:
        """Start from a fresh state. Only a candidate that is not causal reads `game`."""


@contextmanager
def catch_candidate_errors() -> Iterator[None]:
    """Convert an exception in the candidate's code to a `CandidateError`."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)[2:]
        lines = traceback.format_list(frames[-4:]) + traceback.format_exception_only(error)
        cause = f"it raised {type(error).__name__}"
        raise CandidateError(FailureKind.EXCEPTION, cause, "".join(lines)) from error


class ObjectCandidate(Candidate):
    """`create_player()` returns an object with `observe(y)`, and `forecast(x)` or `predict(x)`."""

    def __init__(self, create_player: Callable[[], object], definition: KernelGame) -> None:
        self._create_player, self._definition = create_player, definition

    def start_session(self, game: Game) -> AbstractContextManager[Session]:
        with catch_candidate_errors():
            player = self._create_player()
        return nullcontext(_ObjectSession(player, self._definition))


class _ObjectSession(Session):
    """Passes objects as float arrays, and labels as ints or floats unless that would round."""

    def __init__(self, player: Any, definition: KernelGame) -> None:
        method = "forecast" if definition.loss is None else "predict"
        if not (hasattr(player, method) and hasattr(player, "observe")):
            raise InputError(
                f"{quote_value(player)} must have the methods {method}(x) and observe(y)"
            )
        self._player, self._definition = player, definition
        self._get_move = getattr(player, method)
        if isinstance(player, KernelPlayer) and definition.target.randomized:
            self._get_move = self._get_own_distribution

    def request_move(self, x: Point) -> Sequence[object]:
        coordinates = np.array(x, float)
        with catch_candidate_errors():
            return flatten_move(self._get_move(coordinates))

    def send_label(self, label: Label) -> None:
        is_float = not isinstance(label, int) and float(label) == label
        with catch_candidate_errors():
            self._player.observe(float(label) if is_float else label)

    def _get_own_distribution(self, x: object) -> list[object]:
        """`K29.forecast` returns only the draw."""
        return list(encode_move(self._definition, self._player.choose_move(x)).values())

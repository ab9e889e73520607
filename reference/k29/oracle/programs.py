"""A candidate in any language: a program that reads and writes lines."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from k29.arithmetic.decimals import format_exact_decimal
from k29.arithmetic.exact import Point, quote_value
from k29.errors import InputError
from k29.games.rounds import Label
from k29.oracle.candidates import Candidate, CandidateError, FailureKind, Session
from k29.oracle.game import Game
from k29.oracle.processes import Process

DEFAULT_TIMEOUT = 10

type Command = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class ProgramCandidate(Candidate):
    """Started once a game. In a round it reads `x 0.25 0.5`, writes its move, and reads `y 1`."""

    def __init__(self, command: Command, timeout: float) -> None:
        self.arguments, self.timeout = _split_command(command), timeout

    @contextmanager
    def start_session(self, game: Game) -> Iterator[Session]:
        with Process(self.arguments, self.timeout) as process:
            yield _ProgramSession(process)


class _ProgramSession(Session):
    def __init__(self, process: Process) -> None:
        self._process, self._line = process, ""

    def request_move(self, x: Point) -> Sequence[object]:
        self._process.write_line(" ".join(["x", *map(format_exact_decimal, x)]))
        self._line = self._process.read_line().strip()
        return self._line.split()

    def send_label(self, label: Label) -> None:
        self._process.write_line(f"y {format_exact_decimal(Fraction(label))}")

    def build_move_error(self, error: InputError) -> CandidateError:
        cause = f"it printed {quote_value(self._line)}: {error}"
        return self._process.build_error(FailureKind.INVALID_MOVE, cause)


def _split_command(command: Command) -> list[str]:
    if isinstance(command, str | os.PathLike):
        try:
            command = shlex.split(command) if isinstance(command, str) else [command]
        except ValueError as error:
            cause = str(error).lower()
            raise InputError(f"{quote_value(command)} is not a command: {cause}") from None
    if not isinstance(command, Sequence) or not command:
        raise InputError(
            f"{quote_value(command)} is not a candidate: give a command, a class, or a function"
        )
    return list(map(str, command))

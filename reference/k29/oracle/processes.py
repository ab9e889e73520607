"""A subprocess with line-based I/O, limits on its time and output, and guaranteed termination."""

import os
import selectors
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Self

from k29.arithmetic.exact import quote_value
from k29.errors import InputError
from k29.oracle.candidates import CandidateError, FailureKind

_MAX_LINE_BYTES = 1 << 16
_MAX_STDERR_BYTES = 1 << 26
"""The limit on standard error while one line of standard output is awaited."""
_STDERR_TAIL_BYTES = 1 << 11
_READ_SIZE = 1 << 16
_EXIT_TIMEOUT = 0.25
"""Seconds to wait for a process to exit."""


class Process:
    """Runs `command` in a new session, whose processes are killed when the `with` block ends."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        pipe = subprocess.PIPE
        try:
            self._child = child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
            )
        except OSError as error:
            raise InputError(f"cannot start {command[0]}: {error.strerror}") from None
        assert child.stdin
        assert child.stdout
        assert child.stderr
        self._stdin, self._stdout, self._stderr = child.stdin, child.stdout, child.stderr
        os.set_blocking(self._stdin.fileno(), False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._stdout, selectors.EVENT_READ)
        self._selector.register(self._stderr, selectors.EVENT_READ)
        self.timeout, self._is_stdout_closed = timeout, False
        self._stdin_buffer = self._stdout_buffer = self._stderr_tail = b""
        self._stderr_byte_count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        """Close stdin, wait up to `_EXIT_TIMEOUT`, then kill the group and all descendants."""
        descendants = (
            list(_iterate_descendants(self._child.pid)) if self._child.returncode is None else []
        )
        try:
            self._stdin.close()
            self._wait_for_exit()
        finally:
            for pid in -self._child.pid, *descendants:
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGKILL)
            self._child.wait()
            for resource in self._selector, self._stdout, self._stderr:
                resource.close()

    def write_line(self, line: str) -> None:
        """Write without blocking. `read_line` sends whatever the pipe's buffer cannot hold."""
        self._stdin_buffer += f"{line}\n".encode()
        self._flush_stdin()

    def read_line(self) -> str:
        """Return the next nonblank line, which must be the only output since the last one."""
        deadline, self._stderr_byte_count = monotonic() + self.timeout, 0
        while b"\n" not in self._stdout_buffer.lstrip():
            self._poll_output(deadline)
        line, _, rest = self._stdout_buffer.lstrip().partition(b"\n")
        self._stdout_buffer = b""
        if rest.strip():
            lines = [text.decode(errors="replace") for text in (line, rest.strip().split(b"\n")[0])]
            cause = "it printed more than one line in a round: {} and then {}"
            raise self.build_error(
                FailureKind.EXCESS_OUTPUT, cause.format(*map(quote_value, lines))
            )
        return line.decode(errors="replace")

    def build_error(self, kind: FailureKind, cause: str) -> CandidateError:
        """Return the error for a failure of this process, with the tail of its stderr."""
        self._read_available(0)
        text = self._stderr_tail.decode(errors="replace")
        return CandidateError(kind, cause, text)

    def _poll_output(self, deadline: float) -> None:
        if len(self._stdout_buffer) > _MAX_LINE_BYTES:
            raise self.build_error(
                FailureKind.EXCESS_OUTPUT, f"it printed {_MAX_LINE_BYTES:,} bytes and no answer"
            )
        if self._stderr_byte_count > _MAX_STDERR_BYTES:
            raise self.build_error(
                FailureKind.EXCESS_OUTPUT, "it flooded its standard error and gave no answer"
            )
        if monotonic() > deadline:
            cause = f"no answer came in {self.timeout:g} s; it must end its line and flush it"
            raise self.build_error(FailureKind.TIMEOUT, cause)
        self._flush_stdin()
        # A child of the process may hold the pipes open after the process itself has exited.
        if self._is_stdout_closed or (
            not self._read_available(_EXIT_TIMEOUT) and self._child.poll() is not None
        ):
            self._wait_for_exit()
            if b"\n" not in self._stdout_buffer.lstrip():
                raise self.build_error(
                    FailureKind.EARLY_EXIT, f"{self._describe_exit()} before it answered"
                )

    def _describe_exit(self) -> str:
        if (status := self._child.poll()) is None:
            return "it closed its standard output"
        if status < 0:
            return f"it was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"it exited with status {status}"

    def _flush_stdin(self) -> None:
        with suppress(BrokenPipeError, BlockingIOError):
            written_count = os.write(self._stdin.fileno(), self._stdin_buffer)
            self._stdin_buffer = self._stdin_buffer[written_count:]

    def _read_available(self, timeout: float) -> bool:
        """Read available output, waiting up to `timeout` seconds. Return whether any was ready."""
        ready = self._selector.select(timeout)
        for key, _ in ready:
            if not (data := os.read(key.fd, _READ_SIZE)):
                self._selector.unregister(key.fileobj)
                self._is_stdout_closed |= key.fileobj is self._stdout
            elif key.fileobj is self._stderr:
                self._stderr_tail = (self._stderr_tail + data)[-_STDERR_TAIL_BYTES:]
                self._stderr_byte_count += len(data)
            elif len(self._stdout_buffer) <= _MAX_LINE_BYTES:
                self._stdout_buffer += data
        return bool(ready)

    def _wait_for_exit(self) -> None:
        deadline = monotonic() + _EXIT_TIMEOUT
        while self._selector.get_map() and monotonic() < deadline:
            self._read_available(deadline - monotonic())
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(max(deadline - monotonic(), 0))


def _iterate_descendants(pid: int) -> Iterator[int]:
    """Yield the descendants that /proc lists, including those in another process group."""
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                yield child
                yield from _iterate_descendants(child)

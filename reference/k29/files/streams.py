"""Input files and standard input as text. An error names its location."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TextIO
lazy import tempfile

from k29.errors import DataError, InputError

type PathLike = str | os.PathLike[str]

STDIN_NAME = "standard input"
BYTE_ORDER_MARK = "\N{ZERO WIDTH NO-BREAK SPACE}"


def get_source_name(path: PathLike) -> str:
    """Return the name by which messages refer to an input."""
    return STDIN_NAME if os.fspath(path) == "-" else os.fspath(path)


def open_text(path: PathLike, encoding: str = "utf-8") -> io.TextIOWrapper:
    """Open a file, or standard input for `-`, as seekable text with untranslated newlines.

    A pipe is copied to a temporary file. Read the result inside `translate_read_errors`.
    """
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError, ValueError:
        raise InputError(f"{encoding!r} is not a text encoding; try cp1252 or utf-16") from None
    try:
        return io.TextIOWrapper(_open_seekable(path), encoding, newline="")
    except OSError as error:
        raise InputError(f"cannot read {get_source_name(path)}: {error.strerror}") from None


@contextmanager
def translate_read_errors(file: io.TextIOWrapper, source: str) -> Iterator[None]:
    """Turn a failure to read or decode `file` into an `InputError` that names the line."""
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from None
    except UnicodeError:
        raise DataError(
            f"{source}, line {_find_undecodable_line(file)}: the text is not {file.encoding} "
            "(only text files are read, not workbooks, archives or other binary formats)",
            "encoding",
        ) from None


def read_text(path: PathLike) -> str:
    """Return the whole of a UTF-8 file, or of standard input for `-`."""
    with open_text(path) as file, translate_read_errors(file, get_source_name(path)):
        return "".join(iterate_lines(file))


def iterate_lines(file: TextIO) -> Iterator[str]:
    """Yield the lines of `file` from its start, without a byte-order mark."""
    file.seek(0)
    yield file.readline().removeprefix(BYTE_ORDER_MARK)
    # Delegating to the file itself would close it when this generator is discarded.
    yield from iter(file.readline, "")


def _open_seekable(path: PathLike) -> IO[bytes]:
    if os.fspath(path) == "-":
        if sys.stdin is None:
            raise InputError(f"cannot read {STDIN_NAME}: it is closed")
        return _copy_to_temporary_file(sys.stdin.buffer)
    if (file := open(path, "rb")).seekable():  # noqa: SIM115
        return file
    with file:
        return _copy_to_temporary_file(file)


def _copy_to_temporary_file(stream: IO[bytes]) -> IO[bytes]:
    with ExitStack() as stack:
        copy = stack.enter_context(tempfile.TemporaryFile())
        copy.writelines(stream)  # By lines, so that a terminal needs only one end of file.
        copy.seek(0)
        stack.pop_all()
    return copy


def _find_undecodable_line(file: io.TextIOWrapper) -> int:
    file.seek(0)
    content = bytes(file.buffer.read())
    try:
        content.decode(file.encoding)
    except UnicodeError as error:
        return content.count(b"\n", 0, getattr(error, "start", 0)) + 1
    return 1

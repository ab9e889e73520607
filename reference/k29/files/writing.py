"""Output files. A failure loses no data, and no input is overwritten."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO
lazy import shutil

from k29.errors import InputError
from k29.files.streams import STDIN_NAME, PathLike

_MAX_SYMLINK_DEPTH = 40
_DESCRIPTOR_PATH = re.compile(r"(?:/dev|/proc/(?P<pid>\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})")


def refuse_overwriting(source: PathLike | None, target: PathLike | None) -> None:
    """Raise `InputError` if `target` is the regular file `source`, through any link or descriptor.

    `source` is a path, or `-` or `STDIN_NAME` for the file that standard input is redirected from.
    """
    if not (source and target):
        return
    candidates: list[PathLike | int] = [source]
    if os.fspath(source) in ("-", STDIN_NAME):
        candidates.append(0)
    if any(_is_same_regular_file(candidate, target) for candidate in candidates):
        raise InputError(f"{os.fspath(target)} is also the input; write to another file")


def require_distinct_outputs(first: PathLike, second: PathLike) -> None:
    """Raise `InputError` if two output paths name one regular file, which may not exist yet."""
    is_same_path = os.path.realpath(first) == os.path.realpath(second)
    if _is_same_regular_file(first, second) or (is_same_path and not os.path.exists(first)):
        raise InputError(f"{os.fspath(second)} is given for two outputs; use two different files")


def is_descriptor_path(path: PathLike) -> bool:
    """Return whether `path` names an open file descriptor, as /dev/stdout and /dev/fd/3 do."""
    return _match_descriptor_link(os.fspath(path)) is not None


@contextmanager
def open_atomic(path: PathLike) -> Iterator[TextIO]:
    """Open a temporary file that replaces `path` when the `with` block ends without an error.

    Devices, pipes and files that are already open as a descriptor, such as /dev/stdout or the
    target of a redirection, are written directly and are never truncated or replaced.
    """
    name = os.fspath(path)
    if name in ("-", ""):
        raise InputError(f"cannot write to {name!r}: give a file's name")
    target = Path(os.path.realpath(name))
    temporary_path = target.parent / f".k29-{os.urandom(6).hex()}.part"
    with ExitStack() as cleanup:
        try:
            direct_target = _find_direct_target(name)
            if direct_target is None:
                cleanup.callback(_remove_if_present, temporary_path)
            file = open(  # noqa: SIM115
                temporary_path if direct_target is None else direct_target,
                "a" if isinstance(direct_target, str) else "w",
                encoding="utf-8",
                newline="\n",
            )
        except OSError as error:
            raise InputError(f"cannot write {name}: {error.strerror}") from None
        with file:
            yield file
        if direct_target is None:
            if target.exists():
                shutil.copymode(target, temporary_path)
            temporary_path.replace(target)


def _is_same_regular_file(first: PathLike | int, second: PathLike) -> bool:
    try:
        status = os.stat(first)
        return stat.S_ISREG(status.st_mode) and os.path.samestat(status, os.stat(second))
    except OSError:
        return False


def _find_direct_target(path: str) -> int | str | None:
    """Return a new descriptor or a path to append to, or None if `path` is to be replaced."""
    if link := _match_descriptor_link(path):
        if link["pid"] not in (None, str(os.getpid())):
            return path
        return _duplicate_for_writing(int(link["number"]))
    for descriptor in 1, 2:
        if _is_same_regular_file(descriptor, path):
            return _duplicate_for_writing(descriptor)
    if os.path.isfile(path):
        # Renaming over a file ignores its permissions, so test them first.
        os.close(os.open(path, os.O_WRONLY))
        return None
    return path if os.path.exists(path) or path.endswith(os.sep) else None


def _match_descriptor_link(path: str) -> re.Match[str] | None:
    """Follow symbolic links from `path`, and match the first that names a file descriptor."""
    for _ in range(_MAX_SYMLINK_DEPTH):
        directory = os.path.realpath(os.path.dirname(path))
        path = os.path.join(directory, os.path.basename(path))
        if (link := _DESCRIPTOR_PATH.fullmatch(path)) or not os.path.islink(path):
            return link
        path = os.path.join(directory, os.readlink(path))
    return None


def _duplicate_for_writing(descriptor: int) -> int:
    os.write(descriptor, b"")  # Raises EBADF unless the descriptor is open for writing.
    return os.dup(descriptor)


def _remove_if_present(path: Path) -> None:
    if os.path.exists(path):
        path.unlink()

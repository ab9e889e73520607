"""The stand-alone Coq project that `--output-directory` receives."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from k29.certification.coq import DISABLED_WARNINGS
from k29.errors import InputError
from k29.files.writing import open_atomic

MANIFEST = "k29-certificate.sha256"
"""Lists the files that k29 wrote, in the format of `sha256sum`. Only those are ever replaced."""
_MANIFEST_LINE = re.compile(r"([0-9a-f]{64})  (\S+)")

_README = """\
# A Coq certificate for one game

Compile it with Coq 8.16, Coquelicot and Bignums; a kernel with features also needs Interval.

    coq_makefile -f _CoqProject -o CoqMakefile && make -f CoqMakefile

The build fails unless the theorems are true. Its last output lists the axioms that they use:
classical logic, the real numbers, and the kernel's machine integers.

| Read | For |
|---|---|
| `game/Certificate.v` | The theorems |
| `game/Trace.v` | The game's settings and moves |
| `library/checker/Meaning.v` | The definitions in the theorems' statements |
| `library/Statements.v` | The definitions from the talk that `Meaning.v` uses |

The other files hold proofs and the checker. Coq verifies them, so they need no review.
"""


def build_project(
    sources: Mapping[str, str], trace_script: str, certificate_script: str
) -> dict[str, str]:
    """Map the relative path of each file of the project to its text."""
    scripts = {f"library/{path}": text for path, text in sources.items()}
    scripts |= {"game/Trace.v": trace_script, "game/Certificate.v": certificate_script}
    options = ["-Q library K29", "-Q game K29Game", "-docroot K29"]
    options += [f"-arg -w -arg {DISABLED_WARNINGS}", ""]
    return {**scripts, "_CoqProject": "\n".join([*options, *scripts, ""]), "README.md": _README}


def require_replaceable(directory: Path, files: Mapping[str, str]) -> None:
    """Raise `InputError` if writing `files` would replace one that k29 did not write."""
    digests = _read_manifest(directory)
    for relative_path in files:
        path = directory / relative_path
        for parent in path.parents:
            if os.path.lexists(parent) and not parent.is_dir():
                raise InputError(f"cannot write {path}: {parent} is not a directory")
        if os.path.lexists(path) and not (
            _is_regular_file(path) and _compute_digest(path.read_bytes()) in digests[relative_path]
        ):
            raise _build_conflict_error(path)


def write_project(directory: Path, files: Mapping[str, str]) -> None:
    """Write `files` and the manifest. Other files in `directory` are left unchanged."""
    require_replaceable(directory, files)
    previous = _read_manifest(directory)
    current = {path: {_compute_digest(text.encode())} for path, text in files.items()}
    # While files are being replaced the manifest lists both versions, so that a run which is
    # interrupted can be repeated.
    _write_manifest(directory, previous | {path: previous[path] | current[path] for path in files})
    for relative_path, text in files.items():
        _write_file(directory / relative_path, text)
    _write_manifest(directory, previous | current)


def _read_manifest(directory: Path) -> defaultdict[str, set[str]]:
    digests: defaultdict[str, set[str]] = defaultdict(set)
    if not os.path.lexists(path := directory / MANIFEST):
        return digests
    if not _is_regular_file(path):
        raise _build_conflict_error(path)
    for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
        if (match := _MANIFEST_LINE.fullmatch(line)) is None:
            raise _build_conflict_error(path)
        digests[match[2]].add(match[1])
    return digests


def _write_manifest(directory: Path, digests: Mapping[str, set[str]]) -> None:
    lines = [f"{digest}  {path}\n" for path in digests for digest in sorted(digests[path])]
    _write_file(directory / MANIFEST, "".join(lines))


def _write_file(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomic(path) as file:
        file.write(text)


def _is_regular_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _build_conflict_error(path: Path) -> InputError:
    return InputError(
        f"{path} exists, and certify did not write its contents; "
        "move it, or choose another output directory"
    )

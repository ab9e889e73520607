"""Compile the Coq development and audit the assumptions of each statement's proof.

`coqc` exits 0 on `Admitted`, so compiling is not enough. For each `name_statement` in
Statements.v, Coq must accept `Theorem name` at that type, and `Print Assumptions` must show
nothing outside CLASSICAL_AXIOMS. The sources are also scanned for axioms, unfinished proofs
and disabled kernel checks, which finds those that no statement uses yet.
"""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from k29.certification.assumptions import CLASSICAL_AXIOMS, find_unexpected_assumptions

DIRECTORY = Path(__file__).resolve().parent / "coq"

TIMEOUT = 300.0
"""Timeout in seconds for one coqc process."""

_COQC = ("coqc", "-q", "-w", "-ambiguous-paths,+local-declaration", "-Q", ".", "K29")
_FORBIDDEN = re.compile(
    r"\b(?:Admitted|Admit|admit|give_up|Axioms?|Parameters?|Conjectures?|bypass_check|Load"
    r"|Unset\s+(?:Guard|Positivity|Universe)\s+Checking)\b"
)


@dataclass(frozen=True)
class StatementResult:
    """The verdict on one statement; `detail` names its theorem or describes the failure."""

    name: str
    statement: str
    ok: bool
    detail: str


class _AuditError(Exception):
    """The development, or one of its proofs, failed compilation or the audit."""


def is_coq_available() -> bool:
    """Return whether coqc is on PATH and can load Coquelicot."""
    with tempfile.TemporaryDirectory(prefix="k29-coq-") as temporary:
        build_directory = Path(temporary)
        (build_directory / "Probe.v").write_text("From Coquelicot Require Rcomplements.\n")
        try:
            _run_coqc(build_directory, "Probe.v", TIMEOUT)
        except _AuditError:
            return False
    return True


def read_statements(directory: Path = DIRECTORY) -> dict[str, str]:
    """Map each statement's name to the comment that precedes it, without running Coq."""
    source = (directory / "Statements.v").read_text(encoding="utf-8")
    comments = re.findall(
        r"\(\*\*((?:(?!\*\)).)*)\*\)\s*Definition\s+([\w']+)_statement\b", source, re.DOTALL
    )
    summaries = {name: " ".join(comment.split()) for comment, name in comments}
    # Match every occurrence, so that the formatting of a definition cannot hide a statement.
    names = re.findall(r"([\w']+)_statement\b", _strip_comments(source))
    return {name: summaries.get(name, f"{name}_statement") for name in names}


def check_development(
    directory: Path = DIRECTORY, timeout: float = TIMEOUT
) -> list[StatementResult]:
    """Return one result per statement, in the order of Statements.v; never an empty list.

    Everything is built in a temporary copy. A failure of the whole development, such as a
    file that does not compile or a missing coqc, fails every statement.
    """
    summaries = read_statements(directory) if (directory / "Statements.v").is_file() else {}
    if not summaries:
        return [StatementResult("Statements.v", "", False, f"no statements found in {directory}")]
    with tempfile.TemporaryDirectory(prefix="k29-coq-") as temporary:
        build_directory = Path(temporary)
        try:
            sources = _compile_project(directory, build_directory, timeout)
        except _AuditError as error:
            return [
                StatementResult(name, text, False, str(error)) for name, text in summaries.items()
            ]
        theorem_modules = {
            name: module for name in summaries if (module := _find_theorem_module(name, sources))
        }
        errors = _collect_audit_errors(build_directory, theorem_modules, timeout)
    forbidden_commands = "; ".join(find_forbidden_commands(sources))
    results = []
    for name, text in summaries.items():
        if name not in theorem_modules:
            results.append(StatementResult(name, text, False, f"no Theorem {name} in any file"))
            continue
        message = errors.get(name, forbidden_commands)
        location = f"Theorem {name} in {theorem_modules[name]}.v"
        results.append(StatementResult(name, text, not message, message or location))
    return results


def _run_coqc(build_directory: Path, file: str, timeout: float) -> None:
    try:
        run = subprocess.run(
            [*_COQC, file],
            cwd=build_directory,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise _AuditError(f"coqc timed out on {file} after {timeout:g} s") from None
    except OSError as error:
        raise _AuditError(f"not checked: cannot run coqc ({error.strerror})") from None
    if run.returncode != 0:
        raise _AuditError(f"coqc rejected {file}: {' '.join(run.stderr.split())}")


def _compile_project(directory: Path, build_directory: Path, timeout: float) -> dict[str, str]:
    """Compile the files in _CoqProject's order, and return each module's code without comments.

    The project's options are ignored, since an option can disable a kernel check.
    The subdirectory checker/ is not compiled; `coq_rows.audit_checker` audits it.
    """
    project = directory / "_CoqProject"
    if not project.is_file():
        raise _AuditError(f"no _CoqProject in {directory}")
    listed = re.findall(r"^\s*(\w+\.v)\s*$", project.read_text(encoding="utf-8"), re.MULTILINE)
    present = {path.name for path in directory.glob("*.v")}
    if differing := present.symmetric_difference(listed):
        raise _AuditError(f"_CoqProject and the directory differ on {', '.join(sorted(differing))}")
    sources = {}
    for file in listed:
        shutil.copyfile(directory / file, build_directory / file)
        _run_coqc(build_directory, file, timeout)
        sources[file.removesuffix(".v")] = _strip_comments(
            (build_directory / file).read_text(encoding="utf-8")
        )
    return sources


def _strip_comments(source: str) -> str:
    """Remove strings and nested comments from `source`, preserving line numbers."""
    tokens = []
    depth = 0
    for token in re.split(r'("[^"]*"|\(\*|\*\))', source):
        depth += token == "(*"
        is_stripped = depth > 0 or token.startswith('"')
        tokens.append(" " + "\n" * token.count("\n") if is_stripped else token)
        depth -= token == "*)" and depth > 0
    return "".join(tokens)


def find_forbidden_commands(sources: dict[str, str]) -> Iterator[str]:
    """Describe each axiom, unfinished proof or disabled check in `sources`, by module."""
    for module, source in sources.items():
        for match in _FORBIDDEN.finditer(code := _strip_comments(source)):
            line = code.count("\n", 0, match.start()) + 1
            yield f"{module}.v line {line} has `{' '.join(match.group().split())}`"


def _find_theorem_module(name: str, sources: dict[str, str]) -> str | None:
    """Return the module that contains `Theorem name`, or None."""
    theorem = re.compile(rf"\bTheorem\s+{re.escape(name)}(?![\w'])")
    return next((module for module, code in sources.items() if theorem.search(code)), None)


def _collect_audit_errors(
    build_directory: Path, theorem_modules: dict[str, str], timeout: float
) -> dict[str, str]:
    """Map each theorem that fails the audit to its error message.

    `Print Assumptions` traverses every dependency of a proof, so the theorems are audited
    together, and individually only after a failure.
    """
    try:
        _audit_theorems(build_directory, theorem_modules, timeout)
    except _AuditError as error:
        if len(theorem_modules) <= 1:
            return dict.fromkeys(theorem_modules, str(error))
        errors: dict[str, str] = {}
        for name, module in theorem_modules.items():
            errors |= _collect_audit_errors(build_directory, {name: module}, timeout)
        return errors or dict.fromkeys(theorem_modules, str(error))
    return {}


def _audit_theorems(build_directory: Path, theorem_modules: dict[str, str], timeout: float) -> None:
    """Type-check each theorem against its statement, and validate its assumptions."""
    # Nothing is imported, so the development's notations and names are out of scope.
    script = [
        f"Require K29.{module}."
        for module in dict.fromkeys(["Statements", *theorem_modules.values()])
    ]
    # Loaded last, the standard axioms keep their short names; a homonym prints a qualified name.
    script += [
        "Require Coq.Logic.FunctionalExtensionality Coq.Logic.Classical_Prop.",
        "Require Coq.Reals.ClassicalDedekindReals.",
        "Definition audited :=",
        *(
            f"  let _ : K29.Statements.{name}_statement := K29.{module}.{name} in"
            for name, module in theorem_modules.items()
        ),
        "  tt.",
        "Set Printing Width 100000.",
        'Redirect "assumptions" Print Assumptions audited.',
    ]
    (build_directory / "K29Audit.v").write_text("\n".join(script) + "\n", encoding="utf-8")
    _run_coqc(build_directory, "K29Audit.v", timeout)
    report = (build_directory / "assumptions.out").read_text(encoding="utf-8")
    if unexpected := find_unexpected_assumptions(report, CLASSICAL_AXIOMS):
        raise _AuditError(f"disallowed assumptions: {'; '.join(unexpected)}")

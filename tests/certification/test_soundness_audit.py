"""The rows of `python -m proofs` for the checker fail on planted faults."""

import shutil

import pytest

from k29.certification.library import read_sources
from proofs import coq_rows
from proofs.rows import Status


def audit_with_change(library, directory, old, new):
    """Recompile the two last modules, with `old` replaced by `new` in Checker.v."""
    shutil.copytree(library, directory, ignore=shutil.ignore_patterns("Checker.*", "Formulas.*"))
    sources = read_sources("Formulas")
    assert sources["checker/Checker.v"].count(old) == 1
    sources["checker/Checker.v"] = sources["checker/Checker.v"].replace(old, new)
    return coq_rows.audit_checker(sources, directory)


def test_audit_checker_unchanged_sources_pass(coq_library, tmp_path):
    shutil.copytree(coq_library, tmp_path / "build")
    assert coq_rows.audit_checker(read_sources("Formulas"), tmp_path / "build") == ""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("(insert m (z, a) r s)", "s", "coqc exited with 1 on checker/Checker.v"),
        ("now apply check_correct. Qed.", "Admitted.", "disallowed assumptions"),
    ],
    ids=["sum ignores points", "admitted"],
)
def test_audit_checker_planted_fault_fails(coq_library, tmp_path, old, new, expected):
    assert expected in audit_with_change(coq_library, tmp_path / "build", old, new)


@pytest.mark.parametrize(("required", "expected"), [("", Status.NOT_CHECKED), ("1", Status.FAILED)])
def test_check_rows_without_coq_proves_nothing(monkeypatch, tmp_path, required, expected):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("K29_REQUIRE_COQ", required)
    assert {result.status for result in coq_rows.check_checker_rows(coq_rows.CHECKER_ROWS)} == {
        expected
    }

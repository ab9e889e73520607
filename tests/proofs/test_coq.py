"""Coq's audit fails on planted faults. `python -m proofs` runs it on the real development."""

import os
import re
from pathlib import Path

import pytest

from k29.certification.assumptions import CLASSICAL_AXIOMS, find_unexpected_assumptions
from proofs import coq_check
from proofs.coq_check import StatementResult

PAGE = Path(__file__).resolve().parents[2] / "docs" / "proofs.md"

STATEMENTS = """
(** Two and two
    make four. *)
Definition four_statement : Prop := 2 + 2 = 4.
Definition truth_statement : Prop := True.
"""
PROOF = "Theorem four : four_statement. Proof. reflexivity. Qed."


def require_coq() -> None:
    if coq_check.is_coq_available():
        return
    reason = (
        "Coq or Coquelicot is missing, so the audit of proofs/coq was NOT checked, and "
        "`python -m proofs` cannot check the propositions, the Theorem or the strong law there; "
        "install Debian's coq and libcoq-coquelicot"
    )
    if os.environ.get("K29_REQUIRE_COQ") == "1":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="module")
def coq() -> None:
    require_coq()


@pytest.fixture
def no_coq(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("PATH", str(tmp_path))


def write_development(directory: Path, proof: str = PROOF, statements: str = STATEMENTS) -> Path:
    """Write a development with two statements; `truth` always has a sound proof."""
    (directory / "_CoqProject").write_text("-Q . K29\nStatements.v\nProofs.v\n")
    (directory / "Statements.v").write_text(statements)
    (directory / "Proofs.v").write_text(
        "From K29 Require Import Statements.\n"
        f"Theorem truth : truth_statement. Proof. exact I. Qed.\n{proof}\n"
    )
    return directory


def assert_all_fail(results: list[StatementResult], reason: str) -> None:
    assert results
    for result in results:
        assert not result.ok
        assert reason in result.detail


def test_docs_page_lists_exactly_the_statements_and_axioms() -> None:
    section = PAGE.read_text(encoding="utf-8").partition("## Coq statements")[2]
    listed = re.findall(r"^\| `([\w.]+)` \|", section, re.MULTILINE)
    assert sorted(listed) == sorted([*coq_check.read_statements(), *CLASSICAL_AXIOMS])


def test_read_statements_finds_summary_for_every_statement() -> None:
    for name, summary in coq_check.read_statements().items():
        assert summary != f"{name}_statement"


@pytest.mark.usefixtures("coq")
def test_check_development_sound_proofs_pass(tmp_path: Path) -> None:
    proof = """
        (* Keywords in (* nested *) comments are ignored: Admitted, Axiom, "*)". *)
        Require Import Classical_Prop.
        Theorem four : four_statement. Proof. apply NNPP. intros H. now apply H. Qed.
    """
    assert coq_check.check_development(write_development(tmp_path, proof)) == [
        StatementResult("four", "Two and two make four.", True, "Theorem four in Proofs.v"),
        StatementResult("truth", "truth_statement", True, "Theorem truth in Proofs.v"),
    ]
    assert {path.name for path in tmp_path.iterdir()} == {"_CoqProject", "Statements.v", "Proofs.v"}


FAULTY_PROOFS = {
    "admitted": ("Theorem four : four_statement. Admitted.", "disallowed assumptions: Proofs.four"),
    "admitted lemma": (
        "Lemma helper : 2 + 2 = 4. Admitted. Theorem four : four_statement. exact helper. Qed.",
        "disallowed assumptions: Proofs.helper",
    ),
    "new axiom": (
        "Axiom unproved : False. Theorem four : four_statement. destruct unproved. Qed.",
        "disallowed assumptions: Proofs.unproved",
    ),
    "homonym of an allowed axiom": (
        "Module Classical_Prop. Axiom classic : False. End Classical_Prop.\n"
        "Theorem four : four_statement. destruct Classical_Prop.classic. Qed.",
        "disallowed assumptions: Proofs.Classical_Prop.classic",
    ),
    "guard check disabled": (
        "Unset Guard Checking. Fixpoint loop (n : nat) : False := loop n. Set Guard Checking.\n"
        "Theorem four : four_statement. destruct (loop 0). Qed.",
        "assumed to be guarded",
    ),
    "positivity check disabled": (
        "#[bypass_check(positivity)] Inductive bad := Bad : (bad -> False) -> bad.\n"
        "Theorem four : four_statement. exact (let _ := Bad in eq_refl). Qed.",
        "assumed to be positive",
    ),
    "universe check disabled": (
        "Unset Universe Checking. Definition big : Set := Set. Set Universe Checking.\n"
        "Theorem four : four_statement. exact (let _ := big in eq_refl). Qed.",
        "unsafe",
    ),
    "no proof": ("(* Theorem four : four_statement. *)", "no Theorem four"),
    "abandoned proof": ("Theorem four : four_statement. Abort.", "was not found"),
    "extra hypothesis": (
        "Theorem four : False -> four_statement. intros []. Qed.",
        "expected to have type",
    ),
    "shadowed statement": (
        "Definition four_statement := True. Theorem four : four_statement. exact I. Qed.",
        "expected to have type",
    ),
}


@pytest.mark.usefixtures("coq")
@pytest.mark.parametrize(("proof", "reason"), FAULTY_PROOFS.values(), ids=FAULTY_PROOFS)
def test_check_development_faulty_proof_fails(tmp_path: Path, proof: str, reason: str) -> None:
    # With a single statement, a failed audit is not repeated per theorem.
    (write_development(tmp_path, proof) / "Statements.v").write_text(
        STATEMENTS.replace("truth_statement", "t")
    )
    proofs = tmp_path / "Proofs.v"
    proofs.write_text(proofs.read_text().replace("truth_statement", "t"))
    assert_all_fail(coq_check.check_development(tmp_path), reason)


@pytest.mark.usefixtures("coq")
def test_check_development_unlisted_axiom_fails_only_dependent_theorem(tmp_path: Path) -> None:
    proof = (
        "Require Import ProofIrrelevance.\n"
        "Theorem four : four_statement. exact (let _ := proof_irrelevance in eq_refl). Qed."
    )
    four, truth = coq_check.check_development(write_development(tmp_path, proof))
    assert_all_fail([four], "disallowed assumptions: ProofIrrelevance.proof_irrelevance")
    assert truth.ok


@pytest.mark.usefixtures("coq")
@pytest.mark.parametrize(
    ("unused", "reason"),
    [
        ("Lemma later : False. Admitted.", "Proofs.v line 4 has `Admitted`"),
        ("Axiom unproved : False.", "Proofs.v line 4 has `Axiom`"),
        ("Unset  Guard Checking.", "Proofs.v line 4 has `Unset Guard Checking`"),
        ("Hypothesis unproved : False.", "coqc rejected Proofs.v"),
    ],
)
def test_check_development_unused_fault_fails(tmp_path: Path, unused: str, reason: str) -> None:
    assert_all_fail(
        coq_check.check_development(write_development(tmp_path, f"{PROOF}\n{unused}")), reason
    )


@pytest.mark.usefixtures("coq")
def test_check_development_false_statement_fails(tmp_path: Path) -> None:
    write_development(tmp_path, statements=STATEMENTS.replace("= 4", "= 5"))
    assert_all_fail(coq_check.check_development(tmp_path), "coqc rejected Proofs.v")


@pytest.mark.usefixtures("coq")
def test_check_development_ignores_project_options(tmp_path: Path) -> None:
    write_development(tmp_path, f"Definition big : Set := Set. {PROOF}")
    (tmp_path / "_CoqProject").write_text("-Q . K29\n-arg -type-in-type\nStatements.v\nProofs.v\n")
    assert_all_fail(coq_check.check_development(tmp_path), "coqc rejected Proofs.v")


@pytest.mark.usefixtures("coq")
def test_check_development_timeout_fails(tmp_path: Path) -> None:
    assert_all_fail(
        coq_check.check_development(write_development(tmp_path), timeout=0.001), "timed out"
    )


def test_check_development_unlisted_file_fails(tmp_path: Path) -> None:
    (write_development(tmp_path) / "Unlisted.v").write_text("")
    assert_all_fail(coq_check.check_development(tmp_path), "differ on Unlisted.v")


@pytest.mark.usefixtures("coq")
def test_check_development_ignores_subdirectory(tmp_path: Path) -> None:
    subdirectory = write_development(tmp_path) / "checker"
    subdirectory.mkdir()
    (subdirectory / "Unlisted.v").write_text("")
    assert [result.ok for result in coq_check.check_development(tmp_path)] == [True, True]


def test_check_development_missing_project_file_fails(tmp_path: Path) -> None:
    (write_development(tmp_path) / "_CoqProject").unlink()
    assert_all_fail(coq_check.check_development(tmp_path), "no _CoqProject")


def test_check_development_no_statements_fails(tmp_path: Path) -> None:
    assert_all_fail(coq_check.check_development(tmp_path), "no statements")
    assert_all_fail(
        coq_check.check_development(write_development(tmp_path, statements="")), "no statements"
    )


@pytest.mark.parametrize(
    ("report", "unexpected"),
    [
        ("Closed under the global context\n", []),
        ("Axioms:\nClassical_Prop.classic\n  : forall P : Prop, P \\/ ~ P\n", []),
        ("Axioms:\nClassical_Prop.classic : True\nM.unproved : False\n", ["M.unproved"]),
        ("Theory:\nSet is impredicative\n", ["Theory:", "Set is impredicative"]),
        ("", ["an empty report"]),
    ],
)
def test_find_unexpected_assumptions_returns_disallowed_entries(
    report: str, unexpected: list[str]
) -> None:
    assert find_unexpected_assumptions(report, CLASSICAL_AXIOMS) == unexpected


@pytest.mark.usefixtures("no_coq")
def test_check_development_without_coq_fails_every_statement() -> None:
    assert not coq_check.is_coq_available()
    assert_all_fail(coq_check.check_development(), "not checked")


@pytest.mark.usefixtures("no_coq")
def test_require_coq_without_coq_skips_unless_required(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("K29_REQUIRE_COQ", raising=False)
    with pytest.raises(pytest.skip.Exception, match="NOT checked"):
        require_coq()
    monkeypatch.setenv("K29_REQUIRE_COQ", "1")
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as outcome:
        require_coq()
    assert outcome.type is pytest.fail.Exception

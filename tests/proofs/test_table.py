"""The table is complete, and the command reports the status of each row correctly."""

import ast
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
from click.testing import CliRunner

import k29
from k29.games import capital
from proofs import coq_check, coq_rows, pages, table, tested
from proofs.__main__ import main
from proofs.faults import Fault
from proofs.rows import Row, Status

PACKAGE = Path(k29.__file__).parent
CODE = {name for row in table.ROWS for name in row.code}


def find_claims_without_row(package):
    modules = {f"claims.{path.stem}" for path in (package / "claims").glob("[!_]*.py")}
    return modules - {".".join(name.split(".")[:2]) for name in CODE}


def find_contracts(package):
    def visit_node(node, name):
        for child in ast.iter_child_nodes(node):
            named = isinstance(child, ast.FunctionDef | ast.ClassDef)
            if named and re.search(r"^(pre|post|inv)\b.*:", ast.get_docstring(child) or "", re.M):
                yield f"{name}.{child.name}"
            yield from visit_node(child, f"{name}.{child.name}" if named else name)

    for path in package.rglob("*.py"):
        if re.search(r"^\s*(pre|post|inv)(\[.*\])?:", source := path.read_text("utf-8"), re.M):
            yield from visit_node(
                ast.parse(source), ".".join(path.relative_to(package).with_suffix("").parts)
            )


def test_table_covers_every_claims_module():
    assert find_claims_without_row(PACKAGE) == set(), "add a row to proofs/tested.py"


def test_table_covers_every_contract():
    checked = {row.code[0] for row in table.ROWS if row.tool == "CrossHair"}
    assert set(find_contracts(PACKAGE)) == checked, "add a row in proofs/contracts"


def test_coverage_helpers_detect_new_claim_and_contract(tmp_path):
    (tmp_path / "claims").mkdir()
    (tmp_path / "claims/new.py").write_text('class A:\n def f(x):\n  """F.\n\n  post: _\n  """')
    assert find_claims_without_row(tmp_path) == {"claims.new"}
    assert list(find_contracts(tmp_path)) == ["claims.new.A.f"]


def test_table_covers_every_coq_statement():
    assert coq_rows.MODELS.keys() == coq_check.read_statements().keys()


def test_table_includes_rows_of_every_module():
    for path in (tested.ROOT / "proofs").rglob("*.py"):
        if path.stem != "table" and re.search(r"^ROWS\b", path.read_text("utf-8"), re.M):
            module = ".".join(path.relative_to(tested.ROOT).with_suffix("").parts)
            assert all(row in table.ROWS for row in resolve_name(f"{module}:ROWS")), module


def test_rows_reference_existing_code_and_tests():
    for row in table.ROWS:
        assert row.code
        for name in row.code:
            resolve_name(f"k29.{name}")
    for source in (source for row in tested.ROWS for source in row.sources):
        file, _, test = source.partition("::")
        assert f"def {test or 'test_'}" + "(" * bool(test) in (tested.ROOT / file).read_text(
            "utf-8"
        )


def test_sympy_z3_and_crosshair_rows_have_planted_faults():
    assert all(row.faults for row in table.ROWS if row.tool not in ("Coq", "Coq-checker", "pytest"))


def test_derivation_pages_match_generated_text():
    assert pages.PAGE_PATH.read_text("utf-8") == pages.format_derivations(), f"run {pages.COMMAND}"


def test_main_write_docs_writes_pages(monkeypatch, tmp_path):
    monkeypatch.setattr(pages, "PAGE_PATH", tmp_path / "page.md")
    monkeypatch.setattr(pages, "format_derivations", lambda: "γ\n")
    assert CliRunner().invoke(main, ["--write-docs"]).exit_code == 0
    assert (tmp_path / "page.md").read_text("utf-8") == "γ\n"


def test_main_faulty_package_code_exits_with_1(monkeypatch):
    monkeypatch.setattr(table, "ROWS", [row for row in table.ROWS if "slack" in row.statement])
    passing_result = CliRunner().invoke(main, ["--tool", "z3"])
    assert passing_result.exit_code == 0
    assert re.search(
        r"Proposition 2 .* z3 +proved +games.capital.next_capital", passing_result.stdout
    )
    with Fault(capital.next_capital, "_ + 1").inject():
        failing_result = CliRunner().invoke(main, ["--tool", "z3"])
    assert failing_result.exit_code == 1
    assert "FAILED by z3" in failing_result.stdout
    assert "violated at" in failing_result.stdout


@pytest.mark.parametrize(("required", "code", "word"), [("", 0, "NOT CHECKED"), ("1", 1, "FAILED")])
def test_main_without_coq_reports_unchecked_rows(monkeypatch, tmp_path, required, code, word):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("K29_REQUIRE_COQ", required)
    result = CliRunner().invoke(main, ["--tool", "coq"])
    assert result.exit_code == code
    assert f"{word} by Coq: {len(coq_rows.ROWS)} statements on Proposition 2" in result.stdout
    assert "libcoq-coquelicot" in result.stdout
    assert "proved" not in result.stdout


def test_check_statement_rows_maps_statement_results_to_rows(monkeypatch):
    first, second, _ = rows = coq_rows.ROWS[:3]
    verdicts = [
        coq_check.StatementResult(first.sources[0], "", True, "Theorem"),
        coq_check.StatementResult(second.sources[0], "", False, "Admitted"),
    ]
    monkeypatch.setattr(coq_check, "is_coq_available", lambda: True)
    monkeypatch.setattr(coq_check, "check_development", lambda: verdicts)
    assert [result[1:] for result in coq_rows.check_statement_rows(rows)] == [
        (Status.PROVED, ""),
        (Status.FAILED, "Admitted"),
        (Status.FAILED, "Coq has no such statement"),
    ]


def test_run_tests_skipped_failed_or_missing_test_fails_row(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "import pytest\ndef test_good(): pass\ndef test_skipped(): pytest.skip()\n"
        "@pytest.mark.parametrize('x', [1, 0])\ndef test_good_in_part(x): assert x\n"
    )
    (tmp_path / "test_empty.py").write_text("")

    def get_statuses(*sources):
        rows = [Row("", "", "pytest", Status.TESTED, (), sources=(each,)) for each in sources]
        return [str(result.status) for result in tested.run_tests(rows, tmp_path)]

    named = (f"test_a.py::test_{name}" for name in ("good", "skipped", "good_in_part"))
    assert get_statuses(*named, "test_a.py", "test_empty.py") == ["tested", *["FAILED"] * 4]
    assert get_statuses("test_a.py::test_gone") == ["FAILED"]

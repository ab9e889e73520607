"""Test that the generated notebooks are valid, and reproduce the lessons' output."""

import ast
import doctest
import re

import nbformat
import pytest
from click.testing import CliRunner

from docs._site import notebooks

DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_generator(output_directory, *options):
    arguments = ["--output-directory", str(output_directory), *options]
    return CliRunner().invoke(notebooks.main, arguments)


@pytest.fixture(scope="module")
def notebook_directory(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("notebooks")
    assert run_generator(output_directory).exit_code == 0
    return output_directory


def execute_cell(source, namespace):
    """Execute `source` as Jupyter does: only a final expression has its value displayed."""
    *statements, last_statement = ast.parse(source).body
    exec(compile(ast.Module(statements, []), "cell", "exec"), namespace)
    if isinstance(last_statement, ast.Expr):
        exec(compile(ast.Interactive([last_statement]), "cell", "single"), namespace)
    else:
        exec(compile(ast.Module([last_statement], []), "cell", "exec"), namespace)


@pytest.mark.parametrize("lesson", notebooks.find_lessons(), ids=lambda lesson: lesson.stem)
def test_notebook_run_in_own_directory_prints_lesson_output(
    lesson, notebook_directory, monkeypatch, capsys
):
    monkeypatch.chdir(notebook_directory)
    notebook = nbformat.read(f"{lesson.stem}.ipynb", as_version=4)
    nbformat.validate(notebook)
    namespace = {"__name__": "__main__"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            execute_cell(cell.source, namespace)
    pycon = "\n".join(re.findall(r"```pycon\n(.*?)```", lesson.read_text("utf-8"), re.S))
    expected = "".join(example.want for example in doctest.DocTestParser().get_examples(pycon))
    actual = capsys.readouterr().out
    assert expected
    assert doctest.OutputChecker().check_output(expected, actual, DOCTEST_FLAGS), actual


@pytest.mark.parametrize("lesson", notebooks.find_lessons(), ids=lambda lesson: lesson.stem)
def test_notebook_markdown_has_no_site_syntax_or_broken_link(lesson, notebook_directory):
    notebook = nbformat.read(notebook_directory / f"{lesson.stem}.ipynb", as_version=4)
    for cell in notebook.cells:
        assert not re.search(r"```(math|pycon|\{)", cell.source)
        if cell.cell_type == "markdown":
            for target in re.findall(r"\]\((?!https?:)([^)]+)\)", cell.source):
                is_attached = target.removeprefix("attachment:") in cell.get("attachments", {})
                assert is_attached or (notebook_directory / target).exists(), target


def test_build_notebook_with_solution_collapses_only_solution_cells():
    example = "```pycon\n>>> 1 + 1\n2\n```\n"
    solution = f"<details>\n<summary>Solution 1</summary>\n\nAnswer.\n\n{example}\n</details>\n"
    _, code, answer, answer_code = notebooks.build_notebook(f"Text.\n{example}{solution}").cells
    assert not code.metadata
    assert answer.source == "<details>\n<summary>Solution 1</summary>\n\nAnswer.\n\n</details>"
    assert answer_code.metadata.jupyter == {"source_hidden": True, "outputs_hidden": True}


def test_main_with_existing_notebook_replaces_it_only_with_overwrite(tmp_path):
    existing_path = tmp_path / "4-k29.ipynb"
    existing_path.write_text("edited")
    result = run_generator(tmp_path)
    assert result.exit_code == 2
    assert "4-k29.ipynb exists" in result.output
    assert list(tmp_path.iterdir()) == [existing_path]
    assert existing_path.read_text() == "edited"
    assert run_generator(tmp_path, "--overwrite").exit_code == 0
    assert nbformat.read(existing_path, as_version=4).cells

"""Test the examples and links of the README and the docs, and the structure of the lessons."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
LESSONS = sorted((ROOT / "docs" / "course").glob("[0-9]*.md"))
BLOCK_PATTERN = re.compile(r"^```(pycon|console)\n(.*?)^```$", re.M | re.S)
PAGES_WITH_EXAMPLES = [page for page in PAGES if BLOCK_PATTERN.search(page.read_text("utf-8"))]
DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def get_relative_path(page):
    return str(page.relative_to(ROOT))


def list_anchors(page):
    """Return the anchors of the headings of `page`. A repeated heading gets a numeric suffix."""
    anchors, counts = [], Counter()
    for heading in re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        anchors.append(f"{anchor}-{counts[anchor]}" if counts[anchor] else anchor)
        counts[anchor] += 1
    return anchors


def run_console_block(block):
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, expected_output = re.fullmatch(r"((?:.*\\\n)*.*)\n((?s:.*))", step).groups()
        output = subprocess.run(
            ["bash", "-c", command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        ).stdout
        transcript = f"$ {command}\n{output}"
        checker = doctest.OutputChecker()
        assert checker.check_output(expected_output, output, DOCTEST_FLAGS), transcript
        assert "Traceback" not in output, transcript


def run_page(text):
    """Run the example blocks of `text` in one namespace, and return their count."""
    namespace, blocks = {"__name__": "__main__"}, list(BLOCK_PATTERN.finditer(text))
    for block in blocks:
        language, source = block.groups()
        if language == "console":
            run_console_block(source)
            continue
        line_number, failures = text.count("\n", 0, block.start(2)), []
        test = doctest.DocTestParser().get_doctest(source, namespace, "page", "page", line_number)
        runner = doctest.DocTestRunner(optionflags=DOCTEST_FLAGS)
        runner.run(test, out=failures.append, clear_globs=False)
        assert not failures, "".join(failures)
        namespace = test.globs
    return len(blocks)


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=get_relative_path)
def test_page_examples_print_documented_output(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    if re.search(r"^\$ g?cc ", text, re.M) and not shutil.which("cc"):
        pytest.skip(f"{get_relative_path(page)} was not checked: it needs a C compiler")
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    assert run_page(text)


@pytest.mark.parametrize("block", ["pycon\n>>> 1 + 1\n3", "console\n$ echo 2\n3"])
def test_run_page_with_incorrect_output_fails(block):
    with pytest.raises(AssertionError, match="2"):
        run_page(f"```{block}\n```\n")


@pytest.mark.parametrize("page", PAGES, ids=get_relative_path)
def test_page_has_no_broken_link_or_untested_python_block(page):
    text = page.read_text("utf-8")
    assert "```python" not in text
    prose = re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("lesson", LESSONS, ids=get_relative_path)
def test_lesson_has_sections_figure_solutions_and_specification_link(lesson):
    text = lesson.read_text("utf-8")
    headings = re.findall(r"^#+ (Run it|The trap|Exercises)$", text, re.M)
    topic_count = text.count("](../figures/")
    assert topic_count >= 1
    assert headings == ["Run it", "The trap"] * topic_count + ["Exercises"]
    assert "](../../reference/k29/specification/" in text
    exercises = text.partition("## Exercises")[2]
    expected_numbers = [str(index + 1) for index in range(2 * topic_count)]
    assert re.findall(r"^(\d)\. ", exercises, re.M) == expected_numbers
    assert re.findall(r"^<details>\n<summary>Solution (\d)<", exercises, re.M) == expected_numbers


@pytest.mark.parametrize("lesson", LESSONS, ids=get_relative_path)
def test_lesson_notation_has_no_variant_of_letter_k(lesson):
    assert not re.findall(r"[𝐊𝒦]|\\math(?:bf|cal)\{K\}", lesson.read_text("utf-8"))

"""Test that docs/figures/draw.py generates the figures, and that they match their captions."""

import re
from functools import cache
from math import log
from pathlib import Path

import pytest
from click.testing import CliRunner
from PIL import Image

from docs.figures import draw

DOCS_DIRECTORY = Path(__file__).parents[1] / "docs"
IMAGE_PATHS = sorted(draw.FIGURES_DIRECTORY.glob("*.png"))
MAX_IMAGE_BYTES = 60_000
build_figure = cache(draw.build_figure)


def get_curves(name, panel_index):
    """Return the y values of each line in one panel of the figure `name`, by label."""
    lines = build_figure(name).axes[panel_index].lines
    return {line.get_label(): list(line.get_ydata()) for line in lines}


def test_figure_names_match_committed_and_referenced_images():
    markdown = "".join(page.read_text("utf-8") for page in DOCS_DIRECTORY.rglob("*.md"))
    referenced_names = set(re.findall(r"figures/([\w-]+)\.png\)", markdown))
    assert {path.stem for path in IMAGE_PATHS} == set(draw.FIGURES) == referenced_names


@pytest.mark.parametrize("image_path", IMAGE_PATHS, ids=lambda path: path.stem)
def test_save_figure_as_png_matches_committed_dimensions_and_size_limit(image_path, tmp_path):
    figure, output_path = build_figure(image_path.stem), tmp_path / image_path.name
    draw.save_figure(figure, output_path)
    with Image.open(output_path) as actual, Image.open(image_path) as expected:
        assert actual.size == expected.size
    assert max(output_path.stat().st_size, image_path.stat().st_size) < MAX_IMAGE_BYTES
    assert all(ax.get_title(loc="left") and ax.lines for ax in figure.axes)


@pytest.mark.parametrize(("suffix", "signature"), [("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_main_with_vector_format_writes_that_format(suffix, signature, tmp_path):
    output_directory = tmp_path / "slides"
    arguments = ["protocols", "--format", suffix, "--output", str(output_directory)]
    assert CliRunner().invoke(draw.main, arguments).exit_code == 0
    (output_path,) = output_directory.iterdir()
    assert output_path.name == f"protocols.{suffix}"
    assert output_path.read_bytes().startswith(signature)


def test_seattle_figure_shows_q_below_bound_and_guaranteed_band():
    curves, (left, right) = get_curves("seattle", 0), build_figure("seattle").axes
    assert 0 < curves["Q"][-1] < curves["bound"][-1]
    assert left.get_legend_handles_labels()[1] == ["Q", "bound"]  # No round is marked as violated.
    assert right.get_legend_handles_labels()[1] == ["guaranteed band", "observed"]


def test_strong_law_figure_retains_capital_only_with_banking():
    unbanked, banked = (get_curves("strong-law", index)["capital"] for index in (0, 1))
    assert unbanked[-1] < 0 < banked[-1] < max(unbanked)  # The values are logarithms.


def test_takemura_figure_marks_each_safe_move():
    move_counts = [len(get_curves("takemura", index)["safe move"]) for index in range(3)]
    assert move_counts == [1, 1, 3]


def test_k29_figure_with_original_rule_first_exceeds_bound_in_round_2():
    curves = get_curves("k29", 1)
    exceeds_bound = [q > bound for q, bound in zip(curves["Q"], curves["bound"], strict=True)]
    assert exceeds_bound[:2] == [False, True]


def test_decisions_figure_keeps_only_predictor_below_bound():
    curves = get_curves("decisions", 1)
    bounds = curves["bound, 2√n"]
    assert all(regret < bound for regret, bound in zip(curves["Predictor"], bounds, strict=True))
    assert curves["γ = K29's p"][-1] > bounds[-1]


def test_direct_figure_shows_regret_approaching_bound():
    assert log(9) - 0.01 < max(get_curves("direct", 1)["mixture"]) <= log(9)


def test_quantiles_figure_keeps_error_of_coverage_within_bound():
    curves = get_curves("quantiles", 1)
    assert all(abs(e) < bound for e, bound in zip(curves["K29"], curves["bound"], strict=True))


def test_randomization_figure_shows_small_error_only_with_randomization():
    curves = get_curves("randomization", 1)
    assert min(curves["deterministic"]) >= 0.5
    assert curves["randomized"][-1] == pytest.approx(0.023, abs=5e-4)  # As in lesson 6.

"""Conversion of a figure to an inline <svg> element that follows the page's colour scheme."""

import io
import re
import warnings
from html import escape

from matplotlib import rc_context
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from k29.report.figures import canvas

_DARK_COLOURS = {
    canvas.INK: "#e4e9ef",
    canvas.GREY: "#a3afbc",
    canvas.GRID_GREY: "#2f3945",
    canvas.BACKGROUND: "#1a212a",
    canvas.BLUE: "#6cb0f5",
    canvas.MID_BLUE: "#3f6c9e",
    canvas.PALE_BLUE: "#2b4666",
    canvas.ORANGE: "#f5a04a",
    canvas.PALE_ORANGE: "#66451f",
    canvas.PURPLE: "#b794ee",
    canvas.TEAL: "#3fcfc6",
    canvas.PINK: "#f08cc4",
    canvas.GREEN: "#56d387",
    canvas.AMBER: "#f2c744",
    canvas.RED: "#ff7b8e",
}


def render_svg(figure: Figure, name: str, description: str) -> str:
    """Return deterministic markup, whose generated ids are salted with `name`."""
    with rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser renders the text.
        dpi = figure.dpi
        _freeze_layout(figure)
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(
            buffer := io.StringIO(), format="svg", dpi=dpi, metadata=metadata, transparent=True
        )
    body = buffer.getvalue().partition("<svg ")[2].partition(">")[2]
    body = re.sub(r"<[^>]*>", _rewrite_tag, body)
    width, height = figure.get_size_inches() * 72
    root = f'<svg viewBox="0 0 {width:g} {height:g}" role="img" aria-label="{escape(description)}">'
    return root + re.sub(r">\n\s*<", "><", body)


def _freeze_layout(figure: Figure) -> None:
    """Run the layout engine and remove it, so that `savefig` draws the figure once, not twice."""
    if (engine := figure.get_layout_engine()) is not None:
        FigureCanvasSVG(figure)
        figure.set_dpi(FigureCanvasSVG.fixed_dpi)
        engine.execute(figure)
        figure.set_layout_engine(None)


def _rewrite_tag(match: re.Match[str]) -> str:
    """Drop automatic ids and fonts, round coordinates, and add the dark colours.

    Users' text is escaped and lies between tags, so it is never rewritten.
    """
    tag = re.sub(r'^<g id="[\w.]+_\d+"', "<g", match[0].replace("\n", ""))
    tag = re.sub(r"font-family: [^;\"]*;? ?", "", tag)
    if tag.startswith(("<path", "<use")):
        tag = re.sub(r"(\.\d\d)\d+", r"\1", tag)
    return re.sub(r"(?<=: )#[0-9a-f]{6}", _add_dark_colour, tag)


def _add_dark_colour(match: re.Match[str]) -> str:
    return f"light-dark({match[0]},{_DARK_COLOURS.get(match[0], match[0])})"

"""Results as HTML for a notebook. Their `_repr_html_` methods import this module lazily."""

from collections.abc import Sequence
from html import escape

from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict
from k29.claims.findings import Finding
from k29.verification.outcome import Outcome
from k29.verification.summary import describe_accuracy, describe_input, format_totals

VERDICT_COLOURS = {HOLDS: "#15803d", UNDECIDED: "#b45309", VIOLATED: "#c81e3c"}
SCEPTIC_CHECKS_HEADING = "Checks on Sceptic's bets, not on the forecasts"
_NO_MATHJAX = 'class="tex2jax_ignore mathjax_ignore"'
"""Tells a notebook that a $ in this element does not open a formula."""


def render_finding(finding: Finding) -> str:
    row = _render_finding_row(finding.claim, finding, is_about_sceptic=False)
    return f"<table {_NO_MATHJAX}>{row}</table>"


def render_outcome(outcome: Outcome) -> str:
    """Render `outcome`. Under a conclusion, "holds" has no colour: it approves of no forecast."""
    is_about_sceptic = bool(outcome.conclusion)
    headings = filter(None, (outcome.conclusion, outcome.title))
    head = "".join(f"<p><b>{escape(heading)}</b></p>" for heading in headings)
    if is_about_sceptic:
        head += f"<p>{escape(SCEPTIC_CHECKS_HEADING)}:</p>"
    rows = "".join(
        _render_finding_row(name, finding, is_about_sceptic=is_about_sceptic)
        for name, finding in outcome.findings.items()
    )
    lines = format_totals(outcome), *describe_accuracy(outcome), *describe_input(outcome)
    facts = "".join(f"<p>{escape(line)}</p>" for line in lines)
    notes = f"<pre>{escape('\n'.join(outcome.notes))}</pre>" if outcome.notes else ""
    return f"<div {_NO_MATHJAX}>{head}<table>{rows}</table>{facts}{notes}</div>"


def render_calibration_table(
    finding: Finding, cells: Sequence[Sequence[str]], verdicts: Sequence[Verdict]
) -> str:
    """Render `cells`: a header, then a row for each of `verdicts`, which colours its last cell."""
    header, *rows = ([escape(cell) for cell in row] for row in cells)
    head = "".join(f'<th scope="col">{cell}</th>' for cell in header)
    body = "".join(
        f'<tr><th scope="row" style="text-align:left">{label}</th>'
        + "".join(f"<td>{value}</td>" for value in values)
        + f"{_render_verdict_cell(verdict, verdict_text)}</tr>"
        for verdict, (label, *values, verdict_text) in zip(verdicts, rows, strict=True)
    )
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f"<div {_NO_MATHJAX}>{render_finding(finding)}{table}</div>"


def _render_finding_row(name: str, finding: Finding, *, is_about_sceptic: bool) -> str:
    verdict = finding.verdict
    if is_about_sceptic and verdict is HOLDS:
        verdict_cell = f"<td>{verdict}</td>"
    else:
        verdict_cell = _render_verdict_cell(verdict, str(verdict))
    evidence = "<br>".join(map(escape, finding.get_evidence()))
    return (
        f'<tr class="{verdict}"><th scope="row" style="white-space:nowrap">{escape(name)}</th>'
        f'{verdict_cell}<td style="text-align:left">{evidence}</td></tr>'
    )


def _render_verdict_cell(verdict: Verdict, text: str) -> str:
    return f'<td style="color:{VERDICT_COLOURS[verdict]}"><b>{text}</b></td>'

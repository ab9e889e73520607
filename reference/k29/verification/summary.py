"""An outcome as text for a terminal."""

import re
from textwrap import wrap
from typing import TYPE_CHECKING

from k29.arithmetic.decimals import brief
from k29.arithmetic.exact import exact, is_in_unit_interval, quote_value
from k29.formatting import format_count

if TYPE_CHECKING:
    from k29.verification.outcome import Outcome

LINE_WIDTH = 100
_VERDICT_WIDTH = 11
_TOTAL_NAMES = {"norm_squared": "Q", "total_loss": "total loss"}
_KEYS_NOT_IN_TITLE = frozenset(
    {"game", "label", "objects", "ranges", "categories", "skipped_rows", "sort", "reverse"}
    | {"experts", "weights", "label_range", "classes", "forecast_column"}
)


def format_title(outcome: Outcome) -> str:
    parts = [format_count(outcome.rounds, "round")]
    for key, value in outcome.settings.items():
        if key not in _KEYS_NOT_IN_TITLE and value is not None:
            is_number = key in ("tolerance", "level")
            text = brief(exact(value)) if is_number else " ".join(str(value).split())
            text = text if len(text) <= 60 else text[:57] + "..."
            special = {"dimension": f"K = {text}", "bits": f"{text} bits"}
            special["randomized"] = "randomized"
            parts.append(special.get(key, f"{key} {text}"))
    return f"{outcome.settings['game']}: {', '.join(parts)}"


def format_summary(outcome: Outcome) -> str:
    name_width = max(map(len, outcome.findings), default=0) + 2
    indent = name_width + _VERDICT_WIDTH
    lines = [outcome.conclusion, ""] if outcome.conclusion else []
    lines += [outcome.title, *describe_input(outcome), ""]
    for name, finding in outcome.findings.items():
        evidence = []
        for line in finding.get_evidence():
            if finding.statement and finding.statement in line:
                for sentence in re.split(r"(?<=\.) (?=[A-Z])", line):
                    evidence += wrap(sentence, max(LINE_WIDTH - indent, 50))
            else:
                evidence.append(line)
        first, *rest = evidence or [""]
        lines.append(f"{name:{name_width}}{finding.verdict!s:{_VERDICT_WIDTH}}{first}".rstrip())
        lines += [" " * indent + line for line in rest]
    lines += ["", format_totals(outcome), *describe_accuracy(outcome), *outcome.notes]
    return "\n".join(lines).rstrip()


def format_totals(outcome: Outcome) -> str:
    names = _TOTAL_NAMES | {"bias": f"Σ({outcome.target.space.residual_formula})"}
    return ", ".join(f"{names.get(k, k)} {brief(value)}" for k, value in outcome.totals.items())


def describe_input(outcome: Outcome) -> list[str]:
    """One line for each change that was made to the input's rows or columns."""
    settings = outcome.settings
    lines = [
        f"{quote_value(name)} is mapped from [{brief(exact(lo))}, {brief(exact(hi))}] onto [0, 1]"
        for name, (lo, hi) in settings.get("ranges", {}).items()
    ]
    lines += outcome.target.space.describe_labels()
    if count := settings.get("skipped_rows"):
        lines.append(f"{format_count(count, 'invalid row')} skipped")
    steps = ["reversed"] if settings.get("reverse") else []
    if "sort" in settings:
        steps.append(f"sorted by {quote_value(settings['sort'])}")
    return [*lines, f"The rows are {', then '.join(steps)}"] if steps else lines


def describe_accuracy(outcome: Outcome) -> list[str]:
    """The scores, and the input column that would have been a more accurate forecast, if any.

    In a game of decisions the total loss is the measure of accuracy.
    """
    if (
        outcome.accuracy is None
        or "given" in outcome.settings
        or outcome.settings["game"] == "decide"
    ):
        return []
    lines = [outcome.accuracy.sentence]
    if outcome.settings["game"] == "forecast" and outcome.target.is_binary:
        column_scores = _score_probability_columns(outcome)
        name = min(column_scores, key=column_scores.__getitem__, default=None)
        if name is not None and column_scores[name] < outcome.scores["brier"]:
            lines += [
                f"The column {quote_value(name)}, read as a forecast, is more accurate: "
                f"Brier score {column_scores[name]:.4f}.",
                "K29 guarantees calibration, not accuracy. To match a forecast, see `aggregate`.",
            ]
    return lines


def _score_probability_columns(outcome: Outcome) -> dict[str, float]:
    """The Brier score of each object column whose own values are in [0, 1]."""
    assert outcome.replay is not None
    settings, rounds = outcome.settings, outcome.replay[1]
    excluded = {*settings.get("ranges", ()), *settings.get("categories", ())}
    names = settings.get("objects", ())
    errors = {index: 0.0 for index, name in enumerate(names) if name not in excluded}
    for x, _, y in rounds:
        errors = {
            index: total + (y - float(x[index])) ** 2
            for index, total in errors.items()
            if is_in_unit_interval(x[index])
        }
    return {names[index]: total / len(rounds) for index, total in errors.items()}

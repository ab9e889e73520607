"""The text of the page: its headline, the rules of the game, the claims and the totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from k29.api.evidence import SIGNIFICANCE_LEVEL
from k29.arithmetic.exact import exact
from k29.arithmetic.verdicts import HOLDS, VIOLATED, Verdict
from k29.claims import proposition1, proposition2, theorem
from k29.claims.findings import Finding
from k29.formatting import escape_unprintable
from k29.report.game import RecordedGame
from k29.report.page.glossary import Definition, Glossary
from k29.report.page.rounds import CAPITAL_AFTER, CAPITAL_BEFORE, SAFE_MOVES, RoundTable
from k29.report.typesetting import typeset_number
from k29.verification.outcome import Outcome
from k29.verification.summary import describe_accuracy, describe_input, format_totals

_MAX_COUNTEREXAMPLE_ROW_COUNT = 64
_GAME_TITLES = {
    "forecast": "Defensive forecasts",
    "decide": "Defensive decisions",
    "aggregate": "Forecasts from expert advice",
    "direct": "A mixture of strategies",
    "levin": "Predictions from all programs",
    "audit": "An audit of recorded moves",
    "duel": "A test of an implementation",
}
_CLAIM_TITLES = {
    theorem.NAME: "The Theorem",
    proposition1.NAME: "Proposition 1",
    proposition2.NAME: "Proposition 2",
    "never-negative": "Sceptic never risks debt",
    "strong-law": "The strong law",
    "strategy": "Sceptic's strategy",
    "record": "The recorded values",
    "regret": "The regret bound",
    "bayes": "The Bayes mixture's bound",
    "aggregating": "The Aggregating Algorithm's bound",
    "weak-aggregating": "The Weak Aggregating Algorithm's bound",
    "levin": "Levin's bound",
    "semimeasure": "M is a semimeasure",
}
_ANNOUNCEMENTS = {
    "probability": "the probability p that the label is 1",
    "mean": "a forecast p of the label's mean",
    "quantile": "a forecast p of the label's quantile of level τ",
    "classes": "a probability for each class, as a vector p",
}


class Headline(NamedTuple):
    title: str
    badge: str
    style: str
    """The badge's CSS class: a verdict's name, or "neutral"."""


class TextBlock(NamedTuple):
    lines: Sequence[str]
    definitions: Sequence[Definition]


class ClaimSection(NamedTuple):
    name: str
    title: str
    verdict: Verdict
    statement: str
    evidence: TextBlock


class Counterexample(NamedTuple):
    claim: Sequence[str]
    failure: str
    round: int
    table: RoundTable
    definitions: Sequence[Definition]


@dataclass(frozen=True)
class Sections:
    headline: Headline
    subject: str
    conclusion: TextBlock | None
    """In a gamble, what the capital means."""
    counterexample: Counterexample | None
    protocol: TextBlock
    settings: TextBlock
    claims: Sequence[ClaimSection]
    totals: TextBlock
    notes: str


def create_sections(game: RecordedGame, table: RoundTable) -> Sections:
    """The blocks are created in the page's order, so that each term is defined at its first use."""
    outcome, glossary = game.outcome, Glossary(game)

    def create_block(lines: Sequence[str], *context: str) -> TextBlock:
        return TextBlock(lines, glossary.pop_definitions(*context, *lines))

    def create_claim(name: str, finding: Finding) -> ClaimSection:
        statement = finding.statement
        lines = [line for line in finding.get_evidence() if not statement or statement not in line]
        title = _get_claim_title(outcome, name)
        return ClaimSection(name, title, finding.verdict, statement, create_block(lines, statement))

    headline, is_gamble = _create_headline(outcome), outcome.settings["game"] == "gamble"
    notes = "" if is_gamble else "\n".join(outcome.notes).strip("\n")
    return Sections(
        headline,
        _describe_columns(outcome),
        create_block([" ".join(outcome.notes)], headline.title) if is_gamble else None,
        _create_counterexample(outcome, table, glossary),
        create_block(_describe_protocol(game)),
        create_block([outcome.title, *describe_input(outcome)]),
        [create_claim(name, finding) for name, finding in outcome.findings.items()],
        create_block([format_totals(outcome), *describe_accuracy(outcome)], notes),
        notes,
    )


def _create_headline(outcome: Outcome) -> Headline:
    game_name, verdict = outcome.settings["game"], str(outcome.verdict)
    if game_name == "gamble":  # Its verdict is about Sceptic, and not about the forecasts.
        title = outcome.conclusion.removesuffix(".")
        if outcome.p_value is None:
            return Headline(title, "no conclusion", "undecided")
        if outcome.verdict is not HOLDS:
            return Headline(title, f"a check is {verdict}", verdict)
        if outcome.p_value <= SIGNIFICANCE_LEVEL:
            return Headline(title, "forecasts rejected", "violated")
        return Headline(title, "forecasts not rejected", "neutral")
    if game_name == "refute":
        prefix = (
            "Not a counterexample" if _find_refuted_claim(outcome) is None else "A counterexample"
        )
        title = _get_claim_title(outcome, _get_tested_claim(outcome))
        return Headline(f"{prefix} to {title.replace('The ', 'the ', 1)}", verdict, verdict)
    return Headline(_GAME_TITLES.get(game_name, "A game"), verdict, verdict)


def _get_claim_title(outcome: Outcome, name: str) -> str:
    """A bound with a user's constant is not the proved one, and its title says so."""
    if outcome.settings["game"] == "refute" and name == outcome.details.get("name"):
        return f"The claim {outcome.settings['claim']}"
    title = _CLAIM_TITLES.get(name, name)
    if "constant" in outcome.settings and name in (theorem.NAME, proposition1.NAME):
        constant = typeset_number(exact(outcome.settings["constant"]))
        return f"{title} with its constant changed to {constant}"
    return title


def _get_tested_claim(outcome: Outcome) -> str:
    return str(outcome.details.get("name", outcome.settings["claim"]))


def _find_refuted_claim(outcome: Outcome) -> Finding | None:
    """A violation refutes a claim about a strategy only if all the moves were legal."""
    if outcome.settings["game"] != "refute" or outcome.checks[proposition2.NAME] is not HOLDS:
        return None
    finding = outcome.findings.get(_get_tested_claim(outcome))
    return finding if finding is not None and finding.verdict is VIOLATED else None


def _create_counterexample(
    outcome: Outcome, table: RoundTable, glossary: Glossary
) -> Counterexample | None:
    if (finding := _find_refuted_claim(outcome)) is None or finding.round is None:
        return None
    is_chain = "definitions" in outcome.details
    claim = [f"In every round, {outcome.settings['claim']}" if is_chain else finding.statement]
    claim += [f"{k} = {text}" for k, text in outcome.details.get("definitions", {}).items()]
    failure = "; ".join(filter(None, (finding.comparison, finding.note)))
    omitted_names = {SAFE_MOVES.name, CAPITAL_BEFORE.name, CAPITAL_AFTER.name, proposition2.NAME}
    indices = [k for k, field in enumerate(table.fields) if field.name not in omitted_names]
    rounds = [n for n in table.rows if n <= finding.round][-_MAX_COUNTEREXAMPLE_ROW_COUNT:]
    rows = {n: [table.rows[n][k] for k in indices] for n in rounds}
    fields = [table.fields[k] for k in indices]
    definitions = glossary.pop_definitions(*claim, failure)
    return Counterexample(claim, failure, finding.round, RoundTable(fields, rows), definitions)


def _describe_columns(outcome: Outcome) -> str:
    label, objects = outcome.settings.get("label"), outcome.settings.get("objects")
    parts = label and f"Label: {label}", objects and f"Objects: {', '.join(objects)}"
    return escape_unprintable(" · ".join(filter(None, parts)))


def _describe_protocol(game: RecordedGame) -> list[str]:
    """The moves of one round, in order."""
    target, recorder = game.outcome.target, game.recorder
    lines = ["Reality announces an object x: what is known in advance."] * bool(game.object_columns)
    if recorder.regrets:
        lines.append("Each expert announces its advice.")
    elif recorder.kernel_state is not None:
        lines.append(
            "Sceptic announces a function S, which gives his stake for each possible move."
        )
    if game.has_decisions:
        lines.append("Predictor announces a decision γ, and will be charged a loss for it.")
    elif target.randomized:
        lines.append(
            f"Forecaster announces a distribution, and draws {_ANNOUNCEMENTS[target.name]}."
        )
    else:
        lines.append(f"Forecaster announces {_ANNOUNCEMENTS[target.name]}.")
    if recorder.log_capitals:
        lines.append("Sceptic announces a stake: positive to bet on 1, negative to bet on 0.")
    label = ", which e_y marks with a 1 among 0s" if game.class_names else ""
    lines.append(f"Reality announces the label y: the outcome{label}.")
    if game.has_decisions and recorder.kernel_state is not None:
        lines.append("Sceptic's bet is settled at the forecast p for which γ is the best decision.")
    elif recorder.kernel_state is not None or game.outcome.settings["game"] == "aggregate":
        lines.append(
            "Sceptic's bet is settled. His capital can grow only if the forecasts err in a pattern."
        )
    return lines

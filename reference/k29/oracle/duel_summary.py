"""The outcome of a duel: its summary, the saved game, and the command that replays it."""

import csv
import io
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from k29.api.running import run_game
from k29.arithmetic.decimals import format_short
from k29.arithmetic.verdicts import VIOLATED
from k29.claims.findings import Finding
from k29.errors import InputError
from k29.files.streams import PathLike
from k29.formatting import format_count, format_table
from k29.games.rounds import MoveView
from k29.oracle.audit_config import AuditConfig, create_audit_config
from k29.oracle.audit_summary import PUBLISHED_FORECAST_NOTES
from k29.oracle.candidates import CandidateError
from k29.oracle.game import Game, build_table, save_table
from k29.oracle.programs import DEFAULT_TIMEOUT, ProgramCandidate
from k29.oracle.runs import TestRun
from k29.verification.outcome import Outcome
from k29.verification.tolerances import create_tolerance_policy

PROTOCOL = "protocol"
_MAX_TABLE_ROUNDS, _MAX_LITERAL_ROUNDS, _MAX_STDERR_LINES = 12, 48, 12


@dataclass
class DuelSummary:
    """Collects the runs of a duel, and builds its outcome."""

    config: AuditConfig
    seed: int | None
    """None if given games are replayed."""
    program: ProgramCandidate | None
    trace: PathLike | None
    save: PathLike | None
    games: list[dict[str, Any]] = field(default_factory=list)

    def add_run(self, run: TestRun) -> None:
        self.config.cross_check(run.verifier.state)
        name, verdict = run.game.name, str(run.verdict)
        self.games.append({"name": name, "rounds": len(run.rounds), "verdict": verdict})

    def report_invalid_kernel(self, positivity: Finding) -> Outcome:
        note = "No game was played: K29 guarantees nothing with this kernel."
        return self._build_unjudged_outcome(positivity, [note], {})

    def report_success(self, run: TestRun) -> Outcome:
        """`run` is the first undecided one, or else the last."""
        rounds = format_count(sum(game["rounds"] for game in self.games), "round")
        note = f"No failure in {format_count(len(self.games), 'game')}, of {rounds} in all."
        if len(self.games) > 1:
            note += f" The values are those of {_describe_game(run.game)}."
        outcome = self._judge_run(run)
        return replace(outcome, notes=[*outcome.notes, note])

    def report_failure(
        self, original: TestRun, shrunk: TestRun, lane: int | None, remark: str
    ) -> Outcome:
        table = build_table(shrunk.game, shrunk.rounds, self.config.game)
        notes = ["", self._describe_failure(original, shrunk, lane), *filter(None, [remark])]
        if len(shrunk.game) <= _MAX_TABLE_ROUNDS:
            notes += format_table([list(map(_shorten_cell, row)) for row in table], indent=2)
        replay_notes, replay_details = self._save_game(shrunk.game, table)
        details = {"failed_game": original.game.name, "failed_round": original.failed_round}
        details |= ({} if lane is None else {"lane": lane}) | replay_details
        if shrunk.error is not None:
            return self._report_error(shrunk, shrunk.error, notes + replay_notes, details)
        outcome = self._judge_run(shrunk, None if shrunk is original else original)
        notes = [*outcome.notes, *notes, *replay_notes]
        return replace(outcome, notes=notes, details={**outcome.details, **details})

    def _describe_failure(self, original: TestRun, shrunk: TestRun, lane: int | None) -> str:
        parts = [] if lane is None else [f"lane {lane}"]
        if original.error is None or original.error.has_round:
            parts.append(f"round {original.failed_round:,}")
        location = " of ".join(filter(None, (", ".join(parts), _describe_game(original.game))))
        text, size = f"The candidate failed in {location}.", format_count(len(shrunk.game), "round")
        return text if self.seed is None else f"{text} The smallest failing game found has {size}."

    def _save_game(self, game: Game, table: list[list[str]]) -> tuple[list[str], dict[str, Any]]:
        """Notes and details on how to replay the game."""
        if self.save is None:
            is_shown = self.seed is not None and len(game) <= _MAX_LITERAL_ROUNDS
            return [f"Play it again with replay=k29.{game!r}"] if is_shown else [], {}
        try:
            path = str(save_table(self.save, table))
        except OSError as error:
            return [f"It could not be saved as {error.filename}: {error.strerror}."], {}
        if (command := self._build_replay_command(path)) is None:
            notes = [f"It is saved. Play it again with replay={path!r}"]
        else:
            notes = [f"It is saved as {path}. To play it again:", f"  {command}"]
        return notes, {"saved": path, "replay": command}

    def _build_replay_command(self, path: str) -> str | None:
        """None if the candidate or a setting has no command-line form."""
        try:
            settings = self.config.get_settings(for_trace=True)
        except InputError:
            return None
        if self.program is None or self.config.claims or not self.config.game.is_standard:
            return None
        game = self.config.game
        default = create_audit_config(1, has_decisions=game.loss is not None, target=game.target)
        defaults = (
            default.get_settings(for_trace=True) | create_tolerance_policy(game).get_settings()
        )
        if (within := self.config.policy.within) is not None:
            settings["within"] = format_short(within * game.target.forecast_unit)
        words = ["k29", "duel", "--replay", path, *["--game", "decide"] * (game.loss is not None)]
        for name, value in settings.items():
            if name != "seed" and (
                value != defaults.get(name) or name in game.target.get_settings()
            ):
                words += _format_option(name, value)
        if self.program.timeout != DEFAULT_TIMEOUT:
            words += ["--timeout", f"{self.program.timeout:g}"]
        return shlex.join([*words, "--", *self.program.arguments])

    def _get_settings(self) -> dict[str, Any]:
        """A randomized target has a seed of its own, which is 0, when there is no suite."""
        settings = {"game": "duel", **self.config.get_settings(for_trace=False)}
        return settings | {"seed": settings.get("seed") if self.seed is None else self.seed}

    def _judge_run(self, run: TestRun, longer_run: TestRun | None = None) -> Outcome:
        if longer_run is None and self.trace is None:
            outcome = run.verifier.finish()
        else:
            config = replace(self.config, longer_run=longer_run.verifier if longer_run else None)
            outcome = run_game(config, run.rounds, trace=self.trace)
        notes = [note for note in outcome.notes if note not in PUBLISHED_FORECAST_NOTES]
        details = {**outcome.details, "games": self.games}
        outcome = replace(outcome, settings=self._get_settings(), notes=notes, details=details)
        return run.parser.report_adjustments(outcome)

    def _report_error(
        self, run: TestRun, error: CandidateError, notes: list[str], details: dict[str, Any]
    ) -> Outcome:
        n, lines = run.failed_round if error.has_round else None, _sanitize_lines(error.stderr_tail)
        if self.program is not None:
            heading = "The end of its standard error:" if lines else "Its standard error is empty."
        else:
            heading = "The end of its traceback:" if lines else ""
        failure = {"kind": str(error.kind), "round": n, "cause": error.cause}
        details = {**details, "failure": failure | {"stderr": "\n".join(lines)}}
        notes = [heading, *(f"  {line}" for line in lines), *notes] if heading else notes[1:]
        finding = Finding(PROTOCOL, VIOLATED, n, note=error.cause)
        outcome = self._build_unjudged_outcome(finding, notes, details)
        return replace(outcome, moves=MoveView(run.rounds), replay=(self.config, run.rounds))

    def _build_unjudged_outcome(
        self, finding: Finding, notes: Sequence[str], details: dict[str, Any]
    ) -> Outcome:
        details = {"first_illegal_round": None, "illegal_rounds": 0, **details, "games": self.games}
        return Outcome(self._get_settings(), [], {finding.claim: finding}, {}, notes, details)


def _format_option(name: str, value: Any) -> list[str]:
    option = f"--{name.replace('_', '-')}"
    if name == "classes":
        csv.writer(row := io.StringIO(), lineterminator="").writerow(value)
        return [option, row.getvalue()]
    if name == "label_range":
        return [option, ":".join(value)]
    return [option] if value is True else [option, str(value)]


def _describe_game(game: Game) -> str:
    return f"the game {game.name!r}" if game.name else "the given game"


def _shorten_cell(cell: str) -> str:
    with suppress(ValueError):
        return f"{float(Fraction(cell)):.17g}" if len(cell) > 20 else cell
    return cell


def _sanitize_lines(text: str) -> list[str]:
    """The last lines of `text`, with terminal control characters replaced."""
    lines = text.expandtabs().rstrip().splitlines()[-_MAX_STDERR_LINES:]
    return ["".join(c if c.isprintable() else "?" for c in line[-300:]) for line in lines]

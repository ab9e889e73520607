"""Definitions of the terms on the page. Each is shown in the first section that uses it."""

import re
import tomllib
from importlib.resources import files
from typing import NamedTuple

from k29.report.game import RecordedGame


class Definition(NamedTuple):
    term: str
    meaning: str


class Glossary:
    """The entries of glossary.toml that apply to one game and are not yet on its page."""

    def __init__(self, game: RecordedGame) -> None:
        text = files(__package__).joinpath("glossary.toml").read_text(encoding="utf-8")
        kinds = {game.outcome.settings["game"], game.outcome.target.name}
        kinds.add("decisions" if game.has_decisions else "forecasts")
        if game.recorder.kernel_state is not None:
            kinds.add("kernel")
        if game.recorder.regrets:
            kinds.add("experts")
        self._residual = game.outcome.target.space.residual_formula
        entry_by_term: dict[str, dict[str, str]] = {}
        for entry in tomllib.loads(text)["entry"]:
            if kinds >= set(entry.get("only", ())):
                entry_by_term.setdefault(entry["term"], entry)
        self._entries = list(entry_by_term.values())

    def pop_definitions(self, *texts: str) -> list[Definition]:
        """Remove and return the definitions of the terms in `texts`, and of those they use."""
        definitions, text = [], "\n".join(texts)
        while entry := next((e for e in self._entries if re.search(e["pattern"], text)), None):
            self._entries.remove(entry)
            meaning = entry["meaning"].replace("{residual}", self._residual)
            definitions.append(Definition(entry["term"], meaning))
            text += f"\n{meaning}"
        return definitions

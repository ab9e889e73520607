"""The Coq files that are generated for one game."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from k29.arithmetic.exact import ZERO, exact
from k29.certification.game import Settings
from k29.certification.terms import format_kernel, format_list, format_rational
from k29.certification.tuning import Options
from k29.games.rounds import Move
from k29.kernels.sobolev import Sobolev

_ROUNDS_PER_DEFINITION = 100
"""Coq's parser recurses on a list, so a long one would overflow its stack."""
_RULES = {"k29": "K29Rule", "original": "OriginalRule", "any": "AnyRule"}
_LOSSES = {"absolute": "AbsoluteLoss", "square": "SquareLoss"}
_TARGETS = {"probability": "Probability", "mean": "Mean"}
_MAX_PRINTED_TOLERANCE_INVERSE = 64
"""`accepted_printed_theorem` in Meaning.v needs a tolerance of at most 1/64."""


class CheckerVerdict(NamedTuple):
    """A `verdict` of Meaning.v. `round_index` counts rounds from 0, and `Accepted` has none."""

    constructor: str
    round_index: int | None = None

    @property
    def round_number(self) -> int | None:
        """The rejected round as a trace numbers it, from 1."""
        return None if self.round_index is None else self.round_index + 1

    def __str__(self) -> str:
        if self.round_index is None:
            return self.constructor
        return f"({self.constructor} {self.round_index})"


ACCEPTED = CheckerVerdict("Accepted")


class GameScripts:
    """Renders the files for a game with these settings.

    Raises `InputError` if the checker does not support the kernel.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        indices = range(1 if settings.loss else 0, settings.dimension + 1)
        self._kernel = format_kernel(settings.kernel, indices)
        self.is_sobolev = self._kernel == format_kernel(Sobolev(), indices)
        self.has_formulas = "(Features " in self._kernel
        self.checker_module = "Formulas" if self.has_formulas else "Checker"
        self._check = "check_game_with_features" if self.has_formulas else "check_game"

    def render_trace(self, rounds: Sequence[Move]) -> str:
        """Return Trace.v, which defines `trace`: the settings and every move."""
        settings, names = self._settings, []
        lines = [
            "(** The settings and moves of one game. Each round is [Round x p gamma y]. *)\n",
            "From Coq Require Import QArith List.",
            "From K29 Require Import Checker.",
            "Import Meaning ListNotations.",
        ]
        for index, batch in enumerate(batched(rounds, _ROUNDS_PER_DEFINITION, strict=False)):
            names.append(f"rounds_from_{index * _ROUNDS_PER_DEFINITION + 1}")
            moves = format_list(map(_format_round, batch), ";\n   ")
            lines.append(f"\nDefinition {names[-1]} : list round :=\n  {moves}.")
        if settings.level is None:
            target = _TARGETS[settings.target]
        else:
            target = f"Quantile {format_rational(settings.level)}"
        lines += [
            "\nDefinition trace : game := {|",
            f"  kernel_of := {self._kernel};",
            f"  dimension_of := {settings.dimension:d};",
            f"  target_of := {target};",
            f"  loss_of := {f'Some {_LOSSES[settings.loss]}' if settings.loss else 'None'};",
            f"  rule_of := {_RULES[settings.rule]};",
            f"  tolerance_of := {format_rational(settings.tolerance)};",
            f"  is_tolerance_relative := {_format_bool(settings.is_tolerance_relative)};",
            f"  rounds_of := concat {format_list(names, ';\n    ')} |}}.",
        ]
        return "\n".join(lines) + "\n"

    def render_search(self, options: Options) -> str:
        """Return a script that prints the checker's verdict, and proves nothing."""
        return (
            f"{self._render_imports()}\n"
            f"Eval vm_compute in {self._check} {_format_options(options)} trace.\n"
        )

    def render_certificate(self, options: Options, verdict: CheckerVerdict) -> str:
        """Return Certificate.v, which compiles only if the checker returns `verdict`."""
        lines = [
            "(** The theorems about the game in Trace.v. Meaning.v defines their statements. *)\n",
            self._render_imports(),
            "(** The kernel runs the checker when it checks this proof. *)",
            f"Theorem certificate : conclusion trace {verdict}.",
            "Proof.",
            f"  refine ({self._check}_sound {_format_options(options)} trace {verdict} _).",
            f"  vm_cast_no_check (eq_refl {verdict}).",
            "Qed.\n",
        ]
        for name, (statement, field) in self._get_corollaries(verdict).items():
            lines += [
                f"Theorem {name} : {statement}.",
                f"Proof. apply ({field} trace certificate); reflexivity || discriminate. Qed.\n",
            ]
        lines += [
            f"Definition all_theorems := ({', '.join(self.list_theorems(verdict))}).",
            "Print Assumptions all_theorems.",
        ]
        return "\n".join(lines) + "\n"

    def list_theorems(self, verdict: CheckerVerdict) -> list[str]:
        """Return the names of the theorems in Certificate.v."""
        return ["certificate", *self._get_corollaries(verdict)]

    def _get_corollaries(self, verdict: CheckerVerdict) -> dict[str, tuple[str, str]]:
        """Map each theorem's name to its statement, and to the field of `is_accepted` for it."""
        if verdict != ACCEPTED:
            return {}
        settings, corollaries = self._settings, {}
        if settings.rule != "any":
            corollaries["proposition_2"] = "proposition2_holds trace", "accepted_proposition2"
        corollaries["bound_on_Q"] = "norm_bound_holds trace", "accepted_norm_bound"
        if settings.loss:
            arguments = f"trace {_LOSSES[settings.loss]}"
            statement = f"decisions_are_optimal {arguments}"
            corollaries["optimal_decisions"] = statement, "accepted_decisions"
            if self.is_sobolev:
                statement = f"proposition1_holds {arguments}"
                corollaries["proposition_1"] = statement, "accepted_proposition1"
        elif self.is_sobolev:
            corollaries["theorem_for_all_f"] = "theorem_holds trace", "accepted_theorem"
            is_small = settings.tolerance * _MAX_PRINTED_TOLERANCE_INVERSE <= 1
            if (settings.target, settings.rule) == ("probability", "k29") and is_small:
                statement = "printed_theorem_holds trace"
                corollaries["theorem_as_printed"] = statement, "accepted_printed_theorem"
        return corollaries

    def _render_imports(self) -> str:
        modules = " ".join(dict.fromkeys(["Checker", self.checker_module]))
        return (
            "From Coq Require Import NArith.\n"
            f"From K29 Require Import {modules}.\n"
            "From K29Game Require Import Trace.\n"
            "Import Meaning.\n"
        )


def _format_round(moves: Move) -> str:
    """The checker's `gamma` is 0 in a game without decisions."""
    numbers = " ".join(format_rational(exact(v)) for v in (moves.p, moves.gamma or ZERO, moves.y))
    return f"Round {format_list(map(format_rational, moves.x))} {numbers}"


def _format_options(options: Options) -> str:
    return f"(Options {options.precision:d} {_format_bool(options.use_tries)})"


def _format_bool(value: bool) -> str:
    return "true" if value else "false"

"""`certify`: from a trace to Coq's verdict on it."""

import os
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from k29.api.progress import report_elapsed_time
from k29.arithmetic.decimals import format_upper_bound
from k29.arithmetic.enclosure import PRECISION, get_upper
from k29.arithmetic.exact import ZERO, exact
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.certification.checking import Certificate, check_game
from k29.certification.coq import find_installation
from k29.certification.game import Settings, read_rounds, read_settings
from k29.certification.library import compile_library, read_sources
from k29.certification.project import build_project, require_replaceable, write_project
from k29.certification.scripts import ACCEPTED, CheckerVerdict, GameScripts
from k29.certification.tuning import choose_options
from k29.claims import proposition1, proposition2, theorem
from k29.claims.findings import Finding
from k29.errors import InputError
from k29.files.streams import PathLike
from k29.files.traces import HEADER, Trace
from k29.games.losses import LOSSES
from k29.games.rounds import Move
from k29.verification.outcome import Outcome


def certify(
    path: PathLike, *, output_directory: PathLike | None = None, progress: bool = False
) -> Outcome:
    """Have Coq prove a theorem about the game in a trace.

    The first call compiles the checker into the user's cache directory. The values that the
    trace records besides its moves are not checked; `verify` checks them.

    Parameters
    ----------
    path
        A trace of `forecast`, `decide` or `audit`, or `-` for standard input.
    output_directory
        Where to write a Coq project that compiles without Python. It is created if necessary.
        No file is replaced unless an earlier call wrote it and it is unchanged.
    progress
        Whether a long run reports its stage and its time on standard error.

    Returns
    -------
    Outcome
        Its verdict is "holds" if Coq accepted the game, and "violated" if Coq proved a move
        illegal. `details` has `first_rejected_round`, `theorems`, `assumptions`, `coq_version`
        and `working_precision`.

    Raises
    ------
    InputError
        If Coq is not installed, or the trace is malformed or not supported.

    Examples
    --------
    >>> import k29
    >>> outcome = k29.certify("rain.jsonl")  # doctest: +SKIP
    >>> outcome.details["theorems"]  # doctest: +SKIP
    ['certificate', 'proposition_2', 'bound_on_Q', 'theorem_for_all_f', 'theorem_as_printed']
    """
    trace = Trace(path)
    settings = read_settings(trace)
    with trace.locate_errors(HEADER):
        scripts = GameScripts(settings)
    rounds = read_rounds(trace, settings, has_formulas=scripts.has_formulas)
    trace_script, sources = scripts.render_trace(rounds), read_sources(scripts.checker_module)
    if output_directory is not None:
        if not os.fspath(output_directory):
            raise InputError("output_directory must not be an empty string")
        require_replaceable(Path(output_directory), build_project(sources, trace_script, ""))

    installation = find_installation(needs_formulas=scripts.has_formulas)
    with report_elapsed_time("Coq is compiling the checker", progress=progress):
        library = compile_library(scripts.checker_module, installation)
    with report_elapsed_time(f"Coq is checking {len(rounds):,} rounds", progress=progress):
        certificate = check_game(scripts, trace_script, choose_options(settings, rounds), library)

    verdict = certificate.verdict
    theorems = [] if certificate.script is None else scripts.list_theorems(verdict)
    notes = [_describe_certificate(certificate, theorems, installation.version)]
    if output_directory is not None and certificate.script is not None:
        files = build_project(sources, trace_script, certificate.script)
        write_project(Path(output_directory), files)
        notes.append(f"The Coq project is in {os.fspath(output_directory)}.")
    if verdict == ACCEPTED:
        findings = _describe_acceptance(settings, rounds, is_sobolev=scripts.is_sobolev)
    else:
        findings = _describe_rejection(settings, verdict)
    return Outcome(
        trace.settings,
        rounds,
        {finding.claim: finding for finding in findings},
        {},
        notes=notes,
        details={
            "first_rejected_round": verdict.round_number,
            "theorems": theorems,
            "assumptions": certificate.assumptions,
            "coq_version": installation.version,
            "working_precision": certificate.options.precision,
        },
    )


def _get_bound_name(settings: Settings) -> str:
    return proposition1.NAME if settings.loss else theorem.NAME


def _describe_certificate(certificate: Certificate, theorems: list[str], version: str) -> str:
    if certificate.script is None:
        return f"Coq {version} proved no theorem, so there is no project to write."
    subject = ", ".join(theorems[1:]) if certificate.verdict == ACCEPTED else "the rejection"
    return f"Coq {version} proved {subject}."


def _describe_acceptance(
    settings: Settings, rounds: Sequence[Move], *, is_sobolev: bool
) -> list[Finding]:
    if is_sobolev:
        note = f"for every N and all {'D' if settings.loss else 'f'}"
    else:
        note = "the bound on Q, for every N"
    name = _get_bound_name(settings)
    # Coq adds the excess to the bound, which can then hold where Proposition 1 is violated.
    if total_excess := _compute_total_excess(settings, rounds):
        name += "-with-excess"
        excess = format_upper_bound(total_excess, 6)
        note += f", with the decisions' excess loss, {excess} in total, added to the regret bound"
    bound = Finding(name, HOLDS, note=note)
    if settings.rule == "any":
        return [bound]
    return [Finding(proposition2.NAME, HOLDS, note="in every round"), bound]


def _compute_total_excess(settings: Settings, rounds: Sequence[Move]) -> Fraction:
    """Return an upper bound on how far the decisions' expected losses exceed the least."""
    if settings.loss is None:
        return ZERO
    compute_excess = LOSSES[settings.loss].excess
    excesses = (
        compute_excess(r.gamma, exact(r.p), PRECISION) for r in rounds if r.gamma is not None
    )
    return sum(map(get_upper, excesses), ZERO)


def _describe_rejection(settings: Settings, verdict: CheckerVerdict) -> list[Finding]:
    note = {
        "UnsafeMove": "the gain is above the tolerance",
        "SuboptimalDecision": "γ is not optimal for p, by more than the tolerance",
        "BoundExceeded": "Q is above its bound",
        "Undecided": "the checker proves neither the inequality nor its negation",
    }[verdict.constructor]
    # Only an audit defines a suboptimal decision as an illegal move.
    is_illegal = verdict.constructor in ("UnsafeMove", "BoundExceeded") or (
        verdict.constructor == "SuboptimalDecision" and settings.game == "audit"
    )
    if is_illegal and settings.extra_tolerances:
        options = " and ".join(f"--{key}" for key in settings.extra_tolerances)
        note += f", but {options} may allow it; audit with --tolerance alone to certify"
        is_illegal = False
    claim = _get_bound_name(settings) if settings.rule == "any" else proposition2.NAME
    rejected = Finding(
        claim, VIOLATED if is_illegal else UNDECIDED, verdict.round_number, note=note
    )
    if settings.rule == "any":
        return [rejected]
    note = "the checker stops at the first rejected round"
    return [rejected, Finding(_get_bound_name(settings), UNDECIDED, note=note)]

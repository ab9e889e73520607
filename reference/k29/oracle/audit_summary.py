"""What an audit adds to the verdicts: the first illegal move, and a diagnosis."""

from dataclasses import asdict, replace
from typing import Any

from k29.arithmetic.decimals import brief, format_outward
from k29.arithmetic.derivatives import maximum
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims import proposition2, theorem
from k29.formatting import format_count
from k29.games.kernel_game import KernelGame
from k29.games.kernel_state import KernelState
from k29.oracle.diagnosis import Diagnosis, find_diagnosis
from k29.oracle.illegal_moves import IllegalMoveReport, examine_move
from k29.verification.outcome import Outcome
from k29.verification.tolerance_check import ToleranceCheck
from k29.verification.verifier import Verifier

_WITHOUT_ALLOWANCE = {
    str(HOLDS): "The bound on Q holds without any allowance.",
    str(VIOLATED): "Without any allowance, the bound on Q is not met.",
    str(UNDECIDED): "Without any allowance, the bound on Q is undecided.",
}
_ANY_RULE_NOTE = "No move is held to be K29's: only the bound is checked, with no allowance."
PUBLISHED_FORECAST_NOTES = [
    "This is no evidence against the forecasts: true probabilities exceed K29's bound too.",
    "To test forecasts, use gamble.",
]


def summarize_audit(
    outcome: Outcome,
    verifier: Verifier[KernelState],
    longer_run: Verifier[KernelState] | None,
    *,
    diagnoses: bool,
) -> Outcome:
    """Return `outcome` with the notes and details of an audit."""
    details: dict[str, Any] = {
        **outcome.details,
        "first_illegal_round": None,
        "illegal_rounds": 0,
        "undecided_rounds": 0,
        "first_illegal_move": None,
        "diagnosis": None,
    }
    if (tracker := verifier.trackers.get(proposition2.NAME)) is None:
        is_violated = outcome.checks.get(theorem.NAME) is VIOLATED
        notes = PUBLISHED_FORECAST_NOTES if is_violated and outcome.target.is_binary else []
        return replace(outcome, notes=[_ANY_RULE_NOTE, *notes], details=details)
    illegal_count, undecided_count = (tracker.round_counts[v] for v in (VIOLATED, UNDECIDED))
    largest_gain, is_bounded = _get_check(verifier).largest_gain, verifier.state.is_evaluated
    details |= {
        "illegal_rounds": illegal_count,
        "undecided_rounds": undecided_count,
        "largest_gain": list(format_outward(largest_gain, 20)) if is_bounded else "inf",
    }
    notes = [_WITHOUT_ALLOWANCE[details[key]] for key in details.keys() & {"without_allowance"}]
    if undecided_count:
        notes.append(f"The legality of {format_count(undecided_count, 'move')} is undecided.")
    largest = f"the largest gain is {brief(largest_gain) if is_bounded else 'infinite'}"
    if (first := find_first_illegal(verifier)) is None:
        notes.append(f"No move is {'proved ' * bool(undecided_count)}illegal; {largest}.")
        return replace(outcome, notes=notes, details=details)
    count = format_count(illegal_count, "illegal move")
    notes += ["", f"{count}; {largest}. The first is in round {first.n:,}:", *first.format_lines()]
    details |= {"first_illegal_round": first.n, "first_illegal_move": first.to_json()}
    if diagnoses:
        diagnosis = _diagnose_run(verifier, first, longer_run)
        hint = diagnosis.text if diagnosis else _describe_no_diagnosis(first.game)
        notes.append(f"Diagnosis: {hint}.")
        details["diagnosis"] = diagnosis and asdict(diagnosis)
    return replace(outcome, notes=notes, details=details)


def find_first_illegal(verifier: Verifier[KernelState]) -> IllegalMoveReport | None:
    tracker = verifier.trackers.get(proposition2.NAME)
    if tracker is None or tracker.verdict is not VIOLATED:
        return None
    assert tracker.reported_round is not None
    assert tracker.reported is not None
    return examine_move(verifier.state, tracker.reported_round, tracker.reported.bound)


def _describe_no_diagnosis(game: KernelGame) -> str:
    if game.target.is_binary and game.is_standard:
        return "no known explanation fits the whole record"
    subject = "randomized forecasts" if game.target.randomized else f"the target {game.target.name}"
    subject = subject if game.is_standard else "a variant"
    return f"no generic cause fits the whole record, and the others are not tried for {subject}"


def _get_check(verifier: Verifier[KernelState]) -> ToleranceCheck:
    check = verifier.trackers[proposition2.NAME].check
    assert isinstance(check, ToleranceCheck)
    return check


def _diagnose_run(
    verifier: Verifier[KernelState],
    first: IllegalMoveReport,
    longer_run: Verifier[KernelState] | None,
) -> Diagnosis | None:
    state, check = verifier.state, _get_check(verifier)
    records, largest_gain = [state.rounds], check.largest_gain
    if longer_run is not None and (longer_first := find_first_illegal(longer_run)):
        records.insert(0, longer_run.state.rounds)
        first = longer_first
        largest_gain = maximum(largest_gain, _get_check(longer_run).largest_gain)
    diagnosis = find_diagnosis(check.policy, records, first, largest_gain)
    if diagnosis and diagnosis.cause == "coarse" and not state.is_evaluated:
        return None  # No tolerance would pass an infinite gain.
    return diagnosis

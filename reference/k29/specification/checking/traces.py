"""Every check of a trace: those of its game, and that its recorded values are consistent."""

import reprlib
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx

from k29.specification.algorithm import list_terms
from k29.specification.arithmetic import ONE, ZERO, Real, SpecificationError, get_endpoints
from k29.specification.checking import results
from k29.specification.checking.expert_advice import check_expert_advice
from k29.specification.checking.kernel_games import bound_c_squared_below, check_kernel_game
from k29.specification.checking.results import HOLDS, UNDECIDED, VIOLATED, Values
from k29.specification.games import compute_capital, compute_risk
from k29.specification.losses import Loss
from k29.specification.parsing.fields import locate_errors, parse_number
from k29.specification.parsing.traces import Progress, Trace


class TraceResult(NamedTuple):
    checks: dict[str, results.CheckResult]
    totals: dict[str, results.Interval]


def check_trace(trace: Trace, track_progress: Progress = iter) -> TraceResult:
    """Run every check that the specification has for the trace's game.

    Parameters
    ----------
    trace
        From `parse_trace`.
    track_progress
        Wraps the rounds, for example in a progress bar.

    Returns
    -------
    TraceResult
        Each check's result by name, and the game's totals.

    Examples
    --------
    >>> from k29.specification import parse_trace
    >>> trace = parse_trace('''{"format":"k29-trace","version":1,"game":"gamble","sceptic":"own"}
    ... {"n": 1, "x": [], "p": "1/2", "stake": "3", "y": 1}
    ... {"rounds": 1}''')
    >>> check_trace(trace).checks["never-negative"].verdict
    'violated'
    """
    settings, rules = trace.settings, trace.settings.rules
    with ctx.workprec(_choose_precision(trace)):
        if settings.game == "gamble":
            checks, round_values, totals = _check_gambling(trace)
        elif settings.game == "aggregate":
            checks, round_values, totals = check_expert_advice(trace, track_progress)
        else:
            checks, round_values, totals = check_kernel_game(trace, track_progress)
        if "p" in settings.move_keys and settings.game != "aggregate" and not rules.class_count:
            totals["bias"] = _compute_bias(trace)
        checks["record"] = _check_record(trace, round_values, totals)
        return TraceResult(
            checks, {name: results.convert_to_interval(value) for name, value in totals.items()}
        )


def _choose_precision(trace: Trace) -> int:
    """The bits between the kernel's size and the tolerance, and 128 more for rounding errors."""
    with ctx.workprec(192), locate_errors(1):
        size = max(get_endpoints(bound_c_squared_below(trace))[1], Fraction(1))
    tolerance = trace.settings.tolerance or ONE
    bits = int(size * int(tolerance.q) / int(tolerance.p)).bit_length()
    return 127 + min(max(bits, 65), 16384)


def _check_gambling(trace: Trace) -> results.GameResult:
    """Neither label could have made the capital negative."""
    capitals, round_verdicts = [ONE], []
    for _, round, stake, _, _ in trace.lines:
        (p,), capital = round.p, capitals[-1]
        round_verdicts.append(results.check_at_most(compute_risk(stake, p), capital, capital))
        capitals.append(compute_capital(capital, stake, p, round.y))
    return results.GameResult(
        {"never-negative": results.summarize_rounds("risk", round_verdicts)},
        [{"capital": capital} for capital in capitals[1:]],
        {"capital": capitals[-1], "peak": max(capitals)},
    )


def _compute_bias(trace: Trace) -> Real:
    """Σ r, for a scalar residual."""
    rules = trace.settings.rules
    moves = ((rules.list_atoms(line.round), line.round.y) for line in trace.lines)
    return sum((r for move in moves for _, (r,) in list_terms(rules.space, *move)), ZERO)


def _check_record(
    trace: Trace, round_values: Sequence[Values], totals: Values
) -> results.CheckResult:
    """Compare each round's recorded values, and the totals, with the recomputed ones."""
    # Without forecasts, absolute loss leaves p open, so Q and the slack depend on the checker's
    # choice of p. Its rounding is allowed for, and a larger difference proves nothing.
    is_p_free = (
        trace.settings.rules.loss == Loss("absolute") and "p" not in trace.settings.move_keys
    )
    lines = [(line.line_number, line.recorded_values) for line in trace.lines]
    lines.append((trace.last_line_number, trace.totals))
    failures = []
    for index, values in enumerate([*round_values, totals]):
        line_number, recorded_values = lines[index]
        for name, recorded in recorded_values.items():
            with locate_errors(line_number):
                if name not in values:
                    raise SpecificationError(f"{reprlib.repr(name)} is not a value of this game")
                is_approximate = is_p_free and name != "total_loss"
                error = (1 + values[name]) * arb(0, 2**-64) if is_approximate else ZERO
                if _is_consistent(recorded, values[name] + error):
                    continue
            note = (
                f"line {line_number}: {name} is recorded as {reprlib.repr(recorded)}, "
                f"but the moves give {arb(values[name]).str(20, radius=False)}"
            )
            n = index + 1 if index < len(round_values) else None
            failures.append(
                results.CheckResult(UNDECIDED if is_approximate else VIOLATED, n, note=note)
            )
    success = results.CheckResult(HOLDS, note="no recorded value is contradicted by the moves")
    return max(failures, key=lambda result: result.verdict == VIOLATED, default=success)


def _is_consistent(recorded: object, value: Real) -> bool:
    if recorded == "inf":
        return value == arb("inf")
    endpoints = recorded if isinstance(recorded, list) and len(recorded) == 2 else [recorded] * 2
    lo, hi = map(parse_number, endpoints)
    return not (lo > hi or value < lo or value > hi)

"""`duel` and `assert_correct`: play a live candidate against the suite, and shrink a failure."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, Unpack, get_args

from k29.api.progress import track_progress
from k29.arithmetic.enclosure import approximate
from k29.arithmetic.exact import Number, quote_value, validate_integer
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.positivity import NAME as POSITIVITY, check_positivity
from k29.errors import InputError
from k29.files.streams import PathLike
from k29.files.writing import refuse_overwriting
from k29.games.targets import MAX_SEED
from k29.kernels.points import MAX_DIMENSION
from k29.oracle.audit_config import AuditOptions, create_audit_config, validate_option_names
from k29.oracle.candidates import ObjectCandidate
from k29.oracle.duel_summary import DuelSummary
from k29.oracle.game import Game, load_games
from k29.oracle.plans import DEFAULT_LANE_COUNT, TestCase, TestPlan
from k29.oracle.programs import DEFAULT_TIMEOUT, Command, ProgramCandidate
from k29.oracle.runs import run_candidate
from k29.verification.outcome import Outcome
from k29.verification.tolerances import parse_size

Shape = Literal["stepping", "sequence", "batch"]

_DIAGNOSIS_ROUNDS = 40
"""A failed game continues for this many rounds, which are evidence for the diagnosis."""
_MAX_COUNT = 10**7


class DuelOptions(AuditOptions, total=False):
    """The keyword arguments of `duel`."""

    shape: Shape
    game: Literal["forecast", "decide"] | None
    dimension: int
    seed: int | None
    rounds: int | None
    lanes: int | None
    replay: Game | Sequence[Game] | PathLike | None
    timeout: Number | None
    save: PathLike | None
    trace: PathLike | None
    progress: bool


def duel(
    candidate: Command | Callable[..., object],
    *,
    shape: Shape = "stepping",
    game: Literal["forecast", "decide"] | None = None,
    dimension: int = 1,
    seed: int | None = None,
    rounds: int | None = None,
    lanes: int | None = None,
    replay: Game | Sequence[Game] | PathLike | None = None,
    timeout: Number | None = None,
    save: PathLike | None = None,
    trace: PathLike | None = None,
    progress: bool = False,
    **options: Unpack[AuditOptions],
) -> Outcome:
    """Play a live Forecaster or Predictor against a suite of games, and judge it as `audit` does.

    Parameters
    ----------
    candidate : command or callable
    shape : {"stepping", "sequence", "batch"}
        A stepping candidate is a command, or a class with `observe(y)` and with `forecast(x)` or
        `predict(x)`. A sequence is a function of the arrays of one game's objects and labels. A
        batch is a function of `lanes` such games.
    game : {"forecast", "decide"}, optional
        The default is "forecast", or "decide" for a variant with a loss.
    dimension : int
        The number of coordinates of an object.
    seed : int, optional
        The seed of the suite. The default is 0.
    rounds : int, optional
        The length of the longest game. The default is 1,100.
    lanes : int, optional
        The number of games in a batch. The default is 16.
    replay : Game, sequence of Game or path, optional
        Games to play in place of the suite. A failure in them is not shrunk.
    timeout : number, optional
        The seconds to wait for one move of a command. The default is 10.
    save : path, optional
        Where to save the shrunk failing game. A number is appended if the name is taken.
    trace : path, optional
        Where to write the trace of the outcome's game.
    progress : bool
        Whether to report progress on standard error.
    **options
        As for `audit`: kernel, rule, loss, variant, tolerance, within, precision, claims, direct,
        and the target with its options.

    Returns
    -------
    Outcome
        That of the shrunk failing game, or else of the first undecided game or the last one.

    Examples
    --------
    >>> import k29
    >>> outcome = k29.duel(lambda: k29.K29(rule="original"), rounds=20)
    >>> str(outcome.verdict), outcome.details["diagnosis"]["cause"]
    ('violated', 'other-rule')
    """
    validate_option_names("duel", options)
    if game not in (None, "forecast", "decide"):
        raise InputError(f"{quote_value(game)} is not a game; the games are forecast and decide")
    if shape not in (shapes := get_args(Shape)):
        raise InputError(f"{quote_value(shape)} is not a shape; they are {', '.join(shapes)}")
    dimension = validate_integer(dimension, "the dimension", 0, MAX_DIMENSION)
    has_decisions = None if game is None else game == "decide"
    config = create_audit_config(dimension, has_decisions=has_decisions, **options)
    config.get_settings(for_trace=trace is not None)  # Rejects Python code before any game.
    plan = TestPlan(
        config,
        0 if seed is None else validate_integer(seed, "the seed", 0, MAX_SEED),
        None if rounds is None else validate_integer(rounds, "rounds", 1, _MAX_COUNT),
        DEFAULT_LANE_COUNT if lanes is None else validate_integer(lanes, "lanes", 1, _MAX_COUNT),
        [] if replay is None else load_games(replay, config.game),
    )
    given = {"seed": seed, "rounds": rounds, "lanes": lanes, "timeout": timeout, "save": save}
    _reject_ignored_options(
        given, shape, len(plan.replayed_games), is_command=not callable(candidate)
    )
    _validate_paths(replay, save, trace)
    program = None if callable(candidate) else _create_program(candidate, shape, timeout)
    summary = DuelSummary(config, None if plan.replayed_games else plan.seed, program, trace, save)
    positivity = check_positivity(config.game.kernel, len(config.game.names))
    if positivity.verdict is VIOLATED:
        return summary.report_invalid_kernel(positivity)
    if not callable(candidate):
        assert program is not None
        cases = plan.create_stepping_cases(program)
    elif shape == "stepping":
        cases = plan.create_stepping_cases(ObjectCandidate(candidate, config.game))
    elif shape == "sequence":
        cases = plan.create_sequence_cases(candidate)
    else:
        cases = plan.create_batch_cases(candidate)
    return _run_cases(cases, summary, progress=progress)


def assert_correct(
    candidate: Command | Callable[..., object], **options: Unpack[DuelOptions]
) -> Outcome:
    """Run `duel`, and raise an `AssertionError` with its summary unless every check holds.

    If only the positivity of an `Expression` is undecided, it warns and does not raise.

    Parameters
    ----------
    candidate, **options
        As for `duel`.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> import k29
    >>> k29.assert_correct(k29.K29, rounds=3).details["illegal_rounds"]
    0
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    outcome = duel(candidate, **options)
    if outcome.verdict is HOLDS:
        return outcome
    games_hold = all(game["verdict"] == str(HOLDS) for game in outcome.details["games"])
    if (
        outcome.verdict is VIOLATED
        or not games_hold
        or outcome.checks.get(POSITIVITY) is not UNDECIDED
    ):
        raise AssertionError(str(outcome))
    message = "no move is illegal, but the kernel is not proved to be positive semi-definite"
    warnings.warn(message, stacklevel=2)
    return outcome


def _reject_ignored_options(
    given: Mapping[str, object], shape: Shape, replay_count: int, *, is_command: bool
) -> None:
    conditions = {} if is_command else {"timeout": "unless the candidate is a command"}
    if replay_count:
        names = ["seed", "save", *["rounds"] * (shape != "batch")]
        conditions |= dict.fromkeys(names, "when a game is replayed")
    if shape != "batch":
        conditions["lanes"] = "unless the shape is batch"
    elif replay_count > 1 and given["lanes"] != replay_count:
        conditions["lanes"] = "when several games are replayed, one in each lane"
    for name, condition in conditions.items():
        if given[name] is not None:
            raise InputError(f"{name} has no effect {condition}")


def _validate_paths(replay: object, save: PathLike | None, trace: PathLike | None) -> None:
    if isinstance(replay, str | os.PathLike):
        refuse_overwriting(replay, trace)
    if save is None:
        return
    if (path := Path(save)).exists() and not path.is_file():
        raise InputError(f"cannot save a game as {quote_value(str(save))}: give a file's name")
    if trace is not None and path.resolve() == Path(trace).resolve():
        raise InputError("the trace and the saved game need two different files")


def _create_program(command: Command, shape: Shape, timeout: Number | None) -> ProgramCandidate:
    if shape != "stepping":
        raise InputError(f"a candidate of the shape {shape} must be a function")
    seconds = parse_size(DEFAULT_TIMEOUT if timeout is None else timeout, "timeout")
    if not 0 < seconds <= _MAX_COUNT:
        raise InputError(
            f"timeout must be a positive number of seconds; got {quote_value(timeout)}"
        )
    return ProgramCandidate(command, approximate(seconds))


def _run_cases(cases: Sequence[TestCase], summary: DuelSummary, *, progress: bool) -> Outcome:
    total_rounds, reported = sum(len(case.game) for case in cases), None
    for case in track_progress(cases, len(cases), progress=progress, quadratic=False, unit="games"):
        run = run_candidate(
            case.candidate,
            case.game,
            summary.config,
            extra_rounds=_DIAGNOSIS_ROUNDS,
            total_rounds=total_rounds,
        )
        summary.add_run(run)
        if run.verdict is VIOLATED:
            shrunk, remark = (run, "") if summary.seed is None else case.shrink_run(run)
            return summary.report_failure(run, shrunk, case.lane, remark)
        if reported is None or reported.verdict is HOLDS:
            reported = run
    assert reported is not None
    return summary.report_success(reported)

"""`audit`: judge the moves that another program recorded."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat
from typing import Any, Unpack

from k29.api.running import choose_kernel, run_game
from k29.arithmetic.exact import exact
from k29.errors import InputError
from k29.files.arrays import ArrayLike, ObjectsLike, RangesLike
from k29.files.conversion import as_data
from k29.files.data import Data
from k29.files.streams import PathLike
from k29.games.rounds import BareDecision, Decision, Round
from k29.games.targets import BINARY, Target, create_target
from k29.kernels.stakes import Rule
from k29.oracle.audit_config import (
    ANY_RULE,
    TARGET_KEYS,
    AuditOptions,
    create_audit_config,
    limit_default_tolerance,
    validate_option_names,
)
from k29.oracle.move_parsing import MoveParser, flatten_move
from k29.verification.outcome import Outcome
from k29.verification.verifier import Observer


def audit(
    labels: ArrayLike | Data,
    objects: ObjectsLike | None = None,
    forecasts: ArrayLike | None = None,
    decisions: ArrayLike | None = None,
    *,
    ranges: RangesLike | None = None,
    seed: int | None = None,
    trace: PathLike | None = None,
    progress: bool = False,
    watch: Observer | None = None,
    **options: Unpack[AuditOptions],
) -> Outcome:
    """Judge recorded forecasts, decisions or both, each on the candidate's own history.

    Parameters
    ----------
    labels, objects, kernel, claims, direct, trace, progress, watch
        As for `forecast`.
    forecasts, decisions : array_like
        The candidate's moves, in the labels' units. A forecast of classes is a row of
        probabilities. A randomized one is the draw, then each point with its probability.
        Of decisions without forecasts, only the bound is checked.
    rule : {"k29", "original", "any"}
        What the candidate claims to play. Under "any", only the bound is checked.
    loss : str or Loss, optional
        The loss of the decisions. The default is that of `decide`.
    variant : Variant, optional
        The game that the candidate claims to play, in place of `kernel`, `rule` and `loss`. If it
        has a discount or a Sceptic, `claims` replace the bound.
    tolerance : number, optional
        The largest legal gain, times c_F² where that is under 1. The default limit is 1e-9·c_F²,
        or 1e-4 times the largest 𝐊(z, z) at the objects if that is less.
    within : number, optional
        Also accept a move that is at most this far, in the labels' units, from a certified safe
        move.
    precision : {"float32", "float64"}, optional
        Add this format's rounding to each round's tolerance.
    ranges : mapping of str to (lower, upper), optional
        The object columns to map onto [0, 1]. No other column is mapped.
    target, level, label_range, classes, randomized, history, seed
        What is forecast, as for `forecast`. `seed` is only recorded.

    Returns
    -------
    Outcome
        Its `details` describe the first illegal move.

    Examples
    --------
    >>> import k29
    >>> k29.audit([0, 1], [0, 1], [0.5, 0.25]).details["first_illegal_round"]
    2
    >>> forecasts = [[0.5, 0.5], [1.0, 0.0]]
    >>> k29.audit(["sun", "fog"], None, forecasts, target="classes", kernel="constant") == "holds"
    True
    """
    validate_option_names("audit", options)
    target = _select_target(labels, seed, options)
    data = as_data(labels, objects, forecasts, decisions, target=target).rescaled(ranges)
    has_decisions, has_forecasts = data.decisions is not None, data.forecasts is not None
    if not (has_decisions or has_forecasts):
        raise InputError("there is nothing to audit: give the forecasts, the decisions, or both")
    data.require_auditable()
    if not has_forecasts and options.get("rule", Rule.K29) == Rule.K29:
        options["rule"] = ANY_RULE
    if options.get("variant") is None:
        options["kernel"] = choose_kernel(options.get("kernel"), data, forecast=not has_decisions)
        options["target"] = data.target
    config = create_audit_config(
        len(data.columns), has_decisions=has_decisions, column_names=list(data.columns), **options
    )
    data.require_domain(config.game.kernel, forecast=not has_decisions)
    config = replace(config, has_forecasts=has_forecasts or not target.is_binary)
    if config.checks_moves and options.get("tolerance") is None:
        config = limit_default_tolerance(config, data.objects)
    parser = MoveParser(config)
    rounds = _get_binary_rounds(data) if target.is_binary else _parse_rounds(data, parser)
    outcome = run_game(config, rounds, data, trace=trace, progress=progress, watch=watch)
    return parser.report_adjustments(outcome)


def _select_target(labels: ArrayLike | Data, seed: int | None, options: AuditOptions) -> Target:
    """The target of the data. Its options are removed from `options`."""
    given: dict[str, Any] = {key: options.pop(key, None) for key in TARGET_KEYS}  # type: ignore[misc]
    default = labels.target if isinstance(labels, Data) else BINARY
    has_loss = default.is_binary and options.get("loss") is not None
    loss = options.get("loss") if has_loss else None
    target = create_target(options.get("target"), default=default, loss=loss, seed=seed, **given)
    if options.get("variant") is not None:
        target.require_binary("a variant")
    return target


def _get_binary_rounds(data: Data) -> Iterable[Round[Any, Any]]:
    """`Data` has validated these moves, and they need no conversion."""
    moves: Iterable[object] = data.forecasts or map(BareDecision, data.decisions or ())
    if data.forecasts and data.decisions:
        moves = map(Decision, data.decisions, map(exact, data.forecasts), strict=True)
    return map(Round, data.objects, moves, data.labels, strict=True)


def _parse_rounds(data: Data, parser: MoveParser) -> list[Round[Any, Any]]:
    """For real labels, a decision without a forecast is its own forecast."""
    forecasts, decisions = data.forecasts or data.decisions or (), data.decisions or repeat(())
    rows = zip(data.objects, forecasts, decisions, data.labels, strict=False)
    rounds: list[Round[Any, Any]] = []
    for n, (x, forecast, decision, y) in enumerate(rows, 1):
        try:
            move = parser.parse_move(x, flatten_move((forecast, decision)))
        except InputError as error:
            raise InputError(f"{data.get_location(n)}: {error}") from None
        rounds.append(parser.add_round(Round(x, move, y)))
    return rounds

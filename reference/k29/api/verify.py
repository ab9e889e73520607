"""`verify`: judge a trace again from its moves alone, and check its recorded values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import Any

from k29.api.progress import track_progress
from k29.arithmetic.exact import quote_value
from k29.errors import IllegalMove, InputError
from k29.files.streams import PathLike
from k29.files.traces import HEADER, Trace, validate_provenance
from k29.games.rounds import Round
from k29.verification.config import GameConfig, Header, get_setting
from k29.verification.narrow_bounds import fit_precision_to_totals
from k29.verification.outcome import Outcome, get_digit_count
from k29.verification.record import RecordCheck, RecordedValues
from k29.verification.verifier import Observer, verify_rounds
lazy from k29.api.independent import verify_independently

_CONFIGS = {
    "forecast": "k29.verification.kernel_config:ForecastConfig",
    "decide": "k29.verification.kernel_config:DecideConfig",
    "gamble": "k29.api.gamble_config:GambleConfig",
    "aggregate": "k29.verification.aggregate_config:AggregateConfig",
    "direct": "k29.verification.direct_config:MixtureConfig",
    "levin": "k29.verification.direct_config:LevinConfig",
    "audit": "k29.oracle.audit_config:AuditConfig",
    "refute": "k29.workbench.configs:RefuteConfig",
}
"""Each game's configuration, imported only when a trace of that game is read."""


def verify(
    path: PathLike,
    *,
    direct: bool = False,
    independent: bool = False,
    progress: bool = False,
    watch: Observer | None = None,
) -> Outcome:
    """Judge a trace from its moves alone. No code in it is run.

    Parameters
    ----------
    path
        The trace, or "-" for standard input. An incomplete or malformed one is an `InputError`.
    direct
        Whether to use the defining sums, which take quadratic time.
    independent
        Whether `k29.specification` alone gives the verdicts.
    progress
        Whether a long run reports its progress on standard error.
    watch
        Called with the verifier after each round.

    Returns
    -------
    Outcome
        The game's own checks, and `record`: that every recorded value follows from the moves.

    Examples
    --------
    >>> import k29, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     _ = k29.forecast([1, 0], trace=f"{directory}/game.jsonl")
    ...     k29.verify(f"{directory}/game.jsonl").checks["record"]
    <Verdict.HOLDS: 'holds'>
    """
    if independent:
        if watch is not None:
            raise InputError("watch cannot be used with independent=True")
        return verify_independently(path, progress=progress)
    trace = Trace(path)
    with trace.locate_errors(HEADER):
        config = parse_config(trace.settings, direct=direct)
        config.create_checks(config.create_state())  # Rejects claims that do not fit the game.
    config = fit_precision_to_totals(config, trace.totals, len(trace))
    recorded = RecordedValues({}, trace.totals, trace.get_location)
    rounds = _read_rounds(trace, config, recorded)
    digits = get_digit_count(trace.settings)
    try:
        return verify_rounds(
            config,
            track_progress(rounds, len(trace), progress=progress, quadratic=config.is_quadratic),
            [] if watch is None else [watch],
            [partial(RecordCheck, config=config, recorded=recorded, digits=digits)],
            len(trace),
        )
    except IllegalMove as error:
        raise InputError(f"{trace.get_location(error.round)}: {error}") from None


def parse_config(header: Header, *, direct: bool = False) -> GameConfig[Any]:
    """The configuration that a header describes. An unknown key is an `InputError`."""
    if (game := get_setting(header, "game", str)) not in _CONFIGS:
        raise InputError(f"{quote_value(game)} is not a game; the games are {', '.join(_CONFIGS)}")
    config: GameConfig[Any] = resolve_name(_CONFIGS[game]).from_header(header, direct=direct)
    config = replace(config, provenance=validate_provenance(header, config.get_dimension()))
    if unknown := header.keys() - config.get_header(for_trace=True).keys():
        raise InputError(f"{quote_value(min(unknown))} is not a setting of the game {game}")
    return config


def _read_rounds(
    trace: Trace, config: GameConfig[Any], recorded: RecordedValues
) -> Iterator[Round[Any, Any]]:
    """Each round, after its other values have been stored in `recorded`."""
    round_format, dimension = config.get_round_format(), config.get_dimension()
    move_keys = {"n", "x", "y", *round_format.keys}
    for n, line in trace.iterate_records():
        try:
            round = round_format.parse_round(line, dimension)
        except InputError as error:
            raise InputError(f"{trace.get_location(n)}: {error}") from None
        recorded.rounds[n] = {key: value for key, value in line.items() if key not in move_keys}
        yield round

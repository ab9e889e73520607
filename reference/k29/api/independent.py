"""`verify --independent`: the specification's verdicts, converted to an `Outcome`."""

from fractions import Fraction
from math import inf

from flint import fmpq

from k29.api.progress import track_progress
from k29.arithmetic.enclosure import Enclosure, Real
from k29.arithmetic.verdicts import Verdict
from k29.claims.findings import Finding
from k29.errors import InputError
from k29.files.streams import PathLike, get_source_name, read_text
from k29.files.traces import validate_provenance
from k29.games.rounds import Move
from k29.games.targets import BINARY, parse_target
from k29.specification import SpecificationError, check_trace, parse_trace
from k29.specification.checking.results import CheckResult, Interval
from k29.specification.parsing.traces import Settings, TraceLine
from k29.verification.outcome import Outcome

_NOTE = "Judged by k29.specification alone."
_GAMBLE_NOTE = "It checks the capital, but not that the stakes are the named Sceptic's."


def verify_independently(path: PathLike, *, progress: bool) -> Outcome:
    """Check a trace by `k29.specification`. Nothing in this module decides a verdict."""
    text = read_text(path)
    try:
        trace = parse_trace(text)
        # The summary prints the provenance and the label range, which the specification ignores.
        validate_provenance(trace.header, trace.settings.dimension)
        parse_target(trace.header)
        result = check_trace(
            trace,
            lambda rounds: track_progress(rounds, len(rounds), progress=progress, quadratic=True),
        )
    except SpecificationError as error:
        raise InputError(f"{get_source_name(path)}, {error}") from None
    except RecursionError:
        raise InputError(
            f"{get_source_name(path)}, header: the kernel is nested too deeply"
        ) from None
    except InputError as error:
        raise InputError(f"{get_source_name(path)}, header: {error}") from None
    settings = {k: v for k, v in trace.header.items() if k not in ("format", "version")}
    if settings.get("target") == BINARY.name:
        del settings["target"]
    return Outcome(
        settings,
        [_convert_round(line, trace.settings) for line in trace.lines],
        {name: _convert_check(name, check) for name, check in result.checks.items()},
        {name: _convert_interval(value) for name, value in result.totals.items()},
        notes=[_NOTE, _GAMBLE_NOTE] if trace.settings.game == "gamble" else [_NOTE],
        details={"independent": True},
    )


def _convert_rational(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _convert_round(line: TraceLine, settings: Settings) -> Move:
    x, y, p, gamma, _ = line.round
    forecast, rules = tuple(map(_convert_rational, p)), settings.rules
    return Move(
        tuple(map(_convert_rational, x)),
        forecast if rules.class_count else next(iter(forecast), None),
        int(y) if rules.target in ("probability", "classes") else _convert_rational(y),
        None if gamma is None else _convert_rational(gamma),
        _convert_rational(line.stake) if "stake" in settings.move_keys else None,
    )


def _convert_interval(interval: Interval) -> Real | float:
    if interval is None:
        return inf
    lo, hi = interval
    precision = max(lo.numerator.bit_length(), hi.numerator.bit_length(), 64)
    return lo if lo == hi else Enclosure.between(lo, hi, precision)


def _convert_check(name: str, check: CheckResult) -> Finding:
    verdict = Verdict(check.verdict)
    if not check.quantity:
        return Finding(name, verdict, check.round, note=check.note)
    value, bound = _convert_interval(check.value), _convert_interval(check.bound)
    assert not isinstance(bound, float)
    return Finding(name, verdict, check.round, check.quantity, value, bound, note=check.note)

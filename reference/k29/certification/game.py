"""The settings and moves of a trace, validated for the Coq checker."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from k29.arithmetic.enclosure import PRECISION
from k29.arithmetic.exact import ZERO, Point, exact, quote_value, validate_integer
from k29.arithmetic.verdicts import MAX_BITS, MIN_BITS
from k29.errors import Indeterminate, InputError
from k29.files.traces import HEADER, Trace, validate_provenance
from k29.games.label_spaces.decisions import DecisionSpace
from k29.games.label_spaces.quantile import validate_level
from k29.games.round_formats import parse_quoted_number
from k29.games.rounds import Move, as_move
from k29.games.targets import create_target
from k29.kernels.base import Kernel
from k29.kernels.specs import as_kernel
from k29.verification.config import get_setting

_EXTRA_TOLERANCE_KEYS = ("within", "precision")


@dataclass(frozen=True)
class Settings:
    """What the header says about the legality of a move."""

    game: str
    kernel: Kernel
    dimension: int
    target: str
    level: Fraction | None
    loss: str | None
    rule: str
    tolerance: Fraction
    extra_tolerances: tuple[str, ...]
    """The audit options that accept moves above `tolerance`. The checker does not model them."""

    @property
    def is_tolerance_relative(self) -> bool:
        """Whether the largest legal gain is `tolerance`·min(1, c_F²)."""
        return self.game == "audit" and self.loss is None

    def get_kernel_point(self, moves: Move) -> Point:
        """Return the coordinates that `kernel` acts on."""
        return moves.x if self.loss else (exact(moves.p), *moves.x)


def read_settings(trace: Trace) -> Settings:
    """Parse the header. Raises `InputError`, naming the setting, if it is not supported."""
    with trace.locate_errors(HEADER):
        header = dict(trace.settings)
        settings = _pop_settings(header)
        known = {*validate_provenance(header, settings.dimension), "label_range"}
        if unknown := header.keys() - known:
            raise InputError(f"certify does not support the setting {quote_value(min(unknown))}")
    return settings


def read_rounds(trace: Trace, settings: Settings, *, has_formulas: bool) -> list[Move]:
    """Parse every round's moves, and validate them against the target and the kernel's domain."""
    target = create_target(
        settings.target,
        level=settings.level,
        label_range=None if settings.target == "probability" else (0, 1),
    )
    space = DecisionSpace(target.space) if settings.loss else target.space
    rounds = []
    for round_number, record in trace.iterate_records():
        with trace.locate_errors(round_number):
            if unexpected := {"stake", "gamma"}.intersection(record).difference(space.keys):
                raise InputError(f"this game has no {min(unexpected)}")
            rounds.append(as_move(space.parse_round(record, settings.dimension)))
            point = settings.get_kernel_point(rounds[-1])
            settings.kernel.check(point)
            if has_formulas:
                _require_defined(settings.kernel, point)
    return rounds


def _pop_settings(header: dict[str, Any]) -> Settings:
    """Remove from `header` each key that is understood."""
    game = _pop_choice(header, "game", ("forecast", "decide", "audit"))
    if "sceptic" in header:  # It replaces `rule`, which would otherwise be reported as missing.
        raise InputError("certify does not support the setting 'sceptic'")
    header.setdefault("target", "probability")
    has_loss = game == "decide" or (game == "audit" and "loss" in header)
    if has_loss:
        loss = _pop_choice(header, "loss", ("absolute", "square"))
        target = _pop_choice(header, "target", ("probability",), " with a loss")
    else:
        loss, target = None, _pop_choice(header, "target", ("probability", "mean", "quantile"))
    if game == "decide":
        rule = "k29"
    elif has_loss:
        _pop_choice(header, "given", ("p and gamma",))
        rule = _pop_choice(header, "rule", ("k29",), " with a loss")
    else:
        rules = ("k29", "original", "any") if game == "audit" else ("k29", "original")
        rule = _pop_choice(header, "rule", rules)

    dimension = _pop_value(header, "dimension", int)
    if has_loss and dimension == 0:
        raise InputError("dimension must be at least 1 in a game with a loss; got 0")
    kernel = as_kernel(_pop_value(header, "kernel", str), dimension, forecast=not has_loss)
    # Rejects a kernel whose diagonal is unbounded, for which the bound on Q would be vacuous.
    kernel.c_squared(dimension + (not has_loss))
    level = None
    if target == "quantile":
        level = validate_level(parse_quoted_number(_pop_value(header, "level", str)))
    extra_tolerances: tuple[str, ...] = ()
    if game != "audit":
        bits = validate_integer(_pop_value(header, "bits", int), "bits", MIN_BITS, MAX_BITS)
        tolerance = Fraction(1, 1 << bits)
    elif rule == "any":
        tolerance = ZERO
    else:
        if (tolerance := parse_quoted_number(_pop_value(header, "tolerance", str))) < 0:
            raise InputError(f"tolerance must not be negative; got {quote_value(tolerance)}")
        extra_tolerances = tuple(key for key in _EXTRA_TOLERANCE_KEYS if key in header)
        for key in extra_tolerances:
            _pop_value(header, key, str)
    return Settings(game, kernel, dimension, target, level, loss, rule, tolerance, extra_tolerances)


def _pop_value[T](header: dict[str, Any], key: str, expected_type: type[T]) -> T:
    value = get_setting(header, key, expected_type)
    del header[key]
    return value


def _pop_choice(header: dict[str, Any], key: str, choices: Sequence[str], context: str = "") -> str:
    if (value := _pop_value(header, key, str)) not in choices:
        raise InputError(
            f"certify does not support {key} {quote_value(value)}{context}; "
            f"it supports {', '.join(choices)}"
        )
    return value


def _require_defined(kernel: Kernel, point: Point) -> None:
    """A formula that is undefined or overflows is bad input, which Coq could not explain."""
    try:
        kernel.value(point, point, PRECISION)
    except Indeterminate as error:
        raise InputError(f"the kernel cannot be evaluated at this round's point: {error}") from None

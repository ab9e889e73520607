"""The options that say which moves of another program are legal."""

from dataclasses import dataclass
from fractions import Fraction

from k29.arithmetic.decimals import brief, format_short
from k29.arithmetic.derivatives import minimum
from k29.arithmetic.enclosure import (
    Real,
    get_lower,
    is_at_most,
)
from k29.arithmetic.exact import ONE, Number, exact, quote_value
from k29.errors import InputError
from k29.games.kernel_game import KernelGame
from k29.games.move_path import has_scalar_moves

UNIT_ROUNDOFFS = {"float32": Fraction(1, 1 << 24), "float64": Fraction(1, 1 << 53)}
"""The largest relative error of one rounding in each format."""
DEFAULT_TOLERANCE = Fraction(1, 10**9)


@dataclass(frozen=True)
class TolerancePolicy:
    """Build it with `create_tolerance_policy`."""

    tolerance: Fraction
    """The largest legal gain, before it is multiplied by `get_scale`."""
    within: Fraction | None
    """A move is also legal if a safe move is certified within this distance on [0, 1]."""
    float_format: str | None
    """The format whose rounding of S is added to each round's tolerance."""

    def get_settings(self) -> dict[str, str]:
        within = None if self.within is None else format_short(self.within)
        settings = {"tolerance": format_short(self.tolerance), "within": within}
        settings["precision"] = self.float_format
        return {key: value for key, value in settings.items() if value is not None}

    def get_limit(self, game: KernelGame, precision: int) -> Real:
        """The largest legal gain, apart from rounding."""
        return get_scale(game, precision) * self.tolerance


def get_scale(game: KernelGame, precision: int) -> Real:
    """min(1, c_F²). A Predictor's kernel includes e(γ)², so it is never small."""
    if game.loss is not None or is_at_most(ONE, c_squared := game.enclose_c_squared(precision)):
        return ONE
    return minimum(c_squared, ONE)


def create_tolerance_policy(
    game: KernelGame,
    tolerance: Number | None = None,
    within: Number | None = None,
    float_format: str | None = None,
) -> TolerancePolicy:
    """Validate the options. The default tolerance makes the limit 1e-9·c_F² at any scale.

    `within` is in the labels' units, as a candidate's moves are.
    """
    if float_format not in (None, *UNIT_ROUNDOFFS):
        formats = " or ".join(UNIT_ROUNDOFFS)
        raise InputError(f"the precision must be {formats}, not {quote_value(float_format)}")
    if tolerance is None:
        c_squared = max(get_lower(game.enclose_c_squared(game.precision)), ONE)
        tolerance = brief(DEFAULT_TOLERANCE * c_squared, 17)
    distance = None if within is None else parse_size(within, "within") / game.target.forecast_unit
    if distance is not None and not has_scalar_moves(game):
        raise InputError(
            "within needs a forecast that is one number; "
            "use tolerance for classes and for randomized forecasts"
        )
    return TolerancePolicy(parse_size(tolerance, "tolerance"), distance, float_format)


def parse_size(value: Number, name: str) -> Fraction:
    """A setting is not a move, so the float 1e-9 stands for the decimal that was typed."""
    try:
        size = exact(str(value) if isinstance(value, float) else value)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if size < 0:
        raise InputError(f"{name} cannot be negative, as {quote_value(value)} is")
    return size

"""What label spaces with real labels share: the map from the user's range into [0, 1]."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from k29.arithmetic.decimals import format_exact, quote_number
from k29.arithmetic.enclosure import approximate
from k29.arithmetic.exact import ONE, ZERO, exact, quote_value
from k29.errors import InputError
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.round_formats import parse_quoted_number

type LabelRange = tuple[Fraction, Fraction]


class RealLabelSpace(ScalarSpace[Fraction]):
    """Labels are rationals in [0, 1], after an affine map of `label_range`.

    The user states the range, because the labels' minimum and maximum would reveal later labels.
    """

    lowest_label = ZERO
    """The image of the lower end of `label_range`. The image of the upper end is 1."""

    def __init__(self, label_range: Iterable[object] | None = None) -> None:
        self.label_range = None if label_range is None else validate_label_range(label_range)

    def get_settings(self) -> dict[str, Any]:
        if self.label_range is None:
            return {}
        return {"label_range": list(map(format_exact, self.label_range))}

    def describe_labels(self) -> list[str]:
        if self.label_range is None:
            return []
        lower, upper, lowest = map(quote_number, (*self.label_range, self.lowest_label))
        return [f"The labels are mapped from [{lower}, {upper}] onto [{lowest}, 1]"]

    def scale_label(self, value: object) -> Fraction:
        if self.label_range is None:
            number = exact(value)
            try:
                return self.validate_label(number)
            except InputError as error:
                raise InputError(
                    f"{error}; state the labels' range (--label-range LO:HI)"
                ) from None
        (lower, upper), number = self.label_range, exact(value)
        if not lower <= number <= upper:
            raise InputError(
                f"the label {quote_number(number)} is outside the label range "
                f"{quote_number(lower)}:{quote_number(upper)}"
            )
        return self.scale_forecast(number)

    def scale_forecast(self, value: object) -> Fraction:
        if self.label_range is None:
            return exact(value)
        lower, upper = self.label_range
        return 1 - (upper - exact(value)) / (upper - lower) * (1 - self.lowest_label)

    def unscale_label(self, y: Fraction) -> Fraction:
        return self.unscale_forecast(y)

    def unscale_forecast(self, forecast: Fraction) -> Fraction:
        if self.label_range is None:
            return forecast
        lower, upper = self.label_range
        return upper - (1 - forecast) / (1 - self.lowest_label) * (upper - lower)

    @property
    def label_unit(self) -> float:
        """The length of [0, 1] in the labels' own units, for scores."""
        return approximate(self.unscale_label(ONE) - self.unscale_label(ZERO))

    def parse_label(self, value: object) -> Fraction:
        return self.validate_label(parse_quoted_number(value))

    def encode_label(self, y: Fraction) -> str:
        return format_exact(y)


def validate_label_range(label_range: Iterable[object]) -> LabelRange:
    is_sequence = isinstance(label_range, Iterable) and not isinstance(label_range, str | Mapping)
    try:
        bounds = [exact(bound) for bound in label_range] if is_sequence else []
    except InputError as error:
        raise InputError(f"label_range: {error}") from None
    if len(bounds) != 2 or bounds[0] >= bounds[1]:
        raise InputError(
            f"label_range must be two numbers, the lower one first; got {quote_value(label_range)}"
        )
    return bounds[0], bounds[1]

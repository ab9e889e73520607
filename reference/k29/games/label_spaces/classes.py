"""Classes: y is one of m classes, and p is a probability vector."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.derivatives import maximum
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, ZERO, Point, quote_value, validate_integer
from k29.arithmetic.vectors import compute_inner_product
from k29.errors import InputError
from k29.games.label_spaces.base import Vector
from k29.games.label_spaces.scores import (
    Scores,
    compute_running_mean_error,
    compute_squared_error,
    create_probability_scores,
)
from k29.games.label_spaces.target_space import TargetSpace, format_default_kernel
from k29.games.moves import as_probability
from k29.games.round_formats import Line, parse_quoted_number
from k29.kernels.points import as_point, get_coordinate_names

type ClassForecast = tuple[Fraction, ...]
"""One probability for each class. They sum to exactly 1."""

MAX_CLASS_COUNT = 32


class ClassSpace(TargetSpace[ClassForecast, int]):
    """r = e_y − p for the unit vector e_y, and ‖r‖² = (1 − ‖p‖²) − 2·p·r exactly.

    Parameters
    ----------
    classes : iterable, or int
        The names of the classes, or their number m for the names 0, …, m − 1.
    """

    name, option_names, keys = "classes", ("classes",), ("p",)
    inferred_option_names, has_numeric_labels = ("classes",), False
    residual_bound = Fraction(2)

    def __init__(self, classes: Iterable[object] | int | None = None) -> None:
        self.classes = _validate_classes(classes)
        self._indices = {name: index for index, name in enumerate(self.classes)}
        self.residual_size = len(self.classes)
        self.coordinate_names = get_coordinate_names(0, class_count=self.residual_size)
        self.variance_bound = 1 - Fraction(1, self.residual_size)

    @classmethod
    def infer_options(cls, labels: Iterable[object]) -> dict[str, Any]:
        """The classes, in order of first appearance. Two spellings of one name are an error."""
        names: dict[str, str] = {}
        for name in dict.fromkeys(map(get_class_name, labels)):
            key = " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())
            if (other := names.setdefault(key, name)) != name:
                raise InputError(
                    f"the labels {quote_value(other)} and {quote_value(name)} may be one class; "
                    "correct one, or name all the classes (--classes A,B,C)"
                )
        return {"classes": list(names.values())}

    def get_settings(self) -> dict[str, Any]:
        return {"classes": list(self.classes)}

    def describe_labels(self) -> list[str]:
        pairs = zip(self.coordinate_names, self.classes, strict=True)
        return ["The classes are " + ", ".join(f"{quote_value(name)} ({p})" for p, name in pairs)]

    def get_default_kernel(self, numeric: Sequence[str], categorical: Sequence[str]) -> str:
        """A term for each pⱼ and one for the object: the cost of a product would grow like 2^m."""
        terms = [f"sobolev[{name}]" for name in self.coordinate_names]
        if categorical:
            terms.append(format_default_kernel(numeric, categorical))
        elif numeric:
            terms.append(f"sobolev[{','.join(numeric)}]")
        return " + ".join(terms)

    def validate_forecast(self, value: object) -> ClassForecast:
        forecast = tuple(map(as_probability, as_point(value)))
        if len(forecast) != self.residual_size:
            raise InputError(
                f"p must have {self.residual_size} probabilities, one for each class; "
                f"got {len(forecast)}"
            )
        if (excess := sum(forecast, ZERO) - 1) != 0:
            raise InputError(
                "p is not on the simplex: its probabilities must sum to exactly 1, "
                f"and their sum differs from 1 by {quote_value(excess)}"
            )
        return forecast

    def validate_label(self, value: object) -> int:
        return validate_integer(value, "the class index y", 0, self.residual_size - 1)

    def scale_label(self, value: object) -> int:
        if (name := get_class_name(value)) not in self._indices:
            known = ", ".join(map(quote_value, self.classes))
            raise InputError(f"{quote_value(name)} is not one of the classes: {known}")
        return self._indices[name]

    def unscale_label(self, y: int) -> str:
        return self.classes[y]

    def parse_move(self, line: Line) -> ClassForecast:
        if not isinstance(values := line["p"], list):
            raise InputError(f"p must be a list of numbers in quotes, not {quote_value(values)}")
        return self.validate_forecast(map(parse_quoted_number, values))

    def encode_move(self, move: ClassForecast) -> dict[str, Any]:
        return {"p": list(map(format_exact, move))}

    def parse_label(self, value: object) -> int:
        return self.validate_label(value)

    def encode_label(self, y: int) -> int:
        return y

    def get_coordinates(self, move: ClassForecast) -> Point:
        return move

    def get_residual(self, move: ClassForecast, y: int) -> list[Fraction]:
        return [ONE - p if index == y else -p for index, p in enumerate(move)]

    def get_variance(self, move: ClassForecast) -> Fraction:
        return 1 - sum((p * p for p in move), ZERO)

    def get_offset(self, move: ClassForecast) -> list[Fraction]:
        return [-p for p in move]

    def get_extreme_labels(self, move: ClassForecast) -> range:
        return range(self.residual_size)

    def compute_gain(self, move: ClassForecast, stakes: Sequence[Vector]) -> Real:
        """max Sⱼ − S·p in O(m) operations. At a vertex, the payoff of its class is exactly 0."""
        (stake,) = stakes
        expected_stake = compute_inner_product(stake, move)
        gain: Real = ZERO
        for component, p in zip(stake, move, strict=True):
            if p != 1:
                gain = maximum(gain, component - expected_stake)
        return gain

    def compute_scores(self, forecasts: Sequence[ClassForecast], labels: Sequence[int]) -> Scores:
        """The Brier score is summed over the classes, so two classes give twice the binary one."""
        brier = base_rate_brier = 0.0
        for index in range(self.residual_size):
            indicators = [y == index for y in labels]
            brier += compute_squared_error([p[index] for p in forecasts], indicators)
            base_rate_brier += compute_running_mean_error(indicators, 1 / self.residual_size)
        ratios = [p[y].as_integer_ratio() for p, y in zip(forecasts, labels, strict=True)]
        return create_probability_scores(brier, base_rate_brier, ratios)


def get_class_name(value: object) -> str:
    """A label as text, stripped and in Unicode's NFC form, so that equal text is one class."""
    is_null = not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")
    if is_null or not (name := unicodedata.normalize("NFC", str(value).strip())):
        raise InputError("the value is missing")
    return name


def _validate_classes(classes: Iterable[object] | int | None) -> tuple[str, ...]:
    if classes is None:
        raise InputError("the target classes needs the names of the classes (--classes A,B,C)")
    if isinstance(classes, int):
        classes = range(validate_integer(classes, "the number of classes", 2, MAX_CLASS_COUNT))
    if isinstance(classes, str | Mapping | set | frozenset) or not isinstance(classes, Iterable):
        raise InputError(f"classes must be a sequence of names; got {quote_value(classes)}")
    names = tuple(map(get_class_name, classes))
    if not 2 <= len(names) <= MAX_CLASS_COUNT:
        raise InputError(
            f"there must be from 2 to {MAX_CLASS_COUNT} classes (--classes A,B,C); "
            f"got {len(names)}: {quote_value(list(names))}"
        )
    for index, name in enumerate(names):
        if name in names[:index]:
            raise InputError(f"the class {quote_value(name)} is named twice")
    return names

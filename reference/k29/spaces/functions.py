"""The interface of a function of a game's coordinates, and the forms of exposure."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from typing import Any, Protocol

from k29.arithmetic.decimals import brief
from k29.arithmetic.elementary import exp, log
from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.ranges import Box
from k29.errors import InputError
from k29.kernels.points import as_point
from k29.spaces.space import Space

type Values = Mapping[str, Real]
type Json = dict[str, Any]

MIN_CELL_WIDTH = Fraction(1, 1 << 40)
"""A function that has no bound on a cell narrower than this is reported as singular there."""


class LossLike(Protocol):
    """The part of a `Loss` that the norm of a decision rule depends on."""

    exposure_of_rule: str
    finite_at_ends: bool

    def exposure(self, gamma: Real, precision: int = PRECISION) -> Real: ...


class Exposure(Enum):
    """The form of a loss's exposure, named as its norm is written."""

    LINEAR = "2D − 1"
    NEGATED = "D"
    LOGIT = "ln(D/(1 − D))"

    @staticmethod
    def from_loss(loss: LossLike) -> Exposure:
        """Return the form of a loss whose `exposure` method is a built-in one."""
        if (form := _FORM_BY_METHOD.get(type(loss).exposure)) is None:
            raise InputError("the norm of a rule's exposure is known only for the built-in losses")
        return form

    def mark_method[F: Callable[..., Real]](self, method: F) -> F:
        """Declare that an `exposure` method has this form. An override does not inherit that."""
        _FORM_BY_METHOD[method] = self
        return method

    def from_decision(self, gamma: Real, precision: int = PRECISION) -> Real:
        """Return e(γ)."""
        if self is Exposure.NEGATED:
            return -gamma
        return 1 - 2 * gamma if self is Exposure.LINEAR else log(1 / gamma - 1, precision)

    def to_decision(self, g: Real, precision: int = PRECISION) -> Real:
        """Return the γ with e(γ) = g."""
        if self is Exposure.NEGATED:
            return -g
        return (1 - g) / 2 if self is Exposure.LINEAR else 1 / (1 + exp(g, precision))


_FORM_BY_METHOD: dict[Callable[..., Real], Exposure] = {}


class Function(ABC):
    """A function of some of a game's coordinates, which are called p, x1, x2, …."""

    variables: tuple[str, ...]
    breaks: Mapping[str, Sequence[Fraction]] = {}
    """For each variable, the points at which one piece of its definition ends."""

    def __call__(self, z: object = (), precision: int = PRECISION) -> Real:
        """Return the value at `z`: one number for each of the `variables`, in their order."""
        if len(point := as_point(z)) != len(self.variables):
            raise InputError(f"{self} takes {len(self.variables)} numbers, not {len(point)}")
        return self.at(dict(zip(self.variables, point, strict=True)), precision)

    @abstractmethod
    def at(self, values: Values, precision: int) -> Real:
        """Return the value where each of the `variables` has its entry in `values`."""

    def restrict_to_cell(self, cell: Box) -> Callable[[Values, int], Real]:
        """`at` for enclosures, in a cell of the `variables` that has no break inside it."""
        return self.at

    @abstractmethod
    def compute_norm_squared_in(self, space: Space, precision: int) -> Real:
        """‖f‖², exact or enclosed. A function that is not proved to be in the space is refused."""

    def compose_exposure(self, loss: LossLike) -> Function:
        """e∘D, where this function is the decision rule D."""
        raise InputError(
            f"no norm is known for {loss.exposure_of_rule} where D is {self}; "
            "give the rule by its exposure instead"
        )

    @abstractmethod
    def to_json(self) -> Json:
        """Return plain lists, dicts and strings, which `as_function` reads back."""

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return f"<{self}>"


def format_location(names: Iterable[str], point: Iterable[Fraction]) -> str:
    """Format `point` for an error message, as in "p = 0.5, x1 = 0.333333"."""
    pairs = zip(names, point, strict=True)
    return ", ".join(f"{name} = {brief(round(t, 6))}" for name, t in pairs) or "any object"

"""The protocol of each player. Any object with these methods is accepted.

A move may be any number that `exact` reads. Players are shown the exact values.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple, Protocol

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import Number, Point
from k29.arithmetic.functions import RealFunction
from k29.games.rounds import Decision
lazy from k29.expressions.functions import FunctionSource

type ObjectLike = Number | Iterable[Number]
"""An object as a user gives it: one number, or K numbers."""


class Seen(NamedTuple):
    """The round so far, as Reality sees it before she announces the label.

    Examples
    --------
    >>> import k29
    >>> k29.Contrarian([()]).announce_label(k29.Seen((), k29.exact("0.2")))
    1
    """

    x: Point
    p: Fraction | None = None
    stake: Real | None = None
    gamma: Fraction | None = None


class Reality(Protocol):
    def announce_object(self) -> object:
        """A number or a sequence of K numbers; `()` if K = 0; None to end the game."""

    def announce_label(self, seen: Seen, /) -> object:
        """0 or 1, as a number, a bool or text."""


class Forecaster(Protocol):
    """Forecaster in the gambling protocol, where he moves before Sceptic."""

    def forecast(self, x: Point, /) -> Number: ...

    def observe(self, y: int, /) -> object: ...


class Sceptic(Protocol):
    """Sceptic in the gambling protocol, where he sees the forecast."""

    def stake(self, x: Point, p: Fraction, /) -> Number | Real: ...

    def observe(self, y: int, /) -> object: ...


class ContinuousSceptic(Protocol):
    """Sceptic in the modified protocol, where he announces his stake for every forecast."""

    def stakes(self, x: Point, /) -> FunctionSource:
        """Sₙ on [0, 1]: a Python function, a formula in text, or a sympy expression."""

    def observe(self, p: Fraction, y: int, /) -> object: ...


class Responder(Protocol):
    """Forecaster in the modified protocol, where he sees Sceptic's function."""

    def respond(self, x: Point, stakes: RealFunction, /) -> Number: ...

    def observe(self, y: int, /) -> object: ...


class Predictor(Protocol):
    def predict(self, x: Point, /) -> Number | Decision:
        """γ, or a `Decision`."""

    def observe(self, y: int, /) -> object: ...

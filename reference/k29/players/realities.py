"""Realities: a stream of data, any adaptive rule, and the adversaries that make the bounds tight.

Each takes its objects as an iterable, whose end is the end of the game. For K = 0 and N rounds,
that is `[()] * N`. A Reality can be pickled unless it was given a generator.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from k29.arithmetic.enclosure import get_sign
from k29.arithmetic.exact import HALF
from k29.arithmetic.verdicts import get_precision_schedule, get_working_precision
from k29.errors import InputError
from k29.games.kernel_game import KernelGame
from k29.games.losses import Loss, as_loss
from k29.games.roles import Seen
from k29.games.rounds import Decision, Round
from k29.games.stakes import StakeHistory
from k29.games.targets import BINARY
from k29.kernels.base import Kernel
from k29.kernels.specs import as_kernel

_END = sentinel("_END")


class _ObjectSource:
    """The part of a Reality that announces the objects."""

    def __init__(self, objects: Iterable[object]) -> None:
        self._objects = _iterate_values(iterate_rows(objects))

    def announce_object(self) -> object:
        if (x := next(self._objects, _END)) is None:
            raise InputError("an object is missing")
        return None if x is _END else x


def _iterate_values(values: Iterable[object]) -> Iterator[object]:
    """Return an iterator that can be pickled, which that of a pandas column may not be."""
    return iter(list(values) if hasattr(values, "iloc") else values)


def iterate_rows(objects: Any) -> Iterable[object]:
    """The objects round by round. Iterating over a DataFrame would give its column names."""
    rows: Iterable[object] = (
        list(objects.itertuples(index=False, name=None)) if hasattr(objects, "columns") else objects
    )
    return rows


class Recorded(_ObjectSource):
    """An oblivious Reality, who replays fixed labels and objects.

    Parameters
    ----------
    labels
        One label a round.
    objects
        One object a round, or None for K = 0.

    Examples
    --------
    >>> reality = Recorded([1], ["0.5"])
    >>> reality.announce_object(), reality.announce_label(Seen(()))
    ('0.5', 1)
    """

    def __init__(self, labels: Iterable[object], objects: Iterable[object] | None = None) -> None:
        super().__init__(() if objects is None else objects)
        self._labels, self._has_objects = _iterate_values(labels), objects is not None
        self._label: object = None

    def announce_object(self) -> object:
        self._label = next(self._labels, _END)
        x = super().announce_object() if self._has_objects else ()
        if self._has_objects and (self._label is _END) != (x is None):
            raise InputError("the labels and the objects differ in number")
        return None if self._label is _END else x

    def announce_label(self, seen: Seen) -> object:
        return self._label


class Adaptive(_ObjectSource):
    """A Reality whose label is any function of what she has `Seen` in the round.

    Parameters
    ----------
    objects
        One object a round.
    label
        A function from a `Seen` to the label.

    Examples
    --------
    >>> Adaptive([()], lambda seen: seen.p < 0.5).announce_label(Seen((), HALF))
    False
    """

    def __init__(self, objects: Iterable[object], label: Callable[[Seen], object]) -> None:
        super().__init__(objects)
        self._label = label

    def announce_label(self, seen: Seen) -> object:
        return self._label(seen)


class Contrarian(_ObjectSource):
    """The label farther from the decision, or from the forecast if there is no decision.

    Every Predictor then has an absolute loss of at least 1/2 a round, and one who rounds has 1.

    Parameters
    ----------
    objects
        One object a round.

    Examples
    --------
    >>> Contrarian([()]).announce_label(Seen((), HALF / 2))
    1
    """

    def announce_label(self, seen: Seen) -> int:
        move = seen.p if seen.gamma is None else seen.gamma
        assert move is not None
        return int(move < HALF)


class Adversary(_ObjectSource):
    """y = [Sₙ(pₙ) ≥ 0], which forces Qₙ ≥ Vₙ on every Forecaster, so K29's Qₙ ≤ Vₙ is tight.

    With a loss she does the same to a Predictor who gives his forecasts. A stake whose sign is
    undecided at the maximum precision counts as 0.

    Parameters
    ----------
    objects
        One object a round.
    kernel, loss, bits
        The game whose Sₙ she computes.

    Examples
    --------
    >>> Adversary([()]).announce_label(Seen((), HALF / 2))
    1
    """

    def __init__(
        self,
        objects: Iterable[object],
        kernel: Kernel | str = "sobolev",
        loss: Loss | str | None = None,
        bits: int = 64,
    ) -> None:
        super().__init__(objects)
        self.kernel, self.loss, self.bits = kernel, None if loss is None else as_loss(loss), bits
        self._history: StakeHistory[Any, int] | None = None

    def announce_label(self, seen: Seen) -> int:
        x, p, _, gamma = seen
        if p is None or (self.loss is not None and gamma is None):
            raise InputError("the adversary needs forecasts, and decisions too if she has a loss")
        if self._history is None:
            kernel = as_kernel(self.kernel, len(x), forecast=self.loss is None)
            self._history = KernelGame(kernel, len(x), BINARY, loss=self.loss).create_history()
        move = p if self.loss is None or gamma is None else Decision(gamma, p)
        stakes = self._history.get_stake_function(x)
        signs = (
            get_sign(stakes.evaluate(move, precision).stake[0])
            for precision in get_precision_schedule(get_working_precision(self.bits))
        )
        y = int(next((s for s in signs if s is not None), 0) >= 0)
        self._history.add_round(Round(x, move, y))
        return y

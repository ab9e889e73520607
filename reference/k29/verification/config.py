"""What the verifier must be told about a kind of game. It is all in a trace's header."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import quote_value
from k29.claims.checks import Check
from k29.claims.findings import Finding
from k29.errors import InputError
from k29.games.round_formats import RoundFormat
from k29.games.state import GameState
lazy from k29.arithmetic.double_word.arrays import IntervalArray
lazy from k29.games.blocks import Block

if TYPE_CHECKING:
    from k29.verification.outcome import Outcome
    from k29.verification.verifier import Verifier

type Header = Mapping[str, Any]
"""The first line of a trace, without `format` and `version`. It has not been validated."""
type Values = Mapping[str, Real | float]
"""What a line of a trace records besides the moves. The only float is an infinite loss."""

DEFAULT_BITS = 64

_TYPE_NAMES = {int: "a whole number", str: "text", list: "a list", dict: "an object"}


@dataclass(frozen=True, kw_only=True)
class GameConfig[State: GameState[Any, Any]](ABC):
    """A kind of game with its settings: which state to keep, and which checks to run on it."""

    name: ClassVar[str]
    """The header's `game`."""
    requires_rounds: ClassVar[bool] = True
    """Whether a game without rounds is undecided, since it tests something that never played."""
    provenance: Header = field(default_factory=dict)
    """Where the rounds came from. It is recorded, and decides nothing."""

    @classmethod
    def from_header(cls, header: Header, *, direct: bool) -> Self:
        raise InputError(f"a trace cannot hold the game {cls.name}")

    @abstractmethod
    def get_settings(self, *, for_trace: bool) -> dict[str, Any]:
        """The keys that `from_header` reads. With `for_trace`, Python code is an `InputError`."""

    @abstractmethod
    def create_state(self) -> State: ...

    @abstractmethod
    def create_checks(self, state: State) -> Sequence[Check[Any]]:
        """The checks, in the order in which they are evaluated in each round."""

    def get_header(self, *, for_trace: bool) -> dict[str, Any]:
        return {"game": self.name, **self.get_settings(for_trace=for_trace), **self.provenance}

    def get_round_format(self) -> RoundFormat[Any, Any]:
        raise InputError(f"a trace cannot hold the game {self.name}")

    def get_dimension(self) -> int:
        """The number of coordinates of an object, in a game that has a trace."""
        return 0

    @property
    def is_quadratic(self) -> bool:
        """Whether a round costs time in proportion to the number of rounds before it."""
        return False

    def check_assumptions(self) -> Sequence[Finding]:
        """A finding for each assumption of the checks that does not hold by construction."""
        return ()

    def get_round_values(self, state: State, precision: int) -> Values:
        """What the latest round's line records."""
        return {}

    def get_block_values(self, block: Block) -> Mapping[str, IntervalArray]:
        """`get_round_values` for each round of a block."""
        return {}

    def get_totals(self, state: State, precision: int) -> Values:
        """What the last line records."""
        return {}

    def create_revised_config(self, state: State) -> Self | None:
        """The config with a constant that only the finished game determines, if there is one.

        If a check does not hold, the verifier judges the game again under that config.
        """
        return None

    def cross_check(self, state: State) -> Sequence[int] | None:
        """Recompute part of the state independently, and return the rounds that were compared.

        Raises `InternalError` if the two computations disagree.
        """
        return None

    def complete_outcome(self, outcome: Outcome, verifier: Verifier[State]) -> Outcome:
        """The verifier's outcome, with this game's notes and details. No verdict may change."""
        return outcome


def get_setting[T](header: Header, key: str, kind: type[T]) -> T:
    """A header's value, which must be present and have exactly this type."""
    if type(value := header.get(key)) is not kind:
        expected = _TYPE_NAMES.get(kind, kind.__name__)
        raise InputError(f"{key} must be {expected}, not {quote_value(value)}")
    return value

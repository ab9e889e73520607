"""Turn-order validation and contract enforcement, for players that the caller steps."""

from collections.abc import Iterable

from k29.arithmetic.exact import Point
from k29.arithmetic.verdicts import HOLDS
from k29.claims.findings import Finding
from k29.errors import ContractViolation, IllegalMove
from k29.games.moves import as_label, validate_move
from k29.kernels.points import as_point


class TurnOrderValidator[T]:
    """Enforces the order object, move, label. A call that raises leaves the state unchanged."""

    def __init__(self) -> None:
        self.round = 1
        self.pending: T | None = None

    def accept_object(self, x: object) -> Point:
        if self.pending is not None:
            raise IllegalMove("Reality", self.round, "a second object came before the label")
        return validate_move(as_point, x, "Reality", self.round)

    def accept_label(self, y: object) -> tuple[T, int]:
        if self.pending is None:
            raise IllegalMove("Reality", self.round, "the label came before the object")
        result = self.pending, validate_move(as_label, y, "Reality", self.round)
        self.pending, self.round = None, self.round + 1
        return result


def require_holds(findings: Iterable[Finding]) -> None:
    """Raise `ContractViolation` unless every finding holds. "undecided" raises too."""
    for finding in findings:
        if finding.verdict is not HOLDS:
            raise ContractViolation(str(finding))

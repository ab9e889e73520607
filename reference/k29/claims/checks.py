"""The interface of a check: an inequality in the latest round, at a given precision."""

from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from k29.arithmetic.enclosure import Enclosure, Real, approximate, get_midpoint
from k29.arithmetic.exact import Number, exact, quote_value
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict, judge_at_most
from k29.claims.findings import Finding, RoundFigures, Witness
from k29.errors import InputError
from k29.games.kernel_state import KernelState
from k29.games.state import GameState

if TYPE_CHECKING:  # A NamedTuple evaluates its annotations, so a lazy import would load numba.
    from k29.arithmetic.double_word.arrays import IntervalArray, Mask
    from k29.games.blocks import Block


class Comparison(NamedTuple):
    """What one precision shows about value ≤ bound in one round."""

    verdict: Verdict
    value: Real | float | None = None
    bound: Real | None = None
    quantity: str | None = None
    """The name of the value, if it is not the check's own `quantity`."""
    note: str = ""
    """What to say in place of the check's note, if this round is the one reported."""
    create_witness: Callable[[], Witness] | None = None
    """Called only for the first violated round."""
    is_final: bool = False
    """Whether a higher precision is known not to decide an undecided comparison."""
    round: int | None = None
    """The round that a comparison of the whole game is about."""


class BlockComparison(NamedTuple):
    """What interval arrays show in each round of a block. A round in neither mask is left open."""

    holds: Mask
    """Where `evaluate` is proved to give "holds", or None."""
    fails: Mask
    """Where it is proved to give `failure`, provided that an earlier round is violated."""
    value: IntervalArray | None = None
    bound: IntervalArray | None = None
    failure: Verdict = VIOLATED

    def select_rows(self, rows: slice) -> BlockComparison:
        value, bound = (None if side is None else side[rows] for side in (self.value, self.bound))
        return BlockComparison(self.holds[rows], self.fails[rows], value, bound, self.failure)


def compare_arrays(value: IntervalArray, bound: IntervalArray | Real) -> BlockComparison:
    """Compare value ≤ bound in each round of a block. A scalar `bound` applies to every round."""
    if isinstance(bound, int | Fraction | Enclosure):
        bound = value.full(len(value), bound)
    return BlockComparison(value <= bound, value > bound, value, bound)


def compare_values(
    value: Real, bound: Real, witness: Callable[[], Witness] | None = None
) -> Comparison:
    return Comparison(judge_at_most(value, bound), value, bound, create_witness=witness)


def estimate_ratio(value: Real | float, bound: Real) -> float:
    """Approximately value/bound. It selects the round to report, and affects no verdict."""
    size = approximate(bound)
    if 1e-250 < abs(size) < inf:
        return approximate(value) / size if size > 0 else 2 - approximate(value) / size
    if isinstance(value, float) or not (exact_size := get_midpoint(bound)):
        return 1 + approximate(value)
    return 1 + approximate((get_midpoint(value) - exact_size) / abs(exact_size))


def report_unchecked(reason: str) -> Comparison:
    """A round that could not be checked, so that the claim cannot be said to hold."""
    return Comparison(UNDECIDED, note=reason, is_final=True)


class Check[State: GameState[Any, Any]]:
    """One claim in one game. The verifier asks for it after each round is added to `state`.

    A subclass sets `name` and `quantity`, and defines `get_inequality`. One that needs more than
    an inequality, such as a proof for exact ties or a witness, defines `evaluate` instead. Neither
    may change anything, since each may be called at several precisions in one round.
    """

    name: str
    quantity = ""
    """The name of the inequality's left side."""
    assumptions: tuple[str, ...] = ()
    """The names of findings that must hold before this check can."""
    is_reported = True
    """Whether it is among the outcome's checks, and not only a detail of the summary."""
    running_verdict = HOLDS
    """The verdict on the rounds so far, before assumptions are applied. The verifier sets it."""
    supports_blocks: ClassVar[bool] = False
    """Whether `evaluate_block` agrees with `evaluate`. It is a keyword of the class statement and
    is not inherited, so a subclass that changes the claim is evaluated round by round."""

    def __init_subclass__(cls, *, supports_blocks: bool = False) -> None:
        super().__init_subclass__()
        cls.supports_blocks = supports_blocks

    def __init__(self, state: State) -> None:
        self.state = state

    def start_round(self) -> None:
        """Update any running quantities with the latest round. It is called once a round."""

    def get_inequality(self, precision: int) -> tuple[Real, Real]:
        """Enclosures of value and bound, for the claim value ≤ bound in the latest round."""
        raise NotImplementedError(f"{type(self).__name__} must define get_inequality or evaluate")

    def evaluate(self, precision: int) -> Comparison | None:
        """The latest round at this precision, or None if the claim says nothing about it."""
        return compare_values(*self.get_inequality(precision))

    def evaluate_game(self, precision: int) -> Comparison | None:
        """A part of the claim that is about the finished game and not about a round."""
        return None

    def conclude_round(self, comparison: Comparison | None) -> None:
        """Receive the verifier's final comparison for the latest round."""

    def evaluate_block(self, block: Block) -> BlockComparison:
        """The coming rounds, before any is added to `state`. It is called once a block."""
        raise NotImplementedError(f"{type(self).__name__} must define evaluate_block")

    def conclude_block(self, block: Block, comparison: BlockComparison) -> None:
        """Receive the latest rounds, if every check's `evaluate_block` decided them.

        For those rounds it replaces `start_round`, `evaluate` and `conclude_round`.
        """

    def describe_claim(self) -> str:
        """The claim as one sentence, which begins the check's lines in a summary."""
        return ""

    def describe_consequence(self, last: RoundFigures) -> str:
        """What follows from the last round's inequality. It is shown only if the claim holds."""
        return ""

    def get_note(self) -> str:
        """Any detail of this game that the inequality does not show. It is the finding's note."""
        return ""

    def complete_finding(self, finding: Finding) -> Finding:
        """The verifier's finding, with any evidence that only the check can add."""
        return finding


type Claim = Callable[[KernelState], Check[Any]]
"""A function that creates a check for a game, such as a subclass of `Check`."""


def validate_claim(claim: Claim) -> Claim:
    if not callable(claim):
        raise InputError(f"{quote_value(claim)} is not a claim; make one, as with k29.theorem_for")
    return claim


def validate_constant(value: Number | None) -> Fraction | None:
    """A constant that a user puts in a bound in place of the proved one."""
    if value is not None and exact(value) < 0:
        raise InputError(f"a bound's constant cannot be negative; got {quote_value(value)}")
    return None if value is None else exact(value)

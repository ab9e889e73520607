"""What a check has found, over all the rounds so far."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple, NoReturn, Protocol

from k29.arithmetic.decimals import brief, format_outward
from k29.arithmetic.enclosure import (
    Real,
    get_lower,
    get_upper,
    is_at_most,
)
from k29.arithmetic.exact import quote_value
from k29.arithmetic.reported import as_reported
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict
from k29.errors import InputError
lazy from k29.report.notebook import render_finding

NO_ROUNDS = "no rounds were judged; a protocol gives its rounds only once, so keep them in a list"


def iterate_round_fields(rounds: object, *names: str) -> Iterator[list[Any]]:
    """These fields of each round that a user gives to a judge."""
    if not isinstance(rounds, Iterable):
        raise InputError(f"{type(rounds).__name__} is not rounds; of an outcome, give its moves")
    for n, round in enumerate(rounds, 1):
        if not all(hasattr(round, name) for name in names):
            fields = ", ".join(names)
            raise InputError(
                f"round {n} is {quote_value(round)}, but must have the fields {fields}"
            )
        yield [getattr(round, name) for name in names]


class Witness(Protocol):
    """Evidence of a violation, which prints in a line and can be saved whole."""

    def to_json(self) -> object: ...


class Result(ABC):
    """Anything that has a verdict.

    It has no truth value, so that "undecided" cannot pass for either answer. It is equal to its
    verdict, to that verdict's name, and to a result of the same type with the same content.
    """

    @property
    @abstractmethod
    def verdict(self) -> Verdict: ...

    def get_content(self) -> object:
        """What two results must share to be equal. By default a result equals only itself."""
        return id(self)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"a {type(self).__name__} has no truth value, since its verdict has three values; "
            'compare it with "holds", or use `.verdict`'
        )

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Verdict | str):
            return self.verdict == other
        return type(other) is type(self) and self.get_content() == other.get_content()


class RoundFigures(NamedTuple):
    """The two sides of a claim's inequality in one round."""

    round: int
    quantity: str
    figure: Real | float
    bound: Real


@dataclass(frozen=True, eq=False)
class Finding(Result):
    """The verdict on "figure ≤ bound in every round", with the most informative round.

    That is the first violated round; failing that, the first undecided one; failing that, the one
    with the largest ratio of figure to bound. With no rounds it is None.

    Examples
    --------
    >>> import k29
    >>> finding = k29.forecast([1, 0], kernel="constant").findings["theorem"]
    >>> finding.verdict, finding.round, finding.figure
    (<Verdict.HOLDS: 'holds'>, 1, Fraction(1, 4))
    """

    claim: str
    verdict: Verdict = UNDECIDED
    round: int | None = None
    quantity: str = ""
    figure: Real | float | None = None
    bound: Real | None = None
    witness: Witness | None = None
    note: str = ""
    _: KW_ONLY
    statement: str = ""
    """The claim, as a sentence."""
    last: RoundFigures | None = None
    """The inequality in the game's last round, if the claim holds."""
    consequence: str = ""
    """What follows from the last round's inequality, as a sentence, if the claim holds."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "figure", as_reported(self.figure))
        object.__setattr__(self, "bound", as_reported(self.bound))

    def get_content(self) -> object:
        return self.claim, self.to_json()

    def to_json(self, digits: int = 26) -> dict[str, Any]:
        """Plain values. A number is a pair of bounds with this many significant digits."""

        def encode_side(value: Real | float | None) -> object:
            return None if value is None else encode_bounds(value, digits)

        return {
            "verdict": str(self.verdict),
            "round": self.round,
            "quantity": self.quantity,
            "figure": encode_side(self.figure),
            "bound": encode_side(self.bound),
            "witness": None if self.witness is None else self.witness.to_json(),
            "note": self.note,
        }

    @property
    def comparison(self) -> str:
        """The inequality in `round`. Of a wide bound it shows the end that the verdict used."""
        if self.figure is None or self.bound is None:
            return ""
        figure, bound = self.figure, self.bound
        if self.verdict is not UNDECIDED:
            is_below = not isinstance(figure, float) and is_at_most(figure, bound)
            bound = get_lower(bound) if is_below else get_upper(bound)
        relation = {HOLDS: "≤", VIOLATED: ">", UNDECIDED: "against"}[self.verdict]
        return f"{self.quantity} {brief(figure)} {relation} {brief(bound)}".strip()

    @property
    def location(self) -> str:
        when = "closest" if self.verdict is HOLDS else "first"
        return "" if self.round is None else f"{when} in round {self.round:,}"

    def get_evidence(self) -> list[str]:
        """The lines that a summary shows beside the verdict. Only a proved claim comes first."""
        note = "" if self.note in self.statement else self.note
        where = ", ".join(filter(None, (self.comparison, self.location)))
        if self.verdict is not HOLDS:
            witness = "" if self.witness is None else f"witness: {self.witness}"
            lines = [where, witness, self.note, self.statement and f"The claim: {self.statement}"]
        elif self.last is None:
            lines = [self.statement, where, note]
        else:
            n, quantity, figure, bound = self.last
            comparison = replace(self, quantity=quantity, figure=figure, bound=bound).comparison
            lines = [self.statement, note, f"Last round: {comparison}.", self.consequence]
            if self.round not in (n, None):
                lines.append(f"(By ratio, {self.location}: {self.comparison}.)")
        return list(filter(None, lines))

    def __str__(self) -> str:
        witness = "" if self.witness is None else f"witness: {self.witness}"
        parts = f"{self.claim} {self.verdict}", self.comparison, self.location, witness, self.note
        return "; ".join(filter(None, parts))

    def _repr_html_(self) -> str:
        return render_finding(self)


def encode_bounds(value: Real | float, digits: int) -> str | list[str]:
    """A lower and an upper bound for JSON, or "inf" for an infinite loss."""
    return str(value) if isinstance(value, float) else list(format_outward(value, digits))

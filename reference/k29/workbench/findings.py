"""The findings of a chain and of its links."""

from collections.abc import Sequence
from dataclasses import dataclass

from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import Real, get_sign
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.findings import Finding
from k29.formatting import format_table

_SYMBOLS = {"<=": "≤>", "<": "<≥", ">=": "≥<", ">": ">≤", "=": "=≠"}
"""How a relation is printed when it holds, and when it is violated."""


@dataclass(frozen=True, eq=False)
class LinkFinding(Finding):
    """The finding of one link. `figure` is its left side, and `bound` its right.

    Examples
    --------
    >>> import k29
    >>> (link,) = k29.forecast([1, 0], claims=[k29.Chain("n <= 5")]).findings["claim"].links
    >>> link.comparison, int(link.least_room), int(link.most_room)
    ('2 ≤ 5', 3, 4)
    """

    relation: str = "<="
    least_room: Real | None = None
    most_room: Real | None = None
    """The range of the margin over the rounds: the side that should be larger, minus the other."""

    @property
    def comparison(self) -> str:
        if self.figure is None or self.bound is None:
            return ""
        symbol = _SYMBOLS[self.relation][self.verdict is VIOLATED]
        symbol = "against" if self.verdict is UNDECIDED else symbol
        return f"{brief(self.figure)} {symbol} {brief(self.bound)}"


@dataclass(frozen=True, eq=False)
class ChainFinding(LinkFinding):
    """The finding of the first violated link, or else of the first undecided, or else the last.

    Examples
    --------
    >>> import k29
    >>> finding = k29.forecast([1, 0], claims=[k29.Chain("0 < n < 2")]).findings["claim"]
    >>> [str(link.verdict) for link in finding.links]
    ['holds', 'violated']
    """

    links: Sequence[LinkFinding] = ()

    @property
    def table(self) -> str:
        """Each link's verdict, and the range of its margin."""
        rows = [["link", "verdict", "least room", "most room", "round", ""]]
        for number, link in enumerate(self.links, 1):
            margins = map(_format_margin, (link.least_room, link.most_room))
            is_identity = link.verdict is HOLDS and link.relation == "="
            round_text = "" if is_identity else str(link.round or "")
            rows.append([str(number), str(link.verdict), *margins, round_text, link.claim])
        return "\n".join(format_table(rows))


def _format_margin(margin: Real | None) -> str:
    if margin is None:
        return ""
    return brief(margin, 3) if get_sign(margin) else "0"

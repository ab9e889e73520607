"""The three verdicts, and the precision schedule that is tried before a check is undecided."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum
from typing import NoReturn

from k29.arithmetic.enclosure import PRECISION, Real, is_at_most
from k29.arithmetic.exact import validate_integer
from k29.errors import Indeterminate

MIN_BITS, MAX_BITS = 32, 4096


class Verdict(Enum):
    """Proved true, proved false, or neither within the budget.

    A verdict equals its string, and has no truth value.

    Examples
    --------
    >>> Verdict.HOLDS == "holds"
    True
    """

    HOLDS = "holds"
    UNDECIDED = "undecided"
    VIOLATED = "violated"

    def __bool__(self) -> NoReturn:
        raise TypeError("a verdict has three values: ask `verdict is Verdict.HOLDS`")

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Verdict):
            return self is other
        return self.value == other if isinstance(other, str) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.value)

    def __str__(self) -> str:
        return self.value


HOLDS, UNDECIDED, VIOLATED = Verdict.HOLDS, Verdict.UNDECIDED, Verdict.VIOLATED


def judge_at_most(figure: Real, bound: Real) -> Verdict:
    """Decide figure ≤ bound from the two enclosures alone.

    Parameters
    ----------
    figure, bound : Fraction or Enclosure
        The left and the right side.

    Returns
    -------
    Verdict
        Undecided if the enclosures overlap.

    Examples
    --------
    >>> from k29 import exact, pi
    >>> print(judge_at_most(pi(), exact(3)))
    violated
    """
    answer = is_at_most(figure, bound)
    return UNDECIDED if answer is None else HOLDS if answer else VIOLATED


def combine_verdicts(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the verdict on the conjunction of the claims."""
    found = set(verdicts)
    return VIOLATED if VIOLATED in found else HOLDS if found <= {HOLDS} else UNDECIDED


def validate_bits(bits: object) -> int:
    """Return the setting `bits` as an int, or raise `InputError`."""
    return validate_integer(bits, "bits", MIN_BITS, MAX_BITS)


def get_working_precision(bits: int) -> int:
    """The precision for gains of 2^−bits: the guard bits absorb the rounding of long sums."""
    return bits + 48


def get_precision_schedule(precision: int) -> tuple[int, ...]:
    """Return the precisions to try, in order, before a check is left undecided."""
    return precision, 2 * precision, 4 * precision, 8 * precision


def settle(question: Callable[[int], Verdict], precision: int = PRECISION) -> Verdict:
    """Repeat a check at increasing precision until it is decided.

    Parameters
    ----------
    question : callable
        Takes a precision in bits and returns a verdict, or raises `Indeterminate`.
    precision : int
        The first precision. It is then multiplied by 2, 4 and 8.

    Returns
    -------
    Verdict
        The first verdict that is not undecided, if there is one.

    Examples
    --------
    >>> from k29 import exact, exp
    >>> print(settle(lambda bits: judge_at_most(exp("-1e-100", bits), exact(1))))
    holds
    """
    for working_precision in get_precision_schedule(precision):
        with suppress(Indeterminate):
            if (verdict := question(working_precision)) is not UNDECIDED:
                return verdict
    return UNDECIDED

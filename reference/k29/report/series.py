"""The two sides of one claim's inequality in every round, as floats for drawing."""

import math
from array import array

import numpy as np

from k29.arithmetic.enclosure import Real, approximate, get_midpoint, get_sign
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict
from k29.claims.checks import Comparison
from k29.report.downsampling import Floats, Indices
from k29.report.typesetting import typeset_number, typeset_power_of_ten

VERDICTS = HOLDS, UNDECIDED, VIOLATED
_LOGARITHMIC_QUANTITIES = {
    "gain": ("tolerance", "tolerance"),
    "risk": ("capital", "capital before the round"),
    "promised capital": ("capital", "capital after the round"),
    "M(s0) + M(s1)": ("bound", "M(s)"),
}
"""The quantities that span many powers of ten, with the key and the label of each one's bound."""


def estimate_log10(value: Real | float) -> float:
    """Approximate log₁₀ `value`, also beyond the range of floats. It is −∞ for `value` ≤ 0."""
    if 0 < (estimate := approximate(value)) < math.inf or isinstance(value, float):
        return math.log10(estimate) if estimate > 0 else -math.inf
    if get_sign(value) in (0, -1) or (midpoint := get_midpoint(value)) <= 0:
        return -math.inf
    return math.log10(midpoint.numerator) - math.log10(midpoint.denominator)


class Series:
    """The verdicts are copied from the verifier's comparisons: no float decides one.

    If `is_logarithmic`, values and bounds are stored as decimal logarithms. `passing_verdict` is
    the verdict of a round that passes the check: "undecided" if an assumption is not proved.
    """

    def __init__(self, claim: str, quantity: str, passing_verdict: Verdict = HOLDS) -> None:
        self.claim, self.quantity, self._passing_verdict = claim, quantity, passing_verdict
        self.is_logarithmic = quantity in _LOGARITHMIC_QUANTITIES
        self.bound_key, self.bound_label = _LOGARITHMIC_QUANTITIES.get(quantity, ("bound",) * 2)
        self._rounds, self._verdict_indices = array("q"), array("b")
        self._values, self._bounds = array("d"), array("d")

    def __len__(self) -> int:
        return len(self._rounds)

    def append(self, n: int, comparison: Comparison) -> None:
        verdict, value, bound, *_ = comparison
        assert value is not None
        assert bound is not None
        convert = estimate_log10 if self.is_logarithmic else approximate
        self._rounds.append(n)
        verdict = self._passing_verdict if verdict is HOLDS else verdict
        self._verdict_indices.append(VERDICTS.index(verdict))
        self._values.append(convert(value))
        self._bounds.append(convert(bound))

    def extend(self, first_n: int, values: Floats, bounds: Floats) -> None:
        """Append consecutive rounds that pass the check."""
        if self.is_logarithmic:
            with np.errstate(divide="ignore"):
                values, bounds = np.log10(values.clip(0)), np.log10(bounds.clip(0))
        self._rounds.extend(range(first_n, first_n + len(values)))
        self._verdict_indices.extend([VERDICTS.index(self._passing_verdict)] * len(values))
        self._values.extend(values)
        self._bounds.extend(bounds)

    @property
    def rounds(self) -> Indices:
        return np.array(self._rounds, dtype=np.intp)

    @property
    def values(self) -> Floats:
        return np.array(self._values)

    @property
    def bounds(self) -> Floats:
        return np.array(self._bounds)

    @property
    def excess(self) -> Floats:
        """Each value minus its bound, on the scale on which they are drawn."""
        with np.errstate(invalid="ignore", over="ignore"):
            return self.values - self.bounds

    @property
    def worst_round(self) -> int | None:
        """The violated round with the largest `excess`."""
        if not (is_violated := self._select_verdict(VIOLATED)).any():
            return None
        return int(self.rounds[is_violated][np.nan_to_num(self.excess[is_violated]).argmax()])

    def get_rounds(self, verdict: Verdict) -> Indices:
        return self.rounds[self._select_verdict(verdict)]

    def format_comparison(self, index: int) -> tuple[str, Verdict]:
        """Return the inequality of the entry `index` as text, and its verdict."""
        verdict = VERDICTS[self._verdict_indices[index]]
        typeset = typeset_power_of_ten if self.is_logarithmic else typeset_number
        value, bound = typeset(self._values[index], 6), typeset(self._bounds[index], 6)
        relation = {HOLDS: "≤", VIOLATED: ">", UNDECIDED: "against"}[verdict]
        return f"{self.quantity} {value} {relation} {self.bound_label} {bound}", verdict

    def _select_verdict(self, verdict: Verdict) -> np.typing.NDArray[np.bool]:
        return np.equal(self._verdict_indices, VERDICTS.index(verdict))

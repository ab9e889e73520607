"""The running sum of a whole kernel, from those of its terms."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache, partial, reduce
from math import isnan

import numpy as np

from k29.arithmetic.double_word.balls import ZERO as ZERO_BALL, add
from k29.arithmetic.double_word.conversion import (
    Ball,
    convert_ratio,
    convert_real,
    convert_to_enclosure,
    convert_to_fixed,
)
from k29.arithmetic.double_word.machine import Floats
from k29.arithmetic.exact import ZERO, Point
from k29.fast_sums.compiled.features import create_feature_sums
from k29.fast_sums.compiled.gaussian import GaussianTermSum
from k29.fast_sums.compiled.pairwise import PairwiseTermSum
from k29.fast_sums.compiled.search import find_safe_point
from k29.fast_sums.compiled.sobolev import SobolevTermSum
from k29.fast_sums.compiled.term_sum import Offset, TermSum, enclose_stake, estimate_stake
from k29.fast_sums.factors import GaussianFactor, SobolevFactor
from k29.fast_sums.terms import ProductTerm
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section

_MAX_FEATURE_COUNT = 300
_NO_OFFSET = ZERO_BALL, ZERO_BALL


class CompiledSum(RunningSum):
    """For terms whose indicators do not see the first coordinate.

    Its sections raise `UnboundedError` for a value that double words cannot enclose.
    """

    def __init__(
        self,
        terms: Sequence[ProductTerm],
        dimension: int,
        precision: int,
        estimate_factor: Fraction,
    ) -> None:
        self.precision, self.estimate_factor = precision, estimate_factor
        self._term_sums = [term_sum for term in terms for term_sum in _create_sums(term, dimension)]
        self._point = np.zeros((dimension, 3))
        self._converted_x: Point | None = None
        self._selected_x: Point | None = None

    def add(self, z: Point, r: Fraction) -> None:
        if r:
            point, residual = self._convert_object(z[1:]), convert_ratio(*r.as_integer_ratio())
            point[0] = convert_ratio(*z[0].as_integer_ratio())
            for term_sum in self._term_sums:
                term_sum.add(z, point, residual)
            self._selected_x = None

    def section(self, x: Point) -> Section:
        def enclose_terms(t: Fraction) -> KernelTerms:
            total, diagonal = self._evaluate(x, convert_real(t))
            return convert_to_enclosure(total), convert_to_enclosure(diagonal)

        def estimate_terms(t: int) -> tuple[int, int]:
            numerator, denominator = self.estimate_factor.as_integer_ratio()
            total, diagonal = (
                convert_to_fixed(ball, self.precision) * denominator // numerator
                for ball in self._evaluate(x, convert_ratio(t, 1 << self.precision))
            )
            return total, diagonal

        return Section(enclose_terms, estimate_terms, partial(self._find_safe_move, x))

    def _evaluate(self, x: Point, t: Ball) -> tuple[Ball, Ball]:
        self._select_object(x)
        values = [term_sum.evaluate(t, _NO_OFFSET) for term_sum in self._term_sums]
        totals, diagonals, _ = zip(*values, strict=True)
        return reduce(add, totals), reduce(add, diagonals)

    def _find_safe_move(
        self, x: Point, intercept: Fraction, slope: Fraction, bits: int
    ) -> Fraction | None:
        self._select_object(x)
        offset = _convert_offset(intercept.as_integer_ratio(), slope.as_integer_ratio())
        term_sums, tolerance = self._term_sums, 1 / (1 << bits)
        if len(term_sums) == 1:
            high, low = term_sums[0].find_safe_point(offset, tolerance)
        else:
            high, low = find_safe_point(
                estimate_stake, enclose_stake, (term_sums, offset), tolerance
            )
        if isnan(high):
            return None
        # Both words are multiples of 2^−112.
        return Fraction(int(high * 2.0**112) + int(low * 2.0**112), 1 << 112)

    def _select_object(self, x: Point) -> None:
        """The terms' sums hold one line at a time, and several sections may be in use."""
        if x is not self._selected_x:
            z, point = (ZERO, *x), self._convert_object(x)
            for term_sum in self._term_sums:
                term_sum.select_query(z, point)
            self._selected_x = x

    def _convert_object(self, x: Point) -> Floats:
        """The object that is added is usually the one that was last asked about."""
        if x and x != self._converted_x:
            self._point[1:] = [convert_ratio(*t.as_integer_ratio()) for t in x]
            self._converted_x = x
        return self._point


@lru_cache(maxsize=16)
def _convert_offset(intercept: tuple[int, int], slope: tuple[int, int]) -> Offset:
    return convert_ratio(*intercept), convert_ratio(*slope)


def _create_sums(term: ProductTerm, dimension: int) -> Iterator[TermSum]:
    match term.factors:
        case [SobolevFactor(coordinates)] if coordinates.count(0) <= 1:
            yield SobolevTermSum(term, coordinates)
        case [GaussianFactor(coordinates) as factor] if 0 in coordinates:
            yield GaussianTermSum(term, factor, dimension)
        case _ if not term.count_keys() and term.is_expandable(_MAX_FEATURE_COUNT):
            yield from create_feature_sums(term, dimension)
        case _:
            yield PairwiseTermSum(term, dimension)

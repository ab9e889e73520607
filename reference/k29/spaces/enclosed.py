"""Enclosures of the norms that are not rational."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

from k29.arithmetic.enclosure import Enclosure, Real, get_lower, get_upper
from k29.arithmetic.exact import ONE, ZERO
from k29.arithmetic.jets import PRECISION, Index, Jet
from k29.errors import InputError
from k29.spaces.functions import format_location
from k29.spaces.quadrature import LocalFunction, Unbounded, enclose_integral
from k29.spaces.space import Norm

MAX_VARIABLES = 8

_FERMI_RATIO = Fraction(9, 10)
"""‖f‖² in the Fermi–Sobolev norm is at most that in the Sobolev norm, by Jensen's inequality. By
Wirtinger's, ∫f² − (∫f)² ≤ ∫f′²/π², it is at least this ratio of it for each coordinate."""


class NotSobolev(InputError):
    """A function could not be proved to have a finite norm."""


def enclose_norm_squared(
    f: LocalFunction, norms: Mapping[str, Norm], breaks: Mapping[str, Sequence[Fraction]], name: str
) -> Real:
    """Enclose ‖f‖² for f of one or more variables, continuous across the `breaks`.

    Bounds on the derivatives in every cell are also the proof that f is in the space.
    """
    if len(norms) > MAX_VARIABLES:
        raise InputError(
            f"{name} has more than {MAX_VARIABLES} variables, which is too many for a norm "
            "unless it is a short piecewise polynomial"
        )
    axes = [sorted({ZERO, *breaks.get(variable, ()), ONE}) for variable in norms]
    fermi_count = list(norms.values()).count(Norm.FERMI_SOBOLEV)
    try:
        if fermi_count == len(norms) == 1:
            mean = enclose_integral(f, _get_coefficient, axes)
            return mean**2 + enclose_integral(f, _square_slope, axes)
        sobolev = enclose_integral(f, _sum_squared_derivatives, axes)
    except Unbounded as error:
        location = format_location(norms, error.centre)
        raise NotSobolev(
            f"{name} is not proved to have a finite norm: near {location}, there is no bound on it "
            f"or on a derivative ({error})"
        ) from None
    lower = max(get_lower(sobolev), ZERO) * _FERMI_RATIO**fermi_count
    return Enclosure.between(lower, get_upper(sobolev), PRECISION)


def _sum_squared_derivatives(f: Jet, j: int, k: int) -> Real:
    """Σ (∂_S f)² over all sets S of coordinates, which includes the mixed derivatives."""
    squares = (_square_series(series, k) for series in _split_series(f, j))
    return sum(squares, _square_slope(f, j, k))


def _get_coefficient(f: Jet, j: int, k: int) -> Real:
    return f.terms.get((k,), ZERO)


def _square_slope(f: Jet, j: int, k: int) -> Real:
    """The part of `_sum_squared_derivatives` for the sets S that contain j."""
    slopes = map(_differentiate_series, _split_series(f, j))
    return sum((_square_series(slope, k) for slope in slopes), ZERO)


def _split_series(f: Jet, j: int) -> list[dict[int, Real]]:
    """The series along side j of each derivative in the other coordinates."""
    by_index: dict[Index, dict[int, Real]] = defaultdict(dict)
    for index, c in f.terms.items():
        by_index[index[:j] + index[j + 1 :]][index[j]] = c
    return list(by_index.values())


def _differentiate_series(series: dict[int, Real]) -> dict[int, Real]:
    return {order - 1: c * order for order, c in series.items() if order}


def _square_series(series: dict[int, Real], k: int) -> Real:
    """The coefficient of even order k in the series' square."""
    orders = (i for i in range(k // 2) if i in series and k - i in series)
    pairs = sum((series[i] * series[k - i] for i in orders), ZERO)
    return pairs * 2 + series.get(k // 2, ZERO) ** 2

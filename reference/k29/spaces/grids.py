"""Piecewise-linear functions, from knots on one coordinate or from a grid on several."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise, product
from math import prod
from typing import TypeGuard, cast

from k29.arithmetic.decimals import format_compact
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, ZERO, exact, is_in_unit_interval, quote_value
from k29.arithmetic.jets import Jet
from k29.arithmetic.ranges import Box
from k29.arithmetic.vectors import compute_inner_product
from k29.errors import InputError
from k29.expressions.series_backend import log
from k29.kernels.points import as_point
from k29.spaces.basis import HatBasis, evaluate_products, interpolate_corners
from k29.spaces.enclosed import NotSobolev, enclose_norm_squared
from k29.spaces.functions import Exposure, Function, Json, LossLike, Values
from k29.spaces.space import Norm, Space, Tensor

MAX_VALUES = 1_000_000


class Grid(Function):
    """The multilinear interpolant of `values` on a grid. Its squared norm is an exact rational.

    It is constant beyond an outer knot. `*` multiplies it by a number, or by a grid on other
    variables.

    Parameters
    ----------
    axes : mapping of str to sequence of numbers
        Each variable's knots, strictly increasing within [0, 1].
    values : array of numbers
        Nested in the order of the axes, or flat with the last axis varying fastest.

    Examples
    --------
    >>> import k29
    >>> f = k29.Grid({"p": [0, 1], "x1": [0, 1]}, [[0, 0], [0, 1]])
    >>> f(("1/2", "1/3")), k29.norm_squared(f)
    (Fraction(1, 6), Fraction(16, 9))
    """

    def __init__(self, axes: Mapping[str, Iterable[object]], values: object) -> None:
        self.axes = {name: _validate_knots(name, knots) for name, knots in axes.items()}
        self.variables, self.breaks = tuple(self.axes), self.axes
        self.values = _flatten_values(values, [len(knots) for knots in self.axes.values()])

    @cached_property
    def _bases(self) -> dict[str, HatBasis]:
        return {name: HatBasis(knots) for name, knots in self.axes.items()}

    def at(self, values: Values, precision: int) -> Fraction:
        point = [exact(values[name]) for name in self.variables]
        heights, denominator = evaluate_products(self._bases.values(), point)
        return sum((self.values[index] * height for index, height in heights), ZERO) / denominator

    def restrict_to_cell(self, cell: Box) -> Callable[[Values, int], Real]:
        corners = list(map(self, product(*cell)))
        return lambda values, _: interpolate_corners(
            cell, corners, [values[v] for v in self.variables]
        )

    def compute_norm_squared_in(self, space: Space, precision: int) -> Fraction:
        """In a sum of spaces that share only constants, the best split is f = (f − c) + c."""
        summand = space.select_summand(self.variables)
        tensor = summand.restrict_norm(self.variables, self.__str__)
        norm_squared = self.compute_norm_squared(tensor)
        others = (each.tensor for each in space.summands if each is not summand)
        if not (other_scale := sum((other.scale for other in others if other), ZERO)):
            return norm_squared
        # ‖1‖² is 1/scale in this summand, and 1/other_scale in the sum of the others. So the
        # minimum over c of ‖f − c‖² + c²/other_scale is ‖f‖² − ⟨f, 1⟩²/(1/scale + 1/other_scale).
        shifted = self.map_values(lambda value: value + 1).compute_norm_squared(tensor)
        inner_product = (shifted - norm_squared - 1 / tensor.scale) / 2
        return norm_squared - inner_product**2 / (1 / tensor.scale + 1 / other_scale)

    def compute_norm_squared(self, tensor: Tensor) -> Fraction:
        """Return vᵀ(G₁ ⊗ … ⊗ G_K)v/scale, for the Gram matrix Gⱼ of each axis's hats."""
        image = self.values
        for name, basis in self._bases.items():
            # The first axis is transformed and moved to the end. K steps restore the order.
            stride, gram = len(image) // len(basis), basis.compute_gram(tensor.norms[name])
            lines = (image[start::stride] for start in range(stride))
            image = [value for line in lines for value in gram.multiply(line)]
        return cast(Fraction, compute_inner_product(self.values, image)) / tensor.scale

    def compose_exposure(self, loss: LossLike) -> Function:
        form = Exposure.from_loss(loss)
        return _LogOdds(self) if form is Exposure.LOGIT else self.map_values(form.from_decision)

    def map_values(self, transform: Callable[[Fraction], Real]) -> Grid:
        """Return the grid with the same knots, and `transform` applied to each value."""
        return Grid(self.axes, list(map(transform, self.values)))

    def __mul__(self, other: object) -> Grid:
        """The product with a number, or with a grid on other variables."""
        if not isinstance(other, Grid):
            return self * Grid({}, [other])
        if shared := [name for name in self.variables if name in other.variables]:
            raise InputError(f"both factors have knots on {shared[0]}; use a formula for that")
        if len(self.values) * len(other.values) > MAX_VALUES:
            raise InputError(f"the product has more than {MAX_VALUES:,} values; use a formula")
        return Grid(self.axes | other.axes, [a * b for a in self.values for b in other.values])

    __rmul__ = __mul__

    def to_json(self) -> Json:
        axes = {name: list(map(str, knots)) for name, knots in self.axes.items()}
        return {"axes": axes, "values": list(map(str, self.values))}

    def __str__(self) -> str:
        if not self.axes:
            [value] = self.values
            return format_compact(value)
        if len(self.axes) > 1 or len(self.values) > 6:
            shape = " × ".join(str(len(knots)) for knots in self.axes.values())
            return f"the interpolant of {shape} knots on {', '.join(self.axes)}"
        [(name, knots)] = self.axes.items()
        pairs = (
            f"{format_compact(t)}:{format_compact(v)}"
            for t, v in zip(knots, self.values, strict=True)
        )
        return f"knots[{name}]({', '.join(pairs)})"


class _LogOdds(Function):
    """ln((1 − D)/D) for a piecewise-linear D. Its norm is enclosed."""

    def __init__(self, rule: Grid) -> None:
        self.rule, self.variables, self.breaks = rule, rule.variables, rule.breaks
        self._get_enclosure = cache(self._enclose_norm)
        if not all(0 < value < 1 for value in rule.values):
            raise NotSobolev(f"{self} has no norm: log loss needs 0 < D < 1 at every knot")

    def at(self, values: Values, precision: int) -> Real:
        return Exposure.LOGIT.from_decision(self.rule.at(values, precision), precision)

    def compute_norm_squared_in(self, space: Space, precision: int) -> Real:
        scale, norms = space.restrict_norm(self.variables, self.__str__)
        if not norms:
            return self.at({}, precision) ** 2 / scale
        return self._get_enclosure(*norms.items()) / scale

    def to_json(self) -> Json:
        return {"log_odds": self.rule.to_json()}

    def __str__(self) -> str:
        return f"ln(D/(1 − D)) for D = {self.rule}"

    def _enclose_norm(self, *norms: tuple[str, Norm]) -> Real:
        def evaluate_jets(cell: Box, jets: list[Jet]) -> Jet:
            rule: Jet = interpolate_corners(cell, list(map(self.rule, product(*cell))), jets)
            return log(-rule + ONE) - log(rule)

        return enclose_norm_squared(evaluate_jets, dict(norms), self.breaks, str(self))


def knots(pairs: Iterable[object], variable: str = "x1") -> Grid:
    """Create the piecewise-linear function through the given points.

    Parameters
    ----------
    pairs : iterable of (t, value), or mapping of t to value
        The t are strictly increasing within [0, 1].
    variable : str
        The coordinate on which the function depends.

    Returns
    -------
    Grid
        It is constant beyond the outer knots.

    Examples
    --------
    >>> import k29
    >>> k29.knots({0: 0, "1/2": 1})("1/8")
    Fraction(1, 4)
    """
    points = list(map(as_point, pairs.items() if isinstance(pairs, Mapping) else pairs))
    if any(len(point) != 2 for point in points):
        raise InputError("each knot must be a pair (t, value)")
    return Grid({variable: [t for t, _ in points]}, [value for _, value in points])


def tent(centre: object, half_width: object, variable: str = "p") -> Grid:
    """Create the soft neighbourhood max(0, 1 − |t − centre|/h).

    Parameters
    ----------
    centre : number
        In [0, 1].
    half_width : number
        h, which is positive.
    variable : str
        The coordinate t.

    Returns
    -------
    Grid
        If its support is inside [0, 1], its squared Sobolev norm is 2h/3 + 2/h.

    Examples
    --------
    >>> import k29
    >>> k29.tent("1/2", "1/4")
    <knots[p](0.25:0, 0.5:1, 0.75:0)>
    """
    centre, h = exact(centre), exact(half_width)
    if h <= 0 or not is_in_unit_interval(centre):
        raise InputError("a tent needs a centre in [0, 1] and a positive half-width")
    corners = sorted({max(centre - h, ZERO), centre, min(centre + h, ONE)})
    return knots([(t, 1 - abs(t - centre) / h) for t in corners], variable)


def _validate_knots(name: str, given: Iterable[object]) -> tuple[Fraction, ...]:
    knots = as_point(given)
    if not knots or not all(map(is_in_unit_interval, knots)):
        raise InputError(f"{name} needs one or more knots, all in [0, 1]")
    for a, b in pairwise(knots):
        if a >= b:
            raise InputError(
                f"the knots on {name} must be strictly increasing, "
                f"but {quote_value(b)} follows {quote_value(a)}"
            )
    return knots


def _is_nested(item: object) -> TypeGuard[Iterable[object]]:
    return isinstance(item, Sized) and not isinstance(item, str)


def _flatten_values(values: object, shape: Sequence[int]) -> list[Fraction]:
    rows = list(values) if _is_nested(values) else [values]
    if len(shape) > 1 and len(rows) == shape[0] and all(map(_is_nested, rows)):
        return [value for row in rows for value in _flatten_values(row, shape[1:])]
    if len(rows) != prod(shape) or any(map(_is_nested, rows)):
        raise InputError(f"the grid needs {' × '.join(map(str, shape)) or 1} values, one a knot")
    return list(map(exact, rows))

"""Fourier features: cosines of affine functions of the point."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.sizes import MAX_EXACT_BITS, get_bit_length
from k29.errors import InputError
from k29.expressions.formula import Formula
from k29.expressions.tree import Node, fold_tree
from k29.kernels.points import PointLike, as_point, get_coordinate_names
from k29.kernels.user_defined import Features

type _AffineForm = dict[str, Fraction]
"""The coefficient of each variable, and the constant term under the key `_CONSTANT`."""
_CONSTANT = ""


class Fourier(Features, builtin=True):
    """The feature map Φⱼ(z) = amplitudes[j]·cos(⟨frequencies[j], z⟩ + phases[j]).

    It admits objects outside [0, 1]. Its spec is `features(cos(...), ...)`, and `parse_kernel`
    returns a `Fourier` for every spec of that form.

    Parameters
    ----------
    frequencies : array of shape (feature_count, dimension)
        One row for each feature. In a forecasting game, column 0 multiplies p.
    phases : array of shape (feature_count,)
        The phases in radians.
    amplitudes : number or array of shape (feature_count,)
        The factor of each feature. Every number is taken at its exact value.

    Examples
    --------
    >>> Fourier([[20, 13], [0.5, -2]], [0, "1/3"]).spec(["p", "x1"])
    'features(cos(20*p + 13*x1 + 0), cos(1/2*p - 2*x1 + 1/3))'
    """

    frequencies: tuple[Point, ...]
    phases: Point
    amplitudes: Point

    def __init__(
        self, frequencies: Iterable[PointLike], phases: PointLike, amplitudes: PointLike = 1
    ) -> None:
        if isinstance(frequencies, str) or not isinstance(frequencies, Iterable):
            raise InputError("frequencies must be an array with one row for each feature")
        self.frequencies = tuple(map(as_point, frequencies))
        self.phases, self.amplitudes = as_point(phases), as_point(amplitudes)
        feature_count = len(self.frequencies)
        if len(self.amplitudes) == 1:
            self.amplitudes *= feature_count
        dimensions = set(map(len, self.frequencies))
        if len(dimensions) != 1 or 0 in dimensions:
            raise InputError("frequencies must have one or more rows, of one nonzero length")
        for name, values in ("phases", self.phases), ("amplitudes", self.amplitudes):
            if len(values) != feature_count:
                raise InputError(
                    f"frequencies has {feature_count} rows, but {name} has {len(values)} entries"
                )
        variables = get_coordinate_names(dimensions.pop(), forecast=False)
        rows = zip(self.amplitudes, self.frequencies, self.phases, strict=True)
        super().__init__([_format_feature(*row, variables) for row in rows], variables)


def create_features(formulas: Sequence[Formula], variables: Sequence[str]) -> Features:
    """Create the kernel of these features: a `Fourier` if all have its form, else `Features`."""
    try:
        amplitudes, angles = zip(
            *(_match_cosine(formula.tree) for formula in formulas), strict=True
        )
    except _NoMatch:
        return Features(formulas, variables)
    # The formulas are kept, and not generated from the arrays, so that the spec is the user's text.
    kernel = Fourier.__new__(Fourier)
    Features.__init__(kernel, formulas, variables)
    kernel.frequencies = tuple(tuple(form.get(name, ZERO) for name in variables) for form in angles)
    kernel.phases = tuple(form.get(_CONSTANT, ZERO) for form in angles)
    kernel.amplitudes = amplitudes
    return kernel


def _format_feature(
    amplitude: Fraction, frequencies: Point, phase: Fraction, variables: Sequence[str]
) -> str:
    terms = [f"{format_exact(w)}*{name}" for w, name in zip(frequencies, variables, strict=True)]
    angle = " + ".join([*terms, format_exact(phase)]).replace("+ -", "- ")
    return f"cos({angle})" if amplitude == 1 else f"{format_exact(amplitude)}*cos({angle})"


class _NoMatch(Exception):
    """The tree does not have the expected form."""


def _match_cosine(tree: Node) -> tuple[Fraction, _AffineForm]:
    """Return a and the form f if `tree` is a·cos(f), with a rational and f affine."""
    angles: list[_AffineForm] = []

    def apply(operation: str, *arguments: Any) -> _AffineForm:
        if operation != "cos":
            return _apply_affine(operation, *arguments)
        angles.extend(arguments)
        return {"cos()": ONE}  # No variable has this name.

    form = fold_tree(tree, apply)
    if len(angles) != 1 or form.keys() != {"cos()"}:
        raise _NoMatch
    return form["cos()"], angles.pop()


def _apply_affine(operation: str, *arguments: Any) -> _AffineForm:
    match operation, arguments:
        case "number", [number]:
            return {_CONSTANT: number}
        case "variable", [name]:
            return {name: ONE}
        case "negate", [form]:
            return _scale_form(form, -ONE)
        case "+", [left, right]:
            sums: _AffineForm = {
                name: left[name] + c if name in left else c for name, c in right.items()
            }
            return {**left, **sums}
        case "-", [left, right]:
            return _apply_affine("+", left, _scale_form(right, -ONE))
        case "*", [left, right] if left.keys() == {_CONSTANT}:
            return _scale_form(right, left[_CONSTANT])
        case "*", [left, right] if right.keys() == {_CONSTANT}:
            return _scale_form(left, right[_CONSTANT])
        case "/", [left, right] if right.keys() == {_CONSTANT} and right[_CONSTANT]:
            return _scale_form(left, 1 / right[_CONSTANT])
    raise _NoMatch


def _scale_form(form: _AffineForm, factor: Fraction) -> _AffineForm:
    scaled = {name: coefficient * factor for name, coefficient in form.items()}
    if max(map(get_bit_length, scaled.values())) > MAX_EXACT_BITS:
        raise _NoMatch
    return scaled

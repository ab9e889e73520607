"""Conversion of the functions that users give. Text is parsed, and never run as code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import prod
from typing import Any

from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import ONE, exact, quote_value
from k29.errors import InputError
from k29.expressions.formula import Formula
from k29.expressions.sympy_backend import is_sympy
from k29.kernels.base import Kernel
from k29.kernels.points import as_point, get_coordinate_names
from k29.spaces.categories import CategoryProduct
from k29.spaces.expansion import Expansion, resolve_kernel
from k29.spaces.exposures import ExposedRule, WithExposure
from k29.spaces.expressions import FormulaFunction, PythonFunction
from k29.spaces.functions import Exposure, Function, LossLike
from k29.spaces.grids import Grid, knots
from k29.spaces.space import Space

_EXPOSURE = re.compile(r"\s*exposure\s*\((.*)\)\s*", re.S)
_KNOTS = re.compile(r"(?:^|(?<=\))\*)knots(?:\[(\w+)\])?\(([^()]*)\)")
_SECTION = re.compile(r"(^[-+]?|[-+])(?:([\d.][^*()]*)\*)?section\(([^()]*)\)")


def norm_squared(
    f: object,
    kernel: Kernel | str = "sobolev",
    coordinates: Sequence[str] | None = None,
    precision: int = PRECISION,
) -> Real:
    """Compute ‖f‖² in a kernel's space.

    Parameters
    ----------
    f : number, str, sympy expression, Grid, Expansion or dict
        A formula, knots, kernel sections, or the `to_json()` of a witness.
    kernel : Kernel or str
        The kernel.
    coordinates : sequence of str, optional
        The names of the coordinates of the kernel's points, in order. By default they are the ones
        that `f` or the kernel's spec mentions, and a section's point is (p, x1, x2, …).
    precision : int
        The working precision in bits, for kernel sections.

    Returns
    -------
    Fraction or Enclosure
        The exact value, or an enclosure of it. It is never just an upper bound.

    Raises
    ------
    InputError
        If `f` is not proved to be in the space, or no norm is known for it there.

    Examples
    --------
    >>> import k29
    >>> k29.norm_squared("p^2", "fermi-sobolev")
    Fraction(13, 9)
    """
    coordinates = _infer_names(f, kernel) if coordinates is None else coordinates
    coordinates = [coordinates] if isinstance(coordinates, str) else coordinates
    space = Space(resolve_kernel(kernel, coordinates), coordinates)
    return as_function(f, space).compute_norm_squared_in(space, precision)


def as_rule(source: object, space: Space, loss: LossLike) -> Function:
    """A decision rule: any function, or `WithExposure(g)`, or the text `exposure(g)`."""
    if isinstance(source, str) and (match := _EXPOSURE.fullmatch(source)):
        source = WithExposure(match[1])
    elif isinstance(source, Mapping) and "exposure" in source:
        source = WithExposure(source["exposure"])
    if isinstance(source, WithExposure):
        return ExposedRule(as_function(source.g, space), Exposure.from_loss(loss))
    return as_function(source, space)


def as_function(source: object, space: Space) -> Function:
    """From a number, a formula (text or sympy), knots, an `Expansion`, code, or a `to_json()`."""
    function = _read_function(source, space)
    if unknown := [name for name in function.variables if name not in space.names]:
        known = ", ".join(space.names)
        raise InputError(f"{function} uses {unknown[0]}, but its variables here are: {known}")
    return function


def _infer_names(f: object, kernel: Kernel | str) -> Sequence[str]:
    source = f.variables if isinstance(f, Function) and not isinstance(f, Expansion) else f
    words = set(re.findall(r"\w+", f"{source} {kernel}"))
    objects = max(
        (int(word[1:] or 1) for word in words if re.fullmatch(r"x\d{0,3}", word)), default=0
    )
    if (size := _get_point_size(f)) is None:
        return get_coordinate_names(objects, forecast="p" in words) or ("x1",)
    # A spec that names as many objects as a point has numbers leaves no coordinate for p.
    return (
        get_coordinate_names(size, forecast=False)
        if objects == size
        else get_coordinate_names(size - 1)
    )


def _get_point_size(f: object) -> int | None:
    """How many numbers the first point has, if f is given by kernel sections."""
    match f:
        case Expansion(points=[first, *_]) | {"points": [first, *_]}:
            return len(as_point(first))
        case str() if section := _SECTION.match("".join(f.split())):
            return section[3].count(",") + 1
    return None


def _read_function(source: Any, space: Space) -> Function:
    match source:
        case Grid(axes={"x": _}) if "x1" not in source.axes:
            axes = {_resolve_name(name, space): knots for name, knots in source.axes.items()}
            return Grid(axes, source.values)
        case Expansion():
            return source.bind_names(space.names)
        case Function():
            return source
        case WithExposure():
            raise InputError("an exposure gives a decision rule; here, give the function itself")
        case {"axes": axes, "values": values, "categories": {**categories}}:
            return CategoryProduct(Grid(axes, values), _read_categories(categories))
        case {"axes": axes, "values": values}:
            return _read_function(Grid(axes, values), space)
        case {"points": points, "weights": weights}:
            return Expansion(space.kernel, points, weights).bind_names(space.names)
        case {"formula": text} | {"constant": text}:
            return _read_function(str(text), space)
        case str() if "knots" in source:
            factors = (
                _parse_knots(pairs, name, space) for name, pairs in _match_terms(_KNOTS, source)
            )
            return prod(factors, start=Grid({}, [ONE]))
        case str() if "section" in source:
            terms = list(_match_terms(_SECTION, source))
            weights = [sign + (weight or "1") for sign, weight, _ in terms]
            return _read_function(
                {"points": [z.split(",") for *_, z in terms], "weights": weights}, space
            )
        case list() | tuple() | Mapping():
            return knots(source, _resolve_name("", space))
    if callable(source) and not isinstance(source, Formula) and not is_sympy(source):
        return PythonFunction(source, space.names)
    formula = source if isinstance(source, Formula) else Formula(source)
    if "x" in formula.variables:
        formula = Formula(formula.renamed({"x": _resolve_name("x", space)}))
    return FormulaFunction(formula, space.names)


def _read_categories(categories: Mapping[object, object]) -> dict[str, dict[Fraction, Fraction]]:
    tables = {}
    for name, table in categories.items():
        if not isinstance(table, Mapping):
            raise InputError(f"categories[{name!r}] must map each code to a value")
        tables[str(name)] = {exact(code): exact(value) for code, value in table.items()}
    return tables


def _match_terms(pattern: re.Pattern[str], source: str) -> Iterator[tuple[str, ...]]:
    """The groups of each match, where the matches must make up the whole text."""
    text, position = "".join(source.split()), 0
    while position < len(text):
        if not (match := pattern.match(text, position)):
            raise InputError(
                f"cannot read {quote_value(source)}; write knots as knots[x1](0:0, 0.5:1, 1:0), "
                "with * between factors, and kernel sections as "
                "2*section(0.5, 0) - section(0.5, 1)"
            )
        position = match.end()
        yield match.groups("")


def _parse_knots(pairs: str, name: str, space: Space) -> Grid:
    points = [list(map(exact, pair.split(":"))) for pair in pairs.split(",")]
    return knots(points, _resolve_name(name, space))


def _resolve_name(name: str, space: Space) -> str:
    """The only object coordinate may be called x, and the only coordinate needs no name."""
    if name:
        return "x1" if name == "x" and "x1" in space.names and "x2" not in space.names else name
    first_name, *other_names = space.names
    if other_names:
        raise InputError(
            f"say which coordinate the knots are on, as in knots[{first_name}](0:0, 1:1)"
        )
    return first_name

"""Kernels from text, as on the command line and in traces."""

import ast
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from k29.arithmetic.exact import parse_number, quote_value, validate_integer
from k29.errors import InputError
from k29.expressions.parsing import SourceLookup, parse_syntax_tree
from k29.kernels.base import Kernel
from k29.kernels.bins import Bins
from k29.kernels.fermi_sobolev import FermiSobolev
from k29.kernels.gaussian import Gaussian
from k29.kernels.indicator import Indicator
from k29.kernels.points import MAX_DIMENSION, get_coordinate_names
from k29.kernels.polynomial import Constant, Polynomial
from k29.kernels.sobolev import Sobolev
lazy from k29.expressions.formula import Formula
lazy from k29.kernels.fourier import create_features
lazy from k29.kernels.user_defined import Expression

MAX_SPEC_LENGTH = 4_000_000
_MAX_DEPTH = 200

_PLAIN_KERNELS: dict[str, Callable[[], Kernel]] = {
    "sobolev": Sobolev,
    "fermi-sobolev": FermiSobolev,
    "constant": Constant,
    "indicator": Indicator,
}
_PARAMETRIC_KERNELS: dict[str, tuple[Callable[[Fraction], Kernel], str]] = {
    "gaussian": (Gaussian, "SIGMA"),
    "polynomial": (Polynomial, "DEGREE"),
    "bins": (Bins, "COUNT"),
}
"""The constructor of each kernel that takes a number, and the name of that number."""

_IDENTIFIER_PARTS = r"'|(?i:fermi-sobolev)| ?: ?[-+]?(?:[eEpP][-+]\d|[\w./%])*"
"""What makes `p'`, `fermi-sobolev` and `gaussian:1e-3` one identifier each for Python's parser."""
_COLUMN_NAME = re.compile(r"(?!(?:p\d*|x\d+|pi|E)$)[^\W\d].*")
"""The names of columns that can stand for a coordinate."""


def parse_kernel(
    spec: str, names: Sequence[str] = ("p",), *, column_names: Sequence[str] = ()
) -> Kernel:
    """Build the kernel that a spec describes. The spec is never executed, and names no file.

    Parameters
    ----------
    spec : str
        Text such as `sobolev[p]*indicator[x1] + 2*gaussian:0.1`.
    names : sequence of str
        The names of a point's coordinates, as `get_coordinate_names` returns them.
    column_names : sequence of str
        The names of the objects' columns, which the spec may use in place of x1, x2, ….

    Returns
    -------
    Kernel
        The kernel. Its own `spec` uses no column name.

    Examples
    --------
    >>> kernel = parse_kernel("sobolev[p]*indicator[city]", ["p", "x1"], column_names=["city"])
    >>> kernel.spec(["p", "x1"])
    'sobolev[p]*indicator[x1]'
    """
    if len(spec) > MAX_SPEC_LENGTH:
        raise InputError(f"a kernel's spec may have at most {MAX_SPEC_LENGTH:,} characters")
    text = _replace_column_names(spec, column_names)
    with parse_syntax_tree(text, len(text), _IDENTIFIER_PARTS) as (tree, get_source):
        return _build_kernel(tree, get_source, names, depth=1)


def read_kernel_spec(argument: str) -> str:
    """Return the spec that a user's argument stands for: itself, or for `@FILE` the file's text.

    Never pass it text from a trace or any other file, which could then name a file to read.

    Parameters
    ----------
    argument : str
        A spec, or `@` and the path of a UTF-8 file that contains one.

    Returns
    -------
    str
        The spec, not yet parsed.

    Examples
    --------
    >>> read_kernel_spec("gaussian:0.1")
    'gaussian:0.1'
    """
    if not argument.startswith("@"):
        return argument
    path = argument[1:]
    try:
        with open(path, encoding="utf-8-sig") as file:
            spec = file.read(MAX_SPEC_LENGTH + 1)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise InputError(f"cannot read the kernel file {quote_value(path)}: {cause}") from None
    if len(spec) > MAX_SPEC_LENGTH:
        raise InputError(
            f"the kernel file {quote_value(path)} has more than {MAX_SPEC_LENGTH:,} characters"
        )
    if not spec.strip():
        raise InputError(f"the kernel file {quote_value(path)} is empty")
    return spec.strip()


def as_kernel(
    kernel: Kernel | str,
    objects: int,
    *,
    forecast: bool = True,
    class_count: int | None = None,
    randomized: bool = False,
    column_names: Sequence[str] = (),
) -> Kernel:
    """Return the kernel for a game, parsing it if it is a spec.

    Parameters
    ----------
    kernel : Kernel or str
        A kernel or its spec.
    objects : int
        The number of object coordinates, K.
    forecast : bool
        Whether a point begins with the forecast. It does not in a decision game.
    class_count : int, optional
        The number of classes, if the forecast is a vector p1, p2, ….
    randomized : bool
        Whether the forecast is drawn at random, which admits a kernel that is discontinuous in it.
    column_names : sequence of str
        The names of the objects' columns, as for `parse_kernel`.

    Returns
    -------
    Kernel
        The kernel.

    Examples
    --------
    >>> as_kernel("bins:10[p]", 0, randomized=True)
    Bins(10).on(0)
    """
    validate_integer(objects, "the number of object coordinates", 0, MAX_DIMENSION)
    names = get_coordinate_names(objects, forecast=forecast, class_count=class_count)
    if isinstance(kernel, str):
        kernel = parse_kernel(kernel, names, column_names=column_names)
    if not isinstance(kernel, Kernel):
        raise InputError(f"{quote_value(kernel)} is neither a kernel nor a spec such as 'sobolev'")
    if not randomized and any(map(kernel.is_discontinuous_along, range(len(names) - objects))):
        raise InputError(
            "the kernel is not continuous in the forecast p, so a safe move may not exist; "
            "put the indicator on objects, as in sobolev[p]*indicator[x1], "
            "or randomize the forecasts"
        )
    return kernel


def _replace_column_names(spec: str, column_names: Sequence[str]) -> str:
    """Replace the name of column j by xj. A word of the grammar keeps its own meaning."""
    coordinates = {
        name: f"x{index}"
        for index, name in enumerate(column_names, 1)
        if _COLUMN_NAME.fullmatch(name) and name.lower() not in _PLAIN_KERNELS
    }
    if not coordinates:
        return spec
    alternatives = "|".join(map(re.escape, sorted(coordinates, key=len, reverse=True)))
    pattern = rf"(?i:fermi-sobolev)|(?<![\w.])(?:{alternatives})(?![\w.]|\s*+[(:])"
    return re.sub(pattern, lambda match: coordinates.get(match[0], match[0]), spec)


def _build_kernel(
    node: ast.expr, get_source: SourceLookup, names: Sequence[str], depth: int
) -> Kernel:
    def build_child(child: ast.expr, child_names: Sequence[str] = names) -> Kernel:
        return _build_kernel(child, get_source, child_names, depth + 1)

    if depth > _MAX_DEPTH:
        raise InputError(f"a kernel's parts may be nested at most {_MAX_DEPTH} deep")
    match node:
        case ast.Call(ast.Name("features"), [_, *_] as formulas, []):
            return create_features([Formula(get_source(formula)) for formula in formulas], names)
        case ast.Call(ast.Name("expression"), [formula], []):
            return Expression(get_source(formula), names)
        case ast.Call(ast.Name(name), [parameter], []) if name.lower() in _PARAMETRIC_KERNELS:
            constructor, _ = _PARAMETRIC_KERNELS[name.lower()]
            return constructor(parse_number(get_source(parameter).strip('"')))
        case ast.BinOp(left, ast.Add(), right):
            return build_child(left) + build_child(right)
        case ast.BinOp(left, ast.Mult(), right):
            for scale, kernel in (left, right), (right, left):
                if _is_number(scale):
                    return build_child(kernel) * parse_number(get_source(scale))
            return build_child(left) * build_child(right)
        case ast.Subscript(kernel, subscript):
            elements = subscript.elts if isinstance(subscript, ast.Tuple) else [subscript]
            indices = [i for element in elements for i in _get_indices(get_source(element), names)]
            return build_child(kernel, [names[index] for index in indices]).on(*indices)
    return _build_named_kernel(get_source(node))


def _build_named_kernel(source: str) -> Kernel:
    """Build a kernel from `name` or `name:number`."""
    name, colon, parameter = (part.strip() for part in source.partition(":"))
    name = name.lower().replace("_", "-")
    if name in _PLAIN_KERNELS and not colon:
        return _PLAIN_KERNELS[name]()
    if name in _PARAMETRIC_KERNELS:
        constructor, parameter_name = _PARAMETRIC_KERNELS[name]
        try:
            number = parse_number(parameter)
        except InputError as error:
            raise InputError(
                f"{quote_value(source)} needs a number, as in {name}:{parameter_name}; {error}"
            ) from None
        return constructor(number)
    forms = [f"{name}:{parameter}" for name, (_, parameter) in _PARAMETRIC_KERNELS.items()]
    raise InputError(
        f"{quote_value(source)} is not a kernel; the kernels are "
        f"{', '.join([*_PLAIN_KERNELS, *forms])}, features(...), expression(...), "
        "and their sums and products"
    )


def _is_number(node: ast.expr) -> bool:
    return not any(isinstance(child, ast.Name) for child in ast.walk(node))


def _get_indices(name: str, names: Sequence[str]) -> list[int]:
    """Return the index of a coordinate. With class forecasts, p stands for all of p1, p2, …."""
    if name in names:
        return [names.index(name)]
    class_indices = [index for index, other in enumerate(names) if re.fullmatch(r"p\d+", other)]
    if name == "p" and class_indices:
        return class_indices
    raise InputError(f"{quote_value(name)} is not one of the coordinates: {', '.join(names)}")

"""The parser of a kernel's spec and of its formulas. It never executes them."""

import ast
import operator
import re
from collections.abc import Callable, Sequence
from functools import partial, reduce

from flint import arb, fmpq

from k29.specification import arithmetic, kernels
from k29.specification.algorithm import KernelFunction, Vector
from k29.specification.arithmetic import ONE, Real, SpecificationError
from k29.specification.kernels import Kernel
from k29.specification.parsing.fields import parse_number

type Formula = Callable[[Vector], Real]

MAX_SPEC_LENGTH = 4_000_000
_PARAMETER = re.compile(r":\s*([-+]?(?:[eEpP][-+]\d|[\w./%])+)")
_OPERATORS: dict[type[ast.operator], Callable[[Real, Real], Real]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: arithmetic.compute_quotient,
    ast.Pow: arithmetic.raise_to_power,
}
_FUNCTIONS: dict[str, Callable[[Real], Real]] = {
    name: partial(arithmetic.apply_function, name)
    for name in ("exp", "log", "sqrt", "cos", "sin", "cosh", "sinh", "tanh")
}
_FUNCTIONS["abs"] = arithmetic.compute_magnitude
_EXTREMA = {"min": arithmetic.minimum, "max": arithmetic.maximum}


def parse_kernel(spec: str, names: Sequence[str]) -> Kernel:
    """Parse a kernel's spec, without executing any of it.

    Parameters
    ----------
    spec
        Text such as ``sobolev[p]*indicator[x1] + 2*gaussian:0.1``.
    names
        The coordinates of a point: p, x1, x2, …. Classes have p1, p2, …, and decisions no p.

    Returns
    -------
    Kernel
        Its `evaluate` takes two tuples of `flint.fmpq`.

    Examples
    --------
    >>> parse_kernel("2*fermi-sobolev", ["p"]).evaluate((fmpq(1, 4),), (fmpq(3, 4),))
    43/24
    """
    if len(spec) > MAX_SPEC_LENGTH or "#" in spec:
        raise SpecificationError(f"a kernel must have at most {MAX_SPEC_LENGTH} characters, no #")
    # These substitutions make the spec a one-line Python expression.
    source = _PARAMETER.sub(r'("\1")', re.sub("(?i)fermi-sobolev", "fermi_sobolev", spec))
    source = " ".join(source.replace("^", "**").split()).encode("ascii", "replace").decode()
    try:
        return _build_kernel(ast.parse(source.replace("'", "_"), mode="eval").body, source, names)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise SpecificationError(f"cannot parse the kernel {spec[:60]!r}: {error}") from None


def _build_kernel(node: ast.expr, source: str, names: Sequence[str]) -> Kernel:
    build = partial(_build_kernel, source=source, names=names)
    match node:
        case ast.Call(ast.Name("features"), [_, *_] as formulas, []):
            features = [_build_formula(formula, source, names) for formula in formulas]
            K: KernelFunction = partial(kernels.evaluate_features, features)
            return Kernel(K, partial(kernels.bound_on_cube, K, len(names), len(features)))
        case ast.Call(ast.Name("expression"), [formula], []):
            f = _build_formula(formula, source, [*names, *(name + "'" for name in names)])
            K = lambda a, b: f((*a, *b))  # noqa: E731
            return Kernel(K, partial(kernels.bound_on_cube, K, len(names)), is_positive=False)
        case ast.Name(name):
            return _build_builtin(name.lower(), None, names)
        case ast.Call(ast.Name(name), [parameter], []):
            number = parse_number(_get_text(parameter, source).strip('"'))
            return _build_builtin(name.lower(), number, names)
        case ast.BinOp(left, ast.Add(), right):
            return kernels.combine_kernels(operator.add, build(left), build(right))
        case ast.BinOp(left, ast.Mult(), right):
            factors = [
                build(factor)
                if any(isinstance(part, ast.Name) for part in ast.walk(factor))
                else _build_scale(parse_number(_get_text(factor, source)))
                for factor in (left, right)
            ]
            return kernels.combine_kernels(operator.mul, *factors)
        case ast.Subscript(inner, index):
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            selected = [_get_text(part, source) for part in parts]
            if "p" in selected and (classes := [n for n in names if re.fullmatch(r"p\d+", n)]):
                selected = [n for name in selected for n in (classes if name == "p" else [name])]
            if selected and len(set(selected) & set(names)) == len(selected):
                indices = [names.index(name) for name in selected]
                return kernels.select_coordinates(_build_kernel(inner, source, selected), indices)
    text = _get_text(node, source)[:60]
    raise SpecificationError(f"{text!r} is not a kernel on ({', '.join(names)})")


def _build_builtin(name: str, parameter: fmpq | None, names: Sequence[str]) -> Kernel:
    """Each diagonal is constant, or convex in each coordinate and largest at (1, …, 1)."""

    def build(
        K: KernelFunction, bounded: Sequence[str] = (), discontinuous: Sequence[str] = ()
    ) -> Kernel:
        corner = (ONE,) * len(names)
        return Kernel(K, lambda: K(corner, corner), frozenset(bounded), frozenset(discontinuous))

    match name, parameter:
        case "sobolev", None:
            return build(kernels.evaluate_sobolev, bounded=names)
        case "fermi_sobolev", None:
            return build(kernels.evaluate_fermi_sobolev, bounded=names)
        case "constant", None:
            return kernels.build_constant(ONE)
        case "indicator", None:
            return build(kernels.evaluate_indicator, discontinuous=names)
        case "bins", fmpq() as count if count == 1:
            return build(lambda a, b: ONE, bounded=names)
        case "bins", fmpq() as count if count.q == 1 and 1 < count <= 10**6:
            return build(
                partial(kernels.evaluate_bins, int(count)), bounded=names, discontinuous=names
            )
        case "gaussian", fmpq() as sigma if sigma > 0:
            return build(partial(kernels.evaluate_gaussian, sigma))
        case "polynomial", fmpq() as degree if degree.q == 1 and 0 <= degree <= 100:
            return build(partial(kernels.evaluate_polynomial, degree), bounded=names)
    text = name if parameter is None else f"{name}:{parameter}"
    raise SpecificationError(f"the specification has no kernel {text[:60]!r}")


def _build_scale(scale: fmpq) -> Kernel:
    if scale <= 0:
        raise SpecificationError(f"a kernel's scale must be positive; got {scale}")
    return kernels.build_constant(scale)


def _build_formula(node: ast.expr, source: str, names: Sequence[str]) -> Formula:
    """The function of a point whose coordinates have these `names`."""
    text, build = _get_text(node, source), partial(_build_formula, source=source, names=names)
    match node:
        case ast.Constant():
            number = parse_number(text)
            return lambda z: number
        case ast.Name("pi"):
            return lambda z: arb.pi()
        case ast.Name("E"):
            return lambda z: arb(1).exp()
        case ast.Name() if text in names:
            return operator.itemgetter(names.index(text))
        case ast.UnaryOp(ast.UAdd(), operand):
            return build(operand)
        case ast.UnaryOp(ast.USub(), operand):
            f = build(operand)
            return lambda z: -f(z)
        case ast.BinOp(left, symbol, right) if type(symbol) in _OPERATORS:
            combine, f, g = _OPERATORS[type(symbol)], build(left), build(right)
            return lambda z: arithmetic.limit_size(combine(f(z), g(z)))
        case ast.Call(ast.Name(name), [argument], []) if name.lower() in _FUNCTIONS:
            function, f = _FUNCTIONS[name.lower()], build(argument)
            return lambda z: function(f(z))
        case ast.Call(ast.Name(name), [_, _, *_] as arguments, []) if name.lower() in _EXTREMA:
            combine, parts = _EXTREMA[name.lower()], list(map(build, arguments))
            return lambda z: reduce(combine, [part(z) for part in parts])
    raise SpecificationError(f"{text[:60]!r} is not a formula in ({', '.join(names)})")


def _get_text(node: ast.expr, source: str) -> str:
    """The text of `node` in the one-line ASCII `source`. Python's own value of 0.1 is inexact."""
    return source[node.col_offset : node.end_col_offset]

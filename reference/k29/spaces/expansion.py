"""Combinations of kernel sections: the functions that every kernel's space contains."""

from collections.abc import Iterable, Sequence
from copy import copy

from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import exact, quote_value
from k29.arithmetic.vectors import compute_inner_product
from k29.errors import InputError
from k29.formatting import format_count
from k29.kernels.base import Kernel
from k29.kernels.points import as_point, get_coordinate_names
from k29.kernels.specs import parse_kernel
from k29.spaces.functions import Function, Json, Values
from k29.spaces.space import Space


def resolve_kernel(kernel: Kernel | str, names: Sequence[str]) -> Kernel:
    """Return `kernel`, parsed if it is a spec, for points whose coordinates have these `names`."""
    if isinstance(kernel, str):
        return parse_kernel(kernel, names)
    if not isinstance(kernel, Kernel):
        raise InputError(f"{quote_value(kernel)} is neither a kernel nor a spec such as 'sobolev'")
    return kernel


class Expansion(Function):
    """The function f = Σ aᵢ·𝐊(zᵢ, ·). Its values are computed by this defining sum.

    Parameters
    ----------
    kernel : Kernel or str
        𝐊. A spec calls the coordinates of a point p, x1, x2, ….
    points : iterable of points
        The zᵢ: each a number, or a sequence of numbers.
    weights : iterable of numbers
        The aᵢ.

    Examples
    --------
    >>> import k29
    >>> f = k29.Expansion("polynomial:1", [0, 1], [1, -2])
    >>> f("1/2"), f.norm_squared()
    (Fraction(-2, 1), Fraction(5, 1))
    """

    def __init__(
        self, kernel: Kernel | str, points: Iterable[object], weights: Iterable[object]
    ) -> None:
        self.points, self.weights = list(map(as_point, points)), list(map(exact, weights))
        if len(self.points) != len(self.weights):
            raise InputError(f"{len(self.points)} points cannot have {len(self.weights)} weights")
        size, *other_sizes = set(map(len, self.points)) or {1}
        if other_sizes:
            raise InputError("the points must all have the same number of coordinates")
        self.variables = get_coordinate_names(size - 1)
        self.kernel = resolve_kernel(kernel, self.variables)
        self._prefix = "f = "
        for point in self.points:
            self.kernel.check(point)

    def bind_names(self, names: Sequence[str]) -> Expansion:
        """Return the same sum as a function of the coordinates `names`, printed without "f = "."""
        if any(len(point) != len(names) for point in self.points):
            raise InputError(f"a section's point needs one number for each of: {', '.join(names)}")
        bound = copy(self)
        bound.variables, bound._prefix = tuple(names), ""
        return bound

    def __call__(self, z: object = (), precision: int = PRECISION) -> Real:
        """Return f(`z`), for a point in the kernel's domain."""
        self.kernel.check(point := as_point(z))
        if self.points and len(point) != len(self.variables):
            raise InputError(f"f takes {len(self.variables)} numbers, not {len(point)}")
        return self._sum_sections(point, precision)

    def at(self, values: Values, precision: int) -> Real:
        return self._sum_sections([values[name] for name in self.variables], precision)

    def norm_squared(self, precision: int = PRECISION) -> Real:
        """Compute ‖f‖² = Σ aᵢ·f(zᵢ) in the space of the expansion's own kernel.

        Parameters
        ----------
        precision : int
            The working precision in bits.

        Returns
        -------
        Fraction or Enclosure
            A Fraction if the kernel's values are rational.

        Examples
        --------
        >>> import k29
        >>> k29.Expansion("fermi-sobolev", [0], [3]).norm_squared()
        Fraction(12, 1)
        """
        values = [self._sum_sections(z, precision) for z in self.points]
        return compute_inner_product(values, self.weights)

    def compute_norm_squared_in(self, space: Space, precision: int) -> Real:
        if space.names != self.variables or not self._has_kernel(space.kernel):
            raise InputError(f"no norm is known for {self}: they are sections of another kernel")
        return self.norm_squared(precision)

    def to_json(self) -> Json:
        points = [list(map(str, point)) for point in self.points]
        return {"points": points, "weights": list(map(str, self.weights))}

    def __str__(self) -> str:
        return f"{self._prefix}Σ aᵢ·𝐊(zᵢ, ·) over {format_count(len(self.points), 'point')}"

    def _sum_sections(self, point: Sequence[Real], precision: int) -> Real:
        values = [self.kernel.value(point, z, precision) for z in self.points]
        return compute_inner_product(values, self.weights)

    def _has_kernel(self, kernel: Kernel) -> bool:
        own, names = self.kernel, self.variables
        try:
            return own is kernel or (
                type(own) is type(kernel) and own.spec(names) == kernel.spec(names)
            )
        except InputError:  # A kernel that is Python code has no spec.
            return False

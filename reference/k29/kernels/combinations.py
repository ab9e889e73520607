"""Sums, products, multiples and restrictions of kernels.

Each is positive semi-definite if its operands are.
"""

from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction

from k29.arithmetic.decimals import format_exact
from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import Point, quote_value, validate_integer
from k29.errors import InputError
from k29.kernels.base import Kernel
from k29.kernels.points import MAX_DIMENSION
from k29.kernels.supremum import BranchAndBoundKernel

_MAX_INDEX = 10 * MAX_DIMENSION
"""A point has up to MAX_DIMENSION object coordinates after those of the forecast."""


class _BinaryKernel(BranchAndBoundKernel):
    """A pointwise operation on two kernels, on the intersection of their domains."""

    def __init__(self, left: Kernel, right: Kernel) -> None:
        self.left, self.right = left, right

    @property
    def operands(self) -> tuple[Kernel, ...]:
        return self.left, self.right

    @abstractmethod
    def _combine_values(self, left: Real, right: Real) -> Real:
        """Apply the operation, which is increasing in both arguments where they are nonnegative."""

    def value(self, a: Sequence[Real], b: Sequence[Real], precision: int) -> Real:
        return self._combine_values(
            self.left.value(a, b, precision), self.right.value(a, b, precision)
        )

    def diagonal(self, z: Sequence[Real], precision: int) -> Real:
        return self._combine_values(
            self.left.diagonal(z, precision), self.right.diagonal(z, precision)
        )

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        left, right = (kernel.c_squared(dimension, precision) for kernel in self.operands)
        return self._combine_values(left, right)

    def check(self, point: Point) -> None:
        self.left.check(point)
        self.right.check(point)

    def _bound_diagonal(self, dimension: int, precision: int) -> Real:
        left, right = (kernel._bound_diagonal(dimension, precision) for kernel in self.operands)
        return self._combine_values(left, right)


class Sum(_BinaryKernel, builtin=True):
    """𝐊₁ + 𝐊₂. Its space contains the functions of both, with norms that are no larger."""

    def __init__(self, left: Kernel, right: Kernel) -> None:
        super().__init__(left, right)
        norms = filter(None, (left.one_norm_squared, right.one_norm_squared))
        self.one_norm_squared = min(norms, default=None)

    def _combine_values(self, left: Real, right: Real) -> Real:
        return left + right

    def spec(self, names: Sequence[str]) -> str:
        return f"{self.left.spec(names)}+{self.right.spec(names)}"

    def __repr__(self) -> str:
        return f"({self.left!r} + {self.right!r})"


class Product(_BinaryKernel, builtin=True):
    """𝐊₁·𝐊₂. Its space contains each product f·g, with a norm of at most ‖f‖·‖g‖."""

    def __init__(self, left: Kernel, right: Kernel) -> None:
        super().__init__(left, right)
        if left.one_norm_squared and right.one_norm_squared:
            self.one_norm_squared = left.one_norm_squared * right.one_norm_squared

    def _combine_values(self, left: Real, right: Real) -> Real:
        return left * right

    def spec(self, names: Sequence[str]) -> str:
        return f"{_format_operand(self.left, names)}*{_format_operand(self.right, names)}"

    def __repr__(self) -> str:
        return f"({self.left!r} * {self.right!r})"


class Scaled(Kernel, builtin=True):
    """scale·𝐊 for a rational scale > 0."""

    def __init__(self, scale: Fraction, kernel: Kernel) -> None:
        if scale <= 0:
            raise InputError(f"a kernel's scale must be positive, not {quote_value(scale)}")
        self.scale, self.kernel = scale, kernel
        if kernel.one_norm_squared:
            self.one_norm_squared = kernel.one_norm_squared / scale

    @property
    def operands(self) -> tuple[Kernel, ...]:
        return (self.kernel,)

    def value(self, a: Sequence[Real], b: Sequence[Real], precision: int) -> Real:
        return self.kernel.value(a, b, precision) * self.scale

    def diagonal(self, z: Sequence[Real], precision: int) -> Real:
        return self.kernel.diagonal(z, precision) * self.scale

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        return self.kernel.c_squared(dimension, precision) * self.scale

    def check(self, point: Point) -> None:
        self.kernel.check(point)

    def spec(self, names: Sequence[str]) -> str:
        return f"{format_exact(self.scale)}*{_format_operand(self.kernel, names)}"

    def __repr__(self) -> str:
        return f"({self.kernel!r} * '{format_exact(self.scale)}')"

    def _enclose_supremum(self, dimension: int, precision: int) -> Real:
        return self.kernel.enclose_c_squared(dimension, precision) * self.scale

    def _bound_diagonal(self, dimension: int, precision: int) -> Real:
        return self.kernel._bound_diagonal(dimension, precision) * self.scale


class OnCoordinates(Kernel, builtin=True):
    """A kernel that is applied to the coordinates with the given indices."""

    def __init__(self, kernel: Kernel, coordinates: Sequence[int]) -> None:
        self.coordinates = [
            validate_integer(index, "a coordinate", 0, _MAX_INDEX) for index in coordinates
        ]
        if not coordinates or len(set(coordinates)) < len(coordinates):
            raise InputError("choose one or more coordinates, each of them once")
        self.kernel, self.one_norm_squared = kernel, kernel.one_norm_squared

    @property
    def operands(self) -> tuple[Kernel, ...]:
        return (self.kernel,)

    def value(self, a: Sequence[Real], b: Sequence[Real], precision: int) -> Real:
        return self.kernel.value(self.project_point(a), self.project_point(b), precision)

    def diagonal(self, z: Sequence[Real], precision: int) -> Real:
        return self.kernel.diagonal(self.project_point(z), precision)

    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        return self.kernel.c_squared(self._project_dimension(dimension), precision)

    def check(self, point: Point) -> None:
        self.kernel.check(self.project_point(point))

    def is_discontinuous_along(self, coordinate: int) -> bool:
        indices = self.coordinates
        return coordinate in indices and self.kernel.is_discontinuous_along(
            indices.index(coordinate)
        )

    def spec(self, names: Sequence[str]) -> str:
        projected_names = self.project_point(names)
        return f"{_format_operand(self.kernel, projected_names)}[{','.join(projected_names)}]"

    def __repr__(self) -> str:
        return f"{self.kernel!r}.on({', '.join(map(str, self.coordinates))})"

    def _enclose_supremum(self, dimension: int, precision: int) -> Real:
        return self.kernel.enclose_c_squared(self._project_dimension(dimension), precision)

    def _bound_diagonal(self, dimension: int, precision: int) -> Real:
        return self.kernel._bound_diagonal(self._project_dimension(dimension), precision)

    def _count_operations(self, dimension: int) -> int:
        return self.kernel._count_operations(len(self.coordinates))

    def _project_dimension(self, dimension: int) -> int:
        return len(self.project_point(range(dimension)))

    def project_point[T](self, point: Sequence[T]) -> tuple[T, ...]:
        """Return the chosen coordinates of `point`."""
        if max(self.coordinates) >= len(point):
            raise InputError(
                f"the kernel asks for coordinate {max(self.coordinates)}, counted from 0, "
                f"but points have only {len(point)}"
            )
        return tuple(point[index] for index in self.coordinates)


def _format_operand(kernel: Kernel, names: Sequence[str]) -> str:
    spec = kernel.spec(names)
    return f"({spec})" if isinstance(kernel, _BinaryKernel | Scaled) else spec

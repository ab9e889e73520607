"""The interface of a kernel."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import ClassVar

from k29.arithmetic.elementary import sqrt
from k29.arithmetic.enclosure import PRECISION, Real
from k29.arithmetic.exact import Point, exact, is_in_unit_interval, quote_value
from k29.errors import InputError
from k29.kernels.defining_sum import PlainSum, RunningSum
from k29.kernels.points import as_point
lazy from k29.kernels.combinations import OnCoordinates, Product, Scaled, Sum

_FORMULA_METHODS = ("value", "factor", "features", "diagonal")
_FORMULA_PROPERTIES = (
    "positive",
    "one_norm_squared",
    "c_squared",
    "diagonal",
    "spec",
    "create_plain_sum",
    "running_sum",
)


class Kernel(ABC):
    """A kernel on points z = (p, x₁, …, x_K), or on objects x alone when it serves a Predictor.

    Kernels combine with + and *. A subclass defines `value` and `c_squared`, and sets
    `positive = True` if the kernel is positive semi-definite. The parameter `dimension` of a method
    counts all the coordinates of a point.

    Examples
    --------
    >>> import k29
    >>> kernel = k29.FermiSobolev().on(0) * k29.Indicator().on(1)
    >>> kernel(["1/4", 7], ["3/4", 7])
    Fraction(43, 48)
    """

    one_norm_squared: Fraction | None = None
    """An upper bound on ‖1‖², if the constant functions are known to be in the kernel's space."""
    builtin_type: ClassVar[type[Kernel] | None] = None
    """The class of k29 whose formula this class computes, or None if the formula is the user's."""

    def __init_subclass__(cls, *, builtin: bool = False) -> None:
        """Reset what a subclass inherits about a built-in formula if it overrides that formula."""
        parent = cls.builtin_type
        if builtin:
            cls.builtin_type = cls
        elif parent and any(_is_overridden(cls, parent, name) for name in _FORMULA_METHODS):
            cls.builtin_type = None
            for name in _FORMULA_PROPERTIES:
                if not _is_overridden(cls, parent, name):
                    setattr(cls, name, getattr(Kernel, name))

    @property
    def operands(self) -> tuple[Kernel, ...]:
        """The kernels that this one combines."""
        return ()

    @cached_property
    def positive(self) -> bool:
        """Whether the kernel is positive semi-definite by construction, as every bound requires."""
        return self.builtin_type is not None and all(kernel.positive for kernel in self.operands)

    @property
    def has_stated_constant(self) -> bool:
        """Whether c_F² rests on a value that the user supplied, and is checked as stated."""
        if self.builtin_type is None or _is_overridden(type(self), self.builtin_type, "c_squared"):
            return True
        return any(kernel.has_stated_constant for kernel in self.operands)

    def __call__(self, a: object, b: object, precision: int = PRECISION) -> Real:
        """Evaluate the kernel at two points of its domain.

        Parameters
        ----------
        a, b : number or sequence of numbers
            Points with equally many coordinates, each taken at its exact value.
        precision : int
            The working precision in bits.

        Returns
        -------
        Fraction or Enclosure
            𝐊(a, b).

        Examples
        --------
        >>> import k29
        >>> k29.Polynomial(2)([1, "1/2"], [1, 1])
        Fraction(25, 4)
        """
        first, second = as_point(a), as_point(b)
        if len(first) != len(second):
            raise InputError(
                f"points of {len(first)} and {len(second)} coordinates cannot be compared"
            )
        self.check(first)
        self.check(second)
        return self.value(first, second, precision)

    @abstractmethod
    def value(self, a: Sequence[Real], b: Sequence[Real], precision: int) -> Real:
        """Return 𝐊(a, b) by its definition, for exact or enclosed coordinates."""

    def diagonal(self, z: Sequence[Real], precision: int) -> Real:
        """Return 𝐊(z, z), for exact or enclosed coordinates."""
        return self.value(z, z, precision)

    @abstractmethod
    def c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        """Return a certified upper bound on 𝐊(z, z) over the domain.

        Parameters
        ----------
        dimension : int
            The number of coordinates of a point.
        precision : int
            The working precision in bits.

        Returns
        -------
        Fraction or Enclosure
            A number that is at least c_F². For a single built-in kernel it is c_F².

        Examples
        --------
        >>> import k29
        >>> k29.FermiSobolev().c_squared(2)
        Fraction(16, 9)
        """

    def enclose_c_squared(self, dimension: int, precision: int = PRECISION) -> Real:
        """Enclose c_F², the supremum of 𝐊(z, z) over the unit cube, from both sides.

        Parameters
        ----------
        dimension : int
            The number of coordinates of a point.
        precision : int
            The working precision in bits. Above 160, combinations and formulas also get a budget
            for branch and bound, which grows with it.

        Returns
        -------
        Fraction or Enclosure
            An enclosure of the supremum, or `c_squared` if `has_stated_constant`. Where a game has
            points outside the cube, its c_F² is the maximum of this and of their 𝐊(z, z).

        Examples
        --------
        >>> import k29
        >>> kernel = k29.parse_kernel("features(p) + features(1 - p)")
        >>> kernel.c_squared(1), kernel.enclose_c_squared(1, 256)
        (Fraction(2, 1), Fraction(1, 1))
        """
        if self.has_stated_constant:
            return self.c_squared(dimension, precision)
        return self._enclose_supremum(dimension, precision)

    def c_f(self, dimension: int, precision: int = PRECISION) -> Real:
        """Return the square root of `c_squared`.

        Parameters
        ----------
        dimension : int
            The number of coordinates of a point.
        precision : int
            The working precision in bits.

        Returns
        -------
        Fraction or Enclosure
            A number that is at least c_F.

        Examples
        --------
        >>> import k29
        >>> k29.FermiSobolev().c_f(2)
        Fraction(4, 3)
        """
        return sqrt(self.c_squared(dimension, precision), precision)

    def check(self, point: Point) -> None:
        """Raise `InputError` if `point` is outside the domain, by default the unit cube."""
        for coordinate in point:
            if not is_in_unit_interval(coordinate):
                raise InputError(
                    f"{quote_value(coordinate)} is outside [0, 1], the kernel's domain"
                )

    def is_discontinuous_along(self, coordinate: int) -> bool:
        """Return whether the kernel is known to be discontinuous in this coordinate."""
        return any(kernel.is_discontinuous_along(coordinate) for kernel in self.operands)

    def spec(self, names: Sequence[str]) -> str:
        """Return the text from which `parse_kernel` builds this kernel.

        Parameters
        ----------
        names : sequence of str
            The names of the coordinates.

        Returns
        -------
        str
            The spec. A kernel that is defined by Python code has none, and raises `InputError`.

        Examples
        --------
        >>> import k29
        >>> (2 * k29.Sobolev().on(1)).spec(["p", "x1"])
        '2*sobolev[x1]'
        """
        raise InputError(
            "a kernel made of Python code cannot be written to a trace; give it by formulas"
        )

    def create_plain_sum(self, dimension: int, precision: int) -> RunningSum:
        """Create the defining sum, which faster sums are tested against."""
        return PlainSum(self.value, precision)

    def running_sum(self, dimension: int, precision: int) -> RunningSum:
        """Create the running sum of a kernel that `fast_sums` has no entry for.

        A subclass overrides this to supply a faster sum than the defining one.
        """
        return self.create_plain_sum(dimension, precision)

    def on(self, *coordinates: int) -> Kernel:
        """Restrict the kernel to some coordinates of a point.

        Parameters
        ----------
        *coordinates : int
            Distinct indices, counted from 0.

        Returns
        -------
        Kernel
            The kernel that applies this one to those coordinates, in that order.

        Examples
        --------
        >>> import k29
        >>> k29.Indicator().on(1)([0, 5], [1, 5])
        Fraction(1, 1)
        """
        return OnCoordinates(self, coordinates)

    def __add__(self, other: Kernel) -> Kernel:
        return Sum(self, other) if isinstance(other, Kernel) else NotImplemented

    def __mul__(self, other: object) -> Kernel:
        return Product(self, other) if isinstance(other, Kernel) else Scaled(exact(other), self)

    __rmul__ = __mul__

    def _enclose_supremum(self, dimension: int, precision: int) -> Real:
        """Enclose c_F². A built-in kernel whose `c_squared` is not attained must override this."""
        return self.c_squared(dimension, precision)

    def _bound_diagonal(self, dimension: int, precision: int) -> Real:
        """Return an upper bound on 𝐊(z, z) over the unit cube, avoiding branch and bound."""
        return self.c_squared(dimension, precision)

    def _count_operations(self, dimension: int) -> int:
        """Estimate the cost of one call of `diagonal`, in interval operations."""
        return (
            sum(kernel._count_operations(dimension) for kernel in self.operands) or 10 * dimension
        )


def _is_overridden(subclass: type[Kernel], parent: type[Kernel], name: str) -> bool:
    return getattr(subclass, name, None) is not getattr(parent, name, None)

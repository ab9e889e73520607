"""The operators and functions of ball arithmetic, in terms of the machine's opcodes."""

from abc import ABC, abstractmethod
from fractions import Fraction
from typing import Self

from k29.arithmetic.double_word.opcodes import Opcode
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import HALF

type Scalar = Real | int


class BallOperations(ABC):
    """What an `IntervalArray` and a graph's `Node` share. Either mixes with a `Scalar`."""

    __slots__ = ()
    __array_ufunc__ = None
    """NumPy arrays and enclosures leave a mixed operation to this class."""

    @classmethod
    @abstractmethod
    def apply_opcode(cls, opcode: Opcode, *operands: Self | Scalar) -> Self:
        """Apply an element-wise opcode."""

    def __add__(self, other: Self | Scalar) -> Self:
        return self.apply_opcode(Opcode.ADD, self, other)

    def __radd__(self, other: Scalar) -> Self:
        return self + other

    def __sub__(self, other: Self | Scalar) -> Self:
        return self + -other

    def __rsub__(self, other: Scalar) -> Self:
        return -self + other

    def __mul__(self, other: Self | Scalar) -> Self:
        return self.apply_opcode(Opcode.MULTIPLY, self, other)

    def __rmul__(self, other: Scalar) -> Self:
        return self * other

    def __truediv__(self, other: Self | Scalar) -> Self:
        if isinstance(other, Fraction | int) and other:
            return self * (1 / Fraction(other))
        return self.apply_opcode(Opcode.DIVIDE, self, other)

    def __rtruediv__(self, other: Scalar) -> Self:
        return self.apply_opcode(Opcode.DIVIDE, other, self)

    def __pos__(self) -> Self:
        return self

    def __neg__(self) -> Self:
        return self.apply_opcode(Opcode.NEGATE, self)

    def __abs__(self) -> Self:
        return self.maximum(-self)

    def __pow__(self, exponent: int) -> Self:
        if not isinstance(exponent, int):
            raise TypeError(f"** takes an int exponent; got {type(exponent).__name__}")
        if exponent < 0:
            return 1 / self**-exponent
        if exponent < 2:
            return self if exponent else self * 0 + 1
        root = self ** (exponent // 2)
        return root * root * self if exponent % 2 else root * root

    def maximum(self, other: Self | Scalar) -> Self:
        return self.apply_opcode(Opcode.MAXIMUM, self, other)

    def minimum(self, other: Self | Scalar) -> Self:
        return -(-self).maximum(-other)

    def sqrt(self) -> Self:
        return self.apply_opcode(Opcode.SQRT, self)

    def exp(self) -> Self:
        return self.apply_opcode(Opcode.EXP, self)

    def log(self) -> Self:
        return self.apply_opcode(Opcode.LOG, self)

    def cos(self) -> Self:
        return self.apply_opcode(Opcode.COS, self)

    def sin(self) -> Self:
        return self.apply_opcode(Opcode.SIN, self)

    def cosh(self) -> Self:
        growth = self.maximum(-self).exp()
        return (growth + 1 / growth) * HALF

    def sinh(self) -> Self:
        return (self.exp() - (-self).exp()) * HALF

    def tanh(self) -> Self:
        """Both exponents are at most 0, so no argument overflows."""
        rising, falling = (2 * self.minimum(0)).exp(), (-2 * self.maximum(0)).exp()
        return (rising - falling) / (rising + falling)

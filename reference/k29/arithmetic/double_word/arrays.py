"""Arrays of intervals with double-word midpoints."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, starmap
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from k29.arithmetic.double_word.balls import ROUND_DOWN, two_sum
from k29.arithmetic.double_word.conversion import (
    TINY,
    Ball,
    convert_ratio,
    convert_real,
    convert_to_enclosure,
)
from k29.arithmetic.double_word.graph import Dependency, Node, create_input
from k29.arithmetic.double_word.machine import Floats, Integers, sum_prefixes
from k29.arithmetic.double_word.opcodes import Opcode
from k29.arithmetic.double_word.operations import BallOperations, Scalar
from k29.arithmetic.double_word.program import Layout, Program
from k29.arithmetic.enclosure import Enclosure

type Mask = NDArray[np.bool_]
type Selection = slice | Integers | Mask


class IntervalArray(BallOperations):
    """A one-dimensional array of intervals. Each operation's result contains the true values.

    Operators take another array of the same length, an int, a `Fraction` or an `Enclosure`. Nothing
    raises on overflow or outside a function's domain: the element becomes unbounded, and no
    comparison with it is certain. `<`, `<=`, `>` and `>=` give the mask of the elements for which
    the relation is *proved*, so `~(a <= b)` does not mean `a > b`.

    Parameters
    ----------
    balls
        The high words, low words and radii, with shape (3, length). Use a `from_` method instead.

    Examples
    --------
    >>> x = IntervalArray.from_reals([Fraction(1, 3), Fraction(1, 2), 2])
    >>> (x * (1 - x) <= Fraction(23, 100)).tolist()
    [True, False, True]
    >>> Fraction(17, 6) in x.cumsum()[-1]
    True
    """

    __slots__ = ("balls",)

    def __init__(self, balls: Floats) -> None:
        self.balls = balls

    @classmethod
    def from_reals(cls, values: Iterable[Scalar]) -> IntervalArray:
        """Enclose ints, Fractions or Enclosures."""
        return cls._from_balls(map(convert_real, values))

    @classmethod
    def from_fractions(cls, values: Iterable[Fraction]) -> IntervalArray:
        """Enclose Fractions, faster than `from_reals`."""
        ratios = list(map(Fraction.as_integer_ratio, values))
        try:
            integers = np.fromiter(chain.from_iterable(ratios), np.int64, 2 * len(ratios))
        except OverflowError:
            return cls._from_balls(starmap(convert_ratio, ratios))
        numerators, denominators = integers[0::2], integers[1::2]
        quotients = cls.from_integers(numerators) / cls.from_integers(denominators)
        is_float = (denominators & denominators - 1 == 0) & (np.abs(numerators * 1.0) < 2.0**53)
        return cls.where(is_float, cls.from_floats(numerators / denominators), quotients)

    @classmethod
    def from_floats(cls, values: ArrayLike) -> IntervalArray:
        """Hold float64 values exactly."""
        high = np.asarray(values).astype(np.float64, casting="safe")
        if np.asarray(values).dtype.kind in "iu" and np.any(np.abs(high) >= 2.0**53):
            raise ValueError("integers from 2^53 are not exact floats; use from_integers")
        return cls(np.stack([high, np.zeros_like(high), np.zeros_like(high)]))

    @classmethod
    def from_integers(cls, values: Integers) -> IntervalArray:
        """Hold int64 values exactly, as the sum of their upper and lower 32 bits."""
        high, low = two_sum((values >> 32) * 2.0**32, (values & 0xFFFFFFFF) * 1.0)  # type: ignore[arg-type]
        return cls(np.stack([high, low, np.zeros(len(values))]))

    @classmethod
    def full(cls, length: int, value: Scalar) -> IntervalArray:
        """Repeat one value."""
        return cls(np.repeat(_get_balls(value), length, axis=1))

    @classmethod
    def concatenate(cls, arrays: Sequence[IntervalArray]) -> IntervalArray:
        return cls(np.concatenate([array.balls for array in arrays], axis=1))

    @classmethod
    def where(
        cls, mask: Mask, a: IntervalArray | Scalar, b: IntervalArray | Scalar
    ) -> IntervalArray:
        """Take a where `mask` is true, and b elsewhere."""
        return cls(np.where(mask, _get_balls(a), _get_balls(b)))

    @classmethod
    def _from_balls(cls, balls: Iterable[Ball]) -> IntervalArray:
        return cls(np.fromiter(chain.from_iterable(balls), np.float64).reshape(-1, 3).T.copy())

    @classmethod
    def apply_opcode(cls, opcode: Opcode, *operands: IntervalArray | Scalar) -> IntervalArray:
        return _get_operation(opcode, len(operands))(operands)[0]

    def __len__(self) -> int:
        return int(self.balls.shape[1])

    @overload
    def __getitem__(self, index: int) -> Enclosure: ...

    @overload
    def __getitem__(self, index: Selection) -> IntervalArray: ...

    def __getitem__(self, index: int | Selection) -> Enclosure | IntervalArray:
        """An element as an `Enclosure` (`Indeterminate` if it is unbounded), or a subarray."""
        if isinstance(index, int | np.integer):
            return convert_to_enclosure(self.balls[:, index].tolist())
        if isinstance(index, slice):
            return IntervalArray(self.balls[:, index])
        if index.dtype == np.bool_:
            return IntervalArray(self.balls[:, index])
        return IntervalArray(self.balls.take(index, axis=1))

    def __setitem__(self, index: Selection, values: IntervalArray | Scalar) -> None:
        self.balls[:, index] = _get_balls(values)

    def __le__(self, other: IntervalArray | Scalar) -> Mask:
        difference = self - other
        return difference._is_negative() | np.all(difference.balls == 0, axis=0)

    def __ge__(self, other: IntervalArray | Scalar) -> Mask:
        return -self <= -other

    def __lt__(self, other: IntervalArray | Scalar) -> Mask:
        return (self - other)._is_negative()

    def __gt__(self, other: IntervalArray | Scalar) -> Mask:
        return -self < -other

    def __bool__(self) -> bool:
        raise TypeError("an IntervalArray has no truth value; compare it, or use len()")

    def __repr__(self) -> str:
        return f"IntervalArray({self.balls[0]} ± {self.balls[2]})"

    def _is_negative(self) -> Mask:
        """ROUND_DOWN covers the low word and this test's roundings, and TINY its underflow."""
        high, _, radius = self.balls
        return np.asarray(high * -ROUND_DOWN > radius + TINY) & self.is_bounded()

    def is_bounded(self) -> Mask:
        return np.asarray(np.isfinite(self.balls).all(axis=0))

    def approximate(self) -> Floats:
        """Floats near the midpoints, for figures and hints. No verdict may use them."""
        return np.array(self.balls[0])

    def sum_prefixes(self) -> IntervalArray:
        """The sums of the first 0, 1, …, len(self) elements."""
        out = np.empty((3, len(self) + 1))
        sum_prefixes(np.ascontiguousarray(self.balls), out)
        return IntervalArray(out)

    def cumsum(self) -> IntervalArray:
        """The sum of the elements up to and including each."""
        return self.sum_prefixes()[1:]


class ArrayFunction:
    """A graph as a function from arrays for its `inputs` to arrays for its `outputs`."""

    def __init__(self, inputs: Sequence[Node], outputs: Sequence[Node]) -> None:
        self._input_count, self._layout = len(inputs), Layout(inputs)
        self._program = Program(self._layout, outputs)
        self._outputs = outputs

    def __call__(self, arguments: Sequence[IntervalArray | Scalar]) -> list[IntervalArray]:
        return [IntervalArray(balls) for balls in self.compute_table(arguments)]

    def compute_table(self, arguments: Sequence[IntervalArray | Scalar]) -> Floats:
        """The outputs' balls, with shape (output count, 3, length)."""
        lengths = {len(array) for array in arguments if isinstance(array, IntervalArray)}
        if len(lengths) != 1:
            raise ValueError(f"arrays must have one length; got {sorted(lengths)}")
        (length,), layout = lengths, self._layout
        columns = np.empty((len(layout.columns), 3, length))
        for column, argument in zip(columns[: self._input_count], arguments, strict=True):
            column[:] = _get_balls(argument)
        scalars = np.empty((len(layout.scalars), 3, 1))
        self._program.run_rows(columns, scalars, np.array([[0, length]], dtype=np.int64))
        table = np.empty((len(self._outputs), 3, length))
        for row, node in zip(table, self._outputs, strict=True):
            row[:] = (
                columns[layout.columns[node]]
                if node.varies_by_row
                else scalars[layout.scalars[node]]
            )
        return table


@cache
def _get_operation(opcode: Opcode, operand_count: int) -> ArrayFunction:
    """The calls may share the registers, since compiled code holds the global interpreter lock."""
    inputs = [create_input(Dependency.ROW) for _ in range(operand_count)]
    return ArrayFunction(inputs, [Node.apply_opcode(opcode, *inputs)])


def _get_balls(value: IntervalArray | Scalar) -> Floats:
    if isinstance(value, IntervalArray):
        return value.balls
    return np.array(convert_real(value)).reshape(3, 1)

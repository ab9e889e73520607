"""Vectors of WIDTH floats for compiled code, so that a loop keeps its sums in registers.

They take +, − and ·, `compilation.fma` and the functions here, each lane by IEEE 754. LLVM splits
them into whatever the CPU has, so the results do not depend on it. `balls.two_sum` and
`balls.multiply_pairs` work on them unchanged.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.types import Type
from numba.core.typing.context import Context
from numba.core.typing.templates import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from k29.arithmetic.double_word.compilation import Definition, call_llvm_intrinsic, define_intrinsic

WIDTH = 8
type Vector = Any
"""A vector exists only in compiled code."""

_LLVM_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_ZEROS = _LLVM_VECTOR([0.0] * WIDTH)


class _VectorType(Type):
    def __init__(self) -> None:
        super().__init__(f"float64x{WIDTH}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Type) -> None:
        super().__init__(manager, numba_type, _LLVM_VECTOR)  # type: ignore[no-untyped-call]


_VECTOR = _VectorType()


def _define_operator(function: Callable[..., Any], instruction: str, operand_count: int) -> None:
    def get_result_type(a: Type, b: Type = _VECTOR) -> Type | None:
        return _VECTOR if a == b == _VECTOR else None

    def generate_code(
        context: BaseContext, builder: ir.IRBuilder, _: Signature, operands: Sequence[ir.Value]
    ) -> ir.Value:
        return getattr(builder, instruction)(*operands)

    type_callable(function)(lambda context: get_result_type)
    lower_builtin(function, *[_VectorType] * operand_count)(generate_code)


_define_operator(operator.add, "fadd", 2)
_define_operator(operator.sub, "fsub", 2)
_define_operator(operator.mul, "fmul", 2)
_define_operator(operator.neg, "fneg", 1)


def _repeat_value(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    vector = ir.VectorType(value.type, WIDTH)(ir.Undefined)
    for lane in range(WIDTH):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


def _define_broadcast(typing_context: Context, value: Type) -> Definition:
    return define_intrinsic(_VECTOR(types.float64), _repeat_value)


def _define_load(
    typing_context: Context, array: types.Array, start: Type, stop: Type
) -> Definition:
    def generate_code(
        context: BaseContext, builder: ir.IRBuilder, _: Signature, operands: Sequence[ir.Value]
    ) -> ir.Value:
        values, start, stop = operands
        address = builder.gep(context.make_array(array)(context, builder, values).data, [start])
        lanes = ir.VectorType(start.type, WIDTH)(list(range(WIDTH)))
        mask = builder.icmp_signed("<", lanes, _repeat_value(builder, builder.sub(stop, start)))
        return call_llvm_intrinsic("masked.load", builder, address, ir.IntType(32)(8), mask, _ZEROS)

    assert array.is_c_contig
    return _VECTOR(array, types.int64, types.int64), generate_code


def _define_select(typing_context: Context, condition: Type, a: Type, b: Type) -> Definition:
    return define_intrinsic(
        _VECTOR(_VECTOR, _VECTOR, _VECTOR),
        lambda builder, test, a, b: builder.select(builder.fcmp_ordered(">", test, _ZEROS), a, b),
    )


def _define_absolute(typing_context: Context, vector: Type) -> Definition:
    return define_intrinsic(_VECTOR(_VECTOR), partial(call_llvm_intrinsic, "fabs"))


def _define_get_lane(typing_context: Context, vector: Type, lane: Type) -> Definition:
    return define_intrinsic(types.float64(_VECTOR, types.int64), ir.IRBuilder.extract_element)


broadcast: Any = intrinsic(_define_broadcast)
"""broadcast(value) has `value` in every lane."""
load_vector: Any = intrinsic(_define_load)
"""load_vector(array, start, stop) has array[start:stop], and 0 in the lanes beyond `stop`."""
select_if_positive: Any = intrinsic(_define_select)
"""select_if_positive(condition, a, b) has a where condition > 0, and b elsewhere."""
get_absolute: Any = intrinsic(_define_absolute)
get_lane: Any = intrinsic(_define_get_lane)

"""The compiled interpreter for programs on arrays of balls.

One interpreter serves every kernel, so no kernel needs compiling. It runs each instruction on up
to LANE_COUNT rows at a time, in a loop that LLVM vectorises. The order of the operations, sums
included, is fixed by this source and not by the width of the CPU's vectors.

An array of balls has the shape (3, length): the high words, the low words and the radii. A table
is a stack of such arrays.
"""

import numpy as np
from numpy.typing import NDArray

from k29.arithmetic.double_word import balls, elementary
from k29.arithmetic.double_word.compilation import (
    compile_entry_point,
    compile_inline,
    compile_subroutine,
)
from k29.arithmetic.double_word.conversion import Ball
from k29.arithmetic.double_word.gaussian_exponent import (
    add_coordinate,
    finish_exponent,
    split_query,
)
from k29.arithmetic.double_word.opcodes import LANE_COUNT, Opcode

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]


@compile_inline
def load_ball(array: Floats, index: int) -> Ball:
    """An unsigned index spares numba the test for a negative one, which prevents vectorisation."""
    i = np.uint64(index)
    return array[0, i], array[1, i], array[2, i]


@compile_inline
def store_ball(array: Floats, index: int, ball: Ball) -> None:
    i = np.uint64(index)
    array[0, i], array[1, i], array[2, i] = ball


@compile_subroutine
def _apply_operation(opcode: int, out: Floats, a: Floats, b: Floats, width: int) -> None:
    if opcode == Opcode.ADD:
        for i in range(width):
            store_ball(out, i, balls.add(load_ball(a, i), load_ball(b, i)))
    elif opcode == Opcode.MULTIPLY:
        for i in range(width):
            store_ball(out, i, balls.multiply(load_ball(a, i), load_ball(b, i)))
    elif opcode == Opcode.NEGATE:
        for i in range(width):
            store_ball(out, i, balls.negate(load_ball(a, i)))
    elif opcode == Opcode.EXP:
        for i in range(width):
            store_ball(out, i, elementary.reduce_exp_argument(load_ball(a, i)))
        for i in range(width):
            store_ball(out, i, elementary.sum_exp_series(load_ball(out, i)))
        for i in range(width):
            store_ball(out, i, elementary.finish_exp(load_ball(a, i), load_ball(out, i)))
    elif opcode in (Opcode.COS, Opcode.SIN):
        for i in range(width):
            store_ball(out, i, elementary.cos(load_ball(a, i), opcode - Opcode.COS.value))
    elif opcode == Opcode.DIVIDE:
        for i in range(width):
            store_ball(out, i, balls.divide(load_ball(a, i), load_ball(b, i)))
    elif opcode == Opcode.MAXIMUM:
        for i in range(width):
            store_ball(out, i, balls.maximum(load_ball(a, i), load_ball(b, i)))
    elif opcode == Opcode.EQUAL:
        for i in range(width):
            store_ball(out, i, balls.compare_exact(load_ball(a, i), load_ball(b, i)))
    elif opcode in (Opcode.SQRT, Opcode.SQRT_OF_NONNEGATIVE):
        for i in range(width):
            store_ball(out, i, balls.sqrt(load_ball(a, i), opcode == Opcode.SQRT_OF_NONNEGATIVE))
    elif opcode == Opcode.LOG:
        for i in range(width):
            store_ball(out, i, elementary.log(load_ball(a, i)))
    else:
        for i in range(width):
            store_ball(out, i, balls.get_relative_error(load_ball(a, i)))


@compile_subroutine
def _apply_step(opcode: int, out: Floats, column: Floats, start: int, b: Ball, width: int) -> None:
    if opcode == Opcode.GAUSSIAN_EXPONENT:
        b = split_query(b)
        for i in range(width):
            store_ball(out, i, add_coordinate(load_ball(out, i), load_ball(column, start + i), b))
    else:
        for i in range(width):
            store_ball(
                out,
                i,
                balls.add(load_ball(out, i), balls.multiply(load_ball(column, start + i), b)),
            )


@compile_subroutine
def _finish_exponents(out: Floats, step_count: int, width: int) -> None:
    for i in range(width):
        store_ball(out, i, finish_exponent(load_ball(out, i), step_count))


@compile_subroutine
def _fill_lanes(out: Floats, ball: Ball, width: int) -> None:
    for i in range(width):
        store_ball(out, i, ball)


@compile_subroutine
def _copy_lanes(out: Floats, out_start: int, source: Floats, source_start: int, width: int) -> None:
    for i in range(width):
        store_ball(out, out_start + i, load_ball(source, source_start + i))


@compile_subroutine
def _accumulate_lanes(out: Floats, source: Floats, source_start: int, width: int) -> None:
    for i in range(width):
        store_ball(out, i, balls.add(load_ball(out, i), load_ball(source, source_start + i)))


@compile_subroutine
def _sum_lanes(register: Floats, spare_register: Floats, width: int) -> Ball:
    """Add the upper half of the lanes to the lower half until one is left, in place."""
    while width > 1:
        half = width // 2
        width -= half
        _copy_lanes(spare_register, 0, register, width, half)
        _accumulate_lanes(register, spare_register, 0, half)
    return load_ball(register, 0) if width else balls.ZERO


@compile_entry_point
def run_program(
    instructions: Integers,
    constants: Floats,
    registers: Floats,
    columns: Floats,
    scalars: Floats,
    row_ranges: Integers,
) -> None:
    """Run `instructions` once for each query q.

    Query q has the scalars `scalars[:, :, q]` and the rows from row_ranges[q, 0] up to
    row_ranges[q, 1] of `columns`. Register 0 is spare. Indices are not checked.
    """
    for query in range(len(row_ranges)):
        header = 0
        while header < len(instructions):
            end = header + 1 + instructions[header, 2]
            if instructions[header, 0] == Opcode.ROW_SEGMENT:
                table, first_row, stop = columns, row_ranges[query, 0], row_ranges[query, 1]
            else:
                table, first_row, stop = scalars, query, query + 1
            # An empty range gets one pass of width 0, in which each sum is set to 0.
            for start in range(first_row, max(stop, first_row + 1), LANE_COUNT):
                width = min(stop - start, LANE_COUNT)
                for index in range(header + 1, end):
                    opcode, target = instructions[index, 0], instructions[index, 1]
                    a, b = instructions[index, 2], instructions[index, 3]
                    if opcode < Opcode.CONSTANT:
                        _apply_operation(
                            opcode, registers[target], registers[a], registers[b], width
                        )
                    elif opcode == Opcode.CONSTANT:
                        _fill_lanes(registers[target], load_ball(constants, a), width)
                    elif opcode == Opcode.BROADCAST:
                        _fill_lanes(registers[target], load_ball(scalars[a], query), width)
                    elif opcode == Opcode.LOAD:
                        _copy_lanes(registers[target], 0, table[a], start, width)
                    elif opcode == Opcode.STORE:
                        _copy_lanes(table[target], start, registers[a], 0, width)
                    elif opcode == Opcode.SUM:
                        if start == first_row:
                            _copy_lanes(registers[b], 0, registers[a], 0, width)
                        else:
                            _accumulate_lanes(registers[b], registers[a], 0, width)
                        if start + width == stop:
                            lane_count = min(stop - first_row, LANE_COUNT)
                            total = _sum_lanes(registers[b], registers[0], lane_count)
                            store_ball(scalars[target], query, total)
                    elif opcode == Opcode.FINISH_EXPONENT:
                        _finish_exponents(registers[target], a, width)
                    else:
                        scalar = load_ball(scalars[b], query)
                        _apply_step(opcode, registers[target], table[a], start, scalar, width)
            header = end


@compile_entry_point
def sum_prefixes(values: Floats, out: Floats) -> None:
    """Write the sum of the first i values to out[i], for i from 0 to their number."""
    total = balls.ZERO
    for i in range(values.shape[1]):
        store_ball(out, i, total)
        total = balls.add(total, load_ball(values, i))
    store_ball(out, values.shape[1], total)


@compile_entry_point
def sum_features(
    features: Floats, weighted_features: Floats, categories: Integers, totals: Floats, out: Floats
) -> None:
    """For each row in turn, write ⟨features, its category's totals⟩ to `out`, then update these."""
    for feature in range(len(features)):
        for row in range(len(categories)):
            total = load_ball(totals[categories[row]], feature)
            term = balls.multiply(load_ball(features[feature], row), total)
            store_ball(out, row, balls.add(load_ball(out, row), term))
            total = balls.add(total, load_ball(weighted_features[feature], row))
            store_ball(totals[categories[row]], feature, total)

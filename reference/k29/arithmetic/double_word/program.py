"""Translation of computation graphs into the machine's instructions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import batched

import numpy as np

from k29.arithmetic.double_word import gaussian_exponent
from k29.arithmetic.double_word.conversion import Ball
from k29.arithmetic.double_word.graph import Dependency, Node, sort_topologically
from k29.arithmetic.double_word.machine import Floats, Integers, run_program
from k29.arithmetic.double_word.opcodes import LANE_COUNT, REDUCTIONS, Opcode
from k29.arithmetic.double_word.tables import allocate_table

type Instruction = tuple[Opcode, int, int, int]


class Layout:
    """The index of each stored node in a table of columns or a table of scalars."""

    def __init__(self, column_inputs: Iterable[Node], scalar_inputs: Iterable[Node] = ()) -> None:
        self.columns = {node: index for index, node in enumerate(column_inputs)}
        self.scalars = {node: index for index, node in enumerate(scalar_inputs)}

    def __contains__(self, node: object) -> bool:
        return node in self.columns or node in self.scalars


class Program:
    """Instructions that compute `targets` from the nodes in `layout`, and add them to it.

    A target that varies by row becomes a column, and any other a scalar. There are three segments:
    the scalars that the rows need, the rows with their sums, and the remaining scalars.
    """

    def __init__(self, layout: Layout, targets: Sequence[Node]) -> None:
        self._layout = layout
        self._constants: dict[Ball, int] = {}
        self._register_count = 1
        nodes = sort_topologically(targets, layout.__contains__)
        new_nodes = [node for node in nodes if node not in layout]
        row_nodes = [node for node in new_nodes if node.varies_by_row or node.opcode is Opcode.SUM]
        row_targets = [node for node in targets if node.varies_by_row]
        row_targets += [node for node in row_nodes if node.opcode is Opcode.SUM]
        row_operands = [operand for node in row_nodes for operand in node.operands]
        early_scalars = [
            node for node in row_operands if node.dependencies and not node.varies_by_row
        ]
        assert not any(Dependency.SUM in node.dependencies for node in early_scalars)
        instructions = [
            *self._translate_segment(Opcode.SCALAR_SEGMENT, early_scalars),
            *self._translate_segment(Opcode.ROW_SEGMENT, row_targets),
            *self._translate_segment(Opcode.SCALAR_SEGMENT, targets),
        ]
        self.instructions = np.array(instructions, dtype=np.int64).reshape(-1, 4)
        self.constants = np.array(list(self._constants)).reshape(-1, 3).T.copy()
        self.registers = allocate_table(self._register_count, 3, LANE_COUNT)

    def run_rows(self, columns: Floats, scalars: Floats, row_ranges: Integers) -> None:
        """Run once for each query; see `run_program`. The tables must follow the layout."""
        run_program(self.instructions, self.constants, self.registers, columns, scalars, row_ranges)

    def _translate_segment(self, kind: Opcode, targets: Sequence[Node]) -> list[Instruction]:
        new_targets = list(dict.fromkeys(node for node in targets if node not in self._layout))
        if not new_targets:
            return []
        segment = _Segment(kind, self._layout, self._constants, new_targets)
        self._register_count = max(self._register_count, segment.register_count)
        return [(kind, 0, len(segment.instructions), 0), *segment.instructions]


class _Segment:
    """One segment's instructions. A register is reused after the last use of its value."""

    def __init__(
        self, kind: Opcode, layout: Layout, constants: dict[Ball, int], targets: Sequence[Node]
    ) -> None:
        self.instructions: list[Instruction] = []
        self.register_count = 1
        self._layout, self._constants = layout, constants
        self._table = layout.columns if kind is Opcode.ROW_SEGMENT else layout.scalars
        self._free_registers: list[int] = []
        self._registers: dict[Node, int] = {}
        nodes = sort_topologically(
            targets, lambda node: node in layout or node.opcode in REDUCTIONS
        )
        computed = [node for node in nodes if node not in layout and node.opcode not in REDUCTIONS]
        self._use_counts = Counter(operand for node in computed for operand in node.operands)
        stored = set(targets)
        for node in nodes:
            if node.opcode is Opcode.SUM and node not in layout:
                self._emit_sum(node)
            elif node in stored:
                self._use_counts[node] += 1
                register = self._get_register(node)
                self._emit_instruction(Opcode.STORE, len(self._table), register)
                self._table[node] = len(self._table)
                self._release_register(node)
            elif node.operands and node not in layout:
                self._get_register(node)

    def _emit_instruction(self, opcode: Opcode, target: int, a: int, b: int = 0) -> None:
        self.instructions.append((opcode, target, a, b))

    def _emit_sum(self, node: Node) -> None:
        """The accumulator lives from one pass over the lanes to the next, so it is never shared."""
        scalars, (operand,) = self._layout.scalars, node.operands
        source = self._get_register(operand)
        self._emit_instruction(Opcode.SUM, len(scalars), source, self._add_register())
        scalars[node] = len(scalars)
        self._release_register(operand)

    def _get_register(self, node: Node) -> int:
        """Emit the instructions for `node` on its first use."""
        if node in self._registers:
            return self._registers[node]
        target = self._free_registers.pop() if self._free_registers else self._add_register()
        self._registers[node] = target
        if node in self._table:
            self._emit_instruction(Opcode.LOAD, target, self._table[node])
        elif node.opcode is Opcode.CONSTANT:
            self._emit_constant(target, node.constant)
        elif node in self._layout.scalars:
            self._emit_instruction(Opcode.BROADCAST, target, self._layout.scalars[node])
        elif node.opcode in REDUCTIONS:
            self._emit_reduction(target, node)
        else:
            sources = [self._get_register(operand) for operand in node.operands]
            self._emit_instruction(node.opcode, target, sources[0], sources[-1])
            for operand in node.operands:
                self._release_register(operand)
        return target

    def _emit_constant(self, target: int, ball: Ball) -> None:
        index = self._constants.setdefault(ball, len(self._constants))
        self._emit_instruction(Opcode.CONSTANT, target, index)

    def _emit_reduction(self, target: int, node: Node) -> None:
        is_exponent = node.opcode is Opcode.GAUSSIAN_EXPONENT
        self._emit_constant(target, (gaussian_exponent.OFFSET if is_exponent else 0.0, 0.0, 0.0))
        for row_node, scalar_node in batched(node.operands, 2, strict=True):
            column, scalar = self._layout.columns[row_node], self._layout.scalars[scalar_node]
            self._emit_instruction(node.opcode, target, column, scalar)
        if is_exponent:
            self._emit_instruction(Opcode.FINISH_EXPONENT, target, len(node.operands) // 2)

    def _add_register(self) -> int:
        self.register_count += 1
        return self.register_count - 1

    def _release_register(self, node: Node) -> None:
        self._use_counts[node] -= 1
        if not self._use_counts[node]:
            self._free_registers.append(self._registers.pop(node))

"""The running sum of a finite feature map: a total for each feature and category.

Features that differ only in their constants, as Fourier features do, become the rows of one table,
so that the machine evaluates them together.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

import numpy as np

from k29.arithmetic.double_word.conversion import Ball
from k29.arithmetic.double_word.graph import (
    Dependency,
    Node,
    add_nodes,
    create_input,
    sort_topologically,
)
from k29.arithmetic.double_word.machine import Floats
from k29.arithmetic.double_word.opcodes import Opcode
from k29.arithmetic.double_word.program import Layout, Program
from k29.arithmetic.exact import Point
from k29.fast_sums.compiled.programs import StagedProgram, create_query
from k29.fast_sums.compiled.term_sum import Offset, TermSum
from k29.fast_sums.factors import CategoryKey, Component, get_category
from k29.fast_sums.terms import ProductTerm

_MIN_GROUP_SIZE = 8

type _Shape = tuple[tuple[Opcode | Node | None, tuple[int, ...]], ...]
"""A graph in post-order: inputs, holes for constants (None), and opcodes on earlier entries."""


def create_feature_sums(term: ProductTerm, dimension: int) -> Iterator[FeatureTermSum]:
    """One sum for each large group of features of one shape, and one for all the others."""
    query = create_query(dimension)
    create_sum = partial(FeatureTermSum, term.category_key, list(query.values()))
    groups: dict[_Shape, list[tuple[Component, list[Ball]]]] = defaultdict(list)
    for component in term.expand_components(query):
        shape, constants = _get_shape(component)
        groups[shape].append((component, constants))
    others: list[Component] = []
    for shape, members in groups.items():
        if len(members) < _MIN_GROUP_SIZE:
            others += [component for component, _ in members]
        else:
            template, holes = _fill_shape(shape)
            table = np.array([constants for _, constants in members]).reshape(
                len(members), len(holes), 3
            )
            yield create_sum([template], holes, table.transpose(1, 2, 0))
    if others:
        yield create_sum(others, [], np.empty((0, 3, 1)))


def _get_shape(component: Component) -> tuple[_Shape, list[Ball]]:
    """Each use of a constant is a hole of its own. The last entry lists the two outputs."""
    entries: list[tuple[Opcode | Node | None, tuple[int, ...]]] = []
    indices: dict[Node, int] = {}
    constants: list[Ball] = []

    def get_index(node: Node) -> int:
        if node.opcode is not Opcode.CONSTANT:
            return indices[node]
        constants.append(node.constant)
        entries.append((None, ()))
        return len(entries) - 1

    outputs = [component.query, component.past]
    for node in sort_topologically(outputs, lambda node: not node.operands):
        if node.opcode is not Opcode.CONSTANT:
            operands = tuple(map(get_index, node.operands))
            indices[node] = len(entries)
            entries.append((node.opcode if operands else node, operands))
    output_indices = tuple(map(get_index, outputs))
    return (*entries, (None, output_indices)), constants


def _fill_shape(shape: _Shape) -> tuple[Component, list[Node]]:
    """The component with a column in each hole, and those columns."""
    nodes: list[Node] = []
    holes: list[Node] = []
    for label, operands in shape[:-1]:
        if label is None:
            holes.append(create_input(Dependency.ROW))
            nodes.append(holes[-1])
        elif isinstance(label, Node):
            nodes.append(label)
        else:
            nodes.append(Node.apply_opcode(label, *(nodes[index] for index in operands)))
    query_index, past_index = shape[-1][1]
    return Component(nodes[query_index], nodes[past_index]), holes


class FeatureTermSum(TermSum):
    """The sum of `components` over the rows of `constants`, which has a column for each hole."""

    def __init__(
        self,
        category_key: CategoryKey,
        query: Sequence[Node],
        components: Sequence[Component],
        holes: Sequence[Node],
        constants: Floats,
    ) -> None:
        weights = [create_input(Dependency.ROW) for _ in components]
        pairs = list(zip(components, weights, strict=True))
        total = Node.apply_opcode(Opcode.SUM, add_nodes(c.query * weight for c, weight in pairs))
        diagonal = Node.apply_opcode(Opcode.SUM, add_nodes(c.query * c.past for c in components))
        self._program = StagedProgram(query, [*weights, *holes], total, diagonal)

        # The update has its own layout, so that it needs nothing from an earlier evaluation.
        residual = create_input(Dependency.QUERY)
        layout = Layout([*weights, *holes], [residual, *query])
        new_weights = [weight + c.past * residual for c, weight in pairs]
        self._update = Program(layout, new_weights)
        self._new_weight_indices = np.array([layout.columns[node] for node in new_weights])
        self._update_scalars = np.zeros((len(layout.scalars), 3, 1))

        row_count = constants.shape[2]
        column_count = max(len(layout.columns), len(self._program.layout.columns))
        self._columns = np.zeros((column_count, 3, row_count))
        self._columns[len(weights) : len(weights) + len(holes)] = constants
        self._weights = self._columns[: len(weights)]
        self._row_range = np.array([[0, row_count]], dtype=np.int64)
        self._category_key = category_key
        self._category_weights: dict[Hashable, Floats] = {}

    def add(self, z: Point, point: Floats, residual: Ball) -> None:
        category, scalars = get_category(self._category_key, z), self._update_scalars
        self._weights[:] = self._category_weights.get(category, 0.0)
        scalars[0, :, 0], scalars[1 : 1 + len(point), :, 0] = residual, point
        self._update.run_rows(self._columns, scalars, self._row_range)
        self._category_weights[category] = self._columns[self._new_weight_indices]

    def select_query(self, z: Point, point: Floats) -> None:
        self._weights[:] = self._category_weights.get(get_category(self._category_key, z), 0.0)
        self._program.select_query(point, self._columns, self._columns.shape[2])

    def evaluate(self, t: Ball, offset: Offset) -> Sequence[Ball]:
        return self._program.evaluate(t, offset)

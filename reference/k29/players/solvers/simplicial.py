"""Merrill's simplicial algorithm: a zero of the piecewise-linear interpolant of a map.

The slab ℝᵈ × [0, 1] gets Freudenthal's triangulation. A vertex w at height 0 is labelled
start − w, and one at height 1 is labelled F(w). A facet is complete if 0 is in the convex hull of
its labels. Exactly one facet at height 0 is complete, and each simplex has no complete facet or
two. So pivoting follows a path that never repeats a simplex. If F(w) + w is bounded, the path is
bounded too, and therefore ends at height 1.

Pivots are exact, and the lexicographic rule resolves ties, so this holds for degenerate maps too.
"""

from collections.abc import Iterator
from operator import mul

from flint import fmpz_mat

from k29.players.solvers.newton import IntegerVector, VectorMap


def iterate_simplicial_path(
    function: VectorMap, start: IntegerVector, spacing: int
) -> Iterator[IntegerVector]:
    """Yield the zero in each complete facet of the path. The last is a zero of F's interpolant.

    Parameters
    ----------
    function : callable
        F, for which F(w) + w must be bounded.
    start : tuple of int
        The point at which the path begins.
    spacing : int
        The first vertex is `start` − `spacing`·(d, d − 1, …, 1), and a cell is `spacing`·(d + 1)
        wide. That puts `start` at the centre of a facet.
    """
    dimension = len(start)
    simplex = _Simplex(
        [w - spacing * (dimension - index) for index, w in enumerate(start)],
        spacing * (dimension + 1),
    )
    vertices = [simplex.get_vertex(position) for position in range(dimension + 1)]
    basis, position = _Basis(dimension, spacing), dimension + 1
    while True:
        vertex = simplex.get_vertex(position)
        point, height = vertex[:-1], vertex[-1]
        label = function(point) if height else [a - b for a, b in zip(start, point, strict=True)]
        row = basis.pivot_column((1, *label))
        leaving, vertices[row] = vertices[row], vertex
        weights = [inverse_row[0] for inverse_row in basis.inverse]
        columns = list(zip(*vertices, strict=True))[:-1]
        yield tuple(
            sum(map(mul, weights, column, strict=True)) // basis.denominator for column in columns
        )
        if all(vertex[-1] for vertex in vertices):
            return
        position = simplex.replace_vertex(leaving)


class _Simplex:
    """A simplex of the triangulation: from `base`, one step along each axis in the given order.

    The last axis is the height, in the same units as the others.
    """

    def __init__(self, base: list[int], width: int) -> None:
        self.base, self.width = [*base, 0], width
        self.axes = list(range(len(self.base)))

    def get_vertex(self, position: int) -> IntegerVector:
        vertex = list(self.base)
        for axis in self.axes[:position]:
            vertex[axis] += self.width
        return tuple(vertex)

    def replace_vertex(self, vertex: IntegerVector) -> int:
        """Become the neighbour across the facet opposite `vertex`. Return the new position."""
        axes, position = self.axes, (sum(vertex) - sum(self.base)) // self.width
        if position == 0:
            self.base[axes[0]] += self.width
            axes.append(axes.pop(0))
            return len(axes)
        if position == len(axes):
            self.base[axes[-1]] -= self.width
            axes.insert(0, axes.pop())
            return 0
        axes[position - 1], axes[position] = axes[position], axes[position - 1]
        return position


class _Basis:
    """The inverse of the matrix whose columns are (1, label), as integers over one denominator."""

    def __init__(self, dimension: int, spacing: int) -> None:
        """Start at the facet of height 0, whose vertex k has taken a step along the first k axes.

        Coordinate j of its label is spacing·(d − j), less spacing·(d + 1) if j < k.
        """
        size = dimension + 1
        columns = [
            (1, *(spacing * (dimension - j - size * (j < k)) for j in range(dimension)))
            for k in range(size)
        ]
        matrix = fmpz_mat(columns).transpose()
        determinant = abs(matrix.det())
        self.inverse = [
            [int(entry * determinant) for entry in row] for row in matrix.inv().tolist()
        ]
        self.denominator = int(determinant)

    def pivot_column(self, column: IntegerVector) -> int:
        """Bring `column` into the basis, and return the index of the column that it replaces."""
        inverse = self.inverse
        coefficients = [sum(map(mul, row, column, strict=True)) for row in inverse]
        # The coefficients sum to the denominator, so at least one is positive.
        pivot_index, *others = (index for index, value in enumerate(coefficients) if value > 0)
        for index in others:
            candidate = [entry * coefficients[pivot_index] for entry in inverse[index]]
            if candidate < [entry * coefficients[index] for entry in inverse[pivot_index]]:
                pivot_index = index
        pivot, pivot_row = coefficients[pivot_index], inverse[pivot_index]
        for index, coefficient in enumerate(coefficients):
            if index != pivot_index:  # The division is exact, as in Bareiss's elimination.
                inverse[index] = [
                    (entry * pivot - coefficient * other) // self.denominator
                    for entry, other in zip(inverse[index], pivot_row, strict=True)
                ]
        self.denominator = pivot
        return pivot_index

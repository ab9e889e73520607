"""A quasi-Newton search for a zero of a map between fixed-point vectors. It may fail."""

from collections.abc import Callable, Iterator
from operator import mul, sub

from flint import fmpz_mat

type IntegerVector = tuple[int, ...]
type VectorMap = Callable[[IntegerVector], IntegerVector]
type Matrix = list[list[int]]

_JACOBIAN_BITS = 48
"""The Jacobian's entries are in fixed point at this scale."""
_DIFFERENCE_BITS = 12
"""A finite difference is this many bits shorter than the residual."""
_MIN_DIFFERENCE = 1 << 8
"""In units. A shorter difference would measure only the rounding of the map."""
_MAX_HALVINGS = 4
_MAX_SLOW_STEPS = 3


def iterate_newton(function: VectorMap, point: IntegerVector) -> Iterator[IntegerVector]:
    """Yield points with decreasing residuals, until the search stalls.

    The Jacobian comes from finite differences and is then updated by Broyden's formula. It is
    computed again after a step that does not halve the residual. The iteration is finite, because
    all but `_MAX_SLOW_STEPS` of the steps with a new Jacobian halve an integer.
    """
    residual, slow_step_count = function(point), 0
    while any(residual) and slow_step_count < _MAX_SLOW_STEPS:
        jacobian, is_new = _estimate_jacobian(function, point, residual), True
        while any(residual):
            step = _solve_least_squares(jacobian, residual)
            trial = _search_line(function, point, residual, step, _MAX_HALVINGS if is_new else 0)
            if trial is None and is_new:
                return
            if trial is None:
                break
            yield trial
            next_residual = function(trial)
            is_slow = 4 * _compute_squared_norm(next_residual) > _compute_squared_norm(residual)
            _update_jacobian(
                jacobian,
                _subtract_vectors(trial, point),
                _subtract_vectors(next_residual, residual),
            )
            point, residual = trial, next_residual
            if is_slow:
                slow_step_count += is_new
                break
            is_new = False


def _estimate_jacobian(
    function: VectorMap, point: IntegerVector, residual: IntegerVector
) -> Matrix:
    difference = max(max(map(abs, residual)) >> _DIFFERENCE_BITS, _MIN_DIFFERENCE)
    columns = []
    for index in range(len(point)):
        moved = (*point[:index], point[index] + difference, *point[index + 1 :])
        changes = _subtract_vectors(function(moved), residual)
        columns.append([(change << _JACOBIAN_BITS) // difference for change in changes])
    return [list(row) for row in zip(*columns, strict=True)]


def _solve_least_squares(jacobian: Matrix, residual: IntegerVector) -> IntegerVector:
    """The step s that minimises ‖J·s + residual‖² + λ·‖s‖². A tiny λ admits a singular J."""
    matrix = fmpz_mat(jacobian)
    transposed = matrix.transpose()
    normal_matrix = transposed * matrix
    for index in range(len(residual)):
        normal_matrix[index, index] += 1 << _JACOBIAN_BITS
    right_side = transposed * fmpz_mat([[-value << _JACOBIAN_BITS] for value in residual])
    return tuple(int(entry.round()) for entry in normal_matrix.solve(right_side).entries())


def _search_line(
    function: VectorMap,
    point: IntegerVector,
    residual: IntegerVector,
    step: IntegerVector,
    max_halvings: int,
) -> IntegerVector | None:
    """The first of point + step, point + step/2, … that has a smaller residual."""
    for halvings in range(max_halvings + 1):
        trial = tuple(a + (b >> halvings) for a, b in zip(point, step, strict=True))
        if _compute_squared_norm(function(trial)) < _compute_squared_norm(residual):
            return trial
    return None


def _update_jacobian(jacobian: Matrix, step: IntegerVector, change: IntegerVector) -> None:
    """Apply Broyden's update in place, after which J·step = change."""
    length_squared = _compute_squared_norm(step)
    for row, row_change in zip(jacobian, change, strict=True):
        error = (row_change << _JACOBIAN_BITS) - sum(map(mul, row, step, strict=True))
        for index, component in enumerate(step):
            row[index] += error * component // length_squared


def _compute_squared_norm(vector: IntegerVector) -> int:
    return sum(value * value for value in vector)


def _subtract_vectors(a: IntegerVector, b: IntegerVector) -> IntegerVector:
    return tuple(map(sub, a, b, strict=True))

"""The points of a kernel's domain: their conversion, and the names of their coordinates."""

from collections.abc import Iterable
from typing import cast

from k29.arithmetic.exact import Number, Point, exact

type PointLike = Number | Iterable[Number]

MAX_DIMENSION = 100
"""The maximum number of object coordinates, K."""


def as_point(value: object) -> Point:
    """Convert a sequence of numbers, or one number, to exact coordinates."""
    if isinstance(value, str) or not hasattr(value, "__iter__") or getattr(value, "ndim", 1) == 0:
        return (exact(value),)
    return tuple(map(exact, cast("Iterable[object]", value)))


def get_coordinate_names(
    objects: int, *, forecast: bool = True, class_count: int | None = None
) -> tuple[str, ...]:
    """Return the names that specs and formulas use for the coordinates of a point.

    Parameters
    ----------
    objects : int
        The number of object coordinates, K.
    forecast : bool
        Whether a point begins with the forecast. It does not in a decision game.
    class_count : int, optional
        The number of classes, if the forecast is a vector.

    Returns
    -------
    tuple of str
        The names in order.

    Examples
    --------
    >>> get_coordinate_names(2), get_coordinate_names(1, class_count=3)
    (('p', 'x1', 'x2'), ('p1', 'p2', 'p3', 'x1'))
    """
    object_names = tuple(f"x{index + 1}" for index in range(objects))
    if not forecast:
        return object_names
    if class_count is None:
        return ("p", *object_names)
    return (*(f"p{index + 1}" for index in range(class_count)), *object_names)

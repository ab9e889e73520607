"""The backend for exact numbers and enclosures."""

from collections.abc import Callable
from functools import lru_cache, partial

from k29.arithmetic import elementary
from k29.arithmetic.derivatives import maximum, minimum
from k29.arithmetic.enclosure import Real
from k29.arithmetic.sizes import limit_size
from k29.expressions.tree import ELEMENTARY_FUNCTIONS, Operations, wrap_arithmetic


@lru_cache(maxsize=16)
def get_interval_operations(precision: int) -> Operations[Real]:
    """Return the operations whose results contain the true values, and have bounded size."""
    operations: dict[str, Callable[..., Real]] = {
        "number": lambda number: number,
        "E": partial(elementary.exp, 1, precision),
        "abs": abs,
        "min": minimum,
        "max": maximum,
    }
    for name in (*ELEMENTARY_FUNCTIONS, "power", "pi"):
        operations[name] = partial(getattr(elementary, name), precision=precision)
    return operations | wrap_arithmetic(lambda value: limit_size(value, precision))

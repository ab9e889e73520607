"""Runs numba-compiled functions as plain Python, where coverage and mutation can reach them.

Values come from NumPy arrays, so they follow IEEE 754 as compiled code does: division by zero and
overflow give inf or NaN. Unlike compiled code, an index out of range raises.
"""

import math

import numpy as np
from numba.core.extending import _Intrinsic
from numba.core.registry import CPUDispatcher

VECTOR_WIDTH = 8


def compute_fma(a, b, c):
    if type(a) is np.ndarray:
        return np.array(list(map(compute_fma, a, b, c, strict=True)))
    try:
        return np.float64(math.fma(a, b, c))
    except ValueError:
        return np.float64(math.nan)
    except OverflowError:
        return np.float64(math.copysign(math.inf, a * b + c))


def load_vector(array, start, stop):
    vector, count = np.zeros(VECTOR_WIDTH), min(max(stop - start, 0), VECTOR_WIDTH)
    vector[:count] = array.reshape(-1)[start : start + count]
    return vector


INTRINSICS = {
    "_define_fma": compute_fma,
    "_define_broadcast": lambda value: np.full(VECTOR_WIDTH, value, dtype=np.float64),
    "_define_load": load_vector,
    "_define_select": lambda condition, a, b: np.where(condition > 0, a, b),
    "_define_absolute": np.abs,
    "_define_get_lane": lambda vector, lane: vector[lane],
}
"""The Python meaning of each intrinsic, by the name of the function that defines it."""


def interpret_intrinsics():
    """Let Python call the intrinsics, and so every `compile_inline` function."""
    _Intrinsic.__call__ = lambda self, *arguments: INTRINSICS[self._name](*arguments)


def run_interpreted(entry_point, *arguments):
    with np.errstate(all="ignore"):
        return entry_point.py_func(*arguments)


def interpret_entry_points(module_prefix):
    """Interpret the entry points of the modules under `module_prefix`, until the process exits."""
    interpret_intrinsics()
    run_compiled = CPUDispatcher.__call__

    def run_entry_point(self, *arguments):
        is_interpreted = self.py_func.__module__.startswith(module_prefix)
        return (run_interpreted if is_interpreted else run_compiled)(self, *arguments)

    CPUDispatcher.__call__ = run_entry_point

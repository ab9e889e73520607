"""Compiled vector operations agree with NumPy, lane by lane."""

import numba
import numpy as np
import pytest
from numba.extending import intrinsic

from k29.arithmetic.double_word.compilation import fma
from k29.arithmetic.double_word.vectors import (
    WIDTH,
    broadcast,
    get_absolute,
    get_lane,
    load_vector,
    select_if_positive,
)


def write_lanes(values, start, stop, out):
    a = load_vector(values, start, stop)
    b = broadcast(fma(3.0, 0.1, -0.30000000000000004))
    results = a, a + b, a - b, a * b, -a, fma(a, a, -(a * a)), get_absolute(a)
    for row, vector in enumerate((*results, select_if_positive(a, b, -a))):
        for lane in range(WIDTH):
            out[row, lane] = get_lane(vector, lane)


def test_vector_operations_match_their_python_meaning():
    values, compiled = (
        np.array([9, 0.1, -0.7, 0, 1e-20, 3.3, -0.01, 5, 6, 7, 8]),
        numba.njit(write_lanes),
    )
    for start, stop in (1, 11), (1, 4), (2, 2):
        actual, expected = np.zeros((2, 8, WIDTH))
        compiled(values, start, stop, actual)
        write_lanes(values, start, stop, expected)
        assert actual.tolist() == expected.tolist()
        assert actual[0].tolist() == [*values[start:stop], *[0] * WIDTH][:WIDTH]


def test_vector_operator_scalar_operand_does_not_compile():
    with pytest.raises(numba.TypingError):
        numba.njit(lambda: get_lane(broadcast(1.0) + 1.0, 0))()


def test_fma_takes_integers_and_vectors():
    fresh_fma = intrinsic(fma._defn)  # numba keeps the signatures that `fma` has resolved.

    def compute_both(k):
        vector = broadcast(2.0)
        return fresh_fma(k, 0.5, 1), get_lane(fresh_fma(vector, vector, vector), 0)

    assert numba.njit(compute_both)(3) == (2.5, 6)

import numpy as np
import pytest

from tests.support.interpreter import interpret_intrinsics


@pytest.fixture(autouse=True)
def allow_python_calls():
    """Tests may call a `compile_inline` function directly, on NumPy floats."""
    interpret_intrinsics()
    with np.errstate(all="ignore"):
        yield

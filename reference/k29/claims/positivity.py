"""The hypothesis of every bound: that the kernel is positive semi-definite."""

from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.findings import Finding
from k29.kernels.base import Kernel
from k29.kernels.positivity import refute_positivity

NAME = "positive-semi-definite"


def check_positivity(kernel: Kernel, dimension: int) -> Finding:
    """It holds by construction, or a Gram matrix refutes it, or it stays an assumption."""
    if kernel.positive:
        return Finding(NAME, HOLDS)
    if (gram := refute_positivity(kernel, dimension)) is None:
        return Finding(NAME, UNDECIDED, note="no Gram matrix that was tried refutes it")
    return Finding(NAME, VIOLATED, witness=gram)

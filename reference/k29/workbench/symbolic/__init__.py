"""Symbolic help: z3 for one step of a proof, sympy for kernels and exact safe moves."""

from k29.workbench.symbolic.branches import every_branch
from k29.workbench.symbolic.exact_moves import SafeMoves, exact_safe_moves
from k29.workbench.symbolic.inequalities import Proof, prove
from k29.workbench.symbolic.norms import DerivedKernel, derive_kernel

__all__ = [
    "DerivedKernel",
    "Proof",
    "SafeMoves",
    "derive_kernel",
    "every_branch",
    "exact_safe_moves",
    "prove",
]

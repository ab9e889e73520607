"""Kernels, and the definitions of their running sums Σ rᵢ·𝐊(·, zᵢ) and of Sceptic's stake."""

lazy from k29.kernels.base import Kernel
lazy from k29.kernels.bins import Bins
lazy from k29.kernels.defining_sum import RunningSum, Section
lazy from k29.kernels.fermi_sobolev import FermiSobolev
lazy from k29.kernels.fourier import Fourier
lazy from k29.kernels.gaussian import Gaussian
lazy from k29.kernels.indicator import Indicator
lazy from k29.kernels.points import get_coordinate_names
lazy from k29.kernels.polynomial import Constant, Polynomial
lazy from k29.kernels.positivity import GramWitness, refute_positivity
lazy from k29.kernels.sobolev import Sobolev
lazy from k29.kernels.specs import as_kernel, parse_kernel, read_kernel_spec
lazy from k29.kernels.stakes import Rule
lazy from k29.kernels.user_defined import Expression, Features

__all__ = [
    "Bins",
    "Constant",
    "Expression",
    "Features",
    "FermiSobolev",
    "Fourier",
    "Gaussian",
    "GramWitness",
    "Indicator",
    "Kernel",
    "Polynomial",
    "Rule",
    "RunningSum",
    "Section",
    "Sobolev",
    "as_kernel",
    "get_coordinate_names",
    "parse_kernel",
    "read_kernel_spec",
    "refute_positivity",
]

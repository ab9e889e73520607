"""The choice of a running sum for a kernel."""

from collections.abc import Callable
from functools import partial
from typing import cast

from k29.arithmetic.double_word.conversion import ENCLOSURE_PRECISION
from k29.arithmetic.enclosure import PRECISION
from k29.fast_sums.switching import (
    TERM_MICROSECONDS,
    SwitchingSum,
    estimate_sobolev_cost,
    get_sobolev_switch_index,
    get_switch_index,
    is_loading_repaid,
)
from k29.kernels.base import Kernel
from k29.kernels.bins import Bins
from k29.kernels.defining_sum import RunningSum
from k29.kernels.fermi_sobolev import FermiSobolev
from k29.kernels.gaussian import Gaussian
from k29.kernels.indicator import Indicator
from k29.kernels.polynomial import Constant, Polynomial
from k29.kernels.sobolev import Sobolev
lazy from k29.fast_sums import fermi_sobolev, sobolev
lazy from k29.fast_sums.bulk import BulkSum
lazy from k29.fast_sums.combined import (
    AddedSums,
    CategorySum,
    ProjectedSum,
    ScaledSum,
    SumPerCategory,
)
lazy from k29.fast_sums.compiled.running_sum import CompiledSum
lazy from k29.fast_sums.distribution import rearrange_product
lazy from k29.fast_sums.features import FeatureSum
lazy from k29.fast_sums.gaussian import GaussianSum
lazy from k29.fast_sums.polynomial import PolynomialSum, has_few_monomials
lazy from k29.fast_sums.terms import MAX_PYTHON_MONOMIALS, decompose_kernel
lazy from k29.fast_sums.wide_polynomial import WidePolynomialSum
lazy from k29.kernels.combinations import OnCoordinates, Product, Scaled, Sum
lazy from k29.kernels.exposure import ExposureKernel, ExposureSum
lazy from k29.kernels.fourier import Fourier
lazy from k29.kernels.user_defined import Features


def create_bulk_sum(kernel: Kernel, dimension: int) -> BulkSum | None:
    """Create the sums of one recorded game. This loads numba.

    Parameters
    ----------
    kernel
        Any kernel. For a decision game it is the `ExposureKernel`.
    dimension
        The number of coordinates of a point z, the forecast or decision included.

    Returns
    -------
    BulkSum or None
        None if any part of the kernel is Python code.

    Examples
    --------
    >>> create_bulk_sum(Features(lambda p: [p]), 1) is None
    True
    """
    terms = decompose_kernel(kernel, dimension)
    return None if terms is None else BulkSum(terms)


def is_bulk_sum_faster(kernel: Kernel, dimension: int, round_count: int) -> bool:
    """Estimate whether `create_bulk_sum` repays loading numba, which this call does not do."""
    if type(kernel) is Sobolev:  # A short game with the default kernel does not import `terms`.
        cost = TERM_MICROSECONDS + estimate_sobolev_cost(dimension)
    elif (terms := decompose_kernel(kernel, dimension)) is None:
        return False
    else:
        cost = sum(term.estimate_cost() for term in terms)
    is_quadratic = create_python_sum(kernel, dimension, PRECISION).quadratic
    return is_loading_repaid(cost, round_count, is_quadratic=is_quadratic)


def create_running_sum(kernel: Kernel, dimension: int, precision: int) -> RunningSum:
    """Create the fastest running sum for `kernel`.

    Up to the precision of double words, it turns into a compiled sum at a round that depends only
    on the kernel. Where only parts of the kernel gain from that, only they do.
    """
    python_sum = create_python_sum(kernel, dimension, precision)
    if precision > ENCLOSURE_PRECISION:
        return python_sum
    if (switch_index := _choose_switch_index(kernel, dimension, python_sum)) is None:
        return _assemble_sum(kernel, dimension, precision, create_running_sum)

    def create_compiled_sum() -> RunningSum:
        terms = decompose_kernel(kernel, dimension)
        assert terms is not None
        return CompiledSum(terms, dimension, precision, python_sum.estimate_factor)

    return SwitchingSum(python_sum, switch_index, create_compiled_sum)


def _choose_switch_index(kernel: Kernel, dimension: int, python_sum: RunningSum) -> int | None:
    """None if the kernel is not to be compiled as a whole."""
    if type(kernel) is Sobolev:
        return get_sobolev_switch_index(dimension)
    terms = None if type(kernel) is ExposureKernel else decompose_kernel(kernel, dimension)
    if terms is None or any(term.has_category_of(0) or term.is_huge() for term in terms):
        return None
    python_terms = [term for term in terms if term.is_fast_in_python()]
    # A few features cost little in a compiled sum, but a sum over pairs would be a loss.
    has_python_algorithm = len(python_terms) == len(terms) or not all(
        term.is_expandable(MAX_PYTHON_MONOMIALS) and not term.count_keys() for term in python_terms
    )
    if has_python_algorithm and not (python_sum.quadratic and type(kernel) is Product):
        return None
    return get_switch_index(terms, is_quadratic=python_sum.quadratic)


def create_python_sum(kernel: Kernel, dimension: int, precision: int) -> RunningSum:
    """Create the fastest running sum that needs no compiled code. It works at any precision."""
    return _assemble_sum(kernel, dimension, precision, create_python_sum)


def _assemble_sum(
    kernel: Kernel, dimension: int, precision: int, create_part: Callable[..., RunningSum]
) -> RunningSum:
    """Dispatch on the exact type: a subclass may compute another formula."""
    create = partial(create_part, dimension=dimension, precision=precision)
    if type(kernel) is Sobolev:
        has_tree = dimension <= sobolev.MAX_TREE_DIMENSION
        return (sobolev.SobolevSum if has_tree else sobolev.WideSobolevSum)(dimension, precision)
    if type(kernel) is ExposureKernel:
        return ExposureSum(kernel.loss, create(kernel.objects, dimension=dimension - 1), precision)
    if type(kernel) is Product:
        kernel = rearrange_product(kernel)
        if type(kernel) is not Product:
            return create(kernel)
    if type(kernel) is FermiSobolev and dimension <= fermi_sobolev.MAX_TREE_DIMENSION:
        return fermi_sobolev.FermiSobolevSum(dimension, precision)
    if type(kernel) is Gaussian:
        return GaussianSum(kernel.sigma, dimension, precision)
    if type(kernel) in (Polynomial, Constant):
        degree = cast(Polynomial, kernel).degree
        has_moments = has_few_monomials(degree, dimension)
        return (PolynomialSum if has_moments else WidePolynomialSum)(degree, dimension, precision)
    if type(kernel) is Indicator:
        return CategorySum()
    if type(kernel) is Bins:
        return CategorySum(kernel.get_bin_indices)
    if type(kernel) is Features or type(kernel) is Fourier:
        return FeatureSum(kernel.features, precision)
    if type(kernel) is Sum:
        return AddedSums(create(kernel.left), create(kernel.right), precision)
    if type(kernel) is Product:
        for factor, other in (kernel.left, kernel.right), (kernel.right, kernel.left):
            if type(factor) is OnCoordinates and type(factor.kernel) is Indicator:
                return SumPerCategory(factor.coordinates, partial(create, other))
            if type(factor) is OnCoordinates and type(bins := factor.kernel) is Bins:
                create_sum = partial(create, other)
                return SumPerCategory(factor.coordinates, create_sum, bins.get_bin_indices)
    if type(kernel) is Scaled:
        return ScaledSum(kernel.scale, create(kernel.kernel))
    if type(kernel) is OnCoordinates:
        inner_sum = create(kernel.kernel, dimension=len(kernel.coordinates))
        return ProjectedSum(kernel.coordinates, inner_sum)
    return kernel.running_sum(dimension, precision)

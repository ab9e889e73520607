"""The kernels by their formulas, and their sums, products and restrictions to coordinates."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from flint import arb, fmpq

from k29.specification.algorithm import KernelFunction, Vector
from k29.specification.arithmetic import (
    ONE,
    ZERO,
    Real,
    add_terms,
    apply_function,
    compute_dot,
    find_maximum,
    maximum,
    minimum,
    raise_to_power,
)


def evaluate_sobolev(a: Vector, b: Vector) -> Real:
    """Π cosh(min(s, t))·cosh(1 − max(s, t))/sinh 1."""
    value = arb(1)
    for s, t in zip(map(arb, a), map(arb, b), strict=True):
        value *= s.min(t).cosh() * (1 - s.max(t)).cosh()
    return value / arb(1).sinh() ** len(a)


def evaluate_fermi_sobolev(a: Vector, b: Vector) -> Real:
    """Π (4/3 + (s² + t²)/2 − max(s, t))."""
    factors = (fmpq(4, 3) + (s * s + t * t) / 2 - maximum(s, t) for s, t in zip(a, b, strict=True))
    return prod(factors, start=ONE)


def evaluate_gaussian(sigma: fmpq, a: Vector, b: Vector) -> Real:
    """exp(−‖a − b‖²/(2σ²))."""
    distance_squared = add_terms((s - t) * (s - t) for s, t in zip(a, b, strict=True))
    return apply_function("exp", -distance_squared / (2 * sigma * sigma))


def evaluate_polynomial(degree: fmpq, a: Vector, b: Vector) -> Real:
    """(1 + ⟨a, b⟩)^degree."""
    return raise_to_power(1 + compute_dot(a, b), degree)


def evaluate_indicator(a: Vector, b: Vector) -> Real:
    """1 if the exact points a and b are equal, and 0 if not."""
    return ONE if a == b else ZERO


def evaluate_bins(count: int, a: Vector, b: Vector) -> Real:
    """1 if a and b are in the same bin [k/count, (k + 1)/count) throughout. The last includes 1."""
    a, b = ([minimum((t * count).floor() + ZERO, fmpq(count - 1)) for t in z] for z in (a, b))
    return evaluate_indicator(a, b)


def evaluate_features(features: Sequence[Callable[[Vector], Real]], a: Vector, b: Vector) -> Real:
    """⟨Φ(a), Φ(b)⟩."""
    return add_terms(feature(a) * feature(b) for feature in features)


class Kernel(NamedTuple):
    """A kernel's function, and what is known of it by construction."""

    evaluate: KernelFunction
    bound_diagonal: Callable[[], Real]
    """Gives an upper bound on |𝐊(z, z)| over the unit cube, or `NAN` if it finds none."""
    bounded_names: frozenset[str] = frozenset()
    """The coordinates that the domain restricts to [0, 1]."""
    discontinuous_names: frozenset[str] = frozenset()
    is_positive: bool = True


def build_constant(value: fmpq) -> Kernel:
    return Kernel(lambda a, b: value, lambda: value)


def combine_kernels(combine: Callable[[Real, Real], Real], left: Kernel, right: Kernel) -> Kernel:
    return Kernel(
        lambda a, b: combine(left.evaluate(a, b), right.evaluate(a, b)),
        lambda: combine(left.bound_diagonal(), right.bound_diagonal()),
        left.bounded_names | right.bounded_names,
        left.discontinuous_names | right.discontinuous_names,
        left.is_positive and right.is_positive,
    )


def select_coordinates(kernel: Kernel, indices: Sequence[int]) -> Kernel:
    def evaluate(a: Vector, b: Vector) -> Real:
        return kernel.evaluate(tuple([a[j] for j in indices]), tuple([b[j] for j in indices]))

    return kernel._replace(evaluate=evaluate)


def bound_on_cube(K: KernelFunction, dimension: int, feature_count: int = 1) -> Real:
    """Evaluate |𝐊(z, z)| on at most 256 boxes that cover the unit cube; on 1 for a wide kernel."""
    count = 2 ** (8 // max(dimension, 1)) if feature_count <= 100 else 1
    intervals = [arb(fmpq(k, count)).union(arb(fmpq(k + 1, count))) for k in range(count)]
    boxes = product(intervals, repeat=dimension)
    return find_maximum(arb(K(box, box)).abs_upper() for box in boxes)

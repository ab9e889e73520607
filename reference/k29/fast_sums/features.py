"""The running sum of a finite feature map, in constant space."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO, Point
from k29.arithmetic.vectors import compute_inner_product, compute_squared_norm
from k29.kernels.defining_sum import KernelTerms, RunningSum, Section


class FeatureSum(RunningSum):
    """Σ rᵢ·⟨Φ(z), Φ(zᵢ)⟩ = ⟨Φ(z), Σ rᵢ·Φ(zᵢ)⟩."""

    def __init__(self, features: Callable[[Point, int], Sequence[Real]], precision: int) -> None:
        # The point that is added is the one that was last asked about.
        self.features = lru_cache(maxsize=1)(lambda z: features(z, precision))
        self.weights: list[Real] | None = None

    def add(self, z: Point, r: Fraction) -> None:
        features = self.features(z)
        weights = self.weights or [ZERO] * len(features)
        self.weights = [f * r + weight for f, weight in zip(features, weights, strict=True)]

    def section(self, x: Point) -> Section:
        def enclose_terms(t: Fraction) -> KernelTerms:
            features = self.features((t, *x))
            total = compute_inner_product(features, self.weights) if self.weights else ZERO
            return total, compute_squared_norm(features)

        return Section(enclose_terms)

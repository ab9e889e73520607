"""k29's own CPU time in a default duel with 12 objects, against a correct float candidate.

Usage: python tests/benchmarks/wide_duel.py [sobolev | gaussian | fourier]...
"""

import sys
from time import process_time

import numpy as np
from scipy.optimize import brentq

import k29

DIMENSION, FEATURE_COUNT = 12, 64
_generator = np.random.default_rng(0)
WEIGHTS = _generator.normal(size=(FEATURE_COUNT, DIMENSION + 1))
PHASES = _generator.uniform(0, 2 * np.pi, FEATURE_COUNT)


def evaluate_sobolev(points, z):
    factors = np.cosh(np.minimum(points, z)) * np.cosh(1 - np.maximum(points, z)) / np.sinh(1)
    return factors.prod(axis=1)


def evaluate_gaussian(points, z):
    return np.exp(-2 * ((points - z) ** 2).sum(axis=1))


def evaluate_fourier(points, z):
    return np.cos(points @ WEIGHTS.T + PHASES) @ np.cos(WEIGHTS @ z + PHASES)


def format_fourier_spec():
    names = ["p", *(f"x{index + 1}" for index in range(DIMENSION))]
    features = []
    for row, phase in zip(WEIGHTS.tolist(), PHASES.tolist(), strict=True):
        products = (f"{weight!r}*{name}" for weight, name in zip(row, names, strict=True))
        features.append(f"cos({' + '.join([repr(phase), *products])})")
    return f"features({', '.join(features)})"


KERNELS = {
    "sobolev": ("sobolev", evaluate_sobolev),
    "gaussian": ("gaussian:0.5", evaluate_gaussian),
    "fourier": (format_fourier_spec(), evaluate_fourier),
}


class FloatForecaster:
    total_seconds = 0.0

    def __init__(self, evaluate_kernel):
        self.evaluate_kernel = evaluate_kernel
        self.points, self.residuals = np.empty((0, DIMENSION + 1)), np.empty(0)

    def forecast(self, x):
        start = process_time()
        self.points = np.vstack([self.points, [0, *map(float, x)]])
        self.residuals = np.append(self.residuals, 0)
        if self.compute_stake(1.0) >= 0 or self.compute_stake(0.0) <= 0:
            self.p = float(self.compute_stake(1.0) >= 0)
        else:
            self.p = brentq(self.compute_stake, 0, 1, xtol=1e-14)
        FloatForecaster.total_seconds += process_time() - start
        return self.p

    def compute_stake(self, p):
        self.points[-1, 0], self.residuals[-1] = p, 0.5 - p
        return self.evaluate_kernel(self.points, self.points[-1]) @ self.residuals

    def observe(self, y):
        self.points[-1, 0], self.residuals[-1] = self.p, y - self.p


def measure_duel(name):
    spec, evaluate_kernel = KERNELS[name]
    start, FloatForecaster.total_seconds = process_time(), 0.0
    outcome = k29.duel(lambda: FloatForecaster(evaluate_kernel), dimension=DIMENSION, kernel=spec)
    seconds = process_time() - start - FloatForecaster.total_seconds
    print(f"{name}: {outcome.verdict}, {seconds:.1f} s without the candidate's time")


if __name__ == "__main__":
    for name in sys.argv[1:] or KERNELS:
        measure_duel(name)

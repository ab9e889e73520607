"""The speed baseline: K29 in vectorised NumPy and float64, with Brent's method and no guarantees.

    python tests/benchmarks/baseline.py DATA.csv LABEL OBJECTS KERNEL > forecasts.csv

KERNEL is sobolev, gaussian:SIGMA, polynomial:DEGREE or fourier:FILE. A row of FILE has one
feature's phase and then its frequencies. Whatever does not depend on p is computed once a round,
and past weights once a game.
"""

import csv
import sys
from math import cosh

import numpy as np
from scipy.optimize import brentq


class SobolevSceptic:
    """The kernel is not divided by sinh 1, which moves no root."""

    def __init__(self, objects):
        self.columns = np.ascontiguousarray(objects.T)
        self.left_factors, self.right_factors = np.cosh(self.columns), np.cosh(1 - self.columns)
        self.forecasts, self.left_weights, self.right_weights = np.empty((3, len(objects)))

    def create_stake_function(self, n):
        forecasts, left, right = self.forecasts[:n], self.left_weights[:n], self.right_weights[:n]
        diagonal = 1.0
        for x, u, v in zip(self.columns, self.left_factors, self.right_factors, strict=True):
            factor = np.where(x[:n] <= x[n], u[:n] * v[n], v[:n] * u[n])
            left, right = left * factor, right * factor
            diagonal *= float(u[n] * v[n])
        right_total = right.sum()

        def compute_stake(p):
            is_below, u, v = (forecasts <= p).astype(np.float64), cosh(p), cosh(1 - p)
            above = right_total - right @ is_below + v * diagonal * (0.5 - p)
            return v * (left @ is_below) + u * above

        return compute_stake

    def add_round(self, n, p, r):
        self.forecasts[n] = p
        self.left_weights[n], self.right_weights[n] = r * cosh(p), r * cosh(1 - p)


class PairwiseSceptic:
    def __init__(self, objects, parameter):
        self.objects, self.parameter = objects, float(parameter)
        self.squared_norms = np.square(objects).sum(axis=1)
        self.forecasts, self.residuals = np.empty((2, len(objects)))

    def add_round(self, n, p, r):
        self.forecasts[n], self.residuals[n] = p, r


class GaussianSceptic(PairwiseSceptic):
    def create_stake_function(self, n):
        rate, forecasts, weights = -0.5 / self.parameter**2, self.forecasts[:n], self.residuals[:n]
        if self.objects.size:
            products = self.objects[:n] @ (2 * self.objects[n])
            weights = weights * np.exp(
                rate * (self.squared_norms[:n] - products + self.squared_norms[n])
            )
        return lambda p: np.exp(rate * np.square(forecasts - p)) @ weights + (0.5 - p)


class PolynomialSceptic(PairwiseSceptic):
    def create_stake_function(self, n):
        forecasts, residuals, degree = self.forecasts[:n], self.residuals[:n], int(self.parameter)
        offsets = 1 + self.objects[:n] @ self.objects[n] if self.objects.size else 1.0

        def compute_stake(p):
            base = power = forecasts * p + offsets
            for _ in range(degree - 1):  # For a low degree this is several times faster than `**`.
                power = power * base
            return power @ residuals + (0.5 - p) * (1 + self.squared_norms[n] + p * p) ** degree

        return compute_stake


class FourierSceptic:
    """One total for each feature, so a round takes constant time."""

    def __init__(self, objects, path):
        phases, self.slopes, *frequencies = np.loadtxt(path, delimiter=",", ndmin=2).T.copy()
        self.angles = phases + objects @ np.reshape(frequencies, (-1, len(phases)))
        self.totals = np.zeros(len(phases))

    def create_stake_function(self, n):
        angles = self.angles[n]

        def compute_stake(p):
            features = np.cos(angles + p * self.slopes)
            return features @ self.totals + (0.5 - p) * (features @ features)

        return compute_stake

    def add_round(self, n, p, r):
        self.totals += r * np.cos(self.angles[n] + p * self.slopes)


SCEPTICS = {
    "sobolev": SobolevSceptic,
    "gaussian": GaussianSceptic,
    "polynomial": PolynomialSceptic,
    "fourier": FourierSceptic,
}


def iterate_forecasts(sceptic, labels):
    for n, y in enumerate(labels):
        stake = sceptic.create_stake_function(n)
        p = 1.0 if stake(1.0) >= 0 else 0.0 if stake(0.0) <= 0 else brentq(stake, 0, 1, xtol=1e-14)
        sceptic.add_round(n, p, y - p)
        yield p


def main(path, label, object_columns, spec):
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    names, labels = list(filter(None, object_columns.split(","))), [int(row[label]) for row in rows]
    objects = np.array([[row[name] for name in names] for row in rows], dtype=np.float64)
    lo, hi = objects.min(axis=0), objects.max(axis=0)
    objects = np.where((lo < 0) | (hi > 1), (objects - lo) / np.where(hi > lo, hi - lo, 1), objects)
    name, *parameter = spec.split(":", 1)
    forecasts = iterate_forecasts(SCEPTICS[name](objects, *parameter), labels)
    writer = csv.writer(sys.stdout)
    writer.writerow([*names, "p", "y"])
    for x, p, y in zip(objects.tolist(), forecasts, labels, strict=True):
        writer.writerow([*x, p, y])


if __name__ == "__main__":
    main(*sys.argv[1:])

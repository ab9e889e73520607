"""The Bayes mixture of all the experts, in floats. It proposes stakes and proves nothing."""

from fractions import Fraction

import numpy as np

from k29.arithmetic.exact import Point
from k29.players.likelihood.encoders import ForecastEncoder, ObjectEncoder
from k29.players.likelihood.experts import FeatureExperts, PartitionExperts, RecalibrationExperts
from k29.players.likelihood.log_odds import FloatArray, round_forecast

_RECALIBRATION_WEIGHT, _FORECAST_WEIGHT, _OBJECT_WEIGHT = 0.65, 0.35, 0.5
"""Prior weights, before normalisation. Irrelevant objects cost a third of the capital at most."""
_INITIAL_CASH = 1 / 8
_MIN_WEIGHT = 1 / (1 << 30)
"""Added to the cash in each round, so that an expert can recover from any loss."""
_MAX_LOSS = 1 - 1 / (1 << 20)
"""Keeps each likelihood ratio positive: its rounding error is under 2^−50 where it is near 0."""


def _sum_in_order(values: FloatArray) -> float:
    """Add from left to right. The order of `numpy.sum` depends on the build."""
    return float(np.add.accumulate(values)[-1])


class ExpertMixture:
    """Weights each expert by its capital. The weights and the cash sum to 1.

    In round n the fraction 1/(4·(n + 16)) of the cash is divided among the experts by their prior
    weights, so a bias that starts late is detected, and the cash decays only like n^(−1/4).
    """

    def __init__(self, dimension: int) -> None:
        self._forecast_encoder = ForecastEncoder()
        self._object_encoder = ObjectEncoder(dimension) if dimension else None
        encoders: list[tuple[float, ForecastEncoder | ObjectEncoder]]
        encoders = [(_FORECAST_WEIGHT, self._forecast_encoder)]
        if self._object_encoder is not None:
            encoders.append((_OBJECT_WEIGHT, self._object_encoder))
        self._recalibrations = RecalibrationExperts(_RECALIBRATION_WEIGHT)
        self._features = FeatureExperts(
            [share * weight for share, encoder in encoders for weight in encoder.feature_weights],
            [discount for _, encoder in encoders for discount in encoder.discounts],
        )
        self._partitions = PartitionExperts(
            [share * weight for share, encoder in encoders for weight in encoder.partition_weights]
        )
        families = self._recalibrations, self._features, self._partitions
        prior = np.concatenate([family.prior for family in families])
        self._prior = prior / _sum_in_order(prior)
        self._weights, self._cash = self._prior * (1 - _INITIAL_CASH), _INITIAL_CASH
        self._round_count = 0

    def compute_stake(self, x: Point, p: Fraction) -> float:
        """Return the stake per unit of capital, for 0 < p < 1. `observe` must be called next."""
        self._forecast = forecast = round_forecast(p)
        features, bins = self._forecast_encoder.encode_round(forecast)
        if self._object_encoder is not None:
            encoding = self._object_encoder.encode_round(x, forecast)
            features += encoding.features
            bins += encoding.bins
        stakes = [
            forecast.clip_stakes(self._recalibrations.compute_stakes(forecast), _MAX_LOSS),
            self._features.compute_stakes(forecast, np.concatenate(features)),
            self._partitions.compute_stakes(forecast, bins),
        ]
        self._stakes = np.concatenate(stakes)
        return _sum_in_order(self._weights * self._stakes)

    def observe(self, y: int) -> None:
        """Multiply each weight by its expert's likelihood ratio, and let the experts learn."""
        residual = self._forecast.get_residual(y)
        variance = self._forecast.p * self._forecast.complement
        self._features.observe(residual, variance)
        self._partitions.observe(residual, variance)
        self._round_count += 1
        weights = self._weights * (self._stakes * residual + 1.0)
        total = _sum_in_order(weights) + self._cash
        cash = self._cash / total + _MIN_WEIGHT
        released = cash / (4 * (self._round_count + 16))
        self._weights = weights * ((1 - _MIN_WEIGHT) / total) + self._prior * released
        self._cash = cash - released

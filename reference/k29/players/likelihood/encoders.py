"""The features and bins that the experts see, computed before the round's label is known.

An encoder lists the prior weight of each feature and partition, in the order of its `Encoding`.
Its weights sum to about 1.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Hashable
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from k29.arithmetic.exact import Point
from k29.players.likelihood.log_odds import LOG_SCALE, FloatArray, FloatForecast

_RESOLUTION = 256
"""Forecasts and ranks are quantised to this many levels."""


class Encoding(NamedTuple):
    """A round's feature values, in consecutive blocks, and its bin in each partition."""

    features: list[FloatArray | list[float]]
    bins: list[Hashable]


def _split_weight(weight: float, count: int) -> list[float]:
    return [weight / count for _ in range(count)]


@cache
def _compute_waves(level: int, max_frequency: int) -> FloatArray:
    """Approximate sin(kπt) and cos(kπt) by parabolic arcs, for k = 2, …, `max_frequency`.

    t is the midpoint of the level's subinterval of [0, 1].
    """
    half_period, values = 2 * _RESOLUTION, []
    for frequency in range(2, max_frequency + 1):
        for phase in 0, half_period // 2:
            arc_index, offset = divmod(frequency * (2 * level + 1) + phase, half_period)
            height = 4 * offset * (half_period - offset) / (half_period * half_period)
            values.append(-height if arc_index % 2 else height)
    return np.array(values)


def _clip_log_odds(log_odds: float) -> float:
    """Scale fixed-point log-odds to a feature in [−4, 4]."""
    return max(-4.0, min(4.0, log_odds / (2 * LOG_SCALE)))


class ForecastEncoder:
    """Encodes the forecast, and the recent bias as a constant feature with a discount."""

    _MAX_FREQUENCY = 20
    _MEMORY_LENGTHS = 16, 64, 256, 1024, 4096
    _BIN_COUNTS = 5, 10, 20, 64
    _LOG_ODDS_WIDTHS = LOG_SCALE // 2, LOG_SCALE, 3 * LOG_SCALE

    def __init__(self) -> None:
        waves = [weight for k in range(2, self._MAX_FREQUENCY + 1) for weight in [0.054 / k] * 2]
        trends = _split_weight(0.26, len(self._MEMORY_LENGTHS))
        self.feature_weights = [*waves, 0.1, *trends]
        self.discounts = [1.0] * (len(waves) + 1) + [1 - 1 / n for n in self._MEMORY_LENGTHS]
        self.partition_weights = [
            *_split_weight(0.18, len(self._BIN_COUNTS)),
            *_split_weight(0.18, len(self._LOG_ODDS_WIDTHS)),
        ]
        self._round_count = self._log_odds_sum = 0

    def encode_round(self, forecast: FloatForecast) -> Encoding:
        """Return the features and bins of the next round."""
        p, _, log_odds = forecast
        self._round_count += 1
        self._log_odds_sum += log_odds
        centred = _clip_log_odds(log_odds - self._log_odds_sum / self._round_count)
        level = min(int(p * _RESOLUTION), _RESOLUTION - 1)
        scalars = [centred] + [1.0] * len(self._MEMORY_LENGTHS)
        bins: list[Hashable] = [int(p * count) for count in self._BIN_COUNTS]
        bins += [log_odds // width for width in self._LOG_ODDS_WIDTHS]
        return Encoding([_compute_waves(level, self._MAX_FREQUENCY), scalars], bins)


class _ColumnEncoder:
    """Maps one coordinate of the object to its rank, and to its index among distinct values."""

    _MAX_CATEGORIES = 1024

    def __init__(self) -> None:
        self._sample: list[tuple[int, Fraction]] = []
        self._categories: dict[tuple[int, int], int] = {}
        self._round_count = 0

    def encode_value(self, value: Fraction) -> tuple[int, int]:
        """Return the quantised mid-rank in a sample of the values so far, and the category."""
        ratio = numerator, denominator = value.as_integer_ratio()
        # The integer orders most pairs of values, and is faster to compare than a Fraction.
        key = (numerator << 64) // denominator, value
        # The stride grows, so the sample has O(log n) elements.
        if self._round_count % (1 + self._round_count // _RESOLUTION) == 0:
            insort(self._sample, key)
        self._round_count += 1
        rank_sum = bisect_left(self._sample, key) + bisect_right(self._sample, key)
        level = (rank_sum + 1) * _RESOLUTION // (2 * len(self._sample) + 2)
        if len(self._categories) < self._MAX_CATEGORIES:
            self._categories.setdefault(ratio, len(self._categories))
        return level, self._categories.get(ratio, -1)


class ObjectEncoder:
    """Encodes each coordinate both as a number and as a category, and pairs of coordinates.

    Only order and equality are used, so an increasing map of a coordinate changes nothing.
    """

    _MAX_FREQUENCY = 8
    _BIN_COUNTS = 2, 4, 8, 24
    _MAX_PAIRED_COLUMNS = 6

    def __init__(self, dimension: int) -> None:
        self._columns = [_ColumnEncoder() for _ in range(dimension)]
        self._pairs = list(combinations(range(min(dimension, self._MAX_PAIRED_COLUMNS)), 2))
        share = (0.85 if self._pairs else 1.0) / dimension
        features = [*_split_weight(0.14, 2 * (self._MAX_FREQUENCY - 1)), 0.2, 0.06]
        partitions = [*_split_weight(0.28, len(self._BIN_COUNTS)), 0.24, 0.04, 0.04]
        self.feature_weights = [share * weight for weight in features] * dimension
        self.discounts = [1.0] * len(self.feature_weights)
        self.partition_weights = [share * weight for weight in partitions] * dimension
        self.partition_weights += _split_weight(0.15, 3 * len(self._pairs))

    def encode_round(self, x: Point, forecast: FloatForecast) -> Encoding:
        """Return the features and bins of the next round."""
        codes = [column.encode_value(value) for column, value in zip(self._columns, x, strict=True)]
        encoding = features, bins = Encoding([], [])
        log_odds, is_likely = _clip_log_odds(forecast.log_odds), forecast.log_odds > 0
        for level, category in codes:
            centred = (2 * level + 1) / _RESOLUTION - 1
            features += [_compute_waves(level, self._MAX_FREQUENCY), [centred, centred * log_odds]]
            bins += [level * count // _RESOLUTION for count in self._BIN_COUNTS]
            bins += [category, (category, is_likely), (4 * level // _RESOLUTION, is_likely)]
        for i, j in self._pairs:
            (level_i, category_i), (level_j, category_j) = codes[i], codes[j]
            bins += [(level_i * n // _RESOLUTION, level_j * n // _RESOLUTION) for n in (2, 4)]
            bins.append((min(category_i, 32), min(category_j, 32)))
        return encoding

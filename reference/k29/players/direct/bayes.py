"""The Bayes mixture: γ = Σ wₖ·Pₖ·γₖ / Σ wₖ·Pₖ, for the probability Pₖ that k gave to the past.

The probabilities that it gives to the labels multiply to Σ wₖ·Pₖ / Σ wₖ, which is at least each
wₖ·Pₖ. So its log loss is at most that of strategy k plus ln(1/wₖ).
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from itertools import compress
from math import gcd, lcm
from operator import mul

from k29.arithmetic.enclosure import (
    Enclosure,
    Real,
    enclose,
    get_lower,
    get_sign,
    get_upper,
    is_at_most,
)
from k29.arithmetic.exact import HALF, ONE, ZERO
from k29.arithmetic.verdicts import get_working_precision, validate_bits
from k29.claims.bayes import choose_bits
from k29.experts.pool import Countable, ExpertPool, Strategy, Weights, get_label_probability
from k29.players.direct.mixture import MixturePredictor, round_move


class BayesMixture(MixturePredictor):
    """Log loss ≤ that of strategy k + ln(1/wₖ) + `slack`, for every k.

    Over a finite class it is exact, so its numbers grow with the game. If every strategy has
    infinite loss, it plays 1/2.

    Parameters
    ----------
    strategies
        Numbers, functions of the object, or Predictors; or a `Countable`.
    weights
        Positive prior weights that sum to at most 1. They are equal by default.
    bits
        Round each move, at a cost of at most 2^−bits of loss. It is 64 by default for a
        `Countable`, and otherwise moves are exact.

    Examples
    --------
    >>> BayesMixture([0, 1], ["1/4", "3/4"]).predict()
    Fraction(3, 4)
    """

    def __init__(
        self,
        strategies: Iterable[Strategy] | Countable,
        weights: Weights = None,
        bits: int | None = None,
    ) -> None:
        super().__init__(ExpertPool(strategies, weights))
        bits = choose_bits(strategies, bits)
        self._masses = (
            _ExactMasses(self.pool)
            if bits is None
            else _EnclosedMasses(self.pool, validate_bits(bits))
        )

    @property
    def posterior(self) -> list[Real]:
        """The posterior probability of each strategy that is being run."""
        return self._masses.get_posterior()

    def extend_pool(self) -> None:
        if isinstance(self._masses, _EnclosedMasses):
            self._masses.extend_pool()

    def merge_advice(self, advice: list[Fraction]) -> Fraction:
        gamma, self.ideal, cost = self._masses.merge_advice(advice)
        self.slack += cost
        return gamma

    def update_weights(self, advice: list[Fraction], y: int) -> None:
        self._masses.multiply_masses([get_label_probability(y, gamma) for gamma in advice])


class _ExactMasses:
    """Coprime integers in proportion to the wₖ·Pₖ."""

    def __init__(self, pool: ExpertPool) -> None:
        self.masses = [1] * len(pool.weights)
        self.multiply_masses(pool.weights)

    def merge_advice(self, advice: list[Fraction]) -> tuple[Fraction, Real, Fraction]:
        (numerators, denominator), total = _to_common_denominator(advice), sum(self.masses)
        ones = sum(map(mul, self.masses, numerators, strict=True))
        gamma = Fraction(ones, denominator * total) if total else HALF
        return gamma, gamma, ZERO

    def multiply_masses(self, factors: list[Fraction]) -> None:
        numerators, _ = _to_common_denominator(factors)
        products = list(map(mul, self.masses, numerators, strict=True))
        # The masses were coprime, so the common factor divides this lcm, which is small.
        common = gcd(lcm(*compress(numerators, self.masses)), *products)
        self.masses = [product // (common or 1) for product in products]

    def get_posterior(self) -> list[Real]:
        total = sum(self.masses) or 1
        return [Fraction(mass, total) for mass in self.masses]


def _to_common_denominator(values: list[Fraction]) -> tuple[list[int], int]:
    common = lcm(*(value.denominator for value in values))
    return [value.numerator * (common // value.denominator) for value in values], common


class _EnclosedMasses:
    """Enclosures of the wₖ·Pₖ. Those of the strategies not yet run add up to at most the tail."""

    def __init__(self, pool: ExpertPool, bits: int) -> None:
        self.pool, self.bits, self.precision = pool, bits, get_working_precision(bits)
        self.masses = [enclose(weight, self.precision) for weight in pool.weights]

    def extend_pool(self) -> None:
        """Run more strategies, until the others cannot move γ by more than 2^−bits/8."""
        pool, total = self.pool, self._compute_total()
        while pool.can_add and not is_at_most(pool.tail * (8 << self.bits), total):
            probabilities = (get_label_probability(y, gamma) for gamma, y in pool.add_next())
            prior = enclose(pool.weights[-1], self.precision)
            self.masses.append(reduce(mul, probabilities, prior))
            total += self.masses[-1]

    def merge_advice(self, advice: list[Fraction]) -> tuple[Fraction, Real, Fraction]:
        """The move, the ideal move p, and a bound on what the difference costs.

        With ε = 2^−bits/2 and |m − p| ≤ ε/2, the move (1 − ε)·m + ε/2 gives each label at least
        1 − ε times the probability that p does. The cost of a ratio u is ln u ≤ u − 1.
        """
        if not get_sign(total := self._compute_total()):
            ideal: Real = Enclosure.between(0, 1) if self.pool.tail else HALF
            return HALF, ideal, self._bound_rounding_cost(ideal, HALF)
        pairs = zip(self.masses, advice, strict=True)
        ones, tail_mass = (
            sum((mass * gamma for mass, gamma in pairs), 0 * total),
            self._enclose_tail(),
        )
        epsilon = Fraction(1, 2 << self.bits)
        gamma = (1 - epsilon) * round_move(ones / total, self.bits + 4) + epsilon / 2
        ideal = (ones + tail_mass) / (total + tail_mass)
        ideal = Enclosure.between(get_lower(ideal), min(get_upper(ideal), ONE), self.precision)
        return gamma, ideal, self._bound_rounding_cost(ideal, gamma)

    def multiply_masses(self, factors: list[Fraction]) -> None:
        self.masses = [mass * factor for mass, factor in zip(self.masses, factors, strict=True)]

    def get_posterior(self) -> list[Real]:
        if not get_sign(total := self._compute_total()):
            return [ZERO] * len(self.masses)
        return [mass / (total + self._enclose_tail()) for mass in self.masses]

    def _compute_total(self) -> Enclosure:
        return sum(self.masses, enclose(ZERO, self.precision))

    def _enclose_tail(self) -> Enclosure:
        return Enclosure.between(0, self.pool.tail, self.precision)

    def _bound_rounding_cost(self, ideal: Real, gamma: Fraction) -> Fraction:
        ratio = max(get_upper(ideal) / gamma, (1 - get_lower(ideal)) / (1 - gamma))
        return get_upper(enclose(ratio - 1, 16))

"""Builds the column form of a game that the calibration sums take."""

from fractions import Fraction

from k29.claims.tent_sums import Observations


def create_observations(rounds):
    """Each round is a list of terms (point, weight, residual). A point's first number is p."""
    terms = []
    for n, round_terms in enumerate(rounds, 1):
        for coordinates, weight, residual in round_terms:
            p, *_ = point = tuple(map(Fraction, coordinates))
            terms.append((n, point, Fraction(weight), p, p + Fraction(residual)))
    return Observations(*zip(*terms, strict=True))

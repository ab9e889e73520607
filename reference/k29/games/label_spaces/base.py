"""What K29's argument needs to know about forecasts and labels.

A label space gives a residual vector r(p, y), and functions v and b of the forecast such that
‖r‖² ≤ v(p) + 2·b(p)·r for every label. Then, with z = (p, x),

    Sₙ(p) = Σ_{i<n} 𝐊(z, zᵢ)·rᵢ + 𝐊(z, z)·b(p),      gain = max(0, sup over y of Sₙ(p)·r(p, y)),
    Qₙ ≤ Σ v(pᵢ)·𝐊(zᵢ, zᵢ) + 2·Σ gainᵢ.
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import add
from typing import NamedTuple

from k29.arithmetic.derivatives import maximum
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, ZERO, Point
from k29.arithmetic.vectors import compute_inner_product
from k29.games.round_formats import RoundFormat

type Vector = Sequence[Real]


class Atom[F](NamedTuple):
    """One of the forecasts that a move may result in. A deterministic move has one atom."""

    move: F
    probability: Fraction
    """Its weight in the gain."""
    weight: Fraction
    """Its weight in the history: in the sums of later rounds, and in Q."""


class LabelSpace[F, Y](RoundFormat[F, Y]):
    """Moves of type F and labels of type Y, with the residual that relates them."""

    coordinate_names: tuple[str, ...] = ("p",)
    """The names of the kernel's coordinates that come from the move."""
    residual_size = 1
    """The length of r."""
    variance_bound: Fraction
    """sup v, so that Qₙ ≤ n·c_F²·sup v + 2·Σ gain."""
    residual_bound: Fraction
    """sup ‖r‖², which replaces sup v under the original rule."""
    has_certain_bound = True
    """Whether the bound on Qₙ holds in every round, and not only in expectation."""

    @abstractmethod
    def get_coordinates(self, move: F) -> Point:
        """The part of the kernel's point z that precedes the object x."""

    @abstractmethod
    def get_residual(self, move: F, y: Y) -> Sequence[Fraction]:
        """r(p, y). Each component is in [−1, 1]."""

    @abstractmethod
    def get_variance(self, move: F) -> Fraction:
        """v(p)."""

    @abstractmethod
    def get_offset(self, move: F) -> Sequence[Fraction]:
        """b(p)."""

    @abstractmethod
    def get_extreme_labels(self, move: F) -> Iterable[Y]:
        """Finitely many labels, one of which maximises Sceptic's payoff whatever his stakes."""

    def get_atoms(self, move: F) -> Sequence[Atom[F]]:
        return (Atom(move, ONE, ONE),)

    def compute_payoff(self, atoms: Sequence[Atom[F]], stakes: Sequence[Vector], y: Y) -> Real:
        """Sceptic's expected payoff S·r on the label y, given his stake at each atom."""
        payoffs = [
            scale_value(
                compute_inner_product(stake, self.get_residual(atom.move, y)), atom.probability
            )
            for atom, stake in zip(atoms, stakes, strict=True)
        ]
        return reduce(add, payoffs)

    def compute_gain(self, move: F, stakes: Sequence[Vector]) -> Real:
        """The largest payoff over all labels, or 0 if that is larger."""
        atoms = self.get_atoms(move)
        payoffs = (self.compute_payoff(atoms, stakes, y) for y in self.get_extreme_labels(move))
        return maximum(reduce(maximum, payoffs), ZERO)


def scale_value(value: Real, factor: Fraction) -> Real:
    """value·factor. Deterministic games have only the factor `ONE`, which costs nothing."""
    return value if factor is ONE else value * factor

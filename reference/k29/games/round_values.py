"""The quantities of one round against the kernel Sceptic, and how they follow from the rounds."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any, NamedTuple

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ZERO
from k29.arithmetic.vectors import compute_inner_product
from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.base import Vector, scale_value
from k29.games.rounds import Round
from k29.games.stakes import StakeFunction, StakeValue, iterate_terms


class RoundValues(NamedTuple):
    """The quantities of round n, at one precision."""

    n: int
    round: Round[Any, Any]
    stake_function: StakeFunction[Any]
    """Sₙ. It is valid until the next round begins."""
    stake_values: Sequence[StakeValue]
    """Sₙ and its terms at each atom of the move."""
    gain: Real
    norm_squared: Real
    """Qₙ = Σ_{i,j≤n} rᵢ·rⱼ·𝐊(zᵢ, zⱼ)."""
    slack: Real
    """The total of the gains so far."""

    @property
    def stake(self) -> Real:
        """Sₙ at the move, where both the move and the residual are scalar."""
        return self.stake_values[0].stake[0]


def compute_norm_increase(total: Vector, diagonal: Real, r: Sequence[Fraction]) -> Real:
    """Qₙ − Qₙ₋₁ = 2·r·Σ_{i<n} 𝐊(z, zᵢ)·rᵢ + ‖r‖²·𝐊(z, z), from the definition of Q."""
    return compute_inner_product([t + t + diagonal * c for t, c in zip(total, r, strict=True)], r)


def evaluate_gain[F](
    function: StakeFunction[F], move: F, precision: int
) -> tuple[list[StakeValue], Real]:
    """Return Sₙ at each atom of the move, and the gain."""
    space = function.space
    values = [function.evaluate(atom.move, precision) for atom in space.get_atoms(move)]
    return values, space.compute_gain(move, [value.stake for value in values])


class StateAtPrecision:
    """The running sums and totals at one precision."""

    def __init__(self, game: KernelGame, precision: int) -> None:
        self.game, self.precision = game, precision
        self.history = game.create_history()
        self.norm_squared: Real = ZERO
        self.slack: Real = ZERO

    def process_round(self, round: Round[Any, Any]) -> RoundValues:
        space, function = self.game.label_space, self.history.get_stake_function(round.x)
        atoms = space.get_atoms(round.move)
        values, gain = evaluate_gain(function, round.move, self.precision)
        weighted = [value for atom, value in zip(atoms, values, strict=True) if atom.weight]
        terms = list(iterate_terms(space, round))
        discount = self.game.discount
        norm_squared = scale_value(scale_value(self.norm_squared, discount), discount)
        for (_, total, diagonal), (_, r) in zip(weighted, terms, strict=True):
            norm_squared = compute_norm_increase(total, diagonal, r) + norm_squared
        for (z, r), (other_z, other_r) in combinations(terms, 2):
            similarity = self.game.stake_kernel.value(z, other_z, self.precision)
            norm_squared += similarity * (2 * compute_inner_product(r, other_r))
        self.history.add_round(round)
        self.norm_squared, self.slack = norm_squared, gain + self.slack
        n = self.history.round_count
        return RoundValues(n, round, function, values, gain, norm_squared, self.slack)

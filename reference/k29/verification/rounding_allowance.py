"""The tolerance that `--precision` adds to each round, for the rounding errors of a float program.

For a format with the unit roundoff u it is

    8u·(Σ_{i<n} |rᵢ|·(𝐊(z, z) + 𝐊(zᵢ, zᵢ))/2 + 𝐊(z, z)/2)  +  max |Sₙ(p ± 4u) − Sₙ(p)|.

The bracket bounds the total size of S's terms, as |𝐊(a, b)| ≤ (𝐊(a, a) + 𝐊(b, b))/2, and each
term takes a few roundings. The last part is there because the root itself must be rounded; classes
and randomized forecasts do not get it. This is a convention and not a theorem: the worst order of
summation can do worse.
"""

from fractions import Fraction

from k29.arithmetic.enclosure import PRECISION, Real, enclose, get_magnitude
from k29.arithmetic.exact import HALF, ZERO
from k29.games.move_path import MovePath, Pair
from k29.games.round_values import RoundValues
lazy from k29.arithmetic.double_word.arrays import IntervalArray
lazy from k29.games.blocks import Block, enclose_sum


class RoundingAllowance:
    """Keeps Σ |rᵢ| and Σ |rᵢ|·𝐊(zᵢ, zᵢ) over the rounds that have been added."""

    def __init__(self, roundoff: Fraction) -> None:
        self._roundoff = roundoff
        self._residual_total = self._weighted_diagonal_total = ZERO

    def get_summation_error(self, values: RoundValues) -> Fraction:
        """The first term, for the round after those that have been added."""
        diagonal, _ = _get_term_sizes(values)
        return self._compute_error(diagonal, self._residual_total, self._weighted_diagonal_total)

    def get_summation_errors(self, block: Block) -> IntervalArray:
        """`get_summation_error` for each round of the next block."""
        diagonal, residual = abs(block.diagonal), abs(block.residual)
        return self._compute_error(
            diagonal,
            residual.sum_prefixes()[:-1] + self._residual_total,
            (diagonal * residual).sum_prefixes()[:-1] + self._weighted_diagonal_total,
        )

    def get_root_error(self, path: MovePath, pair: Pair) -> Fraction:
        """The second term, at the move `pair`."""
        step = 4 * self._roundoff
        centre, *others = (path.get_stake(path.shift_pair(pair, s)) for s in (ZERO, step, -step))
        return max(get_magnitude(other - centre) for other in others)

    def add_round(self, values: RoundValues) -> None:
        diagonal, residual = _get_term_sizes(values)
        self._residual_total += residual
        self._weighted_diagonal_total += diagonal * residual

    def add_block(self, block: Block) -> None:
        self._residual_total += _round_up(enclose_sum(abs(block.residual)))
        self._weighted_diagonal_total += _round_up(
            enclose_sum(abs(block.diagonal * block.residual))
        )

    def _compute_error[T: (Fraction, IntervalArray)](
        self, diagonal: T, residual_total: T, weighted_diagonal_total: T
    ) -> T:
        size = (diagonal * (residual_total + 1) + weighted_diagonal_total) * HALF
        return size * (8 * self._roundoff)


def _get_term_sizes(values: RoundValues) -> tuple[Fraction, Fraction]:
    """Upper bounds on 𝐊(z, z) and on |r| in one round, over the atoms of its move."""
    space, (_, move, y) = values.stake_function.space, values.round
    diagonals = (value.diagonal for value in values.stake_values)
    residuals = (r for atom in space.get_atoms(move) for r in space.get_residual(atom.move, y))
    return max(map(_round_up, diagonals)), max(map(_round_up, residuals))


def _round_up(value: Real) -> Fraction:
    """|value| rounded up to a binary fraction, so that sums of sizes do not grow in length.

    The error is relative: a fixed grid would forgive any move of a small enough kernel.
    """
    return get_magnitude(enclose(value, 2 * PRECISION))

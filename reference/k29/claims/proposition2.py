"""Proposition 2 (Takemura): Forecaster can ensure 𝒦₀ ≥ 𝒦₁ ≥ 𝒦₂ ≥ ….

Roots are irrational as a rule, so it is checked as: the gain of each move is at most 2^−bits. That
covers every label, so a lucky bad move fails, and it gives 𝒦ₙ ≤ 𝒦ₙ₋₁ + 2^−bits.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import chain
from math import inf
from typing import Any

from k29.arithmetic.decimals import brief, format_exact, format_outward, format_vector
from k29.arithmetic.enclosure import Real, get_lower, get_sign, get_upper, is_below_power_of_two
from k29.arithmetic.exact import ZERO
from k29.arithmetic.verdicts import HOLDS, VIOLATED
from k29.claims.checks import BlockComparison, Check, Comparison, compare_arrays, compare_values
from k29.games.capital import gain
from k29.games.kernel_state import KernelState
from k29.games.round_values import RoundValues
from k29.games.rounds import get_move_fields
from k29.games.state import GameState
lazy from k29.games.blocks import Block

NAME = "proposition-2"


@dataclass(frozen=True)
class WinningLabel:
    """The label y with which Sceptic would have won the gain.

    For classes, p and the stake are tuples. For a randomized forecast they hold each point of the
    distribution, and the stake there.
    """

    p: Fraction | tuple[Fraction, ...]
    stake: Real | tuple[Real, ...]
    y: Fraction | int

    def __str__(self) -> str:
        stake, p, y = _format_values(self.stake, 6), _format_values(self.p, 17), Fraction(self.y)
        return f"S = {stake} at p = {p}, so y = {brief(y, 17)} pays Sceptic"

    def to_json(self) -> dict[str, object]:
        y = self.y if isinstance(self.y, int) else format_exact(self.y)
        if isinstance(self.stake, tuple):
            assert isinstance(self.p, tuple)
            stakes = [format_outward(stake, 20) for stake in self.stake]
            return {"p": list(map(format_exact, self.p)), "stake": stakes, "y": y}
        assert not isinstance(self.p, tuple)
        return {"p": format_exact(self.p), "stake": format_outward(self.stake, 20), "y": y}


def _format_values(values: Real | tuple[Real, ...], digits: int) -> str:
    return format_vector(values if isinstance(values, tuple) else (values,), digits)


class SafeMoveCheck(Check[KernelState], supports_blocks=True):
    """Against the kernel Sceptic. The gains of the moves that pass make up the allowance."""

    name, quantity = NAME, "gain"

    def __init__(self, state: KernelState) -> None:
        super().__init__(state)
        self._tolerance = Fraction(1, 1 << state.game.bits)

    def evaluate(self, precision: int) -> Comparison | None:
        state = self.state
        if state.is_evaluated:
            return self.judge_move(state.get_gain_values(precision), precision)
        if state.round_count > len(state.evaluated_rounds) + 1:
            return None
        note = "γ has an infinite exposure, and no later round is checked"
        return Comparison(VIOLATED, inf, note=note)

    def judge_move(self, values: RoundValues, precision: int) -> Comparison:
        if is_below_power_of_two(values.gain, -self.state.game.bits):  # Bit lengths are cheapest.
            return Comparison(HOLDS, values.gain, self._tolerance)
        return compare_gain(values, self._tolerance)

    def conclude_round(self, comparison: Comparison | None) -> None:
        if comparison is not None and self.state.is_evaluated:
            self.state.record_legality(comparison.verdict)

    def evaluate_block(self, block: Block) -> BlockComparison:
        comparison = self.judge_moves(block)
        block.may_be_legal[:] = ~comparison.fails
        return comparison

    def judge_moves(self, block: Block) -> BlockComparison:
        return compare_arrays(block.gain, self._tolerance)

    def conclude_block(self, block: Block, comparison: BlockComparison) -> None:
        self.state.record_block_legality(block, comparison.holds)

    def describe_claim(self) -> str:
        return describe_safe_moves(f"2^−{self.state.game.bits}")


def describe_safe_moves(tolerance: str) -> str:
    return f"No move lets Sceptic gain more than {tolerance}, whatever the label."


def compare_gain(values: RoundValues, tolerance: Real) -> Comparison:
    return compare_values(values.gain, tolerance, partial(_create_witness, values))


def _create_witness(values: RoundValues) -> WinningLabel:
    space, move = values.stake_function.space, values.round.move
    atoms, stakes = space.get_atoms(move), [value.stake for value in values.stake_values]
    labels = space.get_extreme_labels(move)
    y = max(labels, key=lambda label: get_lower(space.compute_payoff(atoms, stakes, label)))
    points = tuple(get_move_fields(atom.move)["p"] for atom in atoms)
    components = tuple(chain.from_iterable(stakes))
    p = points[0] if len(points) == 1 else points
    return WinningLabel(p, components[0] if len(components) == 1 else components, y)


class StakeGainCheck(Check[GameState[Any, int]]):
    """Against any Sceptic. A round's move begins with p and S(p), as the protocol evaluated it."""

    name, quantity = NAME, "gain"

    def __init__(self, state: GameState[Any, int], bits: int) -> None:
        super().__init__(state)
        self._bits, self._tolerance = bits, Fraction(1, 1 << bits)
        self._slack: Real = ZERO

    def start_round(self) -> None:
        p, stake, *_ = self.state.rounds[-1].move
        self._slack += gain(stake, p)

    def evaluate(self, precision: int) -> Comparison:
        p, stake, *_ = self.state.rounds[-1].move
        comparison = compare_values(
            gain(stake, p),
            self._tolerance,
            partial(WinningLabel, p, stake, int(get_sign(stake) == 1)),
        )
        return comparison._replace(is_final=True)

    def get_note(self) -> str:
        return f"total slack {brief(get_upper(self._slack))}"

    def describe_claim(self) -> str:
        return describe_safe_moves(f"2^−{self._bits}")

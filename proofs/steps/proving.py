"""Helpers of the z3 proofs: the public prover, and a round of the verifier on symbols."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import wraps
from inspect import signature
from typing import Any

from k29.arithmetic.exact import Point
from k29.arithmetic.verdicts import HOLDS, VIOLATED
from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.probability import ProbabilitySpace
from k29.games.round_values import StateAtPrecision
from k29.games.rounds import Round
from k29.games.targets import Target
from k29.kernels.base import Kernel
from k29.kernels.defining_sum import RunningSum, Section
from k29.kernels.polynomial import Constant
from k29.kernels.stakes import Rule
from k29.workbench.symbolic import every_branch, prove
from k29.workbench.symbolic.branches import run_on_symbols
from k29.workbench.symbolic.terms import Condition, as_condition, create_symbol
from proofs.rows import RefutedError, UndecidedError

Symbol = Any
"""A real variable, or an expression in them. Comparing two gives a condition, not a bool."""
type Step = tuple[Any, Any]
"""The hypotheses, and what follows from them."""

_TIMEOUT_SECONDS = 600
"""A timeout for a hung solver. The deterministic limit is z3's step budget."""


def check_with_z3(step: Callable[..., Step]) -> Callable[[], None]:
    """Return a check that `step`'s hypotheses are satisfiable and imply its claims. y is 0 or 1."""

    @wraps(step)
    def check_step() -> None:
        names = list(signature(step).parameters)
        given, claim = run_on_symbols(lambda: step(*map(create_symbol, names)))
        require_proof(claim, given, labels=["y"] * ("y" in names))

    return check_step


def require_proof(claim: Any, given: Any, labels: Sequence[str] = ()) -> None:
    proof = prove(as_condition(claim), as_condition(given), labels=labels, seconds=_TIMEOUT_SECONDS)
    if proof.verdict is not HOLDS:
        raise (RefutedError if proof.verdict is VIOLATED else UndecidedError)(str(proof))


def is_in_unit_interval(*values: Symbol) -> Condition:
    return as_condition([(value >= 0) & (value <= 1) for value in values])


def implies(premise: Any, conclusion: Any) -> Condition:
    return ~as_condition(premise) | as_condition(conclusion)


def create_symbolic_scale(one: Symbol) -> Any:
    """A fixed-point scale s, known only by the symbol 2^s, so that a proof covers every scale."""
    return _Scale(one)


@dataclass(frozen=True)
class _Scale:
    one: Symbol

    def __rlshift__(self, number: Symbol) -> Symbol:
        return number * self.one

    def __add__(self, bits: int) -> _Scale:
        return _Scale(self.one * 2**bits)

    def __sub__(self, bits: int) -> _Scale:
        return _Scale(self.one / 2**bits)


class _SymbolicHistory(Constant, RunningSum):
    """An arbitrary kernel and history, which a step reads only as `total` and `diagonal`."""

    def __init__(self, total: Symbol, diagonal: Symbol) -> None:
        self.terms = total, diagonal

    def running_sum(self, dimension: int, precision: int) -> RunningSum:
        return self

    def add(self, z: Point, r: Fraction) -> None:
        pass

    def section(self, x: Point) -> Section:
        return Section(lambda t: self.terms)


@every_branch
def process_round(
    rule: Rule, q: Symbol, total: Symbol, diagonal: Symbol, p: Symbol, y: Symbol
) -> tuple[Symbol, Symbol, Symbol]:
    """The stake, the gain and Qₙ, as the verifier's state computes them after Qₙ₋₁ = q."""
    state = StateAtPrecision(create_game(rule, _SymbolicHistory(total, diagonal)), 64)
    state.norm_squared = q
    values = state.process_round(Round((), p, y))
    return values.stake, values.gain, values.norm_squared


def create_game(rule: Rule, kernel: Kernel) -> KernelGame:
    return KernelGame(kernel, 0, Target(), rule, None, 64, direct=False)


def compute_variance_term(diagonal: Symbol, p: Symbol) -> Symbol:
    """v(p)·𝐊(z, z), by which a round increases V."""
    return diagonal * ProbabilitySpace().get_variance(p)

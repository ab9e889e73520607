"""The Theorem, one round at a time: d is 𝐊(z, z), and `total` is Σ_{i<n} 𝐊(z, zᵢ)·rᵢ."""

from itertools import product
from typing import Any

from k29.arithmetic.exact import ZERO
from k29.games import capital
from k29.games.kernel_game import KernelGame
from k29.games.label_spaces.probability import ProbabilitySpace
from k29.games.label_spaces.scalar import ScalarSpace
from k29.games.round_values import compute_norm_increase
from k29.games.stakes import StakeFunction
from k29.kernels.defining_sum import compute_plain_terms
from k29.kernels.polynomial import Constant
from k29.kernels.stakes import Rule
from k29.workbench.symbolic.terms import create_symbol
from proofs.faults import Fault
from proofs.rows import RowRegistry
from proofs.steps.proving import (
    Step,
    Symbol,
    check_with_z3,
    compute_variance_term,
    create_game,
    implies,
    is_in_unit_interval,
    process_round,
)

ROWS = RowRegistry("z3")


@ROWS.register(
    "Theorem",
    "the verifier's Q is Σ rᵢ·rⱼ·𝐊(zᵢ, zⱼ), for any symmetric kernel, in the first five rounds",
    Fault(compute_norm_increase, "_ - total[0] * r[0]"),
    Fault(compute_plain_terms, "(-_[0], _[1])"),
)
@check_with_z3
def prove_q_equals_double_sum() -> Step:
    def evaluate_kernel(a: Any, b: Any, precision: int = 0) -> Symbol:
        return create_symbol(f"k{min(a, b)}{max(a, b)}")

    rounds: list[Any] = [(i, create_symbol(f"r{i}")) for i in range(5)]
    q: Symbol = ZERO
    claims = []
    for z, r in rounds:
        total, diagonal = compute_plain_terms(evaluate_kernel, rounds[:z], z, 0)
        q += compute_norm_increase([total], diagonal, [r])
        pairs = product(rounds[: z + 1], repeat=2)
        claims.append(q == sum(r * s * evaluate_kernel(a, b) for (a, r), (b, s) in pairs))
    return [], claims


@ROWS.register(
    "Theorem",
    "Qₙ = Vₙ + 2·Σ S·r is preserved by any forecast",
    Fault(ProbabilitySpace.get_offset, "(1 - 2 * move,)"),
    Fault(compute_norm_increase, "_ - diagonal * r[0] * r[0]"),
    Fault(ProbabilitySpace.get_variance, "HALF * HALF"),
    Fault(capital.next_capital, "capital - compute_payoff(stake, p, y)"),
    Fault(StakeFunction.evaluate, "_._replace(stake=_.total)"),
)
@check_with_z3
def prove_q_decomposition_step(
    v: Symbol, total_payoff: Symbol, total: Symbol, d: Symbol, p: Symbol, y: Symbol
) -> Step:
    stake, _, q = process_round(Rule.K29, v + 2 * total_payoff, total, d, p, y)
    return [], q == v + compute_variance_term(d, p) + 2 * capital.next_capital(
        total_payoff, stake, p, y
    )


def _decompose_margin_increment(
    rule: Rule, c2: Symbol, q: Symbol, total: Symbol, d: Symbol, p: Symbol, y: Symbol
) -> Step:
    """How rate·n + 2·Σ gain − Qₙ changes in a round: the identity that decides exact ties."""
    (stake, gain, after), rate, r = (
        process_round(rule, q, total, d, p, y),
        create_game(rule, Constant()).compute_rate(c2),
        y - p,
    )
    first = rate - (compute_variance_term(d, p) if rule is Rule.K29 else r * r * d)
    second = gain - capital.compute_payoff(stake, p, y)
    identity = rate + 2 * gain - (after - q) == first + 2 * second
    stated = rate == (c2 / 4 if rule is Rule.K29 else c2)
    return [is_in_unit_interval(p), d >= 0, d <= c2], [identity, first >= 0, second >= 0, stated]


@ROWS.register(
    "Theorem",
    "n·c_F²/4 + 2·Σ gain − Qₙ grows by two terms, and neither is negative",
    Fault(KernelGame.compute_rate, "_ * Fraction(999, 1000)"),
    Fault(ScalarSpace.compute_gain, "_ / 2"),
    Fault(ProbabilitySpace.get_offset, "(0 * move,)"),
)
@check_with_z3
def prove_k29_margin_step(
    c2: Symbol, q: Symbol, total: Symbol, d: Symbol, p: Symbol, y: Symbol
) -> Step:
    return _decompose_margin_increment(Rule.K29, c2, q, total, d, p, y)


@ROWS.register(
    "Theorem",
    "so does n·c_F² + 2·Σ gain − Qₙ under the original rule",
    Fault(KernelGame.compute_rate, "c_squared / 4"),
    Fault(
        StakeFunction.evaluate, "_._replace(stake=[_.total[0] + _.diagonal * (1 - 2 * move) / 2])"
    ),
)
@check_with_z3
def prove_original_margin_step(
    c2: Symbol, q: Symbol, total: Symbol, d: Symbol, p: Symbol, y: Symbol
) -> Step:
    return _decompose_margin_increment(Rule.ORIGINAL, c2, q, total, d, p, y)


@ROWS.register(
    "Theorem",
    "Qₙ ≤ Vₙ is tight: Reality's y = [S ≥ 0] keeps Qₙ ≥ Vₙ against any Forecaster",
    Fault(StakeFunction.evaluate, "_._replace(stake=[-_.stake[0]])"),
)
@check_with_z3
def prove_adversary_lower_bound_step(
    q: Symbol, v: Symbol, total: Symbol, d: Symbol, p: Symbol, y: Symbol
) -> Step:
    stake, _, after = process_round(Rule.K29, q, total, d, p, y)
    return [is_in_unit_interval(p), q >= v], implies(
        (y == 1) == (stake >= 0), after >= v + compute_variance_term(d, p)
    )

"""Proposition 2 and the lagged Forecaster, one round at a time."""

from unittest import mock

from k29.arithmetic.exact import HALF, ZERO
from k29.games import capital
from k29.games.capital import compute_payoff, next_capital
from k29.kernels.stakes import compute_k29_stake
from k29.players.lagged import compute_lagged_forecast, compute_next_bias
from k29.workbench.symbolic import every_branch
from proofs.faults import Fault
from proofs.rows import RowRegistry
from proofs.steps.proving import Step, Symbol, check_with_z3, implies, is_in_unit_interval

ROWS = RowRegistry("z3")

gain = every_branch(capital.gain)


@ROWS.register(
    "Proposition 2",
    "the gain is the larger of the two labels' payoffs, whether or not S's sign is known",
    Fault(capital.gain, "compute_payoff(stake, p, 1)"),
    Fault(compute_payoff, "-_"),
)
@check_with_z3
def prove_gain_is_maximum_payoff(stake: Symbol, p: Symbol) -> Step:
    with mock.patch.object(capital, "get_sign", return_value=None):
        unsigned = gain(stake, p)
    maximum, if_zero, if_one = gain(stake, p), -p * stake, (1 - p) * stake
    is_largest = [maximum >= if_zero, maximum >= if_one, (maximum == if_zero) | (maximum == if_one)]
    return is_in_unit_interval(p), [
        *is_largest,
        unsigned == maximum,
        maximum >= 0,
        maximum <= abs(stake),
    ]


@ROWS.register(
    "Proposition 2",
    "exactly the safe moves have gain 0, and under them 𝒦ₙ ≤ 𝒦ₙ₋₁",
    Fault(capital.gain, "_ * p"),
    Fault(next_capital, "capital + stake * y"),
)
@check_with_z3
def prove_safe_move_has_zero_gain(before: Symbol, stake: Symbol, p: Symbol, y: Symbol) -> Step:
    safe = (stake == 0) | (p == 1) & (stake >= 0) | (p == 0) & (stake <= 0)
    after = next_capital(before, stake, p, y)
    return is_in_unit_interval(p), [safe == (gain(stake, p) == 0), implies(safe, after <= before)]


@ROWS.register(
    "Proposition 2",
    "𝒦ₙ ≤ 1 + Σ slack is preserved by a move whose gain is at most its slack",
    Fault(next_capital, "_ + stake / 10**30"),
)
@check_with_z3
def prove_capital_bound_step(
    before: Symbol, total: Symbol, slack: Symbol, stake: Symbol, p: Symbol, y: Symbol
) -> Step:
    given = [is_in_unit_interval(p), before <= 1 + total, gain(stake, p) <= slack]
    return given, next_capital(before, stake, p, y) <= 1 + total + slack


@ROWS.register(
    "lagged Forecaster",
    "|Σ r| ≤ 1/2 is invariant; the next forecast is the label, and K29's for the constant kernel",
    Fault(compute_lagged_forecast, "HALF + bias / 2"),
    Fault(compute_next_bias, "_ + bias"),
)
@check_with_z3
def prove_lagged_bias_step(bias: Symbol, y: Symbol) -> Step:
    p, after = compute_lagged_forecast(bias), compute_next_bias(bias, y)
    return abs(bias) <= HALF, [
        compute_lagged_forecast(ZERO) == HALF,
        is_in_unit_interval(p),
        after == bias + (y - p),
        abs(after) == HALF,
        compute_lagged_forecast(after) == y,
        compute_k29_stake(bias, ZERO + 1, p) == 0,
    ]

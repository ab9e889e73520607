"""Rounding in integers, at every scale, where CrossHair would have to enumerate the scales.

An integer is taken as a real, and a // b as any real q with q·b ≤ a ≤ q·b + b − 1. That is true of
integers with b > 0, so what is proved for all such q holds for the real quotient.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any
from unittest import mock

from k29.arithmetic import fixed
from k29.arithmetic.elementary import exp, sinh
from k29.arithmetic.enclosure import get_lower, get_upper
from k29.arithmetic.verdicts import get_precision_schedule, get_working_precision
from k29.fast_sums import exponential, gaussian, sobolev
from k29.players.gambler import round_stake
from k29.workbench.symbolic import every_branch
from k29.workbench.symbolic.branches import run_on_symbols
from k29.workbench.symbolic.terms import Condition, SymbolicNumber, as_term, create_symbol
from proofs.faults import Fault
from proofs.rows import RowRegistry
from proofs.steps.proving import (
    Step,
    Symbol,
    check_with_z3,
    create_symbolic_scale,
    implies,
    is_in_unit_interval,
    require_proof,
)

ROWS = RowRegistry("z3")

SCALES = get_precision_schedule(get_working_precision(64))


@contextmanager
def patch_integer_division() -> Iterator[list[Condition]]:
    """Define // and >> on symbols, and yield the list of constraints on the quotients."""
    constraints: list[Condition] = []

    def divide_symbolically(a: Symbol, b: Symbol) -> Symbol:
        a, b, q = as_term(a), as_term(b), create_symbol(f"quotient{len(constraints)}")
        constraints.append(implies(b >= 1, [q * b <= a, a <= q * b + b - 1]))
        return q

    with mock.patch.multiple(
        SymbolicNumber,
        create=True,
        __floordiv__=divide_symbolically,
        __rfloordiv__=lambda b, a: divide_symbolically(a, b),
        __rshift__=lambda a, shift: divide_symbolically(a, 1 << shift),
    ):
        yield constraints


@ROWS.register(
    "arithmetic",
    "at any scale, a fraction is rounded down to fixed point by less than a unit",
    Fault(fixed.to_fixed, "_ - 1"),
)
@check_with_z3
def prove_to_fixed_rounds_down(a: Symbol, b: Symbol, one: Symbol) -> Step:
    value: Any = SimpleNamespace(as_integer_ratio=lambda: (a, b))
    with patch_integer_division() as constraints:
        result = fixed.to_fixed(value, create_symbolic_scale(one))
    return [b >= 1, constraints], [result <= a / b * one, a / b * one < result + 1]


@ROWS.register(
    "arithmetic",
    "at any scale, each Taylor term is under its true value by less than 2 units",
    Fault(fixed.compute_taylor_terms, "[_[0], _[1] - 1]"),
)
@check_with_z3
def prove_taylor_error_step(
    term: Symbol, exact_value: Symbol, x: Symbol, k: Symbol, one: Symbol
) -> Step:
    """Run one iteration of the loop, from an arbitrary term of index k − 1."""
    starts, loops = iter([term, one, one]), iter([True, True, False])
    scale = mock.MagicMock(**{"__rlshift__.side_effect": lambda _: next(starts)})
    with patch_integer_division() as constraints:
        # The loop counts from 1. Adding k − 1 to its divisor makes that iteration the k-th.
        divide: Any = SymbolicNumber.__floordiv__
        with mock.patch.object(SymbolicNumber, "__floordiv__", lambda a, b: divide(a, k - 1 + b)):
            _, following = run_on_symbols(
                lambda: fixed.compute_taylor_terms(x, scale), lambda _: next(loops)
            )
    before, after = exact_value - term, exact_value * x / one / k - following
    invariant = (k == 1) & (before == 0) | (k >= 2) & (before >= 0) & (before < 2)
    return [one >= 1, is_in_unit_interval(x / one), invariant, constraints[:2]], [
        after >= 0,
        after < 2,
    ]


@ROWS.register(
    "fast sums",
    "at any scale, a Gaussian position is within 2 of the centre of its cell",
    Fault(gaussian.get_cell, "_ + 1"),
    Fault(gaussian.get_cell_centre, "4 * cell << scale"),
)
@check_with_z3
def prove_cell_centre_distance(position: Symbol, one: Symbol) -> Step:
    with patch_integer_division() as constraints:
        centre = gaussian.get_cell_centre(
            gaussian.get_cell(position, create_symbolic_scale(one)), create_symbolic_scale(one)
        )
    return [one >= 1, constraints], abs(position - centre) <= 2 * one


@ROWS.register(
    "strong law",
    "at any scale, a stake is rounded toward 0 by less than p's denominator in units",
    Fault(round_stake, "abs(_)"),
)
@check_with_z3
def prove_stake_rounds_toward_zero(a: Symbol, b: Symbol, denominator: Symbol, one: Symbol) -> Step:
    with patch_integer_division() as constraints:
        stake = every_branch(round_stake)(a, b, denominator, create_symbolic_scale(one))
    ideal = a * one / b
    direction = [implies(a >= 0, stake <= ideal), implies(a < 0, stake >= ideal)]
    return [b >= 1, denominator >= 1, one >= 1, constraints], [
        direction,
        abs(ideal - stake) < denominator,
    ]


@ROWS.register(
    "fast sums",
    "at any precision, the Gaussian's cutoff R has R²/2 > 0.7·precision",
    Fault(gaussian.get_cutoff, "_ - 1"),
)
@check_with_z3
def prove_cutoff_is_sufficient(precision: Symbol, root: Symbol) -> Step:
    with (
        patch_integer_division() as constraints,
        mock.patch.object(gaussian, "isqrt", return_value=root) as isqrt,
    ):
        cutoff = gaussian.get_cutoff(precision)
    square = isqrt.call_args.args[0]
    is_root = [root >= 0, root**2 <= square, square + 1 <= (root + 1) ** 2]
    return [constraints, is_root], 5 * cutoff**2 > 7 * precision


def _prove_factor_errors_at_scale(scale: int) -> None:
    """With E = exp s, cosh s = (E + 1/E)/2 and cosh(1 − s)/sinh 1 = a·E + b/E."""
    exact_value, inverse, computed = map(create_symbol, ("E", "inverse", "computed"))
    guarded_scale = scale + exponential.get_guard_bits(scale)
    patched_exp = mock.patch.object(sobolev, "create_fixed_exp", return_value=lambda _: computed)
    with patch_integer_division() as constraints, patched_exp:
        u, v = sobolev.create_fixed_factors.__wrapped__(scale)(0)
    error = exponential.get_exp_error(guarded_scale)
    exp_bounds = [
        exact_value >= 1,
        exact_value <= 3,
        abs(computed - exact_value * 2**guarded_scale) <= error,
    ]
    # The first quotient is the code's 1/E. Once that is bounded, the rest is linear.
    computed_inverse = create_symbol("quotient0")
    require_proof(
        abs(computed_inverse - 2**guarded_scale / exact_value) <= 2 * error + 1,
        [exp_bounds, constraints[0]],
    )
    given = [
        exp_bounds,
        constraints[1:],
        is_in_unit_interval(inverse),
        abs(computed_inverse - inverse * 2**guarded_scale) <= 2 * error + 1,
    ]
    claims = [abs(u - (exact_value + inverse) / 2 * 2**scale) < 2]
    e, divisor = exp(1, guarded_scale + 8), 2 * sinh(1, guarded_scale + 8)
    for end in get_lower, get_upper:
        exact = end(1 / (e * divisor)) * exact_value + end(e / divisor) * inverse
        claims.append(abs(v - exact * 2**scale) < 2)
    require_proof(claims, given)


@ROWS.register(
    "fast sums",
    "given exp's error bound, Sobolev's u and v are within 2 units, at the scales of 64 bits",
    Fault(sobolev.create_fixed_factors, "lambda s: (_(s)[0], _(s)[1] - 1)"),
    Fault(exponential.get_guard_bits, "8"),
)
def prove_factor_errors() -> None:
    for scale in SCALES:
        _prove_factor_errors_at_scale(scale)

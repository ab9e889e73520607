"""The fast rows pass and detect their planted faults, and an incomplete check is not a proof.

`python -m proofs` does the same for the slow rows.
"""

from dataclasses import replace
from fractions import Fraction

import pytest
import sympy

from k29.arithmetic import fixed, search
from k29.games import capital
from k29.kernels.sobolev import Sobolev
from k29.players.forecasters import K29
from proofs import table
from proofs.algebra.deriving import bound_constant, evaluate_symbolically, is_square_root_between
from proofs.contracts.checking import analyse_contract
from proofs.faults import Fault
from proofs.rows import RefutedError, Status, UndecidedError, check_row
from proofs.steps.capital import ROWS as CAPITAL
from proofs.steps.proving import check_with_z3

CONTRACTS = (
    "arithmetic.fixed.floor",
    "arithmetic.search.clamp_to_bracket",
    "claims.strong_law.compute_tents",
)
FAST_ROWS = [
    row
    for row in table.ROWS
    if row.tool in ("sympy", "z3")
    or (row.tool == "CrossHair" and row.code[0].startswith(CONTRACTS))
]


@pytest.mark.parametrize("row", FAST_ROWS, ids=lambda row: f"{row.tool}-{row.code[0]}")
def test_check_row_passes_and_fails_on_each_planted_fault(row):
    assert check_row(row) == (row, row.status, "")


def test_inject_fault_affects_every_caller_and_is_reverted():
    with Fault(capital.compute_payoff, "_ + p").inject():
        assert capital.next_capital(1, 2, Fraction(1, 2), 1) == Fraction(5, 2)
    assert capital.next_capital(1, 2, Fraction(1, 2), 1) == 2
    with Fault(search.find_sign_changes, "-_").inject():
        assert next(search.find_sign_changes(lambda k: k - 2, 0, 4, -2, 2)) == -2
    player = K29()
    player.forecast()
    with Fault(K29.observe, "_.y").inject():
        assert player.observe("yes") == 1


def test_check_row_undetected_fault_fails():
    result = check_row(replace(CAPITAL[0], faults=(Fault(fixed.floor_divide, "0"),)))
    assert result.status is Status.FAILED
    assert "still passes" in result.detail


def test_check_row_fault_that_crashes_fails():
    result = check_row(replace(CAPITAL[0], faults=(Fault(capital.gain, "no_such_name"),)))
    assert result.status is Status.FAILED
    assert "no refutation" in result.detail


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda p: ([], p * (1 - p) <= Fraction(1, 5)), "RefutedError"),
        (lambda p: ([p > 1, p < 0], p == 2), "contradict"),
        (lambda p: ([], p / p == 1), "UndecidedError"),
        (lambda stake, p: ([], capital.gain(stake, p) == stake * (1 - p)), "branches on a symbol"),
    ],
)
def test_check_row_unproved_z3_step_fails(step, cause):
    result = check_row(replace(CAPITAL[0], check=check_with_z3(step), faults=()))
    assert result.status is Status.FAILED
    assert cause in result.detail


def test_evaluate_symbolically_undetermined_branch_raises():
    with pytest.raises(UndecidedError, match="does not determine"):
        evaluate_symbolically(Sobolev().factor, *sympy.symbols("s t", real=True), 64)


def test_bound_constant_gives_tight_lower_and_upper_bounds():
    lower, upper = bound_constant(sympy.coth(1))
    assert lower < sympy.Rational("1.31303528549933130363616124693") < upper < lower + 1e-10
    assert not is_square_root_between("1.14588", sympy.coth(1), "2")
    assert not is_square_root_between("0", sympy.coth(1), "1.14587")


def shift_without_bound(n: int) -> int:
    """
    pre: n >= 0
    post: _ > 0
    """
    return 1 << n


def return_with_false_precondition(n: int) -> int:
    """
    pre: n != n
    post: _ > 0
    """
    return n


def return_without_contract(n: int) -> int:
    return n


def return_with_false_postcondition(n: int) -> int:
    """
    post: _ != 2**70
    """
    return n


def test_analyse_contract_unconfirmed_passes_only_as_search(monkeypatch):
    monkeypatch.setattr("proofs.contracts.checking.MAX_PATHS", 5)
    analyse_contract(shift_without_bound, paths=5)
    with pytest.raises(UndecidedError, match="Not confirmed"):
        analyse_contract(shift_without_bound, paths=None)


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (return_with_false_precondition, UndecidedError),
        (return_without_contract, UndecidedError),
        (return_with_false_postcondition, RefutedError),
    ],
)
def test_analyse_contract_empty_or_false_contract_raises(function, error):
    with pytest.raises(error):
        analyse_contract(function, paths=5)

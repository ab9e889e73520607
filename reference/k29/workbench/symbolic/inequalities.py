"""Prove or refute a one-step inequality, for all real values of its variables."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import NoReturn

from k29.arithmetic.decimals import is_short
from k29.arithmetic.exact import ZERO, quote_value, validate_integer
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED, Verdict
from k29.errors import InputError
from k29.expressions.sympy_backend import SympyExpression, format_sympy
from k29.expressions.z3_backend import PartialTruth, Z3Expression
from k29.workbench.symbolic.solver import BudgetExceeded, Model, Solver
from k29.workbench.symbolic.statements import RejectedPath, read_statement
from k29.workbench.symbolic.terms import Refusal, as_condition, create_symbol

BUDGET = 5_000_000
"""z3's steps for one query."""


@dataclass(frozen=True, repr=False)
class Proof:
    """The result of `prove`. It has no truth value.

    Attributes
    ----------
    verdict : Verdict
        Whether the claim is proved, refuted or neither.
    counterexample : dict or None
        Values that refute the claim: Fractions, or sympy's exact form of algebraic numbers.
    example : dict or None
        Values that satisfy the hypotheses, which show that a proof is not vacuous.
    note : str
        The reason for an undecided verdict.

    Examples
    --------
    >>> prove("2*x != 1")
    <Proof: violated at x = 1/2>
    """

    verdict: Verdict
    counterexample: Model | None = None
    example: Model | None = None
    note: str = ""

    def __bool__(self) -> NoReturn:
        raise TypeError("a proof has three verdicts: ask `proof.verdict is Verdict.HOLDS`")

    def __str__(self) -> str:
        if self.counterexample:
            return f"{self.verdict} at {_format_model(self.counterexample)}"
        return f"{self.verdict}: {self.note}" if self.note else str(self.verdict)

    def __repr__(self) -> str:
        return f"<Proof: {self}>"


def prove(
    claim: object,
    given: object = (),
    *,
    labels: str | Iterable[str] = (),
    budget: int = BUDGET,
    seconds: int = 20,
) -> Proof:
    """Decide whether a claim is true for all real values that satisfy the hypotheses.

    Parameters
    ----------
    claim : str, sympy relation, callable, or list of these
        The statement. The parameters of a callable are its variables.
    given : the same types as `claim`
        The hypotheses. If they are contradictory, `InputError` is raised.
    labels : str or iterable of str
        The variables that are 0 or 1.
    budget : int
        The maximum number of z3's steps for one query.
    seconds : int
        The timeout for one query.

    Returns
    -------
    Proof
        The verdict, with a counterexample if the claim is false.

    Examples
    --------
    >>> print(prove("p*(1 - p) <= 1/4", given="0 <= p <= 1"))
    holds
    """
    if isinstance(claim, list | tuple) and not claim:
        raise InputError("the list of claims is empty, so there is nothing to prove")
    solver = Solver(
        validate_integer(budget, "the budget", 1, 2**32 - 1),
        validate_integer(seconds, "seconds", 1, 10**6),
    )
    goal = solver.translate_condition(read_statement(claim, []).tree)
    rejected_paths: list[RejectedPath] = []
    hypotheses = solver.translate_condition(read_statement(given, rejected_paths).tree)
    names = labels.replace(",", " ").split() if isinstance(labels, str) else list(map(str, labels))
    if unused := [name for name in names if name not in solver.variables]:
        known = ", ".join(sorted(solver.variables)) or "none"
        raise InputError(f"the label {quote_value(unused[0])} is not among the variables: {known}")
    binary = as_condition(
        [(create_symbol(name) == 0) | (create_symbol(name) == 1) for name in names]
    )
    try:
        is_binary = solver.translate_condition(binary.tree).true
        for path in rejected_paths:
            _confirm_rejection(solver, path, is_binary)
        return _decide_goal(solver, goal, hypotheses.true, is_binary)
    except BudgetExceeded:
        note = (
            f"z3 did not settle it in {budget:,} steps or {seconds} s; raise `budget` or `seconds`"
        )
        return Proof(UNDECIDED, note=note)


def _confirm_rejection(solver: Solver, path: RejectedPath, is_binary: Z3Expression) -> None:
    """Refuse a hypothesis whose code rejects symbols on `path`, but accepts numbers there.

    Such code inspects a symbol's type or text. Leaving the path out would narrow the hypothesis,
    and so could prove a false claim.
    """
    statement, guard = (solver.translate_condition(c.tree) for c in (path.statement, path.guard))
    is_undefined = map(solver.z3.Not, (statement.true, statement.false))
    if (model := solver.find_model(guard.true, *is_undefined, is_binary)) is None:
        return
    point = {name: model.get(name, ZERO) for name in path.variables}
    if not all(isinstance(value, Fraction) for value in point.values()):
        return
    try:
        path.function(**point)
    except ArithmeticError, AssertionError, TypeError, ValueError:
        return
    raise Refusal(
        f"a hypothesis raises an error for symbols but not for the numbers {_format_model(point)}; "
        "its code must not depend on a number's type or text"
    )


def _decide_goal(solver: Solver, goal: PartialTruth, *hypotheses: Z3Expression) -> Proof:
    if (example := solver.find_model(*hypotheses)) is None:
        raise InputError("the hypotheses contradict each other, so they would prove anything")
    if (failure := solver.find_model(*hypotheses, solver.z3.Not(goal.true))) is None:
        return Proof(HOLDS, example=example)
    if (counterexample := solver.find_model(*hypotheses, goal.false)) is not None:
        return Proof(VIOLATED, counterexample, example)
    note = (
        f"it holds wherever it is defined, but at {_format_model(failure) or 'every point'} it "
        "divides by zero, takes a negative number's root or raises an error"
    )
    return Proof(UNDECIDED, example=example, note=note)


def _format_model(model: Model) -> str:
    return ", ".join(f"{name} {_format_value(value)}" for name, value in model.items())


def _format_value(value: Fraction | SympyExpression) -> str:
    """Return "= value", or an approximation if the exact value has too many digits."""
    if not isinstance(value, Fraction):
        return f"= {format_sympy(value)}"
    return f"= {value}" if is_short(value) else f"≈ {quote_value(value)}"

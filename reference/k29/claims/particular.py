"""The Theorem for one f, and Proposition 1 for one D.

    |Σ rᵢ·f(pᵢ, xᵢ)|  ≤  ‖f‖·√(C²·n + allowance)
    regret against D  ≤  (‖e∘D‖ + 1)·√(C²·n + allowance)

C is the constant of the claim for all f, or for all D. A norm may be known only by an enclosure.
"Holds" then needs its lower end, or else that claim's certificate for the round, which also
decides exact ties. "Violated" needs its upper end.
"""

from fractions import Fraction
from functools import cache, partial

from k29.arithmetic.decimals import brief, format_outward
from k29.arithmetic.derivatives import maximum
from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import Number, exact
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, judge_at_most
from k29.claims.checks import Check, Claim, Comparison, compare_values, validate_constant
from k29.claims.norm_bound import NormBoundCheck
from k29.claims.proposition1 import RegretCertificate, compute_regret_bound
from k29.claims.totals import RunningRegret, compute_norm, create_weighted_residual
from k29.errors import InputError
from k29.games.kernel_state import KernelState
from k29.spaces.enclosed import NotSobolev
from k29.spaces.parsing import as_function


def theorem_for(f: object, *, constant: Number | None = None, name: str = "theorem-for-f") -> Claim:
    """The Theorem for one function, as a claim for `forecast` or a judge.

    Parameters
    ----------
    f
        A formula in p, x1, x2, …, a Python function, `knots`, a `tent` or an `Expansion`.
    constant
        C, to check the bound C·‖f‖·√n in place of the rule's own.
    name
        The name of the check in the outcome.

    Returns
    -------
    Claim

    Examples
    --------
    >>> import k29
    >>> k29.forecast([1, 0, 1], claims=[k29.theorem_for("p")]).checks["theorem-for-f"]
    <Verdict.HOLDS: 'holds'>
    """
    return partial(FunctionBiasCheck, source=f, constant=validate_constant(constant), name=name)


def regret_against(
    rule: object, *, constant: Number | None = None, name: str = "regret-against-D"
) -> Claim:
    """Proposition 1 for one decision rule, as a claim for `decide` or a judge.

    Parameters
    ----------
    rule
        D: a formula in x1, x2, …, a Python function, `knots`, or `WithExposure`.
    constant
        C, to check the bound C·(‖e∘D‖ + 1)·√n in place of the proved one.
    name
        The name of the check in the outcome.

    Returns
    -------
    Claim

    Examples
    --------
    >>> import k29
    >>> k29.decide([1, 0], [1, 0], claims=[k29.regret_against("x1")]).checks["regret-against-D"]
    <Verdict.HOLDS: 'holds'>
    """
    return partial(RuleRegretCheck, source=rule, constant=validate_constant(constant), name=name)


class FunctionBiasCheck(Check[KernelState]):
    """The squares of the sides are compared, so that a rational game is decided exactly.

    For classes the left side is the Euclidean length of a vector, with one component a class.
    """

    quantity, assumptions = "|Σ r·f|", NormBoundCheck.assumptions

    def __init__(
        self, state: KernelState, source: object, constant: Fraction | None, name: str
    ) -> None:
        super().__init__(state)
        game, self.name = state.game, name
        if game.loss is not None:
            raise InputError("the Theorem is about forecasts; for decisions, give a rule D")
        if not game.label_space.has_certain_bound:
            raise InputError("under the sampled history the Theorem holds only in expectation")
        self._f = as_function(source, game.space)
        self._get_norm_squared = cache(partial(self._f.compute_norm_squared_in, game.space))
        self._get_norm_squared(state.precision)  # Rejects a function outside the space.
        self._for_all = NormBoundCheck(state, constant)
        self._totals = create_weighted_residual(game, state.rounds, self._f)

    def evaluate(self, precision: int) -> Comparison:
        totals = [total.get_result(precision) for total in self._totals]
        square = sum((total**2 for total in totals[1:]), totals[0] ** 2)
        bound_squared = self._get_norm_squared(precision) * self._for_all.get_right_side(precision)
        verdict = judge_at_most(square, bound_squared)
        if verdict is UNDECIDED and self._for_all.evaluate(precision).verdict is HOLDS:
            verdict = HOLDS
        bound = compute_norm(bound_squared, precision)
        is_scalar = len(totals) == 1
        length = maximum(totals[0], -totals[0]) if is_scalar else compute_norm(square, precision)
        return Comparison(verdict, length, bound, create_witness=lambda: self._f)

    def get_note(self) -> str:
        precision = self.state.precision
        return f"f = {self._f}, ‖f‖ {_format_norm(self._get_norm_squared(precision), precision)}"

    def describe_claim(self) -> str:
        return "The Theorem's bound holds for this f in every round."


class RuleRegretCheck(Check[KernelState]):
    """A violated finding has D as its witness."""

    quantity, assumptions = "regret", NormBoundCheck.assumptions

    def __init__(
        self, state: KernelState, source: object, constant: Fraction | None, name: str
    ) -> None:
        super().__init__(state)
        self.name, self._regret = name, RunningRegret(state, source)
        try:
            exposure = self._regret.rule.compose_exposure(self._regret.state.loss)
            self._get_norm_squared = cache(
                partial(exposure.compute_norm_squared_in, state.game.space)
            )
            self._get_norm_squared(state.precision)
        except NotSobolev as error:
            hint = "for a rule that is only continuous, check consistency (--continuous)"
            raise NotSobolev(f"{error}; {hint}") from None
        self._get_norm = cache(lambda bits: compute_norm(self._get_norm_squared(bits), bits))
        self._for_all = RegretCertificate(self._regret.state, constant)

    def evaluate(self, precision: int) -> Comparison:
        state, regret = self.state, self._regret.get_value(precision)
        assert not isinstance(regret, float)  # A rule whose exposure has a norm has finite losses.
        norm, rate = self._get_norm(precision), self._for_all.get_rate(precision)
        bound = compute_regret_bound(norm, rate, state.round_count, state.allowance, precision)
        comparison = compare_values(regret, bound, lambda: self._regret.rule)
        if comparison.verdict is UNDECIDED and self._for_all.evaluate(precision).verdict is HOLDS:
            return comparison._replace(verdict=HOLDS)
        return comparison

    def get_note(self) -> str:
        precision, loss = self.state.precision, self._regret.state.loss
        norm = _format_norm(self._get_norm_squared(precision), precision)
        return f"D = {self._regret.rule}, ‖{loss.exposure_of_rule}‖ {norm}"

    def describe_claim(self) -> str:
        return "Proposition 1's bound on the regret holds for this D in every round."


def _format_norm(norm_squared: Real, precision: int) -> str:
    """A norm to six digits, or its enclosure if those are not known."""
    norm = compute_norm(norm_squared, precision)
    lo, hi = map(exact, format_outward(norm, 20))
    if brief(lo) == brief(hi):
        return f"= {brief(norm)}"
    return "in [{}, {}]".format(*format_outward(norm, 6))

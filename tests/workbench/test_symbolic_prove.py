import math
import numbers
import sys
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, strategies as st

import k29
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.errors import InputError
from k29.games.round_values import compute_norm_increase
from k29.workbench.symbolic import every_branch, prove
from k29.workbench.symbolic.pieces import get_real_root

P, X = sympy.symbols("p x")


@pytest.mark.parametrize(
    "claim",
    [
        "p*(1 - p) <= 1/4",
        "0 ≤ p*(1 - p) ≤ 0.25",
        "min(p, 1 - p) <= 1/2 <= max(p, 1 - p)",
        "sqrt(p) >= p^(3/2)",
        "abs(2*p - 1) <= 1",
        "1/(1 + p) != 0",
        sympy.Le(P * (1 - P), sympy.Rational(1, 4)),
        sympy.Or(P < 1, sympy.Eq(P**2, 1)),
        lambda p: p * (1 - p) <= Fraction(1, 4),
        lambda p: (Fraction(1, 2) - p) ** 2 <= Fraction(1, 4),
        lambda p, most=1: [p**2 <= most, (p < 0) == (p > 1), ~(p > 1)],
    ],
)
def test_prove_true_claim_holds(claim):
    proof = prove(claim, given="0 <= p <= 1")
    assert proof.verdict is HOLDS
    assert 0 <= proof.example["p"] <= 1
    assert str(proof) == "holds"


def test_prove_counterexample_is_exact():
    proof = prove("p*(1 - p) < 1/4")
    assert proof.verdict is VIOLATED
    assert str(proof) == "violated at p = 1/2"
    assert type(proof.counterexample["p"]) is Fraction


def test_prove_finds_violation_below_float_precision():
    assert prove("p*(1 - p) <= 1/4 - 1e-40").verdict is VIOLATED


@pytest.mark.parametrize(("side", "sign"), [("x > 0", 1), ("x < 0", -1)])
def test_prove_irrational_counterexample_is_algebraic(side, sign):
    assert prove("x^2 != 2", side).counterexample == {"x": sign * sympy.sqrt(2)}
    root = prove("x^5 - 3*x + 1 != 0", [side, "x^2 > 1"]).counterexample["x"]
    assert root == sympy.CRootOf(X**5 - 3 * X + 1, 1 + sign)


@given(st.fractions(-3, 3, max_denominator=9), st.fractions(-3, 3, max_denominator=9))
def test_prove_quadratic_matches_discriminant(b, c):
    proof = prove(lambda x: x * x + b * x + c >= 0)
    assert proof.verdict is (HOLDS if b * b <= 4 * c else VIOLATED)
    if proof.verdict is VIOLATED:
        x = proof.counterexample["x"]
        assert x * x + b * x + c < 0


def test_prove_labels_are_binary():
    claim = "(y - p)^2 == p*(1 - p) + (1 - 2*p)*(y - p)"
    assert prove(claim, labels="y").verdict is HOLDS
    assert prove(claim).verdict is VIOLATED
    assert prove("y == 0", labels=["y"]).counterexample == {"y": 1}
    with pytest.raises(InputError, match="'z' is not among the variables: p, y"):
        prove(claim, labels="y, z")


def test_prove_runs_package_functions_on_symbols():
    proof = prove(
        lambda q, t, d, r: q + compute_norm_increase([t], d, [r]) == q + 2 * t * r + d * r * r
    )
    assert proof.verdict is HOLDS


def test_prove_contradictory_hypotheses_are_refused():
    with pytest.raises(InputError, match="contradict"):
        prove("p < 0", ["p > 1", "p^2 < 1"])


def test_prove_exhausted_budget_is_undecided():
    claim = "x^4*y^2 + x^2*y^4 + z^6 >= 3*x^2*y^2*z^2"
    proof = prove(claim, budget=200)
    assert proof.verdict is UNDECIDED
    assert "raise `budget`" in str(proof)
    assert prove(claim).verdict is HOLDS


@pytest.mark.parametrize(
    "claim", ["x/x == 1", "0*(1/x) == 0", "sqrt(x) >= 0", lambda x: x**-2 > 0, lambda x: 0 / x == 0]
)
def test_prove_partially_undefined_claim_is_undecided(claim):
    assert prove(claim).verdict is UNDECIDED
    assert prove(claim, "x > 0").verdict is HOLDS


def test_prove_counterexample_never_divides_by_zero():
    assert prove("1/x > 0", "x <= 0").counterexample["x"] < 0
    assert prove(lambda x: (x == 0) | (x / x == 1)).verdict is HOLDS


def swallowed(x):
    try:
        return x > 0 or True
    except ValueError:
        return True


BRANCHING = [
    lambda x: (0 if x == 0 else 1) == 1,
    lambda x: (1 if x else 0) == 1,
    lambda x: 0 <= x <= 1,
    lambda x: max(x, 0) == x,
    lambda x: x not in (0, 1),
    lambda x: not x < 0,
    lambda x: k29.gain(x, Fraction(1, 2)) == x / 2,
    lambda x: k29.minimum(x, 1) == x,
]


@pytest.mark.parametrize("claim", [*BRANCHING, swallowed])
def test_prove_branch_on_symbol_is_refused(claim):
    with pytest.raises(InputError, match="every_branch"):
        prove(claim)


@pytest.mark.parametrize("claim", BRANCHING)
def test_every_branch_finds_failing_branch(claim):
    assert claim(prove(every_branch(claim)).counterexample["x"]) is False


def test_every_branch_merges_numbers_and_tuples():
    gain, order = every_branch(k29.gain), every_branch(lambda a, b: (a, b) if a < b else (b, a))
    assert prove(lambda s, p: gain(s, p) >= 0, "0 <= p <= 1").verdict is HOLDS
    assert prove(lambda s, p: gain(s, p) >= 0).verdict is VIOLATED
    assert prove(lambda a, b: order(a, b)[1] - order(a, b)[0] == abs(a - b)).verdict is HOLDS


def test_every_branch_undefined_condition_is_undefined():
    assert prove(every_branch(lambda x: True if 1 / x > 0 else 1 == 1)).verdict is UNDECIDED


def test_every_branch_unbounded_branching_is_refused():
    def halve(x):
        while x > 1:
            x /= 2
        return x <= 1

    with pytest.raises(InputError, match="loop must not end on a symbol"):
        prove(every_branch(halve))
    with pytest.raises(InputError, match="more than 4096 paths"):
        prove(every_branch(lambda x: sum(bool(x > k) for k in range(13)) >= 0))


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (lambda x: x <= 0.1, "is a float"),
        (lambda x: 0.5 * x <= 1, "is a float"),
        (lambda x: x**0.5 <= 1, "is a float"),
        (X <= 0.1, "write a Rational"),
        (lambda x: math.exp(x) > 0, "value of a symbol"),
        (lambda x: x // 1 <= x, "value of a symbol"),
        (lambda x: round(x) <= x, "value of a symbol"),
        (lambda x: k29.exact(x) <= x, "value of a symbol"),
        (lambda x: x in {0, 1}, "value of a symbol"),
        (lambda x: 2**x > 0, "value of a symbol"),
        (lambda x: x <= k29.pi(), "not a rational number"),
        (lambda x: x + 1, "not a condition"),
        (lambda x: None, "not a condition"),
        (lambda *x: True, "need names"),
        ("exp(x) > 0", "new variable"),
        ("x + 1", "compares nothing"),
        ("__import__('os') > 0", "not allowed"),
        (sympy.Symbol("n", integer=True) >= 1, "has assumptions"),
        (True, "not a statement"),
        ([], "nothing to prove"),
    ],
)
def test_prove_invalid_statement_is_refused(claim, message):
    with pytest.raises(InputError, match=message):
        prove(claim)


def test_prove_long_sum_needs_no_recursion():
    assert prove(lambda x: sum(x for _ in range(1200)) == 1200 * x).verdict is HOLDS


def test_proof_refuses_bool():
    with pytest.raises(TypeError, match="three verdicts"):
        bool(prove("x < 0"))


def test_prove_without_z3_names_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    with pytest.raises(InputError, match=r"pip install 'k29\[provers\]'"):
        prove("x <= x")


def test_every_branch_raising_path_is_undefined():
    def checked(x):
        if x < 0:
            raise ValueError("negative")
        return x

    assert prove(lambda x: every_branch(checked)(x) >= 0).verdict is UNDECIDED
    assert prove(lambda x: every_branch(checked)(x) >= 0, "x >= 0").verdict is HOLDS
    with pytest.raises(ValueError, match="negative"):
        prove(lambda x: every_branch(checked)(-1) >= x)


@pytest.mark.parametrize("exponent", [1001, -1001, Fraction(1, 3), Fraction(1001, 2)])
def test_every_branch_unsupported_power_in_hypothesis_is_refused(exponent):
    hypothesis = every_branch(lambda x: x <= 0 or x**exponent > 0)
    with pytest.raises(InputError, match="exponent"):
        prove("x <= 0", given=hypothesis)


def validate_real(x):
    if not isinstance(x, numbers.Real):
        raise ValueError("x must be a real number")
    return x


@pytest.mark.parametrize("operation", [validate_real, "{:.3f}".format])
def test_every_branch_type_check_or_format_keeps_path_defined(operation):
    def is_accepted(x):
        if x > 0:
            operation(x)
        return True

    assert prove("x <= 0", given=every_branch(is_accepted)).verdict is VIOLATED


def test_prove_fraction_on_left_of_comparison_defers_to_symbol():
    half = Fraction(1, 2)
    assert prove(lambda x: (half == x) | (half < x) | (half > x)).verdict is HOLDS
    assert prove(lambda x: half != x).counterexample == {"x": half}


@pytest.mark.parametrize(
    ("claim", "given", "expected"),
    [
        ("x != 1e3000*1e3000", (), "violated at x ≈ 1.0000000000000000000e+6000"),
        ("x != 1e-3000^2", (), "violated at x ≈ 1e-6000"),
        ("x < 1e3000*1e3000", "x < 1", "holds"),
    ],
)
def test_prove_numbers_beyond_4300_digits_give_printable_result(claim, given, expected):
    proof = prove(claim, given)
    assert str(proof) == expected
    assert expected in repr(proof)


def test_get_real_root_beyond_digit_limit_is_refused():
    with pytest.raises(InputError, match="coefficients of over 4000 digits"):
        get_real_root(sympy.Poly([1, 0, -2 * 10**9000], sympy.Symbol("t")), 1)


def test_prove_counterexample_with_hard_to_factor_coefficients_terminates():
    semiprime = (2**127 - 1) * (2**521 - 1)
    root = prove(f"x^3 + {semiprime}*x != {semiprime}").counterexample["x"]
    assert abs(root.evalf(30) - 1) < 1e-20


def require_fraction(x):
    if not isinstance(x, Fraction):
        raise ValueError("x must be a Fraction")


@pytest.mark.parametrize("inspect_number", [require_fraction, lambda x: Fraction(str(x))])
def test_prove_hypothesis_that_rejects_only_symbols_is_refused(inspect_number):
    """Every number above −1 is accepted, so x ≤ 0 does not follow."""

    def is_accepted(x):
        assert x > -1
        if x > 0:
            inspect_number(x)
        return True

    with pytest.raises(InputError, match="raises an error for symbols but not for the numbers x ="):
        prove("x <= 0", given=["x < 9", every_branch(is_accepted)])


def test_prove_hypothesis_that_rejects_numbers_too_is_not_met_there():
    def is_accepted(x, y):
        if x < 0 or x * x == 2 or (y < 0 and y > 1):
            raise ValueError("x is not allowed")
        return True

    assert prove("x >= 0", given=every_branch(is_accepted)).verdict is HOLDS

import math
from fractions import Fraction

import pytest
import sympy

import k29
from k29.arithmetic.enclosure import may_be_equal
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from tests.support.chains import check_chain, create_examples

IDENTITY = "V + 2*sum(S*r)"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Q <= n*c2/4", HOLDS),
        ("n·C2 ≥ Q", HOLDS),
        ("Q <= n/10", VIOLATED),
        ("0 <= gain <= 2^-64", HOLDS),
        ("capital <= prev(capital) + gain", HOLDS),
        (f"Q == {IDENTITY}", HOLDS),
        (f"Q/n <= ({IDENTITY})/n", HOLDS),
        (f"Q/c2 = ({IDENTITY})/c2", HOLDS),
        ("sum(Q - prev(Q)) = Q", HOLDS),
        ("prev(prev(n)) = max(n - 2, 0)", HOLDS),
        ("exp(S + Q) = exp(Q + S)", HOLDS),
        ("min(S, 0) <= S <= abs(S)", HOLDS),
        ("3 < pi < 4; 2 < E < 3", HOLDS),
        (f"Q < {IDENTITY}", VIOLATED),
        ("Q > Q", VIOLATED),
        (f"Q <= {IDENTITY} - 1e-100", VIOLATED),
        (f"Q = {IDENTITY} + 1e-100", VIOLATED),
        (f"Q < {IDENTITY} + 1e-100", HOLDS),
        # These are false by less than any precision that is tried can show.
        (f"Q <= {IDENTITY} - 1e-400", UNDECIDED),
        (f"Q = {IDENTITY} + (n - 1)*1e-400", UNDECIDED),
        ("exp(S) = exp(S + 1e-400)", UNDECIDED),
        ("Q <= max(Q - 1e-400, 0)", UNDECIDED),
        ("exp(log(Q)) = Q", UNDECIDED),
    ],
)
def test_chain_text_gives_expected_verdict(text, verdict):
    assert check_chain(text, rounds=6).verdict is verdict


def list_round_verdicts(claim):
    verdicts = []

    def record_verdict(verifier):
        verdicts.append(verifier.trackers["claim"].latest.verdict)

    k29.forecast(*create_examples(3), claims=[claim], watch=record_verdict)
    return verdicts


def test_chain_induction_without_previous_round_is_undecided():
    assert list_round_verdicts(k29.Chain(f"Q <= {IDENTITY} - 1e-400")) == [UNDECIDED] * 3


def test_chain_induction_with_negative_factor_is_undecided():
    claim = k29.Chain("W >= 0", W="Q - Q - prev(W)", start={"W": "-1e-400"})
    assert list_round_verdicts(claim)[:2] == [HOLDS, UNDECIDED]


def test_chain_previous_value_is_a_distinct_atom():
    claim = k29.Chain("W = prev(W)", W="Q - Q + n*1e-400", start={"W": "1e-400"})
    assert list_round_verdicts(claim)[:2] == [HOLDS, UNDECIDED]
    claim = k29.Chain("prev(W) = prev(prev(W))", W="Q - Q + n*1e-400", start={"W": 0})
    assert list_round_verdicts(claim)[2] is UNDECIDED


def test_chain_undecided_maximum_bounds_each_argument():
    tiny = "Q - Q - 1e-400"
    assert check_chain("Z <= max(Z, 0)", rounds=2, Z=tiny).verdict is HOLDS
    assert check_chain("max(Z, 0) <= Z", rounds=2, Z=tiny).verdict is UNDECIDED


def test_chain_suboptimal_decision_excludes_ceiling_fact():
    def verdict(gamma):
        judge = k29.DecisionJudge(loss="square", claims=[k29.Chain("V <= C2")])
        judge.observe(0, gamma, y=0, p="1/2")
        return judge.findings["claim"].verdict

    assert verdict("1/2") is HOLDS
    assert verdict(Fraction(1, 2) + Fraction(1, 10**200)) is UNDECIDED


def test_chain_rational_kernel_decides_ties():
    assert check_chain(f"Q <= {IDENTITY} - 1e-400", kernel="fermi-sobolev").verdict is VIOLATED
    assert check_chain("sum(r)^2 = 1/4", kernel="constant").verdict is HOLDS


def test_chain_undecided_link_notes_the_cause():
    assert "sides agree to" in check_chain("exp(log(Q)) = Q", rounds=2).note
    assert "divides by zero" in check_chain("sum(1/x) >= 0").note
    assert check_chain("sum(1/x) >= 0").verdict is UNDECIDED


def test_chain_violation_by_rounding_notes_the_cause():
    assert "rounding the moves" in check_chain("Q = V").note
    assert "rounding" not in check_chain("Q = 2*V").note


def test_chain_several_violations_reports_earliest_then_leftmost():
    result = check_chain("0 <= n <= 5 <= 9 - n*n <= 7 - n")
    assert (result.verdict, result.round) == (VIOLATED, 1)
    assert result.note == "link 4 of 4: 9 - n*n <= 7 - n"
    assert [link.round for link in result.links] == [1, 6, 3, 1]
    assert check_chain("n <= 0 <= -n").note.startswith("link 1 of 2")


def test_chain_each_link_reports_its_margins():
    result = check_chain("n*(8 - n) <= 20 >= n", rounds=6)
    assert [(link.least_room, link.most_room, link.round) for link in result.links] == [
        (4, 13, 4),
        (14, 19, 6),
    ]
    assert result.table.splitlines()[1].split()[:5] == ["1", "holds", "4", "13", "4"]
    assert result.links[1].comparison == "20 ≥ 6"


def test_chain_norm_squared_matches_verifier_total():
    outcome = k29.forecast(*create_examples(12), claims=[k29.Chain("Q >= sum(r) - 9*n")])
    last = k29.forecast(*create_examples(12), claims=[k29.Chain("Q*max(n - 11, 0) <= 0")])
    assert may_be_equal(last.findings["claim"].figure, outcome.totals["norm_squared"])


def test_chain_recurrence_begins_at_start():
    assert check_chain("W = 2^n - 1", W="2*prev(W) + 1").verdict is HOLDS
    assert check_chain("W = 2^n", W="2*prev(W)", start={"W": 1}).verdict is HOLDS
    assert check_chain("B = n + 1", A="prev(B)", B="A + 1", start={"B": 1}).verdict is HOLDS
    assert check_chain("prev(Phi) = n + 4", Phi="n + 5").verdict is HOLDS


def test_chain_number_sympy_and_function_definitions_evaluate():
    assert check_chain("a > 1/10", a=0.1).verdict is HOLDS
    assert check_chain("a = p^2", a=sympy.Symbol("p") ** 2).verdict is HOLDS
    assert check_chain("f = a*p*n", f=lambda n, p: 0.1 * p * n, a=0.1).verdict is HOLDS
    assert check_chain("f_norm2 = 49/6", f=k29.tent(0.5, Fraction(1, 4))).verdict is HOLDS


def test_chain_branch_on_overlapping_enclosures_is_undecided():
    assert check_chain("f <= 1", rounds=2, f=lambda Q: 0 if Q + 0 <= Q else 1).verdict is UNDECIDED


@pytest.mark.parametrize(
    ("text", "definitions", "cause"),
    [
        ("Q", {}, "is not a claim"),
        ("Q <= ", {}, "is not a claim"),
        ("Q != V", {}, "is not a claim"),
        (lambda game: True, {}, "a claim is text"),
        ("Q <= W", {}, "W is not a quantity"),
        ("gamma <= 1", {}, "gamma is not a quantity"),
        ("loss(y, p) <= 1", {}, "not allowed"),
        ("Q <= V and V <= n", {}, "not allowed"),
        ("print(1) <= 1", {}, "not allowed"),
        ("W <= 1", {"W": "W + 1"}, r"prev\(W\)"),
        ("Q <= 1", {"Q": "0"}, "already a quantity"),
        ("Q <= 1", {"start": {"W": 1}}, "no definition"),
        ("f <= 9", {"f": lambda p: math.exp(p)}, "floats"),
        ("f <= 9", {"f": lambda p: 0 <= p <= 1}, "must give a number"),
        ("+".join("n" * 200) + " >= 0", {}, "nested at most"),
    ],
)
def test_chain_invalid_claim_raises(text, definitions, cause):
    with pytest.raises(k29.InputError, match=cause):
        check_chain(text, **definitions)


def test_chain_ambiguous_line_break_raises():
    # Read as p ≥ 1 − 1 ≥ −1, this would hold.
    with pytest.raises(k29.InputError, match="semicolon"):
        k29.Chain("p >= 1\n-1 >= -1")
    for text in "p <= 1;\n-1 <= r", "0 <= p\n<= 2 -\n1 <= n", "p <= 2\n- 1":
        assert k29.forecast([1], claims=[k29.Chain(text)]).verdict is HOLDS


@pytest.mark.parametrize(
    ("keywords", "hint"),
    [({"start": 1}, "start="), ({"f": max}, "lambda"), ({"f": "p"}, "without arguments")],
)
def test_chain_invalid_definition_raises_with_hint(keywords, hint):
    with pytest.raises(k29.InputError, match=hint):
        k29.forecast([1], claims=[k29.Chain("f(p) <= 1", **keywords)])


@pytest.mark.parametrize("kernel", ["features(p) + features(1 - p)", "features(p, 1 - p)"])
def test_chain_bound_above_true_c_squared_does_not_hold(kernel):
    # c_F² is 1, although the two summands' suprema add up to 2.
    assert check_chain("1.01 <= c2", kernel=kernel).verdict is not HOLDS
    assert check_chain("0.99 <= c2", kernel=kernel).verdict is HOLDS


def test_chain_false_stated_constant_is_not_a_fact():
    class Understated(k29.Sobolev):
        def c_squared(self, dimension, precision=128):
            return Fraction(1, 2)

    # The margin is c2 − diag + (diag − c2 − 1e-400), which only the false fact c2 ≥ diag proves.
    chain = k29.Chain("1e-400 <= c2 - diag + abs(exp(log(diag)) - c2)")
    outcome = k29.forecast([1], [0], kernel=Understated(), claims=[chain])
    assert outcome.checks["claim"] is UNDECIDED


@pytest.mark.parametrize("text", ["0 <= Q <= n", "Q > n"])
def test_chain_summary_states_whole_claim(text):
    outcome = k29.forecast([1, 0], claims=[k29.Chain(text)])
    assert outcome.findings["claim"].statement == f"In every round, {text}."
    assert f"In every round, {text}." in str(outcome)

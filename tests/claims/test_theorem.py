from fractions import Fraction as F

import pytest
from hypothesis import given, strategies as st

import k29
from k29.arithmetic.enclosure import approximate, get_lower, get_upper, is_at_most, may_be_equal
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.positivity import check_positivity
from k29.claims.theorem import TheoremCheck
from k29.games.kernel_game import create_kernel_game
from k29.games.rounds import Round
from k29.games.targets import create_target
from k29.verification.kernel_config import ForecastConfig
from k29.verification.verifier import Verifier
from tests.support.strategies import compute_gram_norm, coordinates, kernels, realities
from tests.support.verifiers import audit_rounds, get_variance_term

ORIGINAL_GAME = [(0, F(1, 2), 0), (1, 0, 1)]


def verify_moves(rounds, kernel="sobolev", dimension=1, **options):
    judge = k29.ForecastJudge(kernel, dimension, **options)
    for x, p, y in rounds:
        judge.observe(x, p, y)
    return judge


@given(kernels, st.sampled_from(["k29", "original"]), st.integers(0, 2), st.data())
def test_theorem_check_adaptive_reality_holds_in_every_round(kernel, rule, k, data):
    judge, sceptic = k29.ForecastJudge(kernel, k, rule), k29.KernelSceptic(kernel, rule)
    for round in k29.modified_protocol(data.draw(realities(k)), sceptic, k29.Takemura()):
        judge.observe(round.x, round.p, round.y)
        assert {name: f.verdict for name, f in judge.findings.items()} == {
            "proposition-2": HOLDS,
            "theorem": HOLDS,
        }


@given(kernels, st.lists(st.tuples(coordinates, coordinates, st.integers(0, 1)), max_size=6))
def test_kernel_state_any_forecasts_matches_definitions(kernel, rounds):
    judge, variance, capital = k29.ForecastJudge(kernel, 1), F(0), F(0)
    for n, (x, p, y) in enumerate(rounds, 1):
        entry = judge.observe(x, p, y)
        points, residuals = [(p, x) for x, p, _ in rounds[:n]], [y - p for _, p, y in rounds[:n]]
        assert entry[:2] == (n, ((x,), p, y))
        expected = compute_gram_norm(judge.state.game.kernel, points, residuals)
        assert may_be_equal(entry.norm_squared, expected)
        variance, capital = variance + get_variance_term(entry), capital + entry.stake * (y - p)
        assert may_be_equal(entry.norm_squared, variance + 2 * capital)
        assert may_be_equal(entry.stake_function(p), entry.stake)


def test_theorem_check_original_rule_violates_k29_bound_in_two_rounds():
    assert k29.forecast([0, 1], [0, 1], rule="original").forecasts == [F(1, 2), 0]
    assert verify_moves(ORIGINAL_GAME, rule="original").verdict is HOLDS
    findings = verify_moves(ORIGINAL_GAME, lenient=True).findings
    assert list(findings) == ["theorem"]
    finding = findings["theorem"]
    assert (finding.verdict, finding.round) == (VIOLATED, 2)
    assert approximate(finding.figure) == pytest.approx(1.26275933, abs=1e-8)
    assert approximate(finding.bound) == pytest.approx(0.86203083, abs=1e-8)


def test_theorem_check_witness_violates_stated_inequality():
    f = verify_moves([*ORIGINAL_GAME, (0, 0, 1)], lenient=True).findings["theorem"].witness
    assert f.to_json() == {"points": [["1/2", "0"], ["0", "1"]], "weights": ["-1/2", "1"]}
    bias = sum(f((p, x)) * (y - p) for x, p, y in ORIGINAL_GAME)
    assert bias > k29.Sobolev().c_f(2) * k29.sqrt(f.norm_squared() * 2) / 2


def test_theorem_check_original_rule_meets_original_bound():
    finding = verify_moves([((), 0, 1)] * 2, "constant", 0, rule="original").findings["theorem"]
    assert (finding.verdict, finding.round, finding.figure, finding.bound) == (VIOLATED, 2, 4, 2)


def test_theorem_check_allowance_is_reported_for_gaussian_but_not_sobolev():
    labels = [1, 0, 0, 1, 1, 1, 0]
    sobolev, gaussian = (k29.forecast(labels, kernel=k) for k in ("sobolev", "gaussian:1"))
    assert sobolev.totals["allowance"] == 0
    assert 0 < get_upper(sobolev.totals["slack"]) <= F(7, 2**64)
    assert get_upper(gaussian.totals["allowance"]) == 2 * get_upper(gaussian.totals["slack"]) > 0
    assert sobolev.details["without_allowance"] == gaussian.details["without_allowance"] == "holds"


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize("labels", [(1, 1, 1), (1, 0, 1), (0, 0, 1)])
@pytest.mark.parametrize("sigma", ["0.001", "0.01", "0.04"])
def test_theorem_check_gaussian_initial_forecasts_one_half_holds(sigma, labels, direct):
    outcome = k29.forecast(labels, [0, 1, "1/2"], kernel=f"gaussian:{sigma}", direct=direct)
    assert outcome.forecasts[:2] == [F(1, 2)] * 2
    assert outcome.verdict is HOLDS


def test_theorem_check_irrational_tie_is_certified_termwise():
    assert k29.forecast([1], [0], kernel="sobolev[x1]").details["without_allowance"] == "holds"
    for options in {}, {"lenient": True}, {"rule": "original"}:
        p = 0 if "rule" in options else F(1, 2)
        finding = verify_moves([(0, p, 1)], "sobolev[x1]", **options).findings["theorem"]
        assert is_at_most(finding.figure, finding.bound) is None
        assert finding.verdict is HOLDS


def test_theorem_check_tie_with_gains_outside_allowance_is_not_certified():
    """After y = 1 at p = 1/2, the move 1/2 is illegal. Here Q₄ is 4·c²/4, which nothing proves."""
    judge = verify_moves([(0, F(1, 2), y) for y in (1, 0, 1, 1)], "sobolev[x1]")
    assert (judge.findings["theorem"].verdict, judge.findings["theorem"].round) == (UNDECIDED, 4)
    assert judge.trackers["without-allowance"].verdict is UNDECIDED


@pytest.mark.parametrize(("shift", "verdict"), [(300, HOLDS), (-300, VIOLATED), (0, UNDECIDED)])
def test_theorem_check_custom_constant_is_verified(shift, verdict):
    tight = get_lower(k29.Sobolev().c_f(1, 4000)) / 2
    constant = tight + (F(shift, 2 ** abs(shift)) if shift else 0)
    assert verify_moves([(0, F(1, 2), 1)], "sobolev[x1]", constant=constant).verdict is verdict


def test_theorem_check_legal_gains_widen_bound_and_report_plain_bound():
    rounds = [((), F(1, 4), 1), ((), 1, 0)]
    judge = audit_rounds(rounds, "constant", 0, tolerance=F(1, 5))
    finding = judge.findings["theorem"]
    assert (finding.verdict, finding.figure, finding.bound) == (HOLDS, F(9, 16), F(1, 4) + F(3, 8))
    assert (judge.trackers["without-allowance"].verdict, judge.state.allowance) == (
        VIOLATED,
        F(3, 8),
    )
    assert verify_moves(rounds, "constant", 0).findings["theorem"].verdict is VIOLATED


def test_theorem_check_expression_kernel_never_holds():
    outcome = k29.forecast([1, 0, 0], kernel="expression(exp(-abs(p - p')))")
    assert outcome.checks == {
        "proposition-2": HOLDS,
        "theorem": UNDECIDED,
        "positive-semi-definite": UNDECIDED,
    }
    assert "positive-semi-definite, which is not proved" in outcome.findings["theorem"].note
    assert outcome.exit_code == 3
    assert "without_allowance" not in outcome.details


def test_positivity_check_indefinite_kernel_is_refuted_by_gram_matrix():
    outcome = k29.forecast([1], kernel="expression(max(0, 1 - 4*(p - p')**2))")
    finding = outcome.findings["positive-semi-definite"]
    assert (finding.verdict, outcome.checks["theorem"]) == (VIOLATED, UNDECIDED)
    assert "is not positive semi-definite" in str(finding)
    gram = finding.witness.to_json()
    points, weights = [(F(p),) for (p,) in gram["points"]], list(map(F, gram["weights"]))
    assert F(gram["matrix"][0][0][0]) == 1
    assert (
        compute_gram_norm(k29.Expression("max(0, 1 - 4*(p - p')**2)", ["p"]), points, weights) < 0
    )


def test_judge_extra_claims_are_checked_every_round_under_own_names():
    claims = [lambda state: TheoremCheck(state, F(1)), lambda state: TheoremCheck(state, F(1, 10))]
    assert k29.forecast([1, 0], claims=claims).checks == {
        "proposition-2": HOLDS,
        "theorem": HOLDS,
        "theorem (2)": HOLDS,
        "theorem (3)": VIOLATED,
    }


@pytest.mark.parametrize(
    ("round", "message"),
    [
        ((2, 0, 0), r"Reality's move in round 2 .* 2 is outside \[0, 1\]"),
        (((0, 0), 0, 0), "Reality's move in round 2 .* 2 coordinates, not 1"),
        (("x", 0, 0), "Reality's move in round 2 .* not a number"),
        ((0, 2, 0), "Forecaster's move in round 2"),
        ((0, 0, 2), "Reality's move in round 2 .* not a label"),
    ],
)
def test_judge_illegal_move_raises_and_preserves_state(round, message):
    judge = verify_moves([(0, F(1, 2), 1)])
    with pytest.raises(k29.IllegalMove, match=message):
        judge.observe(*round)
    assert judge.observe(0, 1, 1).n == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bits": 31}, "bits must be a whole number from 32 to 4096"),
        ({"dimension": 101}, "the number of objects must be a whole number from 0 to 100"),
        ({"rule": "any"}, "not a rule"),
        ({"constant": -1}, "constant cannot be negative; got -1"),
        ({"kernel": k29.Sobolev().on(3)}, "asks for coordinate 3"),
        ({"kernel": "indicator"}, "not continuous in the forecast"),
    ],
)
def test_judge_invalid_settings_raise(options, message):
    with pytest.raises(k29.InputError, match=message):
        k29.ForecastJudge(**options)


def test_without_allowance_check_raises_precision():
    constant = get_lower(k29.Sobolev().c_f(1, 4000)) / 2 + F(1, 2**300)
    judge = verify_moves([(0, F(1, 2), 1)], "sobolev[x1]", constant=constant)
    assert judge.trackers["without-allowance"].verdict is HOLDS


def test_theorem_check_zero_constant_is_accepted():
    assert verify_moves([(0, 1, 1)], constant=0).verdict is HOLDS


def test_judge_by_default_uses_fast_sums():
    for judge in k29.ForecastJudge(dimension=1), k29.DecisionJudge():
        assert (judge.config.is_quadratic, judge.state.game.bits) == (False, 64)


def test_judge_first_round_uses_configured_dimension():
    with pytest.raises(k29.IllegalMove, match="2 coordinates, not 1"):
        verify_moves([((0, 0), 0, 0)])


def test_positivity_finding_reports_construction_or_twenty_digit_gram_matrix():
    assert check_positivity(k29.Sobolev(), 1).verdict is HOLDS
    witness = check_positivity(k29.Expression("-exp(1)", ["p"]), 1).witness
    assert witness.to_json()["matrix"] == [[("-2.7182818284590452354", "-2.7182818284590452353")]]


@pytest.mark.parametrize(
    ("randomized", "total"), [(False, "Σ (y − p)·f"), (True, "Σ E[(y − p)·f]")]
)
def test_theorem_check_statement_has_expectation_only_if_randomized(randomized, total):
    finding = k29.forecast([1], kernel="4*constant", randomized=randomized).findings["theorem"]
    assert finding.statement.startswith(f"For every function f and round n, |{total}| ≤ ‖f‖·")


@pytest.mark.parametrize(("p", "constant"), [(F(1, 2), "0.6667"), (0, "0.6666")])
def test_theorem_check_statement_rounds_constant_by_verdict(p, constant):
    finding = verify_moves([((), p, 1)], "constant", 0, constant="2/3").findings["theorem"]
    assert f"≤ {constant}·‖f‖·√n." in finding.statement


@pytest.mark.parametrize(
    ("kernel", "constant", "is_stated"),
    [("sobolev", None, False), ("stated", None, True), ("stated", 1, False)],
)
def test_theorem_check_note_names_stated_constant_only_if_used(kernel, constant, is_stated):
    stated = k29.Features(["p"], ["p"], c_squared=1)
    judge = k29.ForecastJudge(stated if kernel == "stated" else kernel, constant=constant)
    expected = "c_F² is the constant that the kernel states" * is_stated
    assert judge.trackers["theorem"].check.get_note() == expected


def test_theorem_check_classes_witness_has_one_component_per_class():
    game = create_kernel_game("constant", 0, target=create_target("classes", classes=2))
    verifier = Verifier(ForecastConfig(game=game, constant=F(0), checks_moves=False))
    verifier.process_round(Round((), (F(1, 4), F(3, 4)), 0))
    witness = verifier.findings["theorem"].witness
    assert [each["weights"] for each in witness.to_json()["components"]] == [["3/4"], ["-3/4"]]
    assert str(witness) == f"f = (f₁, …) with 2 components, each {witness.components[0]}"

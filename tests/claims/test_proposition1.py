import math
import random
from fractions import Fraction as F

import pytest
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.enclosure import approximate, get_upper, is_at_most, may_be_equal
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims import proposition1
from k29.claims.proposition1 import UniformRegretCheck, compute_regret_bound
from k29.games.kernel_game import create_kernel_game
from k29.games.losses import LOSSES
from k29.games.rounds import Decision, Round
from k29.games.targets import create_target
from k29.verification.kernel_config import DecideConfig
from k29.verification.verifier import Verifier
from tests.support.strategies import kernels, realities

HALF = F(1, 2)


def verify_moves(rounds, **options):
    """Rounds of (x, γ, y) or (x, γ, y, p)."""
    judge = k29.DecisionJudge(**{"lenient": len(rounds[0]) == 3, **options})
    for round in rounds:
        judge.observe(*round)
    return judge


class ForecastMappingPredictor:
    def __init__(self, decide):
        self.k29, self.decide = k29.K29(), decide
        self.observe = self.k29.observe

    def predict(self, x):
        return self.decide(self.k29.forecast(x))


@settings(max_examples=30)
@given(st.sampled_from(list(LOSSES)), kernels, st.integers(1, 2), st.data())
def test_regret_check_adaptive_reality_holds_in_every_round(loss, kernel, k, data):
    judge, predictor = k29.DecisionJudge(kernel, k, loss), k29.DefensivePredictor(loss, kernel)
    for r in k29.decision_protocol(data.draw(realities(k, 7)), predictor, loss):
        judge.observe(r.x, r.gamma, r.y, r.p)
        assert [f.verdict for f in judge.findings.values()] == [HOLDS, HOLDS]
        assert may_be_equal(judge.state.get_total_loss(128), r.loss)


def test_regret_check_rounded_k29_forecasts_is_violated():
    predictor = ForecastMappingPredictor(lambda p: int(p >= HALF))
    rounds = k29.decision_protocol(k29.Contrarian([HALF] * 20), predictor)
    finding = verify_moves([(r.x, r.gamma, r.y) for r in rounds]).findings["proposition-1"]
    assert (finding.verdict, finding.round, finding.figure) == (VIOLATED, 5, F(5, 2))
    assert may_be_equal(finding.bound, k29.sqrt(5))
    assert (finding.witness(0), str(finding.witness)) == (HALF, "D(x) = 1/2")
    assert finding.witness.to_json() == {"constant": "1/2"}
    assert finding.comparison == "regret 2.5 > 2.23607"


@pytest.mark.parametrize("likely", [0, 1])
def test_regret_check_forecast_as_decision_is_violated(likely):
    rng = random.Random(1)
    labels = [likely if rng.random() < 0.75 else 1 - likely for _ in range(600)]
    rounds = list(
        k29.decision_protocol(k29.Recorded(labels, [0] * 600), ForecastMappingPredictor(F))
    )
    finding = verify_moves([(r.x, r.gamma, r.y) for r in rounds]).findings["proposition-1"]
    assert (finding.verdict, finding.witness(0)) == (VIOLATED, likely)
    regrets = [r.loss - labels[: r.n].count(1 - likely) for r in rounds]
    assert finding.round == next(n for n, v in enumerate(regrets, 1) if v > 0 and v**2 > 4 * n)
    assert finding.figure == regrets[finding.round - 1]


def test_regret_check_witness_candidates_include_mean_label():
    finding = verify_moves([(0, HALF, int(n % 4 == 0)) for n in range(250)], loss="square")
    finding = finding.findings["proposition-1"]
    assert (finding.verdict, finding.round, finding.witness(0)) == (VIOLATED, 192, F(1, 4))


def test_regret_check_without_certificate_or_witness_is_undecided():
    finding = verify_moves([(0, HALF, 1)] * 4).findings["proposition-1"]
    assert (finding.verdict, finding.round, finding.witness) == (UNDECIDED, 4, None)
    assert finding.note == "no certificate for all D, and no D that refutes it"
    assert finding.bound == 4


def test_regret_check_regret_equal_to_bound_is_not_violated():
    rounds = [(0, 0, 1)] * 5
    assert verify_moves(rounds[:4]).verdict is UNDECIDED
    assert verify_moves(rounds).findings["proposition-1"].round == 5


def test_regret_check_constant_witness_uses_norm_of_kernel_space():
    rounds = [(0, HALF, 1)] * 130
    assert verify_moves(rounds).findings["proposition-1"].round == 17
    assert verify_moves(rounds, kernel="1/16*sobolev").findings["proposition-1"].round == 101
    assert verify_moves(rounds, kernel="gaussian:1").verdict is UNDECIDED
    assert verify_moves([(0, 0, 1)] * 5, kernel="gaussian:1").verdict is VIOLATED


def test_regret_check_safe_forecasts_with_suboptimal_decisions_does_not_hold():
    """The forecasts are perfect, so Q = 0, and the decisions lose every round."""
    judge = verify_moves([(0, 0, 1, 1)] * 5, lenient=True)
    assert (judge.state.latest_values.norm_squared, judge.state.get_total_excess(128)) == (0, 5)
    assert judge.findings["proposition-1"].verdict is VIOLATED


def test_regret_certificate_includes_small_excess():
    finding = verify_moves([(0, F(3, 4), 1, HALF)], loss="square", kernel="constant", constant=1)
    finding = finding.findings["proposition-1"]
    assert finding.verdict is HOLDS
    assert may_be_equal(finding.figure, (k29.sqrt(F(5, 16)) + F(1, 16)) ** 2)


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize("x", [0, 1])
def test_regret_check_square_loss_tie_at_corner_holds(x, direct):
    outcome = k29.decide([1, 0], [x, x], loss="square", direct=direct)
    finding = outcome.findings["proposition-1"]
    assert (finding.verdict, finding.round) == (HOLDS, 1)
    assert is_at_most(finding.figure, finding.bound) is None


def test_regret_check_tie_with_other_constant_or_suboptimal_decision_is_not_certified():
    constant = k29.Sobolev().c_f(1, 4000).lo / 2
    assert verify_moves([(0, HALF, 1)], loss="square", constant=constant).verdict is UNDECIDED
    off = verify_moves([(0, HALF + F(1, 2**100), 1, HALF)], loss="square", lenient=True)
    assert off.verdict is UNDECIDED


@pytest.mark.parametrize(
    ("loss", "dimension", "bound"),
    [
        ("absolute", 4, "(‖2D − 1‖ + 1)"),
        ("absolute", 5, "1.108·(‖2D − 1‖ + 1)"),
        ("square", 1, "0.5730·(‖2D − 1‖ + 1)"),
        ("log", 1, "0.7470·(‖ln(D/(1 − D))‖ + 1)"),
    ],
)
def test_regret_finding_reports_constant(loss, dimension, bound):
    outcome = k29.decide([1], [[HALF] * dimension], loss=loss)
    assert outcome.findings["proposition-1"].note == f"regret ≤ {bound}·√n against every D"


@pytest.mark.parametrize("loss", LOSSES)
def test_regret_check_correct_decisions_without_forecasts_are_certified(loss):
    rng = random.Random(2)
    xs = [F(rng.randrange(5), 4) for _ in range(60)]
    played = k29.decide([rng.random() < x for x in xs], xs, loss=loss)
    judge = verify_moves([(m.x, m.gamma, m.y) for m in played.moves], loss=loss)
    assert judge.verdict is HOLDS
    assert approximate(judge.state.latest_values.slack) < 1e-18
    assert all(move.p is None for move in judge.moves)
    with pytest.raises(k29.InputError, match="lenient"):
        k29.DecisionJudge().observe(0, 0, 0)


def test_regret_check_log_loss_endpoint_is_violated_if_wrong_else_undecided():
    lucky = [(0, HALF, 1, HALF), (0, 1, 1, 1), (0, HALF, 0, HALF)]
    judge = verify_moves(lucky, loss="log")
    assert [(f.verdict, f.round) for f in judge.findings.values()] == [
        (VIOLATED, 2),
        (UNDECIDED, 2),
    ]
    assert (len(judge.moves), judge.trackers["without-allowance"].verdict) == (3, UNDECIDED)
    finding = verify_moves([*lucky, (0, 0, 1, 0)], loss="log").findings["proposition-1"]
    assert (finding.verdict, finding.round, finding.figure) == (VIOLATED, 4, math.inf)
    with pytest.raises(k29.IllegalMove, match="Reality's move in round 4"):
        judge.observe(2, HALF, 1, HALF)


def test_regret_check_expression_kernel_never_holds():
    outcome = k29.decide([1], [0], kernel="expression(1 + x1*x1')")
    assert outcome.checks["proposition-1"] is UNDECIDED


@pytest.mark.parametrize("round", [(0, 2, 0, 0), (0, 0, 0, 2)])
def test_decision_judge_out_of_range_move_raises(round):
    with pytest.raises(k29.IllegalMove, match="Predictor's move in round 1"):
        verify_moves([round])


def test_regret_check_round_holds_only_with_certificate():
    judge, verdicts = k29.DecisionJudge(lenient=True), []
    for _ in range(18):
        judge.observe(0, HALF, 1)
        verdicts.append(judge.trackers["proposition-1"].latest.verdict)
    assert verdicts == [HOLDS] * 3 + [UNDECIDED] * 13 + [VIOLATED, UNDECIDED]


def test_regret_bound_grows_with_allowance():
    assert compute_regret_bound(F(2), F(5), 4, F(16), 64) == 3 * 6


def test_regret_rate_equals_squared_constant(monkeypatch):
    assert k29.DecisionJudge(constant=3).trackers["proposition-1"].check.get_rate(64) == 9
    monkeypatch.setattr(LOSSES["absolute"], "least_constant", F(5))
    assert k29.DecisionJudge().trackers["proposition-1"].check.get_rate(64) == 25


@pytest.mark.parametrize("certainty", [0, 1])
def test_regret_check_correct_endpoint_decision_reports_bound_of_its_round(certainty):
    judge = verify_moves([(0, HALF, 1), (0, certainty, certainty)], loss="log", constant=3)
    finding = judge.findings["proposition-1"]
    assert (finding.verdict, finding.round, finding.bound) == (UNDECIDED, 2, 18)


def test_decision_judge_zero_kernel_infers_forecast_one_half():
    judge = verify_moves([(0, HALF, 1)], kernel="features(x1)")
    assert judge.state.latest_values.round.move.p == HALF


def test_decision_judge_without_objects_raises():
    with pytest.raises(k29.InputError, match="at least one object column"):
        k29.DecisionJudge(dimension=0)


def test_regret_check_mean_label_witness_is_clamped_inside_unit_interval():
    witness = verify_moves([(0, F(1, 10**6), 1)] * 3, loss="log").findings["proposition-1"].witness
    assert 0 < witness.gamma < 1


def test_regret_certificate_optimal_decisions_stays_exact():
    finding = verify_moves([(0, HALF, 1)], kernel="2*constant").findings["proposition-1"]
    assert (type(finding.figure), finding.figure) == (F, HALF)


def test_regret_check_one_half_outside_space_is_witness_only_with_zero_exposure(monkeypatch):
    monkeypatch.setattr(type(LOSSES["square"]), "exposure", lambda self, gamma: F(1))
    check = k29.DecisionJudge("gaussian:1", loss="square").trackers["proposition-1"].check
    assert check._list_constant_decisions() == []


def verify_real_labels(labels, gamma=HALF, constant=None, **options):
    """The tracker of Proposition 1 for a Predictor who always plays `gamma`."""
    target = create_target(label_range=(0, 1), **options)
    loss = "square" if options["target"] == "mean" else "pinball"
    game = create_kernel_game("constant", 1, target=target, loss=loss)
    verifier = Verifier(DecideConfig(game=game, constant=constant, checks_moves=False))
    verifier.process_rounds(Round((F(0),), Decision(gamma, gamma), y) for y in labels)
    return verifier.trackers[UniformRegretCheck.name]


@pytest.mark.parametrize("label", [F(0), F(3, 8), F(7, 8), F(1)])
def test_regret_check_real_labels_witness_may_be_any_eighth(label):
    """γ is so close to the label that no other candidate has a lower loss."""
    gamma = label + (F(1, 999) if label < 1 else -F(1, 999))
    tracker = verify_real_labels([label], gamma, F(0), target="quantile", level="1/2")
    assert tracker.get_finding().witness.gamma == label


def test_regret_check_real_labels_candidates_are_decisions_with_one_half_first():
    tracker = verify_real_labels([F(3, 4)], F(1, 9), F(0), target="mean")
    assert tracker.get_finding().witness.gamma == HALF
    assert all(0 <= gamma <= 1 for gamma in tracker.check._list_constant_decisions())


@pytest.mark.parametrize(("y", "expected"), [(0, F(1, 64)), (1, F(63, 64))])
def test_regret_check_log_loss_mean_witness_is_symmetric_in_labels(y, expected):
    finding = verify_moves([(0, HALF, y)], loss="log", constant=0).findings["proposition-1"]
    assert finding.witness.gamma == expected


@pytest.mark.parametrize("y", [0, 1])
def test_regret_check_binary_labels_witness_may_be_either_end(y):
    finding = verify_moves([(0, abs(y - F(1, 999)), y)], constant=0).findings["proposition-1"]
    assert finding.witness.gamma == y


@pytest.mark.parametrize(("loss", "expected"), [("square", [0]), ("log", [HALF])])
def test_regret_check_space_without_constants_has_rule_of_zero_exposure(
    monkeypatch, loss, expected
):
    judge = k29.DecisionJudge("gaussian:1", loss=loss)
    if loss == "square":
        monkeypatch.setattr(type(judge.loss), "exposure", lambda self, gamma: gamma)
    assert judge.trackers["proposition-1"].check._list_constant_decisions() == expected


def test_regret_check_witness_bound_uses_upper_end_of_norm():
    judge = verify_moves([(0, HALF, 1)], loss="log", kernel="constant", constant=F(1, 1000))
    norm = 1000 * get_upper(judge.findings["proposition-1"].bound) - 1
    check = judge.trackers["proposition-1"].check
    assert norm >= check._create_constant_rule(F(63, 64))[1] > get_upper(k29.log(63, 1000))


@pytest.mark.parametrize(("round_count", "expected"), [(15, 0), (17, 2)])
def test_regret_check_certifies_only_rules_near_their_bound(monkeypatch, round_count, expected):
    """The regret against D = 1 is n/2, and reaches its bound 2·√n in round 16."""
    calls = []

    def count_call(*arguments):
        calls.append(arguments)
        return compute_regret_bound(*arguments)

    monkeypatch.setattr(proposition1, "compute_regret_bound", count_call)
    verify_moves([(0, HALF, 1)] * round_count)
    assert len(calls) == expected


def test_regret_check_records_first_uncertified_round():
    trackers = (verify_moves([(0, HALF, 1)] * n).trackers["proposition-1"] for n in (3, 6))
    assert [tracker.check.first_uncertified_round for tracker in trackers] == [None, 4]


def test_regret_check_failed_certificate_is_not_retried_at_higher_precision():
    assert verify_moves([(0, HALF, 1)] * 4).trackers["proposition-1"].latest.is_final


def test_regret_check_consequence_names_scale_only_for_real_labels():
    binary = verify_moves([(0, HALF, 1)], constant=3).findings["proposition-1"]
    real = verify_real_labels([HALF], constant=F(3), target="mean").get_finding()
    assert binary.consequence == "So the mean regret against any D is at most 3·(‖2D − 1‖ + 1)."
    assert real.consequence.startswith("So the mean regret (for labels in [0, 1]) against any D")

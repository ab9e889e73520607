"""The checks of expert advice, on planted stakes and against Arb."""

from fractions import Fraction as F
from math import ceil, floor, inf

import pytest

from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims import expert_advice
from k29.claims.checks import Comparison
from k29.claims.expert_advice import AggregationState, ExpertGainCheck, ExpertRegretCheck
from k29.experts import state as expert_state
from k29.experts.fixed_point import LOSS_ERROR
from k29.experts.stakes import compute_stake
from k29.experts.state import AdvisedForecast
from k29.games.rounds import Round
from k29.games.state import EARLY_CHECKPOINTS
from k29.verification.verifier import Verifier
from tests.support.arb import contains, to_arb, width
from tests.support.assertions import get_ends
from tests.support.verifiers import SingleCheckConfig

PRECISION = 64
UNIT, HALF = F(1, 2**PRECISION), F(1, 2)
WEIGHTS = F(1, 4), F(3, 4)


def create_state(loss="square", tolerance=100 * UNIT):
    return AggregationState(loss, WEIGHTS, PRECISION, tolerance)


def create_round(p, advice=(0, 1), y=1):
    return Round((), AdvisedForecast(F(p), tuple(map(F, advice))), y)


def verify_stakes(stakes, p=HALF, **options):
    """A verifier after rounds in which S is given, as a function from the scale to (S, error)."""
    state = create_state(**options)
    verifier = Verifier(SingleCheckConfig(state=state, create_check=ExpertGainCheck))
    for stake in stakes:
        state.compute_stake = stake
        verifier.process_round(create_round(p))
    return verifier


def plant_stake(units, error=0):
    """S = units ± error, in units of 2^−PRECISION at every scale."""
    return lambda scale: (units << scale - PRECISION, error << scale - PRECISION)


def get_finding(verifier):
    return verifier.findings["proposition-2"]


def compute_loss(loss, y, gamma):
    return to_arb((y - gamma) ** 2) if loss == "square" else -to_arb(abs(1 - y - gamma)).log()


def compute_expected_stake(loss, rounds):
    rate, (*past, (_, (p, advice), _)) = 2 if loss == "square" else 1, rounds

    def compute_factor(y, p, gamma):
        return (rate * (compute_loss(loss, y, p) - compute_loss(loss, y, gamma))).exp()

    stake = 0
    for k, weight in enumerate(map(to_arb, WEIGHTS)):
        for _, move, y in past:
            weight *= compute_factor(y, move.p, move.advice[k])
        stake += weight * (compute_factor(1, p, advice[k]) - compute_factor(0, p, advice[k]))
    return stake


@pytest.mark.parametrize("loss", ["square", "log"])
@pytest.mark.parametrize("scale", [PRECISION, 2 * PRECISION])
def test_compute_stake_encloses_definition_tightly(loss, scale):
    state = create_state(loss)
    for n in range(1, 6):
        state.add_round(create_round(F(n, 7), (F(1, 3), F(n, 11)), n % 2))
        stake = Enclosure.from_fixed(*state.compute_stake(scale), scale, scale)
        assert contains(stake, compute_expected_stake(loss, state.rounds))
        assert width(stake) < F(2**13, 2**scale)


@pytest.mark.parametrize("loss", ["square", "log"])
def test_compute_stake_losses_with_largest_error_is_still_enclosed(monkeypatch, loss):
    """Each loss is moved by `LOSS_ERROR`, in the direction that raises S."""
    p, advice = F(1, 8), F(7, 8)

    def create_biased_loss(loss, scale):
        def compute_losses(a, b):
            exact = (compute_loss(loss, y, F(a, b)) * 2**scale for y in (0, 1))
            if F(a, b) == p:
                return [int(each.floor().unique_fmpz()) + LOSS_ERROR for each in exact]
            return [int(each.ceil().unique_fmpz()) - LOSS_ERROR for each in exact]

        return compute_losses

    monkeypatch.setattr(expert_state, "create_fixed_loss", create_biased_loss)
    errors = []

    def record_errors(totals, experts, rate, error, scale):
        """Each exponent is η·(L − Lₖ) + ln wₖ, and its logarithm may be off by `LOSS_ERROR`."""
        regret = 60 * (compute_loss(loss, 1, p) - compute_loss(loss, 1, advice)) * 2**scale
        errors.append((rate * (totals[1] - experts[0][1][1] - regret) + LOSS_ERROR, error))
        return compute_stake(totals, experts, rate, error, scale)

    monkeypatch.setattr(expert_advice, "compute_stake", record_errors)
    state = create_state(loss)
    for _ in range(60):
        state.add_round(create_round(p, (advice, advice)))
    stake = Enclosure.from_fixed(*state.compute_stake(PRECISION), PRECISION, 1024)
    assert contains(stake, compute_expected_stake(loss, state.rounds))
    assert [actual <= claimed for actual, claimed in errors] == [True]


def test_compute_stake_unanimous_advice_is_exactly_0():
    state = create_state()
    state.add_round(create_round(HALF))
    state.add_round(create_round(HALF, (HALF, HALF)))
    assert state.compute_stake(PRECISION) == (0, 0)


@pytest.mark.parametrize("p", [F(0), F(2, 7), F(5, 7), F(1)])
@pytest.mark.parametrize(("stake", "error"), [(45, 0), (45, 9), (-45, 9), (3, 9), (-3, 9), (0, 0)])
def test_gain_check_gain_and_slack_are_rounded_outward_to_units(p, stake, error):
    gains = [max((1 - p) * s, -p * s) for s in range(stake - error, stake + error + 1)]
    lower, upper = floor(min(gains)), ceil(max(gains))
    verifier = verify_stakes([plant_stake(stake, error)] * 2, p)
    gain = get_finding(verifier).figure
    assert get_ends(gain) == (lower * UNIT, upper * UNIT) if upper else type(gain) is F and not gain
    assert verifier.state.slack_bounds == (2 * lower, 2 * upper)
    assert verifier.state.slack == 2 * upper * UNIT


@pytest.mark.parametrize(
    ("stake", "error", "expected"), [(200, 0, HOLDS), (202, 2, UNDECIDED), (202, 0, VIOLATED)]
)
def test_gain_check_beside_tolerance_uses_conservative_end(stake, error, expected):
    verifier = verify_stakes([plant_stake(stake, error)])
    assert verifier.verdict is expected
    assert verifier.state.are_all_moves_legal is (expected is HOLDS)


@pytest.mark.parametrize(("stake", "y"), [(1, 1), (-1, 0)])
def test_gain_check_witness_has_winning_label(stake, y):
    witness = get_finding(verify_stakes([plant_stake(stake)], 1 - y, tolerance=F(0))).witness
    assert (witness.p, witness.stake, witness.y) == (1 - y, stake * UNIT, y)


def test_gain_check_at_higher_precision_rounds_slack_outward():
    def compute_stake(scale):
        return (0, 1000) if scale == PRECISION else (11 << scale - PRECISION, 0)

    state = verify_stakes([compute_stake]).state
    assert state.slack_bounds == (5, 6)
    assert state.checkpoints == {1: (11 << PRECISION, 0, 2 * PRECISION)}


def test_gain_check_undecided_or_unchecked_move_may_gain_the_tolerance():
    tolerance, legal, illegal = F(201, 2) * UNIT, plant_stake(0), plant_stake(1000)
    undecided = verify_stakes([plant_stake(0, 1000), legal], tolerance=tolerance).state
    assert (undecided.slack_bounds, undecided.are_all_moves_legal) == ((0, 101), False)
    assert verify_stakes([illegal], tolerance=tolerance).state.slack_bounds == (0, 0)
    unchecked = verify_stakes([illegal, None], tolerance=tolerance).state
    assert (unchecked.slack_bounds, list(unchecked.checkpoints)) == ((0, 101), [1])


def test_gain_check_infinite_stake_is_violated():
    verifier = verify_stakes([lambda scale: None], 0)
    finding = get_finding(verifier)
    assert (finding.verdict, finding.figure, verifier.state.checkpoints) == (VIOLATED, inf, {})
    assert finding.note.startswith("p = 0 has an infinite loss")


def test_gain_check_keeps_early_and_latest_checkpoints():
    verifier = verify_stakes([plant_stake(0)] * 12)
    assert list(verifier.state.checkpoints) == [*EARLY_CHECKPOINTS, 12]


def test_gain_check_note_has_slack_unless_violated():
    assert get_finding(verify_stakes([plant_stake(2**63)], tolerance=HALF)).note == (
        "total slack 0.25"
    )
    assert get_finding(verify_stakes([plant_stake(1000)])).note == ""


@pytest.mark.parametrize(("tolerance", "text"), [("1/8", "2^−3"), ("3/8", "0.375"), ("0.1", "0.1")])
def test_gain_check_statement_has_power_of_two_only_if_exact(tolerance, text):
    statement = ExpertGainCheck(create_state(tolerance=F(tolerance))).describe_claim()
    assert statement == f"No move lets Sceptic gain more than {text}, whatever the label."


@pytest.mark.parametrize(("loss", "rate"), [("square", 2), ("log", 1)])
@pytest.mark.parametrize("precision", [PRECISION, 2 * PRECISION])
@pytest.mark.parametrize("weight", [F(1), F(999, 1000), F(2, 7)])
@pytest.mark.parametrize("slack_bounds", [(0, 1), (1000, 9000), (2**40, 2**40)])
def test_regret_bound_encloses_every_slack_tightly(loss, rate, precision, weight, slack_bounds):
    state = create_state(loss)
    state.slack_bounds = lower, upper = slack_bounds
    bound = ExpertRegretCheck(state, "ab").get_bound(weight, precision)
    for slack in slack_bounds:
        assert contains(bound, to_arb((1 + slack * UNIT) / weight).log() / rate)
    assert width(bound) <= (upper - lower) * UNIT / rate + F(8, 2**precision)


def test_regret_bound_without_slack_is_0_only_for_weight_1():
    check = ExpertRegretCheck(create_state("log"), "ab")
    assert check.get_bound(F(1), PRECISION) == 0
    assert contains(check.get_bound(HALF, PRECISION), to_arb(2).log())


@pytest.mark.parametrize(("stake", "expected"), [(0, HOLDS), (1000, UNDECIDED)])
def test_resolve_tie_holds_only_after_legal_moves(stake, expected):
    check = ExpertRegretCheck(verify_stakes([plant_stake(stake)]).state, "ab")
    assert check.resolve_tie(0, Comparison(UNDECIDED, F(1), F(1))).verdict is expected


@pytest.mark.parametrize(("loss", "divisor"), [("square", "/2"), ("log", "")])
def test_regret_check_violation_names_expert_and_bound(loss, divisor):
    state = create_state(loss)
    state.add_round(create_round(F(1, 100)))
    check = ExpertRegretCheck(state, ["low", "high"])
    witness = check.evaluate(PRECISION).create_witness()
    assert (str(witness), witness.to_json()) == ("expert 'high'", {"expert": "high"})
    assert check.get_note() == f"the bound is ln((1 + slack)/wₖ){divisor}, against every expert k"


@pytest.mark.parametrize(
    ("verdicts", "expected_index"),
    [((UNDECIDED, VIOLATED), 1), ((HOLDS, UNDECIDED), 1), ((HOLDS, HOLDS), 0)],
)
def test_regret_check_ranks_verdict_before_ratio(monkeypatch, verdicts, expected_index):
    check = ExpertRegretCheck(create_state(), "ab")
    comparisons = [Comparison(verdicts[0], F(9), F(1)), Comparison(verdicts[1], F(2), F(1))]
    monkeypatch.setattr(check, "compare_experts", lambda *_: comparisons[::-1])
    assert check.evaluate(PRECISION) is comparisons[expected_index]


def test_gain_check_uses_forecast_of_latest_round():
    verifier = verify_stakes([plant_stake(0)], 1)
    verifier.state.compute_stake = plant_stake(1000)
    verifier.process_round(create_round(0))
    assert get_finding(verifier).figure == 1000 * UNIT


@pytest.mark.parametrize("sign", [-1, 1])
def test_regret_bound_logarithm_with_largest_error_is_still_enclosed(monkeypatch, sign):
    """For the weight 1 and the slack 2^−64, ln(1 + slack) is within 2^−64 units of 1 unit."""
    logarithm = 1 + LOSS_ERROR * sign - (sign > 0)
    monkeypatch.setattr(expert_advice, "create_fixed_log", lambda scale: lambda a, b: logarithm)
    state = create_state("log")
    state.slack_bounds = 1, 1
    bound = ExpertRegretCheck(state, "ab").get_bound(F(1), PRECISION)
    assert contains(bound, to_arb(1 + UNIT).log())

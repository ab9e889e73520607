from fractions import Fraction
from functools import partial

import pytest
from hypothesis import given, settings, strategies as st

import k29
from k29.arithmetic.enclosure import get_lower, get_upper, may_be_equal
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.solvency import SolvencyCheck
from k29.claims.strong_law import INVESTED_FRACTION, CapitalBoundCheck, compute_tents
from k29.games.gamble_state import GambleState
from k29.players import accounts
from k29.players.strong_law import TentLaw
from tests.support.gambling import play_segments, probabilities, segments
from tests.support.verifiers import BetRunner, GivenCapitalState

HALF = Fraction(1, 2)


def create_runner(**options):
    return BetRunner(partial(CapitalBoundCheck, **options), GivenCapitalState())


def judge_rounds(rounds, **options):
    bound = create_runner(**options)
    for round in rounds:
        bound.process_bet(round.p, round.capital, round.y)
    return bound


def iterate_exponents(residuals):
    """Each open account's weight and L, from their definitions."""
    for k in range(1, len(residuals).bit_length() + 1):
        for epsilon in Fraction(1, 2**k), Fraction(-1, 2**k):
            terms = [epsilon * r for r in residuals[2 ** (k - 1) - 1 :]]
            yield Fraction(1, 2 ** (k + 1)), sum(t - t * t for t in terms)


@given(probabilities, st.integers(0, 12))
def test_compute_tents_any_forecast_sums_to_1(p, cells):
    heights = {j: 1 - abs(cells * p - j) for j in range(cells + 1)}
    assert dict(compute_tents(p, cells)) == {j: f for j, f in heights.items() if f > 0}
    assert sum(f for _, f in compute_tents(p, cells)) == 1


@given(segments, st.booleans(), st.sampled_from([0, 0, 1, 10]))
def test_capital_bound_adaptive_reality_holds(segments, banked, cells):
    rounds, solvency = (
        play_segments(TentLaw(cells, banked=banked), segments),
        BetRunner(SolvencyCheck, GambleState()),
    )
    for _, _, p, stake, y, capital in rounds:
        assert solvency.process_bet(p, stake, y) is HOLDS
        assert solvency.state.capital == capital
    assert judge_rounds(rounds, banked=banked, cells=cells).get_finding().verdict is HOLDS


@settings(max_examples=15)
@given(segments)
def test_capital_bound_unbanked_matches_definition(segments):
    rounds = play_segments(k29.StrongLaw(banked=False), segments)
    bounds = [
        INVESTED_FRACTION * w * k29.exp(L)
        for w, L in iterate_exponents([r.y - r.p for r in rounds])
    ]
    lower_bound = judge_rounds(rounds, banked=False).check.lower_bound
    assert may_be_equal(lower_bound, max(bounds, key=get_lower))
    assert get_upper(lower_bound) < get_lower(lower_bound) * Fraction("1.000001")


@pytest.mark.parametrize("reply", ["one", "zero"])
def test_capital_bound_banked_matches_definition_and_is_monotone(reply):
    rounds = play_segments(k29.StrongLaw(), [(reply, HALF, 30), ("ruin", HALF, 10)])
    residuals = [r.y - r.p for r in rounds]
    expected = max(w * (L - 1) for m in range(1, 41) for w, L in iterate_exponents(residuals[:m]))
    assert expected == (30 * Fraction(3, 16) - 1) / 4
    assert INVESTED_FRACTION * expected in judge_rounds(rounds).check.lower_bound


@pytest.mark.parametrize(("capital", "verdict"), [("0.27", VIOLATED), ("0.33", HOLDS)])
def test_capital_bound_capital_on_either_side_is_decided(capital, verdict):
    # The bound is exp(1/4)/4 = 0.321.
    assert create_runner(banked=False).process_bet(Fraction(0), Fraction(capital), 1) is verdict


def test_capital_bound_capital_inside_enclosure_is_undecided():
    capital = get_lower(INVESTED_FRACTION * k29.exp("1/4") / 4)
    assert create_runner(banked=False).process_bet(Fraction(0), capital, 1) is UNDECIDED


def test_capital_bound_sceptic_without_banking_is_violated():
    reversing_bias = [("one", HALF, 40), ("zero", HALF, 40)]
    finding = judge_rounds(
        play_segments(k29.StrongLaw(banked=False), reversing_bias), banked=True
    ).get_finding()
    assert finding.verdict is VIOLATED
    assert finding.round > 40
    assert finding.witness.to_json() == {"epsilon": "1/2", "centre": None}


def test_capital_bound_account_rounded_down_is_violated(monkeypatch):
    game = [("zero", Fraction(1), 130), ("one", Fraction(0), 1100)]
    assert (
        judge_rounds(play_segments(k29.StrongLaw(banked=False), game), banked=False)
        .get_finding()
        .verdict
        is HOLDS
    )
    monkeypatch.setattr(accounts, "get_fraction_bits", lambda n: 2 * n.bit_length() - 2)
    monkeypatch.setattr(accounts, "grow_account", lambda account, a, b: account * (a + b) // b)
    finding = judge_rounds(
        play_segments(k29.StrongLaw(banked=False), game), banked=False
    ).get_finding()
    assert finding.verdict is VIOLATED


def test_capital_bound_finitely_many_accounts_is_violated(monkeypatch):
    # No account opens after the first two.
    monkeypatch.setattr(accounts, "get_fraction_bits", lambda n: 66)
    slight_bias = ([("one", HALF, 1), ("zero", HALF, 1)] * 7 + [("one", HALF, 2)]) * 170
    finding = judge_rounds(play_segments(k29.StrongLaw(), slight_bias)).get_finding()
    assert finding.verdict is VIOLATED
    assert finding.witness.epsilon == Fraction(1, 8)


def test_capital_bound_calibration_for_strong_law_sceptic_is_violated():
    game = [("one", Fraction(1, 5), 1), ("zero", Fraction(4, 5), 1)] * 30
    finding = judge_rounds(
        play_segments(k29.StrongLaw(), game), banked=False, cells=10
    ).get_finding()
    assert finding.verdict is VIOLATED
    assert "on forecasts near 1/5" in str(finding)


def judge_moves(rounds, **options):
    """The check after rounds of (p, y), against a Sceptic with negative capital."""
    bound = create_runner(**options)
    for _, (p, y) in enumerate(rounds, 1):
        bound.process_bet(Fraction(p), Fraction(-1), y)
    return bound


def test_capital_bound_starts_at_0_and_rejects_negative_cells():
    assert create_runner().check.lower_bound == 0
    with pytest.raises(k29.InputError, match="from 0 to 1000, not -1"):
        create_runner(cells=-1)


@pytest.mark.parametrize("y", [0, 1])
def test_account_witness_stake_has_sign_of_bias(y):
    plain, tent = (judge_moves([(HALF, y)], banked=False, cells=c).get_finding() for c in (0, 2))
    assert (plain.claim, tent.claim) == ("strong-law", "calibration")
    assert str(plain.witness) == f"the account that stakes {y - HALF} of its capital"
    assert tent.witness.to_json() == {"epsilon": str(y - HALF), "centre": "1/2"}


@pytest.mark.parametrize("y", [0, 1])
def test_capital_bound_later_account_ignores_earlier_rounds(y):
    """Round 1 is against the bias, and account 2 has not seen it."""
    bound = judge_moves([(y, 1 - y)] + [(Fraction(1 + 2 * y, 4), y)] * 2, banked=False)
    sign = 2 * y - 1
    assert bound.check._find_best_account(0).sign == -sign
    residuals = [Fraction(-sign)] + [Fraction(sign, 4)] * 2
    expected = max(
        (INVESTED_FRACTION * w * k29.exp(L) for w, L in iterate_exponents(residuals)), key=get_lower
    )
    assert may_be_equal(bound.check.lower_bound, expected)


@pytest.mark.parametrize("rounds", [1, 2, 3, 4, 7, 8])
def test_capital_bound_account_k_opens_in_its_round(rounds):
    sums = judge_moves([(HALF, 1)] * rounds).check._sums[0]
    assert [total >> 95 for total, _ in sums.opening_sums] == [0, 1, 3, 7][: rounds.bit_length()]


def test_capital_bound_several_tents_uses_largest():
    both = judge_moves([(0, 1), (1, 1)], banked=False, cells=1).check.lower_bound
    assert may_be_equal(both, INVESTED_FRACTION * k29.exp("1/4") / 8)


def test_capital_bound_unbanked_stops_at_ceiling():
    bound = create_runner(banked=False)
    for _ in range(2800 * 2):
        bound.check._sums[0].add_term(Fraction(1))
    bound.process_bet(Fraction(0), Fraction(0), 1)
    assert INVESTED_FRACTION * 2**997 in bound.check.lower_bound


@pytest.mark.parametrize("error", [-(2**64), 2**64])
def test_capital_bound_score_error_is_enclosed(error):
    for score in 0, 2**66 - 1:
        truth = Fraction(score + error, 2**96)
        assert INVESTED_FRACTION * truth in create_runner().check._compute_bound(score)
        assert may_be_equal(
            create_runner(banked=False).check._compute_bound(score),
            INVESTED_FRACTION * k29.exp(truth),
        )


def test_best_account_later_opening_uses_bias_since_then():
    account = judge_moves([(1, 0), (0, 1)] * 5, banked=False).check._find_best_account(0)
    assert (account.k, account.sign) == (2, 1)


def test_capital_bound_invests_no_more_than_sceptic_does():
    check = judge_moves([(HALF, 1)] * 16).check  # Account 1 has w = 1/4 and L = 3.
    assert INVESTED_FRACTION * HALF in check.lower_bound
    assert INVESTED_FRACTION <= 1 - accounts.RESERVE


def test_capital_bound_later_account_is_best_after_early_losses():
    moves = [(1, 0)] + [(Fraction(1, 4), 1), (Fraction(3, 4), 0)] * 6
    residuals = [y - Fraction(p) for p, y in moves]
    weight, exponent = max(
        iterate_exponents(residuals), key=lambda each: get_lower(each[0] * k29.exp(each[1]))
    )
    check = judge_moves(moves, banked=False).check
    assert weight < Fraction(1, 4)
    assert may_be_equal(check.lower_bound, INVESTED_FRACTION * weight * k29.exp(exponent))
    assert check.evaluate(64).is_final


def test_account_witness_without_bias_stakes_positive_fraction():
    assert judge_moves([(1, 1)], banked=False).get_finding().witness.epsilon == HALF


@pytest.mark.parametrize(("cells", "where"), [(0, "in the forecasts"), (2, "near any forecast")])
def test_capital_bound_statement_says_where_bias_is(cells, where):
    assert create_runner(cells=cells).check.describe_claim().endswith(f"for the bias {where}.")

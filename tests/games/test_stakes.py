import pickle
from fractions import Fraction

import pytest

import k29
from k29.arithmetic.enclosure import Enclosure, get_midpoint
from k29.errors import IllegalMove, InputError
from k29.fast_sums.sobolev import SobolevSum
from k29.games.kernel_game import create_kernel_game
from k29.games.rounds import Round
from k29.kernels import Rule
from k29.kernels.defining_sum import PlainSum
from tests.support import definitions
from tests.support.arb import contains, to_arb, width
from tests.support.assertions import raises_with_message
from tests.support.running_sums import generate_history

ROUNDS = [Round(z[1:], z[0], int(r > 0)) for z, r in generate_history(["smooth", "tied"], 16)]
X, P = (Fraction(1, 3),), Fraction(1, 5)
every_rule = pytest.mark.parametrize("rule", Rule)


def create_history(rounds=ROUNDS, kernel="sobolev", **options):
    history = create_kernel_game(kernel, 1, **options).create_history()
    return history.extend_to(rounds, len(rounds))


def compute_expected_stake(rule, rounds, p, x=X):
    z, past = (p, *x), [((move, *x), y - move) for x, move, y in rounds]
    own = definitions.sobolev(z, z) * to_arb(1 - 2 * p) / 2 if rule is Rule.K29 else 0
    return definitions.total(definitions.sobolev, past, z) + own


@every_rule
@pytest.mark.parametrize("direct", [False, True])
def test_stake_function_every_round_and_precision_contains_definition(rule, direct):
    history = create_history([], rule=rule, direct=direct)
    for n, round in enumerate(ROUNDS):
        assert history.round_count == n
        for precision in (64, 200)[: 1 + (n % 5 == 4)]:
            stake = history.get_stake_function(round.x)(P, precision)
            assert contains(stake, compute_expected_stake(rule, ROUNDS[:n], P, round.x))
            assert width(stake) < 2 ** (20 - precision)
        history.add_round(round)


def test_stake_function_current_round_uses_fast_sum(monkeypatch):
    monkeypatch.delattr(PlainSum, "add")
    monkeypatch.setattr("k29.games.stakes.compute_plain_terms", None)
    for rounds in [], ROUNDS:
        stakes = create_history(rounds).get_stake_function(X)
        for p in P, 2 * P:
            assert contains(stakes(p), compute_expected_stake(Rule.K29, rounds, p))


def test_stake_function_direct_uses_no_fast_sum(monkeypatch):
    monkeypatch.setattr("k29.fast_sums.sobolev.SobolevSum", None)
    stakes = create_history(direct=True).get_stake_function(X)
    assert contains(stakes(P), compute_expected_stake(Rule.K29, ROUNDS, P))


@every_rule
@pytest.mark.parametrize("is_evaluated_before", [False, True])
@pytest.mark.parametrize("has_later_function", [False, True])
def test_stake_function_after_later_rounds_is_unchanged(
    rule, is_evaluated_before, has_later_function
):
    history = create_history(ROUNDS[:6], rule=rule)
    stakes = history.get_stake_function(X)
    if is_evaluated_before:
        stakes(Fraction(1, 2), 112)
    history.extend_to(ROUNDS, len(ROUNDS))
    if has_later_function:
        history.get_stake_function(X)(P, 112)
    assert contains(stakes(P, 112), compute_expected_stake(rule, ROUNDS[:6], P))
    expected = get_midpoint(stakes("3/16", 112)) * 2**112
    assert abs(stakes.create_estimator(4, 112)(3) - expected) < 2**16
    assert contains(history.get_stake_function(X)(P, 112), compute_expected_stake(rule, ROUNDS, P))


@every_rule
def test_stake_function_interval_argument_encloses_point_values(rule):
    value = create_history(rule=rule).get_stake_function(X)(Enclosure.between("0.2", "0.21"))
    for p in "0.2", "0.205", "0.21":
        assert contains(value, compute_expected_stake(rule, ROUNDS, Fraction(p)))
    assert width(value) < 0.5


@every_rule
@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize("grid", [80, 112, 120])
def test_create_estimator_any_grid_approximates_stake(rule, direct, grid):
    stakes = create_history(ROUNDS[:5], rule=rule, direct=direct).get_stake_function(X)
    for k in 0, 3**99 % 2**grid, 2**grid:
        stake = get_midpoint(stakes(Fraction(k, 2**grid), 112))
        assert abs(stakes.create_estimator(grid, 112)(k) - stake * 2**112) < 2**16


def test_stake_function_constant_kernel_is_exact():
    stakes = create_history([Round(X, Fraction(1, 2), 1)], "constant").get_stake_function(X)
    assert [stakes(p) for p in (0, "1/3", 1)] == [1, Fraction(2, 3), 0]
    assert stakes.create_estimator(8, 64)(256) == 0


def test_stake_function_alternating_objects_gives_each_its_own_value():
    history = create_history()
    functions = {x: history.get_stake_function(x) for x in (X, (P,))}
    for x in X, (P,), X:
        assert contains(functions[x](P), compute_expected_stake(Rule.K29, ROUNDS, P, x))


def test_stake_function_interrupted_addition_is_rebuilt(monkeypatch):
    stakes, add = create_history().get_stake_function(X), SobolevSum.add

    def add_and_interrupt(running_sum, z, r):
        add(running_sum, z, r)
        raise KeyboardInterrupt

    monkeypatch.setattr(SobolevSum, "add", add_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        stakes(P)
    monkeypatch.undo()
    assert contains(stakes(P), compute_expected_stake(Rule.K29, ROUNDS, P))


def test_stake_function_unpickled_gives_same_value():
    stakes = create_history().get_stake_function(X)
    expected = stakes(P).ends
    assert pickle.loads(pickle.dumps(stakes))(P).ends == expected


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        ((Fraction(2),), "2 is outside [0, 1], the kernel's domain"),
        ((P, P), "the object has 2 coordinates, not 1"),
    ],
)
def test_get_stake_function_illegal_object_raises_and_preserves_state(x, cause):
    history = create_history(ROUNDS[:1])
    with raises_with_message(IllegalMove, "Reality's move in round 2 is illegal: " + cause):
        history.get_stake_function(x)
    stake = history.get_stake_function(X)(P)
    assert contains(stake, compute_expected_stake(Rule.K29, ROUNDS[:1], P))


def test_stake_function_argument_outside_unit_interval_raises():
    with raises_with_message(InputError, "S is a function on [0, 1], and 3/2 is outside it"):
        create_history().get_stake_function(X)(1.5)


def test_kernel_sceptic_forecast_outside_unit_interval_raises():
    sceptic = k29.KernelSceptic()
    sceptic.stakes(X)
    with pytest.raises(IllegalMove, match="Forecaster's move in round 1"):
        sceptic.observe(Fraction(2), 1)

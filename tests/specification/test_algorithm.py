"""K29 by its definitions, against known answers."""

from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq

from k29.specification import PlainRound, SpecificationError, enclose_stakes, parse_rules
from k29.specification.algorithm import (
    BINARY,
    Atom,
    choose_forecast,
    compute_bound,
    compute_gain,
    compute_growth,
    compute_stake,
    find_safe_move,
    list_terms,
)
from k29.specification.games import build_label_space
from k29.specification.kernels import evaluate_sobolev

OBJECTS = [fmpq(k, 4) for k in (0, 4, 2, 1, 3, 2)]
LABELS = [0, 1, 1, 0, 1, 0]
EXPECTED_FORECASTS = [
    "0.5",
    "0.222696146055686157298555838397",
    "0.667699775873863884411668071087",
    "0.814709327977242134664509368531",
    "0.490402343694689502360286006699",
    "0.689932002906960600790525164886",
]
TOLERANCE = fmpq(1, 2**110)


@pytest.fixture(autouse=True)
def set_precision():
    with ctx.workprec(192):
        yield


def create_space(target="probability", rule="k29"):
    return build_label_space(target, rule, level=fmpq(9, 10), class_count=3)


def play_game(K, objects, labels, rule="k29"):
    space, past, Q = create_space(rule=rule), [], fmpq(0)
    for x, y in zip(objects, labels, strict=True):
        if rule == "k29":
            p = choose_forecast(K, past, (x,), TOLERANCE)
        else:
            p = find_safe_move(lambda p, x=x: compute_stake(K, past, (p, x), [0])[0], TOLERANCE)
        move, stake = [Atom((p, x), [p])], compute_stake(K, past, (p, x), space.b([p]))
        Q += compute_growth(K, space, move, [stake], y)
        past.extend(list_terms(space, move, y))
    return past, Q


def test_choose_forecast_sobolev_game_matches_known_answers():
    rounds, Q = play_game(evaluate_sobolev, OBJECTS, LABELS)
    for ((p, _), _), expected in zip(rounds, EXPECTED_FORECASTS, strict=True):
        assert abs(p - arb(expected)) < 1e-29
    assert abs(Q - arb("1.64731680875817697445539530045")) < 1e-28


def test_choose_forecast_constant_kernel_repeats_previous_label():
    rounds, Q = play_game(lambda a, b: fmpq(1), OBJECTS, LABELS)
    assert [p for (p, _), _ in rounds] == [fmpq(1, 2), *LABELS[:-1]]
    assert fmpq(1, 4) == Q


@pytest.mark.parametrize("rule", ["k29", "original"])
def test_compute_growth_either_rule_equals_double_sum(rule):
    rounds, Q = play_game(evaluate_sobolev, OBJECTS, LABELS, rule)
    expected = sum(r * s * evaluate_sobolev(a, b) for a, (r,) in rounds for b, (s,) in rounds)
    assert abs(Q - expected) < 1e-50


def test_compute_bound_original_rule_exceeds_k29_bound_in_round_2():
    _, Q = play_game(evaluate_sobolev, OBJECTS[:2], LABELS[:2], "original")
    c_squared = arb(1).coth() ** 2
    bound = compute_bound(BINARY.v * c_squared, 2, fmpq(0))
    assert abs(Q - 1.26275933) < 1e-8
    assert abs(bound - 0.86203083) < 1e-8
    assert compute_bound(create_space(rule="original").v * c_squared, 2, fmpq(0)) > Q


@pytest.mark.parametrize(("stake", "expected"), [(4, 3), (-4, 1), (0, 0)])
def test_compute_gain_either_sign_covers_both_labels(stake, expected):
    assert compute_gain(BINARY, [Atom((), [fmpq(1, 4)])], [[fmpq(stake)]]) == expected


@pytest.mark.parametrize(
    ("p", "stake", "expected"), [(0, -10, 0), (0, 10, 9), (1, 10, 0), (1, -10, 1)]
)
def test_compute_gain_quantile_at_endpoint_has_one_residual(p, stake, expected):
    move = [Atom((), [fmpq(p)])]
    assert compute_gain(create_space("quantile"), move, [[fmpq(stake)]]) == expected


def test_compute_gain_quantile_mixture_covers_label_between_atoms():
    move = [Atom((), [fmpq(k, 4)], fmpq(1, 2)) for k in (1, 3)]
    assert compute_gain(create_space("quantile"), move, [[fmpq(10)], [fmpq(-10)]]) == 5


@pytest.mark.parametrize("rule", ["k29", "original"])
@pytest.mark.parametrize("target", ["mean", "quantile", "classes"])
def test_build_label_space_constant_is_supremum_of_variance_term(target, rule):
    space, grid = create_space(target, rule), [fmpq(k, 6) for k in range(7)]
    forecasts, labels = [[p] for p in grid], grid[1:]
    if target == "classes":
        forecasts, labels = [[a, b, 1 - a - b] for a in grid for b in grid if a + b <= 1], range(3)
    brackets = (
        sum(r * (r - 2 * b) for r, b in zip(space.r(p, y), space.b(p), strict=True))
        for p in forecasts
        for y in labels
    )
    assert max(brackets) == space.v


def test_find_safe_move_discontinuous_stake_raises():
    with pytest.raises(ArithmeticError, match="no gain is provably at most"):
        find_safe_move(lambda p: fmpq(1 if p < fmpq(1, 3) else -1), TOLERANCE)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"rule": "k29"}, "3/4"),
        ({"rule": "original"}, "1/2"),
        ({"loss": "absolute"}, "15/16"),
        ({"loss": "square"}, "15/16"),
        ({"target": "quantile", "level": "0.9"}, "13/10"),
        ({"target": "quantile", "level": "0.9", "loss": "pinball"}, "221/160"),
    ],
)
def test_enclose_stakes_rational_kernel_is_exact(settings, expected):
    quarter, half = Fraction(1, 4), Fraction(1, 2)
    gamma = quarter if "loss" in settings else None
    past, current = [PlainRound([half], 1, half, gamma)], PlainRound([half], 0, quarter, gamma)
    stakes = enclose_stakes(
        parse_rules({"kernel": "constant"} | settings, 1), past.copy, current, 64
    )
    assert stakes == [[(Fraction(expected),) * 2]]


def enclose_endpoint_stake(spec, **settings):
    past, current = [PlainRound((), 1, Fraction(0))], PlainRound((), 0, Fraction(1))
    header = {"kernel": spec, "rule": "original"} | settings
    return enclose_stakes(parse_rules(header, 0), past.copy, current, 64)[0][0]


def test_enclose_stakes_sobolev_contains_value_and_restores_precision():
    lo, hi = enclose_endpoint_stake("sobolev")
    assert lo < Fraction("0.850918128239321545133842763287") < hi < lo + Fraction(1, 2**58)
    assert ctx.prec == 192


def test_enclose_stakes_extreme_exponent_returns_short_endpoints():
    lo, hi = enclose_endpoint_stake("gaussian:1e-100")
    assert lo <= 0 < hi < Fraction(1, 2**10000)


@pytest.mark.parametrize(
    ("spec", "settings", "message"),
    [("features(1/p)", {}, "undefined"), ("constant", {"loss": "pinball"}, "pinball")],
)
def test_enclose_stakes_invalid_input_raises(spec, settings, message):
    with pytest.raises(SpecificationError, match=message):
        enclose_endpoint_stake(spec, **settings)
    assert ctx.prec == 192

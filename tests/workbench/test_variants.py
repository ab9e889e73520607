import pickle
from fractions import Fraction

import pytest

import k29
from k29.arithmetic.enclosure import may_be_equal
from k29.arithmetic.verdicts import HOLDS, VIOLATED
from k29.games.rounds import as_round
from k29.verification.verifier import verify_rounds
from k29.workbench.variants import VariantConfig
from tests.support.chains import create_examples

DISCOUNTED_PROOF = k29.Chain(
    "Q = V + bets <= c2/(4*(1 - beta^2)) + 1e-15", bets="beta^2*prev(bets) + 2*S*r"
)


def test_variant_default_settings_match_forecast_and_decide():
    assert (
        k29.Variant().play(*create_examples(20)).moves == k29.forecast(*create_examples(20)).moves
    )
    assert k29.Variant(loss="square").play(*create_examples(20)).moves == (
        k29.decide(*create_examples(20), loss="square").moves
    )


@pytest.mark.parametrize("kernel", ["sobolev", "fermi-sobolev", "gaussian:0.3"])
def test_variant_discount_matches_definition(kernel):
    beta, rounds = Fraction(1, 2), 20  # The running sum is filled afresh twice in these rounds.
    variant = k29.Variant(kernel=kernel, discount=beta)
    outcome = variant.play(*create_examples(rounds), claims=[DISCOUNTED_PROOF])
    points = [(move.p, *move.x) for move in outcome.moves]
    weights = [beta ** (rounds - n) * (m.y - m.p) for n, m in enumerate(outcome.moves, 1)]
    witness = k29.Expansion(variant.create_game(1).kernel, points, weights)
    assert may_be_equal(outcome.totals["norm_squared"], witness.norm_squared())
    assert outcome.verdict is HOLDS


def test_variant_discount_rejects_undiscounted_forecasts():
    config = VariantConfig(game=k29.Variant(discount="0.9").create_game(1))
    outcome = verify_rounds(config, map(as_round, k29.forecast(*create_examples(4)).moves))
    assert outcome.checks["proposition-2"] is VIOLATED


def test_variant_formula_sceptic_supports_identities():
    variant = k29.Variant(sceptic="total + diag*(1 - 2*p)")
    claim = k29.Chain("Q = 2*sum(S*r) + sum(diag*r*(r - 2 + 4*p))")
    assert variant.play(*create_examples(8), claims=[claim]).verdict is HOLDS
    assert variant.play(*create_examples(8), claims=[k29.theorem_proof()]).verdict is VIOLATED


def test_variant_python_sceptic_observes_each_round_once():
    variant = k29.Variant(sceptic=lambda: k29.FormulaSceptic("bias + 1/2 - p"))
    claim = k29.Chain("S = prev(sum(r)) + 1/2 - p; sum(r)^2 = 1/4")
    labels, objects = create_examples(10)
    outcome = variant.play(labels, objects, claims=[claim])
    assert outcome.forecasts == [Fraction(1, 2), *labels[:-1]]
    assert outcome.verdict is HOLDS


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"discount": 0}, "discount"),
        ({"discount": "1.1"}, "discount"),
        ({"sceptic": "y - p"}, "uses y"),
        ({"sceptic": "sum(W) - p"}, "W is not a quantity"),
        ({"sceptic": k29.KernelSceptic()}, "creates a new Sceptic"),
        ({"sceptic": "total", "loss": "square"}, "only one"),
        ({"rule": "original", "loss": "square"}, "no original rule"),
        ({"sceptic": lambda: k29.FunctionSceptic(lambda p, *_: 1 if 3 * p < 1 else -1)}, "round 1"),
    ],
)
def test_variant_invalid_settings_raise(settings, cause):
    with pytest.raises(k29.InputError, match=cause):
        k29.Variant(**settings).play(*create_examples(3))


@pytest.mark.parametrize("sceptic", [lambda p: 1 - 2 * p, lambda: 3])
def test_variant_invalid_sceptic_factory_raises(sceptic):
    with pytest.raises(k29.InputError, match="as a formula"):
        k29.Variant(sceptic=sceptic).play([0, 1])


def compute_reference_stake(p, past):
    """For the constant kernel, total = Σ r and Q = (Σ r)²."""
    residuals = [move.y - move.p for move in past]
    total, last = sum(residuals), residuals[-1] if past else 0
    return total / (1 + total**2) + last / 4 + sum(r * r for r in residuals) / 8 + 1 - 3 * p


@pytest.mark.parametrize(
    "formula",
    [
        "total/(1 + Q) + prev(r)/4 + sum(r^2)/8 + 1 - 3*p",
        "sum(r)/(1 + prev(Q)) + prev(y - p)/4 + prev(sum(r^2))/8 + diag*(1 - 3*p)",
    ],
)
def test_variant_formula_with_past_terms_plays_root_of_reference_stake(formula):
    outcome = k29.Variant(kernel="constant", sceptic=formula).play(*create_examples(8))
    assert outcome.verdict is HOLDS
    for index, move in enumerate(outcome.moves):
        assert 0 < move.p < 1
        assert abs(compute_reference_stake(move.p, outcome.moves[:index])) < 2**-60


@pytest.mark.parametrize("discount", [1, "0.9"])
def test_variant_formula_with_own_stake_and_capital_agrees_with_chain(discount):
    variant = k29.Variant(sceptic="capital*(total + 2 - p) - prev(S)/2 - V", discount=discount)
    claim = k29.Chain(
        "S = prev(capital)*(total + 2 - p) - prev(S)/2 - prev(V);"
        "capital = 1 + sum(S*r); gain <= 2^-64"
    )
    outcome = variant.play(*create_examples(6), claims=[claim])
    assert outcome.verdict is HOLDS
    assert any(0 < p < 1 for p in outcome.forecasts)


def test_formula_sceptic_past_terms_match_definition_and_survive_pickling():
    sceptic = k29.FormulaSceptic("sum(r*x1) + 10*prev(y) + 100*prev(S) + prev(bias) - p")
    half, quarter = Fraction(1, 2), Fraction(1, 4)
    first = sceptic.stakes((half,))
    sceptic.observe(quarter, 1)
    second = sceptic.stakes((half,))
    assert second(half) == Fraction(3, 8) + 10 - 25 - half
    sceptic.observe(half, 0)
    expected = Fraction(1, 8) + 100 * second(half) + Fraction(3, 4)
    assert pickle.loads(pickle.dumps(sceptic)).stakes((half,))(0) == expected
    assert sceptic.stakes((half,))(0) == expected
    assert (first(half), second(0)) == (-half, Fraction(3, 8) - 15)


def test_formula_sceptic_kernel_quantity_raises():
    with pytest.raises(k29.InputError, match="uses Q"):
        k29.FormulaSceptic("Q - p").stakes(())


@pytest.mark.parametrize("settings", [{"discount": "0.9"}, {"loss": "square", "discount": "0.9"}])
def test_variant_play_contrarian_labels_depend_on_moves(settings):
    variant, (_, objects) = k29.Variant(**settings), create_examples(10)
    outcome = variant.play(k29.Contrarian(objects))
    assert outcome.verdict is HOLDS
    assert [move.y for move in outcome.moves] == [move.p < 0.5 for move in outcome.moves]
    assert variant.play([move.y for move in outcome.moves], objects).moves == outcome.moves


def test_variant_play_adaptive_reality_sees_stake():
    stakes = []
    reality = k29.Adaptive([(), ()], lambda seen: stakes.append(seen.stake) or 1)
    k29.Variant(sceptic="n + 1 - p").play(reality)
    assert stakes == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((k29.Contrarian([]),), "no object"),
        ((k29.Contrarian([0]), [0]), "no objects or ranges"),
        ((k29.Adaptive([0], lambda seen: 2),), "round 1"),
        ((k29.Contrarian([0, (0, 1)]),), "round 2"),
    ],
)
def test_variant_play_invalid_reality_raises(arguments, cause):
    with pytest.raises(k29.InputError, match=cause):
        k29.Variant().play(*arguments)


@pytest.mark.parametrize(
    "settings",
    [
        {"discount": "1/2"},
        {"sceptic": "total/(1 + Q) + diag*(1/2 - p)", "discount": "0.9"},
        {"sceptic": k29.KernelSceptic},
        {"loss": k29.OwnLoss("(1 + 2*y)*(y - gamma)^2", "3*p/(1 + 2*p)"), "discount": "0.9"},
    ],
)
def test_variant_player_pickled_between_calls_makes_same_moves(settings):
    variant, (labels, objects) = k29.Variant(**settings), create_examples(6)
    player, moves = variant.create_player(), []
    for x, y in zip(objects, labels, strict=True):
        player.predict(x) if "loss" in settings else player.forecast(x)
        player = pickle.loads(pickle.dumps(player))
        moves.append(player.observe(y))
        player = pickle.loads(pickle.dumps(player))
    assert variant.play(labels, objects).moves == moves

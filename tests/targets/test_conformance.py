"""What every label space must do. A new one needs only an entry in `EXAMPLES`."""

import json
import pickle
import random
from dataclasses import replace
from fractions import Fraction
from importlib.resources import files
from itertools import product
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import k29
from k29.arithmetic.enclosure import get_lower, get_upper
from k29.arithmetic.vectors import compute_inner_product
from k29.errors import InputError, InternalError
from k29.fast_sums.combined import ScaledSum
from k29.games import kernel_game
from k29.games.kernel_game import create_kernel_game
from k29.games.rounds import Round
from k29.games.stakes import iterate_terms
from k29.games.targets import TARGET_SPACES, parse_target
from k29.verification.kernel_config import ForecastConfig
from k29.verification.verifier import verify_rounds
from tests.support.targets import EXAMPLES, draw_data, draw_move, list_labels, play_example

SCHEMA = json.loads(files("k29.files").joinpath("trace.schema.json").read_text("utf-8"))
STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(params=EXAMPLES)
def example(request):
    return EXAMPLES[request.param]


def create_game(example, **options):
    return create_kernel_game(example.kernel, 1, target=example.target, **options)


def compute_norm_by_definition(game, rounds):
    terms = [term for round in rounds for term in iterate_terms(game.label_space, round)]
    return sum(
        game.kernel(z, w) * compute_inner_product(r, s) for (z, r), (w, s) in product(terms, terms)
    )


def draw_arbitrary_rounds(target, round_count):
    rng, labels = random.Random(1), list_labels(target)
    return [
        Round((Fraction(rng.randrange(3), 2),), draw_move(target, rng), rng.choice(labels))
        for _ in range(round_count)
    ]


def edit_trace(path, line_index, **changes):
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    lines[line_index] |= changes
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def test_examples_cover_every_target():
    assert {example.target.name for example in EXAMPLES.values()} == set(TARGET_SPACES)


def test_residual_for_any_move_and_label_obeys_variance_inequality(example):
    space, rng = example.target.label_space, random.Random(0)
    for _, y in product(range(30), list_labels(example.target)):
        move = draw_move(example.target, rng)
        r, variance = space.get_residual(move, y), space.get_variance(move)
        assert len(r) == space.residual_size
        assert max(map(abs, r)) <= 1
        assert compute_inner_product(r, r) <= variance + 2 * compute_inner_product(
            space.get_offset(move), r
        )
        assert compute_inner_product(r, r) <= space.residual_bound
        assert variance <= space.variance_bound


def test_gain_for_any_stakes_equals_largest_payoff_over_all_labels(example):
    space, rng, labels = example.target.label_space, random.Random(0), list_labels(example.target)
    for _ in range(100):
        atoms = space.get_atoms(move := draw_move(example.target, rng))
        stakes = [[Fraction(rng.randint(-3, 3)) for _ in range(space.residual_size)] for _ in atoms]
        expected = max(0, *(space.compute_payoff(atoms, stakes, y) for y in labels))
        extreme_labels = list(space.get_extreme_labels(move))
        assert space.compute_gain(move, stakes) == expected
        assert max(0, *(space.compute_payoff(atoms, stakes, y) for y in extreme_labels)) == expected
        assert list(map(example.target.space.validate_label, extreme_labels)) == extreme_labels


def test_label_after_unscaling_and_scaling_is_unchanged(example):
    space, labels = example.target.space, list_labels(example.target)
    assert [space.scale_label(space.unscale_label(y)) for y in labels] == labels


def test_target_after_header_or_pickle_is_unchanged(example):
    header = json.loads(json.dumps(example.target.get_settings()))
    assert parse_target(header) == example.target == pickle.loads(pickle.dumps(example.target))


@pytest.mark.parametrize("rule", ["k29", "original"])
def test_forecast_with_rational_kernel_holds_and_gives_defining_norm(example, rule):
    outcome = play_example(example, 12, rule=rule)
    config, rounds = outcome.replay
    assert outcome == "holds"
    assert ("theorem" in outcome.checks) == (example.target.history == "expected")
    assert outcome.totals["norm_squared"] == compute_norm_by_definition(config.game, rounds)


@pytest.mark.parametrize("bits", [32, 200])
def test_forecast_with_default_kernel_holds_within_bits(example, bits):
    outcome = play_example(example, 10, kernel=None, bits=bits)
    assert outcome == "holds"
    assert get_upper(outcome.totals["slack"]) <= Fraction(10, 2**bits)


def test_player_against_adversary_keeps_contract(example):
    target = example.target
    player, space = k29.K29(example.kernel, target=target, enforce=True), target.label_space
    history = create_game(example).create_history()
    for n in range(25):
        atoms = space.get_atoms(player.choose_move(x := (Fraction(n % 2),)))
        stakes = [history.get_stake_function(x).evaluate(a.move, 128).stake for a in atoms]
        payoffs = {
            y: get_lower(space.compute_payoff(atoms, stakes, y)) for y in list_labels(target)
        }
        assert max(payoffs.values()) <= Fraction(1, 2**64)
        history.add_round(player.add_label(max(payoffs, key=payoffs.get)))


def test_player_pickled_between_all_calls_repeats_forecast(example):
    player, forecasts = k29.K29(example.kernel, target=example.target), []
    for y, x in zip(*draw_data(example.target, 8), strict=True):
        player = pickle.loads(pickle.dumps(player))
        preview = player.preview_forecast(x)
        forecasts.append(player.forecast(x))
        assert preview == forecasts[-1]
        player = pickle.loads(pickle.dumps(player))
        player.observe(y)
    assert forecasts == play_example(example, 8).forecasts


def test_trace_of_forecast_matches_schema_and_verifies(example, tmp_path):
    outcome = play_example(example, trace=tmp_path / "game.jsonl")
    header, *lines, _ = map(json.loads, (tmp_path / "game.jsonl").read_text().splitlines())
    version = 1 if example.target.is_binary else 2
    for line, kind in [(header, "header"), *((line, "round") for line in lines)]:
        Draft202012Validator(SCHEMA | {"$ref": f"#/$defs/{kind}_v{version}"}).validate(line)
    verified = k29.verify(tmp_path / "game.jsonl")
    assert verified.checks == outcome.checks | {"record": "holds"}
    assert (verified.moves, verified.forecasts) == (outcome.moves, outcome.forecasts)
    assert verified.target == example.target


def test_verify_with_altered_move_violates_proposition_2(example, tmp_path):
    play_example(example, trace=(path := tmp_path / "game.jsonl"))
    wrong_move = draw_move(example.target, random.Random(5))
    edit_trace(path, 9, **example.target.label_space.encode_move(wrong_move))
    outcome = k29.verify(path)
    finding = outcome.findings["proposition-2"]
    assert (finding.verdict, finding.round, outcome.checks["record"]) == ("violated", 9, "violated")
    assert "pays Sceptic" in str(outcome)
    assert "y" in json.loads(json.dumps(finding.witness.to_json()))


@pytest.mark.parametrize("changes", [{"y": "3/2"}, {"y": 7}, {"y": None}, {"p": "2"}, {"p": [1]}])
def test_verify_with_malformed_round_names_line(example, changes, tmp_path):
    play_example(example, 4, trace=(path := tmp_path / "game.jsonl"))
    edit_trace(path, 2, **changes)
    with pytest.raises(InputError, match="line 3"):
        k29.verify(path)


def test_witness_of_unsafe_move_wins_the_gain(example):
    game, rounds = create_game(example), draw_arbitrary_rounds(example.target, 6)
    finding = verify_rounds(ForecastConfig(game=game), rounds).findings["proposition-2"]
    x, move, _ = rounds[finding.round - 1]
    function = game.create_history().extend_to(rounds, finding.round - 1).get_stake_function(x)
    atoms = game.label_space.get_atoms(move)
    stakes = [function.evaluate(atom.move, 128).stake for atom in atoms]
    assert game.label_space.compute_payoff(atoms, stakes, finding.witness.y) == finding.figure > 0


def test_theorem_with_biased_moves_is_violated_with_exact_witness(example):
    game, (round,) = create_game(example), draw_arbitrary_rounds(example.target, 1)
    space = game.label_space

    def compute_round_norm(y):
        return compute_norm_by_definition(game, [round._replace(y=y)])

    rounds = [round._replace(y=max(list_labels(example.target), key=compute_round_norm))] * 40
    outcome = verify_rounds(ForecastConfig(game=game), rounds)
    if not space.has_certain_bound:
        assert list(outcome.checks) == ["proposition-2"]
        return
    finding = outcome.findings["theorem"]
    components = getattr(finding.witness, "components", [finding.witness])
    terms = [term for round in rounds[: finding.round] for term in iterate_terms(space, round)]
    correlation = sum(compute_inner_product(r, [f(z) for f in components]) for z, r in terms)
    assert finding.verdict == "violated"
    assert correlation == sum(f.norm_squared() for f in components) == finding.figure
    json.dumps(outcome.to_json())


def test_cross_check_with_faulty_running_sum_raises_internal_error(example, monkeypatch):
    create_sum = kernel_game.create_running_sum

    def create_wrong_sum(*arguments):
        return ScaledSum(Fraction(999, 1000), create_sum(*arguments))

    monkeypatch.setattr(kernel_game, "create_running_sum", create_wrong_sum)
    with pytest.raises(InternalError):
        play_example(example, 6)


def test_theorem_for_function_holds_and_fails_with_small_constant(example):
    f = k29.Expansion(create_game(example).kernel, [["1/3"] * len(create_game(example).names)], [1])
    f = f.bind_names(create_game(example).names)
    claims = [k29.theorem_for(f), k29.theorem_for(f, constant="1e-6", name="too-small")]
    example = example._replace(kernel=f.kernel)
    if not example.target.label_space.has_certain_bound:
        with pytest.raises(InputError, match="only in expectation"):
            play_example(example, claims=claims)
        return
    checks = play_example(example, claims=claims).checks
    assert (checks["theorem-for-f"], checks["too-small"]) == ("holds", "violated")


def test_direct_sums_give_same_norm_as_fast_sums(example):
    game, rounds = create_game(example), draw_arbitrary_rounds(example.target, 10)
    fast, direct = (
        verify_rounds(ForecastConfig(game=replace(game, direct=direct)), rounds).totals
        for direct in (False, True)
    )
    assert (
        fast["norm_squared"] == direct["norm_squared"] == compute_norm_by_definition(game, rounds)
    )


@pytest.mark.parametrize("name", ["mean", "quantile", "classes", "expected", "sampled"])
def test_player_on_stored_trace_repeats_its_moves(name):
    config, rounds = k29.verify(STORED / f"v2-{name}-holds.jsonl").replay
    player = k29.K29(config.game.kernel, target=config.game.target)
    for x, move, y in rounds:
        assert player.choose_move(x) == move
        player.add_label(y)

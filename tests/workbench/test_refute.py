import json
import subprocess
import sys
from fractions import Fraction

import pytest
from click.testing import CliRunner

import k29
from k29.arithmetic.enclosure import get_upper
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.cli import k29 as command
from k29.games.rounds import Round
from k29.search.rule_estimator import RuleEstimator
from k29.verification.verifier import verify_rounds
from k29.workbench.configs import Bound, RefuteConfig

SMALL_SEARCH = {"budget": 200, "rounds": 8}


def run_command(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)))


@pytest.mark.parametrize(
    "arguments",
    [
        "theorem --constant 0.6566 --rule original",
        "theorem --constant 0.65 --dimension 2 --kernel fermi-sobolev",
        "proposition-1 --constant 0.3",
        "proposition-1 --constant 0.26",
        "proposition-1 --constant 0.4 --loss log --kernel gaussian:0.3",
    ],
)
def test_refute_counterexample_trace_verifies_with_same_witness(arguments, tmp_path):
    claim, trace = arguments.split()[0], tmp_path / "game.jsonl"
    refuted = run_command("refute", *arguments.split(), "--json", "--trace", trace)
    verified = run_command("verify", trace, "--json", "--direct")
    assert refuted.exit_code == verified.exit_code == 1
    found, reverified = json.loads(refuted.stdout), json.loads(verified.stdout)
    assert found["checks"] == {"proposition-2": "holds", claim: "violated"}
    assert reverified["checks"] == found["checks"] | {"record": "holds"}
    assert found["witness"] == reverified["findings"][claim]["witness"] is not None


def test_refute_original_rule_violates_theorem_in_two_rounds():
    search = k29.refute("theorem", constant="0.6566", rule="original")
    assert [move[:3] for move in search.counterexample.moves] == [((0,), 0.5, 0), ((1,), 0, 1)]
    f = search.finding.witness
    total = sum(f((p, *x)) * (y - p) for x, p, y, *_ in search.counterexample.moves)
    assert total > Fraction("0.6566") * k29.sqrt(2 * f.norm_squared())


def test_refute_no_constant_witness_finds_piecewise_linear_rule():
    search = k29.refute("proposition-1", constant="0.26")
    [(x, _, y, gamma, _)], rule = search.counterexample.moves, search.finding.witness
    norm = k29.sqrt(k29.norm_squared(rule.map_values(lambda value: 2 * value - 1)))
    assert abs(y - gamma) - abs(y - rule(x)) > Fraction("0.26") * (norm + 1)
    # The best possible is 1/(2 + 2·√tanh 1).
    assert 0.2668 < search.best[1] <= 1 / (2 + 2 * k29.sqrt(k29.tanh(1)))
    assert "The witness D interpolates" in str(search)


@pytest.mark.parametrize("claim", ["theorem --constant 0.6", "proposition-1 --constant 0.77"])
def test_refute_no_counterexample_reports_no_proof_and_keeps_trace(claim, tmp_path):
    (trace := tmp_path / "kept").write_text("kept")
    arguments = ["refute", *claim.split(), "--budget", 120, "--rounds", 8]
    result = run_command(*arguments, "--trace", trace)
    assert result.exit_code == 0
    assert "not a proof" in result.stdout
    assert "holds" not in result.stdout + run_command(*arguments, "--json").stdout
    assert "No trace was written" in result.stderr
    assert trace.read_text() == "kept"


def test_refute_best_constant_is_threshold_of_refutation():
    search = k29.refute("theorem", constant=1, **SMALL_SEARCH)
    best = max(search.best.values())
    assert search.verdict is UNDECIDED
    assert best < search.proved
    assert k29.refute("theorem", constant=best - Fraction(1, 10**12), **SMALL_SEARCH).found
    assert not k29.refute("theorem", constant=best + Fraction(1, 10**12), **SMALL_SEARCH).found
    with pytest.raises(TypeError, match="proves nothing"):
        bool(search)


def test_refute_coverage_counts_the_games_played():
    games = set()

    def record_game(n, code):
        games.add((n, code))
        return 0

    claim = k29.Chain("seen = 0", seen=record_game, code="4*prev(code) + 2*x + y")
    coverage = k29.refute(claim, grid=2, rounds=3, budget=168).coverage
    assert {(n, code) for n in (1, 2, 3) for code in range(4**n)} <= games
    assert (coverage.exhaustive_rounds, coverage.exhaustive_games) == (3, 4 + 16 + 64)
    assert coverage.adaptive_games + coverage.random_games == 168 - 84


def test_refute_long_counterexample_is_found_and_shrunk():
    search = k29.refute("sum(y*x) <= 6.5", budget=300, rounds=16)
    assert search.coverage.exhaustive_rounds < 7
    assert [(move.x, move.y) for move in search.counterexample.moves] == [((1,), 1)] * 7


def test_refute_random_counterexample_is_shrunk():
    search = k29.refute("max(sum(y) - 4, 0)*max(sum(1 - y) - 1, 0) = 0", budget=300, seed=1)
    assert search.shrunk_from > search.counterexample.rounds == 7
    assert {move.x for move in search.counterexample.moves} == {(0,)}


def test_refute_same_seed_gives_same_result():
    def get_best(seed):
        return k29.refute("n > 0", measure="sum(x*y)/n - Q", budget=60, rounds=8, seed=seed).best

    assert get_best(1) == get_best(1) != get_best(2)


def test_refute_undecided_game_is_verified_at_higher_precision():
    assert k29.refute("Q <= V + 2*sum(S*r) - 1e-100", budget=20).found
    assert k29.refute("exp(log(Q)) = Q", budget=12, rounds=1).coverage.undecided == 12


def test_refute_config_rounded_forecast_is_no_counterexample():
    def get_checks(error):
        game, half = k29.Variant(kernel="constant").create_game(0), Fraction(1, 2)
        config = RefuteConfig(game=game, claim=Bound("theorem", half))
        return verify_rounds(config, [Round((), half + error, 0)]).checks

    assert get_checks(Fraction(1, 2**70)) == {"proposition-2": HOLDS, "theorem": HOLDS}
    assert get_checks(Fraction(1, 2**50)) == {"proposition-2": VIOLATED, "theorem": VIOLATED}


def test_refute_wrong_estimate_is_no_counterexample(monkeypatch):
    monkeypatch.setattr(RuleEstimator, "estimate_worst_rule", lambda *_: (9.0, Fraction(1, 2)))
    assert not k29.refute("proposition-1", constant="0.77", budget=12, rounds=2).found


def test_refute_user_claim_and_variant_trace_verifies(tmp_path):
    claim = k29.Chain("W <= 3", name="lemma", W="prev(W) + Q", start={"W": 2})
    variant = k29.Variant(discount="0.9", sceptic="total + diag*(1 - 2*p)")
    search = k29.refute(claim, variant, trace=tmp_path / "game")
    reverified = k29.verify(tmp_path / "game")
    assert reverified.checks == {"proposition-2": HOLDS, "lemma": VIOLATED, "record": HOLDS}
    assert str(reverified.findings["lemma"]) == str(search.finding)


def test_refute_own_loss_is_searched():
    loss = k29.OwnLoss("(1 + y)*abs(y - gamma)", [(0, 0), ("1/3", 0), ("1/3", 1), (1, 1)])
    assert k29.refute("proposition-1", constant="0.4", loss=loss, **SMALL_SEARCH).found
    search = k29.refute("proposition-1", constant=loss.constant(), loss=loss, budget=60, rounds=6)
    assert not search.found


def test_verify_edited_refute_header_is_rechecked(tmp_path):
    k29.refute("proposition-1", constant="0.26", trace=(path := tmp_path / "game"))
    header, *rest = path.read_text().splitlines()

    def verify(**changes):
        path.write_text("\n".join([json.dumps(json.loads(header) | changes), *rest]))
        return k29.verify(path)

    assert verify(constant="0.27").checks["proposition-1"] is HOLDS
    for witness in {"axes": {}, "values": ["-5"]}, {"axes": {"x1": 1}, "values": []}, {}, "D":
        with pytest.raises(k29.InputError, match="line 1"):
            verify(witness=witness)


@pytest.mark.parametrize(
    ("claim", "settings", "cause"),
    [
        ("theorem", {}, "for a constant"),
        ("theorem", {"variant": 0.6}, "not a Variant"),
        ("theorem", {"constant": -1}, "negative"),
        ("theorem", {"constant": 1, "discount": "0.9"}, "no discount"),
        ("theorem", {"constant": 1, "loss": "log"}, "about forecasts"),
        ("proposition-1", {"constant": 1, "dimension": 0}, "at least one object"),
        ("Q <= n", {"constant": 1}, "a constant goes with"),
        ("Q <= n", {"grid": [2]}, "outside"),
        ("Q <= n", {"budget": 0}, "budget"),
        (k29.Chain("f <= 1", f=lambda p: p), {"trace": "unwritten"}, "Python code"),
    ],
)
def test_refute_invalid_arguments_raise(claim, settings, cause):
    with pytest.raises(k29.InputError, match=cause):
        k29.refute(claim, **settings)


def test_workbench_import_loads_no_prover():
    code = "import sys, k29.workbench; sys.exit(bool({'z3', 'sympy', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_refute_sceptic_with_past_terms_trace_verifies(tmp_path):
    variant = k29.Variant(sceptic="total/(1 + Q) + prev(r)/4 + diag*(1/2 - p) + sum(r*x1)/8")
    search = k29.refute("Q <= 0.9", variant, trace=(path := tmp_path / "game"), **SMALL_SEARCH)
    assert search.counterexample.rounds > 1
    assert k29.verify(path).checks == {"proposition-2": HOLDS, "claim": VIOLATED, "record": HOLDS}
    assert k29.verify(path, direct=True).checks == k29.verify(path).checks
    path.write_text(path.read_text().replace("prev(r)/4", "prev(r)/5"))
    assert k29.verify(path).checks["proposition-2"] is VIOLATED


def test_refute_stated_constant_or_user_path_reports_no_proved_bound():
    kernel = k29.Features(lambda p, x: [1 + p], c_squared=4)
    assert k29.refute("theorem", constant=9, kernel=kernel, budget=6).proved is None
    loss = k29.OwnLoss("(y - gamma)^2", "p + 9*sin(8*pi*p)^2")
    assert k29.refute("proposition-1", constant=9, loss=loss, budget=6).proved is None


@pytest.mark.parametrize("claim", ["theorem", "proposition-1"])
def test_refute_few_bits_best_constant_is_within_proved_bound(claim):
    search = k29.refute(claim, constant=9, kernel="1e-11*sobolev", bits=32, **SMALL_SEARCH)
    assert max(search.best.values()) <= get_upper(search.proved)


@pytest.mark.parametrize(("claim", "labels"), [("sum(y) < 2", [1, 1]), ("n > 0", [])])
def test_refute_result_is_outcome_of_counterexample(claim, labels):
    search = k29.refute(claim, budget=50)
    assert isinstance(search, k29.Outcome)
    assert [move.y for move in search.moves] == labels
    assert search.checks["claim"] is search.verdict is (VIOLATED if labels else UNDECIDED)
    assert search.to_json()["rounds"] == len(labels)
    assert "exhaustive: all" in search._repr_html_()

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from matplotlib import rc_context

import k29
from k29.cli import k29 as command
from k29.report.page.steps import select_steps
from k29.report.typesetting import typeset_number
from tests.support.reports import (
    LABELS,
    OBJECTS,
    audit_with_errors,
    extract_text,
    get_legend_labels,
    get_round_cells,
    list_figure_ids,
    parse_stepper_data,
    render_page,
)

Y, X = LABELS[:4], OBJECTS[:4]
STYLES = {0: "holds", 1: "violated", 3: "undecided"}
GAMES = {
    "no rounds": (lambda t: k29.forecast([], trace=t), 0, ""),
    "one round": (
        lambda t: k29.forecast([1], trace=t),
        0,
        "stakes forecasts capital bound-1 bound-2 calibration witness-1",
    ),
    "two objects, one a category": (
        lambda t: k29.forecast(
            Y, list(zip(X, Y, strict=True)), kernel="sobolev[p,x1]*indicator[x2]", trace=t
        ),
        0,
        "stakes forecasts capital bound-1 bound-2 calibration resolution-1 resolution-2 "
        "witness-1 witness-2",
    ),
    "infinite log loss": (
        lambda t: k29.audit([1, 0], X[:2], decisions=[0, 0.5], loss="log", trace=t),
        1,
        "forecasts bound-1 regret loss rule-1",
    ),
    "gamble": (
        lambda t: k29.gamble(Y, X, sceptic="strong-law", trace=t),
        0,
        "forecasts capital bound-1 bound-2 calibration",
    ),
    "refute": (
        lambda t: k29.refute("proposition-1", constant="0.3", budget=30, trace=t),
        1,
        "stakes forecasts capital bound-1 bound-2 regret loss rule-1 witness-1",
    ),
    "undecided": (lambda t: k29.forecast([], kernel="expression(1 + p*p')", trace=t), 3, ""),
}
STORED_DIRECTORY = Path(__file__).parents[1] / "stored"


@pytest.fixture(autouse=True)
def _change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_report(*arguments):
    return CliRunner().invoke(command, ["report", *arguments], catch_exceptions=False)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("play", "code", "names"), GAMES.values(), ids=GAMES)
def test_report_command_each_game_writes_page_and_exit_code(play, code, names, tmp_path):
    play("game.jsonl")
    assert run_report("game.jsonl", "--output", "page.html").exit_code == code
    page = (tmp_path / "page.html").read_text("utf-8")
    assert sorted(list_figure_ids(page)) == sorted(names.split())
    style = "neutral" if '"gamble"' in (tmp_path / "game.jsonl").read_text() else STYLES[code]
    assert f'id="verdict" class="badge {style}"' in page
    assert not re.search(r"https?:|src=|@import", page)
    assert len(ids := re.findall(r' id="([^"]+)"', page)) == len(set(ids))


def test_report_command_forged_value_is_violated_step(tmp_path):
    k29.gamble(LABELS, OBJECTS, trace="game.jsonl")
    lines = (trace := tmp_path / "game.jsonl").read_text().splitlines()
    lines[17] = json.dumps(json.loads(lines[17]) | {"capital": "1000"})
    trace.write_text("\n".join(lines))
    result = run_report("game.jsonl", "-o", "page.html", "--steps", "2", "--round", "5", "--json")
    assert (result.exit_code, json.loads(result.stdout)["checks"]["record"]) == (1, "violated")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert get_round_cells(page, 17)["record"][1] == "violated"
    assert {5, 17} <= set(steps := parse_stepper_data(page)["steps"])
    assert len(steps) < 8
    assert "a check is violated" in extract_text(page, "<h1>", "</h1>")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["cut.jsonl", "-o", "page.html"], "incomplete"),
        (["game.jsonl", "-o", "game.jsonl"], "also the input"),
        (["game.jsonl", "-o", "page.html", "--round", "5"], "round"),
        (["game.jsonl", "-o", "page.html", "--steps", "-1"], "steps"),
        (["game.jsonl", "-o", "missing/page.html"], "cannot write"),
    ],
)
def test_report_command_bad_input_changes_no_file(arguments, cause, tmp_path):
    k29.forecast(Y, trace="game.jsonl")
    (tmp_path / "cut.jsonl").write_bytes((tmp_path / "game.jsonl").read_bytes()[:-200])
    (tmp_path / "page.html").write_text("an earlier page")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run_report(*arguments)
    assert (result.exit_code, cause in result.stderr) == (2, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_write_report_output_is_trace_raises():
    k29.forecast(Y, trace="game.jsonl")
    with pytest.raises(k29.InputError, match="also the input"):
        k29.write_report(k29.Report("game.jsonl"), "game.jsonl")


def test_write_report_other_rcparams_gives_same_bytes(tmp_path):
    k29.forecast([1], trace="game.jsonl")
    k29.write_report("game.jsonl", "one.html")
    with rc_context({"font.size": 30, "lines.linewidth": 9}):
        k29.write_report(tmp_path / "game.jsonl", "two.html")
    assert (tmp_path / "one.html").read_bytes() == (tmp_path / "two.html").read_bytes()


def test_select_steps_zero_count_keeps_first_and_worst_violation():
    errors = dict.fromkeys(range(14, 400, 10), "1/1000") | {356: "1/8"}
    rounds = select_steps(k29.Report(audit_with_errors(400, errors)).game, 0, [])
    assert {14, 356} <= set(rounds)
    assert len(rounds) < 30


def test_page_forecast_states_each_claim_and_defines_its_terms_once(tmp_path):
    page = render_page(outcome := k29.forecast(Y), tmp_path)
    claims = extract_text(page, '<section id="verdicts"')
    assert outcome.findings["theorem"].statement in claims
    assert outcome.findings["theorem"].consequence in claims
    assert outcome.accuracy.sentence in claims
    terms = re.findall("<dt>(.*?)</dt>", page)
    assert {"kernel", "gain", "f", "‖·‖", "Q", "slack", "Brier score"} <= set(terms)
    assert len(terms) == len(set(terms))
    assert "p-value" not in terms


def test_page_rejected_forecasts_headline_is_rejection_with_peak(tmp_path):
    outcome = k29.gamble([1] * 12 + [0], ["1/10"] * 13)
    page = render_page(outcome, tmp_path, steps=0)
    headline = extract_text(page, "<h1>", "</h1>")
    assert headline.startswith("Evidence against the forecasts")
    assert headline.endswith("forecasts rejected")
    assert 'class="badge violated"' in page
    assert '<button type="button" data-round="12">Capital at its peak' in page
    assert "peak, round 12" in get_legend_labels(k29.Report(outcome).capital())
    cells = get_round_cells(page, 13)
    for name, capital in ("capital before", outcome.peak), ("capital after", outcome.capital):
        assert cells[name] == typeset_number(capital)
    assert "capital before the round" in cells["never-negative"][0]


def test_page_counterexample_shows_rounds_and_inequality(tmp_path):
    outcome = k29.refute(k29.Chain("Q <= 2/5"), budget=30).counterexample
    page = render_page(outcome, tmp_path)
    assert extract_text(page, "<h1>", "</h1>").startswith("A counterexample to the claim Q <= 2/5")
    section = page[page.index('id="counterexample"') :].partition("</section>")[0]
    assert section.count('<th scope="row">') == outcome.rounds
    assert outcome.findings["claim"].comparison in extract_text(page, '<section id="counter')


def test_page_changed_constant_is_not_titled_as_the_theorem(tmp_path):
    k29.refute("theorem", constant="0.3", budget=30, trace="game.jsonl")
    headline = extract_text(render_page("game.jsonl", tmp_path), "<h1>", "</h1>")
    assert headline.startswith("A counterexample to the Theorem with its constant changed to 0.3")
    trace = tmp_path / "game.jsonl"
    trace.write_text(trace.read_text().replace('"3/10"', '"3"'))
    page = render_page("game.jsonl", tmp_path)
    assert extract_text(page, "<h1>", "</h1>").startswith("Not a counterexample")
    assert 'id="counterexample"' not in page


def test_page_zero_stake_function_prints_one_interval(tmp_path):
    page = render_page(k29.forecast([1], rule="original"), tmp_path)
    assert get_round_cells(page, 1)["safe moves"] == "anywhere in [0, 1]"
    assert parse_stepper_data(page)["curves"]["1"]["safePoints"] == []


@pytest.mark.parametrize("independent", [False, True])
def test_page_gamble_trace_names_forecast_column(independent, tmp_path):
    (tmp_path / "data.csv").write_text("y,model\n1,0.5\n")
    k29.gamble(k29.read_data("data.csv", "y", forecast="model"), trace="game.jsonl")
    assert k29.verify("game.jsonl", independent=independent).settings["forecast_column"] == "model"
    assert "in column 'model'" in extract_text(render_page("game.jsonl", tmp_path), "<h1>", "</h1>")


def test_page_levin_trace_has_title_captions_and_definitions(tmp_path):
    rounds = k29.decision_protocol(k29.Recorded("0101" * 5), k29.LevinPredictor(10), "log")
    k29.LevinJudge(10).check(rounds, trace=(trace := tmp_path / "game.jsonl"))
    page = render_page(trace, tmp_path)
    assert "all programs" in extract_text(page, "<h1>", "</h1>")
    assert {"M(s)", "length, steps"} <= set(re.findall("<dt>(.*?)</dt>", page))
    assert not re.search(r'<figcaption class="caption">\s*\(Claim', page)
    assert get_round_cells(page, 1)["semimeasure"][0].endswith("≤ M(s) 1")


def test_page_direct_trace_names_advice_and_has_no_sceptic(tmp_path):
    page = render_page(STORED_DIRECTORY / "v2-direct-holds.jsonl", tmp_path)
    assert get_round_cells(page, 1)["advice"] == "strategy 0: 0.25; strategy 1: 1; strategy 2: 0.5"
    assert "Sceptic" not in extract_text(page, "<header>", "<footer")
    assert {"wₖ", "rate", "bits"} <= set(re.findall("<dt>(.*?)</dt>", page))


def test_page_distribution_across_jump_distinguishes_its_sides(tmp_path):
    page = render_page(STORED_DIRECTORY / "v2-sampled-holds.jsonl", tmp_path)
    expected = r"0\.6 with probability 0\.2; \S+10⁻\S+ higher with probability 0\.8"
    assert re.fullmatch(expected, get_round_cells(page, 2)["distribution"])

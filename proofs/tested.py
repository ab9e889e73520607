"""Rows that are tested but not proved. Each names its tests, which pytest runs."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from proofs.rows import Result, Row, Status

ROOT = Path(__file__).resolve().parents[1]


def _create_row(claim: str, statement: str, code: str, file: str, *tests: str) -> Row:
    """Create a row for the named `tests` in tests/`file`.py, or for all of them by default."""
    sources = tuple(f"tests/{file}.py::test_{test}" for test in tests) or (f"tests/{file}.py",)
    return Row(claim, statement, "pytest", Status.TESTED, tuple(code.split()), sources=sources)


ROWS = [
    _create_row(
        "Proposition 2",
        "our Forecaster keeps each gain under 2^−bits, against any continuous Sceptic",
        "players.takemura",
        "players/test_takemura",
        "takemura_continuous_sceptic_satisfies_proposition_2",
        "safe_move_gain_is_within_tolerance",
    ),
    _create_row(
        "Proposition 2",
        "an unsafe move is violated, whichever label follows",
        "claims.proposition2",
        "claims/test_proposition2",
    ),
    _create_row(
        "Theorem",
        "K29 meets the bound in every round, exact ties are decided, and false bounds fail",
        "claims.theorem claims.norm_bound claims.checks claims.positivity verification.verifier",
        "claims/test_theorem",
    ),
    _create_row(
        "Theorem",
        "the bounds hold for a given f or D, and a faulty player is detected",
        "claims.particular claims.totals",
        "claims/test_particular",
        "theorem_for_adaptive_reality_holds",
        "regret_against_adaptive_reality_holds",
        "regret_against_faulty_predictor_is_violated_with_rule_as_witness",
    ),
    _create_row(
        "Proposition 1",
        "Predictor meets the bound in every round for each loss, and faulty Predictors fail",
        "claims.proposition1 players.predictors",
        "claims/test_proposition1",
        "regret_check_adaptive_reality_holds_in_every_round",
        "regret_check_rounded_k29_forecasts_is_violated",
        "regret_check_safe_forecasts_with_suboptimal_decisions_does_not_hold",
    ),
    _create_row(
        "Theorem",
        "each label space obeys its inequality, its player meets the bound, and bad moves fail",
        "games.label_spaces",
        "targets/test_conformance",
        "residual_for_any_move_and_label_obeys_variance_inequality",
        "gain_for_any_stakes_equals_largest_payoff_over_all_labels",
        "forecast_with_rational_kernel_holds_and_gives_defining_norm",
        "verify_with_altered_move_violates_proposition_2",
        "theorem_with_biased_moves_is_violated_with_exact_witness",
    ),
    _create_row(
        "Proposition 1",
        "each loss on real labels obeys the regret inequality, and a bad Predictor is caught",
        "games.real_losses",
        "targets/test_decisions",
        "loss_for_any_decisions_and_forecast_obeys_regret_inequality",
        "decide_with_real_labels_holds_for_all_and_particular_rules",
        "proposition_1_with_constant_bad_decision_is_violated_by_witness",
    ),
    _create_row(
        "Theorem",
        "on every target the specification agrees with the verifier, and rejects planted faults",
        "specification.algorithm specification.games verification.cross_check",
        "specification/test_targets",
        "verify_independent_altered_trace_agrees_with_verifier",
        "fault_shared_by_player_and_verifier_is_rejected_in_run_and_trace",
    ),
    _create_row(
        "calibration",
        "the bias in each soft neighbourhood is within its bound",
        "claims.calibration claims.tent_sums claims.section_sums",
        "claims/test_calibration",
        "calibration_against_adaptive_realities_matches_definitions",
        "calibration_bias_that_cancels_later_is_violated_in_first_round",
    ),
    _create_row(
        "consistency",
        "mean regret against a continuous D is under a bound that decreases with n",
        "claims.consistency",
        "claims/test_consistency",
        "consistency_adaptive_reality_holds",
        "consistency_bound_more_rounds_decreases",
        "consistency_non_learning_predictor_is_violated",
    ),
    _create_row(
        "lagged Forecaster",
        "his bias equals the bound, and a larger bias is violated",
        "claims.lagged players.lagged",
        "claims/test_lagged",
    ),
    _create_row(
        "strong law",
        "our Sceptic reaches the lower bound on capital for a bias, and weakened Sceptics fail",
        "claims.strong_law players.strong_law",
        "claims/test_strong_law",
        "capital_bound_adaptive_reality_holds",
        "capital_bound_sceptic_without_banking_is_violated",
        "capital_bound_account_rounded_down_is_violated",
    ),
    _create_row(
        "strong law",
        "a stake that risks more than Sceptic's capital is violated, whichever label follows",
        "claims.solvency",
        "claims/test_solvency",
    ),
    _create_row(
        "strong law",
        "on finite trees capital is a martingale, and obeys Ville's inequality",
        "claims.martingales",
        "claims/test_martingales",
    ),
    _create_row(
        "merged laws",
        "a Forecaster who is safe against the merger obeys every law in it",
        "claims.laws",
        "api/test_laws",
        "obey_adaptive_reality_holds_for_every_law",
        "obey_merger_without_one_law_is_violated",
    ),
    _create_row(
        "expert advice",
        "every move is safe and the regret is within its bound, and faulty programs fail",
        "claims.expert_advice players.aggregator",
        "api/test_aggregate",
        "aggregate_any_advice_holds_for_both_verifiers",
        "aggregate_forecast_dependent_advice_is_recorded_at_the_move",
        "audit_faulty_program_is_violated",
    ),
    _create_row(
        "expert advice",
        "fixed-point losses and exponentials are within their error bounds, by Arb",
        "experts.fixed_point",
        "experts/test_fixed_point",
    ),
    _create_row(
        "direct approach",
        "the Bayes mixture's log loss is at most strategy k's plus ln(1/wₖ)",
        "claims.bayes experts.pool",
        "players/direct/test_bayes",
        "bayes_mixture_rounded_costs_at_most_slack",
        "bayes_mixture_countable_meets_bound_of_whole_class",
    ),
    _create_row(
        "direct approach",
        "the Aggregating Algorithm and the Weak one meet their regret bounds",
        "claims.regret",
        "players/direct/test_aggregating",
    ),
    _create_row(
        "direct approach",
        "Levin's approximations are semimeasures, and cost at most a program's length",
        "claims.levin",
        "players/direct/test_levin",
    ),
    _create_row(
        "direct approach",
        "the machine simulates others, and its approximations increase with length and time",
        "claims.machine experts.machine",
        "claims/test_machine",
        "machine_compiled_prefix_simulates_any_monotone_machine",
        "levin_semimeasure_larger_limits_never_decrease_it",
    ),
    _create_row(
        "verdicts",
        "a violation or an undecided round is never lost from a finding",
        "claims.findings verification.tracking",
        "verification/test_tracking",
    ),
    _create_row(
        "arithmetic",
        "exp, log, sqrt and the rest contain Arb's values",
        "arithmetic.elementary arithmetic.series",
        "arithmetic/test_elementary",
    ),
    _create_row(
        "arithmetic",
        "the error bounds of their series hold in the worst case",
        "arithmetic.series",
        "arithmetic/test_series",
    ),
    _create_row(
        "arithmetic",
        "double-word interval arrays contain Arb's values, after underflow and overflow too",
        "arithmetic.double_word.balls arithmetic.double_word.elementary",
        "arithmetic/double_word/test_arrays",
    ),
    _create_row(
        "arithmetic",
        "double-word operations contain the exact values on the operands that round worst",
        "arithmetic.double_word.balls",
        "arithmetic/double_word/test_balls",
    ),
    _create_row(
        "arithmetic",
        "each phase of the double-word exp, log, cos and sin meets its stated error",
        "arithmetic.double_word.elementary",
        "arithmetic/double_word/test_elementary",
    ),
    _create_row(
        "fast sums",
        "the bulk sums contain the specification's, on ties, clusters and cancellation",
        "fast_sums.bulk fast_sums.minima arithmetic.double_word.gaussian_exponent",
        "fast_sums/test_bulk",
    ),
    _create_row(
        "fast sums",
        "the compiled running sums contain the specification's, and their moves are safe",
        "fast_sums.compiled.running_sum fast_sums.compiled.search",
        "fast_sums/test_compiled",
    ),
    _create_row(
        "fast sums",
        "the fixed-point polynomial sum contains the defining sum",
        "fast_sums.wide_polynomial",
        "fast_sums/test_wide_polynomial",
    ),
    _create_row(
        "fast sums",
        "the Sobolev sum contains the defining sum",
        "fast_sums.sobolev",
        "fast_sums/test_sobolev",
    ),
    _create_row(
        "fast sums",
        "the Gaussian sum contains the defining sum",
        "fast_sums.gaussian",
        "fast_sums/test_gaussian",
    ),
    _create_row(
        "fast sums",
        "the Fermi–Sobolev and polynomial sums contain the defining sums",
        "fast_sums.fermi_sobolev fast_sums.polynomial",
        "fast_sums/test_rational",
    ),
]


def run_tests(rows: Sequence[Row], root: Path = ROOT) -> list[Result]:
    """A row is tested if each of its sources ran a test, and none failed or was skipped."""
    sources = dict.fromkeys(source for row in rows for source in row.sources)
    with tempfile.TemporaryDirectory(prefix="k29-tested-") as temporary:
        report = Path(temporary, "report.xml")
        command = [sys.executable, "-m", "pytest", "-q"]
        process = subprocess.run(
            [*command, f"--junitxml={report}", f"--rootdir={root}", *sources],
            cwd=root,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if process.returncode not in (0, 1) or not report.exists():
            cause = " ".join((process.stderr or process.stdout).split())[-300:]
            return [Result(row, Status.FAILED, f"pytest did not run: {cause}") for row in rows]
        cases = list(ElementTree.parse(report).iter("testcase"))
    return [_get_result(row, cases) for row in rows]


def _get_result(row: Row, cases: Sequence[ElementTree.Element]) -> Result:
    for source in row.sources:
        file, _, test = source.partition("::")
        module = file.removesuffix(".py").replace("/", ".")
        matching_cases = [case for case in cases if case.attrib["classname"] == module]
        matching_cases = [
            case for case in matching_cases if test in ("", case.attrib["name"].partition("[")[0])
        ]
        if not matching_cases:
            return Result(row, Status.FAILED, f"{source} did not run")
        for case in matching_cases:
            if {part.tag for part in case} & {"failure", "error", "skipped"}:
                return Result(row, Status.FAILED, f"{file}::{case.attrib['name']} did not pass")
    return Result(row, Status.TESTED)

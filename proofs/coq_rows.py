"""One row for each Coq statement, and the soundness theorems of the checker of `k29 certify`."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from k29.certification.assumptions import CHECKER_AXIOMS, find_unexpected_assumptions
from k29.certification.coq import CoqError, find_installation, run_coqc
from k29.certification.library import compile_sources, read_sources
from k29.errors import InputError
from proofs import coq_check
from proofs.rows import Result, Row, Status

TOOL, CHECKER_TOOL = "Coq", "Coq-checker"

# Each statement's claim, and the code that Coq models. Coq does not run that code.
MODELS = {
    "safe_move": ("Proposition 2", "games.capital.gain"),
    "proposition2": ("Proposition 2", "players.takemura"),
    "proposition2_slack": ("Proposition 2", "claims.proposition2"),
    "k29_inequality": ("Theorem", "claims.norm_bound"),
    "original_inequality": ("Theorem", "claims.norm_bound"),
    "theorem": ("Theorem", "players.forecasters.K29"),
    "theorem_slack": ("Theorem", "claims.theorem"),
    "rkhs_bias": ("Theorem", "claims.theorem"),
    "rkhs_witness": ("Theorem", "claims.theorem"),
    "piecewise_sobolev": ("Sobolev kernel", "spaces"),
    "sobolev_vector_space": ("Sobolev kernel", "spaces"),
    "reproducing": ("Sobolev kernel", "kernels.sobolev"),
    "tensor_product": ("Sobolev kernel", "spaces"),
    "tensor_vector_space": ("Sobolev kernel", "spaces"),
    "forecast_plus_object": ("Sobolev kernel", "spaces"),
    "sobolev_kernel": ("Sobolev kernel", "kernels.sobolev"),
    "sobolev_theorem": ("Theorem", "players.forecasters.K29"),
    "sobolev_theorem_slack": ("Theorem", "claims.theorem"),
    "sobolev_bias": ("Theorem", "claims.theorem"),
    "sobolev_witness": ("Theorem", "claims.theorem"),
    "sobolev_k29": ("Theorem", "claims.theorem"),
    "sobolev_original": ("Theorem", "claims.theorem"),
    "sobolev_variance": ("Theorem", "claims.theorem"),
    "sobolev_k29_small_slack": ("Theorem", "claims.theorem"),
    "proposition1": ("Proposition 1", "players.predictors"),
    "proposition1_tensor": ("Proposition 1", "players.predictors"),
    "regret": ("Proposition 1", "claims.proposition1"),
    "regret_excess": ("Proposition 1", "claims.proposition1"),
    "absolute_inequality": ("Proposition 1", "claims.proposition1"),
    "square_inequality": ("Proposition 1", "claims.proposition1"),
    "proposition1_slack": ("Proposition 1", "claims.proposition1"),
    "square_regret": ("Proposition 1", "claims.proposition1"),
    "absolute_predictor": ("Proposition 1", "players.predictors"),
    "square_predictor": ("Proposition 1", "players.predictors"),
    "proposition1_predictor": ("Proposition 1", "players.predictors"),
    "proposition1_interval": ("Proposition 1", "players.predictors"),
    "consistency": ("consistency", "claims.consistency"),
    "consistency_predictor": ("consistency", "claims.consistency"),
    "general_inequality": ("Theorem", "claims.norm_bound"),
    "sobolev_residual_bias": ("Theorem", "claims.theorem"),
    "mean_inequality": ("Theorem", "games.label_spaces.mean"),
    "sobolev_mean": ("Theorem", "claims.theorem"),
    "quantile_safe_move": ("Proposition 2", "games.label_spaces.quantile"),
    "quantile_inequality": ("Theorem", "games.label_spaces.quantile"),
    "sobolev_quantile": ("Theorem", "claims.theorem"),
    "classes_inequality": ("Theorem", "games.label_spaces.classes"),
    "randomized_inequality": ("Theorem", "games.label_spaces.randomized"),
    "rkhs_weighted_bias": ("Theorem", "claims.theorem"),
    "sobolev_weighted_bias": ("Theorem", "claims.theorem"),
    "mean_regret": ("Proposition 1", "games.real_losses"),
    "pinball_regret": ("Proposition 1", "games.real_losses"),
    "expert_regret": ("expert advice", "claims.expert_advice"),
    "expert_losses": ("expert advice", "claims.expert_advice"),
    "lagged_forecaster": ("lagged Forecaster", "players.lagged"),
    "strong_law": ("strong law", "players.strong_law"),
}

ROWS = [
    Row(MODELS[name][0], text, TOOL, Status.PROVED, (MODELS[name][1],), sources=(name,))
    for name, text in coq_check.read_statements().items()
]

CHECKER_ROWS = [
    Row(
        "certify",
        f"If the checker {scope} accepts a game, Proposition 2 holds in every round and the bound "
        "on Q for every N, and under the Sobolev kernel the bound for all f or D. If it rejects a "
        "move as illegal, the move is illegal.",
        CHECKER_TOOL,
        Status.PROVED,
        ("certification",),
        sources=(function,),
    )
    for scope, function in [
        ("for the built-in kernels", "Checker.check_game"),
        ("for kernels with features", "Formulas.check_game_with_features"),
    ]
]


MISSING_COQ_MESSAGE = "Coq or Coquelicot is missing; install Debian's coq and libcoq-coquelicot"


def check_statement_rows(rows: Sequence[Row]) -> list[Result]:
    if not coq_check.is_coq_available():
        return _report_missing_coq(rows, MISSING_COQ_MESSAGE)
    errors = {row.sources[0]: "Coq has no such statement" for row in rows}
    errors |= {
        result.name: "" if result.ok else result.detail for result in coq_check.check_development()
    }
    return [
        Result(row, Status.FAILED if (error := errors[row.sources[0]]) else row.status, error)
        for row in rows
    ]


def check_checker_rows(rows: Sequence[Row]) -> list[Result]:
    """Compile and audit the checker, without the cache of `certify`."""
    try:
        find_installation(needs_formulas=True)
    except InputError as error:
        return _report_missing_coq(rows, str(error))
    with tempfile.TemporaryDirectory(prefix="k29-coq-") as name:
        failure = audit_checker(read_sources("Formulas"), Path(name))
    return [Result(row, Status.FAILED if failure else row.status, failure) for row in rows]


def audit_checker(sources: Mapping[str, str], directory: Path) -> str:
    """Return why the soundness theorems in `sources` are not proved, or "" if they are."""
    script = ["Require K29.checker.Formulas.", "Definition audited :="]
    for row in CHECKER_ROWS:
        function = f"K29.checker.{row.sources[0]}"
        script.append(
            f"  let _ : forall options game verdict, {function} options game = verdict -> "
            f"K29.checker.Meaning.conclusion game verdict := {function}_sound in"
        )
    script += ["  tt.", "Print Assumptions audited."]
    try:
        compile_sources(sources, directory)
        (directory / "Audit.v").write_text("\n".join(script), encoding="utf-8")
        report = run_coqc(["-Q", ".", "K29", "Audit.v"], directory)
    except CoqError as error:
        return str(error)
    if unexpected := find_unexpected_assumptions(report, CHECKER_AXIOMS):
        return f"disallowed assumptions: {'; '.join(unexpected)}"
    modules = {path.removesuffix(".v"): text for path, text in sources.items()}
    return "; ".join(coq_check.find_forbidden_commands(modules))


def _report_missing_coq(rows: Sequence[Row], message: str) -> list[Result]:
    status = Status.FAILED if os.environ.get("K29_REQUIRE_COQ") == "1" else Status.NOT_CHECKED
    return [Result(row, status, message) for row in rows]

"""The page: one HTML file that contains its figures, its style and its script."""

from base64 import b64encode
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from matplotlib import style

from k29.arithmetic.exact import validate_integer
from k29.files.streams import PathLike
from k29.files.writing import open_atomic, refuse_overwriting
from k29.report.curves import is_stake_continuous
from k29.report.notebook import SCEPTIC_CHECKS_HEADING
from k29.report.page.gallery import render_figures
from k29.report.page.rounds import create_round_table, select_stored_rounds
from k29.report.page.sections import create_sections
from k29.report.page.steps import (
    CURVE_SCALE,
    encode_curves,
    list_jumps,
    render_stakes_template,
    sample_curves,
    select_steps,
)
from k29.report.report import Report
from k29.verification.outcome import Outcome

_MAX_STEP_COUNT = 10_000


def write_report(
    source: PathLike | Outcome | Report,
    output: PathLike,
    *,
    steps: int = 120,
    rounds: Iterable[int] = (),
    direct: bool = False,
    progress: bool = False,
) -> Outcome:
    """Verify a game and write its HTML page, whatever the verdict.

    Parameters
    ----------
    source : path, Outcome or Report
        The game. A path is that of a trace.
    output : path
        The page. An error leaves an existing file unchanged.
    steps : int
        The approximate number of rounds that the page's slider steps through.
    rounds : iterable of int
        Further rounds to make steps, counted from 1.
    direct : bool
        Whether to use the defining sums, which take quadratic time.
    progress : bool
        Whether a long trace reports its progress on standard error.

    Returns
    -------
    Outcome
        The verifier's result.

    Examples
    --------
    >>> import k29, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     print(k29.write_report(k29.gamble([1], [0.5]), f"{directory}/game.html").verdict)
    holds
    """
    step_count = validate_integer(steps, "steps", 0, _MAX_STEP_COUNT)
    if not isinstance(source, Outcome):
        refuse_overwriting(source.trace if isinstance(source, Report) else source, output)
    with open_atomic(output) as file:
        if not isinstance(source, Report):
            source = Report(source, direct=direct, progress=progress)
        with style.context("default"):  # The page must not depend on the user's matplotlibrc.
            page = _render_page(source, select_steps(source.game, step_count, rounds))
        file.write(page.encode(errors="backslashreplace").decode())
    return source.outcome


def _render_page(report: Report, steps: list[int]) -> str:
    game, jumps = report.game, list_jumps(report.game)
    curves = sample_curves(game, steps)
    table = create_round_table(game, select_stored_rounds(game, steps), curves)
    script = files(__name__).joinpath("page.js").read_text(encoding="utf-8")
    return _load_template().render(
        outcome=game.outcome,
        sections=create_sections(game, table),
        figures=list(render_figures(report)),
        stakes_figure=render_stakes_template(game) if curves else "",
        marks_safe_moves=bool(curves) and is_stake_continuous(game.get_kernel_state().game),
        jumps=jumps,
        sceptic_checks_heading=SCEPTIC_CHECKS_HEADING,
        stepper={
            "steps": steps,
            "start": jumps[0].round if jumps else steps and steps[len(steps) // 8],
            "roundCount": game.outcome.rounds,
            "fields": table.fields,
            "rows": table.rows,
            "curves": encode_curves(curves),
            "scale": CURVE_SCALE,
        },
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _load_template() -> Template:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("page.html")

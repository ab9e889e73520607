from typing import Any

import click

import k29
from k29.cli import functions, options
from k29.cli.candidate_options import judging_options


@click.command()
@options.create_data_options(
    click.option(
        "--forecast",
        metavar="COL",
        help="The column of the candidate's forecasts p. For classes: P1,P2,... "
        "If randomized: the draw, then each point and its probability, as in P,Q1,W1,Q2,W2.",
    ),
    click.option("--decision", metavar="COL", help="The column of a Predictor's decisions."),
    options.create_object_options(),
    options.create_target_options(),
    has_candidate=True,
)
@options.combine_decorators(judging_options, functions.calibration, options.trace, options.as_json)
def audit(
    data: k29.Data, as_json: bool, add_calibration: functions.OutcomeUpdate, **settings: Any
) -> None:
    """Judge another program's recorded moves, and explain the first illegal one.

    DATA is a CSV file, or - for standard input. Objects must be as the candidate's kernel saw
    them: only --range maps a column onto [0, 1].
    """
    if data.forecasts is None and data.decisions is None:
        raise click.UsageError("give --forecast COL, --decision COL, or both")
    outcome = k29.audit(data, progress=True, **settings)
    options.print_and_exit(add_calibration(outcome), as_json=as_json)

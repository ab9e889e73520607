from typing import Any

import click

import k29
from k29.cli import options


@click.command()
@options.create_data_options(
    click.option(
        "--experts",
        "objects",
        metavar="A,B",
        multiple=True,
        required=True,
        callback=options.split_names,
        help="The columns of the experts' forecasts, in [0, 1].",
    ),
    click.option("--forecast", metavar="COL", help="Audit this column in place of playing."),
    has_candidate=True,
)
@click.option(
    "--loss",
    type=click.Choice(["square", "log"]),
    default="square",
    show_default=True,
    help="The loss of a forecast.",
)
@click.option(
    "--weights",
    metavar="W1,W2",
    multiple=True,
    callback=options.split_names,
    help="The experts' prior weights, which sum to at most 1. They are equal by default.",
)
@click.option(
    "--tolerance", metavar="T", help="With --forecast, the largest legal gain.  [default: 1e-9]"
)
@options.combine_decorators(options.bits, options.trace, options.output, options.as_json)
def aggregate(data: k29.Data, weights: list[str], as_json: bool, **settings: Any) -> None:
    """Merge experts' forecasts, and check the regret against each.

    DATA is a CSV file, or - for standard input, with the oldest row first. The total loss exceeds
    that of an expert of weight w by at most ln(1/w) for log loss, and half of that for square loss.
    """
    outcome = k29.aggregate(data, weights=weights or None, progress=True, **settings)
    options.print_and_exit(outcome, as_json=as_json)

from typing import Any

import click

import k29
from k29.cli import options


@click.command()
@options.create_data_options(
    click.option("--forecast", metavar="COL", required=True, help="The column of forecasts p."),
    options.create_object_options(),
)
@click.option(
    "--sceptic",
    type=click.Choice(["likelihood", "strong-law", "unbanked", "calibration"]),
    default="likelihood",
    show_default=True,
    help="likelihood bets on errors that depend on the forecast, the time or the objects; "
    "strong-law bets on an overall bias and banks his profits; unbanked stakes them again; "
    "calibration bets on a bias near each of the forecasts 0, 0.1, ..., 1.",
)
@options.combine_decorators(options.trace, options.as_json)
def gamble(data: k29.Data, as_json: bool, **settings: Any) -> None:
    """Test recorded forecasts by betting against them, and give a p-value.

    DATA is a CSV file, or - for standard input, with the oldest row first; otherwise use --reverse
    or --sort. The checks and the exit code judge Sceptic: a large capital violates nothing.
    Objects must be known before their labels, and may have any scale.
    """
    if data.columns and settings["sceptic"] != "likelihood":
        raise click.UsageError(
            f"--sceptic {settings['sceptic']} ignores objects; use --sceptic likelihood"
        )
    options.print_and_exit(k29.gamble(data, progress=True, **settings), as_json=as_json)

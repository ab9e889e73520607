from typing import Any

import click

from k29.cli import options
lazy from k29.cli.terminal import play_interactively
lazy from k29.games.targets import Target


@click.command()
@click.option(
    "--as",
    "role",
    type=click.Choice(["reality", "forecaster"], case_sensitive=False),
    default="reality",
    show_default=True,
    help="Type the labels against K29, or the forecasts against Sceptic.",
)
@options.combine_decorators(options.kernel_without_data, options.rule)
@click.option(
    "--dimension",
    metavar="K",
    default=0,
    show_default=True,
    help="Objects have K coordinates. As Reality, you type them too.",
)
@click.option("--rounds", metavar="N", type=click.IntRange(min=1), help="Stop after N rounds.")
@click.option(
    "--tolerance",
    metavar="T",
    default="0.01",
    show_default=True,
    help="As Forecaster, the most that you may let Sceptic gain in a round.",
)
@options.trace
@options.create_target_options(is_hidden=True)
def play(role: str, target: Target, **settings: Any) -> None:
    """Play at the terminal, as Reality or as Forecaster.

    Type q, or end the input, for the verdicts.
    """
    target.require_binary("play")
    options.print_and_exit(play_interactively(role, **settings), as_json=False)

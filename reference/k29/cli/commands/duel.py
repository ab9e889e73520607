from typing import Any

import click

import k29
from k29.cli import options
from k29.cli.candidate_options import judging_options

_DEFAULT_SAVE_PATH = "k29-failure.csv"


@click.command(context_settings={"allow_interspersed_args": False})
@click.option(
    "--game",
    type=click.Choice(["forecast", "decide"]),
    default="forecast",
    show_default=True,
    help="Whether COMMAND is a Forecaster or a Predictor.",
)
@click.option(
    "--dimension", metavar="K", default=1, show_default=True, help="Numbers in an object."
)
@click.option("--seed", "suite_seed", metavar="S", type=int, help="The suite's seed.  [default: 0]")
@click.option("--rounds", metavar="N", type=int, help="The longest game.  [default: 1100]")
@judging_options
@options.create_target_options(has_seed=False)
@click.option("--timeout", metavar="SECONDS", help="The time limit for one move.  [default: 10]")
@click.option(
    "--save",
    metavar="OUT",
    help="Where a failing game goes. A number is added if the name is taken.  "
    f"[default: {_DEFAULT_SAVE_PATH}]",
)
@click.option("--replay", metavar="FILE", help="Play this saved game in place of the suite.")
@options.combine_decorators(options.trace, options.as_json)
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
def duel(command: tuple[str, ...], suite_seed: int | None, as_json: bool, **settings: Any) -> None:
    """Play a live program against a suite of Realities, and shrink its first failure.

    COMMAND is started once a game. In each round it reads a line such as `x 0.25 0.5`, prints and
    flushes its move, and reads a line such as `y 1`. The end of its input ends the game.

    A move is the forecast p; for decide, p and the decision; for classes, one probability each; and
    if randomized, the draw followed by each point and its probability. A class is its index from 0.
    """
    if settings["save"] is None and settings["replay"] is None:
        settings["save"] = _DEFAULT_SAVE_PATH
    outcome = k29.duel(command, seed=suite_seed, progress=True, **settings)
    options.print_and_exit(outcome, as_json=as_json)

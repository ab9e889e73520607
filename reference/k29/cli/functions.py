"""The options for particular functions, and for the calibration table."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from k29.cli.options import combine_decorators
lazy from k29.api.calibration import calibration as compute_calibration, validate_cells
lazy from k29.arithmetic.exact import exact
lazy from k29.spaces.neighbourhoods import Cells
lazy from k29.verification.outcome import Outcome

type OutcomeUpdate = Callable[[Outcome], Outcome]

_FORMS = "a formula in {}, or knots[x1](0:0, 0.5:1, 1:0)"

function = click.option(
    "--function",
    metavar="F",
    multiple=True,
    help=f"Check the Theorem for this f too: {_FORMS.format('p, x1, x2, ...')}, or section(P, X1).",
)
against = click.option(
    "--against",
    metavar="D",
    multiple=True,
    help=f"Check the regret against this rule too: {_FORMS.format('x1, x2, ...')}.",
)
continuous = click.option(
    "--continuous",
    metavar="D",
    multiple=True,
    help="Check consistency against this rule, which need only be continuous, as sqrt(x1) is.",
)


def _parse_cells(ctx: click.Context, param: click.Parameter, value: str | None) -> list[int] | None:
    if value is None:
        return None
    return list(validate_cells(map(exact, value.split(","))))


def _bind_calibration(command: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(command)
    def run_with_calibration(calibration: bool, cells: list[int] | None, **options: Any) -> Any:
        def add_calibration(outcome: Outcome) -> Outcome:
            if not calibration and cells is None:
                return outcome
            return compute_calibration(outcome, cells or Cells()).added_to(outcome)

        return command(add_calibration=add_calibration, **options)

    return run_with_calibration


calibration = combine_decorators(
    click.option(
        "--calibration",
        is_flag=True,
        help="Show the bias near each forecast and object, beside its guaranteed bound.",
    ),
    click.option(
        "--cells",
        metavar="P,X,BOTH",
        callback=_parse_cells,
        help="How finely the calibration table divides [0, 1].  [default: 10,4,2]",
    ),
    _bind_calibration,
)
"""The command receives `add_calibration`, which adds the table to an outcome if requested."""

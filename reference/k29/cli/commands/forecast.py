from typing import Any

import click

import k29
from k29.cli import functions, options


@click.command()
@options.create_data_options(options.create_object_options(), options.create_target_options())
@options.combine_decorators(options.kernel, options.rule, options.bits)
@options.combine_decorators(functions.function, functions.calibration)
@options.combine_decorators(options.direct, options.trace, options.output, options.as_json)
def forecast(
    data: k29.Data,
    as_json: bool,
    function: list[str],
    add_calibration: functions.OutcomeUpdate,
    **settings: Any,
) -> None:
    """Forecast labels with K29, certifying every round.

    DATA is a CSV file, or - for standard input. An object column that leaves [0, 1] is mapped onto
    it by its minimum and maximum.
    """
    claims = [k29.theorem_for(f) for f in function]
    outcome = k29.forecast(data, claims=claims, progress=True, **settings)
    options.print_and_exit(add_calibration(outcome), as_json=as_json)

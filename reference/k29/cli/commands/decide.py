from typing import Any

import click

import k29
from k29.cli import functions, options


@click.command()
@options.create_data_options(
    options.create_object_options(required=True), options.create_target_options(has_decisions=True)
)
@options.combine_decorators(options.kernel, options.loss, options.bits)
@options.combine_decorators(functions.against, functions.continuous)
@options.combine_decorators(options.direct, options.trace, options.output, options.as_json)
def decide(
    data: k29.Data, as_json: bool, against: list[str], continuous: list[str], **settings: Any
) -> None:
    """Make decisions whose regret is certified against every rule.

    DATA is a CSV file, or - for standard input. An object column that leaves [0, 1] is mapped onto
    it by its minimum and maximum.
    """
    claims = [k29.regret_against(rule) for rule in against]
    claims += [k29.consistency(rule) for rule in continuous]
    outcome = k29.decide(data, claims=claims, progress=True, **settings)
    options.print_and_exit(outcome, as_json=as_json)

"""The options and the output that commands share."""

from collections.abc import Callable
from functools import partial, reduce, wraps
from itertools import combinations, product
from typing import Any, NoReturn
lazy import csv
lazy import json
lazy import shlex
lazy import shutil

import click

from k29.errors import DataError, InputError
lazy from k29.files.reading import read_data
lazy from k29.files.writing import refuse_overwriting, require_distinct_outputs
lazy from k29.games.targets import TargetOptions, create_target
lazy from k29.kernels.specs import read_kernel_spec
lazy from k29.verification.outcome import Outcome

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_KERNEL_FILE_KEY = "k29.kernel_file"


def combine_decorators(*decorators: Decorator) -> Decorator:
    """Return one decorator that applies `decorators` as if they were stacked in this order."""
    return lambda command: reduce(lambda f, decorate: decorate(f), reversed(decorators), command)


def split_names(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def _parse_ranges(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> dict[str, list[str]]:
    ranges = {}
    for value in values:
        name, _, bounds = value.rpartition("=")
        if not name or bounds.count(":") != 1:
            raise click.BadParameter(f"{value!r} is not COL=LO:HI, as in temp=-10:40")
        ranges[name.strip()] = bounds.split(":")
    return ranges


def create_object_options(*, required: bool = False) -> Decorator:
    return combine_decorators(
        click.option(
            "--objects",
            metavar="A,B",
            multiple=True,
            required=required,
            callback=split_names,
            help="The columns of the object x, which kernels call x1, x2, ...",
        ),
        click.option(
            "--categories",
            metavar="A,B",
            multiple=True,
            callback=split_names,
            help="Objects whose text names a category, for the indicator kernel.",
        ),
        click.option(
            "--range",
            "ranges",
            metavar="COL=LO:HI",
            multiple=True,
            callback=_parse_ranges,
            help="Map this object from [LO, HI] onto [0, 1].",
        ),
    )


def _parse_label_range(
    ctx: click.Context, param: click.Parameter, value: str | None
) -> list[str] | None:
    if value is not None and value.count(":") != 1:
        raise click.BadParameter(f"{value!r} is not LO:HI, as in -10:40")
    return None if value is None else value.split(":")


def _split_classes(
    ctx: click.Context, param: click.Parameter, value: str | None
) -> list[str] | None:
    """Split as a row of CSV, so that a name with a comma can be quoted."""
    try:
        return None if value is None else next(csv.reader([value], skipinitialspace=True))
    except csv.Error:
        raise click.BadParameter(f"{value!r} is not a list such as rain,sun,fog") from None


def _combine_target_options(command: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(command)
    def run_with_target(target: str | None, **options: Any) -> Any:
        given = {key: options.pop(key) for key in TargetOptions.__optional_keys__ if key in options}
        return command(target=create_target(target, loss=options.get("loss"), **given), **options)

    return run_with_target


def create_target_options(
    *, has_decisions: bool = False, is_hidden: bool = False, has_seed: bool = True
) -> Decorator:
    """Add --target and its options. The command receives one `Target`, as `target`.

    Under `create_data_options` it goes to the reader, and the command finds it in `data.target`.
    `has_decisions` leaves out classes and randomization, which a Predictor does not have.
    `is_hidden` omits them from the help, for a command that refuses other targets by name.
    Without `has_seed` it omits --seed, for a command that has its own.
    """
    option = partial(click.option, hidden=is_hidden)
    names = ["probability", "mean", "quantile", *([] if has_decisions else ["classes"])]
    scalar_options = (
        option(
            "--target", type=click.Choice(names), help="What is forecast.  [default: probability]"
        ),
        option("--level", metavar="TAU", help="The quantile's level, between 0 and 1."),
        option(
            "--label-range",
            metavar="LO:HI",
            callback=_parse_label_range,
            help="The range of the labels, for a mean or a quantile.",
        ),
    )
    *forecast_options, seed = (
        option(
            "--classes",
            metavar="A,B,C",
            callback=_split_classes,
            help="The classes, whose forecasts are p1, p2, ...  [default: in order of appearance]",
        ),
        option(
            "--randomized",
            is_flag=True,
            help="Draw each forecast at random, which admits kernels such as 'bins:10[p]'.",
        ),
        option(
            "--history",
            type=click.Choice(["expected", "sampled"]),
            help="Whether the sums hold the distributions or the draws.  [default: expected]",
        ),
        option("--seed", type=int, metavar="S", help="The seed of the draws.  [default: 0]"),
    )
    forecast_options += [seed] * has_seed
    return combine_decorators(
        *scalar_options, *(() if has_decisions else forecast_options), _combine_target_options
    )


_READER_OPTIONS = (
    *("label", "objects", "categories", "ranges", "forecast", "decision", "target"),
    *("encoding", "decimal_mark", "skip_invalid", "sort", "reverse"),
)
_ADVICE = {
    "encoding": "give its encoding, as in --encoding cp1252 or utf-16",
    "decimal_mark": "say which mark is the decimal one, with --decimal-mark . or --decimal-mark ,",
    "ranges": "map the column onto it with --range {column}=LO:HI",
    "categories": "if the column holds the names of categories, add --categories {column}",
    "output_column": "give another name with --output-column NAME",
    "skip_invalid": "--skip-invalid drops rows with a missing value",
}
"""For each `DataError.parameter`, the advice of a command that has the option."""


def create_data_options(*columns: Decorator, has_candidate: bool = False) -> Decorator:
    """Add DATA and the options for reading it. The command receives the resulting `data`.

    `has_candidate` says that the forecasts and decisions are being judged, so none may be skipped.
    A command with the `output` options accepts unlabelled last rows, unless it is judging moves.
    """

    def add_reader(command: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(command)
        def run_with_data(data: str, **options: Any) -> Any:
            arguments = {key: options.pop(key) for key in _READER_OPTIONS if key in options}
            if "output_column" in options:
                arguments["allow_unlabelled"] = arguments.get("forecast") is None
                arguments["keep_rows"] = options["output"] is not None
            try:
                table = read_data(data, **arguments)
                table.require_rounds()
                return command(data=table, **options)
            except DataError as error:
                if error.parameter not in _ADVICE or error.parameter not in arguments | options:
                    raise
                advice = _ADVICE[error.parameter].format(column=shlex.quote(error.column or ""))
                if has_candidate and error.parameter == "skip_invalid":
                    advice = "--skip-invalid drops such a row only if it has no move"
                    if error.column not in (arguments["label"], *arguments["objects"]):
                        advice = "the candidate failed to move in this round"
                raise InputError(f"{error}; {advice}") from None

        return run_with_data

    return combine_decorators(
        click.argument("data"),
        click.option("--label", metavar="COL", required=True, help="The column of labels y."),
        *columns,
        click.option("--encoding", default="utf-8", show_default=True, help="DATA's encoding."),
        click.option(
            "--decimal-mark",
            type=click.Choice([".", ","]),
            help="DATA's decimal mark, if it is ambiguous. The other mark separates thousands.",
        ),
        click.option("--skip-invalid", is_flag=True, help="Drop rows with a missing or bad value."),
        click.option("--reverse", is_flag=True, help="Take the rows from the last to the first."),
        click.option("--sort", metavar="COL", help="Order the rows by this column of times."),
        add_reader,
    )


def _protect_inputs(command: Callable[..., Any]) -> Callable[..., Any]:
    """Refuse an output that is any file which the command reads, or that is another output."""

    @wraps(command)
    def run_with_distinct_files(**options: Any) -> Any:
        context = click.get_current_context()
        given = context.params
        inputs = [given.get("data"), given.get("replay"), context.meta.get(_KERNEL_FILE_KEY)]
        for argument in given.get("command", ()):
            inputs += argument, argument.partition("=")[2], shutil.which(argument)
        outputs = [given[name] for name in ("trace", "output") if given.get(name)]
        for source, target in product(inputs, outputs):
            refuse_overwriting(source, target)
        for first, second in combinations(outputs, 2):
            require_distinct_outputs(first, second)
        return command(**options)

    return run_with_distinct_files


def _read_kernel(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    if value is None or not value.startswith("@"):
        return value
    ctx.meta[_KERNEL_FILE_KEY] = value[1:]
    return read_kernel_spec(value)


def _create_kernel_option(default: str | None, shown_default: str) -> Decorator:
    return click.option(
        "--kernel",
        metavar="SPEC",
        callback=_read_kernel,
        default=default,
        help="sobolev, fermi-sobolev, gaussian:SIGMA, polynomial:DEGREE, constant, indicator, "
        "bins:COUNT, features(...), expression(...), or a combination such as "
        "'sobolev[p]*indicator[x1]'. "
        f"@FILE reads the spec from FILE.  [default: {shown_default}]",
    )


kernel = _create_kernel_option(None, "sobolev, with categories unordered")
kernel_without_data = _create_kernel_option("sobolev", "sobolev")
rule = click.option(
    "--rule",
    type=click.Choice(["k29", "original"]),
    default="k29",
    show_default=True,
    help="The talk's K29, or the original one, which lacks the diagonal term.",
)
loss = click.option(
    "--loss",
    type=click.Choice(["absolute", "square", "log", "pinball"]),
    help="The loss of a decision.  [default: absolute; square for a mean, pinball for a quantile]",
)
bits = click.option(
    "--bits",
    metavar="B",
    default=64,
    show_default=True,
    help="Sceptic gains at most 2^-B a round; from 32 to 4096.",
)
direct = click.option("--direct", is_flag=True, help="Use the plain defining sums; they are slow.")
trace = combine_decorators(
    click.option("--trace", metavar="OUT", help="Write the game here, for `k29 verify`."),
    _protect_inputs,
)
output = combine_decorators(
    click.option(
        "--output",
        metavar="TABLE.csv",
        help="Write DATA's columns here, with each row's forecast. Last rows may have no label.",
    ),
    click.option(
        "--output-column",
        metavar="NAME",
        default="p",
        show_default=True,
        help="The name of the forecasts' column in TABLE.csv.",
    ),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def print_and_exit(outcome: Outcome, *, as_json: bool) -> NoReturn:
    """Print `outcome` as text or JSON, and exit with the code of its verdict."""
    click.echo(json.dumps(outcome.to_json()) if as_json else str(outcome))
    click.get_current_context().exit(outcome.exit_code)

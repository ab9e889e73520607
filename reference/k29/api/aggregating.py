"""`aggregate`: merge experts' forecasts by defensive forecasting, or audit another program's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, cast

from k29.api.online import add_unlabelled_moves, open_output
from k29.api.running import run_game
from k29.arithmetic.exact import Number, Point, exact, quote_value
from k29.arithmetic.verdicts import get_working_precision, validate_bits
from k29.errors import InputError
from k29.experts.advice import AdviceSource, Expert
from k29.experts.fixed_point import validate_loss
from k29.experts.pool import Weights, validate_weights
from k29.experts.state import AdvisedForecast
from k29.files.arrays import (
    ArrayLike,
    ObjectsLike,
    convert_column,
    find_shared_index,
    split_object_columns,
)
from k29.files.conversion import as_data
from k29.files.data import Data
from k29.files.streams import PathLike
from k29.games.moves import as_probability
from k29.games.rounds import Round
from k29.players.aggregator import DefensiveAggregator
from k29.verification.aggregate_config import AggregateConfig, validate_tolerance
from k29.verification.config import DEFAULT_BITS
from k29.verification.outcome import Outcome
from k29.verification.verifier import Observer

DEFAULT_TOLERANCE = Fraction(1, 10**9)


def aggregate(
    labels: ArrayLike | Data,
    experts: Mapping[str, ArrayLike | Expert] | ObjectsLike | None = None,
    *,
    objects: ObjectsLike | None = None,
    loss: str = "square",
    weights: Weights | Mapping[str, Number] = None,
    bits: int = DEFAULT_BITS,
    forecasts: ArrayLike | None = None,
    tolerance: Number | None = None,
    trace: PathLike | None = None,
    output: PathLike | None = None,
    output_column: str = "p",
    progress: bool = False,
    watch: Observer | None = None,
) -> Outcome:
    """Merge experts' forecasts, and check the gain and the regret in every round.

    Parameters
    ----------
    labels : sequence of 0 and 1, or Data
        The labels in time order. Without `experts`, a `Data`'s object columns are the advice.
        Unless this is an audit, the last labels may be missing, as for `forecast`.
    experts : mapping, DataFrame or rows
        Each expert's name, with a column of advice in [0, 1], a number, a function of the object,
        a Predictor or a `ForecastDependentExpert`. Rows have one value for each expert.
    objects : column, rows, DataFrame or mapping of columns, optional
        What the experts that are functions or Predictors are given. A trace does not record it.
    loss : {"square", "log"}
    weights : sequence or mapping of numbers, optional
        Positive prior weights that sum to at most 1. They are equal by default.
    bits : int
        Each move's gain is at most 2^−bits.
    forecasts : sequence of numbers, optional
        Another program's forecasts, to audit in place of playing. A `Data` brings its own.
    tolerance : number, optional
        In an audit, the largest legal gain. The default is 1e-9.
    trace : path, optional
        Where to write the game, for `verify`.
    output : path, optional
        Where to write the rows as a table, each with its forecast as a decimal.
    output_column : str
        The name of the forecasts' column in `output`.
    progress : bool
        Whether a long run reports its progress on standard error.
    watch : callable, optional
        Called with the verifier after each round.

    Returns
    -------
    Outcome
        The checks are `proposition-2` and `regret`: the loss exceeds that of each expert k by at
        most ln((1 + total gain)/wₖ)/η, with η = 2 for square loss and 1 for log loss.

    Examples
    --------
    >>> import k29
    >>> outcome = k29.aggregate([1, 1], {"model": ["3/4", "3/4"], "base": "1/4"}, loss="log")
    >>> outcome.verdict, outcome.forecasts
    (<Verdict.HOLDS: 'holds'>, [Fraction(1, 2), Fraction(5, 8)])
    """
    data = as_data(labels, objects, forecasts, allow_unlabelled=forecasts is None)
    data.target.require_binary("aggregate")
    output_data, cursor = data, _RowCursor()
    if experts is not None:
        expert_by_name = _convert_experts(
            split_object_columns(experts), data, cursor, labels, forecasts
        )
    elif isinstance(labels, Data):
        expert_by_name = {
            name: cursor.create_expert(_read_advice_column(data, name)) for name in data.columns
        }
        unlabelled = replace(data.unlabelled, objects=[()] * len(data.unlabelled))
        data = replace(data, columns={}, unlabelled=unlabelled)
    else:
        expert_by_name = {}
    if not expert_by_name:
        raise InputError("experts must give at least one expert")
    names, members = list(expert_by_name), list(expert_by_name.values())
    config = AggregateConfig(
        loss=validate_loss(loss),
        experts=names,
        weights=validate_weights(_order_weights(weights, names), len(names)),
        bits=validate_bits(bits),
    )
    player, binary_labels = None, cast("Sequence[int]", data.labels)
    if data.forecasts is None:
        if tolerance is not None:
            raise InputError("tolerance applies only to an audit of recorded forecasts")
        player = DefensiveAggregator(members, config.weights, loss=loss, bits=bits)
        rounds = _play_rounds(player, cursor.iterate_rows(data.objects), binary_labels)
    else:
        if bits != DEFAULT_BITS:
            raise InputError("bits does not apply to an audit of recorded forecasts; use tolerance")
        if data.unlabelled:
            raise InputError("an audit of recorded forecasts needs a label in every row")
        data.require_auditable()
        limit = DEFAULT_TOLERANCE if tolerance is None else validate_tolerance(tolerance)
        config = replace(config, tolerance=limit)
        points, recorded = cursor.iterate_rows(data.objects), map(exact, data.forecasts)
        rounds = _replay_rounds(AdviceSource(members), points, recorded, binary_labels)
    source = replace(data, columns={}, ranges={}, categories={})
    with open_output(output, output_data, output_column, trace=trace) as write_output:
        outcome = run_game(config, rounds, source, trace=trace, progress=progress, watch=watch)
        if player is not None:
            previews = map(player.preview_forecast, cursor.iterate_rows(data.unlabelled.objects))
            outcome = add_unlabelled_moves(outcome, data, previews)
        write_output(outcome)
    return outcome


class _RowCursor:
    """The index of the current row, at which columns of advice are read."""

    def __init__(self) -> None:
        self._index = -1

    def create_expert(self, column: Sequence[Fraction]) -> Expert:
        return lambda x: column[self._index]

    def iterate_rows(self, objects: Iterable[Point]) -> Iterator[Point]:
        """Yield `objects`, and advance by one row before each."""
        for x in objects:
            self._index += 1
            yield x


def _read_advice_column(data: Data, name: str) -> list[Fraction]:
    if name in data.categories:
        raise InputError(f"column {quote_value(name)} is categorical, so it cannot be advice")
    column = list(data.iterate_column(name))
    for n, value in enumerate(column, 1):
        try:
            as_probability(value)
        except InputError as error:
            raise InputError(f"{data.get_location(n, name)}: the advice {error}") from None
    return column


def _convert_experts(
    sources: Mapping[str, Any], data: Data, cursor: _RowCursor, *other_columns: object
) -> dict[str, Expert]:
    """Columns become functions. Every other source is validated by whoever runs it."""
    columns = {
        name: source
        for name, source in sources.items()
        if isinstance(source, Iterable) and not isinstance(source, str)
    }
    find_shared_index([*other_columns, *columns.values()])
    experts: dict[str, Expert] = dict(sources)
    for name, source in columns.items():
        description = f"the advice of {quote_value(name)}"
        column = convert_column(source, as_probability, description)
        if len(column) != (row_count := len(data) + len(data.unlabelled)):
            raise InputError(f"there are {row_count} labels, but {description} has {len(column)}")
        experts[name] = cursor.create_expert(column)
    return experts


def _order_weights(weights: Weights | Mapping[str, Number], names: Sequence[str]) -> Weights:
    """A mapping or a pandas Series is matched with the experts by name, and not by position."""
    if weights is None or not hasattr(weights, "items"):
        return weights
    weight_by_name = {str(name): weight for name, weight in weights.items()}
    if weight_by_name.keys() != set(names):
        raise InputError(f"weights must have exactly the experts' names: {', '.join(names)}")
    return [weight_by_name[name] for name in names]


def _play_rounds(
    player: DefensiveAggregator, objects: Iterable[Point], labels: Sequence[int]
) -> Iterator[Round[AdvisedForecast, int]]:
    for x, y in zip(objects, labels, strict=True):
        move = AdvisedForecast(player.forecast(x), player.advice)
        player.observe(y)
        yield Round((), move, y)


def _replay_rounds(
    experts: AdviceSource,
    objects: Iterable[Point],
    forecasts: Iterable[Fraction],
    labels: Sequence[int],
) -> Iterator[Round[AdvisedForecast, int]]:
    precision = get_working_precision(DEFAULT_BITS)
    for n, (x, p, y) in enumerate(zip(objects, forecasts, labels, strict=True), 1):
        move = AdvisedForecast(p, experts.request_advice(x, n).evaluate(p, precision))
        experts.observe(y)
        yield Round((), move, y)

"""An outcome's moves as a pandas table."""

from typing import TYPE_CHECKING, Any

from pandas import Categorical, DataFrame, RangeIndex

from k29.arithmetic.enclosure import Real, approximate

if TYPE_CHECKING:
    from k29.verification.outcome import Outcome


def create_frame(outcome: Outcome, *, exact: bool) -> DataFrame:
    moves, settings, space = list(outcome.moves), outcome.settings, outcome.target.space
    dimension = len(moves[0].x) if moves else settings.get("dimension", 0)
    columns: dict[str, Any] = {f"x{j + 1}": [move.x[j] for move in moves] for j in range(dimension)}
    forecasts = outcome.forecasts
    if space.residual_size > 1:
        vectors = [forecast for forecast in forecasts if isinstance(forecast, tuple)]
        for j, name in enumerate(space.coordinate_names):
            columns[name] = [vector[j] for vector in vectors]
        forecasts = []
    stakes = [move.stake for move in moves if move.stake is not None]
    move_columns = {"p": forecasts, "gamma": outcome.decisions, "stake": stakes}
    columns |= {key: values for key, values in move_columns.items() if values}
    columns["y"] = [space.unscale_label(move.y) for move in moves]
    if not exact:
        columns = {key: list(map(_convert_cell, values)) for key, values in columns.items()}
        for j, name in enumerate(settings.get("objects", ())[:dimension], 1):
            if categories := settings.get("categories", {}).get(name):
                codes = list(map(int, columns[f"x{j}"]))
                columns[f"x{j}"] = Categorical.from_codes(codes, categories)
    index: Any = RangeIndex(1, len(moves) + 1, name="n") if outcome.index is None else outcome.index
    return DataFrame(columns, index=index)


def _convert_cell(value: object) -> object:
    """A binary label stays an integer, and a class stays its name."""
    return approximate(value) if isinstance(value, Real) else value

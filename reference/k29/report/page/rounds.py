"""The page's table of rounds: the moves in the order of play, and then each claim's inequality."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from k29.arithmetic.verdicts import HOLDS
from k29.formatting import escape_unprintable
from k29.games.label_spaces.randomized import RandomizedForecast
from k29.games.safe_moves import SafeMove
from k29.report.columns import Column
from k29.report.curves import StakeCurve, is_stake_continuous
from k29.report.game import RecordedGame
from k29.report.typesetting import typeset_number, typeset_power_of_ten

MAX_STORED_ROUND_COUNT = 2000
"""The page of a longer game stores only its steps."""
_MAX_LISTED_COUNT = 4
_MAX_ADVICE_COUNT = 12
_FORECAST_DESCRIPTIONS = {
    "probability": "the announced probability of y = 1",
    "mean": "the announced mean of the label",
    "quantile": "the announced quantile of the label",
    "classes": "the announced probability of each class",
}

type Cell = str | tuple[str, str] | None
"""A value, or a claim's inequality with its verdict. None if the round lacks the field."""


class Field(NamedTuple):
    name: str
    description: str


class RoundTable(NamedTuple):
    fields: list[Field]
    rows: dict[int, list[Cell]]


SAFE_MOVES = Field("safe moves", "those at which Sceptic wins nothing, whatever the label")
CAPITAL_BEFORE = Field("capital before", "Sceptic's, at the start of this round")
CAPITAL_AFTER = Field("capital after", "Sceptic's, once the bet is settled")


def select_stored_rounds(game: RecordedGame, steps: Sequence[int]) -> Sequence[int]:
    round_count = game.outcome.rounds
    return range(1, round_count + 1) if round_count <= MAX_STORED_ROUND_COUNT else steps


def create_round_table(
    game: RecordedGame, rounds: Sequence[int], curves: Mapping[int, StakeCurve]
) -> RoundTable:
    capitals = _format_capitals(game, rounds)
    cells: dict[int, dict[Field, Cell]] = {}
    for n in rounds:
        cells[n] = {CAPITAL_BEFORE: capitals.get(n - 1)}
        cells[n] |= _iterate_move_cells(game, n, curves.get(n))
        cells[n][CAPITAL_AFTER] = capitals.get(n)
    _add_claim_cells(game, cells)
    fields = list(dict.fromkeys(f for row in cells.values() for f in row))
    fields = [field for field in fields if any(row.get(field) for row in cells.values())]
    return RoundTable(fields, {n: list(map(row.get, fields)) for n, row in cells.items()})


def _format_capitals(game: RecordedGame, rounds: Sequence[int]) -> dict[int, str]:
    """The capital after each of `rounds` and after the round before, where Sceptic has any."""
    recorder, indices = game.recorder, {*rounds, *(n - 1 for n in rounds)}
    if recorder.log_capitals:
        logarithms = [0, *recorder.log_capitals]
        return {n: typeset_power_of_ten(logarithms[n], 6) for n in indices}
    capitals = list(accumulate(recorder.payoffs, initial=1.0)) if recorder.payoffs else []
    return {n: typeset_number(capitals[n]) for n in indices if n < len(capitals)}


def _iterate_move_cells(
    game: RecordedGame, n: int, curve: StakeCurve | None
) -> Iterator[tuple[Field, Cell]]:
    outcome, recorder, units = game.outcome, game.recorder, game.label_column
    x, p, y, gamma, stake = outcome.moves[n - 1]
    for column, value in zip(game.object_columns, x, strict=True):
        yield Field(column.name, f"object x{column.index + 1}"), column.format_value(value)
    if recorder.expert_state is not None:
        advice = list(recorder.expert_state.rounds[n - 1].move.advice)
        text = _format_vector(game.expert_names, advice[:_MAX_ADVICE_COUNT])
        text += "; and more" * (len(advice) > _MAX_ADVICE_COUNT)
        yield Field("advice", "what each expert announced first"), text
    if recorder.kernel_state is not None:
        is_searched = curve is not None and is_stake_continuous(recorder.kernel_state.game)
        yield SAFE_MOVES, _format_safe_moves(curve, units) if curve and is_searched else None
        if isinstance(move := recorder.kernel_state.rounds[n - 1].move, RandomizedForecast):
            text = _format_distribution(move, units)
            yield Field("distribution", "from which p is drawn"), text
    if gamma is not None:
        yield Field("decision γ", "Predictor's move"), units.format_value(gamma, 10)
    if p is not None:
        text = (
            _format_vector(game.class_names, p)
            if isinstance(p, tuple)
            else units.format_value(p, 10)
        )
        yield Field("forecast p", _FORECAST_DESCRIPTIONS[outcome.target.name]), text
    description = f"Sceptic wins stake·({outcome.target.space.residual_formula})"
    size = len(game.class_names) or 1
    stakes = [stake] if stake is not None else recorder.stakes[(n - 1) * size : n * size]
    if stakes:
        text = _format_vector(game.class_names, stakes) if size > 1 else typeset_number(stakes[0])
        yield Field("stake", description), text
    yield Field("label y", "the outcome"), units.format_value(Fraction(y))


def _format_vector(names: Sequence[str], values: Sequence[Fraction | float]) -> str:
    pairs = zip(names, values, strict=False)
    return "; ".join(f"{name}: {typeset_number(value, 4)}" for name, value in pairs)


def _format_distribution(move: RandomizedForecast, units: Column) -> str:
    """The two sides of a jump agree to many digits, so the second is given by its distance."""
    parts, previous = [], None
    for q, weight in sorted(move.distribution):
        text = units.format_value(q, 10)
        if previous is not None and text == units.format_value(previous, 10):
            jump = units.unscale_value(q) - units.unscale_value(previous)
            text = f"{typeset_number(jump, 2)} higher"
        parts.append(f"{text} with probability {typeset_number(weight)}")
        previous = q
    return "; ".join(parts)


def _format_safe_moves(curve: StakeCurve, units: Column) -> str:
    def format_range(move: SafeMove, index: int) -> str:
        lo, hi = move.start[index], move.end[index]
        if hi - lo < 1e-12:
            return units.format_value(lo, 10)
        interval = f"[{units.format_value(lo)}, {units.format_value(hi)}]"
        return f"{'anywhere' if move.kind == 'stretch' else 'somewhere'} in {interval}"

    def format_move(move: SafeMove) -> str:
        gamma, p = format_range(move, 0), format_range(move, 1)
        return p if gamma == p else f"γ {gamma} at p {p}"

    parts = list(map(format_move, curve.safe_moves[:_MAX_LISTED_COUNT])) or ["none is certified"]
    parts += ["and more"] * (len(curve.safe_moves) > _MAX_LISTED_COUNT)
    return "; ".join(parts + ["others are undecided"] * bool(curve.undecided))


def _add_claim_cells(game: RecordedGame, cells: dict[int, dict[Field, Cell]]) -> None:
    def get_field(name: str) -> Field:
        return Field(escape_unprintable(name), "claim")

    for series in game.recorder.series:
        for index, n in enumerate(series.rounds.tolist()):
            if n in cells:
                text, verdict = series.format_comparison(index)
                cells[n][get_field(series.claim)] = text, str(verdict)
    recorded = {(series.claim, series.quantity) for series in game.recorder.series}
    for name, finding in game.outcome.findings.items():
        if finding.round in cells and finding.verdict is not HOLDS:
            row = cells[finding.round]
            if (name, finding.quantity) not in recorded or get_field(name) not in row:
                text = "; ".join(filter(None, (finding.comparison, finding.note)))
                row[get_field(name)] = text, str(finding.verdict)

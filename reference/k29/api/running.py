"""Running the verifier on a user's data, with a trace and progress as observers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from k29.api.progress import track_progress
from k29.arithmetic.enclosure import Enclosure
from k29.errors import IllegalMove, InputError, InternalError
from k29.files.data import Data
from k29.files.streams import PathLike
from k29.files.traces import TraceWriter, write_trace
from k29.files.writing import refuse_overwriting
from k29.games.label_spaces.target_space import format_default_kernel
from k29.games.rounds import Round
from k29.kernels.base import Kernel
from k29.kernels.points import get_coordinate_names
from k29.verification.config import GameConfig
from k29.verification.outcome import Outcome, get_digit_count
from k29.verification.verifier import BlockObserver, Observer, Verifier, verify_rounds
lazy from k29.games.blocks import Block
lazy from k29.verification.recorded_bounds import encode_array_bounds, widen_enclosure

type Rounds = Iterable[Round[Any, Any]]


def run_game(
    config: GameConfig[Any],
    rounds: Rounds,
    data: Data | None = None,
    *,
    trace: PathLike | None = None,
    progress: bool = False,
    watch: Observer | None = None,
    observers: Iterable[Observer] = (),
) -> Outcome:
    """Judge the rounds as they are played. `data` is their source, if they have one."""
    observers = [*observers] if watch is None else [*observers, watch]
    round_count = None if data is None else len(data)
    if data is not None:
        refuse_overwriting(data.source, trace)
        config = replace(config, provenance=data.get_provenance())
        rounds = track_progress(rounds, len(data), progress=progress, quadratic=config.is_quadratic)
    try:
        if trace is None:
            outcome = verify_rounds(config, rounds, observers, round_count=round_count)
        else:
            outcome = _verify_with_trace(config, rounds, observers, trace, round_count)
    except IllegalMove as error:
        if data is None or data.lines is None:
            raise
        raise InputError(f"{data.get_location(error.round)}: {error}") from None
    return outcome if data is None else replace(outcome, index=data.index)


def choose_kernel(kernel: Kernel | str | None, data: Data, *, forecast: bool) -> Kernel | str:
    """The given kernel, or the default for the target and the columns of `data`."""
    if kernel is not None:
        return kernel
    names = get_coordinate_names(len(data.columns), forecast=False)
    pairs = zip(names, data.columns, strict=True)
    categorical = [name for name, column in pairs if column in data.categories]
    numeric = [name for name in names if name not in categorical]
    get_default = data.target.space.get_default_kernel if forecast else format_default_kernel
    return get_default(numeric, categorical)


class _TraceObserver(BlockObserver):
    """Writes the line of each round, and then the totals."""

    def __init__(self, config: GameConfig[Any], writer: TraceWriter) -> None:
        self._config, self._writer, self._has_blocks = config, writer, False
        self._encode_round = config.get_round_format().encode_round

    def __call__(self, verifier: Verifier[Any]) -> None:
        state = verifier.state
        values = self._config.get_round_values(state, state.precision)
        self._writer.write_round(self._encode_round(state.rounds[-1]), values)

    def observe_block(self, block: Block) -> None:
        self._has_blocks = True
        columns = {
            name: encode_array_bounds(values, self._writer.digits)
            for name, values in self._config.get_block_values(block).items()
        }
        for round in block.rounds:
            line = self._encode_round(round)
            for name, column in columns.items():
                line[name] = next(column)
            self._writer.write_round(line, {})

    def write_totals(self, outcome: Outcome) -> None:
        """Whether a bound needed its allowance is a finding, not a fact of the game."""
        totals = {name: value for name, value in outcome.totals.items() if name != "allowance"}
        for name, value in totals.items():
            if self._has_blocks and isinstance(value, Enclosure):
                totals[name] = widen_enclosure(value)
        self._writer.write_totals(totals)


def _verify_with_trace(
    config: GameConfig[Any],
    rounds: Rounds,
    observers: list[Observer],
    path: PathLike,
    round_count: int | None,
) -> Outcome:
    """A whole game whose cross-check fails still leaves its trace, for the other checkers."""
    header, is_complete = config.get_header(for_trace=True), False

    def iterate_rounds() -> Iterator[Round[Any, Any]]:
        nonlocal is_complete
        yield from rounds
        is_complete = True

    with write_trace(path, header, get_digit_count(header)) as writer:
        tracer = _TraceObserver(config, writer)
        try:
            outcome = verify_rounds(config, iterate_rounds(), [tracer, *observers], (), round_count)
        except InternalError as error:
            if not is_complete:
                raise
            failure = error
            writer.write_totals({})
        else:
            tracer.write_totals(outcome)
            return outcome
    raise failure

"""`record`: the values that a trace records are those that its moves give."""

from collections.abc import Callable, Mapping
from itertools import compress, count
from typing import Any, NamedTuple

from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import Real, get_lower, get_upper, is_at_most
from k29.arithmetic.exact import quote_value
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims.checks import BlockComparison, Check, Comparison
from k29.errors import InputError
from k29.games.round_formats import parse_bounds
from k29.games.state import GameState
from k29.verification.config import GameConfig, Values
from k29.verification.outcome import encode_value
lazy from k29.games.blocks import Block
lazy from k29.verification.recorded_bounds import compare_recorded_bounds

_NOTE_DIGITS = range(20, 81)


class RecordedValues(NamedTuple):
    """The keys of a trace's lines that are not moves."""

    rounds: dict[int, Mapping[str, object]]
    """By round number. The reader adds each line, and the check removes it."""
    totals: Mapping[str, object]
    get_location: Callable[[int], str]
    """The file and line of a round, or of the totals for −1."""


class RecordCheck(Check[GameState[Any, Any]], supports_blocks=True):
    """Recorded bounds are confirmed only by an enclosure that lies within them."""

    name = "record"

    def __init__(
        self,
        state: GameState[Any, Any],
        config: GameConfig[Any],
        recorded: RecordedValues,
        digits: int,
    ) -> None:
        super().__init__(state)
        self._config, self._recorded, self._digits = config, recorded, digits
        self._confirmed_rounds: set[int] = set()
        """The rounds of the latest block whose lines the arrays confirmed."""
        self._least_precision = state.precision
        """The highest precision that a line of a block has needed. Bounds that are narrower than
        double words are so in every line, and each lower precision would cost a replay."""

    def evaluate(self, precision: int) -> Comparison | None:
        state, n = self.state, self.state.round_count
        if not (line := self._recorded.rounds[n]):
            return None
        if n in self._confirmed_rounds:
            return Comparison(HOLDS)
        if state.has_block_values:
            precision = self._least_precision = max(precision, self._least_precision)
        return self._compare_line(n, line, self._config.get_round_values(state, precision))

    def conclude_round(self, comparison: Comparison | None) -> None:
        del self._recorded.rounds[self.state.round_count]

    def evaluate_block(self, block: Block) -> BlockComparison:
        lines = [self._recorded.rounds[n] for n in range(block.first_n, block.first_n + len(block))]
        comparison = compare_recorded_bounds(lines, self._config.get_block_values(block))
        self._confirmed_rounds = set(compress(count(block.first_n), comparison.holds.tolist()))
        return comparison

    def conclude_block(self, block: Block, comparison: BlockComparison) -> None:
        for n in range(block.first_n, block.first_n + len(block)):
            del self._recorded.rounds[n]

    def evaluate_game(self, precision: int) -> Comparison | None:
        totals = self._config.get_totals(self.state, max(precision, self._least_precision))
        return self._compare_line(-1, self._recorded.totals, totals)

    def get_note(self) -> str:
        return "every recorded value follows from the moves"

    def _compare_line(self, n: int, line: Mapping[str, object], computed: Values) -> Comparison:
        comparison = Comparison(HOLDS)
        for name, written in line.items():
            if name not in computed:
                cause = f"{quote_value(name)} is not a value of this game, so it cannot be checked"
                raise InputError(f"{self._recorded.get_location(n)}: {cause}")
            value = computed[name]
            if written == encode_value(name, value, self._digits):
                continue
            location = self._recorded.get_location(n)
            try:
                is_contained = _contains_value(written, value)
            except InputError as error:
                raise InputError(f"{location}: {error}") from None
            recorded = f"{location}: {name} is recorded as {quote_value(written)}"
            if is_contained is False and comparison.verdict is not VIOLATED:
                note = f"{recorded}, but the moves give {_format_value(value, written)}"
                comparison = Comparison(VIOLATED, note=note)
            elif is_contained is None and comparison.verdict is HOLDS:
                assert not isinstance(value, float)
                radius = brief((get_upper(value) - get_lower(value)) / 2, 2)
                comparison = Comparison(UNDECIDED, note=f"{recorded}, and known to about ±{radius}")
        return comparison


def _contains_value(written: object, value: Real | float) -> bool | None:
    """Whether a recorded number or pair of bounds contains the value. None if that is open."""
    if written == "inf" or isinstance(value, float):
        return bool(written == "inf" and isinstance(value, float))
    lo, hi = parse_bounds(written)
    answers = lo <= hi, is_at_most(lo, value), is_at_most(value, hi)
    return False if False in answers else None if None in answers else True


def _format_value(value: Real | float, written: object) -> str:
    """With the fewest of `_NOTE_DIGITS` that show where it differs from the recorded bounds."""
    bounds = () if written == "inf" else parse_bounds(written)
    for digits in _NOTE_DIGITS:
        text = brief(value, digits)
        if all(text != brief(bound, digits) for bound in bounds):
            break
    return text

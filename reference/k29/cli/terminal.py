"""The interactive players of `k29 play`, and the summary printed after each round."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import count, islice

import click

from k29.api.running import run_game
from k29.arithmetic.decimals import brief, format_estimate, format_fixed
from k29.arithmetic.enclosure import Real, approximate, get_sign, is_at_most
from k29.arithmetic.exact import ONE, Point, exact, validate_integer
from k29.arithmetic.functions import RealFunction
from k29.arithmetic.verdicts import HOLDS, UNDECIDED, VIOLATED
from k29.claims import proposition2, theorem
from k29.errors import InputError
from k29.formatting import format_table
from k29.games.capital import gain
from k29.games.gambling import GamblingRound
from k29.games.kernel_game import create_kernel_game
from k29.games.kernel_state import KernelState
from k29.games.modified import modified_protocol
from k29.games.moves import as_label, as_probability
from k29.games.roles import Reality, Responder, Seen
from k29.games.rounds import Round
from k29.kernels.points import MAX_DIMENSION, get_coordinate_names
from k29.kernels.specs import as_kernel
from k29.oracle.audit_config import AuditOptions, create_audit_config
from k29.players.realities import Adaptive
from k29.players.sceptics import KernelSceptic
from k29.players.takemura import Takemura, safe_move
from k29.verification.kernel_config import ForecastConfig, KernelConfig
from k29.verification.outcome import Outcome
from k29.verification.verifier import Verifier

_AS_REALITY = """\
You are Reality. See each forecast p, and then choose the label y. Sceptic wins S·(y − p).
Try to raise his capital, or to push Q, the size of the forecasts' bias, over its bound.
Type 0 or 1, or several with spaces between. Type q to stop."""
_AS_FORECASTER = """\
You are Forecaster. Sceptic shows his stake S for each forecast p, and wins S·(y − p).
Reality is on his side. Choose p so that he can gain at most {}, whichever label comes.
Type a number from 0 to 1, or ? for a hint. Type q to stop."""
_QUIT, _HINT = ("q", "quit", "exit"), ("?", "hint")
_COLOURS = {HOLDS: "green", UNDECIDED: "yellow", VIOLATED: "red"}
_BAR_WIDTH = 20
_ROUNDING_ERROR = 1e-18
"""A smaller value comes from the rounding of a root, and is displayed as 0."""


def play_interactively(
    role: str,
    kernel: str,
    rule: str,
    dimension: int,
    rounds: int | None,
    tolerance: str,
    trace: str | None,
) -> Outcome:
    """As Reality the game is K29's own. As Forecaster it is an audit, with this tolerance."""
    dimension, reader = validate_integer(dimension, "--dimension", 0, MAX_DIMENSION), WordReader()
    config: KernelConfig
    players: tuple[Reality, Responder]
    if role == "reality":
        config = ForecastConfig(game=create_kernel_game(kernel, dimension, rule=rule))
        players = InteractiveReality(reader, kernel, dimension), Takemura()
        instructions = _AS_REALITY
    else:
        options: AuditOptions = {"kernel": kernel, "rule": rule, "tolerance": tolerance}
        # A diagnosis is of bugs in a program, and says nothing of a person.
        audit = create_audit_config(dimension, **options)
        config, limit = replace(audit, diagnoses=False), audit.policy.get_limit(audit.game, 64)
        players = (
            Adaptive(_generate_objects(dimension), _choose_gain_maximizing_label),
            InteractiveForecaster(reader, limit),
        )
        instructions = _AS_FORECASTER.format(_format_value(limit))
    sceptic = KernelSceptic(config.game.kernel, config.game.rule)
    pending_rounds: list[GamblingRound] = []

    def iterate_rounds() -> Iterator[Round[Fraction, int]]:
        click.echo(instructions)
        with suppress(EOFError):
            for round in islice(modified_protocol(players[0], sceptic, players[1]), rounds):
                pending_rounds.append(round)
                yield Round(round.x, round.p, round.y)
        click.echo()

    def show_round_summary(verifier: Verifier[KernelState]) -> None:
        _show_round_summary(pending_rounds.pop(), verifier, typed_forecasts=role != "reality")

    return run_game(config, iterate_rounds(), trace=trace, watch=show_round_summary)


class WordReader:
    """Reads standard input word by word, and echoes each word that the terminal did not."""

    def __init__(self) -> None:
        self._words: deque[str] = deque()

    def prompt_until_valid[T](self, prompt: str, parse: Callable[[str], T]) -> T:
        """Prompt until `parse` accepts a word. On q or end of input, raise `EOFError`."""
        while True:
            if (word := self._read_word(prompt)).lower() in _QUIT:
                raise EOFError
            try:
                return parse(word)
            except InputError as error:
                self._words.clear()  # The rest of the line was meant for later rounds.
                click.echo(f"  {error}")

    def _read_word(self, prompt: str) -> str:
        typed = False
        click.echo(f"  {prompt} ", nl=False)
        while not self._words:
            if not (line := sys.stdin.buffer.readline()):
                click.echo()
                raise EOFError
            self._words += line.decode(errors="replace").split()
            if (typed := sys.stdin.isatty()) and not self._words:
                click.echo(f"  {prompt} ", nl=False)
        word = self._words.popleft()
        if not typed:
            click.echo(word if word.isprintable() else ascii(word))
        return word


class InteractiveReality:
    def __init__(self, reader: WordReader, kernel: str, dimension: int) -> None:
        self._reader, self._rounds = reader, count(1)
        self._kernel = as_kernel(kernel, dimension)
        self._names = get_coordinate_names(dimension, forecast=False)

    def announce_object(self) -> Point:
        click.secho(f"\nRound {next(self._rounds)}", bold=True)
        x: list[Fraction] = []

        def parse_coordinate(word: str) -> Fraction:
            rest = [ONE] * (len(self._names) - len(x) - 1)
            self._kernel.check((ONE, *x, value := exact(word), *rest))
            return value

        for name in self._names:
            x.append(self._reader.prompt_until_valid(f"object {name}?", parse_coordinate))
        return tuple(x)

    def announce_label(self, seen: Seen) -> int:
        assert seen.p is not None
        assert seen.stake is not None
        p, stake = _format_value(seen.p), _format_value(seen.stake)
        click.echo(f"  Forecaster says p = {p}, where S = {stake}.")
        return self._reader.prompt_until_valid("label y?", as_label)


class InteractiveForecaster:
    def __init__(self, reader: WordReader, tolerance: Real) -> None:
        self._reader, self._tolerance, self._rounds = reader, tolerance, count(1)

    def respond(self, x: Point, stakes: RealFunction) -> Fraction:
        click.secho(f"\nRound {next(self._rounds)}", bold=True)
        if x:
            click.echo(f"  The object is x = {', '.join(map(_format_value, x))}.")
        grid = [Fraction(k, 10) for k in range(11)]
        stake_cells = (format_fixed(stakes(p), 2) for p in grid)
        rows = [["p", *map(_format_value, grid)], ["S", *stake_cells]]
        click.echo("\n".join(format_table(rows, indent=2, align_right=True)))

        def parse_forecast(word: str) -> Fraction | None:
            return None if word.lower() in _HINT else as_probability(word)

        while (typed := self._reader.prompt_until_valid("forecast p?", parse_forecast)) is None:
            click.echo(f"  Try {self._find_hint(stakes)}, which is at or near a safe move.")
        return typed

    def observe(self, y: int) -> None:
        pass

    def _find_hint(self, stakes: RealFunction) -> str:
        """Return a safe move, rounded to the fewest digits that keep its gain within tolerance."""
        safe = safe_move(stakes)
        for digits in range(2, 25):
            p = Fraction(text := brief(safe, digits))
            if is_at_most(gain(stakes(p), p), self._tolerance):
                break
        return text


def _generate_objects(dimension: int) -> Iterator[Point]:
    """Objects on the grid of tenths, the same in every game."""
    for n in count(1):
        yield tuple(Fraction((n * (4 + 3 * j) + n // 11 * j) % 11, 10) for j in range(dimension))


def _choose_gain_maximizing_label(seen: Seen) -> int:
    assert seen.stake is not None
    return int(get_sign(seen.stake) != -1)


def _show_round_summary(
    round: GamblingRound, verifier: Verifier[KernelState], *, typed_forecasts: bool
) -> None:
    move, norm_comparison = (
        verifier.trackers[name].latest for name in (proposition2.NAME, theorem.NAME)
    )
    assert move is not None
    assert norm_comparison is not None
    if typed_forecasts:
        verdict, stake_gain = move.verdict, verifier.state.get_values(verifier.state.precision).gain
        word = {HOLDS: "safe enough", VIOLATED: "too much", UNDECIDED: "undecided"}[verdict]
        styled_verdict = click.style(word, fg=_COLOURS[verdict])
        click.echo(
            f"  Reality says y = {round.y}. "
            f"Sceptic gains {_format_value(stake_gain)}: {styled_verdict}."
        )
    verdict, norm_squared, bound, *_ = norm_comparison
    assert norm_squared is not None
    assert bound is not None
    relation = {HOLDS: "≤", VIOLATED: ">", UNDECIDED: "against"}[verdict]
    ratio = approximate(norm_squared) / (approximate(bound) or 1)
    filled = int(_BAR_WIDTH * ratio + 0.5) if 0 <= ratio <= 1 else _BAR_WIDTH * (ratio > 1)
    bar = click.style("█" * filled, fg=_COLOURS[verdict]) + "░" * (_BAR_WIDTH - filled)
    comparison = f"Q {_format_value(norm_squared)} {relation} {_format_value(bound)}"
    click.echo(f"  Sceptic's capital {_format_value(round.capital)}   {comparison}   {bar}")


def _format_value(value: Real | float) -> str:
    return format_estimate(value) if abs(approximate(value)) > _ROUNDING_ERROR else "0"

"""The first illegal move of a game, with the moves that would have been safe."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple

from k29.arithmetic.decimals import brief, format_integer, format_outward, format_vector
from k29.arithmetic.enclosure import Enclosure, Real, get_lower, is_at_most
from k29.arithmetic.exact import ONE, ZERO
from k29.games.kernel_game import KernelGame
from k29.games.kernel_state import KernelState
from k29.games.move_path import create_move_path, get_distance, get_pair, has_scalar_moves
from k29.games.round_values import evaluate_gain
from k29.games.rounds import Round, get_move_fields
from k29.games.safe_moves import SafeMove, find_safe_moves, scan_safe_moves
from k29.games.stakes import StakeFunction

_JSON_DIGITS, _TEXT_DIGITS = 20, 17
_MAX_LISTED_MOVES = 6
_MIN_CELLS, _MAX_CELLS, _ISOLATION_TERM_LIMIT = 20, 200, 4000
"""Root isolation evaluates all the terms of S in each cell, so only early rounds get it."""
_SCAN_CELLS, _SCAN_TERM_LIMIT = 1024, 50_000


class MoveValues(NamedTuple):
    stakes: Sequence[Real]
    """S at the move: one value, or one for each class or for each point of a distribution."""
    gain: Real
    winning_label: Fraction | int
    excess: Real
    """How far γ's expected loss under p is above the least."""
    tolerance: Real


@dataclass(frozen=True)
class IllegalMoveReport:
    """Build it with `examine_move`."""

    game: KernelGame
    n: int
    round: Round[Any, Any]
    values: MoveValues | None
    """None for a decision of infinite exposure, where S has no value."""
    safe_moves: Sequence[SafeMove]
    is_complete: bool
    """Whether it is proved that every safe move lies in one of `safe_moves`."""

    @property
    def distance(self) -> Fraction:
        """The approximate distance to the nearest listed safe move, or 1 if there is none."""
        distances = (
            get_distance(safe.start, get_pair(self.round.move)) for safe in self.safe_moves
        )
        return min(distances, default=ONE)

    def format_lines(self) -> list[str]:
        x, move, _ = self.round
        rows = {"object": ", ".join(brief(t, _TEXT_DIGITS) for t in x), "move": format_move(move)}
        if self.values is None:
            rows["gain"] = "infinite, as γ's exposure is"
        else:
            stakes, gain, label, excess, tolerance = self.values
            rows["S there"] = format_vector(stakes, 6)
            rows["gain"] = f"{brief(gain)} if y = {brief(Fraction(label), _TEXT_DIGITS)}"
            if is_at_most(excess, tolerance) is False:
                rows["excess"] = f"{brief(excess)} in expected loss, so γ is not optimal for p"
            rows["tolerance"] = brief(tolerance)
        lines = [f"  {name:12}{text}" for name, text in rows.items() if text]
        listed = list(map(self._format_safe_move, self.safe_moves[:_MAX_LISTED_MOVES]))
        if len(self.safe_moves) > _MAX_LISTED_MOVES:
            listed.append(f"and {len(self.safe_moves) - _MAX_LISTED_MOVES} more")
        elif listed and not self.is_complete:
            listed.append("(there may be others)")
        return lines + [f"  {'' if j else 'safe moves':12}{text}" for j, text in enumerate(listed)]

    def to_json(self) -> dict[str, Any]:
        x, move, y = self.round
        fields = {"round": self.n, "x": x, **get_move_fields(move), "y": y}
        data: dict[str, Any] = {key: _encode_exact(value) for key, value in fields.items()}
        if self.values is None:
            data |= {"stake": None, "gain": "inf", "tolerance": None}
        else:
            stakes = list(map(_encode_bounds, self.values.stakes))
            data["stake"] = stakes[0] if has_scalar_moves(self.game) else stakes
            data["gain"] = _encode_bounds(self.values.gain)
            data["tolerance"] = _encode_bounds(self.values.tolerance)
            if self.game.loss is not None:
                data["excess"] = _encode_bounds(self.values.excess)
        data["safe_moves"] = [_format_bounds(safe, 1, _JSON_DIGITS) for safe in self.safe_moves]
        if self.game.loss is not None:
            data["safe_decisions"] = [_format_bounds(s, 0, _JSON_DIGITS) for s in self.safe_moves]
        return data | {"safe_moves_complete": self.is_complete}

    def _format_safe_move(self, move: SafeMove) -> str:
        parts = []
        for name, index in [("p", 1), ("γ", 0)][: 1 + (self.game.loss is not None)]:
            lo, hi = _format_bounds(move, index, _TEXT_DIGITS)
            parts.append(f"{name} = {lo}" if lo == hi else f"{name} in [{lo}, {hi}]")
        return ", ".join(parts)


def examine_move(state: KernelState, n: int, tolerance: Real | None) -> IllegalMoveReport:
    """Recompute round `n` of `state`. `tolerance` is None if S has no value at its move."""
    game, round = state.game, state.rounds[n - 1]
    history = game.create_history().extend_to(state.evaluated_rounds, n - 1)
    function, values = history.get_stake_function(round.x), None
    if tolerance is not None:
        space, move, precision = game.label_space, round.move, game.precision
        stake_values, gain = evaluate_gain(function, move, precision)
        atoms, stakes = space.get_atoms(move), [value.stake for value in stake_values]
        labels = space.get_extreme_labels(move)
        label = max(labels, key=lambda y: get_lower(space.compute_payoff(atoms, stakes, y)))
        excess = ZERO if game.loss is None else game.loss.excess(move.gamma, move.p, precision)
        values = MoveValues(list(chain(*stakes)), gain, label, excess, tolerance)
    return IllegalMoveReport(game, n, round, values, *_list_safe_moves(game, function, n))


def format_move(move: object) -> str:
    fields = get_move_fields(move)
    p = fields["p"]
    text = f"p = {format_vector(p if isinstance(p, tuple) else [p], _TEXT_DIGITS)}"
    if "gamma" in fields:
        text += f", γ = {brief(fields['gamma'], _TEXT_DIGITS)}"
    if len(pairs := fields.get("distribution", ())) > 1:
        points = (f"{brief(q, _TEXT_DIGITS)} with probability {brief(w)}" for q, w in pairs)
        text += f", drawn from {', '.join(points)}"
    return text


def _list_safe_moves(
    game: KernelGame, function: StakeFunction[Any], n: int
) -> tuple[list[SafeMove], bool]:
    """Safe moves of round `n`, and whether it is proved that there are no others."""
    if not has_scalar_moves(game):
        return [], False
    path = create_move_path(function, game.loss, game.precision)
    budget = min(_MAX_CELLS, _ISOLATION_TERM_LIMIT // n)
    # A variant's S may have a pole, so a change of sign alone does not prove a root.
    if budget >= _MIN_CELLS or not game.is_standard:
        moves, undecided = find_safe_moves(path, budget=max(budget, _MIN_CELLS))
        if not (undecided and game.is_standard):
            return moves, not undecided
    count = min(max(_SCAN_TERM_LIMIT // n, 4), _SCAN_CELLS) if game.is_quadratic else _SCAN_CELLS
    return scan_safe_moves(path, 1 << count.bit_length() - 1), False


def _encode_exact(value: object) -> object:
    """Fractions as text of any length. `str` rejects an int of more than 4,300 digits."""
    if isinstance(value, tuple):
        return list(map(_encode_exact, value))
    if not isinstance(value, Fraction):
        return value
    return "/".join(map(format_integer, value.as_integer_ratio())).removesuffix("/1")


def _encode_bounds(value: Real) -> list[str]:
    return list(format_outward(value, _JSON_DIGITS))


def _format_bounds(move: SafeMove, index: int, digits: int) -> list[str]:
    lo, hi = sorted((move.start[index], move.end[index]))
    if all(Fraction(brief(bound, digits)) == bound for bound in (lo, hi)):
        return [brief(lo, digits), brief(hi, digits)]
    return list(format_outward(Enclosure.between(lo, hi), digits))

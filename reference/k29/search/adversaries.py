"""Adaptive Realities for any label space. Each is created for one game."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from k29.arithmetic.enclosure import get_midpoint
from k29.arithmetic.exact import Point
from k29.games.kernel_game import KernelGame
from k29.games.rounds import Decision, Round, get_move_fields

type LabelChooser = Callable[[Point, Any], Any]
"""Returns the kernel's y for the object and the move of each round in turn."""
type Adversary = Callable[[KernelGame], LabelChooser]


def create_contrarian(game: KernelGame) -> LabelChooser:
    """Choose the label with the largest expected squared residual, from p or else from γ."""
    space = game.target.label_space

    def choose_label(x: Point, move: Any) -> Any:
        move = move.gamma if isinstance(move, Decision) else move
        atoms = space.get_atoms(move)

        def compute_error(y: object) -> Fraction | int:
            return sum(a.probability * r * r for a in atoms for r in space.get_residual(a.move, y))

        return _clamp_label(game, max(space.get_extreme_labels(move), key=compute_error))

    return choose_label


def create_tightness_adversary(game: KernelGame) -> LabelChooser:
    """Choose the label that pays Sceptic most, which makes Q grow at least as fast as K29's."""
    space, history = game.label_space, game.create_history()

    def choose_label(x: Point, move: Any) -> Any:
        labels = list(space.get_extreme_labels(move))[::-1]
        if game.loss is not None and not (game.loss.finite_at_ends or 0 < move.gamma < 1):
            return labels[0]  # S has no value at this decision.
        function, atoms = history.get_stake_function(x), space.get_atoms(move)
        stakes = [function.evaluate(atom.move, game.precision).stake for atom in atoms]
        y = max(labels, key=lambda y: get_midpoint(space.compute_payoff(atoms, stakes, y)))
        history.add_round(Round(x, move, y := _clamp_label(game, y)))
        return y

    return choose_label


def create_endpoint_adversary(game: KernelGame) -> LabelChooser:
    """Repeat an extreme label until the forecast, or its draw, equals it, and then switch.

    So each end of [0, 1] gets a residual of size 1, even if it is rarely drawn. A kernel that is
    wrong only at an end, such as one that gives p = 1 a bin of its own, then has a wrong sum.
    """
    is_high = True

    def choose_label(x: Point, move: Any) -> Any:
        nonlocal is_high
        if get_move_fields(move)["p"] == int(is_high):
            is_high = not is_high
        labels = game.label_space.get_extreme_labels(move)
        return max(labels) if is_high else min(labels)

    return choose_label


def _clamp_label(game: KernelGame, y: Any) -> Any:
    """The nearest y that is the image of a label in the target's `label_range`."""
    bounds = game.target.label_range
    return y if bounds is None else max(y, game.target.space.scale_label(bounds[0]))

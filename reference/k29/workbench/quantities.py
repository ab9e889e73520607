"""The quantities that a claim may name, and the inequalities that they meet in every game."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple, cast

from k29.arithmetic.decimals import brief
from k29.arithmetic.enclosure import Real, get_sign, is_at_most
from k29.arithmetic.exact import ONE, ZERO
from k29.errors import Indeterminate, InputError
from k29.expressions.evaluation_cache import EvaluationCache
from k29.expressions.terms import FunctionDefinition, TermDefinition, TermResolver
from k29.expressions.tree import Node
from k29.games.kernel_game import KernelGame
from k29.games.losses import Loss
from k29.games.real_losses import PinballLoss
from k29.games.round_values import RoundValues
from k29.games.rounds import Round, get_move_fields
from k29.games.stake_formula import StakeFormula
from k29.games.stakes import StakeValue
from k29.kernels.points import get_coordinate_names
from k29.spaces.functions import Function
from k29.spaces.parsing import as_function, as_rule
from k29.workbench.target_quantities import create_definitions, get_given_values, list_given_names

_DECISION_DEFINITIONS = {
    "loss": "loss(y, gamma)",
    "Loss": "sum(loss)",
    "e": "exposure(gamma)",
    "exposed": "beta*prev(exposed) + r*e",
}


class SpaceFunction(NamedTuple):
    """A function f or a rule D, in any form that `theorem_for` or `regret_against` takes."""

    source: object


type Definition = str | FunctionDefinition | SpaceFunction


class Quantities:
    """A game's quantities and a user's. Resolve every term before the first cache is created."""

    def __init__(
        self,
        game: KernelGame,
        definitions: Mapping[str, Definition],
        starts: Mapping[str, Fraction],
    ) -> None:
        self.game, loss = game, game.loss
        self._object_names = get_coordinate_names(game.dimension, forecast=False)
        self._given_names = ["n", *self._object_names, *list_given_names(game)]
        self._builtins, self._starts = create_definitions(game), dict(starts)
        if game.sceptic is not None:
            self._define_stake(game.sceptic.formula)
        if game.dimension == 1:
            self._builtins["x"] = "x1"
        if loss is None:
            self._builtins["C2"] = f"c2*{game.residual_factor}"
        else:
            self._given_names.append("gamma")
            excess = FunctionDefinition(partial(_compute_excess, loss), ("gamma", "p"))
            self._builtins |= {**_DECISION_DEFINITIONS, "excess": excess}
        self.get_constants = cache(self._compute_constants)
        self._resolver = self._create_resolver(dict(_expand_definitions(definitions, game)))
        self._terms: list[Node] = []
        self._diagonal_fact, *self._norm_facts = map(self.resolve_term, _list_facts(game))
        if loss is not None:
            variance = "p*(1 - p)" if game.target.is_binary else "v"
            self._excess = self.resolve_term("excess")
            self._ceiling_fact = self.resolve_term(f"C2 - {variance}*diag")

    def resolve_term(self, source: str | Node) -> Node:
        self._terms.append(self._resolver.resolve_term(source))
        return self._terms[-1]

    def create_initial_cache(self, precision: int) -> EvaluationCache:
        """Before round 1 the constants have their values, and every move and stake is 0."""
        given = dict.fromkeys(self._given_names, ZERO) | self.get_constants(precision)
        return EvaluationCache.create_initial(self._terms, self._resolver.states, given, precision)

    def add_round(self, cache: EvaluationCache, values: RoundValues) -> EvaluationCache:
        """Return the cache of the next round, in any label space."""
        given = {"S": values.stake, **get_given_values(self.game, values)}
        return self._add_given_values(cache, values.n, values.round, given)

    def add_binary_round(
        self, cache: EvaluationCache, n: int, round: Round[Any, int], value: StakeValue
    ) -> EvaluationCache:
        """As `add_round`, for a caller that has only Sₙ's `value` at the move."""
        given = {"S": value.stake[0], "total": value.total[0], "diag": value.diagonal}
        given |= {"p": get_move_fields(round.move)["p"], "y": Fraction(round.y)}
        return self._add_given_values(cache, n, round, given)

    def iterate_facts(self, cache: EvaluationCache) -> Iterator[Node]:
        """Yield terms that are proved not to be negative in this round."""
        yield from self._norm_facts
        if not self._is_diagonal_bounded(cache):
            return
        yield self._diagonal_fact
        # `Loss.ceiling` bounds only optimal decisions.
        if self.game.loss is not None and get_sign(cache.get_value(self._excess)) == 0:
            yield self._ceiling_fact

    def _is_diagonal_bounded(self, cache: EvaluationCache) -> bool:
        """Whether 𝐊(z, z) ≤ c2. A stated c2 may be false, and a computed one is for the cube."""
        if self.game.kernel.has_stated_constant:
            return is_at_most(ZERO, cache.get_value(self._diagonal_fact)) is True
        coordinates = map(cache.get_value, self._object_names)
        return self.game.has_known_c_squared or all(0 <= t <= 1 for t in coordinates)

    def _define_stake(self, formula: StakeFormula | None) -> None:
        if formula is None:
            del self._builtins["S"]
            self._given_names.append("S")
            return
        self._builtins["S"] = formula.tree
        if "capital" in formula.tree.variables:
            # The capital now depends on its own past, so it is a recurrence and needs a start.
            self._builtins["capital"], self._starts["capital"] = "prev(capital) + S*r", ONE

    def _create_resolver(self, definitions: Mapping[str, TermDefinition]) -> TermResolver:
        game, loss = self.game, self.game.loss
        constants = self.get_constants(game.precision)
        reserved = {*self._builtins, *self._given_names, *constants, "pi", "E"}
        if conflicts := definitions.keys() & reserved:
            raise InputError(
                f"{min(conflicts)} is already a quantity of the game; choose another name"
            )
        return TermResolver(
            self._given_names,
            constants,
            {**self._builtins, **definitions},
            self._starts,
            None if loss is None else partial(_compute_loss, game, loss),
            # For a subgradient, the exposure is not λ(1, γ) − λ(0, γ).
            partial(_compute_exposure, loss) if isinstance(loss, PinballLoss) else None,
        )

    def _add_given_values(
        self, cache: EvaluationCache, n: int, round: Round[Any, Any], given: dict[str, Real]
    ) -> EvaluationCache:
        given |= zip(self._object_names, round.x, strict=True)
        given |= {"n": Fraction(n), "gamma": get_move_fields(round.move).get("gamma", ZERO)}
        return cache.add_round(given | self.get_constants(cache.precision))

    def _compute_constants(self, precision: int) -> dict[str, Real]:
        """c2 and C2 are enclosures, so a link holds only if it does at both of their ends."""
        game = self.game
        constants: dict[str, Real] = {
            "beta": game.discount,
            "c2": game.enclose_c_squared(precision),
        }
        if game.loss is not None:
            # An exact ceiling may vary with the precision, and C2 has to be one number.
            ceiling = game.loss.ceiling(game.enclose_c_squared(game.precision))
            is_exact = isinstance(ceiling, Fraction)
            constants["C2"] = ceiling if is_exact else game.loss.ceiling(constants["c2"])
        return constants


def _expand_definitions(
    definitions: Mapping[str, Definition], game: KernelGame
) -> Iterator[tuple[str, TermDefinition]]:
    """A function f of the game's space also defines f_norm2: ‖f‖², or for a rule ‖e∘f‖²."""
    for name, definition in definitions.items():
        if isinstance(definition, SpaceFunction):
            source, space = definition.source, game.space
            f = as_rule(source, space, game.loss) if game.loss else as_function(source, space)
            yield name, FunctionDefinition(f, f.variables)
            yield f"{name}_norm2", _define_norm_squared(f, game)
        else:
            yield name, definition


def _define_norm_squared(f: Function, game: KernelGame) -> FunctionDefinition:
    @cache
    def get_norm_squared(precision: int) -> Real:
        function = f if game.loss is None else f.compose_exposure(game.loss)
        return function.compute_norm_squared_in(game.space, precision)

    return FunctionDefinition(lambda arguments, precision: get_norm_squared(precision), ())


def _list_facts(game: KernelGame) -> list[str]:
    """The bound on the diagonal, and then a squared norm if the kernel is positive semidefinite.

    In a decision game, Q − exposed² is the objects' part of Q.
    """
    diagonal, norm = "c2 - diag", "Q"
    if game.loss is not None:
        diagonal, norm = "c2 + e^2 - diag", "Q - exposed^2"
    return [diagonal, norm] if game.kernel.positive else [diagonal]


def _compute_exposure(loss: Loss, arguments: Sequence[Real], precision: int) -> Real:
    return loss.exposure(arguments[0], precision)


def _compute_loss(game: KernelGame, loss: Loss, arguments: Sequence[Real], precision: int) -> Real:
    y, gamma = arguments
    if not isinstance(y, Fraction) or not (y in (0, 1) if game.target.is_binary else 0 <= y <= 1):
        raise InputError("the first argument of loss(y, gamma) must be a label")
    if not 0 <= gamma <= 1:  # This raises Indeterminate if an enclosure does not decide it.
        raise InputError(f"the decision {brief(gamma)} in loss(y, gamma) is outside [0, 1]")
    label: Any = int(y) if game.target.is_binary else y
    if isinstance(value := loss(label, cast(Fraction, gamma), precision), float):
        raise Indeterminate("the loss is infinite")
    return value


def _compute_excess(loss: Loss, arguments: Sequence[Real], precision: int) -> Real:
    gamma, p = arguments
    assert isinstance(gamma, Fraction)
    assert isinstance(p, Fraction)
    return loss.excess(gamma, p, precision)

"""The game of a variant: residuals may be discounted, and Sceptic may be user-defined."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import ONE, Number, Point, exact, quote_value
from k29.errors import InputError
from k29.expressions.evaluation_cache import EvaluationCache
from k29.expressions.formula import Formula
from k29.expressions.functions import as_real_function
from k29.expressions.sympy_backend import SympyExpression, is_sympy
from k29.games.kernel_game import KernelGame, UserSceptic
from k29.games.moves import validate_move
from k29.games.roles import ContinuousSceptic
from k29.games.stake_formula import BinaryRound, PastTermEvaluator, StakeFormula
from k29.games.stakes import StakeRule
from k29.kernels.defining_sum import KernelTerms
from k29.kernels.points import get_coordinate_names
from k29.kernels.stakes import Rule
from k29.workbench.quantities import Quantities

type ScepticFactory = Callable[[], ContinuousSceptic]
"""Creates a new Sceptic for each game."""
type ScepticLike = str | Formula | SympyExpression | ScepticFactory

_SCEPTIC_HINT = "give sceptic as a formula, or as a function that creates a new Sceptic"
_SCEPTIC_TOTALS = "Q", "V", "capital"


def create_variant_game(
    game: KernelGame, discount: Number = ONE, sceptic: ScepticLike | None = None
) -> KernelGame:
    """Return the standard `game` with this discount and Sceptic, which are validated."""
    if not 0 < (discount := exact(discount)) <= 1 or discount.denominator > 1 << 64:
        raise InputError(
            "discount must be in (0, 1] with a denominator of at most 2^64; "
            f"got {quote_value(discount)}"
        )
    if sceptic is not None and (game.rule is not Rule.K29 or game.loss is not None):
        raise InputError("the original rule, a loss and a Sceptic each define S, so give only one")
    game = replace(game, discount=ONE if discount == 1 else discount)
    if sceptic is not None:
        user_sceptic = _parse_sceptic(sceptic, has_direct_past=game.direct)
        game = replace(game, sceptic=user_sceptic)
        if user_sceptic.formula is not None:
            user_sceptic.start_game(game, [])  # Rejects a name that is not a quantity of the game.
    return game


def _parse_sceptic(sceptic: ScepticLike, *, has_direct_past: bool) -> UserSceptic:
    if isinstance(sceptic, str | Formula) or is_sympy(sceptic):
        return _FormulaSceptic(StakeFormula(sceptic, _SCEPTIC_TOTALS), has_direct_past)
    if not callable(sceptic):
        raise InputError(f"{_SCEPTIC_HINT}; got {quote_value(sceptic)}")
    try:
        inspect.signature(sceptic).bind()
    except TypeError, ValueError:
        raise InputError(f"{_SCEPTIC_HINT}, but {quote_value(sceptic)} needs arguments") from None
    return _PythonSceptic(sceptic)


@dataclass(frozen=True)
class _FormulaSceptic:
    formula: StakeFormula
    has_direct_past: bool
    """`direct` for the formula's terms of earlier rounds. The cross-check of one round sets only
    the game's `direct`, and so stays linear in the number of rounds."""

    def start_game(
        self, game: KernelGame, rounds: Sequence[BinaryRound]
    ) -> Callable[[Point], StakeRule]:
        formula, aliases = self.formula, ["x"] if game.dimension == 1 else []
        formula.require_variables([*game.names, *aliases, "n", "total", "diag", "beta", "c2"])
        object_names = get_coordinate_names(game.dimension, forecast=False)
        quantities = Quantities(game, {}, {})
        terms = {name: quantities.resolve_term(term) for name, term in formula.past_terms.items()}

        def iterate_caches(precision: int) -> Iterator[EvaluationCache]:
            # Only the kernel's total and diagonal are read: the formula defines the quantity S.
            history = replace(game, sceptic=None, direct=self.has_direct_past).create_history()
            values = quantities.create_initial_cache(precision)
            yield values
            for n, round in enumerate(rounds, 1):
                stake_value = history.get_stake_function(round.x).evaluate(round.move, precision)
                history.add_round(round)
                values = quantities.add_binary_round(values, n, round, stake_value)
                yield values

        past = PastTermEvaluator(terms, iterate_caches)

        def create_rule(x: Point) -> StakeRule:
            round_count = len(rounds)
            moves = dict(zip(object_names, x, strict=True), n=Fraction(round_count + 1))
            moves |= zip(aliases, x, strict=False)

            @cache
            def get_constants(precision: int) -> dict[str, Real]:
                past_values = past.get_values(round_count, precision)
                return quantities.get_constants(precision) | moves | past_values

            def compute_stake(p: Real, terms: KernelTerms, precision: int) -> Real:
                variables = {"p": p, "total": terms[0], "diag": terms[1]}
                return formula.evaluate(get_constants(precision) | variables, precision)

            return compute_stake

        return create_rule


@dataclass(frozen=True)
class _PythonSceptic:
    create_sceptic: ScepticFactory
    formula = None

    def start_game(
        self, game: KernelGame, rounds: Sequence[BinaryRound]
    ) -> Callable[[Point], StakeRule]:
        sceptic, observed_count = self.create_sceptic(), 0
        if not (hasattr(sceptic, "stakes") and hasattr(sceptic, "observe")):
            raise InputError(
                f"{_SCEPTIC_HINT}, but {quote_value(sceptic)} lacks stakes(x) or observe(p, y)"
            )

        def create_rule(x: Point) -> StakeRule:
            nonlocal observed_count
            for earlier_x, p, y in rounds[observed_count:]:
                sceptic.stakes(earlier_x)
                sceptic.observe(p, y)
                observed_count += 1
            n = len(rounds) + 1
            function = validate_move(as_real_function, sceptic.stakes(x), "Sceptic", n)
            return lambda p, terms, precision: function(p, precision)

        return create_rule

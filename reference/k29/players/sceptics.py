"""Continuous Sceptics: the kernel's, and those that users write."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import Any

from k29.arithmetic.enclosure import PRECISION, Real, as_real
from k29.arithmetic.exact import ZERO, Number, Point
from k29.arithmetic.functions import RealFunction
from k29.expressions.evaluation_cache import EvaluationCache
from k29.expressions.functions import as_real_function
from k29.expressions.terms import TermResolver
from k29.games.kernel_game import KernelGame
from k29.games.moves import validate_forecast
from k29.games.rounds import Move, Round
from k29.games.stake_formula import BinaryRound, PastTermEvaluator, StakeFormula
from k29.games.stakes import StakeFunction, StakeHistory
from k29.games.targets import BINARY
from k29.kernels.base import Kernel
from k29.kernels.points import get_coordinate_names
from k29.kernels.specs import as_kernel
from k29.kernels.stakes import Rule


class KernelSceptic:
    """Sₙ(p) = Σ_{i<n} 𝐊((p, xₙ), zᵢ)·rᵢ + ½·𝐊((p, xₙ), (p, xₙ))·(1 − 2p).

    The original rule has only the first term. The first object fixes K.

    Parameters
    ----------
    kernel, rule, direct
        As for `forecast`.

    Examples
    --------
    >>> KernelSceptic("constant").stakes(())(Fraction(1, 8))
    Fraction(3, 8)
    """

    def __init__(
        self, kernel: Kernel | str = "sobolev", rule: Rule | str = Rule.K29, *, direct: bool = False
    ) -> None:
        self.kernel, self.rule, self.direct = kernel, Rule(rule), direct
        self._history: StakeHistory[Fraction, int] | None = None
        self._x: Point = ()

    def stakes(self, x: Point) -> StakeFunction[Fraction]:
        if self._history is None or not self._history.round_count:
            kernel = as_kernel(self.kernel, len(x))
            game = KernelGame(kernel, len(x), BINARY, self.rule, direct=self.direct)
            self._history = game.create_history()
        self._x = x
        return self._history.get_stake_function(x)

    def observe(self, p: Fraction, y: int) -> None:
        assert self._history is not None
        p = validate_forecast(p, self._history.round_count + 1)
        self._history.add_round(Round(self._x, p, y))


class FunctionSceptic:
    """Sₙ(p) = function(p, x, past), where `past` lists the earlier rounds, with their x, p and y.

    p may be a `Fraction` or an `Enclosure`, so the function uses k29.exp and the like, not math's.

    Parameters
    ----------
    function
        (p, x, past) ↦ the stake. It must be continuous in p.

    Examples
    --------
    >>> FunctionSceptic(lambda p, x, past: len(past) - p).stakes(())(Fraction(1, 4))
    Fraction(-1, 4)
    """

    def __init__(self, function: Callable[[Real, Point, Sequence[Move]], Real | Number]) -> None:
        self.function = function
        self._past: list[Move] = []
        self._x: Point = ()

    def stakes(self, x: Point) -> RealFunction:
        self._x, past = x, _PrefixView(self._past)
        return as_real_function(lambda p: self.function(p, x, past))

    def observe(self, p: Fraction, y: int) -> None:
        self._past.append(Move(self._x, p, y))


class _PrefixView(Sequence[Move]):
    """A view of a growing list's current prefix, which avoids a copy in every round."""

    def __init__(self, moves: list[Move]) -> None:
        self._moves, self._indices = moves, range(len(moves))

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        selection = self._indices[index]
        if isinstance(index, slice):
            return [self._moves[i] for i in selection]
        return self._moves[selection]

    def __iter__(self) -> Iterator[Move]:
        return islice(self._moves, len(self))


class FormulaSceptic:
    """Sₙ from text or sympy, in p, x1, x2, …, the round n, and bias = Σ_{i<n} (yᵢ − pᵢ).

    `prev(t)` is t in round n − 1, or 0 in round 1 if t is a move. `sum(t)` is the total of t over
    the rounds before n. Inside both, t may also use `y`, `r` = y − p and the stake `S`. For the
    kernel's quantities, such as Q, use a `Variant`.

    Parameters
    ----------
    formula
        The stake. Text is parsed, and never run as code.

    Examples
    --------
    >>> sceptic = FormulaSceptic("n + sum(r*x1) - p")
    >>> sceptic.stakes((Fraction(1),))(Fraction(1, 4))
    Fraction(3, 4)
    >>> sceptic.observe(Fraction(1, 2), 1)
    >>> sceptic.stakes((Fraction(0),))(Fraction(1, 4))
    Fraction(9, 4)
    """

    def __init__(self, formula: object) -> None:
        self.formula = StakeFormula(formula)
        self._rounds: list[BinaryRound] = []
        self._bias = ZERO
        self._x: Point = ()
        self._past: PastTermEvaluator | None = None

    def stakes(self, x: Point) -> RealFunction:
        self._x, round_count = x, len(self._rounds)
        constants = _get_constants(x, round_count + 1, self._bias)
        self.formula.require_variables(["p", *constants])
        if self._past is None:
            self._past = _create_past_evaluator(self.formula, len(x), self._rounds)
        return _FormulaStakes(self.formula, constants, partial(self._past.get_values, round_count))

    def observe(self, p: Fraction, y: int) -> None:
        self._rounds.append(Round(self._x, p, y))
        self._bias += y - p

    def __getstate__(self) -> dict[str, object]:
        """The evaluator is a function of the rounds, so a copy rebuilds it on demand."""
        return self.__dict__ | {"_past": None}


class _FormulaStakes(RealFunction):
    def __init__(
        self,
        formula: StakeFormula,
        constants: Mapping[str, Real],
        get_past_values: Callable[[int], dict[str, Real]],
    ) -> None:
        self._formula, self._constants, self._get_past_values = formula, constants, get_past_values

    def __call__(self, t: Real, precision: int = PRECISION) -> Real:
        values = {**self._constants, **self._get_past_values(precision), "p": as_real(t)}
        return self._formula.evaluate(values, precision)


def _get_constants(x: Point, n: int, bias: Fraction) -> dict[str, Real]:
    coordinates = zip(get_coordinate_names(len(x), forecast=False), x, strict=True)
    return {**dict(coordinates), "n": Fraction(n), "bias": bias}


def _create_past_evaluator(
    formula: StakeFormula, dimension: int, rounds: Sequence[BinaryRound]
) -> PastTermEvaluator:
    """Resolve the formula's `past_terms` in the moves alone, without a kernel."""
    names = [*get_coordinate_names(dimension, forecast=False), "n", "bias", "p", "y"]
    resolver = TermResolver(names, (), {"r": "y - p", "S": formula.tree}, {})
    terms = {name: resolver.resolve_term(term) for name, term in formula.past_terms.items()}

    def iterate_caches(precision: int) -> Iterator[EvaluationCache]:
        given, bias = dict.fromkeys(names, ZERO), ZERO
        cache = EvaluationCache.create_initial(terms.values(), resolver.states, given, precision)
        yield cache
        for n, (x, p, y) in enumerate(rounds, 1):
            cache = cache.add_round(_get_constants(x, n, bias) | {"p": p, "y": Fraction(y)})
            bias += y - p
            yield cache

    return PastTermEvaluator(terms, iterate_caches)

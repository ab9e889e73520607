"""Sceptic's move as a formula, which may refer to earlier rounds by `prev` and `sum`."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from k29.arithmetic.enclosure import Real
from k29.arithmetic.exact import quote_value
from k29.errors import Indeterminate, InputError
from k29.expressions.evaluation_cache import EvaluationCache
from k29.expressions.formula import Formula
from k29.expressions.interval_backend import get_interval_operations
from k29.expressions.parsing import FORMULA_GRAMMAR, Grammar, parse_expression
from k29.expressions.tree import Node, create_variable, evaluate_tree, fold_tree
from k29.games.rounds import Round

type BinaryRound = Round[Fraction, int]

_GRAMMAR = Grammar("formula", {"prev": 1, "sum": 1}, f"{FORMULA_GRAMMAR.hint}, prev, sum")


class StakeFormula:
    """Sₙ, which is announced before the label of round n.

    So outside `prev` and `sum`, both `sum(t)` and each name in `totals` have their values at the
    end of round n − 1. Inside them, every term has the meaning that it has in a claim.
    """

    def __init__(self, source: object, totals: Collection[str] = ()) -> None:
        self.text = source.strip() if isinstance(source, str) else _format_source(source)
        self._totals = totals
        parsed = parse_expression(self.text, _GRAMMAR)
        _, self.tree = fold_tree(parsed, self._lag_totals)
        """The formula as a term of a claim: each of the totals is wrapped in `prev`."""
        extracted: dict[str, Node] = {}

        def extract_past(operation: str, *arguments: Any) -> tuple[Node, Node]:
            original, outer = _rebuild_pair(operation, arguments)
            if operation == "prev":
                extracted[name := f"#{len(extracted)}"] = original.operands[0]
                outer = create_variable(name)
            return original, outer

        _, self._outer_tree = fold_tree(self.tree, extract_past)
        self.past_terms = {k: v for k, v in extracted.items() if k in self._outer_tree.variables}
        """The terms whose values at the end of round n − 1 the formula needs, by placeholder."""

    def require_variables(self, allowed: Sequence[str]) -> None:
        """Raise `InputError` if a name outside `prev` and `sum` is not in `allowed`."""
        if unknown := self._outer_tree.variables.difference(allowed, self.past_terms):
            raise InputError(
                f"{quote_value(self.text)} uses {min(unknown)}, but its variables here are: "
                f"{', '.join([*allowed, *self._totals])}; y, r and S need prev or sum"
            )

    def evaluate(self, values: Mapping[str, Real], precision: int) -> Real:
        """Compute Sₙ. `values` has the round's variables, and a value for each of `past_terms`."""
        try:
            return evaluate_tree(self._outer_tree, values, get_interval_operations(precision))
        except ZeroDivisionError:
            raise Indeterminate(f"{quote_value(self.text)} divides by zero") from None

    def _lag_totals(self, operation: str, *arguments: Any) -> tuple[Node, Node]:
        original, lagged = _rebuild_pair(operation, arguments)
        if operation == "sum" or (operation == "variable" and original.value in self._totals):
            return original, Node("prev", (original,))
        return original, original if operation == "prev" else lagged

    def __repr__(self) -> str:
        return f"StakeFormula({self.text!r})"


def _format_source(source: object) -> str:
    return (source if isinstance(source, Formula) else Formula(source)).text


def _rebuild_pair(operation: str, arguments: Sequence[Any]) -> tuple[Node, Node]:
    """One step of a `fold_tree` whose results are pairs of a subtree and its rewritten form."""
    if operation in ("number", "variable"):
        leaf = Node(operation, value=arguments[0])
        return leaf, leaf
    originals = tuple(original for original, _ in arguments)
    return Node(operation, originals), Node(operation, tuple(new for _, new in arguments))


class PastTermEvaluator:
    """The values of a formula's resolved `past_terms`, after any round and at any precision.

    `iterate_caches(precision)` yields the cache before round 1, and then one after each round. It
    is advanced only as far as a completed round, so it may iterate over a growing list.
    """

    def __init__(
        self, terms: Mapping[str, Node], iterate_caches: Callable[[int], Iterator[EvaluationCache]]
    ) -> None:
        self._terms, self._iterate_caches = terms, iterate_caches
        self._progress: dict[int, tuple[int, EvaluationCache, Iterator[EvaluationCache]]] = {}

    def get_values(self, round_count: int, precision: int) -> dict[str, Real]:
        """Return the value of each term after `round_count` rounds."""
        if not self._terms:
            return {}
        # The entry is removed first, so that an iterator that has raised is not resumed.
        progress = self._progress.pop(precision, None)
        if progress is None or progress[0] > round_count:
            caches = self._iterate_caches(precision)
            progress = 0, next(caches), caches
        done_count, cache, caches = progress
        for _ in range(done_count, round_count):
            cache = next(caches)
        self._progress[precision] = round_count, cache, caches
        return {name: cache.get_value(term) for name, term in self._terms.items()}

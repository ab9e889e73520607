"""Running code on symbols: with no branches at all, or along every one of them."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import wraps
from typing import Any

from k29.workbench.symbolic.terms import (
    Condition,
    Refusal,
    as_condition,
    as_term,
    branch_chooser,
    create_condition,
    create_term,
    raise_refusal,
    refusal_log,
)

MAX_PATHS, MAX_DECISIONS = 4096, 200
_REJECTIONS = ArithmeticError, AssertionError, ValueError

rejection_log: ContextVar[list[Condition] | None] = ContextVar("rejection_log", default=None)
"""Records when each path is taken on which the code rejected its numbers."""


def run_on_symbols[T](
    function: Callable[[], T], choose_branch: Callable[[Condition], bool] | None = None
) -> T:
    """Call `function`, whose branches `choose_branch` decides. Re-raise any caught refusal."""
    refusals: list[Refusal] = []
    chooser_token, log_token = branch_chooser.set(choose_branch), refusal_log.set(refusals)
    try:
        return function()
    finally:
        branch_chooser.reset(chooser_token)
        refusal_log.reset(log_token)
        if (outer := refusal_log.get()) is not None:
            outer += refusals
        if refusals:
            raise refusals[0]


def explore_paths[T](function: Callable[[], T]) -> Iterator[tuple[Condition, T]]:
    """Each path through the function: when it is taken, and what it returns.

    The function is run once for each sequence of answers to its questions, possible or not, so it
    must keep no state between runs. A path on which it rejects its numbers is left out, and the
    function is then undefined wherever that path is taken: nowhere, if the answers conflict.
    """
    pending: list[tuple[bool, ...]] = [()]
    has_returned = False
    for _ in range(MAX_PATHS):
        try:
            yield _follow_path(function, pending.pop(), pending)
            has_returned = True
        except _REJECTIONS as error:
            if isinstance(error, Refusal) or not (pending or has_returned):
                raise
        if not pending:
            return
    raise_refusal(f"the code has more than {MAX_PATHS} paths; prove one step at a time")


def _follow_path[T](
    function: Callable[[], T], prefix: tuple[bool, ...], pending: list[tuple[bool, ...]]
) -> tuple[Condition, T]:
    """Give these answers and then True, leaving each False for a later run."""
    decisions, conditions = list(prefix), list[Condition]()

    def choose_branch(condition: Condition) -> bool:
        if len(conditions) == MAX_DECISIONS:
            raise_refusal(
                f"one path has over {MAX_DECISIONS} branches; a loop must not end on a symbol"
            )
        if len(conditions) == len(decisions):
            pending.append((*decisions, False))
            decisions.append(True)
        answer = decisions[len(conditions)]
        conditions.append(condition if answer else ~condition)
        return answer

    try:
        result = run_on_symbols(function, choose_branch)
    except _REJECTIONS:
        if (log := rejection_log.get()) is not None:
            log.append(as_condition(conditions))
        raise
    return as_condition(conditions), result


def every_branch(function: Callable[..., object]) -> Callable[..., Any]:
    """Wrap a function that branches on its arguments, so that it can be called on symbols.

    Parameters
    ----------
    function : callable
        It is called once for each path, so it must keep no state between calls.

    Returns
    -------
    callable
        It returns one term (or condition, or tuple of those) that equals each path's result where
        that path is taken.

    Examples
    --------
    >>> from k29.workbench.symbolic import prove
    >>> clamp = every_branch(lambda x: x if x > 0 else 0)
    >>> print(prove(lambda x: clamp(x) >= x))
    holds
    """

    @wraps(function)
    def call_on_all_paths(*arguments: object, **keywords: object) -> object:
        guards, results = zip(*explore_paths(lambda: function(*arguments, **keywords)), strict=True)
        return _merge_results(guards, results) if guards[0].tree.operands else results[0]

    return call_on_all_paths


def _merge_results(guards: tuple[Condition, ...], results: tuple[Any, ...]) -> Any:
    if all(isinstance(result, tuple | list) for result in results):
        if len(set(map(len, results))) > 1:
            raise_refusal("the branches return sequences of different lengths")
        return tuple(_merge_results(guards, column) for column in zip(*results, strict=True))
    if all(isinstance(result, Condition | bool) for result in results):
        return create_condition("cases", *guards, *map(as_condition, results))
    return create_term("cases", *guards, *map(as_term, results))

"""A row of the table: one statement, the tool that checks it, and the code that it is about."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from proofs.faults import Fault


class Status(StrEnum):
    PROVED = "proved"
    SEARCHED = "searched"
    """No counterexample was found within a fixed budget."""
    TESTED = "tested"
    FAILED = "FAILED"
    NOT_CHECKED = "NOT CHECKED"


class RefutedError(Exception):
    """The tool rejects the statement. Only this counts as detecting a planted fault."""


class UndecidedError(Exception):
    """The tool neither established the statement nor refuted it."""


@dataclass(frozen=True)
class Row:
    claim: str
    statement: str
    tool: str
    status: Status
    """The status of the row if its check passes."""
    code: tuple[str, ...]
    """Qualified names of modules, classes and functions, relative to `k29`."""
    check: Callable[[], object] | None = None
    """Raises unless the statement is established. None for Coq and pytest, which run in batches."""
    faults: tuple[Fault, ...] = ()
    sources: tuple[str, ...] = ()
    """Coq's name for the statement, or the tests."""


class Result(NamedTuple):
    row: Row
    status: Status
    detail: str = ""


class RowRegistry(list[Row]):
    """The rows of one proof module, collected by the `register` decorator."""

    def __init__(self, tool: str) -> None:
        self.tool = tool

    def register[Check: Callable[[], object]](
        self, claim: str, statement: str, *faults: Fault
    ) -> Callable[[Check], Check]:
        """Return a decorator that adds a row, whose `code` lists the functions in `faults`."""

        def add_row(check: Check) -> Check:
            code = get_qualified_names(*(fault.function for fault in faults))
            self.append(Row(claim, statement, self.tool, Status.PROVED, code, check, faults))
            return check

        return add_row


def get_qualified_names(*functions: Callable[..., object]) -> tuple[str, ...]:
    names = (f"{f.__module__.removeprefix('k29.')}.{f.__qualname__}" for f in functions)
    return tuple(dict.fromkeys(names))


def check_row(row: Row) -> Result:
    """Run `row.check`, which must pass on the unmodified code and be refuted under each fault."""
    assert row.check is not None
    try:
        row.check()
    except Exception as error:
        return Result(row, Status.FAILED, f"{type(error).__name__}: {error}")
    for fault in row.faults:
        try:
            with fault.inject():
                row.check()
        except RefutedError:
            continue
        except Exception as error:
            return Result(row, Status.FAILED, f"no refutation when {fault}, but {error!r}")
        return Result(row, Status.FAILED, f"it still passes when {fault}")
    return Result(row, row.status)

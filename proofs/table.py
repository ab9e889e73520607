"""Every row, how each tool's rows are checked, and the table that is printed."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from proofs import coq_rows, tested
from proofs.algebra import constants, kernels
from proofs.contracts import games, integers, sums
from proofs.rows import Result, Row, Status, check_row
from proofs.steps import capital, growth, regret, rounding

ROWS: list[Row] = [
    *coq_rows.ROWS,
    *coq_rows.CHECKER_ROWS,
    *kernels.ROWS,
    *constants.ROWS,
    *capital.ROWS,
    *growth.ROWS,
    *regret.ROWS,
    *rounding.ROWS,
    *integers.ROWS,
    *sums.ROWS,
    *games.ROWS,
    *tested.ROWS,
]
TOOLS = list(dict.fromkeys(row.tool for row in ROWS))

_STATEMENT_WIDTH = 56


def check_tool(tool: str) -> list[Result]:
    rows = [row for row in ROWS if row.tool == tool]
    if tool == coq_rows.TOOL:
        return coq_rows.check_statement_rows(rows)
    if tool == coq_rows.CHECKER_TOOL:
        return coq_rows.check_checker_rows(rows)
    return tested.run_tests(rows) if tool == "pytest" else [check_row(row) for row in rows]


def format_table(results: Sequence[Result]) -> Iterator[str]:
    """Yield the lines of the table, grouped by claim."""
    claims = [row.claim for row in ROWS]
    cells = [[["claim"], ["statement"], ["tool"], ["status"], ["code"]]]
    for row, status, _ in sorted(results, key=lambda result: claims.index(result.row.claim)):
        code = [f"a model of {name}" for name in row.code] if row.tool == "Coq" else [*row.code]
        statement = textwrap.wrap(row.statement, _STATEMENT_WIDTH, subsequent_indent="  ")
        cells.append([[row.claim], statement, [row.tool], [status], code])
    widths = [
        max(len(line) for cell in column for line in cell) for column in zip(*cells, strict=True)
    ]
    for row_cells in cells:
        for parts in zip_longest(*row_cells, fillvalue=""):
            yield "  ".join(map(str.ljust, parts, widths, strict=True)).rstrip()


def format_summary(results: Sequence[Result]) -> Iterator[str]:
    """Yield the cause of each failed or unchecked row, and then the counts by status."""
    causes: dict[tuple[Status, str], list[Row]] = {}
    for row, status, detail in results:
        if detail:
            causes.setdefault((status, detail), []).append(row)
    for (status, detail), rows in causes.items():
        claims = ", ".join(dict.fromkeys(row.claim for row in rows))
        subject = rows[0].statement if len(rows) == 1 else f"{len(rows)} statements on {claims}"
        yield f"{status} by {rows[0].tool}: {subject}\n    {detail}"
    counts = Counter(result.status for result in results)
    faults = sum(len(row.faults) for row, status, _ in results if status is row.status)
    totals = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
    yield f"{totals}; {faults} planted faults caught"

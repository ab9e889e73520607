"""The derivations, as a page of the docs."""

from pathlib import Path

from proofs.algebra import constants, kernels

PAGE_PATH = Path(__file__).resolve().parents[1] / "docs" / "derivations.md"
COMMAND = "python -m proofs --write-docs"


def format_derivations() -> str:
    paragraphs = [
        "# The kernels and constants, derived",
        "sympy computes or checks each step, and runs the package's own functions on symbols for "
        "the comparisons. [The proofs' page](proofs.md) says what that rests on. This page is "
        f"written by `{COMMAND}`.",
    ]
    for row in *kernels.ROWS, *constants.ROWS:
        assert row.check is not None
        paragraphs += [f"## {row.check.__doc__}", str(row.check())]
    return "\n\n".join(paragraphs) + "\n"

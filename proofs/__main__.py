"""`python -m proofs`: check every row, and print the table."""

import sys

import click

from proofs import pages, table
from proofs.rows import Status


@click.command()
@click.option(
    "--tool",
    "tools",
    type=click.Choice(table.TOOLS, case_sensitive=False),
    multiple=True,
    help="Check only this tool's rows. It may be repeated.",
)
@click.option("--write-docs", is_flag=True, help="Write docs/derivations.md, and exit.")
def main(tools: tuple[str, ...], write_docs: bool) -> None:
    """Check the proofs, and that each fails on its planted faults. Exit 0 only if none failed."""
    if write_docs:
        pages.PAGE_PATH.write_text(pages.format_derivations(), encoding="utf-8")
        return
    results = []
    for tool in dict.fromkeys(tools or table.TOOLS):
        click.echo(f"{tool} …", err=True)
        results += table.check_tool(tool)
    click.echo("\n".join([*table.format_table(results), "", *table.format_summary(results)]))
    sys.exit(any(result.status is Status.FAILED for result in results))


if __name__ == "__main__":
    main()

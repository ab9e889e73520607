"""Layout of plain text: counts, names and tables. `arithmetic.decimals` formats the numbers."""

from collections.abc import Sequence


def format_count(count: int, noun: str) -> str:
    """Return text such as "1 round" or "1,461 rounds"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def format_table(
    rows: Sequence[Sequence[str]], *, indent: int = 0, align_right: bool = False
) -> list[str]:
    """Return one line for each of `rows`. `align_right` applies to all columns but the first."""
    first_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    justify = str.rjust if align_right else str.ljust
    lines = []
    for first, *rest in rows:
        cells = [first.ljust(first_width), *map(justify, rest, widths, strict=True)]
        lines.append((" " * indent + "  ".join(cells)).rstrip())
    return lines


def escape_unprintable(text: str) -> str:
    """Replace control characters and other unprintable ones by their escape sequences."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quote_unprintable(text: str) -> str:
    """Return `text`, or its `repr` if it is empty or has an unprintable character."""
    return text if text and text.isprintable() else repr(text)


def truncate_name(name: str, max_length: int = 28) -> str:
    """Return a user's name as printable text of at most `max_length` characters."""
    name = escape_unprintable(name)
    return name if len(name) <= max_length else name[: max_length - 1] + "…"

"""Records as plain text."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.cells import cell_len


def shown(value: Any, longest: int = 64) -> str:
    r"""Return a user's label or cell as one short line, with unprintable characters spelt out.

    >>> print(shown("two\nlines"))
    two\nlines
    """
    text = "" if value is None else str(value)
    if len(text) > longest:  # long names often differ only at the end
        text = f"{text[: longest - 15]}...{text[-12:]}"
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def text_table(header: Sequence[Any], rows: Iterable[Sequence[Any]], left: int = 1) -> list[str]:
    """Return the lines of a table. The first ``left`` columns align left, and the rest right."""
    cells = [[shown(value) for value in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column < left else gap + cell

    return ["  " + "  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells]

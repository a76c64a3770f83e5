"""What ``label`` says of its own result."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spherecover.cli.terminal import counted

if TYPE_CHECKING:
    from spherecover.tables.table import Table
    from spherecover.workflow.summary import Summary

_MOST_SUSPECTS = 10


def describe_summary(summary: "Summary", table: "Table") -> Iterator[str]:
    """Say how good the labels should be, and which given ones to look at again."""
    from spherecover.workflow.text import text_table

    yield from str(summary).splitlines()
    if summary.too_few:
        yield "`spherecover suggest` picks the rows to label next."
    if count := len(summary.suspects.rows):
        rows, given, likelier, doubt = (field[:_MOST_SUSPECTS] for field in summary.suspects)
        yield f"The other rows contradict {counted(count, 'given label')}: slips, or hard rows."
        yield "They are kept as given. The most doubtful:"
        listed = zip(table.rows[rows], given, likelier, map("{:.2f}".format, doubt), strict=True)
        yield from text_table(("Row", "Given", "Likelier", "Doubt"), listed, left=3)

"""Messages to the person at the terminal."""

import sys

from spherecover.tables.printable import printable


def say(*lines: str) -> None:
    """Print lines on standard error. No escape code in a user's text gets through."""
    for line in lines:
        print(printable(line), file=sys.stderr)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Put a count before its noun.

    >>> counted(1, "row"), counted(1200, "class", "classes")
    ('1 row', '1,200 classes')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"

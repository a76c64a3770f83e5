"""Finding the header row, and columns by their names."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from difflib import get_close_matches

from spherecover.columns.column import listed
from spherecover.columns.spelling import fold_name
from spherecover.errors import InputError
from spherecover.limits import MAX_COLUMNS

SEARCHED_ROWS = 200
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")
_PATTERN = re.compile(r"(?s)^(\*|\^.*\$)$")  # a name that polars takes for a choice of columns


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int:
    """Return the position of the first row with the most ``wanted`` names.

    Among equals, a row that is as wide as the table beats a title or a note above it.

    >>> find_header([["Report", "", ""], [], ["a", "b", "c"], ["1", "2", "3"]], [])
    2
    """
    filled = [[i for i, cell in enumerate(row) if cell.strip()] for row in rows]
    if not any(filled):
        raise InputError("it holds no table.")
    spans = Counter((cells[0], cells[-1]) for cells in filled if cells)
    left, right = max(spans, key=lambda span: (spans[span], span[1] - span[0]))

    def merit(i: int) -> tuple[int, bool, int, bool]:
        cells = filled[i]
        wide = 2 * len(cells) > right - left and cells[-1] >= right
        names = count_names(rows[i], wanted)
        return names, wide, cells[-1] if names else 0, bool(cells)

    return max(range(len(rows)), key=merit)


def check_header(header: Sequence[str]) -> None:
    """Refuse a first row that is data. Whole numbers that count up, such as years, are names."""
    if len(header) > 1 and all(_NUMBER.fullmatch(cell) for cell in header):
        counts = [int(cell) for cell in header if cell.isdecimal()]
        if len(counts) < len(header) or counts != sorted(set(counts)):
            raise InputError("its first row holds numbers, and not names. Add a header above it.")


def count_names(row: Sequence[str], wanted: Collection[str]) -> int:
    """Count the ``wanted`` names that stand in a row."""
    return len({fold_name(cell) for cell in row} & {fold_name(name) for name in wanted if name})


def name_columns(header: Sequence[str]) -> dict[str, str]:
    """Give each header cell a name that is distinct and not empty.

    >>> list(name_columns(["", "a ", "a", "*"]))
    ['column 1', 'a', 'a (2)', '(*)']
    """
    check_width(len(header))
    names: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = stem = _PATTERN.sub(r"(\g<0>)", cell.strip()) or f"column {position}"
        while name in names:
            copies[stem] += 1
            name = f"{stem} ({copies[stem] + 1})"
        names[name] = cell
    return names


def check_width(n_columns: int) -> None:
    """Refuse a table with too many columns."""
    if n_columns > MAX_COLUMNS:
        raise InputError(f"it has {n_columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def find_column(name: str, header: dict[str, str]) -> str | None:
    """Return the column that a person means by ``name``, if there is one."""
    found = [column for column, cell in header.items() if cell.strip() == name] or [
        column for column in header if fold_name(column) == fold_name(name)
    ]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {name!r}. Rename all but one.")
    return found[0] if found else None


def require_column(name: str, header: dict[str, str], advice: str = "") -> str:
    """Return the column that a person means by ``name``, or say which ones there are."""
    if (column := find_column(name, header)) is not None:
        return column
    if close := get_close_matches(name, header, n=1):
        raise InputError(f"There is no column {name!r}. Did you mean {close[0]!r}?")
    raise InputError(f"There is no column {name!r}. The columns are {listed([*header])}.{advice}")

"""The record of one column, the kinds that a user can ask for, and the error about a cell."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from spherecover.columns.reduction import Projection
from spherecover.columns.spelling import find_names
from spherecover.errors import InputError

POINT, COMMA, PERCENT = "decimal-point", "decimal-comma", "percent"
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
INFINITE = "infinity is not a usable value. Leave the cell empty if it is unknown."

KINDS = {
    "number": "number",
    "category": "category",
    "text": "text",
    "date": "date",
    "ignore": "ignored",
    POINT: "number",
    COMMA: "number",
    DAY_FIRST: "date",
    MONTH_FIRST: "date",
}
"""What a user can declare a column to be, and the kind that it then has."""


class Column(NamedTuple):
    """What one column of the input was taken for.

    Attributes
    ----------
    name : str
        The columns of an array are ``x0``, ``x1`` and so on.
    kind : str
        ``number``, ``boolean``, ``date``, ``category``, ``text`` or ``embedding``; for a column
        that is not used, ``id``, ``constant`` or ``ignored``.
    reason : str
        Why, in a few words. Empty where the kind says it all.
    width : int
        The number of features that it gives.
    declared : str
        The key of ``KINDS`` that the user gave, if any.
    conventions : tuple of str
        What its text showed: a decimal mark, an order of day and month, a percent sign, a unit.
    magnitudes : tuple of float
        The least and the largest absolute value of a number column.
    levels : tuple of str
        The levels of a category, folded, one for each feature.
    projection : Projection or None
        The map from a text's n-grams, or from wide sparse rows, to features.
    """

    name: str
    kind: str
    reason: str = ""
    width: int = 0
    declared: str = ""
    conventions: tuple[str, ...] = ()
    magnitudes: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    projection: Projection | None = None


class CellError(InputError):
    """A cell cannot be used. ``row`` is its position, counted from 0, until it is renumbered."""

    def __init__(self, column: str, row: int, problem: str) -> None:
        super().__init__(column, row, problem)
        self.column, self.row, self.problem = column, row, problem

    def __str__(self) -> str:
        return f"Row {self.row}, column {self.column!r}: {self.problem}"

    def renumbered(self, row: int) -> "CellError":
        """Return the same error under another row number, such as a spreadsheet's."""
        return CellError(self.column, int(row), self.problem)


def first_fault(cells: pl.Series, faulty: pl.Series, problem: str) -> CellError:
    """Return the error about the first cell that has one of the faulty spellings."""
    row = cells.cast(pl.String).is_in(faulty.implode()).arg_true()[0]
    return CellError(cells.name, row, f"{cells[row][:60]!r} {problem}")


def how_to_declare(name: str, kind: str) -> str:
    """Spell the option that declares a column's kind, for the commands and for Python."""
    return f"--column {name + '=' + kind!r} (in Python, columns={ {name: kind} })"


def declared_columns(names: Sequence[str], kinds: Mapping[Any, str] | None) -> dict[str, Column]:
    """Check the user's declarations, given by name or position, and index them by name."""
    if kinds is None:
        return {}
    if not isinstance(kinds, Mapping):
        raise InputError(f"columns must be a dict such as {{'zip': 'category'}}, not {kinds!r}.")
    declared = {}
    found = find_names([str(key) for key in kinds], names)
    for (key, kind), name in zip(kinds.items(), found, strict=True):
        if name is None and isinstance(key, int) and 0 <= key < len(names):
            name = names[key]
        if name is None:
            raise InputError(f"There is no column {key!r}. The columns are {listed(names)}.")
        if kind not in list(KINDS):
            raise InputError(f"Column {name!r} cannot be {kind!r}. Choose from {listed([*KINDS])}.")
        declared[name] = Column(name, KINDS[kind], "as declared", declared=kind)
    return declared


def listed(names: Sequence[str], most: int = 20) -> str:
    """Quote the first few names for a message."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest

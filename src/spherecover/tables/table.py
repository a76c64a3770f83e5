"""A table as it stands in a file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from spherecover.columns.column import CellError
from spherecover.errors import InputError


class Dialect(NamedTuple):
    """How a CSV file is spelt."""

    separator: str = ","
    newline: str = "\n"
    encoding: str = "utf-8"
    bom: bool = False
    announced: bool = False  # by a first line such as "sep=;"
    decimal_comma: bool = False
    padded: bool = False  # with a space between a separator and an opening quote


class Layout(NamedTuple):
    """Where a table was found, and what it takes to write one like it.

    Attributes
    ----------
    header : dict
        From each column's name, which is distinct and never empty, to its header cell as typed.
    header_row : int
        As a spreadsheet numbers it.
    dialect : Dialect or None
        Of a CSV file.
    sheet : str or None
        Of a workbook.
    """

    header: dict[str, str]
    header_row: int = 1
    dialect: Dialect | None = None
    sheet: str | None = None

    @property
    def code_page(self) -> str | None:
        """The encoding of a CSV file that is not in Unicode."""
        encoding = self.dialect.encoding if self.dialect else "utf"
        return None if encoding.startswith("utf") else encoding


# What the reader of each format yields: at least one block of rows, each with the file's layout.
Frames = Iterator[tuple[Layout, pl.DataFrame]]


class Table(NamedTuple):
    """The rows of a file, or a block of them.

    Attributes
    ----------
    cells : polars.DataFrame
        Null where empty. Every cell of a CSV file is text.
    rows : ndarray of shape (n_rows,)
        The number that a spreadsheet shows beside each row, ascending.
    layout : Layout
    subheader, footer : polars.DataFrame
        Units under the header; totals and footnotes under the table. They are written back, but
        are no data.
    """

    cells: pl.DataFrame
    rows: np.ndarray
    layout: Layout
    subheader: pl.DataFrame = pl.DataFrame()
    footer: pl.DataFrame = pl.DataFrame()

    @property
    def note_rows(self) -> int:
        """The number of rows that are no data."""
        return len(self.subheader) + len(self.footer)

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Put an error in the file's terms: its row numbers, and an encoding that may be wrong."""
        try:
            yield
        except InputError as error:
            if isinstance(error, CellError):
                error = error.renumbered(self.rows[error.row])
            if self.layout.code_page and not str(error).isascii():
                advice = f"If the file is not in {self.layout.code_page}, give its --encoding."
                error = InputError(f"{error} {advice}")
            raise error from None


def as_text(column: pl.Series) -> pl.Series:
    """Spell a column of any type as text, with whole numbers written as such."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() and "Binary" in str(column.dtype):
        # An image, say, on which polars' own JSON panics.
        cells = (cell and json.dumps(cell, default=_spell_object) for cell in column.to_list())
        return pl.Series(column.name, [cell or None for cell in cells], pl.String)
    if column.dtype.is_nested():
        wrapped = column.to_frame("_").to_struct(column.name).struct.json_encode()
        return wrapped.str.slice(len('{"_":')).str.strip_suffix("}").replace("null", None)
    if column.dtype == pl.Datetime:
        return column.dt.to_string().str.replace(r"\.0+\b", "")
    if column.dtype == pl.Duration:
        return pl.Series(column.name, list(map(_spell_duration, column)), pl.String)
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    return column.cast(pl.String)


def _spell_object(value: object) -> str:
    return value.hex() if isinstance(value, bytes) else str(value)


def _spell_duration(span: timedelta | None) -> str | None:
    """As a spreadsheet does: 30:00:00."""
    if span is None:
        return None
    hours, rest = divmod(abs(span), timedelta(hours=1))
    return f"{'-' * (span.days < 0)}{hours}{str(rest).removeprefix('0')}"

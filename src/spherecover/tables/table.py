"""A table as it stands in a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import polars as pl

from spherecover.columns.column import CellError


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
    footer : polars.DataFrame
        Totals and footnotes under the table. They are written back, but are no data.
    """

    cells: pl.DataFrame
    rows: np.ndarray
    layout: Layout
    footer: pl.DataFrame = pl.DataFrame()

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Put the spreadsheet's row number into an error about one of these cells."""
        try:
            yield
        except CellError as error:
            raise error.renumbered(int(self.rows[error.row])) from None


def as_text(column: pl.Series) -> pl.Series:
    """Spell a column of any type as text, with whole numbers written as such."""
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested():
        wrapped = column.to_frame("_").to_struct(column.name).struct.json_encode()
        return wrapped.str.slice(len('{"_":')).str.strip_suffix("}").replace("null", None)
    if column.dtype == pl.Datetime:
        return column.dt.to_string().str.replace(r"\.0+\b", "")
    if column.dtype == pl.Duration:
        return column.dt.to_string()
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    return column.cast(pl.String)

"""Writing a workbook, in which text is never a formula, a link or markup."""

import datetime as dt
import io
import math
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from spherecover.columns.column import POINT
from spherecover.columns.numbers import likely_mark
from spherecover.errors import InputError
from spherecover.progress import stage
from spherecover.tables.table import Layout, as_text

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS, _MOST_DIGITS = 1_048_575, 16_384, 32_767, 15
_TIME_FORMATS = {
    dt.date: "yyyy-mm-dd",
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


class _Shown(float):
    """A number, with the format that shows it as it was typed."""

    style: str


def check_room(n_rows: int, n_columns: int) -> None:
    """Refuse a table that no sheet can hold."""
    if n_rows > _MOST_ROWS or n_columns > _MOST_COLUMNS:
        raise InputError(
            f"An Excel sheet holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} columns, and this "
            "table is larger. Write a .csv or .parquet file."
        )


def write_excel(
    frames: Iterable[pl.DataFrame], header: Sequence[str], layout: Layout, file: BinaryIO
) -> None:
    """Write one sheet, row by row."""
    with TemporaryDirectory() as scratch:
        packed = io.BytesIO()
        options = {"constant_memory": True, "tmpdir": scratch, "remove_timezone": True}
        book = xlsxwriter.Workbook(packed, options)
        sheet = _add_sheet(book, layout.sheet, header)
        with closing(sheet.row_data_fh):  # after an error, packing the rows would be time lost
            written = 0
            for frame in frames:
                check_room(written + frame.height, frame.width)
                with stage("Filling the sheet", frame.height) as advance:
                    for row in zip(*(_values(column, layout) for column in frame), strict=True):
                        written += 1
                        sheet.write_row(written, 0, row)
                        advance(1)
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None
    file.write(packed.getbuffer())


def _add_sheet(book: xlsxwriter.Workbook, name: str | None, header: Sequence[str]) -> Any:
    """Start a sheet that knows how to write each type of cell."""
    sheet = book.add_worksheet(name)
    style = cache(lambda code: book.add_format({"num_format": code}))
    sheet.add_write_handler(str, _write_text)
    sheet.add_write_handler(_Shown, lambda s, i, j, x, *_: s.write_number(i, j, x, style(x.style)))
    for kind in _TIME_FORMATS:
        sheet.add_write_handler(
            kind, lambda s, i, j, x, *_: s.write_datetime(i, j, x, style(_TIME_FORMATS[type(x)]))
        )
    sheet.freeze_panes(1, 0)
    for j, cell in enumerate(header):
        sheet.set_column(j, j, min(max(len(cell) + 2, 19), 40))  # 19 fits a date with its time
    sheet.write_row(0, 0, header)
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    if len(text) > _MOST_CHARACTERS:
        raise InputError(
            f"An Excel cell holds {_MOST_CHARACTERS:,} characters, and one in column {column + 1} "
            f"has {len(text):,}. Write a .csv or .parquet file."
        )
    if text.startswith("<r>"):  # XlsxWriter would pass it on as XML
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text) if text else 0


def _values(column: pl.Series, layout: Layout) -> Iterable[Any]:
    """A column's cells as the Python objects that the sheet takes, made as they are needed."""
    dtype = column.dtype
    if dtype.is_float():
        shortest = column.cast(pl.String).cast(pl.Float64)  # a float32's 0.1, not 0.10000000149
        return (x if x is None or math.isfinite(x) else str(x) for x in shortest)
    if dtype.is_integer() or dtype.is_decimal():
        return (x if x is None or len(str(x)) <= _MOST_DIGITS else str(x) for x in column)
    if dtype in (pl.Date, pl.Datetime) and (column.dt.year() <= 1900).any():  # before Excel's time
        return as_text(column)
    if dtype.is_temporal() or dtype == pl.Boolean:
        return column
    return as_text(column) if dtype == pl.Binary else _with_numbers(as_text(column), layout)


def _with_numbers(text: pl.Series, layout: Layout) -> Iterable[Any]:
    """Turn a column's numbers from text into numbers, if the sheet can show each as typed.

    A column with ``007``, with both ``1.1`` and ``1.10``, or in which ``1.250`` could be 1250
    stays text. So does one that its own file stored as nothing but text.
    """
    mark = "," if layout.dialect and layout.dialect.decimal_comma else "."
    distinct = text.unique().drop_nulls()
    typed = distinct.filter(distinct.str.contains(r"^\W*[0-9]"))
    is_number = typed.str.contains(rf"^-?(0|[1-9][0-9]*)([{mark}][0-9]+)?$")
    is_number &= typed.str.count_matches("[0-9]") <= _MOST_DIGITS
    if layout.sheet:  # its numbers were spelt in full when they were read
        is_number |= typed.str.contains(r"^-?[0-9]+\.[0-9]{9,}$|^-?[1-9](\.[0-9]+)?e[-+][0-9]{2}$")
    if not is_number.all() or (layout.dialect is None and len(typed) == len(distinct)):
        return text
    if typed.str.contains(r"^-?(\d+|[1-9]\d{0,2}\.\d{3})$").all() and likely_mark(typed) != POINT:
        return text
    if typed.str.replace(",", ".").cast(pl.Float64).n_unique() < len(typed):
        return text
    cells = zip(text, text.is_in(typed.implode()), strict=True)
    return (_shown(cell.replace(",", ".")) if is_typed else cell for cell, is_typed in cells)


def _shown(cell: str) -> float:
    decimals = cell.partition(".")[2]
    if "e" in cell or (len(cell) < 8 and not decimals.endswith("0")):  # shows as typed anyway
        return float(cell)
    number = _Shown(cell)
    number.style = "0." + "0" * len(decimals) if decimals else "0"
    return number

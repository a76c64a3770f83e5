"""Reading a workbook. A column of one type keeps it; a mixed one becomes text."""

import datetime as dt
import io
import zipfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any, BinaryIO

import polars as pl
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from spherecover.columns.column import listed
from spherecover.errors import InputError
from spherecover.progress import stage
from spherecover.tables.header import SEARCHED_ROWS, count_names, find_header, name_columns
from spherecover.tables.opening import check_unpacked
from spherecover.tables.table import Frames, Layout
from spherecover.tables.waiting import in_background, result_of


def read_excel(file: BinaryIO, wanted: Collection[str], sheet: str | None) -> Frames:
    """Find the sheet and its header, and yield the rows under it."""
    with stage("Reading"):
        layout, body = _find_table(result_of(in_background(_open_sheets, file, sheet)), wanted)
        columns = zip(*body, strict=True) if body else repeat(())
        frame = pl.DataFrame(map(_column, layout.header, columns))
    yield layout, frame


def _open_sheets(file: BinaryIO, sheet: str | None) -> dict[str, CalamineSheet]:
    """Return the named sheet, or else all that are shown."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_unpacked(unpacked, file.seek(0, io.SEEK_END))
        if {"[Content_Types].xml", "content.xml"}.isdisjoint(archive.namelist()):
            raise InputError("it is an archive, and no workbook. Unpack it first.")
    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    if sheet is not None and sheet not in book.sheet_names:
        raise InputError(f"it has no sheet {sheet!r}, only {listed(book.sheet_names)}.")
    shown = [
        about.name
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    names = [sheet] if sheet else shown
    try:
        return {name: book.get_sheet_by_name(name, load_merged_cells=True) for name in names}
    except MergedCellsNotSupported:  # in OpenDocument
        return {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}


def _find_table(sheets: dict[str, CalamineSheet], wanted: Collection[str]) -> tuple[Layout, list]:
    heads = {
        name: [list(map(_spell, row)) for row in found.to_python(nrows=SEARCHED_ROWS)]
        for name, found in sheets.items()
    }
    sheet = _choose_sheet(heads, wanted)
    top = find_header(heads[sheet], wanted)
    first_row, first_column = sheets[sheet].start or (0, 0)
    layout = Layout(name_columns(heads[sheet][top]), first_row + top + 1, sheet=sheet)
    body = sheets[sheet].to_python(preserve_errors=True, empty_as_none=True)[top + 1 :]
    with suppress(MergedCellsNotSupported):
        for (row, column), (last_row, _) in sheets[sheet].merged_cell_ranges:
            _fill_down(body, row - layout.header_row, last_row - row, column - first_column)
    return layout, body


def _fill_down(body: list[list[Any]], row: int, count: int, column: int) -> None:
    """A cell that is merged over several rows shows in each, but is stored in the first."""
    if 0 <= row < len(body) and 0 <= column < len(body[row]):
        for cells in body[row + 1 : row + 1 + count]:
            cells[column] = body[row][column]


def _choose_sheet(heads: dict[str, list[list[str]]], wanted: Collection[str]) -> str:
    """Take the one sheet that has the wanted names or, failing that, the one with a table."""
    merits = {
        name: (
            count_names(rows[find_header(rows, wanted)], wanted),
            min(len(rows), len(rows[0])) > 1,
        )
        for name, rows in heads.items()
        if any(cell.strip() for row in rows for cell in row)
    }
    best = [name for name, merit in merits.items() if merit == max(merits.values())]
    if len(best) > 1:
        raise InputError(f"the table could be on any of {listed(best)}. Choose with --sheet.")
    if not best:
        raise InputError("it holds no table.")
    return best[0]


def _column(name: str, cells: Sequence[Any]) -> pl.Series:
    types = set(map(type, cells)) - {type(None)}
    if types and types <= {int, float}:
        numbers = pl.Series(name, cells, pl.Float64)
        is_whole = ((numbers == numbers.round()) & (numbers.abs() < 2**53)).all()
        return numbers.cast(pl.Int64) if is_whole else numbers
    if types == {dt.date, dt.datetime}:  # midnight arrives as a date
        return pl.Series(name, cells, pl.Datetime, strict=False)
    if len(types) == 1 and not types & {str, CellError}:
        return pl.Series(name, cells)
    return pl.Series(name, [_spell(cell) or None for cell in cells], pl.String)


def _spell(cell: Any) -> str:
    match cell:
        case None:
            return ""
        case CellError():
            return cell.value
        case bool():
            return str(cell).upper()
        case float():
            return repr(cell).removesuffix(".0")
    return str(cell)

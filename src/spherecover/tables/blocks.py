"""Any file as blocks of rows, or as one table."""

import os
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl
from python_calamine import CalamineError

from spherecover.errors import InputError
from spherecover.limits import MAX_CELL_CHARACTERS
from spherecover.tables.arrays import check_cells, read_npy, read_parquet
from spherecover.tables.csv_input import read_csv
from spherecover.tables.excel_input import read_excel
from spherecover.tables.opening import STANDARD_STREAM, first_bytes, open_bytes
from spherecover.tables.table import Frames, Table, as_text

FilePath = str | os.PathLike[str]

_TOTALS = re.compile(
    r"(?i)\s*((grand )?totals?|totale|totaal|sum|summe|gesamt|итого|всего|合计|总计|合計|합계)"
    r"[:：\s]*"
)


def read_blocks(
    path: FilePath,
    wanted: Collection[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    whole: bool = False,
) -> Iterator[Table]:
    """Yield the rows under the header, empty ones too. The ``wanted`` names find the header."""
    path = Path(path)
    name = "standard input" if path == STANDARD_STREAM else str(path)
    with _naming(name), open_bytes(path) as file:
        done = 0
        for layout, frame in _read_format(file, wanted, sheet, encoding, whole):
            rows = layout.header_row + 1 + done + np.arange(frame.height)
            done += frame.height
            check_cells(whole * done * frame.width)
            _check_cell_sizes(frame, rows)
            yield Table(frame, rows, layout)


def data_rows(blocks: Iterable[Table]) -> Iterator[Table]:
    """Leave out empty rows, and set a closing row of totals apart."""
    filled = (block for block in map(_without_empty_rows, blocks) if len(block.rows))
    block = None
    for block, following in pairwise(chain(filled, [None])):
        assert block is not None
        yield block if following is not None else _without_totals(block)
    if block is None:
        raise InputError("The table has a header, but no rows.")


def join(blocks: Iterable[Table]) -> Table:
    """Make one table of a file's blocks."""
    blocks = list(blocks)
    return blocks[-1]._replace(
        cells=pl.concat([block.cells for block in blocks], rechunk=False),
        rows=np.concatenate([block.rows for block in blocks]),
    )


def _read_format(
    file: BinaryIO, wanted: Collection[str], sheet: str | None, encoding: str | None, whole: bool
) -> Frames:
    """Go by the content: exports often carry the wrong extension, and pipes none."""
    start = first_bytes(file)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_excel(file, wanted, sheet)
    if sheet is not None:
        raise InputError("it is no workbook, so --sheet does not apply.")
    if re.match(rb"PAR1[^\t\n\r -~]", start):
        return read_parquet(file, whole)
    if start.startswith(b"\x93NUMPY"):
        return read_npy(file)
    return read_csv(file, wanted, encoding)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Report whatever a reader finds wrong under the name of the file."""
    try:
        yield
    except UnicodeError as error:
        cause = f"it is not all {getattr(error, 'encoding', 'one')} text. Give its --encoding."
    except OSError as error:
        cause = f"{error.strerror or error}."
    except InputError as error:
        cause = str(error)
    except (
        CalamineError,
        EOFError,
        pl.exceptions.PolarsError,
        zipfile.BadZipFile,
        zlib.error,
    ) as e:
        cause = f"{str(e).splitlines()[0].rstrip('.')}."
    else:
        return
    raise InputError(f"Cannot read {name}: {cause}") from None


def _check_cell_sizes(frame: pl.DataFrame, rows: np.ndarray) -> None:
    for column in frame:
        if column.dtype == pl.String and (column.str.len_bytes() > MAX_CELL_CHARACTERS).any():
            for position in (column.str.len_chars() > MAX_CELL_CHARACTERS).arg_true():
                raise InputError(
                    f"the cell in row {rows[position]}, column {column.name!r} is longer than "
                    f"the limit of {MAX_CELL_CHARACTERS:,} characters."
                )


def _without_empty_rows(table: Table) -> Table:
    """Drop the gaps that people leave in a sheet. In Parquet, a row of nulls is a record."""
    if table.layout.dialect is None and table.layout.sheet is None:
        return table
    empty = np.arange(len(table.rows))
    for column in table.cells:
        empty = empty[(as_text(column.gather(empty)).str.strip_chars() == "").fill_null(True)]
        if not len(empty):
            return table
    kept = np.delete(np.arange(len(table.rows)), empty)
    return table._replace(cells=table.cells[kept], rows=table.rows[kept])


def _without_totals(table: Table) -> Table:
    """A row of totals is a word such as "Total", which no other row has there, and then numbers."""
    cells = table.cells
    filled = [(name, x) for name, x in cells.row(-1, named=True).items() if x is not None]
    if len(cells) < 2 or len(filled) < 2 or not _TOTALS.fullmatch(str(filled[0][1])):
        return table
    (name, word), *sums = filled
    if (cells[name] == word).sum() > 1 or any(re.search(r"[^\W\d]{2}", str(x)) for _, x in sums):
        return table
    return Table(cells[:-1], table.rows[:-1], table.layout, cells[-1:])

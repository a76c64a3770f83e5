"""Any file as blocks of rows."""

import os
import re
import zipfile
import zlib
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl
from python_calamine import CalamineError

from spherecover.errors import InputError
from spherecover.tables.arrays import read_npy, read_parquet
from spherecover.tables.csv_input import read_csv
from spherecover.tables.excel_input import read_excel
from spherecover.tables.header import check_header, count_names
from spherecover.tables.opening import STANDARD_STREAM, first_bytes, open_bytes
from spherecover.tables.sizes import check_cell_lengths, check_cells
from spherecover.tables.table import Frames, Table

FilePath = str | os.PathLike[str]

_MARKUP = re.compile(rb'(?i)(\xef\xbb\xbf)?\s*(<(html|!doctype|\?xml|table)\b|\[?\s*\{\s*")')


def read_blocks(
    path: FilePath,
    wanted: Collection[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    whole: bool = False,
) -> Generator[Table]:
    """Yield the rows under the header, empty ones too. The ``wanted`` names find the header."""
    path = Path(path)
    name = "standard input" if path == STANDARD_STREAM else str(path)
    with _naming(name), open_bytes(path) as file:
        done = 0
        for layout, frame in _read_format(file, wanted, sheet, encoding, whole):
            if not done and not count_names(list(layout.header), wanted):
                check_header([cell.strip() for cell in layout.header.values()])
            rows = layout.header_row + 1 + done + np.arange(frame.height)
            done += frame.height
            if whole:
                check_cells(done * frame.width)
            check_cell_lengths(frame, rows)
            yield Table(frame, rows, layout)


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
    if _MARKUP.match(start):
        raise InputError("it is HTML, XML or JSON. Save it as CSV, Excel or Parquet.")
    return read_csv(file, wanted, encoding, whole)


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
    ) as error:
        cause = f"{str(error).splitlines()[0].rstrip('.')}."
    else:
        return
    raise InputError(f"Cannot read {name}: {cause}") from None

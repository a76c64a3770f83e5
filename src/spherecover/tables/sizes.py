"""The limits on a table's cells, each checked as early as the format allows."""

import os
from typing import BinaryIO

import numpy as np
import polars as pl

from spherecover.errors import InputError
from spherecover.limits import MAX_CELL_CHARACTERS, MAX_CELLS

_PIECES, _PIECE_BYTES = 32, 1 << 16


def check_cells(n_cells: int) -> None:
    """Refuse a table that is too large to read whole."""
    if n_cells > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} cells, the limit for fitting in memory.")


def estimate_cells(file: BinaryIO, separators: str) -> int:
    """Judge a CSV file by pieces from all over it. Memory would run out before a count ended."""
    size = os.fstat(file.fileno()).st_size  # of a gzip file, too little: that errs on the safe side
    if size <= MAX_CELLS:  # a cell takes a byte at least
        return size
    sample = b""
    for piece in range(_PIECES):
        file.seek(piece * size // _PIECES)
        sample += file.read(_PIECE_BYTES)
    file.seek(0)
    cell_ends = max(map(sample.count, separators.encode())) + sample.count(b"\n")
    return size * cell_ends // len(sample)


def check_cell_lengths(frame: pl.DataFrame, rows: np.ndarray) -> None:
    """Refuse a cell that is too long, under its number in ``rows``."""
    for column in frame:
        # Asking for a column's size is far cheaper than measuring its cells.
        if column.dtype == pl.String and column.estimated_size() > MAX_CELL_CHARACTERS:
            for position in (column.str.len_chars() > MAX_CELL_CHARACTERS).arg_true():
                raise InputError(
                    f"the cell in row {rows[position]}, column {column.name!r} is longer than "
                    f"the limit of {MAX_CELL_CHARACTERS:,} characters."
                )

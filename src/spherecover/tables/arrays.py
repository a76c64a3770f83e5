"""Parquet and ``.npy``, whose cells have types and need no finding."""

from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from spherecover.errors import InputError
from spherecover.limits import MAX_CELLS
from spherecover.tables.header import check_width
from spherecover.tables.table import Layout

EMBEDDING = "embedding"
BLOCK_CELLS = 1 << 20


def read_parquet(file: BinaryIO, whole: bool) -> tuple[Layout, Iterator[pl.DataFrame]]:
    """Return a Parquet file's rows, whole or in blocks."""
    scan = pl.scan_parquet(file)
    names = scan.collect_schema().names()
    check_width(len(names))
    layout = Layout({name: name for name in names})
    n_rows = scan.select(pl.len()).collect().item()
    if whole:
        check_cells(n_rows * len(names))
        return layout, iter([scan.collect()])
    step = BLOCK_CELLS // len(names) + 1
    return layout, (scan.slice(start, step).collect() for start in range(0, n_rows, step))


def read_npy(file: BinaryIO) -> tuple[Layout, Iterator[pl.DataFrame]]:
    """Return a matrix as one column of embeddings, and a vector as one plain column."""
    try:
        array = np.load(file, allow_pickle=False)
    except (ValueError, MemoryError) as error:
        raise InputError(f"it is damaged, too large, or holds Python objects ({error}).") from None
    if array.ndim == 2 and array.dtype.kind in "biuf" and array.size:
        check_width(array.shape[1])
        column = pl.Series(EMBEDDING, array.astype(np.result_type(array, np.float32), copy=False))
    elif array.ndim == 1 and array.dtype.kind in "biufU":
        column = pl.Series("value", array.tolist())
    else:
        raise InputError(
            f"it holds {array.dtype} of shape {array.shape}, and not a matrix of numbers."
        )
    return Layout({column.name: column.name}), iter([column.to_frame()])


def check_cells(n_cells: int) -> None:
    """Refuse a table that is too large to read whole."""
    if n_cells > MAX_CELLS:
        raise InputError(f"it has more than {MAX_CELLS:,} cells, the limit for fitting in memory.")


def write_parquet(frames: Iterator[pl.DataFrame], file: BinaryIO) -> None:
    """Write blocks of rows as they come."""
    first = next(frames)
    source = register_io_source(lambda *_: chain([first], frames), schema=first.schema)
    source.sink_parquet(file)

"""Parquet and ``.npy``, whose cells have types and need no finding."""

from collections.abc import Iterator
from concurrent.futures import wait
from itertools import chain, takewhile
from threading import Event
from typing import BinaryIO

import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from spherecover.errors import InputError
from spherecover.progress import stage
from spherecover.tables.header import check_width, name_columns
from spherecover.tables.sizes import check_cells
from spherecover.tables.table import Frames, Layout
from spherecover.tables.waiting import in_background, result_of

EMBEDDING = "embedding"
BLOCK_BYTES = 1 << 24
_ROW_OVERHEAD = 200  # bytes for the answers, and the work behind them


def read_parquet(file: BinaryIO, whole: bool) -> Frames:
    """Yield a Parquet file's rows, whole or in blocks."""
    scan = pl.scan_parquet(file)
    names = scan.collect_schema().names()
    layout = Layout(name_columns(names))
    n_rows = scan.select(pl.len()).collect().item()
    if whole:
        check_cells(n_rows * len(names))
    start, step = 0, n_rows + 1 if whole else 1000
    with stage("Reading", n_rows) as advance:
        while start < max(n_rows, 1):
            block = scan.slice(start, step).collect()
            block.columns = list(layout.header)
            start += step
            # Each block is sized by the one before: a row can be three numbers or an embedding.
            step = BLOCK_BYTES // (int(block.estimated_size()) // step + _ROW_OVERHEAD) + 1
            advance(len(block))
            yield layout, block


def read_npy(file: BinaryIO) -> Frames:
    """Yield a matrix as one column of embeddings, and a vector as one plain column."""
    try:
        array = np.load(file, allow_pickle=False)
    except (ValueError, MemoryError) as error:
        raise InputError(f"it is damaged, too large, or holds Python objects ({error}).") from None
    if array.shape[1:] == (1,):
        array = array.ravel()
    if array.ndim == 2 and array.dtype.kind in "biuf" and array.size:
        check_width(array.shape[1])
        column = pl.Series(EMBEDDING, array.astype(np.result_type(array, np.float32), copy=False))
    elif array.ndim == 1 and array.dtype.kind in "biufU":
        column = pl.Series("value", array.tolist())
    else:
        raise InputError(
            f"it holds {array.dtype} of shape {array.shape}, and not a matrix of numbers."
        )
    yield Layout({column.name: column.name}), column.to_frame()


def write_parquet(frames: Iterator[pl.DataFrame], header: list[str], file: BinaryIO) -> None:
    """Write blocks of rows as they come, under the header as typed if Parquet allows it."""
    if len(set(header)) == len(header):
        frames = (pl.DataFrame(dict(zip(header, frame, strict=True))) for frame in frames)
    first, stopped = next(frames), Event()
    blocks = takewhile(lambda _: not stopped.is_set(), chain([first], frames))
    source = register_io_source(lambda *_: blocks, schema=first.schema)
    writing = in_background(source.sink_parquet, file)
    try:
        result_of(writing)
    except pl.exceptions.ComputeError as error:  # how polars reports a full disk
        raise OSError(str(error).rpartition(": ")[2]) from None
    finally:
        stopped.set()
        wait([writing])  # the file must stay open until polars lets go of it

"""The pieces of a table: a stretch of a Parquet file, or a partition of a Dask frame."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import numpy as np
import polars as pl
from dask.delayed import delayed
from dask.utils import natural_sort_key

from spherecover.columns.frames import as_table
from spherecover.distributed.cluster import run
from spherecover.errors import InputError
from spherecover.tables.header import check_width, require_column
from spherecover.tables.table import Layout, Table

if TYPE_CHECKING:
    import pandas as pd

PARTITION_BYTES = 1 << 26
MEASURED_ROWS = 100  # which tell the size of a row
_ROW_OVERHEAD = 100  # bytes for the answers
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


class Partition(ABC):
    """Rows that one task holds in memory. ``first_row`` is the number that messages give it."""

    name: str
    first_row: int

    @abstractmethod
    def cells(self, rows: np.ndarray | slice = slice(None)) -> pl.DataFrame:
        """Return the rows at these positions."""

    @abstractmethod
    def labels(self, target: str) -> pl.Series:
        """Return the target column alone."""

    def table(self, rows: np.ndarray | None = None) -> Table:
        """Return the rows, all of them by default, with their numbers."""
        cells = self.cells() if rows is None else self.cells(rows)
        numbers = self.first_row + (np.arange(len(cells)) if rows is None else rows)
        return Table(cells, numbers, Layout({name: name for name in cells.columns}))


class FilePartition(Partition):
    """A stretch of a file. Folders such as ``year=2026`` on the way to it give it columns."""

    def __init__(self, path: Path, relative: Path, start: int, length: int, output: Path) -> None:
        self.path, self.start, self.length, self.output = path, start, length, output
        self.name, self.first_row = str(relative), start + 2  # as if under a header
        keys = (unquote(folder).partition("=") for folder in relative.parent.parts)
        self.keys = {key: value for key, equals, value in keys if equals}

    def cells(self, rows: np.ndarray | slice = slice(None)) -> pl.DataFrame:
        scan = self._scan()
        return scan[rows].collect() if isinstance(rows, slice) else scan.collect()[rows]

    def labels(self, target: str) -> pl.Series:
        scan = self._scan()
        column = require_column(target, {name: name for name in scan.collect_schema()})
        return scan.select(pl.selectors.by_name(column)).collect().to_series()

    def path_columns(self) -> list[str]:
        """Name the columns that only the folders hold."""
        own = _scan(self.path).collect_schema()
        return [key for key in self.keys if key not in own]

    def _scan(self) -> pl.LazyFrame:
        added = (
            pl.lit(self.keys[key]).replace(_NULL_KEY, None).alias(key)
            for key in self.path_columns()
        )
        return _scan(self.path).slice(self.start, self.length).with_columns(added)


class FramePartition(Partition):
    """A partition of a Dask frame."""

    def __init__(self, frame: "pd.DataFrame", number: int) -> None:
        self.frame, self.name, self.first_row = frame, f"partition {number}", 0

    def cells(self, rows: np.ndarray | slice = slice(None)) -> pl.DataFrame:
        chosen = self.frame.iloc[rows]
        return pl.DataFrame(as_table(chosen) if len(chosen) else None)

    def labels(self, target: str) -> pl.Series:
        names = [str(name) for name in self.frame.columns]
        column = require_column(target, dict(zip(names, names, strict=True)))
        return pl.Series(column, pl.from_pandas(self.frame.iloc[:, names.index(column)]))


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Say which file or partition an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"In {name}: {error}") from None
    # A panic is no Exception, and a Dask client that is sent one waits for ever.
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"Cannot read {name}: {str(error).splitlines()[0]}") from None


def split_folder(folder: Path) -> list[FilePartition]:
    """Cut a folder's files into partitions. A large file gives several, each with an output."""
    files = sorted(_visible_files(folder, Path()), key=lambda path: natural_sort_key(str(path)))
    root, partitions = folder.absolute(), []
    sizes = run([delayed(_measure)(root, relative) for relative in files], "Opening the files")
    for relative, (n_rows, n_bytes) in zip(files, sizes, strict=True):
        length = math.ceil(n_rows / max(1, round(n_bytes / PARTITION_BYTES)))
        for start in range(0, n_rows, length or 1):
            name = f"{relative.stem}.from-{start:012}" if length < n_rows else relative.stem
            output = relative.with_stem(name)
            partitions.append(FilePartition(root / relative, relative, start, length, output))
    if not partitions:
        raise InputError(f"The folder {folder} holds no rows.")
    if len({partition.output for partition in partitions}) < len(partitions):
        raise InputError(f"The folder {folder} holds both a file and pieces of it.")
    return partitions


def row_bytes(cells: pl.DataFrame) -> float:
    """The memory that a row takes."""
    return cells.estimated_size() / max(len(cells), 1)


def _measure(folder: Path, relative: Path) -> tuple[int, float]:
    """Return a file's rows, and the memory that they take with their answers."""
    scan = _scan(folder / relative)
    with naming(str(relative)):
        n_rows, head = scan.select(pl.len()).collect().item(), scan.head(MEASURED_ROWS).collect()
        check_width(head.width)
    return n_rows, n_rows * (row_bytes(head) + _ROW_OVERHEAD)


def _visible_files(folder: Path, inside: Path) -> Iterator[Path]:
    """Pass over ``_SUCCESS``, ``.crc`` files and their like, as other readers do."""
    for entry in os.scandir(folder / inside):
        if entry.name.startswith((".", "_")) and "=" not in entry.name:
            continue
        if entry.is_dir():
            yield from _visible_files(folder, inside / entry.name)
        else:
            yield inside / entry.name


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)

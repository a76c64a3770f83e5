"""A table's rows back into a file, with the answers beside them."""

import gzip
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import polars as pl

from spherecover.atomic import atomic_write
from spherecover.columns.leaks import ANSWERS, STATUSES
from spherecover.columns.spelling import fold_name
from spherecover.errors import InputError
from spherecover.estimators.answers import Decisions
from spherecover.progress import stage
from spherecover.tables import excel_output
from spherecover.tables.arrays import write_parquet
from spherecover.tables.blocks import FilePath
from spherecover.tables.csv_output import csv_bytes, defuse
from spherecover.tables.opening import STANDARD_STREAM
from spherecover.tables.printable import printable
from spherecover.tables.table import Dialect, Layout, Table

_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".csv.gz", ".tsv.gz")


def with_answers(table: Table, decisions: Decisions, min_confidence: float = 0.0) -> Table:
    """Add ``predicted``, ``confidence`` and ``status``. A less confident label is left blank.

    If the table has one of those names already, all three get a suffix: ``predicted_2``.
    """
    confidence = np.round(decisions.confidence.astype(float), 4)
    doubtful = (confidence < min_confidence) & (decisions.status != "given")
    is_status = [decisions.status == status for status in STATUSES]  # faster than converting them
    answers = (
        _series(decisions.label).set(pl.Series(doubtful), None),
        pl.Series(confidence),
        pl.Series(STATUSES).gather(np.select(is_status, range(len(STATUSES)))),
    )
    added = map(pl.Series.alias, answers, added_names(table.layout.header))
    return table._replace(cells=table.cells.with_columns(added))


def added_names(columns: Iterable[str]) -> list[str]:
    """Return the names that the three added columns take beside a table's own."""
    taken = set(map(fold_name, columns))
    suffixes = chain([""], (f"_{n}" for n in count(2)))
    choices = ([name + suffix for name in ANSWERS] for suffix in suffixes)
    return next(names for names in choices if taken.isdisjoint(map(fold_name, names)))


def check_room(table: Table, path: FilePath | None) -> None:
    """Refuse, before any work, a table that the output's format cannot hold with its answers."""
    if _format(Path(path or STANDARD_STREAM)) == ".xlsx":
        excel_output.check_room(table.cells.height, table.cells.width + len(ANSWERS))


@contextmanager
def table_writer(path: FilePath | None) -> Iterator[Callable[[Iterable[Table]], None]]:
    """Yield a function that writes blocks of rows to ``path``, or to standard output.

    The extension sets the format. A path that cannot be written is refused on entry, and the file
    appears, whole, only when the block ends without an error.
    """
    path = Path(path or STANDARD_STREAM)
    extension = _format(path)
    if path == STANDARD_STREAM:
        yield partial(_write, sys.stdout.buffer, extension)
        sys.stdout.buffer.flush()
        return
    with atomic_write(path) as draft:

        def write(blocks: Iterable[Table]) -> None:
            try:
                with draft.open("wb") as file:
                    _write(file, extension, blocks)
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None

        yield write


def _series(values: np.ndarray) -> pl.Series:
    return pl.Series(values.tolist(), strict=False) if values.dtype == object else pl.Series(values)


def _format(path: Path) -> str:
    for extension in _FORMATS:
        if path.name.lower().endswith(extension):
            return extension
    if path.suffix:
        raise InputError(f"Cannot write {path}: its name must end in {', '.join(_FORMATS)}.")
    return ""


def _write(file: BinaryIO, extension: str, blocks: Iterable[Table]) -> None:
    blocks = iter(blocks)
    first = next(blocks)
    layout = first.layout
    header = [layout.header.get(name, name) for name in first.cells.columns]
    frames = map(_with_notes, chain([first], blocks))
    del first
    with stage("Writing"):
        if extension == ".parquet":
            write_parquet(frames, header, file)
        elif extension == ".xlsx":
            excel_output.write_excel(frames, header, layout, file)
        else:
            _write_csv(frames, header, layout, extension, file)


def _with_notes(table: Table) -> pl.DataFrame:
    parts = [part for part in (table.subheader, table.cells, table.footer) if part.width]
    return pl.concat(parts, how="diagonal") if table.note_rows else table.cells


def _write_csv(
    frames: Iterable[pl.DataFrame],
    header: list[str],
    layout: Layout,
    extension: str,
    file: BinaryIO,
) -> None:
    # Excel takes a file for UTF-8 only by its byte-order mark.
    dialect = layout.dialect or Dialect(bom=bool(layout.sheet and extension))
    if extension.startswith(".tsv"):
        dialect = dialect._replace(separator="\t")
    # Cells that were in a CSV file already stay as they are. Any other text must not start to run.
    own = layout.header if layout.dialect else {}
    header = header if own else defuse(pl.Series(header)).to_list()
    frames = (f.with_columns(defuse(c) for c in f if c.name not in own) for f in frames)
    if file.isatty():
        pieces = csv_bytes(frames, header, Dialect(dialect.separator))
        sys.stdout.writelines(printable(piece.decode()) for piece in pieces)
        return
    packed = extension.endswith(".gz")
    with gzip.GzipFile("", "wb", 4, file) if packed else nullcontext(file) as out:
        for piece in csv_bytes(frames, header, dialect):
            cast(BinaryIO, out).write(piece)

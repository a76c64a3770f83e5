"""The rows of data, apart from the gaps, totals and footnotes that people put among them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from spherecover.errors import InputError
from spherecover.tables.table import Table, as_text

_LONGEST_FOOTER = 10
_TOTAL = re.compile(
    r"(?i)\s*((grand )?totals?|totale|totaal|sum|summe|gesamt|итого|всего|合计|总计|合計|합계)"
    r"[:：\s]*"
)
_NOTE = re.compile(r"(?i)```|\*|(sources?|notes?|注|来源)\s*[:：]")
_WORD = re.compile(r"[^\W\d]{2}")


def data_rows(blocks: Iterable[Table]) -> Iterator[Table]:
    """Leave out empty rows, and set the last block's footer apart."""
    held = None
    for block in map(_without_empty_rows, blocks):
        if held is not None and len(block.rows) <= _LONGEST_FOOTER:
            held = join([held, block])
        elif len(block.rows):
            if held is not None:
                yield held
            held = block
    if held is None:
        raise InputError("The table has a header, but no rows.")
    yield _without_footer(held) if _is_typed_by_hand(held) else held


def join(blocks: Iterable[Table]) -> Table:
    """Make one table of a file's blocks."""
    blocks = list(blocks)
    return blocks[-1]._replace(
        cells=pl.concat([block.cells for block in blocks], rechunk=False),
        rows=np.concatenate([block.rows for block in blocks]),
    )


def _is_typed_by_hand(table: Table) -> bool:
    """In Parquet and ``.npy`` every row is a record, even one of nulls."""
    return table.layout.dialect is not None or table.layout.sheet is not None


def _without_empty_rows(table: Table) -> Table:
    if not _is_typed_by_hand(table):
        return table
    empty = np.arange(len(table.rows))
    for column in sorted(table.cells, key=pl.Series.null_count):  # the fullest settles most rows
        cells = column.gather(empty)
        if cells.count():
            empty = empty[(as_text(cells).str.strip_chars() == "").fill_null(True)]
        if not len(empty):
            return table
    kept = np.delete(np.arange(len(table.rows)), empty)
    return table._replace(cells=table.cells[kept], rows=table.rows[kept])


def _without_footer(table: Table) -> Table:
    """Cut off the last rows if each is a footnote or a row of totals."""
    cells, rows = table.cells, table.rows
    if cells.dtypes[0] != pl.String:
        return table
    end = len(rows)
    for start in range(len(rows) - 1, max(0, len(rows) - 1 - _LONGEST_FOOTER), -1):
        first, *others = cells.row(start)
        others = [cell for cell in others if cell is not None]
        if first is None or (cells.to_series() == first).sum() > 1:
            break
        if _is_totals(first, others):
            end = start
        elif others:
            break
        elif _is_note(first, rows[start] > rows[start - 1] + 1) and _has_full_rows(cells[:start]):
            end = start  # with any lone cells under it: a note can run over several lines
    return Table(cells[:end], rows[:end], table.layout, cells[end:])


def _is_totals(first: str, others: list[Any]) -> bool:
    return bool(_TOTAL.fullmatch(first) and others) and not _WORD.search(" ".join(map(str, others)))


def _is_note(cell: str, after_gap: bool) -> bool:
    return bool(_NOTE.match(cell) or (after_gap and _WORD.search(cell)))


def _has_full_rows(cells: pl.DataFrame) -> bool:
    """Whether a cell alone in its row is unheard of, as it is not in a table of texts to label."""
    others = cells[-1000:, 1:]
    return (
        others.width > 1 and others.select(pl.any_horizontal(pl.all().is_not_null()).all()).item()
    )

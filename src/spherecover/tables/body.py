"""The rows of data, apart from the gaps, units, totals and footnotes that people put among them."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl

from spherecover.columns.spelling import MISSING, fold_cell
from spherecover.errors import InputError
from spherecover.tables.table import Table, as_text

_DEEPEST = 2  # rows of a subheader
_LONGEST_FOOTER = 10
_PADDING = " \ufeff"
_FILLER = r"^[\s\x00\x1a]*$|^\s*:?-{3,}:?\s*$"
_TOTAL = re.compile(
    r"(?i)\s*((grand )?totals?|totale|totaal|sum|summe|gesamt|итого|всего|合计|总计|合計|합계"
    r"|mean|average|avg|median|mittelwert|moyenne|平均值?)[:：\s]*"
)
_STATISTIC = re.compile(r"(?i)s\.?d\.?|std?\.? ?dev\.?|min|max|count")  # or a state, or a name
_NOTE = re.compile(r"(?i)```|\*|\(\d+ rows?\b|(sources?|notes?|注|来源)\s*[:：]")
_NO_UNIT = re.compile(r"[\[(]?[-–—]+[\])]?")
_FIGURE = re.compile(r"\W*\d[\W\d]*([et][\W\d]+)?")  # a folded number, amount or date
_WORD = re.compile(r"[^\W\d]{2}")


def data_rows(blocks: Iterable[Table]) -> Iterator[Table]:
    """Leave out rows that hold nothing, and set the subheader and the footer apart."""
    held = None
    for block in map(_without_fillers, blocks):
        if held is None:
            held = _without_subheader(block) if len(block.rows) else None
        elif len(block.rows) <= _LONGEST_FOOTER:
            held = join([held, block])
        else:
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
        subheader=blocks[0].subheader,
    )


def _is_typed_by_hand(table: Table) -> bool:
    """In Parquet and ``.npy`` every row is a record, even one of nulls."""
    return table.layout.dialect is not None or table.layout.sheet is not None


def _without_fillers(table: Table) -> Table:
    """Pass over empty rows, ruled lines, and the header again where two files were joined."""
    if not _is_typed_by_hand(table):
        return table
    header = {name: cell.strip(_PADDING) for name, cell in table.layout.header.items()}
    fillers = _rows_where(table.cells, lambda text: text.str.contains(_FILLER))
    if len(header) > 1 and any(map(_WORD.search, header.values())):
        again = _rows_where(
            table.cells, lambda text: text.str.strip_chars(_PADDING) == header[text.name]
        )
        fillers = np.union1d(fillers, again)
    if not len(fillers):
        return table
    kept = np.delete(np.arange(len(table.rows)), fillers)
    return table._replace(cells=table.cells[kept], rows=table.rows[kept])


def _rows_where(cells: pl.DataFrame, test: Callable[[pl.Series], pl.Series]) -> np.ndarray:
    """Find the rows in which every cell passes a test."""
    found = np.arange(len(cells))
    for column in sorted(cells, key=pl.Series.null_count):  # the fullest settles most rows
        found = found[test(as_text(column.gather(found)).fill_null(""))]
        if not len(found):
            break
    return found


def _without_subheader(table: Table) -> Table:
    """Set apart first rows of units or questions. They have no figure over a column of figures."""
    if not _is_typed_by_hand(table):
        return table
    cells = table.cells
    head = {
        column.name: [fold_cell((cell or "")[:100]) for cell in as_text(column)]
        for column in cells[:30, :200]
    }
    figures = [name for name, column in head.items() if _are_figures(column[_DEEPEST:])]

    def is_subheader(row: int) -> bool:
        filled = {name: column[row] for name, column in head.items() if column[row]}
        dashes = [name for name, cell in filled.items() if _NO_UNIT.fullmatch(cell)]
        words = [n for n in figures if head[n][row] not in MISSING and n not in dashes]
        for name in words:  # a word that comes again, as "refused" would, stands in a row of data
            column = cells[name]
            if re.match(r"\W*\d", filled[name]) or (column[_DEEPEST:] == column[row]).any():
                return False
        return len(words) > 1 or 0 < len(filled) == len(words) + len(dashes)

    depth = len(list(takewhile(is_subheader, range(_DEEPEST)))) if figures else 0
    return table._replace(cells=cells[depth:], rows=table.rows[depth:], subheader=cells[:depth])


def _are_figures(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell not in MISSING]
    return len(filled) > 1 and all(map(_FIGURE.fullmatch, filled))


def _without_footer(table: Table) -> Table:
    """Cut off the last rows if each is a footnote or a row of totals."""
    cells, rows = table.cells, table.rows
    end = len(rows)
    for start in range(len(rows) - 1, max(0, len(rows) - 1 - _LONGEST_FOOTER), -1):
        filled = {name: c for name, c in cells.row(start, named=True).items() if c is not None}
        (name, *_), (first, *others) = filled, filled.values()
        if not isinstance(first, str) or (cells[name] == first).sum() > 1:
            break
        if _is_totals(first, others):
            end = start
        elif _STATISTIC.fullmatch(first):
            continue  # it goes only with a row of totals above it
        elif others or name != cells.columns[0]:
            break
        elif _is_note(first, rows[start] > rows[start - 1] + 1) and _has_full_rows(cells[:start]):
            end = start  # with any lone cells under it: a note can run over several lines
    return table._replace(cells=cells[:end], rows=rows[:end], footer=cells[end:])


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

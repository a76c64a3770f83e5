"""The short cut for columns that a program wrote: one cast each, all in parallel."""

import re
from datetime import datetime

import polars as pl

from spherecover.columns.column import COMMA, POINT, Column
from spherecover.columns.numbers import FRACTION
from spherecover.columns.spelling import MISSING, TRUTH

_HEAD = 100
_MARKERS = [*MISSING, *(marker.upper() for marker in MISSING)]
_NUMBER = re.compile(r"^-?\d+([.,]\d+)?([eE][-+]?\d+)?$", re.MULTILINE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:([T ])\d\d:\d\d:\d\d(\.\d+)?)?$", re.MULTILINE)
_FRACTION = re.compile(rf"^-?{FRACTION}$", re.MULTILINE)


def read_plain(
    texts: list[tuple[pl.Series, Column]],
) -> tuple[dict[str, pl.Series], dict[str, tuple[str, ...]]]:
    """Read the columns of plain numbers, ISO dates or booleans. Return their decimal marks too.

    The first rows only propose a cast. It is kept if it reads every filled cell, and then the
    full parser would have given the same values.
    """
    casts: list[pl.Expr] = []
    marks, sources = {}, {}
    for cells, column in texts:
        if cells.dtype != pl.String:
            continue
        head = "\n".join(filter(None, cells.head(_HEAD).to_list()))
        key = str(len(casts))  # polars takes some names for patterns
        if column.kind in ("", "date") and (date := _DATE.match(head)):
            time = f"{date[1]}%H:%M:%S{'%.f' if date[2] else ''}" if date[1] else ""
            cast = pl.col(key).str.to_datetime(
                f"%F{time}", time_unit="us", strict=False, cache=False
            )
            cast = pl.when(cast.is_between(datetime(1500, 1, 1), datetime(2299, 12, 31))).then(cast)
        elif column.kind in ("", "number", "boolean") and _NUMBER.search(head):
            fraction = _FRACTION.search(head)
            marks[key] = "" if fraction is None else POINT if fraction[1] == "." else COMMA
            cast = _as_number(pl.col(key), marks[key])
        elif column.kind in ("", "boolean") and (pair := _true_and_false(head)):
            cast = (
                pl.when(pl.col(key) == pair[0]).then(True).when(pl.col(key) == pair[1]).then(False)
            )
        else:
            continue
        casts.append(cast.alias(key))
        sources[key] = cells
    typed: dict[str, pl.Series] = {}
    conventions: dict[str, tuple[str, ...]] = {}
    for values in pl.DataFrame(sources).select(casts) if casts else ():
        cells = sources[values.name]
        complete = values.null_count() == cells.null_count()
        if complete or cells.filter(values.is_null()).is_in(_MARKERS).all():
            typed[cells.name] = values.rename(cells.name)
            conventions[cells.name] = (mark,) if (mark := marks.get(values.name)) else ()
    return typed, conventions


def _true_and_false(head: str) -> tuple[str, str] | None:
    spellings = {TRUTH.get(cell.lower()): cell for cell in set(head.split("\n"))}
    return (spellings[True], spellings[False]) if spellings.keys() == {True, False} else None


def _as_number(cells: pl.Expr, mark: str) -> pl.Expr:
    if not mark:
        return cells.cast(pl.Int64, strict=False).cast(pl.Float64)
    if mark == COMMA:
        pointless = ~cells.str.contains(".", literal=True)
        cells = pl.when(pointless).then(cells.str.replace(",", ".", literal=True))
    return cells.cast(pl.Float64, strict=False)

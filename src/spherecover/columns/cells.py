"""Turn columns of text into the numbers, dates, booleans and lists that they spell."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from spherecover.columns.column import Column, declared_columns, first_fault, how_to_declare
from spherecover.columns.conventions import Readings, settle
from spherecover.columns.dates import read_dates
from spherecover.columns.ids import named_id
from spherecover.columns.numbers import read_numbers, without_unit
from spherecover.columns.plain import read_plain
from spherecover.columns.spelling import MISSING, TEXT_TYPES, TRUTH, ascii_digits, fold, fold_cell
from spherecover.progress import stage

_READERS = {"number": read_numbers, "date": read_dates}
_PROBE = 300  # cells tried before a long column is parsed whole


def type_cells(frame: pl.DataFrame, kinds: Mapping[Any, str] | None = None) -> pl.DataFrame:
    """Give each column of text the type that its cells spell.

    Parameters
    ----------
    frame : polars.DataFrame
        Columns that already have a type pass through.
    kinds : dict, optional
        Kinds declared by name, as in the estimators' ``columns``.

    Examples
    --------
    >>> type_cells(pl.DataFrame({"price": ["1.250,50 €", "n/a"], "sold": ["Yes", "no"]})).rows()
    [(1250.5, True), (None, False)]
    """
    return read_cells(frame, declared_columns(frame.columns, kinds))[0]


def read_cells(
    frame: pl.DataFrame, known: Mapping[str, Column]
) -> tuple[pl.DataFrame, dict[str, tuple[str, ...]]]:
    """Type a frame, given what is known of its columns. Return it with their conventions."""
    texts = [
        (cells, known.get(cells.name) or Column(cells.name, ""))
        for cells in frame
        if cells.dtype in TEXT_TYPES
    ]
    texts = [text for text in texts if text[1].kind not in ("category", "text", "ignored")]
    if not texts:
        return frame, {}
    typed, conventions = read_plain(texts)
    pending = []
    others = [(cells, column) for cells, column in texts if cells.name not in typed]
    with stage("Parsing the cells", len(others)) as advance:
        for cells, column in others:
            result = _read_column(cells, column)
            if isinstance(result, Readings):
                pending.append(result)
            elif result is not None:
                typed[cells.name] = result
            advance(1)
    in_table = set().union(*conventions.values(), *(readings.proven() for readings in pending))
    for readings in pending:
        cells = frame[readings.cells.name]
        conventions[cells.name], values = settle(cells, readings, in_table)
        typed[cells.name] = _spread(cells, readings.cells, values)
    return pl.DataFrame([typed.get(cells.name, cells) for cells in frame]), conventions


def _read_column(cells: pl.Series, column: Column) -> Readings | pl.Series | None:
    """Parse a column's distinct cells. Return None if it stays text."""
    if not column.kind and _plainly_words(cells):
        return None
    distinct, counts = cells.rename("cell").drop_nulls().cast(pl.String).value_counts()
    if not column.kind and not any(map(_could_be_value, distinct)):
        return None
    folded = fold(distinct.str.replace(r"(\d)([⁰¹²³⁴-⁹])", "$1^$2"))  # or 10² would fold to 102
    filled = ~folded.is_in(MISSING)
    distinct, folded, counts = (part.filter(filled) for part in (distinct, folded, counts))
    distinct = distinct.rename(cells.name)
    if distinct.is_empty():
        return pl.Series(cells.name, dtype=pl.Float64).extend_constant(None, len(cells))
    if folded.is_in(list(TRUTH)).all() and column.kind != "date":
        truth = folded.replace_strict(TRUTH)
        codes = folded.is_in(["0", "1"]).all() or len({"t", "f", "y", "n"} & set(folded)) > 2
        if column.kind or (truth.n_unique() == 2 and not codes):
            return _spread(cells, distinct, truth)
    if column.kind in ("", "embedding") and folded.str.contains(r"^\[[-+\d.e, ]+\]$").all():
        lists = folded.str.extract_all(r"[^\[\], ]+").cast(pl.List(pl.Float64), strict=False)
        if (lists.list.drop_nulls().list.len() == lists.list.len()).all():
            return _spread(cells, distinct, lists)
    if not column.kind and not folded.str.contains(r"\d").any():
        return None
    folded = ascii_digits(folded)
    for kind in _kinds_to_try(column, cells.dtype):
        text, unit = without_unit(folded, column) if kind == "number" else (folded, ())
        values = _READERS[kind](text)
        stray = _unread(values)
        if stray.any() and not column.kind and named_id(cells.name, len(counts), int(counts.sum())):
            return None
        if column.kind or _few(stray, counts):
            if stray.any() and (column.declared != kind or (stray.all() and not column.width)):
                raise first_fault(cells, distinct.filter(stray), _not_a(kind, column))
            return Readings(column, distinct, text, values, unit)
    return None


def _plainly_words(cells: pl.Series) -> bool:
    """Whether a sample shows that a long, varied column is not worth parsing whole."""
    if len(cells) < 10 * _PROBE:
        return False
    probe = cells.gather_every(len(cells) // _PROBE).cast(pl.String).drop_nulls().unique()
    if len(probe) < _PROBE / 2 or probe.str.starts_with("[").any():
        return False
    probe = ascii_digits(fold(probe))
    readings = read_numbers(without_unit(probe, Column("", ""))[0]), read_dates(probe)
    return all(_unread(values).sum() > 0.8 * len(probe) for values in readings)


def _could_be_value(cell: str) -> bool:
    return any(map(str.isdigit, cell)) or fold_cell(cell) in TRUTH


def _kinds_to_try(column: Column, dtype: pl.DataType) -> list[str]:
    if column.kind:
        return ["date" if column.kind == "date" else "number"]
    return ["number", "date"] if dtype == pl.String else ["date"]  # categorical codes stay codes


def _unread(values: pl.DataFrame) -> pl.Series:
    first, second = values
    return first.is_null() & second.is_null()


def _few(stray: pl.Series, counts: pl.Series) -> bool:
    """Whether the unreadable cells are slips in a column of values, not levels of a category."""
    cells, strays = int(counts.sum()), int(counts.filter(stray).sum())
    words, values = int(stray.sum()), int((~stray).sum())
    rare = strays <= max(cells / 20, cells >= 5) or words <= len(stray) / 20
    return rare or (words <= 5 and values >= 15)


def _not_a(kind: str, column: Column) -> str:
    if column.width:
        return f"does not fit the kind that this column was fitted as: {column.kind}."
    if column.kind:
        return f"is not a {kind}."
    return (
        f"is not a {kind}, unlike most of the column. Correct it, or count such cells as missing "
        f"with {how_to_declare(column.name, kind)}, or declare it a category in the same way."
    )


def _spread(cells: pl.Series, distinct: pl.Series, values: pl.Series) -> pl.Series:
    """Give each cell the value of its distinct spelling."""
    positions = cells.cast(pl.String).replace_strict(
        distinct, pl.int_range(len(distinct), eager=True), default=None
    )
    return values.gather(positions).rename(cells.name)

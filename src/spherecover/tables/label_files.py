"""Labels kept in a second file: one for each row, or answers to the questions of ``suggest``."""

import re
from decimal import Decimal, InvalidOperation

import numpy as np
import polars as pl

from spherecover.columns.spelling import find_names, fold
from spherecover.errors import InputError
from spherecover.tables.blocks import FilePath, read_blocks
from spherecover.tables.body import data_rows, join
from spherecover.tables.header import find_column, name_columns, require_column
from spherecover.tables.table import Table, as_text

ROW = "row"
_DATE = re.compile(r"\d+[-/.:]\d+[-/.:]\d+|\d+[/:]\d+|\d+[- ][^\W\d]{3}|[^\W\d]{3}[- ]\d+")


def questions(table: Table, target: str, positions: np.ndarray) -> Table:
    """Return rows for a person to label: their numbers, an empty target, and their cells.

    Filled in, that table is a file for ``labels=``. Embeddings tell a person nothing, and are
    left out.
    """
    cells = table.cells.drop(target, strict=False)[positions]
    shown = [column for column in cells if not column.dtype.is_nested()]
    rows = table.rows[positions]
    header = name_columns([ROW, target, *(table.layout.header[column.name] for column in shown)])
    columns = [pl.Series(rows), pl.Series([None] * len(rows), dtype=pl.String), *shown]
    frame = pl.DataFrame(dict(zip(header, columns, strict=True)))
    return Table(frame, rows, table.layout._replace(header=header))


def read_label_file(
    path: FilePath, table: Table, target: str, encoding: str | None
) -> tuple[np.ndarray, pl.Series]:
    """Return the positions in ``table`` that a file speaks of, and its target cells for them."""
    file = join(read_blocks(path, [target], encoding=encoding, whole=True))
    try:
        if file.cells.width == 1:
            return np.arange(len(table.rows)), _lone_column(file, len(table.rows), target)
        column = require_column(target, file.layout.header)
        if len(_row_columns(file)) > len(_row_columns(table)):
            file, positions = _numbered_rows(join(data_rows([file])), table)
        else:
            file = file if len(file.rows) == len(table.rows) else join(data_rows([file]))
            _check_length(len(file.rows), len(table.rows))
            positions = np.arange(len(table.rows))
        _check_cells_agree(file, table, positions, column)
    except InputError as error:
        raise InputError(f"Cannot use the labels in {path}. {error}") from None
    return positions, file.cells[column]


def _row_columns(table: Table) -> list[str]:
    """Find ``row``, ``row (2)`` and so on: a table can have such a column of its own."""
    return [name for name in table.cells.columns if re.fullmatch(rf"(?i){ROW}( \(\d+\))?", name)]


def _lone_column(file: Table, n_rows: int, target: str) -> pl.Series:
    """One column needs no header, and an empty line in it is an unlabelled row."""
    cells, layout = file.cells.to_series(), file.layout
    if find_column(target, layout.header) is not None:
        if not (as_text(cells[n_rows:]).str.strip_chars() != "").any():
            cells = cells[:n_rows]
    elif layout.dialect or layout.sheet:
        top = [None] * (layout.header_row - 1) + [layout.header[cells.name]]
        cells = pl.concat([pl.Series(cells.name, top, pl.String), as_text(cells)])
        if len(cells) == n_rows + 1:
            raise InputError(f"It has one row too many. If it has a header, make that {target!r}.")
    _check_length(len(cells), n_rows)
    return cells.alias(target)


def _check_length(n_labels: int, n_rows: int) -> None:
    if n_labels != n_rows:
        raise InputError(
            f"It has {n_labels:,} rows, and the table has {n_rows:,}. Give one for each row of "
            f"the table, or add a column {ROW!r} with the rows' numbers."
        )


def _numbered_rows(file: Table, table: Table) -> tuple[Table, np.ndarray]:
    """Return the file without its row numbers, and the positions that they name."""
    column, *own = _row_columns(file)
    typed = as_text(file.cells[column]).str.strip_chars()
    numbers = typed.cast(pl.Float64, strict=False).to_numpy()
    positions = np.searchsorted(table.rows, numbers).clip(max=len(table.rows) - 1)
    for i in np.flatnonzero(table.rows[positions] != numbers).tolist():
        raise InputError(f"Its row {file.rows[i]} names row {typed[i]!r}, which the table lacks.")
    for i in pl.Series(positions).is_duplicated().arg_true():
        raise InputError(f"It names row {typed[i]} more than once.")
    cells = file.cells.drop(column).rename(dict(zip(own, _row_columns(table), strict=False)))
    return file._replace(cells=cells), positions


def _check_cells_agree(file: Table, table: Table, positions: np.ndarray, target: str) -> None:
    """Refuse labels whose rows have since been sorted, deleted or changed in the table."""
    shown = file.cells.drop(target)
    for copy, name in zip(shown, find_names(shown.columns, table.cells.columns), strict=True):
        if name is None:
            continue
        copies, originals = as_text(copy), as_text(table.cells[name].gather(positions))
        a, b = (fold(cells).fill_null("") for cells in (copies, originals))
        for i in (a != b).arg_true():
            if not _could_be_respelt(a[i], b[i]):
                raise InputError(
                    f"It no longer matches the table: it has {copies[i] or ''!r} in column "
                    f"{name!r} of row {table.rows[positions[i]]}, where the table has "
                    f"{originals[i] or ''!r}. Were rows sorted, added or changed?"
                )


def _could_be_respelt(copy: str, original: str) -> bool:
    """Whether a spreadsheet could have made ``copy`` of ``original`` just by saving it."""
    if copy.lstrip("'") == original or copy.startswith("#") or original.startswith("="):
        return True
    if _DATE.search(copy):
        a, b = ({int(n[-2:]) for n in re.findall(r"\d+", x)[:3]} for x in (copy, original))
        return a <= b or b <= a
    return any(_is_rounding(a, b) for a in _readings(copy) for b in _readings(original))


def _readings(cell: str) -> list[Decimal]:
    bare = re.sub(r"[\s'$€£¥%]", "", cell)
    try:
        numbers = [Decimal(bare.replace(",", "")), Decimal(bare.replace(".", "").replace(",", "."))]
    except InvalidOperation:
        return []
    scales = (1, 100) if "%" in cell else (1,)
    return [number / scale for number in numbers for scale in scales if number.is_finite()]


def _is_rounding(copy: Decimal, original: Decimal) -> bool:
    """A spreadsheet keeps 15 digits, and saves as few as it shows: 0.123456789, 1.23457E+15."""
    last_place = int(copy.as_tuple().exponent)
    if last_place > 0 or last_place < -4 or len(copy.as_tuple().digits) > 9 > -last_place > 0:
        return abs(copy - original) <= Decimal(10) ** last_place
    return abs(copy - original) <= abs(original) * Decimal("1e-14")

"""The features that each kind of column gives."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from spherecover.columns.categories import encode_levels
from spherecover.columns.cells import read_cells
from spherecover.columns.column import INFINITE, PERCENT, CellError, Column, how_to_declare
from spherecover.columns.meaning import as_numbers
from spherecover.columns.spelling import ascii_digits, fold
from spherecover.columns.text import encode_text
from spherecover.errors import InputError


def encode_frame(frame: pl.DataFrame, columns: Sequence[Column]) -> np.ndarray:
    """Encode a frame that holds the used ones of ``columns``, in their order."""
    used = {column.name: column for column in columns if column.width}
    mistyped = [cells for cells in frame if not _has_type(cells, used[cells.name])]
    typed, _ = read_cells(frame.with_columns(map(as_cells, mistyped)) if mistyped else frame, used)
    for name, column in used.items():
        if PERCENT in column.conventions:
            _refuse_lost_percent(frame[name], typed[name], column)
    blocks = list(map(_features, typed, used.values()))
    if len(blocks) == 1:
        return blocks[0]
    return np.concatenate([block.T for block in blocks]).T  # whole columns are copied fastest


def _has_type(cells: pl.Series, column: Column) -> bool:
    """Whether cells can be encoded as they are. Others are read as text, which finds the fault."""
    dtype = cells.dtype
    if column.kind in ("number", "boolean"):
        declared_days = dtype.is_temporal() and bool(column.declared)
        return dtype.is_numeric() or dtype in (pl.Boolean, pl.String) or declared_days
    if column.kind == "date":
        return dtype.is_temporal()
    return dtype.is_nested() == (column.kind == "embedding")


def _refuse_lost_percent(cells: pl.Series, values: pl.Series, column: Column) -> None:
    """After 12%, a bare 0.12 is what a spreadsheet stores. A bare 12 would be 1,200%."""
    large = np.abs(as_numbers(values)) > max(1, 3 * max(column.magnitudes, default=0))
    if large.any():
        bare = ~ascii_digits(fold(as_cells(cells))).str.contains("%", literal=True)
        for row in (bare & pl.Series(large)).arg_true():
            problem = "has no percent sign, unlike the fitted cells. Write 12% or 0.12, not 12."
            raise CellError(cells.name, row, f"{cells[row]!r} {problem}")


def as_cells(cells: pl.Series) -> pl.Series:
    """Write typed cells as text, to be read again as another kind."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        raise InputError(f"Column {cells.name!r} cannot be read from the type {cells.dtype}.")
    return (cells.fill_nan(None) if cells.dtype.is_float() else cells).cast(pl.String)


def _features(cells: pl.Series, column: Column) -> np.ndarray:
    if column.kind == "category":
        return encode_levels(column.levels, cells)
    if column.projection is not None:
        return encode_text(column.projection, cells)
    if column.kind == "embedding":
        return encode_lists(cells, column.width)
    return as_numbers(cells)[:, None]


def list_width(cells: pl.Series) -> int:
    """The commonest length of a column's lists."""
    lengths = _lengths(cells)
    return max(lengths.filter(lengths > 0).mode(), default=0)


def _lengths(cells: pl.Series) -> pl.Series:
    return cells.arr.len() if cells.dtype == pl.Array else cells.list.len()


def encode_lists(cells: pl.Series, width: int) -> np.ndarray:
    """Stack lists of one length. A null or empty list is a row of NaN."""
    if not isinstance(cells.dtype, pl.List | pl.Array):
        if cells.null_count() == len(cells):
            return np.full((len(cells), width), np.nan, np.float32)
        row = cells.is_not_null().arg_true()[0]
        raise CellError(cells.name, row, f"expected a list of {width} numbers.")
    lengths = _lengths(cells).fill_null(0)
    if len(odd := ((lengths != width) & (lengths > 0)).arg_true()):
        problem = (
            f"expected {width} numbers, not {lengths[odd[0]]}. An embedding has one length. "
            f"If this is none, leave it out with {how_to_declare(cells.name, 'ignore')}."
        )
        raise CellError(cells.name, odd[0], problem)
    filled = lengths > 0
    floats = pl.Float32 if cells.dtype.inner == pl.Float32 else pl.Float64
    values = (cells if filled.all() else cells.filter(filled)).cast(pl.Array(floats, width))
    if len(values) == len(cells):
        return values.to_numpy()
    matrix = np.full((len(cells), width), np.nan, np.float32 if floats == pl.Float32 else float)
    matrix[filled.to_numpy()] = values.to_numpy()
    return matrix


def refuse_infinity(matrix: np.ndarray, columns: Sequence[Column], owners: np.ndarray) -> None:
    """Name the first infinite cell, if there is one."""
    infinite = np.isinf(matrix)
    if infinite.any():
        row, feature = divmod(int(infinite.argmax()), matrix.shape[1])
        raise CellError(columns[owners[feature]].name, row, INFINITE)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Give each row length 1 over the values that it has. A row of zeros stays as it is."""
    known = np.nan_to_num(matrix) if np.isnan(matrix).any() else matrix
    lengths = np.sqrt(np.einsum("ij,ij->i", known, known, dtype=np.float64))
    if len(extreme := np.flatnonzero((lengths < 1e-150) | (lengths > 1e150))):  # beyond squaring
        lengths[extreme] = np.hypot.reduce(known[extreme], axis=1, initial=0)
    return matrix / np.where(lengths > 0, lengths, 1).astype(matrix.dtype)[:, None]

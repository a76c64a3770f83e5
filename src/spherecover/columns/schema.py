"""Decide once what each column gives, so that new rows are only ever encoded."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from spherecover.columns.categories import learn_levels
from spherecover.columns.cells import read_cells
from spherecover.columns.column import PERCENT, Column, declared_columns, listed
from spherecover.columns.features import (
    as_cells,
    encode_frame,
    encode_lists,
    list_width,
    refuse_infinity,
    unit_rows,
)
from spherecover.columns.frames import (
    AnyTable,
    array_frame,
    array_names,
    as_table,
    is_frame,
    plain_values,
)
from spherecover.columns.leaks import leaks
from spherecover.columns.meaning import as_numbers, describe
from spherecover.columns.reduction import WIDE
from spherecover.columns.sparse_rows import learn_sparse, project_sparse
from spherecover.columns.spelling import find_names
from spherecover.columns.text import learn_text
from spherecover.errors import InputError
from spherecover.progress import stage


class Schema(NamedTuple):
    """How a table becomes a matrix.

    Attributes
    ----------
    columns : tuple of Column
        One for each input column, used or not. A wide sparse matrix is a single one.
    named : bool
        Whether new rows are matched by name. Otherwise they are matched by position.
    n_inputs : int
        The number of columns that the input had.
    scale : bool or "unit"
    owners : ndarray of shape (n_features,)
        For each feature, the position of its column in ``columns``.
    numeric : bool
        Whether the features are just the input's columns, all of them plain numbers.
    """

    columns: tuple[Column, ...]
    named: bool
    n_inputs: int
    scale: bool | str
    owners: np.ndarray
    numeric: bool


def learn_and_encode(
    X: Any,
    *,
    kinds: Mapping[Any, str] | None = None,
    scale: bool | str = True,
    rows: np.ndarray | None = None,
    codes: np.ndarray | None = None,
) -> tuple[Schema, np.ndarray]:
    """Decide what each column of ``X`` means, and encode ``X`` from that one reading of it.

    Parameters
    ----------
    X : array-like, sparse matrix or frame of shape (n_rows, n_columns)
    kinds : dict, optional
        Kinds that the user declares, by column name or position.
    scale : bool or "unit"
        False keeps the geometry of the features, and "unit" gives each row length 1.
    rows : ndarray, optional
        The labelled rows, if levels and n-grams are to be learnt from them alone.
    codes : ndarray of shape (n_rows,), optional
        The rows' classes, or -1. With many labels, text and wide sparse rows gain class scores.

    Returns
    -------
    schema : Schema
    matrix : ndarray of shape (n_rows, n_features)
        As ``encode`` gives it.

    Examples
    --------
    >>> table = pl.DataFrame({"id": [1, 2, 3], "mass": ["3,5", "4", "?"], "sex": ["m", "F", "M"]})
    >>> schema, matrix = learn_and_encode(table)
    >>> [column.kind for column in schema.columns]
    ['id', 'number', 'category']
    >>> matrix.tolist()
    [[3.5, 1.0, 0.0], [4.0, 0.0, 1.0], [nan, 1.0, 0.0]]
    """
    if not isinstance(scale, bool | np.bool_) and not (isinstance(scale, str) and scale == "unit"):
        raise InputError(f"scale must be True, False or 'unit', not {scale!r}.")
    scale = scale if isinstance(scale, str) else bool(scale)
    table = as_table(X)
    n_inputs = table.shape[1]
    labeled = _labeled(table.shape[0], rows, codes)
    chosen = slice(None) if rows is None else rows
    codes = codes[chosen] if codes is not None and scale is True else None
    if isinstance(table, sparse.csr_array) and n_inputs > WIDE:
        if kinds:
            raise InputError("The columns of a wide sparse matrix cannot be declared.")
        projection = learn_sparse(table[chosen], scale == "unit", codes)
        reason = f"{n_inputs:,} sparse columns"
        columns = [Column("X", "embedding", reason, projection.width, projection=projection)]
    elif isinstance(table, pl.DataFrame) or kinds:
        table, columns = _described(table, kinds, scale, labeled)
        with stage("Learning the columns", n_inputs) as advance:
            for position, cells in enumerate(table):
                columns[position] = _completed(cells, columns[position], chosen, codes)
                advance(1)
    else:
        columns = [Column(name, "number", width=1) for name in array_names(n_inputs)]
    owners = np.repeat(np.arange(len(columns)), [column.width for column in columns])
    if not len(owners):
        unused = "; ".join(f"{column.name!r}: {column.reason}" for column in columns[:10])
        raise InputError(
            f"No usable column is left ({unused}). To use one all the same, declare its kind "
            "with --column (in Python, columns=)."
        )
    numeric = all(c.kind == "number" and PERCENT not in c.conventions for c in columns)
    schema = Schema(tuple(columns), is_frame(X), n_inputs, scale, owners, numeric)
    return schema, encode(schema, table)


def _labeled(n_rows: int, rows: np.ndarray | None, codes: np.ndarray | None) -> np.ndarray:
    labeled = np.zeros(n_rows, bool) if codes is None else codes >= 0
    if rows is not None:
        labeled[rows] = True
    return labeled


def _described(
    table: AnyTable, kinds: Mapping[Any, str] | None, scale: bool | str, labeled: np.ndarray
) -> tuple[pl.DataFrame, list[Column]]:
    """Return the table as a typed frame, and the kind of each column."""
    if not isinstance(table, pl.DataFrame):  # an array holds numbers, unless declared otherwise
        frame = array_frame(table)
        known = declared_columns(frame.columns, kinds)
        return frame, [known.get(name) or Column(name, "number") for name in frame.columns]
    known = {name: Column(name, "ignored", why) for name, why in leaks(table, labeled).items()}
    known |= declared_columns(table.columns, kinds)
    frame, conventions = read_cells(table, known)
    # A constant coordinate is part of a kept geometry, and rows that are all equal can still vote.
    columns = [known.get(cells.name) or describe(cells, scale is not True) for cells in frame]
    if all(column.kind == "constant" for column in columns):
        columns = [describe(cells, keep_constant=True) for cells in frame]
    return frame, [c._replace(conventions=conventions.get(c.name, ())) for c in columns]


def _completed(
    cells: pl.Series, column: Column, rows: slice | np.ndarray, codes: np.ndarray | None
) -> Column:
    """Learn what a column needs in order to be encoded."""
    if column.kind == "number" and cells.dtype.is_numeric():
        sizes = np.abs(as_numbers(cells))
        magnitudes = float(np.fmin.reduce(sizes)), float(np.fmax.reduce(sizes))
        return column._replace(width=1, magnitudes=magnitudes if magnitudes[1] < np.inf else ())
    if column.kind in ("number", "boolean", "date"):
        return column._replace(width=1)
    if column.kind == "embedding":
        return column._replace(width=list_width(cells))
    if column.kind == "category":
        levels = learn_levels(as_cells(cells[rows])) or ("",)
        return column._replace(width=len(levels), levels=levels)
    if column.kind == "text":
        projection = learn_text(as_cells(cells[rows]), codes)
        return column._replace(width=projection.width, projection=projection)
    return column


def encode(schema: Schema, X: Any) -> np.ndarray:
    """Turn rows into unscaled features, with NaN where a value is missing.

    Returns
    -------
    ndarray of shape (n_rows, n_features)
        float32 or float64. It can be ``X`` itself, so it must not be written to.
    """
    table = _matched(schema, X)
    first = schema.columns[0]
    if isinstance(table, pl.DataFrame):
        matrix = encode_frame(table, schema.columns)
    elif first.kind == "embedding" and first.projection is not None:
        return project_sparse(first.projection, sparse.csr_array(table), schema.scale == "unit")
    else:
        matrix = table if isinstance(table, np.ndarray) else table.toarray()
    refuse_infinity(matrix, schema.columns, schema.owners)
    return unit_rows(matrix) if schema.scale == "unit" else matrix


def _matched(schema: Schema, X: Any) -> AnyTable:
    """Bring X to the fitted form: a matrix of the input, or a frame of the columns in use."""
    names = [column.name for column in schema.columns] if is_frame(X) else None
    if names and schema.numeric and (values := plain_values(X, names)) is not None:
        return values
    table = as_table(X)
    if isinstance(table, pl.DataFrame) and names and schema.named:
        return _used(schema, table, find_names(names, table.columns))
    if isinstance(table, pl.DataFrame) and table.width == 1 and table.dtypes[0].is_nested():
        table = encode_lists(table.to_series(), list_width(table.to_series()))
    width = table.shape[1]
    if schema.numeric and width == schema.n_inputs and not isinstance(table, pl.DataFrame):
        return table
    only = schema.columns[schema.owners[0]]
    if only.kind == "embedding" and only.width == len(schema.owners):
        fitted = schema.n_inputs if only.projection else only.width
        if width == fitted and not isinstance(table, pl.DataFrame):
            return table
    if width != schema.n_inputs:
        raise InputError(
            f"X has {width} features, but spherecover is expecting {schema.n_inputs} features as "
            "input, as many as it was fitted on."
        )
    if width != len(schema.columns):
        raise InputError("The model was fitted on a sparse matrix. Give it a matrix, not a frame.")
    frame = table if isinstance(table, pl.DataFrame) else array_frame(table)
    return _used(schema, frame, frame.columns)


def _used(schema: Schema, frame: pl.DataFrame, names: Sequence[str | None]) -> pl.DataFrame:
    """Pick the columns in use, given the frame's name for each of the schema's."""
    used = {c.name: name for c, name in zip(schema.columns, names, strict=True) if c.width}
    if absent := [fitted for fitted, name in used.items() if name is None]:
        raise InputError(
            f"The new rows lack {listed(absent)}, which the model was fitted on. "
            f"Their columns are {listed(frame.columns)}."
        )
    return pl.DataFrame({fitted: frame.get_column(str(name)) for fitted, name in used.items()})

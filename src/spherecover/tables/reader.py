"""From a file, and any files of labels, to ``X`` and ``y``."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from spherecover.columns.cells import type_cells
from spherecover.errors import InputError
from spherecover.tables.blocks import FilePath, read_blocks
from spherecover.tables.body import data_rows, join
from spherecover.tables.header import find_column, require_column
from spherecover.tables.label_files import read_label_file
from spherecover.tables.table import Table, as_text
from spherecover.tables.target import given_labels, in_own_type, merge_spellings

SKIP = "skip"


class Dataset(NamedTuple):
    """A table with its labels.

    Attributes
    ----------
    table : Table
    X : polars.DataFrame
        The cells as typed, without the target.
    y : polars.Series of shape (n_rows,)
        Named after the target, and null for an unlabelled row.
    columns : dict
        The kinds that the caller asked for, under the table's own spelling of the names.
    skipped : ndarray
        Positions of the unlabelled rows that a file of labels marks ``skip``.
    notes : list of str
        What was made of the labels, where that is not what was typed.
    """

    table: Table
    X: pl.DataFrame
    y: pl.Series
    columns: dict[str, str]
    skipped: np.ndarray
    notes: list[str]


def read_table(
    path: FilePath,
    target: str | None = None,
    *,
    labels: FilePath | Sequence[FilePath] = (),
    unlabeled: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> tuple[pl.DataFrame, pl.Series]:
    """Read a CSV, Excel, Parquet or ``.npy`` file as the commands do.

    Parameters
    ----------
    path : path
        ``"-"`` is standard input.
    target : str, optional
        The column of labels. Without it, every row is unlabelled.
    labels : path or list of paths, optional
        Further labels: one for each row, or a file from ``spherecover suggest``, filled in. A
        later file overrules an earlier one, and the table.
    unlabeled : str, optional
        The text that marks an unlabelled row, beside blanks. ``""`` means blanks only. By
        default ``?``, ``NA`` and ``N/A`` do.
    columns : dict, optional
        As for the estimators, such as ``{"zip": "category", "notes": "ignore"}``. ``X`` then
        has these columns in their types, and lacks the ignored ones. No type says ``"text"``, or
        that a number is no id: give those two to the estimator as well.
    sheet : str, optional
        Of a workbook. By default, the one that has the target.
    encoding : str, optional
        Of a CSV file. By default it is detected.

    Returns
    -------
    X : polars.DataFrame of shape (n_rows, n_columns)
        The other columns, with numbers, booleans and dates in their types.
    y : polars.Series of shape (n_rows,)
        The labels, with null for an unlabelled row.

    Examples
    --------
    >>> X, y = read_table("examples/penguins.csv", "species")
    >>> X.shape, y.count()
    ((344, 7), 34)
    """
    dataset = read_dataset(
        path,
        target,
        labels=[labels] if isinstance(labels, str | os.PathLike) else labels,
        unlabeled=unlabeled,
        columns=columns,
        sheet=sheet,
        encoding=encoding,
    )
    with dataset.table.naming_rows():
        X = type_cells(dataset.X, dataset.columns)
    for name, kind in dataset.columns.items():
        if kind == "ignore":
            X = X.drop(name)
        elif kind == "category":
            X = X.with_columns(as_text(X[name]).cast(pl.Categorical))
    return X, dataset.y


def read_dataset(
    path: FilePath,
    target: str | None,
    *,
    labels: Sequence[FilePath] = (),
    unlabeled: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    new_target: bool = False,
) -> Dataset:
    """Read a file as ``read_table`` does, and keep what it takes to write the rows back.

    The target need not be in the table if there are ``labels``, or with ``new_target``.
    """
    if labels and target is None:
        raise InputError("Files of labels need a target: the name of their column of labels.")
    wanted = [] if target is None else [target]
    table = join(data_rows(read_blocks(path, wanted, sheet, encoding, whole=True)))
    header = table.layout.header
    find = find_column if labels or new_target else require_column
    with table.naming_rows():
        column = None if target is None else find(target, header)
        kinds = {require_column(name, header): kind for name, kind in (columns or {}).items()}
    if column is None:
        cells = pl.Series(target or "", dtype=pl.String).extend_constant(None, len(table.rows))
    else:
        cells = table.cells[column]
    if column in kinds:
        raise InputError(f"The column {column!r} is the target, and so is never a feature.")
    if table.cells.columns == [column]:
        raise InputError(f"The table has no column to learn from, only the target {column!r}.")

    y = given_labels(cells, unlabeled)
    skipped = np.zeros(len(y), bool)
    skip_is_class = (y.str.to_lowercase() == SKIP).any() if labels else False
    notes = []
    for file in labels:
        positions, answers = read_label_file(file, table, cells.name, encoding)
        answers = given_labels(answers, unlabeled)
        skips = (answers.str.to_lowercase() == SKIP).fill_null(False) & (not skip_is_class)
        skipped[positions[skips]] = True
        given = answers.is_not_null() & ~skips
        positions, answers = positions[given], answers.filter(given)
        if changed := (y.gather(positions) != answers).sum():
            notes.append(f"{file} changes {changed:,} of the labels given before it.")
        y = y.scatter(positions, answers)
    y, merges = merge_spellings(y)
    return Dataset(
        table,
        table.cells.drop(column or []),
        in_own_type(y, cells.dtype),
        kinds,
        np.flatnonzero(skipped & y.is_null().to_numpy()),
        notes + merges,
    )

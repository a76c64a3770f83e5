"""From a file, and any files of labels, to ``X`` and ``y``."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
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
from spherecover.tables.target import check_spellings, given_labels, in_own_type, merge_spellings

SKIP = "skip"
_NO_TARGET = " For labels in another file, add --labels. With none yet, start with suggest."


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
    with closing(read_blocks(path, wanted, sheet, encoding, whole=True)) as file:
        blocks = data_rows(file)
        first = next(blocks)  # a wrong name or target shows before a long file is read to its end
        with first.naming_rows():
            column, kinds = _find_columns(first, target, columns or {}, bool(labels) or new_target)
        table = join(chain([first], blocks))
    if column is None:
        cells = pl.Series(target or "", dtype=pl.String).extend_constant(None, len(table.rows))
    else:
        cells = table.cells[column]
    y = given_labels(cells, unlabeled)
    y, skipped, changes = _with_label_files(y, labels, table, unlabeled, encoding)
    y, merges = merge_spellings(y)
    X = table.cells.drop(column or [])
    return Dataset(table, X, in_own_type(y, cells.dtype), kinds, skipped, changes + merges)


def _find_columns(
    block: Table, target: str | None, kinds: Mapping[str, str], may_lack_target: bool
) -> tuple[str | None, dict[str, str]]:
    """Return the target and the declared kinds, under the table's own spelling of the names."""
    header = block.layout.header
    find = find_column if may_lack_target else partial(require_column, advice=_NO_TARGET)
    column = None if target is None else find(target, header)
    kinds = {require_column(name, header): kind for name, kind in kinds.items()}
    if column in kinds:
        raise InputError(f"The column {column!r} is the target, and so is never a feature.")
    if list(header) == [column]:
        raise InputError(f"The table has no column to learn from, only the target {column!r}.")
    if column is not None:
        check_spellings(block.cells[column])
    return column, kinds


def _with_label_files(
    y: pl.Series,
    files: Sequence[FilePath],
    table: Table,
    unlabeled: str | None,
    encoding: str | None,
) -> tuple[pl.Series, np.ndarray, list[str]]:
    """Lay each file's labels over ``y``. Also return the rows to skip, and notes on changes."""
    skipped = np.zeros(len(y), bool)
    skip_is_class = bool(files) and (y.str.to_lowercase() == SKIP).any()
    notes = []
    for file in files:
        positions, answers = read_label_file(file, table, y.name, encoding)
        answers = given_labels(answers, unlabeled)
        skips = (answers.str.to_lowercase() == SKIP).fill_null(False) & (not skip_is_class)
        skipped[positions[skips]] = True
        given = answers.is_not_null() & ~skips
        positions, answers = positions[given], answers.filter(given)
        if changed := (y.gather(positions) != answers).sum():
            notes.append(f"{file} changes {changed:,} of the labels given before it.")
        y = y.scatter(positions, answers)
    return y, np.flatnonzero(skipped & y.is_null().to_numpy()), notes

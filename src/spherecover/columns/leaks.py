"""Columns that come from the labels. They would seem to predict them, and teach nothing."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from spherecover.columns.spelling import MISSING, TEXT_TYPES, fold, fold_cell, fold_name

ANSWERS = ("predicted", "confidence", "status")
"""The columns that a run adds to a table."""
STATUSES = ["given", "covered", "contested", "uncovered"]

_ANSWER = re.compile(rf"({'|'.join(ANSWERS)})( \d+)?")
_FEWEST_UNLABELED = 5


def leaks(frame: pl.DataFrame, labeled: np.ndarray) -> dict[str, str]:
    """Say, for each column to leave out, why. ``labeled`` is a mask of the rows."""
    reasons = dict.fromkeys(only_where_labeled(frame, labeled), "filled only beside a label")
    return reasons | dict.fromkeys(_earlier_output(frame), "an earlier run's output")


def _earlier_output(frame: pl.DataFrame) -> list[str]:
    """All three added columns, or two of them. Beside one other, a status must hold our words."""
    runs: dict[str, dict[str, str]] = defaultdict(dict)
    for name in frame.columns:
        if match := _ANSWER.fullmatch(fold_name(name)):
            runs[match[2]][match[1]] = name
    for run in runs.values():
        if len(run) == 2 and "status" in run and not _holds_statuses(frame[run["status"]]):
            del run["status"]
    return [name for run in runs.values() if len(run) > 1 for name in run.values()]


def _holds_statuses(cells: pl.Series) -> bool:
    return cells.dtype in TEXT_TYPES and cells.cast(pl.String).is_in(STATUSES).all()


def only_where_labeled(frame: pl.DataFrame, labeled: np.ndarray) -> list[str]:
    """Find the target left among the columns, a copy of it, or a note of who labelled a row."""
    unlabeled = np.flatnonzero(~labeled)
    if len(unlabeled) < _FEWEST_UNLABELED or not labeled.any():
        return []
    suspects = (cells for cells in frame if _could_be_blank(cells, int(unlabeled[0])))
    masks = {cells.name: _filled(cells).to_numpy() for cells in suspects}
    return [name for name, m in masks.items() if not m[unlabeled].any() and m[labeled].mean() > 0.9]


def _could_be_blank(cells: pl.Series, row: int) -> bool:
    """Rule out most columns by one cell."""
    if cells.dtype.is_float() or cells.dtype in TEXT_TYPES:
        return fold_cell(str(cells[row])) in MISSING
    return cells.has_nulls()


def _filled(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float():
        return cells.is_not_nan().fill_null(False)
    if cells.dtype in TEXT_TYPES:
        return ~fold(cells.cast(pl.String)).is_in(MISSING).fill_null(True)
    return cells.is_not_null()

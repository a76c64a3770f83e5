"""The first pass: count the labels, and clean them as ``read_table`` does."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from dask.delayed import Delayed, delayed

from spherecover.distributed.cluster import run
from spherecover.distributed.partitions import MEASURED_ROWS, Partition, naming, row_bytes
from spherecover.errors import InputError
from spherecover.estimators.labels import encode_labels
from spherecover.tables.table import as_text
from spherecover.tables.target import check_spellings, given_labels, in_own_type, merge_spellings

_JUDGED_ROWS = 1_000_000  # more rows than this stand in proportion when spellings are judged


class Target(NamedTuple):
    """The column of labels. ``codes`` gives the class of each spelling that is a label."""

    name: str
    classes: np.ndarray
    codes: dict[str, int]

    def split(self, partition: Partition) -> tuple[str, np.ndarray]:
        """Return a partition's own name for the column, and its rows' codes: -1 is no label."""
        cells = partition.labels(self.name)
        codes = as_text(cells).replace_strict(self.codes, default=-1, return_dtype=pl.Int16)
        return cells.name, codes.to_numpy()


class Census(NamedTuple):
    """``counts`` is (n_partitions, 1 + n_classes): the unlabelled rows, then each class's."""

    target: Target
    counts: np.ndarray
    row_bytes: float
    notes: list[str]


def take_census(partitions: Sequence[Delayed], target: str, unlabeled: Any) -> Census:
    """Read the target column of every partition. ``unlabeled`` is the estimator's."""
    found = run([delayed(_count)(part, target) for part in partitions], "Counting the labels")
    tallies, dtypes, sizes = zip(*found, strict=True)
    totals = pl.concat(tallies).group_by("text").sum()
    if totals.is_empty():
        raise InputError("The table has no rows.")

    # As ``given_labels`` takes it: None for the usual markers, and "" for blanks alone.
    marker = None if unlabeled == "auto" else "" if unlabeled is None else str(unlabeled)
    labels = given_labels(totals["text"].alias(target), marker)
    labels, notes = _merged(labels, (totals["count"] * labels.is_not_null()).to_numpy())
    classes, codes = encode_labels(in_own_type(labels, _common_type(dtypes)), unlabeled)
    if not len(classes):
        raise InputError(f"No row has a label in {target!r}. Label at least one row of each class.")

    code_of = {t: c for t, c in zip(totals["text"], codes.tolist(), strict=True) if c >= 0}
    counts = np.zeros((len(tallies), 1 + len(classes)), np.int64)
    for row, tally in zip(counts, tallies, strict=True):
        for text, count in tally.iter_rows():
            row[1 + code_of.get(text, -1)] += count
    return Census(Target(target, classes, code_of), counts, max(sizes), notes)


def _count(partition: Partition, target: str) -> tuple[pl.DataFrame, pl.DataType, float]:
    """Return the count of each spelling, the column's type and the size of a row."""
    with naming(partition.name):
        cells = partition.labels(target)
        given_labels(cells.clear(), None)  # refuses a column of lists
        tally = as_text(cells).alias("text").value_counts().cast({"count": pl.Int64})
        check_spellings(tally["text"].alias(target))
        dtype = cells.dtype if tally["text"].count() else pl.Null()
        return tally, dtype, row_bytes(partition.cells(slice(MEASURED_ROWS)))


def _merged(labels: pl.Series, counts: np.ndarray) -> tuple[pl.Series, list[str]]:
    """``merge_spellings`` for labels that each stand for that many rows."""
    copies = np.ceil(counts / max(1, counts.sum() / _JUDGED_ROWS)).astype(int).clip(min=1)
    merged, notes = merge_spellings(labels.gather(np.repeat(np.arange(len(labels)), copies)))
    return merged.gather(copies.cumsum() - 1), notes


def _common_type(dtypes: Sequence[pl.DataType]) -> pl.DataType:
    """Files disagree: pandas saves whole numbers as floats wherever one is blank."""
    empties = [pl.DataFrame(schema={"y": dtype}) for dtype in set(dtypes)]
    return pl.concat(empties, how="vertical_relaxed").dtypes[0]

"""What a typed column is for: a measurement, a category, free text, or an id to leave out."""

import numpy as np
import polars as pl

from spherecover.columns.categories import MAX_LEVELS, level_counts
from spherecover.columns.column import Column
from spherecover.columns.ids import FEW_VALUES, counter, named_id, share_of_codes
from spherecover.columns.spelling import TEXT_TYPES, fold

_MANY_VALUES = 10_000


def describe(cells: pl.Series, keep_constant: bool) -> Column:
    """Decide the kind of a column whose text, if it spelt values, has been read."""
    name, dtype = cells.name, cells.dtype
    if cells.null_count() == len(cells):
        return Column(name, "ignored", "empty")
    if dtype.is_numeric() or dtype.is_temporal() or dtype == pl.Boolean:
        return _describe_values(cells, keep_constant)
    if dtype in TEXT_TYPES:
        return _describe_words(cells, keep_constant)
    if isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric():
        return Column(name, "embedding", "lists of numbers")
    return Column(name, "ignored", f"its type, {dtype}, gives no features")


def as_numbers(cells: pl.Series) -> np.ndarray:
    """A column's values, with NaN where one is missing. Dates and times count days."""
    if cells.dtype == pl.Time:
        cells = cells.cast(pl.Duration("us"))
    if cells.dtype == pl.Duration:
        return cells.dt.total_microseconds().to_numpy() / 86_400e6
    if cells.dtype.is_temporal():
        return cells.dt.epoch("us").to_numpy() / 86_400e6
    return (cells if cells.dtype == pl.Float32 else cells.cast(pl.Float64)).to_numpy()


def _describe_values(cells: pl.Series, keep_constant: bool) -> Column:
    name, values = cells.name, as_numbers(cells)
    values = values[~np.isnan(values)]
    if not len(values):
        return Column(name, "ignored", "empty")
    if values.min() == values.max() and not keep_constant:
        if len(values) < len(cells) and values[0] == 1:
            return Column(name, "category", "ticked or blank")
        return Column(name, "constant", "one value")
    if not cells.dtype.is_numeric():
        return Column(name, "boolean" if cells.dtype == pl.Boolean else "date")
    if _whole(values[:100]) and _whole(values):
        distinct, counts = np.unique(values, return_counts=True)
        if reason := named_id(name, len(distinct), len(values)) or counter(name, distinct, counts):
            return Column(name, "id", reason)
    return Column(name, "number")


def _whole(values: np.ndarray) -> bool:
    return bool(np.all((values == np.rint(values)) & np.isfinite(values)))


def _describe_words(cells: pl.Series, keep_constant: bool) -> Column:
    name, spellings = cells.name, cells.cast(pl.String).unique()
    if len(spellings) > _MANY_VALUES:  # so many hardly merge, and a sample shows their form
        distinct, rows = len(spellings), cells.count()
        levels = fold(spellings.gather(spellings.hash().arg_sort().head(_MANY_VALUES))).to_list()
    else:
        counts = level_counts(cells)
        distinct, rows, levels = len(counts), counts.total(), list(counts)
    if not distinct:
        return Column(name, "ignored", "empty")
    if distinct == 1 and rows == len(cells) and not keep_constant:
        return Column(name, "constant", "one value")
    if reason := named_id(name, distinct, rows):
        return Column(name, "id", reason)
    varied = rows < 2 * distinct
    codes = share_of_codes(levels)
    if varied and distinct >= 10 and codes >= 0.9:
        return Column(name, "id", "codes with under two rows a value")
    # Bytes measure length fairly in scripts that use no spaces.
    phrases = codes < 0.5 and len("".join(levels).encode()) >= 12 * len(levels)
    if (varied and (phrases or distinct > FEW_VALUES)) or (phrases and distinct > MAX_LEVELS):
        return Column(name, "text", f"{distinct:,} different texts")
    kept = f", of which the commonest {MAX_LEVELS} are used" if distinct > MAX_LEVELS else ""
    return Column(name, "category", f"{distinct:,} level{'s' * (distinct > 1)}{kept}")

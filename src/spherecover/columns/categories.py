"""Categories as one feature a level."""

import re
from collections import Counter

import numpy as np
import polars as pl

from spherecover.columns.spelling import MISSING, fold_cell

MAX_LEVELS = 100
_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+)(?:\.0+)?")


def level_counts(cells: pl.Series) -> Counter[str]:
    """Count the filled cells of each level."""
    counts: Counter[str] = Counter()
    for spelling, count in cells.cast(pl.String).rename("cell").value_counts().iter_rows():
        if level := _level(spelling):
            counts[level] += count
    return counts


def learn_levels(cells: pl.Series) -> tuple[str, ...]:
    """Return the commonest levels, commonest first, so that their names seldom set the order."""
    counts = level_counts(cells)
    return tuple(sorted(counts, key=lambda level: (-counts[level], level))[:MAX_LEVELS])


def encode_levels(levels: tuple[str, ...], cells: pl.Series) -> np.ndarray:
    """One-hot rows: all zeros for any other level, and NaN for a missing cell."""
    positions = {level: position for position, level in enumerate([*levels, ""])}
    other = len(levels) + 1
    rows = np.eye(other + 1, len(levels), dtype=np.float32)
    rows[positions[""]] = np.nan
    cells = cells.cast(pl.String)
    if len(cells) <= MAX_LEVELS:  # too few to be worth finding the distinct ones
        return rows[[positions.get(_level(cell), other) for cell in cells.to_list()]]
    spellings = cells.unique()
    codes = [positions.get(_level(spelling), other) for spelling in spellings.to_list()]
    return rows[cells.replace_strict(spellings, codes).to_numpy()]


def _level(spelling: str | None) -> str:
    level = fold_cell(spelling or "")
    # Codes lose their zeros in spreadsheets and gain a fraction in pandas: 007, 7 and 7.0 agree.
    if number := _WHOLE_NUMBER.fullmatch(level):
        return number[1] + number[2]
    return "" if level in MISSING else level.removesuffix(".")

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
    folded = {level.lower(): position for level, position in positions.items()}
    other = len(levels) + 1

    def code(spelling: str | None) -> int:
        level = _level(spelling)
        return positions.get(level, folded.get(level.lower(), other))

    features = np.eye(len(levels), other + 1, dtype=np.float32)  # one column for each code
    features[:, positions[""]] = np.nan
    cells = cells.cast(pl.String)
    if len(cells) <= MAX_LEVELS:  # too few to be worth finding the distinct ones
        return features.take(list(map(code, cells.to_list())), axis=1).T
    spellings = cells.unique()
    codes = cells.replace_strict(spellings, list(map(code, spellings.to_list())))
    return features.take(codes.to_numpy(), axis=1).T


def _level(spelling: str | None) -> str:
    level = fold_cell(spelling or "")
    if len(level) == 2 and level[0] == level[1] and level.isalpha():  # the genotypes AA, Aa and aa
        return fold_cell(spelling or "", keep_case=True)
    # Codes lose their zeros in spreadsheets and gain a fraction in pandas: 007, 7 and 7.0 agree.
    if number := _WHOLE_NUMBER.fullmatch(level):
        return number[1] + number[2]
    return "" if level in MISSING else level.removesuffix(".")

"""Categories as one feature a level."""

import numpy as np
import polars as pl

from spherecover.columns.spelling import MISSING, fold

MAX_LEVELS = 100


def level_counts(cells: pl.Series) -> pl.DataFrame:
    """Count the filled cells of each ``level``."""
    spellings = cells.cast(pl.String).rename("level").value_counts()
    levels = spellings.with_columns(_levels(spellings["level"])).drop_nulls()
    return levels.group_by("level").sum()


def learn_levels(cells: pl.Series) -> tuple[str, ...]:
    """Return the commonest levels, in alphabetical order."""
    commonest = level_counts(cells).top_k(MAX_LEVELS, by=["count", "level"], reverse=[False, True])
    return tuple(commonest["level"].sort())


def encode_levels(levels: tuple[str, ...], cells: pl.Series) -> np.ndarray:
    """One-hot rows: all zeros for any other level, and NaN for a missing cell."""
    cells = cells.cast(pl.String).fill_null("")
    spellings = cells.unique()
    positions = {level: position for position, level in enumerate([*levels, None])}
    other = len(positions)
    rows = np.eye(other + 1, len(levels), dtype=np.float32)
    rows[positions[None]] = np.nan
    codes = [positions.get(level, other) for level in _levels(spellings)]
    return rows[cells.replace_strict(spellings, codes).to_numpy()]


def _levels(spellings: pl.Series) -> pl.Series:
    # Codes lose their zeros in spreadsheets and gain a fraction in pandas: 007, 7 and 7.0 agree.
    folded = fold(spellings).str.replace(r"^(-?)0*(\d+)(?:\.0+)?$", "$1$2")
    return folded.set(folded.is_in(MISSING), None)

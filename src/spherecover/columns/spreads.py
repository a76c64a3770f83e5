"""Where a feature's values lie and how far they spread, whatever their size, and despite slips.

Values are divided by their own extent before they are squared, so that none overflows or vanishes.
"""

import numpy as np

from spherecover.columns.reduction import evenly

FENCE = 2  # interquartile ranges beyond the quartiles
_LARGEST = 1e307  # differences and fences stay finite
_WILD = 1e4  # a standard deviation of so many median distances comes from wild rows
_BLOCK_CELLS = 32_768


def sorted_values(column: np.ndarray, is_level: bool) -> np.ndarray:
    """A feature's known values, or a single 0. Sorted, they tell nothing of the rows' order."""
    values = np.sort(np.nan_to_num(column) if is_level else column).astype(np.float64, copy=False)
    known = values[: values.searchsorted(np.nan)].clip(-_LARGEST, _LARGEST)
    return known if len(known) else np.zeros(1)


def within_fences(values: np.ndarray) -> tuple[float, float, float, float]:
    """Return the two fences of sorted values, and the mean and deviation of those held to them.

    A slip or a code such as -9999 would otherwise flatten all other values. The fences come from
    the distinct values, among which such a code is one, however often it stands.
    """
    distinct = values[np.append(True, values[1:] > values[:-1])]
    first, third = distinct[[len(distinct) // 4, -1 - len(distinct) // 4]]
    extent = third - first
    low, high = max(first - FENCE * extent, values[0]), min(third + FENCE * extent, values[-1])
    held = (values.clip(low, high) - low) / extent
    return low, high, low + extent * held.mean(), extent * held.std()


def centers_and_spreads(matrix: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and deviations, or medians if a wild row would cost the others their float32 digits."""
    means, deviations = _moments(matrix, features)
    _, usual = _medians(matrix[evenly(len(matrix), 101)][:, features])
    if 0 < usual.max() < deviations.max() / _WILD:
        return _medians(matrix[:, features])
    return means, deviations


def row_blocks(matrix: np.ndarray) -> list[slice]:
    """Slices of rows whose float64 copies stay in the cache."""
    step = max(64, _BLOCK_CELLS // matrix.shape[1])
    return [slice(start, start + step) for start in range(0, len(matrix), step)]


def _medians(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's median, and the median distance from it."""
    known = np.ma.masked_invalid(_bounded(rows))
    medians = np.ma.median(known, axis=0)
    return medians.filled(0), np.ma.median(abs(known - medians), axis=0).filled(0)


def _moments(matrix: np.ndarray, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means and standard deviations of the chosen features, without a float64 copy."""
    ends = np.array([np.fmin.reduce(matrix), np.fmax.reduce(matrix)])[:, features]
    least, largest = np.nan_to_num(_bounded(ends))
    extents = np.where(largest > least, largest - least, 1)
    counts, sums, squares = np.zeros((3, len(least)))
    for rows in row_blocks(matrix):
        block = _bounded(matrix[rows] if features.all() else matrix[rows, features])
        block -= least
        block /= extents
        missing = np.isnan(block)
        block[missing] = 0
        counts += len(block) - missing.sum(axis=0)
        sums += block.sum(axis=0)
        squares += np.einsum("ij,ij->j", block, block)
    means = sums / counts.clip(1)
    variances = (squares / counts.clip(1) - means**2).clip(0)
    return least + extents * means, extents * np.sqrt(variances)


def _bounded(values: np.ndarray) -> np.ndarray:
    return np.clip(values, -_LARGEST, _LARGEST, dtype=np.float64)

"""Piecewise-linear maps of features, which the default scaling applies to every row.

A curve is summed as one clamped ramp for each pair of knots. That is more arithmetic than
searching for the right pair, but it has no branches, so it runs on whole vectors of rows.
"""

import numpy as np

from spherecover.kernels.compiling import frozen, kernel

_STRIP = 256  # rows whose values of one feature are worked on together


def add_curves(rows: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> None:
    """Add ``interp(rows[:, j], knots[j], heights[j])`` to each feature of float32 rows."""
    if knots.ndim != 2 or knots.shape != heights.shape or len(knots) != rows.shape[1]:
        raise ValueError("The curves do not match the features.")
    if knots.size:
        values, sums = np.empty((2, _STRIP), np.float32)
        _add_curves(rows, frozen(knots, np.float32), frozen(heights, np.float32), values, sums)


@kernel
def _add_curves(
    rows: np.ndarray, knots: np.ndarray, heights: np.ndarray, values: np.ndarray, sums: np.ndarray
) -> None:
    for start in range(0, len(rows), _STRIP):
        count = min(_STRIP, len(rows) - start)
        for feature in range(rows.shape[1]):
            for i in range(count):
                values[i] = rows[start + i, feature]
                sums[i] = heights[feature, 0]
            for knot in range(1, knots.shape[1]):
                low, high = knots[feature, knot - 1], knots[feature, knot]
                if high > low:
                    rise = heights[feature, knot] - heights[feature, knot - 1]
                    slope = rise / max(high - low, np.float32(1e-30))
                    for i in range(count):
                        value = values[i] if values[i] > low else low
                        sums[i] += slope * ((value if value < high else high) - low)
            for i in range(count):
                rows[start + i, feature] += sums[i]

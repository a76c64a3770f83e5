"""Piecewise-linear maps of features, which the default scaling applies to every row."""

import numpy as np


def add_curves(rows: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> None:
    """Add ``interp(rows[:, j], knots[j], heights[j])`` to each feature ``j``, in place."""
    if knots.size:
        for feature, values in enumerate(rows.T):
            values += np.interp(values, knots[feature], heights[feature])

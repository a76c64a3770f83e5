"""The lift: rows go onto a sphere, where a half-space is a ball."""

import numpy as np


def enclosing_radius(rows: np.ndarray, multiple: float = 1.1) -> float:
    """Return R, a multiple of the largest norm of a row (or of 1, if every row is 0)."""
    return multiple * (float(np.sqrt(_squared_norms(rows).max())) if rows.any() else 1.0)


def lift(rows: np.ndarray, sphere: float) -> np.ndarray:
    """Return ``T(x) = (x, sqrt(R² - |x|²))``. A row beyond the sphere gets height 0.

    Examples
    --------
    >>> lift(np.array([[3.0], [6.0]]), sphere=5.0).tolist()
    [[3.0, 4.0], [6.0, 0.0]]
    """
    heights = np.sqrt(np.maximum(sphere**2 - _squared_norms(rows), 0))
    return np.column_stack([rows, heights])


def _squared_norms(rows: np.ndarray) -> np.ndarray:
    # One memory order means one order of summation: equal rows get equal heights in any batch.
    rows = np.ascontiguousarray(rows, dtype=np.float64)
    return np.einsum("ij,ij->i", rows, rows)

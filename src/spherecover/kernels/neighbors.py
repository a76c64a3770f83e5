"""Exact nearest neighbours: the kernel's public face."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from spherecover.errors import InputError
from spherecover.kernels.panels import pack
from spherecover.kernels.scan import scan_nearest
from spherecover.kernels.search import nearest

LARGEST = 1e150  # beyond this, or below its inverse, squares do not fit in float64


def nearest_neighbors(X: ArrayLike, queries: ArrayLike, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Find each query's k nearest rows by Euclidean distance, exactly.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The rows to search. A flat list is one feature.
    queries : array-like of shape (n_queries, n_features)
        The points to search from.
    k : int
        The number of neighbours, from 1 to ``n_rows``.

    Returns
    -------
    distances : ndarray of shape (n_queries, k)
        In float64, nearest first.
    indices : ndarray of shape (n_queries, k)
        Positions in ``X``. Of rows at the same distance, the earlier comes first.

    Examples
    --------
    >>> distances, indices = nearest_neighbors([[0, 0], [3, 4], [6, 8]], [[6, 8]], k=2)
    >>> distances.tolist(), indices.tolist()
    ([[0.0, 5.0]], [[2, 1]])
    """
    (rows, extent), (points, reach) = _matrix(X, "X"), _matrix(queries, "queries")
    if 0 < max(extent, reach) < 1 / LARGEST:
        raise InputError(f"All values are below {1 / LARGEST:g}, too small for distances.")
    if rows.shape[1] != points.shape[1]:
        raise InputError(f"X has {rows.shape[1]} features, but queries has {points.shape[1]}.")
    if not isinstance(k, Integral) or not 1 <= int(k) <= len(rows):
        raise InputError(f"k must be a whole number from 1 to the {len(rows)} rows of X, not {k}.")
    if _scan_is_quicker(*points.shape, int(k)):
        return scan_nearest(rows, points, int(k))
    return nearest(pack(rows), points, int(k))


def _scan_is_quicker(queries: int, features: int, k: int) -> bool:
    """Weigh a row's scan by every query against its packing. A scan keeps short lists only."""
    return k <= 64 and queries * (features + 8) <= 40 * (features + 100)


def _matrix(values: ArrayLike, name: str) -> tuple[np.ndarray, float]:
    """Return the values as a matrix, and the largest of them in size."""
    try:
        matrix = np.asarray(values)
        if matrix.dtype.kind not in "biufO":
            raise TypeError(f"it holds {matrix.dtype}")
        if matrix.dtype != np.float32:
            matrix = matrix.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a dense array of real numbers: {error}") from None
    if matrix.ndim not in (1, 2):
        raise InputError(f"{name} must have one or two dimensions, not {matrix.ndim}.")
    extent = max(-float(matrix.min(initial=0)), float(matrix.max(initial=0)))
    if not extent < LARGEST:
        raise InputError(f"{name} holds NaN, infinity or a value beyond {LARGEST:g}.")
    return matrix[:, None] if matrix.ndim == 1 else matrix, extent

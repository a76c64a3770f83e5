"""Exact nearest neighbours."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist


def nearest_neighbors(X: ArrayLike, queries: ArrayLike, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (distances, indices) of the k rows of X nearest to each query, nearest first."""
    X, queries = np.asarray(X, float), np.asarray(queries, float)
    distances, indices = np.empty((len(queries), k)), np.empty((len(queries), k), np.intp)
    for start in range(0, len(queries), 256):
        block = slice(start, start + 256)
        apart = cdist(queries[block], X)
        indices[block] = np.argsort(apart, axis=1, kind="stable")[:, :k]
        distances[block] = np.take_along_axis(apart, indices[block], axis=1)
    return distances, indices

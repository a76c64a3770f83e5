"""The nearest-neighbour graph."""

import numpy as np

from spherecover.kernels.neighbors import nearest_neighbors


def neighbor_graph(X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (distances, indices), each (n, min(k, n - 1)), of every row's nearest other rows."""
    k = min(k, len(X) - 1)
    distances, indices = nearest_neighbors(X, X, k + 1)
    others = np.argsort(indices == np.arange(len(X))[:, None], axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, others, 1), np.take_along_axis(indices, others, 1)

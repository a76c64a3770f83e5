"""Units that fire exp(-distance / bandwidth), and their weighted vote."""

import numpy as np
from scipy.spatial.distance import cdist


def fire(rows: np.ndarray, centers: np.ndarray, bandwidth: float) -> np.ndarray:
    """Return float32 (n, m): how strongly each unit fires for each row."""
    return np.exp(-cdist(rows, centers) / bandwidth).astype(np.float32)


def vote(
    rows: np.ndarray, centers: np.ndarray, bandwidth: float, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return float32 scores (n, C) and the distance to the nearest centre (n,)."""
    apart = cdist(rows, centers)
    scores = np.exp(-apart / bandwidth) @ weights
    return scores.astype(np.float32), apart.min(axis=1).astype(np.float32)

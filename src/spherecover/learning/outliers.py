"""Keep a few wild rows from deciding a mean or a covariance.

Tables have fences on each column, but an embedding keeps its geometry, slips and all.
"""

import numpy as np

SAMPLE_ROWS = 500
ROOM = 2  # times the distance from the middle within which nine rows in ten lie


def drawn_in(rows: np.ndarray) -> np.ndarray:
    """Return the rows less their median, with any far one moved in along its own direction."""
    sample = slice(None, None, len(rows) // SAMPLE_ROWS + 1)
    offsets = rows - np.median(rows[sample], axis=0)
    lengths = np.sqrt(np.einsum("ij,ij->i", offsets, offsets, dtype=np.float64))
    most = ROOM * np.quantile(lengths[sample], 0.9, method="lower") or np.inf
    far = lengths > most
    offsets[far] *= most / lengths[far, None]
    return offsets

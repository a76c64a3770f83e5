"""The order that stands in for the paper's "any row"."""

import numpy as np


def canonical_order(
    rows: np.ndarray, labels: np.ndarray | None = None, random_state: int = 0
) -> np.ndarray:
    """Return the positions of the rows, sorted lexicographically and then shuffled."""
    keys = list(rows.T[::-1]) if labels is None else [labels, *rows.T[::-1]]
    return np.random.default_rng(random_state).permutation(np.lexsort(keys))

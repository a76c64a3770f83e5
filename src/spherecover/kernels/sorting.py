"""Sort rows lexicographically, which also brings equal rows together."""

import numpy as np


def sort_rows(
    rows: np.ndarray, last_key: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted positions, and for each whether its row equals the one before.

    Equal rows go by ``last_key``, and then by position.

    Examples
    --------
    >>> order, repeats = sort_rows(np.array([[1.0, 2.0], [-1.0, 5.0], [1.0, 0.0], [1.0, 2.0]]))
    >>> order.tolist(), repeats.tolist()
    ([1, 2, 0, 3], [False, False, False, True])
    """
    if not rows.shape[1]:
        rows = np.zeros((len(rows), 1))
    # The first feature settles most rows of continuous data. Only the others are compared whole.
    order = rows[:, 0].argsort()
    repeats = np.zeros(len(rows), bool)
    repeats[1:] = rows[order[1:], 0] == rows[order[:-1], 0]
    tied = np.flatnonzero(repeats | np.roll(repeats, -1))
    if len(tied):
        among = np.sort(order[tied])
        if last_key is not None:
            among = among[last_key[among].argsort(kind="stable")]
        words = _as_words(rows[among])
        by_word = words.argsort(kind="stable")
        order[tied], words = among[by_word], words[by_word]
        repeats[tied[1:]] = words[1:] == words[:-1]
    return order, repeats


def _as_words(rows: np.ndarray) -> np.ndarray:
    """Turn each row into one byte string that sorts as the row does."""
    size = 4 if rows.dtype == np.float32 else 8
    bits = np.add(rows, 0.0, dtype=f"f{size}", order="C").view(f"i{size}")  # adding 0 removes -0
    bits ^= (bits >> (8 * size - 1)) | np.iinfo(bits.dtype).min
    return bits.astype(f">i{size}").view(f"S{size * rows.shape[1]}").ravel()

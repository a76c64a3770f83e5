"""Sort rows lexicographically, which also brings equal rows together."""

import numpy as np

from spherecover.kernels.compiling import as_rows, kernel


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
    order, repeats = np.arange(len(rows)), np.zeros(len(rows), bool)
    if len(rows) > 1:
        _sort(as_rows(rows), order, repeats, np.empty((len(rows), 3), np.intp))
    tied = np.flatnonzero(repeats | np.roll(repeats, -1))
    equals, kinds = order[tied], np.cumsum(~repeats[tied])
    order[tied] = equals[
        np.lexsort((equals, kinds if last_key is None else last_key[equals], kinds))
    ]
    return order, repeats


@kernel
def _sort(rows: np.ndarray, order: np.ndarray, repeats: np.ndarray, stack: np.ndarray) -> None:
    """Quicksort, three ways: rows that equal the pivot in one feature go on to the next."""
    stack[0, 0], stack[0, 1], stack[0, 2] = 0, len(order), 0
    depth = 1
    while depth:
        depth -= 1
        low, high, feature = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        if feature == rows.shape[1]:
            for at in range(low + 1, high):
                repeats[at] = True
            continue
        pivot = rows[order[low + (low + high) * 2654435761 % (high - low)], feature]
        above = low
        for at in range(low, high):
            row = order[at]
            order[at], order[above] = order[above], row
            above += not rows[row, feature] > pivot  # so that even NaN cannot stall it
        equal = low
        for at in range(low, above):
            row = order[at]
            order[at], order[equal] = order[equal], row
            equal += rows[row, feature] < pivot
        for part in ((low, equal, feature), (equal, above, feature + 1), (above, high, feature)):
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = part
            depth += part[1] - part[0] > 1

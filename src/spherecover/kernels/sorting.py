"""Sort rows lexicographically, which also brings equal rows together."""

import numpy as np

from spherecover.kernels.compiling import as_rows, kernel, subroutine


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
    rows = as_rows(rows) if rows.shape[1] else as_rows(np.zeros((len(rows), 1)))
    # NumPy sorts the first feature faster, and on continuous data that leaves little to do.
    order, repeats = rows[:, 0].argsort(), np.zeros(len(rows), bool)
    leading = np.concatenate([[np.nan], rows[order, 0], [np.nan]])
    edges = np.flatnonzero(leading[1:] != leading[:-1])
    runs = np.flatnonzero(np.diff(edges) > 1)
    stack = np.empty((len(rows), 3), np.intp)
    stack[: len(runs)] = np.column_stack([edges[runs], edges[runs + 1], np.ones_like(runs)])
    _sort(rows, order, repeats, stack, len(runs))

    # Each run of equal rows is in no order yet.
    tied = np.flatnonzero(repeats | np.roll(repeats, -1))
    equals = order[tied]
    keys = equals if last_key is None else last_key[equals]
    order[tied] = equals[np.lexsort((equals, keys, np.cumsum(~repeats[tied])))]
    return order, repeats


@subroutine
def pivot_between(low: int, high: int) -> int:
    """A place that looks random, by Knuth's multiplicative hash, so that no usual order is slow."""
    return low + (low + high) * 2654435761 % (high - low)


@kernel
def _sort(
    rows: np.ndarray, order: np.ndarray, repeats: np.ndarray, stack: np.ndarray, depth: int
) -> None:
    """Quicksort the stack's ``(low, high, feature)``. The pivot's equals go to the next feature."""
    while depth:
        depth -= 1
        low, high, feature = stack[depth, 0], stack[depth, 1], stack[depth, 2]
        if feature == rows.shape[1]:
            for at in range(low + 1, high):
                repeats[at] = True
            continue
        pivot = rows[order[pivot_between(low, high)], feature]
        # Two passes with no branch on the data leave: less, equal, greater.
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

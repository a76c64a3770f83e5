"""Answer a table block by block, so that the work arrays stay small and every core has some."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import DTypeLike

from spherecover.kernels.threads import run_blocks

_WORK_A_CELL = 1000


def gather(
    answer: Callable[[slice], Sequence[np.ndarray]],
    dtypes: Sequence[DTypeLike],
    shape: tuple[int, int],
    title: str,
) -> list[np.ndarray]:
    """Return one array of each dtype, filled with the answers for slices of the rows.

    ``shape`` is the number of rows, and of values that the work on one row takes. A dtype such as
    ``(float, 3)`` gives an array of three columns.
    """
    n_rows, width = shape
    results = [np.empty(n_rows, dtype) for dtype in dtypes]

    def task(block: slice) -> None:
        for result, part in zip(results, answer(block), strict=True):
            result[block] = part

    run_blocks(task, n_rows, _WORK_A_CELL * width, title)
    return results


def map_rows(
    function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, positions: np.ndarray
) -> np.ndarray:
    """Return ``function(rows[positions])``, of that shape and dtype, with no second whole copy."""

    def answer(block: slice) -> list[np.ndarray]:
        return [function(rows[positions[block]])]

    shape = len(positions), rows.shape[1]
    return gather(answer, [(rows.dtype, rows.shape[1:])], shape, "Arranging rows")[0]

"""A matrix product in which a row's result never depends on the rows around it.

BLAS sums one row in another order than many. The last digit then differs, and that is enough to
move a row off a cover of radius 0.
"""

import numpy as np

from spherecover.kernels.compiling import frozen, kernel
from spherecover.kernels.simd import LANES, aligned
from spherecover.kernels.threads import run_blocks
from spherecover.kernels.tile import GROUP, as_panels, products


def multiply(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """Return ``rows @ matrix`` in float32."""
    if rows.shape[1:] != matrix.shape[:1]:
        raise ValueError(f"Rows of shape {rows.shape} cannot multiply a matrix {matrix.shape}")
    rows, columns = frozen(rows, np.float32), as_panels(matrix.T)
    result = np.empty((len(rows), matrix.shape[1]), np.float32)

    def task(block: slice) -> None:
        _multiply(rows[block], columns, aligned(GROUP), result[block])

    run_blocks(task, len(rows), columns.size, "Mapping rows", GROUP)
    return result


@kernel
def _multiply(rows: np.ndarray, columns: np.ndarray, sums: np.ndarray, result: np.ndarray) -> None:
    for start in range(0, len(rows), GROUP):
        group = rows[start : start + GROUP]
        for panel in range(len(columns)):
            products(sums, group, 0, columns, panel, 0, rows.shape[1], False)
            for row in range(len(group)):
                target = result[start + row, panel * LANES :]
                for lane in range(min(LANES, len(target))):
                    target[lane] = sums[row, lane]

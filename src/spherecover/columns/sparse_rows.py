"""A wide sparse matrix as a few dense features."""

import numpy as np
from scipy import sparse

from spherecover.columns.column import INFINITE, CellError
from spherecover.columns.reduction import SAMPLE, Projection, learn_projection, project, sample_rows
from spherecover.columns.scores import (
    MAX_LABELS,
    MIN_LABELS,
    class_scores,
    learn_scores,
    unit_sparse,
)
from spherecover.errors import InputError
from spherecover.kernels.threads import run_blocks

_LARGEST = 1e15  # sparse rows are not rescaled, and their squares have to fit float32
_WORK_A_PRODUCT = 20


def learn_sparse(matrix: sparse.csr_array, unit: bool, codes: np.ndarray | None) -> Projection:
    """Learn the leading directions of sparse rows, and class scores from many labels."""
    largest = np.abs(matrix.data).max(initial=0, where=np.isfinite(matrix.data))
    if largest and not 1 / _LARGEST < largest < _LARGEST:
        raise InputError(
            f"The largest value of a wide sparse matrix must lie between {1 / _LARGEST:g} and "
            f"{_LARGEST:g}, and this one is {largest:g}. Rescale the matrix."
        )
    matrix = _cleaned(matrix, unit)
    sample = matrix[sample_rows(matrix, SAMPLE)]
    projection = learn_projection(sample)
    if codes is None or np.count_nonzero(codes >= 0) < MIN_LABELS:
        return projection
    labeled = np.flatnonzero(codes >= 0)
    labeled = labeled[np.argsort(codes[labeled], kind="stable")]
    labeled = labeled[sample_rows(matrix[labeled], MAX_LABELS)]
    weights = learn_scores(matrix[labeled][:, projection.inputs], codes[labeled])
    length = np.linalg.norm(project(projection, sample), axis=1).mean()
    return projection._replace(scores=weights * length)


def project_sparse(projection: Projection, matrix: sparse.csr_array, unit: bool) -> np.ndarray:
    """Give each row its directions, and then its scores."""
    if np.isinf(matrix.data).any():
        entries = matrix.tocoo()
        first = np.isinf(entries.data).argmax()
        raise CellError(f"x{entries.col[first]}", int(entries.row[first]), INFINITE)
    n_rows, n_directions = matrix.shape[0], projection.components.shape[1]
    features = np.empty((n_rows, projection.width), np.float32)

    def project_block(block: slice) -> None:
        rows = _cleaned(matrix[block], unit)[:, projection.inputs]
        features[block, :n_directions] = rows.astype(np.float32) @ projection.components
        if projection.scores is not None:
            features[block, n_directions:] = class_scores(projection.scores, rows)

    work = _WORK_A_PRODUCT * projection.width * (1 + matrix.nnz / n_rows)
    run_blocks(project_block, n_rows, work, "Reducing the columns")
    return features


def _cleaned(matrix: sparse.csr_array, unit: bool) -> sparse.csr_array:
    """Return a copy that is ready for its projection. A missing value counts as zero."""
    matrix = matrix.copy()  # SciPy sorts a matrix in place, even to compare it
    matrix.sum_duplicates()
    matrix.data = np.nan_to_num(matrix.data).clip(-_LARGEST, _LARGEST)
    matrix.eliminate_zeros()
    return unit_sparse(matrix) if unit else matrix

"""Class scores of sparse rows, as further features where the labels are many.

A truncated SVD drops the rare inputs, such as a telling word, that thousands of labels can put
to use. A ridge regression on all inputs keeps them. So that no row is scored by a regression that
saw its label, there is one for each fold, and a row's own content picks its fold: fitted rows and
new rows are scored alike, and confidence stays honest.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from spherecover.progress import stage

MIN_LABELS = 500
MAX_LABELS = 50_000
_FOLDS = 4
_MAX_CLASSES = 64
_STEPS = 15
_WEIGHT = 1.5  # of the scores, beside components of length 1


def learn_scores(rows: sparse.csr_array, codes: np.ndarray) -> np.ndarray:
    """Return the weights, of shape (n_folds, n_inputs, n_scores), for the commonest classes."""
    classes = np.argsort(-np.bincount(codes), kind="stable")[:_MAX_CLASSES]
    targets = (codes[:, None] == classes).astype(np.float32)
    targets -= targets.mean(axis=0)
    rarity = rarities(rows)
    weighted = unit_sparse(rows) @ sparse.diags_array(rarity)
    size = np.sqrt((weighted.data**2).sum() / len(codes)) or 1
    weighted, folds = (weighted / size).astype(np.float32), _folds(rows, _FOLDS)
    weights = np.empty((_FOLDS, rows.shape[1], len(classes)), np.float32)
    with stage("Scoring the classes", _FOLDS) as advance:
        for fold in range(_FOLDS):
            others = folds != fold
            weights[fold] = _ridge(weighted[others], targets[others]) * rarity[:, None] / size
            advance(1)
    return weights * np.float32(_WEIGHT)


def class_scores(weights: np.ndarray, rows: sparse.csr_array) -> np.ndarray:
    """Score each row with the regression that left its fold out."""
    folds, rows = _folds(rows, len(weights)), unit_sparse(rows).astype(np.float32, copy=False)
    scores = np.empty((rows.shape[0], weights.shape[2]), np.float32)
    for fold in np.unique(folds):
        scores[folds == fold] = rows[folds == fold] @ weights[fold]
    return scores


def rarities(rows: sparse.csr_array) -> np.ndarray:
    """Each input's inverse document frequency."""
    holders = np.bincount(rows.indices, minlength=rows.shape[1])
    return np.log((1 + rows.shape[0]) / (1 + holders)) + 1


def unit_sparse(rows: sparse.csr_array) -> sparse.csr_array:
    """Give each row length 1. A row of zeros stays as it is."""
    lengths = np.sqrt((rows**2).sum(axis=1))
    divisors = np.repeat(np.where(lengths > 0, lengths, 1), np.diff(rows.indptr))
    return sparse.csr_array((rows.data / divisors, rows.indices, rows.indptr), rows.shape)


def _folds(rows: sparse.csr_array, count: int) -> np.ndarray:
    """Add up the positions of each row's inputs, so that its content picks its fold."""
    return (rows != 0) @ np.arange(rows.shape[1]) % count


def _ridge(rows: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Solve for all targets at once, which scikit-learn's sparse solvers do one by one."""
    shape = rows.shape[1], targets.shape[1]
    normal = LinearOperator(
        (np.prod(shape),) * 2,
        lambda weights: (rows.T @ (rows @ weights.reshape(shape))).ravel() + weights,
        dtype=np.float32,
    )
    return cg(normal, (rows.T @ targets).ravel(), rtol=1e-3, maxiter=_STEPS)[0].reshape(shape)

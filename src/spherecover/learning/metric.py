"""The metric: a blend of simple candidates, each of which suits another kind of table.

A metric is a matrix ``M``, with squared distance ``(x - y)' M (x - y)``. Rows times its Cholesky
factor are *points*, among which distance is Euclidean.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from spherecover.learning.outliers import drawn_in
from spherecover.learning.vote import as_targets, fit_on_rows, gradients, scores_of

GRADIENT_ROWS = 300
SPREAD_ROWS = 5000
_FLOOR = 1e-4  # no direction is ever ignored, so a row that is far out in any stays far

Candidate = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def plain(rows: np.ndarray, codes: np.ndarray, penalty: float) -> np.ndarray:
    """All features count alike."""
    return np.eye(rows.shape[1])


def relevant(rows: np.ndarray, codes: np.ndarray, penalty: float) -> np.ndarray:
    """A feature counts by the share of its variance that lies between the classes."""
    total = rows.var(axis=0, dtype=np.float64)
    between = np.maximum(total - (_residuals(rows, codes) ** 2).mean(axis=0), 0)
    shares = between / (total + 0.3 * total.mean() + 1e-30)
    return np.diag(shares**1.5 + 0.7 / len(rows))


def whitened(rows: np.ndarray, codes: np.ndarray, penalty: float) -> np.ndarray:
    """Directions in which a class spreads count less."""
    return _inverse_spread(_residuals(rows, codes), 0.3)


def relevant_whitened(rows: np.ndarray, codes: np.ndarray, penalty: float) -> np.ndarray:
    """The two above, one after the other."""
    weights = np.sqrt(relevant(rows, codes, penalty).diagonal())
    return _inverse_spread(_residuals(rows, codes) * weights, 1.0) * np.outer(weights, weights)


def steep_directions(rows: np.ndarray, codes: np.ndarray, penalty: float) -> np.ndarray:
    """Directions count by how fast a first vote changes along them."""
    slopes = _slopes(rows, codes, penalty)
    _, sizes, directions = np.linalg.svd(slopes, full_matrices=False)
    return (directions.T * sizes) @ directions


def steep_features(rows: np.ndarray, codes: np.ndarray, penalty: float) -> np.ndarray:
    """Features count by how fast a vote changes along them, twice over. Noise drops out."""
    weights = np.ones(rows.shape[1], np.float32)
    for _ in range(2):
        weights *= np.linalg.norm(_slopes(rows * weights, codes, penalty), axis=0)
        weights /= weights.max() or 1
    return np.diag(weights**2.0)


CANDIDATES: tuple[Candidate, ...] = (
    plain,
    relevant,
    whitened,
    relevant_whitened,
    steep_directions,
    steep_features,
)


def learn_metric(
    rows: np.ndarray, codes: np.ndarray, blend: np.ndarray, penalty: float
) -> np.ndarray:
    """Return the matrix that turns rows into points, for a weight on each of ``CANDIDATES``."""
    centered = rows[:200] - rows[:200].mean(axis=0, dtype=np.float64)
    metric = np.zeros((rows.shape[1],) * 2)
    for index in np.flatnonzero(blend):
        candidate = CANDIDATES[index](rows, codes, penalty)
        if (spread := np.vdot(centered @ candidate, centered)) > 0:
            metric += blend[index] / spread * candidate
    metric /= metric.diagonal().mean() or 1
    return np.linalg.cholesky(metric + _FLOOR * np.eye(len(metric))).astype(np.float32)


def half_whitened(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Shrink the directions in which the classes spread, halfway to making them round."""
    residuals = _residuals(drawn_in(points[:SPREAD_ROWS]), codes[:SPREAD_ROWS])
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    shrunk = variances.clip(0) / (variances.mean() or 1) + 0.1
    return points @ (axes * shrunk**-0.25).astype(np.float32)


def _residuals(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each row less the mean of its class."""
    means = csr_array((1 / np.bincount(codes)[codes], (codes, np.arange(len(codes))))) @ rows
    return rows - means[codes]


def _inverse_spread(residuals: np.ndarray, shrinkage: float) -> np.ndarray:
    spread = residuals.T @ residuals
    return np.linalg.inv(spread + shrinkage * (spread.diagonal().mean() or 1) * np.eye(len(spread)))


def _slopes(rows: np.ndarray, codes: np.ndarray, penalty: float) -> np.ndarray:
    """The gradients, at a sample of rows, of their own class's lead over its strongest rival."""
    fitted, _ = fit_on_rows(rows, as_targets(codes, codes.max() + 1), penalty)
    sample, classes = rows[:GRADIENT_ROWS], np.arange(codes.max() + 1)
    own = codes[:GRADIENT_ROWS, None] == classes
    rival = np.where(own, -np.inf, scores_of(fitted, sample)).argmax(axis=1)[:, None] == classes
    return gradients(fitted, sample, own.astype(np.float32) - rival)

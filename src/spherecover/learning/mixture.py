"""One Gaussian for each class, shaped by the unlabelled rows too.

A few labels say where a class is, but not how it spreads. A few rounds of EM find that, and with it
classes that differ in spread or along a thin direction, which no distance shows.
"""

import numpy as np

from spherecover.learning.calibration import probabilities_of
from spherecover.learning.outliers import drawn_in

DIMENSIONS = 30
ROUNDS = 10
FITTED_ROWS = 4000
LABELED_SHARE = 0.2  # the labelled rows weigh at least this share of all rows
POOLED = 0.3  # the part of each covariance that is common to all classes
RIDGE = 0.02
_BLOCK_CELLS = 2**21


def principal_components(rows: np.ndarray) -> np.ndarray:
    """The rows on their leading principal axes, at a mean variance of 1."""
    rows = drawn_in(rows)
    sample = rows[:: len(rows) // FITTED_ROWS + 1].astype(np.float64)
    origin = sample.mean(axis=0)
    variances, axes = np.linalg.eigh((sample - origin).T @ (sample - origin) / len(sample))
    axes = axes[:, -DIMENSIONS:] / np.sqrt(max(variances[-DIMENSIONS:].mean(), 1e-30))
    return rows @ axes.astype(np.float32) - (origin @ axes).astype(np.float32)


def mixture_shares(components: np.ndarray, codes: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """Return each row's class probabilities, by EM from ``guesses``, (n_rows, n_classes)."""
    n_classes, labeled = guesses.shape[1], np.flatnonzero(codes >= 0)
    fitted = np.append(labeled, np.flatnonzero(codes < 0)[:FITTED_ROWS])
    terms, shares = _terms(components[fitted]), guesses[fitted].astype(np.float32)
    given = np.eye(n_classes)[codes[labeled]]
    priors = np.log(given.sum(axis=0) + 2)
    for _ in range(ROUNDS):
        shares[: len(labeled)] = given * max(1, LABELED_SHARE * len(fitted) / len(labeled))
        densities = _log_densities(shares.T @ terms, components.shape[1], priors)
        shares[:] = probabilities_of(terms @ densities)
    size = _BLOCK_CELLS // terms.shape[1]
    blocks = np.split(components, range(size, len(components), size))
    return np.vstack([probabilities_of(_terms(block) @ densities) for block in blocks])


def _terms(components: np.ndarray) -> np.ndarray:
    """The products of each pair of (1, x): moments and log densities are both linear in them."""
    lifted = np.vstack([np.ones(len(components), np.float32), components.T])
    return np.vstack([lifted[first] * lifted[first:] for first in range(len(lifted))]).T


def _log_densities(sums: np.ndarray, width: int, priors: np.ndarray) -> np.ndarray:
    """From each class's sums of the terms, the coefficients of its log density on them."""
    first, second = np.triu_indices(width + 1)
    moments = np.empty((len(sums), width + 1, width + 1))
    moments[:, first, second] = moments[:, second, first] = sums / sums[:, :1]
    means = moments[:, 1:, :1]
    spreads = moments[:, 1:, 1:] - means * means.mT
    pooled = np.average(spreads, axis=0, weights=sums[:, 0])
    ridge = RIDGE * max(pooled.diagonal().mean(), 0.01) * np.eye(width)
    spreads = (1 - POOLED) * spreads + POOLED * pooled + ridge

    offsets = np.concatenate([-means, np.broadcast_to(np.eye(width), spreads.shape)], axis=2)
    forms = -0.5 * offsets.mT @ np.linalg.solve(spreads, offsets)
    forms[:, 0, 0] += priors - 0.5 * np.linalg.slogdet(spreads)[1]
    return (forms[:, first, second] * np.where(first == second, 1, 2)).T.astype(np.float32)

"""Take a vote's score apart, by unit and by feature."""

import numpy as np
from scipy.linalg import solve_triangular

from spherecover.kernels.units import fire
from spherecover.learning.vote import Vote, gradients, penalized

_STEPS = 16


def unit_shares(fitted: Vote, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Write the scores as ``shares @ opinions``: (n_points, n_units) and (n_units, n_classes).

    The weights of neighbouring units cancel, so they explain nothing. A unit's opinion is its
    row's label, or near it, and its share is large only for points close by.
    """
    system = penalized(fitted.units, fitted.bandwidth, fitted.penalty)
    opinions = system @ fitted.weights
    fired = fire(points, fitted.units, fitted.bandwidth)
    return np.linalg.solve(system, fired.T).T, opinions


def by_feature(
    fitted: Vote, transform: np.ndarray, point: np.ndarray, foil: np.ndarray, lead: np.ndarray
) -> np.ndarray:
    """Split the change in ``scores @ lead`` from ``foil`` to ``point`` among the scaled features.

    The gradient is integrated along the line between the two, so the parts add up to the change.
    """
    step = (point - foil).astype(np.float64)
    line = foil + np.outer((np.arange(_STEPS) + 0.5) / _STEPS, step)
    slope = gradients(fitted, line, np.tile(lead, (_STEPS, 1))).mean(axis=0)
    return (transform @ slope) * solve_triangular(transform, step, trans="T", lower=True)

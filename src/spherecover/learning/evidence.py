"""Take a vote's score apart, by unit and by feature."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from spherecover.kernels.units import fire
from spherecover.learning.vote import BLOCK, Vote, gradients, penalized

_STEPS = 16


def unit_shares(fitted: Vote, points: np.ndarray) -> tuple[Iterator[np.ndarray], np.ndarray]:
    """Write each point's scores as ``share @ opinions``: (n_units,) and (n_units, n_classes).

    The weights of neighbouring units cancel, so they explain nothing. A unit's opinion is its
    row's label, or near it, and its share is large only for points close by.
    """
    system = penalized(fitted.units, fitted.bandwidth, fitted.penalty)
    opinions, factor = system @ fitted.weights, cho_factor(system)
    blocks = np.split(points, range(BLOCK, len(points), BLOCK))
    shares = (cho_solve(factor, fire(b, fitted.units, fitted.bandwidth).T).T for b in blocks)
    return chain.from_iterable(shares), opinions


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

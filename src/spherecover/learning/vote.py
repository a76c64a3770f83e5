"""The vote: units that fire near their centres, and output weights fitted by ridge regression.

A unit fires ``(1 + t) exp(-t)`` at ``t = distance / bandwidth``. The penalty is the norm of the
fitted function, ``w' K w`` with ``K`` the units' firing at each other. So where the units are the
rows themselves this is kernel ridge regression, which has a smaller system of its own.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, lapack
from scipy.spatial.distance import pdist

from spherecover.kernels.threads import map_threads, thread_count
from spherecover.kernels.units import fire, vote
from spherecover.progress import stage

BLOCK = 2048
_JITTER = 1e-4  # keeps K positive although it is rounded to float32, and units may coincide


class Vote(NamedTuple):
    """Units of shape (n_units, n_features), and their weights, (n_units, n_classes)."""

    units: np.ndarray
    bandwidth: float
    penalty: float
    weights: np.ndarray


class NormalEquations(NamedTuple):
    """``F' F`` and ``F' targets``, for firing ``F``. Those of separate rows add up."""

    gram: np.ndarray
    moments: np.ndarray


def scores_of(fitted: Vote, points: np.ndarray) -> np.ndarray:
    """Return each point's score for each class."""
    return vote(points, fitted.units, fitted.bandwidth, fitted.weights)[0]


def as_targets(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """One-hot labels less an even share, so that a vote fades to even far from its units."""
    return (codes[:, None] == np.arange(n_classes)) - np.float32(1 / n_classes)


def bandwidth_of(points: np.ndarray) -> float:
    """The bandwidth at which a unit fires about a half at the median distance between points."""
    distances = pdist(points[:100])
    return float(np.median(distances[distances > 0]) / np.sqrt(3)) if distances.any() else 1.0


def fit_on_rows(points: np.ndarray, targets: np.ndarray, penalty: float) -> tuple[Vote, np.ndarray]:
    """Fit a vote with a unit at every point. Also return the Cholesky factor of its system."""
    bandwidth = bandwidth_of(points)
    factor = _cholesky(penalized(points, bandwidth, penalty))
    return Vote(points, bandwidth, penalty, _solve(factor, targets)), factor


def leverages_on_rows(fitted: Vote, factor: np.ndarray) -> np.ndarray:
    """How far each point's own target pulls its score, after ``fit_on_rows``: from 0 to 1."""
    inverse = lapack.dtrtri(factor.T)[0]
    return 1 - fitted.penalty * np.einsum("ij,ij->i", inverse, inverse)


def normal_equations(
    units: np.ndarray, bandwidth: float, points: np.ndarray, targets: np.ndarray
) -> NormalEquations:
    """Add up the normal equations block by block, in an order that no thread count changes."""

    def of_block(start: int) -> NormalEquations:
        fired = fire(points[start : start + BLOCK], units, bandwidth).astype(np.float64)
        return NormalEquations(fired.T @ fired, fired.T @ targets[start : start + BLOCK])

    gram, moments = np.zeros((len(units),) * 2), np.zeros((len(units), targets.shape[1]))
    starts, batch = range(0, len(points), BLOCK), min(thread_count(), 8)
    with stage("Fitting the vote", len(starts)) as advance:
        for first in range(0, len(starts), batch):
            for block in map_threads(of_block, starts[first : first + batch], 1e9, "Adding"):
                gram += block.gram
                moments += block.moments
                advance(1)
    return NormalEquations(gram, moments)


def fit_on_units(
    units: np.ndarray, bandwidth: float, equations: NormalEquations, penalty: float
) -> tuple[Vote, np.ndarray]:
    """Fit a vote of the given units. Also return the Cholesky factor of its system."""
    rounding = 1e-14 * np.trace(equations.gram) / penalty
    system = penalized(units, bandwidth, _JITTER + rounding)
    system *= penalty
    system += equations.gram
    factor = _cholesky(system)
    return Vote(units, bandwidth, penalty, _solve(factor, equations.moments)), factor


def leverages_on_units(fitted: Vote, factor: np.ndarray, points: np.ndarray) -> np.ndarray:
    """How far each point's own target pulls its score, after ``fit_on_units``."""
    whitening = fitted._replace(weights=lapack.dtrtri(factor.T)[0].astype(np.float32))
    leverages = np.empty(len(points))
    with stage("Checking the labels", len(points)) as advance:
        for start in range(0, len(points), BLOCK):
            whitened = scores_of(whitening, points[start : start + BLOCK])
            leverages[start : start + BLOCK] = np.einsum("ij,ij->i", whitened, whitened)
            advance(len(whitened))
    return leverages


def left_out(scores: np.ndarray, targets: np.ndarray, leverages: np.ndarray) -> np.ndarray:
    """The scores that the points would get if each were left out of the fit."""
    return targets - (targets - scores) / np.maximum(1 - leverages, 1e-6)[:, None]


def gradients(fitted: Vote, points: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """The gradient at each point of a mix of the scores; ``leads`` is (n_points, n_classes)."""
    origin = fitted.units.mean(axis=0)
    units, points = (fitted.units - origin) / fitted.bandwidth, (points - origin) / fitted.bandwidth
    squares = (points**2).sum(axis=1)[:, None] + (units**2).sum(axis=1) - 2 * points @ units.T
    pulls = np.exp(-np.sqrt(np.maximum(squares, 0))) * (leads @ fitted.weights.T)
    return (pulls @ units - pulls.sum(axis=1)[:, None] * points) / fitted.bandwidth


def penalized(units: np.ndarray, bandwidth: float, penalty: float) -> np.ndarray:
    """``K`` with the penalty added to its diagonal."""
    system = fire(units, units, bandwidth).astype(np.float64)
    system.flat[:: len(units) + 1] += penalty
    return system


def _cholesky(system: np.ndarray) -> np.ndarray:
    return np.linalg.cholesky(system.T)  # the same matrix, in the order that LAPACK reads


def _solve(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    return cho_solve((factor.T, False), right, check_finite=False).astype(np.float32, order="C")

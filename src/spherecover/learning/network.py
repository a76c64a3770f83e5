"""The network that answers new rows: a vote, calibrated, and trusted only near its units."""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.neighbors import nearest_neighbors
from spherecover.kernels.units import strength, vote
from spherecover.learning.calibration import fit_weights, probabilities_of, shrink_far
from spherecover.learning.vote import Vote

FAINT = 0.1
SHARPNESS = 6.0  # where too few labels test it


class Network(NamedTuple):
    """A vote, the factor that calibrates its scores, and how far from its units it is trusted."""

    vote: Vote
    sharpness: float
    reach: float


def listen(fitted: Vote, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the points' scores, and their distances to the nearest unit.

    Where even that unit fires faintly, as narrow ones do, the scores are turned up to match.
    """
    scores, distances = vote(points, fitted.units, fitted.bandwidth, fitted.weights)
    scores /= np.minimum(strength(distances, fitted.bandwidth) / FAINT, 1)[:, None]
    return scores, distances


def answer(network: Network, points: np.ndarray) -> np.ndarray:
    """Return the class probabilities of points."""
    scores, distances = listen(network.vote, points)
    probabilities = probabilities_of(network.sharpness * scores)
    shrink_far(probabilities, distances, network.reach)
    # A lead can be too slight to survive rounding.
    probabilities[np.arange(len(points)), scores.argmax(axis=1)] *= 1 + 1e-15
    return np.minimum(probabilities, 1, out=probabilities)


def sharpness_of(scores: np.ndarray, targets: np.ndarray) -> float:
    """The factor that calibrates scores which were found without their targets."""
    truth = targets + 1 / targets.shape[1]
    return float(fit_weights(scores[..., None], truth, np.array([SHARPNESS]))[0])


def reach_of(units: np.ndarray, points: np.ndarray) -> float:
    """How far all but one in twenty of the points lie from the nearest unit but their own."""
    units = np.unique(units, axis=0)
    distances, _ = nearest_neighbors(units, points[-500:], min(2, len(units)))
    gaps = np.where(distances[:, 0] > 0, distances[:, 0], distances[:, -1])
    return float(np.quantile(gaps, 0.95, method="higher")) or 1.0

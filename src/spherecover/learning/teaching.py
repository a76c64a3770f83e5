"""Teach the network the filled labels, so that new rows need neither the graph nor its rows.

Many filled rows draw finer borders than a vote on covers can follow. The units are then k-means
centres, which lie evenly among each class. Wide units, weighted by ridge regression, suit classes
that overlap. Narrow ones, which each speak for their own rows, suit many tight clusters. Where
labels abound, their own vote can beat both. Rows that none was taught choose among the three.
"""

import numpy as np

from spherecover.kernels.graph import k_means
from spherecover.kernels.neighbors import nearest_neighbors
from spherecover.learning.folds import TESTED_ROWS, head_of
from spherecover.learning.network import Network, listen, reach_of, sharpness_of
from spherecover.learning.recipe import Recipe
from spherecover.learning.units import fit_vote
from spherecover.learning.vote import Vote, bandwidth_of, fit_on_units, normal_equations

MANY_ROWS = 8000
TAUGHT_ROWS = 15_000  # beside the labelled ones
CLUSTERED_CELLS = 2_000_000  # rows × features
MOST_CENTERS = 1500
WIDE, NARROW = 0.5, 0.05  # of the usual bandwidth


def teach(
    points: np.ndarray, probabilities: np.ndarray, n_labeled: int, recipe: Recipe, of_labels: Vote
) -> Network:
    """Fit a network to the probabilities of points in random order, the labelled ones first."""
    targets, tested = probabilities - 1 / probabilities.shape[1], slice(-TESTED_ROWS, None)
    if len(points) < MANY_ROWS:
        votes = [fit_vote(points, targets, recipe).vote]
    else:
        taught = slice(-TESTED_ROWS)
        votes = [*_cluster_votes(points[taught], targets[taught], n_labeled, recipe), of_labels]
    scores = [listen(vote, points[tested])[0] for vote in votes]
    agreed = [np.take_along_axis(targets[tested], s.argmax(axis=1)[:, None], 1) for s in scores]
    best = int(np.argmax(np.sum(agreed, axis=(1, 2))))
    sharpness = sharpness_of(scores[best], targets[tested])
    return Network(votes[best], sharpness, reach_of(votes[best].units, points))


def _cluster_votes(
    points: np.ndarray, targets: np.ndarray, n_labeled: int, recipe: Recipe
) -> list[Vote]:
    taught, usual = min(n_labeled + TAUGHT_ROWS, len(points)), bandwidth_of(points)
    codes = targets.argmax(axis=1)
    sample = head_of(codes, max(taught, CLUSTERED_CELLS // points.shape[1]))
    units = _centers(points[sample], codes[sample], min(recipe.units(taught), MOST_CENTERS))

    equations = normal_equations(units, WIDE * usual, points[:taught], targets[:taught])
    wide, _ = fit_on_units(units, WIDE * usual, equations, recipe.penalty)

    owners = nearest_neighbors(units, points[sample], 1)[1][:, 0]
    means = np.zeros(wide.weights.shape)
    np.add.at(means, owners, targets[sample] / np.bincount(owners)[owners, None])
    narrow = Vote(units, NARROW * usual, recipe.penalty, means.astype(np.float32))
    typical = np.ptp(listen(narrow, points[-TESTED_ROWS:])[0], axis=1).mean() or 1
    return [wide, narrow._replace(weights=narrow.weights / typical)]


def _centers(points: np.ndarray, codes: np.ndarray, count: int) -> np.ndarray:
    """About ``count`` k-means centres. Each class has its share of them, and at least two."""
    classes = (points[codes == code] for code in np.unique(codes))
    centers = [
        k_means(own, min(max(count * len(own) // len(points), 2), len(own)), rounds=4)
        for own in classes
    ]
    return np.vstack(centers, dtype=np.float32)

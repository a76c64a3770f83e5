"""The answers for the unlabelled rows of a fit, inside the graph and beyond it.

Every row hears the vote for itself. A row beyond the graph borrows what the graph and the mixture
said of its nearest rows in it, which loses no accuracy and costs one search.
"""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.graph import near_rows
from spherecover.kernels.neighbors import nearest_neighbors
from spherecover.learning.calibration import probabilities_of, shrink_far
from spherecover.learning.vote import Vote, scores_of

LENDERS = 4


class Filling(NamedTuple):
    """The terms of the logits, and how far from the labelled points, ``evidence``, they hold.

    ``others`` is (n_graph_rows, n_classes, 2): the graph's and the mixture's terms.
    """

    vote: Vote
    others: np.ndarray
    evidence: np.ndarray
    reach: float


def fill(filling: Filling, points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the class probabilities of points, given their share of ``filling.others``."""
    logits = scores_of(filling.vote, points) + others[..., 0] + others[..., 1]
    distances = nearest_neighbors(filling.evidence, points, 1)[0][:, 0]
    return shrink_far(probabilities_of(logits), distances, filling.reach)


def find_lenders(filling: Filling, points: np.ndarray) -> np.ndarray:
    """For each point, the rows of the graph that speak for it. Those rows come first.

    A row of the graph speaks for itself. A labelled one speaks for no other: its terms are mostly
    its own label.
    """
    n_labeled, inside = len(filling.evidence), len(filling.others)
    lenders = np.repeat(np.arange(len(points), dtype=np.int32)[:, None], LENDERS, axis=1)
    if inside < len(points):
        lenders[inside:] = n_labeled + near_rows(points[n_labeled:inside], points[inside:], LENDERS)
    return lenders


def borrow(filling: Filling, lenders: np.ndarray) -> np.ndarray:
    """The mean of the lenders' terms, of shape (n_rows, n_classes, 2)."""
    return np.mean([filling.others[column] for column in lenders.T], axis=0)

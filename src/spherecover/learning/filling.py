"""The answers for the unlabelled rows of a fit, inside the graph and beyond it.

Every row hears the vote for itself. A row beyond the graph borrows what the graph and the mixture
said of its nearest rows in it, weighed as its links would be, which costs one search.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from spherecover.kernels.graph import near_rows
from spherecover.kernels.units import vote
from spherecover.learning.calibration import probabilities_of, shrink_far
from spherecover.learning.propagation import as_links
from spherecover.learning.vote import Vote

LENDERS = 5


class Filling(NamedTuple):
    """The terms of the fitted rows' logits, and how far from the vote's units they hold.

    Attributes
    ----------
    others : ndarray of shape (2, n_graph_rows, n_classes)
        The graph's and the mixture's terms.
    lenders : sparse array of shape (n_rows, n_graph_rows)
        The share of each row of the graph in each fitted row's terms.
    """

    vote: Vote
    others: np.ndarray
    lenders: csr_array
    reach: float


def fill(filling: Filling, points: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the class probabilities of the fitted rows at these positions."""
    units, bandwidth, _, weights = filling.vote
    logits, distances = vote(points, units, bandwidth, weights)
    for terms in borrow(filling, positions):
        logits += terms
    return shrink_far(probabilities_of(logits), distances, filling.reach)


def borrow(filling: Filling, positions: np.ndarray) -> list[np.ndarray]:
    """The graph's and the mixture's terms for these fitted rows, each (n, n_classes)."""
    lenders = filling.lenders[positions]
    return [lenders @ terms for terms in filling.others]


def find_lenders(points: np.ndarray, n_labeled: int, beyond: np.ndarray) -> csr_array:
    """Which of the graph's points speak for those points themselves, and then for those beyond.

    A labelled point speaks for no other: its terms are mostly its own label.
    """
    lenders = eye_array(len(points), dtype=np.float32, format="csr")
    if not len(beyond):
        return lenders
    distances, neighbors = near_rows(points[n_labeled:], beyond, LENDERS)
    links = as_links(distances, n_labeled + neighbors, len(points))
    links.data /= np.repeat(links.sum(axis=1), LENDERS)
    return vstack([lenders, links], format="csr")

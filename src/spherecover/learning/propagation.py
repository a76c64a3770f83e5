"""Labels travel along the graph of nearest neighbours, as they do along the paper's chains.

Each label is a source, as in Poisson learning, and not a fixed value: a few fixed values would
fade to a constant a few steps away.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spherecover.kernels.graph import neighbor_graph

NEIGHBORS = 10
TOLERANCE = 0.01
_MOST_STEPS = 150


class Graph(NamedTuple):
    """``carry D^-1/2 W D^-1/2`` for weights ``W`` and degrees ``D``, and ``D^-1/2`` as a column."""

    links: csr_array
    scales: np.ndarray


def link_neighbors(points: np.ndarray, carry: float) -> Graph:
    """Join each point to its nearest. The nearer ``carry`` is to 1, the farther a label goes."""
    links = as_links(*neighbor_graph(points, NEIGHBORS), len(points))
    links = links + links.T
    scales = links.sum(axis=1) ** -0.5
    links.data *= carry * np.repeat(scales, np.diff(links.indptr)) * scales[links.indices]
    return Graph(links, scales[:, None])


def as_links(distances: np.ndarray, neighbors: np.ndarray, n_points: int) -> csr_array:
    """Weigh each row's links to its neighbours among ``n_points``, by its own scale of distance."""
    weights = np.exp(-4 * (distances / np.maximum(distances[:, -1:], 1e-30)) ** 2, dtype=np.float32)
    starts = np.arange(0, weights.size + 1, weights.shape[1], dtype=np.int32)
    ends = neighbors.ravel().astype(np.int32)
    return csr_array((weights.ravel(), ends, starts), (len(weights), n_points))


def propagate(graph: Graph, sources: np.ndarray) -> np.ndarray:
    """Solve ``(D - carry W) U = sources`` by conjugate gradients, all classes together."""
    residual = sources * graph.scales
    solution, direction = np.zeros_like(residual), residual.copy()
    size = first = _dot(residual, residual)
    for _ in range(_MOST_STEPS):
        if size <= TOLERANCE**2 * first:
            break
        image = graph.links @ direction
        np.subtract(direction, image, out=image)
        step = size / _dot(direction, image)
        residual -= np.multiply(image, step, out=image)
        solution += np.multiply(direction, step, out=image)
        size, before = _dot(residual, residual), size
        direction *= size / before
        direction += residual
    return solution * graph.scales


def cut_share(graph: Graph, codes: np.ndarray) -> float:
    """The weight of the links between classes, as a share of what random labels would cut."""
    links = graph.links.tocoo()
    cut = links.data[codes[links.row] != codes[links.col]].sum() / links.data.sum()
    chance = 1 - ((np.bincount(codes) / len(codes)) ** 2).sum()
    return float(cut / chance) if chance else 1.0


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second))

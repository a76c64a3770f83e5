"""The nearest-neighbour graph: exact, or for a large table exact among the nearest clusters."""

import numpy as np
from scipy.sparse import csr_array

from spherecover.kernels.panels import pack
from spherecover.kernels.search import nearest
from spherecover.kernels.sorting import sort_rows
from spherecover.kernels.threads import run_blocks

EXACT_ROWS = 25_000  # up to here, clustering first saves little time or none
EXACT_FEATURES = 8  # up to here, the boxes skip so much that the same holds at any size
CLUSTER_ROWS = 125
CLUSTERS_JOINED = 12
RECHECKED = 5_000  # the most rows that are searched again, exactly


def neighbor_graph(X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (distances, indices), each (n, min(k, n - 1)), of every row's nearest other rows.

    Ties go to the earlier row. The result depends on neither the threads nor the CPU.
    """
    k = min(k, len(X) - 1)
    listed = _first_copies(X, k + 1)
    distances, indices = _search(X, listed, X, k + 1)
    others = indices != np.arange(len(X))[:, None]
    others[others.all(axis=1), -1] = False  # a row that its own copies crowded out of its list
    return distances[others].reshape(len(X), k), indices[others].reshape(len(X), k)


def near_rows(X: np.ndarray, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return (distances, indices) of each query's ``k`` nearest rows, found as the graph's are."""
    return _search(X, np.arange(len(X)), queries, k)


def k_means(rows: np.ndarray, count: int, rounds: int) -> np.ndarray:
    """Move the first ``count`` rows towards k-means centres, alike on every machine."""
    centers = rows[:count].astype(np.float64)
    for _ in range(rounds):
        belongs = _incidence(nearest(pack(centers), rows)[1], count)
        sizes = np.diff(belongs.indptr)
        centers[sizes > 0] = (belongs @ rows)[sizes > 0] / sizes[sizes > 0, None]
    return centers


def _search(
    X: np.ndarray, listed: np.ndarray, queries: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    search = _search_among if _is_cheap(len(listed), X.shape[1]) else _search_clusters
    return search(X, listed, queries, k)


def _is_cheap(rows: int, features: int) -> bool:
    return rows <= EXACT_ROWS or features <= EXACT_FEATURES


def _first_copies(X: np.ndarray, most: int) -> np.ndarray:
    """Leave out the copies of a row past the first ``most``, which can be no one's neighbour."""
    order, repeats = sort_rows(X)
    ranks = np.arange(len(X))
    copy_number = ranks - np.maximum.accumulate(np.where(repeats, 0, ranks))
    return np.sort(order[copy_number < most])


def _search_among(
    X: np.ndarray, listed: np.ndarray, queries: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    distances, found = nearest(pack(X if len(listed) == len(X) else X[listed]), queries, k)
    return distances, listed[found]


def _search_clusters(
    X: np.ndarray, listed: np.ndarray, queries: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row joins its few nearest clusters. A query searches the members of its nearest one."""
    count = max(min(len(listed) // CLUSTER_ROWS, 3 * int(len(listed) ** 0.5)), CLUSTERS_JOINED)
    sample = X[np.random.default_rng(0).permutation(listed)[: 32 * count]]
    centers = pack(k_means(sample, count, rounds=3))
    _, joined = nearest(centers, X, CLUSTERS_JOINED)
    members = _by_cluster(joined[listed], count)
    askers = _by_cluster(joined[:, :1] if queries is X else nearest(centers, queries)[1], count)
    distances, indices = np.full((len(queries), k), np.inf), np.empty((len(queries), k), np.intp)

    def task(clusters: slice) -> None:
        for inside, asking in zip(members[clusters], askers[clusters], strict=True):
            if len(asking) and len(inside) >= k:
                found = _search_among(X, listed[inside], queries[asking], k)
                distances[asking], indices[asking] = found

    work_each = CLUSTERS_JOINED * len(X) * len(queries) / count**2 * (X.shape[1] + 100)
    run_blocks(task, count, work_each, "Linking neighbours")

    # The clusters fail rows on their fringes most, which are left with far neighbours or none.
    rechecked = min(len(queries) // 20 + 1, RECHECKED) + np.isinf(distances[:, -1]).sum()
    lonely = distances[:, -1].argsort(kind="stable")[-rechecked:]
    distances[lonely], indices[lonely] = _search_among(X, listed, queries[lonely], k)
    return distances, indices


def _incidence(joined: np.ndarray, clusters: int) -> csr_array:
    """A sparse (clusters, rows) matrix of ones, from the clusters that each row has joined."""
    starts = np.arange(0, joined.size + 1, joined.shape[1])
    ones = np.ones(joined.size, np.int8)
    return csr_array((ones, joined.ravel(), starts), (len(joined), clusters)).T.tocsr()


def _by_cluster(joined: np.ndarray, clusters: int) -> list[np.ndarray]:
    incidence = _incidence(joined, clusters)
    return np.split(incidence.indices, incidence.indptr[1:-1])

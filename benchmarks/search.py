"""Exact search against its peers, index building included; the approximate graph; the vote.

``make bench-search ARGS="few_queries votes"`` runs only those parts.
"""

from functools import partial
from unittest.mock import patch

import faiss
import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors
from sklearnex.neighbors import NearestNeighbors as IntelexNeighbors

from benchmarks.datasets import SPEED_TABLES, clustered, fashion_pixels, speed_table
from benchmarks.measure import asked_parts, best_time, geometric_mean, print_table
from spherecover import nearest_neighbors
from spherecover.kernels import graph
from spherecover.kernels.units import vote


def with_faiss(X, queries, k):
    index = faiss.IndexFlatL2(X.shape[1])
    index.add(X)
    return index.search(queries, k)


def with_estimator(estimator):
    def search(X, queries, k):
        return estimator(n_neighbors=k, algorithm="brute", n_jobs=-1).fit(X).kneighbors(queries)

    return search


PEERS = {
    "scikit-learn": with_estimator(NearestNeighbors),
    "intelex": with_estimator(IntelexNeighbors),
    "faiss": with_faiss,
    "KD-tree": lambda X, queries, k: KDTree(X).query(queries, k, workers=-1),
}
TOO_WIDE_FOR_A_TREE = 100
HEADER = ["Table", "Rows × queries × features", "k", *PEERS, "spherecover", "Lead"]


def compare(name, X, queries, k):
    """Everyone gets float32, which the peers search fastest."""
    X, queries = (np.ascontiguousarray(part, np.float32) for part in (X, queries))

    def seconds(search):
        return best_time(lambda: search(X, queries, k), budget=2.0)[0]

    peers = [
        np.nan if peer == "KD-tree" and X.shape[1] > TOO_WIDE_FOR_A_TREE else seconds(search)
        for peer, search in PEERS.items()
    ]
    ours = seconds(nearest_neighbors)
    shape = f"{len(X):,} × {len(queries):,} × {X.shape[1]}"
    return [name, shape, k, *peers, ours, np.nanmin(peers) / ours]


def search():
    nearest_neighbors(*speed_table("fashion50")[:2], 1)  # compiles, if the cache is cold
    rows = [compare(name, *speed_table(name)[:2], k) for name in SPEED_TABLES for k in (1, 10)]
    mean = geometric_mean(row[-1] for row in rows)
    pixels, test_pixels, _, _ = fashion_pixels()
    rows += [compare("pixels", pixels, test_pixels[:2000], k) for k in (1, 10)]
    print_table("Exact search, seconds", HEADER, rows)
    print(f"\nLead over the fastest peer, geometric mean without the pixels: {mean:.2f}")


def few_queries():
    tables = {name: speed_table(name)[:2] for name in ("letter", "fashion50")}
    tables["pixels"] = fashion_pixels()[:2]
    rows = [
        compare(name, X, queries[:count], 10)
        for name, (X, queries) in tables.items()
        for count in (1, 10, 100)
    ]
    print_table("Exact search for a few queries, seconds", HEADER, rows)


def both_graphs(name, X):
    def build(exact):
        with patch.object(graph, "_is_cheap", lambda *_: exact):
            return best_time(lambda: graph.neighbor_graph(X, 10)[1], 2, budget=2.5)

    (exact_time, exact), (approximate_time, approximate) = build(True), build(False)
    found = 100 * (exact[:, :, None] == approximate[:, None]).any(axis=2).mean()
    chosen = "exact" if graph._is_cheap(*X.shape) else "approximate"
    return [name, "{:,} × {}".format(*X.shape), exact_time, approximate_time, found, chosen]


def graphs():
    fashion = np.vstack(speed_table("fashion50")[:2])
    rows = [both_graphs("fashion50", fashion[:size]) for size in (12_000, 25_000, 70_000)]
    shapes = (100_000, 8), (100_000, 12), (25_000, 32), (100_000, 32), (50_000, 384)
    rows += [both_graphs("clustered", clustered(*shape)[0]) for shape in shapes]
    header = ["Table", "Rows × features", "Exact", "Approximate", "% of links found", "Chosen"]
    print_table("The 10-neighbour graph, seconds", header, rows)


def votes():
    """The vote's multiply-adds beside NumPy's float32 product, which does nothing else."""
    normal = partial(np.random.default_rng(0).standard_normal, dtype=np.float32)
    square, X = normal((3000, 3000)), normal((100_000, 32))
    blas, rows = 2 * len(square) ** 3 / best_time(lambda: square @ square)[0] / 1e9, []
    for units in (1000, 4000):
        for classes in (2, 10, 100, 500):
            run = partial(vote, X, X[:units], 4.0, normal((units, classes)))
            seconds = best_time(run, 2)[0]
            rate = 2 * len(X) * units * (X.shape[1] + classes) / seconds / 1e9
            rows.append([f"{units:,}", classes, seconds, rate, rate / blas])
    header = ["Units", "Classes", "Seconds", "GFLOP/s", "÷ NumPy's product"]
    print_table("The vote on 100,000 rows of 32 features", header, rows)


if __name__ == "__main__":
    for part in asked_parts(search, few_queries, graphs, votes):
        part()

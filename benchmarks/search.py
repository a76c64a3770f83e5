"""Exact search against its peers. Each time includes building the index."""

import faiss
import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors
from sklearnex.neighbors import NearestNeighbors as IntelexNeighbors

from benchmarks.datasets import SPEED_TABLES, fashion_pixels, speed_table
from benchmarks.measure import best_time, geometric_mean, print_table
from spherecover import nearest_neighbors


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


def main():
    nearest_neighbors(*speed_table("fashion50")[:2], 1)  # compiles, if the cache is cold
    rows = [compare(name, *speed_table(name)[:2], k) for name in SPEED_TABLES for k in (1, 10)]
    mean = geometric_mean(row[-1] for row in rows)
    pixels, test_pixels, _, _ = fashion_pixels()
    rows += [compare("pixels", pixels, test_pixels[:2000], k) for k in (1, 10)]
    header = ["Table", "Rows × queries × features", "k", *PEERS, "spherecover", "Lead"]
    print_table("Exact search, seconds", header, rows)
    print(f"\nLead over the fastest peer, geometric mean without the pixels: {mean:.2f}")


if __name__ == "__main__":
    main()

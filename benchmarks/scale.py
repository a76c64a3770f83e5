"""Large fits in memory, beside pynndescent and LabelSpreading, and what the shortcuts cost.

Name parts to run only those: ``python -m benchmarks.scale million embeddings exact``.
The fourth, ``embeddings_in_full``, waits some minutes for LabelSpreading.
"""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

from benchmarks.datasets import clustered, draw_exactly, draw_labels, speed_table
from benchmarks.isolation import in_subprocess, peak_megabytes
from benchmarks.measure import asked_parts, best_time, print_table
from spherecover import CoverClassifier

UNLIMITED = 10**12
EXACT = {"spherecover.kernels.graph.EXACT_ROWS": UNLIMITED}
ALL_ROWS = {
    "spherecover.learning.training.GRAPH_ROWS": UNLIMITED,
    "spherecover.learning.training.GRAPH_CELLS": UNLIMITED,
}


def fill(model, X, y, given):
    """The accuracy of the filled labels, in percent."""
    model.fit(X, np.where(given, y, -1))
    return 100 * np.mean(model.transduction_[~given] == y[~given])


def ours(X, y, given, **settings):
    return fill(CoverClassifier(unlabeled=-1, **settings), X, y, given)


def fit_clustered(rows):
    """Seconds, peak megabytes and mean accuracy. Both sizes are given the same labelled rows."""
    X, y = clustered(1_000_000, 32)
    X, y = X[:rows].copy(), y[:rows]
    draws = [np.pad(draw_labels(y[:100_000], 100, s), (0, rows - 100_000)) for s in range(3)]
    peak_megabytes()
    runs = [best_time(lambda given=given: ours(X, y, given), repeats=0) for given in draws]
    seconds, accuracies = zip(*runs, strict=True)
    return min(seconds), peak_megabytes(), np.mean(accuracies)


def descend():
    from pynndescent import NNDescent

    X, _ = clustered(1_000_000, 32)
    NNDescent(X[:5000], n_neighbors=11, n_jobs=-1)  # compiles
    peak_megabytes()
    seconds, _ = best_time(lambda: NNDescent(X, n_neighbors=11, n_jobs=-1), repeats=0)
    return seconds, peak_megabytes(), None


def million():
    results = {
        "CoverClassifier, 100,000 rows": in_subprocess(fit_clustered, 100_000),
        "CoverClassifier, 1,000,000 rows": in_subprocess(fit_clustered, 1_000_000),
        "pynndescent's graph, 1,000,000 rows": in_subprocess(descend),
    }
    base = results["CoverClassifier, 1,000,000 rows"][0]
    rows = [(name, t, base / t, round(mb), score) for name, (t, mb, score) in results.items()]
    header = ["", "Seconds", "Our million rows, as a multiple", "Peak MB", "Accuracy"]
    print_table("32 features, 1,000 labels", header, rows, ".2f")


def spreading(rows):
    X, y = clustered(rows, 384)
    given = draw_labels(y, 100, 0)
    seconds, accuracy = best_time(lambda: ours(X, y, given), repeats=1, budget=10)
    peer = LabelSpreading(kernel="knn", n_jobs=-1)
    peer_seconds, peer_accuracy = best_time(lambda: fill(peer, X, y, given), repeats=0)
    return f"{rows:,}", seconds, peer_seconds, peer_seconds / seconds, accuracy, peer_accuracy


def spreading_estimated(rows, share=20):
    """LabelSpreading's search alone, which is linear in the queries, timed on a share of them."""
    X, y = clustered(rows, 384)
    seconds, accuracy = best_time(lambda: ours(X, y, draw_labels(y, 100, 0)), repeats=0)
    search = NearestNeighbors(n_neighbors=LabelSpreading().n_neighbors, n_jobs=-1).fit(X)
    peer_seconds = share * best_time(lambda: search.kneighbors(X[::share]), repeats=0)[0]
    return f"{rows:,}, estimated", seconds, peer_seconds, peer_seconds / seconds, accuracy, None


def print_spreading(*rows):
    header = ["Rows", "Our seconds", "Its seconds", "Lead", "Our accuracy", "Its accuracy"]
    print_table("Against LabelSpreading: 384 features, 1,000 labels", header, rows, ".2f")


def embeddings():
    print_spreading(spreading(50_000), spreading_estimated(200_000))


def embeddings_in_full():
    print_spreading(spreading(200_000))


def exact():
    train, test, y_train, y_test = speed_table("fashion50")
    fashion = np.vstack([train, test]), np.append(y_train, y_test)
    clusters = clustered(200_000, 32)
    tables = {
        "fashion50, 100 labels": (*fashion, 10, {"scale": False}),
        "fashion50, 1,000 labels": (*fashion, 100, {"scale": False}),
        "200,000 clustered rows, 1,000 labels": (*clusters, 100, {}),
    }
    variants = {"As shipped": {}, "Exact graph": EXACT, "Exact, over all rows": EXACT | ALL_ROWS}
    rows = []
    for name, (X, y, per_class, settings) in tables.items():
        draws, accuracies = [draw_exactly(y, per_class, seed) for seed in range(3)], []
        for constants in variants.values():
            with ExitStack() as patches:
                for constant, value in constants.items():
                    patches.enter_context(patch(constant, value))
                accuracies.append(np.mean([ours(X, y, given, **settings) for given in draws]))
        rows.append((name, *accuracies))
    print_table("Accuracy, mean of three draws", ["", *variants], rows, ".2f")


if __name__ == "__main__":
    for part in asked_parts(million, embeddings, embeddings_in_full, exact):
        part()

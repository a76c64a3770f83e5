"""Large fits in memory, beside pynndescent and LabelSpreading, and what the shortcuts cost.

Name parts to run only those: ``python -m benchmarks.scale million embeddings exact``.
The second waits some minutes for LabelSpreading.
"""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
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
    draws = [np.pad(draw_labels(y[:100_000], 100, s), (0, rows - 100_000)) for s in range(6)]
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


def embeddings():
    X, y = clustered(200_000, 384)
    given = draw_labels(y, 100, 0)
    ours(X[:30_000], y[:30_000], given[:30_000])  # loads the kernels
    peer = LabelSpreading(kernel="knn", n_jobs=-1)
    rows = [
        ("CoverClassifier", *best_time(lambda: ours(X, y, given), repeats=0)),
        ("LabelSpreading, knn", *best_time(lambda: fill(peer, X, y, given), repeats=0)),
    ]
    print_table("200,000 × 384, 1,000 labels", ["", "Seconds", "Accuracy"], rows, ".2f")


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
    for part in asked_parts(million, embeddings, exact):
        part()

"""The speed and memory of the paper's two classifiers, beside nearest neighbours and a forest.

``make bench-classifiers ARGS="speed growth"`` runs only those parts.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks import datasets
from benchmarks.isolation import in_subprocess, peak_megabytes
from benchmarks.measure import asked_parts, best_time, geometric_mean, print_table
from spherecover import CMLClassifier, HBCMLClassifier

COMMAND = Path(sys.executable).with_name("spherecover")


def for_peers(name):
    """A speed table, standardised and float32 beforehand: the peers' times leave that out."""
    X_train, X_test, y_train, y_test = datasets.speed_table(name)
    if name != "fashion50":
        scaler = StandardScaler().fit(X_train)
        X_train, X_test = scaler.transform(X_train), scaler.transform(X_test)
    return X_train.astype(np.float32), X_test.astype(np.float32), y_train, y_test


def neighbor_peers():
    """Each kNN at its default of five neighbours, and at one, which can be faster."""
    from sklearnex import neighbors  # not at the top: it would count in `memory`

    for k in (1, 5):
        yield KNeighborsClassifier(k, n_jobs=-1)
        for algorithm in ("brute", "kd_tree"):
            yield neighbors.KNeighborsClassifier(k, algorithm=algorithm, n_jobs=-1)


def speed():
    from sklearnex.ensemble import RandomForestClassifier

    fits, answers = [], []
    for name in datasets.SPEED_TABLES:
        X_train, X_test, y_train, y_test = datasets.speed_table(name)
        cml, hbcml = (kind(scale=name != "fashion50") for kind in (CMLClassifier, HBCMLClassifier))
        fit = [best_time(partial(ours.fit, X_train, y_train), 3)[0] for ours in (cml, hbcml)]
        predict = best_time(partial(cml.predict, X_test))[0]
        transduce, labels = best_time(partial(hbcml.transduce, X_test))

        X_train, X_test, *_ = for_peers(name)
        forest = best_time(partial(RandomForestClassifier(n_jobs=-1).fit, X_train, y_train), 3)[0]
        peers = [peer.fit(X_train, y_train) for peer in neighbor_peers()]
        knn = min(best_time(partial(peer.predict, X_test), budget=1.5)[0] for peer in peers)
        shape = "{:,} × {}".format(*X_train.shape)
        fits.append([name, shape, f"{len(cml.covers_.radii):,}", *fit, forest, forest / fit[1]])
        accuracy = 100 * np.mean(labels == y_test)
        answers.append(
            [name, f"{len(X_test):,}", accuracy, predict, transduce, knn, knn / transduce]
        )

    header = ["Table", "Rows × features", "Covers", "CML", "HB-CML", "intelex forest"]
    print_table("Seconds to fit", [*header, "Forest ÷ HB-CML"], fits)
    answers.append(["geometric mean", *[None] * 5, geometric_mean(row[-1] for row in answers)])
    header = ["Table", "Rows", "HB-CML, % right", "CML predict", "HB-CML transduce", "Fastest kNN"]
    print_table("Seconds to label the test rows", [*header, "kNN ÷ HB-CML"], answers)


def one_row():
    def microseconds(model, X_train, X_test, y_train):
        model.fit(X_train, y_train)
        rows = [X_test[i : i + 1] for i in range(200)]
        return 1e6 * best_time(lambda: list(map(model.predict, rows)))[0] / len(rows)

    ours, theirs, rows = datasets.speed_table("letter"), for_peers("letter"), []
    for form, convert in (("array", np.asarray), ("pandas", as_pandas)):
        times = [
            microseconds(model, convert(X_train), convert(X_test), y_train)
            for model, (X_train, X_test, y_train, _) in [
                (CMLClassifier(), ours),
                (HBCMLClassifier(), ours),
                (KNeighborsClassifier(), theirs),
            ]
        ]
        rows.append([form, *map(round, times), times[2] / max(times[:2])])
    header = ["Row as", "CML", "HB-CML", "scikit-learn kNN", "kNN ÷ the slower of ours"]
    print_table("Microseconds to predict one row of letter", header, rows)


def as_pandas(X):
    return pd.DataFrame(X).add_prefix("x")


def whole_table(name):
    """A speed table's training and test rows together, the test rows' labels left blank."""
    X_train, X_test, y_train, _ = datasets.speed_table(name)
    return np.vstack([X_train, X_test]), np.append(y_train, np.full(len(X_test), np.nan))


def interfaces():
    rows = []
    for name in ("iris", *datasets.SPEED_TABLES):
        X, y = whole_table(name)
        frame = pl.DataFrame(X, [f"x{i}" for i in range(X.shape[1])], orient="row")
        fits = [partial(HBCMLClassifier().fit, table, y) for table in (X, as_pandas(X), frame)]
        with tempfile.TemporaryDirectory() as folder:
            labels = pl.Series(y, nan_to_null=True).cast(int)
            frame.with_columns(label=labels).write_csv(Path(folder, "in.csv"))
            line = [COMMAND, "label", "in.csv", "--target=label", "--method=hbcml", "-o", "out.csv"]
            command = partial(subprocess.run, line, cwd=folder, check=True, capture_output=True)
            times = [best_time(run, 3)[0] for run in (*fits, command)]
        rows.append([name, f"{len(X):,}", *times])
    header = ["Table", "Rows", "Array", "pandas", "polars", "`spherecover label`"]
    print_table("Seconds for HB-CML to fill in the test rows of a whole table", header, rows)


def peak_of_fit(model, X, y):
    model.fit(X, y)
    return round(peak_megabytes())


def memory():
    rows = []
    for name, (X, y), scale in [
        ("fashion50", whole_table("fashion50"), False),
        ("1,000,000 × 32 of rank 4, 1,000 labels", clustered(1_000_000, 4, 1000), True),
    ]:
        models = CMLClassifier(scale=scale), HBCMLClassifier(scale=scale)
        rows.append([name, *(in_subprocess(peak_of_fit, model, X, y) for model in models)])
    print_table("Peak megabytes of a process that fits", ["Table", "CML", "HB-CML"], rows)


def clustered(rows, rank, labels):
    """Clustered rows of 32 features that span ``rank`` dimensions, the first ones labelled."""
    X, y = datasets.clustered(rows, rank)
    if rank < 32:
        X = X @ np.random.default_rng(0).normal(size=(rank, 32)).astype(np.float32)
    return X, np.where(np.arange(rows) < (labels or rows), y, np.nan)


def growth():
    rows = []
    for rank, labels, sizes in [
        (32, None, (10_000, 100_000)),
        (2, None, (10_000, 100_000, 1_000_000)),
        (32, 1000, (10_000, 100_000)),
        (4, 1000, (10_000, 100_000, 1_000_000)),
    ]:
        for size in sizes:
            X, y = clustered(size, rank, labels)
            fits = (partial(kind().fit, X, y) for kind in (CMLClassifier, HBCMLClassifier))
            (cml, _), (hbcml, model) = (best_time(fit, 2, budget=1) for fit in fits)
            undecided = np.isin(model.decisions_.status, ["contested", "uncovered"]).sum()
            counts = (f"{count:,}" for count in (size, len(model.covers_.radii), undecided))
            rows.append([rank, f"{labels:,}" if labels else "all", *counts, cml, hbcml])
    header = ["Rank", "Labels", "Rows", "Covers", "Undecided rows", "CML", "HB-CML"]
    print_table("Seconds to fit clustered rows of 32 features", header, rows)


if __name__ == "__main__":
    for part in asked_parts(speed, one_row, interfaces, memory, growth):
        part()

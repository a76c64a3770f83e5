"""``spherecover label`` on a folder, with one worker and with two, beside the local command.

``python -m benchmarks.cluster [ROWS] [LABELS]``. Every time is that of the whole command, with the
start of Python and of the cluster. Each contender is held to as many cores as it has workers.
"""

import os
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.datasets import clustered
from benchmarks.files import SPHERECOVER, run
from benchmarks.measure import print_table

FILES = 40


def write_table(n_rows, n_labels):
    """Save the same rows as one file and as a folder. Return the true classes and the blanks."""
    X, y = clustered(n_rows, 32)
    blank = np.random.default_rng(0).permutation(n_rows) >= n_labels
    table = pl.DataFrame(X).with_columns(kind=pl.Series(y).set(pl.Series(blank), None))
    table.write_parquet("table.parquet")
    Path("table").mkdir()
    for number, piece in enumerate(table.iter_slices(-(-n_rows // FILES))):
        piece.write_parquet(f"table/{number:02}.parquet")
    return y, blank


def main(n_rows=10_000_000, n_labels=1000):
    y, blank = write_table(n_rows, n_labels)
    os.sync()
    cores = sorted(os.sched_getaffinity(0))
    contenders = {
        "Local, one thread": (1, ["table.parquet"]),
        "One worker": (1, ["table", "--workers", 1]),
        "Two workers": (2, ["table", "--workers", 2]),
    }
    results = {}
    for number, (name, (count, source)) in enumerate(contenders.items()):
        os.sched_setaffinity(0, cores[:count])
        output = f"out{number}.parquet"
        seconds, _, _ = run(*SPHERECOVER, "label", *source, "--target", "kind", "-o", output)
        os.sched_setaffinity(0, cores)
        predicted = pl.read_parquet(output, columns=["predicted"])["predicted"].to_numpy()
        results[name] = seconds, 100 * np.mean(predicted[blank] == y[blank])
    rows = [(name, t, results["One worker"][0] / t, score) for name, (t, score) in results.items()]
    header = ["", "Seconds", "One worker's time, as a multiple", "Accuracy"]
    print_table(f"{n_rows:,} × 32, {n_labels:,} labels", header, rows, ".2f")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        main(*map(int, sys.argv[1:]))

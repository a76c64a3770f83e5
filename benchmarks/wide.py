"""Every public function and command, over sizes, shapes and kinds of input.

Each case runs in a process of its own. A cell gives seconds and, in brackets, the peak megabytes
with the data in it. Pick a part with ``python -m benchmarks.wide --rows 10000 --cases sparse csv``.
"""

import argparse
import time
from contextlib import chdir, suppress
from functools import partial
from multiprocessing import TimeoutError
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy import sparse

import spherecover
from benchmarks.datasets import clustered
from benchmarks.files import SPHERECOVER, run
from benchmarks.isolation import in_subprocess, peak_megabytes
from benchmarks.measure import print_table
from spherecover.report import write_report

LOG = "steps.tsv"
MOST_ROWS = {"xlsx": 100_000}  # writing the input alone would take minutes


def arrays(rows, features=32, classes=10, labeled=0.01, distinct=1.0):
    """``X`` and ``y``, which has NaN for a blank, and at least 20 labels."""
    X, y = clustered(max(int(rows * distinct), 20), features, classes, seed=1)
    if len(X) < rows:
        copies = np.random.default_rng(0).integers(len(X), size=rows)
        X, y = X[copies], y[copies]
    return X, np.where(np.arange(rows) < max(labeled * rows, 20), y, np.nan)


def polars_frame(rows):
    X, y = arrays(rows)
    return pl.DataFrame(X), pl.Series("kind", y, nan_to_null=True).cast(pl.Int64)


def pandas_frame(rows):
    X, y = polars_frame(rows)
    return X.to_pandas(), y.to_pandas()


def mixed_frame(rows):
    """pandas, with an id, gaps, a category, a date and a flag, and words for labels."""
    X, y = polars_frame(rows)
    first, second, third, fourth = pl.nth(0), pl.nth(1), pl.nth(2), pl.nth(3)
    X = X[:, :12].with_columns(
        pl.when(first < 1).then(first),
        pl.format("site {}", (second * 5).cast(int)),
        (third * 300 + 20_000).cast(int).cast(pl.Date),
        fourth > 0,
        id=pl.format("N{}", pl.int_range(pl.len())),
    )
    return X.to_pandas(), ("class " + y.cast(str)).to_pandas()


def word_codes(rows, vocabulary):
    """Eight words a row, each from a narrow range that depends on the row's features."""
    X, y = arrays(rows, 8)
    near = np.random.default_rng(0).integers(vocabulary // 100, size=X.shape)
    return ((X.round().astype(int) * 8 + np.arange(8)) * (vocabulary // 100) + near) % vocabulary, y


def sparse_matrix(rows):
    codes, y = word_codes(rows, 20_000)
    starts = np.arange(0, codes.size + 1, 8)
    return sparse.csr_array((np.ones(codes.size), codes.ravel(), starts), (rows, 20_000)), y


def text_frame(rows):
    codes, y = word_codes(rows, 5000)
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), (5000, 6))
    words = pl.Series(list(map("".join, letters)))
    return pl.select(text=pl.concat_str(map(words.gather, codes.T), separator=" ")), y


# A case is a generator of steps: a name, and either a function or the arguments of a command.


def main_steps(make, rows):
    X, y = make(rows)
    model = spherecover.CoverClassifier()
    yield "fit", lambda: model.fit(X, y)
    yield "decide", lambda: model.decide(X)
    yield "summarize", lambda: spherecover.summarize(model)
    yield "suggest", lambda: spherecover.suggest(X, np.where(np.arange(rows) % 2, y, None))


def methods(estimator, rows):
    X, y = arrays(rows)
    model = getattr(spherecover, estimator)()
    yield "fit", lambda: model.fit(X, y)
    for method in ("predict", "predict_proba", "decide", "embed", "transduce"):
        if hasattr(model, method):
            yield method, partial(getattr(model, method), X)
    yield "score", lambda: model.score(X, y)
    yield "explain, 10 new rows", lambda: model.explain(X[-10:])
    yield "explain, 10 fitted rows", lambda: model.explain(rows=range(rows - 10, rows))
    yield "suspects_", lambda: model.suspects_
    yield "write_report, with its plots", lambda: write_report(model, X, "report.html")
    yield "save", lambda: model.save("model.npz")
    yield "load", lambda: spherecover.load("model.npz")


def functions(rows):
    X, y = arrays(rows)
    yield "nearest_neighbors, 1,000 queries", lambda: spherecover.nearest_neighbors(X, X[:1000], 10)
    yield "suggest, no labels", lambda: spherecover.suggest(X)
    yield "LabeledKFold", lambda: list(spherecover.LabeledKFold().split(X, y))
    yield "evaluate", lambda: spherecover.evaluate(spherecover.CoverClassifier(), X, y)


def files(form, rows):
    X, y = polars_frame(rows)
    path, table = f"in.{form}", X[:, :16].with_columns(y)
    labels = []
    if form == "npy":
        np.save(path, X.to_numpy())
        y.to_frame().write_parquet("labels.parquet")
        labels = ["labels.parquet"]
    else:
        getattr(table, f"write_{form.replace('xlsx', 'excel')}")(path)
    source = [path, "--target", "kind", *(f"--labels={file}" for file in labels)]
    output = ["-o", f"out.{'parquet' if labels else form}"]
    yield "read_table", lambda: spherecover.read_table(path, "kind", labels=labels)
    yield "label", ["label", *source, *output, "--save", "model.npz"]
    yield "predict", ["predict", "model.npz", path, *output]
    if form == "csv":
        yield "label --report", ["label", *source, *output, "--report", "report.html"]
        yield "suggest", ["suggest", *source]
        yield "explain", ["explain", *source, "--row", rows]
        yield "evaluate", ["evaluate", *source]


INPUTS = {
    "array": arrays,
    "2-features": partial(arrays, features=2),
    "300-features": partial(arrays, features=300),
    "2-classes": partial(arrays, classes=2),
    "500-classes": partial(arrays, classes=500),
    "20-labels": partial(arrays, labeled=0),
    "all-labelled": partial(arrays, labeled=1),
    "duplicates": partial(arrays, distinct=0.001),
    "pandas": pandas_frame,
    "polars": polars_frame,
    "mixed": mixed_frame,
    "sparse": sparse_matrix,
    "text": text_frame,
}
CASES = {
    **{name: partial(main_steps, make) for name, make in INPUTS.items()},
    "cover": partial(methods, "CoverClassifier"),
    "cml": partial(methods, "CMLClassifier"),
    "hbcml": partial(methods, "HBCMLClassifier"),
    "functions": functions,
    **{form: partial(files, form) for form in ("csv", "parquet", "npy", "xlsx")},
}


def measure(case, rows, folder):
    """Log each step's seconds and peak megabytes. A small run first loads the kernels."""
    with chdir(folder), Path(LOG).open("w", buffering=1) as log:
        for _, step in CASES[case](100):
            if callable(step):
                step()
        for name, step in CASES[case](rows):
            log.write(f"{name}\t")
            log.flush()
            peak_megabytes()
            start = time.perf_counter()
            if callable(step):
                step()
                seconds, megabytes = time.perf_counter() - start, peak_megabytes()
            else:
                seconds, megabytes = run(*SPHERECOVER, *step)[:2]
            log.write(f"{seconds:.{2 if seconds < 10 else 0}f} ({megabytes:,.0f})\n")


def cells(case, rows, timeout):
    """Map each step that began to its figures."""
    with TemporaryDirectory() as folder:
        with suppress(TimeoutError):
            in_subprocess(measure, case, rows, folder, timeout=timeout)
        lines = (line.split("\t") for line in Path(folder, LOG).read_text().splitlines())
        return {step: figures or "stopped" for step, figures in lines}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 10_000, 1_000_000])
    parser.add_argument("--cases", choices=CASES, nargs="+", default=CASES)
    parser.add_argument("--timeout", type=float, help="seconds, after which a case is stopped")
    options = parser.parse_args()
    for case in options.cases:
        sizes = [min(rows, MOST_ROWS.get(case, rows)) for rows in options.rows]
        columns = [cells(case, rows, options.timeout) for rows in sizes]
        table = [(step, *(column.get(step) for column in columns)) for step in columns[0]]
        print_table(case, ["Step", *(f"{rows:,} rows" for rows in sizes)], table)

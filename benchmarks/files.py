"""Files: CSV against pandas, refusals, streaming memory and start-up.

Name parts to run only those: ``python -m benchmarks.files csv refusals streaming startup``.
"""

import gzip
import os
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.measure import asked_parts, best_time, print_table
from spherecover.columns.cells import type_cells
from spherecover.estimators.answers import Decisions
from spherecover.tables.reader import read_dataset
from spherecover.tables.writer import table_writer, with_answers

MILLION = 1_000_000
PENGUINS = Path(__file__).parents[1] / "examples" / "penguins.csv"
SPHERECOVER = [sys.executable, "-m", "spherecover"]

# A child's peak memory starts from that of the process that forked it, so a small one measures.
METER = """import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6, os.waitstatus_to_exitcode(status))
"""


def run(*command, status=0, **environment):
    """Return a command's seconds, peak megabytes and messages."""
    meter = [sys.executable, "-c", METER, *map(str, command)]
    result = subprocess.run(meter, capture_output=True, text=True, env=os.environ | environment)
    seconds, megabytes, code = map(float, result.stdout.split())
    if code != status:
        raise RuntimeError(result.stderr)
    return seconds, megabytes, result.stderr


def table(n_rows, labeled=0.1):
    """Eight measurements, a count, a category and the target."""
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=n_rows)
    values = (rng.normal(size=(n_rows, 8)) + codes[:, None]).round(4)
    return pl.DataFrame(values, [f"x{i}" for i in range(8)]).with_columns(
        count=rng.integers(1000, size=n_rows),
        site=pl.Series(["north", "south", "east, upper"]).gather(rng.integers(3, size=n_rows)),
        kind=pl.Series(["a", "b", "c"])
        .gather(codes)
        .set(pl.Series(rng.random(n_rows) > labeled), None),
    )


def csv():
    table(MILLION).write_csv("in.csv")
    rng = np.random.default_rng(1)
    answers = Decisions(
        rng.choice(np.array(["a", "b", "c"], object), MILLION),
        rng.random(MILLION),
        rng.choice(["covered", "uncovered"], MILLION),
    )

    def ours():
        dataset = read_dataset("in.csv", "kind")
        type_cells(dataset.X)  # pandas parses the numbers, so we do too
        with table_writer("out.csv") as write:
            write([with_answers(dataset.table, answers)])

    def pandas(**options):
        frame = pd.read_csv("in.csv", **options)
        label, confidence, status = answers
        frame = frame.assign(predicted=label, confidence=confidence.round(4), status=status)
        frame.to_csv("out.csv", index=False)

    times = {
        "spherecover": best_time(ours)[0],
        "pandas": best_time(pandas)[0],
        "pandas, pyarrow engine": best_time(lambda: pandas(engine="pyarrow"))[0],
        "pandas, every cell as text": best_time(lambda: pandas(dtype=str))[0],
    }
    rows = [(name, seconds, times["spherecover"] / seconds) for name, seconds in times.items()]
    print_table("A million rows, read and written", ["", "Seconds", "Ours, as a share"], rows)


def refusals():
    Path("columns.csv").write_text("kind" + ",x" * MILLION + "\na" + ",1" * MILLION)
    Path("classes.csv").write_text("x,kind" + "".join(f"\n1,c{i}" for i in range(MILLION)))
    Path("cell.csv").write_text("x,kind\n" + "w" * 5 * MILLION + ",a\n")
    Path("line.csv").write_text("x,kind\n" + "w" * 300 * MILLION)
    rows = b"1,a\n" * (1 << 22)
    Path("unpacked.csv.gz").write_bytes(gzip.compress(b"x,kind\n") + gzip.compress(rows) * 600)
    with (
        zipfile.ZipFile("unpacked.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(60):
            sheet.write(rows)
    nulls = pl.select(pl.repeat(None, 11 * MILLION, dtype=pl.Boolean).alias("kind"))
    nulls.with_columns(pl.col("kind").alias(f"x{i}") for i in range(99)).write_parquet(
        "cells.parquet"
    )
    results = []
    for path in sorted(Path().iterdir()):
        seconds, megabytes, message = run(*SPHERECOVER, "label", path, "--target", "kind", status=1)
        if "limit" not in message:
            raise RuntimeError(message)
        results.append((path, f"{path.stat().st_size / 1e6:.1f}", seconds, round(megabytes)))
    print_table("Refusals", ["Past the limit on", "File, MB", "Seconds", "Peak MB"], results)


def streaming():
    table(1000, labeled=1).write_csv("train.csv")
    run(*SPHERECOVER, "label", "train.csv", "--target", "kind", "--save", "model.npz")
    million, results = table(MILLION).drop("kind").lazy(), []
    for form, sink in (("csv", pl.LazyFrame.sink_csv), ("parquet", pl.LazyFrame.sink_parquet)):
        measured = []
        for copies in (1, 10):
            sink(pl.concat([million] * copies), f"in.{form}")
            command = "predict", "model.npz", f"in.{form}", "-o", f"out.{form}"
            measured.append(run(*SPHERECOVER, *command)[:2])
        (t1, m1), (t10, m10) = measured
        results.append((form, t1, t10, round(m1), round(m10), m10 / m1))
    header = ["", "Seconds, 1M", "Seconds, 10M", "Peak MB, 1M", "Peak MB, 10M", "Ratio"]
    print_table("predict on one and on ten million rows", header, results)


def startup():
    label = [*SPHERECOVER, "label", PENGUINS, "--target", "species", "-o", "out.csv"]
    cache = {"NUMBA_CACHE_DIR": str(Path("cache").resolve())}
    first, _, message = run(*label, **cache)
    commands = {
        "import sklearn.neighbors": [sys.executable, "-c", "import sklearn.neighbors"],
        "--help": [*SPHERECOVER, "--help"],
        "label": label,
    }
    times = {name: min(run(*c, **cache)[0] for _ in range(5)) for name, c in commands.items()}
    times["label, first run" + ", says it compiles" * ("ompiling" in message)] = first
    rows = [(name, t, t / times["import sklearn.neighbors"]) for name, t in times.items()]
    print_table("Start-up", ["", "Seconds", "Multiple"], rows)


if __name__ == "__main__":
    for part in asked_parts(csv, refusals, streaming, startup):
        with TemporaryDirectory() as folder, chdir(folder):
            part()

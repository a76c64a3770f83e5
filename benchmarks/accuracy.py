"""The default classifier's accuracy and calibration beside its peers, on three suites of tables.

``make bench-accuracy ARGS="split few skewed"`` runs only the parts named.
"""

import polars as pl

from benchmarks import protocols
from benchmarks.measure import asked_parts, on_all_cores, print_table
from benchmarks.protocols import ALONE, OURS, by_table
from benchmarks.second_suite import SUITES

TABLES = [name for names in SUITES.values() for name in names]
LABELS_A_CLASS = (3, 10, 20)


def split():
    results = by_table(on_all_cores(protocols.split, zip(TABLES)))
    header = ["Model", "Accuracy", "Error at 80%", "Calibration error"]
    for suite in SUITES:
        means = _means(results, suite, "accuracy", "error", "calibration")
        print_table(f"Split, {suite}", header, means.rows(), ".2f")
    _print_by_table("Split, accuracy by table", results)


def few():
    jobs = [(name, per_class) for name in TABLES for per_class in LABELS_A_CLASS]
    results = by_table(on_all_cores(protocols.few_labels, jobs), "m")
    header = ["Model", *(f"m = {m}" for m in LABELS_A_CLASS), "Error at 80%", "Calibration error"]
    for suite in SUITES:
        columns = [_means(results.filter(m=m), suite, "accuracy") for m in LABELS_A_CLASS]
        columns.append(_means(results.filter(m=10), suite, "error", "calibration"))
        rows = [
            [parts[0][0], *(value for part in parts for value in part[1:])]
            for parts in zip(*(column.rows() for column in columns), strict=True)
        ]
        print_table(f"Few labels, {suite} (the last two at m = 10)", header, rows, ".1f")
    for m in LABELS_A_CLASS:
        _print_by_table(f"m = {m}, accuracy by table", results.filter(m=m))


def skewed():
    results = by_table(on_all_cores(protocols.skewed, zip(TABLES)))
    rows = [[suite, *_means(results, suite, "accuracy")["accuracy"]] for suite in SUITES]
    print_table("Skewed 90/10, balanced accuracy", ["Suite", OURS, ALONE], rows, ".1f")


def _means(results, suite, *columns):
    by_model = results.filter(suite=suite).group_by("model", maintain_order=True)
    return by_model.agg(pl.mean(*columns))


def _print_by_table(title, results):
    rows = []
    for (name,), table in results.group_by("table", maintain_order=True):
        ours = table.filter(model=OURS)["accuracy"].item()
        peers = table.filter(~pl.col("model").is_in([OURS, ALONE]))
        peer, best = peers.select("model", "accuracy").row(peers["accuracy"].arg_max())
        rows.append([name, ours, best, peer, f"{ours - best:+.1f}"])
    print_table(title, ["Table", OURS, "Its best peer", "Which", "Lead"], rows, ".1f")


if __name__ == "__main__":
    for part in asked_parts(split, few, skewed):
        part()

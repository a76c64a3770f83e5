"""What each part of the default classifier is worth: accuracy with that part switched off.

It runs on the UCI and KEEL suite and the tuning suite, never on the tables kept aside.
"""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks import datasets, protocols, second_suite
from benchmarks.measure import on_all_cores, print_table
from spherecover import CoverClassifier
from spherecover.learning import calibration, metric, recipe, training, units, witnesses

TABLES = (*datasets.SUITE, *second_suite.TUNING)
DRAWS = 3


def without_candidates(*names):
    kept = tuple(each for each in metric.CANDIDATES if each.__name__ not in names)
    return [patch.object(metric, "CANDIDATES", kept)]


def without_witnesses(*places):
    """Their prior weight becomes next to nothing, and no evidence raises it."""
    factors, prior = np.where(np.isin(range(4), places), 1e-9, 1), witnesses._prior
    return [patch.object(witnesses, "_prior", lambda codes: prior(codes) * factors)]


def rows_for_covers():
    covers = units.biggest_covers
    return [
        patch.object(units, "biggest_covers", lambda *data: covers(*data)._replace(centers=data[0]))
    ]


# name: (the patches, the protocols in which the part plays)
SWITCHES = {
    "Nothing": (list, "split few"),
    "The metric": (lambda: [patch.object(metric, "CANDIDATES", (metric.plain,))], "split few"),
    "Metric: relevance": (lambda: without_candidates("relevant", "relevant_whitened"), "split few"),
    "Metric: whitening": (lambda: without_candidates("whitened", "relevant_whitened"), "split few"),
    "Metric: slopes": (
        lambda: without_candidates("steep_directions", "steep_features"),
        "split few",
    ),
    "Choice of penalty": (lambda: [patch.object(recipe, "PENALTIES", np.r_[0.03])], "split few"),
    "Covers (random rows instead)": (rows_for_covers, "split"),
    "The unlabelled rows": (lambda: [patch.object(training, "GRAPH_ROWS", 0)], "few"),
    "The near graph": (lambda: without_witnesses(witnesses.NEAR), "few"),
    "The far graph": (lambda: without_witnesses(witnesses.FAR), "few"),
    "The mixture": (lambda: without_witnesses(witnesses.MIXTURE), "few"),
    "Weighing the witnesses": (lambda: [patch.object(calibration, "OWN_SPREAD", 1e-3)], "few"),
    "Caution": (lambda: [patch.object(calibration, "CAUTION", 0)], "few"),
}


def run(switch, name):
    patches, parts = SWITCHES[switch]
    with ExitStack() as stack:
        for each in patches():
            stack.enter_context(each)
        records = protocols.split(name, with_peers=False) if "split" in parts else []
        for per_class in (3, 10) if "few" in parts else ():
            records += protocols.few_labels(name, per_class, with_peers=False, draws=DRAWS)
    return [{**record, "model": switch, "m": record.get("m", 0)} for record in records]


def main():
    jobs = [(switch, name) for switch in SWITCHES for name in TABLES]
    results = protocols.by_table(on_all_cores(run, jobs), "m")

    def mean(switch, m, column):
        return results.filter(model=switch, m=m).select(pl.mean(column)).item()

    columns = [(0, "accuracy"), (3, "accuracy"), (10, "accuracy"), (10, "calibration")]
    rows = [[switch, *(mean(switch, *column) for column in columns)] for switch in SWITCHES]
    header = ["Switched off", "Split", "m = 3", "m = 10", "Calibration error, m = 10"]
    print_table(f"Means over {len(TABLES)} tables", header, rows, ".2f")


def large():
    """Covers matter where there are many more rows than units."""
    rows = []
    for name in datasets.SPEED_TABLES:
        X_train, X_test, y_train, y_test = datasets.speed_table(name)
        model = CoverClassifier(scale=name != "fashion50")
        rows.append([name, 100 * model.fit(X_train, y_train).score(X_test, y_test)])
        with rows_for_covers()[0]:
            rows[-1].append(100 * model.fit(X_train, y_train).score(X_test, y_test))
    print_table("Accuracy on the large tables", ["Table", "Covers", "Random rows"], rows, ".2f")


if __name__ == "__main__":
    main()
    large()

"""Free text: a Debian package's section from its one-line description.

The list comes from this machine's ``apt-cache``, so the figures depend on its Debian release.
"""

import shutil
import subprocess
from functools import partial

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import spherecover
from benchmarks import datasets
from benchmarks.measure import print_table

PEERS = {"logistic regression": 1, "logistic regression, C = 10": 10}


def packages():
    """The descriptions and sections of the packages in the 20 largest sections."""
    listing = shutil.which("apt-cache") and subprocess.check_output(
        ["apt-cache", "dumpavail"], text=True
    )
    if not listing:
        raise SystemExit("This benchmark needs Debian's package list: apt-get update")
    table = (
        pl.DataFrame({"entry": listing.split("\n\n")})
        .select(
            pl.col("entry").str.extract(rf"(?m)^{field}(?:-en)?: (.*)$").alias(field)
            for field in ("Package", "Description", "Section")
        )
        .drop_nulls()
        .sort("Package", "Description")
    )
    largest = table["Section"].value_counts().top_k(20, by=["count", "Section"])["Section"]
    table = table.filter(pl.col("Section").is_in(largest.implode()))
    return table["Description"].to_numpy(), table["Section"].rank("dense").to_numpy()


def logistic(C, texts, y, labeled, new):
    """The peer's labels for ``new``. Its TF-IDF sees the unlabelled rows too, as ours does."""
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    model = LogisticRegression(C=C, max_iter=1000)
    model.fit(grams.fit_transform(texts)[labeled], y[labeled])
    return model.predict(grams.transform(new))


def ours(texts, y, labeled, new):
    model = spherecover.CoverClassifier().fit(frame(texts), np.where(labeled, y, np.nan))
    return model.predict(frame(new)) if labeled.all() else model.transduction_[~labeled]


def frame(texts):
    return pl.DataFrame({"description": texts.tolist()})


def protocols(texts, y):
    """Each protocol's runs: texts, classes, which are labelled, test texts and their classes."""

    def split(train, test, y_train, y_test):
        return train, y_train, np.ones(len(train), bool), test, y_test

    few, y_few = datasets.at_most(2000, texts, y)
    draws = [datasets.draw_labels(y_few, 10, seed) for seed in range(6)]
    whole = train_test_split(texts, y, test_size=0.25, stratify=y, random_state=0)
    return {
        "m = 10, 2,000 rows": [(few, y_few, mask, few[~mask], y_few[~mask]) for mask in draws],
        "split, 4,000 rows": [split(*parts) for parts in datasets.splits(texts, y)],
        f"split, all {len(y):,} rows": [split(*whole)],
    }


def measure(label, runs):
    return 100 * np.mean([np.mean(label(*given) == truth) for *given, truth in runs])


def main():
    contenders = {"CoverClassifier": ours} | {
        name: partial(logistic, C) for name, C in PEERS.items()
    }
    rows = (
        [protocol, *(measure(label, runs) for label in contenders.values())]
        for protocol, runs in protocols(*packages()).items()
    )
    print_table("Section from description: accuracy, %", ["Protocol", *contenders], rows, ".1f")


if __name__ == "__main__":
    main()

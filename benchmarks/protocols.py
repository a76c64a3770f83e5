"""The protocols of the accuracy benchmark and its ablation. Each scores one table, in percent."""

import warnings

import numpy as np
import polars as pl
from sklearn.metrics import balanced_accuracy_score
from sklearn.preprocessing import StandardScaler

from benchmarks import datasets, peers, second_suite
from spherecover import CoverClassifier

OURS, ALONE = "CoverClassifier", "CoverClassifier, labelled rows alone"
DRAWS = 6


def measures(probabilities, truth):
    """Accuracy, the error among the most confident 80% of rows, and the calibration error."""
    right, confidence = probabilities.argmax(axis=1) == truth, probabilities.max(axis=1)
    order = np.argsort(confidence, kind="stable")
    gaps = [abs(confidence[rows].mean() - right[rows].mean()) for rows in np.array_split(order, 5)]
    return {
        "accuracy": 100 * right.mean(),
        "error": 100 * (1 - right[order[len(order) // 5 :]].mean()),
        "calibration": 100 * np.mean(gaps),
    }


def split(name, with_peers=True):
    warnings.simplefilter("ignore")
    records = []
    for X_train, X_test, y_train, y_test in datasets.splits(*second_suite.table(name)):
        found = {
            OURS: measures(CoverClassifier().fit(X_train, y_train).predict_proba(X_test), y_test)
        }
        X_train, X_test = map(StandardScaler().fit(X_train).transform, (X_train, X_test))
        for peer, model in peers.with_many_labels().items() if with_peers else ():
            if hasattr(model.fit(X_train, y_train), "predict_proba"):
                found[peer] = measures(model.predict_proba(X_test), y_test)
            else:
                found[peer] = {"accuracy": 100 * model.score(X_test, y_test)}
        records += [{"table": name, "model": model, **found[model]} for model in found]
    return records


def few_labels(name, per_class, with_peers=True, draws=DRAWS):
    warnings.simplefilter("ignore")
    X, y = datasets.at_most(2000, *second_suite.table(name))
    records = []
    for draw in range(draws):
        given = datasets.draw_labels(y, per_class, draw)
        partial = np.where(given, y, -1)
        found = {OURS: _filled(X, partial)}
        if with_peers:
            found[ALONE] = _from_labels_alone(X, partial)
            found |= peers.with_few_labels(StandardScaler().fit_transform(X), partial)
        for model, probabilities in found.items():
            scores = measures(probabilities[~given], y[~given])
            records.append({"table": name, "m": per_class, "model": model, **scores})
    return records


def skewed(name):
    """Half of the classes make up 90% of the unlabelled rows, and each has exactly ten labels."""
    X, y = second_suite.table(name)
    large = np.flatnonzero(np.bincount(y) >= 25)
    X, y = X[np.isin(y, large)], np.searchsorted(large, y[np.isin(y, large)])
    records = []
    for draw in range(DRAWS // 2):
        rng, given = np.random.default_rng(draw), datasets.draw_exactly(y, 10, draw)
        common = np.isin(y, np.argsort(-np.bincount(y), kind="stable")[: len(large) // 2])
        many = rng.permutation(np.flatnonzero(common & ~given))[:1800]
        few = rng.permutation(np.flatnonzero(~common & ~given))[: len(many) // 9]
        blank = np.append(many[: 9 * len(few)], few)
        rows = np.append(blank, np.flatnonzero(given))
        partial = np.where(given, y, -1)[rows]
        for model, fit in ((OURS, _filled), (ALONE, _from_labels_alone)):
            answers = fit(X[rows], partial)[: len(blank)].argmax(axis=1)
            accuracy = 100 * balanced_accuracy_score(y[blank], answers)
            records.append({"table": name, "model": model, "accuracy": accuracy})
    return records


def by_table(results, *keys):
    """Average the records of each table and model, and name the table's suite."""
    suites = {name: suite for suite, names in second_suite.SUITES.items() for name in names}
    records = pl.DataFrame([record for result in results for record in result])
    means = records.fill_nan(None).group_by("table", "model", *keys, maintain_order=True).mean()
    return means.with_columns(suite=pl.col("table").replace_strict(suites))


def _filled(X, partial):
    return CoverClassifier(unlabeled=-1).fit(X, partial).label_distributions_


def _from_labels_alone(X, partial):
    return CoverClassifier().fit(X[partial >= 0], partial[partial >= 0]).predict_proba(X)

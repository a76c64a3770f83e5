"""The default classifier's speed beside its peers, on large tables and on a small one.

``make bench-default_speed ARGS="large small fashion"`` runs only the parts named.
"""

from functools import partial

import numpy as np
from sklearn import ensemble, neighbors, svm
from sklearn.datasets import make_classification
from sklearn.semi_supervised import LabelSpreading
from sklearnex import ensemble as intel_ensemble
from sklearnex import neighbors as intel_neighbors
from sklearnex import svm as intel_svm

from benchmarks import datasets
from benchmarks.classifiers import as_pandas, for_peers
from benchmarks.measure import asked_parts, best_time, geometric_mean, print_table
from benchmarks.peers import poisson_learning
from spherecover import CoverClassifier


def large():
    summary = []
    for name in datasets.SPEED_TABLES:
        ours = _measure(CoverClassifier(scale=name != "fashion50"), *datasets.speed_table(name))
        peers = {
            "kNN": neighbors.KNeighborsClassifier(n_jobs=-1),
            "kNN, intelex": intel_neighbors.KNeighborsClassifier(n_jobs=-1),
            "SVC": svm.SVC(C=10),
            "SVC, intelex": intel_svm.SVC(C=10),
            "RandomForest, intelex": intel_ensemble.RandomForestClassifier(n_jobs=-1),
            "HistGradientBoosting": ensemble.HistGradientBoostingClassifier(random_state=0),
        }
        theirs = {peer: _measure(model, *for_peers(name)) for peer, model in peers.items()}
        rows = [[model, *figures] for model, figures in {"CoverClassifier": ours, **theirs}.items()]
        print_table(name, ["Model", "Fit, s", "Predict, s", "Accuracy"], rows)
        _, predicts, accuracies = zip(*theirs.values(), strict=True)
        fit = min(theirs["SVC"][0], theirs["SVC, intelex"][0])
        summary.append([name, fit / ours[0], min(predicts) / ours[1], ours[2] - max(accuracies)])
    summary.append(
        ["geometric mean", *(geometric_mean(r[i] for r in summary) for i in (1, 2)), None]
    )
    header = ["Table", "Faster SVC's fit ÷ ours", "Fastest predict ÷ ours", "Lead in accuracy"]
    print_table("Ratios", header, summary, ".2f")


def small():
    X, y = make_classification(1000, 20, n_informative=10, n_classes=3, random_state=0)
    models = {
        "CoverClassifier": CoverClassifier(),
        "RandomForest": ensemble.RandomForestClassifier(),
        "RandomForest, all cores": ensemble.RandomForestClassifier(n_jobs=-1),
    }
    rows = [[name, best_time(partial(model.fit, X, y))[0]] for name, model in models.items()]
    print_table("Fit on 1,000 × 20", ["Model", "Seconds"], rows)

    def microseconds(model, convert, X_train, X_test, y_train, _):
        model.fit(convert(X_train), y_train)
        asked = [convert(X_test[i : i + 1]) for i in range(200)]
        return 1e6 * best_time(lambda: list(map(model.predict, asked)))[0] / len(asked)

    rows = []
    for form, convert in (("array", np.asarray), ("pandas", as_pandas)):
        ours = microseconds(CoverClassifier(), convert, *datasets.speed_table("letter"))
        theirs = microseconds(neighbors.KNeighborsClassifier(), convert, *for_peers("letter"))
        rows.append([form, round(ours), round(theirs), theirs / ours])
    header = ["Input", "CoverClassifier, µs", "kNN, µs", "Ratio"]
    print_table("Predict one row of letter", header, rows)


def fashion(draws=4):
    X_train, X_test, y_train, y_test = datasets.speed_table("fashion50")
    X, y = np.vstack([X_train, X_test]), np.append(y_train, y_test)
    ours, spreading = (
        CoverClassifier(scale=False, unlabeled=-1),
        LabelSpreading("knn", n_neighbors=10, n_jobs=-1),
    )

    def poisson(given, **settings):
        return poisson_learning(X, given, intel_neighbors.NearestNeighbors, **settings).argmax(1)

    fillers = {
        "CoverClassifier": lambda given: ours.fit(X, given).transduction_,
        "Poisson learning": poisson,
        "Poisson learning, 100 steps": partial(poisson, solver="gradient_descent", max_iter=100),
        "LabelSpreading, knn": lambda given: spreading.fit(X, given).transduction_,
    }
    rows = []
    for name, fill in fillers.items():
        times, accuracies = [], []
        for draw in range(draws):
            given = datasets.draw_exactly(y, 10, draw)
            seconds, labels = best_time(partial(fill, np.where(given, y, -1)), repeats=0)
            times.append(seconds)
            accuracies.append(100 * np.mean((labels == y)[~given]))
        each = ", ".join(f"{accuracy:.1f}" for accuracy in accuracies)
        rows.append([name, np.median(times), np.mean(accuracies), each])
    header = ["Model", "Seconds", "Accuracy", "Each draw"]
    print_table("All 70,000 rows of fashion50 from ten labels a class", header, rows)


def _measure(model, X_train, X_test, y_train, y_test):
    fit, _ = best_time(partial(model.fit, X_train, y_train), 2, budget=2)
    predict, labels = best_time(partial(model.predict, X_test), budget=1)
    return fit, predict, 100 * np.mean(labels == y_test)


if __name__ == "__main__":
    for part in asked_parts(large, small, fashion):
        part()

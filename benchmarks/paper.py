"""The paper's experiment, CML against HB-CML, then both and their variants on the suite."""

from functools import partial

import numpy as np
from scipy import stats
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import datasets
from benchmarks.measure import print_table
from spherecover import CMLClassifier, HBCMLClassifier

TABLES = ("wdbc", "ionosphere", "sonar", "pima", "heart")
SPLITS, SEEDS, TEST_SHARE = 200, 5, 0.25
METHODS = {
    "CML, centre": CMLClassifier(fallback="center"),
    "CML, boundary": CMLClassifier(),
    "HB-CML": HBCMLClassifier(),
}
VARIANTS = [
    ("radius", "inner"),
    ("radius", "outer"),
    ("recenter", False),
    ("sphere_radius", 1),
    ("sphere_radius", 10),
]


def accuracies(split, seed, **variant):
    """Each method's accuracy, then the share of test rows that the covers leave undecided."""
    X_train, X_test, y_train, y_test = split
    scores = []
    for method in METHODS.values():
        model = clone(method).set_params(random_state=seed, **variant).fit(X_train, y_train)
        scores.append(np.mean(getattr(model, "transduce", model.predict)(X_test) == y_test))
    return 100 * np.array([*scores, np.mean(model.decide(X_test).status != "covered")])


def half_widths(variance):
    """Half of two 95% intervals for the mean of paired differences over the splits.

    The first is about these rows. The second is about new data: the splits share their rows, so
    the variance of the mean gains a term, test rows ÷ training rows, that does not shrink.
    """
    shares = np.array([1 / SPLITS, 1 / SPLITS + TEST_SHARE / (1 - TEST_SHARE)])
    return stats.t.ppf(0.975, SPLITS - 1) * np.sqrt(shares * variance)


def gain(differences):
    """The mean over tables of differences of shape (tables, splits), with both intervals."""
    variance = differences.var(axis=1, ddof=1).sum() / len(differences) ** 2
    return "{:+.2f} ± {:.2f} (± {:.1f})".format(differences.mean(), *half_widths(variance))


def experiment():
    results = np.empty((len(TABLES), SPLITS, 4))
    for index, seed in np.ndindex(results.shape[:2]):
        X, y = datasets.table(TABLES[index])
        split = train_test_split(X, y, test_size=TEST_SHARE, stratify=y, random_state=seed)
        results[index, seed] = accuracies(split, seed)
    groups = {name: results[[index]] for index, name in enumerate(TABLES)} | {"mean": results}
    print_table(
        f"Accuracy in percent over {SPLITS} paired 75/25 splits. Gains have a 95% interval for "
        "these rows (and for new data)",
        ["Table", *METHODS, "Undecided", "HB-CML over centre", "HB-CML over boundary"],
        [
            [name, *r.mean(axis=(0, 1)), *(gain(r[..., 2] - r[..., i]) for i in (0, 1))]
            for name, r in groups.items()
        ],
        ".1f",
    )


def over_suite(measure):
    """``measure(split, seed)``, averaged over splits, with shape (tables, seeds, figures)."""

    def mean(name, seed):
        splits = datasets.splits(*datasets.table(name), seed)
        return np.mean([measure(split, seed) for split in splits], axis=0)

    return np.array([[mean(name, seed) for seed in range(SEEDS)] for name in datasets.SUITE])


def suite():
    def with_peers(split, seed):
        X_train, X_test, y_train, y_test = split
        peers = (make_pipeline(StandardScaler(), KNeighborsClassifier(k)) for k in (1, 5))
        scores = [100 * peer.fit(X_train, y_train).score(X_test, y_test) for peer in peers]
        return [*accuracies(split, seed)[:3], *scores]

    results = over_suite(with_peers)
    rows = [[name, *r.mean(axis=0)] for name, r in zip(datasets.SUITE, results, strict=True)]
    rows.append(["mean", *results.mean(axis=(0, 1))])
    rows.append(["standard deviation over seeds", *results.mean(axis=0).std(axis=0, ddof=1)])
    title = f"Accuracy in percent on the suite, mean of {SEEDS} seeds"
    print_table(title, ["Table", *METHODS, "1-NN", "5-NN"], rows, ".1f")


def variants():
    rows = [
        [f"`{name}={value!r}`", *over_suite(partial(accuracies, **{name: value})).mean(axis=(0, 1))]
        for name, value in VARIANTS
    ]
    print_table(
        "The suite's mean for each variant", ["Variant", *METHODS, "Undecided"], rows, ".1f"
    )


if __name__ == "__main__":
    experiment()
    suite()
    variants()

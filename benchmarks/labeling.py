"""The labelling loop: chosen labels against random ones, the summary's interval, and suspects.

``make bench-labeling ARGS="chosen aside suspects cost"`` runs only the parts named.
"""

import time
import warnings
from functools import partial
from itertools import product

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from benchmarks import peers
from benchmarks.datasets import SUITE, at_most, clustered, draw_labels
from benchmarks.measure import asked_parts, best_time, on_all_cores, print_table
from benchmarks.second_suite import KEPT_ASIDE, table
from spherecover import CMLClassifier, CoverClassifier, HBCMLClassifier, suggest, summarize
from spherecover.workflow.intervals import wilson

DRAWS = 6
BATCHES = 5
BUDGETS = (3, 10)


def fit(X, y, given):
    return CoverClassifier().fit(X, np.where(given, y, np.nan))


def by_suggest(X, y, given, pool, count, seed):
    return suggest(X, np.where(given, y, np.nan), count, seed, exclude=~pool)


def by_least_margin(X, y, given, pool, count, seed):
    """Random rows until two classes are known."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(pool & ~given))
    if len(set(y[given])) < 2:
        return rows[:count]
    margins = np.diff(np.sort(fit(X, y, given).label_distributions_[rows])[:, -2:]).ravel()
    return rows[np.argsort(margins, kind="stable")[:count]]


def in_batches(choose, X, y, pool, per_class, seed):
    given, total = np.zeros(len(y), bool), (y.max() + 1) * per_class
    for count in np.diff(np.linspace(0, total, BATCHES + 1).round().astype(int)):
        given[choose(X, y, given, pool, count, seed)] = True
    return given


def at_random(X, y, pool, per_class, seed):
    """Unlike the other ways, this one is promised a row of every class."""
    given = pool.copy()
    given[pool] = draw_labels(y[pool], per_class, seed)
    return given


def near_centers(X, y, pool, per_class, seed):
    """The row nearest each of as many k-means centres as there are labels to give."""
    rows, given = scale(X), np.zeros(len(y), bool)
    means = KMeans((y.max() + 1) * per_class, random_state=seed).fit(rows)
    for distances in means.transform(rows).T:
        given[np.where(pool & ~given, distances, np.inf).argmin()] = True
    return given


WAYS = {
    "suggest": partial(in_batches, by_suggest),
    "random": at_random,
    "k-means centres": near_centers,
    "least margin": partial(in_batches, by_least_margin),
}


def one_draw(name, seed, trials):
    """Label among three quarters of the rows, and score on the rest, which stay in unlabelled."""
    warnings.simplefilter("ignore")  # the peers' complaints about so few labels
    X, y = at_most(2000, *table(name))
    pool = np.random.default_rng([seed, 1]).permutation(len(y)) >= len(y) // 4
    ours, theirs = [], []
    for way, m in trials:
        given = WAYS[way](X, y, pool, m, seed)
        model = fit(X, y, given)
        hits, found = model.transduction_ == y, len(model.classes_) / (y.max() + 1)
        scores = {"accuracy": hits[~pool].mean(), "found": found}
        ours.append(
            {"table": name, "way": way, "m": m} | scores | judge(model, hits[~given].mean())
        )
    for m in BUDGETS:
        given = at_random(X, y, pool, 2 * m, seed)
        for peer, shares in peers.with_few_labels(scale(X), np.where(given, y, -1)):
            accuracy = (np.unique(y[given])[shares.argmax(axis=1)] == y)[~pool].mean()
            theirs.append({"table": name, "way": peer, "m": m, "accuracy": accuracy})
    return ours, theirs


def judge(model, truth):
    """Hold the summary, and the plain share of held-out hits, against the true accuracy."""
    summary, verdict = summarize(model), {}
    if summary.accuracy is not None:
        plain = wilson(summary.confusion.trace() / summary.confusion.sum(), summary.n_given)
        for name, (value, low, high, _) in {"summary": summary.accuracy, "plain": plain}.items():
            verdict[f"{name} bias"] = value - truth
            verdict[f"{name} holds"] = float(low <= truth <= high)
            verdict[f"{name} width"] = high - low
    return verdict


def run(names, trials):
    results = on_all_cores(one_draw, product(names, range(DRAWS), [trials]))
    return [
        pl.DataFrame([row for rows in side for row in rows], infer_schema_length=None)
        for side in zip(*results, strict=True)
    ]


def by_budget(results, column="accuracy"):
    means = results.filter(pl.col("m").is_in(BUDGETS)).with_columns(pl.col(column) * 100)
    return means.pivot("m", index="way", values=column, aggregate_function="mean")


def print_half_the_labels(title, ours, theirs):
    chosen, others = by_budget(ours.filter(way="suggest")), by_budget(theirs)
    leads = [chosen[str(m)].item() - others[str(m)].max() for m in BUDGETS]
    header = ["Labels a class", *(f"{m} chosen, {2 * m} random" for m in BUDGETS)]
    rows = [*chosen.rows(), *others.rows(), ["Lead over the best peer", *leads]]
    print_table(f"Half the labels, {title}", header, rows, ".1f")


def print_summaries(title, ours):
    columns = [pl.mean(f"{a} {b}") * 100 for a in ("plain", "summary") for b in ("bias", "holds")]
    width = pl.mean("summary width") / pl.mean("plain width")
    judged = ours.filter(pl.col("way").is_in(["random", "suggest"])).group_by("way", "m")
    rows = judged.agg(*columns, width).sort("way", "m")
    header = ["Labels", "m", "Held-out hits: bias", "Wilson holds", "Summary: bias", "Holds"]
    print_table(f"The summary, {title}", [*header, "Width / Wilson's"], rows.rows(), ".2f")


def chosen():
    ours, theirs = run(SUITE, [*product(WAYS, BUDGETS), ("random", 20)])
    print_half_the_labels("UCI and KEEL", ours, theirs)
    ways = by_budget(ours).join(by_budget(ours, "found"), on="way", maintain_order="left")
    header = [f"{what}, m = {m}" for what in ("Accuracy", "Classes found") for m in BUDGETS]
    print_table("Ways to choose, with our classifier", ["Way", *header], ways.rows(), ".1f")
    tables = ours.filter(m=BUDGETS[-1]).with_columns(pl.col("accuracy") * 100)
    tables = tables.pivot("way", index="table", values="accuracy", aggregate_function="mean")
    print_table(f"The same by table, m = {BUDGETS[-1]}", tables.columns, tables.rows(), ".1f")
    print_summaries("UCI and KEEL", ours)


def aside():
    ours, theirs = run(KEPT_ASIDE, [*product(["suggest"], BUDGETS), *product(["random"], (10, 20))])
    print_half_the_labels("kept aside", ours, theirs)
    print_summaries("kept aside", ours)


def find_flips(name, seed):
    """Flip a tenth of the labels. Rows that ``suspects_`` does not list tie for last."""
    from cleanlab.rank import get_label_quality_scores

    X, y = at_most(2000, *table(name))
    rng, n_classes = np.random.default_rng(seed), y.max() + 1
    flipped = rng.permutation(len(y)) < len(y) // 10
    y = np.where(flipped, (y + rng.integers(1, n_classes, len(y))) % n_classes, y)
    suspects, doubt = CoverClassifier().fit(X, y).suspects_, np.zeros(len(y))
    doubt[suspects.rows] = suspects.doubt
    forest = RandomForestClassifier(random_state=0)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    shares = cross_val_predict(forest, scale(X), y, cv=folds, method="predict_proba")
    rankings = doubt, -get_label_quality_scores(y, shares)
    found = flipped[suspects.rows].sum() / flipped.sum()
    return *(average_precision_score(flipped, r) for r in rankings), (doubt > 0).mean(), found


def suspects():
    results = on_all_cores(find_flips, product(SUITE, range(2)))
    means = 100 * np.reshape(results, (len(SUITE), 2, -1)).mean(axis=1)
    rows = [[name, *row] for name, row in zip(SUITE, means, strict=True)]
    header = ["Table", "suspects_", "cleanlab, random forest", "Rows listed", "Flips listed"]
    print_table("Suspects: average precision", header, [*rows, ["Mean", *means.mean(0)]], ".1f")


def cost():
    def summary_in_fits(model, X, y):
        seconds = best_time(lambda: model.fit(X, y), repeats=2, budget=1)[0]
        start = time.perf_counter()
        summarize(model)
        return (time.perf_counter() - start) / seconds

    X, y = table("letter")
    models = CoverClassifier(), HBCMLClassifier(), CMLClassifier()
    rows = []
    for count in (260, 2000, len(y)):
        labels = np.where(np.random.default_rng(0).permutation(len(y)) < count, y, np.nan)
        rows.append([count, *(summary_in_fits(model, X, labels) for model in models)])
    header = ["Labels", *(type(model).__name__ for model in models)]
    print_table("Summary and suspects on letter, in fits", header, rows, ".2f")

    rows = []
    for count in (10_000, 100_000, 1_000_000):
        X, y = clustered(count, 32)
        cases = None, np.where(np.arange(count) < 1000, y, np.nan)
        rows.append([count, *(best_time(partial(suggest, X, y, 100), 1)[0] for y in cases)])
    print_table("Seconds to suggest 100 rows, 32 features", ["Rows", "No labels", "1,000"], rows)


if __name__ == "__main__":
    for part in asked_parts(chosen, aside, suspects, cost):
        part()

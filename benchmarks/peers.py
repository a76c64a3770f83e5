"""The classifiers that people use today, each as it is usually set up."""

import numpy as np
from scipy.special import softmax
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC


def with_many_labels():
    neighbors = {"n_neighbors": [1, 3, 5, 9, 15, 25], "weights": ["uniform", "distance"]}
    return {
        "kNN": KNeighborsClassifier(),
        "kNN, tuned": GridSearchCV(KNeighborsClassifier(), neighbors, cv=3),
        "SVC": SVC(),
        "SVC, tuned": GridSearchCV(SVC(), {"C": [0.3, 1, 3, 10, 100]}, cv=3),
        "RandomForest": RandomForestClassifier(random_state=0),
        "ExtraTrees": ExtraTreesClassifier(random_state=0),
        "HistGradientBoosting": HistGradientBoostingClassifier(random_state=0),
    }


def with_few_labels(X, y):
    """Yield each peer's name and its probabilities for all rows. -1 in ``y`` is unlabelled."""
    given, logistic = y >= 0, LogisticRegression(max_iter=1000)
    for name, model in {
        "1-NN": KNeighborsClassifier(1),
        "LogisticRegression": logistic,
        "RandomForest": RandomForestClassifier(random_state=0),
    }.items():
        yield name, model.fit(X[given], y[given]).predict_proba(X)
    for kernel in ("knn", "rbf"):
        # The default gamma of 20 underflows on standardised features.
        spreading = LabelSpreading(kernel=kernel, n_neighbors=10, gamma=20 / X.shape[1])
        yield f"LabelSpreading, {kernel}", spreading.fit(X, y).label_distributions_
    yield "SelfTraining", SelfTrainingClassifier(logistic).fit(X, y).predict_proba(X)
    # Its default solver fails on a graph in several pieces. These settings scored best.
    scores = poisson_learning(X, y, solver="gradient_descent", max_iter=100)
    yield "Poisson learning", softmax(scores, axis=1)


def poisson_learning(X, y, search=NearestNeighbors, **settings):
    """graphlearning's scores on its usual graph, built from exact neighbours."""
    import graphlearning

    distances, indices = search(n_neighbors=11, n_jobs=-1).fit(X).kneighbors(X)
    # Its weights divide by the tenth distance, which equal rows can make 0.
    found = indices, distances.astype(float) + 1e-12 * np.arange(11)
    weights, given = graphlearning.weightmatrix.knn(X, 10, knn_data=found), np.flatnonzero(y >= 0)
    return graphlearning.ssl.poisson(weights, **settings).fit(given, y[given])

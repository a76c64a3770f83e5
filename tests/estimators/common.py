"""The estimators that every common test runs on, and tables to run them on."""

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone

from spherecover import CMLClassifier, CoverClassifier, HBCMLClassifier

ESTIMATORS = {
    "cover": CoverClassifier(),
    "cml": CMLClassifier(),
    "cml-center": CMLClassifier(fallback="center"),
    "hbcml": HBCMLClassifier(),
}


def _maker(estimator):
    return lambda **parameters: clone(estimator).set_params(**parameters)


# Gives a test `make(**parameters)`, which returns a new estimator.
each_estimator = pytest.mark.parametrize(
    "make", [pytest.param(_maker(estimator), id=name) for name, estimator in ESTIMATORS.items()]
)


def column(*values):
    return np.array(values, float)[:, None]


def blobs(rows=150, blank=0.6, seed=0):
    """Three overlapping classes in the first two of four features, some labels left blank."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 3
    X = rng.normal(size=(rows, 4))
    X[:, :2] += np.array([[0, 0], [3, 0], [0, 3]])[y]
    return X, np.where(rng.uniform(size=rows) < blank, np.nan, y)


def parcels(rows=60, seed=0):
    """A frame with a column of every kind, some missing values and some blank labels."""
    rng = np.random.default_rng(seed)
    kind = np.arange(rows) % 3
    goods = np.array(["paper letter", "glass bottle", "steel frame"])[kind]
    ways = rng.choice(["sent by road", "sent by rail", "left at the door", "held at depot"], rows)
    frame = pl.DataFrame(
        {
            "id": np.arange(1, rows + 1),
            "mass": np.where(rng.uniform(size=rows) < 0.1, np.nan, kind + rng.normal(0, 0.4, rows)),
            "zone": rng.choice(["north", "south", "east"], rows),
            "fragile": (kind == 1) ^ (rng.uniform(size=rows) < 0.2),
            "sent": np.datetime64("2020-01-01") + rng.integers(300, size=rows),
            "note": [
                f"a {a} {b}, lot {i}" for i, (a, b) in enumerate(zip(goods, ways, strict=True))
            ],
        }
    )
    labels = np.array(["letter", "bottle", "frame"], object)[kind]
    return frame, np.where(rng.uniform(size=rows) < 0.5, None, labels)


def assert_same_decisions(actual, expected, tolerance=1e-4):
    np.testing.assert_array_equal(actual.label, expected.label)
    np.testing.assert_array_equal(actual.status, expected.status)
    np.testing.assert_allclose(actual.confidence, expected.confidence, atol=tolerance)

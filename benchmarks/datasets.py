"""The public tables that the benchmarks run on. ``data/README.md`` gives their credits."""

import gzip
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.model_selection import train_test_split

DATA = Path(__file__).parent / "data"
FASHION = Path("/usr/share/datasets/fashion-mnist")

SPEED_TABLES = ("letter", "magic", "shuttle", "fashion50")
SUITE = tuple(
    name
    for name in sorted(path.name.removesuffix(".csv.gz") for path in DATA.glob("*.csv.gz"))
    if name not in ("magic", "shuttle")
)


def to_arrays(frame, target):
    """Categories one-hot, classes as codes, and classes of under five rows left out."""
    frame = frame.filter(pl.len().over(target) >= 5)
    features = frame.drop(target)
    words = [name for name, dtype in features.schema.items() if not dtype.is_numeric()]
    X = (features.to_dummies(words) if words else features).to_numpy().astype(float, order="C")
    return X, np.unique(frame[target].to_numpy(), return_inverse=True)[1]


@cache
def table(name):
    """``X, y`` of one of the tables in ``data/``."""
    return to_arrays(pl.read_csv(DATA / f"{name}.csv.gz", infer_schema_length=None), "class")


def at_most(rows, X, y):
    """A stratified sample, if the table has more than that many rows."""
    if len(y) > rows:
        X, _, y, _ = train_test_split(X, y, train_size=rows, stratify=y, random_state=0)
    return X, y


def splits(X, y, seed=0):
    """The split protocol: ``X_train, X_test, y_train, y_test``, six times or two."""
    X, y = at_most(4000, X, y)
    for split in range(6 if len(y) < 1500 else 2):
        yield train_test_split(X, y, test_size=0.25, stratify=y, random_state=6 * seed + split)


def draw_labels(y, per_class, seed):
    """A mask of ``classes × per_class`` random rows, with at least one row of each class."""
    shuffled = np.random.default_rng(seed).permutation(len(y))
    firsts = np.unique(y[shuffled], return_index=True)[1]
    count = min(len(firsts) * per_class, len(y) * 3 // 4)
    ranked = np.concatenate([shuffled[firsts], np.delete(shuffled, firsts)])
    return np.isin(np.arange(len(y)), ranked[:count])


def draw_exactly(y, per_class, seed):
    """A mask of exactly ``per_class`` random rows of each class."""
    rng = np.random.default_rng(seed)
    rows = [rng.permutation(np.flatnonzero(y == label))[:per_class] for label in np.unique(y)]
    return np.isin(np.arange(len(y)), np.concatenate(rows))


@cache
def fashion_pixels():
    """Fashion-MNIST: ``X_train, X_test, y_train, y_test``."""
    if not FASHION.exists():
        raise SystemExit("This benchmark needs: apt-get install dataset-fashion-mnist")

    def read(name, header):
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), "u1", offset=header)

    parts = ("train", "t10k")
    images = [read(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784) for part in parts]
    labels = [read(f"{part}-labels-idx1-ubyte.gz", 8).astype(int) for part in parts]
    return *(pixels.astype(np.float32) / 255 for pixels in images), *labels


@cache
def speed_table(name):
    """``X_train, X_test, y_train, y_test`` of one of ``SPEED_TABLES``, unscaled."""
    if name != "fashion50":
        X, y = table(name)
        return train_test_split(X, y, test_size=0.25, stratify=y, random_state=0)
    train, test, y_train, y_test = fashion_pixels()
    pca = PCA(50, svd_solver="covariance_eigh").fit(train)
    return pca.transform(train), pca.transform(test), y_train, y_test


def clustered(rows, features, classes=10, seed=0):
    """Overlapping clusters, each a class's, that spread mostly along eight directions of their own.

    ``X`` is float32 and no row repeats. The clusters depend on ``seed`` and not on ``rows``.
    """
    rng = np.random.default_rng(seed)
    clusters = max(200, 2 * classes)
    centers = rng.normal(size=(clusters, features)) * 3.5 / np.sqrt(features)
    directions = rng.normal(size=(clusters, 8, features)) / np.sqrt(features)
    cluster = rng.integers(clusters, size=rows)
    X = rng.standard_normal((rows, features), dtype=np.float32)
    X *= 2 / np.sqrt(features)
    for index in range(clusters):
        members = np.flatnonzero(cluster == index)
        X[members] += centers[index] + rng.normal(size=(len(members), 8)) @ directions[index]
    return X, cluster % classes

"""Write model files, each with rows and the answers that it must keep giving.

From tests/: ``python -m estimators.write_version_1``. Released files stand for the models that
users have saved, so they are never written again: a new version gets a folder of its own.
"""

from pathlib import Path

import numpy as np
import polars as pl
from sklearn.base import clone

from spherecover import CoverClassifier

from estimators.common import ESTIMATORS, parcels

FOLDER = Path(__file__).parent / "version_1"


def remarks(rows=510, seed=0):
    """Enough labelled texts for class scores, of few words, beside numbers with decimal commas."""
    rng = np.random.default_rng(seed)
    codes = np.arange(rows) % 2
    words = np.array(["dry", "firm", "soft", "wet"])[
        codes[:, None] + rng.integers(3, size=(rows, 2))
    ]
    prices = [f"{price:.2f}".replace(".", ",") for price in codes + rng.uniform(1, 4, rows)]
    return pl.DataFrame({"remark": list(map(" and ".join, words)), "price": prices}), codes


def spectra(rows=8, seed=0):
    """An array that is wide enough to be projected."""
    codes = np.arange(rows) % 2
    return np.random.default_rng(seed).poisson(1 + np.outer(codes, np.arange(520) % 2)), codes


MODELS = {name: (estimator, parcels) for name, estimator in ESTIMATORS.items()} | {
    "cover-text": (CoverClassifier(columns={"remark": "text"}, class_weight={1: 2}), remarks),
    "cover-wide": (CoverClassifier(scale="unit"), spectra),
}

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, (estimator, table) in MODELS.items():
        model = clone(estimator).fit(*table())
        model.save(FOLDER / f"{name}.npz")
        new = pl.DataFrame(table(20, seed=1)[0]).fill_nan(None)
        new.with_columns(**model.decide(new)._asdict()).write_csv(FOLDER / f"{name}.csv")

"""Write a model file for each estimator, with rows and the answers that it must keep giving.

From tests/: ``python -m estimators.write_version_1``. Released files stand for the models that
users have saved, so they are never written again: a new version gets a folder of its own.
"""

from pathlib import Path

from sklearn.base import clone

from estimators.common import ESTIMATORS, parcels

FOLDER = Path(__file__).parent / "version_1"

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    new = parcels(20, seed=1)[0].fill_nan(None)
    for name, estimator in ESTIMATORS.items():
        model = clone(estimator).fit(*parcels())
        model.save(FOLDER / f"{name}.npz")
        answers = model.decide(new)._asdict()
        new.with_columns(**answers).write_csv(FOLDER / f"{name}.csv")

"""What the pictures ask of a fitted model."""

from collections.abc import Iterator

import numpy as np

from spherecover.errors import InputError
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.estimators.labels import match_labels


def fitted_codes(model: BaseCoverClassifier, n_rows: int) -> np.ndarray:
    """Return the class code of each fitted row. ``n_rows`` is the length of the user's ``X``."""
    if n_rows != len(model.transduction_):
        raise InputError(f"X should be the {len(model.transduction_):,} rows that were fitted.")
    return match_labels(model.transduction_, model.classes_, None)


def cover_depths(
    model: BaseCoverClassifier, points: np.ndarray, most: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each of the biggest covers' class code, and how far inside it the points lie."""
    centers, radii, labels, sizes = model.covers_
    codes = match_labels(labels, model.classes_, None)
    for j in np.argsort(-sizes, kind="stable")[:most]:
        yield codes[j], radii[j] - np.linalg.norm(points - centers[j], axis=-1)

"""Where a sample of the fitted rows lies on a flat map, however many columns they have."""

from typing import Any, NamedTuple

import numpy as np

from spherecover.columns.frames import as_table
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.learning.folds import interleave
from spherecover.plot.fitted import fitted_codes

_MOST_FILLED = 2500
_MOST_GIVEN = 1000
_ROW_WEIGHT = 0.05  # of the rows' spread beside the means': two classes give only one direction


class View(NamedTuple):
    """A sample of the rows: in the space of the covers, on the page, and with their answers."""

    points: np.ndarray
    xy: np.ndarray
    codes: np.ndarray
    confidence: np.ndarray
    given: np.ndarray


def lay_out(model: BaseCoverClassifier, X: Any) -> View:
    """Sample and place the rows. A given label has the confidence that it gets when hidden."""
    table = as_table(X)
    codes, confidence = fitted_codes(model, table.shape[0]), model.decisions_.confidence.copy()
    labeled, labels, probabilities = model.held_out_
    confidence[labeled] = probabilities[np.arange(len(labeled)), labels]
    given = _sample(labeled, codes, _MOST_GIVEN)
    filled = _sample(np.delete(np.arange(len(codes)), labeled), codes, _MOST_FILLED)
    rows = np.append(given, filled)
    points = model.embed(table[rows]).astype(np.float64)
    xy = _flatten(points, codes[rows])
    return View(points, xy, codes[rows], confidence[rows], np.arange(len(rows)) < len(given))


def _sample(rows: np.ndarray, codes: np.ndarray, most: int) -> np.ndarray:
    """Every class is in it, at about its true share."""
    rows = np.random.default_rng(0).permutation(rows)
    return rows[interleave(codes[rows])[:most]]


def _flatten(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Project on the two directions along which the class means, and then the rows, spread most.

    The few wildest rows are drawn in to the edge, or they would squeeze the rest into a dot.
    """
    centered = np.pad(
        points - np.median(points, axis=0), ((0, 0), (0, 1))
    )  # one feature is too few
    lengths = np.linalg.norm(centered, axis=1, keepdims=True)
    limit = 2 * np.quantile(lengths, 0.95, method="lower") or 1
    centered *= limit / np.maximum(lengths, limit)
    centered -= centered.mean(axis=0)
    present, inverse = np.unique(codes, return_inverse=True)
    means = np.array([centered[codes == code].mean(axis=0) for code in present])[inverse]
    _, directions = np.linalg.eigh(means.T @ means + _ROW_WEIGHT * centered.T @ centered)
    return centered @ directions[:, [-1, -2]]

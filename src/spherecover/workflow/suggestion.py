"""Which rows to label next."""

from numbers import Integral
from typing import Any

import numpy as np

from spherecover.errors import InputError
from spherecover.estimators.boundary import as_positions
from spherecover.estimators.cover import CoverClassifier
from spherecover.estimators.labels import encode_labels
from spherecover.kernels.blas import serial_blas
from spherecover.learning.folds import head_of
from spherecover.learning.order import canonical_order, feature_order
from spherecover.progress import stage
from spherecover.workflow.coverage import choose_covering
from spherecover.workflow.rows import giveaways, scaled_rows

SAMPLE = 4000  # unlabelled rows that stand for all
MOST_LABELS = 10_000  # that the doubt is learnt from
MOST_CHOSEN = 1000  # by coverage; further picks are random
_BLANK, _EXCLUDED = -1, -2


def suggest(
    X: Any,
    y: Any = None,
    n: int = 20,
    random_state: int = 0,
    *,
    exclude: Any = (),
    scale: bool | str = True,
    columns: dict[Any, str] | None = None,
    unlabeled: Any = "auto",
) -> np.ndarray:
    """Pick the unlabelled rows that are most worth labelling.

    Each pick stands for many rows that are in doubt, and far from the labels and the earlier picks.
    Several small rounds do better than one large one, since each learns from the last.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame of shape (n_rows, n_columns)
    y : array-like of shape (n_rows,), optional
        The labels so far, if there are any.
    n : int, default=20
        How many rows to pick. Those past the first 1,000 are drawn at random.
    random_state : int, default=0
        Picks the sample of a large table. The order of the rows and columns plays no part.
    exclude : sequence of int or boolean mask, optional
        Rows not to ask. They still count among the rows to be served.
    scale, columns, unlabeled
        As for the estimators.

    Returns
    -------
    ndarray of shape (n,)
        Distinct positions in ``X``, best first. Fewer if fewer rows are left to ask.

    Examples
    --------
    >>> X = [[0], [1], [2], [3], [4], [50], [51], [52]]
    >>> suggest(X, [None, None, "low", None, None, None, None, None], n=1)
    array([6])
    """
    for name, value in (("n", n), ("random_state", random_state)):
        if not isinstance(value, Integral) or value < 0:
            raise InputError(f"{name} should be a whole number, 0 or more, not {value!r}.")
    codes = None if y is None else encode_labels(y, unlabeled).codes
    if codes is not None:
        columns = giveaways(X, codes) | (columns or {})
    rows, completeness = scaled_rows(X, None if codes is None else len(codes), scale, columns)
    codes = np.full(len(rows), _BLANK) if codes is None else codes
    excluded = as_positions(exclude, len(rows), "exclude")
    codes[excluded[codes[excluded] == _BLANK]] = _EXCLUDED

    rows = rows.take(feature_order(rows), axis=1)
    order = canonical_order(rows, codes, random_state)
    given, blank = order[codes[order] >= 0], order[codes[order] < 0]
    askable = blank[codes[blank] == _BLANK]
    if not n or not len(askable):
        return askable[:0]
    sample, candidates = blank[:SAMPLE], askable[:SAMPLE]
    with stage("Studying the rows"), serial_blas():
        points, doubt = _survey(
            rows[sample], rows[given], rows[candidates], codes[given], random_state
        )
    merits = completeness[candidates] ** 2  # stand-ins for gaps make a row look typical
    chosen = choose_covering(*points, doubt, merits, min(n, len(candidates), MOST_CHOSEN))
    return np.append(askable[chosen], np.delete(askable, chosen)[: n - len(chosen)])


def _survey(
    sample: np.ndarray, known: np.ndarray, candidates: np.ndarray, codes: np.ndarray, seed: int
) -> tuple[tuple[np.ndarray, np.ndarray, np.ndarray], np.ndarray]:
    """Return the three sets of rows as points, and the sample's doubt. ``codes`` are the known's.

    Distance is half the learned metric's, which knows what parts the classes seen so far, and half
    the plain one's, in which a class that has no label yet still stands apart.
    """
    if not codes.any():  # fewer than two classes are known
        return (sample, known, candidates), np.ones(len(sample))
    used = np.sort(head_of(codes, MOST_LABELS))
    model = CoverClassifier(scale=False, unlabeled=_BLANK, random_state=seed)
    model.fit(np.vstack([sample, known[used]]), np.append([_BLANK] * len(sample), codes[used]))
    second, first = np.sort(model.label_distributions_[: len(sample)])[:, -2:].T

    plain = sample, known, candidates
    learned = [model.embed(rows) for rows in plain]
    stretch = _spread(sample) / _spread(learned[0])
    sample, known, candidates = (
        np.hstack([rows, stretch * points]) for rows, points in zip(plain, learned, strict=True)
    )
    return (sample, known, candidates), 1 - (first - second)


def _spread(points: np.ndarray) -> float:
    return float(np.sqrt(points.var(axis=0, dtype=np.float64).sum())) or 1.0

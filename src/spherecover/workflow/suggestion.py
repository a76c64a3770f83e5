"""Which rows to label next."""

from numbers import Integral
from typing import Any

import numpy as np

from spherecover.errors import InputError
from spherecover.estimators.cover import CoverClassifier
from spherecover.estimators.labels import encode_labels
from spherecover.kernels.blas import serial_blas
from spherecover.learning.order import canonical_order
from spherecover.progress import stage
from spherecover.workflow.coverage import choose_covering
from spherecover.workflow.rows import giveaways, scaled_rows

SAMPLE = 4000
MOST_CHOSEN = 1000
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
        Picks the sample of a large table. The order of the rows in ``X`` plays no part.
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
    codes[_mask(exclude, len(rows)) & (codes == _BLANK)] = _EXCLUDED

    order = canonical_order(rows, codes, random_state)
    given, blank = order[codes[order] >= 0], order[codes[order] < 0]
    askable = blank[codes[blank] == _BLANK]
    if not n or not len(askable):
        return askable[:0]
    with stage("Choosing rows"), serial_blas():
        groups = rows[blank[:SAMPLE]], rows[given], rows[askable[:SAMPLE]]
        doubt, (sample, known, candidates) = _survey(groups, codes[given], random_state)
        merits = completeness[askable[:SAMPLE]] ** 2  # stand-ins for gaps make a row look typical
        count = min(n, len(askable), MOST_CHOSEN)
        chosen = choose_covering(sample, doubt, known, candidates, merits, count)
    return np.append(askable[chosen], np.delete(askable, chosen)[: n - count])


def _survey(
    groups: tuple[np.ndarray, ...], codes: np.ndarray, seed: int
) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    """Return the sample's doubt, and the sample, labelled rows and candidates as points.

    Distance is half the learned metric's, which knows what parts the classes seen so far, and half
    the plain one's, in which a class that has no label yet still stands apart.
    """
    sample, known, _ = groups
    if not codes.any():  # fewer than two classes are known
        return np.ones(len(sample)), groups
    model = CoverClassifier(scale=False, unlabeled=_BLANK, random_state=seed)
    model.fit(np.vstack([sample, known]), np.append(np.full(len(sample), _BLANK), codes))
    second, first = np.sort(model.label_distributions_[: len(sample)])[:, -2:].T
    stretch = (_spread(sample) or 1) / (_spread(model.embed(sample)) or 1)
    points = tuple(np.hstack([rows, stretch * model.embed(rows)]) for rows in groups)
    return 1 - (first - second), points


def _spread(points: np.ndarray) -> float:
    return float(np.sqrt(points.var(axis=0, dtype=np.float64).sum()))


def _mask(exclude: Any, count: int) -> np.ndarray:
    rows = np.atleast_1d(list(exclude) if isinstance(exclude, set) else exclude)
    if rows.dtype == bool and rows.shape == (count,):
        return rows
    if rows.size and not (rows.dtype.kind in "iu" and rows.min() >= 0 and rows.max() < count):
        raise InputError(f"exclude should hold positions from 0 to {count - 1}, or be a mask.")
    return np.isin(np.arange(count), rows)

"""The records that the estimators hand back."""

from typing import Any, NamedTuple

import numpy as np


class Decisions(NamedTuple):
    """An answer for each row.

    Attributes
    ----------
    label : ndarray of shape (n_rows,)
    confidence : ndarray of shape (n_rows,)
        The probability of ``label``.
    status : ndarray of shape (n_rows,)
        ``"given"``, ``"covered"`` (inside covers of one class), ``"contested"`` (of several) or
        ``"uncovered"`` (of none). It comes from ``covers_`` alone.
    """

    label: np.ndarray
    confidence: np.ndarray
    status: np.ndarray


class HeldOut(NamedTuple):
    """The labelled rows, each predicted without its own label.

    Attributes
    ----------
    rows : ndarray of shape (n_labeled,)
        Their positions in ``X``, ascending.
    codes : ndarray of shape (n_labeled,)
        Their given classes, as positions in ``classes_``.
    probabilities : ndarray of shape (n_labeled, n_classes)
    """

    rows: np.ndarray
    codes: np.ndarray
    probabilities: np.ndarray


class Suspects(NamedTuple):
    """Given labels that the rest of the data contradicts, the most doubtful first.

    Attributes
    ----------
    rows : ndarray of shape (n_suspects,)
        Positions in ``X``.
    given, likelier : ndarray of shape (n_suspects,)
        The label that the row has, and the one predicted without it.
    doubt : ndarray of shape (n_suspects,)
        One less the probability of ``given``.
    """

    rows: np.ndarray
    given: np.ndarray
    likelier: np.ndarray
    doubt: np.ndarray


class Part(NamedTuple):
    """One term of the score behind an answer.

    Attributes
    ----------
    kind : str
        What the term is. The paper's classifiers have ``"cover"`` and ``"chain"``.
        ``CoverClassifier`` has ``"unit"``, ``"other units"`` and, for fitted rows, ``"graph"`` and
        ``"mixture"``.
    contribution : float
        Positive for the answer, negative for its rival.
    label : label or None
        The class that the term stands for.
    rows : tuple of int
        The rows behind it, as positions in the fitted ``X``. A chain's are in the order followed.
    cover : int or None
        Its position in ``covers_``.
    distance : float or None
        From the explained row, in the model's own space. For a chain, its length.
    """

    kind: str
    contribution: float
    label: Any = None
    rows: tuple[int, ...] = ()
    cover: int | None = None
    distance: float | None = None


class Explanation(NamedTuple):
    """Why one row got its answer.

    ``score`` can be negative where a given label is kept, or ``class_weight`` tips the answer.

    Attributes
    ----------
    label, confidence, status
        As in ``Decisions``.
    rival : label or None
        The strongest other class, if there is one.
    score : float
        The lead of ``label`` over ``rival`` before calibration.
    parts : tuple of Part
        The terms that sum to ``score``, the largest in size first.
    columns : dict
        Each used column's share in that lead, the largest in size first: positive for ``label``,
        negative for ``rival``. The sizes sum to 1, unless no column tells the two apart.
    """

    label: Any
    confidence: float
    status: str
    rival: Any
    score: float
    parts: tuple[Part, ...]
    columns: dict[Any, float]


class Evidence(NamedTuple):
    """What an estimator computed for one row, before the user's names are put on it.

    ``rival`` and the parts' labels are class codes. ``features`` has a signed weight, in any unit,
    for each scaled feature.
    """

    rival: int | None
    score: float
    parts: list[Part]
    features: np.ndarray


def find_suspects(held_out: HeldOut, classes: np.ndarray) -> Suspects:
    """Rank the labelled rows for which another class is likelier than their own.

    The only row of a class is no suspect: without it, nothing could speak for its label.
    """
    rows, codes, probabilities = held_out
    own = probabilities[np.arange(len(rows)), codes]
    doubt = 1 - own
    found = np.flatnonzero((own < probabilities.max(axis=1)) & (np.bincount(codes)[codes] > 1))
    found = found[np.argsort(-doubt[found], kind="stable")]
    likelier = probabilities[found].argmax(axis=1)
    return Suspects(rows[found], classes[codes[found]], classes[likelier], doubt[found])

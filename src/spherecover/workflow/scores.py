"""How well answers agree with labels that were hidden."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from spherecover.learning.covers import STATUSES
from spherecover.workflow.intervals import Estimate, share_of, wilson

_CURVE_STEPS = 10


class ClassScores(NamedTuple):
    """How one class fares.

    Attributes
    ----------
    label : label
    recall : Estimate
        The share of its rows that were found.
    precision : Estimate or None
        The share of right answers among those that name it, if any does.
    """

    label: Any
    recall: Estimate
    precision: Estimate | None


class CurvePoint(NamedTuple):
    """What comes of answering only from some confidence up.

    Attributes
    ----------
    min_confidence : float
    answered : float
        The share of rows that are answered.
    accuracy : Estimate
        Among those.
    """

    min_confidence: float
    answered: float
    accuracy: Estimate


class Scores(NamedTuple):
    """One model's figures on labelled rows whose labels it did not see.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
    accuracy : Estimate
    balanced_accuracy : Estimate
        The mean recall of the classes.
    by_class : tuple of ClassScores
    confusion : ndarray of shape (n_classes, n_classes)
        Counts, with a row for each given class and a column for each predicted one.
    by_status : dict
        The accuracy for each status that occurs. Empty if the answers have no status.
    curve : tuple of CurvePoint
        From all rows to the surest tenth. Empty if the answers have no confidence.
    """

    classes: np.ndarray
    accuracy: Estimate
    balanced_accuracy: Estimate
    by_class: tuple[ClassScores, ...]
    confusion: np.ndarray
    by_status: dict[str, Estimate]
    curve: tuple[CurvePoint, ...]


def score_answers(
    classes: np.ndarray,
    given: np.ndarray,
    predicted: np.ndarray,
    confidence: np.ndarray | None = None,
    status: np.ndarray | None = None,
) -> Scores:
    """Score predicted class codes against given ones, among which every class occurs."""
    hits, count = predicted == given, len(classes)
    confusion = confusion_of(given, predicted, count)
    right, sizes, named = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    by_class = tuple(
        ClassScores(label, wilson(found / size, size), wilson(found / said, said) if said else None)
        for label, found, size, said in zip(classes.tolist(), right, sizes, named, strict=True)
    )
    balanced = wilson((right / sizes).mean(), len(hits), worth=count**2 / (1 / sizes).sum())
    statuses = [] if status is None else [name for name in STATUSES if name in status]
    by_status = {name: share_of(hits[status == name]) for name in statuses}
    curve: tuple[CurvePoint, ...] = ()
    if confidence is not None:
        curve = trace_curve(confidence, lambda floor: share_of(hits[confidence >= floor]))
    return Scores(classes, share_of(hits), balanced, by_class, confusion, by_status, curve)


def confusion_of(given: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """Count the rows of each given class code, down, and each predicted one, across."""
    counts = np.bincount(given * n_classes + predicted, minlength=n_classes**2)
    return counts.reshape(n_classes, n_classes)


def trace_curve(
    confidence: np.ndarray, accuracy_from: Callable[[float], Estimate]
) -> tuple[CurvePoint, ...]:
    """Leave out a tenth more of the rows at each step. Rows of equal confidence go together."""
    steps = np.arange(_CURVE_STEPS) * len(confidence) // _CURVE_STEPS
    return tuple(
        CurvePoint(floor, float((confidence >= floor).mean()), accuracy_from(floor))
        for floor in np.unique(np.sort(confidence)[steps]).tolist()
    )


def commonest_class(classes: np.ndarray, given: np.ndarray) -> tuple[Any, Estimate]:
    """Return the commonest class of these codes, and the accuracy of always guessing it."""
    code = np.bincount(given).argmax()
    return classes.tolist()[code], share_of(given == code)

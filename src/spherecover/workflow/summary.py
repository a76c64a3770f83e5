"""How far the labels of one fit can be trusted."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spherecover.errors import InputError
from spherecover.estimators.answers import Suspects
from spherecover.estimators.base import BaseCoverClassifier
from spherecover.workflow.expectation import expected_accuracy, track_record
from spherecover.workflow.intervals import Estimate
from spherecover.workflow.scores import CurvePoint, commonest_class, confusion_of, trace_curve
from spherecover.workflow.text import shown

ENOUGH_LABELS = 20
ENOUGH_A_CLASS = 4


class Summary(NamedTuple):
    """What ``summarize`` found. Printed, it is a few sentences.

    Attributes
    ----------
    classes : ndarray of shape (n_classes,)
    n_given, n_filled : int
        Rows that had a label, and rows that got one of enough confidence.
    accuracy : Estimate or None
        To expect of the filled labels or, if no row was blank, of new rows like these. None if no
        label can be tested or no answer is confident enough.
    too_few : bool
        Whether the labels are too few to tell: under 20, or under 4 a class on average.
    commonest : label
    baseline : Estimate
        The share of ``commonest`` among the given labels.
    curve : tuple of CurvePoint
        The accuracy to expect as more of the doubtful rows are left blank.
    confusion : ndarray of shape (n_classes, n_classes)
        The given labels, down, against what is predicted without them, across. The only label of
        a class cannot be tested, and is not counted.
    suspects : Suspects
    """

    classes: np.ndarray
    n_given: int
    n_filled: int
    accuracy: Estimate | None
    too_few: bool
    commonest: Any
    baseline: Estimate
    curve: tuple[CurvePoint, ...]
    confusion: np.ndarray
    suspects: Suspects

    @property
    def warning(self) -> str | None:
        """Why the accuracy should not be relied on, if there is a reason."""
        if len(self.classes) == 1:
            return "All labels are of one class, so there is no telling how good the answers are."
        if self.too_few:
            return "The labels are too few to tell how good the answers are."
        if self.accuracy is None:
            return "No answer is confident enough to be filled in."
        if self.accuracy.low <= self.baseline.value:
            return "These labels do not show that the model beats guessing."
        return None

    def __str__(self) -> str:
        return "\n".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        if self.warning:
            yield self.warning
        if self.accuracy:
            subject = "of the filled labels" if self.n_filled else "on new rows"
            lead = "Rough guess at the" if self.too_few else "Expected"
            yield f"{lead} accuracy {subject}, with its 95% interval: {self.accuracy}."
            yield (
                f"Always guessing {shown(self.commonest)}, the commonest label, would get "
                f"{self.baseline.value:.0%} of the given labels right."
            )


def summarize(model: BaseCoverClassifier, min_confidence: float = 0.0) -> Summary:
    """Estimate how good a fitted model's labels are, without asking for more labels.

    Parameters
    ----------
    model : fitted classifier of this package
    min_confidence : float, default=0
        Less confident answers count as left blank.

    Returns
    -------
    Summary

    Examples
    --------
    >>> from spherecover import CoverClassifier, read_table
    >>> summary = summarize(CoverClassifier().fit(*read_table("examples/penguins.csv", "species")))
    >>> summary.n_given, summary.n_filled, summary.accuracy.low > summary.baseline.value
    (34, 310, True)
    """
    if not 0 <= min_confidence <= 1:
        raise InputError(f"min_confidence should be from 0 to 1, not {min_confidence!r}.")
    given, codes, probabilities = model.held_out_
    classes = model.classes_
    # Rounded as in the output, so that the same rows fall under min_confidence.
    filled = np.delete(model.decisions_.confidence, given).astype(float).round(4)
    testable = np.bincount(codes)[codes] > 1  # hide a class's only label, and the class is gone
    predicted, held_out = probabilities.argmax(axis=1), probabilities.max(axis=1)

    accuracy = None
    curve: tuple[CurvePoint, ...] = ()
    if testable.any() and len(classes) > 1:
        confidence = filled if len(filled) else held_out
        record = track_record(held_out[testable], (predicted == codes)[testable])
        accuracy_from = partial(expected_accuracy, record, confidence)
        curve = trace_curve(confidence, accuracy_from)
        if confidence.max() >= min_confidence:
            accuracy = accuracy_from(min_confidence)
    return Summary(
        classes,
        len(given),
        int((filled >= min_confidence).sum()),
        accuracy,
        len(given) < max(ENOUGH_LABELS, ENOUGH_A_CLASS * len(classes)),
        *commonest_class(classes, codes),
        curve,
        confusion_of(codes[testable], predicted[testable], len(classes)),
        model.suspects_,
    )

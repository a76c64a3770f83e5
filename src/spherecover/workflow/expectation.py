"""The accuracy to expect of answers that nobody can check.

Held-out labels alone mislead unless they are a random sample, and rows from ``suggest`` are not:
the first are typical and the later ones hard. So the labels only say how far the model's confidence
can be believed, and the confidence of the filled rows says how hard those rows are.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from spherecover.workflow.intervals import Estimate, wilson

# Set on the benchmark's suite and tuning tables.
TRUST = 5.0  # how many surprising answers a prior belief in the confidence can outweigh
OPTIMISM = 0.4  # over the root of the labels' number: held-out labels still chose the settings
DEPENDENCE = 1.15  # the factor on the variance, since folds learn from each other's rows
MISMATCH = 1.5  # what a gap in confidence between labelled and filled rows adds to the spread
_SUREST = 0.995


class TrackRecord(NamedTuple):
    """The confidence of the held-out answers, and what to add to log odds to make them true."""

    confidence: np.ndarray
    correction: float


def track_record(confidence: np.ndarray, hits: np.ndarray) -> TrackRecord:
    """Compare held-out answers' confidence with whether they were right."""
    odds = _log_odds(confidence)
    error = brentq(lambda x: (hits - expit(odds + x)).sum() - TRUST * np.tanh(x), -40, 40)
    return TrackRecord(confidence, error - OPTIMISM / np.sqrt(len(hits)))


def expected_accuracy(record: TrackRecord, confidence: np.ndarray, floor: float = 0.0) -> Estimate:
    """Estimate the accuracy of the answers whose confidence is at least ``floor``."""
    answered = confidence[confidence >= floor]
    # The labels that test these answers: those over the floor, or the same share if that is more.
    as_sure = np.quantile(record.confidence, 1 - len(answered) / len(confidence), method="lower")
    tested = record.confidence[record.confidence >= min(floor, as_sure)]
    share = expit(_log_odds(answered) + record.correction).mean()
    variance = DEPENDENCE / len(tested) + (MISMATCH * (answered.mean() - tested.mean())) ** 2
    return wilson(share, len(tested), worth=1 / variance)


def _log_odds(confidence: np.ndarray) -> np.ndarray:
    """Certainty is capped, or no number of misses could shake it."""
    return logit(np.minimum(confidence, _SUREST, dtype=np.float64))

"""Shares of rows, with their 95% intervals."""

from math import sqrt
from typing import NamedTuple

import numpy as np

_Z = 1.959964


class Estimate(NamedTuple):
    """A share from 0 to 1, or a difference of two, with its 95% interval.

    Attributes
    ----------
    value, low, high : float
    rows : int
        The number of labelled rows that it rests on.
    """

    value: float
    low: float
    high: float
    rows: int

    def __str__(self) -> str:
        digits = 0 if self.rows < 500 else 1
        return f"{self.value:.{digits}%} ({self.low:.{digits}%} to {self.high:.{digits}%})"


def wilson(share: float, rows: int, worth: float | None = None) -> Estimate:
    """Put Wilson's interval around a share. Unequally weighted rows are ``worth`` fewer.

    >>> print(wilson(0.9, 40))
    90% (77% to 96%)
    """
    share, pull = float(share), _Z**2 / float(worth or rows)
    center = (share + pull / 2) / (1 + pull)
    reach = sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    low, high = np.clip([center - reach, center + reach], [0, share], [share, 1]).tolist()
    return Estimate(share, low, high, int(rows))


def share_of(hits: np.ndarray) -> Estimate:
    """Estimate the share of true values."""
    return wilson(hits.mean(), len(hits))


def paired_difference(hits: np.ndarray, others: np.ndarray) -> Estimate:
    """Estimate the lead of one model over another on the same rows (Bonett and Price, 2012)."""
    rows = len(hits)
    wins, losses = int((hits & ~others).sum()), int((others & ~hits).sum())
    center, discord = (wins - losses) / (rows + 2), (wins + losses + 2) / (rows + 2)
    reach = _Z * sqrt((discord - center**2) / (rows + 2))
    return Estimate((wins - losses) / rows, max(center - reach, -1), min(center + reach, 1), rows)

"""Cross-validation when most rows have no label."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from spherecover.errors import InputError
from spherecover.estimators.labels import encode_labels


class LabeledKFold(BaseCrossValidator):
    """Stratified folds that test on labelled rows only, and keep unlabelled rows in training.

    Parameters
    ----------
    n_splits : int, default=5
        With fewer labelled rows than that, each is a fold of its own.
    unlabeled : "auto", None or a label, default="auto"
        As for the estimators.
    random_state : int, default=0
        Seeds the shuffle.

    Examples
    --------
    >>> y = ["a", None, "a", "b", None, "b"]
    >>> for train, test in LabeledKFold(2).split(None, y):
    ...     print(train, test)
    [1 2 4 5] [0 3]
    [0 1 3 4] [2 5]
    """

    n_splits: int
    unlabeled: Any
    random_state: int

    def __init__(self, n_splits: int = 5, *, unlabeled: Any = "auto", random_state: int = 0):
        if not isinstance(n_splits, Integral) or n_splits < 2:
            raise InputError(f"n_splits should be a whole number, 2 or more, not {n_splits!r}.")
        self.n_splits = n_splits
        self.unlabeled = unlabeled
        self.random_state = random_state

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the positions of each fold's training rows and test rows."""
        codes = self._codes(y)
        labeled = np.random.default_rng(self.random_state).permutation(np.flatnonzero(codes >= 0))
        # Classes go in the order that they turn up, so that their names play no part.
        firsts = np.unique(codes[labeled], return_index=True)[1]
        by_class = labeled[np.argsort(firsts[codes[labeled]], kind="stable")]
        for fold in range(min(self.n_splits, len(labeled))):
            test = np.sort(by_class[fold :: self.n_splits])
            yield np.delete(np.arange(len(codes)), test), test

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of folds."""
        return self.n_splits if y is None else min(self.n_splits, int((self._codes(y) >= 0).sum()))

    def _codes(self, y: Any) -> np.ndarray:
        codes = encode_labels(y, self.unlabeled).codes
        if (codes >= 0).sum() < 2:
            raise InputError("Testing takes at least two labelled rows: one to hide, one to learn.")
        return codes

"""Samples and folds of labelled rows that hold every class."""

import numpy as np

FOLDS = 5


def interleave(codes: np.ndarray) -> np.ndarray:
    """Order rows so that every long enough head has each class, in about its true share."""
    by_class, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    ranks = np.empty(len(codes))
    ranks[by_class] = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.argsort(ranks / sizes[codes], kind="stable")


def deal_folds(codes: np.ndarray, enough: int) -> list[np.ndarray]:
    """Return the rows of stratified folds, stopping once ``enough`` rows are in one.

    The only row of a class is in no fold, so every class is left to learn from.
    """
    _, firsts, classes = np.unique(codes, return_index=True, return_inverse=True)
    by_class = np.argsort(firsts[classes], kind="stable")  # not by code, which follows the names
    dealt = by_class[np.bincount(codes)[codes[by_class]] > 1]
    count = max(FOLDS, FOLDS * len(dealt) // (2 * enough))  # so that two or more are needed
    needed = -(-enough * count // max(len(dealt), 1))
    return [np.sort(dealt[fold::count]) for fold in range(min(count, needed, len(dealt)))]

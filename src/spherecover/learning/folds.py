"""Samples and folds of labelled rows that hold every class."""

import numpy as np

FOLDS = 5


def interleave(codes: np.ndarray) -> np.ndarray:
    """Order rows so that every long enough head has each class, in about its true share."""
    by_class = np.argsort(codes, kind="stable")
    sizes = np.bincount(codes)
    ranks = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return by_class[np.argsort(ranks / np.repeat(sizes, sizes), kind="stable")]


def deal_folds(codes: np.ndarray, enough: int) -> list[np.ndarray]:
    """Return the rows of stratified folds, stopping once ``enough`` rows are in one.

    The only row of a class is in no fold, so every class is left to learn from.
    """
    by_class = np.argsort(codes, kind="stable")
    dealt = by_class[np.bincount(codes)[codes[by_class]] > 1]
    count = max(FOLDS, len(dealt) // enough)
    needed = -(-enough * count // max(len(dealt), 1))
    return [np.sort(dealt[fold::count]) for fold in range(min(count, needed, len(dealt)))]

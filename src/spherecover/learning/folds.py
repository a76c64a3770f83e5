"""Samples and folds of labelled rows that hold every class."""

import math

import numpy as np

FOLDS = 5
TESTED_ROWS = 1500  # more would tell no more


def interleave(codes: np.ndarray) -> np.ndarray:
    """Order rows so that every long enough head has each class, in about its true share."""
    by_class, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    ranks = np.empty(len(codes))
    ranks[by_class] = np.arange(len(codes)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.argsort(ranks / sizes[codes], kind="stable")


def head_of(codes: np.ndarray, most: int) -> np.ndarray:
    """The first rows of ``interleave``: at most so many, or else three a class."""
    return interleave(codes)[: max(most, 3 * (codes.max() + 1))]


def deal_folds(codes: np.ndarray, enough: int = TESTED_ROWS) -> list[np.ndarray]:
    """Return the rows of stratified folds, stopping once ``enough`` rows are in one.

    The only row of a class is in no fold, so every class is left to learn from. If no class has
    two, the one fold is empty.
    """
    _, firsts, classes = np.unique(codes, return_index=True, return_inverse=True)
    by_class = np.argsort(firsts[classes], kind="stable")  # not by code, which follows the names
    dealt = by_class[np.bincount(codes)[codes[by_class]] > 1]
    count = max(FOLDS, len(dealt) // math.ceil(enough / 2))  # of many rows, two folds are enough
    needed = math.ceil(enough / max(len(dealt) // count, 1))
    return [np.sort(dealt[fold::count]) for fold in range(min(count, needed, len(dealt) or 1))]

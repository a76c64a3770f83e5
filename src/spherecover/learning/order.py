"""The order that stands in for the paper's "any row".

Rows are sorted lexicographically and then shuffled, so that neither the order in which they came
nor their units decide an answer.
"""

from functools import partial

import numpy as np

from spherecover.kernels.blocks import map_rows
from spherecover.kernels.sorting import sort_rows

TIE = 1e-9
"""Distances within this relative difference are equal: rounding must not choose between them."""


def canonical_order(
    rows: np.ndarray, labels: np.ndarray | None = None, random_state: int = 0
) -> np.ndarray:
    """Return the positions of the rows, in order. Labels tell equal rows apart."""
    order, _ = sort_rows(rows, labels)
    return order[_shuffle(len(rows), random_state)]


def distinct_rows(
    rows: np.ndarray, labels: np.ndarray | None = None, random_state: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return ``canonical_order`` without repeated rows, and the place of every row in that."""
    order, repeats = sort_rows(rows, labels)
    shuffle = _shuffle(len(rows), random_state)
    order, kinds = order[shuffle], np.cumsum(~repeats)[shuffle]
    firsts = np.full(len(rows) + 1, len(rows))
    np.minimum.at(firsts, kinds, np.arange(len(rows)))
    is_first = firsts[kinds] == np.arange(len(rows))
    places = np.empty(len(rows), np.intp)
    places[order] = np.cumsum(is_first)[firsts[kinds]] - 1
    return order[is_first], places


def feature_order(rows: np.ndarray) -> np.ndarray:
    """An order of the features that their given order plays no part in, for sorting rows by.

    They go by their ranges, or else by how they lean with the rows' lengths.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64))
    leanings = np.einsum("i,ij->j", lengths, rows) / len(rows)
    return np.lexsort(np.round([leanings, rows.min(axis=0), rows.max(axis=0)], 3))


def arrange(
    rows: np.ndarray, codes: np.ndarray, random_state: int
) -> tuple[np.ndarray, np.ndarray]:
    """Order the labelled rows, then the distinct others. Also return each row's place in that."""
    given, blank = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)
    keys = partial(np.take, indices=feature_order(rows), axis=1)
    given = given[canonical_order(map_rows(keys, rows, given), codes[given], random_state)]
    distinct, among = distinct_rows(map_rows(keys, rows, blank), None, random_state)
    places = np.empty(len(rows), np.intp)
    places[given], places[blank] = np.arange(len(given)), len(given) + among
    return np.append(given, blank[distinct]), places


def _shuffle(count: int, random_state: int) -> np.ndarray:
    return np.random.default_rng(random_state).permutation(count)

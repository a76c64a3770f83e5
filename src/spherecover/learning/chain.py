"""Chains of nearest neighbours (HB-CML)."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from spherecover.learning.covers import TIE
from spherecover.learning.order import canonical_order


class KnownRows(NamedTuple):
    """Rows that have a label, packed for searching. It pickles, and is rebuilt, not saved."""

    rows: np.ndarray
    labels: np.ndarray
    order: np.ndarray


class Chains(NamedTuple):
    """For each row of a batch: its label, the row that it stepped to, and the step's length."""

    labels: np.ndarray
    links: np.ndarray
    steps: np.ndarray


def index_rows(rows: np.ndarray, labels: np.ndarray, random_state: int = 0) -> KnownRows:
    """Pack labelled rows once for many batches."""
    return KnownRows(rows, labels, canonical_order(rows, labels, random_state))


def follow_chains(
    known: KnownRows, rows: np.ndarray, labels: np.ndarray, random_state: int = 0
) -> Chains:
    """Label the rejected rows (label -1) of a batch."""
    n = len(known.labels)
    order = np.concatenate([known.order, n + canonical_order(rows, None, random_state)])
    rows, labels = np.vstack([known.rows, rows])[order], np.append(known.labels, labels)[order]
    links, steps = np.full(len(rows), -1), np.zeros(len(rows))
    for x in np.flatnonzero(labels < 0):
        path = []
        while labels[x] < 0:
            path.append(x)
            apart = cdist(rows[x, None], rows)[0]
            apart[path] = np.inf
            y = np.argmax(apart <= apart.min() * (1 + TIE))
            links[x], steps[x], x = order[y], apart[y], y
        labels[path] = labels[x]
    back = np.argsort(order)[n:]
    return Chains(labels[back], links[back], steps[back])


def follow_alone(known: KnownRows, rows: np.ndarray) -> Chains:
    """Treat each row as a rejected batch of its own: its chain is one step to a known row."""
    apart = cdist(rows, known.rows[known.order])
    nearest = apart.min(axis=1)
    links = known.order[np.argmax(apart <= nearest[:, None] * (1 + TIE), axis=1)]
    return Chains(known.labels[links], links, nearest)

"""Chains of nearest neighbours (HB-CML): how a rejected row comes by a label.

1. Covered rows take their cover's class (``covers.locate``). The others are rejected.
2. Take a rejected row x and an empty path S. Find the row y nearest to x, other than x and the rows
   of S. If y is not rejected, x and all of S take its label. Otherwise add x to S and go on from y
   (``_follow_chain``).
3. Repeat 2 until nothing is rejected (``follow_chains``).

Of rows at equal distances the earlier is nearer: known rows come first and then the batch, each in
``canonical_order``. Equal rows would share their fate, so one stands for them all.
"""

from typing import NamedTuple

import numpy as np

from spherecover.kernels.panels import Panels, label_setter, pack
from spherecover.kernels.search import nearest
from spherecover.learning.order import TIE, distinct_rows
from spherecover.progress import stage

_LISTED = 8  # neighbours found in advance for each rejected row, itself included


class KnownRows(NamedTuple):
    """Rows that have a label, packed for searching. It pickles, and is rebuilt, not saved."""

    labels: np.ndarray
    distinct: np.ndarray  # the positions of the packed rows
    panels: Panels


class Chains(NamedTuple):
    """For each row of a batch, its label and the row that it stepped to.

    A link is a position in the known rows followed by the batch, or -1 if the row took no step.
    """

    labels: np.ndarray
    links: np.ndarray


def index_rows(rows: np.ndarray, labels: np.ndarray, random_state: int = 0) -> KnownRows:
    """Pack labelled rows once for many batches."""
    distinct, _ = distinct_rows(rows, labels, random_state)
    return KnownRows(labels, distinct, pack(rows[distinct]))


def follow_chains(
    known: KnownRows, rows: np.ndarray, labels: np.ndarray, random_state: int = 0
) -> Chains:
    """Step 3: label a batch's rejected rows, whose label is -1. Equal rows need equal labels."""
    if (labels >= 0).all():
        return Chains(labels, np.full(len(rows), -1))
    distinct, places = distinct_rows(rows, None, random_state)
    rejected = np.flatnonzero(labels[distinct] < 0)
    neighbors = _Neighbors(known, rows[distinct], rejected)
    labels = np.concatenate([labels[distinct], known.labels[neighbors.exits]])
    links = np.full(len(distinct), -1)

    # Most rows' nearest row has a label already. They end alike whenever they are taken.
    links[rejected] = neighbors.first_steps()
    labels[rejected] = labels[links[rejected]]

    waiting = rejected[labels[rejected] < 0].tolist()
    with stage("Following chains", len(waiting)) as advance:
        for x in waiting:
            if labels[x] < 0:
                advance(len(_follow_chain(x, labels, links, neighbors)))

    # From the numbers of `_Neighbors` to those of `Chains`. The last entry keeps a link of -1.
    positions = np.concatenate([len(known.labels) + distinct, neighbors.exits, [-1]])
    return Chains(labels[places], positions[links[places]])


def _follow_chain(x: int, labels: np.ndarray, links: np.ndarray, neighbors: "_Neighbors") -> set:
    """Step 2, in place: go from nearest row to nearest row until one has a label. Return S."""
    path: set[int] = set()
    while labels[x] < 0:
        path.add(x)
        links[x] = y = neighbors.nearest_off(path, x)
        x = y
    for row in path:
        labels[row] = labels[x]
    return path


def follow_alone(known: KnownRows, rows: np.ndarray) -> Chains:
    """Treat each row as a rejected batch of its own: its chain is one step to a known row."""
    links = known.distinct[nearest(known.panels, rows, tie=TIE)[1][:, 0]]
    return Chains(known.labels[links], links)


class _Neighbors:
    """Finds the row nearest to a rejected row, among those that are not on the path.

    A known row is never on a path, so only the nearest one matters: the row's exit. A short list of
    the rows that are nearer still answers most steps, and a search answers the rest.

    The rows of the batch are numbered first, and after them the exit of each rejected row.
    """

    def __init__(self, known: KnownRows, batch: np.ndarray, rejected: np.ndarray) -> None:
        points = batch[rejected]
        distances, exits = nearest(known.panels, points, tie=TIE)
        self.exits = known.distinct[exits[:, 0]]
        self._batch, self._panels = batch, pack(batch)
        self._limits = distances[:, 0] * (1 - TIE)  # on a tie, the exit wins
        _, self._lists = nearest(self._panels, points, _LISTED, limits=self._limits, tie=TIE)
        self._entry = np.zeros(len(batch), np.intp)  # a rejected row's place in those three
        self._entry[rejected] = np.arange(len(rejected))
        self._mark = label_setter(self._panels)
        self._chain = 0

    def first_steps(self) -> np.ndarray:
        """For every rejected row, the nearest other row. Each list starts with the row itself."""
        second = self._lists[:, 1]
        return np.where(second >= 0, second, len(self._batch) + np.arange(len(second)))

    def nearest_off(self, path: set[int], x: int) -> int:
        """The row nearest to x that is not on the path, which x must have just joined."""
        if len(path) == 1:
            self._chain += 1
        self._mark(x, self._chain)  # a search passes over the rows that bear its chain's number
        entry = self._entry[x]
        for y in self._lists[entry].tolist():
            if y not in path:  # as the -1 that ends a short list is not
                break
        else:
            point, limit = self._batch[x, None], self._limits[entry]
            y = nearest(self._panels, point, limits=limit, friends=self._chain, tie=TIE)[1].item()
        return y if y >= 0 else len(self._batch) + entry

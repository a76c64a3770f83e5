"""A k-d tree whose leaves are panels, so that each panel's rows fit in a small box.

The tree is implicit. A node is a run of panels whose length is a power of two, and the split
between panels ``p - 1`` and ``p`` is kept at index ``p``.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from spherecover.kernels.compiling import as_rows, kernel, subroutine
from spherecover.kernels.simd import LANES
from spherecover.kernels.sorting import pivot_between
from spherecover.kernels.threads import run_blocks

_SAMPLE = 16  # rows that choose a node's feature
_SPLIT_WORK = 500  # for one row of a node


class Tree(NamedTuple):
    features: np.ndarray
    thresholds: np.ndarray


def grow_tree(rows: np.ndarray) -> tuple[Tree, np.ndarray]:
    """Return the tree, and the positions of the rows in the order of its leaves."""
    panels = -(-len(rows) // LANES)
    tree = Tree(np.zeros(panels, np.intp), np.zeros(panels))
    order, keys = np.arange(len(rows)), np.empty(len(rows))

    def split(half: int, nodes: slice) -> None:
        spread = np.empty(rows.shape[1])
        _split(rows, order, keys, spread, half, nodes.start, nodes.stop, *tree)

    for level in reversed(range((panels - 1).bit_length())):
        half = 1 << level
        nodes = len(range(half, panels, 2 * half))
        run_blocks(partial(split, half), nodes, 2 * half * LANES * _SPLIT_WORK, "Sorting rows")
    return tree, order


@kernel
def _split(
    rows: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    spread: np.ndarray,
    half: int,
    first_node: int,
    last_node: int,
    features: np.ndarray,
    thresholds: np.ndarray,
) -> None:
    """Split nodes of ``2 * half`` panels in the middle, each along its widest feature."""
    for node in range(first_node, last_node):
        panel = (2 * node + 1) * half
        low, middle = (panel - half) * LANES, panel * LANES
        high = min((panel + half) * LANES, len(order))
        widest = _widest_feature(rows, order[low:high], spread)
        for at in range(low, high):
            keys[at] = rows[order[at], widest]
        _select(keys, order, low, middle, high)
        features[panel], thresholds[panel] = widest, keys[middle]


@subroutine
def _widest_feature(rows: np.ndarray, members: np.ndarray, spread: np.ndarray) -> int:
    """The feature in which a sample of the members differs most."""
    stride = len(members) // (_SAMPLE + 1)
    for feature in range(len(spread)):
        spread[feature] = 0.0
    for sample in range(_SAMPLE):
        one, other = members[sample * stride], members[(sample + 1) * stride]
        for feature in range(len(spread)):
            spread[feature] += abs(rows[one, feature] - rows[other, feature])
    widest = 0
    for feature in range(len(spread)):
        if spread[feature] > spread[widest]:
            widest = feature
    return widest


@subroutine
def _select(keys: np.ndarray, order: np.ndarray, low: int, middle: int, high: int) -> None:
    """Quickselect, with no branch on the data. Keys that equal the pivot go to alternate sides."""
    while high - low > 1:
        at = pivot_between(low, high)
        pivot, pivot_row = keys[at], order[at]
        keys[at], order[at] = keys[high - 1], order[high - 1]
        cut = low
        for at in range(low, high - 1):
            key, row = keys[at], order[at]
            keys[at], order[at] = keys[cut], order[cut]
            keys[cut], order[cut] = key, row
            cut += (key < pivot) | ((key == pivot) & (at & 1))
        keys[high - 1], order[high - 1] = keys[cut], order[cut]
        keys[cut], order[cut] = pivot, pivot_row
        if cut <= middle:
            low = cut + 1
        if cut >= middle:
            high = cut


def home_panels(tree: Tree, queries: np.ndarray) -> np.ndarray:
    """Return the leaf that each query falls in. At a feature that it lacks, it goes low."""
    homes = np.zeros(len(queries), np.intp)
    top = (1 << (len(tree.features) - 1).bit_length()) // 2
    _descend(as_rows(queries), top, *tree, homes)
    return homes


@kernel
def _descend(
    queries: np.ndarray, top: int, features: np.ndarray, thresholds: np.ndarray, homes: np.ndarray
) -> None:
    half = top
    while half:  # level by level, so that no query waits for its own last step
        for query in range(len(queries)):
            right = homes[query] + half
            if right < len(features) and features[right] < queries.shape[1]:
                homes[query] += half * (queries[query, features[right]] >= thresholds[right])
        half >>= 1

"""The sweep: pass queries over the panels in float32, and shortlist the rows that may matter.

A row's *gap* is its distance from the query less its radius. Each query has a *reach*: no row with
a greater gap matters to it. The reach starts at the caller's limit and, in a search for the k
nearest, falls to the k-th least gap seen. A shelf or a panel whose box is out of reach is skipped.
All of this allows for rounding (``bounds``), so the shortlist holds every row of the exact answer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spherecover.kernels import bounds
from spherecover.kernels.compiling import kernel, subroutine
from spherecover.kernels.panels import Boxes, Packed, Panels
from spherecover.kernels.simd import LANES, aligned, count_bits, lowest_bit
from spherecover.kernels.tile import GROUP, products, squared_box_distances

FEATURE_BLOCK = 96  # so many features of a panel stay in the first-level cache
SHORTLIST = 1 << 14  # the usual room for pairs between two settlements
_FEW_SHELVES = 4  # up to here, their boxes cost more to measure than they save
_HUGE = 1e32  # a query with a greater squared norm could overflow, so it shortlists every row


class Queries(NamedTuple):
    """What is asked, one entry a query. Queries with near homes should be adjacent."""

    points: np.ndarray
    homes: np.ndarray  # the panel to start from
    limits: np.ndarray  # the greatest gap of interest
    friends: np.ndarray  # the label whose rows are passed over, or -1


class _Block(NamedTuple):
    """Working memory for the queries that visit the panels together, one entry a query."""

    points: np.ndarray  # moved and scaled like the rows, and then a 1 that picks up |x|²
    sums: np.ndarray  # the tile's result for the current panel
    box_sums: np.ndarray  # and for the boxes of the current shelf
    shelf_sums: np.ndarray  # and for those of the current aisle
    state: np.ndarray  # see ``bounds``
    wanted: np.ndarray  # one bit for each box of the shelf that is within reach
    pairs: np.ndarray  # the shortlist, one entry a pair
    pair_sums: np.ndarray


def block_size(panels: Panels) -> int:
    """How many queries share a visit to a panel. More save memory traffic, fewer skip better."""
    wide = panels.rows.shape[1] // 6  # boxes skip little among many features
    large = panels.packed.values.nbytes // 2**23  # and these panels outgrow the caches
    return GROUP * min(1 + wide + large, 32)


def shortlists(panels: Panels, queries: Queries, k: int) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield runs of queries, each with its (query, row) pairs. With k = 0 only limits count."""
    count, features = queries.points.shape
    size, room, start = block_size(panels), SHORTLIST, 0
    points = np.empty((size, features + 1), np.float32)
    sums, box_sums, shelf_sums = aligned(3, size)
    state, wanted = bounds.new_state(size, k), np.empty(size, np.int64)
    while start < count:
        pairs, pair_sums = np.empty((room, 2), np.int32), np.empty(room, np.float32)
        block = _Block(points, sums, box_sums, shelf_sums, state, wanted, pairs, pair_sums)
        done, listed = _sweep(panels.packed, queries, block, k, start, size)
        if done > start:
            # Settling sorts by insertion, so a long list should come to it nearly in order.
            order = pair_sums[:listed].argsort() if k > LANES else slice(listed)
            yield slice(start, done), pairs[order]
        elif room < 16 * SHORTLIST or size == GROUP:  # not even one block's pairs had room
            room *= 4
        else:
            size = GROUP
        start = done


@kernel
def _sweep(
    packed: Packed, queries: Queries, block: _Block, k: int, start: int, size: int
) -> tuple[int, int]:
    """Sweep blocks of queries from ``start`` on. Return how far it got, and the number of pairs."""
    count, shelves, listed, turns = len(queries.points), len(packed.panel_boxes.spans), 0, 1
    while turns < shelves:
        turns *= 2
    while start < count and 2 * listed < len(block.pairs):  # or a block would hardly fit
        points, friends = block.points[: min(size, count - start)], queries.friends[start:]
        home, settled = queries.homes[start + len(points) // 2], listed
        _begin(packed, queries, start, points, block.state)
        # Counting with exclusive-or spreads outwards from home, subtree by subtree.
        aisle = -1
        for outer in range(turns):
            shelf = outer ^ (home // LANES)
            if shelf >= shelves:
                continue
            if shelves > _FEW_SHELVES:
                if aisle != shelf // LANES:
                    aisle = shelf // LANES
                    _measure(packed.shelf_boxes, aisle, points, block.shelf_sums)
                near = _want(packed.shelf_boxes, aisle, len(points), block.shelf_sums, block)
                if not near >> shelf % LANES & 1:
                    continue
            _measure(packed.panel_boxes, shelf, points, block.box_sums)
            near = _want(packed.panel_boxes, shelf, len(points), block.box_sums, block)
            for inner in range(LANES if near else 0):
                box = inner ^ (home % LANES)
                if near >> box & 1:
                    listed = _visit(packed, shelf * LANES + box, points, friends, block, k, listed)
                    if listed < 0:
                        return start, settled
        listed = _drop_stale(packed, block, start, settled, listed)
        start += len(points)
    return start, listed


@subroutine
def _begin(
    packed: Packed, queries: Queries, start: int, points: np.ndarray, state: np.ndarray
) -> None:
    """Bring a block's queries into the rows' float32 frame, and reset their state."""
    origin, scale, slack = packed.origin, packed.scale, packed.slack
    for q in range(len(points)):
        norm, limit = 0.0, queries.limits[start + q] * scale
        for feature in range(len(origin)):
            value = (queries.points[start + q, feature] - origin[feature]) * scale
            points[q, feature] = value
            norm += value * value
        points[q, len(origin)] = 1
        error = slack * norm + 1e-20  # the second term is for underflow
        if norm > _HUGE:
            norm, error = 0.0, np.inf
            for feature in range(len(origin)):
                points[q, feature] = 0
        for column in range(state.shape[1]):
            state[q, column] = np.inf
        state[q, bounds.REACH] = limit + slack * abs(limit)
        state[q, bounds.NORM], state[q, bounds.ERROR] = norm, error


@subroutine
def _measure(boxes: Boxes, which: int, points: np.ndarray, sums: np.ndarray) -> None:
    """Find the squared distances from the points to one set of boxes."""
    features = points.shape[1] - 1
    for first in range(0, len(points), GROUP):
        squared_box_distances(sums, points, first, boxes.corners, which, 0, features, False)


@subroutine
def _want(boxes: Boxes, which: int, count: int, sums: np.ndarray, block: _Block) -> int:
    """Note the measured boxes that each query wants. Return the bits of those that any does."""
    near = 0
    for q in range(count):
        block.wanted[q] = bounds.boxes_in_reach(sums, block.state, q, boxes.spans, which)
        near |= block.wanted[q]
    return near


@subroutine
def _visit(
    packed: Packed,
    panel: int,
    points: np.ndarray,
    friends: np.ndarray,
    block: _Block,
    k: int,
    listed: int,
) -> int:
    """List a panel's rows that are in reach. Return the number of pairs, or -1 if room ran out."""
    _, sums, box_sums, _, state, wanted, pairs, pair_sums = block
    values, spans, labels = packed.values, packed.spans, packed.labels
    box_spans, slack = packed.panel_boxes.spans, packed.slack
    shelf, box = panel // LANES, panel % LANES
    for low in range(0, points.shape[1], FEATURE_BLOCK):
        high = min(low + FEATURE_BLOCK, points.shape[1])
        for first in range(0, len(points), GROUP):
            last, near = min(first + GROUP, len(points)), 0
            for q in range(first, last):
                near |= wanted[q]
            if not near >> box & 1:
                continue
            products(sums, points, first, values, panel, low, high, low > 0)
            if high < points.shape[1]:  # the sums lack the later features
                continue
            for q in range(first, last):
                hits = bounds.rows_in_reach(sums, state, q, spans, panel)
                if not hits:
                    continue
                hits &= bounds.strangers(labels, panel, friends[q])
                if k and count_bits(hits) > k + 4:  # enough to repay a first cut
                    bounds.shorten_reach(sums, state, q, spans, labels, panel, friends[q], slack, k)
                    hits &= bounds.rows_in_reach(sums, state, q, spans, panel)
                if listed + LANES > len(pairs):
                    return -1
                while hits:
                    lane = lowest_bit(hits)
                    hits &= hits - 1
                    pairs[listed, 0], pairs[listed, 1] = q, panel * LANES + lane
                    pair_sums[listed] = sums[q, lane]
                    listed += 1
                    if k:
                        bounds.admit(state, q, sums[q, lane], spans[panel, lane], slack)
                if k:
                    kth = state[q, bounds.BEST + k - 1]
                    if kth < state[q, bounds.REACH]:
                        state[q, bounds.REACH] = kth
                    wanted[q] = bounds.boxes_in_reach(box_sums, state, q, box_spans, shelf)
    return listed


@subroutine
def _drop_stale(packed: Packed, block: _Block, start: int, first: int, last: int) -> int:
    """Keep the pairs that are within the final reach, under the caller's numbering."""
    pairs, state, kept = block.pairs, block.state, first
    for pair in range(first, last):
        q, panel, lane = pairs[pair, 0], pairs[pair, 1] // LANES, pairs[pair, 1] % LANES
        pairs[kept, 0], pairs[kept, 1] = start + q, packed.positions[panel, lane]
        distance = state[q, bounds.REACH] + packed.spans[panel, lane]
        allowed = distance * distance + state[q, bounds.ERROR] - state[q, bounds.NORM]
        block.pair_sums[kept] = block.pair_sums[pair]
        kept += block.pair_sums[kept] <= allowed
    return kept

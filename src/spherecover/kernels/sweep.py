"""The sweep: pass queries over the panels in float32, and shortlist the rows that may matter.

A row's *gap* is its distance from the query less its radius. Each query has a *reach*: no row with
a greater gap matters to it. The reach starts at the caller's limit and, in a search for the k
nearest, falls to the k-th least upper bound seen. Every bound allows for rounding, so the
shortlist holds every row of the exact answer.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import types

from spherecover.kernels.compiling import kernel
from spherecover.kernels.panels import Panels, slack
from spherecover.kernels.simd import LANES, Array, Code, aligned, lowest_bit, vector_code
from spherecover.kernels.tile import GROUP, products, squared_box_distances

FEATURE_BLOCK = 96  # so many features of a panel stay in the first-level cache
SHORTLIST = 1 << 14  # pairs between two settlements, as a rule
_BEST = 16  # upper bounds that one instruction keeps in order


class Queries(NamedTuple):
    """What is asked, one entry a query. Queries with near homes should be adjacent."""

    points: np.ndarray
    homes: np.ndarray  # the panel to start from
    limits: np.ndarray  # the greatest gap of interest
    friends: np.ndarray  # the label whose rows are passed over, or -1


def block_size(panels: Panels) -> int:
    """How many queries share a visit to a panel. More save memory traffic, fewer skip better."""
    return GROUP * min(panels.rows.shape[1] // 6 + 1, 32)


def shortlists(panels: Panels, queries: Queries, k: int) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield runs of queries, each with its (query, row) pairs. With k = 0 only limits count."""
    count, features = queries.points.shape
    points = np.ones((count, features + 1), np.float32)  # the last feature picks up |x|²
    with np.errstate(over="ignore"):
        points[:, :-1] = (queries.points - panels.origin) * panels.scale
        limits = queries.limits * panels.scale

    block, room = block_size(panels), SHORTLIST
    sums, box_sums = aligned(2, min(block, count + GROUP))
    best = np.empty((len(sums), k + -k % _BEST), np.float32)
    scratch = sums, box_sums, best, np.empty((len(sums), 3)), np.empty(len(sums), np.int64)
    start = 0
    while start < count:
        pairs, scores = np.empty((room, 2), np.int32), np.empty(room, np.float32)
        done, listed = _sweep(
            *(panels.values, panels.boxes, panels.spans, panels.labels, panels.positions),
            *(points, queries.homes, limits, queries.friends, k, slack(features)),
            *(start, block, *scratch, pairs, scores),
        )
        if done > start:
            yield slice(start, done), pairs[:listed]
        elif room < 16 * SHORTLIST or block == GROUP:  # one block's shortlist did not fit
            room *= 4
        else:
            block = GROUP
        start = done


@kernel
def _sweep(  # type: ignore[no-untyped-def]
    values, boxes, spans, labels, positions,
    points, homes, limits, friends, k, slack,
    start, block, sums, box_sums, best, state, wanted, pairs, scores,
):  # fmt: skip
    """Sweep blocks of queries from ``start`` on. Return how far it got, and the number of pairs."""
    features, listed = points.shape[1] - 1, 0
    shelves = 1
    while shelves < len(boxes):
        shelves *= 2
    while start < len(points) and 2 * listed < len(pairs):
        size, settled = min(block, len(points) - start), listed
        queries = points[start : start + size]
        for q in range(size):
            norm = 0.0
            for feature in range(features):
                norm += float(queries[q, feature]) ** 2
            state[q, 0] = limits[start + q] + slack * abs(limits[start + q])
            state[q, 1] = slack * norm + 1e-20
            state[q, 2] = state[q, 1] - norm
            if norm > 1e32:
                state[q, 1] = state[q, 2] = np.inf
                for feature in range(features):
                    queries[q, feature] = 1e17
            for rank in range(best.shape[1]):
                best[q, rank] = np.inf
        home = homes[start + size // 2]
        for outer in range(shelves):
            shelf = outer ^ (home >> 6)
            if shelf >= len(boxes):
                continue
            near = 0
            for first in range(0, size, GROUP):
                squared_box_distances(box_sums, queries, first, boxes, shelf, 0, features, False)
                for q in range(first, min(first + GROUP, size)):
                    wanted[q] = _boxes_in_reach(box_sums, q, state[q, 0], state[q, 1])
                    near |= wanted[q]
            if not near:
                continue
            for inner in range(LANES):
                box = inner ^ (home & 63)
                panel = shelf * LANES + box
                if not near >> box & 1 or panel >= len(values):
                    continue
                for low in range(0, features + 1, FEATURE_BLOCK):
                    high = min(low + FEATURE_BLOCK, features + 1)
                    for first in range(0, size, GROUP):
                        last, any_wanted = min(first + GROUP, size), 0
                        for q in range(first, last):
                            any_wanted |= wanted[q]
                        if not any_wanted >> box & 1:
                            continue
                        products(sums, queries, first, values, panel, low, high, low > 0)
                        if high <= features:
                            continue
                        for q in range(first, last):
                            hits = _rows_in_reach(sums, q, spans, panel, state[q, 0], state[q, 2])
                            if not hits:
                                continue
                            hits &= _others(labels, panel, friends[start + q])
                            if listed + LANES > len(pairs):
                                return start, settled
                            margin = 2 * state[q, 1] - state[q, 2]
                            while hits:
                                lane = lowest_bit(hits)
                                hits &= hits - 1
                                pairs[listed, 0], pairs[listed, 1] = q, panel * LANES + lane
                                scores[listed] = sums[q, lane]
                                listed += 1
                                far = math.sqrt(sums[q, lane] + margin) * (1 + slack)
                                _admit(best, q, far - spans[panel, lane] * (1 - 2 * slack))
                            if k:
                                state[q, 0] = min(state[q, 0], best[q, k - 1])
                                wanted[q] = _boxes_in_reach(box_sums, q, state[q, 0], state[q, 1])
        kept = settled
        for at in range(settled, listed):
            q, slot = pairs[at, 0], pairs[at, 1]
            pairs[kept, 0], pairs[kept, 1] = start + q, positions[slot >> 6, slot & 63]
            kept += scores[at] <= (state[q, 0] + spans[slot >> 6, slot & 63]) ** 2 + state[q, 2]
        start, listed = start + size, kept
    return start, listed


@vector_code(types.int64)
def _boxes_in_reach(code: Code, box_sums: Array, q: Any, reach: Any, error: Any) -> Any:
    squared = box_sums.load(q)
    reach = squared.like(reach)
    return squared.mask("<=", reach.multiply_add(reach, error))


@vector_code(types.int64)
def _rows_in_reach(
    code: Code, sums: Array, q: Any, spans: Array, panel: Any, reach: Any, offset: Any
) -> Any:
    distance = spans.load(panel) + reach
    return sums.load(q).mask("<=", distance.multiply_add(distance, offset))


@vector_code(types.int64)
def _others(code: Code, labels: Array, panel: Any, friend: Any) -> Any:
    return labels.load(panel).mask("!=", friend)


@vector_code()
def _admit(code: Code, best: Array, q: Any, bound: Any) -> None:
    """Insert a bound in the sorted ``best[q]`` without a branch. The greatest drops out."""
    before = code.variable(best.load(q, lanes=_BEST).like(-np.inf))
    with code.loop(0, best.shape[1], _BEST) as rank:
        old = best.load(q, rank, lanes=_BEST)
        moved_up = before.get().shuffle(old, range(_BEST - 1, 2 * _BEST - 1))
        best.store(moved_up.maximum(bound).minimum(old), q, rank)
        before.set(old)

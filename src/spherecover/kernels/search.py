"""Exact answers: the sweep's shortlists, settled by direct differences in float64."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spherecover.kernels.compiling import frozen, kernel, subroutine
from spherecover.kernels.panels import Panels
from spherecover.kernels.sweep import Queries, block_size, shortlists
from spherecover.kernels.threads import run_blocks
from spherecover.kernels.tree import home_panels


class Enclosed(NamedTuple):
    """The rows inside each of several balls."""

    members: np.ndarray  # of objects: for each ball, an array of its rows' positions, ascending
    sizes: np.ndarray
    farthest: np.ndarray  # the distance to the farthest of them, or 0
    totals: np.ndarray  # (balls, d): their sum


def nearest(
    panels: Panels,
    points: np.ndarray,
    k: int = 1,
    *,
    limits: np.ndarray | float = np.inf,
    friends: np.ndarray | int = -1,
    tie: float = 0.0,
) -> tuple[np.ndarray, np.ndarray]:
    """Find the k rows with the least gap, ``distance - radius``, from each point.

    Rows whose gap is above the point's limit, or whose label is its friend, do not count. Gaps
    within a relative ``tie`` are equal, and of equals the earlier row comes first. Returns gaps and
    positions, each (n_points, k); where rows run out, they are infinity and -1.
    """
    gaps, found = np.full((len(points), k), np.inf), np.full((len(points), k), -1)

    def settle(queries: Queries, slots: np.ndarray) -> None:
        held = np.zeros_like(slots)  # how many rows each query has so far
        for _, pairs in shortlists(panels, queries, k):
            _keep_nearest(panels.rows, panels.radii, queries, pairs, tie, slots, gaps, found, held)

    _ask(panels, points, k, limits, friends, settle)
    return gaps, found


def holders(
    panels: Panels, labels: np.ndarray, points: np.ndarray, tie: float
) -> tuple[np.ndarray, np.ndarray]:
    """Find the ball that each point lies deepest in, or -1, and whether others' labels differ."""
    rows, radii = panels.rows, panels.radii
    gaps, deepest = np.empty(len(points)), np.full(len(points), -1)
    labels, mixed = frozen(labels, np.intp), np.zeros(len(points), bool)

    def settle(queries: Queries, slots: np.ndarray) -> None:
        for _, pairs in shortlists(panels, queries, 0):
            _keep_deepest(rows, radii, labels, queries, pairs, tie, slots, gaps, deepest, mixed)

    _ask(panels, points, 0, 0, -1, settle)
    return deepest, mixed


def enclose(panels: Panels, centers: np.ndarray, limits: np.ndarray) -> Enclosed:
    """Find the rows that are no farther from each centre than its limit."""
    count = len(centers)
    members, sizes = np.empty(count, object), np.zeros(count, np.intp)
    farthest, totals = np.zeros(count), np.zeros(centers.shape)

    def settle(queries: Queries, slots: np.ndarray) -> None:
        for run, pairs in shortlists(panels, queries, 0):
            # Sorting has the rows added up in their own order, whatever the sweep's was.
            listed = np.sort(pairs[:, 0] * np.int64(len(panels.rows)) + pairs[:, 1])
            _keep_inside(panels.rows, queries, listed, slots, sizes, farthest, totals)
            start = 0
            for slot, size in zip(slots[run].tolist(), sizes[slots[run]].tolist(), strict=True):
                members[slot] = listed[start : start + size]
                start += size

    _ask(panels, centers, 0, limits, -1, settle)
    return Enclosed(members, sizes, farthest, totals)


def _ask(
    panels: Panels,
    points: np.ndarray,
    k: int,
    limits: np.ndarray | float,
    friends: np.ndarray | int,
    settle: Callable[[Queries, np.ndarray], None],
) -> None:
    """Call ``settle`` on blocks of nearby queries, with the slots that their answers go to."""
    if points.shape[1:] != panels.rows.shape[1:]:
        raise ValueError(f"Points of shape {points.shape} cannot search rows {panels.rows.shape}")
    if not len(points):
        return
    homes = home_panels(panels.tree, points)
    order = homes.argsort()
    each_limit = np.full(len(points), limits, np.float64)[order]
    each_friend = np.full(len(points), friends, np.int32)[order]
    homes = homes[order]

    def task(block: slice) -> None:
        slots = order[block]
        block_points = np.ascontiguousarray(points[slots], np.float64)
        settle(Queries(block_points, homes[block], each_limit[block], each_friend[block]), slots)

    work_each = panels.packed.values.size + 30_000 + 10 * k * k  # the tile, setting out, sorting
    run_blocks(task, len(points), work_each, "Finding neighbours", block_size(panels))


@subroutine
def _distance(rows: np.ndarray, row: int, points: np.ndarray, point: int) -> float:
    """Summed in order and never fused, so that every CPU rounds alike."""
    total = 0.0
    for feature in range(rows.shape[1]):
        difference = rows[row, feature] - points[point, feature]
        total += difference * difference
    return math.sqrt(total)


@subroutine
def _precedes(
    row: int, gap: float, rival: int, rival_gap: float, radii: np.ndarray, tie: float
) -> bool:
    """The tie rule. A gap is as uncertain as the distance and the radii that it is made of."""
    if rival < 0:
        return True
    equal = tie * (gap + 2 * radii[row] + radii[rival])
    return gap < rival_gap - equal or (row < rival and gap <= rival_gap + equal)


@kernel
def _keep_nearest(
    rows: np.ndarray,
    radii: np.ndarray,
    queries: Queries,
    pairs: np.ndarray,
    tie: float,
    slots: np.ndarray,
    gaps: np.ndarray,
    found: np.ndarray,
    held: np.ndarray,
) -> None:
    points, limits, k = queries.points, queries.limits, gaps.shape[1]
    for pair in range(len(pairs)):
        query, row = pairs[pair, 0], pairs[pair, 1]
        slot, gap = slots[query], _distance(rows, row, points, query) - radii[row]
        if gap > limits[query]:
            continue
        rank = held[query]
        held[query] += rank < k
        while rank and _precedes(row, gap, found[slot, rank - 1], gaps[slot, rank - 1], radii, tie):
            if rank < k:
                found[slot, rank], gaps[slot, rank] = found[slot, rank - 1], gaps[slot, rank - 1]
            rank -= 1
        if rank < k:
            found[slot, rank], gaps[slot, rank] = row, gap


@kernel
def _keep_deepest(
    rows: np.ndarray,
    radii: np.ndarray,
    labels: np.ndarray,
    queries: Queries,
    pairs: np.ndarray,
    tie: float,
    slots: np.ndarray,
    gaps: np.ndarray,
    deepest: np.ndarray,
    mixed: np.ndarray,
) -> None:
    for pair in range(len(pairs)):
        query, row = pairs[pair, 0], pairs[pair, 1]
        slot, gap = slots[query], _distance(rows, row, queries.points, query) - radii[row]
        if gap > 0:
            continue
        rival = deepest[slot]
        mixed[slot] |= rival >= 0 and labels[rival] != labels[row]
        if _precedes(row, gap, rival, gaps[slot], radii, tie):
            deepest[slot], gaps[slot] = row, gap


@kernel
def _keep_inside(
    rows: np.ndarray,
    queries: Queries,
    listed: np.ndarray,
    slots: np.ndarray,
    sizes: np.ndarray,
    farthest: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Read ``query * len(rows) + row`` from ``listed``, and leave the rows inside at its head."""
    kept = 0
    for pair in listed:
        query, row = pair // len(rows), pair % len(rows)
        slot, distance = slots[query], _distance(rows, row, queries.points, query)
        if distance > queries.limits[query]:
            continue
        listed[kept] = row
        kept += 1
        sizes[slot] += 1
        if distance > farthest[slot]:
            farthest[slot] = distance
        for feature in range(rows.shape[1]):
            totals[slot, feature] += rows[row, feature]

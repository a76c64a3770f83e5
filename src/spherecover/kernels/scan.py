"""Plain float64 scans, for when one side is so few that the sweep would not repay its setting out.

The many are copied 64 at a time into a *strip*, feature by feature, and each of the few is measured
against all its lanes at once. A lane is summed in order, and equals ``search``'s to the last bit.
"""

from typing import Any

import numpy as np
from numba import types

from spherecover.kernels.compiling import as_rows, frozen, kernel, subroutine
from spherecover.kernels.simd import LANES, Array, Code, Vector, aligned, lowest_bit, vector_code
from spherecover.kernels.threads import run_blocks


def scan_nearest(rows: np.ndarray, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances and positions of a few queries' k nearest rows, the earlier first."""
    rows, queries = as_rows(rows), frozen(queries, np.float64)
    by_block = []

    def task(block: slice) -> None:
        distances, found = np.full((len(queries), k), np.inf), np.full((len(queries), k), -1)
        _scan_nearest(rows[block], queries, _lines(rows.shape[1] + 1), distances, found)
        by_block.append((distances, block.start + found))

    run_blocks(task, len(rows), _work_each(queries), "Finding neighbours", LANES)
    distances, found = map(np.hstack, zip(*by_block, strict=True))
    best = np.arange(len(queries))[:, None], np.lexsort((found, distances))[:, :k]
    return distances[best], found[best]


def scan_gaps(
    points: np.ndarray, centers: np.ndarray, radii: np.ndarray, labels: np.ndarray, n_labels: int
) -> np.ndarray:
    """Return (n_points, n_labels): the least ``distance - radius`` to a few balls of each label.

    It is infinite for a label that no ball has.
    """
    if points.shape[1:] != centers.shape[1:]:
        raise ValueError(f"Points of shape {points.shape} cannot scan balls {centers.shape}")
    points, centers, radii = (frozen(array, np.float64) for array in (points, centers, radii))
    labels, gaps = frozen(labels, np.intp), np.empty((len(points), n_labels))

    def task(block: slice) -> None:
        strip, least = _lines(points.shape[1]), _lines(n_labels)
        _scan_gaps(points[block], centers, radii, labels, strip, least, gaps[block])

    run_blocks(task, len(points), _work_each(centers), "Measuring", LANES)
    return gaps


def _work_each(few: np.ndarray) -> int:
    """A term costs four of the tile's, a square root eight terms, and the copy eight more rows."""
    return 4 * (len(few) + 8) * (few.shape[1] + 8)


def _lines(count: int) -> np.ndarray:
    return aligned(count, dtype=np.float64)


@kernel
def _scan_nearest(
    rows: np.ndarray, queries: np.ndarray, strip: np.ndarray, best: np.ndarray, found: np.ndarray
) -> None:
    """The strip has one line more than the features, for the distances."""
    last, line = best.shape[1] - 1, rows.shape[1]
    for start in range(0, len(rows), LANES):
        count = _fill_strip(strip, rows, start)
        for q in range(len(queries)):
            hits = _nearer(strip, queries, q, best[q, last])
            while hits:
                lane = lowest_bit(hits)
                hits &= hits - 1
                rank, distance = last, strip[line, lane]
                if lane < count and distance < best[q, last]:
                    while rank and distance < best[q, rank - 1]:
                        best[q, rank], found[q, rank] = best[q, rank - 1], found[q, rank - 1]
                        rank -= 1
                    best[q, rank], found[q, rank] = distance, start + lane


@kernel
def _scan_gaps(
    points: np.ndarray,
    centers: np.ndarray,
    radii: np.ndarray,
    labels: np.ndarray,
    strip: np.ndarray,
    least: np.ndarray,
    gaps: np.ndarray,
) -> None:
    for start in range(0, len(points), LANES):
        count = _fill_strip(strip, points, start)
        for label in range(len(least)):
            for lane in range(LANES):
                least[label, lane] = np.inf
        for ball in range(len(centers)):
            _lower_gaps(strip, centers, ball, radii[ball], least, labels[ball])
        for lane in range(count):
            for label in range(len(least)):
                gaps[start + lane, label] = least[label, lane]


@subroutine
def _fill_strip(strip: np.ndarray, many: np.ndarray, start: int) -> int:
    """Copy in the rows from ``start`` on, and return how many. The last fills the spare lanes."""
    count = min(LANES, len(many) - start)
    for first in range(0, LANES, 8):  # eight lanes fill a cache line
        for feature in range(many.shape[1]):
            for lane in range(first, first + 8):
                strip[feature, lane] = many[start + min(lane, count - 1), feature]
    return count


@vector_code(types.int64)
def _nearer(code: Code, strip: Array, queries: Array, q: Any, limit: Any) -> Any:
    """Store the distances after the features. Return one bit for each that is below the limit."""
    distances = _distances(code, strip, queries, q)
    strip.store(distances, queries.shape[1])
    return distances.mask("<", limit)


@vector_code()
def _lower_gaps(
    code: Code, strip: Array, centers: Array, ball: Any, radius: Any, least: Array, label: Any
) -> None:
    gaps = _distances(code, strip, centers, ball) - radius
    least.store(gaps.minimum(least.load(label)), label)


def _distances(code: Code, strip: Array, few: Array, which: Any) -> Vector:
    total = code.variable(strip.load().like(0))
    with code.loop(0, few.shape[1]) as feature:
        difference = strip.load(feature) - few.item(which, feature)
        total.set(total.get() + difference * difference)  # not fused, so every CPU rounds alike
    return total.get().sqrt()

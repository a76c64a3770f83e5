"""Units that fire ``(1 + t) exp(-t)`` at ``t = distance / bandwidth``, and their weighted vote.

All is float32. Distances come from direct differences, so a row at a centre fires exactly 1, and
each lane is a row of its own, so that the batch cannot change an answer.
"""

import math
from typing import Any

import numpy as np

from spherecover.kernels.compiling import frozen, kernel
from spherecover.kernels.simd import LANES, Array, Code, Vector, aligned, vector_code
from spherecover.kernels.threads import run_blocks
from spherecover.kernels.tile import GROUP, as_panels, products, squared_distances

_CHUNK = 16 * GROUP  # points whose activations wait in the first-level cache
_ACTIVATION = 24  # its cost, in multiply-adds
_STORE = 36  # and that of writing it to memory
_FARTHEST = 1e38  # a squared distance that overflows counts as this
_SILENT = 50.0  # past this t a unit gives 0, and not a tiny number that would slow the arithmetic
# 2^f on [-1/2, 1/2], highest power first, with an error below float32's.
_EXP2 = [math.log(2) ** power / math.factorial(power) for power in range(6, -1, -1)]


def fire(rows: np.ndarray, centers: np.ndarray, bandwidth: float) -> np.ndarray:
    """Return float32 (n, m): how strongly each unit fires for each row."""
    rows, centers = _narrow(rows, centers)
    fired = np.empty((len(rows), len(centers)), np.float32)
    panels, rate = as_panels(centers), _rate(bandwidth)

    def task(block: slice) -> None:
        _fire(rows[block], panels, rate, aligned(_CHUNK), fired[block])

    run_blocks(
        task,
        len(rows),
        len(centers) * (rows.shape[1] + _ACTIVATION + _STORE),
        "Firing units",
        _CHUNK,
    )
    return fired


def vote(
    rows: np.ndarray, centers: np.ndarray, bandwidth: float, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return ``fire(...) @ weights``, (n, C), and the distance to the nearest centre, (n,)."""
    rows, centers = _narrow(rows, centers)
    by_class, rate = np.array(weights.T, np.float32, order="C"), _rate(bandwidth)
    if by_class.shape[1] != len(centers):
        raise ValueError(f"{len(centers)} units cannot have weights of shape {weights.shape}")
    classes = len(by_class)
    scores, nearest = np.empty((len(rows), classes), np.float32), np.empty(len(rows), np.float32)

    def task(block: slice) -> None:
        panels = as_panels(rows[block])
        work, totals = aligned(1, _CHUNK + 1), aligned(classes + GROUP)
        _vote(panels, centers, rate, by_class, work, totals, scores[block], nearest[block])

    work_each = len(centers) * (rows.shape[1] + classes + _ACTIVATION)
    run_blocks(task, len(rows), work_each, "Voting", LANES)
    return scores, np.sqrt(nearest)


def strength(distances: np.ndarray, bandwidth: float) -> np.ndarray:
    """Return how strongly a unit fires at these distances: ``_activate``, but never quite 0."""
    t = np.minimum(distances * _rate(bandwidth), _SILENT)
    return (1 + t) * np.exp(-t)


def _narrow(rows: np.ndarray, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if rows.shape[1:] != centers.shape[1:] or not len(centers):
        raise ValueError(f"Rows of shape {rows.shape} cannot fire units {centers.shape}")
    with np.errstate(over="ignore"):
        return frozen(rows, np.float32), frozen(centers, np.float32)


def _rate(bandwidth: float) -> float:
    return 1 / max(float(bandwidth), 1e-30)


@kernel
def _fire(
    rows: np.ndarray, panels: np.ndarray, rate: float, work: np.ndarray, fired: np.ndarray
) -> None:
    """The centres lie along the lanes, as they do in the result."""
    for start in range(0, len(rows), _CHUNK):
        chunk = rows[start : start + _CHUNK]
        for panel in range(len(panels)):
            for first in range(0, len(chunk), GROUP):
                squared_distances(work, chunk, first, panels, panel, 0, rows.shape[1], False)
            for row in range(len(chunk)):
                _activate(work, row, rate)
                for lane in range(min(LANES, fired.shape[1] - panel * LANES)):
                    fired[start + row, panel * LANES + lane] = work[row, lane]


@kernel
def _vote(
    panels: np.ndarray,
    centers: np.ndarray,
    rate: float,
    by_class: np.ndarray,
    work: np.ndarray,
    totals: np.ndarray,
    scores: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """The rows lie along the lanes. Their activations are then a panel for a second tile."""
    fired = work[0]  # a line for each unit of the chunk, then one for the least squared distance
    for panel in range(len(panels)):
        for lane in range(LANES):
            fired[_CHUNK, lane] = _FARTHEST
        for start in range(0, len(centers), _CHUNK):
            chunk, weights = centers[start : start + _CHUNK], by_class[:, start:]
            for first in range(0, len(chunk), GROUP):
                squared_distances(fired, chunk, first, panels, panel, 0, chunk.shape[1], False)
            for unit in range(len(chunk)):
                _keep_least(fired, unit, _CHUNK)
                _activate(fired, unit, rate)
            for first in range(0, len(by_class), GROUP):
                products(totals, weights, first, work, 0, 0, len(chunk), start > 0)
        for lane in range(min(LANES, len(scores) - panel * LANES)):
            nearest[panel * LANES + lane] = fired[_CHUNK, lane]
            for label in range(len(by_class)):
                scores[panel * LANES + lane, label] = totals[label, lane]


@vector_code()
def _keep_least(code: Code, work: Array, row: Any, least: Any) -> None:
    work.store(work.load(row).minimum(work.load(least)), least)


@vector_code()
def _activate(code: Code, work: Array, row: Any, rate: Any) -> None:
    """Turn a row of squared distances into activations."""
    t = (work.load(row).sqrt() * rate).minimum(_SILENT)
    decay = _exp2(t * -math.log2(math.e))
    work.store(t.choose("<", _SILENT, t.multiply_add(decay, decay), 0), row)


def _exp2(x: Vector) -> Vector:
    """``2^x = 2^n 2^f``, with n the nearest whole number, for x from -126 to 0."""
    # Adding 1.5 × 2²³ rounds to a whole number, and leaves n + 127 in the lowest bits.
    rounder = 1.5 * 2**23 + 127
    rounded = x + rounder
    fraction, power = x - (rounded - rounder), x.like(_EXP2[0])
    for coefficient in _EXP2[1:]:
        power = power.multiply_add(fraction, coefficient)
    return power * rounded.bits_shifted(23)
